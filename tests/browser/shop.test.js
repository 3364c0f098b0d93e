import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { call, callTool, connectMcp, eventually, expectTools, findTool } from "./support/index.js";
import { lastCall, launch, listTools, openPage, outcome, pageContext, startServer } from "./support/index.js";
import { CARD, EMAIL, ORDER, PASSWORD, TOOLS, follow, press, signIn } from "./support/shop.js";

let browser, shop;

before(async () => {
  shop = await startServer("shop", { RUST_LOG: "trace", NO_COLOR: "1", AGENT_CALLS_PER_MINUTE: "10000" });
  browser = await launch();
});

after(() => Promise.all([browser?.close(), shop?.stop()]));

async function ownShop(t, env) {
  const server = await startServer("shop", env);
  t.after(server.stop);
  return server;
}

const quantities = ({ lines }) => Object.fromEntries(lines.map(({ sku, quantity }) => [sku, quantity]));

const expectCount = (page, count) =>
  eventually(async () => assert.equal(await page.textContent("#cart-count"), `${count}`));

test("an agent goes from search to order, and never learns the card number or the password", async (t) => {
  const page = await openPage(t, browser, `${shop.url}/account`);
  const seen = [];
  const use = async (name, input) => {
    const result = await callTool(page, name, input);
    seen.push(result);
    return outcome(result);
  };
  const arrive = async (tools) => {
    await expectTools(page, tools);
    seen.push(await listTools(page));
    const context = (await use("get_page_context")).data;
    assert.deepEqual(context.tools.sort(), tools.toSorted());
    return context;
  };
  const inputs = async (name) => Object.keys((await findTool(page, name)).inputSchema.properties);

  await arrive(TOOLS.signedOut);
  assert.deepEqual(await inputs("login"), ["email"]);
  await page.getByLabel("Password").fill(`${PASSWORD}!`);
  assert.equal((await use("login", { email: EMAIL })).status, "awaiting_user");
  await arrive(TOOLS.signedOut);
  await press(page, "Sign in");
  assert.match((await lastCall(page, "invalid")).text, /email or the password is wrong/);
  await arrive(TOOLS.signedOut);
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Sign in");
  assert.equal((await arrive(TOOLS.signedIn)).state.signed_in_as, EMAIL);

  const found = await use("search_products", { query: "wool rug" });
  assert.deepEqual(found.data.products, [
    { sku: "RUG-114", name: "Kilim wool rug", price: "$249.00", stock: 40 },
  ]);
  await arrive(TOOLS.home);
  assert.equal(page.url(), `${shop.url}/?query=wool%20rug`);
  assert.equal((await use("add_to_cart", { sku: "RUG-114" })).status, "ok");

  await follow(page, "/products/RUG-114");
  await arrive(TOOLS.product);
  assert.deepEqual(await inputs("add_to_cart"), ["quantity"]);
  assert.equal((await use("add_to_cart", { quantity: 2 })).data.total, "$747.00");

  await follow(page, "/cart");
  await arrive(TOOLS.filledCart);
  assert.equal((await use("apply_coupon", { code: "FREE" })).errors[0].field, "code");
  assert.equal((await use("apply_coupon", { code: " welcome10 " })).data.discount, "$74.70");
  assert.equal(await page.textContent(".total dd"), "$672.30");
  assert.equal((await use("get_cart_summary")).data.total, "$672.30");
  assert.equal((await arrive(TOOLS.filledCart)).state.cart.total, "$672.30");

  await follow(page, "/checkout");
  await arrive(TOOLS.checkout);
  assert.deepEqual(await inputs("place_order"), ["email", "address"]);
  const abroad = await use("place_order", { address: { ...ORDER.address, country: "FR" } });
  assert.deepEqual(
    abroad.errors.map(({ field }) => field),
    ["address.country"],
  );
  assert.equal((await use("place_order", { ...ORDER, card_number: CARD })).status, "invalid");
  assert.equal((await use("place_order", { address: ORDER.address })).status, "awaiting_user");
  assert.equal(await page.getByLabel("Email").inputValue(), EMAIL);
  assert.equal(await page.getByLabel("Street").inputValue(), ORDER.address.street);
  assert.equal(await page.getByLabel("Card number").inputValue(), "");

  await page.getByLabel("Card number").fill(`${CARD}1`);
  await press(page, "Place order");
  assert.equal((await lastCall(page, "invalid")).errors[0].field, "card_number");
  await page.getByLabel("Card number").fill(CARD);
  assert.equal((await use("place_order", { address: ORDER.address })).status, "awaiting_user");
  assert.equal((await arrive(TOOLS.checkout)).state.cart.items, 3);
  await page.getByRole("button", { name: "Place order" }).dblclick();

  const { last_call, path, state } = await arrive(TOOLS.other);
  assert.deepEqual([last_call.tool, last_call.status], ["place_order", "ok"]);
  assert.equal(path, `/orders/${last_call.data.number}`);
  assert.equal(state.cart.items, 0);

  await follow(page, "/account");
  await arrive(TOOLS.signedIn);
  const { orders } = (await use("view_order_history")).data;
  assert.deepEqual(
    orders.map(({ items, total }) => [items, total]),
    [["3 × Kilim wool rug", "$672.30"]],
  );

  assert.match(shop.log(), /TRACE.*webmcp\.call\{tool="place_order" caller="agent"/);
  const places = {
    agent: JSON.stringify(seen),
    log: shop.log(),
    storage: await page.evaluate(() => JSON.stringify([sessionStorage, localStorage])),
    history: await page.evaluate(() => JSON.stringify(navigation.entries().map(({ url }) => url))),
  };
  for (const [place, text] of Object.entries(places)) {
    assert.ok(!text.includes(PASSWORD), `the password is in the ${place}`);
    assert.doesNotMatch(text, /0566(\W|%20)?5566/, `the card number is in the ${place}`);
  }
  assert.deepEqual(page.errors, []);
});

for (const webmcp of [false, true]) {
  test(`an MCP client lists and calls the tools with WebMCP ${webmcp ? "on" : "off"}`, async (t) => {
    const own = await launch({ webmcp });
    const page = await openPage(t, own, shop.url);
    t.after(() => own.close());
    assert.equal(await page.evaluate(() => "modelContext" in document), webmcp);
    const mcp = await connectMcp(page);
    const listed = (tools) =>
      eventually(async () =>
        assert.deepEqual(
          await mcp.toolNames(),
          [...tools, "get_page_context", "open_page", "read_page"].sort(),
        ),
      );

    await listed(TOOLS.home);
    const search = (await mcp.listTools()).find(({ name }) => name === "search_products");
    assert.equal(search.annotations.readOnlyHint, true);
    assert.equal(outcome(await mcp.callTool("search_products", { query: "mug" })).data.products.length, 1);
    assert.equal(outcome(await mcp.callTool("add_to_cart", { sku: "MUG-008", quantity: 2 })).status, "ok");
    assert.equal((await mcp.callTool("add_to_cart", { sku: "MUG-008", quantity: 0 })).isError, true);

    const changes = await mcp.changes();
    await follow(page, "/cart");
    await eventually(async () => assert.ok((await mcp.changes()) > changes, "no list_changed came"));
    await listed(TOOLS.filledCart);
    assert.deepEqual(quantities(outcome(await mcp.callTool("get_cart_summary")).data), { "MUG-008": 2 });
    await assert.rejects(mcp.callTool("add_to_cart", { sku: "MUG-008" }), /Unknown tool/);
    assert.deepEqual(page.errors, []);
  });
}

test("the list's forms are one add_to_cart, whose sku picks the row", async (t) => {
  const page = await openPage(t, browser, shop.url);
  await expectTools(page, TOOLS.home);
  const { properties, required } = (await findTool(page, "add_to_cart")).inputSchema;
  const rows = await page.$$eval(".product:has(form)", (all) => all.map((row) => row.dataset.sku));
  assert.equal(rows.length, 7);
  assert.deepEqual(properties.sku.enum, rows);
  assert.deepEqual(required, ["sku"]);
  assert.equal(await page.locator("[toolname]").count(), 0);

  await call(page, "add_to_cart", { sku: "VAS-310", quantity: 3 });
  const values = await page.$$eval("[name=quantity]", (all) => all.map((input) => input.value));
  assert.deepEqual(
    values,
    rows.map((sku) => (sku === "VAS-310" ? "3" : "1")),
  );
  // The last call's quantity is still in the form, and must not be used again.
  const again = await call(page, "add_to_cart", { sku: "VAS-310" });
  assert.deepEqual(quantities(again.data), { "VAS-310": 4 });

  await Promise.all(rows.map((sku) => call(page, "add_to_cart", { sku })));
  await expectCount(page, 11);
  assert.equal((await pageContext(page)).state.cart.items, 11);

  assert.equal((await call(page, "add_to_cart", { sku: "CLK-077" })).errors[0].field, "sku");
  assert.equal((await call(page, "add_to_cart", { sku: "RUG-120", quantity: 4 })).errors[0].code, "range");
  assert.equal((await call(page, "add_to_cart", { sku: "RUG-120", quantity: 3 })).errors[0].code, "stock");
  assert.equal(page.url(), `${shop.url}/`);
  assert.deepEqual(page.errors, []);
});

test("the context follows what the visitor does by hand", async (t) => {
  const page = await openPage(t, browser, shop.url);
  await expectTools(page, TOOLS.home);
  const row = page.locator("[data-sku=RUG-120]");
  const add = async (quantity) => {
    await row.getByLabel("Quantity").fill(quantity);
    await row.getByRole("button").click();
  };
  await add("2");
  await expectCount(page, 2);
  assert.equal((await pageContext(page)).state.cart.items, 2);

  await add("2");
  await row.locator(".webmcp-error", { hasText: "only 1 more" }).waitFor();
  await add("1");
  await expectCount(page, 3);
  assert.equal(await row.locator(".webmcp-error, [aria-invalid]").count(), 0);

  await follow(page, "/cart");
  await page.getByLabel("Coupon code").fill("WELCOME10");
  await press(page, "Apply");
  await page.getByText("Coupon WELCOME10").waitFor();
  assert.equal((await pageContext(page)).state.cart.coupon, "WELCOME10");

  await press(page, "Remove Round jute rug");
  await page.getByText("Your cart is empty").waitFor();
  assert.equal((await pageContext(page)).state.cart.items, 0);
  assert.equal(page.url(), `${shop.url}/cart`);
  assert.deepEqual(page.errors, []);
});

test("a visitor without script can order", async (t) => {
  const page = await openPage(t, browser, `${shop.url}/products/LMP-203`, { javaScriptEnabled: false });
  await press(page, "Add to cart");
  await follow(page, "/checkout");
  await page.getByLabel("Email").fill(ORDER.email);
  const { country, ...lines } = ORDER.address;
  for (const [name, value] of Object.entries(lines)) await page.fill(`[name="address.${name}"]`, value);
  await page.getByLabel("Country").selectOption(country);
  await page.getByLabel("Card number").fill("1234");
  await press(page, "Place order");
  assert.match(await page.textContent(".webmcp-error"), /12 to 19 digits/);
  await page.getByLabel("Card number").fill(CARD);
  await press(page, "Place order");
  await page.getByText("1 × Dome table lamp").waitFor();
  assert.match(page.url(), /\/orders\/\d+$/);
});

test("page script implements highlight_product, also after a boosted visit", async (t) => {
  const page = await openPage(t, browser, `${shop.url}/cart`);
  await expectTools(page, TOOLS.cart);
  await follow(page, "/");
  const highlighted = () => page.$$eval(".highlighted", (all) => all.map((row) => row.dataset.sku));

  assert.equal(
    (await call(page, "highlight_product", { sku: "RUG-114" })).text,
    "Highlighted Kilim wool rug.",
  );
  assert.equal((await call(page, "highlight_product", { sku: " mug-008 " })).status, "ok");
  assert.deepEqual(await highlighted(), ["MUG-008"]);
  assert.deepEqual((await pageContext(page)).live, { highlighted_product: "MUG-008" });

  assert.equal((await call(page, "highlight_product", {})).errors[0].code, "required");
  const missing = await call(page, "highlight_product", { sku: '"] x' });
  assert.deepEqual(
    [missing.status, missing.text],
    ["failed", '"] x is not listed here. Search for it first.'],
  );
  assert.deepEqual(await highlighted(), ["MUG-008"]);
  assert.deepEqual(page.errors, []);
});

test("signed out, delete_account is in nothing served, and its route refuses", async (t) => {
  const served = new Map();
  const prepare = (page) =>
    page.route("**", async (route) => {
      const response = await route.fetch();
      served.set(route.request().url(), JSON.stringify(response.headers()) + (await response.text()));
      await route.fulfill({ response });
    });
  const page = await openPage(t, browser, shop.url, { prepare });
  const pages = { "/": "home", "/products/RUG-114": "product", "/cart": "cart", "/checkout": "checkout" };
  for (const [path, name] of Object.entries({ ...pages, "/account": "signedOut" })) {
    await page.goto(shop.url + path);
    await expectTools(page, TOOLS[name]);
    served.set(`context of ${path}`, JSON.stringify(await pageContext(page)));
    served.set(`manifest of ${path}`, await (await fetch(`${shop.url}${path}?_webmcp=manifest`)).text());
  }
  await page.goto(`${shop.url}/_webmcp/`);
  await page.getByRole("navigation").getByText("view_order_history").waitFor();
  assert.match(served.get("manifest of /account"), /view_order_history/);
  assert.ok([...served].some(([url, text]) => url.endsWith(".js") && text.includes("view_order_history")));

  for (const path of ["/account/delete", "/account/delete/_check"]) {
    const headers = { "content-type": "application/json" };
    const response = await fetch(shop.url + path, { method: "POST", headers, body: "{}" });
    const result = await response.json();
    const { status, reason, url } = outcome(result);
    assert.deepEqual([response.status, status, reason, url], [403, "failed", "redirected", "/account"]);
    served.set(path, JSON.stringify(result));
  }
  const byForm = await fetch(`${shop.url}/account/delete`, { method: "POST", body: new URLSearchParams() });
  assert.equal(byForm.url, `${shop.url}/account`);
  served.set("form", await byForm.text());

  for (const [source, text] of served) assert.doesNotMatch(text, /delete_account|account\/delete/, source);
  await page.unrouteAll();
  await page.goto(`${shop.url}/account`);
  await signIn(page);
});

test("signed in, the inspector finds delete_account", async (t) => {
  const page = await openPage(t, browser, `${shop.url}/account`);
  await signIn(page);
  await page.goto(`${shop.url}/_webmcp/`);
  await page.getByRole("navigation").getByText("delete_account").click();
  await page.getByRole("main").getByText("POST /account/delete").waitFor();
  assert.deepEqual(page.errors, []);
});

test("a tab whose visitor signed out elsewhere is refused", async (t) => {
  const page = await openPage(t, browser, `${shop.url}/account`);
  await signIn(page);
  const other = await page.context().newPage();
  await other.goto(page.url());
  await press(other, "Sign out");
  await expectTools(other, TOOLS.signedOut);

  for (const name of ["view_order_history", "delete_account"]) {
    const { status, text } = await call(page, name);
    assert.equal(status, "failed");
    assert.match(text, /sign in/);
  }
});

test("delete_account runs only once the visitor has typed the phrase", async (t) => {
  const page = await openPage(t, browser, `${(await ownShop(t)).url}/account`);
  await signIn(page);
  assert.equal((await call(page, "delete_account")).status, "awaiting_user");
  await press(page, "Cancel");
  await lastCall(page, "cancelled");
  assert.equal((await call(page, "view_order_history")).status, "ok");

  await call(page, "delete_account");
  const dialog = page.getByRole("dialog");
  assert.ok(await dialog.getByRole("button", { name: "Confirm" }).isDisabled());
  await dialog.getByRole("textbox").fill("delete my account");
  await press(page, "Confirm");
  await expectTools(page, TOOLS.signedOut);
  assert.equal((await lastCall(page, "ok")).tool, "delete_account");

  await call(page, "login", { email: EMAIL });
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Sign in");
  await lastCall(page, "invalid");
  assert.deepEqual(page.errors, []);
});

test("a visitor can delete their account by hand", async (t) => {
  const page = await openPage(t, browser, `${(await ownShop(t)).url}/account`);
  await signIn(page);
  await press(page, "Delete your account…");
  await expectTools(page, TOOLS.signedIn);
  await page.getByRole("dialog").getByRole("textbox").fill("delete my account");
  await press(page, "Delete account");
  await expectTools(page, TOOLS.signedOut);
  assert.deepEqual(page.errors, []);
});

test("an agent over the limit is told how long to wait, and the visitor can go on", async (t) => {
  const { url } = await ownShop(t, { AGENT_CALLS_PER_MINUTE: "1" });
  const page = await openPage(t, browser, `${url}/products/RUG-114`);
  assert.equal((await call(page, "add_to_cart")).status, "ok");

  const refused = await call(page, "add_to_cart");
  assert.deepEqual([refused.status, refused.reason], ["failed", "rate_limited"]);
  assert.ok(refused.retry_after >= 1 && refused.retry_after <= 60);
  assert.match(refused.text, new RegExp(`Wait ${refused.retry_after} s`));
  assert.equal((await call(page, "search_products")).reason, "rate_limited");
  await expectTools(page, TOOLS.product);

  await press(page, "Add to cart");
  await expectCount(page, 2);
});
