// Two processes that share a real Redis.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { startRedis } from "./support/redis.js";
import { startServer } from "./support/server.js";

async function cluster(t) {
  const folder = await mkdtemp(join(tmpdir(), "replicas-"));
  const redis = await startRedis();
  t.after(() => Promise.all([redis.stop(), rm(folder, { recursive: true })]));
  const RUNS = join(folder, "runs");
  async function start() {
    const replica = await startServer("replica", { REDIS_URL: redis.url, RUNS });
    t.after(replica.stop);
    return replica;
  }
  const runs = async () => (await readFile(RUNS, "utf8").catch(() => "")).split("\n").filter(Boolean);
  return { redis, start, runs, gate: join(folder, "gate") };
}

async function pay(replica, key, values) {
  const headers = { "content-type": "application/json", "idempotency-key": key };
  const response = await fetch(`${replica.url}/pay`, { method: "POST", headers, body: JSON.stringify(values) });
  const { status, data } = (await response.json()).structuredContent;
  return { http: response.status, status, pid: data };
}

async function until(condition) {
  while (!(await condition())) await sleep(10);
}

test("the same submission, sent to both replicas at once, runs once", async (t) => {
  const { start, runs } = await cluster(t);
  const replicas = [await start(), await start()];
  for (let invoice = 0; invoice < 30; invoice++) {
    const key = randomUUID();
    const answers = await Promise.all([...replicas, ...replicas].map((replica) => pay(replica, key, { invoice })));
    assert.equal(answers[0].status, "ok");
    for (const answer of answers) assert.deepEqual(answer, answers[0]);
  }
  assert.deepEqual(await runs(), Array.from({ length: 30 }, (_, invoice) => `${invoice}`));
});

test("a repeat on the other replica waits for the write that is running", async (t) => {
  const { start, runs, gate } = await cluster(t);
  const [first, second] = [await start(), await start()];
  const submission = [randomUUID(), { invoice: 1, until: gate }];
  const running = pay(first, ...submission);
  await until(async () => (await runs()).length);
  const repeat = pay(second, ...submission);
  assert.equal(await Promise.race([repeat, sleep(200, "waiting")]), "waiting");
  await writeFile(gate, "");
  assert.deepEqual([(await running).pid, (await repeat).pid, await runs()], [first.pid, first.pid, ["1"]]);
});

test("a form's submission is remembered across a restart", async (t) => {
  const { start, runs } = await cluster(t);
  const body = new URLSearchParams({ invoice: 1, _id: randomUUID() });
  const submit = async ({ url }) => (await fetch(`${url}/pay`, { method: "POST", body })).text();
  const before = await start();
  assert.match(await submit(before), /Paid\./);
  await before.stop();
  assert.match(await submit(await start()), /Paid\./);
  assert.deepEqual(await runs(), ["1"]);
});

test("a write that was cut off by a crash does not run again", async (t) => {
  const { start, runs, gate } = await cluster(t);
  const [first, second] = [await start(), await start()];
  const submission = [randomUUID(), { invoice: 1, until: gate }];
  const cutOff = assert.rejects(pay(first, ...submission));
  await until(async () => (await runs()).length);
  process.kill(first.pid, "SIGKILL");
  await cutOff;
  // It would be told `unknown` after a minute, which the router's own tests show.
  const repeat = pay(second, ...submission).catch(() => "cut off");
  assert.equal(await Promise.race([repeat, sleep(500, "waiting")]), "waiting");
  assert.deepEqual(await runs(), ["1"]);
});

test("while Redis is down a write is refused, and afterwards it runs", async (t) => {
  const { redis, start, runs } = await cluster(t);
  const replica = await start();
  const submission = [randomUUID(), { invoice: 1 }];
  await redis.stop();
  assert.deepEqual(await pay(replica, ...submission), { http: 503, status: "unknown", pid: undefined });
  assert.deepEqual(await runs(), []);

  t.after((await startRedis(redis.port)).stop);
  await until(async () => (await pay(replica, ...submission)).status === "ok");
  assert.deepEqual(await runs(), ["1"]);
});

test("a write that timed out while Redis was paused runs at once when it is tried again", async (t) => {
  const { redis, start, runs } = await cluster(t);
  const [first, second] = [await start(), await start()];
  const submission = [randomUUID(), { invoice: 1 }];
  process.kill(redis.pid, "SIGSTOP");
  const [refused] = await Promise.all([pay(first, ...submission), sleep(5000)]);
  process.kill(redis.pid, "SIGCONT");
  assert.deepEqual([refused.http, await runs()], [503, []]);

  const retry = await Promise.race([pay(second, ...submission), sleep(20_000, {}, { ref: false })]);
  assert.deepEqual([retry.status, await runs()], ["ok", ["1"]]);
});

test("a resend that finds Redis out of reach gets a form that cannot pay again", async (t) => {
  const { redis, start, runs } = await cluster(t);
  const replica = await start();
  const submit = (_id) => fetch(`${replica.url}/pay`, { method: "POST", body: new URLSearchParams({ invoice: 1, _id }) });
  const id = randomUUID();
  await submit(id);
  process.kill(redis.pid, "SIGSTOP");
  const returned = await (await submit(id)).text();
  process.kill(redis.pid, "SIGCONT");
  assert.doesNotMatch(returned, /not sent/);
  assert.match(await (await submit(/name="_id" value="([^"]*)"/.exec(returned)[1])).text(), /Paid\./);
  assert.deepEqual(await runs(), ["1"]);
});
