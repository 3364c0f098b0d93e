// Finds a page on which the runtime offers a tool: the site's own if it does, and otherwise a stand-in.

import { h, Trouble } from "./dom.js";
import { fetchPage, markersIn } from "./pages.js";
import { addressOf, parametersOf, site, toolNamed } from "./site.js";
import { showPage, unreachable } from "./viewer.js";

/** @typedef {{slot: Element, mayOpenWindow: boolean}} Options */

/** @param {Inspector.Tool} tool */
const fetchStandIn = ({ descriptor }) => fetchPage(`stand-in?tool=${descriptor.name}`);

/** @param {string} route */
const missingParameters = (route) => `Fill in \`${parametersOf(route).join("`, `")}\``;

/**
 * @param {Inspector.Running | undefined} running
 * @param {string} name
 */
const definitionOn = async (running, name) =>
  (await running?.runtime.definitions())?.find((definition) => definition.name === name);

/**
 * Not with `scrollIntoView`, which would scroll the inspector too.
 * @param {Window} target
 * @param {string} name the tool's
 */
function scrollToForm(target, name) {
  const form = markersIn(target.document).find(({ data }) => data.name === name)?.form;
  if (form) target.scrollBy({ top: form.getBoundingClientRect().top - 80, behavior: "instant" });
}

/**
 * @param {Inspector.Marker} marker
 * @returns {[string, string][]} its hidden fields
 */
function hiddenOf({ data, form }) {
  const inputs = form?.querySelectorAll("input[type=hidden][name]:not(:disabled,[data-webmcp-row] *)") ?? [];
  return data.hidden ?? [...inputs].map((input) => [`${input.getAttribute("name")}`, input.getAttribute("value") ?? ""]);
}

/**
 * The stand-in page is outside the application's layers, so it takes its CSRF token from a real one.
 * @param {Inspector.Tool} tool
 */
async function borrowTokens({ descriptor }) {
  const isPosted = (/** @type {string} */ name) => toolNamed(name)?.descriptor.method === "POST";
  const pages = site.pages.filter(({ route }) => addressOf(route));
  const route = (pages.find(({ tools }) => tools.some(isPosted)) ?? pages[0])?.route;
  const page = route ? await fetchPage(`${addressOf(route)}`) : undefined;
  const lender = page?.markers.find(({ data }) => isPosted(data.name) && isPosted(descriptor.name));
  const isToken = (/** @type {string[]} */ [name]) =>
    !/^_(id|form|shown|instance|keep\.)/.test(name) && !descriptor.inputSchema.properties?.[name];
  return { pageElement: page?.pageElement, tokens: lender ? hiddenOf(lender).filter(isToken) : [] };
}

/**
 * Points the stand-in's blank form at the tool's route.
 * @param {Document} standIn
 * @param {Inspector.Tool} tool
 * @param {string} url
 */
async function prepareBlankForm(standIn, tool, url) {
  const [{ data, element, form } = {}] = markersIn(standIn);
  if (!element || !form) throw new Trouble("No page offers this tool in your session.");
  const { pageElement, tokens } = await borrowTokens(tool);
  if (pageElement) standIn.body.append(pageElement);
  element.before(...tokens.map(([name, value]) => h("input", { type: "hidden", name, value })));
  form.setAttribute("action", url);
  // The form lacks the loader's choices and record, so the runtime's dialog asks instead.
  const formless = tool.loader && !form.querySelector("[data-webmcp-human]");
  element.setAttribute("data-webmcp", JSON.stringify({ ...data, url, ...(formless && { formless, hidden: tokens }) }));
  if (formless) form.replaceWith(element);
}

/**
 * @param {Inspector.Tool} tool
 * @param {Inspector.Page | undefined} page the real one
 * @param {string} cause why that will not do
 * @param {Options} options
 * @returns {Promise<Inspector.Source>}
 */
async function onStandIn(tool, page, cause, { slot, mayOpenWindow }) {
  const standIn = await fetchStandIn(tool);
  const own = page?.markers.filter(({ data }) => data.name === tool.descriptor.name) ?? [];
  const url = addressOf(tool.route);
  const source = {
    definition: tool.descriptor,
    markers: own,
    form: own[0]?.form ?? standIn.markers[0]?.form,
    note: `${cause} Calls go straight to the tool's route, from a stand-in page.`,
  };
  if (!own.length && !url) return { ...source, trouble: `${missingParameters(tool.route)} in the path.` };
  if (standIn.forbidsFrames && !mayOpenWindow) return source;

  const running = await showPage(slot, standIn);
  if (!running) return { ...source, trouble: "The stand-in page cannot be reached." };
  const { document } = running.window;
  if (own.length) document.body.replaceChildren(...own.map(({ form, element }) => form ?? element), page?.pageElement ?? "");
  else await prepareBlankForm(document, tool, `${url}`);
  return { ...source, running, definition: (await definitionOn(running, tool.descriptor.name)) ?? tool.descriptor };
}

/**
 * Loads a page that offers the tool.
 * @param {Inspector.Tool} tool
 * @param {string | undefined} route the page to try first
 * @param {Options} options
 * @returns {Promise<Inspector.Source>}
 */
export async function findSource(tool, route, options) {
  const { descriptor } = tool;
  const builtIn = tool.risk === "built_in";
  const address = route && addressOf(route);
  const page = address ? await fetchPage(address) : undefined;
  /** @param {string} cause */
  const otherwise = (cause) =>
    builtIn ? { definition: descriptor, markers: [], note: cause, trouble: cause } : onStandIn(tool, page, cause, options);

  if (!route) return otherwise("No page has this tool.");
  if (!page) return otherwise(`${missingParameters(route)} to read the page.`);
  const markers = page.markers.filter(({ data }) => data.name === descriptor.name);
  if (builtIn ? !page.pageElement : !markers.length) {
    const lack = page.pageElement ? "does not offer this tool in your session" : "lacks `page.script()`";
    return otherwise(`\`${address}\` ${page.trouble || lack}.`);
  }

  const source = {
    definition: { ...descriptor, ...markers[0]?.data.tool },
    markers,
    form: builtIn ? undefined : (markers[0].form ?? (await fetchStandIn(tool)).markers[0]?.form),
    note: page.trouble ? `\`${address}\` ${page.trouble}.` : `As \`${address}\` offers it in your session.`,
  };
  const isReachable = !unreachable.has(page.address);
  if (isReachable && page.forbidsFrames && !options.mayOpenWindow) return source;
  const running = isReachable ? await showPage(options.slot, page) : undefined;
  if (!running) return otherwise(`The runtime of \`${address}\` cannot be reached. It may have an opener policy.`);
  const definition = await definitionOn(running, descriptor.name);
  if (!definition) return otherwise(`On \`${address}\`, agents have it only once its form is open, shown and enabled.`);
  scrollToForm(running.window, descriptor.name);
  return { ...source, definition, running };
}
