// Which of its form's values a call sends. Those stay in the form unless the arguments replace them.

import { baselineOf, controls, defaultsOf, elements, fieldOf, valuesByName } from "../../controls.js";
import { all } from "../../dom.js";
import { send } from "../../request.js";
import { lazy } from "../../state.js";

/**
 * The agent's argument for a field, or for the outermost list that a control is in.
 * @param {Args} args
 * @param {string} name
 * @returns {unknown}
 */
export function argumentFor(args, name) {
  return fieldOf(name)
    .split(".")
    .reduce((value, key) => value?.[key], args);
}

/**
 * Each field's values as a query string. An emptied or unticked control is `name=`, and so is an empty list.
 * @param {FormTool} tool
 * @param {(control: Control) => string[]} [read]
 */
export function fieldsOf(tool, read) {
  const empty = all("[data-webmcp-rows]:not(:has([data-webmcp-row],[data-webmcp-human]))", tool.form)
    .map(({ dataset }) => `${dataset.webmcpRows}`)
    .filter((path) => tool.inputSchema.properties?.[path.split(/[.[]/)[0]]);
  const lists = empty.map((path) => /** @type {[string, string[]]} */ ([path, []]));
  /** @type {Map<string, string>} */
  const fields = new Map();
  for (const [name, values] of [...valuesByName(controls(tool), read), ...lists]) {
    const query = new URLSearchParams((values.length ? values : [""]).map((value) => [name, value]));
    fields.set(fieldOf(name), `${fields.get(fieldOf(name)) ?? ""}&${query}`);
  }
  return fields;
}

/**
 * The fields that a call changes only if it names them: all of an edit form's, and what the visitor has typed
 * in any other. A call that runs at once must not send what it was not given.
 *
 * Comparing values, unlike listening, also finds what was typed before this script ran.
 * @param {FormTool} tool
 * @returns {Map<string, string>}
 */
export function heldFields(tool) {
  if (!tool.confirm) return new Map();
  if (tool.edit) return fieldsOf(tool);
  const baseline = baselineOf(tool.marker);
  // A form that came back from the server has the visitor's own values for defaults.
  const defaults = tool.kept ? new Map() : fieldsOf(tool, defaultsOf);
  const isTyped = (/** @type {[string, string]} */ [field, values]) =>
    values !== (baseline.get(field) ?? defaults.get(field));
  return new Map([...fieldsOf(tool)].filter(isTyped));
}

/**
 * The fields of an agent's call.
 * @param {Tool} tool
 * @param {Args} args
 * @returns {Pairs}
 */
export function callFields(tool, args) {
  const fields = tool.form ? formFields(/** @type {FormTool} */ (tool), args) : (tool.hidden ?? []);
  return [...fields, ["_args", JSON.stringify(args)]];
}

/**
 * @param {FormTool} tool
 * @param {Args} args
 * @returns {Pairs}
 */
function formFields(tool, args) {
  const sent = heldFields(tool);
  // A row's number is the one that it has in the form, whoever put it there.
  for (const [field, values] of tool.confirm ? fieldsOf(tool) : []) {
    if ([argumentFor(args, field)].flat().some((item) => Object.hasOwn(item ?? {}, "row_number")))
      sent.set(field, values);
  }
  const own = new Set(controls(tool));
  /** @param {Control} control */
  const isCarried = (control) => {
    if (own.has(control) || !control.matches("[type=hidden]:not(:disabled,[name=_id],[name=_sent])"))
      return false;
    if (control.matches("[data-webmcp-human]")) return false;
    // A row's hidden fields mean nothing without their row.
    const row = control.closest("[data-webmcp-row]")?.getAttribute("data-webmcp-row");
    return !row || sent.has(fieldOf(row));
  };
  const hidden = elements(tool.form).filter(isCarried);
  return [
    .../** @type {Pairs} */ (hidden.map(({ name, value }) => [name, value])),
    ...new URLSearchParams([...sent.values()].join("")),
  ];
}

/**
 * Has the server check a call without running it.
 * @param {Tool} tool
 * @param {Args} args
 * @param {AbortSignal} [signal]
 */
export async function check(tool, args, signal) {
  const added = lazy.htmx?.drives(tool.form)
    ? await lazy.htmx.additions(/** @type {FormTool} */ (tool))
    : undefined;
  const fields = [...(added?.fields ?? []), ...callFields(tool, args)];
  return /** @type {Checked} */ (await send({ tool, dryRun: true, signal }, fields, added?.headers));
}
