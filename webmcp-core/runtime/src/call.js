// An agent's call, from its arguments to its result.

import { CONTEXT, pageContext, report } from "./context.js";
import { fill } from "./fill.js";
import { callFields, mark } from "./form.js";
import { imports, lazy } from "./modules.js";
import { emit, t } from "./page.js";
import { askInForm } from "./pending.js";
import { live, scan } from "./registry.js";
import { send } from "./request.js";
import { failure, statusOf } from "./results.js";
import { show, showState, takeTurn } from "./show.js";

/** The latest write. @type {Promise<unknown> | undefined} */
let writing;

/**
 * Sends a call and shows its answer.
 * @param {Tool} tool
 * @param {Args} args
 * @param {AbortSignal} [signal]
 */
async function exchange(tool, args, signal) {
  const { form, name, marker } = tool;
  const claim = takeTurn();
  const fields = callFields(tool, args);
  /** @type {Accept} */
  const accept = (answer) => {
    if (statusOf(answer.result) === "invalid" || !live.has(name)) return false;
    showState(answer, claim);
    if (!claim(name + (tool.row?.key ?? ""))) return false;
    if (form && answer.values && marker.isConnected) {
      fill({ ...tool, form }, answer, args);
      mark(form, "filled");
      form.ariaNotify?.(t("An assistant used this form."));
    }
    return true;
  };

  if (lazy.htmx?.drives(tool)) return (await lazy.htmx.send(tool, fields, accept, signal)).result;
  const answer = await send(tool, fields, signal);
  try {
    if (accept(answer)) show(tool, answer, claim);
  } catch (error) {
    // The server has acted, so the agent must hear of it.
    reportError(error);
  }
  return answer.result;
}

/**
 * Runs a call that needs no more consent. Writes go in order, since overlapping ones lose updates to a
 * session, but a slow one holds the next up for only a second.
 * @param {Tool} tool
 * @param {Args} args
 * @param {AbortSignal} [signal]
 */
function run(tool, args, signal) {
  if (tool.annotations?.readOnlyHint) return exchange(tool, args, signal);
  const turn = Promise.race([writing, new Promise((resolve) => setTimeout(resolve, 1000))]);
  const outcome = turn.then(() => exchange(tool, args, signal));
  writing = outcome;
  return outcome;
}

/**
 * @param {Tool} tool
 * @param {Args} args
 * @param {AbortSignal} [signal]
 */
function dispatch(tool, args, signal) {
  if (tool.script && lazy.script) return lazy.script.call(tool, args, signal);
  if (!tool.confirm) return run(tool, args, signal);
  if (!tool.form && lazy.dialog) return lazy.dialog.ask(tool, args, signal, () => run(tool, args));
  return askInForm(/** @type {FormTool} */ (tool), args, signal);
}

/**
 * @param {string} name
 * @param {Args | null} [input]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
export async function call(name, input, signal) {
  scan();
  await Promise.all(imports.values());
  if (name === CONTEXT) return pageContext();
  const found = live.get(name);
  if (!found) return failure("not_found");

  input ??= {};
  const [tool, args, refusal] = (found.row && lazy.repeated?.pick(found, input)) || [found, input];
  emit("activated", tool);
  const outcome = refusal ?? (await dispatch(tool, args, signal));
  scan();
  return report(tool, outcome);
}
