// The visitor's submission of a form that an agent filled, or that has files.
//
// Whatever would send the form by hand sends it: htmx, Turbo or page script. The runtime is last in line, and
// sends it only where the browser would, since after a navigation nothing could report the outcome to the agent
// or put the files back.

import { isSetOffByFilling } from "./controls.js";
import { on } from "./dom.js";
import { idOf } from "./ids.js";
import { stateOf, unmark } from "./marks.js";
import { load } from "./modules.js";
import { forgetReceipt, formsAwaitingReceipts, receiptOf } from "./receipts.js";
import { send } from "./request.js";
import { show, showState, takeTurn } from "./show.js";
import { lazy, registry, waitingOn } from "./state.js";
import { abandon, conclude, filledTool, startSubmission } from "./waiting.js";
import { isRunning, noteSent, startLeaving } from "./work.js";

/** The latest submission, and whether anything has read the form's data since. */
let latest = { form: /** @type {unknown} */ (null), startedAt: 0, wasRead: false, leftToPage: false };

/** Whether the first click of the current series was on a button that posts a form. */
let hasPosted = false;

/**
 * @param {FormTool} tool
 * @param {HTMLElement | null} submitter
 */
async function sendForm(tool, submitter) {
  const fields = new FormData(tool.form, submitter);
  const finish = startSubmission(tool);
  const flight = lazy.submission?.follow(document.body, tool);
  const answer = await send({ tool, confirmed: true, id: idOf(tool.form) }, fields, lazy.files?.headersFor(tool.form));
  // What the visitor did is shown, whatever an agent has asked for since.
  const turn = takeTurn();
  showState(answer, turn);
  flight?.willShow();
  show(tool, answer, turn);
  finish(answer);
  flight?.end({ succeeded: !answer.result.isError, leaves: !!answer.redirect });
}

/**
 * The browsing context that a submission would navigate, or "" for this one.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
function targetOf(form, submitter) {
  const target = submitter?.getAttribute("formtarget") ?? form.getAttribute("target") ?? "";
  return target === "_self" ? "" : target;
}

/** @param {Event} event */
function cancel(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {SubmitEvent} event */
function beforePageScript(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const isBusy = stateOf(form) === "sending" || (registry.forms.get(form)?.confirm && isRunning(form));
  if (isSetOffByFilling(event) || lazy.submission?.hold(event) || isBusy) return cancel(event);
  if (lazy.files?.checkFirst(event)) return cancel(event);
  latest = { form, startedAt: performance.now(), wasRead: false, leftToPage: false };
  const call = waitingOn(form);
  if (call) call.submit = event;
  // A listener that is added now comes after all of the page's.
  removeEventListener("submit", afterPageScript);
  addEventListener("submit", afterPageScript);
}

/** @param {SubmitEvent} event */
function afterPageScript(event) {
  const { submitter } = event;
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented) {
    if (!lazy.htmx?.drives(form) && !event.agentInvoked) leaveToPage(form);
    return;
  }
  if ((submitter?.getAttribute("formmethod") ?? form.getAttribute("method")) === "dialog") return;
  if (targetOf(form, submitter)) return leaveToPage(form);

  const tool = filledTool(form) ?? lazy.files?.adopt(form);
  if (!tool || submitter?.matches("[formaction],[formmethod]")) return startLeaving(form);
  event.preventDefault();
  sendForm(tool, submitter);
}

/**
 * Page script has cancelled the submit event. If it also reads the form's data, assume that it sends the form.
 * @param {HTMLFormElement} form
 */
function leaveToPage(form) {
  latest.leftToPage = true;
  if (latest.wasRead) noteSentByPage(form);
  const { startedAt } = latest;
  if (waitingOn(form)) load("submission").then((module) => module?.watchRequests(form, startedAt));
}

/** @param {HTMLFormElement} form */
function noteSentByPage(form) {
  noteSent(form);
  const call = waitingOn(form);
  if (call?.stage === "awaiting") call.stage = "sent_by_page";
}

/** @param {FormDataEvent} event */
function onFormData({ target }) {
  if (target !== latest.form) return;
  latest.wasRead = true;
  if (latest.leftToPage) noteSentByPage(/** @type {HTMLFormElement} */ (target));
}

export function collectReceipts() {
  for (const form of formsAwaitingReceipts()) {
    const tool = /** @type {FormTool | undefined} */ (waitingOn(form)?.tool ?? registry.forms.get(form));
    const receipt = receiptOf(form);
    if (!tool) forgetReceipt(form);
    else if (receipt) conclude(tool, { result: receipt, shownByPage: true });
  }
}

/**
 * A quick server answers between the two halves of a double click, so the second may land on anything, even on
 * another page. It never posts a form, and does nothing at all if the first did.
 * @param {MouseEvent & {target: Element}} event
 */
function dropRepeatedClick(event) {
  const button = event.target.closest?.(":is(button,[type=submit]):not([type=button],[name^=_])");
  const posts = registry.forms.get(/** @type {HTMLButtonElement | null} */ (button)?.form)?.method === "POST";
  if (event.detail === 1) hasPosted = posts;
  else if (event.detail && (posts || hasPosted)) cancel(event);
}

/** @param {Event} event */
function onReset({ target, defaultPrevented }) {
  const call = waitingOn(target);
  if (defaultPrevented || !registry.forms.has(target)) return;
  if (call) abandon(call);
  else unmark(/** @type {HTMLFormElement} */ (target));
}

export function watchVisitor() {
  on("submit", beforePageScript, { capture: true });
  on("formdata", onFormData, { capture: true });
  on("click", dropRepeatedClick, { capture: true });
  on("input", (event) => event.isTrusted && event.target.removeAttribute("data-webmcp-filled"));
  on("reset", onReset);
}
