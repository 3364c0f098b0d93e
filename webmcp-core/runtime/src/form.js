// Reads a tool's form. Controls hide the form's properties of the same name, hence the prototype.

import { all, create } from "./page.js";
import { randomId } from "./request.js";

/** @param {HTMLFormElement} form */
const elements = (form) =>
  /** @type {Control[]} */ ([...Reflect.get(HTMLFormElement.prototype, "elements", form)]);

/**
 * A list counts as one field, because rows have no identity to merge by.
 * @param {string} name
 */
export const fieldOf = (name) => name.split("[")[0];

/**
 * The controls that an agent may know of.
 * @param {FormTool} tool
 */
export const controls = (tool, form = tool.form) =>
  elements(form).filter(
    (control) =>
      control.matches("[name]:not(button,fieldset,:disabled,[data-webmcp-human])") &&
      tool.inputSchema.properties?.[control.name.split(/[.[]/)[0]],
  );

/**
 * A copy to try things on.
 * @param {HTMLFormElement} form
 */
export const copy = (form) => /** @type {HTMLFormElement} */ (form.cloneNode(true));

/**
 * Each field's values as a query string.
 * @param {FormTool} tool
 */
export const read = (tool, form = tool.form) => {
  const data = new FormData(form);
  /** @type {Map<string, string>} */
  const fields = new Map();
  for (const name of new Set(controls(tool, form).map((control) => control.name))) {
    const values = data.has(name) ? data.getAll(name) : [""];
    const query = new URLSearchParams(values.map((value) => [name, /** @type {string} */ (value)]));
    fields.set(fieldOf(name), `${fields.get(fieldOf(name)) ?? ""}&${query}`);
  }
  return fields;
};

/**
 * The fields that the visitor changed. Comparing values, unlike listening, also finds what was typed before
 * this script ran or set by a date picker.
 * @param {FormTool} tool
 */
export const typed = (tool) => {
  const blank = copy(tool.form);
  HTMLFormElement.prototype.reset.call(blank);
  const defaults = read(tool, blank);
  return new Map(
    [...read(tool)].filter(
      ([field, value]) =>
        tool.confirm && value !== (tool.marker.agentValues?.get(field) ?? (tool.kept || defaults.get(field))),
    ),
  );
};

/**
 * The fields of an agent's call.
 * @param {Tool} tool
 * @param {Args} args
 * @returns {Pairs}
 */
export const callFields = (tool, args) => {
  const fields = [...(tool.hidden ?? [])];
  if (tool.form) {
    for (const control of elements(tool.form)) {
      if (control.matches("[type=hidden][name]:not(:disabled,[name=_id],[name=_sent],[data-webmcp-row] *)")) {
        fields.push([control.name, control.value]);
      }
    }
    fields.push(...new URLSearchParams([...typed(/** @type {FormTool} */ (tool)).values()].join("")));
  }
  return [...fields, ["_args", JSON.stringify(args)]];
};

/**
 * Makes the form's next submission a new one, which the server will not take for a repeat.
 * @param {ParentNode} root
 */
export const renewId = (root) => {
  for (const input of all("input[name=_id]", root)) input.setAttribute("value", randomId());
};

/** @param {Element | null} form */
export const stateOf = (form) => form?.getAttribute("data-webmcp-state");

/**
 * Sets the form's state for CSS and tells the visitor. Without a state, removes every trace of the agent.
 * @param {HTMLFormElement} form
 * @param {"filled" | "awaiting" | "sending" | "sent" | "failed"} [state]
 * @param {string} [notice]
 */
export const mark = (form, state, notice) => {
  for (const old of all(".webmcp-notice", form)) old.remove();
  if (notice)
    form.appendChild(create("p", { className: "webmcp-notice", role: "alert", textContent: notice }));
  if (state && state !== "failed") {
    // These were about values that the form no longer holds.
    for (const error of all(".webmcp-error,.webmcp-summary", form)) error.remove();
    for (const control of elements(form)) control.ariaInvalid = null;
  }
  if (state) return form.setAttribute("data-webmcp-state", state);
  form.removeAttribute("data-webmcp-state");
  for (const control of elements(form)) control.removeAttribute("data-webmcp-filled");
};
