// Has the server check a field when the visitor leaves it, and shows its errors there.

import { all, create, elements, fillEvents, loadAgain, on, pause, valuesOf } from "../runtime.js";

/** The controls that the visitor has changed and not left yet. @type {WeakSet<Control>} */
const editing = new WeakSet();

/** Those that they have left. Each check covers all, since one field can decide on another. @type {WeakSet<Control>} */
const left = new WeakSet();

/** Each form's latest check. @type {WeakMap<HTMLFormElement, AbortController>} */
const checks = new WeakMap();

/** An error that appears now would move the button from under the pointer. */
let isPressing = false;

/**
 * @param {Control} control
 * @returns {control is Control & {form: HTMLFormElement}}
 */
const isChecked = (control) =>
  !!control.form?.hasAttribute("data-webmcp-live") &&
  control.matches("[name]:not([data-webmcp-human],[type=file],[name^=_])");

/**
 * The controls of one field: several for radios or boxes.
 * @param {Control} control
 */
const groupOf = ({ form, name }) => (form ? elements(form).filter((other) => other.name === name) : []);

/**
 * Changes if the field's value does, or its row moves.
 * @param {Control} control
 */
const snapshotOf = (control) => JSON.stringify([control.name, groupOf(control).flatMap(valuesOf)]);

/**
 * Where the layout puts the field's errors, and an empty one.
 * @param {Control} control
 * @returns {[place: Element, error: Element]}
 */
function errorFor(control) {
  const templates = /** @type {HTMLTemplateElement[]} */ (all("[data-webmcp-error]", control.form ?? control));
  const template = templates.find(({ dataset }) => dataset.webmcpError === control.name);
  const error = template?.content.firstElementChild;
  if (template && error) return [template, document.importNode(error)];
  const id = `${control.form?.getAttribute("id")}-${control.name}-error`;
  return [control, create("p", { className: "webmcp-error", id })];
}

/** @param {Control} control */
function labelOf(control) {
  const label = groupOf(control).length > 1 ? control.closest("fieldset")?.firstElementChild : control.labels?.[0];
  return label?.firstChild?.textContent?.trim() ?? "";
}

/**
 * @param {Control} control
 * @param {string[]} messages in place of those that the field shows
 */
function showErrors(control, messages) {
  const [place, error] = errorFor(control);
  const shown = document.getElementById(error.id);
  // A screen reader is at the next field by now, so it needs this one's name.
  error.append(create("span", { className: "webmcp-unseen", textContent: `${labelOf(control)} ` }));
  messages.forEach((message, index) => error.append(...(index ? [create("br")] : []), message));
  if (shown?.textContent === error.textContent) return;

  shown?.remove();
  error.setAttribute("role", "alert");
  if (messages.length) place.after(error);
  for (const member of groupOf(control)) {
    const others = (member.getAttribute("aria-describedby")?.split(" ") ?? []).filter((id) => id !== error.id);
    const ids = (messages.length ? [...others, error.id] : others).join(" ");
    if (ids) member.setAttribute("aria-describedby", ids);
    else member.removeAttribute("aria-describedby");
    member.ariaInvalid = messages.length ? "true" : null;
  }
}

/** @param {HTMLFormElement} form */
async function check(form) {
  const latest = new AbortController();
  checks.get(form)?.abort();
  checks.set(form, latest);
  const asker = await loadAgain("inquire");
  const controls = elements(form).filter((control) => left.has(control));
  const snapshots = new Map(controls.map((control) => [control, snapshotOf(control)]));
  const answer = await asker?.inquire(form, latest.signal);
  // If the check has failed, the submission will show the errors.
  if (answer?.status !== "ok" && answer?.status !== "invalid") return;

  while (isPressing) await pause(50);
  const errors = /** @type {{field: string, message: string}[]} */ (answer.errors ?? []);
  for (const [control, snapshot] of snapshots) {
    const isCurrent = control.isConnected && left.has(control) && snapshotOf(control) === snapshot;
    if (!isCurrent || latest.signal.aborted) continue;
    const own = errors.filter(({ field }) => field === control.name || field.startsWith(`${control.name}[`));
    // A result that was cut may have lost this field's errors.
    if (own.length || !answer.omitted) showErrors(control, [...new Set(own.map(({ message }) => message))]);
  }
}

/** @param {Event & {target: Control}} event */
function onInput(event) {
  const control = event.target;
  if (!isChecked(control)) return;
  for (const member of groupOf(control)) left.delete(member);
  showErrors(control, []);
  // The server has checked an agent's values already.
  if (!fillEvents.has(event)) editing.add(control);
}

/** @param {{target: Control}} event */
function onLeave({ target: control }) {
  if (!editing.delete(control) || !isChecked(control)) return;
  left.add(control);
  check(control.form);
}

/** @param {{target: HTMLFormElement}} event */
function onReset({ target: form }) {
  for (const control of elements(form)) {
    editing.delete(control);
    if (left.delete(control)) showErrors(control, []);
  }
}

/** @param {{target: Control}} event */
function onChange(event) {
  // A select's menu keeps the release of the pointer to itself.
  if (event.target.options) isPressing = false;
  if (event.target.matches("select,[type=checkbox],[type=radio]")) onLeave(event);
}

const early = { capture: true };
on("input", onInput, early);
on("change", onChange, early);
on("focusout", onLeave, early);
on("reset", onReset, early);
on("submit", ({ target }) => checks.get(target)?.abort(), early);
on("pointerdown", () => (isPressing = true), early);
for (const type of ["pointerup", "pointercancel", "keydown"]) on(type, () => (isPressing = false), early);
