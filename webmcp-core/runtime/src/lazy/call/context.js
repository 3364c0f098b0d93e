// `get_page_context`, and the list of other pages that it has.

import { controls, valuesOf } from "../../controls.js";
import { parse } from "../../dom.js";
import { endedCalls, lastCall } from "../../outcomes.js";
import { page, t, timeout } from "../../page.js";
import { reasonFor } from "../../request.js";
import { failed, result, size } from "../../results.js";
import { lazy, registry, waiting } from "../../state.js";
import { fits, withFewerItems } from "./fit.js";

/** The list is a small part of a context or an error, so those do not wait long for it. */
const TIME_FOR_LIST = 3000;

/**
 * The site's other pages. Only the server knows which of them, and of their tools, admit this visitor.
 * @param {{open?: string, signal?: AbortSignal}} [options] `open` is an address to look up
 * @returns {Promise<OtherPages>}
 */
export async function askForPages({ open, signal } = {}) {
  const { ask, path = "" } = page();
  if (!ask) return { pages: [] };

  const isList = open === undefined;
  const query = `from=${encodeURIComponent(path)}${isList ? "" : `&open=${encodeURIComponent(open)}`}`;
  const limit = AbortSignal.timeout(isList ? Math.min(timeout(), TIME_FOR_LIST) : timeout());
  try {
    const response = await fetch(`${ask}?${query}`, {
      mode: "same-origin",
      redirect: "manual",
      signal: AbortSignal.any(signal ? [signal, limit] : [limit]),
    });
    if (response.ok) return parse(await response.text()) ?? { failure: failed("server_error") };
    return { failure: failed(reasonFor(response.status)) };
  } catch {
    return { failure: failed(limit.aborted ? "timeout" : "network") };
  }
}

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

const beingSent = () => t("The visitor has confirmed it, and it is being sent. Look again in a moment.");

/** @param {WaitingCall} call */
function standing({ tool, stage }) {
  if (stage !== "awaiting") return { tool: tool.name, status: "sending", text: beingSent() };
  return { tool: tool.name, status: "awaiting_user", text: t("The visitor has not confirmed it yet.") };
}

function currentLastCall() {
  const last = lastCall();
  const stage = last?.status === "awaiting_user" ? waiting.get(last.tool)?.stage : undefined;
  if (!last || !stage || stage === "awaiting") return last;
  return { tool: last.tool, status: last.status, sending: true, text: beingSent() };
}

/**
 * How a tool's latest call stands, as a result of its own.
 * @param {string} name
 */
export function outcomeOf(name) {
  const call = waiting.get(name);
  if (call) return result("awaiting_user", standing(call).text);
  const record = [lastCall(), ...endedCalls().reverse()].find((record) => record?.tool === name);
  if (!record) {
    const text = t("This tab remembers no call of that tool. If there was one, check the page before repeating it.");
    return result("unknown", text, { reason: "not_found" });
  }
  const { tool: _tool, status, text, ...members } = record;
  return result(/** @type {Status} */ (status), text, members);
}

/** @returns {Promise<Record<string, unknown>>} */
async function gather() {
  const { pages = [], more_pages, failure } = await askForPages();
  const live = await lazy.script?.contextValues();
  const { route, description, state, untrusted } = page();
  // Of a list's repeated forms, only one that waits is of interest.
  const tools = [...registry.byName.values()].map((tool) => waiting.get(tool.name)?.tool ?? tool);
  const outcomes = [...endedCalls(), ...[...waiting.values()].map(standing)];
  const context = {
    path: location.pathname,
    route,
    title: document.title,
    description,
    tools: [...registry.byName.keys()],
    pending: [...waiting.keys(), ...(lazy.native?.filledByBrowser ?? [])],
    outcomes: outcomes.length ? outcomes : undefined,
    last_call: currentLastCall(),
    forms: /** @type {FormTool[]} */ (tools.filter((tool) => tool.form)).map(progress),
    untrusted,
    state,
    live,
    pages,
    more_pages: failure ? true : more_pages,
  };
  return JSON.parse(JSON.stringify(context));
}

/**
 * Some hosts read only the text and some only `structuredContent`, so each has the object, once.
 * @param {Record<string, unknown>} context
 * @param {{truncated?: boolean, omitted?: Omitted, left_out?: string[]}} [cuts]
 */
function asResult(context, cuts) {
  const data = { ...context, ...cuts };
  const made = result("ok", t("This is the page's context."), { data, ...cuts });
  made.content[0].text = JSON.stringify(data);
  return made;
}

/**
 * @param {Record<string, unknown>} context
 * @param {string[]} leftOut the members to do without
 * @param {RegExp} cuttable the paths of the lists that may lose items
 */
function shortened(context, leftOut, cuttable) {
  const kept = Object.fromEntries(Object.entries(context).filter(([name]) => !leftOut.includes(name)));
  /** @type {(data: Record<string, unknown>, omitted: Omitted) => Result} */
  const make = (data, omitted) =>
    asResult(data, {
      truncated: true,
      ...(Object.keys(omitted).length && { omitted }),
      ...(leftOut.length && { left_out: leftOut }),
    });
  return withFewerItems(kept, make, (path) => cuttable.test(path));
}

/** If it is too long, the application's data is cut first, so that an agent always gets the list of pages. */
export async function pageContext() {
  const context = await gather();
  const whole = asResult(context);
  if (fits(whole)) return whole;

  const bulky = ["state", "live", "forms", "description", "last_call"].filter((name) => name in context);
  bulky.sort((first, second) => size(context[second]) - size(context[first]));
  for (let count = 0; count <= bulky.length; count++) {
    const made = shortened(context, bulky.slice(0, count), /^data\.(state|live)\b/);
    if (made) return made;
  }
  return shortened(context, bulky, /^data\.pages\b/) ?? shortened(context, bulky, /./) ?? whole;
}
