import assert from "node:assert/strict";
import { describe, test } from "node:test";

import {
  call,
  CHROMIUM_VERSIONS,
  eventually,
  expectTools,
  goInHistory,
  HOME_TOOLS,
  lastCall,
  LIBRARIES,
  pageContext,
  toolNames,
  useFixture,
} from "./support/index.js";

const PAGES = {
  home: HOME_TOOLS,
  search: ["search"],
  dialogs: ["approve", "erase", "ship"],
  native: ["define", "sign"],
  list: ["add_to_cart", "bid"],
  wizard: ["choose_plan"],
  account: [],
};

const follow = (page, name) => page.locator("nav").getByText(name).click();
const route = (name) => (name === "home" ? "/" : `/${name}`);

async function expectPage(page, name) {
  await page.waitForSelector(`h1:text-matches("^${name}$", "i")`);
  await expectTools(page, PAGES[name]);
}

for (const version of CHROMIUM_VERSIONS) {
  describe(`Chromium ${version}`, () => {
    const visit = useFixture({ version });

    for (const [library, env] of Object.entries(LIBRARIES)) {
      test(`fifty moves with ${library} leave exactly each page's tools`, async (t) => {
        const { page } = await visit(t, "/account", { env });
        await expectPage(page, "account");
        await page.evaluate(() => (globalThis.sameDocument = true));
        const names = Object.keys(PAGES);
        let previous = "account";
        for (let round = 0; round < 17; round++) {
          const name = names[round % names.length];
          await follow(page, name);
          await expectPage(page, name);
          await goInHistory(page, -1);
          await expectPage(page, previous);
          await goInHistory(page, 1);
          await expectPage(page, name);
          assert.equal((await pageContext(page)).route, route(name));
          previous = name;
        }
        assert.equal(await page.evaluate(() => globalThis.sameDocument), true);
        assert.deepEqual(page.errors, []);
      });
    }
  });
}

for (const version of CHROMIUM_VERSIONS) {
  describe(`a read that answers with a page, in Chromium ${version}`, () => {
    const visit = useFixture({ version });

    test("is swapped in, and history works", async (t) => {
      const { page } = await visit(t, "/search");
      await page.evaluate(() => (globalThis.sameDocument = true));
      assert.equal((await call(page, "search", { query: "a&b" })).url, "/search?query=a%26b");
      assert.equal(await page.textContent("#found"), "a&b");
      await call(page, "search", { query: "tea" });
      assert.equal(await page.evaluate(() => globalThis.sameDocument && location.search), "?query=tea");

      await goInHistory(page, -1);
      await page.waitForSelector("#found:text('a&b')");
      await expectTools(page, ["search"]);
      await goInHistory(page, 1);
      await page.waitForSelector("#found:text('tea')");
      assert.deepEqual(page.errors, []);
    });

    test("brings no fallback that is meant for browsers without script", async (t) => {
      const { page } = await visit(t, "/search");
      await page.evaluate(() => (globalThis.sameDocument = true));
      await call(page, "search", { query: "fallback" });
      assert.equal(await page.textContent("#found"), "fallback");
      assert.equal(await page.evaluate(() => globalThis.sameDocument), true);
      assert.equal(await page.locator("#found").isVisible(), true);
    });

    test("is loaded if it has a script that this page lacks", async (t) => {
      const { page } = await visit(t, "/search");
      assert.equal((await call(page, "search", { query: "map" })).status, "ok");
      await page.waitForFunction(() => document.title === "Map drawn");
    });

    test("is a visit under Turbo, as is a redirect", async (t) => {
      const { page, runs } = await visit(t, "/search", { env: LIBRARIES.Turbo });
      await page.evaluate(() => (globalThis.sameDocument = true));
      await call(page, "search", { query: "tea" });
      await page.waitForSelector("#found:text('tea')");
      await follow(page, "order");
      await call(page, "place_order", { item: "Lamp" });
      await page.fill("[name=card]", "4242");
      await page.getByRole("button", { name: "Order" }).click();
      await expectPage(page, "account");
      await lastCall(page, "ok");
      assert.equal((await runs()).length, 1);
      assert.equal(await page.evaluate(() => globalThis.sameDocument), true);
      assert.deepEqual(page.errors, []);
    });
  });
}

describe("a tool is live only while its markup is usable", () => {
  const visit = useFixture();

  test("not in a closed dialog or a disabled fieldset", async (t) => {
    const { page } = await visit(t, "/wizard");
    for (const [tag, off, on] of [
      ["dialog", {}, { open: true }],
      ["fieldset", { disabled: true }, { disabled: false }],
    ]) {
      const wrapper = await page.evaluateHandle(
        ([tag, off]) => {
          const wrapper = Object.assign(document.createElement(tag), off);
          wrapper.append(document.forms.choose_plan);
          return document.body.appendChild(wrapper);
        },
        [tag, off],
      );
      await expectTools(page, []);
      await wrapper.evaluate((wrapper, on) => void Object.assign(wrapper, on), on);
      await expectTools(page, ["choose_plan"]);
    }
  });

  test("a wizard's next step is there when the result is", async (t) => {
    const { page } = await visit(t, "/wizard");
    await expectTools(page, ["choose_plan"]);
    await page.route("**/_webmcp/**/*.js", (route) => setTimeout(() => route.continue(), 500));
    await call(page, "choose_plan", { plan: "Pro" });
    assert.ok((await toolNames(page)).includes("name_team"));
    assert.equal((await call(page, "name_team", { team: "Blue" })).status, "ok");
  });

  test("an unlisted tool follows signing in and out", async (t) => {
    const { page, proxy } = await visit(t, "/", { env: LIBRARIES["htmx 4"] });
    await page.context().addCookies([{ name: "member", value: "1", url: proxy.url }]);
    await follow(page, "account");
    assert.equal((await call(page, "close_account")).status, "ok");
    await page.context().clearCookies();
    await follow(page, "account");
    await expectTools(page, []);
  });
});

describe("Back, in a browser with a back/forward cache,", () => {
  const visit = useFixture({ bfcache: true });

  test("brings back working tools, and a form that is not sent twice", async (t) => {
    const { page, runs } = await visit(t, "/order");
    await call(page, "place_order", { item: "Lamp" });
    await page.fill("[name=card]", "4242");
    const firstId = await page.inputValue("[name=_id]");
    await page.getByRole("button", { name: "Order" }).click();
    await page.waitForURL("**/account");
    await expectTools(page, []);

    // Playwright loses track of a restored page, so the rest goes over the protocol.
    const session = await page.context().newCDPSession(page);
    const evaluate = async (expression) =>
      (await session.send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true })).result
        .value;
    await evaluate("history.back()");
    await eventually(async () => assert.equal(await evaluate("document.querySelector('[name=_id]').value"), firstId));
    const names = await evaluate(
      "document.modelContext.getTools().then((tools) => tools.map(({ name }) => name).sort())",
    );
    assert.deepEqual(names, ["get_page_context", "place_order"]);
    await evaluate(
      "document.querySelector('[name=card]').value = '4242'; document.querySelector('form button').click()",
    );
    await eventually(async () => assert.equal(await evaluate("location.pathname"), "/account"));
    assert.equal((await runs()).length, 1);
  });
});
