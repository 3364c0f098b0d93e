import assert from "node:assert/strict";
import { describe, test } from "node:test";

import {
  CHROMIUM_VERSIONS,
  call,
  eventually,
  expectTools,
  findTool,
  lastCall,
  LIBRARIES,
  listTools,
  outcome,
  pageContext,
  startCall,
  useFixture,
} from "./support/index.js";

const formTools = async (page) =>
  (await listTools(page))
    .filter((tool) => tool.backendNodeId)
    .map(({ name }) => name)
    .sort();
const browserHasForms = (page) =>
  eventually(async () => assert.deepEqual(await formTools(page), ["define", "sign"]));

async function open(visit, t, options) {
  const site = await visit(t, "/native", options);
  // Until its module has come, the runtime holds every form.
  await findTool(site.page, "get_page_context");
  await browserHasForms(site.page);
  return site;
}

for (const version of CHROMIUM_VERSIONS) {
  describe(`Chromium ${version}`, () => {
    const visit = useFixture({ version });

    test("a form that submits itself answers with the result, and the page shows it", async (t) => {
      const { page, events } = await open(visit, t);
      assert.equal((await call(page, "define", { word: "tea" })).text, "define ran 1 times.");
      await page.waitForSelector("text=define ran 1 times.");
      assert.equal((await call(page, "define", { word: "t" })).errors[0].field, "word");
      await page.waitForSelector("#define .webmcp-error");
      assert.deepEqual(await events(), [
        "activated define",
        "finished define ok",
        "activated define",
        "finished define invalid",
      ]);
      await browserHasForms(page);
      assert.deepEqual(page.errors, []);
    });

    test("a form that waits answers after the visitor's click", async (t) => {
      const { page, runs, events } = await open(visit, t);
      const { result } = await startCall(page, "sign", { name: "Ada" });
      await page.waitForSelector("[data-webmcp-state=awaiting]");
      assert.deepEqual((await pageContext(page)).pending, ["sign"]);
      await page.getByRole("button", { name: "Sign" }).click();
      assert.equal(outcome(await result).status, "ok");
      await lastCall(page, "ok");
      assert.deepEqual(await runs(), [{ tool: "sign", input: { name: "Ada" }, agent: true }]);
      assert.deepEqual(await events(), ["activated sign", "finished sign ok"]);
    });

    test("a reset cancels", async (t) => {
      const { page, events } = await open(visit, t);
      await startCall(page, "sign", { name: "Ada" });
      await page.waitForSelector("[data-webmcp-state=awaiting]");
      await page.evaluate(() => document.forms.sign.reset());
      await lastCall(page, "cancelled");
      assert.deepEqual(await events(), ["activated sign", "cancelled sign cancelled"]);
    });

    test("a hidden form is no tool, and a copy is no second one", async (t) => {
      const { page } = await open(visit, t);
      await page.evaluate(() => (document.forms.sign.hidden = true));
      await expectTools(page, ["define"]);
      await page.evaluate(() => {
        document.forms.sign.hidden = false;
        document.body.append(document.forms.define.cloneNode(true));
      });
      await browserHasForms(page);
      assert.equal(await page.locator("[toolname=define]").count(), 1);
    });
  });
}

describe("the runtime takes a native form over", () => {
  const visit = useFixture();

  test("if htmx sends it", async (t) => {
    const { page } = await visit(t, "/native", { env: LIBRARIES["htmx 2"] });
    await findTool(page, "get_page_context");
    await eventually(async () => assert.equal((await findTool(page, "sign")).backendNodeId, undefined));
    assert.equal((await call(page, "sign", { name: "Ada" })).status, "awaiting_user");
  });

  test("if the browser has no form tools", async (t) => {
    const prepare = (page) => page.addInitScript(() => delete SubmitEvent.prototype.agentInvoked);
    const { page } = await visit(t, "/native", { prepare });
    await findTool(page, "get_page_context");
    assert.equal((await call(page, "sign", { name: "Ada" })).status, "awaiting_user");
    assert.deepEqual(await formTools(page), []);
  });
});
