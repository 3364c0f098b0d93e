// Lookups, dependent choices and live checks, on the site in tests/src/bin/lookup_fixture.rs.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { axeViolations, call, eventually, goInHistory, holdAnswers, launch } from "./support/index.js";
import { findTool, launchFirefox, openPage, startProxy, startServer, without } from "./support/index.js";
import { press } from "./support/shop.js";

let server, chromium;
before(async () => ([server, chromium] = await Promise.all([startServer("lookup_fixture"), launch()])));
after(() => Promise.all([chromium?.close(), server?.stop()]));

async function visit(t, options, browser = chromium) {
  const proxy = await startProxy(t, server.url);
  return { proxy, page: await openPage(t, browser, proxy.url, options) };
}

const field = (page, name) => page.locator(`[name="${name}"]`);
const matches = (page) => page.locator(".webmcp-matches").getByRole("option");
const expectMatches = (page, labels) =>
  eventually(async () => assert.deepEqual(await matches(page).allTextContents(), labels));
const expectValue = (page, name, value) =>
  eventually(async () => assert.equal(await field(page, name).inputValue(), value));
const errors = (page) => page.locator(".webmcp-error").allTextContents();
const expectErrors = (page, texts) => eventually(async () => assert.deepEqual(await errors(page), texts));
const shownChoices = (page, name) =>
  field(page, name).locator("optgroup:not([hidden]) option:enabled").allTextContents();
const reply = (page) => page.locator("#notice").textContent();
const count = (list, length) => eventually(() => assert.equal(list.length, length));
const twoFrames = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

async function type(page, name, text) {
  await field(page, name).fill(text);
  await field(page, name).blur();
}

async function fillRest(page) {
  await field(page, "code").fill("abc");
  await field(page, "vendor").selectOption("globex");
  await field(page, "product").selectOption("2");
}

async function orderByKeyboard(page) {
  await fillRest(page);
  await page.getByRole("combobox", { name: "Person" }).pressSequentially("sam");
  await expectMatches(page, ["Sam Lee (2)", "Sam Lee (3)"]);
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expectValue(page, "person", "Sam Lee (3)");
  await expectMatches(page, []);
  await page.keyboard.press("Enter");
  assert.equal(await reply(page), "abc 3 globex 2 [] None");
}

describe("a lookup", () => {
  test("is worked by keyboard", async (t) => {
    const { page } = await visit(t);
    await orderByKeyboard(page);
    assert.deepEqual(page.errors, []);
  });

  test("works in Firefox", { skip: without("firefox") }, async (t) => {
    const firefox = await launchFirefox();
    try {
      const page = await firefox.newPage();
      await page.goto(server.url);
      await orderByKeyboard(page);
    } finally {
      await firefox.close();
    }
    t.diagnostic(`Firefox ${firefox.version()}`);
  });

  test("is worked by touch on a phone, and tells a screen reader what it shows", async (t) => {
    const { page } = await visit(t, { viewport: { width: 375, height: 667 }, hasTouch: true });
    const top = async () => (await field(page, "vendor").boundingBox()).y + (await page.evaluate("scrollY"));
    const before = await top();
    await field(page, "person").tap();
    await page.getByRole("status").getByText("The first 10 matches").waitFor();
    assert.equal(await top(), before);
    assert.equal(await matches(page).nth(3).textContent(), "<b>Eve</b>");
    await page.keyboard.press("ArrowDown");
    assert.equal(await field(page, "person").getAttribute("aria-activedescendant"), "webmcp-matches-0");
    assert.deepEqual(await axeViolations(page), []);
    await matches(page).first().tap();
    await expectValue(page, "person", "Ada Lovelace");
    assert.equal(await field(page, "person").getAttribute("aria-expanded"), "false");
  });

  test("never lists the matches for an older text, or after Escape", async (t) => {
    const { page, proxy } = await visit(t);
    const held = holdAnswers(proxy);
    await field(page, "person").fill("sam");
    await count(held, 1);
    await field(page, "person").fill("ada");
    await count(held, 2);
    held[1]();
    await expectMatches(page, ["Ada Lovelace"]);
    held[0]();
    await field(page, "person").fill("eve");
    await count(held, 3);
    assert.deepEqual(await matches(page).allTextContents(), ["Ada Lovelace"]);
    await page.keyboard.press("Escape");
    held[2]();
    await twoFrames(page);
    assert.deepEqual([await matches(page).count(), await field(page, "person").inputValue()], [0, "eve"]);
  });

  for (const earlier of ["sam", ""]) {
    test(`takes Down and Enter for the matches on their way, after ${earlier || "nothing"}`, async (t) => {
      const { page, proxy } = await visit(t);
      await fillRest(page);
      await field(page, "person").fill(earlier);
      if (earlier) await expectMatches(page, ["Sam Lee (2)", "Sam Lee (3)"]);
      const held = holdAnswers(proxy);
      await field(page, "person").fill("ada");
      for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
      assert.equal(await field(page, "person").inputValue(), "ada");
      await eventually(async () => {
        held.splice(0).forEach((deliver) => deliver());
        assert.equal(await field(page, "person").inputValue(), "Ada Lovelace");
      });
      assert.equal(await page.locator("#notice").count(), 0);
    });
  }

  test("says that a search has failed, and still takes the name", async (t) => {
    const { page, proxy } = await visit(t);
    proxy.onCall = (_call, response) => response.writeHead(502).end();
    await fillRest(page);
    await field(page, "person").fill("lovelace");
    await page.getByText("The search has failed").waitFor();
    await page.keyboard.press("Enter");
    assert.equal(await reply(page), "abc 1 globex 2 [] None");
  });

  test("offers the matches without script", async (t) => {
    const { page } = await visit(t, { javaScriptEnabled: false });
    await fillRest(page);
    await field(page, "person").fill("sam");
    await press(page, "Order");
    await expectErrors(page, ["could mean any of Sam Lee (2), Sam Lee (3)"]);
    await field(page, "person").fill(await page.locator("datalist option").first().getAttribute("value"));
    await press(page, "Order");
    assert.equal(await reply(page), "abc 2 globex 2 [] None");
  });

  test("shows the name of the record that an agent gave, in rows too", async (t) => {
    const { page, proxy } = await visit(t);
    const order = { code: "abc", vendor: "Acme", product: "Cable", extras: [{ maker: "globex", part: 3, user: 1 }] };
    const ambiguous = await call(page, "order", { ...order, person: "Sam Lee" });
    assert.deepEqual([ambiguous.status, ambiguous.errors[0].allowed], ["invalid", ["2", "3"]]);
    assert.equal((await call(page, "order", { ...order, person: 3 })).status, "awaiting_user");
    await expectValue(page, "person", "Sam Lee (3)");
    await expectValue(page, "extras[0].user", "Ada Lovelace");
    assert.deepEqual(await shownChoices(page, "extras[0].part"), ["Laser", "Cable"]);
    assert.equal(proxy.calls.length, 2);
    await press(page, "Order");
    assert.equal(await reply(page), 'abc 3 acme 3 [Extra { maker: "globex", part: 3, user: Some(1) }] None');
  });
});

describe("dependent choices", () => {
  test("follow the other field, and keep a choice that both groups have", async (t) => {
    const { page } = await visit(t);
    assert.deepEqual(await shownChoices(page, "product"), []);
    await field(page, "vendor").selectOption("acme");
    assert.deepEqual(await shownChoices(page, "product"), ["Anvil", "Cable"]);
    await field(page, "product").selectOption("3");
    await field(page, "vendor").selectOption("globex");
    assert.deepEqual(await shownChoices(page, "product"), ["Laser", "Cable"]);
    await expectValue(page, "product", "3");
    await field(page, "product").selectOption("2");
    await field(page, "vendor").selectOption("acme");
    await expectValue(page, "product", "");
  });

  test("follow their own row's field, also after a row has gone", async (t) => {
    const { page } = await visit(t);
    await eventually(async () => {
      if ((await page.locator("[data-webmcp-row]").count()) < 2) await page.locator("[name=_add]").click();
      assert.equal(await page.locator("[data-webmcp-row]").count(), 2);
    });
    await field(page, "extras[1].maker").selectOption("globex");
    assert.deepEqual(await shownChoices(page, "extras[0].part"), []);
    await page.locator("[name=_remove]").first().click();
    assert.deepEqual(await shownChoices(page, "extras[0].part"), ["Laser", "Cable"]);
    await field(page, "extras[0].user").fill("ada");
    await expectMatches(page, ["Ada Lovelace"]);
  });

  test("are right after Back", async (t) => {
    const { page } = await visit(t);
    await fillRest(page);
    await page.goto(`${page.url()}?other`);
    await goInHistory(page, -1);
    await expectValue(page, "product", "2");
    await eventually(async () => assert.deepEqual(await shownChoices(page, "product"), ["Laser", "Cable"]));
  });
});

describe("a live check", () => {
  test("shows the errors of the fields that were left, and sends no secret", async (t) => {
    const { page, proxy } = await visit(t, { extraHTTPHeaders: { "no-agents": "1" } });
    await type(page, "pin", "1234");
    await type(page, "code", "used");
    await expectErrors(page, ["Code is taken"]);
    assert.equal(await field(page, "code").getAttribute("aria-describedby"), "order-code-error");
    assert.deepEqual(await axeViolations(page), []);
    assert.deepEqual(proxy.calls.map(({ url, fields }) => [url, fields.has("pin")]), [["/order/_check", false]]);
    await field(page, "code").fill("free");
    assert.deepEqual([await errors(page), await field(page, "code").getAttribute("aria-invalid")], [[], null]);
    assert.deepEqual(page.errors, []);
  });

  test("takes back an error that another field has put right", async (t) => {
    const { page } = await visit(t);
    await fillRest(page);
    await type(page, "person", "1");
    await type(page, "first_day", "9");
    await type(page, "last_day", "5");
    await expectErrors(page, ["Last day is too early"]);
    await type(page, "first_day", "2");
    await expectErrors(page, []);
  });

  async function submitDays(t, code, first, last) {
    const { page, proxy } = await visit(t);
    await fillRest(page);
    for (const [name, text] of Object.entries({ code, person: "1", first_day: first, last_day: last }))
      await type(page, name, text);
    await press(page, "Order");
    await page.locator(".webmcp-summary").waitFor();
    await findTool(page, "order");
    return { page, proxy };
  }

  for (const [place, last] of Object.entries({ "a field": "5", "the form": "50" })) {
    test(`takes back a submission's error on ${place}, in the summary too`, async (t) => {
      const { page } = await submitDays(t, "abc", "9", last);
      await type(page, "first_day", `${last - 1}`);
      await page.locator(".webmcp-summary").waitFor({ state: "detached" });
      assert.deepEqual([await errors(page), await page.locator("[aria-invalid]").count()], [[], 0]);
    });
  }

  test("leaves an error that only the handler can find, until its own field changes", async (t) => {
    const { page } = await submitDays(t, "gone", "1", "5");
    await type(page, "last_day", "0");
    await expectErrors(page, ["has just been withdrawn", "Last day is too early"]);
    assert.match(await page.textContent(".webmcp-summary"), /Code: has just been withdrawn/);
    await type(page, "code", "new");
    await page.locator(".webmcp-summary").waitFor({ state: "detached" });
  });

  test("never shows a late answer for an older value", async (t) => {
    const { page, proxy } = await visit(t);
    const held = holdAnswers(proxy);
    await type(page, "code", "used");
    await count(held, 1);
    await field(page, "code").fill("use");
    await Promise.all([page.waitForEvent("requestfinished"), held[0]()]);
    await twoFrames(page);
    assert.deepEqual(await errors(page), []);

    await type(page, "code", "used");
    await count(held, 2);
    await type(page, "code", "x");
    await count(held, 3);
    held[2]();
    await expectErrors(page, ["Code must be at least 3 characters long"]);
    held[1]();
    await twoFrames(page);
    assert.deepEqual(await errors(page), ["Code must be at least 3 characters long"]);
  });

  test("does not move the button during a click, and replaces the server's error", async (t) => {
    const { page } = await visit(t, { viewport: { width: 800, height: 1400 } });
    await fillRest(page);
    await type(page, "person", "1");
    await field(page, "code").fill("used");
    await page.getByRole("button", { name: "Order" }).click({ delay: 500, position: { x: 5, y: 2 } });
    await page.locator(".webmcp-summary").waitFor();
    await type(page, "code", "x");
    await expectErrors(page, ["Code must be at least 3 characters long"]);
  });

  test("leaves a form that an agent has filled waiting", async (t) => {
    const { page } = await visit(t);
    await call(page, "order", { code: "abc", person: 1, vendor: "acme", product: 1 });
    await type(page, "code", "used");
    await expectErrors(page, ["Code is taken"]);
    assert.equal(await page.locator("form").getAttribute("data-webmcp-state"), "awaiting");
    await type(page, "code", "free");
    await press(page, "Order");
    assert.equal(await reply(page), "free 1 acme 1 [] None");
  });
});
