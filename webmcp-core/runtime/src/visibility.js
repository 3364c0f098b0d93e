// Whether the visitor can see a form, and bringing it before their eyes.

import { all } from "./dom.js";
import { lazy } from "./state.js";

/** @param {Element} element */
export function isRendered(element) {
  if (element.checkVisibility?.({ visibilityProperty: true }) === false) return false;
  // A transparent element may only be waiting to fade in, unless it also lets clicks through.
  const isTransparent = element.checkVisibility?.({ opacityProperty: true }) === false;
  return !isTransparent || getComputedStyle(element).pointerEvents !== "none";
}

/**
 * Whether the visitor would see the form once what is closed around it has been opened.
 * @param {HTMLFormElement} form
 */
export function canBeSeen(form) {
  if (lazy.reveal?.canBeRevealed(form)) return true;
  // A form with `display: contents` has no box of its own.
  return isRendered(form) || all("button,input", form).some(isRendered);
}

/**
 * @param {Element | undefined} element
 * @param {ScrollLogicalPosition} block
 */
export const scrollInto = (element, block) => element?.scrollIntoView({ block, behavior: "instant" });

/** @param {HTMLFormElement} form */
export function showNotice(form) {
  scrollInto(all(".webmcp-notice", form)[0], "nearest");
}
