// The MCP endpoint's view: what to paste into a client, and what a client is then offered.

import { card, h, jsonDetails, pretty, prose, put, table } from "./dom.js";
import { addressOf, linkTo, parametersOf, riskBadge, toolNamed } from "./site.js";
import { parameterField } from "./tool.js";

const REVISION = "2026-07-28";

/** @param {string} text */
const shellWord = (text) => (/^[\w%+./:@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/**
 * @param {string} label
 * @param {string} text
 */
function snippet(label, text) {
  const block = h("pre", {}, text);
  const button = h("button", { "aria-label": `Copy for ${label}` }, "Copy");
  const said = h("span", { class: "muted", role: "status" });
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      put(said, "Copied.");
    } catch {
      // Only a secure context has a clipboard.
      getSelection()?.selectAllChildren(block);
      put(said, "Selected. Copy it with the keyboard.");
    }
  });
  return h("div", { class: "snippet" }, h("div", { class: "actions" }, h("h3", {}, label), said, button), block);
}

/**
 * @param {Inspector.McpEndpoint} endpoint
 * @param {string} address
 * @param {string} token
 */
function snippets(endpoint, address, token) {
  const url = endpoint.origin + address;
  const name = endpoint.name.toLowerCase().match(/[a-z\d]+/g)?.join("-") ?? "site";
  const bearer = token && `Bearer ${token}`;
  const server = { url, headers: bearer ? { Authorization: bearer } : undefined };
  const header = bearer ? ["--header", `Authorization: ${bearer}`] : [];
  const command = ["claude", "mcp", "add", "--transport", "http", name, url, ...header];
  return [
    snippet("Claude or ChatGPT", url),
    h("p", { class: "muted" }, "These two connect from their own servers, so they need a public address."),
    snippet("Claude Code", command.map(shellWord).join(" ")),
    snippet("Cursor's mcp.json", pretty({ mcpServers: { [name]: server } })),
  ];
}

/**
 * Asks as a client does, without this browser's cookies.
 * @param {string} address
 * @param {string} token
 * @returns {Promise<{tools?: Inspector.McpTool[], trouble?: string}>}
 */
async function listTools(address, token) {
  const method = "tools/list";
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  try {
    const response = await fetch(address, {
      method: "POST",
      credentials: "omit",
      mode: "same-origin",
      headers: {
        Accept: "application/json, text/event-stream",
        "Content-Type": "application/json",
        "Mcp-Protocol-Version": REVISION,
        "Mcp-Method": method,
        ...(token && { Authorization: `Bearer ${token}` }),
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { _meta } }),
    });
    if (response.redirected) return { trouble: `redirects to \`${new URL(response.url).pathname}\`` };
    if (response.status === 401) return { trouble: token ? "refuses this token" : "needs a bearer token" };
    if (!response.ok) return { trouble: `answers ${response.status}` };
    const { result, error } = await response.json();
    if (error) return { trouble: `answers “${error.message}”` };
    // As a host does, leave out what only the card may call.
    return { tools: result.tools.filter((/** @type {any} */ tool) => tool._meta?.ui?.visibility?.includes("model") ?? true) };
  } catch {
    return { trouble: "cannot be read" };
  }
}

/** @param {string} name */
function toolName(name) {
  const tool = toolNamed(name);
  const code = h("code", {}, name);
  return h("div", { class: "wrap" }, tool ? [h("a", { href: linkTo(name) }, code), riskBadge(tool)] : code);
}

/**
 * @param {Inspector.McpEndpoint} endpoint
 * @param {string} address
 * @param {string} token
 */
async function offered({ origin, tools: declared }, address, token) {
  const { tools = [], trouble } = await listTools(address, token);
  const rows = tools.map((tool) => [
    toolName(tool.name),
    [h("div", {}, tool.description), jsonDetails("As listed", tool)],
  ]);
  const absent = declared.filter((name) => !tools.some((tool) => tool.name === name));
  const absence = trouble ? "In its set." : "In its set, but not offered to this client.";
  const note = trouble
    ? `\`${address}\` ${trouble}.`
    : `As \`${address}\` lists them for a client ${token ? "with this token" : "without a token"}.`;
  const elsewhere = `The endpoint is set up for \`${origin}\`, and this page is at \`${location.origin}\`.`;
  return [
    h("p", { class: trouble ? "trouble" : "muted", role: "status" }, prose(note)),
    !!trouble && origin !== location.origin && h("p", {}, prose(elsewhere)),
    table(["Tool", "Description"], [...rows, ...absent.map((name) => [toolName(name), absence])]),
  ];
}

/** @param {Inspector.McpEndpoint} endpoint */
export function mcpView(endpoint) {
  const names = parametersOf(endpoint.route);
  const token = h("input", { spellcheck: "false", autocomplete: "off" });
  const tokenField = h("label", { class: "field" }, "Bearer token, if the site needs one", token);
  const fields = h("div", { class: "path" }, names.map(parameterField), tokenField);
  const [pasteSlot, toolsSlot] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  const incomplete = () => h("p", {}, prose(`Fill in \`${names.join("`, `")}\`.`));
  let latest = 0;

  function showSnippets() {
    const address = addressOf(endpoint.route);
    put(pasteSlot, address ? snippets(endpoint, address, token.value.trim()) : incomplete());
  }

  async function showTools() {
    const [turn, address] = [++latest, addressOf(endpoint.route)];
    const content = address ? await offered(endpoint, address, token.value.trim()) : incomplete();
    if (turn === latest) put(toolsSlot, content);
  }

  fields.addEventListener("input", showSnippets);
  fields.addEventListener("change", showTools);
  showSnippets();
  showTools();
  return [
    h(
      "div",
      { class: "heading" },
      h("h1", {}, "MCP endpoint"),
      h("p", { class: "muted" }, prose(`\`POST ${endpoint.route}\` · For assistants outside the browser.`)),
    ),
    h(
      "div",
      { class: "columns" },
      h("div", {}, card("Connect a client", fields, pasteSlot)),
      h("div", {}, card("Tools", toolsSlot)),
    ),
  ];
}
