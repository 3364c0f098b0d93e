// Has htmx send a form's calls, so that its attributes and the app's listeners work as for a click.

import { fillEvents } from "../controls.js";
import { on, pathOf, pause } from "../dom.js";
import { idOf } from "../ids.js";
import { stateOf } from "../marks.js";
import { load } from "../modules.js";
import { timeout } from "../page.js";
import { current } from "../registry.js";
import { callHeaders, dryRunUrl, checkCanSend } from "../request.js";
import { cancelled, failed } from "../results.js";
import { registry } from "../state.js";
import { filledTool } from "../waiting.js";
import { listen } from "./htmx/versions.js";
import { watchCall, watchConfirmation, watchPerson } from "./htmx/watchers.js";

/** @import { Outgoing, Watcher } from "./htmx/versions.js" */

/**
 * @typedef {object} Job What the runtime wants of one request.
 * @property {(request: Outgoing) => boolean} configure false drops the request
 * @property {(request: Outgoing, abort: () => void) => Watcher | undefined} [start] a dry run has none
 * @property {Event} [question] htmx 2's event before it asks the visitor
 */

const VERBS = "[hx-get],[hx-post],[hx-action],[data-hx-get],[data-hx-post],[data-hx-action]";

/** By the event that the runtime gave htmx as the trigger, and then by request. @type {WeakMap<object, Job>} */
const jobs = new WeakMap();

/** The last request in line, by form id. htmx drops those that pile up. @type {Map<unknown, Promise<unknown>>} */
const queues = new Map();

/** Requests that filling has set off, such as for another field's choices. @type {Set<Promise<unknown>>} */
const reactions = new Set();

const majorVersion = () => parseInt(htmx.version);

/** @param {HTMLFormElement} form */
function isHtmxForm(form) {
  // htmx 2 looks at swapped content only after a delay.
  htmx.process(form);
  return Element.prototype.matches.call(form, VERBS) || !!(form["htmx-internal-data"] ?? form._htmx)?.boosted;
}

/**
 * Whether htmx sends this form's calls. Another version than these would send the form in place of the arguments.
 * @param {HTMLFormElement} [form]
 */
export const drives = (form) => !!form && [2, 4].includes(majorVersion()) && isHtmxForm(form);

/**
 * Shows `hx-confirm` for a version of htmx that cannot send the call.
 * @param {HTMLFormElement} form
 */
export function agrees(form) {
  const asker = isHtmxForm(form) && form.closest("[hx-confirm],[data-hx-confirm]");
  return !asker || confirm(asker.getAttribute("hx-confirm") ?? `${asker.getAttribute("data-hx-confirm")}`);
}

export const reactionsEnded = () => Promise.race([Promise.all(reactions), pause(timeout())]);

/**
 * What htmx adds to the form's own values, from `hx-vals` and `hx-include`.
 * @param {FormData} body
 * @param {HTMLFormElement} form
 */
function extras(body, form) {
  const own = new FormData(form);
  const added = [...body].filter(
    ([name, value]) => typeof value === "string" && !own.getAll(name).includes(value),
  );
  return /** @type {Pairs} */ (added);
}

/**
 * @param {FormTool} tool
 * @param {{source: Element, url: string}} request
 * @param {Job} job
 * @returns {Promise<unknown>}
 */
function issue({ form, method }, { source, url }, job) {
  const event = new Event("webmcp");
  jobs.set(event, job);
  // The arguments are not in the form yet, so the browser's validation would judge the wrong values.
  const hadNoValidate = form.hasAttribute("novalidate");
  form.toggleAttribute("novalidate", true);
  const finished = htmx.ajax(method, url, { source, event, ...(source !== form && { target: form }) });
  form.toggleAttribute("novalidate", hadNoValidate);
  return Promise.resolve(finished).catch(() => {});
}

/**
 * The headers and values that htmx would add, for a dry run. htmx prepares a request and does not send it,
 * because indicators and after-request handlers are for the real call.
 * @param {FormTool} tool
 */
export async function additions(tool) {
  const added = { headers: /** @type {Record<string, string>} */ ({}), fields: /** @type {Pairs} */ ([]) };
  // htmx 2 would queue behind the form's own request. The marker inherits from the form there.
  const source = majorVersion() === 2 ? tool.marker : tool.form;
  /** @param {Outgoing} request */
  const configure = ({ headers, body }) => {
    const sent = Object.entries(headers).filter(
      ([name, value]) => value !== null && !/^content-type$/i.test(name),
    );
    added.headers = Object.fromEntries(sent);
    added.fields = extras(body, tool.form);
    return false;
  };
  await issue(tool, { source, url: dryRunUrl(tool.url) }, { configure });
  return added;
}

/**
 * @param {Sending & {tool: FormTool}} sending
 * @param {Pairs} fields
 * @param {Accept} accept
 * @returns {Promise<Answer>}
 */
function sendNow(sending, fields, accept) {
  const { tool, signal } = sending;
  return new Promise((done) => {
    /** @type {"waiting" | "sent" | "dropped"} */
    let stage = "waiting";
    const drop = () => {
      if (stage !== "waiting") return;
      stage = "dropped";
      done({ result: cancelled() });
    };
    /** @type {Job} */
    const job = {
      configure({ body, headers, skipValidation }) {
        const pairs = [...extras(body, tool.form), ...fields];
        for (const name of [...body.keys()]) body.delete(name);
        for (const [name, value] of pairs) body.append(name, value);
        Object.assign(headers, callHeaders(sending));
        skipValidation?.();
        return true;
      },
      start(request, abort) {
        if (stage !== "waiting") return undefined;
        stage = "sent";
        return watchCall(request, { sending, accept, abort, done });
      },
    };
    signal?.addEventListener("abort", drop);
    setTimeout(drop, timeout(tool));
    // If the app asks in a dialog of its own, htmx 2 returns at once and never reports that the visitor declined.
    issue(tool, { source: tool.form, url: tool.url }, job).then(
      () => job.question?.defaultPrevented || drop(),
    );
  });
}

/**
 * Sends an agent's call, after the form's earlier requests.
 * @param {Sending} sending
 * @param {Pairs} fields
 * @param {Accept} accept
 * @returns {Promise<Answer>}
 */
export function send(sending, fields, accept) {
  const id = sending.tool.form?.getAttribute("id");
  const answer = Promise.resolve(queues.get(id)).then(async () => {
    const tool = /** @type {FormTool | undefined} */ (current(sending.tool));
    if (!tool || !drives(tool.form)) return { result: failed("not_found") };
    return (await checkCanSend(sending)) ?? sendNow({ ...sending, tool }, fields, accept);
  });
  queues.set(id, answer);
  return answer;
}

/** @param {Outgoing} request */
const formOf = ({ element }) =>
  /** @type {HTMLFormElement | null} */ (Element.prototype.closest.call(element, "form"));

/**
 * The form that a request submits. A control in it may also ask another route for something.
 * @param {Outgoing} request
 */
function submittedForm(request) {
  const form = formOf(request) ?? undefined;
  const tool = registry.forms.get(form);
  if (!tool) return request.method === "GET" ? undefined : form;
  const isOwnRoute = request.method === tool.method && pathOf(request.path) === pathOf(tool.url);
  return isOwnRoute ? form : undefined;
}

/**
 * The job for a request that the visitor set off, if it submits a form that an agent filled.
 * @param {Outgoing} request
 * @returns {Job | undefined}
 */
function confirmation(request) {
  const tool = filledTool(submittedForm(request));
  if (!tool || !drives(tool.form) || ["_add", "_remove", "_up", "_down"].some((name) => request.body.has(name)))
    return undefined;
  const isSending = () => stateOf(tool.form) === "sending";
  return {
    configure({ headers }) {
      Object.assign(headers, callHeaders({ tool, confirmed: true, id: idOf(tool.form) }));
      return !isSending();
    },
    start: () => (isSending() ? undefined : watchConfirmation(request, tool)),
  };
}

/** @param {Outgoing} request */
const isReaction = ({ trigger }) => !!trigger && fillEvents.has(trigger);

/** @param {Outgoing} request */
function configure(request) {
  // Filling may make the page fetch something, but never submit or write.
  if (isReaction(request))
    return request.method === "GET" && request.element !== formOf(request) && !submittedForm(request);
  const job = (request.trigger && jobs.get(request.trigger)) ?? confirmation(request);
  if (job) jobs.set(request, job);
  return job?.configure(request) ?? true;
}

/**
 * @param {Outgoing} request
 * @param {() => void} abort
 * @returns {Watcher | undefined}
 */
function start(request, abort) {
  const job = jobs.get(request);
  if (job) return job.start?.(request, abort);

  const form = submittedForm(request);
  const watcher = watchPerson(request, form);
  let release = () => {};
  const ended = new Promise((resolve) => (release = () => resolve(undefined)));
  if (isReaction(request)) reactions.add(ended);
  if (form) {
    const id = form.getAttribute("id");
    queues.set(
      id,
      Promise.resolve(queues.get(id)).then(() => ended),
    );
  }
  return {
    ...watcher,
    end(ending) {
      watcher.end(ending);
      reactions.delete(ended);
      release();
    },
  };
}

/**
 * htmx 2 shows `hx-confirm` before it prepares a request, and so also for those that will be dropped.
 * @param {any} event
 */
function onQuestion(event) {
  const { triggeringEvent, issueRequest } = event.detail;
  const job = jobs.get(triggeringEvent);
  if (job?.start) job.question = event;
  else if (job || fillEvents.has(triggeringEvent)) {
    event.preventDefault();
    event.stopImmediatePropagation();
    issueRequest(true);
  }
}

load("submission");
on("htmx:confirm", onQuestion, { capture: true });
listen({ configure, start });
