import assert from "node:assert/strict";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import {
  axeViolations,
  call,
  callTool,
  eventually,
  expectTools,
  findTool,
  goInHistory,
  inDays,
  lastCall,
  launch,
  listTools,
  openPage,
  pageContext,
  root,
  startCall,
  startProxy,
  startServer,
} from "./support/index.js";

const HOME = ["search_menu", "check_availability", "reserve_table"];

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer("bistro"), launch()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

const open = (t, options) => openPage(t, browser, server.url, options);
const withoutBundle = { prepare: (page) => page.route("**/_webmcp/**/*.js", (route) => route.abort()) };
const reserveButton = (page) => page.getByRole("button", { name: "Reserve a table" });

let day = 0;
/** A valid reservation on a day that no other test uses. */
const reservation = () => ({
  name: "Test Guest",
  email: "guest@example.com",
  date: inDays(10 + ++day),
  time: "19:30",
  guests: 4,
  seating: "terrace",
  extras: ["cake", "flowers"],
});

async function seatsLeft({ date, time }) {
  const url = `${server.url}/availability?${new URLSearchParams({ date, time })}`;
  const response = await fetch(url, { headers: { accept: "application/json" } });
  return (await response.json()).structuredContent.data.seats_left;
}

async function fillByHand(page, { name, email, date, time, guests }) {
  const form = page.locator("#reserve_table");
  const texts = { Name: name, Email: email, Date: date, Time: time, Guests: String(guests) };
  for (const [label, text] of Object.entries(texts)) await form.getByLabel(label, { exact: true }).fill(text);
  for (const label of ["Terrace", "Cake", "Flowers"]) await form.getByLabel(label).check();
}

async function expectBooked(page, booking) {
  await page.waitForURL(/\/bookings\/[0-9a-f]{32}$/);
  assert.match(
    await page.locator(".booking").innerText(),
    /\d{4} at 19:30\s+Guests\s+4\s+Seating\s+Terrace\s+Extras\s+Cake, Flowers/,
  );
  assert.equal(await seatsLeft(booking), 36);
}

test("the home page offers exactly its tools, with the Rust schema and hints", async (t) => {
  const page = await open(t);
  await expectTools(page, HOME);
  const { tools } = await (await fetch(`${server.url}/?_webmcp=manifest`)).json();
  const live = await eventually(async () => {
    const live = await listTools(page);
    assert.ok(live.every((tool) => !tool.backendNodeId));
    return live;
  });
  assert.equal(live.length, 6);
  for (const { name, description, inputSchema, annotations } of tools) {
    const tool = live.find((candidate) => candidate.name === name);
    // The loader adds the first and the last day.
    const { date } = tool.inputSchema.properties;
    if (date) date.description = date.description.replace(/ From [\d-]{10} to [\d-]{10}\.$/, "");
    assert.deepEqual([tool.description, tool.inputSchema], [description, inputSchema]);
    assert.deepEqual(
      [!!tool.annotations.readOnly, !!tool.annotations.consequential],
      [annotations.readOnlyHint, name === "reserve_table"],
    );
  }
  assert.deepEqual(page.errors, []);
});

test("a search returns dishes and shows them, and the next starts afresh", async (t) => {
  const page = await open(t);
  await expectTools(page, HOME);
  const first = await call(page, "search_menu", { course: "Dessert", vegetarian: true, max_price: 12345.67 });
  assert.match(first.text, /^Found 3 dishes at up to €12345\.67\./);
  const shown = () => page.locator(".dishes li").count();
  assert.deepEqual([first.data.dishes.length, await shown()], [3, 3]);
  assert.match(await page.locator(".dishes").innerText(), new RegExp(first.data.dishes[0].name));
  assert.equal(new URL(page.url()).search, "?course=dessert&max_price=12345.67&vegetarian=true");

  await expectTools(page, ["search_menu"]);
  const second = await call(page, "search_menu", { query: "duck" });
  assert.deepEqual([second.data.dishes.map(({ name }) => name), await shown()], [["Duck confit"], 1]);
  assert.deepEqual(page.errors, []);
});

test("availability needs no form, and reads dates and times as agents write them", async (t) => {
  const page = await open(t);
  const date = new Date(inDays(5)).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
  const { data, text } = await call(page, "check_availability", { date, time: "7:30 pm" });
  assert.deepEqual(
    [data, text.split("\n")[0]],
    [{ seats_left: 40 }, `Seats free on ${inDays(5)} at 19:30: 40.`],
  );
  assert.equal(page.url(), `${server.url}/`);
});

test("in the afternoon, lunch has passed and dinner has not", async (t) => {
  // A time zone in which it is between 16:00 and 17:00. POSIX counts the hours westward.
  const ahead = 16 - new Date().getUTCHours();
  const afternoon = await startServer("bistro", { TZ: `LOCAL${-ahead}` });
  t.after(afternoon.stop);
  const page = await openPage(t, browser, afternoon.url);
  await expectTools(page, HOME);
  const date = new Date(Date.now() + ahead * 3_600_000).toISOString().slice(0, 10);
  const lunch = await call(page, "reserve_table", { ...reservation(), date, time: "13:00" });
  assert.equal(lunch.text, "Not submitted. time: has already passed today.");
  assert.equal((await call(page, "check_availability", { date, time: "13:00" })).status, "invalid");
  assert.equal((await call(page, "reserve_table", { ...reservation(), date })).status, "awaiting_user");
});

test("three bad fields are all named", async (t) => {
  const page = await open(t);
  await expectTools(page, HOME);
  const result = await callTool(page, "reserve_table", {
    ...reservation(),
    email: "no",
    date: "2001-01-01",
    guests: 13,
  });
  const { status, errors } = result.structuredContent;
  assert.deepEqual([status, result.isError], ["invalid", true]);
  assert.deepEqual(
    errors.map(({ field, code }) => [field, code]),
    [
      ["email", "email"],
      ["date", "range"],
      ["guests", "range"],
    ],
  );
  assert.equal(await page.getByLabel("Name", { exact: true }).inputValue(), "");
});

test("an agent fills the form, and one click books once although the request is sent twice", async (t) => {
  const page = await open(t);
  const booking = reservation();
  let sent = 0;
  await page.route("**/reserve", async (route) => {
    const responses = await Promise.all([route.fetch(), route.fetch()]);
    sent += responses.length;
    await route.fulfill({ response: responses[1] });
  });
  await expectTools(page, HOME);
  const { status } = await call(page, "reserve_table", { ...booking, time: "7:30 pm", seating: "Terrace" });
  assert.deepEqual([status, await seatsLeft(booking)], ["awaiting_user", 40]);
  assert.equal(await page.getByLabel("Time", { exact: true }).inputValue(), "19:30");
  assert.ok(await page.getByLabel("Terrace").isChecked());
  assert.doesNotMatch(JSON.stringify(await pageContext(page)), /Test Guest/);

  await reserveButton(page).click();
  await expectBooked(page, booking);
  assert.equal(sent, 2);
  await expectTools(page, ["check_availability"]);
  assert.match(
    JSON.stringify(await lastCall(page, "ok")),
    /reserve_table.*Booked a table for 4|Booked a table for 4.*reserve_table/,
  );
  const { route, state } = await pageContext(page);
  assert.deepEqual([route, state.name, state.extras], ["/bookings/{id}", booking.name, booking.extras]);
  assert.deepEqual(page.errors, []);
});

test("the home page loads two scripts of at most 12,000 bytes together, and its tools two more", async (t) => {
  const responses = [];
  const prepare = (page) =>
    page.on(
      "response",
      (response) => response.request().resourceType() === "script" && responses.push(response),
    );
  const page = await open(t, { prepare });
  const bundle = await page.$eval("script[type=module]", ({ src }) => src);
  const booking = reservation();
  await expectTools(page, HOME);
  await page.getByLabel("Notes").fill("By the window");
  const statuses = [
    await call(page, "check_availability", { date: booking.date, time: booking.time }),
    await call(page, "reserve_table", { ...booking, guests: 13 }),
    await call(page, "reserve_table", { ...booking, guests: 2 }),
    await call(page, "reserve_table", booking),
    await call(page, "get_page_context"),
  ].map(({ status }) => status);
  assert.deepEqual(statuses, ["ok", "invalid", "awaiting_user", "awaiting_user", "ok"]);
  await reserveButton(page).click();
  await expectBooked(page, booking);
  await lastCall(page, "ok");
  const nextBundle = await page.$eval("script[type=module]", ({ src }) => src);
  await page.goto(server.url);
  await expectTools(page, HOME);
  assert.equal((await call(page, "search_menu", { query: "duck" })).status, "ok");
  await lastCall(page, "ok");

  const scripts = [...new Set(responses.map((response) => response.url()))];
  const lazy = ["drafts.js", "call.js", "submission.js"].map((name) => new URL(name, scripts[1]).href);
  assert.deepEqual(scripts, [bundle, scripts[1], ...lazy, nextBundle]);
  assert.match(scripts[1], /\/runtime\.js$/);
  const [first, second] = await Promise.all(responses.slice(0, 2).map((response) => response.allHeaders()));
  assert.deepEqual([first["content-encoding"], second["content-encoding"]], ["gzip", "gzip"]);
  const bytes = +first["content-length"] + +second["content-length"];
  assert.ok(bytes <= 12_000, `${bytes} bytes`);
});

for (const javaScriptEnabled of [true, false]) {
  test(`a person books by hand ${javaScriptEnabled ? "with" : "without"} script, after an error`, async (t) => {
    const page = await open(t, { javaScriptEnabled });
    const booking = reservation();
    await fillByHand(page, { ...booking, name: "  A  " });
    const [response] = await Promise.all([page.waitForResponse("**/reserve"), reserveButton(page).click()]);
    assert.equal(response.status(), 422);
    await page.getByRole("link", { name: "Name: must be from 2 to 80 characters long" }).click();
    await page.keyboard.press("Control+A");
    await page.keyboard.type(booking.name);
    await reserveButton(page).click();
    await expectBooked(page, booking);
  });
}

test("a browser without WebMCP works as usual and logs nothing", async (t) => {
  const plain = await launch({ webmcp: false });
  const page = await openPage(t, plain, server.url);
  t.after(() => plain.close());
  assert.equal(await page.evaluate(() => "modelContext" in document), false);
  const booking = reservation();
  await fillByHand(page, booking);
  await reserveButton(page).click();
  await expectBooked(page, booking);
  assert.deepEqual(page.errors, []);
});

test("without the bundle, the browser's own form tools book and search", async (t) => {
  const page = await open(t, withoutBundle);
  const booking = reservation();
  const { result } = await startCall(page, "reserve_table", booking);
  await page.locator("#reserve_table:tool-form-active").waitFor();
  assert.equal(await seatsLeft(booking), 40);
  await reserveButton(page).click();
  await expectBooked(page, booking);
  const [outcome] = await result;
  assert.deepEqual([outcome.status, outcome.data], ["ok", undefined]);
  assert.match(outcome.text, /^Booked a table for 4/);

  await page.goto(server.url);
  const [found] = await callTool(page, "search_menu", { query: "duck", max_price: "12345.67" });
  assert.deepEqual([found.text, found.data.dishes.length], ["Found 1 dish at up to €12345.67.", 1]);
});

test("Chromium's schema of the form agrees with ours", async (t) => {
  const theirs = (await findTool(await open(t, withoutBundle), "reserve_table")).inputSchema;
  const { tools } = await (await fetch(`${server.url}/?_webmcp=manifest`)).json();
  const ours = tools.find(({ name }) => name === "reserve_table").inputSchema;
  const facts = ({ properties, required }) => ({
    required,
    fields: Object.entries(properties).map(([name, field]) => [
      name,
      field.enum ?? field.items?.enum,
      field.minimum,
      field.maximum,
    ]),
  });
  assert.deepEqual(facts(theirs), facts(ours));
  assert.match(theirs.properties.name.description, /2 to 80 characters/);
  assert.match(theirs.properties.seating.description, /^Where to sit\./);
});

test("the pages are accessible, blank and with errors", async (t) => {
  const page = await open(t);
  assert.deepEqual(await axeViolations(page), []);
  await page.locator("#reserve_table").evaluate((form) => (form.noValidate = true));
  await reserveButton(page).click();
  await page.locator(".webmcp-summary:focus").waitFor();
  assert.deepEqual(await axeViolations(page), []);
  await page.goto(`${server.url}/menu`);
  assert.deepEqual(await axeViolations(page), []);
});

test("the reservation takes at most 70 lines", async () => {
  const source = await readFile(join(root, "examples/bistro/src/reserve.rs"), "utf8");
  assert.ok(source.trimEnd().split("\n").length <= 70);
});

for (const javaScriptEnabled of [true, false]) {
  test(`${javaScriptEnabled ? "with" : "without"} script, going back past an error and a restart books once`, async (t) => {
    const folder = await mkdtemp(join(tmpdir(), "bistro-"));
    const env = { DATABASE: join(folder, "data.sqlite") };
    let own = await startServer("bistro", env);
    t.after(() => own.stop().then(() => rm(folder, { recursive: true })));
    const proxy = await startProxy(t, own.url);
    const page = await openPage(t, browser, proxy.url, { javaScriptEnabled });
    const booking = reservation();
    async function book() {
      await fillByHand(page, booking);
      await reserveButton(page).click();
      await page.waitForURL(/\/bookings\/[0-9a-f]{32}$/);
      return page.url();
    }
    await fillByHand(page, { ...booking, name: " A " });
    await reserveButton(page).click();
    await page.locator("[name=name][aria-invalid=true]").waitFor();
    const first = await book();

    await own.stop();
    own = await startServer("bistro", env);
    proxy.upstream = own.url;
    await goInHistory(page, -2);
    assert.equal(await book(), first);
  });
}
