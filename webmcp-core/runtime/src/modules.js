// Loads code on the pages that need it.

import { scan } from "./registry.js";

/** What the lazy modules that have arrived add. @type {Hooks} */
export const hooks = {};

/** By path: a promise, and then `true` if it has arrived. @type {Map<string, unknown>} */
const imports = new Map();

/**
 * Markup names bundles, and an import inherits the page's nonce, so no other address may be imported.
 * @param {any} src
 */
export const isBundle = (src) => /^(\/[^/\\?#\s]+)*\/_webmcp\/[\w/]+\.js$/.test(src);

/**
 * Imports a sibling module or a bundle, once.
 * @param {string} path
 * @returns {boolean} whether it has arrived
 */
export const load = (path) => {
  if (!imports.has(path)) {
    const arrived = () => {
      imports.set(path, true);
      scan();
    };
    imports.set(path, import(path).then(arrived, console.warn));
  }
  return imports.get(path) === true;
};

/** Brings the tools up to date, those whose code is on its way included. */
export const settle = () => {
  scan();
  return Promise.all(imports.values());
};
