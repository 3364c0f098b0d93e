// How calls ended. A read's record lasts as long as its page, and a write's a few minutes more.

import { all, parse } from "./dom.js";
import { idOf } from "./ids.js";
import { emit } from "./page.js";
import { replaced, result, size, statusOf, textOf } from "./results.js";
import { descriptors, registry } from "./state.js";
import { currentOwner, isCurrent, pageOwner, stored } from "./storage.js";

const WRITE_LIFETIME = 5 * 60_000;
const KEPT_OUTCOMES = 5;

/** @type {Stored<StoredCall>} */
const lastWrite = stored("sessionStorage", "last_call");

/** The calls that waited for the visitor, oldest first. @type {Stored<StoredCall[]>} */
const storedWaits = stored("sessionStorage", "outcomes");

/** The same, since storage may be blocked. @type {StoredCall[]} */
let waits = [];

/** The latest call that was made on this page, or that led to it. @type {CallRecord | undefined} */
export let onThisPage;

/** @type {WeakSet<Result>} */
const reported = new WeakSet();

/**
 * Shortens a long outcome, to leave room for the rest of `get_page_context`.
 * @param {string} name
 * @param {Result} outcome
 * @param {Record<string, unknown> | undefined} annotations the tool's, if the page knows it
 * @param {number} room the bytes that its members may take
 * @returns {CallRecord}
 */
function recordOf(name, outcome, annotations, room) {
  const { text: whole, ...members } = outcome.structuredContent;
  const { status, reason, url } = members;
  const isLong = size(members) > room;
  const text = whole.replace(/^(.{300}).+/su, "$1…");
  return {
    tool: name,
    ...(isLong ? { status, reason, url } : members),
    text,
    ...(text !== whole && { truncated: true }),
    ...(isLong && { left_out: Object.keys(members).filter((name) => !["status", "reason", "url"].includes(name)) }),
    untrusted: annotations?.untrustedContentHint,
  };
}

/**
 * @param {CallRecord} record
 * @returns {StoredCall}
 */
function forStorage(record) {
  return { record, until: Date.now() + WRITE_LIFETIME, owner: pageOwner(), redirects: !!record.url };
}

/**
 * @param {string} name
 * @param {Result} outcome
 * @param {Record<string, unknown>} [annotations]
 */
function remember(name, outcome, annotations) {
  onThisPage = recordOf(name, outcome, annotations, 1000);
  lastWrite.set(annotations?.readOnlyHint ? undefined : forStorage(onThisPage));
}

/** @param {StoredCall} call */
const isRecent = (call) => call.until > Date.now();

/** @param {StoredCall[]} calls */
function keepWaits(calls) {
  waits = calls.slice(-KEPT_OUTCOMES);
  storedWaits.set(waits.length ? waits : undefined);
}

export function lastCall() {
  const write = lastWrite.get();
  return onThisPage ?? (write && isRecent(write) ? write.record : undefined);
}

/** How the last few calls ended that waited for the visitor. */
export const endedCalls = () => waits.filter(isRecent).map(({ record }) => record);

/**
 * Signing in or out changes the owner, and its outcome belongs on the page that it leads to.
 * @param {StoredCall | undefined} call
 * @returns {StoredCall | undefined}
 */
function carriedOver(call) {
  const stays = call && isRecent(call) && (isCurrent(call.owner) || call.redirects);
  return stays ? { ...call, owner: currentOwner(), redirects: false } : undefined;
}

/** After a navigation, drops the records that have expired or belong to another user. */
export function forgetLeftPage() {
  lastWrite.set(carriedOver(lastWrite.get()));
  keepWaits((storedWaits.get() ?? waits).flatMap((call) => carriedOver(call) ?? []));
  onThisPage = undefined;
}

/**
 * Reads an outcome as the server writes it for a submission that the runtime did not send.
 * @param {string | null} json
 */
function parseOutcome(json) {
  const { name, status, text = "", "@context": _context, "@type": _type, ...members } = parse(json) ?? {};
  return status ? { name, outcome: result(status, text, members) } : undefined;
}

/** Records, once, the outcome that the server has put in the page. */
export function readOutcome() {
  for (const script of all("script[data-webmcp-outcome]")) {
    script.removeAttribute("data-webmcp-outcome");
    const found = parseOutcome(script.textContent);
    if (!found) continue;
    const tool =
      registry.byName.get(found.name) ?? [...descriptors.values()].find(({ name }) => name === found.name);
    remember(found.name, found.outcome, tool?.annotations);
    // This is the page that the submission led to.
    const write = lastWrite.get();
    if (write) lastWrite.set({ ...write, redirects: false });
  }
}

/**
 * Tells the page and later agents how a call stands, once for each result.
 * @param {Tool} tool
 * @param {Result} outcome
 */
export function report(tool, outcome) {
  if (reported.has(outcome)) return;
  reported.add(outcome);
  remember(tool.name, outcome, tool.annotations);
  if (statusOf(outcome) === "awaiting_user") return;
  emit(statusOf(outcome) === "cancelled" ? "cancelled" : "finished", tool, outcome);
}

/**
 * Like `report`, for a call that waited for the visitor. Later calls do not overwrite how it ended.
 * @param {Tool} tool
 * @param {Result} outcome
 */
export function reportWaited(tool, outcome) {
  // The call that replaced this one has the outcome that counts.
  const counts = textOf(outcome) !== textOf(replaced());
  const call = forStorage(recordOf(tool.name, outcome, tool.annotations, 300));
  if (counts) keepWaits([...waits, { ...call, id: tool.form && idOf(tool.form) }]);
  report(tool, outcome);
}

/**
 * Removes the record that a form's call was cancelled, because the form waits for the visitor again.
 * @param {HTMLFormElement} form
 */
export function retractCancellation(form) {
  keepWaits(waits.filter(({ id, record }) => id !== idOf(form) || record.status !== "cancelled"));
}
