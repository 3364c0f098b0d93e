import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { connectMcp, eventually, HOME_TOOLS, npmFile, outcome, useFixture } from "./support/index.js";

const env = { BRIDGE: "1" };
const ALL = [...HOME_TOOLS, "get_page_context"].sort();
const lists = (mcp, names) => eventually(async () => assert.deepEqual(await mcp.toolNames(), names));

for (const webmcp of [false, true]) {
  describe(`with WebMCP ${webmcp ? "on" : "off"}`, () => {
    const visit = useFixture({ webmcp });

    test("the MCP client lists and calls tools, and hears of changes", async (t) => {
      const { page, runs } = await visit(t, "/", { env });
      const mcp = await connectMcp(page);
      await lists(mcp, ALL);
      assert.deepEqual(outcome(await mcp.callTool("echo", { text: "hi" })).data, ["hi"]);
      assert.equal(outcome(await mcp.callTool("add_note", { text: "x" })).status, "invalid");
      assert.equal(outcome(await mcp.callTool("send_message", { to: "Ada" })).status, "awaiting_user");
      assert.deepEqual(outcome(await mcp.callTool("get_page_context")).data.pending, ["send_message"]);
      assert.equal((await runs()).length, 1);

      const before = await mcp.changes();
      await page.evaluate(() => document.forms.add_note.remove());
      await eventually(async () => assert.equal(await mcp.changes(), before + 1));
      assert.deepEqual(await mcp.toolNames(), ALL.slice(1));
      await assert.rejects(mcp.callTool("add_note", { text: "Late" }), /Unknown tool/);
      assert.deepEqual(page.errors, []);
    });

    const global = { path: npmFile("@mcp-b/global/dist/index.iife.js") };
    for (const order of ["before", "after"]) {
      test(`a call runs once when @mcp-b/global loads ${order} the runtime`, async (t) => {
        const { page, runs } = await visit(t, "/", {
          env: order === "before" ? { ...env, LIBRARY: global.path } : env,
        });
        if (order === "after") await page.addScriptTag(global);
        const mcp = await connectMcp(page);
        await eventually(async () =>
          assert.equal(outcome(await mcp.callTool("get_page_context")).status, "ok"),
        );
        await lists(mcp, ALL);
        assert.equal(outcome(await mcp.callTool("add_note", { text: "Once" })).status, "ok");
        assert.equal(outcome(await mcp.callTool("add_note", { text: "Last" })).status, "ok");
        assert.deepEqual(
          (await runs()).map(({ input }) => input.text),
          ["Once", "Last"],
        );
      });
    }
  });
}

describe("the bridge", () => {
  const visit = useFixture({ webmcp: false });

  test("has every tool in its first list, even one whose module is slow", async (t) => {
    const prepare = (page) => page.route("**/dialog.js", (route) => setTimeout(() => route.continue(), 1000));
    const { page } = await visit(t, "/dialogs", { env, prepare });
    assert.deepEqual(await (await connectMcp(page)).toolNames(), [
      "approve",
      "erase",
      "get_page_context",
      "ship",
    ]);
  });

  test("passes on annotations, and runs native forms", async (t) => {
    const { page, proxy } = await visit(t, "/script", { env });
    const tools = await (await connectMcp(page)).listTools();
    assert.equal(tools.find(({ name }) => name === "highlight").annotations.readOnlyHint, true);
    await page.goto(`${proxy.url}/native`);
    assert.equal(outcome(await (await connectMcp(page)).callTool("define", { word: "tea" })).status, "ok");
  });

  test("gives the standard hints, and says where another page's tool is", async (t) => {
    const { page } = await visit(t, "/", { env });
    const mcp = await connectMcp(page);
    const hints = (await mcp.listTools()).map(({ name, annotations }) => [
      name,
      [annotations.readOnlyHint, annotations.destructiveHint, annotations.openWorldHint],
    ]);
    const { echo, add_note, send_message } = Object.fromEntries(hints);
    assert.deepEqual(echo, [true, false, false]);
    assert.deepEqual(add_note, [false, true, false]);
    assert.deepEqual(send_message, [false, true, false]);
    await assert.rejects(mcp.callTool("ship"), /Unknown tool: ship\. It is on \/dialogs\. The visitor/);
  });

  test("speaks revision 2026-07-28, with its subscriptions", async (t) => {
    const { page } = await visit(t, "/", { env });
    const mcp = await connectMcp(page, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
    assert.equal(
      await page.evaluate(() => globalThis.mcp.client.getNegotiatedProtocolVersion()),
      "2026-07-28",
    );
    await lists(mcp, ALL);
    assert.deepEqual(outcome(await mcp.callTool("echo", { text: "hi" })).data, ["hi"]);
    await page.evaluate(async () => void (await globalThis.mcp.client.listen({ toolsListChanged: true })));
    await page.evaluate(() => document.forms.add_note.remove());
    await eventually(async () => assert.equal(await mcp.changes(), 1));
  });

  test("speaks revision 2025-03-26, with its batches, and refuses an unknown one", async (t) => {
    const { page } = await visit(t, "/", { env });
    await connectMcp(page, { supportedProtocolVersions: ["2025-03-26"] });
    const [pong, refusal] = await page.evaluate(() => {
      const _meta = { "io.modelcontextprotocol/protocolVersion": "2099-01-01" };
      const payload = [
        { id: "a", method: "ping" },
        { method: "notifications/initialized" },
        { id: "b", method: "tools/list", params: { _meta } },
      ];
      postMessage({ channel: "mcp-default", type: "mcp", direction: "client-to-server", payload });
      const isAnswer = ({ direction, payload }) => direction === "server-to-client" && Array.isArray(payload);
      return new Promise((done) =>
        addEventListener("message", ({ data }) => isAnswer(data) && done(data.payload)),
      );
    });
    assert.deepEqual(pong, { jsonrpc: "2.0", id: "a", result: {} });
    assert.deepEqual([refusal.error.code, refusal.error.data.supported[0]], [-32022, "2026-07-28"]);
  });

  test("ends a waiting call that the client cancels", async (t) => {
    const { page } = await visit(t, "/dialogs", { env: { ...env, WAIT: "1" } });
    await connectMcp(page);
    await page.evaluate(() => {
      globalThis.controller = new AbortController();
      globalThis.mcp.client
        .callTool({ name: "erase" }, { signal: globalThis.controller.signal })
        .catch(() => {});
    });
    await page.waitForSelector("dialog[open]");
    await page.evaluate(() => globalThis.controller.abort());
    await page.waitForSelector("dialog", { state: "detached" });
  });

  test("answers its own window only, and names unknown methods", async (t) => {
    const { page, runs } = await visit(t, "/", { env });
    const mcp = await connectMcp(page);
    const answers = await page.evaluate(async () => {
      const message = (payload) => ({
        channel: "mcp-default",
        type: "mcp",
        direction: "client-to-server",
        payload: { jsonrpc: "2.0", ...payload },
      });
      const frame = document.body.appendChild(document.createElement("iframe")).contentWindow;
      const params = { name: "add_note", arguments: { text: "From a frame" } };
      frame.eval(
        `parent.postMessage(${JSON.stringify(message({ id: "frame", method: "tools/call", params }))}, "*")`,
      );
      postMessage(message({ id: "own", method: "prompts/list" }));
      return new Promise((done) =>
        addEventListener("message", ({ data }) => data.payload.error && done(data.payload)),
      );
    });
    assert.deepEqual([answers.id, answers.error.code], ["own", -32601]);
    await mcp.callTool("add_note", { text: "Own" });
    assert.deepEqual(
      (await runs()).map(({ input }) => input.text),
      ["Own"],
    );
  });

  test("is not loaded unless the site asks for it", async (t) => {
    const scripts = [];
    const prepare = (page) =>
      page.on("request", (request) => request.resourceType() === "script" && scripts.push(request.url()));
    const { page } = await visit(t, "/wizard", { prepare });
    await page.waitForLoadState("networkidle");
    assert.equal(scripts.length, 2);
    assert.match(scripts[1], /runtime\.js$/);
    assert.deepEqual(page.errors, []);
  });
});
