// Shows a call that waits for the person, and sends their answer through the host. It has no network access.
//
// The host may forbid forms and links, so everything is a button.

/** @typedef {{label: string, text: string}} SummaryLine */
/** @typedef {{status: string, text: string, url?: string, reason?: string, preview?: SummaryLine[]}} Standing */
/**
 * @typedef {object} Contents
 * @property {string} [site]
 * @property {string} [title]
 * @property {SummaryLine[]} [summary]
 * @property {string} [secret]
 * @property {string} [phrase]
 * @property {string} [prompt]
 * @property {string} [language]
 * @property {Record<string, string>} [words]
 */

/** How often the card asks for the outcome once the link has been opened, in milliseconds, and how many times. */
const POLL = { every: 4000, times: 225 };

const main = /** @type {HTMLElement} */ (document.querySelector("main"));

/** @type {Contents} */
let contents = {};

/** The call's link. @type {string | undefined} */
let link;

/** What was last heard of the call. @type {Standing | undefined} */
let standing;

/** The call has run or been closed, so it cannot be answered any more. */
let hasEnded = false;

let isSending = false;
let typed = "";

/** An address that the host would not open. @type {string | undefined} */
let unopened;

/** @type {Map<number, {resolve: (result: any) => void, reject: (error: unknown) => void}>} */
const requests = new Map();
let lastId = 0;

/** @param {object} message */
const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

/**
 * @param {string} method
 * @param {object} params
 * @returns {Promise<any>}
 */
function request(method, params) {
  post({ id: ++lastId, method, params });
  return new Promise((resolve, reject) => requests.set(lastId, { resolve, reject }));
}

/** @param {string} text */
const say = (text) => contents.words?.[text] ?? text;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Node | string | false | undefined)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(.../** @type {(Node | string)[]} */ (children.filter((child) => child)));
  return made;
}

/**
 * @param {string} text
 * @param {() => unknown} onclick
 * @param {string} [className]
 */
const button = (text, onclick, className = "") =>
  element("button", { type: "button", className, disabled: isSending, onclick }, say(text));

/** @param {Standing} standing */
function statusLines({ status, text }) {
  if (isSending) return [say("Sending…")];
  if (status === "awaiting_user")
    return [`${say("Nothing has been done yet.")} ${contents.secret ? "" : say("Finish this on the site.")}`];
  const heading = status === "ok" ? "Done" : status === "unknown" ? "This may have been done" : "Not done";
  return [element("b", {}, say(heading)), text.replace(`${say("Not done")}. `, "")];
}

/** The same values would be refused again, unless the failure was a passing one. */
const canAnswer = () =>
  !!contents.secret && !hasEnded && standing?.status !== "invalid" && standing?.reason !== "stale";

/** @param {HTMLButtonElement} confirm */
function phraseField(confirm) {
  const input = element("input", { value: typed, autocomplete: "off", spellcheck: false, disabled: isSending });
  input.oninput = () => {
    typed = input.value;
    confirm.disabled = isSending || typed.trim().normalize() !== contents.phrase?.normalize();
  };
  input.dispatchEvent(new Event("input"));
  return element("label", {}, contents.prompt, input);
}

function render() {
  if (!standing) return;
  const { site, title, summary = standing.preview ?? [], phrase } = contents;
  const [waitingAt, resultAt] = [!hasEnded && link, standing.status === "ok" && standing.url];
  const confirm = button("Confirm", () => answer({ declined: false }), "primary");
  const lines = summary.flatMap(({ label, text }) => [element("dt", {}, label), element("dd", {}, text)]);
  const status = element("p", { role: "status", tabIndex: -1 }, ...statusLines(standing));
  const hadFocus = main.contains(document.activeElement);
  const parts = [
    title && element("header", {}, element("p", { className: "site" }, site), element("h1", {}, title)),
    lines.length > 0 && element("dl", {}, ...lines),
    status,
    canAnswer() && !!phrase && phraseField(confirm),
    element(
      "div",
      { className: "buttons" },
      canAnswer() && confirm,
      canAnswer() && button("Decline", () => answer({ declined: true })),
      waitingAt && button("Open on the site", () => openLink(waitingAt), canAnswer() ? "" : "primary"),
      resultAt && button("See the result", () => openLink(resultAt)),
    ),
    unopened && element("p", {}, `${say("Open this address:")} ${unopened}`),
  ];
  main.replaceChildren(.../** @type {Node[]} */ (parts.filter((part) => part)));
  // The button that had the focus has gone.
  if (hadFocus) status.focus();
}

/**
 * @param {string} name
 * @param {object} args
 * @returns {Promise<{content: unknown[], structuredContent: Standing} | undefined>}
 */
async function call(name, args) {
  const result = await request("tools/call", { name, arguments: { url: link, ...args } }).catch(() => undefined);
  return result?.structuredContent?.status ? result : undefined;
}

/** @param {{content: unknown[], structuredContent: Standing}} result */
function tellModel({ content, structuredContent }) {
  request("ui/update-model-context", { content, structuredContent }).catch(() => {});
}

/** @param {{declined: boolean}} choice */
async function answer({ declined }) {
  if (isSending) return;
  isSending = true;
  render();
  const result = await call("confirm_call", { secret: contents.secret, phrase: contents.phrase, declined });
  isSending = false;
  standing = result?.structuredContent ?? { status: "unknown", text: say("No answer came. It is safe to confirm again.") };
  hasEnded = standing.status === "ok" || standing.status === "cancelled";
  render();
  if (result) tellModel(result);
}

/** The chat may have been reopened, or the link used, since the call was made. */
async function refresh() {
  const before = standing;
  const result = await call("get_call_outcome", {});
  if (!result || isSending || standing !== before || result.structuredContent.status === "awaiting_user") return result;
  standing = result.structuredContent;
  // It is also `unknown` while the form is being sent, and if the site could not be asked.
  hasEnded = standing.status !== "unknown" || standing.reason === "not_found";
  render();
  return result;
}

let isWatching = false;

async function watch() {
  if (isWatching) return;
  isWatching = true;
  for (let time = 0; time < POLL.times && !hasEnded; time++) {
    await new Promise((resolve) => setTimeout(resolve, POLL.every));
    const result = hasEnded ? undefined : await refresh();
    if (!result) break;
    if (hasEnded) tellModel(result);
  }
  isWatching = false;
}

/** @param {string} url */
async function openLink(url) {
  const opened = await request("ui/open-link", { url }).catch(() => ({ isError: true }));
  if (opened.isError) {
    unopened = url;
    render();
  }
  watch();
}

/** @param {{content?: {text?: string}[], structuredContent?: Standing, isError?: boolean, _meta?: any}} result */
function showResult({ content, structuredContent, isError, _meta }) {
  contents = _meta?.["webmcp/card"] ?? {};
  standing = structuredContent ?? { status: isError ? "failed" : "unknown", text: content?.[0]?.text ?? "" };
  hasEnded = standing.status !== "awaiting_user";
  link = hasEnded ? undefined : standing.url;
  contents.summary ??= standing.preview;
  document.documentElement.lang = contents.language ?? "en";
  render();
  if (link) refresh();
}

/** @param {{theme?: string, styles?: {variables?: Record<string, string>}}} [context] */
function adopt({ theme, styles } = {}) {
  const { style } = document.documentElement;
  if (theme) style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) style.setProperty(name, value);
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result, error } = data;
  if (method === "ui/notifications/tool-result") showResult(params);
  else if (method === "ui/notifications/host-context-changed") adopt(params);
  else if (method === "ping" || method === "ui/resource-teardown") post({ id, result: {} });
  else if (method && id !== undefined) post({ id, error: { code: -32601, message: "Method not found" } });
  else if (!method) {
    requests.get(id)?.[error ? "reject" : "resolve"](error ?? result);
    requests.delete(id);
  }
});

const appInfo = { name: "webmcp-card", version: "1" };
const host = await request("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" });
adopt(host.hostContext);
post({ method: "ui/notifications/initialized" });
new ResizeObserver(() => {
  post({ method: "ui/notifications/size-changed", params: { height: Math.ceil(main.getBoundingClientRect().height) } });
}).observe(main);

export {};
