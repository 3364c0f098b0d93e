// Answers for the forms that stay with the browser.

import { cancelled, emit, hooks, mark, modelContext, on, registered, renewId, report } from "../runtime.js";
import { send, show, showState, takeTurn, tools } from "../runtime.js";

const HTMX = "[hx-get],[hx-post],[hx-action],[hx-boost],[hx-boost\\:inherited]";

/** Names of the tools that the browser has filled and not yet submitted. @type {Set<string>} */
const active = new Set();

/** Names of the tools whose request is under way. @type {Set<string>} */
const sending = new Set();

/**
 * The tools that the browser can run. A host with a bare `registerTool` ignores forms, htmx may replace one
 * before the answer, which the browser reports as cancelled, and two forms of one name crash Chromium 150.
 */
function kept() {
  if (!("agentInvoked" in SubmitEvent.prototype && modelContext() instanceof EventTarget)) return [];
  return tools.filter(
    (tool) =>
      tool.native &&
      tool.form &&
      !tool.row &&
      !tool.marker.closest(`${HTMX},${HTMX.replaceAll("[", "[data-")}`) &&
      tool === tools.find(({ name }) => name === tool.name),
  );
}

/**
 * Gives forms back their attributes, which the runtime removes until this module has arrived.
 * @param {Tool[]} natives
 */
function annotate(natives) {
  listen(modelContext());
  for (const { form, name, title, description, confirm } of natives) {
    if (!form || form.hasAttribute("toolname") || registered.has(name)) continue;
    if (title) form.setAttribute("tooltitle", title);
    form.toggleAttribute("toolautosubmit", !confirm);
    form.setAttribute("tooldescription", description);
    form.setAttribute("toolname", name);
  }
}

/** @param {string} name */
const named = (name) => tools.find((tool) => tool.name === name && tool.form?.hasAttribute("toolname"));

/** @param {any} event */
function activated({ toolName }) {
  const tool = named(toolName);
  if (!tool?.form || sending.has(toolName)) return;
  active.add(toolName);
  mark(tool.form, "awaiting");
  emit("activated", tool);
}

/** @param {any} event */
function withdrawn({ toolName }) {
  const tool = named(toolName);
  if (!tool?.form || !active.delete(toolName)) return;
  mark(tool.form);
  report(tool, cancelled());
}

/**
 * Chromium 150 fires these on the window, and 156 on the context.
 * @param {unknown} target
 */
function listen(target) {
  if (!(target instanceof EventTarget)) return;
  target.addEventListener("toolactivated", activated);
  target.addEventListener("toolcancel", withdrawn);
}

/**
 * @param {FormTool} tool
 * @param {FormData} fields
 */
async function answer(tool, fields) {
  const { form, name } = tool;
  const claim = takeTurn();
  // A form that submits itself does so before the browser announces it.
  if (!active.delete(name)) emit("activated", tool);
  sending.add(name);
  mark(form, "sending");
  const reply = await send(tool, fields);
  // Changing the form before the result is delivered makes the browser report it as cancelled.
  setTimeout(() => {
    sending.delete(name);
    mark(form, "sent", reply.result.isError && !reply.show ? reply.result.content[0].text : "");
    if (reply.result.structuredContent.status !== "unknown") renewId(form);
    showState(reply, claim);
    show(tool, reply, claim);
    report(tool, reply.result);
  });
  return reply.result;
}

hooks.nativeTools = kept;
hooks.annotateForms = annotate;
hooks.filledByBrowser = active;

listen(window);
on("reset", ({ target }) => withdrawn({ toolName: target.getAttribute("toolname") }));
document.addEventListener("submit", (event) => {
  const tool = /** @type {FormTool | undefined} */ (tools.find(({ form }) => form === event.target));
  if (!tool || !event.agentInvoked || event.defaultPrevented) return;
  event.preventDefault();
  event.respondWith(answer(tool, new FormData(tool.form, event.submitter)));
});
