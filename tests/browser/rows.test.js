import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { axeViolations, eventually, expectTools, inDays, launch, openPage, startServer } from "./support/index.js";

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer("travel"), launch()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

const TRIP = `/trips/NL151-${inDays(30)}_NL511-${inDays(37)}`;

const button = (page, name) => page.getByRole("button", { name, exact: true });

test("each Remove button is named for its row, also after script has renumbered them", async (t) => {
  const page = await openPage(t, browser, server.url + TRIP);
  await expectTools(page, ["book_trip", "set_language"]);
  for (const number of [2, 3]) {
    await button(page, "Add Passenger").click();
    await button(page, `Remove Passenger ${number}`).waitFor();
  }
  await page.locator('[name="passengers[2].name"]').fill("Cy");
  await button(page, "Remove Passenger 1").click();
  await button(page, "Remove Passenger 3").waitFor({ state: "detached" });

  const row = page.locator("[data-webmcp-row]").filter({ has: button(page, "Remove Passenger 2") });
  assert.equal(await row.getByLabel("Name").first().inputValue(), "Cy");
  assert.deepEqual(await axeViolations(page), []);
});

test("without script, Add and Remove lead back to the list", async (t) => {
  const viewport = { width: 375, height: 400 };
  const page = await openPage(t, browser, server.url + TRIP, { javaScriptEnabled: false, viewport });
  const list = page.locator("[data-webmcp-rows]");
  assert.ok((await list.boundingBox()).y > 150, "the list starts too near the top to tell");
  for (const [name, rows] of [["Add Passenger", 2], ["Add Passenger", 3], ["Remove Passenger 2", 2]]) {
    await button(page, name).click();
    await eventually(async () => {
      assert.equal(await page.locator("[data-webmcp-row]").count(), rows);
      const { y } = await list.boundingBox();
      assert.ok(y >= -1 && y < 100, `after ${name}, the list is at ${y}`);
    });
  }
});
