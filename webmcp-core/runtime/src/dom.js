// Small helpers for the document.

/**
 * @param {string} selector
 * @param {ParentNode} root
 */
export const all = (selector, root = document) =>
  /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/** @type {(type: string, listener: (event: any) => unknown, options?: AddEventListenerOptions) => void} */
export const on = addEventListener;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean>} [properties]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

/**
 * Broken JSON counts as none, so that one bad element does not stop the other tools.
 * @param {any} json
 */
export function parse(json) {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** @param {number} [milliseconds] */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {string} url */
export const pathOf = (url) => new URL(url, location.href).pathname;

export const address = () => location.pathname + location.search;

/** @type {HtmlPolicy | undefined} */
let policy;

/**
 * Lets the server's own markup through Trusted Types.
 * @param {string} html
 */
export function trusted(html) {
  policy ??= createPolicy();
  return policy.createHTML(html);
}

function createPolicy() {
  const rules = { createHTML: (/** @type {string} */ html) => html };
  try {
    return window.trustedTypes?.createPolicy("webmcp", rules) ?? rules;
  } catch {
    // The page does not allow this name. Its default policy may still take the markup.
    return rules;
  }
}

/** @param {string} html */
export const parseFragment = (html) => create("template", { innerHTML: trusted(html) }).content;

/** @param {Element} element */
export function isRendered(element) {
  if (element.checkVisibility?.({ visibilityProperty: true }) === false) return false;
  // A transparent element may only be waiting to fade in, unless it also lets clicks through.
  const isTransparent = element.checkVisibility?.({ opacityProperty: true }) === false;
  return !isTransparent || getComputedStyle(element).pointerEvents !== "none";
}

/**
 * @param {Element | undefined} element
 * @param {ScrollLogicalPosition} block
 */
export const scrollInto = (element, block) => element?.scrollIntoView({ block, behavior: "instant" });
