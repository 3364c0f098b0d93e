// Keeps the browser's list of tools equal to the page's.

import { call } from "./call.js";
import { scan } from "./registry.js";

/** @type {Map<string, {json: string, calls: number, controller: AbortController}>} */
export const registered = new Map();

export const modelContext = () => document.modelContext ?? navigator.modelContext;

/** The context that has the tools. @type {ModelContext | undefined} */
let host;

export const hostChanged = () => host !== modelContext();

/**
 * Chromium's DevTools protocol loses a schema that has `é` or `£` and nothing beyond Latin-1. A thin space is beyond it.
 * @param {Definition["inputSchema"]} schema
 */
const legible = (schema) =>
  /[\x80-\xff]/.test(JSON.stringify(schema)) ? { ...schema, description: "\u2009" } : schema;

/** @param {Definition[]} definitions */
export function publish(definitions) {
  const wanted = definitions.map((definition) => JSON.stringify(definition));
  for (const [name, entry] of registered) {
    // Some hosts lose the result of a tool that goes away during its call.
    if (hostChanged() || (!wanted.includes(entry.json) && !entry.calls)) {
      registered.delete(name);
      entry.controller.abort();
    }
  }

  const context = (host = modelContext());
  definitions.forEach((definition, index) => {
    const { name } = definition;
    if (!context || registered.has(name)) return;
    const controller = new AbortController();
    const entry = { json: wanted[index], calls: 0, controller };
    registered.set(name, entry);
    const register = async () => {
      if (controller.signal.aborted) return;
      const accepted = context.registerTool(
        {
          ...definition,
          inputSchema: legible(definition.inputSchema),
          // By name, because a host that cannot unregister keeps this function for good.
          execute(args, options) {
            entry.calls++;
            return call(name, args, options?.signal).finally(() =>
              setTimeout(() => {
                entry.calls--;
                scan();
              }),
            );
          },
        },
        { signal: controller.signal },
      );
      // Hosts that know the signal and still have `unregisterTool` warn when it is used.
      if (!accepted && !document.modelContext)
        controller.signal.onabort = () => context.unregisterTool?.(name);
      await accepted;
    };
    // A polyfill frees the name of a form that was taken over only some tasks later.
    const attempt = (left = 10) =>
      void register().catch((error) => (left ? setTimeout(attempt, 100, left - 1) : console.warn(error)));
    attempt();
  });
}
