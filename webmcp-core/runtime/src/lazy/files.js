// Keeps the visitor's chosen files when their form comes back with errors, and sends them only with valid values.

import { elements, valuesOf } from "../controls.js";
import { all, create, on } from "../dom.js";
import { load, loadAgain } from "../modules.js";
import { timeout } from "../page.js";
import { onScan } from "../registry.js";
import { registry, waitingOn } from "../state.js";

/** @typedef {{controls: Map<string, Control>, withheldFrom?: Pairs}} Chosen `withheldFrom` is the button, if the files stayed here. */

/** By the form's id and address, which a form that comes back has too. @type {Map<string, Chosen>} */
const chosen = new Map();

/** The forms whose values the server is checking. @type {WeakSet<Element>} */
const checking = new WeakSet();

/** The forms that the runtime sends for their files, though no agent has filled them. @type {WeakSet<Element>} */
const adopted = new WeakSet();

/** The form that this module is submitting. @type {HTMLFormElement | undefined} */
let resubmitting;

/** @param {HTMLFormElement} form */
const nameOf = (form) => `${form.getAttribute("id")} ${form.getAttribute("action")}`;

/** @param {HTMLFormElement} form */
const withFiles = (form) => elements(form).filter((control) => control.files?.length);

/**
 * A control's name with each row's label in place of its index, since the rows may come back in another order.
 * @param {Control} control
 */
function keyOf({ form, name }) {
  const controls = form ? elements(form) : [];
  const label = (/** @type {string} */ row) => controls.find((other) => other.name === row)?.value;
  return name.replace(/\[\d+]/g, (index, at) => `[${label(name.slice(0, at) + index)}]`);
}

/**
 * @param {HTMLFormElement} form
 * @param {Pairs} [withheldFrom]
 */
function remember(form, withheldFrom) {
  chosen.set(nameOf(form), { controls: new Map(withFiles(form).map((control) => [keyOf(control), control])), withheldFrom });
}

/**
 * Submits the form as a click would, for htmx 2 learns of the submitter in no other way.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} [submitter]
 */
function submit(form, submitter) {
  resubmitting = form;
  if (submitter?.isConnected) submitter.click();
  else HTMLFormElement.prototype.requestSubmit.call(form);
  resubmitting = undefined;
}

/**
 * Asks for the form with its errors. Each file's `_lost` field makes sure that the handler does not run without it.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
function submitWithoutFiles(form, submitter) {
  const controls = withFiles(form).filter((control) => !control.disabled);
  const notes = controls.map(({ name }) => create("input", { type: "hidden", name: `_lost.${name}` }));
  for (const control of controls) control.disabled = true;
  Element.prototype.append.call(form, ...notes);
  submit(form, submitter);
  for (const control of controls) control.disabled = false;
  for (const note of notes) note.remove();
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function check(form, submitter) {
  const name = submitter?.getAttribute("name");
  /** @type {Pairs} */
  const button = name ? [[name, submitter?.getAttribute("value") ?? ""]] : [];
  const asker = await loadAgain("inquire");
  const answer = await asker?.inquire(form, AbortSignal.timeout(timeout()), undefined, valuesOf, button);
  checking.delete(form);
  const isInvalid = answer?.status === "invalid";
  remember(form, isInvalid ? button : undefined);
  (isInvalid ? submitWithoutFiles : submit)(form, submitter);
}

/**
 * Has the server check the other values before a form's files are sent.
 * @param {SubmitEvent} event
 * @returns {boolean} whether the form must not be sent now
 */
export function checkFirst({ target, submitter }) {
  const tool = registry.forms.get(target);
  if (!tool || tool.script || target === resubmitting) return false;
  const { form } = tool;
  if (waitingOn(form)) adopted.delete(form);
  if (checking.has(form)) return true;
  remember(form);
  if (!withFiles(form).length || submitter?.matches("[formaction],[formmethod]")) return false;
  checking.add(form);
  // A form cannot be submitted again while this event is under way.
  setTimeout(check, 0, form, submitter);
  return true;
}

/**
 * The tool of a form whose files a navigation would lose.
 * @param {HTMLFormElement} form
 */
export function adopt(form) {
  if (form !== resubmitting) return undefined;
  adopted.add(form);
  return registry.forms.get(form);
}

/** @param {HTMLFormElement} form */
export const headersFor = (form) => (adopted.has(form) ? { "Webmcp-Visitor": "1" } : undefined);

/**
 * Removes all that says that a control's file has to be chosen again.
 * @param {HTMLFormElement} form
 * @param {Control} control
 * @param {Element} note
 */
function takeBack(form, control, note) {
  note.remove();
  document.getElementById(`${control.id}-error`)?.remove();
  control.ariaInvalid = null;
  const described = control.getAttribute("aria-describedby")?.split(" ") ?? [];
  control.setAttribute("aria-describedby", described.filter((id) => document.getElementById(id)).join(" "));
  for (const link of all(".webmcp-summary li a", form)) {
    if (link.getAttribute("href") === `#${control.id}`) link.closest("li")?.remove();
  }
}

/** @param {HTMLFormElement} form */
function putBack(form) {
  const earlier = chosen.get(nameOf(form));
  const notes = all(".webmcp-lost", form);
  if (!earlier || !notes.length) return;
  for (const note of notes) {
    const control = elements(form).find(({ name }) => `_lost.${name}` === note.querySelector("input")?.name);
    const files = control && earlier.controls.get(keyOf(control))?.files;
    if (!control || !files?.length) continue;
    control.files = files;
    takeBack(form, control, note);
  }
  remember(form);
  const summary = form.querySelector(".webmcp-summary:not(:has(li))");
  summary?.remove();
  if (!summary || !earlier.withheldFrom) return;
  // Nothing but the files was missing, which the check could not know.
  const [[name, value] = []] = earlier.withheldFrom;
  const button = all("button", form).find((button) => name && button.getAttribute("name") === name && button.getAttribute("value") === value);
  setTimeout(submit, 0, form, button);
}

// A bundle imports this module, and the runtime has to know of it.
load("files");
onScan(() => [...registry.forms.values()].forEach(({ form }) => putBack(form)));
// htmx can send a form without a submit event.
on("change", ({ target }) => target.files && registry.forms.has(target.form) && remember(target.form), { capture: true });
// Whoever goes Back later may be somebody else.
for (const type of ["pagehide", "turbo:before-cache"]) on(type, () => chosen.clear());
