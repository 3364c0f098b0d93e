// What a page with Turbo needs beyond the markers.

import { filledTool, hooks, on, renewId } from "../runtime.js";

hooks.visitByTurbo = (url) => {
  // A call may have changed what the cached pages show.
  Turbo.cache.clear();
  Turbo.visit(url);
};

/**
 * Takes over, in the text, the forms that have a marker.
 * @param {string | undefined} html
 */
const withoutFormTools = (html) =>
  html?.replace(/<form [^>]*>(?=(?:(?!<\/form>)[^])*?<template data-webmcp=)/g, (tag) =>
    tag.replace(/ ([^\s=>]+)(?:="[^"]*")?/g, (attribute, name) => (name.startsWith("tool") ? "" : attribute)),
  );

// Chromium 150 crashes on a form tool in a parsed document, where Turbo keeps a page until it renders it.
on("turbo:before-fetch-response", ({ detail: { fetchResponse } }) => {
  // Turbo leaves a stream that is not HTML unread, and so must this.
  if (!fetchResponse.isHTML) return;
  const value = fetchResponse.responseHTML.then(withoutFormTools);
  Object.defineProperty(fetchResponse, "responseHTML", { value, configurable: true });
});

// The runtime sends a form that an agent filled, but a frame hears of its submission first.
on(
  "submit",
  ({ target, submitter }) => {
    if (!filledTool(target) || submitter?.matches("[formaction]")) return;
    const own = target.getAttribute("data-turbo");
    if (own === "false") return;
    target.setAttribute("data-turbo", "false");
    setTimeout(() => (own ? target.setAttribute("data-turbo", own) : target.removeAttribute("data-turbo")));
  },
  true,
);

// A stream may leave the form on the page, and its next submission is a new one.
on("turbo:submit-end", ({ target, detail }) => detail.fetchResponse && renewId(target));
