// Puts the server's canonical values in a form, as a person would.

import { all, assign, baselineOf, controls, elements, fieldOf, fieldsOf } from "../../runtime.js";
import { filling, guard, lazy, pause, valuesByName, valuesOf } from "../../runtime.js";
import { visitorsFields } from "../../runtime.js";

/** How long the page gets to react to a change, in milliseconds. */
const REACTION = 60;

/** How often a value is put in, while the page is still enabling or clearing its control. */
const ATTEMPTS = 15;

/**
 * The agent's argument for a control, which is `null` if something around it is.
 * @param {Args} args
 * @param {string} name
 * @returns {unknown}
 */
export function argumentFor(args, name) {
  let value = args;
  for (const key of fieldOf(name).split(".")) {
    if (value === null) break;
    value = value?.[key];
  }
  return value;
}

/**
 * @param {FormTool} tool
 * @param {Answer} answer
 * @param {Args} args
 * @returns {Plan}
 */
function planOf(tool, answer, args) {
  const visitors = visitorsFields(tool);
  /** @param {string} name */
  const given = (name) => {
    const value = argumentFor(args, name);
    // A model in strict mode sends `null` for each argument that it does not use.
    return value === null ? !visitors.has(fieldOf(name)) : value !== undefined;
  };
  const ours = (/** @type {string} */ name) => given(name) || !visitors.has(fieldOf(name));
  const before = new Map(elements(tool.form).map((control) => [control, valuesOf(control)]));
  return { tool, wanted: new URLSearchParams(answer.values), rows: answer.rows ?? [], given, ours, before };
}

/**
 * Fills the controls one by one, since each may enable, replace or clear a later one.
 * @param {Plan} plan
 * @param {(name: string) => boolean} chosen
 */
function put({ tool, wanted, rows }, chosen) {
  for (const [path, count] of rows) if (chosen(path)) lazy.rows?.resize(tool.form, path, count);
  const usable = new Set(controls(tool));
  for (const control of elements(tool.form)) {
    if (!chosen(control.name) || !control.isConnected) continue;
    if (usable.has(control) || controls(tool).includes(control)) assign(control, wanted.getAll(control.name));
  }
}

/**
 * The omitted fields go first, so that what the page derives from the agent's values stays.
 * @param {Plan} plan
 */
function putAll(plan) {
  guard(plan.tool.form);
  put(plan, (name) => plan.ours(name) && !plan.given(name));
  put(plan, plan.given);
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

/**
 * @param {Control[]} controls
 * @param {string} path
 */
function rowCount(controls, path) {
  const inList = controls.filter(({ name }) => name.startsWith(`${path}[`));
  return new Set(inList.map(({ name }) => parseInt(name.slice(path.length + 1)))).size;
}

/** @param {Plan} plan */
function undo({ tool: { form }, before }) {
  const earlier = [...before.keys()];
  // Outer lists come first, and resizing one may bring back lists inside it.
  for (let index = 0; ; index++) {
    const path = form.querySelectorAll("[data-webmcp-rows]")[index]?.getAttribute("data-webmcp-rows");
    if (!path) break;
    lazy.rows?.resize(form, path, rowCount(earlier, path));
  }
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
  for (const button of choiceButtons(tool))
    button.toggleAttribute("data-webmcp-filled", given(button.name) && button.value === wanted.get(button.name));

  const baseline = baselineOf(tool.marker);
  for (const [field, values] of fieldsOf(tool)) if (ours(field)) baseline.set(field, values);

  const changed = [];
  for (const control of controls(tool)) {
    const differs = JSON.stringify(before.get(control)) !== JSON.stringify(valuesOf(control));
    const isMarked = differs || control.hasAttribute("data-webmcp-filled");
    const isUnpicked = control.type === "radio" && !control.checked;
    control.toggleAttribute("data-webmcp-filled", isMarked && given(control.name) && !isUnpicked);
    if (differs) changed.push(control);
  }
  return changed;
}

/**
 * Fills a form that the visitor is to submit, or leaves it as it was if it cannot hold one of the values.
 * @param {FormTool} tool
 * @param {Answer} answer
 * @param {Args} args
 * @returns {Promise<{changed: Control[]} | {unfit: string}>}
 */
export async function fill(tool, answer, args) {
  const plan = planOf(tool, answer, args);
  filling.add(tool.form);
  try {
    putAll(plan);
    const unfit = await readBack(plan);
    if (unfit) {
      undo(plan);
      return { unfit };
    }
    const changed = finish(plan);
    const lostRows = [...plan.before.keys()].filter(
      (control) => !control.isConnected && plan.given(control.name),
    );
    return { changed: [...changed, ...lostRows] };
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
export function echo(tool, answer, args) {
  const plan = planOf(tool, answer, args);
  putAll(plan);
  finish(plan);
}
