// Keeps the browser's list of tools equal to the page's.

import { allLoaded, load, loadAgain } from "./modules.js";
import { t } from "./page.js";
import { isOffline } from "./request.js";
import { failed, result } from "./results.js";
import { lazy, registry } from "./state.js";

/** A polyfill frees the name of a form that was taken over only some tasks later. */
const RETRIES = 10;

/** By tool name. @type {Map<string, Registration>} */
const registered = new Map();

/** The context that has the tools. @type {ModelContext | undefined} */
let host;

export const modelContext = () => document.modelContext ?? navigator.modelContext;

/** An extension may bring or replace the API at any time. */
export const hostChanged = () => host !== modelContext();

/**
 * Every call of an agent starts here.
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

/**
 * @param {ModelContext} context
 * @param {Definition & {execute: Execute}} tool
 * @param {AbortSignal} signal
 */
async function offer(context, tool, signal, retries = RETRIES) {
  if (signal.aborted) return;
  try {
    const accepted = context.registerTool(tool, { signal });
    // Hosts that return a promise know the signal, and warn when `unregisterTool` is used.
    if (!accepted && !document.modelContext) {
      signal.addEventListener("abort", () => context.unregisterTool?.(tool.name));
    }
    await accepted;
  } catch (error) {
    const plainer = (await load("keywords"))?.simplify(tool, error);
    if (plainer) offer(context, plainer, signal, retries);
    else if (retries) setTimeout(() => offer(context, tool, signal, retries - 1), 100);
    else console.warn(error);
  }
}

/**
 * @param {ModelContext} context
 * @param {Definition} definition
 */
function register(context, definition) {
  const entry = { serialised: JSON.stringify(definition), running: 0, controller: new AbortController() };
  registered.set(definition.name, entry);

  /** @type {Execute} By name, because a host that cannot unregister keeps this function for good. */
  const execute = async (args, options) => {
    entry.running++;
    try {
      return await call(definition.name, args, options?.signal);
    } finally {
      setTimeout(() => {
        entry.running--;
        publish();
      });
    }
  };
  offer(context, { ...definition, execute }, entry.controller.signal);
}

export function publish() {
  const natives = lazy.native?.keptByBrowser() ?? [];
  const definitions = registry.definitions.filter(({ name }) => !natives.some((tool) => tool.name === name));
  const wanted = definitions.map((definition) => JSON.stringify(definition));
  const isNewHost = hostChanged();
  for (const [name, entry] of registered) {
    // Some hosts lose the result of a tool that goes away during its call.
    if (!isNewHost && (wanted.includes(entry.serialised) || entry.running)) continue;
    registered.delete(name);
    entry.controller.abort();
  }

  host = modelContext();
  if (!host) return;
  for (const definition of definitions) if (!registered.has(definition.name)) register(host, definition);
  // Annotating a form with a registered tool's name crashes Chromium 150.
  lazy.native?.annotate(natives.filter(({ name }) => !registered.has(name)));
  if (isNewHost) announceLateTools(host);
}

/**
 * Tells the browser that tools from other bundles may still come after `load`.
 * @param {ModelContext} context
 */
async function announceLateTools(context) {
  try {
    await context.waitForToolsUntil?.(allLoaded());
  } catch {
    // It is too late to ask, and the tools are registered all the same.
  }
}
