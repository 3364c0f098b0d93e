// A tab, as a person and an agent use it. It speaks the DevTools protocol itself, which is several times faster
// than Playwright's actions and also follows a page out of the back/forward cache.

import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE = 30_000;

/** Runs in each page. Counts the work that will change the page in a moment: requests and short timers. */
function countWork() {
  const work = (globalThis.unfinishedWork = new Set());
  const { setTimeout, clearTimeout } = globalThis;
  globalThis.setTimeout = (run, delay = 0, ...rest) => {
    const timer = setTimeout(() => (work.delete(timer), run(...rest)), delay);
    if (delay <= 250) work.add(timer);
    return timer;
  };
  globalThis.clearTimeout = (timer) => (work.delete(timer), clearTimeout(timer));
  for (const [owner, name] of [
    [globalThis, "fetch"],
    [Response.prototype, "text"],
    [Response.prototype, "json"],
  ]) {
    const original = owner[name];
    owner[name] = function (...args) {
      const promise = original.apply(this, args).finally(() => work.delete(promise));
      work.add(promise);
      return promise;
    };
  }
}

/** Runs in the page. */
async function isIdle(hasScript) {
  if (document.readyState !== "complete") return false;
  if (!hasScript) return true;
  await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 5 }));
  if (globalThis.unfinishedWork?.size) return false;
  return !document.querySelector("script[type=module]") || (await document.modelContext.getTools()).length > 0;
}

/** Runs in the page. What a person sees, and nothing else. */
function look() {
  const visible = (selector) => [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  const controls = visible("input, textarea, select");
  const valueOf = (control) => (control.type === "checkbox" ? control.checked : control.value || null);
  const form = { lines: [] };
  for (const control of controls) {
    const [, index, field] = control.name.match(/^lines\[(\d+)\]\.(\w+)$/) ?? [];
    if (field) (form.lines[index] ??= {})[field] = valueOf(control);
    else if (control.matches("[type=checkbox]:not([name=urgent])")) form.clearsCode = control.checked;
    else form[control.name] = valueOf(control);
  }
  const textOf = (selector) => visible(selector).map((element) => element.innerText.trim());
  return {
    form: "title" in form ? { ...form, lines: form.lines.filter(Boolean) } : undefined,
    text: document.body?.innerText ?? "",
    summary: textOf(".webmcp-summary").join("\n"),
    messages: textOf("[role=alert], [role=status]:not(#notice), .webmcp-notice, .webmcp-summary").join("\n").trim(),
  };
}

/** Runs in the page. Focuses the visible control or button, and gives its middle. */
function focus({ selector, text = "", index = 0 }) {
  const matches = (element) => element.checkVisibility() && element.textContent.startsWith(text);
  const element = [...document.querySelectorAll(selector)].filter(matches)[index];
  if (!element) throw new Error(`The page has no ${selector} ${text}`);
  element.focus();
  element.select?.();
  element.scrollIntoView({ block: "center", behavior: "instant" });
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Runs in the page. */
async function callTool({ name, input }) {
  const tool = (await document.modelContext.getTools()).find((candidate) => candidate.name === name);
  return tool && JSON.parse(await document.modelContext.executeTool(tool, input)).structuredContent;
}

export async function until(condition, what) {
  const deadline = Date.now() + PATIENCE;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Waited in vain for ${what}`);
    await sleep(3);
  }
}

export async function openTab(context, hasScript) {
  const page = await context.newPage();
  await page.addInitScript(countWork);
  const session = await context.newCDPSession(page);
  const send = (method, params) => session.send(method, params);

  const requests = new Set();
  let isLoading = false;
  let activity = 0;
  const on = (event, listener) => session.on(event, (details) => (activity++, listener(details)));
  // The page counts its own fetches, since one whose body is never read never finishes.
  on("Network.requestWillBeSent", ({ requestId, type }) => type === "Fetch" || requests.add(requestId));
  on("Network.loadingFinished", ({ requestId }) => requests.delete(requestId));
  on("Network.loadingFailed", ({ requestId }) => requests.delete(requestId));
  on("Page.frameNavigated", () => requests.clear());
  on("Page.frameRequestedNavigation", () => (isLoading = true));
  on("Page.frameStartedLoading", () => (isLoading = true));
  on("Page.frameStoppedLoading", () => (isLoading = false));
  await Promise.all([send("Network.enable"), send("Page.enable")]);

  async function evaluate(run, argument) {
    const expression = `(${run})(${JSON.stringify(argument)})`;
    const answer = await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
    if (answer.exceptionDetails) throw new Error(answer.exceptionDetails.exception.description);
    return answer.result.value;
  }

  /** Whether the page is idle, and nothing has happened while it was asked twice. */
  async function isSettled() {
    const before = activity;
    const ask = () => evaluate(isIdle, hasScript).catch(() => false);
    return !isLoading && !requests.size && (await ask()) && (await ask()) && activity === before;
  }

  async function navigate(method, params) {
    isLoading = true;
    await send(method, params);
  }

  async function press(key, windowsVirtualKeyCode, text) {
    const event = (type) => send("Input.dispatchKeyEvent", { type, key, windowsVirtualKeyCode, text });
    await Promise.all([event("keyDown"), event("keyUp")]);
  }

  async function history() {
    const { entries, currentIndex } = await send("Page.getNavigationHistory");
    // The first entry is the blank page that a tab starts with.
    return { entry: entries[currentIndex].id, previous: currentIndex > 1 ? entries[currentIndex - 1].id : undefined };
  }

  const settle = () => until(isSettled, "the page to settle");

  return {
    settle,
    /** The `form`, `text`, error `summary` and all `messages`; the ids of this history `entry` and the `previous`. */
    async look() {
      await settle();
      return { ...(await evaluate(look)), ...(await history()) };
    },
    open: (url) => navigate("Page.navigate", { url }),
    reload: () => navigate("Page.reload"),
    back: async () => navigate("Page.navigateToHistoryEntry", { entryId: (await history()).previous }),
    front: () => send("Page.bringToFront"),
    async type(name, text) {
      await evaluate(focus, { selector: `[name="${name}"]` });
      await (text ? send("Input.insertText", { text }) : press("Delete", 46));
    },
    async tick(selector) {
      await evaluate(focus, { selector });
      await press(" ", 32, " ");
    },
    async press(text, index) {
      await evaluate(focus, { selector: "button", text, index });
      await press("Enter", 13, "\r");
    },
    /** `between` runs between the two clicks. */
    async doubleClick(text, between) {
      const place = await evaluate(focus, { selector: "button", text });
      const mouse = (type, clickCount) =>
        send("Input.dispatchMouseEvent", { type, ...place, button: "left", clickCount });
      const click = (count) => Promise.all([mouse("mousePressed", count), mouse("mouseReleased", count)]);
      await click(1);
      await between();
      await click(2);
    },
    /** The call's `structuredContent`, or nothing if the page lacks the tool. */
    call: (name, input = {}) => evaluate(callTool, { name, input }),
  };
}
