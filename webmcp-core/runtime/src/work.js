// The visitor's unsent typing and running submissions, which an agent's call must not discard.

import { elements, isChanged, isCheckable, valuesByName } from "./controls.js";
import { renewId } from "./ids.js";
import { timeout } from "./page.js";
import { readCookie, setCookie } from "./receipts.js";
import { isWrite, registry } from "./state.js";

const POSTS = "[method=post i],[hx-post],[hx-put],[hx-patch],[data-hx-post],[data-hx-put],[data-hx-patch]";

/** The visitor's submissions that are under way. @type {Set<{element: Element, ended: Promise<void>}>} */
export const running = new Set();

/** Each form's values when they were last sent. @type {WeakMap<Element, string>} */
const sent = new WeakMap();

/** The server sets this cookie when it answers a navigation with a download, for which no event fires. */
const STAYED = "webmcp_stayed";

let leavingUntil = 0;

/** The form that the browser is submitting, and its values. @type {[Element, string] | undefined} */
let leavingWith;

/**
 * @param {Element} element the form or dialog that is being sent
 * @returns {() => void} to call when the submission has ended
 */
export function startRunning(element) {
  let end = () => {};
  const entry = { element, ended: new Promise((resolve) => (end = () => resolve(undefined))) };
  running.add(entry);
  return () => {
    running.delete(entry);
    end();
  };
}

/** @param {Element} form */
export const isRunning = (form) => [...running].some(({ element }) => element === form);

/**
 * Notes that a navigation has begun. The visitor may stop it without a sign, so the note expires.
 * @param {HTMLFormElement} [form] the one that it submits
 */
export function startLeaving(form) {
  leavingUntil = Date.now() + 3 * timeout();
  leavingWith = form && [form, snapshot(form)];
  setCookie(STAYED, 0);
}

export function stopLeaving() {
  leavingUntil = 0;
}

export function isLeaving() {
  if (leavingUntil && readCookie(STAYED)) {
    stopLeaving();
    if (leavingWith) sent.set(...leavingWith);
  }
  return Date.now() < leavingUntil;
}

/** @param {HTMLFormElement} form */
export const snapshot = (form) =>
  JSON.stringify([...valuesByName(elements(form).filter(({ name }) => name !== "_id"))]);

/**
 * Notes that the form's values no longer count as unsent typing.
 * @param {HTMLFormElement} form
 * @param {string} [values] its snapshot when it was sent, since the visitor may have gone on typing
 */
export function noteSent(form, values = snapshot(form)) {
  sent.set(form, values);
}

/**
 * Notes that a submission has succeeded, and that its form stays on the page.
 * @param {HTMLFormElement} form
 * @param {string} [values] as for `noteSent`
 */
export function noteDone(form, values) {
  noteSent(form, values);
  renewId(form);
  if (registry.forms.get(form)?.method === "GET") keepAsDefaults(form);
}

/**
 * Makes a search form go back to the values that its results belong to, as if the server had rendered it.
 * @param {HTMLFormElement} form
 */
function keepAsDefaults(form) {
  for (const control of elements(form).filter(isChanged)) {
    if (control.options) for (const option of control.options) option.defaultSelected = option.selected;
    else if (isCheckable(control)) control.defaultChecked = control.checked;
    else control.defaultValue = control.value;
  }
}

/** @param {HTMLFormElement} form */
export function hasUnsentTyping(form) {
  const tool = registry.forms.get(form);
  if (!(tool ? isWrite(tool) : form.matches(POSTS))) return false;
  // In a form that came back with errors, the default values are the visitor's typing.
  if (tool?.kept && form.querySelector(".webmcp-summary,[aria-invalid=true]")) return true;
  return elements(form).some(isChanged) && sent.get(form) !== snapshot(form);
}
