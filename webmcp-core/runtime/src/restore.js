// History navigation. Back must not show another visitor's page, or a search form that differs from its results.

import { assign, controls, defaultsOf, guard, isChanged } from "./controls.js";
import { address, all, on, pathOf } from "./dom.js";
import { load } from "./modules.js";
import { forgetLeftPage } from "./outcomes.js";
import { page, pageElement } from "./page.js";
import { registry } from "./state.js";
import { isCurrent, noteOwner, stored } from "./storage.js";
import { endAll } from "./waiting.js";
import { stopLeaving } from "./work.js";

/** What was entered in the tab's forms. lazy/drafts.js keeps it. @type {Stored<Draft[]>} */
export const storedDrafts = stored("sessionStorage", "drafts");

/** Marks a page element, so that a copy of it in a library's history is known as one. */
const SEEN = "data-webmcp-seen";

/** @type {Element | undefined} */
let current;

let shownAddress = address();

const arrival = () =>
  /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);

export const cameByHistory = () => arrival()?.type === "back_forward";

function reloadIfVisitorChanged() {
  const { visitor } = page();
  if (!visitor || isCurrent(visitor)) return;
  document.body.replaceChildren();
  // A reload would offer to send the other visitor's form again.
  location.replace(address());
}

/** Notices that the document shows another page than at the last scan. */
export function notePage() {
  const element = pageElement();
  if (!element || (element === current && element.hasAttribute(SEEN))) return;
  const isRestored = current ? element.hasAttribute(SEEN) : cameByHistory() && !arrival()?.transferSize;
  current = element;
  shownAddress = address();
  element.setAttribute(SEEN, "");
  if (isRestored) {
    reloadIfVisitorChanged();
    // The copy may show older values than were saved from these forms.
    for (const input of all("[name=_instance]")) input.setAttribute("value", "");
  } else {
    noteOwner();
  }
  stopLeaving();
  forgetLeftPage();
  if (storedDrafts.get()) load("drafts");
}

/**
 * @param {HTMLFormElement} form
 * @param {Control[]} list
 */
export function putBackDefaults(form, list) {
  for (const control of list.filter(isChanged)) {
    guard(form);
    assign(control, defaultsOf(control));
  }
}

/** Gives a search form the values that its page's results belong to. */
export function resetSearches() {
  for (const tool of registry.forms.values()) {
    if (tool.method === "GET" && pathOf(tool.url) === location.pathname)
      putBackDefaults(tool.form, controls(tool));
  }
}

/** @param {PageTransitionEvent} event */
function onPageShow({ persisted }) {
  if (persisted) {
    stopLeaving();
    forgetLeftPage();
    reloadIfVisitorChanged();
  }
  // The browser has put back the controls' values by now.
  if (persisted || cameByHistory()) resetSearches();
}

export function watchHistory() {
  on("pageshow", onPageShow);
  on("pagehide", endAll);
  for (const type of ["focusin", "input", "webmcp:activated"]) {
    on(type, ({ target }) => registry.forms.get(target.closest?.("form"))?.method === "POST" && load("drafts"));
  }
  // The runtime keeps no copies of the pages that it replaced.
  on("popstate", ({ state }) => state?.webmcp && shownAddress !== address() && location.reload());
}
