import assert from "node:assert/strict";
import { describe, test } from "node:test";

import {
  call,
  connectMcp,
  eventually,
  expectTools,
  HOME_TOOLS,
  lastCall,
  LIBRARIES,
  outcome,
  pageContext,
  useFixture,
} from "./support/index.js";

const visit = useFixture();
const send = (page) => page.getByRole("button", { name: "Send" }).click();

/** Sets attributes before htmx looks at the page. */
const withAttributes = (selector, attributes) => (page) =>
  page.addInitScript(
    ([selector, attributes]) =>
      document.addEventListener(
        "readystatechange",
        () => {
          for (const [name, value] of Object.entries(attributes))
            document.querySelector(selector)?.setAttribute(name, value);
        },
        { once: true },
      ),
    [selector, attributes],
  );

for (const library of ["htmx 2", "htmx 4"]) {
  const env = LIBRARIES[library];

  describe(library, () => {
    test("sends a call once, with inherited headers and values, and swaps as for a click", async (t) => {
      const { page, proxy, runs } = await visit(t, "/", { env });
      assert.equal((await call(page, "add_note", { text: "Buy milk" })).status, "ok");
      assert.equal(await page.textContent("#result"), "add_note ran 1 times.");
      assert.equal(await page.inputValue("[name=text]"), "Buy milk");
      const [{ headers, fields }, ...others] = proxy.calls;
      assert.deepEqual(
        [headers["hx-request"], headers["x-team"], fields.get("origin")],
        ["true", "blue", "layout"],
      );
      assert.deepEqual([others.length, (await runs()).length], [0, 1]);
      assert.deepEqual((await pageContext(page)).state, { runs: 1 });

      assert.equal((await call(page, "add_note", { text: "x" })).status, "invalid");
      assert.equal(await page.textContent("#result"), "add_note ran 1 times.");
      assert.deepEqual(page.errors, []);
    });

    for (const hasRuntime of [true, false]) {
      test(`runs a resend once and a second click again, ${hasRuntime ? "with" : "without"} the runtime`, async (t) => {
        const prepare = (page) => hasRuntime || page.route("**/_webmcp/**/*.js", (route) => route.abort());
        const { page, proxy, runs } = await visit(t, "/", { env, prepare });
        // The server gets each post twice, and the browser only the second answer.
        proxy.onPost = async (pass) => (await pass(), await pass());
        await page.fill("[name=text]", "Buy milk");
        for (const count of [1, 2, 3]) {
          await page.locator("#add_note button").click();
          await page.getByText(`add_note ran ${count} times.`).waitFor();
          await page.waitForFunction(() => !document.querySelector(".htmx-request"));
          assert.equal((await runs()).length, count);
        }
      });
    }

    test("gives the dry run the same headers and values, and sends the visitor's submission once", async (t) => {
      const { page, proxy, runs, events } = await visit(t, "/", { env });
      assert.equal((await call(page, "send_message", { to: "Ada" })).status, "awaiting_user");
      const [{ url, headers, fields }] = proxy.calls;
      assert.deepEqual(
        [url, headers["x-team"], fields.get("origin")],
        ["/messages/_check", "blue", "layout"],
      );
      await page.getByRole("button", { name: "Send" }).dblclick();
      await lastCall(page, "ok");
      assert.equal(await page.textContent("#result"), "send_message ran 1 times.");
      assert.deepEqual(
        (await runs()).map(({ agent }) => agent),
        [true],
      );
      assert.deepEqual(await events(), ["activated send_message", "finished send_message ok"]);
      assert.deepEqual(page.errors, []);
    });

    test("shows field errors under its default settings, with and without an agent", async (t) => {
      const { page } = await visit(t, "/", { env });
      await page.fill("[name=to]", "nobody");
      await send(page);
      await page.waitForSelector("#send_message .webmcp-error");
      await call(page, "send_message", { body: "Hello" });
      await send(page);
      await lastCall(page, "invalid");
      assert.match(await page.textContent("#send_message .webmcp-error"), /address book/);
      await page.fill("[name=to]", "Ada");
      await send(page);
      await lastCall(page, "ok");
      await expectTools(page, HOME_TOOLS);
      assert.deepEqual(page.errors, []);
    });

    test("a person can send the same form twice", async (t) => {
      const { page } = await visit(t, "/", { env });
      await expectTools(page, HOME_TOOLS);
      await page.fill("[name=to]", "Ada");
      for (const count of [1, 2]) {
        await send(page);
        await page.waitForSelector(`text=send_message ran ${count} times.`);
      }
    });

    test("follows HX-Redirect", async (t) => {
      const { page } = await visit(t, "/order", { env });
      await call(page, "place_order", { item: "Lamp" });
      await page.fill("[name=card]", "4242");
      await page.getByRole("button", { name: "Order" }).click();
      await page.waitForURL("**/account");
      assert.equal((await lastCall(page, "ok")).url, "/account");
    });

    test("asks hx-confirm's question for the call, and not for a dry run", async (t) => {
      const { page, runs } = await visit(t, "/", { env });
      await page.$$eval("form", (forms) => forms.forEach((form) => form.setAttribute("hx-confirm", "Sure?")));
      const replies = ["dismiss", "accept"];
      page.on("dialog", (dialog) => dialog[replies.shift()]());
      assert.equal((await call(page, "send_message", { to: "Ada" })).status, "awaiting_user");
      assert.equal((await call(page, "add_note", { text: "No" })).status, "cancelled");
      assert.equal((await call(page, "add_note", { text: "Yes" })).status, "ok");
      assert.deepEqual(
        (await runs()).map(({ input }) => input.text),
        ["Yes"],
      );
    });

    test("filling does not set off hx-trigger, even after a delay", async (t) => {
      const prepare = withAttributes("#send_message", { "hx-trigger": "change, input delay:50ms" });
      const { page, runs } = await visit(t, "/", { env, prepare });
      assert.equal((await call(page, "send_message", { to: "Ada" })).status, "awaiting_user");
      await page.evaluate(() => new Promise((done) => setTimeout(done, 300)));
      assert.deepEqual(await runs(), []);
      await page.check("[name=urgent]");
      await lastCall(page, "ok");
    });

    test("runs rapid calls in order, and drops none", async (t) => {
      const { page, runs } = await visit(t, "/", { env: { ...env, BRIDGE: "1" } });
      await connectMcp(page);
      const texts = ["one", "two", "three", "four", "five"];
      const results = await page.evaluate(
        (texts) =>
          Promise.all(
            texts.map((text) => globalThis.mcp.client.callTool({ name: "add_note", arguments: { text } })),
          ),
        texts,
      );
      assert.deepEqual(
        results.map((result) => outcome(result).status),
        texts.map(() => "ok"),
      );
      assert.deepEqual(
        (await runs()).map(({ input }) => input.text),
        texts,
      );
    });

    test("a boosted search has a clean address", async (t) => {
      const { page } = await visit(t, "/search", { env });
      assert.equal((await call(page, "search", { query: "tea" })).status, "ok");
      assert.equal(await page.textContent("#found"), "tea");
      await eventually(() => assert.equal(new URL(page.url()).search, "?query=tea"));
      await call(page, "search", {});
      assert.equal(await page.textContent("#found"), "");
      await page.goBack();
      await page.waitForSelector("#found:text('tea')");
      assert.deepEqual(page.errors, []);
    });

    test("tools follow a wizard's steps, and a row's own form is sent", async (t) => {
      const { page, proxy } = await visit(t, "/wizard", { env });
      await call(page, "choose_plan", { plan: "Pro" });
      await expectTools(page, ["name_team"]);
      await page.click("text=list");
      assert.equal((await call(page, "add_to_cart", { product: "P-7", quantity: 1 })).text, "Done for P-7.");
      assert.equal(proxy.calls.at(-1).headers["hx-request"], "true");
      assert.deepEqual(page.errors, []);
    });

    test("a failure is a result, and nothing is swapped", async (t) => {
      const { page, proxy } = await visit(t, "/", { env: { ...env, TIMEOUT_MS: "1500" } });
      const faults = {
        "failed redirected": (_call, response) => {
          proxy.onCall = undefined;
          response.writeHead(303, { location: "/account" }).end();
        },
        "failed rate_limited": async (_call, _response, pass) => (await pass({ "x-fault": 429 }))(),
        "unknown server_error": (_call, response) => response.writeHead(502).end("<p>Bad gateway</p>"),
        "unknown network": (_call, response) => response.destroy(),
        "unknown timeout": () => {},
      };
      for (const [expected, fault] of Object.entries(faults)) {
        proxy.onCall = fault;
        const { status, reason } = await call(page, "add_note", { text: "Hello" });
        assert.equal(`${status} ${reason}`, expected);
        assert.equal(await page.textContent("#result"), "");
      }
      proxy.onCall = undefined;
      assert.equal((await call(page, "add_note", { text: "Hello" })).status, "ok");
    });
  });
}
