// Rows that move, files that outlast an error, and instants, on one form.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { axeViolations, call, eventually, expectTools, launch, openPage, root, startServer } from "./support/index.js";

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer("invoice_fixture"), launch()])));
after(() => Promise.all([server?.stop(), browser?.close()]));

const RECEIPT = "x".repeat(200_000);
const file = (name, text = "photo") => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const field = (page, name) => page.locator(`[name="${name}"]`);
const items = (page) => page.$$eval("[name$='.item']", (inputs) => inputs.map(({ value }) => value));

/** What the server has got, up to the first invoice that it saved. */
async function saved() {
  const log = [];
  await eventually(async () => {
    log.push(...(await (await fetch(`${server.url}/log`)).json()));
    assert.ok(log.at(-1)?.lines, JSON.stringify(log));
  });
  return { ...log.at(-1), uploads: log.length - 1 };
}

async function open(t, { client = "Acme", lines = ["Anvil"], query = "", ...options } = {}) {
  const page = await openPage(t, browser, server.url + query, options);
  if (options.javaScriptEnabled !== false) await expectTools(page, ["invoice"]);
  await page.waitForLoadState("networkidle");
  await field(page, "client").fill(client);
  for (const [index, item] of lines.entries()) {
    if (index) await press(page, "Add Line");
    await field(page, `lines[${index}].item`).fill(item);
  }
  return page;
}

for (const javaScriptEnabled of [true, false]) {
  test(`buttons move the rows of a table ${javaScriptEnabled ? "with" : "without"} script`, async (t) => {
    const page = await open(t, { lines: ["Anvil", "Bolt", "Chain"], javaScriptEnabled });
    await field(page, "lines[2].taxed").check();
    await press(page, "Move up Line 3");
    await eventually(async () => assert.deepEqual(await items(page), ["Anvil", "Chain", "Bolt"]));
    await press(page, "Move down Line 1");
    await eventually(async () => assert.deepEqual(await items(page), ["Chain", "Anvil", "Bolt"]));
    assert.equal(await page.getByRole("button", { name: /Move up Line 1|Move down Line 3/ }).count(), 0);
    await press(page, "Draft");
    assert.deepEqual((await saved()).lines, [["Chain", true, null], ["Anvil", false, null], ["Bolt", false, null]]);
  });
}

test("the focus follows a row that the keyboard moves, and the table is accessible at any width", async (t) => {
  const page = await open(t, { lines: ["Anvil", "Bolt", "Chain"] });
  await page.getByRole("button", { name: "Move up Line 3" }).focus();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  assert.deepEqual(await items(page), ["Chain", "Anvil", "Bolt"]);
  assert.deepEqual(await page.$eval(":focus", ({ name, value }) => [name, value]), ["_down", "lines[0]"]);
  for (const width of [1000, 390]) {
    await page.setViewportSize({ width, height: 800 });
    assert.deepEqual(await axeViolations(page), []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }
});

test("a row that page script moves is saved where it stands, even if the form is sent at once", async (t) => {
  const page = await open(t, { lines: ["Anvil", "Bolt", "Chain"] });
  await page.evaluate(() => document.querySelector("tbody").append(document.querySelector("tbody > tr")));
  await press(page, "Add Line");
  await page.keyboard.type("Drill");
  assert.deepEqual(await page.locator("tbody th").allTextContents(), ["Line 1", "Line 2", "Line 3", "Line 4"]);
  await page.evaluate(() => {
    document.querySelector("tbody").prepend(document.querySelector("tbody > tr:nth-of-type(2)"));
    document.forms[0].requestSubmit(document.querySelector("[value=draft]:not([hidden])"));
  });
  assert.deepEqual((await saved()).lines.map(([item]) => item), ["Chain", "Bolt", "Anvil", "Drill"]);
});

for (const query of ["", "?htmx"]) {
  test(`files outlast an error, stay with their rows and are sent once${query && ", with htmx"}`, async (t) => {
    const page = await open(t, { client: "Nobody", lines: ["Anvil", "Bolt"], query });
    if (query) {
      await page.addScriptTag({ path: join(root, "node_modules/htmx.org/dist/htmx.js") });
      await page.evaluate(() => window.htmx.process(document.body));
      await page.waitForResponse("**/submission.js");
    }
    await field(page, "receipts").setInputFiles([file("a.txt", RECEIPT), file("b.txt", "b")]);
    await field(page, "lines[1].photo").setInputFiles(file("bolt.png"));
    await press(page, "Move up Line 2");
    await press(page, "Draft");
    await page.getByText("is not a client").first().waitFor();
    await eventually(async () => assert.equal(await page.locator(".webmcp-summary li").count(), 1));
    assert.equal(await page.getByText(/again|Send without/).count(), 0);
    assert.deepEqual(await axeViolations(page), []);

    await field(page, "client").fill("Acme");
    await press(page, "Draft");
    const { lines, receipts, uploads, is_agent } = await saved();
    assert.deepEqual(lines, [["Bolt", false, "bolt.png"], ["Anvil", false, null]]);
    assert.deepEqual([receipts, uploads, is_agent], [[RECEIPT, "b"], 1, false]);
  });
}

test("files outlast the handler's own error", async (t) => {
  const page = await open(t, { client: "Overdrawn" });
  await field(page, "receipts").setInputFiles(file("a.txt", "a"));
  await press(page, "Draft");
  await page.getByText("owes too much").first().waitFor();
  await field(page, "client").fill("Acme");
  await press(page, "Draft");
  const { receipts, is_agent } = await saved();
  assert.deepEqual([receipts, is_agent], [["a"], false]);
});

test("a check that only fails for want of the file does not keep it from being sent", async (t) => {
  const page = await open(t, { lines: ["Damage"] });
  await field(page, "lines[0].photo").setInputFiles(file("dent.png", RECEIPT));
  await page.getByRole("button", { name: "Draft" }).dblclick();
  const { lines, uploads } = await saved();
  assert.deepEqual([lines, uploads], [[["Damage", false, "dent.png"]], 1]);
});

test("without script, a lost file has to be chosen again or given up", async (t) => {
  const page = await open(t, { client: "Nobody", javaScriptEnabled: false });
  await field(page, "receipts").setInputFiles(file("a.txt", "a"));
  await press(page, "Draft");
  await page.getByText("Choose the file again.").waitFor();
  await field(page, "client").fill("Acme");
  await press(page, "Draft");
  await page.getByRole("link", { name: /Receipts.*has to be chosen again/ }).waitFor();
  await page.getByLabel("Send without Receipts").check();
  await press(page, "Draft");
  assert.deepEqual((await saved()).receipts, []);
});

test("a person is told of a time that happens twice, and can say which they mean", async (t) => {
  const page = await open(t);
  await page.getByLabel("Due (Europe/Paris)").fill("2027-10-31T02:30");
  await field(page, "client").focus();
  await page.getByText(/happens twice in Europe\/Paris.*2027-10-31T02:30\+01:00 for the second/).first().waitFor();
  await field(page, "due").fill("2027-10-31T02:30+01:00");
  await press(page, "Send");
  assert.equal((await saved()).due, "2027-10-31T01:30:00Z");
});

test("a live check presses the first button, so that a check of the whole form can run", async (t) => {
  const page = await open(t);
  const checked = page.waitForResponse((response) => response.request().postData()?.includes("Anvil"));
  await field(page, "client").focus();
  assert.match(await (await checked).text(), /"status":"ok"/);
});

for (const [due, shown] of [["2027-07-01T10:00:00Z", "2027-07-01T12:00"], ["2027-10-31T00:30:00Z", "2027-10-31T02:30+02:00"]]) {
  test(`an agent's ${due} is shown in the visitor's zone, and its rows fill the table`, async (t) => {
    const page = await open(t, { lines: [] });
    const lines = [{ item: "Bolt" }, { item: "Chain", taxed: true }];
    const { status, text } = await call(page, "invoice", { client: "Acme", lines, due, action: "send" });
    assert.equal(status, "awaiting_user", text);
    assert.deepEqual([await field(page, "due").inputValue(), await items(page)], [shown, ["Bolt", "Chain"]]);
    await field(page, "receipts").setInputFiles(file("a.txt", "a"));
    await Promise.all([page.waitForEvent("load"), press(page, "Send")]);
    const invoice = await saved();
    assert.deepEqual([invoice.due, invoice.receipts, invoice.is_agent], [due, ["a"], true]);
    await expectTools(page, ["invoice"]);
    assert.match((await call(page, "get_page_context", { outcome_of: "invoice" })).text, /Saved\./);
  });
}
