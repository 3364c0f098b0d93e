// The entry point. It exports what the lazy modules share with it.

import { renewId } from "./form.js";
import { hostChanged } from "./host.js";
import { hooks, load } from "./modules.js";
import { on } from "./page.js";
import { watchVisitor } from "./pending.js";
import { descriptors, scan } from "./registry.js";
import { address } from "./show.js";

export { call, run } from "./call.js";
export { report } from "./context.js";
export { mark, renewId, stateOf } from "./form.js";
export { modelContext, registered } from "./host.js";
export { hooks, load, settle } from "./modules.js";
export { all, create, emit, on, t, timeout } from "./page.js";
export { awaitVisitor, filledTool, pending, submitted } from "./pending.js";
export { definitions, isLive, tools } from "./registry.js";
export { callHeaders, check, judge, send, unsent } from "./request.js";
export { cancelled, failure, replaced, result, size } from "./results.js";
export { show, showState, takeTurn } from "./show.js";

/** Functions from page script, until script.js runs them. @type {((page: PageApi) => void)[]} */
export const pageScripts = [];

/** @param {QueueItem} item */
const push = (item) => {
  if ("tools" in item) {
    for (const tool of item.tools) descriptors.set(tool.version ?? tool.name, tool);
    scan();
  } else {
    pageScripts.push(item);
    load("./script.js");
    hooks.runPageScripts?.();
  }
};

const queue = window.webmcp;

// After a deploy, a page may load a second runtime.
if (!queue?.started) {
  window.webmcp = { push, started: true };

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
  on("popstate", (event) => event.state?.webmcp && shown !== address() && location.reload());
  on("pageshow", (event) => (event.persisted ? renewId(document) : scan()));
  watchVisitor();
  // An extension may bring or replace the API at any time, and no event tells of it.
  setInterval(() => hostChanged() && scan(), 500);
  queue?.map?.(push);
}
