// `open_page`.

import { all, create } from "../../dom.js";
import { t } from "../../page.js";
import { cancelled, failed, leaving, result } from "../../results.js";
import { leaveAfterResult, navigate, takeTurn } from "../../show.js";
import { lazy, waiting } from "../../state.js";
import { withdraw } from "../../waiting.js";
import { isLeaving, running, stopLeaving } from "../../work.js";
import { invalid, checkArguments } from "./arguments.js";

/** @param {OtherPage} other */
const addressOf = (other) => other.url ?? other.route;

/** @param {string} text */
function parseUrl(text) {
  try {
    return new URL(text, location.href);
  } catch {
    return undefined;
  }
}

/** @param {URL} url */
const isOnThisSite = (url) => url.href.startsWith(`${location.origin}/`);

/** @param {{href: string}} url */
const withoutFragment = ({ href }) => href.split("#")[0];

/** @param {URL} url */
const relative = (url) => url.href.slice(location.origin.length);

/** @param {string} selector */
function linksWithin(selector) {
  const links = all("a[href]").filter((link) => link.closest(selector));
  return links
    .flatMap((link) => parseUrl(/** @type {HTMLAnchorElement} */ (link).href) ?? [])
    .filter(isOnThisSite);
}

const markedLinks = () => linksWithin("[data-webmcp-open]:not([data-webmcp-private] *)");

/** @param {OtherPage[]} [pages] */
function invalidUrl(pages = []) {
  const addresses = pages.flatMap((other) => [addressOf(other), other.route]);
  const allowed = [...new Set([...addresses, ...markedLinks().map(relative)])];
  const message = t("must be one of these pages, with a value in place of each parameter in braces");
  return invalid("url", "choice", message, { data: { allowed } });
}

/**
 * @param {{discard: boolean}} options
 * @returns {Result | undefined} why the page must not be left now
 */
function checkCanLeave({ discard }) {
  if (isLeaving()) return leaving();
  if (running.size || [...waiting.values()].some(({ stage }) => stage !== "awaiting")) return failed("busy");
  if (discard) return undefined;

  const pending = [...waiting.keys(), ...(lazy.native?.filledByBrowser ?? [])];
  if (!pending.length && !lazy.call?.holdsWork(document.body)) return undefined;
  const work = pending.length
    ? t("Leaving would cancel what waits for the visitor: {tools}.", { tools: pending.join(", ") })
    : t("Leaving would lose what the visitor has typed and not sent.");
  const advice = t("Let them finish, or call again with discard if they agree.");
  return result("failed", `${t("Not done.")} ${work} ${advice}`, { reason: "unsent_work" });
}

/**
 * Clicks a new link, which htmx boosts if the body says so. The page's own link may do more than navigate.
 * @param {URL} url
 */
function clickLink(url) {
  const link = create("a", { href: relative(url).replace(/^\/(?=\/)/, "/./"), hidden: true });
  // htmx 2 shows nothing for an error, where a browser would show the error's page.
  for (const type of ["htmx:responseError", "htmx:sendError", "htmx:error"]) {
    link.addEventListener(type, () => link.isConnected && location.assign(url), { once: true });
  }
  // The next page takes the link away, whether or not it is one of ours.
  const observer = new MutationObserver(() => {
    if (link.isConnected) return;
    observer.disconnect();
    stopLeaving();
  });
  document.body.append(link);
  observer.observe(document.documentElement, { childList: true, subtree: true });
  htmx.process(link);
  link.click();
}

/**
 * @param {URL} url
 * @param {{isPage: boolean}} options
 */
function go(url, { isPage }) {
  const optedOut = linksWithin("[data-turbo=false],[hx-boost=false],[hx-boost\\:inherited=false]");
  const isPlain = !isPage || optedOut.some(({ pathname }) => pathname === url.pathname);
  // An answer that is still on its way belongs to the page that is being left.
  takeTurn().claim("page");
  if (!isPlain && !window.htmx) return navigate(url);
  leaveAfterResult(() => (isPlain ? location.assign(url) : clickLink(url)));
}

/**
 * @param {URL} url
 * @param {OtherPage} [destination]
 */
function opened(url, destination) {
  return result("ok", t("Opened."), { url: relative(url), ...(destination && { data: { tools: destination.tools } }) });
}

/**
 * @param {Args} args
 * @param {{askForPages: Lazy["call"]["askForPages"], signal?: AbortSignal}} means
 * @returns {Promise<Result>}
 */
export async function openPage(args, { askForPages, signal }) {
  const rejection = checkArguments(args, { url: "string", discard: "boolean" });
  if (rejection) return rejection;
  if (!args.url?.trim()) return invalid("url", "required", t("is required"));
  const url = parseUrl(args.url);
  // Braces are a parameter that was left in, and `_webmcp` names the library's own addresses.
  if (!url || !isOnThisSite(url) || /^[^?#]*[{}]|[/?]_webmcp/.test(args.url))
    return invalidUrl((await askForPages({ open: "", signal })).pages);

  const isMarked = markedLinks().some((link) => withoutFragment(link) === withoutFragment(url));
  // The address itself is not requested to find out, since that could run a plain route.
  const { found, pages, failure } = await askForPages({ open: url.pathname + url.search, signal });
  if (signal?.aborted) return cancelled();
  if (!found && !isMarked) return failure ?? invalidUrl(pages);

  if (url.hash && withoutFragment(url) === withoutFragment(location)) {
    location.assign(url);
    return opened(url, found);
  }
  if (linksWithin("[download]").some((link) => link.href === url.href)) {
    create("a", { href: url.href, download: "" }).click();
    return result("ok", t("The file is being saved. The page stays as it is."));
  }
  const blocked = checkCanLeave({ discard: !!args.discard });
  if (blocked) return blocked;
  for (const call of [...waiting.values()]) withdraw(call);
  go(url, { isPage: !!found });
  return opened(url, found);
}
