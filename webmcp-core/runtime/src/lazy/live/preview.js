// Shows a live form's preview as its values change.

import { elements, valuesOf } from "../../controls.js";
import { all, create, on, pause } from "../../dom.js";
import { loadAgain } from "../../modules.js";
import { onScan } from "../../registry.js";
import { registry } from "../../state.js";

/** How long typing has to rest before the server is asked, in milliseconds. */
const REST = 250;

/** The values that each preview shows or has asked about. @type {WeakMap<Element, {values: string, asking: AbortController}>} */
const latest = new WeakMap();

/** @param {Element} preview */
async function update(preview) {
  const form = preview.closest("form");
  if (!form || !registry.forms.has(form)) return;
  const open = elements(form).filter((control) => !control.matches("[data-webmcp-human],[name^=_]"));
  const values = JSON.stringify(open.map((control) => [control.name, valuesOf(control)]));
  const earlier = latest.get(preview);
  if (earlier?.values === values) return;
  const asking = new AbortController();
  earlier?.asking.abort();
  latest.set(preview, { values, asking });

  preview.ariaBusy = "true";
  if (earlier) await pause(REST);
  const asker = asking.signal.aborted ? undefined : await loadAgain("inquire");
  const answer = await asker?.inquire(form, asking.signal);
  if (asking.signal.aborted) return;
  // If no answer has come, the old lines go all the same.
  const lines = answer?.preview ?? [];
  const parts = lines.flatMap(({ label, text }) => [create("dt", { textContent: label }), create("dd", { textContent: text })]);
  // A screen reader would read out lines that have not changed.
  if (parts.map((part) => part.textContent).join("") !== preview.textContent) preview.replaceChildren(...parts);
  preview.ariaBusy = null;
}

const updateAll = () => all(".webmcp-preview").forEach(update);

// Rows and restored values arrive after these events.
for (const type of ["input", "change", "click", "reset", "pageshow"]) on(type, () => setTimeout(updateAll), { capture: true });
onScan(updateAll);
updateAll();
