// What the visitor types and sends by hand is not lost, is not sent twice, and never fails in silence.

import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { axeViolations, call, eventually, lastCall, LIBRARIES, pageContext, useFixture } from "./support/index.js";
import { press } from "./support/shop.js";

const visit = useFixture();

const SITES = { plain: {}, ...LIBRARIES };
const TEXT = "#comment [name=text]";
const SUBJECT = "[name=subject]";

/** Opens a page, and waits for the runtime's modules. */
async function open(t, env, path = "/thread") {
  const site = await visit(t, path, { env });
  await pageContext(site.page);
  return site;
}

const setCookie = (page, name, value) => page.context().addCookies([{ name, value, url: page.url() }]);
const notice = (page, form = "#comment") => page.textContent(`${form} .webmcp-notice`);
const shown = (page, runs) => page.waitForSelector(`#count:text-is("${runs}")`);
const steps = async (runs) => (await runs()).map(({ input }) => `${input.step} ${input.text}`);
const readers = async (runs) => (await runs()).map(({ reader }) => reader);

/** Keeps the next request to this path on its way, until the function that it returns is called. */
async function holdNext(page, path) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(`**${path}`, (route) => released.then(() => route.continue()), { times: 1 });
  return release;
}

const SIGN_IN = /^Not done\. You may need to sign in first\./;
const MAYBE = /^This may have been done\./;

const FAILURES = {
  "a session that has ended": { cause: (page) => setCookie(page, "session", "ended"), says: SIGN_IN, runs: 0 },
  "an outer layer's redirect": {
    cause: (page) =>
      page.route("**/comments", (route) => route.fulfill({ status: 303, headers: { location: "/account" } })),
    says: SIGN_IN,
    runs: 0,
  },
  "a gateway's 502": { cause: (page) => setCookie(page, "gateway", "502"), says: MAYBE, runs: 1 },
  "a broken connection": { cause: (page) => page.route("**/comments", (route) => route.abort()), says: MAYBE, runs: 0 },
  "a refusal": { text: "Closed", says: /^The conversation is closed\.$/, runs: 1 },
  "no network": {
    cause: (page) => page.context().setOffline(true),
    says: /^Not done\. The browser is offline\.$/,
    runs: 0,
  },
};

for (const [library, env] of Object.entries(LIBRARIES)) {
  describe(`a submission by ${library}`, () => {
    for (const [title, { cause, text = "Second", says, runs: count }] of Object.entries(FAILURES)) {
      test(`keeps the form and says why after ${title}`, async (t) => {
        const { page, runs } = await open(t, env);
        await page.fill(TEXT, "First");
        await press(page, "Send");
        await page.waitForSelector("#said:has-text('Sent.')");
        await pageContext(page);
        await cause?.(page);
        await page.fill(TEXT, text);
        await press(page, "Send");
        assert.match(await notice(page), says);
        assert.deepEqual([await page.inputValue(TEXT), await page.textContent("#said")], [text, ""]);
        assert.deepEqual([await page.locator("h1").allTextContents(), (await runs()).length], [["Thread"], 1 + count]);
      });
    }

    test("waits for the one before it", async (t) => {
      const { page, runs } = await open(t, env);
      const release = await holdNext(page, "/comments");
      await page.fill(TEXT, "Hello");
      await press(page, "Draft");
      await page.fill(TEXT, "Hello all");
      await press(page, "Send");
      release();
      await shown(page, 2);
      assert.deepEqual(await steps(runs), ["Draft Hello", "Send Hello all"]);
    });

    test("can be sent again after signing in, and is still no agent's", async (t) => {
      const { page, runs } = await open(t, env);
      await setCookie(page, "session", "ended");
      await page.fill(TEXT, "Hello");
      await press(page, "Send");
      const link = page.getByRole("link", { name: "Sign in in a new tab" });
      assert.equal(new URL(await link.getAttribute("href")).pathname, "/account");
      assert.deepEqual(await axeViolations(page), []);
      await page.context().clearCookies();
      await press(page, "Send");
      await shown(page, 1);
      assert.deepEqual([(await runs())[0].agent, await page.locator(".webmcp-notice").count()], [false, 0]);
    });

    for (const [text, title] of Object.entries({ Plain: "with no outcome", Away: "after a failure" })) {
      test(`follows a handler's own redirect ${title}`, async (t) => {
        const { page } = await open(t, env);
        await page.fill(TEXT, text);
        await press(page, "Send");
        await page.waitForSelector("h1:text('Booked')");
      });
    }

    test("of a search that a newer one replaces is no failure", async (t) => {
      const { page } = await open(t, env, "/search");
      await page.$eval("#search", (form) => form.setAttribute("hx-sync", "this:replace"));
      await page.evaluate(() => {
        const note = () => (globalThis.hasFailed ||= !!document.querySelector(".webmcp-failure"));
        new MutationObserver(note).observe(document, { subtree: true, childList: true });
      });
      await holdNext(page, "/search?*");
      for (const query of ["te", "tea"]) {
        await page.fill("[name=query]", query);
        // Turbo disables the button meanwhile, and with it Enter.
        await Promise.all([page.waitForRequest("**/search?*"), page.$eval("#search", (form) => form.requestSubmit())]);
      }
      await page.waitForSelector("#found:text-is('tea')");
      assert.equal(await page.evaluate(() => globalThis.hasFailed), false);
    });

    test("of a whole page's form says that the browser is offline", async (t) => {
      const { page } = await open(t, env, "/desk");
      await page.fill("[name=name]", "Ada");
      await page.context().setOffline(true);
      await press(page, "Book");
      assert.equal(await notice(page, "#book"), "Not done. The browser is offline.");
      await page.context().setOffline(false);
      await press(page, "Book");
      await page.waitForSelector("h1:text('Booked')");
    });
  });
}

for (const library of ["htmx 2", "htmx 4"]) {
  const env = LIBRARIES[library];

  describe(`while ${library} waits for an answer`, () => {
    for (const filler of ["the visitor", "an agent"]) {
      const fill = (page, text) => (filler === "an agent" ? call(page, "comment", { text, step: "draft" }) : page.fill(TEXT, text));

      test(`a second button is sent after the first, in a form that ${filler} filled`, async (t) => {
        const { page, runs } = await open(t, env);
        const release = await holdNext(page, "/comments");
        await fill(page, "Hello");
        await press(page, "Draft");
        await page.fill(TEXT, "Hello all");
        await press(page, "Send");
        await page.fill(TEXT, "And");
        release();
        await shown(page, 2);
        assert.deepEqual(await steps(runs), ["Draft Hello", "Send Hello all"]);
        assert.equal(await page.inputValue(TEXT), "And");
      });

      test(`an error page does not take the place of a form that ${filler} filled`, async (t) => {
        const { page } = await open(t, env);
        await fill(page, "Page");
        await press(page, "Send");
        await page.waitForSelector("#comment .webmcp-notice:text('Only an admin can do this.')");
        assert.equal(await page.inputValue(TEXT), "Page");
      });
    }

    test("the same submission is not sent again, nor another after a refusal", async (t) => {
      const { page, runs } = await open(t, env);
      for (const [text, second, answered] of [
        ["Hello", "Draft", "#count:text-is('1')"],
        ["Rude", "Send", ".webmcp-error"],
      ]) {
        const release = await holdNext(page, "/comments");
        await page.fill(TEXT, text);
        for (const name of ["Draft", second]) await press(page, name);
        release();
        await page.waitForSelector(answered);
      }
      await page.fill(TEXT, "Last");
      await press(page, "Send");
      await shown(page, 3);
      assert.deepEqual(await steps(runs), ["Draft Hello", "Draft Rude", "Send Last"]);
    });

    test("another form that the answer replaces is sent after it", async (t) => {
      const { page, runs } = await open(t, env);
      const release = await holdNext(page, "/readers/Ann");
      for (const name of ["Ann", "Cy"]) await page.locator(".reader", { hasText: name }).getByRole("button").click();
      release();
      await shown(page, 2);
      assert.deepEqual([await readers(runs), await page.locator(".reader").count()], [["Ann", "Cy"], 1]);
    });

    test("typing goes on, with its rows and its caret, and is kept in other forms too", async (t) => {
      const { page } = await open(t, env);
      const release = await holdNext(page, "/comments");
      await page.fill(SUBJECT, "Half a sub");
      await page.fill(TEXT, "Hello");
      await press(page, "Draft");
      await page.click("#comment [name=_add]");
      await page.keyboard.type("urgent");
      await page.fill(TEXT, "Hello al!");
      await page.keyboard.press("ArrowLeft");
      release();
      await shown(page, 1);
      await page.keyboard.type("l");
      const values = await Promise.all([TEXT, SUBJECT, "[name='tags[1]']"].map((name) => page.inputValue(name)));
      assert.deepEqual(values, ["Hello all!", "Half a sub", "urgent"]);
      assert.deepEqual(page.errors, []);
    });

    test("typing over a value that a colleague has changed keeps the version that it was based on", async (t) => {
      const { page } = await open(t, env);
      const comment = async (runs) => {
        await page.fill(TEXT, "Hello");
        await press(page, "Send");
        await shown(page, runs);
        await pageContext(page);
        return [await page.inputValue(SUBJECT), await page.inputValue("[name=revision]")];
      };
      await page.fill(SUBJECT, "Mine");
      assert.deepEqual(await comment(1), ["Mine", "1"]);
      await page.request.post(new URL("/subject", page.url()).href, { form: { subject: "Theirs" } });
      assert.deepEqual(await comment(3), ["Mine", "1"]);
    });

    test("typing in a form that stays still counts as unsent", async (t) => {
      const { page } = await open(t, env, "/");
      const release = await holdNext(page, "/notes");
      await page.fill("#add_note [name=text]", "One");
      await page.keyboard.press("Enter");
      await page.fill("#add_note [name=text]", "Two");
      release();
      await page.waitForSelector("text=add_note ran 1 times.");
      await call(page, "add_note", { text: "Three" });
      assert.equal(await page.inputValue("#add_note [name=text]"), "Two");
    });
  });
}

for (const [library, env] of Object.entries(SITES)) {
  describe(`with ${library}`, () => {
    test("a second button of a form that an agent filled is sent after the first", async (t) => {
      const { page, runs } = await open(t, env);
      const release = await holdNext(page, "/comments");
      await call(page, "comment", { text: "Hello", step: "draft" });
      await press(page, "Draft");
      await page.fill(TEXT, "Hello all");
      await press(page, "Send");
      release();
      await shown(page, 2);
      assert.deepEqual(await steps(runs), ["Draft Hello", "Send Hello all"]);
    });

    test("a double click does not go on to the button that takes the first one's place", async (t) => {
      const { page, runs } = await open(t, env);
      const { x, y } = await page.getByRole("button", { name: "Drop" }).first().boundingBox();
      await page.mouse.move(x + 9, y + 9);
      await page.mouse.down();
      await page.mouse.up();
      await shown(page, 1);
      await pageContext(page);
      const next = await page.getByRole("button", { name: "Drop" }).first().boundingBox();
      await page.mouse.move(next.x + 9, next.y + 9);
      await page.mouse.down({ clickCount: 2 });
      await page.mouse.up({ clickCount: 2 });
      await page.locator(".reader", { hasText: "Cy" }).getByRole("button").click();
      await page.waitForSelector(".reader:has-text('Cy')", { state: "detached" });
      assert.deepEqual(await readers(runs), ["Ann", "Cy"]);
    });

    test("a call that runs at once leaves the typing in its own form", async (t) => {
      const { page, runs } = await open(t, env, "/");
      await page.fill("#add_note [name=text]", "Half a no");
      for (const count of [1, 2]) {
        assert.equal((await call(page, "add_note", { text: "Milk" })).text, `add_note ran ${count} times.`);
        assert.equal(await page.inputValue("#add_note [name=text]"), "Half a no");
      }
      assert.deepEqual([await page.textContent("#result"), (await runs())[0].input.text], ["add_note ran 2 times.", "Milk"]);
    });

    test("its answer does not replace that form, unless it has sent what was typed", async (t) => {
      const { page } = await open(t, env);
      await page.fill(SUBJECT, "Mine");
      assert.match((await call(page, "rename", { subject: "Other" })).text, /The page was left as it is/);
      assert.match(await notice(page, "#rename"), /does not show yet/);
      assert.equal(await page.inputValue(SUBJECT), "Mine");
      assert.equal((await call(page, "rename", { subject: "Mine" })).text, "Renamed.");
      await shown(page, 2);
    });
  });
}

test("a submission that ends as a download does not hold up an agent", async (t) => {
  const { page } = await open(t, { BROWSING: "1" }, "/desk");
  await page.fill("[name=name]", "Ticket");
  await Promise.all([page.waitForEvent("download"), press(page, "Book")]);
  assert.equal((await call(page, "search", { query: "tea" })).url, "/search?query=tea");
  await eventually(async () => assert.equal(await page.textContent("#found"), "tea"));
  assert.equal((await lastCall(page, "ok")).tool, "search");
});
