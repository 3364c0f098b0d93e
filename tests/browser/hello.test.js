import assert from "node:assert/strict";
import { test } from "node:test";

import { launch, openPage, startServer } from "./support/index.js";

test("the quick start fits a phone, and has the inspector and a page for wrong addresses", async (t) => {
  const [server, browser] = await Promise.all([startServer("hello"), launch()]);
  t.after(server.stop);
  const page = await openPage(t, browser, server.url, { isMobile: true, viewport: { width: 360, height: 640 } });
  t.after(() => browser.close());
  assert.equal(await page.evaluate(() => innerWidth), 360);

  await page.goto(`${server.url}/_webmcp/`);
  await page.getByRole("navigation").getByText("greet").waitFor();

  assert.equal((await page.goto(`${server.url}/goodbye`)).status(), 404);
  assert.equal(await page.textContent("h1"), "Page not found");
});
