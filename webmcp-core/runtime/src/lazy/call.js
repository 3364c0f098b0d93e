// An agent's call, from its arguments to its result. Most visitors have no agent, and never load this.

import { CONTEXT, collectReceipts, emit, failed, lazy, registry } from "../runtime.js";
import {
  controls,
  isCovered,
  isLeaving,
  leaving,
  load,
  loadAgain,
  page,
  report,
  settle,
} from "../runtime.js";
import { askInForm } from "./call/ask.js";
import { awaiting } from "./call/awaiting.js";
import { pageContext } from "./call/context.js";
import { check } from "./call/fields.js";
import { fit, fits, largestFitting } from "./call/fit.js";
import { askForPages } from "./call/pages.js";
import { run } from "./call/run.js";
import { writesEnded } from "./call/writes.js";

export { costsWork, holdsWork } from "./call/run.js";
export { askForPages, fit };

const BROWSING_TOOLS = ["open_page", "read_page"];

/** A tool is live only while the modules that it needs can be had, and `settle` has waited for them. */
const loaded = /** @type {Lazy} */ (lazy);

/**
 * @param {Tool} tool
 * @param {Args} args
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
async function perform(tool, args, signal) {
  if (tool.confirm && tool.form && !tool.script) {
    load("submission");
    return askInForm(/** @type {FormTool} */ (tool), args, signal);
  }
  if (tool.confirm) return loaded.dialog.ask(tool, args, { signal, check, run, awaiting });
  if (!tool.script) return (await run({ tool, signal }, args)).result;
  const answer = await check(tool, args, signal);
  return answer.result.isError ? answer.result : loaded.script.execute(tool, answer.args, signal);
}

/**
 * These calls leave `last_call` alone, as `get_page_context` does.
 * @param {string} name
 * @param {Args} args
 * @param {AbortSignal} [signal]
 */
async function browse(name, args, signal) {
  const module = await loadAgain("browse");
  if (!module) return failed("network");
  if (name === "read_page") return module.readPage(args, { fits, largestFitting });
  await writesEnded();
  return module.openPage(args, { askForPages, signal });
}

/** A widget may have been set up at any time, so each call looks for one. */
async function readWidgets() {
  const covered = [...registry.forms.values()].flatMap(controls).filter(isCovered);
  if (covered.length) (await load("widgets"))?.collect(covered);
}

/**
 * @param {string} name
 * @param {Args | null} [input]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
async function answer(name, input, signal) {
  await settle();
  await readWidgets();
  collectReceipts();
  const { browsing } = page();
  if (browsing && isLeaving()) return leaving();
  if (browsing && BROWSING_TOOLS.includes(name)) return browse(name, input ?? {}, signal);
  if (name === CONTEXT) return pageContext();
  const found = registry.live.get(name);
  if (!found) return failed("not_found");

  const { rows } = found;
  const given = input ?? {};
  const { tool, args, refusal } = rows
    ? loaded.merge.resolveRow({ ...found, rows }, given)
    : { tool: found, args: given, refusal: undefined };
  emit("activated", tool);
  const outcome = refusal ?? (await perform(tool, args, signal));
  // The tools that the answer brought are there when the result is.
  await settle();
  report(tool, outcome);
  return outcome;
}

/** @type {typeof answer} */
export const call = async (name, input, signal) => fit(await answer(name, input, signal));
