// Gives the requests of htmx 2 and htmx 4 one shape. Listeners on the window run after the app's.

import { on, pause } from "../../dom.js";
import { timeout } from "../../page.js";
import { readReply } from "../../request.js";

/**
 * @typedef {object} Outgoing A request that htmx is preparing.
 * @property {Element} element
 * @property {Element} target where the answer would go
 * @property {Event | undefined} trigger
 * @property {string} method
 * @property {string} path
 * @property {Record<string, string>} headers
 * @property {FormData} body
 * @property {() => void} [skipValidation]
 */

/**
 * @typedef {object} Watcher Follows one request from when it is sent.
 * @property {boolean} readsAll whether it needs the body of a response that is not the router's
 * @property {(reply: Reply) => string | undefined} hear gives the markup to swap in, or nothing for no swap
 * @property {(isRetargeted: boolean) => boolean} [willSwap] false prevents the swap, but not htmx's events
 * @property {(ending: Ending) => void} end
 */

/**
 * @typedef {object} Ending
 * @property {boolean} isAborted by the page, and not by a time-out
 * @property {Promise<unknown>} swapped settles once the answer is in the page
 */

/**
 * @typedef {object} Handlers
 * @property {(request: Outgoing) => boolean} configure false drops the request
 * @property {(request: Outgoing, abort: () => void) => Watcher | undefined} start nothing drops the request
 */

/** By htmx's own object for the request. @type {WeakMap<object, Outgoing>} */
const requests = new WeakMap();

/** By the same. @type {WeakMap<object, Watcher>} */
const watchers = new WeakMap();

/**
 * Chromium logs an error for a header that a response from another origin does not expose.
 * @param {XMLHttpRequest} xhr
 * @param {string} name
 */
function headerOf(xhr, name) {
  const isExposed = `\n${xhr.getAllResponseHeaders()}`.includes(`\n${name.toLowerCase()}:`);
  return isExposed ? xhr.getResponseHeader(name) : null;
}

/**
 * @param {XMLHttpRequest} xhr
 * @param {string} path
 * @returns {Reply}
 */
function replyOf(xhr, path) {
  const wasRedirected = new URL(xhr.responseURL).pathname !== new URL(path, location.href).pathname;
  const header = (/** @type {string} */ name) => headerOf(xhr, name);
  const blob = header("Webmcp-Result") ? xhr.response : undefined;
  return {
    status: wasRedirected ? 0 : xhr.status,
    header,
    text: xhr.responseType ? "" : xhr.responseText,
    blob,
    redirectedTo: wasRedirected ? xhr.responseURL : undefined,
  };
}

/**
 * htmx 2 ends a request before a swap that has a delay or a transition.
 * @param {Element} target
 */
async function swapOf(target) {
  const deadline = Date.now() + timeout();
  const isDue = () => target.isConnected && target.classList.contains(htmx.config.swappingClass);
  while (isDue() && Date.now() < deadline) await pause(20);
}

/**
 * htmx 1 has the same events, but no `formData`.
 * @param {Handlers} handlers
 */
function listenToVersion2({ configure, start }) {
  on("htmx:configRequest", (event) => {
    const {
      elt: element,
      target,
      triggeringEvent: trigger,
      verb,
      path,
      headers,
      formData,
      errors,
    } = event.detail;
    const body = formData ?? new FormData();
    const skipValidation = () => errors.splice(0);
    const request = {
      element,
      target,
      trigger,
      method: verb.toUpperCase(),
      path,
      headers,
      body,
      skipValidation,
    };
    requests.set(event.detail, request);
    if (!configure(request)) event.preventDefault();
  });

  on("htmx:beforeRequest", (event) => {
    const { xhr, requestConfig, pathInfo } = event.detail;
    const request = requests.get(requestConfig);
    if (!request || event.defaultPrevented) return;
    const watcher = start(request, () => xhr.abort());
    if (!watcher) return event.preventDefault();
    watchers.set(requestConfig, watcher);
    let isAborted = false;
    xhr.addEventListener("abort", () => (isAborted = true));

    /** @param {any} loaded */
    const onLoad = (loaded) => {
      if (loaded.detail.xhr !== xhr) return;
      const reply = replyOf(xhr, pathInfo.finalRequestPath);
      const markup = watcher.hear(reply);
      if (markup === undefined) return loaded.preventDefault();
      if (markup === reply.text) return;
      for (const name of ["response", "responseText"]) Object.defineProperty(xhr, name, { value: markup });
    };
    xhr.addEventListener("readystatechange", () => {
      if (xhr.readyState === xhr.HEADERS_RECEIVED && headerOf(xhr, "Webmcp-Result"))
        xhr.responseType = "blob";
    });
    // The element may have left the document by then, so the window would not hear of it.
    request.element.addEventListener("htmx:beforeOnLoad", onLoad);
    xhr.addEventListener("loadend", () => {
      request.element.removeEventListener("htmx:beforeOnLoad", onLoad);
      watcher.end({ isAborted, swapped: swapOf(request.target) });
    });
  });

  on("htmx:beforeSwap", ({ detail }) => {
    const isRetargeted = detail.target !== requests.get(detail.requestConfig)?.target;
    if (watchers.get(detail.requestConfig)?.willSwap?.(isRetargeted) === false)
      Object.assign(detail, { shouldSwap: false, isError: true });
  });
}

/**
 * @param {Response} response
 * @param {Watcher} watcher
 */
async function intercept(response, watcher) {
  // Other responses may be streams, which must not be read to their end here.
  const isRead = watcher.readsAll || response.headers.has("Webmcp-Answer");
  const header = (/** @type {string} */ name) => response.headers.get(name);
  const reply = isRead ? await readReply(response.clone()) : { status: response.status, header, text: "" };
  const markup = watcher.hear({ ...reply, redirectedTo: response.redirected ? response.url : undefined });
  // The one error that htmx does not log.
  if (markup === undefined) throw new DOMException("Not shown", "AbortError");
  if (markup === reply.text) return response;
  return Object.defineProperty(response, "text", { value: async () => markup });
}

/** @param {Handlers} handlers */
function listenToVersion4({ configure, start }) {
  on("htmx:config:request", (event) => {
    const { ctx } = event.detail;
    if (!ctx) return;
    const { action: path, method, headers, body } = ctx.request;
    const { sourceElement: element, sourceEvent: trigger, target } = ctx;
    const request = { element, target, trigger, method, path, headers, body };
    requests.set(ctx, request);
    if (!configure(request)) event.preventDefault();
  });

  on("htmx:before:request", (event) => {
    const { ctx } = event.detail;
    const request = requests.get(ctx);
    if (!request || event.defaultPrevented) return;
    const watcher = start(request, () => ctx.request.abort());
    if (!watcher) return event.preventDefault();
    watchers.set(ctx, watcher);
    const original = ctx.fetch;
    ctx.fetch = async (/** @type {unknown[]} */ ...args) => intercept(await original(...args), watcher);
  });

  on("htmx:before:swap", (event) => {
    const { ctx } = event.detail;
    if (watchers.get(ctx)?.willSwap?.(ctx.target !== requests.get(ctx)?.target) === false) event.preventDefault();
  });

  /** @param {any} event */
  const onEnd = ({ detail: { ctx } }) => {
    const { aborted, reason } = ctx?.request.signal ?? {};
    watchers.get(ctx)?.end({ isAborted: aborted && reason !== "timeout", swapped: Promise.resolve() });
  };
  on("htmx:finally:request", onEnd, { capture: true });
}

/** @param {Handlers} handlers */
export function listen(handlers) {
  listenToVersion2(handlers);
  listenToVersion4(handlers);
}
