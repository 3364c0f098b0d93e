import assert from "node:assert/strict";
import { describe, test } from "node:test";

import {
  CHROMIUM_VERSIONS,
  call,
  eventually,
  expectTools,
  findTool,
  HOME_TOOLS,
  lastCall,
  listTools,
  npmFile,
  outcome,
  useFixture,
} from "./support/index.js";

const ALL = [...HOME_TOOLS, "get_page_context"].sort();

for (const version of CHROMIUM_VERSIONS) {
  describe(`Chromium ${version}`, () => {
    const visit = useFixture({ version });

    test("has each tool once, from the runtime, and runs it", async (t) => {
      const { page, runs } = await visit(t, "/");
      assert.equal(parseInt(page.context().browser().version()) > 150, version > 150);
      await expectTools(page, HOME_TOOLS);
      assert.deepEqual(
        (await listTools(page)).filter((tool) => tool.backendNodeId),
        [],
      );
      await call(page, "send_message", { to: "Ada" });
      await page.getByRole("button", { name: "Send" }).click();
      await lastCall(page, "ok");
      assert.equal((await runs()).length, 1);
      assert.deepEqual(page.errors, []);
    });

    test("delivers the result of a call that removes its own tool", async (t) => {
      const { page } = await visit(t, "/wizard");
      assert.equal((await call(page, "choose_plan", { plan: "Pro" })).text, "Now name the team.");
      await expectTools(page, ["name_team"]);
    });

    test("survives a form that arrives with a registered tool's name, or gets it back from a morph", async (t) => {
      const { page } = await visit(t, "/");
      await expectTools(page, HOME_TOOLS);
      await page.evaluate(async () => {
        const template = document.createElement("template");
        template.innerHTML = await (await fetch("/")).text();
        for (const { name, value } of template.content.getElementById("send_message").attributes) {
          document.forms.send_message.setAttribute(name, value);
        }
        document.body.append(template.content.getElementById("add_note"));
      });
      assert.equal((await call(page, "add_note", { text: "Alive" })).status, "ok");
      assert.equal((await call(page, "send_message", { to: "Ada" })).status, "awaiting_user");
      await expectTools(page, HOME_TOOLS);
    });

    test("is unharmed by a second copy of the script", async (t) => {
      const { page, runs, events } = await visit(t, "/");
      await page.evaluate(async () => {
        const { src } = document.querySelector("script[type=module]");
        const [runtime] = (await (await fetch(src)).text()).match(/\.\/\w+\/runtime\.js/);
        await import(`${new URL(runtime, src)}?again`);
        await import(`${src}?again`);
      });
      await expectTools(page, HOME_TOOLS);
      await call(page, "send_message", { to: "Ada" });
      await page.getByRole("button", { name: "Send" }).click();
      await lastCall(page, "ok");
      assert.equal((await runs()).length, 1);
      assert.deepEqual(await events(), ["activated send_message", "finished send_message ok"]);
      assert.deepEqual(page.errors, []);
    });

    test("registers the other tools if one name is taken", async (t) => {
      const own = { name: "echo", description: "The page's own." };
      const prepare = (page) =>
        page.addInitScript((tool) => void document.modelContext.registerTool({ ...tool, execute() {} }), own);
      const { page } = await visit(t, "/", { prepare });
      await expectTools(page, HOME_TOOLS);
      assert.equal((await findTool(page, "echo")).description, own.description);
      assert.deepEqual(page.errors, []);
    });
  });
}

/** Stands in for hosts that cannot be installed. Runs in the page. */
function installHost({ owner, unregisters }) {
  const tools = (globalThis.hosted = new Map());
  const context = {
    registerTool(tool) {
      if (tools.has(tool.name)) throw new Error("Duplicate tool name");
      tools.set(tool.name, tool);
    },
    ...(unregisters && { unregisterTool: (name) => tools.delete(name) }),
  };
  Object.defineProperty(globalThis[owner], "modelContext", { value: Object.freeze(context) });
}

const hosts = (page, names) =>
  eventually(async () =>
    assert.deepEqual(await page.evaluate(() => [...globalThis.hosted.keys()].sort()), names),
  );
const execute = async (page, name, args) =>
  outcome(await page.evaluate(([name, args]) => globalThis.hosted.get(name).execute(args), [name, args]));

describe("without the browser's own WebMCP", () => {
  const visit = useFixture({ webmcp: false });

  test("forms work by hand, with no error", async (t) => {
    const { page, runs } = await visit(t, "/");
    await page.fill("[name=to]", "Ada");
    await page.getByRole("button", { name: "Send" }).click();
    await page.waitForURL("**/messages");
    assert.deepEqual(
      (await runs()).map(({ agent }) => agent),
      [false],
    );
    assert.deepEqual(page.errors, []);
  });

  test("navigator.modelContext with unregisterTool", async (t) => {
    const prepare = (page) => page.addInitScript(installHost, { owner: "navigator", unregisters: true });
    const { page } = await visit(t, "/wizard", { prepare });
    await hosts(page, ["choose_plan", "get_page_context"]);
    assert.equal((await execute(page, "choose_plan", { plan: "Pro" })).status, "ok");
    await hosts(page, ["get_page_context", "name_team"]);
  });

  test("a frozen context that cannot unregister: a tool fails while its form is away", async (t) => {
    const prepare = (page) => page.addInitScript(installHost, { owner: "document" });
    const { page } = await visit(t, "/native", { prepare });
    await hosts(page, ["define", "get_page_context", "sign"]);
    await page.evaluate(() => (document.forms.define.hidden = true));
    assert.equal((await execute(page, "define", { word: "tea" })).reason, "not_found");
    await page.evaluate(() => (document.forms.define.hidden = false));
    assert.equal((await execute(page, "define", { word: "tea" })).status, "ok");
    assert.deepEqual(page.errors, []);
  });

  test("a context that is injected after load", async (t) => {
    const { page } = await visit(t, "/");
    await page.waitForLoadState("networkidle");
    await page.evaluate(installHost, { owner: "document" });
    await hosts(page, ALL);
  });

  test("@mcp-b/webmcp-polyfill", async (t) => {
    const { page } = await visit(t, "/wizard", {
      env: { LIBRARY: npmFile("@mcp-b/webmcp-polyfill/dist/index.iife.js") },
    });
    const offers = (names) =>
      eventually(async () => {
        const listed = await page.evaluate(async () =>
          (await document.modelContext.getTools()).map(({ name }) => name),
        );
        assert.deepEqual(listed.sort(), names);
      });
    await offers(["choose_plan", "get_page_context"]);
    const result = await page.evaluate(async () => {
      const tool = (await document.modelContext.getTools()).find(({ name }) => name === "choose_plan");
      return document.modelContext.executeTool(tool, JSON.stringify({ plan: "Pro" }));
    });
    assert.equal(outcome(JSON.parse(result)).status, "ok");
    await offers(["get_page_context", "name_team"]);
    assert.deepEqual(page.errors, []);
  });
});
