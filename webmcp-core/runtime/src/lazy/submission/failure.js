// Tells the visitor that their own submission has failed, in its form, which stays as it is.

import { all, create, on, parse } from "../../dom.js";
import { clearErrors, showNotice } from "../../marks.js";
import { lastCall } from "../../outcomes.js";
import { page, t } from "../../page.js";
import { readCookie, setCookie } from "../../receipts.js";
import { judge, checkCanSend, unanswered } from "../../request.js";
import { failed, forVisitor } from "../../results.js";
import { isWrite } from "../../state.js";
import { successorOf } from "./typing.js";

/** With these, the application tells htmx what to do about a failure. */
const DIRECTIONS = ["HX-Redirect", "HX-Location", "HX-Refresh", "HX-Retarget"];

/** The sentence of the last write that succeeded. */
let lastSuccess = "";

/** @param {Result | undefined} outcome */
function noteSuccess(outcome) {
  if (outcome?.isError === false) lastSuccess = outcome.structuredContent.text;
}

on("webmcp:finished", ({ detail }) => noteSuccess(detail.result));

/** Takes the last write's sentence out of the page's ARIA live regions, where it would pass for this one's. */
export function retractSuccess() {
  const call = lastCall();
  const sentences = [lastSuccess, page().notice, call?.status === "ok" && call.text].filter((text) => text);
  for (const region of all(":is([role=status],[role=alert],[aria-live]):not(.webmcp-notice)")) {
    const stale = [region, ...all("*", region)].find(({ textContent }) => sentences.includes(textContent.trim()));
    if (stale === region) region.replaceChildren();
    else stale?.remove();
  }
}

/**
 * Call this as a request starts. Only one that started offline is known not to have arrived.
 * @param {Tool} tool
 * @returns {() => Promise<Result>} how it ended, if no answer comes
 */
export function explainSilence(tool) {
  const offline = checkCanSend({ tool });
  return async () => (await offline)?.result ?? unanswered("network", { tool });
}

/**
 * @param {HTMLFormElement} submitted
 * @param {Result} outcome
 * @param {string} [signIn] where the visitor was sent in place of an answer
 */
function tell(submitted, outcome, signIn) {
  const form = successorOf(submitted);
  if (!form) return;
  const className = `webmcp-notice${outcome.isError ? " webmcp-failure" : ""}`;
  const notice = create("p", { className, role: "alert", textContent: forVisitor(outcome) });
  if (signIn) notice.append(" ", create("a", { href: signIn, target: "_blank", text: t("Sign in in a new tab") }));
  for (const old of all(".webmcp-notice", form)) old.remove();
  form.append(notice);
  showNotice(form);
}

/**
 * The failure that a response stands for, unless it is one to show.
 * @param {Reply} reply
 * @param {Tool} tool
 * @param {string} receipt
 * @returns {Result | undefined}
 */
function failureIn(reply, tool, receipt) {
  if (DIRECTIONS.some((name) => reply.header(name))) return undefined;
  if (reply.redirectedTo) {
    // The library has followed it unseen, so only the receipt tells a handler's redirect from a guard's.
    const { status, reason } = parse(receipt)?.structuredContent ?? {};
    const isTurnedAway = receipt === "asked" || (status === "failed" && reason === "redirected");
    return isTurnedAway ? failed("redirected") : undefined;
  }
  const stated = reply.header("Webmcp-Failure");
  if (stated) return parse(decodeURIComponent(stated));
  return reply.status >= 400 ? judge(reply, { tool }).result : undefined;
}

/**
 * Follows a submission that htmx or Turbo sends for the visitor.
 * @param {FormTool} tool
 * @param {unknown} id the submission id, if the request has one
 */
export function watchOutcome(tool, id) {
  const { form } = tool;
  const cookie = id && isWrite(tool) ? `webmcp_${id}` : undefined;
  const receipt = () => (cookie ? readCookie(cookie) : "");
  const silence = explainSilence(tool);
  let isAnswered = false;
  if (cookie) setCookie(cookie, 300);
  for (const notice of all(".webmcp-failure", form)) notice.remove();
  clearErrors(form);

  return {
    /**
     * @param {Reply} reply
     * @returns {boolean} whether to show it
     */
    hear(reply) {
      isAnswered = true;
      const failure = failureIn(reply, tool, receipt());
      if (failure) tell(form, failure, reply.redirectedTo);
      return !failure;
    },
    /** @param {{isWithdrawn?: boolean}} ending whether the page has aborted the request, as for a newer one */
    async end({ isWithdrawn }) {
      /** @type {Result | undefined} */
      const outcome = parse(receipt());
      if (cookie) setCookie(cookie, 0);
      noteSuccess(outcome);
      // A write may have been answered with a redirect that could not be followed.
      if (!isAnswered && !isWithdrawn) tell(form, outcome ?? (await silence()));
    },
  };
}
