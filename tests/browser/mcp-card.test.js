// A person answers a call on its card, in the official MCP Apps bridge.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { showCard } from "./support/chat.js";
import { axeViolations, eventually, launch, openPage, startServer } from "./support/index.js";
import { connectRemote, LEGACY, reservation, REVISIONS, seatsLeft } from "./support/remote.js";

let bistro, browser;
before(async () => ([bistro, browser] = await Promise.all([startServer("bistro"), launch()])));
after(() => Promise.all([browser?.close(), bistro?.stop()]));

const button = ({ card }, name) => card.getByRole("button", { name, exact: true });
const buttons = ({ card }) => card.getByRole("button").allTextContents();
const says = ({ card }, pattern) => eventually(async () => assert.match(await card.getByRole("status").innerText(), pattern));

async function prepare(t, changes, revision = LEGACY) {
  const mcp = await connectRemote(t, `${bistro.url}/mcp`, { revision, apps: true });
  const booking = { ...reservation(), ...changes };
  const result = await mcp.callTool("reserve_table", booking);
  const show = (options, shown = result) => showCard(t, browser, mcp, "reserve_table", shown, options);
  return { mcp, result, show, seats: () => seatsLeft(mcp, booking) };
}

async function preparePayment(t, tool, env) {
  const server = await startServer("mcp_fixture", env);
  t.after(server.stop);
  const mcp = await connectRemote(t, `${server.url}/t/acme/mcp`, { token: "ada", apps: true });
  const page = await showCard(t, browser, mcp, tool, await mcp.callTool(tool, { invoice: 7 }));
  return { page, runs: async () => (await fetch(`${server.url}/runs`)).json() };
}

for (const revision of REVISIONS) {
  test(`a double click books once, and the model is told, in ${revision}`, async (t) => {
    const { mcp, result, show, seats } = await prepare(t, {}, revision);
    const page = await show();
    assert.match(await page.card.locator("dl").innerText(), /Guests\s+4\s+Seating\s+Terrace/);
    assert.deepEqual(await buttons(page), ["Confirm", "Decline", "Open on the site"]);
    assert.equal(await seats(), 40);

    await button(page, "Confirm").dblclick();
    await says(page, /^Done\s+Booked a table for 4/);
    assert.equal(await seats(), 36);
    assert.equal(page.calls.filter((name) => name === "confirm_call").length, 1);
    const { context, opened } = await page.evaluate(() => ({ ...globalThis.chat, bridge: null }));
    assert.deepEqual([context[0].structuredContent.status, opened], ["ok", []]);
    assert.match((await mcp.outcomeOf(result.structuredContent.url)).text, /^Booked a table/);
    assert.deepEqual(page.errors, []);
  });
}

test("a reopened chat shows how the call ended, and offers no second try", async (t) => {
  const { show, seats } = await prepare(t);
  const first = await show();
  await button(first, "Confirm").click();
  await says(first, /^Done/);
  const reopened = await show();
  await says(reopened, /^Done\s+Booked/);
  assert.deepEqual([await buttons(reopened), await seats()], [["See the result"], 36]);
});

test("it can be declined by keyboard, and keeps the focus", async (t) => {
  const { show, seats } = await prepare(t);
  const page = await show();
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await says(page, /^Not done\s+The visitor declined/);
  assert.equal(await page.card.evaluate(() => document.activeElement.role), "status");
  assert.deepEqual([await buttons(page), await seats()], [[], 40]);
});

for (const theme of ["light", "dark"]) {
  test(`it fits a phone and passes axe, in ${theme}, with a visitor's text as text`, async (t) => {
    const name = `<img src=x onerror=alert(1)>${"W".repeat(50)}`;
    const page = await (await prepare(t, { name })).show({ theme, viewport: { width: 320, height: 700 } });
    assert.equal(await page.card.locator("dd").first().innerText(), name);
    await eventually(async () => {
      const sizes = await page.card.evaluate(() => {
        const { scrollWidth, scrollHeight } = document.documentElement;
        return [scrollWidth <= innerWidth, scrollHeight <= innerHeight];
      });
      assert.deepEqual(sizes, [true, true]);
    });
    const ground = await page.card.evaluate(() => getComputedStyle(document.body).backgroundColor);
    assert.equal(ground === "rgb(255, 255, 255)", theme === "light");
    assert.deepEqual(await axeViolations(page.card), []);
  });
}

test("in a host that drops _meta it offers the link, and follows what happens there", async (t) => {
  const { result, show } = await prepare(t);
  const page = await show({}, { ...result, _meta: undefined });
  assert.deepEqual(await buttons(page), ["Open on the site"]);
  await button(page, "Open on the site").click();
  const link = await (await page.waitForFunction(() => globalThis.chat.opened[0])).jsonValue();
  const site = await openPage(t, browser, link);
  await site.getByRole("button", { name: "Reserve a table" }).click();
  await says(page, /^Done/);
});

test("after a lost answer, confirming again books nothing more", async (t) => {
  const { mcp, show, seats } = await prepare(t);
  let isLost = true;
  const callTool = async (name, args) => {
    const result = await mcp.callTool(name, args);
    if (name === "confirm_call" && isLost) throw new Error(`Lost: ${(isLost = false)}`);
    return result;
  };
  const page = await show({ callTool });
  await button(page, "Confirm").click();
  await says(page, /^This may have been done/);
  await button(page, "Confirm").click();
  await says(page, /^Done/);
  assert.equal(await seats(), 36);
});

test("a call that failed has no buttons", async (t) => {
  const page = await (await prepare(t, { guests: 50 })).show();
  await says(page, /^Not done[^]+guests/);
  assert.deepEqual(await buttons(page), []);
});

test("an expired call does not run", async (t) => {
  const { page, runs } = await preparePayment(t, "pay", { EXPIRES_MS: "4000" });
  await sleep(4000);
  // On a slow machine the card has found that out by itself.
  await page.card.evaluate(() => document.querySelector(".primary")?.click());
  await says(page, /^Not done\s+The link has expired/);
  assert.deepEqual([await buttons(page), await runs()], [[], []]);
});

test("a card number is typed on the site, so there is only the link", async (t) => {
  const { page } = await preparePayment(t, "pay_by_card");
  await says(page, /Finish this on the site/);
  assert.deepEqual([await buttons(page), await page.card.locator("input").count()], [["Open on the site"], 0]);
});
