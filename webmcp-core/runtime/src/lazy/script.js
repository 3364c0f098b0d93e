// What page script adds: implementations of tools, and its own values in the context.

import { pause } from "../dom.js";
import { t, timeout } from "../page.js";
import { unanswered } from "../request.js";
import { cancelled, result } from "../results.js";
import { pageScripts } from "../state.js";

/** @type {Map<string, Implementation>} */
const implementations = new Map();

/** @type {Map<string, () => unknown>} */
const readers = new Map();

export function runPageScripts() {
  for (const script of pageScripts.splice(0)) {
    try {
      script({
        implement: (name, implementation) => void implementations.set(name, implementation),
        context: (key, read) => void readers.set(key, read),
      });
    } catch (error) {
      reportError(error);
    }
  }
}

/** What page script adds to the context. A value that throws or takes too long is `null`. */
export async function contextValues() {
  const late = pause(timeout() / 2);
  const entries = [...readers].map(async ([key, read]) => {
    try {
      return [key, JSON.parse(JSON.stringify(await Promise.race([read(), late])) ?? "null")];
    } catch (error) {
      reportError(error);
      return [key, null];
    }
  });
  return readers.size ? Object.fromEntries(await Promise.all(entries)) : undefined;
}

/** @param {unknown} returned nothing, a string, `{text, data}` or `{text, failed: true}` */
function toResult(returned) {
  /** @type {{text?: string, data?: unknown, failed?: boolean}} */
  const answer = typeof returned === "string" ? { text: returned } : (returned ?? {});
  const { failed, text = failed ? t("Not done.") : t("Done."), data } = answer;
  if (failed) return result("failed", `${text}`, { reason: "refused" });
  const json = JSON.stringify(data);
  return result("ok", `${text}`, json === undefined ? {} : { data: JSON.parse(json) });
}

/**
 * @param {Tool} tool
 * @param {Args} args as the server checked them
 * @param {AbortSignal} [agent]
 * @returns {Promise<Result>}
 */
export async function execute(tool, args, agent) {
  const { name } = tool;
  const limit = AbortSignal.timeout(timeout(tool));
  const signal = AbortSignal.any(agent ? [agent, limit] : [limit]);
  // The page's script may still be on its way.
  while (!implementations.has(name) && !signal.aborted) await pause(20);
  const implementation = implementations.get(name);
  if (agent?.aborted) return cancelled();
  if (!implementation) {
    return result("failed", t("Not done. The page's script for this tool did not load."), {
      reason: "script_error",
    });
  }

  /** @type {Promise<never>} */
  const stopped = new Promise((_, reject) => signal.addEventListener("abort", reject));
  stopped.catch(() => {});
  try {
    return toResult(await Promise.race([implementation(args, { signal }), stopped]));
  } catch (error) {
    if (signal.aborted) return unanswered(limit.aborted ? "timeout" : "aborted", { tool });
    reportError(error);
    return unanswered("script_error", { tool });
  }
}

runPageScripts();
