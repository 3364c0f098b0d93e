// Lets Turbo send a form that an agent filled, with its confirmation, its events and its frames.

import { on, pathOf, pause } from "../dom.js";
import { idOf } from "../ids.js";
import { load } from "../modules.js";
import { timeout } from "../page.js";
import { callHeaders, transmit } from "../request.js";
import { resetSearches } from "../restore.js";
import { show, showState, takeTurn } from "../show.js";
import { lazy, registry } from "../state.js";
import { filledTool, startSubmission } from "../waiting.js";
import { noteDone, snapshot, startRunning, stopLeaving } from "../work.js";

/** @typedef {{url: URL, fetchOptions: RequestInit & {headers: Record<string, string>}}} Outgoing */

/**
 * @typedef {object} Watcher Follows a form's submission.
 * @property {(response: Response) => boolean} hear false keeps Turbo from showing it
 * @property {(response: any) => void} end
 */

/** By the request's options, and for its latest request by the form too. @type {WeakMap<object, Watcher>} */
const watchers = new WeakMap();

/** @param {URL} url */
export function visit(url) {
  // A call may have changed what the cached pages show.
  Turbo.cache.clear();
  Turbo.visit(url);
}

/**
 * Shows `data-turbo-confirm` for a call that runs at once, which the runtime sends itself.
 * @param {HTMLFormElement} form
 * @returns {Promise<boolean>}
 */
export async function agrees(form) {
  const submitter = form.querySelector("button:not([type=button],[type=reset],[name^=_],[hidden])");
  const question = submitter?.getAttribute("data-turbo-confirm") ?? form.getAttribute("data-turbo-confirm");
  if (question === null || form.closest("[data-turbo]")?.getAttribute("data-turbo") === "false") return true;
  const ask = Turbo.config?.forms.confirm ?? confirm;
  return !!(await ask(question, form, submitter));
}

/**
 * The response that Turbo would have got by following the redirect.
 * @param {URL} url
 * @param {Outgoing["fetchOptions"]} options
 */
async function follow(url, { headers, signal }) {
  const response = await Turbo.fetch(url, { headers, signal });
  return Object.defineProperty(response, "redirected", { value: true });
}

/**
 * Sends Turbo's request as a confirmed call, and gives Turbo what it is to show.
 * @param {FormTool} tool
 * @param {Outgoing} request
 * @returns {Promise<Response>}
 */
async function sendConfirmed(tool, { url, fetchOptions }) {
  const finish = startSubmission(tool);
  const flight = lazy.submission?.follow(document.body, tool);
  const sending = { tool, confirmed: true, id: idOf(tool.form), signal: fetchOptions.signal ?? undefined };
  const headers = { ...fetchOptions.headers, ...callHeaders(sending) };
  const answer = await transmit(sending, (options) =>
    Turbo.fetch(url, { ...fetchOptions, ...options, headers }),
  );

  const destination = answer.redirect ? new URL(answer.redirect, url) : undefined;
  const isForTurbo = destination ? destination.origin === location.origin : answer.show === "page";
  const turn = takeTurn();
  turn.claim("page");
  showState(answer, turn);
  flight?.willShow();
  if (!isForTurbo) show(tool, answer, turn);
  finish(answer);
  const ending = { succeeded: !answer.result.isError, leaves: !!destination && !isForTurbo };
  watchers.set(fetchOptions, { hear: () => true, end: (shown) => rendering(shown).then(() => flight?.end(ending)) });
  sending.signal?.throwIfAborted();

  if (answer.file?.blob.type.includes("turbo-stream")) return new Response(answer.file.blob);
  if (!isForTurbo) return new Response(null, { status: answer.result.isError ? 422 : 204 });
  if (!answer.result.isError && "Turbo-Frame" in headers) noteDone(tool.form);
  if (destination) return follow(destination, fetchOptions);
  // Turbo shows a form's answer unless it is a 200 without a redirect.
  const status = answer.result.isError ? 422 : 201;
  const page = new Response(answer.markup, { status, headers: { "Content-Type": "text/html" } });
  return Object.defineProperty(page, "url", { value: url.href });
}

/** @param {any} response */
const isPage = (response) => response?.isHTML && !/turbo-stream/.test(response.contentType);

/**
 * Turbo ends a submission before it shows the answer.
 * @param {any} response
 */
async function rendering(response) {
  if (!isPage(response)) {
    await response?.responseHTML;
    return new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  }
  const waiting = new AbortController();
  const rendered = new Promise((done) => {
    for (const type of ["turbo:render", "turbo:frame-render"]) on(type, done, { signal: waiting.signal });
  });
  await Promise.race([rendered, pause(timeout())]);
  return waiting.abort();
}

/**
 * @param {HTMLFormElement} form
 * @param {Outgoing} request
 * @param {FormTool} [tool] if it goes to that one's route
 * @returns {Watcher}
 */
function watchPerson(form, { fetchOptions }, tool) {
  const isPost = fetchOptions.method !== "GET";
  const stopRunning = isPost ? startRunning(form) : undefined;
  const values = snapshot(form);
  const flight = tool && lazy.submission?.follow(document.body, tool);
  const outcome = tool && lazy.submission?.watchOutcome(tool, idOf(form));
  let isShown = true;
  return {
    hear({ status, headers, redirected, url }) {
      const reply = { status, header: headers.get.bind(headers), text: "" };
      isShown = outcome?.hear({ ...reply, redirectedTo: redirected ? url : undefined }) ?? true;
      if (isShown) flight?.willShow();
      return isShown;
    },
    async end(response) {
      stopRunning?.();
      outcome?.end({ isWithdrawn: fetchOptions.signal?.aborted });
      const succeeded = isShown && !!response?.succeeded;
      // After a stream or in a frame the form may stay, and its next submission is a new one.
      if (succeeded && isPost && ("Turbo-Frame" in fetchOptions.headers || !isPage(response))) noteDone(form, values);
      if (isShown && response) await rendering(response);
      flight?.end({ succeeded });
    },
  };
}

on("turbo:before-fetch-request", ({ target, detail }) => {
  if (!(target instanceof HTMLFormElement)) return;
  const own = registry.forms.get(target);
  const tool = own && pathOf(detail.url) === pathOf(own.url) ? own : undefined;
  const isConfirmed = tool && filledTool(target) && detail.fetchOptions.method !== "GET" && Turbo.fetch;
  watchers.delete(target);
  if (!isConfirmed) {
    const watcher = watchPerson(target, detail, tool);
    watchers.set(target, watcher).set(detail.fetchOptions, watcher);
    return;
  }
  // Turbo takes the response from here, once the app's listeners have let the request go on.
  detail.fetchRequest = {
    get response() {
      return sendConfirmed(tool, detail);
    },
  };
});

on("turbo:before-fetch-response", (event) => {
  if (watchers.get(event.target)?.hear(event.detail.fetchResponse.response) === false) event.preventDefault();
});

on("turbo:submit-end", ({ detail: { formSubmission, fetchResponse } }) =>
  watchers.get(formSubmission.fetchRequest.fetchOptions)?.end(fetchResponse),
);

/**
 * Keeps the browser from registering the forms that have a marker, by editing the HTML text.
 * @param {string | undefined} html
 */
function withoutFormTools(html) {
  /** @param {string} tag */
  const withoutToolAttributes = (tag) =>
    tag.replace(/ ([^\s=>]+)(?:="[^"]*")?/g, (attribute, name) => (name.startsWith("tool") ? "" : attribute));
  return html?.replace(/<form [^>]*>(?=(?:(?!<\/form>)[^])*?<template data-webmcp=)/g, withoutToolAttributes);
}

// Chromium 150 crashes on a form tool in a parsed document, where Turbo keeps a page until it renders it.
on("turbo:before-fetch-response", ({ detail: { fetchResponse } }) => {
  // Turbo leaves a stream that is not HTML unread, and so must this.
  if (!fetchResponse.isHTML) return;
  const value = fetchResponse.responseHTML.then(withoutFormTools);
  Object.defineProperty(fetchResponse, "responseHTML", { value, configurable: true });
});

// Turbo's copy of a page keeps the controls' values.
on("turbo:before-cache", resetSearches);
on("turbo:load", stopLeaving);
load("submission");
