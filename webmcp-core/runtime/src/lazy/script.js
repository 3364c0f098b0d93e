// Tools that page script implements.

import { callFields, cancelled, check, failure, implementations, lazy, result, t, timeout } from "../runtime.js";

/** @param {unknown} returned nothing, a string or `{text, data}` */
function toResult(returned) {
  const { text = t("Done."), data } = /** @type {{text?: string, data?: unknown}} */ (
    typeof returned === "string" ? { text: returned } : (returned ?? {})
  );
  const json = JSON.stringify(data);
  return json === undefined ? result("ok", `${text}`) : result("ok", `${text}\n${json}`, { data: JSON.parse(json) });
}

/**
 * @param {Tool} tool
 * @param {Args} args as the server checked them
 * @param {AbortSignal} [agent]
 * @returns {Promise<Result>}
 */
async function run({ name, annotations }, args, agent) {
  const limit = AbortSignal.timeout(timeout());
  const signal = AbortSignal.any(agent ? [agent, limit] : [limit]);
  // The page's script may still be on its way.
  while (!implementations.has(name) && !signal.aborted) await new Promise((resolve) => setTimeout(resolve, 20));
  const implementation = implementations.get(name);
  if (agent?.aborted) return cancelled();
  if (!implementation) {
    return result("failed", t("Not done. The page's script for this tool did not load."), { reason: "script_error" });
  }

  const write = !annotations?.readOnlyHint;
  /** @type {Promise<never>} */
  const stopped = new Promise((_, reject) => signal.addEventListener("abort", reject));
  stopped.catch(() => {});
  try {
    return toResult(await Promise.race([implementation(args, { signal }), stopped]));
  } catch (error) {
    if (signal.aborted) return failure(limit.aborted ? "timeout" : "aborted", write);
    reportError(error);
    const verdict = write ? t("This may have been done. Check before repeating it.") : t("Not done.");
    return result(write ? "unknown" : "failed", `${verdict} ${t("The page's script failed.")}`, {
      reason: "script_error",
    });
  }
}

/**
 * @param {Tool} tool
 * @param {Args} args
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
export async function call(tool, args, signal) {
  if (tool.confirm) return lazy.dialog?.ask(tool, args, signal, (checked) => run(tool, checked)) ?? failure("network");
  const answer = await check(tool, callFields(tool, args), signal);
  return answer.result.isError ? answer.result : run(tool, answer.args ?? {}, signal);
}
