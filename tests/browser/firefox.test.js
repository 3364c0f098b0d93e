// The examples in a browser without WebMCP. row-editing.test.js has its rows.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { connectMcp, eventually, inDays, launchFirefox, openPage, outcome } from "./support/index.js";
import { draftsReady, startServer, without } from "./support/index.js";
import { CARD, EMAIL, ORDER, PASSWORD, TOOLS, follow, press } from "./support/shop.js";
import { PEOPLE, bookThree, passengers, removeButton, rowsReady } from "./support/travel.js";

const skip = without("firefox");
const sites = {};
before(async () => {
  for (const name of ["bistro", "shop", "travel"]) sites[name] = await startServer(name);
});
after(() => Promise.all(Object.values(sites).map((site) => site.stop())));

function useFirefox(preferences) {
  let browser;
  before(async () => (browser = await launchFirefox(preferences)));
  after(() => browser.close());
  return (t, url, options) => openPage(t, browser, url, options);
}

const see = (page, text) => page.getByText(text).first().waitFor();

async function fill(scope, values) {
  for (const [name, value] of Object.entries(values)) await scope.locator(`[name="${name}"]`).fill(value);
}

let day = 0;
async function fillReservation(page, name) {
  const slot = { date: inDays(10 + ++day), time: "19:30" };
  await fill(page.locator("#reserve_table"), { name, email: "guest@example.com", guests: "4", ...slot });
  await page.getByLabel("Terrace").check();
  return async () => {
    const url = `${sites.bistro.url}/availability?${new URLSearchParams(slot)}`;
    const response = await fetch(url, { headers: { accept: "application/json" } });
    return 40 - (await response.json()).structuredContent.data.seats_left;
  };
}

for (const script of [true, false]) {
  describe(`by hand, ${script ? "with" : "without"} script`, { skip }, () => {
    const visit = useFirefox();
    // The driver cannot work while Firefox has script turned off, so the pages get empty scripts.
    const emptyScripts = (page) =>
      page.route("**/*.js", (route) => route.fulfill({ contentType: "text/javascript" }));
    const open = (t, url) => visit(t, url, { prepare: script ? undefined : emptyScripts });

    test("a table is booked after an error", async (t) => {
      const page = await open(t, sites.bistro.url);
      assert.equal(await page.evaluate(() => "webmcp" in globalThis), script);
      const seatsTaken = await fillReservation(page, " A ");
      await press(page, "Reserve a table");
      await see(page, "Name: must be from 2 to 80 characters long");
      await page.getByLabel("Name", { exact: true }).fill("Test Guest");
      await press(page, "Reserve a table");
      await see(page, "Your table is booked");
      assert.equal(await seatsTaken(), 4);
      assert.deepEqual(page.errors, []);
    });

    test("a flight is found, booked with its total, and gets a document", async (t) => {
      const page = await open(t, sites.travel.url);
      await page.getByLabel("From").selectOption("AMS");
      await page.getByLabel("To", { exact: true }).selectOption("MUC");
      await page.getByLabel("Outbound").fill(inDays(30));
      await press(page, "Search flights");
      await page.getByRole("link", { name: "Select" }).first().click();
      await see(page, "Your flights");
      if (script) await rowsReady(page);
      await press(page, "Add Passenger");
      await removeButton(page, 1).waitFor();
      for (const [index, { name, born }] of PEOPLE.slice(0, 2).entries()) {
        await fill(page, { [`passengers[${index}].name`]: name, [`passengers[${index}].born`]: born });
      }
      await page.getByLabel("Email").fill("a@example.com");
      await page.getByLabel("Business").check();
      await page.getByLabel("The names are as in the passports").check();
      const total = `€${(await page.textContent(".price b")).slice(1) * 4}`;
      await press(page, "Book these flights");
      await see(page, "to pay at the airport");
      assert.equal(await page.textContent(".price b"), total);

      await page.getByRole("link", { name: "Travel documents" }).click();
      await page.getByLabel("Passenger").selectOption(PEOPLE[1].name);
      const scan = { name: "visa.pdf", mimeType: "application/pdf", buffer: Buffer.from("%PDF") };
      await page.getByLabel("Passport or visa").setInputFiles(scan);
      await press(page, "Upload");
      await see(page, `${PEOPLE[1].name}: visa.pdf`);
      assert.deepEqual(page.errors, []);
    });

    test("a reload restores typing only beside the version that it was typed against", async (t) => {
      const url = await bookThree(sites.travel);
      const [page, other] = [await open(t, url), await open(t, url)];
      const name = page.getByLabel("Full name").first();
      await name.fill("Mine");
      await other.getByLabel("Full name").first().fill("Theirs");
      await press(other, "Save changes");
      await see(other, "The booking is changed.");
      await Promise.all([page.waitForEvent("load"), page.evaluate(() => void setTimeout(() => location.reload()))]);
      assert.equal(await name.inputValue(), "Theirs");

      await name.fill("Ours");
      await Promise.all([page.waitForEvent("load"), page.evaluate(() => void setTimeout(() => location.reload()))]);
      assert.equal(await name.inputValue(), "Ours");
    });

    test("a member signs in, changes the cart, orders and signs out", async (t) => {
      const page = await open(t, `${sites.shop.url}/account`);
      await fill(page, { email: EMAIL, password: PASSWORD });
      await press(page, "Sign in");
      await see(page, "Signed in as");
      await follow(page, "/");
      await page.locator("[data-sku=MUG-008] button").click();
      await page.locator("#cart-count .count").waitFor();
      await page.goto(`${sites.shop.url}/cart`);
      await fill(page, { quantity: "2" });
      await press(page, "Update");
      await see(page, "$37.00");

      await follow(page, "/checkout");
      const { country, ...lines } = ORDER.address;
      for (const [name, value] of Object.entries(lines)) await page.fill(`[name="address.${name}"]`, value);
      await page.getByLabel("Country").selectOption(country);
      await page.getByLabel("Card number").fill(CARD);
      await press(page, "Place order");
      await see(page, "Thank you for your order");
      await see(page, "2 × Speckled mug");
      await follow(page, "/account");
      await press(page, "Sign out");
      await see(page, "Demo account");
      assert.deepEqual(page.errors, []);
    });
  });
}

const CACHES = { with: {}, without: { "browser.sessionhistory.max_total_viewers": 0 } };

for (const [cache, preferences] of Object.entries(CACHES)) {
  describe(`Back, ${cache} the back/forward cache`, { skip }, () => {
    const open = useFirefox(preferences);
    // The driver never learns that a cached page has come back, so its own waiting would not end.
    async function backTo(page, text) {
      await page.evaluate(() => void setTimeout(() => history.back()));
      await eventually(async () =>
        assert.ok((await page.evaluate(() => document.body.innerText)).includes(text)),
      );
    }
    const submit = (page, form) =>
      page.evaluate((form) => document.querySelector(`${form} [type=submit]:not([hidden])`).click(), form);

    test("the same reservation is not booked twice", async (t) => {
      const page = await open(t, sites.bistro.url);
      const seatsTaken = await fillReservation(page, "Test Guest");
      await press(page, "Reserve a table");
      await see(page, "Your table is booked");
      await backTo(page, "Slow cooking");
      await submit(page, "#reserve_table");
      await see(page, "Your table is booked");
      assert.equal(await seatsTaken(), 4);
    });

    test("the search form matches the dishes beneath it", async (t) => {
      const page = await open(t, `${sites.bistro.url}/menu`);
      await page.getByLabel("Vegetarian").check();
      await press(page, "Search");
      await see(page, "Found 7 dishes.");
      await backTo(page, "Found 12 dishes.");
      await eventually(async () =>
        assert.equal(await page.evaluate(() => document.querySelector("[name=vegetarian]").checked), false),
      );
    });

    test("each passenger keeps their own values", async (t) => {
      const page = await open(t, await bookThree(sites.travel));
      await rowsReady(page);
      await draftsReady(page);
      await removeButton(page, 0).click();
      await page.getByRole("link", { name: "Travel documents" }).click();
      await see(page, "No documents yet.");
      await backTo(page, "Save changes");
      await eventually(async () =>
        assert.equal(await page.evaluate(() => document.querySelectorAll("[data-webmcp-row]").length), 2),
      );
      await submit(page, "#change_booking");
      await see(page, "The booking is changed.");
      assert.deepEqual(await passengers(page), PEOPLE.slice(1));
    });
  });
}

describe("over the bridge", { skip }, () => {
  const open = useFirefox();

  test("an MCP client shops, and prepares an order that the visitor places", async (t) => {
    const page = await open(t, sites.shop.url);
    assert.equal(await page.evaluate(() => "modelContext" in document), false);
    const mcp = await connectMcp(page);
    const use = async (name, input) => outcome(await mcp.callTool(name, input));
    const listed = (tools) =>
      eventually(async () =>
        assert.deepEqual(
          await mcp.toolNames(),
          [...tools, "get_page_context", "open_page", "read_page"].sort(),
        ),
      );

    await listed(TOOLS.home);
    assert.equal((await use("search_products", { query: "vase" })).data.products.length, 1);
    assert.equal((await use("add_to_cart", { sku: "VAS-310", quantity: 0 })).status, "invalid");
    assert.equal((await use("add_to_cart", { sku: "VAS-310", quantity: 2 })).data.total, "$84.00");
    await follow(page, "/cart");
    await listed(TOOLS.filledCart);
    await follow(page, "/checkout");
    await listed(TOOLS.checkout);
    assert.equal((await use("place_order", ORDER)).status, "awaiting_user");
    assert.equal(await page.getByLabel("Street").inputValue(), ORDER.address.street);
    await page.getByLabel("Card number").fill(CARD);
    await press(page, "Place order");
    await see(page, "Thank you for your order");
    await see(page, "2 × Stoneware vase");
    assert.deepEqual(page.errors, []);
  });
});
