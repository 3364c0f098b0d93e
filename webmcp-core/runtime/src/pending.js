// Calls that wait for the visitor.

import { report } from "./context.js";
import { fill, untouched } from "./fill.js";
import { callFields, mark, renewId } from "./form.js";
import { lazy } from "./modules.js";
import { on, page, t } from "./page.js";
import { scan, tools } from "./registry.js";
import { check, send } from "./request.js";
import { cancelled, failure, replaced, result, statusOf } from "./results.js";
import { show, showState, takeTurn } from "./show.js";

/** By tool name. @type {Map<string, Pending>} */
export const pending = new Map();

/** @param {unknown} form */
export const pendingOn = (form) => [...pending.values()].find(({ tool }) => tool.form === form);

/**
 * @param {Tool} tool
 * @param {(result: Result) => void} ended
 */
function hold(tool, ended) {
  /** @type {Pending} */
  const call = {
    tool,
    end(outcome) {
      if (pending.get(tool.name) !== call) return;
      pending.delete(tool.name);
      if (tool.form && !call.sending) mark(tool.form);
      ended(report(tool, outcome));
    },
  };
  pending.set(tool.name, call);
  return call;
}

/**
 * Leaves a call with the visitor.
 * @param {Tool} tool
 * @param {AbortSignal} [signal]
 * @param {() => void} [ended]
 * @returns {Promise<Result>} `awaiting_user`, or the outcome if the tool waits
 */
export const awaitVisitor = (tool, signal, ended) =>
  new Promise((resolve) => {
    const call = hold(tool, (outcome) => {
      ended?.();
      resolve(outcome);
    });
    const text = t(
      "Not done yet. The visitor has to confirm on the page. Then get_page_context has the outcome.",
    );
    const awaiting = report(tool, result("awaiting_user", text));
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
export async function askInForm(tool, args, signal) {
  const { form, name } = tool;
  const claim = takeTurn();
  const answer = await check(tool, callFields(tool, args), signal);
  const earlier = pending.get(name);
  if (answer.result.isError) return answer.result;
  if (!tool.marker.isConnected) return cancelled();
  if (earlier?.sending) return failure("busy");
  if (!claim(name)) return replaced();

  // Ending the earlier call must not unmark a form that is filled again.
  const changed = fill(tool, answer, args);
  if (typeof changed === "string") {
    return result("failed", t("Not done. The form cannot hold this value of {name}.", { name: changed }), {
      reason: "unfillable",
    });
  }
  if (earlier) {
    earlier.sending = earlier.tool.form === form;
    earlier.end(replaced());
  }
  mark(
    form,
    "awaiting",
    earlier && changed
      ? t("An assistant changed this form. Check it again, then submit it.")
      : t("An assistant filled in this form. Check it, then submit it."),
  );
  form.scrollIntoView({ block: "nearest" });
  return awaitVisitor(tool, signal);
}

/**
 * Notes that the visitor has submitted a waiting form.
 * @param {Pending} call
 * @returns {(answer: Answer) => void} to call once the answer is shown
 */
export function submitted(call) {
  const { form, name, row } = /** @type {FormTool} */ (call.tool);
  call.sending = true;
  mark(form, "sending");
  return ({ result: outcome, show, redirect }) => {
    const status = statusOf(outcome);
    mark(form);
    mark(form, "sent", show || redirect ? "" : outcome.content[0].text);
    // With the old id, the server takes another click for a repeat.
    if (status !== "unknown" && !redirect) renewId(form);
    scan();
    call.end(outcome);

    const again = tools.find((tool) => tool.name === name && tool.row?.key === row?.key);
    if (status === "invalid" && again?.form) {
      hold(again, () => {});
      again.form.setAttribute("data-webmcp-state", "awaiting");
    }
  };
}

/** @param {SubmitEvent} event */
async function sendForm(event) {
  const call = pendingOn(event.target);
  const { submitter } = event;
  if (!call || event.defaultPrevented || submitter?.matches("[formaction],[name=_add],[name=_remove]"))
    return;
  if (lazy.htmx?.drives(call.tool)) return;
  event.preventDefault();

  const fields = new FormData(call.tool.form, submitter);
  const claim = takeTurn();
  const finish = submitted(call);
  const answer = await send(call.tool, fields);
  showState(answer, claim);
  try {
    show(call.tool, answer, claim);
  } finally {
    finish(answer);
  }
}

export function watchVisitor() {
  // After the app's own listeners, which may cancel the submission, and before Turbo's.
  document.addEventListener("submit", sendForm);
  on(
    "submit",
    (event) => {
      const byScript = untouched.has(event.target) && !event.submitter && !event.agentInvoked;
      if (byScript || pendingOn(event.target)?.sending) {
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
  on("reset", ({ target, defaultPrevented }) => {
    const call = pendingOn(target);
    if (defaultPrevented || call?.sending) return;
    mark(target);
    call?.end(cancelled());
  });
  on("pagehide", () => {
    for (const call of pending.values()) call.end(call.sending ? failure("aborted", true) : cancelled());
  });
}
