// Loads code on the pages that need it.

import { scan } from "./registry.js";

/**
 * The sibling modules that have arrived.
 * @type {{
 *   bridge?: typeof import("./lazy/bridge.js"),
 *   dialog?: typeof import("./lazy/dialog.js"),
 *   htmx?: typeof import("./lazy/htmx.js"),
 *   native?: typeof import("./lazy/native.js"),
 *   repeated?: typeof import("./lazy/repeated.js"),
 *   rows?: typeof import("./lazy/rows.js"),
 *   script?: typeof import("./lazy/script.js"),
 *   turbo?: typeof import("./lazy/turbo.js"),
 * }}
 */
export const lazy = {};

/** @type {Map<string, Promise<unknown>>} */
export const imports = new Map();

/**
 * Markup names bundles, and an import inherits the page's nonce, so no other address may be imported.
 * @param {string} src
 */
export const isBundle = (src) => /^(\/[^/\\?#\s]+)*\/_webmcp\/[\w/]+\.js$/.test(src);

/**
 * Imports a sibling module or a bundle, once.
 * @param {string} name its path without `.js`
 * @returns {boolean} whether it has arrived
 */
export function load(name) {
  if (!imports.has(name)) {
    const arrived = import(new URL(`${name}.js`, import.meta.url).href).then((module) =>
      Object.assign(lazy, { [name]: module }),
    );
    imports.set(name, arrived.then(scan, console.warn));
  }
  return name in lazy;
}
