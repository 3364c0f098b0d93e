// Shows a running page: in a frame or, if the site forbids frames, in a window.

import { h, put, Trouble } from "./dom.js";

const LOADING_TIME = 15_000;

/** @type {Window | null} */
let popup = null;

/** Pages that were shown and could not be reached, as with an opener policy. @type {Set<string>} */
export const unreachable = new Set();

/** The window belongs to one view. A call that waits in it must not outlast that. */
export function leaveView() {
  popup?.close();
  unreachable.clear();
}

/**
 * A window that is closed, or that shows another origin or an error page, has none.
 * @param {Window | null} target
 */
function documentOf(target) {
  try {
    return target?.closed ? undefined : target?.document;
  } catch {
    return undefined;
  }
}

/**
 * Waits for the next document. A window has no event for that.
 * @param {Window | null} target
 * @param {Document} [previous]
 */
async function loaded(target, previous) {
  for (const deadline = Date.now() + LOADING_TIME; Date.now() < deadline; ) {
    await new Promise((resolve) => setTimeout(resolve, 25));
    const current = documentOf(target);
    if (!current) return undefined;
    const isNext = current !== previous && current.URL !== "about:blank";
    if (isNext && current.readyState === "complete") return target ?? undefined;
  }
  throw new Trouble("The page did not finish loading.");
}

/**
 * @param {Element} slot
 * @param {string} address
 */
function showInFrame(slot, address) {
  popup?.close();
  // A new frame, since another address in the old one would be a step in the tab's history.
  const frame = h("iframe", { src: address, title: "The page" });
  put(slot, frame);
  return loaded(frame.contentWindow);
}

/** @param {string} address */
function showInWindow(address) {
  const previous = documentOf(popup);
  if (previous) popup?.location.replace(address);
  else {
    popup?.close();
    popup = open(address, "_blank", "popup,width=1000,height=750");
  }
  if (!popup) throw new Trouble("Allow this site to open a window, in which the page runs.");
  return loaded(popup, previous);
}

/**
 * @param {Window | undefined} target
 * @returns {Promise<Inspector.Running | undefined>} nothing unless it shows a page with the runtime
 */
export async function attach(target) {
  const runtime = await documentOf(target ?? null)?.defaultView?.webmcp?.inspect?.();
  return target && runtime && { window: target, runtime };
}

/**
 * Loads a page anew.
 * @param {Element} slot where its frame goes
 * @param {Inspector.Page} page
 */
export async function showPage(slot, { address, forbidsFrames }) {
  if (!slot.isConnected) throw new Trouble("The view has been left.");
  if (forbidsFrames) put(slot);
  const target = await (forbidsFrames ? showInWindow(address) : showInFrame(slot, address));
  if (!target) unreachable.add(address);
  return attach(target);
}
