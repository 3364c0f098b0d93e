// Whole jobs on the examples, through tools alone. The visitor only confirms and types secrets.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import {
  call,
  connectMcp,
  eventually,
  inDays,
  launch,
  openPage,
  outcome,
  startServer,
} from "./support/index.js";
import { CARD, EMAIL, ORDER, PASSWORD, press } from "./support/shop.js";

/** Of the examples, only the shop has `Settings::bridge`. */
function turnBridgeOn({ dataset }) {
  dataset.webmcpPage = JSON.stringify({ ...JSON.parse(dataset.webmcpPage), bridge: true });
}

/** Ways to make one call. A chat widget connects again on each new document. */
const HOSTS = {
  WebMCP: (page) => (name, input) => call(page, name, input),
  "the bridge": (page) => async (name, input) => {
    if (!(await page.evaluate(() => "mcp" in globalThis))) {
      await page.$eval("[data-webmcp-page]", turnBridgeOn);
      await connectMcp(page);
    }
    return outcome(
      await page.evaluate((params) => mcp.client.callTool(params), { name, arguments: input ?? {} }),
    );
  },
};

/* global mcp */

for (const [host, connect] of Object.entries(HOSTS)) {
  describe(`through ${host}`, () => {
    let browser;
    before(async () => (browser = await launch({ webmcp: host === "WebMCP" })));
    after(() => browser.close());

    async function start(t, example) {
      const server = await startServer(example, { AGENT_CALLS_PER_MINUTE: "10000" });
      t.after(server.stop);
      const page = await openPage(t, browser, server.url);
      const anyCall = connect(page);

      async function use(name, input, status = "ok") {
        const result = await anyCall(name, input);
        assert.equal(result.status, status, `${name}: ${result.text}`);
        return result;
      }
      /** Waits for a page whose path fits, and gives its context. */
      async function arrive(path) {
        await page.waitForURL(({ pathname }) => (path.test ? path.test(pathname) : pathname === path));
        return eventually(async () => {
          const { data } = await use("get_page_context");
          assert.equal(data.path, new URL(page.url()).pathname);
          return data;
        });
      }
      async function open(url) {
        await use("open_page", { url });
        return arrive(url.split("?")[0]);
      }
      async function openPageWith(tool) {
        const { pages } = (await use("get_page_context")).data;
        const { url, route } = pages.find(({ tools }) => tools.includes(tool));
        return open(url ?? route);
      }
      const read = async (query) => (await use("read_page", query && { query })).data.markdown;
      return { page, use, arrive, open, openPageWith, read };
    }

    test("the shop: read a policy, fill and correct the cart, sign in, order and sign out", async (t) => {
      const { page, use, arrive, open, openPageWith, read } = await start(t, "shop");
      const [, product] = /Kilim wool rug\]\((.*?)\)/.exec(await read("kilim"));
      await open(product);
      assert.match(await read("returns"), /returns within 30 days/);
      await use("add_to_cart", { quantity: 3 });
      await open("/?query=mug");
      await use("add_to_cart", { sku: "MUG-008" });

      await openPageWith("remove_from_cart");
      await use("remove_from_cart", { sku: "MUG-008" });
      assert.equal((await use("set_cart_quantity", { sku: "RUG-114", quantity: 1 })).data.total, "$249.00");

      await openPageWith("login");
      assert.deepEqual((await use("login", { email: EMAIL }, "awaiting_user")).visitor_fields, ["Password"]);
      await page.getByLabel("Password").fill(PASSWORD);
      await press(page, "Sign in");
      await page.getByRole("button", { name: "Sign out" }).waitFor();

      await openPageWith("place_order");
      const waiting = await use("place_order", { address: ORDER.address }, "awaiting_user");
      assert.match(waiting.text, /Only the visitor can fill in: Card number/);
      await page.getByLabel("Card number").fill(CARD);
      assert.doesNotMatch(await read(), /0566|Main Street/);
      assert.equal((await use("open_page", { url: "/cart" }, "failed")).reason, "unsent_work");
      await press(page, "Place order");
      await arrive(/^\/orders\//);
      assert.match(await read(), /Kilim wool rug.*\$249\.00/s);

      await openPageWith("view_order_history");
      assert.equal((await use("view_order_history")).data.orders[0].total, "$249.00");
      const { outcomes } = (await use("get_page_context")).data;
      assert.deepEqual([outcomes.at(-1).tool, outcomes.at(-1).status], ["place_order", "ok"]);

      await use("logout", {}, "awaiting_user");
      await press(page, "Sign out");
      await page.getByRole("button", { name: "Sign out" }).waitFor({ state: "detached" });
      await eventually(async () => {
        const { state, outcomes } = (await use("get_page_context")).data;
        assert.deepEqual([state.signed_in_as, outcomes.map(({ tool }) => tool)], [undefined, ["logout"]]);
      });
      assert.deepEqual(page.errors, []);
    });

    test("the bistro: look at the menu, reserve, and read the booking", async (t) => {
      const { page, use, arrive, open, openPageWith, read } = await start(t, "bistro");
      await open("/menu?vegetarian=true");
      assert.match(await read("creme"), /Crème/i);

      await openPageWith("reserve_table");
      const when = { date: inDays(20), time: "19:30" };
      assert.equal((await use("check_availability", when)).data.seats_left, 40);
      await use(
        "reserve_table",
        { ...when, name: "Test Guest", email: "g@example.com", guests: 4, seating: "terrace" },
        "awaiting_user",
      );
      await press(page, "Reserve a table");
      await arrive(/^\/bookings\//);
      assert.equal((await use("check_availability", when)).data.seats_left, 36);
      assert.match(await read("guests"), /^Guests: 4$/m);
      assert.equal((await use("get_page_context")).data.outcomes[0].status, "ok");
      assert.deepEqual(page.errors, []);
    });

    test("travel: find a flight, book it, change a meal, and go to the documents", async (t) => {
      const { page, use, arrive, open, openPageWith, read } = await start(t, "travel");
      const [offer] = (await use("search_flights", { from: "AMS", to: "MUC", outbound: inDays(30) })).data;
      await open(offer.url);
      const passenger = { name: "Ann Example", born: "1990-05-01", meal: "standard" };
      await use(
        "book_trip",
        { passengers: [passenger], contact: { email: "a@example.com" } },
        "awaiting_user",
      );
      await page.getByLabel("The names are as in the passports").check();
      await press(page, "Book these flights");
      const { path } = await arrive(/^\/bookings\//);

      const passengers = [{ row_number: 1, meal: "vegetarian" }];
      assert.deepEqual((await use("change_booking", { passengers }, "awaiting_user")).changed, [
        "passengers[0].meal",
      ]);
      await Promise.all([page.waitForEvent("load"), press(page, "Save changes")]);
      assert.equal((await arrive(path)).state.passengers[0].meal, "vegetarian");

      assert.equal((await openPageWith("add_document")).path, `${path}/documents`);
      assert.match(await read(), /^# .*documents/im);
      await use("open_page", { url: "/language/de" }, "invalid");
      assert.deepEqual(page.errors, []);
    });
  });
}

test("a client in the tab has open_page's result before the navigation starts", async (t) => {
  const [server, browser] = await Promise.all([startServer("bistro"), launch({ webmcp: false })]);
  t.after(() => Promise.all([browser.close(), server.stop()]));
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.$eval("[data-webmcp-page]", turnBridgeOn);
  await connectMcp(page);
  const order = await page.evaluate(async () => {
    const order = [];
    const started = new Promise((resolve) => {
      globalThis.navigation.addEventListener("navigate", (event) => {
        event.preventDefault();
        resolve(order.push("navigation"));
      });
    });
    await mcp.client.callTool({ name: "open_page", arguments: { url: "/menu" } });
    order.push("result");
    await started;
    return order;
  });
  assert.deepEqual(order, ["result", "navigation"]);
});
