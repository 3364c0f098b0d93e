// The page as lines of Markdown.

import { hasInvisibleText, isUnread, shownChildren } from "./readable.js";

/** @param {string} text */
const tidy = (text) => text.replace(/\s+/g, " ").trim();

/** @param {string} text */
const linesOf = (text) => text.split("\n").filter((line) => line.trim());

/** @param {string} text */
const block = (text) => `\n${text}\n`;

/**
 * @param {Element} element
 * @param {Element} [skipped]
 * @returns {string}
 */
function content(element, skipped) {
  const isInvisible = hasInvisibleText(element);
  const keepsLines = /^(pre|break-spaces)/.test(getComputedStyle(element).whiteSpace);
  const parts = shownChildren(element).map((node) => {
    if (node instanceof Element) return node === skipped || isUnread(node) ? " " : render(node, skipped);
    if (!(node instanceof Text) || isInvisible) return "";
    return keepsLines ? node.data : node.data.replace(/\s+/g, " ");
  });
  return parts.join("");
}

/**
 * @param {HTMLAnchorElement} link
 * @param {string} text
 */
function renderLink(link, text) {
  if (!/^(https?|mailto|tel):/.test(link.href) || hasInvisibleText(link)) return text;
  const isLocal = link.href.startsWith(`${location.origin}/`);
  const address = isLocal ? link.href.slice(location.origin.length) : link.href;
  const label = tidy(text.replace(/^#+ /gm, "")) || tidy(link.ariaLabel ?? "");
  const target = address.replaceAll("(", "%28").replaceAll(")", "%29");
  return label && `[${label.replace(/[[\]]/g, "\\$&")}](${target})`;
}

/**
 * An item's lines are joined, so that a query finds all of it. Lists inside it keep theirs.
 * @param {HTMLLIElement} item
 * @param {string} text
 */
function renderItem(item, text) {
  const list = item.parentElement;
  const number = list instanceof HTMLOListElement ? list.start + [...list.children].indexOf(item) : undefined;
  const isNested = (/** @type {string} */ line) => /^\t*(-|\d+\.|\|) /.test(line);
  const lines = linesOf(text);
  const own = lines.filter((line) => !isNested(line)).map((line) => tidy(line.replace(/^#+ /, "")));
  const first = own.length ? [`${number === undefined ? "-" : `${number}.`} ${own.join(" · ")}`] : [];
  return block([...first, ...lines.filter(isNested).map((line) => `\t${line}`)].join("\n"));
}

/** @param {string} text */
function renderTable(text) {
  const lines = linesOf(text).map(tidy);
  const first = lines.findIndex((line) => line.startsWith("|"));
  const columns = lines[first]?.match(/(?<!\\)\|/g)?.length ?? 0;
  if (columns) lines.splice(first + 1, 0, `|${"-|".repeat(columns - 1)}`);
  return block(lines.join("\n"));
}

/**
 * @param {Element} element
 * @param {Element} [skipped]
 * @returns {string}
 */
function render(element, skipped) {
  const name = element.localName;
  if (name === "br") return "\n";
  if (element instanceof HTMLImageElement) return hasInvisibleText(element) ? "" : ` ${tidy(element.alt)} `;

  const text = content(element, skipped);
  if (name === "td" || name === "th") return ` ${tidy(text).replaceAll("|", "\\|")} |`;
  if (element instanceof HTMLLIElement) return renderItem(element, text);
  if (name === "table") return renderTable(text);
  if (name === "tr") return /[^\s|]/.test(text) ? block(`| ${tidy(text)}`) : "";

  const inline = element instanceof HTMLAnchorElement ? renderLink(element, text) : text;
  if (!inline.trim()) return " ";
  if (/^h[1-6]$/.test(name)) return block(`${"#".repeat(Number(name[1]))} ${tidy(inline)}`);
  if (name === "dt") return `\n${tidy(inline)}: `;
  if (name === "dd") return `${tidy(inline)}\n`;
  if (name === "del" || name === "s") return `~~${tidy(inline)}~~`;
  const { display } = getComputedStyle(element);
  if (display === "inline" || display === "contents") return inline;
  return display.startsWith("inline") ? ` ${inline} ` : block(inline);
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
const isWithinUnread = (element) =>
  isUnread(element) || (!!element.parentElement && isWithinUnread(element.parentElement));

/** The main content comes first, and a horizontal rule separates it from the rest. */
export function pageLines() {
  const candidates = [...document.querySelectorAll("main,[role=main]")];
  const main = candidates.find((element) => !isWithinUnread(element));
  const rest = isWithinUnread(document.body) ? "" : content(document.body, main);
  const text = main ? `${content(main)}\n${rest.trim() && "---"}\n${rest}` : rest;
  /** Tabs stand for the depth of a list, and survive the tidying of other space. */
  const indent = (/** @type {string} */ line) =>
    "  ".repeat(/^\t*(?=(-|\d+\.|\|) )/.exec(line)?.[0].length ?? 0);
  return linesOf(text).map((line) => indent(line) + tidy(line));
}
