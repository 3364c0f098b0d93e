// `get_page_context`.

import { controls, lastCall, lazy, page, registry, result } from "../../runtime.js";
import { valuesOf, waiting } from "../../runtime.js";

/** @param {FormTool} tool */
function progress(tool) {
  const list = controls(tool);
  /** @param {(control: Control) => unknown} test */
  const names = (test) => [...new Set(list.filter(test).map((control) => control.name))];
  return {
    tool: tool.name,
    filled: names((control) => valuesOf(control).some((value) => value)),
    missing: names(({ validity }) => validity.valueMissing),
    invalid: names(
      ({ ariaInvalid, validity }) => ariaInvalid === "true" || !(validity.valid || validity.valueMissing),
    ),
  };
}

export async function pageContext() {
  const { route, description, state, untrusted, pages } = page();
  // Of a list's repeated forms, only one that waits is of interest.
  const tools = [...registry.live.values()].map((tool) => waiting.get(tool.name)?.tool ?? tool);
  const text = JSON.stringify({
    path: location.pathname,
    route,
    title: document.title,
    description,
    tools: [...registry.live.keys()],
    pending: [...waiting.keys(), ...(lazy.native?.filledByBrowser ?? [])],
    last_call: lastCall(),
    forms: /** @type {FormTool[]} */ (tools.filter((tool) => tool.form)).map(progress),
    untrusted,
    state,
    live: await lazy.script?.liveValues(),
    pages,
  });
  return result("ok", text, { data: JSON.parse(text) });
}
