// Asks before a write, and takes the fields that only a person may fill in.

import { h, pretty, prose } from "./dom.js";
import { copyOf } from "./preview.js";
import { riskBadge } from "./site.js";

/** @param {Element} [form] */
function humanFields(form) {
  const human = "[data-webmcp-human]:not([name=_phrase],[data-webmcp-when][hidden] *)";
  return [...(form?.querySelectorAll(human) ?? [])].map((control) => {
    const label = [...(form?.querySelectorAll("label") ?? [])].find(({ htmlFor }) => htmlFor === control.id);
    const caption = label?.textContent ?? control.getAttribute("name");
    return h("label", { class: "field" }, caption, copyOf(control, "confirm-"));
  });
}

/**
 * @param {Inspector.Tool} tool
 * @param {Inspector.Descriptor} descriptor
 * @param {{url: string, form?: Element}} target
 * @param {unknown} args as the server checked them
 * @returns {Promise<[string, FormDataEntryValue][] | undefined>} what was typed in, unless declined
 */
export function confirm(tool, { name, phrase }, { url, form: original }, args) {
  const pattern = phrase?.replace(/[\^$\\.*+?()[\]{}|/]/g, "\\$&");
  const cancel = h("button", { type: "button", autofocus: true }, "Cancel");
  const form = h(
    "form",
    { method: "dialog" },
    h("h2", { id: "question" }, "Run ", h("code", {}, name), "? ", riskBadge(tool)),
    h("p", {}, prose(`This calls the real handler at \`${url}\` in your session, and may change data.`)),
    h("pre", {}, pretty(args ?? {})),
    humanFields(original),
    phrase &&
      h("label", { class: "field" }, `Type “${phrase}” to confirm`, h("input", { pattern, required: true })),
    h("div", { class: "actions" }, h("button", { class: "primary", value: "run" }, "Run it"), cancel),
  );
  const dialog = h("dialog", { "aria-labelledby": "question" }, form);
  cancel.addEventListener("click", () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      resolve(dialog.returnValue === "run" ? [...new FormData(form)] : undefined);
      dialog.remove();
    }),
  );
}
