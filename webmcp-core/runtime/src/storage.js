// Web storage, which a browser may block, and whose data it holds. One user's must not reach the next.

import { parse } from "./dom.js";
import { page } from "./page.js";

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

/** The owner of the page that any tab last got from the server. @type {Stored<string>} */
const latest = stored("localStorage", "visitor");

/** The digest of the page's visitor or, if the site names none, those of the request's credentials. */
export const pageOwner = () => [page().visitor, ...(page().credentials ?? [])].join(" ");

/** A page from history may be an earlier user's. */
export const currentOwner = () => latest.get() ?? pageOwner();

/** Notes that the server has just rendered this page. */
export function noteOwner() {
  if (pageOwner() || latest.get()) latest.set(pageOwner());
}

/**
 * A further cookie leaves the user the same. One that has changed or gone may have been their session.
 * @param {string} owner
 */
export const isCurrent = (owner) =>
  `${owner}`.split(" ").every((digest) => currentOwner().split(" ").includes(digest));
