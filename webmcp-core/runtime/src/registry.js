// Finds the tools that are live: those whose markers are in the document.

import { CONTEXT, readOutcome } from "./context.js";
import { mark, renewId } from "./form.js";
import { publish } from "./host.js";
import { hooks, isBundle, load } from "./modules.js";
import { all, page, parse } from "./page.js";
import { pending, pendingOn } from "./pending.js";
import { cancelled } from "./results.js";

/** From the bundles, by version. @type {Map<string, Descriptor>} */
export const descriptors = new Map();

/** One for each live marker. @type {Tool[]} */
export let tools = [];

/** One for each name. @type {Map<string, Tool>} */
export const live = new Map();

/** What hosts are told, `get_page_context` included. @type {Definition[]} */
export let definitions = [];

/** @param {Tool} tool */
export const isLive = (tool) => tools.some((other) => other.marker === tool.marker);

/**
 * Takes a form from the browser, whose own form tools round numbers and keep stale values.
 * @param {HTMLFormElement} form
 */
const takeOver = (form) => {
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
};

/**
 * @param {HTMLElement} marker
 * @returns {Tool}
 */
const toolAt = (marker) => {
  const data = parse(marker.getAttribute("data-webmcp")) ?? {};
  const form = data.formless ? undefined : marker.closest("form");
  if (form && !marker.agentValues) {
    // It may come from a cache or a history snapshot.
    marker.agentValues = new Map();
    renewId(form);
    if (!pendingOn(form)) mark(form);
  }
  return { ...descriptors.get(data.version), ...data, ...data.tool, marker, form };
};

/**
 * Starts to load what a tool needs.
 * @param {Tool} tool
 * @returns {unknown} whether it is all there
 */
const ready = (tool) => {
  const needs = [
    // A marker may bring a schema of its own, but only a whole descriptor has the method.
    !tool.method && isBundle(tool.src) && tool.src,
    tool.form?.querySelector("[data-webmcp-rows]") && "./rows.js",
    tool.form ? window.htmx && "./htmx.js" : tool.confirm && "./dialog.js",
    tool.native && "./native.js",
    tool.script && "./script.js",
    tool.row && "./repeated.js",
  ];
  return !needs.filter((path) => path && !load(path)).length && tool.method;
};

export const scan = () => {
  const found = all("template[data-webmcp]").map(toolAt);
  tools = found.filter(
    (tool) => ready(tool) && !tool.marker.closest("dialog:not([open]),[hidden],fieldset:disabled"),
  );
  live.clear();
  for (const tool of tools) if (!live.has(tool.name)) live.set(tool.name, hooks.mergeRows?.(tool) ?? tool);

  const natives = hooks.nativeTools?.() ?? [];
  for (const tool of found) if (tool.form && !natives.includes(tool)) takeOver(tool.form);

  const context = /** @type {Descriptor} */ (descriptors.get(CONTEXT));
  context.annotations.untrustedContentHint = page().untrusted;
  definitions = [...live.values(), context].map(
    ({ name, title, description, inputSchema, outputSchema, annotations }) => ({
      name,
      title,
      description,
      inputSchema,
      outputSchema,
      annotations,
    }),
  );
  publish(definitions.filter((definition) => !natives.some((tool) => tool.name === definition.name)));
  hooks.annotateForms?.(natives);
  if (window.Turbo) load("./turbo.js");
  if (page().bridge) load("./bridge.js");
  hooks.announceTools?.();

  for (const call of pending.values()) {
    if (!call.sending && !isLive(call.tool)) call.end(cancelled());
  }
  readOutcome();
};
