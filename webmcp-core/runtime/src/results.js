// The results that the runtime makes itself, when the server has given none.

import { t } from "./page.js";

const MAX_BYTES = 8192;

/** @param {unknown} value */
export const size = (value) => new Blob([JSON.stringify(value)]).size;

/**
 * @param {Status} status
 * @param {string} text
 * @param {Record<string, unknown>} [members]
 * @returns {Result}
 */
export const result = (status, text, members) => {
  /** @type {Result} */
  const made = {
    content: [{ type: "text", text }],
    structuredContent: { status, ...members },
    isError: status !== "ok" && status !== "awaiting_user",
  };
  for (let length = MAX_BYTES; size(made) > MAX_BYTES; length -= 200) {
    made.structuredContent = { status, truncated: true };
    made.content[0].text = `${text.slice(0, length).toWellFormed()}… [truncated]`;
  }
  return made;
};

export const cancelled = () => result("cancelled", t("Cancelled. Nothing was done."));

export const replaced = () => result("cancelled", t("A later call replaced this one."));

/**
 * @param {string} reason
 * @param {unknown} [maybeDone] whether a write may have happened
 * @param {number} [seconds] how long to wait
 */
export const failure = (reason, maybeDone, seconds) => {
  if (reason === "aborted" && !maybeDone) return cancelled();
  const signIn = t("The visitor may need to sign in.");
  const cause = {
    sign_in: signIn,
    redirected: signIn,
    forbidden: t("The visitor is not allowed to do this."),
    not_found: t("This is no longer available."),
    too_large: t("The request is too large."),
    rate_limited: seconds
      ? t("Too many requests. Wait {seconds} s.").replace("{seconds}", `${seconds}`)
      : t("Too many requests."),
    refused: t("The server refused."),
    offline: t("The browser is offline."),
    busy: t("An earlier call is not finished."),
    no_outcome: t("The server did not say how it ended."),
    server_error: t("The server failed."),
  }[reason];
  return result(
    maybeDone ? "unknown" : "failed",
    `${maybeDone ? t("This may have been done. Check before repeating it.") : t("Not done.")} ${
      cause ?? t("No answer came.")
    }`,
    { reason, ...(seconds && { retry_after: seconds }) },
  );
};
