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
 * A list counts as one field, because rows have no identity to merge by.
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
      !control.matches(":disabled,[data-webmcp-human]") &&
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
 * Each field's values as a query string. An emptied or unticked control is `name=`.
 * @param {FormTool} tool
 * @param {(control: Control) => string[]} [read]
 */
export function fieldsOf(tool, read) {
  /** @type {Map<string, string>} */
  const fields = new Map();
  for (const [name, values] of valuesByName(controls(tool), read)) {
    const query = new URLSearchParams((values.length ? values : [""]).map((value) => [name, value]));
    fields.set(fieldOf(name), `${fields.get(fieldOf(name)) ?? ""}&${query}`);
  }
  return fields;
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

/**
 * The fields that the visitor changed. Comparing values, unlike listening, also finds what was typed before
 * this script ran.
 * @param {FormTool} tool
 */
export function typed(tool) {
  const baseline = baselineOf(tool.marker);
  // A form that came back from the server has the visitor's own values for defaults.
  const defaults = tool.kept ? new Map() : fieldsOf(tool, defaultsOf);
  const isTyped = (/** @type {[string, string]} */ [field, values]) =>
    values !== (baseline.get(field) ?? defaults.get(field));
  return new Map([...fieldsOf(tool)].filter(isTyped));
}

/**
 * The typed fields that a call leaves alone. A call that runs at once must not send what it was not given.
 * @param {FormTool} tool
 * @returns {Map<string, string>}
 */
export const visitorsFields = (tool) => (tool.confirm ? typed(tool) : new Map());

/**
 * The fields of an agent's call.
 * @param {Tool} tool
 * @param {Args} args
 * @returns {Pairs}
 */
export function callFields(tool, args) {
  const fields = tool.form ? formFields(/** @type {FormTool} */ (tool)) : (tool.hidden ?? []);
  return [...fields, ["_args", JSON.stringify(args)]];
}

/**
 * @param {FormTool} tool
 * @returns {Pairs}
 */
function formFields(tool) {
  const visitors = visitorsFields(tool);
  const own = new Set(controls(tool));
  /** @param {Control} control */
  const isCarried = (control) => {
    if (own.has(control) || !control.matches("[type=hidden]:not(:disabled,[name=_id],[name=_sent])"))
      return false;
    if (control.matches("[data-webmcp-human]")) return false;
    // A row's hidden fields mean nothing without their row.
    const row = control.closest("[data-webmcp-row]")?.getAttribute("data-webmcp-row");
    return !row || visitors.has(fieldOf(row));
  };
  const hidden = elements(tool.form).filter(isCarried);
  return [
    .../** @type {Pairs} */ (hidden.map(({ name, value }) => [name, value])),
    ...new URLSearchParams([...visitors.values()].join("")),
  ];
}
