// Checks the browsing tools' arguments, which never reach the server.

import { t } from "../../page.js";
import { result } from "../../results.js";

/**
 * @param {string} field
 * @param {string} code
 * @param {string} message
 * @param {Record<string, unknown>} [members]
 */
export function invalid(field, code, message, members) {
  const errors = [{ field, code, message }];
  return result("invalid", `${t("Not done.")} ${field}: ${message}.`, { errors, ...members });
}

/**
 * Models in strict mode send `null` for the arguments that they do not use.
 * @param {Args} args
 * @param {Record<string, "string" | "boolean">} types
 * @returns {Result | undefined}
 */
export function checkArguments(args, types) {
  for (const [name, value] of Object.entries(args)) {
    if (!Object.hasOwn(types, name)) {
      return invalid(
        name,
        "unknown",
        t("is not an argument; use {names}", { names: Object.keys(types).join(", ") }),
      );
    }
    if (value === null || value === undefined || typeof value === types[name]) continue;
    return invalid(name, "type", types[name] === "string" ? t("must be text") : t("must be true or false"));
  }
  return undefined;
}
