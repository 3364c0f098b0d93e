// The way in for every agent.

import { loadAgain } from "./modules.js";
import { t } from "./page.js";
import { isOffline } from "./request.js";
import { failed, result } from "./results.js";

/**
 * @param {string} name
 * @param {Args | null} [input]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
export async function call(name, input, signal) {
  const module = await loadAgain("call");
  if (module) return module.call(name, input, signal);
  if (await isOffline()) return failed("offline");
  return result("failed", t("Not done. This page is out of date. Reload it, then try again."), {
    reason: "stale",
  });
}
