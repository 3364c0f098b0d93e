// Arguments to start from: the declared example, or else the required fields with values that fit.

import { matching } from "./pattern.js";

/** @type {Record<string, string>} */
const FORMATS = {
  email: "name@example.com",
  uri: "https://example.com/",
  uuid: "123e4567-e89b-42d3-a456-426614174000",
  tel: "+44 20 7946 0000",
};

const tomorrow = () => new Date(Date.now() + 86_400_000).toISOString().slice(0, 10);

/**
 * @param {Schema} schema
 * @param {Element} [control] has what a schema cannot state, such as the bounds of a date
 */
function text({ format, pattern, minLength = 1, maxLength = Infinity, description = "" }, control) {
  // A pattern with Unicode properties is in words.
  pattern ??= description.match(/Must match (\^.*\$)/)?.[1];
  // Integers beyond 2^53 are strings, with their bounds in words.
  const bound = description.match(/as a string\. (?:From|At least|At most) (-?\d+)/)?.[1];
  if (bound) return bound;
  const [type, min, max, step] = ["type", "min", "max", "step"].map(
    (name) => control?.getAttribute(name) ?? "",
  );
  /** @type {Record<string, string>} */
  const moments = { date: tomorrow(), time: "19:00", "datetime-local": `${tomorrow()}T19:00` };
  const moment = moments[format ?? type];
  if (moment) {
    if (min && (moment < min || +step)) return min;
    return max && moment > max ? max : moment;
  }
  const plain = FORMATS[format ?? type] ?? "example".padEnd(minLength, "x").slice(0, maxLength);
  const fits = plain.length >= minLength && plain.length <= maxLength;
  return !pattern || (fits && new RegExp(pattern, "u").test(plain)) ? plain : matching(pattern, minLength);
}

/** @param {Schema} schema */
function number({ minimum = -Infinity, maximum = Infinity, multipleOf, description = "" }) {
  const base = description.match(/In steps of \S+ from (-?\d+(?:\.\d+)?)/)?.[1];
  if (base && +base === minimum) return minimum;
  multipleOf ??= Number(description.match(/In steps of (\S+)/)?.[1]);
  const near = Math.min(Math.max(1, minimum), maximum);
  if (!multipleOf) return near;
  const [above, below] = [Math.ceil, Math.floor].map(
    (round) => +(round(near / multipleOf) * multipleOf).toPrecision(12),
  );
  return above <= maximum ? above : below;
}

/**
 * @typedef {object} Hints
 * @property {Element[]} controls those of the tool's form
 * @property {string[]} demanded the fields that the server has asked for, with `[0]` for any row
 */

/**
 * @param {Schema} schema
 * @param {string} path
 * @param {Hints} hints
 */
function object({ properties = {}, required = [] }, path, hints) {
  const prefix = path && `${path}.`;
  const isDemanded = (/** @type {string} */ name) =>
    hints.demanded.some((field) => field.startsWith(prefix) && field.slice(prefix.length).split(/[.[]/)[0] === name);
  const wanted = Object.entries(properties).filter(([name]) => required.includes(name) || isDemanded(name));
  return Object.fromEntries(wanted.map(([name, field]) => [name, generate(field, prefix + name, hints)]));
}

/**
 * @param {Schema} schema
 * @param {string} path
 * @param {Hints} hints
 * @param {number} [position] in a list, whose items may have to differ
 * @returns {any}
 */
function generate(schema, path, hints, position = 0) {
  if (schema.default !== undefined) return schema.default;
  if (schema.enum) return schema.enum[position] ?? schema.enum[0];
  const { type, items = {}, minItems = 1 } = schema;
  if (type === "object") return object(schema, path, hints);
  if (type === "array") {
    return Array.from({ length: minItems }, (_, index) => generate(items, `${path}[0]`, hints, index));
  }
  if (type === "boolean") return !!schema.description?.includes("Must be true.");
  if (type !== "string") return number(schema);
  const control = hints.controls.find((control) => control.getAttribute("name") === path);
  return text(schema, control);
}

/**
 * @param {Inspector.Tool} tool
 * @param {Inspector.Source} source
 */
export async function example(tool, { definition, form, markers, running }) {
  const row = markers[0]?.data.row;
  const picker = row && { [row.argument]: row.key };
  if (tool.example) return { ...picker, ...JSON.parse(tool.example) };

  /** @type {Hints} */
  const hints = { controls: [...(form?.querySelectorAll("[name]") ?? [])], demanded: [] };
  for (;;) {
    const args = { ...picker, ...generate(definition.inputSchema, "", hints) };
    if (!running || !form?.querySelector("[data-webmcp-when]")) return args;
    // A schema says only in words when a conditional field is required, so the dry run is asked.
    const { errors = [] } = (await running.runtime.dryRun(definition.name, args)).structuredContent;
    const fields = /** @type {Inspector.FieldError[]} */ (errors).map(({ field = "" }) => field.replace(/\[\d+]/g, "[0]"));
    if (fields.every((field) => hints.demanded.includes(field))) return args;
    hints.demanded.push(...fields);
  }
}
