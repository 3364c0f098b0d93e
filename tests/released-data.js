// Has a release's examples write their databases, and today's read them, for tests/compatibility.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { startServer } from "./browser/support/server.js";

const day = (ahead) => new Date(Date.now() + ahead * 86_400_000).toISOString().slice(0, 10);

/** A client that keeps its cookies. */
function visitor({ url }) {
  const cookies = new Map();
  async function send(path, options = {}) {
    const headers = { ...options.headers, cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url + path, { ...options, headers });
    for (const [cookie] of response.headers.getSetCookie().map((line) => line.split(";"))) {
      cookies.set(cookie.split("=")[0], cookie);
    }
    assert.equal(response.status, 200, `${path}: ${await response.clone().text()}`);
    return response;
  }
  const result = async (path, options) => (await (await send(path, options)).json()).structuredContent;
  const accept = "application/json";
  return {
    page: async (path) => (await send(path)).text(),
    read: (path) => result(path, { headers: { accept } }),
    write: (path, fields, format) => {
      if (format === "json") {
        const headers = { accept, "content-type": "application/json" };
        return result(path, { method: "POST", headers, body: JSON.stringify(fields) });
      }
      const body = fields instanceof FormData ? fields : new URLSearchParams(fields);
      return result(path, { method: "POST", headers: { accept }, body });
    },
  };
}

/** Starts the released example, and gives a way to start today's on the same database. */
async function released(t, name) {
  const before = await startServer(join(process.env.RELEASED, name));
  t.after(before.stop);
  async function upgrade() {
    const after = await startServer(name, { DATABASE: before.database });
    t.after(after.stop);
    return visitor(after);
  }
  return { old: visitor(before), upgrade };
}

function assertShows(page, texts) {
  for (const text of texts) assert.ok(page.includes(text), `no "${text}" in ${page}`);
}

test("the bistro keeps a booking and the seats that it takes", async (t) => {
  const { old, upgrade } = await released(t, "bistro");
  const slot = { date: day(10), time: "19:30" };
  const party = { name: "Book club", email: "club@example.com", guests: 6, seating: "terrace" };
  const { url } = await old.write("/reserve", { ...slot, ...party });

  const today = await upgrade();
  assertShows(await today.page(url), ["Book club", "19:30"]);
  assert.equal((await today.read(`/availability?${new URLSearchParams(slot)}`)).data.seats_left, 34);
});

test("the shop keeps an account's orders", async (t) => {
  const { old, upgrade } = await released(t, "shop");
  const account = { email: "demo@example.com", password: "linen-and-oak" };
  await old.write("/account/login", account);
  await old.write("/products/RUG-120/add", { quantity: 2 });
  const { url } = await old.write("/checkout", {
    email: account.email,
    "address.name": "Front desk",
    "address.street": "1 Main Street",
    "address.city": "Dover",
    "address.postal_code": "19901",
    "address.country": "US",
    card_number: "4242 4242 4242 4242",
  });

  const today = await upgrade();
  await today.write("/account/login", account);
  assert.equal((await today.read("/account/orders")).data.orders[0].items, "2 × Round jute rug");
  assertShows(await today.page(url), ["1 Main Street", "$158.00"]);
});

test("travel keeps a booking and its documents", async (t) => {
  const { old, upgrade } = await released(t, "travel");
  const { url } = await old.write(`/trips/NL121-${day(10)}`, {
    "passengers[0].name": "Ann",
    "passengers[0].born": "1990-05-01",
    "contact.email": "ann@example.com",
    requests: "Aisle",
    names_checked: true,
  });
  await old.write(url, { requests: "Aisle, near the front" }, "json");
  const document = new FormData();
  document.set("passenger", "Ann");
  document.set("scan", new File(["%PDF"], "passport.pdf", { type: "application/pdf" }));
  await old.write(`${url}/documents`, document);

  const today = await upgrade();
  assertShows(await today.page(url), ["1990-05-01", "ann@example.com", "Aisle, near the front"]);
  assertShows(await today.page(`${url}/documents`), ["passport.pdf"]);
});

// The first release had no helpdesk.
if (process.env.RELEASE !== "2d7c3e3") {
  test("the helpdesk keeps a ticket, its comments and a member's tokens", async (t) => {
    const { old, upgrade } = await released(t, "helpdesk");
    const signIn = (client) => client.write("/sign-in", { email: "admin@example.com", password: "demo-password" });
    await signIn(old);
    const ticket = { title: "Tray is bent", category: "Hardware", serial: "PR-7" };
    const { url } = await old.write("/t/acme/tickets/new", ticket, "json");
    await old.write(`${url}/comments`, { text: "A new one is ordered", action: "send" });
    await old.write("/t/acme/tokens", { name: "Front desk laptop" });

    const today = await upgrade();
    await signIn(today);
    assertShows(await today.page(url), ["Tray is bent", "PR-7", "A new one is ordered"]);
    assertShows(await today.page("/t/acme/tokens"), ["Front desk laptop"]);
  });
}
