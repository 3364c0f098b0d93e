// Puts the server's canonical values in a form, as a person would.

import {
  assign,
  baselineOf,
  controls,
  elements,
  fieldOf,
  filling,
  guard,
  valuesByName,
  valuesOf,
} from "../../controls.js";
import { all, pause } from "../../dom.js";
import { lazy } from "../../state.js";
import { argumentFor, fieldsOf, heldFields } from "./fields.js";

/** How long the page gets to react to a change, in milliseconds. */
const REACTION = 60;

/** How often a value is put in, while the page is still enabling or clearing its control. */
const ATTEMPTS = 15;

/**
 * Whether a control is one of these fields, or inside one.
 * @param {string} name
 * @param {string[]} [paths]
 */
export const isAmong = (name, paths = []) =>
  paths.some((path) => name.startsWith(path) && /^$|^[.[]/.test(name.slice(path.length)));

/**
 * @param {FormTool} tool
 * @param {Answer} answer
 * @param {Args} args
 * @returns {Plan}
 */
export function planOf(tool, answer, args) {
  const held = heldFields(tool);
  const given = (/** @type {string} */ name) => isAmong(name, answer.given);
  const named = (/** @type {string} */ name) => given(name) || Array.isArray(argumentFor(args, name));
  const ours = (/** @type {string} */ name) =>
    given(name) || !(held.has(fieldOf(name)) || isAmong(name, answer.withheld));
  const before = new Map(elements(tool.form).map((control) => [control, valuesOf(control)]));
  const wanted = new URLSearchParams(answer.values);
  return { tool, wanted, rows: answer.rows ?? [], named, given, ours, before };
}

/**
 * Gives each list its rows, the outer ones first.
 * @param {Plan} plan
 * @returns {string[]} the lists whose rows have changed
 */
function arrange({ tool, rows, named, ours }) {
  const changed = rows.filter(
    ([path, labels]) =>
      (named(path) || ours(path)) && lazy.rows?.arrange(tool.form, path, labels, { isFresh: ours(path) }),
  );
  return changed.map(([path]) => path);
}

/**
 * Fills the controls one by one, since each may enable, replace or clear a later one.
 * @param {Plan} plan
 * @param {(name: string) => boolean} chosen
 */
function put({ tool, wanted }, chosen) {
  const usable = new Set(controls(tool));
  for (const control of elements(tool.form)) {
    if (!chosen(control.name) || !control.isConnected) continue;
    if (!usable.has(control) && !controls(tool).includes(control)) continue;
    // Only text can hold the offset of a time that the clock shows twice.
    if (control.type === "datetime-local" && /T.*[+-]/.test(`${wanted.get(control.name)}`)) control.type = "text";
    assign(control, wanted.getAll(control.name));
  }
}

/**
 * The omitted fields go first, so that what the page derives from the agent's values stays.
 * @param {Plan} plan
 * @returns {string[]} the lists whose rows have changed
 */
function putAll(plan) {
  guard(plan.tool.form);
  const lists = arrange(plan);
  put(plan, (name) => plan.ours(name) && !plan.given(name));
  put(plan, plan.given);
  return lists;
}

/**
 * The submit buttons that give one of the tool's arguments its value.
 * @param {FormTool} tool
 */
function choiceButtons({ form, inputSchema }) {
  const buttons = /** @type {HTMLButtonElement[]} */ (all("button[name]:not(:disabled,[hidden])", form));
  return buttons.filter(({ type, name }) => type === "submit" && inputSchema.properties?.[name]);
}

/**
 * The names whose controls do not hold what the agent gave.
 * @param {Plan} plan
 */
function misfits({ tool, wanted, given }) {
  const usable = controls(tool);
  const held = valuesByName(usable);
  const types = new Map(usable.map(({ name, type }) => [name, type]));
  /** @param {string} name */
  const fits = (name) => {
    const type = types.get(name);
    if (choiceButtons(tool).some((button) => button.name === name && button.value === wanted.get(name)))
      return true;
    const values = wanted
      .getAll(name)
      .filter((value) => value && !(type === "checkbox" && value === "false"));
    const holds = (held.get(name) ?? []).filter((value) => value);
    // These controls respell what they are given.
    if (type === "color" || type === "datetime-local") return !values.length || holds.length > 0;
    // These cannot be emptied, or are the app's own.
    if (!values.length && (type === "range" || type === "hidden")) return true;
    return values.every((value) => holds.includes(value)) && holds.every((value) => values.includes(value));
  };
  return [...new Set([...wanted.keys(), ...held.keys()])].filter((name) => given(name) && !fits(name));
}

/**
 * Reads the form back once the page has reacted, and puts in again what it has undone.
 * @param {Plan} plan
 * @returns {Promise<string | undefined>} the name of a value that the form will not hold
 */
async function readBack(plan) {
  for (let attempt = 1; ; attempt++) {
    await pause(REACTION);
    await lazy.htmx?.reactionsEnded();
    const wrong = misfits(plan);
    if (!wrong.length || attempt === ATTEMPTS) return wrong[0];
    put(plan, (name) => wrong.includes(name));
  }
}

/** @param {Plan} plan */
function undo({ tool: { form }, before }) {
  const earlier = [...before.keys()];
  for (const control of elements(form)) {
    const values = earlier
      .filter(({ name }) => name === control.name)
      .flatMap((old) => before.get(old) ?? []);
    if (control.type !== "file") assign(control, values);
  }
}

/**
 * Marks the controls that now hold the agent's values, and notes that those are not the visitor's.
 * @param {Plan} plan
 * @returns {Control[]} the controls that changed
 */
function finish({ tool, wanted, before, given, ours }) {
  // An edit form keeps what earlier calls have put in, and so their marks.
  const keepsMarks = tool.edit && tool.confirm;
  const buttons = choiceButtons(tool);
  for (const button of keepsMarks && !buttons.some(({ name }) => given(name)) ? [] : buttons)
    button.toggleAttribute("data-webmcp-filled", given(button.name) && button.value === wanted.get(button.name));

  const baseline = baselineOf(tool.marker);
  for (const [field, values] of fieldsOf(tool)) if (ours(field)) baseline.set(field, values);

  const changed = [];
  for (const control of controls(tool)) {
    const differs = JSON.stringify(before.get(control)) !== JSON.stringify(valuesOf(control));
    const isMarked = differs || control.hasAttribute("data-webmcp-filled");
    const isUnpicked = control.type === "radio" && !control.checked;
    control.toggleAttribute("data-webmcp-filled", isMarked && !isUnpicked && !!(given(control.name) || keepsMarks));
    if (differs) changed.push(control);
  }
  return changed;
}

/**
 * Fills a form that the visitor is to submit, or leaves it as it was if it cannot hold one of the values.
 * @param {Plan} plan
 * @returns {Promise<Filled | {unfit: string}>}
 */
export async function fill(plan) {
  const { tool } = plan;
  const restoreRows = lazy.rows?.remember(tool.form);
  filling.add(tool.form);
  try {
    const lists = putAll(plan);
    const unfit = await readBack(plan);
    if (!unfit) return { changed: finish(plan), lists };
    restoreRows?.();
    undo(plan);
    return { unfit };
  } finally {
    filling.delete(tool.form);
  }
}

/**
 * Shows in a form the values of a call that has already run.
 * @param {FormTool} tool
 * @param {Answer} answer
 * @param {Args} args
 */
export function fillAfterRun(tool, answer, args) {
  const plan = planOf(tool, answer, args);
  putAll(plan);
  finish(plan);
}
