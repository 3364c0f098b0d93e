// Makes one tool of the forms that a list repeats for each of its rows.

import { t } from "../page.js";
import { result, size } from "../results.js";

const MAX_SCHEMA_BYTES = 16_384;
const MAX_DESCRIPTION = 256;
const MAX_LABELS = 100;
const ROWS_IN_ERROR = 40;

/** @param {unknown} text */
const loose = (text) => `${text ?? ""}`.trim().toLowerCase();

/**
 * @param {{key: string, label: string}[]} rows
 * @param {unknown} value a row's key or its label
 * @returns {number} the row's index, or -1 if the value names none or several
 */
export function pickRow(rows, value) {
  if (value === undefined || value === null) return -1;
  const exact = rows.findIndex(({ key }) => key === `${value}`);
  if (exact >= 0 || !loose(value)) return exact;
  const alike = rows.filter(({ key, label }) => loose(key) === loose(value) || loose(label) === loose(value));
  return alike.every(({ key }) => key === alike[0].key) ? rows.indexOf(alike[0]) : -1;
}

/** @param {{key: string, label: string}} row */
const caption = ({ key, label }) => (label && label !== key ? `${key} (${label})` : key);

/**
 * The rows to choose from, for an error.
 * @param {{key: string, label: string}[]} rows
 */
export function listRows(rows) {
  const captions = rows.map(caption);
  if (captions.length > ROWS_IN_ERROR) captions.splice(ROWS_IN_ERROR, Infinity, "…");
  return captions.join(", ");
}

/**
 * The loosest value of a keyword that two rows state differently, if there is one.
 * @param {string} keyword
 * @param {any} first
 * @param {any} second
 * @returns {unknown}
 */
function loosest(keyword, first, second) {
  if (JSON.stringify(first) === JSON.stringify(second)) return first;
  if (second === undefined) return undefined;
  if (keyword === "items") return common(first, second);
  if (keyword === "enum") return [...new Set([...first, ...second])];
  if (keyword === "required") return first.filter((/** @type {string} */ name) => second.includes(name));
  if (keyword.startsWith("min")) return Math.min(first, second);
  if (keyword.startsWith("max")) return Math.max(first, second);
  if (keyword !== "properties") return undefined;
  const shared = Object.entries(first).map(([name, schema]) => [
    name,
    common(schema, second[name] ?? schema),
  ]);
  return { ...second, ...Object.fromEntries(shared) };
}

/**
 * What two rows' schemas both state. The server still enforces each row's own choices and bounds.
 * @param {Schema} first
 * @param {Schema} second
 * @returns {Schema}
 */
function common(first, second) {
  if (first === second) return first;
  const keywords = Object.entries(first).map(([key, value]) => [key, loosest(key, value, second[key])]);
  return Object.fromEntries(keywords.filter(([, value]) => value !== undefined));
}

/** @param {number} count */
const unlisted = (count) =>
  t("The key of one of {count} items, or its name as the page shows it.", { count: `${count}` });

/**
 * Labels go in the description if they all fit, else after the keys, since a label also works as a key.
 * @param {{key: string, label: string}[]} rows
 * @returns {Schema}
 */
function choicesOf(rows) {
  const keys = [...new Set(rows.map(({ key }) => key))];
  const listed = t("One of: {rows}", { rows: rows.map(caption).join(", ") });
  if (listed.length <= MAX_DESCRIPTION) return { description: listed, enum: keys };
  const isTold = rows.length <= MAX_LABELS && rows.every(({ key, label }) => rows[pickRow(rows, label)]?.key === key);
  if (!isTold) return { description: unlisted(keys.length), enum: keys };
  const values = new Set([...keys, ...rows.map(({ label }) => label)]);
  return { description: t("Listed by value, then again by label. Give either."), enum: [...values] };
}

/**
 * The tool that hosts see, with a required argument that picks the row.
 * @param {RowTool[]} rows
 * @returns {Tool}
 */
export function merge(rows) {
  const { argument } = rows[0].row;
  const { properties = {}, required = [], ...rest } = rows.map((row) => row.inputSchema).reduce(common);
  const { [argument]: own, ...others } = properties;

  /** @type {Schema} */
  const picker = { type: "string", title: own?.title, ...choicesOf(rows.map(({ row }) => row)) };
  /** @type {Schema} */
  const inputSchema = {
    ...rest,
    properties: { [argument]: picker, ...others },
    required: [...new Set([argument, ...required])],
  };
  // As the server does: Chromium's DevTools protocol loses a schema with `é` and nothing beyond Latin-1.
  if (/[\x80-\xff]/.test(JSON.stringify(inputSchema))) inputSchema.description = `${rest.description ?? ""}\u2009`;
  if (size(inputSchema) > MAX_SCHEMA_BYTES) {
    delete picker.enum;
    picker.description = unlisted(rows.length);
  }
  return { ...rows[0], inputSchema, form: undefined, rows };
}

/**
 * The row that a call of repeated forms means, and the rest of its arguments.
 * @param {Tool & {rows: RowTool[]}} tool
 * @param {Args} input
 * @returns {{tool: Tool, args: Args, rejection?: Result}}
 */
export function resolveRow(tool, input) {
  const rows = tool.rows.map(({ row }) => row);
  const field = rows[0].argument;
  const { [field]: value, ...args } = input;
  const picked = tool.rows[pickRow(rows, value)];
  if (picked) return { tool: picked, args };

  const message = t("must be one of: {choices}", { choices: listRows(rows) });
  const errors = [{ field, code: `${value ?? ""}`.trim() ? "choice" : "required", message }];
  return {
    tool,
    args,
    rejection: result("invalid", `${t("Not submitted.")} ${field}: ${message}.`, { errors }),
  };
}
