// `get_page_context`, and the record of the last call that it reports.

import { controls } from "./form.js";
import { hooks } from "./modules.js";
import { all, emit, page, parse } from "./page.js";
import { pending } from "./pending.js";
import { live } from "./registry.js";
import { result, size } from "./results.js";

export const CONTEXT = "get_page_context";

const STORAGE_KEY = "webmcp:last_call";

/** @type {unknown} */
let lastCall;

/**
 * @param {string} tool
 * @param {string} text
 * @param {Record<string, unknown>} outcome
 */
const remember = (tool, text, outcome) => {
  // A long outcome would crowd the rest out of the context.
  lastCall = {
    tool,
    ...(size(outcome) < 1000 ? outcome : { status: outcome.status, truncated: true }),
    text: text.replace(/^(.{500}).+/su, "$1…"),
    untrusted: live.get(tool)?.annotations.untrustedContentHint,
  };
  try {
    sessionStorage[STORAGE_KEY] = JSON.stringify(lastCall);
  } catch {
    // Storage is blocked, so the record lasts as long as the page.
  }
};

/** Records the outcome of a submission that went around the runtime, once. */
export const readOutcome = () => {
  for (const script of all("script[data-webmcp-outcome]")) {
    script.removeAttribute("data-webmcp-outcome");
    const {
      name,
      text = "",
      "@context": _context,
      "@type": _type,
      ...outcome
    } = parse(script.textContent) ?? {};
    remember(name, text, outcome);
  }
};

/** @type {WeakSet<Result>} */
const reported = new WeakSet();

/**
 * Tells the page and later agents how a call stands.
 * @param {Tool} tool
 * @param {Result} outcome
 */
export const report = (tool, outcome) => {
  if (!reported.has(outcome)) {
    const status = outcome.structuredContent.status;
    reported.add(outcome);
    remember(tool.name, outcome.content[0].text, outcome.structuredContent);
    if (status !== "awaiting_user") emit(status === "cancelled" ? status : "finished", tool, outcome);
  }
  return outcome;
};

/** @param {FormTool} tool */
const progress = (tool) => {
  const data = new FormData(tool.form);
  /** @param {(control: Control) => unknown} test */
  const names = (test) => [
    ...new Set(
      controls(tool)
        .filter(test)
        .map((control) => control.name),
    ),
  ];
  return {
    tool: tool.name,
    filled: names((control) => data.get(control.name)),
    missing: names((control) => control.validity.valueMissing),
    invalid: names(
      (control) =>
        control.ariaInvalid === "true" || !(control.validity.valid || control.validity.valueMissing),
    ),
  };
};

export const pageContext = async () => {
  try {
    lastCall = JSON.parse(sessionStorage[STORAGE_KEY]);
  } catch {
    // Storage is blocked or empty.
  }
  const { route, description, state, untrusted, pages } = page();
  const text = JSON.stringify({
    path: location.pathname,
    route,
    title: document.title,
    description,
    tools: [...live.keys()],
    pending: [...pending.keys(), ...(hooks.filledByBrowser ?? [])],
    last_call: lastCall,
    forms: [...live.values()]
      .map((tool) => pending.get(tool.name)?.tool ?? tool)
      .filter((tool) => tool.form)
      .map((tool) => progress(/** @type {FormTool} */ (tool))),
    untrusted,
    state,
    live: await hooks.liveValues?.(),
    pages,
  });
  return result("ok", text, { data: parse(text) });
};
