import assert from "node:assert/strict";
import { test } from "node:test";

import { call, expectTools, launch, openPage, startServer } from "./support/index.js";

test("the quick start fits a phone, and has the inspector and a page for wrong addresses", async (t) => {
  const [server, browser] = await Promise.all([startServer("hello"), launch()]);
  t.after(server.stop);
  const page = await openPage(t, browser, server.url, { isMobile: true, viewport: { width: 360, height: 640 } });
  t.after(() => browser.close());
  assert.equal(await page.evaluate(() => innerWidth), 360);

  await page.goto(`${server.url}/_webmcp/`);
  await page.getByRole("navigation").getByText("greet").first().waitFor();

  assert.equal((await page.goto(`${server.url}/goodbye`)).status(), 404);
  assert.equal(await page.textContent("h1"), "Page not found");
});

test("the visitor sees an agent's greeting and their own, and can go on from either", async (t) => {
  const [server, browser] = await Promise.all([startServer("hello"), launch()]);
  t.after(server.stop);
  const page = await openPage(t, browser, server.url);
  t.after(() => browser.close());
  const shows = (name) => page.getByRole("heading", { name, exact: true }).waitFor();

  for (const name of ["world", "again"]) {
    await expectTools(page, ["greet"]);
    assert.equal((await call(page, "greet", { name })).text, `Hello, ${name}! The page is now /greet?name=${name}`);
    await shows(`Hello, ${name}!`);
  }
  await page.getByLabel("Name").fill("you");
  await page.getByRole("button", { name: "Submit" }).click();
  await shows("Hello, you!");
  await page.getByRole("link", { name: "Home" }).click();
  await shows("Hello");
});
