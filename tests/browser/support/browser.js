// Starts browsers and opens pages in them.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "playwright-core";

import { root } from "./server.js";

/** A test's `skip` option, for a browser that tests/run could not install and has warned of. */
export const without = (browser) =>
  !!process.env.MISSING_BROWSERS?.split(" ").includes(browser) && `${browser} is not installed`;

export const CHROMIUM_VERSIONS = without("chromium-150") ? [156] : [150, 156];

const onPath = (name) => process.env.PATH.split(delimiter).map((dir) => join(dir, name));

function executable(name, setting, usual) {
  const path = (setting ? [setting] : usual).find((candidate) => existsSync(candidate));
  if (!path) throw new Error(`${name} is missing. Run \`tests/run --install\`.`);
  return path;
}

/** The installed Chromium, or the unpacked one for `version` 150. */
export function chromiumPath(version) {
  if (version !== 150) return executable("Chromium", process.env.CHROMIUM, onPath("chromium"));
  const unpacked = join(root, ".cache/chromium-150/usr/lib/chromium/chromium");
  return executable("Chromium 150", process.env.CHROMIUM_150, [unpacked]);
}

/** The installed Firefox, with these `about:config` preferences. */
export async function launchFirefox(firefoxUserPrefs = {}) {
  // Later versions of Playwright send a WebDriver BiDi command that Firefox ESR lacks.
  const { firefox } = await import("playwright-firefox-esr");
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: executable("Firefox ESR", process.env.FIREFOX, onPath("firefox-esr")),
    firefoxUserPrefs,
  });
}

/** Chromium reads only the last `--disable-features`, so ours repeats Playwright's own. */
const PLAYWRIGHT_DISABLES = `
  AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose HttpsUpgrades HttpsFirstBalancedModeAutoEnable
  LensOverlay MediaRouter PaintHolding SuppressFullscreenFromUnfocusedView ThirdPartyStoragePartitioning
  AvoidCorsURLLoaderRestartOnRedirect OptimizationHints NetworkTimeServiceQuerying AimEnabled PreconnectToSearch
`.match(/\w+/g);

/** These start renderers for each new context, which cost more than a short test does. */
const UNUSED_RENDERERS = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"];

/** Options: `webmcp` (on by default), `version`, `bfcache`, and further `args`. */
export function launch({ webmcp = true, version, bfcache = false, args = [] } = {}) {
  const disabled = [...PLAYWRIGHT_DISABLES, ...UNUSED_RENDERERS, ...(webmcp ? [] : ["WebMCP"])];
  const features = [`--disable-features=${disabled}`, ...(webmcp ? ["--enable-features=WebMCP"] : [])];
  return chromium.launch({
    executablePath: chromiumPath(version),
    args: [...features, "--disable-quic", ...args],
    ignoreDefaultArgs: bfcache ? ["--disable-back-forward-cache"] : [],
  });
}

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
  // Chromium forgets to close a tab whose next page commits at that moment. It then ends with the browser.
  t.after(() => Promise.race([context.close(), sleep(5000, undefined, { ref: false })]));
  const page = await context.newPage();
  page.errors = collectErrors(page);
  await prepare?.(page);
  await page.goto(url);
  return page;
}

/** Goes back or forward. `page.goBack` would wait for a load, which a page from the cache never has. */
export async function goInHistory(page, steps) {
  await page.evaluate((steps) => history.go(steps), steps).catch((error) => {
    // The page may be gone before it has answered.
    if (!/context was destroyed/.test(error.message)) throw error;
  });
}

/** Playwright loses track of a page from the back/forward cache, so this goes over the protocol. */
export async function drive(page) {
  const session = await page.context().newCDPSession(page);
  const run = async (expression) => {
    const options = { expression, returnByValue: true, userGesture: true };
    // A navigation that the expression starts can end before its answer has come.
    const answer = await session.send("Runtime.evaluate", options).catch((error) => {
      if (!error.message.includes("Inspected target navigated")) throw error;
    });
    return answer?.result.value;
  };
  const expect = (expression, value) => eventually(async () => assert.deepEqual(await run(expression), value));
  return { run, expect, session };
}

/** Waits until the page keeps what is entered in its forms. */
export const draftsReady = (page) =>
  eventually(async () => {
    const isReady = await page.evaluate(async () => {
      const loaded = performance.getEntriesByType("resource").find(({ name }) => name.endsWith("/drafts.js"));
      return !!(loaded && (await import(loaded.name)));
    });
    assert.ok(isReady, "drafts.js has not loaded");
  });

/** Repeats `check` until it stops throwing, and returns its value. */
export async function eventually(check, timeout = 15_000) {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(25);
    }
  }
}
