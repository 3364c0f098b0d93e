// Reads all that a form holds, and puts it into another rendering of that form.

import {
  argumentOf,
  assign,
  elements,
  filling,
  guard,
  isCovered,
  noteEdited,
  rowsOf,
  valuesByName,
} from "../../controls.js";
import { all, create } from "../../dom.js";
import { load } from "../../modules.js";
import { lazy } from "../../state.js";

/** The library's hidden inputs that say what the visible values were entered against. */
const TYPED_AGAINST = /^_(id|instance|shown|keep\..*)$/;

/**
 * The form's first control. Its name has a digest of the rendering, and its value names the tool's hidden fields.
 * @param {HTMLFormElement} form
 */
const firstControl = (form) => elements(form).find(({ name }) => name.startsWith("_rendering."));

/** @param {HTMLFormElement} form */
export const renderingOf = (form) => firstControl(form)?.name.split(".")[1] ?? "";

/**
 * The controls that are the form's contents. Anything that the library does not know may be a token or a secret.
 * @param {FormTool} tool
 */
function contentsOf({ form, inputSchema }) {
  const declared = firstControl(form)?.value.split(" ") ?? [];
  const known = elements(form).filter(
    (control) =>
      !control.matches("[data-webmcp-human],[type=file],[type=password]") &&
      (inputSchema.properties?.[argumentOf(control.name)] ||
        declared.includes(control.name) ||
        TYPED_AGAINST.test(control.name)),
  );
  // A widget may have made a hidden input of a field's control, which keeps its id.
  const isHidden = (/** @type {Control} */ control) => control.type === "hidden" && !control.id;
  return { visible: known.filter((control) => !isHidden(control)), hidden: known.filter(isHidden) };
}

/**
 * A row in a list of plain values has no label.
 * @param {HTMLElement} row
 */
function labelOf(row) {
  const label = row.querySelector(":scope > [data-webmcp-id]")?.getAttribute("value");
  return label ? Number(label) : null;
}

/**
 * @param {FormTool} tool
 * @returns {Contents}
 */
export function read(tool) {
  const { visible, hidden } = contentsOf(tool);
  const lists = all("[data-webmcp-rows]", tool.form);
  return {
    rendering: renderingOf(tool.form),
    rows: lists.map((list) => [`${list.dataset.webmcpRows}`, rowsOf(list).map(labelOf)]),
    values: [...valuesByName(visible)],
    hidden: hidden.map(({ name, value }) => [name, value]),
  };
}

/**
 * The visible values, for comparing.
 * @param {Contents} contents
 */
export const entered = ({ values }) => JSON.stringify(values);

/**
 * Two renderings need not have the same hidden inputs.
 * @param {FormTool} tool
 * @param {Pairs} pairs
 */
function replaceHidden(tool, pairs) {
  const wanted = new Map(pairs);
  for (const input of contentsOf(tool).hidden) {
    const value = wanted.get(input.name);
    if (value === undefined) input.remove();
    else input.value = value;
    wanted.delete(input.name);
  }
  for (const [name, value] of wanted) {
    const isInside = (/** @type {HTMLElement} */ row) => name.includes(`${row.dataset.webmcpRow}`);
    const row = all("[data-webmcp-row]", tool.form).filter(isInside).pop();
    const input = create("input", { type: "hidden", name, value });
    if (row) row.append(input);
    else tool.marker.before(input);
  }
}

/**
 * Loads what `write` needs for this form.
 * @param {FormTool} tool
 * @param {Contents} contents
 * @returns {Promise<boolean>} whether it can be written
 */
export async function prepare(tool, { rows, rendering }) {
  if (contentsOf(tool).visible.some(isCovered)) await load("widgets");
  return (!rows.length && rendering === renderingOf(tool.form)) || !!(await load("rows"));
}

/**
 * @param {FormTool} tool
 * @param {Contents} contents
 */
export function write(tool, { rendering, rows, values, hidden }) {
  const { form } = tool;
  // The browser would restore these values beside the hidden inputs that the form was rendered with.
  if (rendering !== renderingOf(form)) lazy.rows?.stopRestoring(form);
  // Page script must not take the events for a reason to submit.
  guard(form);
  filling.add(form);
  for (const [path, labels] of rows) if (lazy.rows?.arrange(form, path, labels)) noteEdited(form, path);
  replaceHidden(tool, hidden);
  const wanted = new Map(values);
  for (const control of contentsOf(tool).visible) {
    const own = wanted.get(control.name) ?? (control.type === "checkbox" ? [] : undefined);
    // A select whose choice has gone would fall to its first option.
    const isGone = control.type === "select-one" && ![...control.options].some(({ value }) => value === own?.[0]);
    if (own && !isGone) assign(control, own);
  }
  filling.delete(form);
}
