// Finds the tools that the page offers: those whose markers are in the document.

import { all, isRendered, on, parse } from "./dom.js";
import { restoreIds } from "./ids.js";
import { stateOf, unmark } from "./marks.js";
import { allLoaded, isMissing, load, loadBundle, loader } from "./modules.js";
import { readOutcome } from "./outcomes.js";
import { page } from "./page.js";
import { notePage } from "./restore.js";
import { CONTEXT, descriptors, lazy, registry, waiting, waitingOn } from "./state.js";
import { abandon } from "./waiting.js";

/** @type {(() => void)[]} */
const listeners = [];

/** @type {WeakSet<Element>} */
const knownMarkers = new WeakSet();

/** @param {() => void} listener runs after each scan */
export const onScan = (listener) => void listeners.push(listener);

/**
 * @param {HTMLElement} marker
 * @returns {Tool}
 */
function toolAt(marker) {
  const data = parse(marker.getAttribute("data-webmcp")) ?? {};
  const form = data.formless ? undefined : (marker.closest("form") ?? undefined);
  return { ...descriptors.get(data.version), ...data, ...data.tool, marker, form };
}

/**
 * A form may come from a cache or a history snapshot, with an old id and old marks.
 * @param {FormTool[]} tools
 */
function adoptNewForms(tools) {
  const fresh = tools.filter(({ marker }) => !knownMarkers.has(marker));
  for (const { marker, form } of fresh) {
    knownMarkers.add(marker);
    if (stateOf(form) && !waitingOn(form) && !registry.forms.has(form)) unmark(form);
  }
  if (fresh.length) restoreIds(fresh.map(({ form }) => form));
}

/**
 * The lazy modules that a call of the tool needs. It is offered at once, and a call waits for them.
 * @param {Tool} tool
 * @returns {(keyof Lazy)[]}
 */
function needs({ form, confirm, native, script, row }) {
  const wanted = {
    rows: form?.querySelector("[data-webmcp-rows]"),
    htmx: form && window.htmx,
    dialog: confirm && (script || !form),
    human: form?.querySelector("[data-webmcp-human]"),
    reveal: confirm && form?.closest("details,[popover]"),
    merge: row,
    native,
    script,
  };
  return /** @type {(keyof Lazy & keyof typeof wanted)[]} */ (Object.keys(wanted)).filter(
    (name) => wanted[name],
  );
}

/**
 * Whether the visitor would see the form once what is closed around it has been opened.
 * @param {HTMLFormElement} form
 */
function canBeSeen(form) {
  if (lazy.reveal?.canBeRevealed(form)) return true;
  // A form with `display: contents` has no box of its own.
  return isRendered(form) || all("button,input", form).some(isRendered);
}

/** @param {Tool} tool */
const asksInForm = (tool) => !!tool.form && !!tool.confirm && !tool.script;

/**
 * Whether the page has closed, hidden or disabled a tool's markup.
 * @param {Tool} tool
 */
function isPutAway(tool) {
  if (tool.marker.closest("dialog:not([open]),[hidden],fieldset:disabled")) return true;
  return asksInForm(tool) && !canBeSeen(/** @type {HTMLFormElement} */ (tool.form));
}

/** @param {Tool} tool */
function canBeOffered(tool) {
  if (needs(tool).some(isMissing) || isPutAway(tool)) return false;
  if (tool.row && !lazy.merge) return false;
  return !(asksInForm(tool) && tool.marker.closest("[inert]"));
}

/** Style sheets show and hide forms without any change to the markup. */
function visibilityChanged() {
  const offered = new Set(registry.tools);
  return [...registry.forms.values()].some(
    (tool) => asksInForm(tool) && canBeOffered(tool) !== offered.has(tool),
  );
}

/**
 * One tool for each name.
 * @param {Tool[]} tools
 */
function byName(tools) {
  /** @type {Map<string, Tool>} */
  const named = new Map();
  for (const tool of tools) {
    if (named.has(tool.name)) continue;
    const rows = tool.row && tools.filter((other) => other.name === tool.name && other.row);
    named.set(tool.name, (rows && lazy.merge?.merge(/** @type {RowTool[]} */ (rows))) ?? tool);
  }
  return named;
}

/** @returns {Definition[]} */
function definitions() {
  const context = /** @type {Descriptor} */ (descriptors.get(CONTEXT));
  const annotations = { ...context.annotations, untrustedContentHint: page().untrusted };
  // Only the runtime's own tools have no version.
  const browsing = page().browsing
    ? [...descriptors.values()].filter((tool) => !tool.version && tool !== context)
    : [];
  return [...registry.byName.values(), ...browsing, { ...context, annotations }].map(
    ({ name, title, description, inputSchema, outputSchema, annotations }) => ({
      name,
      title,
      description,
      inputSchema,
      outputSchema,
      annotations,
    }),
  );
}

/**
 * Takes a form from the browser, whose own form tools round numbers and keep stale values.
 * @param {HTMLFormElement} form
 */
function takeOver(form) {
  if (!form.hasAttribute("toolname")) return;
  // Chromium logs an issue if a form that it has registered loses its name in place. Moving the form avoids
  // that, but would disturb frames, custom elements and the focus.
  const isDelicate = (/** @type {Element} */ element) =>
    element.matches("iframe,:focus") || element.localName.includes("-");
  const isFirstScan = !registry.definitions.length;
  const place = new Text();
  if (isFirstScan && !all("*", form).some(isDelicate)) form.replaceWith(place);
  for (const name of ["name", "description", "title", "autosubmit"]) form.removeAttribute(`tool${name}`);
  place.replaceWith(form);
}

/** Loads what the page as a whole needs. A library may arrive at any time. */
function loadForPage() {
  if (window.htmx && registry.forms.size) load("htmx");
  if (window.Turbo) load("turbo");
}

export function scan() {
  // Page script may ask for a module before any bundle has run.
  if (!descriptors.has(CONTEXT)) return;
  notePage();
  const found = all("template[data-webmcp]").map(toolAt);
  // A marker may bring a schema of its own, but only a whole descriptor has the method.
  for (const tool of found) if (!tool.method) loadBundle(tool.src);
  const known = found.filter((tool) => tool.method);
  for (const name of new Set(known.flatMap(needs))) load(name);

  const withForms = /** @type {FormTool[]} */ (known.filter((tool) => tool.form));
  adoptNewForms(withForms);
  registry.forms = new Map(withForms.map((tool) => [tool.form, tool]));
  registry.tools = known.filter(canBeOffered);
  registry.byName = byName(registry.tools);

  const natives = lazy.native?.keptByBrowser() ?? [];
  for (const tool of found) if (tool.form && !natives.includes(tool)) takeOver(tool.form);
  registry.definitions = definitions();

  loadForPage();
  if (page().bridge) load("bridge");
  // `inert` does not end a call: the page may be showing its own confirmation over the form.
  for (const call of [...waiting.values()]) {
    if (!call.tool.marker.isConnected || isPutAway(call.tool)) abandon(call);
  }
  readOutcome();
  for (const listener of listeners) listener();
}

/** Brings the tools up to date, those whose code is on its way included. */
export function settle() {
  scan();
  return allLoaded();
}

/**
 * The same tool as the page has it now, since an earlier answer may have replaced its form.
 * @param {Tool} tool
 */
export function current(tool) {
  if (tool.marker.isConnected) return tool;
  scan();
  return registry.tools.find(({ name, row }) => name === tool.name && row?.key === tool.row?.key);
}

const RELEVANT = "[data-webmcp],[data-webmcp-page],[data-webmcp-outcome],[data-webmcp-rows]";

/** @param {Node} node */
const isRelevant = (node) =>
  node instanceof Element && (node.matches(RELEVANT) || !!node.querySelector(RELEVANT));

/** @param {MutationRecord} record */
function matters({ type, target, addedNodes, removedNodes }) {
  return type === "attributes" ? isRelevant(target) : [...addedNodes, ...removedNodes].some(isRelevant);
}

/** Scans again when a change to the page may have changed its tools. */
export function observe() {
  new MutationObserver((records) => records.some(matters) && scan()).observe(document, {
    subtree: true,
    childList: true,
    attributeFilter: ["open", "hidden", "inert", "disabled", "toolname", "data-webmcp", "data-webmcp-page"],
  });
  loader.addEventListener("settled", scan);
  on("pageshow", scan);
}

/**
 * Looks for changes that fire no event.
 * @param {{hasAgent: boolean}} page whether anyone could be reading the list of tools
 */
export function poll({ hasAgent }) {
  loadForPage();
  if (hasAgent && visibilityChanged()) scan();
}
