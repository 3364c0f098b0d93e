// Has the server check a field when the visitor leaves it, and shows its errors there. Also keeps the form's preview
// up to date.

import { defaultsOf, elements, fillEvents, valuesOf } from "../controls.js";
import { all, create, on, pause } from "../dom.js";
import { loadAgain } from "../modules.js";
import { registry } from "../state.js";
import "./live/preview.js";

/** The controls that the visitor has changed and not left yet. @type {WeakSet<Control>} */
const editing = new WeakSet();

/** Those that they have left. Each check covers all, since one field can decide on another. @type {WeakSet<Control>} */
const left = new WeakSet();

/** Each form's latest check. @type {WeakMap<HTMLFormElement, AbortController>} */
const checks = new WeakMap();

/** @typedef {{field: string, code: string, message: string}} FieldError */

/** By marker, which a rejected submission replaces. @type {WeakMap<Element, FieldError[]>} */
const submissionErrors = new WeakMap();

/** An error that appears now would move the button from under the pointer. */
let isPressing = false;

/**
 * @param {Control} control
 * @returns {control is Control & {form: HTMLFormElement}}
 */
const isChecked = (control) =>
  !!control.form?.hasAttribute("data-webmcp-live") &&
  control.matches("[name]:not([data-webmcp-human],[type=file],[name^=_])");

/**
 * The controls of one field: several for radios or boxes.
 * @param {Control} control
 */
const groupOf = ({ form, name }) => (form ? elements(form).filter((other) => other.name === name) : []);

/**
 * Changes if the field's value does, or its row moves.
 * @param {Control} control
 */
const snapshotOf = (control) => JSON.stringify([control.name, groupOf(control).flatMap(valuesOf)]);

/**
 * Where the layout puts the field's errors, and an empty one.
 * @param {Control} control
 * @returns {[place: Element, error: Element]}
 */
function errorFor(control) {
  const templates = /** @type {HTMLTemplateElement[]} */ (all("[data-webmcp-error]", control.form ?? control));
  const template = templates.find(({ dataset }) => dataset.webmcpError === control.name);
  const error = template?.content.firstElementChild;
  if (template && error) return [template, document.importNode(error)];
  const id = `${control.form?.getAttribute("id")}-${control.name}-error`;
  return [control, create("p", { className: "webmcp-error", id })];
}

/** @param {Control} control */
function labelOf(control) {
  const label = groupOf(control).length > 1 ? control.closest("fieldset")?.firstElementChild : control.labels?.[0];
  return label?.firstChild?.textContent?.trim() ?? "";
}

/**
 * Takes a field's errors out of the summary, and that out of the form once it is empty.
 * @param {HTMLFormElement} form
 * @param {string} field empty for the form's own errors
 * @param {(line: string) => boolean} isOver
 */
function shortenSummary(form, field, isOver) {
  const link = field ? `#${form.getAttribute("id")}-${field}` : undefined;
  for (const item of all(".webmcp-summary > ul > li", form)) {
    if (item.querySelector("a")?.getAttribute("href") === link && isOver(item.textContent)) item.remove();
  }
  for (const summary of all(".webmcp-summary:not(:has(li))", form)) summary.remove();
}

/**
 * @param {Element} element
 * @param {string} id of its error
 * @param {boolean} isShown
 */
function describe(element, id, isShown) {
  const others = (element.getAttribute("aria-describedby")?.split(" ") ?? []).filter((other) => other !== id);
  const ids = (isShown ? [...others, id] : others).join(" ");
  if (ids) element.setAttribute("aria-describedby", ids);
  else element.removeAttribute("aria-describedby");
  element.ariaInvalid = isShown ? "true" : null;
}

/**
 * @param {Control} control
 * @param {string[]} messages in place of those that the field shows
 */
function showErrors(control, messages) {
  const isOver = (/** @type {string} */ line) => !messages.some((message) => line.endsWith(message));
  if (control.form) shortenSummary(control.form, control.name, isOver);
  const [place, error] = errorFor(control);
  const shown = document.getElementById(error.id);
  // A screen reader is at the next field by now, so it needs this one's name.
  error.append(create("span", { className: "webmcp-unseen", textContent: `${labelOf(control)} ` }));
  messages.forEach((message, index) => error.append(...(index ? [create("br")] : []), message));
  if (shown?.textContent === error.textContent) return;

  shown?.remove();
  error.setAttribute("role", "alert");
  if (messages.length) place.after(error);
  for (const member of groupOf(control)) describe(member, error.id, messages.length > 0);
}

/**
 * Removes an error that a submission left, wherever it stands: at a control, at a group or in the summary alone.
 * @param {HTMLFormElement} form
 * @param {FieldError} error
 */
function takeBack(form, { field, message }) {
  shortenSummary(form, field, (line) => line.endsWith(message));
  const shown = document.getElementById(`${form.getAttribute("id")}-${field}-error`);
  if (!shown?.textContent.includes(message)) return;
  shown.remove();
  for (const element of all(`[aria-describedby~="${CSS.escape(shown.id)}"]`, form)) describe(element, shown.id, false);
}

/**
 * The errors of a rejected submission that a live check can clear. The handler's own stay until the next submission.
 * @param {HTMLFormElement} form
 * @param {AbortSignal} signal
 * @returns {Promise<FieldError[]>}
 */
async function checkableErrors(form, signal) {
  const marker = registry.forms.get(form)?.marker;
  if (!marker || !form.querySelector(".webmcp-summary,.webmcp-error:not([role])")) return [];
  if (!submissionErrors.has(marker)) {
    // The form's defaults are the values that were rejected.
    const answer = await (await loadAgain("inquire"))?.inquire(form, signal, undefined, defaultsOf);
    if (isVerdict(answer)) submissionErrors.set(marker, errorsIn(answer));
  }
  return submissionErrors.get(marker) ?? [];
}

/** @param {Result["structuredContent"] | undefined} answer */
const isVerdict = (answer) => answer?.status === "ok" || answer?.status === "invalid";

/** @param {Result["structuredContent"] | undefined} answer */
const errorsIn = (answer) => /** @type {FieldError[]} */ (answer?.errors ?? []);

/** @param {HTMLFormElement} form */
async function check(form) {
  const latest = new AbortController();
  checks.get(form)?.abort();
  checks.set(form, latest);
  const asker = await loadAgain("inquire");
  const controls = elements(form).filter((control) => left.has(control));
  const snapshots = new Map(controls.map((control) => [control, snapshotOf(control)]));
  const [answer, refused] = await Promise.all([
    asker?.inquire(form, latest.signal),
    checkableErrors(form, latest.signal),
  ]);
  // If the check has failed, the submission will show the errors.
  if (!answer || !isVerdict(answer)) return;

  while (isPressing) await pause(50);
  const errors = errorsIn(answer);
  for (const old of answer.omitted || latest.signal.aborted ? [] : refused) {
    if (!errors.some(({ field, message }) => field === old.field && message === old.message)) takeBack(form, old);
  }
  for (const [control, snapshot] of snapshots) {
    const isCurrent = control.isConnected && left.has(control) && snapshotOf(control) === snapshot;
    if (!isCurrent || latest.signal.aborted) continue;
    const own = errors.filter(({ field }) => field === control.name || field.startsWith(`${control.name}[`));
    // Only text can hold the offset that the error asks for.
    if (own.some(({ code }) => code === "clock_change")) control.type = "text";
    // A result that was cut may have lost this field's errors.
    if (own.length || !answer.omitted) showErrors(control, [...new Set(own.map(({ message }) => message))]);
  }
}

/** @param {Event & {target: Control}} event */
function onInput(event) {
  const control = event.target;
  if (!isChecked(control)) return;
  for (const member of groupOf(control)) left.delete(member);
  showErrors(control, []);
  // The server has checked an agent's values already.
  if (!fillEvents.has(event)) editing.add(control);
}

/** @param {{target: Control}} event */
function onLeave({ target: control }) {
  if (!editing.delete(control) || !isChecked(control)) return;
  left.add(control);
  check(control.form);
}

/** @param {{target: HTMLFormElement}} event */
function onReset({ target: form }) {
  for (const control of elements(form)) {
    editing.delete(control);
    if (left.delete(control)) showErrors(control, []);
  }
}

/** @param {{target: Control}} event */
function onChange(event) {
  // A select's menu keeps the release of the pointer to itself.
  if (event.target.options) isPressing = false;
  if (event.target.matches("select,[type=checkbox],[type=radio]")) onLeave(event);
}

const early = { capture: true };
on("input", onInput, early);
on("change", onChange, early);
on("focusout", onLeave, early);
on("reset", onReset, early);
on("submit", ({ target }) => checks.get(target)?.abort(), early);
on("pointerdown", () => (isPressing = true), early);
for (const type of ["pointerup", "pointercancel", "keydown"]) on(type, () => (isPressing = false), early);
