// Calls that wait for the visitor.

import { report } from "./context.js";
import { fill, untouched } from "./fill.js";
import { mark, renewId, stateOf } from "./form.js";
import { on, page, timeout } from "./page.js";
import { isLive, scan, tools } from "./registry.js";
import { check, send } from "./request.js";
import { cancelled, failure, replaced, result } from "./results.js";
import { show, showState, takeTurn } from "./show.js";

/** By tool name. @type {Map<string, Pending>} */
export const pending = new Map();

/** @param {unknown} form */
export const pendingOn = (form) => [...pending.values()].find((call) => call.tool.form === form);

/** @param {Tool} tool */
const hold = (tool) => {
  /** @type {Pending} */
  const call = {
    tool,
    end(outcome) {
      if (pending.get(tool.name) !== call) return;
      pending.delete(tool.name);
      if (tool.form && !call.sending) mark(tool.form);
      report(tool, outcome);
      call.ended?.(outcome);
    },
  };
  pending.set(tool.name, call);
  return call;
};

/**
 * Leaves a call with the visitor.
 * @param {Tool} tool
 * @param {Checked} answer
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>} `awaiting_user`, or the outcome if the tool waits
 */
export const awaitVisitor = (tool, answer, signal) =>
  new Promise((resolve) => {
    const call = hold(tool);
    call.ended = resolve;
    const awaiting = report(tool, result("awaiting_user", answer.awaiting));
    if (tool.wait || page().wait)
      signal?.addEventListener("abort", () => call.sending || call.end(cancelled()));
    else resolve(awaiting);
  });

/**
 * Checks a call, fills its form and asks the visitor to submit it.
 * @param {FormTool} tool
 * @param {Args} args
 * @param {AbortSignal} [signal]
 */
export const askInForm = async (tool, args, signal) => {
  const claim = takeTurn();
  const answer = await check(tool, args, signal);
  const earlier = pending.get(tool.name);
  if (answer.result.isError) return answer.result;
  if (!isLive(tool)) return cancelled();
  if (earlier?.sending) return failure("busy");
  if (!claim(tool.name)) return replaced();

  const changed = fill(tool, answer, args);
  if (typeof changed === "string") {
    return result("failed", answer.unfit.replace("{name}", changed), {
      reason: "unfillable",
    });
  }
  if (earlier) {
    // Ending it must not unmark a form that was just filled again.
    earlier.sending = earlier.tool.form === tool.form;
    earlier.end(replaced());
  }
  mark(tool.form, "awaiting", earlier && changed ? answer.changed : answer.notice);
  tool.form.scrollIntoView({ block: "nearest" });
  return awaitVisitor(tool, answer, signal);
};

/**
 * The tool of a form whose submission the runtime sends: one that an agent filled, also on a second try.
 * @param {Element | null} form
 */
export const filledTool = (form) =>
  pendingOn(form)?.tool ?? tools.find((tool) => tool.form === form && stateOf(form) === "failed");

/**
 * Notes that the visitor has submitted such a form.
 * @param {Tool} tool
 * @returns {(answer: Answer) => void} to call once the answer is shown
 */
export const submitted = (tool) => {
  const form = /** @type {HTMLFormElement} */ (tool.form);
  const call = pendingOn(form) ?? hold(tool);
  call.sending = true;
  mark(form, "sending");
  return ({ result: outcome, show, redirect }) => {
    scan();
    mark(form);
    mark(form, outcome.isError ? "failed" : "sent", show || redirect ? "" : outcome.content[0].text);
    // After a failure the id stays, so that the server can tell if a second try is a repeat.
    if (!outcome.isError) renewId(form);
    if (redirect) {
      // The page stays if the destination is a download.
      mark(form, "sending");
      setTimeout(mark, timeout(), form);
    }
    call.end(outcome);
  };
};

/** @param {SubmitEvent} event */
const sendForm = async (event) => {
  const tool = filledTool(/** @type {Element} */ (event.target));
  if (!tool || event.defaultPrevented || event.submitter?.matches("[formaction]")) return;
  event.preventDefault();

  const fields = new FormData(tool.form, event.submitter);
  const claim = takeTurn();
  const finish = submitted(tool);
  const answer = await send(tool, fields);
  showState(answer, claim);
  try {
    show(tool, answer, claim);
  } finally {
    finish(answer);
  }
};

export const watchVisitor = () => {
  // After the app's own listeners, which may cancel the submission, and before Turbo's.
  document.addEventListener("submit", sendForm);
  on(
    "submit",
    (event) => {
      const byScript = untouched.has(event.target) && !event.submitter && !event.agentInvoked;
      if (byScript || stateOf(event.target) === "sending") {
        event.preventDefault();
        event.stopImmediatePropagation();
      }
    },
    true,
  );
  for (const type of ["click", "keydown"]) {
    on(
      type,
      (event) => {
        if (event.isTrusted) untouched.clear();
        // A quick server answers between the two halves of a double click.
        if (event.detail > 1 && event.target.closest?.("[data-webmcp-state=sent] button"))
          event.preventDefault();
      },
      true,
    );
  }
  on("input", (event) => event.isTrusted && event.target.removeAttribute("data-webmcp-filled"));
  on("reset", (event) => {
    const call = pendingOn(event.target);
    if (event.defaultPrevented || call?.sending) return;
    mark(event.target);
    call?.end(cancelled());
  });
  on("pagehide", () => {
    for (const call of pending.values()) call.end(call.sending ? failure("aborted", true) : cancelled());
    // The back/forward cache may bring the page back, for a new submission.
    for (const tool of tools) if (tool.form) mark(tool.form);
  });
};
