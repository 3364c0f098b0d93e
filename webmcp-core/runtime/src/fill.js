// Puts the server's canonical values in a form.

import { controls, copy, fieldOf, read, renewId, typed } from "./form.js";
import { hooks } from "./modules.js";

/** Forms filled since the visitor last clicked or pressed a key. @type {Set<EventTarget>} */
export const untouched = new Set();

/**
 * @param {Args} args
 * @param {string} name
 */
const given = (args, name) =>
  fieldOf(name)
    .split(".")
    .reduce((value, key) => (value === null ? value : value?.[key]), args) !== undefined;

/**
 * @param {Control} control
 * @param {string[]} values
 * @returns {boolean} whether a person who did this would have caused a `change` event
 */
const assign = (control, values) => {
  const state = () =>
    `${[...(control.options ?? [])].map((o) => o.selected)}${control.checked}${control.value}`;
  const before = state();
  if (control.options) for (const option of control.options) option.selected = values.includes(option.value);
  else if (/checkbox|radio/.test(control.type)) control.checked = values.includes(control.value);
  else if (values.length || control.type !== "hidden") control.value = values[0] ?? "";
  return state() !== before && (control.checked || control.type !== "radio");
};

/**
 * Fills the form, or leaves it as it is if it cannot hold one of the agent's values.
 * @param {FormTool} tool
 * @param {Answer} answer
 * @param {Args} args
 * @returns {string | boolean} the name of the value that does not fit, else whether anything changed
 */
export const fill = (tool, answer, args) => {
  const visitors = typed(tool);
  const wanted = new URLSearchParams(answer.values);
  /** @param {string} name */
  const ours = (name) => given(args, name) || !visitors.has(fieldOf(name));
  /** @param {HTMLFormElement} target */
  const put = (target) => {
    hooks.resizeRows?.(target, answer, ours);
    return controls(tool, target).filter((c) => ours(c.name) && assign(c, wanted.getAll(c.name)));
  };

  const trial = copy(tool.form);
  put(trial);
  const held = new FormData(trial);
  for (const [name, value] of wanted) {
    const type = controls(tool, trial).find((control) => control.name === name)?.type;
    // These controls respell what they are given.
    const fits = /color|datetime/.test(`${type}`)
      ? held.get(name)
      : held.getAll(name).includes(value) || (type === "checkbox" && value === "false");
    if (value && !fits && given(args, name)) return name;
  }

  const changed = put(tool.form);
  for (const [field, value] of read(tool)) if (ours(field)) tool.marker.agentValues?.set(field, value);
  for (const control of controls(tool))
    control.toggleAttribute("data-webmcp-filled", given(args, control.name));
  renewId(tool.form);

  untouched.add(tool.form);
  // `submit()` fires no event that could be cancelled.
  Reflect.set(tool.form, "submit", () => {});
  for (const control of changed) {
    // Alpine would take a custom event's `detail` for the control's value.
    for (const type of ["input", "change"])
      control.dispatchEvent(Object.assign(new Event(type, { bubbles: true }), { fromFilling: true }));
  }
  Reflect.deleteProperty(tool.form, "submit");
  return changed.length > 0;
};
