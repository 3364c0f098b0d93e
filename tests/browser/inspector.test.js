// The inspector, on a router that is nested beneath a parameter, behind a token and under a strict CSP.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { axeViolations, launch, openPage, startServer, toolNames, without } from "./support/index.js";

const HOSTILE = `</pre></template>'"><img src=x onerror="window.pwned=1">-->`;
const WATER = "water_the_plants_in_every_room_of_the_house";

let server, browser;
before(async () => ([server, browser] = await Promise.all([startServer("inspected"), launch()])));
after(() => Promise.all([browser.close(), server.stop()]));

const inspector = (hash = "") => `${server.url}/t/acme/_webmcp/${hash}`;

/** The writes since the last look. */
const writes = async () => (await fetch(`${server.url}/log`)).json();

async function openTool(t, name, options) {
  const page = await openPage(t, browser, inspector(), options);
  await page.getByRole("navigation").getByRole("link", { name }).first().click();
  await page.getByText(/offers it in your session|straight to the tool's route/).waitFor();
  return page;
}

const editor = (page) => page.getByRole("textbox", { name: "Arguments" });
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const edit = async (page, changes) =>
  editor(page).fill(JSON.stringify({ ...JSON.parse(await editor(page).inputValue()), ...changes }));

async function result(page) {
  const whole = JSON.parse(await page.locator(".result details pre").textContent());
  assert.equal(await page.locator(".said").textContent(), whole.content[0].text);
  return { ...whole.structuredContent, text: whole.content[0].text };
}

test("it is off unless asked for", async () => {
  assert.equal((await fetch(`${server.url}/off/acme`)).status, 200);
  for (const path of ["/off/acme/_webmcp/", "/off/acme/_webmcp/main.js", "/_webmcp/"]) {
    assert.equal((await fetch(server.url + path)).status, 404, path);
  }
  assert.equal((await fetch(`${server.url}/t/acme/_webmcp`)).url, inspector());
});

test("the overview lists the routes and each kind of problem", async (t) => {
  const page = await openPage(t, browser, inspector());
  const problems = await page.locator(".problems li").allTextContents();
  const expected = [
    /^never mountedforgotten: inspected::Forgotten has no route/,
    /^adviceclose: the field action has no description/,
    new RegExp(`^on no page${WATER}: `),
    new RegExp(`^advice${WATER}: its name has 43 characters; Chrome advises at most 30`),
  ];
  assert.equal(problems.length, expected.length, problems.join("\n"));
  expected.forEach((pattern, index) => assert.match(problems[index], pattern));
  assert.deepEqual(await page.locator("td:first-child").allTextContents(), ["/", "/tickets/{id}"]);
  assert.match(await page.locator("tbody tr").first().textContent(), /echo.*book.*5 of 32/);
  assert.deepEqual(page.errors, []);
});

test("it says whether the browser has WebMCP, and works without", async (t) => {
  const verdict = (page) => page.getByRole("region", { name: "This browser" }).textContent();
  assert.match(await verdict(await openPage(t, browser, inspector())), /has WebMCP/);

  const forbid = (page) =>
    page.route(inspector(), async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, headers: { ...response.headers(), "permissions-policy": "tools=()" } });
    });
  assert.match(
    await verdict(await openPage(t, browser, inspector(), { prepare: forbid })),
    /Permissions-Policy/,
  );

  const plain = await launch({ webmcp: false, args: ["--host-resolver-rules=MAP site.test 127.0.0.1"] });
  const insecure = await openPage(t, plain, inspector().replace("127.0.0.1", "site.test"));
  const other = await openPage(t, plain, inspector(), { userAgent: "Mozilla/5.0 Firefox/150.0" });
  const page = await openPage(t, plain, inspector());
  t.after(() => plain.close());
  assert.match(await verdict(insecure), /secure context.*HTTPS/);
  assert.match(await verdict(other), /does not implement WebMCP/);
  assert.match(await verdict(page), /switched off.*--enable-features=WebMCP/);
  await page.getByRole("link", { name: "echo" }).first().click();
  await press(page, "Run");
  assert.equal((await result(page)).status, "ok");
});

test("a read starts from its declared example and runs at once", async (t) => {
  const page = await openTool(t, "echo");
  assert.deepEqual(JSON.parse(await editor(page).inputValue()), { words: "hello" });
  await editor(page).fill('{"words": "hi"}');
  await press(page, "Run");
  assert.deepEqual(await result(page), { status: "ok", text: "You said hi." });

  await editor(page).fill("{words}");
  await press(page, "Run");
  await page.getByText("The arguments are not JSON.").waitFor();
  assert.deepEqual(page.errors, []);
});

test("a write starts from a valid generated example, and asks first", async (t) => {
  const page = await openTool(t, "book");
  await press(page, "Run…");
  await press(page, "Cancel");
  assert.equal((await result(page)).status, "cancelled");
  assert.deepEqual(await writes(), []);

  // The token follows the session.
  await page.context().addCookies([{ name: "session", value: "developer", url: server.url }]);
  await press(page, "Run…");
  await press(page, "Run it");
  assert.deepEqual(await result(page), { status: "ok", text: "Booked acme hall for 4." });
  assert.deepEqual(await writes(), ["Booked acme hall for 4."]);
  assert.equal(await page.getByRole("region", { name: "Form" }).getByLabel("People").inputValue(), "4");
  assert.deepEqual(await toolNames(page), []);
  assert.deepEqual(page.errors, []);
});

test("a field error is shown, and nothing is asked or written", async (t) => {
  const page = await openTool(t, "book");
  await edit(page, { people: 40 });
  await press(page, "Run…");
  assert.equal((await result(page)).status, "invalid");
  assert.deepEqual(await page.locator(".faults li").allTextContents(), ["people must be from 4 to 12 range"]);
  assert.deepEqual(await writes(), []);
});

test("text from tools stays text, even without a CSP", async (t) => {
  const page = await openTool(t, "echo", { bypassCSP: true });
  await edit(page, { words: HOSTILE });
  await press(page, "Run");
  assert.equal((await result(page)).text, `You said ${HOSTILE}.`);
  assert.match(await page.locator(".heading").textContent(), /<\/template>'"><img src=x/);
  assert.equal(await page.locator("img").count(), 0);

  await page.getByRole("link", { name: "book" }).click();
  await page.getByRole("option", { name: HOSTILE }).waitFor({ state: "attached" });
  await edit(page, { room: HOSTILE });
  await press(page, "Run…");
  assert.equal(JSON.parse(await page.locator("dialog pre").textContent()).room, HOSTILE);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => globalThis.pwned), undefined);
});

test("a row's key or a path parameter picks the record", async (t) => {
  const page = await openTool(t, "close");
  assert.deepEqual(JSON.parse(await editor(page).inputValue()), { ticket: "7", action: "example" });
  assert.equal(await page.getByLabel("Path parameter id").isVisible(), false);
  await edit(page, { ticket: 8 });
  await press(page, "Run…");
  await press(page, "Run it");
  await result(page);

  await page.getByRole("link", { name: "close" }).nth(1).click();
  await page.getByText("Fill in id to read the page.").waitFor();
  await press(page, "Run…");
  await page.getByText("Fill in the path: id.").waitFor();
  await page.getByLabel("Path parameter id").fill("a/b?é");
  await editor(page).focus();
  await page.getByText("offers it in your session").waitFor();
  await press(page, "Run…");
  await press(page, "Run it");
  await result(page);
  assert.deepEqual(await writes(), ["Closed 8: example.", "Closed a/b?é: example."]);
});

test("the developer types human-only fields and the phrase in the dialog", async (t) => {
  const page = await openTool(t, "unlock");
  await press(page, "Run…");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Password").fill("sesame");
  await dialog
    .getByLabel("Badge")
    .setInputFiles({ name: "me.txt", mimeType: "text/plain", buffer: Buffer.from("me") });
  await press(page, "Run it");
  await dialog.getByLabel("Type “open (really)” to confirm").fill("open (really)");
  await press(page, "Run it");
  await result(page);
  assert.deepEqual(await writes(), ["Unlocked with sesame and me.txt."]);
});

test("a tool on no page borrows the token, and an outer layer's refusal has its reason", async (t) => {
  const page = await openTool(t, WATER);
  await press(page, "Run…");
  await press(page, "Run it");
  await result(page);
  assert.deepEqual(await writes(), ["Watered."]);

  await page.context().addCookies([{ name: "banned", value: "1", url: server.url }]);
  await press(page, "Run…");
  assert.equal((await result(page)).reason, "forbidden");
});

test("it picks a row as the runtime does", async (t) => {
  const page = await openTool(t, "close");
  await edit(page, { ticket: "A ticket" });
  await press(page, "Check only");
  await page.getByText("must be one of: 7 (A ticket), 8 (A ticket).").waitFor();
  await edit(page, { ticket: " 8 " });
  const [request] = await Promise.all([page.waitForRequest("**/_check"), press(page, "Check only")]);
  assert.match(request.url(), /\/tickets\/8\/close/);
});

test("an unlisted tool is there only for a session whose pages offer it", async (t) => {
  const site = await startServer("runtime_fixture", { INSPECTOR: "1" });
  t.after(site.stop);
  const page = await openPage(t, browser, `${site.url}/_webmcp/`);
  await page.getByRole("heading", { name: "Overview" }).waitFor();
  assert.doesNotMatch(await page.content(), /close_account/);

  await page.context().addCookies([{ name: "member", value: "1", url: site.url }]);
  await page.reload();
  await page.getByRole("navigation").getByRole("link", { name: "close_account" }).click();
  await page.getByText("unlisted").waitFor();
  await press(page, "Run…");
  await press(page, "Run it");
  assert.equal((await result(page)).text, "close_account ran 1 times.");
  assert.deepEqual(page.errors, []);
});

test(
  "it works in Chromium 150, which crashes on a form tool in a parsed document",
  { skip: without("chromium-150") },
  async (t) => {
    const old = await launch({ version: 150 });
    t.after(() => old.close());
    const page = await openPage(t, old, inspector("#tool=book"));
    await page.getByText("offers it in your session").waitFor();
    await press(page, "Check only");
    assert.equal((await result(page)).status, "ok");
    assert.deepEqual(await toolNames(page), []);
  },
);

test("an outer layer's time-out leaves a write unknown, as it does for an agent", async (t) => {
  const page = await openTool(t, "book");
  await page.route("**/book", (route) => route.fulfill({ status: 408 }));
  await press(page, "Run…");
  await press(page, "Run it");
  const { status, reason } = await result(page);
  assert.deepEqual([status, reason], ["unknown", "timeout"]);
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 360],
]) {
  test(`it is accessible and fits: ${colorScheme}, ${width} px`, async (t) => {
    const page = await openTool(t, "book", { colorScheme, viewport: { width, height: 800 } });
    async function inspect() {
      assert.deepEqual(await axeViolations(page), []);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    }
    await press(page, "Run…");
    await page.getByRole("dialog").waitFor();
    await inspect();
    await press(page, "Cancel");
    await result(page);
    await edit(page, { people: 40 });
    await press(page, "Check only");
    await page.locator(".faults").waitFor();
    await inspect();
    await page.getByRole("link", { name: "Overview" }).click();
    await page.getByRole("heading", { name: "Overview" }).waitFor();
    await inspect();
  });
}

test("it shows a page's context, and runs the runtime's tools on a site that forbids frames", async (t) => {
  const shop = await startServer("shop");
  t.after(shop.stop);
  const page = await openPage(t, browser, `${shop.url}/_webmcp/`);
  await page
    .getByRole("row", { name: "/products/{sku}" })
    .getByRole("link", { name: "get_page_context" })
    .click();
  await page.getByText("to read the page").waitFor();
  await page.getByLabel("Path parameter").fill("RUG-114");
  await page.getByLabel("Path parameter").blur();
  const served = JSON.parse(await page.locator(".context").textContent());
  assert.deepEqual([served.path, served.tools], ["/products/RUG-114", ["search_products", "add_to_cart"]]);

  async function run(name, input) {
    const region = page.getByRole("region", { name });
    if (input) await editor(region).fill(JSON.stringify(input));
    await press(region, "Run in a window");
    return JSON.parse(await region.locator("details pre").textContent()).structuredContent;
  }
  const [window, context] = await Promise.all([page.waitForEvent("popup"), run("get_page_context")]);
  assert.deepEqual([context.data.pages, context.data.forms.length], [served.pages, 2]);
  assert.match((await run("read_page", { query: "returns" })).data.markdown, /within 30 days/);
  assert.equal((await run("open_page", { url: "/cart" })).status, "ok");
  await window.waitForURL("**/cart");
  assert.deepEqual(await axeViolations(page), []);
  assert.deepEqual(page.errors, []);
});
