// A call that needs no more consent: one request, and showing its answer.

import { callFields, cancelled, clearErrors, costsWork, current, failed } from "../../runtime.js";
import { isWrite, lazy, leavesPage, mark, noteDone, noteSent } from "../../runtime.js";
import { registry, send, show, showState, statusOf, takeTurn } from "../../runtime.js";
import { create, formInUse, t, withPageKept } from "../../runtime.js";
import { echo } from "./fill.js";
import { inTurn } from "./writes.js";

/**
 * @param {Tool} tool
 * @param {Answer} answer
 * @param {Args} args
 */
function showValues(tool, answer, args) {
  if (!tool.form || !answer.values || !tool.marker.isConnected) return;
  echo(/** @type {FormTool} */ (tool), answer, args);
  clearErrors(tool.form);
  mark(tool.form, "filled", lazy.widgets?.tellUnseen(/** @type {FormTool} */ (tool), []));
  noteSent(tool.form);
  tool.form.ariaNotify?.(answer.notice);
}

/**
 * The visitor must not go on trusting a page that a write has made out of date.
 * @param {Tool} tool
 */
function warnOfUnshownWrite(tool) {
  const form = formInUse(tool);
  if (!form) return;
  const text = t("An assistant has made a change that this page does not show yet.");
  const notice =
    form.querySelector(".webmcp-notice") ??
    form.appendChild(create("p", { className: "webmcp-notice", role: "alert" }));
  if (!notice.textContent.includes(text)) notice.textContent = `${notice.textContent}\n${text}`.trim();
}

/**
 * @param {Sending} sending
 * @param {Args} args
 * @returns {Promise<Answer>}
 */
async function exchange(sending, args) {
  const { tool } = sending;
  const turn = takeTurn();
  let keptPage = false;
  let shown = false;

  /** @type {Accept} */
  const accept = (answer, target) => {
    if (statusOf(answer.result) === "invalid" || !registry.live.has(tool.name)) return false;
    keptPage = !sending.confirmed && costsWork(tool, answer, target);
    if (keptPage) return false;
    showState(answer, turn);
    shown = turn.claim(`${tool.name} ${tool.row?.key}`);
    if (shown) showValues(tool, answer, args);
    return shown;
  };

  const fields = callFields(tool, args);
  const byHtmx = lazy.htmx?.drives(tool.form) ? lazy.htmx.send(sending, fields, accept) : undefined;
  const answer = await (byHtmx ?? send(sending, fields));
  if (!byHtmx && accept(answer)) show(tool, answer, turn);
  if (shown && tool.form?.isConnected && !answer.result.isError && !leavesPage(answer)) noteDone(tool.form);
  if (keptPage && isWrite(tool)) warnOfUnshownWrite(tool);
  return keptPage ? { ...answer, result: withPageKept(answer.result) } : answer;
}

/**
 * Asks the page's own question about a form, where the runtime sends it in a library's place.
 * @param {Tool} tool
 */
async function isAgreed({ form }) {
  if (!form || lazy.htmx?.drives(form)) return true;
  return (lazy.htmx?.agrees(form) ?? true) && ((await lazy.turbo?.agrees(form)) ?? true);
}

/**
 * @param {Sending} sending
 * @param {Args} args
 * @returns {Promise<Answer>}
 */
async function runNow(sending, args) {
  const tool = current(sending.tool);
  if (!tool) return { result: failed("not_found") };
  if (!(await isAgreed(tool))) return { result: cancelled() };
  return exchange({ ...sending, tool }, args);
}

/**
 * @param {Sending} sending
 * @param {Args} args
 * @returns {Promise<Answer>}
 */
export function run(sending, args) {
  const start = () => runNow(sending, args);
  return isWrite(sending.tool) ? inTurn(sending, start) : start();
}
