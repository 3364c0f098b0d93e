// Builds dist from src. With --check, fails if the committed dist differs instead.

import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";

import { gzipAsync as zopfli } from "@gfx/zopfli";
import { build } from "esbuild";
import { minify_sync } from "terser";

const src = join(import.meta.dirname, "src");
const dist = join(import.meta.dirname, "dist");

const scripts = (await readdir(src, { recursive: true })).filter((file) => file.endsWith(".js")).sort();
const source = (file) => readFile(join(src, file), "utf8");

/** The members that types.d.ts marks `@internal`, which only these files read. */
const internal = [...(await source("types.d.ts")).matchAll(/@internal[^]*?\*\/\s*(\w+)/g)].map(
  ([, name]) => name,
);

async function compile() {
  const entries = ["webmcp.css", ...scripts.filter((file) => file.startsWith("lazy"))];
  const { outputFiles } = await build({
    entryPoints: entries.map((file) => join(src, file)),
    entryNames: "[name]",
    // Every lazy module imports runtime.js, which so becomes their one shared chunk.
    splitting: true,
    chunkNames: "runtime",
    outdir: dist,
    bundle: true,
    minify: true,
    mangleProps: new RegExp(`^(${internal.join("|")})$`),
    format: "esm",
    target: "es2022",
    charset: "utf8",
    write: false,
  });
  const options = { module: true, ecma: 2022, compress: { passes: 3 }, format: { inline_script: false } };
  return new Map(
    outputFiles.map(({ path, text }) => [
      basename(path),
      path.endsWith(".js") ? minify_sync(text, options).code : text,
    ]),
  );
}

/** Turns the runtime's `export{e as a}` into `export{e}`, and has the other modules import that name. */
function dropAliases(files) {
  const pairs = (list) => list.split(",").map((entry) => entry.split(" as "));
  const [statement, list] = files.get("runtime.js").match(/export\{([^}]*)\};$/);
  const locals = new Map(pairs(list).map(([local, alias = local]) => [alias, local]));
  files.set(
    "runtime.js",
    files.get("runtime.js").replace(statement, () => `export{${[...locals.values()]}}`),
  );

  const imports = (_, list) =>
    `import{${pairs(list).map(([alias, own = alias]) => `${locals.get(alias)} as ${own}`)}}`;
  for (const [name, text] of files) files.set(name, text.replace(/^import\{([^}]*)\}/, imports));
}

async function messages() {
  const calls = (await Promise.all(scripts.map(source))).join("").matchAll(/\bt\(\s*("(?:[^"\\]|\\.)*")/g);
  return [...new Set([...calls].map(([, literal]) => `${JSON.parse(literal)}\n`))].sort().join("");
}

const files = await compile();
dropAliases(files);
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
