// One page's view: its context, and the tools that the runtime implements.

import { card, h, pretty, prose, put } from "./dom.js";
import { resultView } from "./result.js";
import { addressOf, builtInTools, parametersOf } from "./site.js";
import { readPage } from "./source.js";
import { parameterField } from "./tool.js";

const LOADING_TIME = 15_000;

/** @type {Record<string, object>} */
const EXAMPLES = { open_page: { url: "" } };

/** The window in which the page runs. A frame would not do, since many sites forbid those. @type {Window | null} */
let pageWindow = null;

/**
 * The runtime's way in, once the window shows a page that has started it.
 * @param {Window} target
 * @returns {((name: string, args: unknown) => Promise<Inspector.Result>) | undefined}
 */
function runtimeIn(target) {
  try {
    const isLoaded = target.document.readyState === "complete";
    return isLoaded ? Reflect.get(target, "webmcp")?.call : undefined;
  } catch {
    // The page has redirected to another origin.
    return undefined;
  }
}

/** @param {string} address */
async function connect(address) {
  const isShown =
    pageWindow && !pageWindow.closed && runtimeIn(pageWindow) && pageWindow.location.pathname === address;
  if (!isShown) {
    pageWindow?.close();
    pageWindow = open(address, "_blank", "popup,width=1000,height=750");
  }
  const target = pageWindow;
  if (!target) throw new Error("Allow this site to open a window, in which the page runs.");
  for (const deadline = Date.now() + LOADING_TIME; Date.now() < deadline && !target.closed;) {
    const call = runtimeIn(target);
    if (call) return call;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  throw new Error("The page's runtime cannot be reached. It needs `page.script()` and no opener policy.");
}

/**
 * @param {string} name
 * @param {string} route
 */
function runCard(name, route) {
  const editor = h("textarea", {
    id: `arguments-${name}`,
    rows: 3,
    spellcheck: "false",
    autocapitalize: "off",
  });
  editor.value = pretty(EXAMPLES[name] ?? {});
  const field = h("div", { class: "field" }, h("label", { for: editor.id }, "Arguments"), editor);
  const output = h("div", { class: "result", role: "status" });
  const actions = h("div", { class: "actions" }, h("button", { class: "primary" }, "Run in a window"));
  const form = h("form", {}, name !== "get_page_context" && field, actions);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    put(output);
    try {
      const [address, args] = [addressOf(route), JSON.parse(editor.value)];
      if (!address) throw new Error("Fill in the path parameters first.");
      const call = await connect(address);
      put(output, resultView({ result: await call(name, args) }));
    } catch (error) {
      put(output, h("p", { class: "trouble" }, prose(/** @type {Error} */ (error).message)));
    }
  });
  return card(name, form, output);
}

/** @param {{ask: string, path: string}} facts */
async function otherPages({ ask, path }) {
  try {
    return await (await fetch(`${ask}?from=${encodeURIComponent(path)}`, { mode: "same-origin" })).json();
  } catch {
    return { pages: [], more_pages: true };
  }
}

/** @param {string} route */
async function servedContext(route) {
  const address = addressOf(route);
  if (!address)
    return [h("p", {}, prose(`Fill in \`${parametersOf(route).join("`, `")}\` to read the page.`))];
  const { facts, markers, trouble } = await readPage(address);
  const note = `\`${address}\` ${trouble || (facts ? "gives agents this in your session" : "lacks `page.script()`")}.`;
  if (!facts) return [h("p", {}, prose(note))];

  const { path, description, untrusted, state } = facts;
  const { pages, more_pages } = await otherPages(facts);
  const tools = [...new Set(markers.filter(({ covered }) => !covered).map(({ name }) => name))];
  const context = { path, route: facts.route, description, tools, untrusted, state, pages, more_pages };
  const rest = "Run `get_page_context` for what only a running page has, such as `forms` and `live`.";
  return [
    h("p", { class: "muted" }, prose(`${note} ${rest}`)),
    h("pre", { class: "context" }, pretty(context)),
  ];
}

/** @param {string} route */
export function pageView(route) {
  const path = h("div", { class: "path" }, parametersOf(route).map(parameterField));
  const slot = h("div");
  let latest = 0;

  async function refresh() {
    const turn = ++latest;
    const content = await servedContext(route);
    if (turn === latest) put(slot, content);
  }

  path.addEventListener("change", refresh);
  refresh();
  const tools = builtInTools.map((name) => runCard(name, route));
  return [
    h("div", { class: "heading" }, h("h1", {}, h("code", {}, route))),
    h("div", { class: "columns" }, h("div", {}, card("Context", path, slot)), h("div", {}, tools)),
  ];
}
