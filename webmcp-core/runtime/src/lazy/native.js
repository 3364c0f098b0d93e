// Answers for the forms that stay with the browser.

import { on } from "../dom.js";
import { modelContext } from "../host.js";
import { idOf } from "../ids.js";
import { clearErrors, mark, unmark } from "../marks.js";
import { load } from "../modules.js";
import { report, reportWaited } from "../outcomes.js";
import { emit } from "../page.js";
import { scan } from "../registry.js";
import { send } from "../request.js";
import { cancelled, forVisitor } from "../results.js";
import { show, showState, takeTurn } from "../show.js";
import { registry } from "../state.js";
import { hasUnsentTyping, noteDone, noteSent, startRunning } from "../work.js";

const HTMX = "[hx-get],[hx-post],[hx-action],[hx-boost],[hx-boost\\:inherited]";

/** Names of the tools that the browser has filled and not yet submitted. @type {Set<string>} */
export const filledByBrowser = new Set();

/** Names of the tools whose request is under way. @type {Set<string>} */
const sending = new Set();

/**
 * The tools that the browser can run. A host with a bare `registerTool` ignores forms, htmx may replace one
 * before the answer, which the browser reports as cancelled, and two forms of one name crash Chromium 150.
 */
export function keptByBrowser() {
  if (!("agentInvoked" in SubmitEvent.prototype && modelContext() instanceof EventTarget)) return [];
  const { tools } = registry;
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
export function annotate(natives) {
  listen(modelContext());
  for (const { form, name, title, description, confirm } of natives) {
    if (!form || form.hasAttribute("toolname")) continue;
    if (title) form.setAttribute("tooltitle", title);
    form.toggleAttribute("toolautosubmit", !confirm);
    form.setAttribute("tooldescription", description);
    form.setAttribute("toolname", name);
  }
}

/** @param {string} name */
const named = (name) =>
  registry.tools.find((tool) => tool.name === name && tool.form?.hasAttribute("toolname"));

/** @param {any} event */
function activated({ toolName }) {
  const tool = named(toolName);
  if (!tool?.form || sending.has(toolName)) return;
  filledByBrowser.add(toolName);
  clearErrors(tool.form);
  mark(tool.form, "awaiting");
  emit("activated", tool);
}

/** @param {any} event */
function withdrawn({ toolName }) {
  const tool = named(toolName);
  if (!tool?.form || !filledByBrowser.delete(toolName)) return;
  unmark(tool.form);
  reportWaited(tool, cancelled());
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
  const confirmed = !!tool.confirm;
  const turn = takeTurn();
  // A form that submits itself does so before the browser announces it.
  if (!filledByBrowser.delete(name)) emit("activated", tool);
  sending.add(name);
  noteSent(form);
  clearErrors(form);
  mark(form, "sending");
  const stopRunning = confirmed ? startRunning(form) : undefined;
  const loading = confirmed ? undefined : load("call");
  const reply = await send({ tool, confirmed, id: idOf(form) }, fields);
  stopRunning?.();

  const call = await loading;
  const keepsPage = !confirmed && (call?.costsWork(reply) ?? [...document.forms].some(hasUnsentTyping));
  const result = keepsPage && call ? call.fit(call.withPageKept(reply.result)) : reply.result;
  // Changing the form before the result is delivered makes the browser report it as cancelled.
  setTimeout(() => {
    sending.delete(name);
    mark(form, "sent", result.isError && !reply.show ? forVisitor(result) : undefined);
    if (!result.isError && !reply.redirect && !keepsPage) noteDone(form);
    if (!keepsPage) {
      showState(reply, turn);
      show(tool, reply, turn);
    }
    scan();
    if (confirmed) reportWaited(tool, result);
    else report(tool, result);
  });
  return result;
}

listen(window);
on("reset", ({ target }) => withdrawn({ toolName: target.getAttribute("toolname") }));
document.addEventListener("submit", (event) => {
  const tool = registry.forms.get(event.target);
  if (!tool || !event.agentInvoked || event.defaultPrevented) return;
  event.preventDefault();
  event.respondWith(answer(tool, new FormData(tool.form, event.submitter)));
});
