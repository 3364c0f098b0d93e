// Arguments to start from: the declared example, or else the required fields with values that fit.

import { held, isMet } from "./filled.js";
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
 * @param {Inspector.Schema} schema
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

/** @param {Inspector.Schema} schema */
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
 * Whether the values so far make a conditional field required. A schema says that only in words.
 * @param {Inspector.Schema} schema
 * @param {string} path
 * @param {Element[]} controls
 * @param {Map<string, unknown>} chosen the values of the fields before it, by path
 */
function isDemanded(schema, path, controls, chosen) {
  const own = controls.filter((control) => {
    const name = control.getAttribute("name") ?? "";
    return name.startsWith(path) && /^($|[.[])/.test(name.slice(path.length));
  });
  const sections = own.map((control) => control.closest("[data-webmcp-when]"));
  const section = sections.find((section) => own.every((control) => section?.contains(control)));
  /** @param {string} name */
  const valuesOf = (name) => (chosen.has(name) ? [chosen.get(name)].flat().map(String) : held(controls, name));
  if (!section || !isMet(section, valuesOf)) return false;
  const isEmpty = (/** @type {Element} */ control) => !held(own, control.getAttribute("name") ?? "").length;
  if (schema.minItems) return own.every(isEmpty);
  return own.some((control) => control.hasAttribute("data-webmcp-required") && isEmpty(control));
}

/**
 * @param {Inspector.Schema} schema
 * @param {string} path
 * @param {Element[]} controls
 */
function object({ properties = {}, required = [] }, path, controls) {
  /** @type {Map<string, unknown>} */
  const chosen = new Map();
  const prefix = path && `${path}.`;
  for (const [name, field] of Object.entries(properties)) {
    if (required.includes(name) || isDemanded(field, prefix + name, controls, chosen)) {
      chosen.set(prefix + name, generate(field, prefix + name, controls));
    }
  }
  return Object.fromEntries([...chosen].map(([name, value]) => [name.slice(prefix.length), value]));
}

/**
 * @param {Inspector.Schema} schema
 * @param {string} path
 * @param {Element[]} controls
 * @param {number} [position] in a list, whose items may have to differ
 * @returns {unknown}
 */
function generate(schema, path, controls, position = 0) {
  if (schema.default !== undefined) return schema.default;
  if (schema.enum) return schema.enum[position] ?? schema.enum[0];
  const { type, items = {}, minItems = 1 } = schema;
  if (type === "object") return object(schema, path, controls);
  if (type === "array") {
    return Array.from({ length: minItems }, (_, index) => generate(items, `${path}[0]`, controls, index));
  }
  if (type === "boolean") return !!schema.description?.includes("Must be true.");
  if (type !== "string") return number(schema);
  return text(
    schema,
    controls.find((control) => control.getAttribute("name") === path),
  );
}

/**
 * @param {Inspector.Tool} tool
 * @param {Inspector.Source} source
 */
export function example(tool, { descriptor, form, markers }) {
  if (!tool.example)
    return generate(descriptor.inputSchema, "", [...(form?.querySelectorAll("[name]") ?? [])]);
  const row = markers[0]?.row;
  return { ...(row && { [row.argument]: row.key }), ...JSON.parse(tool.example) };
}
