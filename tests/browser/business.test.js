import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { axeViolations, call, launch, openPage, startServer } from "./support/index.js";
import { press } from "./support/shop.js";

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer("business_fixture"), launch()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

const notice = (page, text) => page.getByRole("status").getByText(text).waitFor();
const boxes = (page) => page.$$eval("[name=tickets]", (all) => all.map(({ value }) => value));

for (const javaScriptEnabled of [true, false]) {
  test(`a person ticks rows and presses a button, ${javaScriptEnabled ? "with" : "without"} script`, async (t) => {
    const page = await openPage(t, browser, `${server.url}/?page=2`, { javaScriptEnabled });
    assert.equal(await page.getByLabel("Reference (optional)").getAttribute("title"), "must look like AB123");
    await press(page, "Send");
    await page.getByRole("alert").waitFor();
    assert.deepEqual(await boxes(page), ["4", "5", "6"]);
    await page.getByLabel("Ticket 5").check();
    await press(page, "Send");
    await notice(page, "Send [5], then inbox.");
    await page.reload();
    assert.equal(await page.getByRole("status").count(), 0);
  });
}

for (const [pressed, action] of [["Send", "Send"], ["Save as draft", "Draft"]]) {
  test(`an agent's button is marked, and the visitor presses ${pressed}`, async (t) => {
    const page = await openPage(t, browser, server.url);
    await call(page, "answer", { tickets: [1], action: "draft" });
    assert.equal((await call(page, "answer", { tickets: [1, 3], action: "send" })).status, "awaiting_user");
    assert.deepEqual(await page.locator("button[data-webmcp-filled]").allTextContents(), ["Send"]);
    assert.match(await page.locator(".webmcp-notice").textContent(), /chose “Send”/);
    assert.deepEqual(await axeViolations(page), []);
    await press(page, pressed);
    await notice(page, `${action} [1, 3], then inbox.`);
  });
}

test("an agent turns the page, and can tick only the rows on it", async (t) => {
  const page = await openPage(t, browser, server.url);
  const unseen = await call(page, "answer", { tickets: [7], action: "send" });
  assert.deepEqual([unseen.status, unseen.errors[0].code], ["invalid", "choice"]);
  assert.equal((await call(page, "list", { page: 3 })).url, "/?page=3");
  await page.getByLabel("Ticket 7").waitFor();
  assert.equal((await call(page, "answer", { tickets: [7], action: "send" })).status, "awaiting_user");
});
