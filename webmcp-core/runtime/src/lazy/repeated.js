// Makes one tool of the forms that a list repeats for each of its rows.

import { hooks, result, size, t, tools } from "../runtime.js";

const MAX_SCHEMA_BYTES = 16_384;
const MAX_DESCRIPTION = 256;
const ROWS_IN_ERROR = 40;

/** @typedef {Tool & {row: NonNullable<Tool["row"]>}} Row */

/** @param {Tool} tool */
const rowsOf = ({ name }) => /** @type {Row[]} */ (tools.filter((tool) => tool.name === name && tool.row));

/** @param {Row} tool */
const caption = ({ row: { key, label } }) => (label && label !== key ? `${key} (${label})` : key);

/**
 * What two rows' schemas both state. The server still enforces each row's own choices and bounds.
 * @param {any} first
 * @param {any} second
 * @param {string} [keyword]
 * @returns {any}
 */
function common(first, second, keyword) {
  if (JSON.stringify(first) === JSON.stringify(second)) return first;
  if (keyword === "properties") {
    const shared = Object.entries(first).map(([name, schema]) => [
      name,
      common(schema, second[name] ?? schema),
    ]);
    return { ...second, ...Object.fromEntries(shared) };
  }
  if (first === undefined || second === undefined) return undefined;
  if (keyword === "enum") return [...new Set([...first, ...second])];
  if (keyword === "required") return first.filter((/** @type {string} */ name) => second.includes(name));
  if (keyword?.startsWith("min")) return Math.min(first, second);
  if (keyword?.startsWith("max")) return Math.max(first, second);
  if (keyword && keyword !== "items") return undefined;
  const keywords = Object.entries(first).map(([key, value]) => [key, common(value, second[key], key)]);
  return Object.fromEntries(keywords.filter(([, value]) => value !== undefined));
}

/**
 * The tool that hosts see, with a required argument that picks the row.
 * @param {Tool} tool the first row
 * @returns {Tool}
 */
function merge(tool) {
  const rows = rowsOf(tool);
  const { argument } = rows[0].row;
  /** @type {Schema} */
  const {
    properties,
    required = [],
    ...rest
  } = rows.map((row) => row.inputSchema).reduce((a, b) => common(a, b));
  const { [argument]: own, ...others } = properties ?? {};

  // Labels go in the schema if they fit, else in the tool's error for a wrong key. A label also works as a key.
  const listed = t("One of: {rows}").replace("{rows}", () => rows.map(caption).join(", "));
  /** @type {Schema} */
  const picker = {
    type: "string",
    title: own?.title,
    description:
      listed.length <= MAX_DESCRIPTION ? listed : t("The item's key, or its name as the page shows it."),
    enum: [...new Set(rows.map(({ row }) => row.key))],
  };
  /** @type {Schema} */
  const inputSchema = {
    ...rest,
    properties: { [argument]: picker, ...others },
    required: [...new Set([argument, ...required])],
  };
  // As the server does: Chromium's DevTools protocol loses a schema with `é` and nothing beyond Latin-1.
  if (/[\x80-\xff]/.test(JSON.stringify(inputSchema))) inputSchema.description = "\u2009";
  if (size(inputSchema) > MAX_SCHEMA_BYTES) delete picker.enum;
  return { ...tool, inputSchema, form: undefined, pickRow: (input) => pick(tool, input) };
}

/**
 * The row that a call means, and the rest of its arguments.
 * @param {Tool} tool
 * @param {Args} input
 * @returns {[tool: Tool, args: Args, refusal?: Result]}
 */
function pick(tool, input) {
  const rows = rowsOf(tool);
  const field = rows[0].row.argument;
  const { [field]: value, ...args } = input;
  /** @param {unknown} text */
  const loose = (text) => `${text ?? ""}`.trim().toLowerCase();
  const alike = rows.filter(
    ({ row }) => loose(value) && [row.key, row.label].map(loose).includes(loose(value)),
  );
  const match =
    rows.find(({ row }) => row.key === `${value}`) ??
    (alike.every(({ row }) => row.key === alike[0].row.key) ? alike[0] : undefined);
  if (match) return [match, args];

  const choices =
    rows.slice(0, ROWS_IN_ERROR).map(caption).join(", ") + (rows.length > ROWS_IN_ERROR ? ", …" : "");
  const message = t("must be one of: {choices}").replace("{choices}", () => choices);
  const errors = [{ field, code: loose(value) ? "choice" : "required", message }];
  return [
    { ...tool, form: undefined },
    args,
    result("invalid", `${t("Not submitted.")} ${field}: ${message}.`, { errors }),
  ];
}

hooks.mergeRows = (tool) => tool.row && merge(tool);
