// The inspector's view of the MCP endpoint.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before, test } from "node:test";

import { axeViolations, eventually, launch, openPage, startServer } from "./support/index.js";
import { connectRemote, signedInAs } from "./support/remote.js";

let bistro, tenants, browser;
before(async () => {
  [bistro, tenants, browser] = await Promise.all([startServer("bistro"), startServer("mcp_fixture"), launch()]);
});
after(() => Promise.all([browser?.close(), bistro?.stop(), tenants?.stop()]));

const snippet = (page, label) => page.locator(".snippet", { hasText: label }).locator("pre").textContent();
const toolsCard = (page) => page.getByRole("region", { name: "Tools", exact: true });
const listed = (page) => toolsCard(page).locator("tr:has(details) td:first-child code").allTextContents();

async function useToken(page, token) {
  await page.getByLabel("Bearer token").fill(token);
  await page.getByLabel("Bearer token").blur();
}

test("it lists what a model gets from the address that it says to copy", async (t) => {
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await openPage(t, browser, `${bistro.url}/_webmcp/`, { permissions });
  await page.getByRole("link", { name: "MCP endpoint" }).click();
  await page.getByText("for a client without a token").waitFor();
  await page.getByRole("button", { name: "Copy for Claude or ChatGPT" }).click();
  await page.getByText("Copied.").waitFor();

  const { tools } = await connectRemote(t, await page.evaluate(() => navigator.clipboard.readText()));
  const forModel = tools.filter(({ name }) => name !== "confirm_call");
  assert.deepEqual((await toolsCard(page).locator("pre").allTextContents()).map(JSON.parse), forModel);
  assert.equal(await snippet(page, "Claude Code"), `claude mcp add --transport http the-copper-pot ${bistro.url}/mcp`);

  await toolsCard(page).getByRole("link", { name: "reserve_table" }).click();
  await page.locator(".heading").getByText("MCP", { exact: true }).waitFor();
  assert.deepEqual(page.errors, []);
});

test("it uses a token and never the session, and shows what each may use", async (t) => {
  const { prepare } = signedInAs("ada", tenants.url);
  const page = await openPage(t, browser, `${tenants.url}/t/acme/_webmcp/#mcp`, { prepare, bypassCSP: true });
  await page.getByText("needs a bearer token").waitFor();
  assert.deepEqual(await toolsCard(page).getByRole("link").allTextContents(), ["pay", "pay_by_card", "audit"]);
  await useToken(page, "nobody");
  await page.getByText("refuses this token").waitFor();

  await useToken(page, "bob");
  await page.getByRole("row", { name: /audit.*not offered/ }).waitFor();
  assert.deepEqual(await listed(page), ["pay", "pay_by_card", "get_call_outcome"]);
  await useToken(page, "ada");
  await eventually(async () => assert.ok((await listed(page)).includes("audit")));
  assert.equal(await page.locator("img").count(), 0);

  assert.deepEqual(JSON.parse(await snippet(page, "Cursor")).mcpServers["127-0-0-1"], {
    url: `${tenants.url}/t/acme/mcp`,
    headers: { Authorization: "Bearer ada" },
  });
});

test("the shell reads the command's address and token as they are", async (t) => {
  const [address, token] = [`${tenants.url}/t/o'neil&(sons)/`, `a'b "c" $HOME`];
  const page = await openPage(t, browser, `${address}_webmcp/#mcp`);
  await useToken(page, token);
  const words = execFileSync("sh", ["-c", `printf '%s\\n' ${await snippet(page, "Claude Code")}`]);
  assert.deepEqual(`${words}`.trim().split("\n").slice(-3), [
    `${address}mcp`,
    "--header",
    `Authorization: Bearer ${token}`,
  ]);
});

test("it says when the endpoint is set up for another origin", async (t) => {
  const server = await startServer("mcp_fixture", { ORIGIN: "https://pay.example" });
  t.after(server.stop);
  const page = await openPage(t, browser, `${server.url}/t/acme/_webmcp/#mcp`);
  await useToken(page, "ada");
  await page.getByText(`set up for https://pay.example, and this page is at ${server.url}.`).waitFor();
  assert.equal(await snippet(page, "Claude or ChatGPT"), "https://pay.example/t/acme/mcp");
});

test("without a clipboard, it selects the text", async (t) => {
  const prepare = (page) => page.addInitScript(() => delete Navigator.prototype.clipboard);
  const page = await openPage(t, browser, `${bistro.url}/_webmcp/#mcp`, { prepare });
  await page.getByRole("button", { name: "Copy for Claude or ChatGPT" }).click();
  assert.equal(await page.evaluate(() => `${getSelection()}`), `${bistro.url}/mcp`);
});

test("a site without an endpoint has no such view", async (t) => {
  const server = await startServer("inspected");
  t.after(server.stop);
  const page = await openPage(t, browser, `${server.url}/t/acme/_webmcp/#mcp`);
  await page.getByRole("heading", { name: "Overview" }).waitFor();
  assert.equal(await page.getByText("MCP endpoint").count(), 0);
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 360],
]) {
  test(`it is accessible and fits: ${colorScheme}, ${width} px`, async (t) => {
    const options = { colorScheme, viewport: { width, height: 800 } };
    const page = await openPage(t, browser, `${bistro.url}/_webmcp/#mcp`, options);
    await page.getByText("As listed").first().click();
    assert.deepEqual(await axeViolations(page), []);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });
}
