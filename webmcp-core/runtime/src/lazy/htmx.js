// Has htmx 2 or 4 send a form's calls, so that its attributes and the app's listeners work as for a click.

import { callHeaders, cancelled, failure, filledTool, hooks, judge, on, renewId } from "../runtime.js";
import { send, showState, stateOf, submitted, takeTurn, timeout, tools, unsent } from "../runtime.js";

/**
 * A request of htmx's, in the same shape for both versions.
 * @typedef {object} Outgoing
 * @property {Element} element
 * @property {Event | undefined} trigger
 * @property {string} path
 * @property {Record<string, string>} headers
 * @property {FormData} body
 */

/**
 * What the runtime wants of a request that it started, found by the event that it passed as the trigger.
 * @typedef {object} Job
 * @property {(request: Outgoing) => boolean} configure false drops the request
 * @property {() => Watcher | undefined} [start] nothing drops the request
 * @property {Event} [confirmation]
 */

/**
 * @typedef {object} Watcher
 * @property {boolean} write
 * @property {AbortSignal} [signal]
 * @property {Accept} accept
 * @property {(answer: Answer) => void} done
 */

/** @type {WeakMap<Event, Job>} */
const jobs = new WeakMap();

/** The last request in line, by form id. @type {Map<string | null, Promise<unknown>>} */
const queues = new Map();

const VERBS = "[hx-get],[hx-post],[hx-action],[data-hx-get],[data-hx-post],[data-hx-action]";

const isVersion2 = () => htmx.version.startsWith("2");

/** @param {Tool} tool */
const isWrite = (tool) => !tool.annotations.readOnlyHint;

/** @param {Tool} tool */
function drives({ form }) {
  if (!form) return false;
  // htmx 2 looks at swapped content only after a delay.
  htmx.process(form);
  return Element.prototype.matches.call(form, VERBS) || !!(form["htmx-internal-data"] ?? form._htmx)?.boosted;
}

/**
 * What htmx adds to the form's own values, from `hx-vals` and `hx-include`.
 * @param {FormData} body
 * @param {HTMLFormElement} form
 */
function extras(body, form) {
  const own = new FormData(form);
  return /** @type {Pairs} */ (
    [...body].filter(([name, value]) => typeof value === "string" && !own.getAll(name).includes(value))
  );
}

/**
 * @param {FormTool} tool
 * @param {Element} source
 * @param {string} url
 * @param {Job} job
 * @returns {Promise<unknown>}
 */
function issue({ form, method }, source, url, job) {
  const event = new Event("webmcp");
  jobs.set(event, job);
  // The arguments are not in the form yet, so the browser's validation would judge the wrong values.
  const validates = !form.hasAttribute("novalidate");
  form.toggleAttribute("novalidate", true);
  const finished = htmx.ajax(
    method,
    url,
    source === form ? { source, event } : { source, event, target: form },
  );
  form.toggleAttribute("novalidate", !validates);
  return Promise.resolve(finished).catch(() => {});
}

/**
 * A dry run with the headers and values that htmx would add. htmx prepares it and does not send it, because
 * indicators and after-request handlers are for the real call.
 * @param {Tool} tool
 * @param {Pairs} fields
 * @param {AbortSignal} [signal]
 */
async function check(tool, fields, signal) {
  const { form, marker, url } = /** @type {FormTool} */ (tool);
  /** @type {Record<string, string>} */
  const headers = {};
  /** @type {Pairs} */
  let added = [];
  // htmx 2 would queue behind the form's own request. The marker inherits from the form there.
  await issue({ ...tool, form }, isVersion2() ? marker : form, url.replace(/\/?$/, "/_check"), {
    configure(request) {
      for (const [name, value] of Object.entries(request.headers)) {
        if (value !== null && !/^content-type$/i.test(name)) headers[name] = value;
      }
      added = extras(request.body, form);
      return false;
    },
  });
  return send(tool, [...added, ...fields], signal, headers);
}

/**
 * @param {FormTool} tool
 * @param {Pairs} fields
 * @param {Accept} accept
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
const sendNow = (tool, fields, accept, signal) =>
  new Promise((done) => {
    /** @type {"waiting" | "sent" | "dropped"} */
    let stage = "waiting";
    const drop = () => {
      if (stage !== "waiting") return;
      stage = "dropped";
      done({ result: cancelled() });
    };
    /** @type {Job} */
    const job = {
      configure({ body, headers }) {
        const all = [...extras(body, tool.form), ...fields];
        for (const name of [...body.keys()]) body.delete(name);
        for (const [name, value] of all) body.append(name, value);
        Object.assign(headers, callHeaders(tool, isWrite(tool)));
        return true;
      },
      start() {
        if (stage !== "waiting") return undefined;
        stage = "sent";
        return {
          write: isWrite(tool),
          signal,
          accept: (answer) => accept(answer) && (!answer.result.isError || answer.show || answer.redirect),
          done,
        };
      },
    };
    signal?.addEventListener("abort", drop);
    setTimeout(drop, timeout());
    // If the app asks in a dialog of its own, htmx 2 returns at once and never tells of a refusal.
    issue(tool, tool.form, tool.url, job).then(() => job.confirmation?.defaultPrevented || drop());
  });

/**
 * Sends an agent's call. Calls wait their turn here, because htmx drops those that pile up.
 * @param {Tool} tool
 * @param {Pairs} fields
 * @param {Accept} accept
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
function enqueue(tool, fields, accept, signal) {
  const id = tool.form?.getAttribute("id") ?? null;
  const answer = Promise.resolve(queues.get(id)).then(() => {
    // The answer before this one may have replaced the form.
    const current = tools.find(({ name, row }) => name === tool.name && row?.key === tool.row?.key);
    if (!current || !drives(current)) return { result: failure("not_found") };
    return unsent(signal) ?? sendNow(/** @type {FormTool} */ (current), fields, accept, signal);
  });
  queues.set(id, answer);
  return answer;
}

/**
 * The job for a request that the visitor set off, if it submits a form that an agent filled.
 * @param {Outgoing} request
 * @returns {Job | undefined}
 */
function visitorsJob({ element, path, body }) {
  const tool = filledTool(Element.prototype.closest.call(element, "form"));
  /** @param {string} url */
  const pathOf = (url) => new URL(url, location.href).pathname;
  if (!tool || pathOf(path) !== pathOf(tool.url) || body.has("_add") || body.has("_remove")) return undefined;
  const write = isWrite(tool);
  return {
    configure({ headers }) {
      Object.assign(headers, callHeaders(tool, write, body.get("_id")));
      return stateOf(tool.form ?? null) !== "sending";
    },
    start() {
      const claim = takeTurn();
      /** @type {Accept} */
      const accept = (answer) => {
        showState(answer, claim);
        return true;
      };
      return { write, accept, done: submitted(tool) };
    },
  };
}

/** Each request's job, by htmx's own object for the request. @type {WeakMap<object, Job>} */
const configured = new WeakMap();

/**
 * @param {Event} event
 * @param {object} key
 * @param {Outgoing} request
 */
function configure(event, key, request) {
  const { trigger } = request;
  const job = (trigger && jobs.get(trigger)) || visitorsJob(request);
  if (job) configured.set(key, job);
  if (trigger?.fromFilling || job?.configure(request) === false) event.preventDefault();
}

/**
 * Follows a request from when it is sent.
 * @param {Event} event
 * @param {object} key
 * @param {() => void} abort
 * @returns {{hear(status: number, header: (name: string) => string | null, body: string): unknown, end(): void}}
 */
function follow(event, key, abort) {
  const form = Element.prototype.closest.call(event.target, "form");
  const job = configured.get(key);
  const watcher = event.defaultPrevented ? undefined : job?.start?.();
  if (job && !watcher) event.preventDefault();

  /** @type {Answer | undefined} */
  let answer;
  let heard = false;
  let reason = "network";
  const claim = takeTurn();
  /** @param {string} why */
  const stop = (why) => {
    reason = why;
    if (!heard) abort();
  };
  const timer = watcher && setTimeout(stop, timeout(), "timeout");
  watcher?.signal?.addEventListener("abort", () => stop("aborted"));

  /** @type {(value?: unknown) => void} */
  let release = () => {};
  if (form && !job && !event.defaultPrevented) {
    const id = form.getAttribute("id");
    queues.set(
      id,
      Promise.all([queues.get(id), new Promise((resolve) => (release = resolve))]).then(() => {}),
    );
  }

  return {
    hear(status, header, body) {
      heard = true;
      // The form may stay, and its next submission is a new one.
      if (form && !watcher && status < 500) renewId(form);
      if (!watcher) return (showState(judge(status, header, body, false), claim), true);
      answer = judge(header("HX-Redirect") ? 0 : status, header, body, watcher.write);
      return watcher.accept(answer);
    },
    end() {
      clearTimeout(timer);
      release();
      // htmx may have pushed the address of the call, which a reload or a shared link should not have.
      if (answer?.url && new URLSearchParams(location.search).has("_args")) {
        history.replaceState(history.state, "", answer.url);
      }
      watcher?.done(answer ?? { result: failure(reason, watcher.write) });
    },
  };
}

hooks.checkByHtmx = (tool, fields, signal) => (drives(tool) ? check(tool, fields, signal) : undefined);
hooks.sendByHtmx = (tool, fields, signal, accept) =>
  drives(tool) ? enqueue(tool, fields, accept, signal) : undefined;

// htmx 2. Listeners on the window run after the app's.

on(
  "htmx:confirm",
  (event) => {
    const { triggeringEvent, issueRequest } = event.detail;
    const job = jobs.get(triggeringEvent);
    if (job?.start) {
      job.confirmation = event;
    } else if (job || triggeringEvent?.fromFilling) {
      event.preventDefault();
      event.stopImmediatePropagation();
      if (job) issueRequest(true);
    }
  },
  true,
);

on("htmx:configRequest", (event) => {
  const { elt: element, triggeringEvent: trigger, path, headers, formData: body, errors } = event.detail;
  if (!body) return;
  if (jobs.has(trigger)) errors.length = 0;
  configure(event, body, { element, trigger, path, headers, body });
});

on("htmx:beforeRequest", (event) => {
  const { xhr, requestConfig, pathInfo } = event.detail;
  if (!xhr) return;
  const { hear, end } = follow(event, requestConfig.formData, () => xhr.abort());
  if (event.defaultPrevented) return end();
  const { target } = event;
  /** @param {any} loaded */
  const onLoad = (loaded) => {
    if (loaded.detail.xhr !== xhr) return;
    const redirected =
      new URL(xhr.responseURL).pathname !== new URL(pathInfo.finalRequestPath, location.href).pathname;
    const headers = `\n${xhr.getAllResponseHeaders()}`;
    /** @param {string} name */
    const header = (name) =>
      headers.includes(`\n${name.toLowerCase()}:`) ? xhr.getResponseHeader(name) : null;
    if (!hear(redirected ? 0 : xhr.status, header, xhr.responseText)) loaded.preventDefault();
  };
  target.addEventListener("htmx:beforeOnLoad", onLoad);
  xhr.addEventListener("loadend", () => {
    target.removeEventListener("htmx:beforeOnLoad", onLoad);
    end();
  });
});

// htmx 4.

/** @type {WeakMap<object, () => void>} */
const endings = new WeakMap();

on("htmx:config:request", (event) => {
  const { ctx } = event.detail;
  if (!ctx) return;
  const { action: path, headers, body } = ctx.request;
  configure(event, ctx, { element: ctx.sourceElement, trigger: ctx.sourceEvent, path, headers, body });
});

on("htmx:before:request", (event) => {
  const { ctx } = event.detail;
  if (!ctx) return;
  const { hear, end } = follow(event, ctx, () => ctx.request.abort());
  endings.set(ctx, end);
  const original = ctx.fetch;
  ctx.fetch = async (/** @type {unknown[]} */ ...request) => {
    /** @type {Response} */
    const response = await original(...request);
    // Other responses may be streams, which must not be read to their end here.
    const read = configured.has(ctx) || response.headers.has("Webmcp-Answer");
    const body = read ? await response.clone().text() : "";
    if (hear(response.redirected ? 0 : response.status, (name) => response.headers.get(name), body))
      return response;
    // The one error that htmx takes in silence.
    throw new DOMException("Not shown", "AbortError");
  };
});

on("htmx:finally:request", ({ detail }) => endings.get(detail.ctx)?.(), true);
