// An edit or an order from a tab that another has overtaken.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { axeViolations, call, findTool, launch, openPage, startServer } from "./support/index.js";
import { CARD, ORDER, press } from "./support/shop.js";
import { bookThree } from "./support/travel.js";

let travel, shop, browser;
before(async () => {
  [travel, shop, browser] = await Promise.all([startServer("travel"), startServer("shop"), launch()]);
});
after(() => Promise.all([browser?.close(), travel?.stop(), shop?.stop()]));

const conflict = (page) => page.getByRole("alert").getByText("has changed since").waitFor();

async function changeElsewhere(url, requests) {
  const headers = { "content-type": "application/json" };
  assert.equal((await fetch(url, { method: "POST", headers, body: JSON.stringify({ requests }) })).status, 200);
}

async function addToCart(page, sku) {
  const response = await page.request.post(`${shop.url}/products/${sku}/add`, { data: { quantity: 1 } });
  assert.equal(response.status(), 200);
}

for (const way of ["without script", "by hand", "with an agent"]) {
  const options = { javaScriptEnabled: way !== "without script" };

  test(`an older tab's edit is kept, and saved only the second time, ${way}`, async (t) => {
    const url = await bookThree(travel);
    const page = await openPage(t, browser, url, options);
    const requests = page.locator("[name=requests]");
    if (way === "with an agent") {
      assert.equal((await call(page, "change_booking", { requests: "Aisle" })).status, "awaiting_user");
    } else await requests.fill("Aisle");
    await changeElsewhere(url, "Window");

    await press(page, "Save changes");
    await conflict(page);
    assert.equal(await requests.inputValue(), "Aisle");
    assert.match(await (await fetch(url)).text(), /Window/);
    await press(page, "Save changes");
    await page.getByText("The booking is changed.").waitFor();
    assert.match(await (await fetch(url)).text(), /Aisle/);
  });

  test(`a checkout shows the changed cart before it orders it, ${way}`, async (t) => {
    const page = await openPage(t, browser, shop.url, options);
    await addToCart(page, "RUG-114");
    await page.goto(`${shop.url}/checkout`);
    if (way === "with an agent") assert.equal((await call(page, "place_order", ORDER)).status, "awaiting_user");
    else {
      await page.locator("[name=email]").fill(ORDER.email);
      const { country, ...lines } = ORDER.address;
      for (const [name, value] of Object.entries(lines)) await page.fill(`[name="address.${name}"]`, value);
      await page.selectOption('[name="address.country"]', country);
    }
    const toPay = () => page.locator(".to-pay b").textContent();
    const shown = await toPay();
    await addToCart(page, "LMP-203");

    await page.fill("[name=card_number]", CARD);
    await press(page, "Place order");
    await conflict(page);
    const total = await toPay();
    assert.notEqual(total, shown);
    assert.equal(await page.locator(".panel .total dd").textContent(), total);
    assert.equal(await page.inputValue('[name="address.city"]'), "Dover");
    if (options.javaScriptEnabled) assert.deepEqual(await axeViolations(page), []);

    await page.fill("[name=card_number]", CARD);
    await press(page, "Place order");
    await page.getByText("Thank you for your order").waitFor();
    assert.equal(await page.locator(".total dd").textContent(), total);
  });
}

test("an agent on an older page is told to reload it, and the visitor is not asked", async (t) => {
  const url = await bookThree(travel);
  const page = await openPage(t, browser, url);
  assert.equal((await findTool(page, "change_booking")).inputSchema.properties.revision, undefined);
  await changeElsewhere(url, "Window");
  const { status, errors, text } = await call(page, "change_booking", { cabin: "business" });
  assert.deepEqual([status, errors[0].code], ["invalid", "conflict"]);
  assert.match(text, /Reload the page/);
  await page.reload();
  assert.equal((await call(page, "change_booking", { cabin: "business" })).status, "awaiting_user");
});

test("an agent hears of an empty cart before the visitor is asked", async (t) => {
  const page = await openPage(t, browser, `${shop.url}/checkout`);
  const { status, text } = await call(page, "place_order", ORDER);
  assert.equal(status, "invalid");
  assert.match(text, /the cart is empty/);
  assert.equal(await page.inputValue("[name=email]"), "");
});
