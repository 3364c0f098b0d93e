// Keeps what is entered in a posted form, for when its page is rendered again: after Back, or after the visitor
// has submitted another form.
//
// A draft is the form's whole contents, with the hidden inputs that they were entered against. So a form that gets
// one is like a tab that was left open, and the server knows a conflict or a repeat as it would from there.

import { controls, elements, fillEvents } from "../controls.js";
import { address, all, create, on, pause } from "../dom.js";
import { idOf } from "../ids.js";
import { mark, stateOf } from "../marks.js";
import { onThisPage, retractCancellation } from "../outcomes.js";
import { t } from "../page.js";
import { askForReceipt } from "../receipts.js";
import { onScan } from "../registry.js";
import { cameByHistory } from "../restore.js";
import { result, statusOf } from "../results.js";
import { registry, waiting, waitingOn } from "../state.js";
import { pageOwner } from "../storage.js";
import { awaitVisitor } from "../waiting.js";
import { hasUnsentTyping } from "../work.js";
import { entered, prepare, read, renderingOf, write } from "./drafts/contents.js";
import { allDrafts, amend, currentEntry, draftHere, isSaved, keepHere, refresh } from "./drafts/store.js";

/** The markers of the renderings that were looked at. @type {WeakSet<Element>} */
let seen = new WeakSet();

/** For each marker whose form holds a draft, where its values come from. @type {WeakMap<Element, Origin>} */
const origins = new WeakMap();

/** @typedef {Pick<Draft, "home" | "rendering" | "owner" | "sent" | "submission"> & {id?: string}} Origin */

const postedForms = () => [...registry.forms.values()].filter(({ method }) => method === "POST");

/** @param {FormTool} tool */
const nameOf = ({ form, url }) => `${form.getAttribute("id")} ${url}`;

/**
 * Notes that a form holds something that the server's next rendering of it would lack.
 * @param {FormTool} tool
 */
function touch({ form, marker }) {
  const origin = origins.get(marker) ?? { home: address(), rendering: renderingOf(form), owner: pageOwner() };
  origins.set(marker, origin);
  return origin;
}

/**
 * @param {HTMLFormElement} form
 * @returns {Draft["call"]}
 */
function unfinishedCall(form) {
  const state = stateOf(form);
  if (state !== "failed" && waitingOn(form)?.stage !== "awaiting") return undefined;
  return {
    state: /** @type {FormState} */ (state),
    notice: all(".webmcp-notice", form)[0]?.firstChild?.textContent ?? undefined,
    filled: all("[data-webmcp-filled]", form).map(({ id }) => id),
  };
}

/**
 * @param {FormTool} tool
 * @param {{isLeaving?: boolean}} [moment] leaving has ended the calls that wait, and the draft must not follow that
 */
function save(tool, { isLeaving } = {}) {
  if (waitingOn(tool.form)) touch(tool);
  const origin = origins.get(tool.marker);
  if (!origin || !tool.marker.isConnected) return;
  // The runtime renews the id when a submission has succeeded and its form stays.
  if (origin.submission === "pending" && origin.id !== idOf(tool.form)) origin.submission = "saved";
  const form = nameOf(tool);
  const old = draftHere(form);
  const call = isLeaving ? old?.call : unfinishedCall(tool.form);
  const place = { form, tool: tool.name, entry: currentEntry(), time: Date.now() };
  keepHere(form, { ...read(tool), ...origin, ...place, due: old?.due, call });
}

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/** @param {{isLeaving?: boolean}} [moment] */
function saveAll(moment) {
  clearTimeout(timer);
  for (const tool of postedForms()) save(tool, moment);
}

function saveSoon() {
  clearTimeout(timer);
  timer = setTimeout(() => saveAll());
}

/**
 * Leaving the page has ended the agent's call, but its values are back in the form.
 * @param {FormTool} tool
 * @param {Draft} draft
 */
function resumeCall(tool, { call }) {
  if (!call || waiting.has(tool.name)) return;
  mark(tool.form, call.state, call.notice);
  for (const id of call.filled) document.getElementById(id)?.setAttribute("data-webmcp-filled", "");
  askForReceipt(tool.form);
  if (call.state === "failed") return;
  retractCancellation(tool.form);
  awaitVisitor(tool, result("awaiting_user", t("The visitor has not confirmed it yet.")));
}

/**
 * Tells the visitor that the form holds a draft, and offers the server's values instead.
 * @param {FormTool} tool
 * @param {Contents} rendered
 */
function offerToDiscard(tool, rendered) {
  const notice = create("p", { className: "webmcp-restored", role: "status" });
  const button = create("button", { type: "button", textContent: t("Discard them") });
  button.addEventListener("click", () => {
    write(tool, rendered);
    notice.remove();
    controls(tool)
      .find(({ type }) => type !== "hidden")
      ?.focus();
    // This ends an agent's call, and the draft.
    tool.form.dispatchEvent(new Event("reset", { bubbles: true }));
  });
  notice.append(t("The page has changed, but this form still shows your earlier entries."), " ", button);
  elements(tool.form)[0].after(notice);
}

/** The browser restores values by itself until the page has loaded. */
const browserHasRestored =
  cameByHistory() && document.readyState !== "complete"
    ? new Promise((resolve) => on("pageshow", resolve, { once: true })).then(() => pause())
    : undefined;

/**
 * @param {FormTool} tool
 * @param {Draft} draft
 */
async function restore(tool, draft) {
  await browserHasRestored;
  const canBeWritten = await prepare(tool, draft);
  // The visitor or an agent may have been quicker.
  if (!canBeWritten || origins.has(tool.marker) || !tool.marker.isConnected) return;
  const rendered = read(tool);
  write(tool, draft);
  const { home, rendering, sent, submission } = draft;
  Object.assign(touch(tool), { home, rendering, sent, submission: submission === "saved" ? submission : undefined });
  if (rendering !== rendered.rendering && entered(read(tool)) !== entered(rendered)) offerToDiscard(tool, rendered);
  resumeCall(tool, draft);
  save(tool);
}

/**
 * The draft that a new rendering of a form is to get.
 * @param {FormTool} tool
 */
function dueFor(tool) {
  const here = draftHere(nameOf(tool));
  // What was saved is out of date once the server renders something else.
  if (here?.due === "history") return isSaved(here) && here.rendering !== renderingOf(tool.form) ? undefined : here;
  // A page with another form's errors stands in for the page that it was sent from.
  const showsErrors = postedForms().some(({ kept }) => kept);
  const isCarried = (/** @type {Draft} */ { form, due, home }) =>
    form === nameOf(tool) && due === "carried" && (home === address() || showsErrors);
  return tool.kept ? undefined : allDrafts().filter(isCarried).pop();
}

/** @param {FormTool} tool one whose form was rendered anew */
function adopt(tool) {
  const form = nameOf(tool);
  const due = dueFor(tool);
  const home = allDrafts().filter((draft) => draft.form === form && draft.submission === "pending").pop()?.home;
  amend((draft) => draft.form === form && draft.due, { due: undefined });
  // A form that is swapped in may have been given the typing already.
  const hasItsTyping = due?.due === "carried" && !due.call && hasUnsentTyping(tool.form);
  if (due && !hasItsTyping) return void restore(tool, due);
  keepHere(form);
  // A form that came back from the server has the visitor's values for its defaults.
  if (tool.kept) touch(tool).home = home ?? address();
  // Typing may come before this module does.
  else if (hasUnsentTyping(tool.form)) touch(tool);
}

/**
 * Notes that a tool's latest submission has succeeded.
 * @param {string} name
 */
function noteSaved(name) {
  const last = allDrafts().filter(({ tool, submission }) => tool === name && submission === "pending").pop();
  amend(({ form, sent }) => form === last?.form && sent, { submission: "saved", call: undefined });
  for (const tool of postedForms().filter((tool) => nameOf(tool) === last?.form)) {
    const origin = origins.get(tool.marker);
    if (origin?.sent) origin.submission = "saved";
  }
}

/**
 * Carries the other forms' unsent values to the page that a submission leads to.
 * @param {unknown} form the one that is submitted
 */
function carryOthers(form) {
  saveAll();
  for (const tool of postedForms()) {
    const draft = draftHere(nameOf(tool));
    if (draft) keepHere(draft.form, { ...draft, due: tool.form === form || isSaved(draft) ? undefined : "carried" });
  }
}

/** @param {SubmitEvent} event */
function onSubmit({ target }) {
  const tool = registry.forms.get(target);
  carryOthers(target);
  if (tool?.method !== "POST") return;
  all(".webmcp-restored", tool.form)[0]?.remove();
  Object.assign(touch(tool), { sent: entered(read(tool)), submission: "pending", id: idOf(tool.form) });
  save(tool);
}

/** @param {CustomEvent<{tool: string, result: Result}>} event */
function onFinished({ target, detail }) {
  if (statusOf(detail.result) === "ok") noteSaved(detail.tool);
  // A tool without a form is confirmed in a dialog.
  if (target === document) carryOthers(null);
  const tool = registry.forms.get(target);
  if (tool) save(tool);
}

/** @param {Event & {target: Control}} event */
function onChange(event) {
  const tool = registry.forms.get(event.target.form);
  // An agent's values count only while they wait for the visitor.
  if (tool?.method === "POST" && !fillEvents.has(event)) touch(tool);
}

/** @param {MouseEvent} event */
function onClick(event) {
  const { target } = event;
  const pressed = /** @type {Control | null} */ (target instanceof Element ? target.closest("a,button") : null);
  // The visitor has moved on, perhaps to have a form rendered afresh.
  if (pressed && !(pressed.form && pressed.type === "submit")) amend(({ due }) => due, { due: undefined });
  // A row's button may have gone with its row by now.
  const tool = postedForms().find(({ form }) => event.composedPath().includes(form));
  if (tool && pressed?.matches("button[name^=_]")) touch(tool);
}

/** @param {Event} event */
function onReset({ target, defaultPrevented }) {
  const tool = registry.forms.get(target);
  if (!tool || defaultPrevented) return;
  origins.delete(tool.marker);
  keepHere(nameOf(tool));
}

const returnToEntry = () => amend(({ entry }) => entry === currentEntry(), { due: "history" });

/** @param {PageTransitionEvent} event */
function onPageShow({ persisted }) {
  if (!persisted) return;
  refresh();
  amend(({ due }) => due, { due: undefined });
  for (const tool of postedForms()) {
    const [draft, origin] = [draftHere(nameOf(tool)), origins.get(tool.marker)];
    if (!draft || !origin) continue;
    origin.submission = draft.submission;
    resumeCall(tool, draft);
  }
}

/** The outcome that was last taken note of. @type {CallRecord | undefined} */
let noted;

function adoptNewForms() {
  refresh();
  if (onThisPage !== noted && onThisPage?.status === "ok") noteSaved(onThisPage.tool);
  noted = onThisPage;
  for (const tool of postedForms().filter(({ marker }) => !seen.has(marker))) {
    seen.add(tool.marker);
    adopt(tool);
  }
  saveAll();
}

const capture = { capture: true };
for (const type of ["input", "change"]) on(type, onChange, capture);
on("click", onClick, capture);
for (const type of ["input", "change", "click", "webmcp:cancelled"]) on(type, saveSoon, capture);
on("submit", onSubmit, capture);
on("reset", onReset);
on("webmcp:finished", onFinished);
on("pagehide", () => saveAll({ isLeaving: true }));
on("pageshow", onPageShow);
on("popstate", returnToEntry);
// Turbo has changed the forms in place.
on("turbo:morph", () => {
  for (const { marker } of postedForms()) origins.delete(marker);
  seen = new WeakSet();
  adoptNewForms();
});
// A library may bring a page back before `popstate` has reached this module.
onScan(() => setTimeout(adoptNewForms));

refresh();
if (cameByHistory()) returnToEntry();
