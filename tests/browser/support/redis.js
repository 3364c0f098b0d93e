// Runs a redis-server of the test's own, on loopback.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Returns its `url`, its `port` to start another on, its `pid` and `stop()`. It keeps nothing on disk. */
export async function startRedis(port) {
  port ??= await freePort();
  const child = spawn("redis-server", ["--bind", "127.0.0.1", "--port", `${port}`, "--save", ""]);
  const exited = once(child, "exit");
  await new Promise((resolve, reject) => {
    let output = "";
    child.stdout.on("data", (chunk) => (output += chunk).includes("Ready to accept") && resolve());
    exited.then(() => reject(new Error(`redis-server ended:\n${output}`)), reject);
  });
  async function stop() {
    child.kill();
    await exited;
  }
  return { url: `redis://127.0.0.1:${port}/`, port, pid: child.pid, stop };
}
