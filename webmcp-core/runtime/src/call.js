// An agent's call, from its arguments to its result.

import { CONTEXT, pageContext, report } from "./context.js";
import { fill } from "./fill.js";
import { callFields, mark } from "./form.js";
import { hooks, settle } from "./modules.js";
import { emit } from "./page.js";
import { askInForm } from "./pending.js";
import { live } from "./registry.js";
import { send } from "./request.js";
import { failure } from "./results.js";
import { show, showState, takeTurn } from "./show.js";

/** The latest write. @type {Promise<Result> | undefined} */
let writing;

/**
 * Sends a call and shows its answer.
 * @type {Step}
 */
const exchange = async (tool, args, signal) => {
  const claim = takeTurn();
  /** @type {Accept} */
  const accept = (answer) => {
    if (answer.result.structuredContent.status === "invalid" || !live.has(tool.name)) return false;
    showState(answer, claim);
    if (!claim(tool.name + (tool.row?.key ?? ""))) return false;
    if (tool.form && answer.values && tool.marker.isConnected) {
      fill(/** @type {FormTool} */ (tool), answer, args);
      mark(tool.form, "filled");
      tool.form.ariaNotify?.(answer.notice);
    }
    return true;
  };

  const fields = callFields(tool, args);
  const byHtmx = hooks.sendByHtmx?.(tool, fields, signal, accept);
  const answer = await (byHtmx ?? send(tool, fields, signal));
  try {
    if (!byHtmx && accept(answer)) show(tool, answer, claim);
  } catch (error) {
    // The server has acted, so the agent must hear of it.
    reportError(error);
  }
  return answer.result;
};

/**
 * Runs a call that needs no more consent. Writes go in order, since overlapping ones lose updates to a
 * session, but a slow one holds the next up for only a second.
 * @type {Step}
 */
export const run = (tool, args, signal) => {
  if (tool.annotations.readOnlyHint) return exchange(tool, args, signal);
  const turn = Promise.race([writing, new Promise((resolve) => setTimeout(resolve, 1000))]);
  return (writing = turn.then(() => exchange(tool, args, signal)));
};

/**
 * @param {string} name
 * @param {Args | null} [input]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
export const call = async (name, input, signal) => {
  await settle();
  if (name === CONTEXT) return pageContext();
  const found = live.get(name);
  if (!found) return failure("not_found");

  input ??= {};
  const [tool, args, refusal] = found.pickRow?.(input) ?? [found, input];
  // A tool is live only once the module that it needs has arrived.
  const step = /** @type {Step} */ (
    tool.script ? hooks.runScript : !tool.confirm ? run : tool.form ? askInForm : hooks.askInDialog
  );
  emit("activated", tool);
  const outcome = refusal ?? (await step(tool, args, signal));
  await settle();
  return report(tool, outcome);
};
