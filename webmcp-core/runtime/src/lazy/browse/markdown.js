// The page as lines of Markdown.

import { hasInvisibleText, isUnread, shownChildren } from "./readable.js";

/** @param {string} text */
const tidy = (text) => text.replace(/\s+/g, " ").trim();

/** @param {string} text */
const linesOf = (text) => text.split("\n").filter((line) => line.trim());

/** @param {string} text */
const block = (text) => `\n${text}\n`;

/** Stands for a space that tidying must leave alone. */
const KEPT_SPACE = "\0";

/** No real table has a cell that spans more. */
const WIDEST_SPAN = 50;

/** For each column of a table, the cell that reaches into later rows. @type {WeakMap<Element, {text: string, rows: number}[]>} */
const spans = new WeakMap();

/**
 * A stylesheet usually sets two such elements apart, as a label and its sum.
 * @param {Node | undefined} before
 * @param {Element} element
 */
const isSetApart = (before, element) => before instanceof Element && !element.matches("sup,sub,pre *,code *");

/**
 * @param {Element} element
 * @param {Element} [skipped]
 * @returns {string}
 */
function content(element, skipped) {
  const isInvisible = hasInvisibleText(element);
  const keepsLines = /^(pre|break-spaces)/.test(getComputedStyle(element).whiteSpace);
  const parts = shownChildren(element).map((node, index, nodes) => {
    if (node instanceof Element) {
      if (node === skipped || isUnread(node)) return " ";
      return (isSetApart(nodes[index - 1], node) ? " " : "") + render(node, skipped);
    }
    if (!(node instanceof Text) || isInvisible) return "";
    if (element.closest("pre")) return node.data.replaceAll("\t", "    ").replace(/[^\S\n]/g, KEPT_SPACE);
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

/**
 * Every row has a cell for each column, so that values stay beneath their headings.
 * @param {HTMLTableRowElement} row
 * @param {Element} [skipped]
 */
function renderRow(row, skipped) {
  const table = row.closest("table") ?? row;
  const above = spans.get(table) ?? [];
  spans.set(table, above);
  /** @type {string[]} */
  const cells = [];
  const continueSpans = () => {
    for (let span; (span = above[cells.length])?.rows > 0; span.rows--) cells.push(span.text);
  };
  for (const cell of row.cells) {
    // A private cell has its place in the row, which a hidden one has not.
    if (!cell.checkVisibility()) continue;
    continueSpans();
    const text = isUnread(cell) ? "" : tidy(content(cell, skipped)).replaceAll("|", "\\|");
    for (let column = 0; column < Math.min(cell.colSpan, WIDEST_SPAN); column++) {
      above[cells.length] = { text: column ? "" : text, rows: cell.rowSpan - 1 };
      cells.push(column ? "" : text);
    }
  }
  continueSpans();
  return cells.some((cell) => cell) ? block(`| ${cells.join(" | ")} |`) : "";
}

/** @param {string} text */
function renderCode(text) {
  const lines = text.replace(/^\n+|\n+$/g, "").split("\n");
  return block(["```", ...lines.map((line) => line || KEPT_SPACE), "```"].join("\n"));
}

/**
 * What an icon or a picture stands for.
 * @param {Element} element
 * @param {string} text its own
 */
function iconLabel(element, text) {
  const isIcon = element.matches("[role=img]") || (!text.trim() && element.matches("svg,i,span,button"));
  if (!isIcon || hasInvisibleText(element)) return "";
  return tidy(element.ariaLabel ?? element.querySelector(":scope > title")?.textContent ?? "");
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

  if (element instanceof HTMLTableRowElement) return renderRow(element, skipped);

  spans.delete(element);
  const text = content(element, skipped);
  if (element instanceof HTMLLIElement) return renderItem(element, text);
  if (name === "table") return renderTable(text);

  const { display, textDecorationLine } = getComputedStyle(element);
  const label = iconLabel(element, text);
  let inline = element instanceof HTMLAnchorElement ? renderLink(element, text) : text;
  if (label) inline = ` ${label} `;
  if (!inline.trim()) return " ";
  if (name === "pre") return renderCode(inline);
  if (element.matches("del,s") || textDecorationLine.includes("line-through")) inline = `~~${tidy(inline)}~~`;
  if (name === "sup" || name === "sub") return `<${name}>${tidy(inline)}</${name}>`;
  if (/^h[1-6]$/.test(name)) return block(`${"#".repeat(Number(name[1]))} ${tidy(inline)}`);
  if (name === "dt") return `\n${tidy(inline)}: `;
  if (name === "dd") return `${tidy(inline)}\n`;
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
  return linesOf(text).map((line) => indent(line) + tidy(line).replaceAll(KEPT_SPACE, " ").trimEnd());
}
