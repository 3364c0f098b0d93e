// The inspector, on a router that is nested beneath a parameter, behind a token and under a strict CSP.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { axeViolations, launch, openPage, startServer, without } from "./support/index.js";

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

const frameOf = (page) => page.frameLocator("iframe");

/** Waits for a result with this status. */
async function result(page, status) {
  await page.getByRole("heading", { name: `Result ${status}` }).waitFor();
  const { content, structuredContent } = JSON.parse(await page.locator(".result details pre").textContent());
  if (!structuredContent.data) assert.equal(await page.locator(".said").textContent(), content[0].text);
  return { ...structuredContent, text: content[0].text };
}

/** Calls a tool that the visitor has to confirm. */
async function start(page) {
  await press(page, "Run…");
  await result(page, "awaiting_user");
}

const submit = (target, name) => target.locator(`form#${name} > button`).last().click();

/** Calls a tool that writes at once, and agrees to the inspector's question. */
async function runAtOnce(page) {
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Run…");
}

/** Adds headers to the site's home page. */
const withHeaders = (headers) => (page) =>
  page.context().route(`${server.url}/t/acme`, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, headers: { ...response.headers(), ...headers } });
  });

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
  assert.match(await page.locator("tbody tr").first().textContent(), /echo.*book.*7 of 32/);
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
  await result(page, "ok");
  await page.getByRole("link", { name: "book" }).first().click();
  await page.getByRole("heading", { name: "book" }).waitFor();
  await start(page);
  await submit(frameOf(page), "book");
  await result(page, "ok");
  assert.deepEqual(await writes(), ["Booked acme hall for 4."]);
});

test("a read starts from its declared example and runs at once", async (t) => {
  const page = await openTool(t, "echo");
  assert.deepEqual(JSON.parse(await editor(page).inputValue()), { words: "hello" });
  await editor(page).fill('{"words": "hi"}');
  await press(page, "Run");
  assert.deepEqual(await result(page, "ok"), { status: "ok", text: "You said hi." });

  await editor(page).fill("{words}");
  await press(page, "Run");
  await page.getByText("The arguments are not JSON.").waitFor();
  assert.deepEqual(page.errors, []);
});

test("a write starts from a valid generated example, and fills the real page's form", async (t) => {
  const page = await openTool(t, "book");
  await start(page);
  assert.equal(await frameOf(page).getByLabel("People").inputValue(), "4");
  await frameOf(page).locator("form#book").evaluate((form) => form.reset());
  await result(page, "cancelled");
  assert.deepEqual(await writes(), []);

  // The token follows the session.
  await page.context().addCookies([{ name: "session", value: "developer", url: server.url }]);
  await start(page);
  await submit(frameOf(page), "book");
  assert.deepEqual(await result(page, "ok"), { status: "ok", text: "Booked acme hall for 4." });
  assert.deepEqual(await writes(), ["Booked acme hall for 4."]);
  assert.deepEqual(page.errors, []);
});

test("Back takes a waiting write away with its view", async (t) => {
  const page = await openTool(t, "ring");
  await start(page);
  await frameOf(page).getByRole("dialog").waitFor();
  await page.goBack();
  await page.getByRole("heading", { name: "Overview" }).waitFor();
  assert.equal(await page.locator("iframe,dialog").count(), 0);

  await page.goForward();
  await page.getByText("offers it in your session").waitFor();
  assert.equal(await frameOf(page).getByRole("dialog").count(), 0);
  assert.deepEqual(await writes(), []);
  await start(page);
  await press(frameOf(page), "Confirm");
  await result(page, "ok");
  assert.deepEqual(await writes(), ["Rang."]);
});

test("a field error is shown, and nothing is asked or written", async (t) => {
  const page = await openTool(t, "book");
  await edit(page, { people: 40 });
  await press(page, "Run…");
  await result(page, "invalid");
  assert.deepEqual(await page.locator(".faults li").allTextContents(), ["people must be from 4 to 12 range"]);
  assert.deepEqual(await writes(), []);
});

test("text from tools stays text, even without a CSP", async (t) => {
  const page = await openTool(t, "echo", { bypassCSP: true });
  await edit(page, { words: HOSTILE });
  await press(page, "Run");
  assert.equal((await result(page, "ok")).text, `You said ${HOSTILE}.`);
  assert.match(await page.locator(".heading").textContent(), /<\/template>'"><img src=x/);
  assert.equal(await page.locator("img").count(), 0);

  await page.getByRole("link", { name: "book" }).click();
  await page.getByRole("cell", { name: HOSTILE }).waitFor();
  await edit(page, { room: HOSTILE });
  await start(page);
  assert.equal(await frameOf(page).locator("[name=room]").evaluate((select) => select.value), HOSTILE);
  assert.equal(await page.locator("img").count(), 0);
  for (const frame of page.frames()) assert.equal(await frame.evaluate(() => globalThis.pwned), undefined);
});

test("a write that runs at once asks first, and a row's key or a path parameter picks its record", async (t) => {
  const page = await openTool(t, "close");
  assert.deepEqual(JSON.parse(await editor(page).inputValue()), { ticket: "7", action: "example" });
  assert.equal(await page.getByLabel("Path parameter id").isVisible(), false);
  page.once("dialog", (dialog) => dialog.dismiss());
  await press(page, "Run…");
  await page.getByText("Nothing was sent.").waitFor();
  await edit(page, { ticket: 8 });
  await runAtOnce(page);
  await result(page, "ok");

  await page.getByRole("link", { name: "close" }).nth(1).click();
  await page.getByText("Fill in id to read the page.").waitFor();
  await press(page, "Run…");
  await page.getByRole("status").getByText("Fill in id in the path.").waitFor();
  await page.getByLabel("Path parameter id").fill("a/b?é");
  await editor(page).focus();
  await page.getByText("offers it in your session").waitFor();
  await runAtOnce(page);
  await result(page, "ok");
  assert.deepEqual(await writes(), ["Closed 8: example.", "Closed a/b?é: example."]);
});

test("the developer types human-only fields and the phrase in the page", async (t) => {
  const page = await openTool(t, "unlock");
  await start(page);
  const frame = frameOf(page);
  await frame.getByLabel("Password").fill("sesame");
  await frame.getByLabel("Badge").setInputFiles({ name: "me.txt", mimeType: "text/plain", buffer: Buffer.from("me") });
  await submit(frame, "unlock");
  await frame.getByLabel("Type “open (really)” to confirm").fill("open (really)");
  await submit(frame, "unlock");
  await result(page, "ok");
  assert.deepEqual(await writes(), ["Unlocked with sesame and me.txt."]);
});

test("a tool on no page borrows the token, and an outer layer's refusal has its reason", async (t) => {
  const page = await openTool(t, WATER);
  for (let round = 0; round < 2; round++) {
    await start(page);
    await submit(frameOf(page), WATER);
    await result(page, "ok");
  }
  assert.deepEqual(await writes(), ["Watered.", "Watered."]);
  assert.deepEqual(page.errors, []);

  await page.context().addCookies([{ name: "banned", value: "1", url: server.url }]);
  await press(page, "Run…");
  assert.equal((await result(page, "failed")).reason, "forbidden");
});

test("a tool that its page does not offer still gets its loader's choices checked", async (t) => {
  const prepare = (page) => page.route(`${server.url}/t/acme`, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()).replace(/<form[^>]* id="book".*?<\/form>/s, "") });
  });
  const page = await openTool(t, "book", { prepare });
  await page.getByText("does not offer this tool in your session").waitFor();
  await edit(page, { room: "acme hall" });
  await start(page);
  await press(frameOf(page), "Confirm");
  await result(page, "ok");
  assert.deepEqual(await writes(), ["Booked acme hall for 4."]);
});

test("a form that its page has put away is tried on the stand-in page", async (t) => {
  const page = await openTool(t, "snooze");
  await page.getByText("only once its form is open").waitFor();
  await start(page);
  await submit(frameOf(page), "snooze");
  await result(page, "ok");
  assert.deepEqual(await writes(), ["Snoozed."]);
});

test("Check only picks a row as a call does, and writes nothing", async (t) => {
  const page = await openTool(t, "close");
  await edit(page, { ticket: "A ticket" });
  await press(page, "Check only");
  assert.match((await result(page, "invalid")).text, /must be one of: 7 \(A ticket\), 8 \(A ticket\)/);
  await edit(page, { ticket: " 8 " });
  const [request] = await Promise.all([page.waitForRequest("**/_check"), press(page, "Check only")]);
  assert.match(request.url(), /\/tickets\/8\/close/);
  await result(page, "ok");
  assert.deepEqual(await writes(), []);
});

test("a page that forbids frames runs in a window, which closes with its view", async (t) => {
  const page = await openTool(t, "book", { prepare: withHeaders({ "x-frame-options": "DENY" }) });
  const [window] = await Promise.all([page.waitForEvent("popup"), start(page)]);
  await submit(window, "book");
  await result(page, "ok");
  assert.deepEqual(await writes(), ["Booked acme hall for 4."]);

  await start(page);
  await Promise.all([window.waitForEvent("close"), page.goBack()]);
  assert.deepEqual(await writes(), []);
  assert.deepEqual(page.errors, []);
});

test("a policy that lets the inspector have no frames leads to a window too", async (t) => {
  const policy = { "content-security-policy": "default-src 'self'; frame-src 'none'" };
  const page = await openTool(t, "echo", { prepare: withHeaders(policy) });
  await Promise.all([page.waitForEvent("popup"), press(page, "Run")]);
  assert.equal((await result(page, "ok")).text, "You said hello.");
});

test("a page that also cuts off its opener lends its form to the stand-in page", async (t) => {
  const headers = { "x-frame-options": "DENY", "cross-origin-opener-policy": "same-origin" };
  const page = await openTool(t, "book", { prepare: withHeaders(headers) });
  await start(page);
  await page.getByText("It may have an opener policy.").waitFor();
  await submit(frameOf(page), "book");
  await result(page, "ok");
  assert.deepEqual(await writes(), ["Booked acme hall for 4."]);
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
  await runAtOnce(page);
  assert.equal((await result(page, "ok")).text, "close_account ran 1 times.");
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
    await result(page, "ok");
    await page.getByRole("navigation").getByRole("link", { name: "snooze" }).click();
    await page.getByText("only once its form is open").waitFor();
    await start(page);
  },
);

test("an outer layer's time-out leaves a write unknown, as it does for an agent", async (t) => {
  const page = await openTool(t, "book");
  await page.route("**/book", (route) => route.fulfill({ status: 408 }));
  await start(page);
  await submit(frameOf(page), "book");
  assert.equal((await result(page, "unknown")).reason, "timeout");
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
    await start(page);
    await inspect();
    await edit(page, { people: 40 });
    await press(page, "Check only");
    await page.locator(".faults").waitFor();
    await inspect();
    await page.getByRole("link", { name: "Overview" }).click();
    await page.getByRole("heading", { name: "Overview" }).waitFor();
    await inspect();
  });
}

test("it shows a page's context", async (t) => {
  const page = await openTool(t, "Context");
  const { data } = await result(page, "ok");
  assert.deepEqual([data.path, data.tools], ["/t/acme", ["echo", "book", "unlock", "ring", "close"]]);
  assert.deepEqual(JSON.parse(await page.locator(".said").textContent()), data);
});

test("the built-in tools have schemas, and run on a site that forbids frames", async (t) => {
  const shop = await startServer("shop");
  t.after(shop.stop);
  const page = await openPage(t, browser, `${shop.url}/_webmcp/`);
  await page
    .getByRole("row", { name: "/products/{sku}" })
    .getByRole("link", { name: "get_page_context" })
    .click();
  await page.getByText("to read the page").first().waitFor();
  await page.getByLabel("Path parameter").fill("RUG-114");
  await page.getByLabel("Path parameter").blur();
  await press(page, "Open it in a window");
  const { data } = await result(page, "ok");
  assert.deepEqual([data.path, data.tools], ["/products/RUG-114", ["search_products", "add_to_cart"]]);
  assert.equal(data.forms.length, 2);
  assert.ok(data.pages.some(({ route }) => route === "/cart"));

  async function run(name, input) {
    await page.getByRole("main").getByRole("link", { name }).click();
    const schema = page.getByRole("region", { name: "Schema" });
    await schema.getByRole("cell").getByText(Object.keys(input)[0], { exact: true }).waitFor();
    await editor(page).fill(JSON.stringify(input));
    const [window] = await Promise.all([page.waitForEvent("popup"), press(page, "Run")]);
    return { window, ...(await result(page, "ok")) };
  }
  assert.match((await run("read_page", { query: "returns" })).data.markdown, /within 30 days/);
  const { window } = await run("open_page", { url: "/cart" });
  await window.waitForURL("**/cart");
  assert.deepEqual(await axeViolations(page), []);
  assert.deepEqual(page.errors, []);
});
