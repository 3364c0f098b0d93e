// Uses a page's tools as an agent does, through the browser's own WebMCP over the DevTools protocol.

import assert from "node:assert/strict";

import { eventually } from "./browser.js";

/** The tools that the browser has now: name, description, `inputSchema`, `annotations`, and `backendNodeId` for a form. */
export async function listTools(page) {
  // This throws if the tab has crashed, where a protocol command would wait for ever.
  await page.evaluate("0");
  const session = await page.context().newCDPSession(page);
  const tools = [];
  session.once("WebMCP.toolsAdded", (event) => tools.push(...event.tools));
  await session.send("WebMCP.enable");
  await session.detach();
  return tools;
}

export const toolNames = async (page) => (await listTools(page)).map(({ name }) => name).sort();

export const BROWSING_TOOLS = ["open_page", "read_page"];

/** Waits until the page has exactly these tools and `get_page_context`, apart from those for browsing. */
export const expectTools = (page, names) =>
  eventually(async () => {
    const present = (await toolNames(page)).filter((name) => !BROWSING_TOOLS.includes(name));
    assert.deepEqual(present, [...names, "get_page_context"].sort());
  });

/** Waits until the page has the tool, and returns it. */
export const findTool = (page, name) =>
  eventually(async () => {
    const tool = (await listTools(page)).find((candidate) => candidate.name === name);
    assert.ok(tool, `the page has no tool ${name}`);
    return tool;
  });

/** Starts a call. Returns `result`, a promise of what the tool returns, and `cancel()`. */
export async function startCall(page, name, input = {}) {
  const { frameId } = await findTool(page, name);
  const session = await page.context().newCDPSession(page);
  const responses = [];
  session.on("WebMCP.toolResponded", (response) => responses.push(response));
  await session.send("WebMCP.enable");
  const { invocationId } = await session.send("WebMCP.invokeTool", { frameId, toolName: name, input });

  const result = eventually(() => {
    const response = responses.find((candidate) => candidate.invocationId === invocationId);
    assert.ok(response || page.isClosed(), `${name} did not answer`);
    return response ?? { status: "Closed" };
  }, 30_000).then(({ status, output, errorText }) => {
    assert.equal(status, "Completed", `${name}: ${status} ${errorText ?? ""}`);
    return typeof output === "string" ? JSON.parse(output) : output;
  });
  // A test that cancels a call has no use for its result.
  result.catch(() => {});
  return { result, cancel: () => session.send("WebMCP.cancelInvocation", { invocationId }) };
}

/** The tool's whole `CallToolResult`. */
export const callTool = async (page, name, input) => (await startCall(page, name, input)).result;

/** A call's `structuredContent`, with its `text`. */
export const outcome = ({ structuredContent, content }) => ({ ...structuredContent, text: content[0].text });

export const call = async (page, name, input) => outcome(await callTool(page, name, input));

/** Fails for a page that is leaving, which the runtime starts to do 20 ms after a result. */
async function assertStays(page) {
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 20)));
  // Chromium holds this back during a navigation, and fails it once the next page is there.
  await page.evaluate("0");
}

/**
 * Tests ask for this while a page may be leaving, when a call over the DevTools protocol can crash the tab.
 * So it uses the browser's API for agents in the page.
 */
export function pageContext(page) {
  // Chromium 150 takes the arguments as JSON text.
  const input = page.context().browser().version().startsWith("150.") ? "{}" : {};
  const ask = async (input) => {
    const tools = await document.modelContext.getTools();
    const tool = tools.find(({ name }) => name === "get_page_context");
    return document.modelContext.executeTool(tool, input);
  };
  return eventually(async () => {
    const answer = await page.evaluate(ask, input);
    await assertStays(page);
    return JSON.parse(answer).structuredContent.data;
  });
}

/** Waits until the context's `last_call` has this status, and returns it. */
export const lastCall = (page, status) =>
  eventually(async () => {
    const { last_call } = await pageContext(page);
    assert.equal(last_call?.status, status);
    return last_call;
  });
