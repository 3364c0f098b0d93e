// The real MCP client, run inside the page.

import { build } from "esbuild";

import { root } from "./server.js";

const ENTRY = `
  import { Client } from "@modelcontextprotocol/client";
  import { TabClientTransport } from "@mcp-b/transports";

  const client = new Client({ name: "tests", version: "1" }, globalThis.mcpOptions);
  globalThis.mcp = { client, changes: 0 };
  client.setNotificationHandler("notifications/tools/list_changed", () => void mcp.changes++);
  mcp.connected = client.connect(new TabClientTransport({ targetOrigin: location.origin }));
`;

let bundle;

/** Connects to the page's bridge, until the next full navigation. `changes()` counts `list_changed`. */
export async function connectMcp(page, options) {
  await page.evaluate((options) => (globalThis.mcpOptions = options), options);
  bundle ??= build({
    stdin: { contents: ENTRY, resolveDir: root },
    // The client's zod would find that `eval` works under DevTools, and a strict CSP would refuse it later.
    banner: { js: "globalThis.__zod_globalConfig = { jitless: true };" },
    bundle: true,
    write: false,
    minify: true,
  });
  await page.evaluate((await bundle).outputFiles[0].text);
  await page.evaluate(() => globalThis.mcp.connected);

  const listTools = async () => (await page.evaluate(() => globalThis.mcp.client.listTools())).tools;
  return {
    listTools,
    toolNames: async () => (await listTools()).map(({ name }) => name).sort(),
    callTool: (name, args = {}) =>
      page.evaluate((params) => globalThis.mcp.client.callTool(params), { name, arguments: args }),
    changes: () => page.evaluate(() => globalThis.mcp.changes),
  };
}
