// The results that the runtime makes itself.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { call, callTool, eventually, findTool, holdAnswers, lastCall, pageContext } from "./support/index.js";
import { useFixture } from "./support/index.js";

const visit = useFixture();

const bytes = (value) => Buffer.byteLength(JSON.stringify(value));
const send = (page) => page.getByRole("button", { name: "Send", exact: true }).click();
const standings = async (page) =>
  (await pageContext(page)).outcomes?.map(({ tool, status }) => `${tool} ${status}`);
const setFacts = (page, facts) =>
  page.$eval(
    "[data-webmcp-page]",
    ({ dataset }, facts) =>
      (dataset.webmcpPage = JSON.stringify({ ...JSON.parse(dataset.webmcpPage), ...facts })),
    facts,
  );
const rows = (count) =>
  Array.from({ length: count }, (_, id) => ({ id, name: `Row "${id}"`, tags: ["a", "b"] }));

describe("a call that waits", () => {
  test("says what it changed, cleared and dropped", async (t) => {
    const { page } = await visit(t, "/");
    await page.fill("#send_message [name=action]", "typed");
    const first = await callTool(page, "send_message", { to: "Ada", body: "Hello", action: "" });
    const { text, ...members } = first.structuredContent;
    assert.deepEqual(members, { status: "awaiting_user", changed: ["to", "body"], cleared: ["action"] });
    assert.equal(first.content[0].text, text);
    assert.match(text, /Filled in, but not sent: to, body\. Emptied, but not sent: action\.$/);

    const second = await call(page, "send_message", { to: "Ada", urgent: true });
    assert.deepEqual([second.changed, second.cleared, second.dropped], [["urgent"], undefined, ["body"]]);
    assert.deepEqual(await standings(page), ["send_message awaiting_user"]);
  });

  test("names the fields that are the visitor's, and what a second dialog dropped", async (t) => {
    const { page, proxy } = await visit(t, "/order");
    assert.deepEqual((await call(page, "place_order", { item: "Tea" })).visitor_fields, ["Card"]);
    await page.goto(`${proxy.url}/dialogs`);
    const parcel = { boxes: 1, address: { street: "Main" } };
    await call(page, "ship", { ...parcel, insured: true });
    assert.deepEqual((await call(page, "ship", parcel)).dropped, ["insured"]);
  });

  test("has a true state in the context, which later calls and pages leave alone", async (t) => {
    const { page, proxy } = await visit(t, "/");
    await call(page, "send_message", { to: "Ada" });
    const held = holdAnswers(proxy);
    await send(page);
    await eventually(() => assert.equal(held.length, 1));
    const sending = await pageContext(page);
    assert.deepEqual([sending.outcomes[0].status, sending.last_call.sending], ["sending", true]);
    assert.doesNotMatch(JSON.stringify(sending), /has to confirm/);

    proxy.onCall = undefined;
    held[0]();
    await lastCall(page, "ok");
    await page.goto(proxy.url);
    await call(page, "echo", { text: "later" });
    assert.equal((await pageContext(page)).last_call.tool, "echo");
    assert.deepEqual(await standings(page), ["send_message ok"]);
  });

  test("is one of the last five, for a few minutes, and only for its visitor", async (t) => {
    const { page } = await visit(t, "/");
    const cancel = async () => {
      await call(page, "send_message", { to: "Ada" });
      await page.$eval("#send_message", (form) => HTMLFormElement.prototype.reset.call(form));
    };
    await setFacts(page, { visitor: "first" });
    for (let count = 0; count < 6; count++) await cancel();
    assert.deepEqual(await standings(page), Array(5).fill("send_message cancelled"));
    await page.reload();
    assert.equal(await standings(page), undefined);
    assert.equal(await page.evaluate(() => sessionStorage.getItem("webmcp:outcomes")), null);

    await cancel();
    assert.deepEqual(await standings(page), ["send_message cancelled"]);
    await page.evaluate((later) => (Date.now = () => later), Date.now() + 6 * 60_000);
    assert.equal(await standings(page), undefined);
  });
});

describe("the context", () => {
  test("holds a call's data once, and says what it leaves out", async (t) => {
    const { page } = await visit(t, "/");
    await call(page, "echo", { text: "needle" });
    const { content, structuredContent } = await callTool(page, "get_page_context");
    assert.deepEqual(JSON.parse(content[0].text), structuredContent.data);
    assert.equal(JSON.stringify(structuredContent).match(/needle/g).length, 1);
    assert.equal(structuredContent.data.last_call.truncated, undefined);

    await call(page, "echo", { text: "needle", times: 200 });
    const { last_call } = await pageContext(page);
    assert.deepEqual([last_call.data, last_call.truncated, last_call.left_out], [undefined, undefined, ["data"]]);
  });

  test("cuts a large state, and keeps the pages", async (t) => {
    const { page } = await visit(t, "/");
    const { pages } = await pageContext(page);
    await setFacts(page, { state: { rows: rows(500), total: 500 } });
    const cut = await callTool(page, "get_page_context");
    const { data, omitted, truncated } = cut.structuredContent;
    assert.ok(bytes(cut) <= 8192 && bytes(cut) > 7500, `${bytes(cut)} bytes`);
    assert.deepEqual([data.pages, data.state.total, truncated], [pages, 500, true]);
    assert.deepEqual(data.state.rows, rows(500 - omitted["data.state.rows"]));
    assert.deepEqual(JSON.parse(cut.content[0].text).omitted, omitted);

    await setFacts(page, { state: { essay: "x".repeat(9000) } });
    const context = await pageContext(page);
    assert.deepEqual([context.pages, context.state, context.left_out], [pages, undefined, ["state"]]);
    assert.ok(context.forms.length);
  });
});

test("a script tool's result is cut at an item, to the site's limit", async (t) => {
  const { page } = await visit(t, "/script", { env: { RESULT_BYTES: "2048" } });
  async function returning(value) {
    await page.evaluate((value) => webmcp.push((api) => api.implement("highlight", () => value)), value);
    const result = await callTool(page, "highlight", { line: 1 });
    assert.ok(bytes(result) <= 2048, `${bytes(result)} bytes`);
    return { ...result.structuredContent, whole: result.content[0].text };
  }

  const small = await returning({ text: "Found.", data: [1] });
  assert.deepEqual(small, { status: "ok", text: "Found.", data: [1], whole: "Found.\n[1]" });

  const list = await returning({ text: "Found.", data: { rows: rows(90), next_page: 2 } });
  const missing = list.omitted["data.rows"];
  assert.deepEqual([list.data, list.truncated], [{ rows: rows(90 - missing), next_page: 2 }, true]);
  assert.ok(missing < 80 && list.whole.endsWith(`[cut: ${missing} more items of data.rows did not fit]`));

  const essay = await returning({ text: "Found.", data: "x".repeat(3000) });
  assert.deepEqual([essay.text, essay.data], ["Found. [cut: the data was too long]", undefined]);
  const long = await returning("𠮷".repeat(2000));
  assert.match(long.text, /^(𠮷){200,} \[cut: the result was too long\]$/u);
});

for (const message of ["Unsupported keyword minLength", "The schema is not supported"]) {
  test(`a tool is registered without a keyword that the host refuses with "${message}"`, async (t) => {
    function refuseKeyword(message) {
      const context = document.modelContext;
      const register = context.registerTool.bind(context);
      context.registerTool = async (tool, options) => {
        if (JSON.stringify(tool.inputSchema).includes('"minLength"')) throw new TypeError(message);
        return register(tool, options);
      };
    }
    const { page } = await visit(t, "/", { prepare: (page) => page.addInitScript(refuseKeyword, message) });
    const { properties, required } = (await findTool(page, "send_message")).inputSchema;
    assert.deepEqual([properties.to.minLength, properties.to.type, required], [undefined, "string", ["to"]]);
    assert.equal("format" in properties.day, message.includes("minLength"));
    assert.ok(properties.action && properties.reset);
    assert.equal((await call(page, "send_message", { to: "A" })).status, "invalid");
  });
}
