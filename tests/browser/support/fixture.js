// The site in tests/src/bin/runtime_fixture, behind a proxy.

import { join } from "node:path";
import { after, before } from "node:test";

import { launch, openPage } from "./browser.js";
import { startProxy } from "./proxy.js";
import { root, startServer } from "./server.js";

export const HOME_TOOLS = ["add_note", "echo", "misbehave", "send_message"];

export const npmFile = (path) => join(root, "node_modules", path);

/** The fixture's variables for each library that changes pages. */
export const LIBRARIES = {
  "htmx 2": { HTMX: "1", LIBRARY: npmFile("htmx2/dist/htmx.js") },
  "htmx 4": { HTMX: "1", LIBRARY: npmFile("htmx.org/dist/htmx.js") },
  Turbo: { LIBRARY: npmFile("@hotwired/turbo/dist/turbo.es2017-umd.js") },
};

function recordEvents() {
  globalThis.events = [];
  for (const type of ["activated", "cancelled", "finished"]) {
    addEventListener(`webmcp:${type}`, ({ detail: { tool, result } }) =>
      globalThis.events.push([type, tool, result?.structuredContent.status ?? []].flat().join(" ")),
    );
  }
}

/**
 * Keeps a browser for the enclosing suite. Returns `visit(t, path, {env, prepare})`, which starts a site of
 * the test's own and gives its `page`, its `proxy`, the handlers' `runs()` and the page's `events()`.
 */
export function useFixture(launchOptions) {
  let browser;
  before(async () => (browser = await launch(launchOptions)));
  after(() => browser.close());

  return async (t, path, { env = {}, prepare } = {}) => {
    const server = await startServer("runtime_fixture", env);
    t.after(server.stop);
    const proxy = await startProxy(t, server.url, env.PREFIX);
    const page = await openPage(t, browser, proxy.url + path, {
      async prepare(page) {
        await page.addInitScript(recordEvents);
        await prepare?.(page);
      },
    });
    const runs = async () => (await fetch(`${server.url}/runs`)).json();
    return { page, proxy, runs, events: () => page.evaluate(() => globalThis.events) };
  };
}
