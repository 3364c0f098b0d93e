// Builds dist from src. With --check, fails if the committed dist differs instead.

import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";
import { minify_sync } from "terser";

const src = join(import.meta.dirname, "src");
const dist = join(import.meta.dirname, "dist");

const scripts = (await readdir(src, { recursive: true })).filter((file) => file.endsWith(".js"));

async function compile() {
  const entries = ["webmcp.css", ...scripts.filter((file) => file.startsWith("lazy"))];
  const { outputFiles } = await build({
    entryPoints: entries.map((file) => join(src, file)),
    entryNames: "[name]",
    // Every lazy module imports runtime.js, which so becomes their one shared chunk, with short export names.
    splitting: true,
    chunkNames: "runtime",
    outdir: dist,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    charset: "utf8",
    write: false,
  });
  const options = { module: true, ecma: 2022, compress: { passes: 3 } };
  return outputFiles.map(({ path, text }) => [
    basename(path),
    path.endsWith(".js") ? minify_sync(text, options).code : text,
  ]);
}

async function messages() {
  const sources = await Promise.all(scripts.map((file) => readFile(join(src, file), "utf8")));
  const calls = sources.join("").matchAll(/\bt\(\s*("(?:[^"\\]|\\.)*")/g);
  return [...new Set([...calls].map(([, literal]) => `${JSON.parse(literal)}\n`))].sort().join("");
}

const files = new Map([...(await compile()), ["messages.txt", await messages()]]);

if (process.argv.includes("--check")) {
  for (const name of new Set([...files.keys(), ...(await readdir(dist))])) {
    if (files.get(name) !== (await readFile(join(dist, name), "utf8").catch(() => null))) {
      console.error(`webmcp-core/runtime/dist/${name} is stale. Run \`npm run build\`.`);
      process.exitCode = 1;
    }
  }
} else {
  await rm(dist, { recursive: true, force: true });
  await mkdir(dist);
  for (const [name, text] of files) {
    await writeFile(join(dist, name), text);
    console.log(`${name.padEnd(14)}${String(gzipSync(text, { level: 9 }).length).padStart(6)} bytes gzipped`);
  }
}
