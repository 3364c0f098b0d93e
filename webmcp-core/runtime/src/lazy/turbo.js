// Lets Turbo send a form that an agent filled, with its question, its events and its frames.

import { callHeaders, filledTool, idOf, noteDone, on, pathOf, show, showState } from "../runtime.js";
import { startRunning, startSubmission, stopLeaving, takeTurn, resetSearches, transmit } from "../runtime.js";

/** @typedef {{url: URL, fetchOptions: RequestInit & {headers: Record<string, string>}}} Outgoing */

/** What to do when a form's submission by hand has ended. @type {WeakMap<EventTarget, (response: any) => void>} */
const endings = new WeakMap();

/** @param {URL} url */
export function visit(url) {
  // A call may have changed what the cached pages show.
  Turbo.cache.clear();
  Turbo.visit(url);
}

/**
 * Asks `data-turbo-confirm`'s question for a call that runs at once, which the runtime sends itself.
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
  if (!isForTurbo) show(tool, answer, turn);
  finish(answer);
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

/**
 * @param {HTMLFormElement} form
 * @param {Outgoing} request
 */
function watchPerson(form, { fetchOptions }) {
  const stopRunning = startRunning(form);
  endings.set(form, (response) => {
    stopRunning();
    // After a stream or in a frame the form may stay, and its next submission is a new one.
    const stays =
      "Turbo-Frame" in fetchOptions.headers || !response?.isHTML || /turbo-stream/.test(response.contentType);
    if (response?.succeeded && stays) noteDone(form);
  });
}

on("turbo:before-fetch-request", ({ target, detail }) => {
  if (!(target instanceof HTMLFormElement) || detail.fetchOptions.method === "GET") return;
  const tool = filledTool(target);
  if (!tool || pathOf(detail.url) !== pathOf(tool.url) || !Turbo.fetch) return watchPerson(target, detail);
  // Turbo takes the response from here, once the app's listeners have let the request go on.
  detail.fetchRequest = {
    get response() {
      return sendConfirmed(tool, detail);
    },
  };
});

on("turbo:submit-end", ({ target, detail }) => {
  const form = detail.formSubmission?.formElement ?? target;
  endings.get(form)?.(detail.fetchResponse);
  endings.delete(form);
});

/**
 * Takes over, in the text, the forms that have a marker.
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
