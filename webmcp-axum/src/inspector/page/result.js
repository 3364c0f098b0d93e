// Shows a result as an agent gets it.

import { badge, bytes, gauge, h, jsonDetails, prose } from "./dom.js";

/** @type {Record<string, string>} */
const TONES = { ok: "good", cancelled: "plain", unknown: "warn" };

/** @param {Inspector.Answer} answer */
export function resultView({ result, note }) {
  const { status, errors = [] } = result.structuredContent;
  const { text } = result.content[0];
  const length = [...text].length;
  const faults = errors.map(({ field, code, message }) =>
    h("li", {}, field && h("code", {}, field), ` ${message} `, badge(code)),
  );
  return [
    h("h3", {}, "Result ", badge(status, TONES[status] ?? "bad")),
    h("pre", { class: "said" }, text),
    faults.length > 0 && h("ul", { class: "faults" }, faults),
    note && h("p", { class: "muted" }, prose(note)),
    jsonDetails("CallToolResult", result),
    gauge("Result in bytes", bytes(result), 8192),
    length > 1500 &&
      h("p", { class: "muted" }, `Its text has ${length} characters; Chrome advises at most 1,500.`),
  ];
}
