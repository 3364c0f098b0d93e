// Setting a control fires `input` and `change`. Page script must not turn those into a submission.

import { isCheckable, valuesOf } from "./controls.js";
import { on } from "./dom.js";
import { lazy } from "./state.js";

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
