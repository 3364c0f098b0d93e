import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import {
  axeViolations,
  call,
  eventually,
  expectTools,
  findTool,
  goInHistory,
  launch,
} from "./support/index.js";
import { openPage, pageContext, startServer } from "./support/index.js";
import { EMAIL, ORDER, TOOLS, follow, press, signIn } from "./support/shop.js";

let browser, shop;

before(async () => {
  shop = await startServer("shop", { AGENT_CALLS_PER_MINUTE: "10000" });
  browser = await launch({ bfcache: true });
});

after(() => Promise.all([browser?.close(), shop?.stop()]));

/** Each place's heading and tools, and the products that its add_to_cart can add. */
const PLACES = {
  "/": ["Plain things, made to be used", TOOLS.home, "RUG-114 LMP-203 VAS-310 CHR-421 CSH-052 RUG-120 MUG-008"],
  "/?query=rug": ["2 products for “rug”", TOOLS.home, "RUG-114 RUG-120"],
  "/?query=piano": ["No products for “piano”", TOOLS.other],
  "/products/MUG-008": ["Speckled mug", TOOLS.product],
  "/products/CLK-077": ["Beech wall clock", TOOLS.other],
  "/cart": ["Your cart", TOOLS.cart],
  "/checkout": ["Checkout", TOOLS.checkout],
  "/account": ["Sign in", TOOLS.signedOut],
};

async function expectPlace(page, address) {
  const [heading, usual, rows] = PLACES[address];
  await page.getByRole("heading", { name: heading, level: 1 }).waitFor();
  assert.equal(page.url(), shop.url + address);
  const tools = (await page.locator(".lines").count()) ? TOOLS.filledCart : usual;
  await expectTools(page, tools);
  if (tools.includes("add_to_cart")) {
    await eventually(async () => {
      const { properties } = (await findTool(page, "add_to_cart")).inputSchema;
      assert.equal(properties.sku?.enum.join(" "), rows);
    });
  }
  assert.equal(await page.locator("[toolname]").count(), 0);
}

test("fifty swaps and fifty moves through history leave exactly each page's tools", async (t) => {
  const page = await openPage(t, browser, shop.url);
  await expectPlace(page, "/");
  await page.evaluate(() => (globalThis.neverReloaded = true));
  const travel = (steps) => goInHistory(page, steps);
  const searchByHand = async (query) => {
    await page.getByRole("searchbox").fill(query);
    await press(page, "Search");
  };
  const round = [
    ["/products/MUG-008"],
    ["/cart"],
    ["/checkout"],
    ["/?query=rug", () => call(page, "search_products", { query: "rug" })],
    ["/account"],
    ["/"],
    ["/products/CLK-077"],
    ["/?query=piano", () => searchByHand("piano")],
    ["/cart"],
    ["/"],
  ];

  let mugs = 0;
  for (let rounds = 0; rounds < 5; rounds++) {
    let previous = "/";
    for (const [index, [address, go = () => follow(page, address)]] of round.entries()) {
      await go();
      await expectPlace(page, address);
      if ((index + rounds) % 2) {
        await travel(-1);
        await expectPlace(page, previous);
        await travel(1);
        await expectPlace(page, address);
      }
      // A stale or doubled tool would add another product, or add twice.
      if (address === "/products/MUG-008") {
        const { lines } = (await call(page, "add_to_cart")).data;
        assert.deepEqual(
          lines.map(({ sku, quantity }) => [sku, quantity]),
          [["MUG-008", ++mugs]],
        );
      }
      const { path, state } = await pageContext(page);
      assert.deepEqual([path, state.cart.items], [address.split("?")[0], mugs]);
      previous = address;
    }
  }
  assert.ok(await page.evaluate(() => globalThis.neverReloaded));
  assert.deepEqual(page.errors, []);
});

test("tools work on a page that comes back from the back/forward cache", async (t) => {
  const page = await openPage(t, browser, `${shop.url}/products/MUG-008`);
  await call(page, "add_to_cart");
  await page.evaluate(() => addEventListener("pageshow", (event) => (globalThis.restored = event.persisted)));
  await page.goto(`${shop.url}/cart`);
  await expectTools(page, TOOLS.filledCart);
  await goInHistory(page, -1);
  await eventually(async () => assert.ok(await page.evaluate(() => globalThis.restored)));
  await expectTools(page, TOOLS.product);
  assert.equal((await call(page, "add_to_cart")).data.items, 2);
  assert.deepEqual(page.errors, []);
});

test("going back after signing out does not bring back the account's tools", async (t) => {
  const page = await openPage(t, browser, `${shop.url}/account`);
  await signIn(page);
  await follow(page, "/cart");
  await expectTools(page, TOOLS.cart);
  await follow(page, "/account");
  await press(page, "Sign out");
  await expectTools(page, TOOLS.signedOut);
  await follow(page, "/cart");
  await expectTools(page, TOOLS.cart);
  await page.evaluate(() => navigation.traverseTo(navigation.entries()[0].key).finished);
  await expectTools(page, TOOLS.signedOut);
  assert.deepEqual(page.errors, []);
});

test("pages have a policy that allows no inline script or style", async () => {
  for (const path of [...Object.keys(PLACES), "/missing"]) {
    const policy = (await fetch(shop.url + path)).headers.get("content-security-policy");
    assert.match(policy, /^default-src 'self';/);
    assert.doesNotMatch(policy, /unsafe|script-src|style-src/);
  }
});

for (const width of [1280, 320]) {
  test(`axe finds no fault in any form, blank, filled or with errors, ${width} pixels wide`, async (t) => {
    const page = await openPage(t, browser, shop.url, { viewport: { width, height: 800 } });
    const audit = async (sign) => {
      await page.locator(sign).first().waitFor();
      assert.deepEqual(await axeViolations(page), [], `${page.url()} with ${sign}`);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    };

    await audit(".products");
    await call(page, "add_to_cart", { sku: "RUG-120", quantity: 3 });
    await page.locator("[data-sku=RUG-120] button").click();
    await audit(".webmcp-error");
    await follow(page, "/products/RUG-114");
    await audit(".detail");

    await follow(page, "/cart");
    await audit("#apply_coupon");
    await page.getByLabel("Coupon code").fill("FREE");
    await press(page, "Apply");
    await audit(".webmcp-error");

    await follow(page, "/checkout");
    await audit("#place_order");
    await call(page, "place_order", ORDER);
    await audit(".webmcp-notice");
    await page.getByLabel("City").fill(" ");
    await page.getByLabel("Card number").fill("1234");
    await press(page, "Place order");
    await audit(".webmcp-error");

    await follow(page, "/account");
    await audit("#login");
    await page.getByLabel("Email").fill(EMAIL);
    await page.getByLabel("Password").fill("wrong");
    await press(page, "Sign in");
    await audit(".webmcp-summary");
    await signIn(page);
    await audit("text=Latest orders");
    await call(page, "delete_account");
    await audit(".webmcp-dialog");
    await press(page, "Cancel");
    await press(page, "Delete your account…");
    await audit("#leave");
  });
}
