// Shows the visitor what a submission by hand would have shown.

import { hooks, isBundle } from "./modules.js";
import { all, create, page, pageElement } from "./page.js";

let turns = 0;

/** For each part of the page, the turn whose answer it shows. @type {Map<unknown, number>} */
const shown = new Map();

/**
 * Starts a turn. The function that it returns claims a part of the page, unless a later turn has.
 * @returns {(part: unknown) => unknown}
 */
export const takeTurn = () => {
  const turn = ++turns;
  return (part) => turn >= (shown.get(part) ?? 0) && shown.set(part, turn);
};

export const address = () => location.pathname + location.search;

/**
 * Waits a task, so that the result reaches the agent first.
 * @param {URL} url
 */
const navigate = (url) => {
  // A `Location` header never runs script, but `assign` would.
  if (url.protocol === "javascript:") return;
  setTimeout(() => {
    if (hooks.visitByTurbo) return hooks.visitByTurbo(url);
    const onlyScrolls = url.hash && url.href.split("#")[0] === location.href.split("#")[0];
    location.assign(url);
    if (onlyScrolls) location.reload();
  });
};

/** @param {Element} asset */
const source = (asset) => asset.getAttribute("src") ?? asset.getAttribute("href") ?? asset.innerHTML;

/**
 * @param {string} html
 * @param {string} [url]
 */
const showPage = (html, url) => {
  const next = new DOMParser().parseFromString(html, "text/html");
  // That parser runs no script, so it has made elements of their content.
  for (const fallback of all("noscript", next)) fallback.remove();
  const assets = "script:not([type*=json]),link[rel=stylesheet],style";
  const present = all(assets).map(source);
  const missing = all(assets, next).filter(
    (asset) => !present.includes(source(asset)) && !isBundle(source(asset)),
  );
  const content = next.body;
  // Chromium 150 crashes on a form tool that stays in a parsed document.
  content.remove();
  if (url) {
    if (missing.length || hooks.visitByTurbo) return navigate(new URL(url, location.href));
    history.replaceState({ ...history.state, webmcp: true }, "");
    if (url !== address()) history.pushState({ webmcp: true }, "", url);
  }

  // The element stays, because scripts listen on it.
  for (const attribute of [...document.body.attributes]) document.body.removeAttribute(attribute.name);
  for (const attribute of content.attributes) document.body.setAttribute(attribute.name, attribute.value);
  for (const asset of missing) asset.remove();
  document.title = next.title;
  document.body.replaceChildren(...content.childNodes);
  document.head.append(
    document.createRange().createContextualFragment(missing.map((a) => a.outerHTML).join("")),
  );
};

/**
 * Keeps the page's state in its element, so that history snapshots hold it too.
 * @param {Answer} answer
 * @param {(part: unknown) => unknown} claim
 */
export const showState = ({ state }, claim) => {
  if (state !== undefined && claim(showState)) {
    pageElement()?.setAttribute("data-webmcp-page", JSON.stringify({ ...page(), state }));
  }
};

/**
 * @param {Tool} tool
 * @param {Answer} answer
 * @param {(part: unknown) => unknown} claim
 */
export const show = (tool, answer, claim) => {
  if (answer.redirect)
    return claim(document) && navigate(new URL(answer.redirect, new URL(tool.url, location.href)));
  if (!answer.show) return;
  const markup = /** @type {string} */ (answer.markup);
  if (answer.show === "page") {
    if (claim(document)) showPage(markup, answer.url);
  } else {
    const { content } = create("template", { innerHTML: markup });
    if (answer.show === "form") {
      const next = content.getElementById(tool.form?.getAttribute("id") ?? "");
      if (next) tool.form?.replaceChildren(...next.childNodes);
    } else {
      for (const element of [...content.children]) {
        if (claim(`#${element.id}`)) document.getElementById(element.id)?.replaceWith(element);
      }
    }
  }
  window.htmx?.process(document.body);
  all(".webmcp-summary")[0]?.focus();
};
