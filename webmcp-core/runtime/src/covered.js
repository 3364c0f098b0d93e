// Controls whose value a widget shows in their place. lazy/widgets.js deals with the widgets.

import { filling } from "./assign.js";
import { isCheckable, noteEdited } from "./controls.js";
import { on } from "./dom.js";
import { isRendered } from "./visibility.js";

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
