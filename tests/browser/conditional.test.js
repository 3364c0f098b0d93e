// Conditional fields and fields defined at run time, as a person and a developer meet them.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { axeViolations, call, eventually, goInHistory, launch, openPage } from "./support/index.js";
import { pageContext, startServer } from "./support/index.js";
import { press } from "./support/shop.js";

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer("scenario_fixture"), launch()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

const visit = (t, path, options) => openPage(t, browser, server.url + path, options);

const shown = async (page, selector = ":is(input,select)") => [
  ...new Set(await page.locator(`form ${selector}:visible`).evaluateAll((all) => all.map(({ name }) => name))),
];
const expectShown = (page, names) => eventually(async () => assert.deepEqual(await shown(page), names));

const submit = (page) => page.locator("form button").last().click();

/** What the handler received. */
const received = async (page) => JSON.parse(await page.getByText(/^{.*}$/).textContent());

for (const javaScriptEnabled of [true, false]) {
  describe(javaScriptEnabled ? "with script" : "without script", () => {
    test("only the fields that apply show, and they keep what was typed", async (t) => {
      const page = await visit(t, "/ticket", { javaScriptEnabled });
      await expectShown(page, ["title", "category", "urgent"]);
      await page.getByLabel("Category").selectOption("Hardware");
      await page.getByLabel("Serial").fill("S");
      await page.getByLabel("On site").check();
      await expectShown(page, ["title", "category", "serial", "on_site", "contact", "urgent"]);
      assert.equal(await page.locator(".webmcp-when > legend:visible").count(), 0);
      await page.getByLabel("Serial").fill("SN-1");

      await page.getByLabel("Category").selectOption("Software");
      await page.getByLabel("Urgent").check();
      await expectShown(page, ["title", "category", "product", "urgent", "reason"]);
      await page.getByLabel("Category").selectOption("Hardware");
      assert.equal(await page.getByLabel("Serial").inputValue(), "SN-1");
    });

    test("the keyboard goes from a controller to the field that it has shown", async (t) => {
      const page = await visit(t, "/ticket", { javaScriptEnabled });
      await page.getByLabel("Category").focus();
      for (const key of ["Tab", "Space", "Tab"]) await page.keyboard.press(key);
      assert.deepEqual(await shown(page, ":focus"), ["reason"]);
    });

    test("a form that comes back shows its variant, and keeps the other's values", async (t) => {
      const page = await visit(t, "/ticket", { javaScriptEnabled });
      await page.getByLabel("Title").fill("Down");
      await page.getByLabel("Category").selectOption("Software");
      await page.getByLabel("Chat").check();
      await page.getByLabel("Category").selectOption("Hardware");
      await page.getByLabel("Serial").fill("    ");
      await submit(page);
      await page.getByRole("alert").getByRole("link", { name: /^Serial/ }).click();
      await expectShown(page, ["title", "category", "serial", "on_site", "urgent"]);
      assert.deepEqual(await shown(page, ":focus"), ["serial"]);

      await page.locator("[name=serial]").clear();
      await page.getByLabel("Category").selectOption("Software");
      await submit(page);
      assert.equal((await received(page)).product, "chat");
    });

    for (const bfcache of [true, false]) {
      test(`Back shows the variant that was chosen, ${bfcache ? "from the cache" : "loaded again"}`, async (t) => {
        const own = await launch({ bfcache });
        const page = await openPage(t, own, `${server.url}/ticket`, { javaScriptEnabled });
        t.after(() => own.close());
        await page.getByLabel("Title").fill("Down");
        await page.getByLabel("Category").selectOption("Hardware");
        await page.getByLabel("Serial").fill("SN-1");
        await page.goto(`${server.url}/ship`);
        await goInHistory(page, -1);
        const held = () =>
          [...document.querySelectorAll("input,select")].filter((each) => each.checkVisibility()).map(({ value }) => value);
        await eventually(async () =>
          assert.deepEqual(await page.evaluate(held), ["Down", "hardware", "SN-1", "true", "true"]),
        );
      });
    }

    test("each row follows its own controller, also after one before it has gone", async (t) => {
      const page = await visit(t, "/pay", { javaScriptEnabled });
      const row = (index) => page.locator(`[data-webmcp-row="parts[${index}]"]`);
      await row(0).getByLabel("Cash").check();
      for (const [index, method] of [[1, "Transfer"], [2, "Cash"]]) {
        await press(page, "Add Part");
        await row(index).getByLabel(method).check();
      }
      await row(1).getByLabel("Iban").fill("GB1");
      await press(page, "Remove Part 1");
      await expectShown(page, ["parts[0].method", "parts[0].iban", "parts[1].method"]);
      await row(1).getByLabel("Voucher").check();
      await row(1).getByLabel("Code").fill("V1");
      await row(1).getByLabel("PIN").fill("1234");
      await submit(page);
      assert.deepEqual((await received(page)).parts, [
        { method: "transfer", iban: "GB1" },
        { method: "voucher", code: "V1", pin: "1234" },
      ]);
    });

    test("a field that a button decides on shows, and says when it applies", async (t) => {
      const page = await visit(t, "/decide", { javaScriptEnabled });
      const section = page.getByRole("group", { name: "Only if you press Reject." });
      assert.ok(await section.getByLabel("Why").isVisible());
      await press(page, "Approve");
      assert.deepEqual(await received(page), { verdict: "approve" });
    });
  });
}

test("with script, the browser insists on a field only while it applies", async (t) => {
  const page = await visit(t, "/ticket");
  await page.getByLabel("Title").fill("Down");
  await page.getByLabel("Category").selectOption("Hardware");
  await submit(page);
  assert.deepEqual(await shown(page, ":focus:invalid"), ["serial"]);
  assert.deepEqual((await pageContext(page)).forms[0].missing, ["serial"]);

  await page.getByLabel("Serial").fill("x");
  await page.getByLabel("Category").selectOption("Other");
  assert.deepEqual((await pageContext(page)).forms[0].invalid, []);
  await submit(page);
  assert.equal((await received(page)).category, "other");
});

test("without script, a leftover that the browser would refuse stays in view, and says when it applies", async (t) => {
  const page = await visit(t, "/ticket", { javaScriptEnabled: false });
  await page.getByLabel("Title").fill("Down");
  await page.getByLabel("Category").selectOption("Hardware");
  await page.getByLabel("Serial").fill("x");
  await page.getByLabel("Category").selectOption("Other");
  assert.ok(await page.getByText("Only if Category is Hardware.", { exact: true }).first().isVisible());
  await page.getByLabel("Serial").clear();
  await expectShown(page, ["title", "category", "urgent"]);
  await submit(page);
  assert.equal((await received(page)).category, "other");
});

test("without script or stylesheet, every field shows and says when it applies", async (t) => {
  const prepare = (page) => page.route("**/*.css", (route) => route.fulfill({ contentType: "text/css" }));
  const page = await visit(t, "/ticket", { javaScriptEnabled: false, prepare });
  assert.ok(await page.getByRole("group", { name: "Only if Urgent is ticked." }).getByLabel("Reason").isVisible());
  await page.getByLabel("Title").fill("Down");
  await page.getByLabel("Category").selectOption("Other");
  await submit(page);
  assert.equal((await received(page)).reason, null);
});

test("a secret in a field that no longer applies is not sent", async (t) => {
  const page = await visit(t, "/pay");
  await page.getByLabel("Voucher").check();
  await page.getByLabel("PIN").fill("8642");
  await page.getByLabel("Cash").check();
  const [request] = await Promise.all([page.waitForRequest("**/pay/send"), submit(page)]);
  assert.doesNotMatch(request.postData().replace(/_id=[^&]*/, ""), /8642/);
  assert.deepEqual((await received(page)).parts, [{ method: "cash" }]);
});

test("an agent can fill a field that was hidden with a bad value", async (t) => {
  const page = await visit(t, "/ticket");
  await page.getByLabel("Category").selectOption("Hardware");
  await page.getByLabel("Serial").fill("x");
  await page.getByLabel("Category").selectOption("Other");
  const result = await call(page, "ticket", { title: "Down", category: "hardware", serial: "SN-2" });
  assert.equal(result.status, "awaiting_user");
  await expectShown(page, ["title", "category", "serial", "on_site", "urgent"]);
  await submit(page);
  assert.equal((await received(page)).serial, "SN-2");
});

test("resetting the form hides the fields again", async (t) => {
  const page = await visit(t, "/ticket");
  await page.getByLabel("Urgent").check();
  await page.locator("form").evaluate((form) => form.reset());
  await expectShown(page, ["title", "category", "urgent"]);
});

test("only a page with conditions loads their script", async (t) => {
  const scripts = async (path) => {
    const page = await visit(t, path);
    const urls = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    return urls.map((url) => url.split("/").pop());
  };
  assert.ok((await scripts("/ticket")).includes("when.js"));
  assert.ok(!(await scripts("/asset/acme")).includes("when.js"));
});

for (const [path, name, args] of [
  ["/ticket", "ticket", { title: "Down", category: "software", product: "chat", urgent: true, reason: "Now" }],
  ["/pay", "pay", { parts: [{ method: "cash" }, { method: "voucher", code: "V1" }] }],
  ["/decide", "decide", { verdict: "reject", why: "Too dear" }],
  ["/ship", "ship", { address: { street: "High St" } }],
  ["/asset/acme", "asset", { custom: { seats: 5, sites: ["York"] } }],
]) {
  test(`${path} is accessible and fits a phone: blank, with errors and filled`, async (t) => {
    const page = await visit(t, path, { viewport: { width: 360, height: 740 } });
    async function inspect() {
      assert.deepEqual(await axeViolations(page), []);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }
    await inspect();
    await page.locator("form").evaluate((form) => (form.noValidate = true));
    await submit(page);
    await page.getByRole("alert").waitFor();
    await inspect();
    await page.goto(server.url + path);
    assert.equal((await call(page, name, args)).status, "awaiting_user");
    await inspect();
  });
}

describe("the inspector", () => {
  const editor = (page) => page.getByRole("textbox", { name: "Arguments" });
  const said = async (page) => JSON.parse(await page.locator(".said").textContent());
  const frameOf = (page) => page.frameLocator("iframe");
  const expectResult = (page, status) => page.getByRole("heading", { name: `Result ${status}` }).waitFor();

  async function openTool(t, name, parameter) {
    const page = await visit(t, `/_webmcp/#tool=${name}`);
    if (parameter) {
      await page.getByLabel("Path parameter").fill(parameter);
      await editor(page).focus();
    }
    await page.getByText("offers it in your session").waitFor();
    return page;
  }

  for (const [name, parameter, expected] of [
    ["ticket", "", { title: "example", category: "hardware", serial: "example" }],
    ["edit", "", {}],
    ["pay", "", { parts: [{ method: "transfer", iban: "example" }] }],
    ["decide", "", { verdict: "approve" }],
    ["ship", "", { address: { street: "example" } }],
    ["asset", "acme", { custom: { seats: 1 } }],
  ]) {
    test(`the example for ${name} has the fields that its own values require`, async (t) => {
      const page = await openTool(t, name, parameter);
      assert.deepEqual(JSON.parse(await editor(page).inputValue()), expected);
      await press(page, "Check only");
      await expectResult(page, "ok");
      assert.deepEqual(page.errors, []);
    });
  }

  test("the page asks for a human-only field in just the rows where it applies", async (t) => {
    const page = await openTool(t, "pay");
    const parts = [{ method: "cash" }, { method: "voucher", code: "V1" }];
    await editor(page).fill(JSON.stringify({ parts }));
    await press(page, "Run…");
    await expectResult(page, "awaiting_user");
    const frame = frameOf(page);
    assert.deepEqual(await shown(frame), ["parts[0].method", "parts[1].method", "parts[1].code", "parts[1].pin"]);
    await frame.locator("[name='parts[1].pin']").fill("1234");
    await frame.locator("[name='parts[1].pin']").press("Enter");
    await expectResult(page, "ok");
    assert.deepEqual((await said(page)).parts, [parts[0], { ...parts[1], pin: "1234" }]);
  });
});
