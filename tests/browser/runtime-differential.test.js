// Each scenario runs twice: the visitor fills the form by hand, or an agent fills it. Either way the visitor
// submits it, and must end up with the same page, data, questions and files.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe, test } from "node:test";

import {
  call,
  eventually,
  findTool,
  goInHistory,
  lastCall,
  LIBRARIES,
  npmFile,
  useFixture,
} from "./support/index.js";

const visit = useFixture();

const SITES = { plain: {}, ...LIBRARIES };
const HTMX = ["htmx 2", "htmx 4"];

const button = (page) => page.getByRole("button", { name: "Book" });
const submit = ({ page }) => button(page).click();
const heading = (page, text) => page.waitForSelector(`h1:text("${text}")`);

/** Changes the booking form before any library has looked at it. */
const withForm = (change, argument) => (page) =>
  page.addInitScript(`
    document.addEventListener("readystatechange", () => {
      if (document.forms.book) (${change})(document.forms.book, ${JSON.stringify(argument)});
    }, { once: true });
  `);

const withAttribute = (name, value) => withForm((form, pair) => form.setAttribute(...pair), [name, value]);

function sendByFetch(form) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const response = await fetch(form.action, {
      method: "POST",
      body: new URLSearchParams(new FormData(form)),
    });
    document.getElementById("status").textContent = `Script got ${response.status}`;
    if (response.ok) form.reset();
  });
}

async function declineThenAccept({ page, answers, seen }) {
  answers.push("dismiss", "accept");
  await button(page).click();
  await eventually(() => assert.equal(seen.questions.length, 1));
  await button(page).click();
}

async function goBackAndSubmit(site) {
  await goInHistory(site.page, -1);
  await heading(site.page, "Desk");
  await site.page.waitForLoadState();
  assert.equal(await site.page.inputValue("[name=name]"), "Ada");
  const answered = site.page.waitForResponse("**/bookings");
  await submit(site);
  await answered;
}

const BOOKED = { path: "/booked", heading: "Booked", runs: 1 };
const STAYED = { path: "/desk", heading: "Desk" };

/**
 * `on` lists the sites, if not all. `guest` is the name to book for, which picks the handler's answer.
 * `expect` is what both runs must end with, and `outcome` is what the agent must be told.
 */
const SCENARIOS = [
  { title: "a redirect", expect: BOOKED, outcome: "ok" },
  { title: "a whole page", guest: "Page", expect: { heading: "Thank you", runs: 1 }, outcome: "ok" },
  {
    title: "a field error, and a second try",
    guest: "Taken",
    async act(site) {
      await submit(site);
      assert.match(await site.page.textContent("#book .webmcp-error"), /has a room already/);
      assert.equal(await site.page.inputValue("[name=wishes]"), "Quiet,\nplease");
      await site.page.fill("[name=name]", "Ada");
      await submit(site);
    },
    expect: { ...BOOKED, runs: 2 },
    outcome: "ok",
  },
  {
    title: "a double click",
    act: ({ page }) => button(page).dblclick({ delay: 30 }),
    expect: BOOKED,
    outcome: "ok",
  },
  {
    title: "a download",
    on: ["plain"],
    guest: "Ticket",
    expect: { ...STAYED, runs: 1, files: ["billet été.bin 009f9296ff"] },
    outcome: "ok",
  },
  {
    title: "Back and the same submission again",
    // The libraries fetch the page anew after a write, so its form is empty.
    on: ["plain"],
    async act(site) {
      await submit(site);
      await heading(site.page, "Booked");
      await goBackAndSubmit(site);
    },
    expect: BOOKED,
    outcome: "ok",
  },
  {
    title: "a gateway's 504, and the same submission again",
    on: ["plain", "htmx 2"],
    async act(site) {
      const { page, proxy } = site;
      await page.context().addCookies([{ name: "gateway", value: "504", url: proxy.url }]);
      await Promise.all([page.waitForResponse("**/bookings"), submit(site)]);
      await page.context().clearCookies({ name: "gateway" });
      // Only the browser's own submission leaves the form.
      if (site.mode === "by hand" && site.name === "plain") {
        await heading(page, "Gateway error");
        return goBackAndSubmit(site);
      }
      await page.waitForSelector("#book:not([data-webmcp-state=sending], .htmx-request)");
      await submit(site);
    },
    expect: BOOKED,
    outcome: "ok",
    logsErrors: true,
  },
  {
    title: "the page's own question",
    prepare: withForm((form) =>
      form.addEventListener(
        "submit",
        (event) => {
          if (confirm("Sure?")) return;
          event.preventDefault();
          event.stopImmediatePropagation();
        },
        true,
      ),
    ),
    act: declineThenAccept,
    expect: { ...BOOKED, questions: ["Sure?", "Sure?"] },
    outcome: "ok",
  },
  {
    title: "hx-confirm",
    on: HTMX,
    prepare: withAttribute("hx-confirm", "Sure?"),
    act: declineThenAccept,
    expect: { ...BOOKED, questions: ["Sure?", "Sure?"] },
    outcome: "ok",
  },
  {
    title: "data-turbo-confirm",
    on: ["Turbo"],
    prepare: withAttribute("data-turbo-confirm", "Sure?"),
    act: declineThenAccept,
    expect: { ...BOOKED, questions: ["Sure?", "Sure?"] },
    outcome: "ok",
  },
  {
    title: "a Turbo stream",
    on: ["Turbo"],
    guest: "Stream",
    expect: { ...STAYED, runs: 1, status: "Streamed" },
    outcome: "ok",
  },
  {
    title: "page script that sends the form",
    on: ["plain", "Turbo"],
    prepare: withForm(sendByFetch),
    expect: { ...STAYED, runs: 1, status: "Script got 200" },
    outcome: "ok",
  },
  {
    title: "page script that gets a field error",
    on: ["plain"],
    guest: "Taken",
    prepare: withForm(sendByFetch),
    expect: { ...STAYED, runs: 1, status: "Script got 422" },
    outcome: "invalid",
    logsErrors: true,
  },
  {
    title: "page script that gets a gateway's 502",
    on: ["plain"],
    prepare: withForm(sendByFetch),
    async act(site) {
      await site.page.context().addCookies([{ name: "gateway", value: "502", url: site.proxy.url }]);
      await submit(site);
    },
    expect: { ...STAYED, runs: 1, status: "Script got 502" },
    outcome: "unknown",
    logsErrors: true,
  },
  {
    title: "page script that calls submit()",
    on: ["plain"],
    prepare: withForm((form) =>
      form.addEventListener("submit", (event) => {
        event.preventDefault();
        setTimeout(() => form.submit());
      }),
    ),
    expect: BOOKED,
    outcome: "ok",
  },
  {
    title: "htmx's json-enc",
    on: ["htmx 2"],
    prepare: withAttribute("hx-ext", "json-enc"),
    script: npmFile("htmx-ext-json-enc/json-enc.js"),
    expect: BOOKED,
    outcome: "ok",
  },
  {
    title: "htmx 1.9",
    on: ["htmx 2"],
    env: { LIBRARY: npmFile("htmx1/dist/htmx.js") },
    expect: BOOKED,
    outcome: "ok",
  },
  { title: "a minifier", on: ["plain", ...HTMX], env: { MINIFY: "1" }, expect: BOOKED, outcome: "ok" },
  {
    title: "Trusted Types",
    on: ["plain"],
    guest: "Page",
    env: { CSP: "require-trusted-types-for 'script'" },
    expect: { heading: "Thank you", runs: 1 },
    outcome: "ok",
  },
  {
    title: "a browser that wrongly claims to be offline",
    on: ["plain", "htmx 4"],
    prepare: (page) => page.addInitScript(() => Object.defineProperty(navigator, "onLine", { value: false })),
    expect: BOOKED,
    outcome: "ok",
  },
  { title: "a limit on agents", env: { NO_AGENTS: "1" }, expect: BOOKED, outcome: "ok" },
];

const values = (name) => ({ name, wishes: "Quiet,\nplease", breakfast: true, floors: ["ground", "top"] });

const FILL = {
  async "by hand"(page, { name, wishes }) {
    await findTool(page, "book");
    await page.fill("[name=name]", name);
    await page.fill("[name=wishes]", wishes);
    for (const label of ["Breakfast", "Ground", "Top"]) await page.getByLabel(label).check();
  },
  async "by an agent"(page, args) {
    assert.equal((await call(page, "book", args)).status, "awaiting_user");
  },
};

/** Plays a scenario, checks what it expects, and returns everything that the visitor ended up with. */
async function play(t, name, mode, scenario) {
  const { guest = "Ada", env, prepare, script, act = submit, expect, outcome, logsErrors } = scenario;
  const site = await visit(t, "/desk", { env: { ...SITES[name], ...env }, prepare });
  const { page } = site;
  const seen = { questions: [], files: [] };
  const answers = [];
  page.on("dialog", async (dialog) => {
    await dialog[answers.shift() ?? "dismiss"]();
    seen.questions.push(dialog.message());
  });
  page.on("download", async (download) => {
    const content = await readFile(await download.path());
    seen.files.push(`${download.suggestedFilename()} ${content.toString("hex")}`);
  });
  if (script) await page.addScriptTag({ path: script });

  await FILL[mode](page, values(guest));
  await act({ ...site, name, mode, seen, answers });

  const end = await eventually(async () => {
    const inputs = (await site.runs()).map(({ input }) => input);
    const shown = await page.evaluate(() => ({
      heading: document.querySelector("h1").textContent,
      status: document.getElementById("status").textContent,
      path: location.pathname,
    }));
    const all = { ...shown, ...seen, inputs, runs: inputs.length };
    assert.deepEqual(all, { ...all, ...expect }, mode);
    return all;
  });
  if (mode === "by an agent") assert.equal((await lastCall(page, outcome)).tool, "book");
  if (!logsErrors)
    assert.deepEqual(
      page.errors.filter((error) => !/status of 422/.test(error)),
      [],
    );
  // A page that answers a POST has no address of its own to compare.
  return expect.path ? end : { ...end, path: undefined };
}

for (const name of Object.keys(SITES)) {
  describe(name, () => {
    for (const scenario of SCENARIOS.filter(({ on }) => on?.includes(name) ?? true)) {
      test(scenario.title, async (t) => {
        const byHand = await play(t, name, "by hand", scenario);
        assert.deepEqual(await play(t, name, "by an agent", scenario), byHand);
      });
    }
  });
}
