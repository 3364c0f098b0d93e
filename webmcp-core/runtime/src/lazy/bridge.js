// An MCP server for clients in the same tab, over `postMessage`.

import { call, modelContext, on, onScan, registry, settle } from "../runtime.js";

const CHANNEL = "mcp-default";
const VERSIONS = ["2025-11-25", "2025-06-18", "2024-11-05"];

/** Calls in progress, by request id. @type {Map<unknown, AbortController>} */
const calls = new Map();

/** The tools as a client last had them, once there is a client. @type {string | undefined} */
let announced;

// `@mcp-b/global` serves this channel from the registered tools, and two servers would run each call twice.
const superseded = () => modelContext()?.__isBrowserMcpServer;

/** @param {unknown} payload */
const post = (payload) =>
  postMessage({ channel: CHANNEL, type: "mcp", direction: "server-to-client", payload }, "/");

/** @param {object} message */
const send = (message) => post(JSON.parse(JSON.stringify({ jsonrpc: "2.0", ...message })));

onScan(() => {
  if (!announced || superseded()) return;
  const current = JSON.stringify(registry.definitions);
  if (current !== announced) send({ method: "notifications/tools/list_changed" });
  announced = current;
});

/**
 * @param {unknown} id
 * @param {string} method
 * @param {any} params
 */
async function respond(id, method, params) {
  switch (method) {
    case "initialize":
      announced = JSON.stringify(registry.definitions);
      return {
        result: {
          protocolVersion: VERSIONS.includes(params.protocolVersion) ? params.protocolVersion : VERSIONS[0],
          capabilities: { tools: { listChanged: true } },
          serverInfo: { name: location.host, version: "1" },
        },
      };
    case "ping":
      return { result: {} };
    case "tools/list":
      return { result: { tools: registry.definitions } };
    case "tools/call": {
      if (!registry.definitions.some(({ name }) => name === params.name)) {
        return { error: { code: -32602, message: `Unknown tool: ${params.name}` } };
      }
      const controller = new AbortController();
      calls.set(id, controller);
      const result = await call(params.name, params.arguments, controller.signal);
      calls.delete(id);
      // MCP has no response to a cancelled request.
      return controller.signal.aborted ? undefined : { result };
    }
    default:
      return { error: { code: -32601, message: `Unknown method: ${method}` } };
  }
}

on("message", async ({ source, origin, data }) => {
  if (source !== window || origin !== window.origin || superseded()) return;
  if (data?.channel !== CHANNEL || data.type !== "mcp" || data.direction !== "client-to-server") return;
  if (data.payload === "mcp-check-ready") return post("mcp-server-ready");

  const { id, method, params } = data.payload ?? {};
  if (method === "notifications/cancelled") calls.get(params?.requestId)?.abort();
  if (id === undefined || !method) return;
  // Some clients list the tools only once, so those whose modules are on their way must be in that list.
  if (method === "initialize" || method === "tools/list") await settle();
  const response = await respond(id, method, params ?? {});
  if (response) send({ id, ...response });
});

// A client may have asked before this module came. It must find the tools there, so wait for the scan.
setTimeout(() => superseded() || post("mcp-server-ready"));
