// A call that needs no further confirmation: one request, and showing its answer.

import { controls, defaultsOf, elements, valuesByName, valuesOf } from "../../controls.js";
import { create, parseFragment, pause } from "../../dom.js";
import { clearErrors, mark } from "../../marks.js";
import { t, timeout } from "../../page.js";
import { current } from "../../registry.js";
import { send } from "../../request.js";
import { cancelled, failed, result, statusOf } from "../../results.js";
import { leavesPage, show, showState, takeTurn } from "../../show.js";
import { isWrite, lazy, registry, waiting, waitingOn } from "../../state.js";
import { hasUnsentTyping, isLeaving, noteDone, noteSent, running } from "../../work.js";
import { callFields } from "./fields.js";
import { fillAfterRun } from "./fill.js";

/**
 * @param {Tool} tool
 * @param {Answer} answer
 * @param {Args} args
 */
function showValues(tool, answer, args) {
  if (!tool.form || !answer.values || !tool.marker.isConnected) return;
  fillAfterRun(/** @type {FormTool} */ (tool), answer, args);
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

/** Tells the visitor that a write has made the page out of date. */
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
    if (statusOf(answer.result) === "invalid" || !registry.byName.has(tool.name)) return false;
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
 * Shows the form's `hx-confirm` or `data-turbo-confirm`, if the runtime sends it in that library's place.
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

// Writes are sent strictly one after another, since overlapping ones lose updates to a session.

/** The agent's write that came last. @type {Promise<unknown>} */
let lastInLine = Promise.resolve();

/** The agent's write that was sent last. @type {Promise<unknown>} */
let inFlight = Promise.resolve();

const submissionsEnded = () => Promise.all([...running].map(({ ended }) => ended));

/** Waits for the agent's writes, whose results would be lost with the page. */
export const writesEnded = () => lastInLine;

/**
 * The visitor's write goes before those of an agent's that are still in line. An agent's waits for the
 * visitor's, but not for ever, because that has no time limit.
 * @param {Sending} sending
 * @param {() => Promise<Answer>} send
 * @returns {Promise<Answer>}
 */
function inTurn({ tool, confirmed }, send) {
  if (confirmed) return inFlight.then(send);
  const answer = lastInLine.then(async () => {
    const isFree = await Promise.race([submissionsEnded(), pause(timeout(tool))]);
    if (!isFree) return { result: failed("busy") };
    const sent = send();
    inFlight = sent.catch(() => {});
    return sent;
  });
  lastInLine = answer.catch(() => {});
  return answer;
}

/**
 * The result of a call whose answer was not shown.
 * @param {Result} shown
 */
export function withPageKept(shown) {
  const { status, text, url, ...members } = shown.structuredContent;
  const sentences = [text, t("The page was left as it is, because the visitor has unfinished work on it.")];
  if (url && status === "ok") sentences.push(t("The result's own page is {url}", { url }));
  return result(status, sentences.join(" "), members);
}
