// The entry point. It exports what the lazy modules share with it.

import { CONTEXT } from "./context.js";
import { renewId } from "./form.js";
import { hostChanged } from "./host.js";
import { lazy, load } from "./modules.js";
import { on } from "./page.js";
import { watchVisitor } from "./pending.js";
import { descriptors, scan } from "./registry.js";
import { address } from "./show.js";

export { call } from "./call.js";
export { report } from "./context.js";
export { fillEvents } from "./fill.js";
export { callFields, filledBy, mark, renewId, stateOf } from "./form.js";
export { modelContext, registered } from "./host.js";
export { imports } from "./modules.js";
export { all, create, emit, on, t, timeout } from "./page.js";
export { awaitVisitor, filledTool, pending, submitted } from "./pending.js";
export { definitions, tools } from "./registry.js";
export { callHeaders, check, judge, send, unsent } from "./request.js";
export { cancelled, failure, replaced, result, size } from "./results.js";
export { show, showState, takeTurn } from "./show.js";
export { lazy };

/** Functions from page script, until script.js runs them. @type {((page: PageApi) => void)[]} */
export const pageScripts = [];

/** @param {QueueItem} item */
function push(item) {
  if (typeof item === "function") {
    pageScripts.push(item);
    load("script");
    lazy.script?.runPageScripts();
  } else {
    for (const tool of item.tools)
      descriptors.set(tool.name === CONTEXT ? CONTEXT : tool.name + tool.version, tool);
    scan();
  }
}

function start() {
  const queue = globalThis.webmcp;
  globalThis.webmcp = { push, started: true };

  let shown = address();
  new MutationObserver(() => {
    shown = address();
    scan();
  }).observe(document, {
    subtree: true,
    childList: true,
    attributeFilter: ["open", "hidden", "disabled", "toolname", "data-webmcp"],
  });
  // The runtime keeps no copies of the pages that it replaced.
  on("popstate", ({ state }) => state?.webmcp && shown !== address() && location.reload());
  on("pageshow", ({ persisted }) => (persisted ? renewId(document) : scan()));
  watchVisitor();
  // An extension may bring or replace the API at any time, and no event tells of it.
  setInterval(() => hostChanged() && scan(), 500);
  if (Array.isArray(queue)) queue.forEach(push);
}

if (!globalThis.webmcp?.started) start();
