// The results that the runtime makes itself, when the server has given none.

import { t } from "./page.js";

/** @param {unknown} value */
export const size = (value) => new Blob([JSON.stringify(value)]).size;

/** @param {Result} result */
export const statusOf = (result) => result.structuredContent.status;

/**
 * The sentence alone, without the address and the data.
 * @param {Result} result
 */
export const textOf = (result) => result.structuredContent.text;

/**
 * Some hosts read only the text and some only `structuredContent`, so each is complete. `fit` cuts it to size.
 * @param {Status} status
 * @param {string} text
 * @param {Members} [members]
 * @returns {Result}
 */
export function result(status, text, members = {}) {
  const { url, data, preview = [], omitted = {} } = members;
  const lines = [url && status === "ok" ? `${text} ${t("The page is now {url}", { url })}` : text];
  lines.push(...preview.map(({ label, text }) => `${label}: ${text}`));
  if (data !== undefined) lines.push(JSON.stringify(data));
  for (const [list, count] of Object.entries(omitted)) {
    lines.push(t("[cut: {count} more items of {list} did not fit]", { count, list }));
  }
  return {
    content: [{ type: "text", text: lines.join("\n") }],
    structuredContent: { status, text, ...members },
    isError: status !== "ok" && status !== "awaiting_user",
  };
}

export const cancelled = () => result("cancelled", t("Cancelled. Nothing was done."));

export const leaving = () =>
  result("failed", t("Not done. Another page is loading. Call again in a moment."), { reason: "busy" });

export const replaced = () => result("cancelled", t("A later call replaced this one."));

/**
 * @param {string} reason
 * @param {number} [seconds]
 */
function cause(reason, seconds) {
  if (seconds && reason === "rate_limited") return t("Too many requests. Wait {seconds} s.", { seconds });
  const causes = {
    sign_in: t("The visitor may need to sign in."),
    redirected: t("The visitor may need to sign in."),
    forbidden: t("The visitor is not allowed to do this."),
    not_found: t("This is no longer available."),
    too_large: t("The request is too large."),
    rate_limited: t("Too many requests."),
    refused: t("The server refused."),
    offline: t("The browser is offline."),
    busy: t("An earlier call is not finished."),
    no_outcome: t("The server did not say how it ended."),
    server_error: t("The server failed."),
    script_error: t("The page's script failed."),
  };
  return causes[/** @type {keyof typeof causes} */ (reason)] ?? t("No answer came.");
}

/**
 * Nothing was done.
 * @param {string} reason
 * @param {number} [seconds] how long to wait
 */
export function failed(reason, seconds) {
  if (reason === "aborted") return cancelled();
  return result("failed", `${t("Not done.")} ${cause(reason, seconds)}`, {
    reason,
    ...(seconds && { retry_after: seconds }),
  });
}

/**
 * A write may have happened.
 * @param {string} reason
 * @param {number} [seconds] how long to wait
 */
export function unknown(reason, seconds) {
  return result("unknown", `${t("This may have been done. Check before repeating it.")} ${cause(reason)}`, {
    reason,
    ...(seconds && { retry_after: seconds }),
  });
}

/**
 * A result's text, without its data and without the sentences that speak to an agent.
 * @param {Result} outcome
 */
export function forVisitor(outcome) {
  const { text, url } = outcome.structuredContent;
  return text
    .replace(t("The visitor may need to sign in."), t("You may need to sign in first."))
    .replace(t("The visitor is not allowed to do this."), t("You are not allowed to do this."))
    .replace(t("The server pointed to {url}", { url }), "")
    .trim();
}
