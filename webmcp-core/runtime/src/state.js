// What the modules share. This one imports nothing.

/** The name of the tool that every page has. */
export const CONTEXT = "get_page_context";

/** From the bundles, by version. @type {Map<string, Descriptor>} */
export const descriptors = new Map();

/** What the last scan of the document found. @type {Registry} */
export const registry = { tools: [], forms: new Map(), byName: new Map(), definitions: [] };

/** Calls that wait for the visitor, by tool name. @type {Map<string, WaitingCall>} */
export const waiting = new Map();

/** The lazy modules that have arrived. @type {Partial<Lazy>} */
export const lazy = {};

/** Functions from page script that have not run yet. @type {PageScript[]} */
export const pageScripts = [];

/** @param {Tool} tool */
export const isWrite = (tool) => !tool.annotations.readOnlyHint;

/** @param {Tool} tool */
export const isOffered = (tool) => registry.tools.some((other) => other.marker === tool.marker);

/** @param {unknown} form */
export const waitingOn = (form) => [...waiting.values()].find((call) => call.tool.form === form);
