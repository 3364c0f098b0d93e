// An agent never costs the visitor their work, and nothing is done twice or out of turn.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe, test } from "node:test";

import { call, connectMcp, eventually, findTool, holdAnswers, lastCall, LIBRARIES } from "./support/index.js";
import { npmFile, outcome, pageContext, startCall, useFixture } from "./support/index.js";

const visit = useFixture();
const book = (page) => page.getByRole("button", { name: "Book" }).click();
const wait = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function expectPageKept(page, name, input) {
  const result = await call(page, name, input);
  assert.equal(result.status, "ok");
  assert.match(result.text, /The page was left as it is/);
  assert.doesNotMatch(result.text, /The page is now/);
  assert.equal(result.url, undefined);
  assert.deepEqual([await page.textContent("h1"), await page.inputValue("[name=query]")], ["Desk", ""]);
}

for (const [library, env] of Object.entries({ plain: {}, ...LIBRARIES })) {
  describe(library, () => {
    test("a call leaves a page with typing or a waiting call alone, and else shows its own", async (t) => {
      const { page } = await visit(t, "/desk", { env });
      await page.fill("[name=wishes]", "A view");
      await expectPageKept(page, "search", { query: "tea" });
      assert.equal(await page.locator(".webmcp-notice").count(), 0);
      await expectPageKept(page, "leave");
      assert.match(await page.textContent("#book .webmcp-notice"), /does not show yet/);
      assert.equal((await call(page, "echo", { text: "Harmless" })).text, 'Echoed.\n["Harmless"]');
      assert.equal(await page.textContent("#status"), "Harmless");

      await page.fill("[name=wishes]", "");
      await call(page, "book", { name: "Ada" });
      await expectPageKept(page, "search", { query: "tea" });
      assert.deepEqual((await pageContext(page)).pending, ["book"]);

      await page.$eval("#book", (form) => form.reset());
      await page.addStyleTag({ content: "html { min-height: 400vh }" });
      await page.evaluate(() => scrollTo(0, 900));
      assert.equal((await call(page, "search", { query: "tea" })).url, "/search?query=tea");
      await page.waitForSelector("#found:text('tea')");
      await page.waitForFunction(() => scrollY < 100);
      assert.deepEqual(page.errors, []);
    });

    test("a slow confirmation outlasts the time-out and a search, and is shown", async (t) => {
      const { page, proxy } = await visit(t, "/desk", { env: { ...env, TIMEOUT_MS: "2500" } });
      await call(page, "book", { name: "Ada" });
      const held = holdAnswers(proxy);
      await book(page);
      await eventually(() => assert.equal(held.length, 1));
      proxy.onCall = undefined;
      assert.equal(await page.textContent("[data-webmcp-state=sending] .webmcp-notice"), "Sending…");
      await expectPageKept(page, "search", { query: "tea" });
      assert.equal((await call(page, "add_note", { text: "Later" })).reason, "busy");
      held[0]();
      await page.waitForSelector("h1:text('Booked')");
      assert.equal((await lastCall(page, "ok")).tool, "book");
    });

    test("after a gateway's error the form stays, and says that it may have been done", async (t) => {
      const { page, proxy, runs } = await visit(t, "/desk", { env });
      await call(page, "book", { name: "Ada" });
      await page.context().addCookies([{ name: "gateway", value: "502", url: proxy.url }]);
      await book(page);
      await lastCall(page, "unknown");
      assert.match(await page.textContent("#book .webmcp-notice"), /may have been done/);
      assert.equal(await page.inputValue("[name=name]"), "Ada");
      await page.context().clearCookies();
      await book(page);
      await page.waitForSelector("h1:text('Booked')");
      assert.equal((await runs()).length, 1);
    });

    test("a file is saved", async (t) => {
      const { page } = await visit(t, "/desk", { env });
      await call(page, "book", { name: "Ticket" });
      const [download] = await Promise.all([page.waitForEvent("download"), book(page)]);
      assert.equal((await readFile(await download.path())).toString("hex"), "009f9296ff");
      assert.equal((await lastCall(page, "ok")).text, "Voilà.");
      assert.equal(await page.textContent("h1"), "Desk");
    });
  });
}

test("typing in a form that is no tool counts, and typing in a search does not", async (t) => {
  const { page } = await visit(t, "/desk");
  await page.$eval("main", (main) =>
    main.insertAdjacentHTML("beforeend", '<form method="post"><input name="own">'),
  );
  await page.fill("[name=own]", "Mine");
  await expectPageKept(page, "search", { query: "tea" });
  await page.fill("[name=own]", "");
  await page.fill("[name=query]", "cof");
  await call(page, "search", { query: "tea" });
  assert.equal(await page.textContent("#found"), "tea");
});

test("a fragment does not replace what the visitor is typing in", async (t) => {
  const { page } = await visit(t, "/desk");
  await page.evaluate(() => {
    document.getElementById("status").remove();
    document.getElementById("booking").id = "status";
  });
  await page.fill("[name=wishes]", "A view");
  const { data, text } = await call(page, "echo", { text: "hi" });
  assert.deepEqual(data, ["hi"]);
  assert.match(text, /^Echoed\. The page was left as it is.*\n\["hi"\]$/);
  assert.equal(await page.inputValue("[name=wishes]"), "A view");
});

test("queued writes run strictly one after another", async (t) => {
  const { page, proxy } = await visit(t, "/", { env: { BRIDGE: "1" } });
  const log = [];
  proxy.onCall = async (_call, _response, pass) => {
    log.push("start");
    await wait(400);
    const deliver = await pass();
    log.push("end");
    deliver();
  };
  await connectMcp(page);
  await page.evaluate(() => {
    const add = (text) => globalThis.mcp.client.callTool({ name: "add_note", arguments: { text } });
    return Promise.all(["one", "two", "three", "four", "five"].map(add));
  });
  assert.deepEqual(log, Array(5).fill(["start", "end"]).flat());
});

test("the visitor's upload goes with the agent's values", async (t) => {
  const { page } = await visit(t, "/desk");
  await call(page, "send_scan", { caption: "Page one" });
  const buffer = Buffer.alloc(200_000);
  await page.setInputFiles("[name=scan]", { name: "scan.png", mimeType: "image/png", buffer });
  await page.getByRole("button", { name: "Upload" }).click();
  assert.equal((await lastCall(page, "ok")).text, "Got Page one: 200000 bytes.");
});

test("with an unknown version of htmx, a call sends its own value and asks the page's question", async (t) => {
  const { page, runs } = await visit(t, "/", { env: { HTMX: "1", LIBRARY: npmFile("htmx1/dist/htmx.js") } });
  await page.fill("[name=text]", "half-typed");
  await page.$eval("#add_note", (form) => form.setAttribute("hx-confirm", "Sure?"));
  const replies = ["dismiss", "accept"];
  page.on("dialog", (dialog) => dialog[replies.shift()]());
  assert.equal((await call(page, "add_note", { text: "No" })).status, "cancelled");
  assert.equal((await call(page, "add_note", { text: "Yes" })).status, "ok");
  assert.deepEqual(
    (await runs()).map(({ input }) => input.text),
    ["Yes"],
  );
});

test("Turbo's question is asked for a call that runs at once", async (t) => {
  const { page, runs } = await visit(t, "/", { env: LIBRARIES.Turbo });
  await page.$eval("#add_note", (form) => form.setAttribute("data-turbo-confirm", "Sure?"));
  const replies = ["dismiss", "accept"];
  page.on("dialog", (dialog) => dialog[replies.shift()]());
  assert.equal((await call(page, "add_note", { text: "No" })).status, "cancelled");
  assert.equal((await call(page, "add_note", { text: "Yes" })).status, "ok");
  assert.equal((await runs()).length, 1);
});

for (const library of ["htmx 2", "htmx 4"]) {
  test(`with ${library}, a double click on a form that its answer removes throws nothing`, async (t) => {
    const { page } = await visit(t, "/wizard", { env: LIBRARIES[library] });
    await findTool(page, "choose_plan");
    await page.fill("[name=plan]", "Pro");
    await page.$eval("#choose_plan button", (button) => [button.click(), button.click()].length);
    await findTool(page, "name_team");
    assert.deepEqual(page.errors, []);
  });
}

describe("the dialog", () => {
  const button = (page, name) => page.getByRole("dialog").getByRole("button", { name });
  const PARCEL = { boxes: 1, address: { street: "Quay 1" } };

  test("shows a failure although the visitor has pressed Escape", async (t) => {
    const { page, proxy } = await visit(t, "/dialogs");
    await call(page, "ship", PARCEL);
    const refusals = [];
    proxy.onCall = (_call, response) => refusals.push(() => response.writeHead(401).end());
    await button(page, "Confirm").click();
    await eventually(() => assert.equal(refusals.length, 1));
    // The browser lets a page refuse only the first.
    for (let press = 0; press < 3; press++) await page.keyboard.press("Escape");
    refusals[0]();
    await page.getByRole("dialog").getByText("Not done. You may need to sign in first.").waitFor();
    await lastCall(page, "failed");
  });

  test("tries again as a repeat", async (t) => {
    const { page, proxy, runs } = await visit(t, "/dialogs");
    await call(page, "ship", PARCEL);
    await page.context().addCookies([{ name: "gateway", value: "504", url: proxy.url }]);
    await button(page, "Confirm").click();
    await lastCall(page, "unknown");
    await page.context().clearCookies();
    await button(page, "Try again").click();
    await lastCall(page, "ok");
    assert.equal((await runs()).length, 1);
  });

  test("runs anew only after the server has warned that it does not know either", async (t) => {
    const { page, runs, events } = await visit(t, "/dialogs");
    await call(page, "ship", { ...PARCEL, marks: ["break"] });
    const counts = [];
    for (const name of ["Confirm", "Try again", "Try again"]) {
      await button(page, name).click();
      await eventually(async () => assert.equal((await events()).length, counts.length + 2));
      counts.push((await runs()).length);
    }
    assert.deepEqual(counts, [1, 1, 2]);
  });
});

test("a call that waits gets the outcome of a submission that page script sends", async (t) => {
  const { page } = await visit(t, "/dialogs");
  await page.$eval("#approve", (form) =>
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      fetch("/approve", { method: "POST", body: new URLSearchParams(new FormData(form)) });
      form.remove();
    }),
  );
  const { result } = await startCall(page, "approve", { remark: "Fine" });
  await page.waitForSelector("[data-webmcp-state=awaiting]");
  await page.getByRole("button", { name: "Approve" }).click();
  assert.equal(outcome(await result).text, "approve ran 1 times.");
  assert.deepEqual(await page.context().cookies(), []);
});
