// The entry point. It exports what the lazy modules share with it.

import { call } from "./call.js";
import { watchWidgets } from "./covered.js";
import { hostChanged, modelContext, publish } from "./host.js";
import { load } from "./modules.js";
import { observe, poll } from "./observe.js";
import { releaseOnTouch } from "./assign.js";
import { onScan, scan } from "./registry.js";
import { watchHistory } from "./restore.js";
import { descriptors, lazy, pageScripts } from "./state.js";
import { collectReceipts, watchVisitor } from "./submit.js";

export { assign, fillEvents, filling, guard, setValues } from "./assign.js";
export { call };
export {
  argumentOf,
  baselineOf,
  controls,
  defaultsOf,
  elements,
  fieldOf,
  noteEdited,
  valuesByName,
  valuesOf,
} from "./controls.js";
export { isControlled, isCovered, isUnseen } from "./covered.js";
export { address, all, create, on, parse, parseFragment, pathOf, pause } from "./dom.js";
export { modelContext } from "./host.js";
export { idOf, randomId } from "./ids.js";
export { clearErrors, mark, stateOf, unmark } from "./marks.js";
export { load, loadAgain } from "./modules.js";
export { endedCalls, lastCall, onThisPage, report, reportWaited, retractCancellation } from "./outcomes.js";
export { currentOwner, isCurrent, pageOwner } from "./owner.js";
export { emit, labelOf, page, t, timeout } from "./page.js";
export { askForReceipt, readCookie, setCookie } from "./receipts.js";
export { current, onScan, scan, settle } from "./registry.js";
export {
  callHeaders,
  dryRunUrl,
  judge,
  readAnswer,
  readReply,
  reasonFor,
  refusal,
  send,
  transmit,
  unanswered,
} from "./request.js";
export { cameByHistory, putBackDefaults, resetSearches, storedDrafts } from "./restore.js";
export {
  cancelled,
  failed,
  forVisitor,
  leaving,
  replaced,
  result,
  size,
  statusOf,
  withPageKept,
} from "./results.js";
export { leaveAfterResult, leavesPage, navigate, save, show, showState } from "./show.js";
export { CONTEXT, isLive, isWrite, lazy, pageScripts, registry, waiting, waitingOn } from "./state.js";
export { collectReceipts } from "./submit.js";
export { takeTurn } from "./turns.js";
export { isRendered, scrollInto, showNotice } from "./visibility.js";
export { awaitVisitor, conclude, end, filledTool, startSubmission, withdraw } from "./waiting.js";
export {
  hasUnsentTyping,
  isLeaving,
  isRunning,
  noteDone,
  noteSent,
  running,
  snapshot,
  startRunning,
  stopLeaving,
} from "./work.js";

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
  window.webmcp = { push, started: true, call };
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
