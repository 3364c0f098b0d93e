// Finds the tools that are live: those whose markers are in the document.

import { CONTEXT, readOutcome } from "./context.js";
import { mark, renewId } from "./form.js";
import { publish } from "./host.js";
import { isBundle, lazy, load } from "./modules.js";
import { all, page, parse } from "./page.js";
import { pending, pendingOn } from "./pending.js";
import { cancelled } from "./results.js";

/** From the bundles, by name and version. @type {Map<string, Descriptor>} */
export const descriptors = new Map();

/** One for each live marker. @type {Tool[]} */
export let tools = [];

/** One for each name. @type {Map<string, Tool>} */
export const live = new Map();

/** What hosts are told, `get_page_context` included. @type {Definition[]} */
export let definitions = [];

/** @type {WeakSet<Element>} */
const seen = new WeakSet();

/**
 * Takes a form from the browser, whose own form tools round numbers and keep stale values.
 * @param {HTMLFormElement} form
 */
function takeOver(form) {
  if (!form.hasAttribute("toolname")) return;
  // Chromium logs an issue if a form that it has registered loses its name in place. Moving the form avoids
  // that, but would disturb frames, custom elements and the focus.
  const movable =
    !definitions.length &&
    !all("*", form).some((e) => e.matches("iframe,:focus") || e.localName.includes("-"));
  const place = new Text();
  if (movable) form.replaceWith(place);
  for (const name of ["name", "description", "title", "autosubmit"]) form.removeAttribute(`tool${name}`);
  place.replaceWith(form);
}

/**
 * @param {HTMLElement} marker
 * @returns {Tool}
 */
function toolAt(marker) {
  const data = parse(marker.dataset.webmcp) ?? {};
  const form = data.formless ? undefined : marker.closest("form");
  if (form && !seen.has(marker)) {
    // It may come from a cache or a history snapshot.
    seen.add(marker);
    renewId(form);
    if (!pendingOn(form)) mark(form);
  }
  return { ...descriptors.get(data.name + data.version), ...data, ...data.tool, marker, form };
}

/**
 * Starts to load what a tool needs.
 * @param {Tool} tool
 * @returns {boolean} whether it is all there
 */
function ready({ method, src, form, confirm, row, script, native }) {
  // A marker may bring a schema of its own, but only a whole descriptor has the method.
  if (!method && src && isBundle(src)) load(src.slice(0, -3));
  const needs = {
    dialog: confirm && !form,
    htmx: form && globalThis.htmx,
    native,
    repeated: row,
    rows: form?.querySelector("[data-webmcp-rows]"),
    script,
  };
  return !Object.entries(needs).filter(([name, needed]) => needed && !load(name)).length && !!method;
}

export function scan() {
  const { bridge, untrusted } = page();
  const found = all("template[data-webmcp]").map(toolAt);
  tools = found.filter(
    (tool) => ready(tool) && !tool.marker.closest("dialog:not([open]),[hidden],fieldset:disabled"),
  );
  live.clear();
  for (const tool of tools) {
    if (!live.has(tool.name)) live.set(tool.name, (tool.row && lazy.repeated?.merge(tool)) || tool);
  }

  const natives = lazy.native?.kept(tools) ?? [];
  for (const tool of found) if (tool.form && !natives.includes(tool)) takeOver(tool.form);

  const context = descriptors.get(CONTEXT);
  definitions = [
    ...live.values(),
    ...(context
      ? [
          untrusted
            ? { ...context, annotations: { ...context.annotations, untrustedContentHint: true } }
            : context,
        ]
      : []),
  ].map(({ name, title, description, inputSchema, outputSchema, annotations }) => ({
    name,
    title,
    description,
    inputSchema,
    outputSchema,
    annotations,
  }));
  publish(definitions.filter(({ name }) => !natives.some((tool) => tool.name === name)));
  lazy.native?.annotate(natives);
  if (globalThis.Turbo) load("turbo");
  if (bridge) load("bridge");
  lazy.bridge?.announce();

  for (const call of pending.values()) {
    if (!call.sending && !tools.some(({ marker }) => marker === call.tool.marker)) call.end(cancelled());
  }
  readOutcome();
}
