// A call that needs no more consent: one request, and showing its answer.

import { cancelled, clearErrors, current, failed } from "../../runtime.js";
import { isWrite, lazy, leavesPage, mark, noteDone, noteSent } from "../../runtime.js";
import { registry, send, show, showState, statusOf, takeTurn } from "../../runtime.js";
import { controls, create, defaultsOf, elements, hasUnsentTyping, t } from "../../runtime.js";
import { isLeaving, parseFragment, running, valuesByName, valuesOf } from "../../runtime.js";
import { waiting, waitingOn, withPageKept } from "../../runtime.js";
import { callFields } from "./fields.js";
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
 * Whether replacing a part of the page would cost the visitor typing, a waiting call or a submission's answer.
 * @param {Element} region
 */
export function holdsWork(region) {
  if (isLeaving() && region.contains(document.body)) return true;
  if ([...running].some(({ element }) => region.contains(element))) return true;
  if ([...waiting.values()].some((call) => region.contains(call.tool.marker))) return true;
  return [...document.forms].some(
    (form) => elements(form).some((control) => region.contains(control)) && hasUnsentTyping(form),
  );
}

/**
 * Whether showing an answer would cost the visitor their work.
 * @param {Answer} answer
 * @param {Element} [target] where htmx would put it
 */
export function costsWork(answer, target) {
  if (answer.redirect) return holdsWork(document.body);
  if (answer.show === "page") return holdsWork(target ?? document.body);
  if (answer.show !== "fragment") return false;
  const named = [...parseFragment(answer.markup ?? "").children].map(({ id }) => document.getElementById(id));
  return [target, ...named].some((region) => region && holdsWork(region));
}

/**
 * Whether the form holds just the values that the call ran with, so that nothing in it is unsent.
 * @param {FormTool} tool
 * @param {Answer} answer
 */
function holdsOnly(tool, { values }) {
  const ran = new URLSearchParams(values);
  const given = (/** @type {string[]} */ list) => JSON.stringify(list.filter((value) => value && value !== "false"));
  const hasSecrets = elements(tool.form).some(
    (control) => control.matches("[data-webmcp-human]") && `${valuesOf(control)}` !== `${defaultsOf(control)}`,
  );
  const held = [...valuesByName(controls(tool))];
  return !!values && !hasSecrets && held.every(([name, list]) => given(list) === given(ran.getAll(name)));
}

/** The visitor must not go on trusting a page that a write has made out of date. */
function warnOfUnshownWrite() {
  const form = [...document.forms].find((form) => waitingOn(form) || hasUnsentTyping(form));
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
  let isTyped = false;

  /** @type {Accept} */
  const accept = (answer, target) => {
    if (statusOf(answer.result) === "invalid" || !registry.live.has(tool.name)) return false;
    if (tool.form && !answer.result.isError && holdsOnly(/** @type {FormTool} */ (tool), answer)) {
      clearErrors(tool.form);
      noteSent(tool.form);
    }
    isTyped = !!tool.form && hasUnsentTyping(tool.form);
    keptPage = !sending.confirmed && costsWork(answer, target);
    if (keptPage) return false;
    showState(answer, turn);
    shown = turn.claim(`${tool.name} ${tool.row?.key}`);
    if (shown && !isTyped) showValues(tool, answer, args);
    return shown;
  };

  const fields = callFields(tool, args);
  const byHtmx = lazy.htmx?.drives(tool.form) ? lazy.htmx.send(sending, fields, accept) : undefined;
  const answer = await (byHtmx ?? send(sending, fields));
  if (!byHtmx && accept(answer)) show(tool, answer, turn);
  const stays = shown && !answer.result.isError && !leavesPage(answer);
  if (stays && !isTyped && tool.form?.isConnected) noteDone(tool.form);
  // The server must not think that the form holds what the call has saved.
  const instance = tool.form && elements(tool.form).find(({ name }) => name === "_instance");
  if (instance && isWrite(tool) && !answer.result.isError && (isTyped || !shown)) instance.value = "";
  if (isWrite(tool) && (keptPage || (stays && isTyped && !answer.show))) warnOfUnshownWrite();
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
