// What of a page an agent may read: what the visitor sees, apart from what they have entered.

/** Controls, and what widgets show in their place. */
const CONTROLS = `input,textarea,select,datalist,output,[contenteditable]:not([contenteditable=false]),
  [role=textbox],[role=searchbox],[role=combobox],[role=listbox],[role=spinbutton],[role=slider]`;

const NOT_TEXT = "script,style,template,noscript,iframe,object,canvas,video,audio,title,desc,defs";

/** In one of the library's fields, anything else is the control or a widget that stands in for it. */
const FIELD_TEXT = "label,legend,.webmcp-help,.webmcp-error,.webmcp-field";

/** @param {Element} element */
function isWidget(element) {
  if (!element.parentElement?.closest(".webmcp-field")) return false;
  const part = element.closest(FIELD_TEXT);
  const isText = part === element || !part?.matches(".webmcp-field");
  return !isText && !element.querySelector(FIELD_TEXT);
}

/**
 * The usual ways to keep text for screen readers and robots alone.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isTuckedAway(element, style) {
  if (style.display === "contents") return false;
  if (!element.checkVisibility() || style.opacity === "0") return true;
  if (/^inset\((50|100)%/.test(style.clipPath)) return true;
  const isPositioned = style.position === "absolute" || style.position === "fixed";
  if (isPositioned && /^rect\(([01]px,? ?){4}\)/.test(style.clip)) return true;

  const box = element.getBoundingClientRect();
  if (box.width <= 1 && style.overflowX !== "visible") return true;
  if (box.height <= 1 && style.overflowY !== "visible" && element !== document.body) return true;
  // A page that is read from right to left scrolls the other way.
  const isBeside = style.direction === "rtl" ? box.left + scrollX > innerWidth : box.right + scrollX < 0;
  return isPositioned && (isBeside || box.bottom + scrollY < 0);
}

/**
 * Whether an element is left out with all that is inside it.
 * @param {Element} element
 */
export function isUnread(element) {
  if (element.matches(`[data-webmcp-private],${CONTROLS},${NOT_TEXT}`) || isWidget(element)) return true;
  return isTuckedAway(element, getComputedStyle(element));
}

/**
 * Whether an element's own text is invisible. Its children can undo each of these.
 * @param {Element} element
 */
export function hasInvisibleText(element) {
  const style = getComputedStyle(element);
  if (style.visibility !== "visible" || parseFloat(style.fontSize) < 2) return true;
  if (parseFloat(style.textIndent) < -999) return true;
  return /^rgba\(.*, 0\)$/.test(style.color) && style.backgroundClip !== "text";
}

/**
 * The nodes that an element shows.
 * @param {Element} element
 * @returns {Node[]}
 */
export function shownChildren(element) {
  if (element.matches("details:not([open])")) return [...element.querySelectorAll(":scope > summary")];
  if (getComputedStyle(element).contentVisibility === "hidden") return [];
  const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return slotted.length ? slotted : [...(element.shadowRoot ?? element).childNodes];
}
