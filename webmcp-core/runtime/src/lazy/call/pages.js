// The site's other pages. Only the server knows which of them, and of their tools, admit this visitor.

import { failed, page, parse, reasonFor, timeout } from "../../runtime.js";

/** The list is a small part of a context or an error, so those do not wait long for it. */
const TIME_FOR_LIST = 3000;

/**
 * @param {{open?: string, signal?: AbortSignal}} [options] `open` is an address to look up
 * @returns {Promise<OtherPages>}
 */
export async function askForPages({ open, signal } = {}) {
  const { ask, path = "" } = page();
  if (!ask) return { pages: [] };

  const isList = open === undefined;
  const query = `from=${encodeURIComponent(path)}${isList ? "" : `&open=${encodeURIComponent(open)}`}`;
  const limit = AbortSignal.timeout(isList ? Math.min(timeout(), TIME_FOR_LIST) : timeout());
  try {
    const response = await fetch(`${ask}?${query}`, {
      mode: "same-origin",
      redirect: "manual",
      signal: AbortSignal.any(signal ? [signal, limit] : [limit]),
    });
    if (response.ok) return parse(await response.text()) ?? { failure: failed("server_error") };
    return { failure: failed(reasonFor(response.status)) };
  } catch {
    return { failure: failed(limit.aborted ? "timeout" : "network") };
  }
}
