// Scans again when a change to the page may have changed its tools.

import { on } from "./dom.js";
import { loader } from "./modules.js";
import { loadForPage, scan, visibilityChanged } from "./registry.js";

const RELEVANT = "[data-webmcp],[data-webmcp-page],[data-webmcp-outcome],[data-webmcp-rows]";

/** @param {Node} node */
const isRelevant = (node) =>
  node instanceof Element && (node.matches(RELEVANT) || !!node.querySelector(RELEVANT));

/** @param {MutationRecord} record */
function matters({ type, target, addedNodes, removedNodes }) {
  return type === "attributes" ? isRelevant(target) : [...addedNodes, ...removedNodes].some(isRelevant);
}

export function observe() {
  new MutationObserver((records) => records.some(matters) && scan()).observe(document, {
    subtree: true,
    childList: true,
    attributeFilter: ["open", "hidden", "inert", "disabled", "toolname", "data-webmcp", "data-webmcp-page"],
  });
  loader.addEventListener("settled", scan);
  on("pageshow", scan);
}

/**
 * Looks for the changes that no event tells of.
 * @param {{hasAgent: boolean}} page whether anyone could be reading the list of tools
 */
export function poll({ hasAgent }) {
  loadForPage();
  if (hasAgent && visibilityChanged()) scan();
}
