// What a tool tells agents about itself, and how near that is to the limits.

import { badge, bytes, card, gauge, h, jsonDetails, table } from "./dom.js";

const SHOWN_CHOICES = 12;

/**
 * Every field, nested ones included.
 * @param {Schema} schema
 * @returns {{path: string, field: Schema, required: boolean}[]}
 */
const fieldsOf = ({ properties = {}, required = [] }, parent = "") =>
  Object.entries(properties).flatMap(([name, field]) => [
    { path: parent + name, field, required: required.includes(name) },
    ...fieldsOf(field.items ?? field, `${parent}${name}${field.items ? "[]" : ""}.`),
  ]);

/**
 * @param {number | undefined} min
 * @param {number | undefined} max
 * @param {string} unit
 */
function span(min, max, unit = "") {
  if (min === undefined) return max !== undefined && `at most ${max}${unit}`;
  return max === undefined ? `at least ${min}${unit}` : `${min} to ${max}${unit}`;
}

/** @param {Schema} field */
function rules(field) {
  const item = field.items ?? field;
  const choices = item.enum?.slice(0, SHOWN_CHOICES).join(" | ");
  const parts = [
    `${item.format ?? item.type}${field.items ? "[]" : ""}`,
    span(field.minItems, field.maxItems, " in the list"),
    span(item.minimum, item.maximum),
    span(item.minLength, item.maxLength, " characters"),
    item.pattern && "with a pattern",
    choices && choices + ((item.enum?.length ?? 0) > SHOWN_CHOICES ? " | …" : ""),
  ];
  return parts.filter(Boolean).join(" · ");
}

/** @param {Definition} definition */
export function schemaCard({ inputSchema, outputSchema, annotations }) {
  const rows = fieldsOf(inputSchema).map(({ path, field, required }) => [
    h("div", { class: "wrap" }, h("code", {}, path), required && badge("required")),
    [h("div", {}, field.description), h("div", { class: "muted" }, rules(field))],
  ]);
  return card(
    "Schema",
    rows.length
      ? table(["Argument", "Description"], rows)
      : h("p", { class: "muted" }, "It takes no arguments."),
    jsonDetails("inputSchema", inputSchema),
    jsonDetails("outputSchema", outputSchema),
    jsonDetails("annotations", annotations),
  );
}

/** @param {Definition} definition */
export function sizeCard({ name, description, inputSchema }) {
  const lengths = fieldsOf(inputSchema).map(({ field }) => [...(field.description ?? "")].length);
  return card(
    "Size",
    gauge("Name", name.length, 64, 30),
    gauge("Description", [...description].length, 1024, 500),
    gauge("Longest field description", Math.max(0, ...lengths), 256, 150),
    gauge("Input schema in bytes", bytes(inputSchema), 16_384),
  );
}
