import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe, test } from "node:test";

import {
  axeViolations,
  call,
  connectMcp,
  expectTools,
  findTool,
  HOME_TOOLS,
  lastCall,
  npmFile,
  outcome,
  pageContext,
  startCall,
  useFixture,
} from "./support/index.js";

const visit = useFixture();
const send = (page) => page.getByRole("button", { name: "Send" }).click();
const field = (page, name) => page.locator(`#send_message [name=${name}]`);

test("a call that runs at once is one request, and the page shows it before the result", async (t) => {
  const { page, proxy, runs, events } = await visit(t, "/");
  assert.equal((await call(page, "add_note", { text: " Buy milk " })).status, "ok");
  assert.equal(await page.textContent("#status"), "add_note ran 1 times.");
  assert.equal(await page.inputValue("#add_note [name=text]"), "Buy milk");
  assert.deepEqual(await runs(), [{ tool: "add_note", input: { text: "Buy milk" }, agent: true }]);
  assert.equal(proxy.calls.length, 1);
  assert.deepEqual((await pageContext(page)).state, { runs: 1 });
  assert.deepEqual(await events(), ["activated add_note", "finished add_note ok"]);
  assert.deepEqual(page.errors, []);
});

test("a call that runs at once is announced to screen readers", async (t) => {
  const { page } = await visit(t, "/");
  await page.evaluate(() => (Element.prototype.ariaNotify = (text) => (globalThis.announced = text)));
  await call(page, "add_note", { text: "Buy milk" });
  assert.equal(await page.evaluate(() => globalThis.announced), "An assistant used this form.");
});

test("an integer beyond 2^53 comes back exactly", async (t) => {
  const { page } = await visit(t, "/ticket", { env: { BRIDGE: "1" } });
  const id = "9007199254740993";
  const expected = { status: "ok", data: [id], text: `Found.\n["${id}"]` };
  assert.deepEqual(await call(page, "find_ticket", { id }), expected);
  assert.equal(await page.inputValue("[name=id]"), id);
  const { last_call, state } = await pageContext(page);
  assert.deepEqual([last_call.data, state], [[id], { id }]);

  // This client checks the data against the output schema that it has listed.
  const mcp = await connectMcp(page);
  await mcp.listTools();
  assert.deepEqual(outcome(await mcp.callTool("find_ticket", { id })), expected);
});

test("a schema in Latin-1 reaches an agent that uses the DevTools protocol", async (t) => {
  const { page } = await visit(t, "/ticket");
  const { inputSchema } = await findTool(page, "find_ticket");
  assert.match(inputSchema.properties.id.description, /café/);
});

test("invalid arguments leave the page untouched", async (t) => {
  const { page } = await visit(t, "/");
  await expectTools(page, HOME_TOOLS);
  const before = await page.content();
  assert.equal((await call(page, "add_note", { text: "x" })).status, "invalid");
  assert.equal((await call(page, "send_message", { to: "x", body: "Hello" })).status, "invalid");
  assert.equal(await page.content(), before);
  assert.equal(await field(page, "body").inputValue(), "");
  assert.deepEqual(page.errors, []);
});

test("the agent fills with canonical values, and a double click submits once", async (t) => {
  const { page, runs, events } = await visit(t, "/");
  const args = {
    to: "Ada",
    body: "a\nb",
    day: "4 March 2027",
    urgent: "true",
    action: "1",
    reset: "2",
    submit: "3",
  };
  assert.deepEqual(await call(page, "send_message", args), {
    status: "awaiting_user",
    text: `Not done yet. The visitor has to confirm on the page. Then call get_page_context with outcome_of set to this tool's name. Filled in, but not sent: ${Object.keys(args).join(", ")}.`,
    changed: Object.keys(args),
  });
  assert.match(await page.textContent(".webmcp-notice"), /^An assistant filled in this form/);
  assert.equal(await field(page, "day").inputValue(), "2027-03-04");
  assert.equal(await page.getAttribute("#send_message", "data-webmcp-state"), "awaiting");
  assert.equal(await page.locator("[data-webmcp-filled]").count(), 7);
  assert.deepEqual((await pageContext(page)).pending, ["send_message"]);
  assert.deepEqual(await axeViolations(page), []);
  assert.deepEqual(await runs(), []);

  await page.getByRole("button", { name: "Send" }).dblclick({ delay: 100 });
  assert.equal((await lastCall(page, "ok")).tool, "send_message");
  assert.deepEqual(await runs(), [
    { tool: "send_message", input: { ...args, day: "2027-03-04", urgent: true }, agent: true },
  ]);
  assert.deepEqual(await events(), ["activated send_message", "finished send_message ok"]);
  assert.deepEqual(page.errors, []);
});

test("calls keep what the visitor typed, and nothing of an earlier call", async (t) => {
  const { page } = await visit(t, "/");
  await field(page, "to").fill("Grace");
  assert.equal(
    (await call(page, "send_message", { body: "One", action: "x", urgent: true })).status,
    "awaiting_user",
  );
  await field(page, "body").fill("Mine");
  await call(page, "send_message", { day: "2027-01-01" });
  assert.match(await page.textContent(".webmcp-notice"), /changed this form/);
  await call(page, "send_message", {});
  const values = await Promise.all(
    ["to", "body", "action", "day"].map((name) => field(page, name).inputValue()),
  );
  assert.deepEqual(values, ["Grace", "Mine", "", ""]);
  assert.equal(await field(page, "urgent").isChecked(), false);

  await call(page, "send_message", { to: "Ada", body: "" });
  assert.deepEqual(
    [await field(page, "to").inputValue(), await field(page, "body").inputValue()],
    ["Ada", ""],
  );
});

test("a value that the form cannot hold fails the call and changes nothing", async (t) => {
  const { page } = await visit(t, "/");
  await field(page, "day").evaluate((input) => input.remove());
  const result = await call(page, "send_message", { to: "Ada", day: "2027-01-01" });
  assert.deepEqual([result.status, result.reason], ["failed", "unfillable"]);
  assert.match(result.text, /\bday\b/);

  await field(page, "body").evaluate((area) => (area.outerHTML = '<input name="body">'));
  assert.equal((await call(page, "send_message", { to: "Ada", body: "a\nb" })).reason, "unfillable");
  assert.equal(await field(page, "to").inputValue(), "");
});

test("filling fires input and change, but page script cannot turn them into a submission", async (t) => {
  const { page, runs } = await visit(t, "/order");
  await page.evaluate(() => {
    const form = document.forms.place_order;
    form.noValidate = true;
    form.elements.card.value = "4242";
    globalThis.heard = [];
    for (const type of ["input", "change"]) {
      form.addEventListener(type, ({ target }) => {
        globalThis.heard.push(`${type} ${target.name}`);
        form.requestSubmit();
        form.submit();
        globalThis.debounced = new Promise((done) => setTimeout(() => done(form.requestSubmit()), 50));
      });
    }
  });
  await call(page, "place_order", { item: "Lamp" });
  await page.evaluate(() => globalThis.debounced);
  assert.deepEqual(await page.evaluate(() => globalThis.heard), ["input item", "change item"]);
  assert.equal(await page.getAttribute("#place_order", "data-webmcp-state"), "awaiting");
  assert.deepEqual(await runs(), []);
});

test("filling updates a control that Alpine binds", async (t) => {
  const { page } = await visit(t, "/");
  await page.evaluate(() => {
    const form = document.forms.send_message;
    form.setAttribute("x-data", "{ body: '' }");
    form.setAttribute("x-bind:data-body", "body");
    form.querySelector("[name=body]").setAttribute("x-model", "body");
  });
  await page.evaluate(await readFile(npmFile("alpinejs/dist/cdn.js"), "utf8"));
  await call(page, "send_message", { to: "Ada", body: "Hello" });
  assert.equal(await field(page, "body").inputValue(), "Hello");
  assert.equal(await page.getAttribute("#send_message", "data-body"), "Hello");
});

test("a human-only value is sent only by the visitor, and the next page has the outcome", async (t) => {
  const { page, proxy, runs } = await visit(t, "/order");
  await page.fill("[name=card]", "4242424242424242");
  const { text } = await call(page, "place_order", { item: "Lamp" });
  assert.match(text, /has to complete the fields that only a person may fill in/);
  assert.doesNotMatch(`${proxy.calls[0].fields}${JSON.stringify(await pageContext(page))}`, /42424242|card/);
  await page.getByRole("button", { name: "Order" }).click();
  await page.waitForURL("**/account");
  const { tool, url } = await lastCall(page, "ok");
  assert.deepEqual([tool, url], ["place_order", "/account"]);
  assert.deepEqual((await runs())[0].input, { item: "Lamp", card: "4242424242424242" });
});

test("a handler's error shows in the form, and the visitor's second try is reported too", async (t) => {
  const { page } = await visit(t, "/");
  await call(page, "send_message", { to: "nobody", body: "Hello" });
  await send(page);
  assert.equal((await lastCall(page, "invalid")).errors[0].field, "to");
  assert.equal(await page.locator(".webmcp-summary:focus").count(), 1);
  const { forms } = await pageContext(page);
  assert.deepEqual(forms.at(-1), {
    tool: "send_message",
    filled: ["to", "body"],
    missing: [],
    invalid: ["to"],
  });

  await field(page, "to").fill("Ada");
  await send(page);
  await lastCall(page, "ok");
  assert.equal(await page.textContent("#status"), "send_message ran 1 times.");
  assert.equal(await page.locator(".webmcp-error, .webmcp-summary").count(), 0);
});

test("a second try after a lost answer does not run twice", async (t) => {
  const { page, proxy, runs } = await visit(t, "/");
  await call(page, "send_message", { to: "Ada" });
  proxy.onCall = async (_call, response, pass) => pass().then(() => response.writeHead(502).end());
  await send(page);
  await lastCall(page, "unknown");
  assert.match(await page.textContent(".webmcp-notice"), /may have been done/);
  proxy.onCall = undefined;
  await send(page);
  await lastCall(page, "ok");
  assert.equal((await runs()).length, 1);
});

describe("a waiting call is cancelled", () => {
  const ways = {
    "by a reset": (page) => page.$eval("#send_message", (form) => HTMLFormElement.prototype.reset.call(form)),
    "when the form is removed": (page) => page.evaluate(() => document.forms.send_message.remove()),
    "when the form is hidden": (page) => page.evaluate(() => (document.forms.send_message.hidden = true)),
    "when the visitor leaves": (page) => page.click("text=wizard").then(() => page.waitForURL("**/wizard")),
  };
  for (const [name, cancel] of Object.entries(ways)) {
    test(name, async (t) => {
      const { page } = await visit(t, "/");
      await call(page, "send_message", { to: "Ada" });
      await cancel(page);
      await lastCall(page, "cancelled");
      assert.deepEqual((await pageContext(page)).pending, []);
      assert.equal(
        await page.locator("[data-webmcp-state], [data-webmcp-filled], .webmcp-notice").count(),
        0,
      );
    });
  }
});

describe("a tool that waits", () => {
  test("returns the outcome of the visitor's submission", async (t) => {
    const { page } = await visit(t, "/dialogs");
    const { result } = await startCall(page, "approve", { remark: "Fine" });
    await page.waitForSelector("[data-webmcp-state=awaiting]");
    await page.getByRole("button", { name: "Approve" }).click();
    assert.equal(outcome(await result).text, "approve ran 1 times.");
  });

  test("answers a call that a later one replaces, and unmarks the form when the agent gives up", async (t) => {
    const { page, runs } = await visit(t, "/dialogs");
    const first = await startCall(page, "approve", { remark: "One" });
    await page.waitForSelector("[data-webmcp-state=awaiting]");
    const second = await startCall(page, "approve", { remark: "Two" });
    assert.equal(outcome(await first.result).status, "cancelled");
    assert.equal(await page.inputValue("[name=remark]"), "Two");
    await second.cancel();
    await page.waitForSelector("#approve:not([data-webmcp-state])");
    assert.deepEqual(await runs(), []);
  });
});
