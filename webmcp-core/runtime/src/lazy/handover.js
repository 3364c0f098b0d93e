// Follows the request of a page script that has taken a filled form's submission over.

import { collectReceipts, conclude, judge, pathOf, waitingOn } from "../runtime.js";

/** @type {PerformanceObserver | undefined} */
let observer;

/**
 * A request that has ended without a receipt never reached the handler, or has lost its answer.
 * @param {HTMLFormElement} form
 * @param {number} submittedAt
 */
export function watchRequests(form, submittedAt) {
  observer?.disconnect();
  observer = new PerformanceObserver((list) => {
    collectReceipts();
    const call = waitingOn(form);
    if (!call || call.stage === "sending") return observer?.disconnect();
    const tool = /** @type {FormTool} */ (call.tool);
    const requests = /** @type {PerformanceResourceTiming[]} */ (list.getEntries());
    const own = requests.find(
      ({ name, startTime }) => startTime >= submittedAt && pathOf(name) === pathOf(tool.url),
    );
    if (!own) return;
    // A request that broke on the way has no status, and nobody knows how far it came.
    const reply = { status: own.responseStatus || 408, header: () => null, text: "" };
    conclude(tool, judge(reply, { tool }));
  });
  observer.observe({ type: "resource", buffered: true });
}
