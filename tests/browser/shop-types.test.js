import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { root } from "./support/server.js";

const shop = join(root, "examples/shop");

const tsc = (project) =>
  spawnSync(join(root, "node_modules/.bin/tsc"), ["--project", project], { encoding: "utf8" });

test("tsc accepts the shop's page script", () => {
  const { status, stdout } = tsc(shop);
  assert.deepEqual([status, stdout], [0, ""]);
});

for (const [mistake, right, wrong, message] of [
  ["argument", "({ sku })", "({ skuu: sku })", /shop\.js.*Property 'skuu' does not exist/],
  ["tool", '"highlight_product"', '"hilight_product"', /shop\.js.*"hilight_product".* is not assignable/],
]) {
  test(`tsc rejects a misspelt ${mistake}`, async (t) => {
    const copy = await mkdtemp(join(tmpdir(), "shop-types-"));
    t.after(() => rm(copy, { recursive: true }));
    await cp(shop, copy, { recursive: true });
    const script = join(copy, "assets/shop.js");
    await writeFile(script, (await readFile(script, "utf8")).replace(right, wrong));

    const { status, stdout } = tsc(copy);
    assert.notEqual(status, 0);
    assert.match(stdout, message);
  });
}
