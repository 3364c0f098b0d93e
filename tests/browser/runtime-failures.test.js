import assert from "node:assert/strict";
import { describe, test } from "node:test";

import {
  call,
  callTool,
  connectMcp,
  eventually,
  expectTools,
  holdAnswers,
  HOME_TOOLS,
  lastCall,
  outcome,
  pageContext,
  startCall,
  startServer,
  useFixture,
} from "./support/index.js";

const visit = useFixture();
const NOTE = { text: "Buy milk" };
const verdict = ({ status, reason }) => `${status} ${reason}`;

const REFUSALS = {
  303: "failed redirected",
  401: "failed sign_in",
  403: "failed forbidden",
  404: "failed not_found",
  408: "unknown timeout",
  413: "failed too_large",
  418: "failed refused",
  429: "failed rate_limited",
  500: "unknown server_error",
  200: "unknown no_outcome",
};

const SOURCES = {
  "a layer of the router": (status) => async (_call, _response, pass) =>
    (await pass({ "x-fault": status }))(),
  "a proxy": (status) => (_call, response) =>
    response
      .writeHead(+status, {
        ...(status === "303" && { location: "/account" }),
        ...(status === "429" && { "retry-after": 7 }),
      })
      .end("postgres://internal"),
};

async function abortOnceSent(page, proxy, name, input) {
  const held = holdAnswers(proxy);
  const { cancel } = await startCall(page, name, input);
  await eventually(() => assert.equal(held.length, 1));
  await cancel();
}

for (const [source, answer] of Object.entries(SOURCES)) {
  test(`an answer from ${source} names its reason and no internals`, async (t) => {
    const { page, proxy, runs } = await visit(t, "/");
    for (const [status, expected] of Object.entries(REFUSALS)) {
      proxy.onCall = answer(status);
      const result = await call(page, "add_note", NOTE);
      assert.equal(verdict(result), expected);
      assert.doesNotMatch(JSON.stringify(result), /postgres/);
      if (status === "429") assert.deepEqual([result.retry_after, /\b7 s/.test(result.text)], [7, true]);
    }
    proxy.onCall = answer("500");
    assert.equal(verdict(await call(page, "echo", NOTE)), "failed server_error");
    assert.equal(verdict(await call(page, "send_message", { to: "Ada" })), "failed server_error");
    assert.equal(await page.locator("[data-webmcp-state]").count(), 0);
    assert.deepEqual(await runs(), []);
  });
}

test("a handler that does not say how it ended is unknown", async (t) => {
  const { page } = await visit(t, "/");
  assert.equal(verdict(await call(page, "misbehave", { status: 500 })), "unknown server_error");
  assert.equal(verdict(await call(page, "misbehave", { status: 200 })), "unknown no_outcome");
  const result = await call(page, "misbehave", { status: 303 });
  assert.deepEqual([verdict(result), result.url], ["unknown no_outcome", "/account"]);
  await page.waitForURL("**/account");
});

test("offline, nothing is sent", async (t) => {
  // Over the bridge, because each new DevTools session resets `navigator.onLine`.
  const { page, proxy } = await visit(t, "/", { env: { BRIDGE: "1" } });
  const mcp = await connectMcp(page);
  await page.context().setOffline(true);
  assert.equal(verdict(outcome(await mcp.callTool("add_note", NOTE))), "failed offline");
  await page.context().setOffline(false);
  assert.equal(outcome(await mcp.callTool("add_note", NOTE)).status, "ok");
  assert.equal(proxy.calls.length, 1);
});

describe("a write with no answer is unknown and runs once", () => {
  test("at the time-out", async (t) => {
    const { page, proxy, runs } = await visit(t, "/", { env: { TIMEOUT_MS: "1500" } });
    holdAnswers(proxy);
    assert.equal(verdict(await call(page, "add_note", NOTE)), "unknown timeout");
    assert.equal(verdict(await call(page, "echo", NOTE)), "failed timeout");
    assert.deepEqual(
      (await runs()).map(({ tool }) => tool),
      ["add_note", "echo"],
    );
  });

  test("when the connection drops, although the browser sends it again", async (t) => {
    const { page, proxy, runs } = await visit(t, "/");
    proxy.onCall = (_call, response, pass) => pass().then(() => response.destroy());
    assert.equal(verdict(await call(page, "add_note", NOTE)), "unknown network");
    assert.ok(proxy.calls.length > 1);
    assert.equal((await runs()).length, 1);
  });

  test("when the agent aborts", async (t) => {
    const { page, proxy, runs } = await visit(t, "/");
    await abortOnceSent(page, proxy, "add_note", NOTE);
    assert.equal((await lastCall(page, "unknown")).reason, "aborted");
    assert.equal((await runs()).length, 1);
  });
});

test("an abort during the dry run is cancelled, and fills nothing", async (t) => {
  const { page, proxy } = await visit(t, "/");
  await abortOnceSent(page, proxy, "send_message", { to: "Ada" });
  assert.equal((await lastCall(page, "cancelled")).text, "Cancelled. Nothing was done.");
  assert.equal(await page.inputValue("[name=to]"), "");
});

test("an abort during a read is cancelled", async (t) => {
  const { page, proxy, events } = await visit(t, "/");
  await abortOnceSent(page, proxy, "echo", NOTE);
  await lastCall(page, "cancelled");
  assert.deepEqual(await events(), ["activated echo", "cancelled echo cancelled"]);
});

test("a form that is hidden during the dry run is not filled", async (t) => {
  const { page, proxy } = await visit(t, "/");
  const held = holdAnswers(proxy);
  const { result } = await startCall(page, "send_message", { to: "Ada" });
  await eventually(() => assert.equal(held.length, 1));
  await page.evaluate(() => (document.forms.send_message.hidden = true));
  held[0]();
  assert.equal(outcome(await result).status, "cancelled");
  assert.equal(await page.inputValue("[name=to]"), "");
});

test("rapid equal calls each run, each with its own id", async (t) => {
  const { page, proxy, runs } = await visit(t, "/");
  const results = await Promise.all(Array.from({ length: 10 }, () => call(page, "add_note", NOTE)));
  assert.equal(new Set(results.map(({ text }) => text)).size, 10);
  assert.equal(new Set(proxy.calls.map(({ headers }) => headers["idempotency-key"])).size, 10);
  assert.equal((await runs()).length, 10);
});

describe("a late answer does not overwrite a newer one", () => {
  async function answerBackwards(page, proxy, ...calls) {
    const held = holdAnswers(proxy);
    const started = [];
    for (const [name, args] of calls) {
      started.push(await startCall(page, name, args));
      await eventually(() => assert.equal(held.length, started.length));
    }
    const results = [];
    while (held.length) {
      held.pop()();
      results.unshift(outcome(await started.pop().result).status);
    }
    return results;
  }

  test("in a fragment, even of another tool", async (t) => {
    const { page, proxy } = await visit(t, "/");
    assert.deepEqual(await answerBackwards(page, proxy, ["add_note", NOTE], ["echo", { text: "new" }]), [
      "ok",
      "ok",
    ]);
    assert.equal(await page.textContent("#status"), "new");
  });

  test("in a page", async (t) => {
    const { page, proxy } = await visit(t, "/search");
    await answerBackwards(page, proxy, ["search", { query: "old" }], ["search", { query: "new" }]);
    assert.deepEqual(
      [await page.textContent("#found"), await page.inputValue("[name=query]")],
      ["new", "new"],
    );
  });

  test("in a form that waits", async (t) => {
    const { page, proxy } = await visit(t, "/");
    const results = await answerBackwards(
      page,
      proxy,
      ["send_message", { to: "Old" }],
      ["send_message", { to: "New" }],
    );
    assert.deepEqual(results, ["cancelled", "awaiting_user"]);
    assert.equal(await page.inputValue("[name=to]"), "New");
    assert.deepEqual((await pageContext(page)).pending, ["send_message"]);
  });
});

test("an oversized result is cut, and does not crowd out the context", async (t) => {
  const { page } = await visit(t, "/");
  const result = await callTool(page, "echo", { text: "é".repeat(50), times: 500 });
  assert.ok(Buffer.byteLength(JSON.stringify(result)) <= 8192);
  const { data, omitted, truncated } = result.structuredContent;
  assert.deepEqual([data.length + omitted.data, truncated], [500, true]);
  assert.match(result.content[0].text, /\[cut: .*\]$/);
  assert.equal((await pageContext(page)).last_call.tool, "echo");
});

test("a tab that is older than the deploy is told to reload", async (t) => {
  const { page, proxy } = await visit(t, "/");
  await expectTools(page, HOME_TOOLS);
  const redeployed = await startServer("runtime_fixture", { REDEPLOYED: "1" });
  t.after(redeployed.stop);
  proxy.upstream = redeployed.url;
  const result = await call(page, "add_note", NOTE);
  assert.equal(verdict(result), "failed stale");
  assert.match(result.text, /Reload/);
  assert.deepEqual(await (await fetch(`${redeployed.url}/runs`)).json(), []);
});
