// How a submission ended that the runtime did not see, because page script or the browser sent it.
//
// A cookie named after the submission id asks the server for a receipt, and the server overwrites it with one.

import { parse } from "./dom.js";
import { idOf } from "./ids.js";

const ASKING = "asked";

/** The cookie of each form that a receipt is expected for. @type {Map<HTMLFormElement, string>} */
const cookies = new Map();

/**
 * @param {string} name
 * @param {number} seconds
 */
export function setCookie(name, seconds) {
  try {
    document.cookie = `${name}=${ASKING}; path=/; max-age=${seconds}; samesite=lax`;
  } catch {
    // A sandboxed frame has no cookies, so the outcome there stays unknown.
  }
}

/** @param {string} name */
export function readCookie(name) {
  try {
    const pair = document.cookie.split("; ").find((pair) => pair.startsWith(`${name}=`));
    return decodeURIComponent(pair?.slice(name.length + 1) ?? "");
  } catch {
    return "";
  }
}

/** @param {HTMLFormElement} form */
export function askForReceipt(form) {
  forgetReceipt(form);
  const name = `webmcp_${idOf(form)}`;
  cookies.set(form, name);
  setCookie(name, 3600);
}

/** @param {HTMLFormElement} form */
export function forgetReceipt(form) {
  const name = cookies.get(form);
  if (name) setCookie(name, 0);
  cookies.delete(form);
}

/**
 * @param {HTMLFormElement} form
 * @returns {Result | undefined}
 */
export function receiptOf(form) {
  const name = cookies.get(form);
  return name ? parse(readCookie(name)) : undefined;
}

export const formsAwaitingReceipts = () => [...cookies.keys()];
