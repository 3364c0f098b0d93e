// One site, one browser profile and the model of both. `step` plays an event and checks what came of it.

import { setTimeout as sleep } from "node:timers/promises";

import { eventually, npmFile } from "../support/index.js";
import { EVENTS } from "./events.js";
import { follow } from "./history.js";
import { describe, textsIn } from "./order.js";
import { ORDER, startSite } from "./site.js";
import { openTab } from "./tab.js";

const HTMX = { htmx2: npmFile("htmx2/dist/htmx.min.js"), htmx4: npmFile("htmx.org/dist/htmx.min.js") };

/** How long a page that seemed settled has to put a broken promise right. */
const GRACE = 500;

export class World {
  user = "ann";
  /** The form as it was sent, for each time that the handler has run. */
  saves = [];
  /** Whether the library has been told, in this browser, that Bob is signed in. */
  knowsOfBob = false;
  /** Each has its `tab`, its latest `view`, its `history`, and the text that its agent last `asked` for. */
  #windows = [];
  #count = 0;

  /** `setup` is a list of words, as `pickSetup` gives them. */
  async start(browser, setup) {
    const htmx = setup.find((word) => word in HTMX);
    const reply = setup.find((word) => word.startsWith("reply-"))?.slice("reply-".length);
    this.hasScript = !setup.includes("no-script");
    this.namesVisitors = setup.includes("visitors");
    this.site = await startSite({ HTMX: HTMX[htmx], REPLY: reply, VISITORS: this.namesVisitors ? "1" : undefined });

    const line = (key, note) => ({
      item: `${key}-${this.newText("stored")}`,
      note: note ? `${key}-${this.newText("stored")}` : null,
      gift: !note,
      cost: `${key}-${this.newText("unshown")}`,
    });
    this.stored = {
      title: this.newText("stored"),
      remarks: this.newText("stored"),
      urgent: false,
      door_code: this.newText("secret"),
      margin: this.newText("unshown"),
      lines: [true, false, true].map((note) => line(this.newKey(), note)),
    };
    await this.site.store(this.stored);

    const viewport = { width: 500, height: 400 };
    this.context = await browser.newContext({ javaScriptEnabled: this.hasScript, reducedMotion: "reduce", viewport });
    await this.context.addCookies([{ name: "user", value: "ann", url: this.site.url, httpOnly: true }]);
    await this.step("other-tab");
  }

  async stop() {
    // Chromium forgets to close a tab whose next page commits at that moment.
    await Promise.race([this.context?.close(), sleep(5000, undefined, { ref: false })]);
    await this.site?.stop();
  }

  newText = (author) => `${author}-${++this.#count}`;
  newKey = () => `r${++this.#count}`;

  get tab() {
    return this.#windows[0].tab;
  }

  get view() {
    return this.#windows[0]?.view ?? {};
  }

  /** Turns to the other of two tabs. Returns whether it had to be opened. */
  async switchTab() {
    const isNew = this.#windows.length < 2;
    if (isNew) this.#windows.push({ tab: await openTab(this.context, this.hasScript), view: {}, history: new Map() });
    this.#windows.reverse();
    await this.tab.front();
    return isNew;
  }

  /** Plays the event, and returns whether it fitted the page. Throws if a promise is broken. */
  async step(event) {
    const [kind, ...words] = event.split(" ");
    if (!EVENTS[kind]) throw new Error(`There is no event "${kind}"`);
    if (EVENTS[kind].when?.(this) === false) return false;
    this.site.traffic.length = 0;
    const facts = await EVENTS[kind].act(this, ...words);
    if (!facts) return false;

    const [window] = this.#windows;
    if (facts.result?.status === "awaiting_user") window.asked = textsIn(facts.input)[0] ?? "";
    const check = async () => follow((this.last = await this.#observe(facts)), window.history, this);
    const { history, sheet } = await check().catch(() => eventually(check, GRACE));

    const { now, after, ran } = this.last;
    if (ran) this.saves.push(sheet.form);
    window.history = history;
    window.view = now;
    this.stored = after;
    if (this.user === "bob" || (!this.user && !this.namesVisitors)) this.#forfeit();
    if (this.user !== "bob") this.knowsOfBob = false;
    else if (facts.check === "signedIn") this.knowsOfBob = this.namesVisitors && this.hasScript;
    return true;
  }

  /** Ann's typing need not come back once Bob has had the browser, or if the site cannot say that she has returned. */
  #forfeit() {
    for (const { history } of this.#windows) {
      for (const { sheet } of history.values()) if (sheet) sheet.isForfeit = true;
    }
  }

  async #observe(facts) {
    const [{ tab, view, asked }] = this.#windows;
    const now = await tab.look();
    if (asked !== undefined) {
      const context = await tab.call("get_page_context").catch(() => undefined);
      now.outcomes = context && (context.data.outcomes ?? []);
    }
    const { order, saves } = await this.site.state();
    const { traffic } = this.site;
    return {
      user: this.user,
      before: this.stored,
      after: order,
      ran: saves - this.saves.length,
      was: view,
      now,
      traffic,
      isRefetched: traffic.some(({ method, url }) => method === "GET" && url === ORDER),
      isPosted: traffic.some(({ method }) => method === "POST"),
      asked,
      ...facts,
    };
  }

  /** What the latest step left, for a failure's report. */
  report() {
    const { was, now, before, after, input, result } = this.last ?? {};
    const facts = {
      "stored before": before && describe(before),
      "stored after": after && describe(after),
      "form before": was?.form && describe(was.form),
      "form after": now?.form && describe(now.form),
      "page says": now && (now.form ? now.messages : now.text),
      call: input && JSON.stringify(input),
      result: result && JSON.stringify(result),
      outcomes: now?.outcomes?.length && JSON.stringify(now.outcomes),
    };
    const lines = Object.entries(facts).filter(([, text]) => text);
    return lines.map(([name, text]) => `${name.padEnd(14)}${text.replace(/\s*\n\s*/g, " / ")}`).join("\n");
  }
}
