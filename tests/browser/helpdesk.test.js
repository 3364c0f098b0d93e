// The helpdesk example, by hand and through tools.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

import {
  axeViolations,
  call,
  eventually,
  lastCall,
  launch,
  openPage,
  outcome,
  pageContext,
  startServer,
} from "./support/index.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const follow = (page, name) => page.getByRole("link", { name }).click();
const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const assignee = (page) => page.locator("input[name=assignee]");
const saved = async (download) => readFile(await (await download).path(), "utf8");

/** Starts a helpdesk, and signs its admin in by hand on the way to `path`. */
async function signedIn(t, path, options) {
  const server = await startServer("helpdesk");
  t.after(server.stop);
  const page = await openPage(t, browser, `${server.url}/t/acme${path}`, options);
  page.setDefaultTimeout(15_000);
  await page.getByLabel("Email").fill("admin@example.com");
  await page.getByLabel("Password").fill("demo-password");
  await press(page, "Sign in");
  await page.waitForURL(`${server.url}/t/acme${path}`);
  return page;
}

for (const javaScriptEnabled of [true, false]) {
  test(`by hand, ${javaScriptEnabled ? "with" : "without"} script: open, discuss, close and export`, async (t) => {
    const page = await signedIn(t, "/tickets/new", { javaScriptEnabled });
    await page.getByLabel("Title").fill("=Screen flickers");
    const [serial, reason] = [page.getByLabel("Serial number"), page.getByLabel("Reason")];
    assert.deepEqual([await serial.isVisible(), await reason.isVisible()], [false, false]);
    await page.getByLabel("Category").selectOption("Hardware");
    await serial.fill("SC-1");
    await page.getByLabel("Category").selectOption("Software");
    await serial.waitFor({ state: "hidden" });
    await page.getByLabel("Vendor").selectOption("Adobe");
    await page.getByLabel("Product").selectOption("Photoshop");
    await page.getByLabel("Urgent").check();
    await reason.fill("The launch");
    await page.getByLabel("Seats").fill("3");
    await assignee(page).fill("Acme");
    if (javaScriptEnabled) {
      await page.getByRole("option", { name: "member@example.com" }).click();
    } else {
      await press(page, "Create ticket");
      await shows(page, ".webmcp-error", "Acme member");
      await assignee(page).fill("Acme member");
    }
    await press(page, "Create ticket");
    await shows(page, "#notice", "Ticket 4 is open.");
    const facts = await page.locator(".facts dd").allTextContents();
    assert.deepEqual(facts.slice(1), ["Acme member", "Software", "Adobe Photoshop", "The launch", "3"]);

    const comment = page.getByLabel("Comment");
    await page.getByLabel("Title").fill("Not saved yet");
    await comment.fill("Never mind");
    await press(page, "Save as draft");
    await press(page, "Discard draft");
    await shows(page, "#notice", "The draft is discarded.");
    assert.deepEqual([await comment.inputValue(), await page.locator(".comment").count()], ["", 0]);
    await comment.fill("Try another cable");
    await press(page, "Save as draft");
    await shows(page, ".comment", "Draft");
    assert.equal(await comment.inputValue(), "Try another cable");
    await press(page, "Send");
    await shows(page, "#notice", "The comment is sent.");
    assert.equal(await comment.inputValue(), "");
    assert.deepEqual(await page.locator(".comment .text").allTextContents(), ["Try another cable"]);
    // htmx replaces only the conversation.
    if (javaScriptEnabled) assert.equal(await page.getByLabel("Title").inputValue(), "Not saved yet");

    await follow(page, "Tickets");
    await page.getByLabel("Text").fill("screen");
    await assignee(page).fill("Acme member");
    await press(page, "Search");
    await shows(page, ".pages", "Tickets found: 1");
    await page.getByLabel("#4 =Screen flickers").check();
    await press(page, "Close the ticked tickets");
    await shows(page, "#notice", "Tickets closed: 1.");
    const download = page.waitForEvent("download");
    await follow(page, "Export CSV");
    assert.match(await saved(download), /^\ufeffid,title,.*\n4,'=Screen flickers,closed,.*\n$/);
    assert.deepEqual(
      page.errors.filter((error) => !error.includes("status of 422")),
      [],
    );
  });
}

test("an agent does a whole job through tools, and the visitor only confirms", async (t) => {
  const page = await signedIn(t, "/tickets");
  async function use(name, input, status = "ok") {
    const result = await call(page, name, input);
    assert.equal(result.status, status, `${name}: ${result.text}`);
    return result;
  }
  async function arrive(path) {
    await page.waitForURL(({ pathname }) => pathname === path);
    await eventually(async () => assert.equal((await pageContext(page)).path, path));
  }
  async function openPageWith(tool) {
    const { url } = (await pageContext(page)).pages.find(({ tools }) => tools.includes(tool));
    await use("open_page", { url });
    await arrive(url);
  }
  async function confirmed(name, input, button) {
    await use(name, input, "awaiting_user");
    await press(page, button);
  }

  await openPageWith("create_ticket");
  const draft = { title: "Dock is dead", category: "hardware", assignee: "Person 004" };
  const { errors } = await use("create_ticket", draft, "invalid");
  assert.deepEqual(
    errors.map(({ field, code }) => `${field} ${code}`),
    ["serial required", "assignee ambiguous"],
  );
  const whole = { ...draft, serial: "DK-7", assignee: 42, custom: { seats: 2 } };
  await use("create_ticket", whole, "awaiting_user");
  assert.equal(await assignee(page).inputValue(), "Person 0042");
  await press(page, "Create ticket");
  await arrive("/t/acme/tickets/4");
  assert.equal((await lastCall(page, "ok")).data.id, 4);

  await use("add_comment", { text: "A new one is on its way.", action: "send" }, "awaiting_user");
  await page.locator("button[data-webmcp-filled]").click();
  await shows(page, "#notice", "The comment is sent.");
  await confirmed("edit_ticket", { title: "Dock needs replacing", assignee: "Acme member" }, "Save");
  await shows(page, "h1", "Dock needs replacing");
  const { data: ticket } = await use("get_ticket");
  assert.equal(ticket.comments[0].text, "A new one is on its way.");
  assert.deepEqual(
    [ticket.assignee, ...ticket.facts.map(({ value }) => value)],
    ["Acme member", "Hardware", "DK-7", "2"],
  );

  await openPageWith("search_tickets");
  const { data: found } = await use("search_tickets", { query: "dock", assignee: 2 });
  assert.equal(found.total, 1);
  await confirmed("close_tickets", { tickets: [found.tickets[0].id] }, "Close the ticked tickets");
  await shows(page, "#notice", "Tickets closed: 1.");
  assert.match((await use("read_page")).data.markdown, /Tickets found: 1/);
  const download = page.waitForEvent("download");
  assert.match((await use("export_tickets", { status: "closed" })).text, /exported: 1/);
  assert.match(await saved(download), /4,Dock needs replacing,closed/);

  await openPageWith("start_invitation");
  await use("start_invitation", { email: "member@example.com", name: "New starter" }, "invalid");
  await use("start_invitation", { email: "new@example.com", name: "New starter" });
  await arrive("/t/acme/people/invite/1");
  await confirmed("finish_invitation", { role: "member" }, "Invite");
  await shows(page, ".item", "new@example.com");
});

test("an agent picks a vendor and its product in one call, and the products follow the visitor", async (t) => {
  const page = await signedIn(t, "/tickets/new");
  const ticket = { title: "Calls drop", category: "software", vendor: "Microsoft", product: "Teams" };
  assert.equal((await call(page, "create_ticket", ticket)).status, "awaiting_user");
  const product = page.getByLabel("Product");
  assert.equal(await product.inputValue(), "Teams");
  await page.getByLabel("Vendor").selectOption("Adobe");
  await eventually(async () => assert.equal(await product.inputValue(), ""));
  await product.selectOption("Acrobat");
  await press(page, "Create ticket");
  await shows(page, ".facts", "Adobe Acrobat");
});

test("an address that is taken is reported as the admin leaves the field", async (t) => {
  const page = await signedIn(t, "/people/invite");
  await page.getByLabel("Email").fill("member@example.com");
  await page.getByLabel("Name").focus();
  await shows(page, ".webmcp-error", "is a member or invited already");
  assert.equal(await page.locator(".webmcp-error").count(), 1);
  assert.deepEqual(await axeViolations(page), []);
  await page.getByLabel("Email").fill("new@example.com");
  await page.locator(".webmcp-error").waitFor({ state: "detached" });
});

for (const javaScriptEnabled of [true, false]) {
  test(`an MCP client prepares a ticket, and its member finishes it ${javaScriptEnabled ? "with" : "without"} script`, async (t) => {
    const page = await signedIn(t, "/tokens", { javaScriptEnabled });
    const endpoint = new URL(await page.locator(".secret").textContent());
    await page.getByLabel("Name").fill("Laptop");
    await press(page, "Create token");
    const headers = { authorization: `Bearer ${await page.locator("#token").textContent()}` };
    const client = new Client({ name: "tests", version: "1" });
    await client.connect(new StreamableHTTPClientTransport(endpoint, { requestInit: { headers } }));
    t.after(() => client.close());
    // From now on the client checks each result against its tool's output schema.
    await client.listTools();
    const use = async (name, input) => outcome(await client.callTool({ name, arguments: input }));

    const ticket = { title: "Calls drop", category: "software", vendor: "Microsoft", product: "Teams" };
    const { status, url } = await use("create_ticket", { ...ticket, assignee: 42, custom: { seats: 9 } });
    assert.equal(status, "awaiting_user");
    await page.goto(url);
    assert.equal(await assignee(page).inputValue(), "Person 0042");
    if (javaScriptEnabled) assert.deepEqual(await axeViolations(page), []);
    await page.getByLabel("Seats").fill("8");
    await press(page, "Create ticket");
    await shows(page, "h1", "Calls drop");
    const { data } = await use("get_ticket", { id: "4" });
    assert.deepEqual(
      [data.assignee, ...data.facts.map(({ value }) => value)],
      ["Person 0042", "Software", "Microsoft Teams", "8"],
    );

    await page.goto((await use("add_comment", { id: "4", text: "On it", action: "send" })).url);
    if (javaScriptEnabled) await pageContext(page);
    assert.equal(await page.locator("button[data-webmcp-filled]").textContent(), "Send");

    await page.goto((await use("close_tickets", { tickets: ["4"] })).url);
    await press(page, "Close the ticked tickets");
    await shows(page, "#notice", "Tickets closed: 1.");
    assert.equal(new URL(page.url()).search, "");

    await follow(page, "Assistants");
    await press(page, "Revoke");
    await shows(page, "#notice", "The token is revoked.");
    await assert.rejects(use("search_tickets", {}), { status: 401 });
  });
}

test("an edit from an older tab is held back, for a person and for an agent", async (t) => {
  const first = await signedIn(t, "/tickets/1");
  const second = await first.context().newPage();
  await second.goto(first.url());
  await second.getByLabel("Title").fill("Tray is bent");

  await first.getByLabel("Title").fill("Roller is worn");
  await press(first, "Save");
  await shows(first, "h1", "Roller is worn");
  assert.equal((await call(first, "edit_ticket", { status: "closed" })).status, "awaiting_user");

  await press(second, "Save");
  await shows(second, ".webmcp-saved", "Roller is worn");
  assert.equal(await second.getByLabel("Title").inputValue(), "Tray is bent");
  assert.deepEqual(await axeViolations(second), []);
  await press(second, "Save");
  await shows(second, "h1", "Tray is bent");

  await press(first, "Save");
  assert.equal((await lastCall(first, "invalid")).errors[0].code, "conflict");
  await shows(first, ".webmcp-newer", "Tray is bent");
});

test("a ticket that a colleague has closed stays closed when an agent repeats its change", async (t) => {
  const page = await signedIn(t, "/tickets/2");
  await call(page, "edit_ticket", { title: "Screen is dark" });
  const colleague = await page.context().newPage();
  await colleague.goto(page.url());
  await call(colleague, "edit_ticket", { status: "closed" });
  await press(colleague, "Save");
  await lastCall(colleague, "ok");

  await press(page, "Save");
  await lastCall(page, "invalid");
  assert.equal((await call(page, "edit_ticket", { title: "Screen is dark" })).status, "awaiting_user");
  await press(page, "Save");
  await shows(page, "h1", "Screen is dark");
  await page.reload();
  assert.equal(await page.locator("[name=status]:checked, [name=status] :checked").getAttribute("value"), "closed");
});

test("the pager keeps its words whole on a phone", async (t) => {
  const page = await signedIn(t, "/tickets", { viewport: { width: 390, height: 800 } });
  for (let number = 0; number < 30; number++) {
    await page.request.post(`${page.url()}/new`, { data: { title: `Cable ${number}`, category: "other" } });
  }
  await page.goto(`${page.url()}?page=2`);
  const lines = await page.$$eval(".pages > *", (parts) =>
    parts.map((part) => Math.round(part.offsetHeight / parseFloat(getComputedStyle(part).lineHeight))),
  );
  assert.deepEqual(lines, [1, 1, 1]);
});

test("each page passes axe and fits a phone", async (t) => {
  const page = await signedIn(t, "/tickets", { viewport: { width: 360, height: 740 } });
  async function check(heading) {
    await shows(page, "h1", heading);
    await page.waitForLoadState();
    assert.deepEqual(await axeViolations(page), [], heading);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), heading);
  }

  await check("Tickets");
  await follow(page, "New ticket");
  await page.getByLabel("Category").selectOption("Software");
  await page.getByLabel("Urgent").check();
  await assignee(page).fill("Person");
  await page.getByRole("option", { name: "Person 0003" }).waitFor();
  await check("New ticket");
  await page.goto(new URL("1", page.url()).href);
  await check("printer");
  await page.goto(new URL("99", page.url()).href);
  await check("Not found");

  await follow(page, "Assistants");
  await check("Assistants");
  await page.getByLabel("Name").fill("Laptop");
  await press(page, "Create token");
  await page.locator("#token").waitFor();
  await check("Assistants");

  await follow(page, "Invite");
  await page.getByLabel("Email").fill("new@example.com");
  await page.getByLabel("Name").fill("New starter");
  await press(page, "Continue");
  await check("Choose a role");
  await page.getByLabel("new@example.com as member").check();
  await press(page, "Invite");
  await check("Invite someone");
  const link = await page.locator(".secret").textContent();
  await press(page, "Sign out");
  await check("Sign in");
  await page.goto(link);
  await check("Accept the invitation");
});
