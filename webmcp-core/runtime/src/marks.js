// What the visitor sees of an agent's work on a form.

import { all, create, scrollInto } from "./dom.js";

/** @param {Element} form */
export const stateOf = (form) => form.getAttribute("data-webmcp-state");

/**
 * @param {HTMLFormElement} form
 * @param {string} [text]
 */
function setNotice(form, text) {
  for (const old of all(".webmcp-notice", form)) old.remove();
  if (text) form.appendChild(create("p", { className: "webmcp-notice", role: "alert", textContent: text }));
}

/**
 * Sets the form's state for CSS, and tells the visitor.
 * @param {HTMLFormElement} form
 * @param {FormState} state
 * @param {string} [notice]
 */
export function mark(form, state, notice) {
  form.setAttribute("data-webmcp-state", state);
  setNotice(form, notice);
}

/**
 * Removes every trace of the agent.
 * @param {HTMLFormElement} form
 */
export function unmark(form) {
  form.removeAttribute("data-webmcp-state");
  setNotice(form);
  for (const control of all("[data-webmcp-filled]", form)) control.removeAttribute("data-webmcp-filled");
}

/**
 * Removes errors, which were about values that the form no longer holds.
 * @param {HTMLFormElement} form
 */
export function clearErrors(form) {
  const errors = all(".webmcp-error,.webmcp-summary", form);
  for (const error of errors) error.remove();
  for (const control of all("[aria-invalid]", form)) control.removeAttribute("aria-invalid");
  for (const control of all("[aria-describedby]", form)) {
    const ids = `${control.getAttribute("aria-describedby")}`.split(" ");
    const left = ids.filter((id) => !errors.some((error) => error.id === id));
    if (left.length) control.setAttribute("aria-describedby", left.join(" "));
    else control.removeAttribute("aria-describedby");
  }
}

/** @param {HTMLFormElement} form */
export function showNotice(form) {
  scrollInto(all(".webmcp-notice", form)[0], "nearest");
}
