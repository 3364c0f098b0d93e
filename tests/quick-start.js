// Uses the README's quick start at the URL given, for tests/release.

import assert from "node:assert/strict";

import { call, expectTools, launch } from "./browser/support/index.js";

const browser = await launch();
try {
  const page = await browser.newPage();
  await page.goto(process.argv[2]);
  await expectTools(page, ["greet"]);
  assert.equal((await call(page, "greet", { name: "x" })).status, "invalid");
  assert.match((await call(page, "greet", { name: "world" })).text, /^Hello, world!/);
  await page.getByText("Hello, world!").waitFor();
  await page.getByLabel("Name").fill("you");
  await page.getByRole("button", { name: "Submit" }).click();
  await page.getByText("Hello, you!").waitFor();
} finally {
  await browser.close();
}
