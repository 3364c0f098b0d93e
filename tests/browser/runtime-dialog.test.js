import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { axeViolations, call, lastCall, outcome, startCall, useFixture } from "./support/index.js";

const visit = useFixture();
const PARCEL = {
  boxes: " 2 ",
  address: { street: "<img src=x> 1" },
  marks: ["fragile", "up"],
  insured: true,
};
const button = (page, name) => page.getByRole("dialog").getByRole("button", { name });

test("shows the exact values as text, and runs only after the visitor agrees", async (t) => {
  const { page, runs, events } = await visit(t, "/dialogs");
  assert.equal((await call(page, "ship", PARCEL)).status, "awaiting_user");
  const dialog = page.getByRole("dialog", { name: "Ship a parcel" });
  assert.deepEqual(await dialog.locator("dt").allTextContents(), [
    "Boxes",
    "Address, Street and number",
    "Marks",
    "Insured",
  ]);
  assert.deepEqual(await dialog.locator(":is(dd, li):not(:has(*))").allTextContents(), [
    "2",
    "<img src=x> 1",
    "fragile, up",
    "Yes",
  ]);
  assert.deepEqual(await axeViolations(page), []);
  assert.deepEqual(await runs(), []);

  await button(page, "Confirm").click();
  await lastCall(page, "ok");
  assert.deepEqual(await runs(), [{ tool: "ship", input: { ...PARCEL, boxes: 2 }, agent: true }]);
  assert.equal(await page.textContent("#status"), "ship ran 1 times.");
  await page.waitForSelector("dialog", { state: "detached" });
  assert.deepEqual(await events(), ["activated ship", "finished ship ok"]);
  assert.deepEqual(page.errors, []);
});

test("invalid arguments open no dialog", async (t) => {
  const { page } = await visit(t, "/dialogs");
  assert.equal((await call(page, "ship", { ...PARCEL, boxes: 10 })).errors[0].field, "boxes");
  assert.equal(await page.locator("dialog").count(), 0);
});

describe("declining is cancelled", () => {
  const ways = {
    "with the button": (page) => button(page, "Cancel").click(),
    "with Escape": (page) => page.keyboard.press("Escape"),
    "with a stray Enter": (page) => page.keyboard.press("Enter"),
  };
  for (const [name, decline] of Object.entries(ways)) {
    test(name, async (t) => {
      const { page, runs, events } = await visit(t, "/dialogs", { env: { WAIT: "1" } });
      const { result } = await startCall(page, "ship", PARCEL);
      await page.waitForSelector("dialog[open]");
      await decline(page);
      assert.equal(outcome(await result).status, "cancelled");
      assert.deepEqual(await events(), ["activated ship", "cancelled ship cancelled"]);
      assert.deepEqual(await runs(), []);
    });
  }
});

test("a phrase must be typed", async (t) => {
  const { page, runs } = await visit(t, "/dialogs", { env: { WAIT: "1" } });
  const { result } = await startCall(page, "erase");
  const input = page.getByLabel("Type “erase all” to confirm");
  await input.fill("erase");
  await input.press("Enter");
  assert.equal(await button(page, "Confirm").isDisabled(), true);
  assert.deepEqual(await axeViolations(page), []);
  assert.deepEqual(await runs(), []);
  await input.fill("erase all");
  await input.press("Enter");
  assert.equal(outcome(await result).status, "ok");
  assert.equal((await runs()).length, 1);
});

test("a second call replaces the values and says so, and another tool has to wait", async (t) => {
  const { page, runs } = await visit(t, "/dialogs");
  await call(page, "ship", PARCEL);
  await call(page, "ship", { ...PARCEL, boxes: 5 });
  assert.equal((await call(page, "erase")).reason, "busy");
  assert.match(await page.locator("dialog").textContent(), /changed its request/);
  await button(page, "Confirm").click();
  await lastCall(page, "ok");
  assert.deepEqual(
    (await runs()).map(({ input }) => input.boxes),
    [5],
  );
});

test("closes when the agent gives up", async (t) => {
  const { page } = await visit(t, "/dialogs", { env: { WAIT: "1" } });
  const { cancel } = await startCall(page, "ship", PARCEL);
  await page.waitForSelector("dialog[open]");
  await cancel();
  await page.waitForSelector("dialog", { state: "detached" });
  await lastCall(page, "cancelled");
});

test("tells the visitor if what they agreed to failed", async (t) => {
  const { page, proxy } = await visit(t, "/dialogs");
  await call(page, "ship", PARCEL);
  proxy.onCall = (_call, response) => response.writeHead(403).end();
  await button(page, "Confirm").click();
  await lastCall(page, "failed");
  assert.match(await page.textContent("dialog .webmcp-notice"), /^Not done/);
  await button(page, "Close").click();
  await page.waitForSelector("dialog", { state: "detached" });
  await lastCall(page, "failed");
});

test("is translated, as are the runtime's results", async (t) => {
  const { page } = await visit(t, "/dialogs", { env: { FRENCH: "1" } });
  await call(page, "erase");
  await page.getByLabel("Tapez « erase all » pour confirmer").waitFor();
  await button(page, "Annuler").click();
  assert.equal((await lastCall(page, "cancelled")).text, "Annulé. Rien n’a été fait.");
});
