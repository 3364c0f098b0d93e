// What only separate, real server processes can show.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";

import { findTool, launch, openPage, startServer } from "./support/index.js";

async function start(t) {
  const server = await startServer("bistro");
  t.after(server.stop);
  return server;
}

test("two processes serve the same bundle URLs with the same content", async (t) => {
  const served = async ({ url }) => {
    const paths = (await (await fetch(url)).text()).match(/\/_webmcp\/[^"]+/g);
    return Promise.all(paths.map(async (path) => [path, await (await fetch(url + path)).text()]));
  };
  const [first, second] = [await served(await start(t)), await served(await start(t))];
  assert.ok(first.length >= 5 && first.every(([, body]) => body));
  assert.deepEqual(first, second);
});

for (const missing of ["**/_webmcp/*/*.js", "**/runtime.js"]) {
  test(`forms work while ${missing} is missing`, async (t) => {
    const [server, browser] = await Promise.all([start(t), launch()]);
    const prepare = (page) => page.route(missing, (route) => route.fulfill({ status: 404 }));
    const page = await openPage(t, browser, server.url, { prepare });
    t.after(() => browser.close());
    assert.ok((await findTool(page, "search_menu")).backendNodeId, "the browser's own form tool remains");
    await page.getByLabel("Dish or ingredient").fill("duck");
    await page.getByRole("button", { name: "Search" }).click();
    await page.getByText("Found 1 dish.", { exact: true }).waitFor();
  });
}

/** Sends the start of a request that never ends, and returns the answer. */
async function unfinished(url, header, body = "") {
  const socket = connect(new URL(url).port, "127.0.0.1");
  socket.write(
    `POST /reserve HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n${header}\r\n\r\n${body}`,
  );
  const [answer] = await once(socket, "data");
  socket.destroy();
  return String(answer);
}

test("input past the limits is refused under a memory cap of 64 MiB", async (t) => {
  const { url, pid } = await start(t);
  execFileSync("prlimit", ["--pid", String(pid), `--data=${64 << 20}`]);
  const post = async (type, body) => {
    const headers = { "content-type": `application/${type}`, accept: "application/json" };
    const response = await fetch(`${url}/reserve`, { method: "POST", headers, body });
    return `${response.status} ${(await response.json()).content[0].text}`;
  };
  const form = "x-www-form-urlencoded";
  assert.match(await post(form, "extras[999999999]=cake"), /^422 .*row index is above the limit of 1000/);
  assert.match(await post(form, `extras[${"9".repeat(40)}]=cake`), /^422 .*row index/);
  assert.match(await post(form, "a&".repeat(500_000)), /^413 .*limit of 5000 keys/);
  assert.match(await post("json", `{"name":${"[".repeat(1_000_000)}`), /^422 .*limit of 32 levels/);
  assert.match(await post("json", JSON.stringify({ extras: Array(400_000).fill(1) })), /^422 .*1000 items/);
  assert.match(await post("json", '{"guests":1e999999999}'), /^422 .*guests: must be a whole number/);

  const tooLarge = /^HTTP\/1.1 413 .*1048576 bytes/s;
  assert.match(await unfinished(url, `Content-Length: ${2 ** 40}`), tooLarge);
  const gigabyte = `40000000\r\n${" ".repeat(2 ** 20 + 1)}`;
  assert.match(await unfinished(url, "Transfer-Encoding: chunked", gigabyte), tooLarge);
  assert.equal((await fetch(url)).status, 200);
});
