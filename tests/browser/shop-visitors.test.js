// Several tabs, several accounts and a server that fails.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { call, eventually, expectTools, lastCall, launch, openPage, startServer } from "./support/index.js";
import { CARD, EMAIL, ORDER, PASSWORD, TOOLS, follow, press } from "./support/shop.js";

let browser, shop;
before(async () => ([shop, browser] = await Promise.all([startServer("shop"), launch()])));
after(() => Promise.all([browser?.close(), shop?.stop()]));

const expectText = (page, selector, text) =>
  eventually(async () => assert.equal(await page.textContent(selector), text));

async function fillByHand(page) {
  const { country, ...lines } = ORDER.address;
  await page.getByLabel("Email").fill(ORDER.email);
  for (const [name, value] of Object.entries(lines)) await page.fill(`[name="address.${name}"]`, value);
  await page.getByLabel("Country").selectOption(country);
}

test("a new visitor's two quick adds go into one cart", async (t) => {
  const page = await openPage(t, browser, shop.url);
  await expectTools(page, TOOLS.home);
  await page.$$eval(".product button", (buttons) => buttons.slice(0, 2).forEach((button) => button.click()));
  await eventually(async () => {
    const cart = await page.request.get(`${shop.url}/cart`);
    assert.match(await cart.text(), /class="count">2</);
  });
});

test("updating a line that another tab removed says so, and leaves the cart on the page", async (t) => {
  const page = await openPage(t, browser, shop.url);
  await expectTools(page, TOOLS.home);
  for (const sku of ["MUG-008", "VAS-310"]) await call(page, "add_to_cart", { sku });
  await follow(page, "/cart");
  await expectTools(page, TOOLS.filledCart);
  await page.request.post(`${shop.url}/cart/MUG-008/remove`, { data: {} });

  await page.getByRole("group", { name: "Speckled mug" }).getByRole("button", { name: "Update" }).click();
  await page.getByText("Speckled mug is not in the cart.").waitFor();
  assert.ok(await page.getByRole("group", { name: "Stoneware vase" }).isVisible());
});

test("the visitor and their agent change and remove lines in place", async (t) => {
  const page = await openPage(t, browser, shop.url);
  await expectTools(page, TOOLS.home);
  for (const sku of ["RUG-120", "MUG-008", "VAS-310"]) await call(page, "add_to_cart", { sku });
  await follow(page, "/cart");
  await expectTools(page, TOOLS.filledCart);
  const quantities = () => page.$$eval("[name=quantity]", (inputs) => inputs.map(({ value }) => +value));

  const rug = page.getByRole("group", { name: "Round jute rug" });
  await rug.getByLabel("Quantity").fill("4");
  await rug.getByRole("button", { name: "Update" }).click();
  await rug.locator(".webmcp-error").waitFor();
  await rug.getByLabel("Quantity").fill("2");
  await rug.getByRole("button", { name: "Update" }).click();
  await expectText(page, "#cart-count", "4");

  assert.equal((await call(page, "set_cart_quantity", { sku: "MUG-008", quantity: 5 })).data.items, 8);
  assert.deepEqual(await quantities(), [2, 5, 1]);
  assert.equal((await call(page, "remove_from_cart", { sku: "RUG-120" })).data.items, 6);
  await press(page, "Remove Stoneware vase");
  await expectText(page, ".total dd", "$92.50");
  assert.deepEqual(await quantities(), [5]);
  assert.deepEqual(page.errors, []);
});

for (const way of ["by hand", "without script", "agent-filled"]) {
  test(`a refused checkout keeps the address, ${way}`, async (t) => {
    const page = await openPage(t, browser, `${shop.url}/checkout`, { javaScriptEnabled: way !== "without script" });
    if (way !== "without script") await expectTools(page, TOOLS.checkout);
    if (way === "agent-filled") {
      // An agent is refused at once if the cart is empty, so it is emptied afterwards.
      await page.request.post(`${shop.url}/products/MUG-008/add`, { data: { quantity: 1 } });
      await page.reload();
      await call(page, "place_order", ORDER);
      await page.request.post(`${shop.url}/cart/MUG-008/remove`, { data: {} });
    } else await fillByHand(page);
    await page.getByLabel("Card number").fill(CARD);
    await press(page, "Place order");
    await page.getByRole("alert").getByText("the cart is empty").first().waitFor();
    assert.equal(await page.getByLabel("Street").inputValue(), ORDER.address.street);
    assert.equal(await page.getByLabel("Country").inputValue(), ORDER.address.country);
    if (way === "agent-filled") await lastCall(page, "invalid");
  });
}

test("an error page is not swapped into a product's card", async (t) => {
  const page = await openPage(t, browser, shop.url);
  await expectTools(page, TOOLS.home);
  const body = "<!DOCTYPE html><html><body><h1>Broken</h1></body></html>";
  await page.route("**/add", (route) => route.fulfill({ status: 500, contentType: "text/html", body }));
  const add = page.locator("[data-sku=MUG-008] button");
  await add.click();
  await page.locator("[data-sku=MUG-008]").getByText("This may have been done").waitFor();
  assert.equal((await call(page, "add_to_cart", { sku: "MUG-008" })).reason, "server_error");
  assert.equal(await page.getByText("Broken").count(), 0);

  await page.unrouteAll();
  await add.click();
  await expectText(page, "#cart-count", "1");
});

test("deleting the account again with the same key is not called undone", async (t) => {
  const own = await startServer("shop");
  t.after(own.stop);
  const { request } = await openPage(t, browser, own.url);
  async function deleteAccount(key) {
    const headers = { "idempotency-key": key };
    const response = await request.post(`${own.url}/account/delete`, { data: {}, headers });
    return (await response.json()).structuredContent.status;
  }
  await request.post(`${own.url}/account/login`, { form: { email: EMAIL, password: PASSWORD } });
  assert.equal(await deleteAccount("1"), "ok");
  assert.equal(await deleteAccount("1"), "unknown");
  assert.equal(await deleteAccount("2"), "failed");
});
