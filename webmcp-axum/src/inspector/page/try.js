// Gives the developer's arguments to the page's runtime, and shows the result as an agent gets it.

import { badge, bytes, gauge, h, jsonDetails, pretty, Trouble } from "./dom.js";

/** @type {Record<string, string>} */
const TONES = { ok: "good", awaiting_user: "info", cancelled: "plain", unknown: "warn" };

/** @param {string} text */
export function parseArguments(text) {
  let value;
  try {
    value = JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw new Trouble(`The arguments are not JSON. ${/** @type {Error} */ (error).message}`);
  }
  if (!/^\s*({|$)/.test(text)) throw new Trouble("The arguments must be a JSON object.");
  return /** @type {Args} */ (value);
}

/**
 * Calls a tool as an agent would.
 * @param {Inspector.Tool} tool
 * @param {Inspector.Running} running
 * @param {Args} args
 * @param {(result: Result) => void} onResult runs again when a call that waits for the visitor ends
 */
export async function run({ descriptor: { name }, risk }, { window, runtime }, args, onResult) {
  if (risk === "autosubmit" && !window.confirm(`Run ${name}? It writes at once, in your session.`)) {
    throw new Trouble("Cancelled. Nothing was sent.");
  }
  /** @param {any} event */
  const onEnd = ({ detail }) => detail.tool === name && onResult(detail.result);
  window.addEventListener("webmcp:finished", onEnd);
  window.addEventListener("webmcp:cancelled", onEnd);
  const calling = runtime.call(name, args).then(onResult);
  // With `wait`, this call lasts until the developer confirms it. They may prefer to make another.
  if (risk === "confirm" || risk === "consequential") return window.focus();
  // A call never returns once its page has gone.
  await Promise.race([calling, new Promise((resolve) => window.addEventListener("pagehide", resolve))]);
}

/** @param {Result} result */
export function resultView(result) {
  const { status, data } = result.structuredContent;
  const errors = /** @type {Inspector.FieldError[]} */ (result.structuredContent.errors ?? []);
  const { text } = result.content[0];
  const length = [...text].length;
  const faults = errors.map(({ field, code, message }) =>
    h("li", {}, field && h("code", {}, field), ` ${message} `, badge(code)),
  );
  return [
    h("h3", {}, "Result ", badge(status, TONES[status] ?? "bad")),
    h("pre", { class: "said" }, text === JSON.stringify(data) ? pretty(data) : text),
    faults.length > 0 && h("ul", { class: "faults" }, faults),
    jsonDetails("CallToolResult", result),
    gauge("Result in bytes", bytes(result), 8192),
    length > 1500 &&
      h("p", { class: "muted" }, `Its text has ${length} characters; Chrome advises at most 1,500.`),
  ];
}
