// Follows the request with which page script sends a form that an agent filled.

import { pathOf } from "../../dom.js";
import { judge } from "../../request.js";
import { waitingOn } from "../../state.js";
import { collectReceipts } from "../../submit.js";
import { conclude } from "../../waiting.js";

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
    // A request that failed on the network has no status. It may have arrived, so treat it as a time-out.
    const reply = { status: own.responseStatus || 408, header: () => null, text: "" };
    conclude(tool, judge(reply, { tool }));
  });
  observer.observe({ type: "resource", buffered: true });
}
