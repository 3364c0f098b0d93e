// The test client is held to the same table, in tests/tests/client_rows.rs.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

// The runtime's modules take this from the window when they load.
globalThis.addEventListener = () => {};
const { listRows, pickRow } = await import("../../webmcp-core/runtime/src/lazy/merge.js");

const { rows, listed, cases } = JSON.parse(await readFile(new URL("../row-picks.json", import.meta.url)));

test("a value picks the row that the table says", () => {
  for (const { given, picks } of cases) {
    assert.equal(rows[pickRow(rows, given)]?.key ?? null, picks, JSON.stringify(given));
  }
  assert.equal(listRows(rows), listed);
});
