// What the examples' forms hold after Back, and after another form has been sent.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { axeViolations, call, draftsReady, drive, eventually, inDays, launch, openPage } from "./support/index.js";
import { pageContext, startServer } from "./support/index.js";
import { CARD, EMAIL, ORDER, PASSWORD, follow, press } from "./support/shop.js";
import { PEOPLE, bookThree, removeButton, rowsReady } from "./support/travel.js";

const [, BO, CY] = PEOPLE;
const MAIN = "document.querySelector('main')";

const see = (page, text) => page.getByText(text).first().waitFor();
const control = (name) => `document.querySelector('[name="${name}"]')`;
const values = (selector) => `[...document.querySelectorAll('${selector}')].map(({ value }) => value)`;
const hasText = (text) => `document.body.innerText.includes(${JSON.stringify(text)})`;
const submit = (form) => `document.querySelector('#${form} [type=submit]:not([hidden],[name^=_])').click()`;

/** Goes back, and returns once the page has loaded. With `uncached`, the server has to render it again. */
async function back(page, path, { steps = 1, uncached = false } = {}) {
  const tab = await drive(page);
  if (uncached) await tab.session.send("Network.clearBrowserCache");
  await tab.run(`${MAIN}.isLeft = true`);
  await tab.run(`history.go(${-steps})`);
  await tab.expect(`[location.pathname, document.readyState, ${MAIN}.isLeft]`, [path, "complete", null]);
  return tab;
}

for (const bfcache of [false, true]) {
  describe(`${bfcache ? "with" : "without"} the back/forward cache`, () => {
    let browser;
    before(async () => (browser = await launch({ bfcache })));
    after(() => browser.close());

    async function start(t, name) {
      const server = await startServer(name);
      t.after(server.stop);
      return server;
    }

    async function signIn(t, url, options) {
      const page = await openPage(t, browser, url, options);
      await page.getByLabel("Email").fill("admin@example.com");
      await page.getByLabel("Password").fill("demo-password");
      await press(page, "Sign in");
      await page.waitForURL(url);
      return page;
    }

    async function saveTitle(page, title) {
      await page.getByLabel("Title").fill(title);
      await press(page, "Save");
      await page.getByRole("heading", { name: title }).waitFor();
    }

    test("rows that were added and removed come back with their edits", async (t) => {
      const url = await bookThree(await start(t, "travel"));
      const page = await openPage(t, browser, url);
      await rowsReady(page);
      await draftsReady(page);
      await removeButton(page, 0).click();
      await page.getByLabel("Full name").first().fill("Bo Renamed");
      for (const name of ["Di Example", "Ed Example"]) {
        await press(page, "Add Passenger");
        await page.keyboard.type(name);
        await page.locator("[name$='.born']").last().fill("2000-01-01");
      }
      await page.getByRole("link", { name: "Travel documents" }).click();
      await see(page, "No documents yet.");

      const tab = await back(page, new URL(url).pathname);
      const expectRows = async () => {
        await tab.expect(values('[name$="].name"]'), ["Bo Renamed", CY.name, "Di Example", "Ed Example"]);
        await tab.expect(values('[name$="].born"]'), [BO.born, CY.born, "2000-01-01", "2000-01-01"]);
        await tab.expect(values('[name$="].meal"]'), [BO.meal, CY.meal, "", ""]);
      };
      await expectRows();
      await tab.run(submit("change_booking"));
      await tab.expect(hasText("The booking is changed."), true);
      await expectRows();
    });

    test("a comment that is half typed outlasts saving the ticket, also after an error", async (t) => {
      const page = await signIn(t, `${(await start(t, "helpdesk")).url}/t/acme/tickets/1`);
      const expectComment = (text) =>
        eventually(async () => assert.equal(await page.getByLabel("Comment").inputValue(), text));
      await page.getByLabel("Comment").fill("Have you tried");
      await draftsReady(page);
      await page.locator("input[name=assignee]").fill("No such person");
      await press(page, "Save");
      await page.locator(".webmcp-summary").waitFor();
      await expectComment("Have you tried");
      await page.locator("input[name=assignee]").fill("");
      await saveTitle(page, "Renamed");
      await expectComment("Have you tried");

      await press(page, "Send");
      await see(page, "The comment is sent.");
      await saveTitle(page, "Renamed again");
      await draftsReady(page);
      await pageContext(page);
      await expectComment("");
      assert.equal(await page.locator(".webmcp-restored").count(), 0);
    });

    test("a call that was left waits again after Back, and its outcome is the booking", async (t) => {
      const page = await openPage(t, browser, (await start(t, "bistro")).url);
      const booking = { name: "Ada", email: "ada@example.com", date: inDays(9), time: "19:30", guests: 2 };
      assert.equal((await call(page, "reserve_table", { ...booking, seating: "terrace" })).status, "awaiting_user");
      await draftsReady(page);
      await follow(page, "/menu");
      await see(page, "Found 12 dishes.");
      const statuses = async () => (await pageContext(page)).outcomes.map(({ status }) => status);
      assert.deepEqual(await statuses(), ["cancelled"]);

      const tab = await back(page, "/");
      await tab.expect("reserve_table.dataset.webmcpState", "awaiting");
      await tab.run(submit("reserve_table"));
      await tab.expect(hasText("Your table is booked"), true);
      assert.deepEqual(await statuses(), ["ok"]);
    });

    for (const javaScriptEnabled of [true, false]) {
      describe(javaScriptEnabled ? "with script" : "without script", () => {
        const options = { javaScriptEnabled };

        test("closing tickets and going Back ticks no others", async (t) => {
          const page = await signIn(t, `${(await start(t, "helpdesk")).url}/t/acme/tickets`, options);
          const box = page.locator("[name=tickets]").first();
          const closed = await box.getAttribute("value");
          await box.check();
          await press(page, "Close the ticked tickets");
          await see(page, "Tickets closed: 1.");
          const tab = await back(page, "/t/acme/tickets");
          const ticked = await tab.run(values("[name=tickets]:checked"));
          assert.deepEqual(ticked.filter((id) => id !== closed), []);
        });

        test("Save, Back and Save does not undo a colleague's save", async (t) => {
          const url = `${(await start(t, "helpdesk")).url}/t/acme/tickets/1`;
          const [page, colleague] = [await signIn(t, url, options), await signIn(t, url)];
          await saveTitle(page, "Mine");
          await colleague.reload();
          await saveTitle(colleague, "Theirs");
          const tab = await back(page, "/t/acme/tickets/1");
          await tab.run(`${MAIN}.isLeft = true; ${submit("edit_ticket")}`);
          await tab.expect(`[document.readyState, ${MAIN}.isLeft]`, ["complete", null]);
          await colleague.goto(url);
          assert.match(await colleague.locator("h1").innerText(), /Theirs/);
        });

        for (const path of ["/t/acme/tickets/new", "/t/acme/tickets/1"]) {
          test(`typing survives Back to ${path}, which is rendered again`, async (t) => {
            const page = await signIn(t, (await start(t, "helpdesk")).url + path, options);
            await page.getByLabel("Title").fill("Half a thought");
            await page.getByRole("link", { name: "Tickets" }).click();
            await see(page, "Tickets found");
            const tab = await back(page, path, { uncached: true });
            await tab.expect(`${control("title")}.value`, "Half a thought");
          });
        }

        test("the card number is gone after ordering, signing out and going Back", async (t) => {
          const { url } = await start(t, "shop");
          const page = await openPage(t, browser, `${url}/account`, options);
          await page.getByLabel("Email").fill(EMAIL);
          await page.getByLabel("Password").fill(PASSWORD);
          await press(page, "Sign in");
          await see(page, "Signed in as");
          await page.goto(url);
          await page.locator("[data-sku=MUG-008] button").click();
          await page.locator("#cart-count .count").waitFor();
          await page.goto(`${url}/checkout`);
          const { country, ...lines } = ORDER.address;
          for (const [name, value] of Object.entries(lines)) await page.fill(`[name="address.${name}"]`, value);
          await page.getByLabel("Country").selectOption(country);
          const card = page.getByLabel("Card number");
          await card.fill(CARD);
          assert.equal(await card.getAttribute("autocomplete"), javaScriptEnabled ? "cc-number" : "off");
          assert.equal(await page.getByLabel("Street").getAttribute("autocomplete"), "shipping address-line1");
          await press(page, "Place order");
          await see(page, "Thank you for your order");
          assert.doesNotMatch(await page.evaluate(() => JSON.stringify(sessionStorage)), /5556/);
          await follow(page, "/account");
          await press(page, "Sign out");
          await see(page, "Demo account");

          const tab = await back(page, "/checkout", { steps: 3 });
          assert.doesNotMatch(`${await tab.run(values("input"))}`, /5556/);
          await tab.expect("/Main Street/.test(JSON.stringify(sessionStorage))", false);
        });
      });
    }

    // From the back/forward cache, a page without script is exactly as it was left.
    if (bfcache) return;

    test("without script, the search form matches the dishes beneath it", async (t) => {
      const { url } = await start(t, "bistro");
      const page = await openPage(t, browser, `${url}/menu`, { javaScriptEnabled: false });
      await page.getByLabel("Course").selectOption("Dessert");
      await press(page, "Search");
      await page.waitForURL(/dessert/);
      const tab = await back(page, "/menu");
      assert.deepEqual(await tab.run(`[${hasText("Found 12 dishes.")}, ${control("course")}.value]`), [true, ""]);
    });

    /** Types a title and leaves. A colleague saves another, and Back renders the ticket again. */
    async function overtaken(t) {
      const url = `${(await start(t, "helpdesk")).url}/t/acme/tickets/1`;
      const [page, colleague] = [await signIn(t, url), await signIn(t, url)];
      await page.getByLabel("Title").fill("Mine");
      await draftsReady(page);
      await page.getByRole("link", { name: "Tickets" }).click();
      await see(page, "Tickets found");
      await saveTitle(colleague, "Theirs");
      await back(page, "/t/acme/tickets/1", { uncached: true });
      await see(page, "this form still shows your earlier entries");
      assert.equal(await page.getByLabel("Title").inputValue(), "Mine");
      return page;
    }

    test("typing comes back with the version that it was typed against", async (t) => {
      const page = await overtaken(t);
      assert.deepEqual(await axeViolations(page), []);
      await press(page, "Save");
      await page.locator(".webmcp-summary").waitFor();
      assert.match(await page.locator("h1").innerText(), /Theirs/);
    });

    test("typing that has come back can be discarded for the newer record", async (t) => {
      const page = await overtaken(t);
      await press(page, "Discard them");
      assert.equal(await page.getByLabel("Title").inputValue(), "Theirs");
      await saveTitle(page, "Ours");
    });
  });
}
