// What Back brings, and what a tab remembers.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { call, draftsReady, drive, eventually, findTool, lastCall, LIBRARIES } from "./support/index.js";
import { pageContext, useFixture } from "./support/index.js";

const signIn = (page, proxy, value) => page.context().addCookies([{ name: "member", value, url: proxy.url }]);
/** What the runtime keeps. htmx 2 keeps its copies of pages there too. */
const STORAGE = `JSON.stringify([sessionStorage, localStorage], (key, value) => /^htmx/.test(key) ? "" : value)`;
const storage = (page) => page.evaluate(STORAGE);

const WAYS = {
  "with the back/forward cache": { bfcache: true },
  "without it": {},
  "with Turbo": { env: LIBRARIES.Turbo },
  "with htmx 2": { env: LIBRARIES["htmx 2"] },
  "with htmx 4": { env: LIBRARIES["htmx 4"] },
};

for (const [way, { bfcache = false, env }] of Object.entries(WAYS)) {
  describe(`Back ${way}`, () => {
    const visit = useFixture({ bfcache });

    test("shows the filters that the results belong to", async (t) => {
      const { page } = await visit(t, "/search?query=tea", { env });
      await findTool(page, "search");
      await page.fill("[name=query]", "coffee");
      await page.press("[name=query]", "Enter");
      await page.waitForSelector("#found:text('coffee')");
      const { run, expect } = await drive(page);
      await run("history.back()");
      await expect("[found.textContent, document.querySelector('[name=query]').value]", ["tea", "tea"]);
    });

    test("empties human-only fields", async (t) => {
      const { page } = await visit(t, "/desk", { env });
      await call(page, "book", { name: "Ada" });
      await page.fill("[name=card]", "4242424242424242");
      await page.check("[name=attested]");
      await page.getByRole("link", { name: "account" }).click();
      await page.waitForSelector("h1:text('Account')");
      const { run, expect } = await drive(page);
      await run("history.back()");
      await expect("[document.readyState, book.card.value, book.attested.checked]", ["complete", "", false]);
    });

    test("brings back typing, and a call that waits again until the visitor submits it", async (t) => {
      const { page } = await visit(t, "/desk", { env });
      await call(page, "book", { name: "Ada" });
      await page.fill("[name=wishes]", "Quiet");
      await page.fill("[name=card]", "4242424242424242");
      await draftsReady(page);
      await page.getByRole("link", { name: "account" }).click();
      await page.waitForSelector("h1:text('Account')");
      assert.match(await storage(page), /Quiet/);
      assert.doesNotMatch(await storage(page), /42424242/);
      const { run, expect } = await drive(page);
      await run("history.back()");
      await expect("[book.dataset.webmcpState, book.elements.name.value, book.wishes.value]", ["awaiting", "Ada", "Quiet"]);
      await run("book.querySelector('[type=submit]').click()");
      await expect("document.querySelector('h1').textContent", "Booked");
      const { outcomes } = await pageContext(page);
      assert.deepEqual(outcomes.map(({ status }) => status), ["ok"]);
    });

    test("keeps nothing of a user who has signed out of a site that names no visitor", async (t) => {
      const { page, proxy } = await visit(t, "/", { env });
      await signIn(page, proxy, "ada");
      await page.goto(`${proxy.url}/`);
      await call(page, "send_message", { to: "Grace" });
      await page.getByRole("button", { name: "Send" }).click();
      await lastCall(page, "ok");
      await page.fill("#add_note [name=text]", "Private");
      await draftsReady(page);

      // A further cookie is no other user.
      await page.context().addCookies([{ name: "theme", value: "dark", url: proxy.url }]);
      await page.getByRole("link", { name: "search" }).click();
      await findTool(page, "search");
      assert.equal((await pageContext(page)).outcomes.length, 1);
      assert.match(await storage(page), /Private/);

      await page.context().clearCookies({ name: "member" });
      await page.getByRole("link", { name: "wizard" }).click();
      await findTool(page, "choose_plan");
      const { outcomes, last_call } = await pageContext(page);
      assert.deepEqual([outcomes, last_call], [undefined, undefined]);
      await eventually(async () => assert.doesNotMatch(await storage(page), /Private|Grace|send_message/));

      const { run, expect } = await drive(page);
      await run("history.go(-2)");
      await expect("[document.readyState, document.querySelector('h1').textContent]", ["complete", "Home"]);
      await run("document.querySelector('[href$=search]').click()");
      await expect("document.querySelector('h1').textContent", "Search");
      await expect(`/Private|Grace|send_message/.test(${STORAGE})`, false);
    });

    test("does not restore the page of a visitor who has signed out", async (t) => {
      const { page, proxy } = await visit(t, "/", { env: { ...env, VISITORS: "1" } });
      await signIn(page, proxy, "ada");
      await page.goto(`${proxy.url}/account`);
      await findTool(page, "close_account");
      await page.context().clearCookies();
      await page.getByRole("link", { name: "search" }).click();
      await findTool(page, "search");
      const { run, expect } = await drive(page);
      await run("history.back()");
      await expect(
        "[document.querySelector('h1').textContent, /close_account/.test(document.body.innerHTML)]",
        ["Account", false],
      );
    });
  });
}

describe("a tab", () => {
  const visit = useFixture();

  test("keeps a renewed submission id for a form that comes back from the cache", async (t) => {
    const { page } = await visit(t, "/");
    const id = () => page.inputValue("#send_message [name=_id]");
    const rendered = await id();
    await call(page, "send_message", { to: "Ada" });
    await page.getByRole("button", { name: "Send" }).click();
    await lastCall(page, "ok");
    const renewed = await id();
    assert.notEqual(renewed, rendered);
    await page.getByRole("link", { name: "search" }).click();
    await findTool(page, "search");
    await page.goBack();
    await eventually(async () => assert.equal(await id(), renewed));
  });

  test("keeps no token with what was typed, and forgets the typing on a reload", async (t) => {
    const { page } = await visit(t, "/", { env: { CSRF: "field" } });
    await page.fill("#add_note [name=text]", "Private");
    await eventually(async () => assert.match(await storage(page), /Private/));
    assert.doesNotMatch(await storage(page), /csrf/);
    await page.reload();
    await eventually(async () => assert.doesNotMatch(await storage(page), /Private/));
    assert.equal(await page.inputValue("#add_note [name=text]"), "");
  });

  test("forgets a read's result with its page", async (t) => {
    const { page } = await visit(t, "/", { env: LIBRARIES["htmx 4"] });
    await call(page, "echo", { text: "Private" });
    assert.deepEqual((await lastCall(page, "ok")).data, ["Private"]);
    assert.doesNotMatch(await storage(page), /Private/);
    await page.getByRole("link", { name: "wizard" }).click();
    await findTool(page, "choose_plan");
    assert.equal((await pageContext(page)).last_call, undefined);
  });

  test("forgets a write's result a few minutes after its page", async (t) => {
    const { page, proxy } = await visit(t, "/");
    await call(page, "add_note", { text: "Hello" });
    await page.goto(`${proxy.url}/wizard`);
    await lastCall(page, "ok");
    await page.addInitScript(`Date.now = () => ${Date.now() + 6 * 60_000}`);
    await page.goto(`${proxy.url}/order`);
    assert.equal((await pageContext(page)).last_call, undefined);
    assert.doesNotMatch(await storage(page), /add_note/);
  });

  test("forgets everything when the visitor changes, except the call that changed them", async (t) => {
    const { page, proxy } = await visit(t, "/", { env: { VISITORS: "1" } });
    await signIn(page, proxy, "ada");
    await page.goto(`${proxy.url}/desk`);
    await call(page, "add_note", { text: "Hello" });
    await signIn(page, proxy, "grace");
    await page.goto(`${proxy.url}/desk`);
    assert.equal((await pageContext(page)).last_call, undefined);
    assert.doesNotMatch(await storage(page), /add_note/);

    await call(page, "leave");
    await page.waitForURL("**/booked");
    assert.equal((await lastCall(page, "ok")).tool, "leave");
    await signIn(page, proxy, "ada");
    await page.reload();
    assert.equal((await pageContext(page)).last_call, undefined);
  });

  test("is refused, with or without a form, once someone else has signed in", async (t) => {
    const { page, proxy, runs } = await visit(t, "/", { env: { VISITORS: "1" } });
    await signIn(page, proxy, "ada");
    await page.goto(`${proxy.url}/desk`);
    await signIn(page, proxy, "grace");
    assert.equal((await call(page, "add_note", { text: "Hello" })).reason, "stale");
    assert.equal((await call(page, "book", { name: "Ada" })).reason, "stale");
    assert.deepEqual(await runs(), []);
  });
});
