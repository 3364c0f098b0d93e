// A call that fills a form for the visitor to submit.

import { argumentOf, controls, valuesByName } from "../../controls.js";
import { all, create, isRendered, scrollInto } from "../../dom.js";
import { clearErrors, mark, showNotice } from "../../marks.js";
import { labelOf, t } from "../../page.js";
import { askForReceipt } from "../../receipts.js";
import { cancelled, failed, replaced, result } from "../../results.js";
import { takeTurn } from "../../show.js";
import { isOffered, lazy, registry, waiting, waitingOn } from "../../state.js";
import { awaitVisitor, end, withdraw } from "../../waiting.js";
import { isRunning } from "../../work.js";
import { awaiting, effectsOn } from "./awaiting.js";
import { callFields, check } from "./fields.js";
import { fill, planOf } from "./fill.js";

const NAMED_CHANGES = 6;
const LONGEST_LINE = 120;
const CLIPPED_PIXELS = 8;
const RECHECKS = 5;

/** Forms are filled one at a time, since each fill waits for the page to react. @type {Promise<unknown>} */
let lastFill = Promise.resolve();

/** The arguments that the waiting call's notice names, by form. @type {WeakMap<HTMLFormElement, string[]>} */
const announced = new WeakMap();

/**
 * @param {FormTool} tool
 * @param {string[]} names
 */
function describeChanges({ inputSchema }, names) {
  const labels = names.map((name) => labelOf(name, inputSchema.properties?.[name]));
  if (labels.length > NAMED_CHANGES) labels.splice(NAMED_CHANGES, Infinity, "…");
  return t("Changed: {fields}", { fields: labels.join(", ") });
}

/**
 * Adds the preview to the notice, and what an edit changes. Any other form shows its values itself.
 * @param {FormTool} tool
 * @param {Checked} answer
 */
function showSummary({ form, edit }, { summary, result }) {
  const lines = (edit ? summary : (result.structuredContent.preview ?? [])).map(({ label, text }) => {
    const line = [...`${label}: ${text}`.replace(/\s+/g, " ")];
    return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE).join("")}…` : line.join("");
  });
  if (!lines.length) return;
  if (lines.length > NAMED_CHANGES) lines.splice(NAMED_CHANGES, Infinity, "…");
  const element = create("span", { className: "webmcp-changes", textContent: `\n${lines.join("\n")}` });
  // It has the values of controls, which `read_page` never gives.
  element.setAttribute("data-webmcp-private", "");
  form.querySelector(".webmcp-notice")?.append(element);

  // It is untrue as soon as the visitor changes a value or a row.
  const values = () => JSON.stringify([...valuesByName(controls(/** @type {FormTool} */ (registry.forms.get(form))))]);
  const shown = values();
  const ended = new AbortController();
  const recheck = () => {
    if (element.isConnected && registry.forms.has(form) && values() === shown) return;
    element.remove();
    ended.abort();
  };
  for (const type of ["input", "change", "click"]) form.addEventListener(type, () => setTimeout(recheck), ended);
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
function checkCanFill(tool, turn) {
  if (!isOffered(tool)) return cancelled();
  if (isRunning(tool.form) || waiting.get(tool.name)?.stage === "sending") return failed("busy");
  return turn.claim(tool.name) ? undefined : replaced();
}

/**
 * @param {FormTool} tool
 * @param {Checked} answer
 * @param {Filled} filled
 * @returns {string | undefined} what else the agent has to know
 */
function present(tool, answer, { changed, lists }) {
  const earlier = waiting.get(tool.name);
  const own = [...changed.map(({ name }) => name), ...lists].map(argumentOf);
  // On an edit form the earlier call's changes are still to be saved.
  const standing = (tool.edit && earlier && announced.get(tool.form)) || [];
  const names = [...new Set([...standing, ...own])];
  announced.set(tool.form, names);
  if (earlier?.tool.form === tool.form && earlier.stage === "awaiting") end(earlier, replaced());
  else if (earlier) withdraw(earlier, replaced());

  const opening = earlier ? answer.changed : answer.notice;
  const lines = names.length
    ? [`${opening} ${describeChanges(tool, names)}`, own.length > 0 && lazy.human?.clearTicks(tool)]
    : [answer.notice];
  const button = tool.form.querySelector("button[data-webmcp-filled]")?.textContent;
  if (button) lines.push(t("The assistant chose “{button}”.", { button }));
  lazy.reveal?.reveal(tool.form);
  const unseen = lazy.widgets?.tellUnseen(tool, changed);
  clearErrors(tool.form);
  mark(tool.form, "awaiting", [...lines, unseen].filter((line) => line).join("\n"));
  showSummary(tool, answer);
  askForReceipt(tool.form);
  const rearranged = all("[data-webmcp-rows]", tool.form).filter(({ dataset }) => lists.includes(`${dataset.webmcpRows}`));
  showChanges(tool.form, [...changed, ...rearranged]);
  return unseen && `${unseen}.`;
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
  const question = () => JSON.stringify(callFields(tool, args));
  let [sent, answer] = [question(), await check(tool, args, signal)];
  if (answer.result.isError) return answer.result;

  // The reply is wrapped, because the next fill must not wait for the visitor.
  const asked = lastFill.then(async () => {
    // The answer's rows are those that were sent, and the visitor or another call may have changed them since.
    for (let tries = 0; answer.rows?.length && sent !== question(); tries++) {
      if (tries === RECHECKS) return { reply: failed("busy") };
      [sent, answer] = [question(), await check(tool, args, signal)];
      if (answer.result.isError) return { reply: answer.result };
    }
    const rejection = checkCanFill(tool, turn);
    if (rejection) return { reply: rejection };
    const before = valuesByName(controls(tool));
    const plan = planOf(tool, answer, args);
    const filled = await fill(plan);
    if ("unfit" in filled) {
      const text = answer.unfit.replace("{name}", filled.unfit);
      return { reply: result("failed", text, { reason: "unfillable" }) };
    }
    const effects = effectsOn(plan, { before, lists: filled.lists, followsCall: !!waitingOn(tool.form) });
    return awaitVisitor(tool, awaiting(answer, effects, present(tool, answer, filled)), signal);
  });
  lastFill = asked.catch(() => {});
  return (await asked).reply;
}
