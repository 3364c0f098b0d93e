// Follows an htmx request to its end. There is a watcher for each way in which one can start.

import { timeout } from "../../page.js";
import { scan } from "../../registry.js";
import { judge, readAnswer, unanswered } from "../../request.js";
import { save, showState, takeTurn } from "../../show.js";
import { lazy, registry } from "../../state.js";
import { startSubmission } from "../../waiting.js";
import { noteDone, snapshot, startRunning } from "../../work.js";

/** @import { Outgoing, Watcher } from "./versions.js" */

const NAVIGATES = ["HX-Redirect", "HX-Location", "HX-Refresh"];

/**
 * @param {Reply} reply
 * @param {Sending} sending
 */
function answerOf(reply, sending) {
  // This is how a layer redirects htmx, for example to sign in.
  return judge(reply.header("HX-Redirect") ? { ...reply, status: 0 } : reply, sending);
}

/**
 * A proxy's error page must not take the place of the form.
 * @param {Answer} answer
 */
const isForShowing = (answer) => !answer.result.isError || !!answer.show || !!answer.redirect;

/**
 * An agent's call that runs at once.
 * @param {Outgoing} request
 * @param {{sending: Sending, accept: Accept, abort: () => void, done: (answer: Answer) => void}} call
 * @returns {Watcher}
 */
export function watchCall({ target }, { sending, accept, abort, done }) {
  /** @type {Answer | undefined} */
  let answer;
  let reason = "network";
  /** @param {string} why */
  const stop = (why) => {
    reason = why;
    if (!answer) abort();
  };
  const timer = setTimeout(stop, timeout(sending.tool), "timeout");
  sending.signal?.addEventListener("abort", () => stop("aborted"));

  return {
    readsAll: true,
    hear(reply) {
      answer = answerOf(reply, sending);
      if (answer.file) save(answer.file);
      return accept(answer, target) && isForShowing(answer) ? answer.markup : undefined;
    },
    end() {
      clearTimeout(timer);
      // htmx may have pushed the address of the call, which a reload or a shared link should not have.
      if (answer?.url && new URLSearchParams(location.search).has("_args")) {
        history.replaceState(history.state, "", answer.url);
      }
      done(answer ?? { result: unanswered(reason, sending) });
    },
  };
}

/**
 * The visitor's submission of a form that an agent filled.
 * @param {Outgoing} request
 * @param {FormTool} tool
 * @returns {Watcher}
 */
export function watchConfirmation({ target }, tool) {
  const sending = { tool, confirmed: true };
  const finish = startSubmission(tool);
  const flight = lazy.submission?.follow(target, tool);
  const silence = lazy.submission?.explainSilence(tool);
  /** @type {Answer | undefined} */
  let answer;
  return {
    readsAll: true,
    hear(reply) {
      answer = answerOf(reply, sending);
      if (answer.file) return void save(answer.file);
      showState(answer, takeTurn());
      const isDirected = [...NAVIGATES, "HX-Retarget"].some((name) => reply.header(name));
      return isForShowing(answer) || isDirected ? (answer.markup ?? reply.text) : undefined;
    },
    willSwap() {
      flight?.willShow();
      return true;
    },
    async end({ swapped }) {
      answer ??= { result: (await silence?.()) ?? unanswered("network", sending) };
      scan();
      finish(answer);
      await swapped;
      flight?.end({ succeeded: !answer.result.isError, leaves: !!answer.redirect });
    },
  };
}

/**
 * A request that no agent has a part in.
 * @param {Outgoing} request
 * @param {HTMLFormElement | undefined} form the one that it submits
 * @returns {Watcher}
 */
export function watchPerson({ method, target, body }, form) {
  const turn = takeTurn();
  const stopRunning = form && method !== "GET" ? startRunning(form) : undefined;
  const tool = registry.forms.get(form);
  const values = form && snapshot(form);
  const flight = lazy.submission?.follow(target, tool);
  const outcome = tool && lazy.submission?.watchOutcome(tool, body.get("_id"));
  let isShown = true;
  let succeeded = false;
  let leaves = false;
  return {
    readsAll: false,
    hear(reply) {
      const answer = readAnswer(reply);
      showState(answer, turn);
      isShown = outcome?.hear(reply) ?? true;
      leaves = NAVIGATES.some((name) => reply.header(name));
      succeeded = isShown && reply.status < 400 && !reply.header("Webmcp-Failure");
      return answer?.markup ?? reply.text;
    },
    willSwap(isRetargeted) {
      // The page may have a place of its own for errors.
      if (!isShown && !isRetargeted) return false;
      flight?.willShow();
      return true;
    },
    async end({ isAborted, swapped }) {
      stopRunning?.();
      outcome?.end({ isWithdrawn: isAborted });
      const stays = !leaves && target !== document.body && form?.isConnected;
      if (succeeded && form && stays) noteDone(form, values);
      await swapped;
      flight?.end({ succeeded, leaves });
    },
  };
}
