// Fields that only a person may fill in.

import { assign, elements } from "../controls.js";
import { all, on } from "../dom.js";
import { labelOf, t } from "../page.js";
import { onScan } from "../registry.js";
import { cameByHistory, putBackDefaults } from "../restore.js";
import { registry } from "../state.js";

/** @param {HTMLFormElement} form */
const humanOnly = (form) => elements(form).filter((control) => control.matches("[data-webmcp-human]"));

/**
 * Clears the ticks that were given for other values than the form now holds. A stored preference is no such tick.
 * @param {FormTool} tool
 * @returns {string | undefined} what to tell the visitor
 */
export function clearTicks({ form, kept }) {
  const ticked = humanOnly(form).filter((control) => control.type === "checkbox" && control.checked);
  const cleared = ticked.filter((box) => box.required || kept || !box.defaultChecked);
  if (!cleared.length) return undefined;
  for (const box of cleared) assign(box, []);
  const labels = cleared.map((box) => box.labels?.[0]?.textContent?.trim() ?? labelOf(box.name));
  return t("Tick again: {fields}", { fields: labels.join(", ") });
}

/** The server has turned autofill off, since without script nothing would empty these fields. */
function allowAutofill() {
  for (const control of all("[data-webmcp-autocomplete]")) {
    control.setAttribute("autocomplete", `${control.dataset.webmcpAutocomplete}`);
  }
}

/** Whoever goes Back later may be somebody else. */
function forget() {
  for (const { form } of registry.forms.values()) putBackDefaults(form, humanOnly(form));
}

onScan(allowAutofill);
on("pagehide", forget);
on("turbo:before-cache", forget);
// Without the back/forward cache, the browser itself puts values back.
on("pageshow", () => cameByHistory() && forget());
if (cameByHistory()) forget();
