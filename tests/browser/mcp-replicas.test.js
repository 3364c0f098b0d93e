// Two processes behind one address, with a real Redis. The tests choose which one each step reaches.

import assert from "node:assert/strict";
import { test } from "node:test";

import { launch, openPage, startProxy, startServer } from "./support/index.js";
import { startRedis } from "./support/redis.js";
import { ACCEPT, connectRemote, REVISIONS, signedInAs } from "./support/remote.js";

async function cluster(t) {
  const [redis, proxy] = await Promise.all([startRedis(), startProxy(t)]);
  t.after(redis.stop);
  const start = () => startServer("mcp_fixture", { REDIS_URL: redis.url, ORIGIN: proxy.url });
  const replicas = [await start(), await start()];
  t.after(() => Promise.all(replicas.map(({ stop }) => stop())));

  const reach = (index) => (proxy.upstream = replicas[index].url);
  reach(0);
  return {
    redis,
    replicas,
    reach,
    connect: (options) => connectRemote(t, `${proxy.url}/t/acme/mcp`, { token: "ada", ...options }),
    /** Each replica's writes. */
    runs: () => Promise.all(replicas.map(async ({ url }) => (await fetch(`${url}/runs`)).json())),
  };
}

for (const revision of REVISIONS) {
  test(`${revision}: each message can reach another replica`, async (t) => {
    const { reach, connect } = await cluster(t);
    let sent = 0;
    function inTurns(url, request) {
      reach(sent++ % 2);
      return fetch(url, request);
    }
    const mcp = await connect({ revision, fetch: inTurns });
    assert.deepEqual([(await mcp.call("audit")).status, (await mcp.call("audit")).status], ["ok", "ok"]);
  });
}

test("one replica asks, and the other takes the yes", async (t) => {
  const { reach, connect, runs } = await cluster(t);
  const mcp = await connect({ onElicit: () => reach(1) && ACCEPT });
  assert.equal((await mcp.call("pay", { invoice: 1 })).status, "ok");
  assert.deepEqual(await runs(), [[], ["ada paid 1"]]);
});

test("a yes that reaches both replicas at once pays once", async (t) => {
  const { replicas, connect, runs } = await cluster(t);
  async function toBoth(url, request) {
    if (!JSON.parse(request.body).params.requestState) return fetch(url, request);
    const [first, second] = await Promise.all(replicas.map(({ url }) => fetch(`${url}/t/acme/mcp`, request)));
    assert.deepEqual(await first.json(), await second.clone().json());
    return second;
  }
  const mcp = await connect({ fetch: toBoth, onElicit: () => ACCEPT });
  const invoices = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
  for (const invoice of invoices) assert.equal((await mcp.call("pay", { invoice })).status, "ok");
  assert.deepEqual(
    (await runs()).flat().sort(),
    invoices.map((invoice) => `ada paid ${invoice}`),
  );
});

test("each step of a hand-over can reach another replica", async (t) => {
  const [{ reach, connect, runs }, browser] = await Promise.all([cluster(t), launch()]);
  const mcp = await connect();
  const { url } = await mcp.call("pay", { invoice: 2 });

  reach(1);
  const page = await openPage(t, browser, url, signedInAs("ada", url));
  t.after(() => browser.close());
  assert.equal(await page.getByLabel("Invoice").inputValue(), "2");

  reach(0);
  await page.getByRole("button", { name: "Pay" }).click();
  await page.getByText("Paid.").waitFor();

  reach(1);
  assert.equal((await mcp.outcomeOf(url)).text, "Paid.");
  await page.goto(url);
  await page.getByText("Paid.").waitFor();
  assert.deepEqual(await runs(), [["ada paid 2"], []]);
});

test("two tabs that submit one link to both replicas at once pay once", async (t) => {
  const { replicas, connect, runs } = await cluster(t);
  const [mcp, headers] = [await connect(), { cookie: "user=ada" }];
  async function formAt(url) {
    const html = await (await fetch(url, { headers })).text();
    const hidden = html.matchAll(/type="hidden" name="([^"]+)" value="([^"]*)"/g);
    return new URLSearchParams([...[...hidden].map(([, name, value]) => [name, value.replaceAll("&quot;", '"')]), ["invoice", 3]]);
  }
  for (let round = 1; round <= 10; round++) {
    const { url } = await mcp.call("pay", { invoice: 3 });
    const bodies = [await formAt(url), await formAt(url)];
    const submit = ({ url }, tab) => fetch(`${url}/t/acme/pay`, { method: "POST", headers, body: bodies[tab] });
    const statuses = (await Promise.all(replicas.map(submit))).map(({ status }) => status);
    assert.deepEqual([statuses.sort(), (await runs()).flat().length], [[200, 410], round]);
  }
});

test("while Redis is down, reads work and nothing is paid", async (t) => {
  const { redis, connect, runs } = await cluster(t);
  const asking = await connect({ onElicit: () => redis.stop().then(() => ACCEPT) });
  const mcp = await connect();
  const { url } = await mcp.call("pay", { invoice: 4 });

  // The server cannot tell whether it has had this yes before.
  assert.equal((await asking.call("pay", { invoice: 5 })).status, "unknown");
  for (const client of [asking, mcp]) assert.equal((await client.call("pay", { invoice: 6 })).status, "failed");
  assert.equal((await fetch(url, { headers: { cookie: "user=ada" } })).status, 503);
  assert.equal((await mcp.call("audit")).status, "ok");
  assert.deepEqual(await runs(), [[], []]);
});
