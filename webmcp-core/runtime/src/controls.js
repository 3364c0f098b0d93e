// Reads a form's controls, and tells what the visitor has entered.

import { all } from "./dom.js";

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
