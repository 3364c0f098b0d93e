// Asks a tool's dry run on the visitor's behalf, for live checks and lookups.

import { elements, valuesOf } from "../controls.js";
import { send } from "../request.js";
import { lazy, registry } from "../state.js";

/**
 * The controls that may be sent before the visitor submits the form.
 * @param {HTMLFormElement} form
 */
const shareable = (form) =>
  elements(form).filter((control) => !control.matches(":disabled,[data-webmcp-human],[type=file]"));

/**
 * The submit button that Enter would press, if it gives a field its value.
 * @param {HTMLFormElement} form
 * @returns {Pairs}
 */
function firstButton(form) {
  const button = /** @type {HTMLButtonElement | null} */ (form.querySelector("button[name][type=submit]:not([name^=_])"));
  return button ? [[button.name, button.value]] : [];
}

/**
 * Reads the form at once, so the answer is about the values that it holds now.
 * @param {HTMLFormElement} form
 * @param {AbortSignal} signal
 * @param {Pairs} [query] asks something else than whether the form is valid, so only hidden controls are sent
 * @param {(control: Control) => string[]} [read] asks about other values
 * @param {Pairs} [button] the submit button's name and value
 * @returns {Promise<Result["structuredContent"] | undefined>} nothing if the signal has withdrawn the question
 */
export async function inquire(form, signal, query, read = valuesOf, button = query ? [] : firstButton(form)) {
  const tool = registry.forms.get(form);
  if (!tool) return undefined;
  /** @type {Pairs} */
  const fields = [...button];
  for (const control of shareable(form).filter(({ type }) => !query || type === "hidden")) {
    for (const value of read(control)) fields.push([control.name, value]);
  }
  const url = new URL(tool.url, location.href);
  for (const [name, value] of query ?? []) url.searchParams.append(name, value);

  const added = lazy.htmx?.drives(form) ? await lazy.htmx.additions(tool) : undefined;
  const { result } = await send(
    { tool: { ...tool, url: url.pathname + url.search }, dryRun: true, signal },
    [...(added?.fields ?? []), ...fields],
    { ...added?.headers, "Webmcp-Inquiry": "1" },
  );
  return signal.aborted ? undefined : result.structuredContent;
}
