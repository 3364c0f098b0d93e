// A remote client prepares a form, and a person finishes it in the browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";

import { axeViolations, eventually, goInHistory, launch, openPage, startServer } from "./support/index.js";
import { ACCEPT, connectRemote, LEGACY, reservation, seatsLeft, signedInAs } from "./support/remote.js";

let bistro, browser;
before(async () => ([bistro, browser] = await Promise.all([startServer("bistro"), launch()])));
after(() => Promise.all([browser?.close(), bistro?.stop()]));

const button = (page, name) => page.getByRole("button", { name, exact: true });
const reserve = (page) => button(page, "Reserve a table").click();
const booked = (page) => page.waitForURL(/\/bookings\/[0-9a-f]{32}$/);

async function prepareReservation(t, changes) {
  const mcp = await connectRemote(t, `${bistro.url}/mcp`, { revision: LEGACY });
  const booking = { ...reservation(), ...changes };
  const { url } = await mcp.call("reserve_table", booking);
  return { mcp, booking, url, outcome: () => mcp.outcomeOf(url), seats: () => seatsLeft(mcp, booking) };
}

async function startTenants(t, env) {
  const server = await startServer("mcp_fixture", env);
  t.after(server.stop);
  const connect = (token, options) => connectRemote(t, `${server.url}/t/acme/mcp`, { token, ...options });
  return { server, connect, runs: async () => (await fetch(`${server.url}/runs`)).json() };
}

for (const javaScriptEnabled of [true, false]) {
  const mode = javaScriptEnabled ? "with script" : "without script";
  const open = (t, url, options) => openPage(t, browser, url, { javaScriptEnabled, ...options });

  test(`${mode}: the person checks the form, corrects it and books`, async (t) => {
    const notes = `</textarea><img src=x>\n"Nuts" & 🥜`;
    const { booking, url, outcome, seats } = await prepareReservation(t, { notes, extras: ["cake"] });
    const page = await open(t, url);
    await page.getByText("An assistant prepared this form.").waitFor();
    const value = (label) => page.getByLabel(label, { exact: true }).inputValue();
    assert.deepEqual([await value("Name"), await value("Date")], [booking.name, booking.date]);
    assert.equal(await page.locator("textarea").inputValue(), notes);
    assert.ok((await page.getByLabel("Terrace").isChecked()) && (await page.getByLabel("Cake").isChecked()));
    await page.reload();
    assert.deepEqual([(await outcome()).status, await seats()], ["awaiting_user", 40]);

    await page.getByLabel("Guests").fill("5");
    await reserve(page);
    await booked(page);
    const ended = await outcome();
    assert.deepEqual([ended.status, await seats()], ["ok", 35]);
    // The client is a guest, so it cannot be known to be the person who booked.
    assert.deepEqual([ended.url, ended.data], [undefined, undefined]);
    assert.deepEqual(page.errors, []);
  });

  test(`${mode}: a field error leaves the link good for one booking`, async (t) => {
    const { url, outcome, seats } = await prepareReservation(t);
    const page = await open(t, url);
    await page.getByLabel("Name", { exact: true }).fill(" A ");
    await reserve(page);
    await page.locator("[name=name][aria-invalid=true]").waitFor();
    assert.equal((await outcome()).status, "awaiting_user");

    await page.getByLabel("Name", { exact: true }).fill("Ada");
    await reserve(page);
    await booked(page);
    assert.deepEqual([(await outcome()).status, await seats()], ["ok", 36]);

    await page.goto(url);
    await page.getByRole("link", { name: "See the result" }).click();
    await booked(page);
    const stranger = await open(t, url);
    await stranger.getByText("submitted already").waitFor();
    assert.equal(await stranger.getByRole("link", { name: "See the result" }).count(), 0);
  });

  test(`${mode}: the person can still decline after a field error`, async (t) => {
    const { url, outcome, seats } = await prepareReservation(t);
    const page = await open(t, url);
    await page.getByLabel("Name", { exact: true }).fill(" A ");
    await reserve(page);
    await page.locator("[name=name][aria-invalid=true]").waitFor();
    await button(page, "Decline").click();
    await page.getByText("This was declined").waitFor();
    assert.deepEqual([(await outcome()).status, await seats()], ["cancelled", 40]);
  });

  test(`${mode}: declining closes the link, also for a tab that is still open`, async (t) => {
    const { url, outcome, seats } = await prepareReservation(t);
    const [page, other] = [await open(t, url), await open(t, url)];
    await button(page, "Decline").click();
    await page.getByText("This was declined").waitFor();
    await reserve(other);
    await other.getByText("This was declined").waitFor();
    assert.equal((await page.goto(url)).status(), 410);
    assert.deepEqual([(await outcome()).status, await seats()], ["cancelled", 40]);
  });

  test(`${mode}: a link works once, whether from another tab or after Back`, async (t) => {
    const { url, outcome, seats } = await prepareReservation(t);
    const [page, second, third] = [await open(t, url), await open(t, url), await open(t, url)];
    await reserve(page);
    await booked(page);

    await second.getByLabel("Guests").fill("2");
    await reserve(second);
    await button(third, "Decline").click();
    await goInHistory(page, -1);
    for (const tab of [page, second, third]) await tab.getByText("submitted already").waitFor();
    assert.deepEqual([(await outcome()).status, await seats()], ["ok", 36]);
  });

  test(`${mode}: a double click on a slow line books once and shows the booking`, async (t) => {
    const { url, outcome, seats } = await prepareReservation(t);
    const page = await open(t, url);
    const { x, y } = await button(page, "Reserve a table")
      .hover()
      .then(() => button(page, "Reserve a table").boundingBox());
    const session = await page.context().newCDPSession(page);
    await session.send("Network.enable");
    const line = { offline: false, latency: 1000, downloadThroughput: -1, uploadThroughput: -1 };
    await session.send("Network.emulateNetworkConditions", line);

    await page.mouse.click(x + 5, y + 5);
    // The server has finished by the second click, and its answer is still on the way.
    await eventually(async () => assert.equal((await outcome()).status, "ok"));
    await page.mouse.click(x + 5, y + 5);
    await page.getByText(/Your table is booked|submitted already/).waitFor();
    assert.equal(await seats(), 36);
  });

  test(`${mode}: an expired link does nothing, even if its form was open`, async (t) => {
    const { connect, runs } = await startTenants(t, { EXPIRES_MS: "4000" });
    const [mcp, page] = [await connect("ada"), await open(t, "about:blank")];
    const { url } = await mcp.call("pay", { invoice: 1 });
    await signedInAs("ada", url).prepare(page);
    assert.equal((await page.goto(url)).status(), 200);
    await eventually(async () => assert.match((await mcp.outcomeOf(url)).text, /expired/));

    await button(page, "Pay").click();
    await page.getByText("This link has expired, and nothing was done.").waitFor();
    assert.equal((await page.goto(url)).status(), 410);
    assert.deepEqual([(await mcp.outcomeOf(url)).status, await runs()], ["cancelled", []]);
  });

  test(`${mode}: the person types the card, and the client never sees it`, async (t) => {
    const { connect, runs } = await startTenants(t);
    let traffic = "";
    async function record(url, request) {
      const response = await fetch(url, request);
      traffic += await response.clone().text();
      return response;
    }
    const mcp = await connect("ada", { fetch: record, onElicit: () => ACCEPT });
    const schema = mcp.tools.find(({ name }) => name === "pay_by_card").inputSchema;
    assert.deepEqual(Object.keys(schema.properties), ["invoice"]);
    assert.equal((await mcp.call("pay_by_card", { invoice: 7, card: "1111" })).status, "invalid");

    const { url } = await mcp.call("pay_by_card", { invoice: 7 });
    const page = await open(t, url, signedInAs("ada", url));
    assert.equal(await page.locator("[aria-invalid=true]").count(), 0);
    await page.getByLabel("Card").fill("4242 4242");
    await button(page, "Pay by card").click();
    await page.getByText("Paid.").waitFor();
    assert.deepEqual([(await mcp.outcomeOf(url)).status, await runs()], ["ok", ["4242 4242 paid 7"]]);
    assert.match(traffic, /Paid\./);
    assert.doesNotMatch(traffic, /4242 4242/);
  });

  test(`${mode}: a link is only its own visitor's, on its own tenant`, async (t) => {
    const { connect, runs } = await startTenants(t);
    const [ada, bob] = [await connect("ada"), await connect("bob")];
    const { url } = await ada.call("pay", { invoice: 31337 });
    const page = await open(t, "about:blank");
    assert.equal((await page.goto(url)).status(), 401);
    await signedInAs("bob", url).prepare(page);
    assert.equal((await page.goto(url)).status(), 403);
    assert.equal(await page.getByLabel("Invoice").count(), 0);
    assert.equal((await bob.outcomeOf(url)).reason, "not_found");

    await signedInAs("ada", url).prepare(page);
    assert.equal((await page.goto(url.replace("/acme/", "/globex/"))).status(), 410);
    await page.goto(url);
    await signedInAs("bob", url).prepare(page);
    await Promise.all([page.waitForResponse("**/pay"), button(page, "Pay").click()]);
    assert.deepEqual([(await ada.outcomeOf(url)).status, await runs()], ["awaiting_user", []]);
  });
}

test("another site cannot frame the page, and nothing may cache it", async (t) => {
  const { url } = await prepareReservation(t);
  assert.equal((await fetch(url)).headers.get("cache-control"), "no-store");
  const frames = `<iframe src="${bistro.url}"></iframe><iframe src="${url}"></iframe>`;
  const site = createServer((_, response) => response.setHeader("content-type", "text/html").end(frames));
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close().closeAllConnections());
  const page = await openPage(t, browser, `http://127.0.0.1:${site.address().port}/`);
  const forms = page.mainFrame().childFrames().map((frame) => button(frame, "Reserve a table").count());
  assert.deepEqual(await Promise.all(forms), [1, 0]);
});

for (const width of [1280, 360]) {
  test(`its pages are accessible and fit in ${width} px`, async (t) => {
    const { url } = await prepareReservation(t);
    const page = await openPage(t, browser, url, { viewport: { width, height: 800 } });
    async function inspect() {
      assert.deepEqual(await axeViolations(page), []);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }
    await inspect();
    await button(page, "Decline").click();
    await page.getByText("This was declined").waitFor();
    await inspect();
  });
}
