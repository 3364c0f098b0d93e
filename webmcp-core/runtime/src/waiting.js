// The life of a call that waits for the visitor: awaiting, sending, ended.

import { clearErrors, mark, showNotice, stateOf, unmark } from "./marks.js";
import { report, reportWaited } from "./outcomes.js";
import { page, t, timeout } from "./page.js";
import { askForReceipt, forgetReceipt, receiptOf } from "./receipts.js";
import { cancelled, forVisitor, statusOf, unknown } from "./results.js";
import { leavesPage } from "./show.js";
import { registry, waiting, waitingOn } from "./state.js";
import { noteDone, startRunning } from "./work.js";

/** @param {Tool} tool */
function hold(tool) {
  /** @type {(outcome: Result) => void} */
  let resolve = () => {};
  /** @type {Promise<Result>} */
  const outcome = new Promise((settle) => (resolve = settle));
  /** @type {WaitingCall} */
  const call = { tool, stage: "awaiting", outcome, resolve };
  waiting.set(tool.name, call);
  return call;
}

/**
 * @param {WaitingCall} call
 * @param {Result} outcome
 */
export function end(call, outcome) {
  if (waiting.get(call.tool.name) === call) waiting.delete(call.tool.name);
  if (call.stage === "ended") return;
  call.stage = "ended";
  reportWaited(call.tool, outcome);
  call.resolve(outcome);
}

/**
 * Ends a call that the visitor has not submitted, as far as the runtime knows.
 * @param {WaitingCall} call
 * @param {Result} [outcome]
 */
export function withdraw(call, outcome = cancelled()) {
  if (call.stage === "sending" || call.stage === "ended") return;
  const { form } = call.tool;
  const receipt = form && receiptOf(form);
  if (receipt) return conclude(/** @type {FormTool} */ (call.tool), { result: receipt });
  if (form) {
    unmark(form);
    forgetReceipt(form);
  }
  end(call, call.stage === "sent_by_page" ? unknown("no_outcome") : outcome);
}

/**
 * Withdraws a call whose form was reset or has gone. Page script may do that before its own request has ended.
 * @param {WaitingCall} call
 */
export function abandon(call) {
  // Only once every listener has run is it known whether page script sends the form.
  if (call.submit?.eventPhase) setTimeout(() => abandon(call));
  else if (call.stage === "sent_by_page") setTimeout(() => withdraw(call), timeout(call.tool));
  else withdraw(call);
}

/**
 * Makes a call wait for the visitor's confirmation.
 * @param {Tool} tool
 * @param {Result} awaiting what the agent is told
 * @param {AbortSignal} [signal]
 * @returns {{call: WaitingCall, reply: Promise<Result>}} the reply is the outcome if the tool waits
 */
export function awaitVisitor(tool, awaiting, signal) {
  const call = hold(tool);
  report(tool, awaiting);
  if (!tool.wait && !page().wait) return { call, reply: Promise.resolve(awaiting) };
  if (signal?.aborted) withdraw(call);
  signal?.addEventListener("abort", () => abandon(call));
  return { call, reply: call.outcome };
}

/**
 * The tool of a form that an agent filled, also on the visitor's second try.
 * @param {unknown} form
 * @returns {FormTool | undefined}
 */
export function filledTool(form) {
  const tool = registry.forms.get(form);
  if (!tool || tool.script) return undefined;
  return waitingOn(form) || stateOf(tool.form) === "failed" ? tool : undefined;
}

/**
 * Shows how the visitor's submission of a filled form ended, and tells the agent.
 * @param {FormTool} tool
 * @param {Answer} answer
 * @param {WaitingCall} [call]
 */
export function conclude(tool, answer, call = waitingOn(tool.form)) {
  const { form } = tool;
  const outcome = answer.result;
  unmark(form);
  forgetReceipt(form);
  if (answer.redirect) {
    mark(form, "sending", t("Sending…"));
    // The page stays if the destination is a download.
    setTimeout(() => stateOf(form) === "sending" && !waitingOn(form) && unmark(form), timeout());
  } else {
    const isExplained = (answer.show || answer.shownByPage) && statusOf(outcome) !== "unknown";
    mark(form, outcome.isError ? "failed" : "sent", isExplained ? undefined : forVisitor(outcome));
    showNotice(form);
  }
  // After a failure the id stays, so that the server can tell if a second try is a repeat.
  if (outcome.isError) askForReceipt(form);
  else if (form.isConnected && !leavesPage(answer)) noteDone(form);
  if (call) end(call, outcome);
  else reportWaited(tool, outcome);
}

/**
 * Notes that the visitor has submitted a filled form.
 * @param {FormTool} tool
 * @returns {(answer: Answer) => void} to call once the answer is shown
 */
export function startSubmission(tool) {
  // A second try must not displace a call that waits on another row.
  const call = waitingOn(tool.form) ?? (waiting.has(tool.name) ? undefined : hold(tool));
  if (call) call.stage = "sending";
  const stopRunning = startRunning(tool.form);
  forgetReceipt(tool.form);
  clearErrors(tool.form);
  mark(tool.form, "sending", t("Sending…"));
  showNotice(tool.form);
  return (answer) => {
    stopRunning();
    conclude(tool, answer, call);
  };
}

/** Ends every call, because the page is going. The back/forward cache may bring it back. */
export function endAll() {
  for (const call of [...waiting.values()]) {
    if (call.stage === "sending") end(call, unknown("aborted"));
    else withdraw(call);
  }
  for (const { form } of registry.forms.values()) {
    unmark(form);
    forgetReceipt(form);
  }
}
