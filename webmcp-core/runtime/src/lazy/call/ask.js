// A call that fills a form for the visitor to submit.

import { argumentOf, askForReceipt, awaitVisitor, cancelled, check, clearErrors } from "../../runtime.js";
import { end, failed, isLive, isRendered, isRunning, labelOf } from "../../runtime.js";
import { lazy, mark, replaced, result, scrollInto, showNotice } from "../../runtime.js";
import { controls, t, takeTurn, valuesByName, waiting, waitingOn, withdraw } from "../../runtime.js";
import { awaiting, effectsOn } from "./awaiting.js";
import { fill } from "./fill.js";

const NAMED_CHANGES = 6;
const CLIPPED_PIXELS = 8;

/** Forms are filled one at a time, since each fill waits for the page to react. @type {Promise<unknown>} */
let lastFill = Promise.resolve();

/**
 * @param {FormTool} tool
 * @param {Control[]} changed
 */
function describeChanges({ inputSchema }, changed) {
  const names = [...new Set(changed.map(({ name }) => argumentOf(name)))];
  const labels = names.map((name) => labelOf(name, inputSchema.properties?.[name]));
  if (labels.length > NAMED_CHANGES) labels.splice(NAMED_CHANGES, Infinity, "…");
  return t("Changed: {fields}", { fields: labels.join(", ") });
}

/**
 * Shows the changes, the button and the notice. If they do not fit together, the changes come first, and the
 * stylesheet holds the notice at the edge of the screen. Without it, the notice comes first.
 * @param {HTMLFormElement} form
 * @param {Element[]} changed
 */
function showChanges(form, changed) {
  scrollInto(form, form.getBoundingClientRect().height > innerHeight ? "end" : "nearest");
  const first = changed.find(isRendered) ?? changed[0];
  const box = first && isRendered(first) ? first.getBoundingClientRect() : undefined;
  // A clipped edge is not worth losing sight of the button.
  const isReadable = box && box.top >= -CLIPPED_PIXELS;
  if (!isReadable) scrollInto(first?.closest(".webmcp-field") ?? first, "nearest");
  showNotice(form);
}

/**
 * @param {FormTool} tool
 * @param {Turn} turn
 * @returns {Result | undefined} why the form must not be filled now
 */
function obstacle(tool, turn) {
  if (!isLive(tool)) return cancelled();
  if (isRunning(tool.form) || waiting.get(tool.name)?.stage === "sending") return failed("busy");
  return turn.claim(tool.name) ? undefined : replaced();
}

/**
 * @param {FormTool} tool
 * @param {Checked} answer
 * @param {Control[]} changed
 * @returns {string} what the agent is told
 */
function present(tool, answer, changed) {
  const earlier = waiting.get(tool.name);
  if (earlier?.tool.form === tool.form && earlier.stage === "awaiting") end(earlier, replaced());
  else if (earlier) withdraw(earlier, replaced());

  const opening = earlier ? answer.changed : answer.notice;
  const lines = changed.length
    ? [`${opening} ${describeChanges(tool, changed)}`, lazy.human?.clearTicks(tool)]
    : [answer.notice];
  const button = tool.form.querySelector("button[data-webmcp-filled]")?.textContent;
  if (button) lines.push(t("The assistant chose “{button}”.", { button }));
  lazy.reveal?.reveal(tool.form);
  const unseen = lazy.widgets?.tellUnseen(tool, changed);
  clearErrors(tool.form);
  mark(tool.form, "awaiting", [...lines, unseen].filter((line) => line).join("\n"));
  askForReceipt(tool.form);
  showChanges(tool.form, changed);
  return unseen ? `${answer.awaiting} ${unseen}.` : answer.awaiting;
}

/**
 * Checks a call, fills its form and asks the visitor to submit it.
 * @param {FormTool} tool
 * @param {Args} args
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
export async function askInForm(tool, args, signal) {
  const turn = takeTurn();
  const answer = await check(tool, args, signal);
  if (answer.result.isError) return answer.result;

  // The reply is wrapped, because the next fill must not wait for the visitor.
  const asked = lastFill.then(async () => {
    const refusal = obstacle(tool, turn);
    if (refusal) return { reply: refusal };
    const before = valuesByName(controls(tool));
    const filled = await fill(tool, answer, args);
    if ("unfit" in filled) {
      const text = answer.unfit.replace("{name}", filled.unfit);
      return { reply: result("failed", text, { reason: "unfillable" }) };
    }
    const effects = effectsOn(tool, { args, before, followsCall: !!waitingOn(tool.form) });
    return awaitVisitor(tool, awaiting(present(tool, answer, filled.changed), effects), signal);
  });
  lastFill = asked.catch(() => {});
  return (await asked).reply;
}
