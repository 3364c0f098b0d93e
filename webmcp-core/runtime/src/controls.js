// Reads and sets a form's controls, and tells what the visitor has entered.

import { all, isRendered, on } from "./dom.js";
import { lazy } from "./state.js";

/**
 * Controls hide the form's properties of the same name, hence the prototype.
 * @param {HTMLFormElement} form
 */
export function elements(form) {
  const listed = /** @type {Control[]} */ ([...Reflect.get(HTMLFormElement.prototype, "elements", form)]);
  return listed.filter((control) => control.matches("[name]:not(button,fieldset,output)"));
}

/**
 * The argument that a control belongs to.
 * @param {string} name
 */
export const argumentOf = (name) => name.split(/[.[]/)[0];

/**
 * The field that a control belongs to. A list counts as one.
 * @param {string} name
 */
export const fieldOf = (name) => name.split("[")[0];

/**
 * The controls that an agent may know of.
 * @param {FormTool} tool
 */
export const controls = (tool) =>
  elements(tool.form).filter(
    (control) =>
      !control.matches(":disabled,[data-webmcp-human],[data-webmcp-id]") &&
      tool.inputSchema.properties?.[argumentOf(control.name)],
  );

/** @param {Control} control */
export const isCheckable = (control) => control.type === "checkbox" || control.type === "radio";

/**
 * What a control would submit.
 * @param {Control} control
 * @returns {string[]}
 */
export function valuesOf(control) {
  if (control.options)
    return [...control.options].filter((option) => option.selected).map(({ value }) => value);
  return isCheckable(control) && !control.checked ? [] : [control.value];
}

/**
 * What a control would submit after a reset.
 * @param {Control} control
 * @returns {string[]}
 */
export function defaultsOf(control) {
  if (isCheckable(control)) return control.defaultChecked ? [control.value] : [];
  if (control.type === "file") return [""];
  // The browser respells some values, and picks an option if none is selected.
  const copy = /** @type {Control} */ (control.cloneNode(true));
  if (!copy.options) copy.value = control.defaultValue;
  return valuesOf(copy);
}

/** @param {Control} control */
export const isChanged = (control) => `${valuesOf(control)}` !== `${defaultsOf(control)}`;

/**
 * @param {Control[]} list
 * @param {(control: Control) => string[]} [read]
 */
export function valuesByName(list, read = valuesOf) {
  /** @type {Map<string, string[]>} */
  const values = new Map();
  for (const control of list)
    values.set(control.name, [...(values.get(control.name) ?? []), ...read(control)]);
  return values;
}

/**
 * The matches that belong to this list of rows and not to one inside it.
 * @param {HTMLElement} list
 * @param {string} selector
 */
export const inList = (list, selector) =>
  all(selector, list).filter((element) => element.closest("[data-webmcp-rows]") === list);

/** @param {HTMLElement} list */
export const rowsOf = (list) => inList(list, "[data-webmcp-row]");

/** By marker, which is replaced whenever the form's controls are. @type {WeakMap<Element, Map<string, string>>} */
const baselines = new WeakMap();

/**
 * What each field held when it was last filled. Anything else there is the visitor's.
 * @param {Element} marker
 */
export function baselineOf(marker) {
  const baseline = baselines.get(marker) ?? new Map();
  baselines.set(marker, baseline);
  return baseline;
}

/**
 * Counts a field as the visitor's whatever it holds, as a list that has lost a row.
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function noteEdited(form, name) {
  for (const marker of all("template[data-webmcp]", form)) baselineOf(marker).set(fieldOf(name), "");
}

// Setting a control fires `input` and `change`. Page script must not turn those into a submission.

/** Forms filled since the visitor last did anything. @type {Set<HTMLFormElement>} */
const untouched = new Set();

/** Forms that are half filled. @type {Set<HTMLFormElement>} */
export const filling = new Set();

/** The events that filling has fired. @type {WeakSet<Event>} */
export const fillEvents = new WeakSet();

/**
 * @param {Control} control
 * @param {string[]} values
 */
export function setValues(control, values) {
  if (control.options) for (const option of control.options) option.selected = values.includes(option.value);
  else if (isCheckable(control)) control.checked = values.includes(control.value);
  else if (values.length || control.type !== "hidden") control.value = values[0] ?? "";
}

/**
 * Gives one control its values, and tells the page if a person who did so would have.
 * @param {Control} control
 * @param {string[]} values of all controls with its name
 */
export function assign(control, values) {
  const before = JSON.stringify(valuesOf(control));
  if (lazy.widgets) lazy.widgets.put(control, values);
  else setValues(control, values);

  if (JSON.stringify(valuesOf(control)) === before) return;
  if (control.type === "radio" && !control.checked) return;
  for (const type of ["input", "change"]) {
    const event = new Event(type, { bubbles: true });
    fillEvents.add(event);
    control.dispatchEvent(event);
  }
}

/** @param {HTMLFormElement} form */
export function guard(form) {
  untouched.add(form);
  // `submit()` fires no event that could be cancelled.
  Reflect.set(form, "submit", () => {});
}

/** @param {SubmitEvent} event */
export function isSetOffByFilling({ target, submitter, agentInvoked }) {
  const form = /** @type {HTMLFormElement} */ (target);
  return filling.has(form) || (untouched.has(form) && !submitter && !agentInvoked);
}

export function releaseOnTouch() {
  /** @param {Event} event */
  const release = (event) => {
    if (!event.isTrusted) return;
    for (const form of untouched) Reflect.deleteProperty(form, "submit");
    untouched.clear();
  };
  for (const type of ["click", "keydown", "input"]) on(type, release, { capture: true });
}

// Controls whose value a widget shows in their place. lazy/widgets.js deals with the widgets.

/** @param {Element} element */
function takesRoom(element) {
  const { width, height } = element.getBoundingClientRect();
  // What is kept only for screen readers is one pixel wide or high.
  return Math.min(width, height) > 1 && isRendered(element);
}

/**
 * A box or radio is often hidden so that its label can be styled as one.
 * @param {Control} control
 */
export function isUnseen(control) {
  return !takesRoom(control) && !(isCheckable(control) && [...(control.labels ?? [])].some(takesRoom));
}

/**
 * React puts a property of its own in front of the browser's.
 * @param {Control} control
 */
export const isControlled = (control) => Object.hasOwn(control, isCheckable(control) ? "checked" : "value");

/** @param {Control} control */
export const isCovered = (control) => isControlled(control) || control.readOnly || isUnseen(control);

/** Widgets overwrite a control's default along with its value, so comparing the two would miss a visitor's pick. */
export function watchWidgets() {
  /** @param {{target: Control}} event */
  const note = ({ target }) => {
    if (target.form && target.name && !filling.has(target.form) && isCovered(target)) {
      noteEdited(target.form, target.name);
    }
  };
  for (const type of ["input", "change"]) on(type, note, { capture: true });
}
