// One request to the server, and what its response means.

import { callFields } from "./form.js";
import { hooks } from "./modules.js";
import { page, parse, timeout } from "./page.js";
import { cancelled, failure } from "./results.js";

/** @type {Record<number, string>} */
const REASONS = {
  0: "redirected",
  401: "sign_in",
  403: "forbidden",
  404: "not_found",
  405: "not_found",
  408: "timeout",
  410: "not_found",
  413: "too_large",
  429: "rate_limited",
};

// As long as the server's own ids. `randomUUID` needs a secure context, and the bridge does not.
export const randomId = () =>
  crypto
    .getRandomValues(new Uint8Array(32))
    .map((byte) => byte % 10)
    .join("");

/**
 * @param {Tool} tool
 * @param {boolean} write
 * @param {unknown} [id] the submission id of the form
 * @returns {Record<string, string>}
 */
export const callHeaders = (tool, write, id) => ({
  ...page().headers,
  "Webmcp-Call": tool.version,
  ...(write && { "Idempotency-Key": `${id || randomId()}` }),
});

/**
 * @param {number} status 0 for a redirect
 * @param {(name: string) => string | null} header
 * @param {string} body
 * @param {unknown} write
 * @returns {Answer}
 */
export const judge = (status, header, body, write) => {
  const [, markup, json] = /^(.*)<!--webmcp(.*)-->/s.exec(body) ?? [];
  const answer = header("Webmcp-Answer") && parse(json);
  if (answer) return { ...answer, markup };

  const retry = `${header("Retry-After")}`;
  const seconds = Math.ceil(+retry || (Date.parse(retry) - Date.now()) / 1000);
  const refusal = !status || (status >= 400 && status < 500 && status !== 408);
  const reason = REASONS[status] ?? (refusal ? "refused" : status < 400 ? "no_outcome" : "server_error");
  return { result: failure(reason, write && !refusal, seconds > 0 ? seconds : 0) };
};

/**
 * The answer for a request that must not start.
 * @param {AbortSignal} [signal]
 * @returns {Answer | undefined}
 */
export const unsent = (signal) =>
  signal?.aborted ? { result: cancelled() } : navigator.onLine ? undefined : { result: failure("offline") };

/**
 * Never rejects and never retries.
 * @param {Tool} tool
 * @param {Iterable<[string, FormDataEntryValue]>} fields
 * @param {AbortSignal} [signal]
 * @param {Record<string, string>} [dryRun] makes this a dry run, with these further headers
 * @returns {Promise<Answer>}
 */
export const send = async (tool, fields, signal, dryRun) => {
  const url = new URL(tool.url, location.href);
  const post = tool.method === "POST";
  const write = !dryRun && !tool.annotations.readOnlyHint;
  const multipart = tool.form?.getAttribute("enctype") === "multipart/form-data";
  const body = !post ? url.searchParams : multipart ? new FormData() : new URLSearchParams();
  const limit = AbortSignal.timeout(timeout());
  for (const [name, value] of fields) body.append(name, /** @type {string} */ (value));
  if (dryRun) url.pathname = url.pathname.replace(/\/?$/, "/_check");

  const refusal = unsent(signal);
  if (refusal) return refusal;
  try {
    const response = await fetch(url, {
      method: tool.method,
      headers: { ...dryRun, ...callHeaders(tool, write, body.get("_id")) },
      body: post ? body : null,
      mode: "same-origin",
      redirect: "manual",
      signal: AbortSignal.any([limit, signal ?? limit]),
    });
    return judge(response.status, (name) => response.headers.get(name), await response.text(), write);
  } catch {
    return { result: failure(signal?.aborted ? "aborted" : limit.aborted ? "timeout" : "network", write) };
  }
};

/**
 * Has the server check a call without running it.
 * @param {Tool} tool
 * @param {Args} args
 * @param {AbortSignal} [signal]
 */
export const check = (tool, args, signal) => {
  const fields = callFields(tool, args);
  return /** @type {Promise<Checked>} */ (
    hooks.checkByHtmx?.(tool, fields, signal) ?? send(tool, fields, signal, {})
  );
};
