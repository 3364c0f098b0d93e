// The entry point. All that it imports is built into one file, which every page loads.

import { releaseOnTouch, watchWidgets } from "./controls.js";
import { hostChanged, modelContext, publish } from "./host.js";
import { load } from "./modules.js";
import { observe, onScan, poll, scan } from "./registry.js";
import { watchHistory } from "./restore.js";
import { descriptors, lazy, pageScripts } from "./state.js";
import { collectReceipts, watchVisitor } from "./submit.js";

const POLL_INTERVAL = 500;

/** @param {QueueItem} item a bundle's tools, or a function of page script's */
function push(item) {
  if (typeof item === "function") {
    pageScripts.push(item);
    if (lazy.script) lazy.script.runPageScripts();
    else load("script");
    return;
  }
  lazy.merge ??= item.merge;
  for (const tool of item.tools) descriptors.set(tool.version ?? tool.name, tool);
  scan();
}

function start() {
  const queued = Array.isArray(window.webmcp) ? window.webmcp : [];
  window.webmcp = { push, started: true, inspect: () => load("call") };
  onScan(publish);
  observe();
  releaseOnTouch();
  watchVisitor();
  watchHistory();
  watchWidgets();
  setInterval(() => {
    poll({ hasAgent: !!(modelContext() || lazy.bridge) });
    collectReceipts();
    if (hostChanged()) publish();
  }, POLL_INTERVAL);
  queued.forEach(push);
}

// After a deploy, a page may load a second runtime.
if (!window.webmcp?.started) start();
