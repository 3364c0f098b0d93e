// Builds elements. Strings become text nodes, so nothing from a tool is read as markup.

/** @typedef {Node | string | false | undefined | null} Child */

/** Something that the developer has to know or change. Its message is shown. */
export class Trouble extends Error {}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined>} [attributes]
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : `${value}`);
  }
  return put(element, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...(Child | Child[])} children
 */
export function put(parent, ...children) {
  parent.replaceChildren(...children.flat().flatMap((child) => child || []));
  return parent;
}

/**
 * A sentence with `code` in backticks.
 * @param {string} text
 */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export const card = (title, ...children) =>
  h("section", { class: "card", "aria-label": title }, h("h2", {}, title), ...children);

/**
 * @param {string} text
 * @param {string} [tone]
 */
export const badge = (text, tone = "plain") => h("span", { class: `badge ${tone}` }, text);

/**
 * @param {string[]} headings
 * @param {(Child | Child[])[][]} rows
 */
export const table = (headings, rows) =>
  h(
    "table",
    {},
    h("thead", {}, h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading)))),
    h("tbody", {}, ...rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell))))),
  );

/** @param {unknown} value */
export const pretty = (value) => JSON.stringify(value, null, 2);

/**
 * @param {string} summary
 * @param {unknown} value
 */
export const jsonDetails = (summary, value) =>
  h("details", {}, h("summary", {}, summary), h("pre", {}, pretty(value)));

/** @param {unknown} value */
export const bytes = (value) => new Blob([JSON.stringify(value)]).size;

/**
 * @param {string} label
 * @param {number} value
 * @param {number} limit
 * @param {number} [advised]
 */
export function gauge(label, value, limit, advised = limit) {
  const [used, most, best] = [value, limit, advised].map((number) => number.toLocaleString("en"));
  return h(
    "div",
    { class: `gauge ${value > advised ? "warn" : "good"}` },
    h("span", {}, label),
    h("span", { class: "muted" }, `${used} of ${most}`, advised < limit && `, ${best} advised`),
    h("progress", { value, max: limit, "aria-label": label }),
  );
}
