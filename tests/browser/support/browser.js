// Starts Chromium and opens pages in it.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";

import { root } from "./server.js";

/** The installed Chromium, or the unpacked one for `version` 150. */
export function chromiumPath(version) {
  const candidates =
    version === 150
      ? [process.env.CHROMIUM_150 ?? join(root, ".cache/chromium-150/usr/lib/chromium/chromium")]
      : [
          process.env.CHROMIUM ?? [],
          process.env.PATH.split(delimiter).map((dir) => join(dir, "chromium")),
        ].flat();
  const path = candidates.find((candidate) => existsSync(candidate));
  if (!path) throw new Error(`Chromium ${version ?? ""} is missing. Run \`tests/run --install\`.`);
  return path;
}

/** Options: `webmcp` (on by default), `version`, `bfcache`, and further `args`. */
export const launch = ({ webmcp = true, version, bfcache = false, args = [] } = {}) =>
  chromium.launch({
    executablePath: chromiumPath(version),
    args: [webmcp ? "--enable-features=WebMCP" : "--disable-features=WebMCP", "--disable-quic", ...args],
    ignoreDefaultArgs: bfcache ? ["--disable-back-forward-cache"] : [],
  });

/** A list that grows with the page's uncaught exceptions and console errors. */
export function collectErrors(page) {
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    const { url } = message.location();
    if (message.type() === "error" && !url.endsWith("/favicon.ico"))
      errors.push(`${message.text()} (${url})`);
  });
  return errors;
}

/**
 * Opens `url` as a new visitor, until the test `t` ends. `page.errors` is the list of `collectErrors`.
 * `prepare(page)` runs before the visit, and other options go to Playwright's `newContext`.
 */
export async function openPage(t, browser, url, { prepare, ...options } = {}) {
  const context = await browser.newContext(options);
  t.after(() => context.close());
  const page = await context.newPage();
  page.errors = collectErrors(page);
  await prepare?.(page);
  await page.goto(url);
  return page;
}

/** Repeats `check` until it stops throwing, and returns its value. */
export async function eventually(check, timeout = 15_000) {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 25));
    }
  }
}
