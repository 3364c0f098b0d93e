// Runs the workspace's binaries.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, isAbsolute, join } from "node:path";
import { promisify } from "node:util";

export const root = join(import.meta.dirname, "../../..");

const executables = new Map();

async function build(bin) {
  // The same packages and features as `cargo test` in tests/run, so that nothing is compiled twice.
  const scope = process.env.CARGO_SCOPE?.split(" ") ?? ["--workspace", "--all-features"];
  const { stdout } = await promisify(execFile)(
    "cargo",
    ["build", ...scope, "--bin", bin, "--message-format=json-render-diagnostics"],
    { cwd: root, maxBuffer: 1 << 26 },
  );
  const messages = stdout.trim().split("\n").map(JSON.parse);
  return messages.find(({ target, executable }) => executable && target.name === bin).executable;
}

/**
 * Starts one of the workspace's binaries, or an executable at an absolute path, on a free port with an empty database.
 * Returns its `url` without a trailing slash, the `database` path, its `pid`, `log()` with its output so far, and `stop()`.
 */
export async function startServer(bin, env = {}) {
  if (!executables.has(bin)) executables.set(bin, isAbsolute(bin) ? bin : build(bin));
  const executable = await executables.get(bin);
  const folder = await mkdtemp(join(tmpdir(), `${basename(bin)}-`));
  const database = join(folder, "data.sqlite");
  const child = spawn(executable, {
    cwd: folder,
    env: { ...process.env, PORT: "0", DATABASE: database, ...env },
  });
  const exited = once(child, "exit");
  const kill = () => child.kill();
  process.once("exit", kill);

  let output = "";
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
        const printed = output.match(/http:\/\/127\.0\.0\.1:\d+(?=\D)/);
        if (printed) resolve(printed[0]);
      });
    }
    exited.then(() => reject(new Error(`${bin} ended without printing its URL:\n${output}`)), reject);
  });

  async function stop() {
    process.off("exit", kill);
    kill();
    await exited;
    await rm(folder, { recursive: true, force: true });
  }
  return { url, database, pid: child.pid, log: () => output, stop };
}
