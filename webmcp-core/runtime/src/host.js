// Keeps the browser's list of tools equal to the page's.

import { call } from "./call.js";
import { scan } from "./registry.js";

/** By tool name. @type {Map<string, Registration>} */
export const registered = new Map();

export const modelContext = () => document.modelContext ?? navigator.modelContext;

/** The context that has the tools. @type {ModelContext | undefined} */
let host;

export const hostChanged = () => host !== modelContext();

/**
 * @param {ModelContext} context
 * @param {Definition} definition
 */
const register = (context, definition) => {
  const { name } = definition;
  const controller = new AbortController();
  const { signal } = controller;
  const entry = { serialised: JSON.stringify(definition), running: 0, controller };
  registered.set(name, entry);

  /** @type {Execute} By name, because a host that cannot unregister keeps this function for good. */
  const execute = async (args, options) => {
    entry.running++;
    try {
      return await call(name, args, options?.signal);
    } finally {
      setTimeout(() => {
        entry.running--;
        scan();
      });
    }
  };

  /** @param {number} triesLeft */
  const attempt = async (triesLeft) => {
    try {
      // Hosts that return a promise know the signal, and warn when `unregisterTool` is used.
      const accepted = signal.aborted || context.registerTool({ ...definition, execute }, { signal });
      if (!accepted && !document.modelContext)
        signal.addEventListener("abort", () => context.unregisterTool?.(name));
      await accepted;
    } catch (error) {
      // A polyfill frees the name of a form that was taken over only some tasks later.
      if (triesLeft) setTimeout(() => attempt(triesLeft - 1), 100);
      else console.warn(error);
    }
  };
  attempt(10);
};

/** @param {Definition[]} definitions */
export const publish = (definitions) => {
  const wanted = definitions.map((definition) => JSON.stringify(definition));
  for (const [name, entry] of registered) {
    // Some hosts lose the result of a tool that goes away during its call.
    if (hostChanged() || (!wanted.includes(entry.serialised) && !entry.running)) {
      registered.delete(name);
      entry.controller.abort();
    }
  }
  host = modelContext();
  for (const definition of definitions)
    if (host && !registered.has(definition.name)) register(host, definition);
};
