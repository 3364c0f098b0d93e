// Submission ids. The server runs a write once for each id and set of values, so a form keeps its id until
// a submission has succeeded and the form is still there for the next.

import { stored } from "./storage.js";

const REMEMBERED = 20;

/** Pairs of the id that a form was rendered with and its current one. @type {Stored<Pairs>} */
const renewals = stored("sessionStorage", "ids");

/** It starts as the server's own do. `randomUUID` needs a secure context, and the bridge does not. */
export function randomId() {
  return crypto.getRandomValues(new Uint8Array(31)).reduce((id, byte) => id + (byte % 16).toString(16), "w");
}

/**
 * @param {HTMLFormElement} form
 * @returns {HTMLInputElement | null}
 */
const inputOf = (form) => form.querySelector("input[name=_id]");

/** @param {HTMLFormElement} form */
export const idOf = (form) => inputOf(form)?.value;

/** @param {HTMLFormElement} form */
export function renewId(form) {
  const input = inputOf(form);
  if (!input) return;
  const pairs = renewals.get() ?? [];
  const rendered = pairs.find(([, current]) => current === input.value)?.[0] ?? input.value;
  input.value = randomId();
  const others = pairs.filter(([first]) => first !== rendered).slice(-REMEMBERED);
  renewals.set([...others, [rendered, input.value]]);
}

/**
 * Back may bring a form from the browser's cache, with the id that it was rendered with.
 * @param {HTMLFormElement[]} forms
 */
export function restoreIds(forms) {
  const current = new Map(renewals.get());
  for (const input of forms.map(inputOf)) {
    if (input) input.value = current.get(input.value) ?? input.value;
  }
}
