// Builds dist from src. With --check, fails if the committed dist differs instead.

import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";

import { gzipAsync as zopfli } from "@gfx/zopfli";
import { build } from "esbuild";
import { minify_sync } from "terser";

const src = join(import.meta.dirname, "src");
const dist = join(import.meta.dirname, "dist");

const scripts = (await readdir(src, { recursive: true })).filter((file) => file.endsWith(".js")).sort();
const source = (file) => readFile(join(src, file), "utf8");

const lazyModules = scripts.filter((file) => dirname(file) === "lazy");

/**
 * esbuild makes one chunk of the files that the same entry points import. With this import in every lazy module,
 * that is all of runtime.js, and the chunk exports just what they use.
 */
const importRuntime = {
  name: "import-runtime",
  setup(builder) {
    builder.onLoad({ filter: /lazy[\\/]\w+\.js$/ }, async ({ path }) => ({
      contents: `import "../runtime.js";${await readFile(path, "utf8")}`,
    }));
  },
};

async function compile() {
  const { outputFiles } = await build({
    entryPoints: ["webmcp.css", ...lazyModules].map((file) => join(src, file)),
    entryNames: "[name]",
    plugins: [importRuntime],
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
  const compress = { passes: 3, hoist_funs: true };
  const options = { module: true, ecma: 2022, compress, format: { inline_script: false } };
  const finish = ({ path, text }) => (path.endsWith(".js") ? minify_sync(text, options).code : text);
  return new Map(outputFiles.map((file) => [basename(file.path), finish(file)]));
}

async function messages() {
  const calls = (await Promise.all(scripts.map(source))).join("").matchAll(/\bt\(\s*("(?:[^"\\]|\\.)*")/g);
  return [...new Set([...calls].map(([, literal]) => `${JSON.parse(literal)}\n`))].sort().join("");
}

const files = await compile();
for (const [name, text] of [...files]) files.set(`${name}.gz`, await zopfli(text, {}));
files.set("messages.txt", await messages());

if (process.argv.includes("--check")) {
  for (const name of new Set([...files.keys(), ...(await readdir(dist))])) {
    const committed = await readFile(join(dist, name)).catch(() => null);
    if (!files.has(name) || !committed?.equals(Buffer.from(files.get(name)))) {
      console.error(`webmcp-core/runtime/dist/${name} is stale. Run \`npm run build\`.`);
      process.exitCode = 1;
    }
  }
} else {
  await rm(dist, { recursive: true, force: true });
  await mkdir(dist);
  for (const [name, content] of files) {
    await writeFile(join(dist, name), content);
    if (name.endsWith(".gz")) console.log(`${name.padEnd(16)}${String(content.length).padStart(6)} bytes`);
  }
}
