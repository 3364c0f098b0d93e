// One request to the server, and what its response means.

import { parse } from "./dom.js";
import { randomId } from "./ids.js";
import { page, timeout } from "./page.js";
import { cancelled, failed, unknown } from "./results.js";
import { isWrite } from "./state.js";

/** @type {Record<number, string>} */
const REASONS = {
  0: "redirected",
  401: "sign_in",
  403: "forbidden",
  404: "not_found",
  405: "not_found",
  410: "not_found",
  413: "too_large",
  429: "rate_limited",
};

/** The last such element. A layer may have added markup after it, or respelled its tag. */
const ANSWER = /^(.*)<script[^<>]* data-webmcp-answer[^<>]*>([^<]*)<\/script>(.*)$/s;

/** @param {number} status of a response that is not a success, or 0 for a redirect */
export const reasonFor = (status) => REASONS[status] ?? (status >= 500 ? "server_error" : "refused");

/**
 * The result of a request that may have reached the handler.
 * @param {string} reason
 * @param {Sending} sending
 * @param {number} [seconds]
 */
export const unanswered = (reason, { tool, dryRun }, seconds) =>
  isWrite(tool) && !dryRun ? unknown(reason, seconds) : failed(reason, seconds);

/**
 * @param {Sending} sending
 * @returns {Record<string, string>}
 */
export function callHeaders({ tool, dryRun, confirmed, id }) {
  return {
    ...page().headers,
    "Webmcp-Call": tool.version,
    ...(confirmed && { "Webmcp-Confirmed": "1" }),
    ...(isWrite(tool) && !dryRun && { "Idempotency-Key": id ?? randomId() }),
  };
}

/**
 * What the router has said in a response, if it came from there.
 * @param {Reply} reply
 * @returns {Answer | undefined}
 */
export function readAnswer({ header, text, blob }) {
  if (blob) {
    const result = parse(decodeURIComponent(`${header("Webmcp-Result")}`));
    return result && { result, file: { blob, disposition: header("Content-Disposition") ?? "" } };
  }
  if (!header("Webmcp-Answer")) return undefined;
  const [, before, json, after] = ANSWER.exec(text) ?? [];
  const answer = parse(json);
  return answer && { ...answer, markup: before + after, fromRouter: true };
}

/** @param {string | null} retryAfter */
function secondsToWait(retryAfter) {
  const seconds = Math.ceil(Number(retryAfter) || (Date.parse(`${retryAfter}`) - Date.now()) / 1000);
  return seconds > 0 ? seconds : undefined;
}

/**
 * A response from a proxy or an outer layer gets its result from the HTTP status, as on the server.
 * @param {Reply} reply
 * @param {Sending} sending
 * @returns {Answer}
 */
export function judge(reply, sending) {
  const answer = readAnswer(reply);
  if (answer) return answer;
  const { status } = reply;
  const seconds = secondsToWait(reply.header("Retry-After"));
  if (status === 408) return { result: unanswered("timeout", sending) };
  if (status >= 500) return { result: unanswered("server_error", sending, seconds) };
  if (status >= 400 || status === 0) return { result: failed(reasonFor(status), seconds) };
  return { result: unanswered("no_outcome", sending) };
}

/**
 * @param {Response} response
 * @returns {Promise<Reply>} with the status 0 for a redirect
 */
export async function readReply(response) {
  const header = (/** @type {string} */ name) => response.headers.get(name);
  const status = response.redirected ? 0 : response.status;
  if (header("Webmcp-Result")) return { status, header, text: "", blob: await response.blob() };
  return { status, header, text: await response.text() };
}

/** `navigator.onLine` can be wrongly false, so confirm it with a HEAD request. */
export async function isOffline() {
  if (navigator.onLine) return false;
  try {
    await fetch(import.meta.url, {
      method: "HEAD",
      cache: "no-store",
      signal: AbortSignal.timeout(timeout()),
    });
    return false;
  } catch {
    return true;
  }
}

/**
 * Gives the answer if the request must not start: the browser is offline, or the agent has cancelled.
 * @param {Sending} sending
 * @returns {Promise<Answer | undefined>}
 */
export async function checkCanSend({ signal }) {
  if (await isOffline()) return { result: failed("offline") };
  return signal?.aborted ? { result: cancelled() } : undefined;
}

/**
 * Makes one request. It never rejects and never retries. Only an agent's own call has a time limit.
 * @param {Sending} sending
 * @param {(options: RequestInit) => Promise<Response>} start
 * @returns {Promise<Answer>}
 */
export async function transmit(sending, start) {
  const rejection = await checkCanSend(sending);
  if (rejection) return rejection;
  const limit = sending.confirmed ? undefined : AbortSignal.timeout(timeout(sending.tool));
  const signal = AbortSignal.any([limit, sending.signal].filter((signal) => !!signal));
  try {
    return judge(await readReply(await start({ mode: "same-origin", redirect: "manual", signal })), sending);
  } catch {
    if (sending.signal?.aborted) return { result: unanswered("aborted", sending) };
    return { result: unanswered(limit?.aborted ? "timeout" : "network", sending) };
  }
}

/** @param {string} url */
export const dryRunUrl = (url) => url.replace(/\/?(?=\?|$)/, "/_check");

/**
 * Sends fields as the tool's form would.
 * @param {Sending} sending
 * @param {Iterable<[string, FormDataEntryValue]>} fields
 * @param {Record<string, string>} [headers]
 */
export function send(sending, fields, headers) {
  const { tool, dryRun } = sending;
  const url = new URL(dryRun ? dryRunUrl(tool.url) : tool.url, location.href);
  const isMultipart = tool.form?.getAttribute("enctype") === "multipart/form-data";
  const body = isMultipart ? new FormData() : new URLSearchParams();
  const isPost = tool.method === "POST";
  for (const [name, value] of fields)
    (isPost ? body : url.searchParams).append(name, /** @type {string} */ (value));
  return transmit(sending, (options) =>
    fetch(url, {
      ...options,
      method: tool.method,
      headers: { ...headers, ...callHeaders(sending) },
      body: isPost ? body : null,
    }),
  );
}
