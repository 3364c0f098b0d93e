// Web storage, which a browser may block.

import { parse } from "./dom.js";

/**
 * @template T
 * @param {"sessionStorage" | "localStorage"} area
 * @param {string} name
 * @returns {Stored<T>}
 */
export function stored(area, name) {
  const key = `webmcp:${name}`;
  return {
    get() {
      try {
        return parse(window[area].getItem(key)) ?? undefined;
      } catch {
        return undefined;
      }
    },
    set(value) {
      try {
        if (value === undefined) window[area].removeItem(key);
        else window[area].setItem(key, JSON.stringify(value));
      } catch {
        // Only what should outlast the page is lost.
      }
    },
  };
}
