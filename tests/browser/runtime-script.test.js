import assert from "node:assert/strict";
import { describe, test } from "node:test";

import {
  call,
  callTool,
  eventually,
  findTool,
  lastCall,
  outcome,
  pageContext,
  startCall,
  useFixture,
} from "./support/index.js";

const visit = useFixture();

function pageScript() {
  (globalThis.webmcp ??= []).push((page) => {
    page.implement("highlight", async (args) => ({ text: "Pointed.", data: args }));
    page.implement("paint", ({ colour }) => void (document.body.dataset.colour = colour));
    page.context("colour", () => document.body.dataset.colour);
  });
}

const implement = (page, name, body) =>
  page.evaluate(`webmcp.push((page) => page.implement("${name}", (args, { signal }) => ${body}))`);

test("page script that comes first gets arguments that the server has checked", async (t) => {
  const { page } = await visit(t, "/script", { prepare: (page) => page.addInitScript(pageScript) });
  assert.deepEqual(await call(page, "highlight", { line: " 3 " }), {
    status: "ok",
    data: { line: 3 },
    text: 'Pointed.\n{"line":3}',
  });
  assert.equal((await call(page, "highlight", { line: 10 })).status, "invalid");
  assert.deepEqual(page.errors, []);
});

test("a page's own variable for the queue does not hide the runtime", async (t) => {
  // Playwright's own init scripts run inside a function.
  const declare = async (page) => {
    const session = await page.context().newCDPSession(page);
    await session.send("Page.enable");
    const source = "const webmcp = (globalThis.webmcp ??= []);";
    await session.send("Page.addScriptToEvaluateOnNewDocument", { source });
  };
  const { page } = await visit(t, "/script", { prepare: declare });
  await page.evaluate(pageScript);
  assert.equal((await call(page, "highlight", { line: 3 })).status, "ok");
});

test("a call waits for page script that comes last", async (t) => {
  const { page, proxy } = await visit(t, "/script");
  const { result } = await startCall(page, "highlight", { line: 1 });
  await eventually(() => assert.equal(proxy.calls.length, 1));
  await page.evaluate(pageScript);
  assert.equal(outcome(await result).status, "ok");
});

test("a write asks first, and the context has the page's live values", async (t) => {
  const { page } = await visit(t, "/script");
  await page.evaluate(pageScript);
  assert.equal((await call(page, "paint", { colour: "red" })).status, "awaiting_user");
  assert.deepEqual((await pageContext(page)).live, { colour: null });
  assert.equal(await page.textContent("dialog h2"), "Paint");
  await page.getByRole("button", { name: "Confirm" }).click();
  assert.equal((await lastCall(page, "ok")).text, "Done.");
  assert.deepEqual((await pageContext(page)).live, { colour: "red" });
});

test("a write that has a form asks in the dialog too", async (t) => {
  const { page } = await visit(t, "/palette", { prepare: (page) => page.addInitScript(pageScript) });
  assert.equal((await call(page, "paint", { colour: "red" })).status, "awaiting_user");
  assert.equal(await page.getAttribute("body", "data-colour"), null);
  await page.getByRole("button", { name: "Confirm" }).click();
  await lastCall(page, "ok");
  assert.equal(await page.getAttribute("body", "data-colour"), "red");
});

test("untrusted state marks get_page_context", async (t) => {
  const { page } = await visit(t, "/script");
  assert.equal((await findTool(page, "get_page_context")).annotations.untrustedContent, true);
  assert.equal((await pageContext(page)).untrusted, true);
});

describe("an implementation", () => {
  test("that throws is a failure without its message", async (t) => {
    const { page } = await visit(t, "/script");
    await implement(page, "highlight", `{ throw new Error("secret"); }`);
    const result = await call(page, "highlight", { line: 1 });
    assert.deepEqual([result.status, result.reason], ["failed", "script_error"]);
    assert.doesNotMatch(result.text, /secret/);
    assert.deepEqual(page.errors, ["secret"]);
  });

  test("that is missing or hangs is answered at the time-out, and its signal aborts", async (t) => {
    const { page } = await visit(t, "/script", { env: { TIMEOUT_MS: "1500" } });
    assert.equal((await call(page, "highlight", { line: 1 })).reason, "script_error");
    await implement(page, "highlight", "new Promise(() => (globalThis.signal = signal))");
    assert.equal((await call(page, "highlight", { line: 1 })).reason, "timeout");
    assert.equal(await page.evaluate(() => globalThis.signal.aborted), true);
  });

  test("that returns too much is cut to 8 KB", async (t) => {
    const { page } = await visit(t, "/script");
    await implement(page, "highlight", `({ text: "Lines.", data: '😀"'.repeat(9000) })`);
    const result = await callTool(page, "highlight", { line: 1 });
    assert.ok(Buffer.byteLength(JSON.stringify(result)) <= 8192);
    const text = "Lines. [cut: the data was too long]";
    assert.deepEqual(result.structuredContent, { status: "ok", text, truncated: true });
    assert.equal(result.content[0].text, text);
  });
});
