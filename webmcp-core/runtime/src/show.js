// Shows an answer that the runtime has fetched itself.

import { address, all, parseFragment, trusted } from "./dom.js";
import { isBundle, load } from "./modules.js";
import { page, pageElement } from "./page.js";
import { lazy } from "./state.js";
import { startLeaving } from "./work.js";

const ASSETS = "script:not([type*=json]),link[rel=stylesheet],style";

/**
 * Leaves the page once the call's result has reached the agent. A client in the tab gets that as a posted
 * message, which a timer without a delay would overtake.
 * @param {() => void} go
 */
export function leaveAfterResult(go) {
  startLeaving();
  setTimeout(go, 20);
}

/**
 * Goes where a link would.
 * @param {URL} url
 */
export function navigate(url) {
  // A `Location` header never runs script, but `assign` would.
  if (url.protocol === "javascript:") return;
  leaveAfterResult(() => {
    if (lazy.turbo) return lazy.turbo.visit(url);
    const onlyScrolls = url.hash && url.href.split("#")[0] === location.href.split("#")[0];
    location.assign(url);
    if (onlyScrolls) location.reload();
  });
}

/** @param {Element} asset */
const source = (asset) => asset.getAttribute("src") ?? asset.getAttribute("href") ?? asset.innerHTML;

/** @param {string} html */
function parsePage(html) {
  const parsed = new DOMParser().parseFromString(trusted(html), "text/html");
  // That parser runs no script, so it has made elements of their content.
  for (const fallback of all("noscript", parsed)) fallback.remove();
  const present = all(ASSETS).map(source);
  const newAssets = all(ASSETS, parsed).filter(
    (asset) => !present.includes(source(asset)) && !isBundle(source(asset)),
  );
  const { body, title } = parsed;
  // Chromium 150 crashes on a form tool that stays in a parsed document.
  body.remove();
  return { body, title, newAssets };
}

/**
 * @param {string} html
 * @param {string} [url] where a link would find this page
 */
function showPage(html, url) {
  if (url && lazy.turbo) return navigate(new URL(url, location.href));
  const { body, title, newAssets } = parsePage(html);
  if (url && newAssets.length) return navigate(new URL(url, location.href));
  if (url) {
    history.replaceState({ ...history.state, webmcp: true }, "");
    if (url !== address()) history.pushState({ webmcp: true }, "", url);
  }

  // The element stays, because scripts listen on it.
  for (const { name } of [...document.body.attributes]) document.body.removeAttribute(name);
  for (const attribute of [...body.attributes])
    document.body.setAttributeNode(body.removeAttributeNode(attribute));
  for (const asset of newAssets) asset.remove();
  document.title = title;
  document.body.replaceChildren(...body.childNodes);
  const assets = trusted(newAssets.map((asset) => asset.outerHTML).join(""));
  document.head.append(document.createRange().createContextualFragment(assets));
  scrollTo({ top: 0, left: 0, behavior: "instant" });
}

/**
 * @param {HTMLFormElement} form
 * @param {string} html
 */
function showForm(form, html) {
  const next = parseFragment(html).getElementById(form.getAttribute("id") ?? "");
  if (next) form.replaceChildren(...next.childNodes);
}

/**
 * If none of the fragment's ids is on this page, the visitor is shown the reply's text instead.
 * @param {Answer} answer
 * @param {Turn} turn
 */
function showFragment(answer, turn) {
  const elements = [...parseFragment(answer.markup ?? "").children];
  if (!elements.some(({ id }) => document.getElementById(id))) answer.show = undefined;
  for (const element of elements) {
    if (turn.claim(`#${element.id}`)) document.getElementById(element.id)?.replaceWith(element);
  }
}

/**
 * Keeps the page's state in its element, so that history snapshots hold it too.
 * @param {Partial<Answer> | undefined} answer
 * @param {Turn} turn
 */
export function showState(answer, turn) {
  if (answer?.state === undefined || !turn.claim("state")) return;
  pageElement()?.setAttribute("data-webmcp-page", JSON.stringify({ ...page(), state: answer.state }));
}

/** @param {Download} file */
export const save = (file) => load("download").then((module) => module?.save(file));

/** @param {Answer} answer */
export const leavesPage = (answer) => !!answer.redirect || answer.show === "page";

/**
 * Catches its own errors: the server has acted by now, so the agent must still get the result.
 * @param {Tool} tool
 * @param {Answer} answer
 * @param {Turn} turn
 */
export function show(tool, answer, turn) {
  try {
    if (leavesPage(answer) && !turn.claim("page")) return;
    if (answer.file) save(answer.file);
    else if (answer.redirect) navigate(new URL(answer.redirect, new URL(tool.url, location.href)));
    else if (answer.show) showMarkup(tool, answer, turn);
  } catch (error) {
    reportError(error);
  }
}

/**
 * @param {Tool} tool
 * @param {Answer} answer
 * @param {Turn} turn
 */
function showMarkup({ form }, answer, turn) {
  const { show, markup = "", url } = answer;
  if (show === "page") showPage(markup, url);
  else if (show === "fragment") showFragment(answer, turn);
  else if (form) showForm(form, markup);
  window.htmx?.process(document.body);
  const withErrors = show === "form" ? form : show === "page" && document.body;
  if (withErrors) all(".webmcp-summary", withErrors)[0]?.focus();
}

let turns = 0;

/** For each part of the page, the turn whose answer it shows. @type {Map<string, number>} */
const shown = new Map();

/**
 * Keeps a late answer from replacing what a newer one has shown.
 * @returns {Turn}
 */
export function takeTurn() {
  const turn = ++turns;
  return {
    claim(part) {
      if (turn < (shown.get(part) ?? 0)) return false;
      shown.set(part, turn);
      return true;
    },
  };
}
