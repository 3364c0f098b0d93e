// Real clients connect from an address alone, while a person signs in and allows them in Chromium.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { UnauthorizedError } from "@modelcontextprotocol/client";

import { axeViolations, eventually, launch, openPage, root, startProxy, startServer } from "./support/index.js";
import { CONFORMANCE, connectRemote, finishSignIn, REVISIONS } from "./support/remote.js";
import { CARD, EMAIL, ORDER, PASSWORD, press } from "./support/shop.js";

const CLIENTS = join(root, ".cache/clients");
const ADMIN = ["admin@example.com", "demo-password"];

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

async function start(t, example, env) {
  const server = await startServer(example, env);
  t.after(server.stop);
  return server;
}

const helpdesk = async (t) => `${(await start(t, "helpdesk")).url}/t/acme/mcp`;

async function folder(t) {
  const path = await mkdtemp(join(tmpdir(), "client-"));
  t.after(() => rm(path, { recursive: true, force: true }));
  return path;
}

/** Opens the address that a client gave, and signs in. The consent page then shows. */
async function consentPage(t, url, [email, password], options) {
  const page = await openPage(t, browser, url, options);
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await press(page, "Sign in");
  await page.getByRole("button", { name: "Allow" }).waitFor();
  return page;
}

/** What the official client keeps between its connections, and the address to which the person returns. */
async function provider(t, name = "Test assistant") {
  const server = createServer((_, response) => response.end("Connected."));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const redirectUrl = `http://127.0.0.1:${server.address().port}/callback`;
  const kept = {};
  const own = { kept, redirectUrl, clientMetadata: { client_name: name, redirect_uris: [redirectUrl] } };
  for (const what of ["ClientInformation", "Tokens", "CodeVerifier", "DiscoveryState"]) {
    const getter = what[0].toLowerCase() + what.slice(1);
    own[getter] = () => kept[getter];
    own[`save${what}`] = (value) => void (kept[getter] = value);
  }
  return { ...own, redirectToAuthorization: (url) => void (kept.url = url.href) };
}

async function allow(page, url, authProvider) {
  await press(page, "Allow");
  await page.waitForURL(`${authProvider.redirectUrl}?*`);
  await finishSignIn(url, authProvider, new URL(page.url()).searchParams);
}

/** Runs a client that prints an address, allows it there, and gives its output once it has ended well. */
async function runClient(t, command, args, env) {
  const child = spawn(command, args, { env });
  t.after(() => child.kill());
  const ended = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const printed = () => output.match(/^http:\/\/(127\.0\.0\.1|localhost):\S+(?=\n)/m)?.[0];
  await eventually(() => assert.ok(printed(), output), 90_000);
  await press(await consentPage(t, printed(), ADMIN), "Allow");
  assert.equal((await ended)[0], 0, output);
  return output;
}

for (const revision of REVISIONS) {
  test(`${revision}: the TypeScript client connects, outlives a restart, and is disconnected`, async (t) => {
    const proxy = await startProxy(t);
    const env = { ORIGIN: proxy.url, DATABASE: join(await folder(t), "desk.sqlite") };
    const first = await start(t, "helpdesk", env);
    proxy.upstream = first.url;
    const [url, authProvider] = [`${proxy.url}/t/acme/mcp`, await provider(t, "<b>Helper</b>")];
    await assert.rejects(connectRemote(t, url, { revision, authProvider }));
    await allow(await consentPage(t, authProvider.kept.url, ADMIN), url, authProvider);
    const mcp = await connectRemote(t, url, { revision, authProvider });
    assert.equal((await mcp.call("search_tickets")).status, "ok");

    await first.stop();
    proxy.upstream = (await start(t, "helpdesk", env)).url;
    assert.equal((await mcp.call("search_tickets")).status, "ok");
    authProvider.kept.tokens.access_token = "wmcp_access_expired";
    assert.equal((await mcp.call("search_tickets")).status, "ok");

    const page = await consentPage(t, authProvider.kept.url, ADMIN);
    await page.goto(`${proxy.url}/t/acme/tokens`);
    await page.getByText("<b>Helper</b>", { exact: true }).waitFor();
    await page.getByRole("button", { name: "Disconnect" }).click();
    await page.getByText("No assistant is connected.").waitFor();
    await assert.rejects(mcp.call("search_tickets"), /revoked|Unauthorized/);
  });
}

test("the Python SDK connects and searches", async (t) => {
  const args = [join(root, "tests/clients/search.py"), await helpdesk(t)];
  assert.match(await runClient(t, join(CLIENTS, "bin/python"), args, {}), /found [1-9]/);
});

test("the Codex CLI signs in", async (t) => {
  const [url, home, nowhere] = [await helpdesk(t), await folder(t), await startProxy(t)];
  const config = `mcp_oauth_credentials_store = "file"
    check_for_update_on_startup = false
    analytics.enabled = false
    mcp_servers.desk.url = "${url}"`;
  await writeFile(join(home, "config.toml"), config);
  // Any request to another host ends at a proxy that forwards nothing.
  const env = { HOME: home, CODEX_HOME: home, ALL_PROXY: nowhere.url, NO_PROXY: "127.0.0.1,localhost" };
  await runClient(t, process.execPath, [join(CLIENTS, "node_modules/.bin/codex"), "mcp", "login", "desk"], env);
  const [token] = (await readFile(join(home, ".credentials.json"), "utf8")).match(/wmcp_access_\w+/);
  assert.equal((await (await connectRemote(t, url, { token })).call("search_tickets")).status, "ok");
});

test("the conformance suite's authorisation scenarios pass", async (t) => {
  const url = await helpdesk(t);
  const body = JSON.stringify({ redirect_uris: ["http://127.0.0.1/callback"] });
  const { client_id } = await (await fetch(`${url}/oauth/register`, { method: "POST", body })).json();
  const free = createServer();
  await once(free.listen(0, "127.0.0.1"), "listening");
  const { port } = free.address();
  await once(free.close(), "close");
  const options = ["--url", `${url}/oauth`, "--client-id", client_id, "--resource", url, "--port", port];
  const output = await runClient(t, process.execPath, [...CONFORMANCE, "authorization", ...options], {});
  for (const scenario of ["authorization-server-metadata-endpoint", "authorization-code-grant"]) {
    assert.match(output, new RegExp(`${scenario}: [1-9]\\d* passed, 0 failed`));
  }
});

for (const javaScriptEnabled of [true, false]) {
  test(`on a phone ${javaScriptEnabled ? "with" : "without"} script, a guest's assistant signs in and checks out`, async (t) => {
    const shop = await start(t, "shop", { RUST_LOG: "trace" });
    const [url, authProvider] = [`${shop.url}/mcp`, await provider(t, "A".repeat(80))];
    const mcp = await connectRemote(t, url, { authProvider });
    assert.equal((await mcp.call("search_products", { query: "mug" })).status, "ok");
    await assert.rejects(mcp.call("add_to_cart", { sku: "MUG-008" }), UnauthorizedError);

    const phone = { javaScriptEnabled, viewport: { width: 390, height: 800 } };
    const page = await consentPage(t, authProvider.kept.url, [EMAIL, PASSWORD], phone);
    assert.deepEqual(await page.locator(".webmcp-facts dd").allTextContents(), [EMAIL, "127.0.0.1"]);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    if (javaScriptEnabled) assert.deepEqual(await axeViolations(page), []);
    await allow(page, url, authProvider);

    assert.equal((await mcp.call("add_to_cart", { sku: "MUG-008" })).status, "ok");
    const link = (await mcp.call("place_order", ORDER)).url;
    await page.goto(link);
    await page.getByLabel("Card number").fill(CARD);
    await page.locator(".webmcp-hand-over .webmcp-form button[type=submit]").click();
    await page.waitForURL("**/orders/*");
    assert.equal((await mcp.outcomeOf(link)).status, "ok");
    assert.deepEqual(page.errors, []);
    assert.match(shop.log(), /TRACE.*rmcp/);
    assert.doesNotMatch(shop.log(), /wmcp_/);
  });
}

test("the endpoint's address opens a page that helps a person connect", async (t) => {
  const url = await helpdesk(t);
  const page = await openPage(t, browser, url, { viewport: { width: 390, height: 800 } });
  const link = new URL(await page.getByRole("link", { name: "Add to Claude" }).getAttribute("href"));
  assert.deepEqual([link.searchParams.get("connectorUrl"), await page.locator("code").textContent()], [url, url]);
  assert.deepEqual(await axeViolations(page), []);
});
