// The record of the last call. A read's lasts as long as its page, and a write's a few minutes more.

import { all, parse } from "./dom.js";
import { emit, page } from "./page.js";
import { result, size, statusOf, textOf } from "./results.js";
import { descriptors, registry } from "./state.js";
import { stored } from "./storage.js";

const WRITE_LIFETIME = 5 * 60_000;

/** @type {Stored<StoredCall>} */
const lastWrite = stored("sessionStorage", "last_call");

/** @type {CallRecord | undefined} */
let onThisPage;

/** @type {WeakSet<Result>} */
const reported = new WeakSet();

/**
 * @param {string} name
 * @param {Result} outcome
 * @param {Record<string, unknown>} [annotations] the tool's, if the page knows it
 */
function remember(name, outcome, annotations) {
  const members = outcome.structuredContent;
  onThisPage = {
    tool: name,
    // A long outcome would crowd the rest out of the context.
    ...(size(members) < 1000 ? members : { status: members.status, truncated: true }),
    text: textOf(outcome).replace(/^(.{500}).+/su, "$1…"),
    untrusted: annotations?.untrustedContentHint,
  };
  if (annotations?.readOnlyHint) return lastWrite.set(undefined);
  const until = Date.now() + WRITE_LIFETIME;
  lastWrite.set({ record: onThisPage, until, visitor: page().visitor, redirects: !!members.url });
}

function recentWrite() {
  const write = lastWrite.get();
  return write && write.until > Date.now() ? write : undefined;
}

export const lastCall = () => onThisPage ?? recentWrite()?.record;

/** Forgets what must not outlive the page that has just been left. */
export function turnPage() {
  const { visitor } = page();
  const write = recentWrite();
  // Signing in or out changes the visitor, and its outcome belongs on the page that it leads to.
  const stays = write && (write.visitor === visitor || write.redirects);
  lastWrite.set(stays ? { ...write, visitor, redirects: false } : undefined);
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
      registry.live.get(found.name) ?? [...descriptors.values()].find(({ name }) => name === found.name);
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
