// The site as the server described it.

import { badge } from "./dom.js";

/** @type {Inspector.Site} */
export const site = JSON.parse(document.querySelector("[data-site]")?.getAttribute("data-site") ?? "");

/** The path at which the router is served, with its parameters filled in. */
export const prefix = location.pathname.replace(/\/_webmcp\/$/, "");

export const CONTEXT = "get_page_context";

/** The tools that the runtime implements on each page. @type {Inspector.Tool[]} */
const builtInTools = site.built_in.map((descriptor) => ({ descriptor, route: "", risk: "built_in" }));

export const builtInNames = site.built_in.map(({ name }) => name);

/** @type {Record<Inspector.Risk, {label: string, tone: string, meaning: string}>} */
export const RISKS = {
  read: { label: "read-only", tone: "good", meaning: "Runs at once." },
  autosubmit: { label: "autosubmit", tone: "info", meaning: "Writes at once, without asking the visitor." },
  confirm: { label: "write", tone: "warn", meaning: "The visitor confirms it." },
  consequential: { label: "consequential", tone: "bad", meaning: "Hard to undo. The visitor confirms it." },
  built_in: { label: "built-in", tone: "plain", meaning: "The runtime has it on every page." },
};

/** @param {Inspector.Tool} tool */
export const riskBadge = ({ risk }) => badge(RISKS[risk].label, RISKS[risk].tone);

/** @param {string} name */
export const toolNamed = (name) =>
  [...site.tools, ...builtInTools].find(({ descriptor }) => descriptor.name === name);

/** @param {string} name */
export const routesWith = (name) =>
  site.pages.filter(({ tools }) => [...tools, ...builtInNames].includes(name)).map(({ route }) => route);

/**
 * The inspector's own address for a tool on a page.
 * @param {string} tool
 * @param {string} [page]
 */
export const linkTo = (tool, page) => `#${new URLSearchParams(page ? { tool, page } : { tool })}`;

const PARAMETER = /{{|}}|{(\*?)([^{}]+)}/g;

/** @param {string} route */
export const parametersOf = (route) => [...route.matchAll(PARAMETER)].flatMap((match) => match[2] ?? []);

/** What the developer typed for each path parameter. It carries over from tool to tool. @type {Map<string, string>} */
export const parameters = new Map();

/**
 * The route's address, unless a parameter is missing. Browsers would resolve `.` and `..` to another route.
 * @param {string} route
 */
export function addressOf(route) {
  let complete = true;
  const path = route.replace(PARAMETER, (whole, wildcard, name) => {
    if (!name) return encodeURIComponent(whole[0]);
    const value = parameters.get(name) ?? "";
    const segments = wildcard ? value.replace(/^\/+/, "").split("/") : [value];
    complete &&= !!segments[0] && !segments.some((segment) => /^\.\.?$/.test(segment));
    return segments.map(encodeURIComponent).join("/");
  });
  if (!complete) return undefined;
  return route === "/" && prefix ? prefix : prefix + path;
}
