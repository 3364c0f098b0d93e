// Opens the `<details>` and popovers around a form that an agent has filled.

import { isRendered } from "../dom.js";

const CLOSED = "details:not([open]),[popover]";

/**
 * The closed `<details>` and popovers around an element, outermost first.
 * @param {Element} element
 * @returns {HTMLElement[]}
 */
function closedAround(element) {
  const nearest = /** @type {HTMLElement | null} */ (element.closest(CLOSED));
  if (!nearest) return [];
  const outer = nearest.parentElement ? closedAround(nearest.parentElement) : [];
  const isOpen = nearest.popover && nearest.matches(":popover-open");
  return isOpen ? outer : [...outer, nearest];
}

/**
 * Whether a form that is closed away would be seen once opened. It says nothing of any other form.
 * @param {HTMLFormElement} form
 */
export function canBeRevealed(form) {
  const [outermost] = closedAround(form);
  return outermost && isRendered((outermost.popover && outermost.parentElement) || outermost);
}

/** @param {HTMLFormElement} form */
export function reveal(form) {
  for (const container of closedAround(form)) {
    if (container.popover) container.showPopover();
    else container.setAttribute("open", "");
  }
}
