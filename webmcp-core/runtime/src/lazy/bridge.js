// An MCP server for clients in the same tab, over `postMessage`.

import { on } from "../dom.js";
import { call, modelContext } from "../host.js";
import { loadAgain } from "../modules.js";
import { page } from "../page.js";
import { onScan, settle } from "../registry.js";
import { leaving } from "../results.js";
import { registry } from "../state.js";
import { isLeaving } from "../work.js";

const CHANNEL = "mcp-default";

/** The revisions that begin with `initialize`, newest first. */
const WITH_HANDSHAKE = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/** The revision in which each request names its version. */
const STATELESS = "2026-07-28";

const META = "io.modelcontextprotocol/";
const CAPABILITIES = { tools: { listChanged: true } };
const SERVER = { name: location.host, version: "1" };
const UNCACHED = { ttlMs: 0, cacheScope: "private" };

/** Calls in progress, by request id. @type {Map<unknown, AbortController>} */
const calls = new Map();

/** The ids of the `subscriptions/listen` requests that want to hear of changes. @type {Set<unknown>} */
const subscriptions = new Set();

let isInitialised = false;
let announced = JSON.stringify(registry.definitions);

// `@mcp-b/global` serves this channel from the registered tools, and two servers would run each call twice.
const superseded = () => modelContext()?.__isBrowserMcpServer;

/** @param {unknown} payload */
const post = (payload) =>
  postMessage({ channel: CHANNEL, type: "mcp", direction: "server-to-client", payload }, "/");

/** @param {object} message */
const framed = (message) => JSON.parse(JSON.stringify({ jsonrpc: "2.0", ...message }));

/**
 * @param {string} method
 * @param {object} [params]
 */
const notify = (method, params) => post(framed({ method: `notifications/${method}`, params }));

/** @param {unknown} id */
const forSubscription = (id) => ({ _meta: { [`${META}subscriptionId`]: id } });

onScan(() => {
  const current = JSON.stringify(registry.definitions);
  if (current === announced || superseded()) return;
  announced = current;
  if (isInitialised) notify("tools/list_changed");
  for (const id of subscriptions) notify("tools/list_changed", forSubscription(id));
});

/**
 * MCP clients drop WebMCP's own hints. `destructiveHint: false` would promise that a write only adds, which
 * only the tool itself can know.
 * @param {Definition} tool
 */
function withStandardHints(tool) {
  const { readOnlyHint } = tool.annotations;
  const hints = {
    destructiveHint: !readOnlyHint,
    idempotentHint: !!readOnlyHint,
    openWorldHint: false,
  };
  return { ...tool, annotations: { title: tool.title, ...hints, ...tool.annotations } };
}

/** @param {string} name */
async function unknownTool(name) {
  const { pages = [] } = (await (await loadAgain("call"))?.askForPages()) ?? {};
  const addresses = pages.filter(({ tools }) => tools.includes(name)).map(({ url, route }) => url ?? route);
  const way = page().browsing ? "Go there with open_page" : "The visitor has to go there";
  const advice = addresses.length ? `. It is on ${addresses.join(" and ")}. ${way}, then call it.` : "";
  const data = addresses.length ? { pages: addresses } : undefined;
  return { error: { code: -32602, message: `Unknown tool: ${name}${advice}`, data } };
}

/**
 * @param {unknown} id
 * @param {{name: string, arguments?: Args}} params
 */
async function callTool(id, { name, arguments: args }) {
  const isKnown = registry.definitions.some((tool) => tool.name === name);
  // The tool may be on the page that is coming.
  if (!isKnown) return page().browsing && isLeaving() ? { result: leaving() } : unknownTool(name);
  const controller = new AbortController();
  calls.set(id, controller);
  const result = await call(name, args, controller.signal);
  calls.delete(id);
  // MCP has no response to a cancelled request.
  return controller.signal.aborted ? undefined : { result };
}

/**
 * @param {unknown} id
 * @param {string} method
 * @param {any} params
 * @returns {Promise<{result?: object, error?: object} | undefined>}
 */
async function respond(id, method, params) {
  switch (method) {
    case "initialize": {
      isInitialised = true;
      const protocolVersion =
        WITH_HANDSHAKE.find((known) => known === params.protocolVersion) ?? WITH_HANDSHAKE[0];
      return { result: { protocolVersion, capabilities: CAPABILITIES, serverInfo: SERVER } };
    }
    case "server/discover":
      return { result: { supportedVersions: [STATELESS, ...WITH_HANDSHAKE], capabilities: CAPABILITIES } };
    case "subscriptions/listen": {
      const notifications = params.notifications?.toolsListChanged ? { toolsListChanged: true } : {};
      if (notifications.toolsListChanged) subscriptions.add(id);
      notify("subscriptions/acknowledged", { ...forSubscription(id), notifications });
      return undefined;
    }
    case "ping":
      return { result: {} };
    case "tools/list":
      return { result: { tools: registry.definitions.map(withStandardHints) } };
    case "tools/call":
      return callTool(id, params);
    default:
      return { error: { code: -32601, message: `Unknown method: ${method}` } };
  }
}

/**
 * @param {any} message
 * @returns {Promise<object | undefined>} the response, if the message has one
 */
async function handle(message) {
  const { id, method, params } = message ?? {};
  if (method === "notifications/cancelled") {
    calls.get(params?.requestId)?.abort();
    subscriptions.delete(params?.requestId);
  }
  if (id === undefined || !method) return undefined;

  const requested = params?._meta?.[`${META}protocolVersion`];
  const supported = [STATELESS, ...WITH_HANDSHAKE];
  if (requested && !supported.includes(requested)) {
    const error = { code: -32022, message: "Unsupported protocol version", data: { supported, requested } };
    return framed({ id, error });
  }
  // Some clients list the tools only once, so those whose modules are on their way must be in that list.
  if (method === "initialize" || method === "tools/list") await settle();
  const response = await respond(id, method, params ?? {});
  const isStateless = requested === STATELESS || method === "server/discover";
  if (!response?.result || !isStateless) return response && framed({ id, ...response });

  const caching = method === "tools/call" ? {} : UNCACHED;
  const _meta = { [`${META}serverInfo`]: SERVER };
  return framed({ id, result: { ...response.result, ...caching, resultType: "complete", _meta } });
}

on("message", async ({ source, origin, data }) => {
  if (source !== window || origin !== window.origin || superseded()) return;
  if (data?.channel !== CHANNEL || data.type !== "mcp" || data.direction !== "client-to-server") return;
  if (data.payload === "mcp-check-ready") return post("mcp-server-ready");

  // Revision 2025-03-26 has batches.
  const responses = (await Promise.all([data.payload].flat().map(handle))).filter((response) => response);
  if (responses.length) post(Array.isArray(data.payload) ? responses : responses[0]);
});

// A client may have asked before this module came. It must find the tools there, so wait for the scan.
setTimeout(() => superseded() || post("mcp-server-ready"));
