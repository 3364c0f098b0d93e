import assert from "node:assert/strict";
import { describe, test } from "node:test";

import {
  axeViolations,
  call,
  eventually,
  expectTools,
  findTool,
  lastCall,
  useFixture,
} from "./support/index.js";

const visit = useFixture();

describe("repeated forms", () => {
  const row = (page, key) => page.locator(`[data-key="${key}"]`);

  test("are one tool, whose argument picks the form to fill and send", async (t) => {
    const { page, proxy } = await visit(t, "/list");
    await expectTools(page, ["add_to_cart", "bid"]);
    const { properties, required } = (await findTool(page, "add_to_cart")).inputSchema;
    // Twenty keys, and their labels.
    assert.deepEqual([properties.product.enum.length, required], [40, ["product", "quantity"]]);
    assert.equal(await page.locator("[toolname]").count(), 0);

    assert.equal((await call(page, "add_to_cart", { product: "P-12", quantity: 3 })).text, "Done for P-12.");
    assert.equal(await row(page, "P-12").locator("[name=quantity]").inputValue(), "3");
    assert.equal(await page.locator("[data-webmcp-filled]").count(), 1);
    assert.equal(
      (await call(page, "add_to_cart", { product: " vase 2", quantity: 1 })).text,
      "Done for P-2.",
    );
    assert.equal(proxy.calls.length, 2);
    assert.deepEqual(page.errors, []);
  });

  test("keep their schema in the DevTools protocol when a label is in Latin-1", async (t) => {
    const { page } = await visit(t, "/list");
    await page.evaluate(() => {
      const marker = document.querySelector('[data-key="a/1"] template');
      marker.dataset.webmcp = marker.dataset.webmcp.replace("Clock", "Café");
    });
    await eventually(async () =>
      assert.match((await findTool(page, "bid")).inputSchema.properties.lot.description, /Café/),
    );
  });

  test("refuse a missing, unknown or ambiguous row, and list the rows", async (t) => {
    const { page, proxy } = await visit(t, "/list");
    for (const [lot, code] of [
      [undefined, "required"],
      ["z", "choice"],
      ["Mirror", "choice"],
    ]) {
      const { status, errors, text } = await call(page, "bid", { lot, amount: 5 });
      assert.deepEqual([status, errors[0].field, errors[0].code], ["invalid", "lot", code]);
      assert.match(text, /a\/1 \(Clock\), b 2 \(Mirror\), c \(Mirror\)/);
    }
    assert.deepEqual(proxy.calls, []);
  });

  test("have one row waiting at a time", async (t) => {
    const { page } = await visit(t, "/list");
    await call(page, "bid", { lot: "c", amount: 5 });
    await call(page, "bid", { lot: "a/1", amount: 6 });
    assert.equal(await page.locator("[data-webmcp-state]").count(), 1);
    await row(page, "a/1").getByRole("button").click();
    assert.equal((await lastCall(page, "ok")).text, "Done for a/1.");
  });

  test("offer only the rows that are on the page", async (t) => {
    const { page } = await visit(t, "/list");
    const { description } = (await findTool(page, "bid")).inputSchema.properties.lot;
    assert.match(description, /a\/1 \(Clock\)/);
    await row(page, "a/1").evaluate((section) => section.remove());
    await eventually(async () =>
      assert.deepEqual((await findTool(page, "bid")).inputSchema.properties.lot.enum, ["b 2", "c"]),
    );
  });
});

describe("rows of a form", () => {
  const guests = (page) => page.locator('[data-webmcp-rows="guests"]');
  const add = (page) => guests(page).locator('[name=_add][value="guests"]');
  const names = (page) =>
    page.$$eval('[name$=".name"]', (inputs) => inputs.map(({ name, value }) => `${name}=${value}`));
  const invite = (page) => page.getByRole("button", { name: "Invite" }).last().click();

  test("grow and shrink to an agent's list, nested lists too", async (t) => {
    const { page, runs } = await visit(t, "/party");
    const list = [
      { name: "Ada", allergies: [] },
      { name: "Bo", allergies: ["nuts", "guests[_]"] },
      { name: "Cy", allergies: [] },
    ];
    assert.equal((await call(page, "invite", { guests: list })).status, "awaiting_user");
    assert.deepEqual(await names(page), ["guests[0].name=Ada", "guests[1].name=Bo", "guests[2].name=Cy"]);
    assert.deepEqual(await axeViolations(page), []);
    await call(page, "invite", { guests: list.slice(1) });
    await invite(page);
    await lastCall(page, "ok");
    assert.deepEqual((await runs())[0].input.guests, list.slice(1));
    assert.deepEqual(page.errors, []);
  });

  test("are added and removed by hand within their bounds, and an agent's call keeps them", async (t) => {
    const { page, runs } = await visit(t, "/party");
    await expectTools(page, ["invite"]);
    await page.fill('[name="guests[0].name"]', "Ada");
    for (const name of ["Bo", "Cy"]) {
      await add(page).click();
      await page.keyboard.type(name);
    }
    assert.equal(await add(page).isVisible(), false);
    await page.click('[name=_add][value="guests[2].allergies"]');
    await page.keyboard.type("nuts");
    await page.click('[name=_remove][value="guests[0]"]');
    assert.deepEqual(await names(page), ["guests[0].name=Bo", "guests[1].name=Cy"]);
    assert.deepEqual(
      await page.locator('[data-webmcp-rows="guests"] > * > legend [data-webmcp-number]').allTextContents(),
      ["1", "2"],
    );
    assert.deepEqual(await axeViolations(page), []);

    assert.equal((await call(page, "invite", { occasion: "Tea" })).status, "awaiting_user");
    await invite(page);
    await lastCall(page, "ok");
    assert.deepEqual((await runs())[0].input, {
      occasion: "Tea",
      guests: [
        { name: "Bo", allergies: [] },
        { name: "Cy", allergies: ["nuts"] },
      ],
    });
  });
});
