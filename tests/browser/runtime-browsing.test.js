import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";

import { call, callTool, connectMcp, eventually, findTool, holdAnswers, LIBRARIES } from "./support/index.js";
import { outcome, pageContext, root, toolNames, useFixture } from "./support/index.js";

const env = { BROWSING: "1" };
const visit = useFixture();

const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();
const open = (page, url, rest) => call(page, "open_page", { url, ...rest });
const read = async (page, input) => (await call(page, "read_page", input)).data.markdown;
const setBody = (page, html) =>
  page.evaluate((html) => {
    for (const part of document.querySelectorAll("nav,main")) part.remove();
    document.body.insertAdjacentHTML("afterbegin", html);
  }, html);

describe("open_page", () => {
  for (const [library, variables] of Object.entries({ "no library": {}, ...LIBRARIES })) {
    test(`goes where a link would, with ${library}`, async (t) => {
      const { page } = await visit(t, "/", { env: { ...env, ...variables } });
      await page.evaluate(() => (globalThis.sameDocument = true));
      const opened = await open(page, "/search?query=tea");
      assert.deepEqual(
        [opened.status, opened.url, opened.data],
        ["ok", "/search?query=tea", { tools: ["search"] }],
      );
      await heading(page, "Search");
      await eventually(async () => assert.match(await read(page), /^tea$/m));
      assert.equal(await page.evaluate(() => !!globalThis.sameDocument), library !== "no library");

      assert.deepEqual((await open(page, "/notes/a%20b")).data.tools, ["ponder"]);
      await heading(page, "Note a b");
      await findTool(page, "ponder");
      await page.goBack();
      await heading(page, "Search");
      await eventually(async () => assert.equal((await pageContext(page)).path, "/search"));
      assert.deepEqual(page.errors, []);
    });
  }

  test("works beneath a prefix, and reaches pages that the context has no room for", async (t) => {
    const { page } = await visit(t, "/notes/1", { env: { ...env, PREFIX: "/app" } });
    const { pages, more_pages } = await pageContext(page);
    assert.deepEqual([pages.length, more_pages], [32, true]);
    const refused = await open(page, "/help/39");
    assert.ok(refused.data.allowed.includes("/app/help/39"), refused.text);
    assert.equal((await open(page, "/app/help/39")).status, "ok");
    await page.waitForURL("**/app/help/39");
  });

  test("fails if the server cannot be asked, while the context still answers", async (t) => {
    const { page } = await visit(t, "/notes/1", { env });
    await page.route(/\/_webmcp\/pages-/, (route) => route.abort());
    const { path, pages, more_pages } = await pageContext(page);
    assert.deepEqual([path, pages, more_pages], ["/notes/1", [], true]);
    assert.equal((await open(page, "/search")).reason, "network");
  });

  test("refuses all that is not a page which the visitor may know, and runs none of it", async (t) => {
    const { page, runs, proxy } = await visit(t, "/", { env });
    const other = proxy.url.replace("127.0.0.1", "localhost");
    const urls = [
      "/notes/export",
      "/notes/staff",
      "/runs",
      "/ponder?milliseconds=1",
      "/nowhere",
      "/notes/{id}",
    ];
    urls.push(
      "/notes/1/../export",
      "/?_webmcp=manifest",
      other,
      other.slice(5),
      "javascript:alert(1)",
      "http://",
    );
    for (const url of urls) {
      const { status, text } = await open(page, url);
      assert.equal(status, "invalid", url);
      assert.match(text, /"\/notes\/{id}"/);
      assert.doesNotMatch(text, /staff|export/);
    }
    for (const [input, code] of [
      [{}, "required"],
      [{ url: 4 }, "type"],
      [{ url: "/", discard: "false" }, "type"],
      [{ path: "/" }, "unknown"],
    ]) {
      assert.equal((await call(page, "open_page", input)).errors[0].code, code);
    }
    assert.deepEqual([await runs(), page.url(), page.errors], [[], `${proxy.url}/`, []]);

    await setBody(
      page,
      `<p data-webmcp-open><a href="/notes/export">Export</a> <a href="${other}">Other</a></p>`,
    );
    assert.ok((await open(page, other)).data.allowed.includes("/notes/export"));
    assert.equal((await open(page, "/notes/export?all=1")).status, "invalid");
    assert.equal((await open(page, "/notes/export", { discard: null })).status, "ok");
    await page.getByText("Exported.").waitFor();
  });

  test("saves a marked download, and the page stays in use", async (t) => {
    const { page } = await visit(t, "/help/1", { env });
    await setBody(page, `<a href="/notes/export" download data-webmcp-open>Export</a>`);
    const [download, { text }] = await Promise.all([
      page.waitForEvent("download"),
      open(page, "/notes/export"),
    ]);
    assert.match(text, /being saved/);
    assert.equal(await readFile(await download.path(), "utf8"), "Exported.");
    assert.equal((await pageContext(page)).path, "/help/1");
  });

  test("keeps the visitor's typing and a waiting call, unless it is told to discard them", async (t) => {
    const { page } = await visit(t, "/", { env });
    await page.locator("#send_message [name=to]").fill("Ada");
    assert.match((await open(page, "/list")).text, /lose what the visitor has typed/);
    assert.equal((await open(page, "/#status")).status, "ok");
    await call(page, "send_message", {});
    const refused = await open(page, "/list");
    assert.deepEqual([refused.status, refused.reason], ["failed", "unsent_work"]);
    assert.match(refused.text, /send_message/);
    assert.equal(await page.inputValue("#send_message [name=to]"), "Ada");

    await open(page, "/list", { discard: true });
    await heading(page, "List");
    assert.equal((await pageContext(page)).outcomes[0].status, "cancelled");
  });

  test("is busy while the visitor's submission is under way, even with discard", async (t) => {
    const { page, proxy } = await visit(t, "/", { env });
    await call(page, "send_message", { to: "Ada" });
    const held = holdAnswers(proxy);
    await page.locator("#send_message button").last().click();
    await eventually(() => assert.equal(held.length, 1));
    assert.equal((await open(page, "/list", { discard: true })).reason, "busy");
  });

  test("makes later calls busy until the page has come", async (t) => {
    const { page } = await visit(t, "/", { env: { ...env, ...LIBRARIES["htmx 4"], BRIDGE: "1" } });
    const mcp = await connectMcp(page);
    await assert.rejects(
      mcp.callTool("bid"),
      /Unknown tool: bid\. It is on \/list\. Go there with open_page/,
    );
    const requested = new Promise((resolve) => page.route("**/list*", resolve));
    await mcp.callTool("open_page", { url: "/list" });
    const route = await requested;
    for (const name of ["echo", "read_page", "get_page_context", "bid"]) {
      const { reason, text } = outcome(await mcp.callTool(name));
      assert.deepEqual([reason, /Call again/.test(text)], ["busy", true], name);
    }
    await route.continue();
    await eventually(async () =>
      assert.equal(outcome(await mcp.callTool("get_page_context")).data.path, "/list"),
    );
  });
});

describe("read_page", () => {
  const sample = (extension) => readFile(join(root, `tests/read-page.${extension}`), "utf8");

  test("gives what the visitor sees, main content first", async (t) => {
    const { page } = await visit(t, "/help/1", { env });
    const { annotations } = await findTool(page, "read_page");
    assert.deepEqual([annotations.readOnly, annotations.untrustedContent], [true, true]);
    await setBody(page, await sample("html"));
    assert.equal(await read(page), (await sample("md")).trim());

    assert.equal(await read(page, { query: "CREME" }), "# Care and returns\n## Returns\n- Crème jugs a jug");
    const row = "# Care and returns\n## Prices\n| Item | Price |\n|-|-|\n| Mug | |";
    assert.equal(await read(page, { query: "mug prices", cursor: null }), row);
    assert.equal(await read(page, { query: "mug unicorn" }), row);
    assert.equal(await read(page, { query: "total" }), "# Care and returns\n## Prices\nTotal\n$268");
    assert.match((await call(page, "read_page", { query: "secret" })).text, /^Nothing on this page matches/);
  });

  test("leaves out what styles hide, and follows shadow roots", async (t) => {
    const { page } = await visit(t, "/help/1", { env });
    const styles = [
      "visibility:hidden",
      "opacity:0",
      "font-size:0",
      "color:transparent",
      "height:0;overflow:hidden",
    ];
    styles.push(
      "position:absolute;left:-9999px",
      "position:absolute;clip:rect(0,0,0,0)",
      "clip-path:inset(50%)",
    );
    styles.push("text-indent:-9999px", "content-visibility:hidden");
    const hidden = styles.map((style) => `<div style="${style}">SECRET <b>SECRET</b></div>`).join("");
    await setBody(
      page,
      `${hidden}<div data-webmcp-private><main>SECRET</main></div><p id="host">slotted</p>`,
    );
    await page.evaluate(() => {
      document.getElementById("host").attachShadow({ mode: "open" }).innerHTML = "Shadow, <slot></slot>";
    });
    assert.equal(await read(page), "Shadow, slotted");
  });

  test("gives a long page in parts that fit, and knows a cursor of another text", async (t) => {
    const { page } = await visit(t, "/help/1", { env: { ...env, RESULT_BYTES: "4096" } });
    const lines = Array.from({ length: 200 }, (_, number) => `Line ${number} is "größer".`);
    const unbroken = "𠮷".repeat(1500);
    await setBody(page, [...lines, unbroken].map((line) => `<p>${line}</p>`).join(""));
    const parts = [];
    do {
      const result = await callTool(page, "read_page", { cursor: parts.at(-1)?.next_cursor });
      assert.ok(Buffer.byteLength(JSON.stringify(result)) <= 4096);
      assert.ok(result.content[0].text.endsWith(result.structuredContent.data.markdown));
      parts.push(result.structuredContent.data);
    } while (parts.at(-1).next_cursor);
    const whole = parts.map(({ markdown }) => markdown).join("\n");
    assert.deepEqual(whole.split("\n").slice(0, 200), lines);
    assert.equal(whole.split("\n").slice(200).join(""), unbroken);
    assert.ok(whole.isWellFormed());

    await page.evaluate(() => document.querySelector("p").remove());
    for (const cursor of [parts[0].next_cursor, "-1", "x"]) {
      assert.equal((await call(page, "read_page", { cursor })).errors[0].field, "cursor");
    }
  });
});

test("a tool's own time-out outranks the site's", async (t) => {
  const { page } = await visit(t, "/notes/1", { env: { ...env, TIMEOUT_MS: "100" } });
  assert.equal((await call(page, "ponder", { milliseconds: 400 })).status, "ok");
});

test("a site without browsing has neither the tools nor their script", async (t) => {
  const { page } = await visit(t, "/wizard");
  await pageContext(page);
  assert.deepEqual(await toolNames(page), ["choose_plan", "get_page_context"]);
  const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  assert.doesNotMatch(loaded.join(), /browse\.js/);
});
