// A chat host for the card: the official MCP Apps bridge, with a frame that allows only scripts.

import { build } from "esbuild";

import { openPage } from "./browser.js";
import { root } from "./server.js";

const ENTRY = `
  import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

  globalThis.showCard = async ({ html, args, result, hostContext }) => {
    const frame = document.querySelector("iframe");
    const capabilities = { serverTools: {}, openLinks: {}, updateModelContext: { text: {} } };
    const bridge = new AppBridge(null, { name: "tests", version: "1" }, capabilities, { hostContext });
    globalThis.chat = { bridge, opened: [], context: [] };
    bridge.oncalltool = (params) => callTool(params.name, params.arguments);
    bridge.onopenlink = async ({ url }) => (chat.opened.push(url), {});
    bridge.onupdatemodelcontext = async (params) => (chat.context.push(params), {});
    bridge.onsizechange = ({ height }) => (frame.style.height = height + "px");
    bridge.oninitialized = async () => {
      await bridge.sendToolInput({ arguments: args });
      await bridge.sendToolResult(result);
    };
    await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
    frame.srcdoc = html;
  };
`;

/** What the specification gives a view that declares none. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

const HOST = `<!doctype html><html lang="en"><title>Chat</title><meta name="viewport" content="width=device-width">
  <body style="margin:12px"><iframe title="Card" sandbox="allow-scripts" style="display:block;box-sizing:border-box;
  width:100%;max-width:34rem;border:0;outline:1px solid #8886;border-radius:12px"></iframe>`;

let bundle;

/**
 * Shows the result of a call of `tool` by the client `mcp`. `page.card` is the frame, and `page.calls` has the names of the
 * tools that it called. `callTool` stands between it and the client. Other options are those of `openPage`.
 */
export async function showCard(t, browser, mcp, tool, result, { theme = "light", callTool = mcp.callTool, ...options } = {}) {
  bundle ??= build({ stdin: { contents: ENTRY, resolveDir: root }, bundle: true, write: false, minify: true });
  const { resourceUri } = mcp.tools.find(({ name }) => name === tool)._meta.ui;
  const [{ text }] = (await mcp.client.readResource({ uri: resourceUri })).contents;
  const html = text.replace("<head>", `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`);

  const page = await openPage(t, browser, "about:blank", options);
  page.calls = [];
  await page.exposeFunction("callTool", (name, args) => (page.calls.push(name), callTool(name, args)));
  await page.setContent(HOST);
  await page.evaluate((theme) => (document.documentElement.style.colorScheme = theme), theme);
  await page.evaluate((await bundle).outputFiles[0].text);
  await page.evaluate((card) => globalThis.showCard(card), { html, args: {}, result, hostContext: { theme } });
  page.card = page.frames()[1];
  await page.frameLocator("iframe").getByRole("status").waitFor();
  return page;
}
