// The data that the server left in the page, its messages and its events.

import { all, parse } from "./dom.js";

export const pageElement = () => all("template[data-webmcp-page]").pop();

/** @returns {PageData} */
export const page = () => parse(pageElement()?.getAttribute("data-webmcp-page")) ?? {};

/** @param {Tool} [tool] */
export const timeout = (tool) => tool?.timeout ?? page().timeout ?? 10_000;

/**
 * Translates a message. The build collects the first argument of each call, so it must be a literal.
 * @param {string} english
 * @param {Record<string, unknown>} [values] for its placeholders
 */
export function t(english, values = {}) {
  const text = page().text?.[english] ?? english;
  return text.replace(/\{(\w+)\}/g, (placeholder, name) => `${values[name] ?? placeholder}`);
}

/**
 * A schema has no title that only repeats the name.
 * @param {string} name
 * @param {Schema} [schema]
 */
export const labelOf = (name, schema) =>
  schema?.title ?? name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/**
 * @param {"activated" | "cancelled" | "finished"} type
 * @param {Tool} tool
 * @param {Result} [result]
 */
export function emit(type, tool, result) {
  const target = tool.form?.isConnected ? tool.form : document;
  target.dispatchEvent(
    new CustomEvent(`webmcp:${type}`, { bubbles: true, detail: { tool: tool.name, result } }),
  );
}
