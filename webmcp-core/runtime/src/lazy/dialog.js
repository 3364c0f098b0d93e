// Asks the visitor about a write that has no form.

import { create, on } from "../dom.js";
import { randomId } from "../ids.js";
import { reportWaited } from "../outcomes.js";
import { labelOf, t } from "../page.js";
import { cancelled, failed, forVisitor, replaced, statusOf } from "../results.js";
import { takeTurn } from "../show.js";
import { isOffered, lazy } from "../state.js";
import { awaitVisitor, end, withdraw } from "../waiting.js";
import { startRunning } from "../work.js";

/** Temporary failures, which are worth a retry. */
const TEMPORARY = ["offline", "rate_limited"];

/** The call of the one dialog that is open. @type {WaitingCall | undefined} */
let open;

/** The fields that it set. @type {string[]} */
let given = [];

/** @param {Line[]} summary */
function describe(summary) {
  const list = create("dl");
  for (const { label, text } of summary)
    list.append(create("dt", { textContent: label }), create("dd", { textContent: text }));
  return list;
}

/**
 * @param {string} phrase
 * @param {HTMLButtonElement} confirm
 */
function phraseField(phrase, confirm) {
  const input = create("input", {
    name: "_phrase",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
  });
  const label = create("label", {
    textContent: t("Type “{phrase}” to confirm", { phrase }),
  });
  confirm.disabled = true;
  input.oninput = () => (confirm.disabled = input.value.trim().normalize() !== phrase.normalize());
  label.append(input);
  return label;
}

/**
 * @param {Tool} tool
 * @param {Line[]} summary
 * @param {string} opening
 */
function build({ name, title, description, phrase }, summary, opening) {
  const heading = create("h2", { id: "webmcp-dialog-title", textContent: labelOf(name, { title }) });
  const about = create("p", { id: "webmcp-dialog-about", textContent: description });
  const notice = create("p", { className: "webmcp-notice", role: "status", textContent: opening });
  // The dialog opens unasked, so a stray Enter must not agree.
  const cancel = create("button", {
    type: "button",
    value: "cancel",
    textContent: t("Cancel"),
    autofocus: !phrase,
  });
  const confirm = create("button", { type: "submit", value: "confirm", textContent: t("Confirm") });
  const buttons = create("div", { className: "webmcp-dialog-buttons" });
  buttons.append(cancel, confirm);

  const form = create("form", { method: "dialog" });
  form.append(heading, about, notice);
  if (summary.length) form.append(describe(summary));
  if (phrase) form.append(phraseField(phrase, confirm));
  form.append(buttons);

  const dialog = create("dialog", { className: "webmcp-dialog" });
  dialog.setAttribute("aria-labelledby", heading.id);
  dialog.setAttribute("aria-describedby", about.id);
  dialog.append(form);
  return { dialog, form, notice, cancel, confirm };
}

/** @typedef {ReturnType<typeof build>} View */

/** @param {View} view */
function showSending({ form, notice, cancel, confirm }) {
  form.setAttribute("data-webmcp-state", "sending");
  notice.textContent = t("Sending…");
  confirm.disabled = true;
  cancel.disabled = true;
  form.querySelector("label")?.remove();
}

/**
 * The visitor agreed, so they must hear that it did not work, even if they have closed the dialog since.
 * @param {View} view
 * @param {Result} outcome
 * @param {{mayRetry: boolean}} options
 */
function showFailure({ dialog, form, notice, cancel, confirm }, outcome, { mayRetry }) {
  form.setAttribute("data-webmcp-state", "failed");
  notice.textContent = forVisitor(outcome);
  cancel.textContent = t("Close");
  cancel.disabled = false;
  confirm.textContent = t("Try again");
  confirm.disabled = !mayRetry;
  if (!mayRetry) confirm.remove();
  if (!dialog.isConnected) document.body.append(dialog);
  if (!dialog.open) dialog.showModal();
  cancel.focus();
}

/**
 * Retries keep the submission id, so the write runs once. If the server answers a retry with `unknown` too, and
 * without `retry_after`, the visitor has been warned, and their next try gets a new id.
 * @param {(id: string) => Promise<Answer>} send
 * @returns {() => Promise<Result>}
 */
function sender(send) {
  let id = randomId();
  let isRepeat = false;
  return async () => {
    const answer = await send(id);
    const isUnknown = statusOf(answer.result) === "unknown";
    const startsAnew = isRepeat && isUnknown && answer.fromRouter && !answer.result.structuredContent.retry_after;
    if (startsAnew) id = randomId();
    isRepeat = !startsAnew && (isRepeat || isUnknown);
    return answer.result;
  };
}

/**
 * @param {View} view
 * @param {WaitingCall} call
 * @param {() => Promise<Result>} perform
 */
function connect(view, call, perform) {
  const { dialog, form, cancel, confirm } = view;
  let isSending = false;
  cancel.onclick = () => dialog.close();
  dialog.addEventListener("cancel", (event) => isSending && event.preventDefault());
  dialog.onclose = () => {
    // A failure may have opened it again before this event came.
    if (dialog.open) return;
    dialog.remove();
    withdraw(call);
  };
  call.outcome.then(() => form.hasAttribute("data-webmcp-state") || dialog.close());

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (confirm.disabled || !dialog.open) return;
    const isRetry = call.stage === "ended";
    if (!isRetry) call.stage = "sending";
    isSending = true;
    showSending(view);
    const stopRunning = startRunning(dialog);
    const outcome = await perform();
    stopRunning();
    isSending = false;

    const { status, reason } = outcome.structuredContent;
    const mayRetry = !call.tool.script && (status === "unknown" || TEMPORARY.includes(`${reason}`));
    if (outcome.isError) showFailure(view, outcome, { mayRetry });
    else dialog.close();
    if (isRetry) reportWaited(call.tool, outcome);
    else end(call, outcome);
  };
}

/**
 * Checks a call and shows its values. Nothing runs until the visitor agrees.
 * @param {Tool} tool
 * @param {Args} args
 * @param {Asking} options
 * @returns {Promise<Result>}
 */
export async function ask(tool, args, { signal, check, run, awaiting }) {
  const turn = takeTurn();
  const answer = await check(tool, args, signal);
  if (answer.result.isError) return answer.result;
  if (!isOffered(tool)) return cancelled();
  const earlier = open?.stage === "ended" ? undefined : open;
  const isSending = document.querySelector(".webmcp-dialog [data-webmcp-state=sending]");
  if (isSending || (earlier && (earlier.tool.name !== tool.name || earlier.stage === "sending")))
    return failed("busy");
  if (!turn.claim(tool.name)) return replaced();

  const opening = earlier
    ? t("An assistant changed its request. Check it again.")
    : t("An assistant asks to do this for you.");
  const view = build(tool, answer.summary, opening);
  if (earlier) withdraw(earlier, replaced());
  dismiss();

  const dropped = earlier ? given.filter((name) => !answer.given.includes(name)) : [];
  const { call, reply } = awaitVisitor(tool, awaiting(answer, { cleared: answer.cleared, dropped }), signal);
  open = call;
  given = answer.given;
  // Page script takes the checked values, where the server takes the agent's own.
  const script = tool.script && lazy.script;
  const send = (/** @type {string} */ id) => run({ tool, confirmed: true, id }, args);
  connect(view, call, script ? () => script.execute(tool, answer.args) : sender(send));
  document.body.append(view.dialog);
  view.dialog.showModal();
  return reply;
}

function dismiss() {
  for (const dialog of document.querySelectorAll("dialog.webmcp-dialog")) {
    /** @type {HTMLDialogElement} */ (dialog).close();
    dialog.remove();
  }
}

// A history snapshot would bring back a dialog whose buttons do nothing.
on("turbo:before-cache", dismiss);
on("htmx:beforeHistorySave", dismiss);
