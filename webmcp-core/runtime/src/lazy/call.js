// An agent's call, from its arguments to its result. Most visitors have no agent, and never load this.

import { controls, isCovered } from "../controls.js";
import { load, loadAgain } from "../modules.js";
import { report } from "../outcomes.js";
import { emit, page } from "../page.js";
import { settle } from "../registry.js";
import { failed, leaving } from "../results.js";
import { CONTEXT, lazy, registry } from "../state.js";
import { collectReceipts } from "../submit.js";
import { isLeaving } from "../work.js";
import { askInForm } from "./call/ask.js";
import { awaiting } from "./call/awaiting.js";
import { askForPages, outcomeOf, pageContext } from "./call/context.js";
import { check } from "./call/fields.js";
import { fit, fits, largestFitting } from "./call/fit.js";
import { run, writesEnded } from "./call/run.js";

export { costsWork, holdsWork, withPageKept } from "./call/run.js";
export { askForPages, fit };

const BROWSING_TOOLS = ["open_page", "read_page"];

/** A tool is offered only while the modules that it needs can be had, and `settle` has waited for them. */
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

/**
 * @param {Tool} tool
 * @param {Args} args
 */
function resolveRow(tool, args) {
  const { rows } = tool;
  return rows ? loaded.merge.resolveRow({ ...tool, rows }, args) : { tool, args, rejection: undefined };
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
  if (name === CONTEXT) return input?.outcome_of ? outcomeOf(`${input.outcome_of}`) : pageContext();
  const found = registry.byName.get(name);
  if (!found) return failed("not_found");

  const { tool, args, rejection } = resolveRow(found, input ?? {});
  emit("activated", tool);
  const outcome = rejection ?? (await perform(tool, args, signal));
  // The tools that the answer brought are there when the result is.
  await settle();
  report(tool, outcome);
  return outcome;
}

/** @type {typeof answer} */
export const call = async (name, input, signal) => fit(await answer(name, input, signal));

/** For the inspector: the tools as hosts get them. */
export async function definitions() {
  await settle();
  return registry.definitions;
}

/**
 * For the inspector: has the server check a call, and leaves the page as it is.
 * @param {string} name
 * @param {Args} input
 */
export async function dryRun(name, input) {
  const found = registry.byName.get(name);
  if (!found) return failed("not_found");
  const { tool, args, rejection } = resolveRow(found, input);
  return rejection ?? (await check(tool, args)).result;
}
