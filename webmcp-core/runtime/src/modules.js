// Loads code on the pages that need it.

import { lazy } from "./state.js";

/** By path. @type {Map<string, Promise<unknown>>} */
const imports = new Map();

/** The paths that could not be loaded. @type {Set<string>} */
const missing = new Set();

/** Fires `settled` each time an import has arrived or failed. */
export const loader = new EventTarget();

/**
 * @param {string} path
 * @param {(module: any) => void} [keep]
 */
function importOnce(path, keep) {
  if (!imports.has(path)) {
    const fail = (/** @type {unknown} */ error) => {
      missing.add(path);
      console.warn(error);
    };
    const announce = () => loader.dispatchEvent(new Event("settled"));
    imports.set(path, import(path).then(keep, fail).then(announce));
  }
  return imports.get(path);
}

/**
 * @template {keyof Lazy} Name
 * @param {Name} name
 * @returns {Promise<Lazy[Name] | undefined>} nothing if it cannot be had, as after a deploy
 */
export async function load(name) {
  await importOnce(`./${name}.js`, (module) => (lazy[name] = module));
  return /** @type {Lazy[Name] | undefined} */ (lazy[name]);
}

/**
 * Like `load`, but it tries once more each time. A browser remembers a failed import, hence the query.
 * @template {keyof Lazy} Name
 * @param {Name} name
 * @returns {Promise<Lazy[Name] | undefined>}
 */
export async function loadAgain(name) {
  if (!lazy[name] && isMissing(name)) {
    await importOnce(`./${name}.js?${imports.size}`, (module) => (lazy[name] ??= module));
  }
  return load(name);
}

/** @param {keyof Lazy} name */
export const isMissing = (name) => missing.has(`./${name}.js`);

/**
 * Markup names bundles, and an import inherits the page's nonce, so no other address may be imported.
 * @param {string} [src]
 */
export const isBundle = (src) => /^(\/[^/\\?#\s]+)*\/_webmcp\/[\w/]+\.js$/.test(`${src}`);

/** @param {string} [src] */
export function loadBundle(src) {
  if (src && isBundle(src)) importOnce(src);
}

/** Waits for every import, and for those that their arrival starts. */
export async function allLoaded() {
  let count = 0;
  while (count < imports.size) {
    count = imports.size;
    await Promise.all(imports.values());
  }
}
