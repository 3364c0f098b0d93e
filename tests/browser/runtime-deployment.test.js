import assert from "node:assert/strict";
import { describe, test } from "node:test";

import {
  call,
  expectTools,
  lastCall,
  listTools,
  pageContext,
  startCall,
  useFixture,
} from "./support/index.js";

const visit = useFixture();

/** A read, a write, a confirmed form, a dialog and a tool from another route's bundle. */
async function useEveryPath({ page, proxy, runs }) {
  assert.equal((await call(page, "echo", { text: "hi" })).status, "ok");
  assert.equal((await call(page, "add_note", { text: "Hello" })).status, "ok");
  await page.goto(`${proxy.url}/search`);
  await call(page, "search", { query: "tea" });
  assert.equal(page.url(), `${proxy.url}/search?query=tea`);

  await page.goto(`${proxy.url}/dialogs`);
  await call(page, "ship", { boxes: 1, address: { street: "Quay 1" } });
  await page.getByRole("button", { name: "Confirm" }).click();
  await lastCall(page, "ok");

  await page.goto(`${proxy.url}/wizard`);
  await call(page, "choose_plan", { plan: "Pro" });
  assert.equal((await call(page, "name_team", { team: "Blue" })).status, "ok");

  await page.goto(`${proxy.url}/order`);
  await call(page, "place_order", { item: "Lamp" });
  await page.fill("[name=card]", "4242");
  await page.getByRole("button", { name: "Order" }).click();
  await page.waitForURL(`${proxy.url}/account`);
  assert.equal((await runs()).length, 6);
  assert.deepEqual(page.errors, []);
}

describe("every kind of call works", () => {
  const sites = {
    "under a strict CSP": {
      CSP: "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'",
    },
    "with nonces": {
      CSP: "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src 'self'",
    },
    "under Trusted Types": { CSP: "require-trusted-types-for 'script'; trusted-types webmcp" },
    "behind a minifier": { MINIFY: "1" },
    "with a CSRF token in a field": { CSRF: "field" },
    "with a CSRF token in a header": { CSRF: "header" },
    "behind a proxy's path prefix": { PREFIX: "/tenant/app" },
  };
  for (const [name, env] of Object.entries(sites)) {
    test(name, async (t) => useEveryPath(await visit(t, "/", { env })));
  }
});

test("a token stays out of schemas, context and URLs, and a call without it is refused", async (t) => {
  const { page, proxy } = await visit(t, "/", { env: { CSRF: "field" } });
  const token = await page.inputValue("#add_note [name=csrf]");
  await call(page, "echo", { text: "hi" });
  const seen = [await listTools(page), await pageContext(page), proxy.calls[0].url];
  assert.equal(JSON.stringify(seen).includes(token), false);
  await page.$eval("#add_note [name=csrf]", (input) => input.remove());
  assert.equal((await call(page, "add_note", { text: "Hello" })).reason, "forbidden");
});

test("markup cannot make the runtime import a script that is no bundle, or stop it", async (t) => {
  const { page } = await visit(t, "/wizard");
  const requests = [];
  page.on("request", (request) => requests.push(new URL(request.url()).pathname));
  await page.evaluate(() => {
    const markers = [
      "{",
      "null",
      '{"name":"a","src":"/library.js"}',
      '{"name":"b","src":"/_webmcp/../library.js"}',
      '{"name":"c","src":"http://["}',
    ];
    for (const data of markers)
      document.body.appendChild(document.createElement("template")).dataset.webmcp = data;
  });
  await call(page, "choose_plan", { plan: "Pro" });
  await expectTools(page, ["name_team"]);
  assert.equal(requests.includes("/library.js"), false);
});

test("a module that a deploy removed costs only the tools that need it", async (t) => {
  const prepare = (page) => page.route("**/dialog.js", (route) => route.fulfill({ status: 404 }));
  const { page } = await visit(t, "/dialogs", { prepare });
  await startCall(page, "approve", { remark: "Fine" });
  await page.waitForSelector("[data-webmcp-state=awaiting]");
  await expectTools(page, ["approve"]);
});

test("a tab whose code for calls a deploy removed is told to reload", async (t) => {
  const prepare = (page) => page.route("**/call.js*", (route) => route.fulfill({ status: 404 }));
  const { page } = await visit(t, "/", { prepare });
  assert.equal((await call(page, "add_note", { text: "Hello" })).reason, "stale");
});

test("every tool is registered by the time of load, and the browser is told to wait for any others", async (t) => {
  const prepare = async (page) => {
    await page.route(/(dialog|merge|script)\.js/, (route) => setTimeout(() => route.continue(), 300));
    await page.addInitScript(() => {
      const seen = (globalThis.seen = { names: [] });
      const { modelContext } = document;
      const register = modelContext.registerTool.bind(modelContext);
      modelContext.registerTool = (tool, options) => (seen.names.push(tool.name), register(tool, options));
      modelContext.waitForToolsUntil = (ready) => ready.then(() => (seen.waited = true));
      addEventListener("load", () => (seen.atLoad = seen.names.toSorted()));
    });
  };
  const { page, proxy } = await visit(t, "/", { prepare });
  const pages = {
    list: ["add_to_cart", "bid"],
    dialogs: ["approve", "erase", "ship"],
    script: ["highlight", "paint"],
  };
  for (const [path, names] of Object.entries(pages)) {
    await page.goto(`${proxy.url}/${path}`);
    assert.deepEqual(
      await page.evaluate(() => globalThis.seen.atLoad),
      [...names, "get_page_context"].sort(),
    );
    await page.waitForFunction(() => globalThis.seen.waited);
  }
});
