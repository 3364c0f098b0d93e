import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { after, before, test } from "node:test";

import lighthouse from "lighthouse";

import { launch, startServer } from "./support/index.js";
import { TOOLS } from "./support/shop.js";

const SITES = {
  bistro: { "/": ["search_menu", "check_availability", "reserve_table"] },
  shop: {
    "/": TOOLS.home,
    "/products/RUG-114": TOOLS.product,
    "/cart": TOOLS.cart,
    "/checkout": TOOLS.checkout,
    "/account": TOOLS.signedOut,
  },
};

let browser, port;

before(async () => {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  ({ port } = probe.address());
  await once(probe.close(), "close");
  browser = await launch({ args: [`--remote-debugging-port=${port}`] });
});

after(() => browser?.close());

for (const [site, pages] of Object.entries(SITES)) {
  test(`Lighthouse gives the ${site} full marks for agentic browsing, and lists its tools`, async (t) => {
    const server = await startServer(site);
    t.after(server.stop);
    for (const [path, tools] of Object.entries(pages)) {
      const { lhr } = await lighthouse(server.url + path, { port, onlyCategories: ["agentic-browsing"] });
      const audits = Object.values(lhr.audits);
      const faults = audits.filter(({ score, errorMessage }) => errorMessage || (score ?? 1) < 1);
      assert.deepEqual(faults, [], path);
      assert.equal(lhr.categories["agentic-browsing"].score, 1, path);

      // Without WebMCP the audits are skipped, and the score is still 1.
      const listed = lhr.audits["webmcp-registered-tools"].details.items.flatMap(({ value }) => value.items);
      assert.deepEqual(
        listed.map(({ tool }) => tool).sort(),
        [...tools, "get_page_context", "open_page", "read_page"].sort(),
        path,
      );
    }
  });
}
