// Carries what the visitor has entered over to the form that takes their form's place.

import { assign, defaultsOf, elements, fieldOf, filling, valuesByName } from "../../controls.js";
import { all } from "../../dom.js";
import { lazy } from "../../state.js";

/**
 * @typedef {object} Entries What a form holds at one moment.
 * @property {Map<string, string[]>} values by the controls' names
 * @property {Map<string, FileList | null>} files
 * @property {[path: string, count: number][]} rows outer lists first
 */

/**
 * The form itself, or the one that an answer has put in its place.
 * @param {HTMLFormElement} form
 */
export function successorOf(form) {
  if (form.isConnected) return form;
  const isAlike = (/** @type {Element} */ other) =>
    ["id", "action"].every((name) => other.getAttribute(name) === form.getAttribute(name));
  return [...document.forms].find(isAlike);
}

/** @param {HTMLElement} list */
const rowCount = (list) =>
  all("[data-webmcp-row]", list).filter((row) => row.closest("[data-webmcp-rows]") === list).length;

/**
 * @param {HTMLFormElement} form
 * @param {(control: Control) => string[]} [read]
 * @returns {Entries}
 */
export function entriesOf(form, read) {
  const controls = elements(form).filter(({ name }) => !name.startsWith("_"));
  return {
    values: valuesByName(controls, read),
    files: new Map(controls.map(({ name, files }) => [name, files])),
    rows: all("[data-webmcp-rows]", form).map((list) => [`${list.dataset.webmcpRows}`, rowCount(list)]),
  };
}

/**
 * The fields that differ. A list counts as one.
 * @param {Entries} first
 * @param {Entries} second
 */
export function changedFields({ values: first }, { values: second }) {
  const differs = (/** @type {string} */ name) =>
    JSON.stringify(first.get(name)) !== JSON.stringify(second.get(name));
  return new Set([...first.keys(), ...second.keys()].filter(differs).map(fieldOf));
}

/**
 * @param {HTMLFormElement} form
 * @param {Entries} entries
 * @param {Set<string>} fields the ones to put in
 */
export function put(form, entries, fields) {
  const held = new Map(entriesOf(form).rows);
  // Page script must not take the events for a reason to submit.
  filling.add(form);
  for (const [path, count] of entries.rows) {
    if (fields.has(fieldOf(path)) && held.get(path) !== count) lazy.rows?.resize(form, path, count);
  }
  for (const control of elements(form)) {
    const values = entries.values.get(control.name);
    if (!values || !fields.has(fieldOf(control.name))) continue;
    if (control.type === "file") control.files = entries.files.get(control.name) ?? null;
    else assign(control, values);
  }
  filling.delete(form);
}

/** @param {HTMLFormElement} form */
const hiddenControls = (form) =>
  elements(form).filter((control) => control.matches("[type=hidden]:not([name=_id],[data-webmcp-row] *)"));

/**
 * The stored values that a form was rendered with, and the hidden fields by which the server knows them.
 * @param {HTMLFormElement} form
 */
export const basisOf = (form) => ({ stored: entriesOf(form, defaultsOf), hidden: valuesByName(hiddenControls(form)) });

/**
 * Typing that replaces a newer stored value keeps its old `_shown` digest, so that the server still finds the conflict.
 * @param {HTMLFormElement} form
 * @param {ReturnType<typeof basisOf>} basis
 * @param {string[]} typed
 */
function keepConflict(form, { stored, hidden }, typed) {
  const newer = changedFields(stored, entriesOf(form, defaultsOf));
  if (!typed.some((field) => newer.has(field))) return;
  for (const control of hiddenControls(form)) control.value = hidden.get(control.name)?.[0] ?? control.value;
}

/**
 * Follows the changes that the visitor makes to a form.
 * @param {HTMLFormElement} form
 * @param {Entries} since
 * @param {ReturnType<typeof basisOf>} [basis] unless the answer is to this form's own submission
 */
export function track(form, since, basis) {
  let entries = since;
  let fields = changedFields(since, entries);
  /** @type {{name: string, start: number | null, end: number | null} | undefined} */
  let caret;
  return {
    fields: () => fields,
    read() {
      const current = successorOf(form);
      if (!current) return;
      entries = entriesOf(current);
      fields = changedFields(since, entries);
      const focused = elements(current).find((control) => control === document.activeElement);
      caret = focused && { name: focused.name, start: focused.selectionStart, end: focused.selectionEnd };
    },
    restore() {
      const current = successorOf(form);
      if (!current || !fields.size) return;
      const lost = [...changedFields(entries, entriesOf(current))].filter((field) => fields.has(field));
      if (!lost.length) return;
      if (basis) keepConflict(current, basis, lost);
      put(current, entries, new Set(lost));
      const control = elements(current).find(({ name }) => name === caret?.name);
      if (!control || !caret) return;
      if (document.activeElement === document.body) control.focus({ preventScroll: true });
      if (caret.start !== null) control.setSelectionRange(caret.start, caret.end);
    },
  };
}
