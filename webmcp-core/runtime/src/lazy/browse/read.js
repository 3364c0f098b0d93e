// `read_page`.

import { t } from "../../page.js";
import { result } from "../../results.js";
import { pageLines } from "./markdown.js";
import { invalid, checkArguments } from "./arguments.js";

/** @param {string} text */
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/**
 * A rule ends every section, as a heading above all others would.
 * @param {string} line
 */
const levelOf = (line) => (line === "---" ? 0 : /^#+(?= )/.exec(line)?.[0].length);

/**
 * Whether a line is not a heading, a rule, a list's item or a table's row.
 * @param {string} line
 */
const isText = (line) => levelOf(line) === undefined && !/^ *(-|\d+\.|\|) |^\|-/.test(line);

/**
 * The lines that have the words, counting those in the headings and the table's head above them, which come along.
 * A line of text may be a label, so the next one comes along too.
 * @param {string[]} lines
 * @param {(text: string) => boolean} matches
 */
function passages(lines, matches) {
  /** @type {Set<number>} */
  const kept = new Set();
  /** @type {number[]} */
  let headings = [];
  /** @type {number[]} */
  let tableHead = [];
  lines.forEach((line, index) => {
    const level = levelOf(line);
    if (level !== undefined) headings = headings.filter((other) => (levelOf(lines[other]) ?? 0) < level);
    if (!line.startsWith("|")) tableHead = [];
    else if (lines[index + 1]?.startsWith("|-")) tableHead = [index, index + 1];

    const passage = [...headings, ...tableHead, index];
    if (matches(fold(passage.map((one) => lines[one]).join(" ")))) {
      passage.forEach((one) => kept.add(one));
      if (isText(line) && isText(lines[index + 1] ?? "---")) kept.add(index + 1);
    }
    if (level) headings.push(index);
  });
  return lines.filter((_, index) => kept.has(index));
}

/**
 * The passages with every word, or else those with any.
 * @param {string[]} lines
 * @param {string} query
 */
function search(lines, query) {
  const words = fold(query).split(/\s+/);
  const withAll = passages(lines, (text) => words.every((word) => text.includes(word)));
  return withAll.length ? withAll : passages(lines, (text) => words.some((word) => text.includes(word)));
}

/**
 * A hash of the text before a cursor, which shows whether the cursor is still valid.
 * @param {string} text
 */
function checksum(text) {
  let sum = 0;
  for (let index = 0; index < text.length; index++) sum = (sum * 31 + text.charCodeAt(index)) % 1_000_003;
  return sum.toString(36);
}

/**
 * @param {string} text
 * @param {number} position
 */
const cursorAt = (text, position) => `${position}-${checksum(location.pathname + text.slice(0, position))}`;

/**
 * The text that a host reads has the Markdown as it is, and not inside JSON.
 * @param {string} text
 * @param {number} start
 * @param {number} end
 * @param {string} [query]
 */
function part(text, start, end, query) {
  const markdown = text.slice(start, end).replace(/^\n/, "").trimEnd();
  const cursor = end < text.length ? cursorAt(text, end) : undefined;
  const path = location.pathname;
  const sentences = [
    query ? t("The passages of {path} that match.", { path }) : t("The text of {path}.", { path }),
    cursor && t("For more, call again with the cursor {cursor} and the same query.", { cursor }),
  ];
  const said = sentences.filter((sentence) => sentence).join(" ");
  const made = result("ok", said, { data: { path, markdown, ...(cursor && { next_cursor: cursor }) } });
  made.content[0].text = `${said}\n${markdown}`;
  return made;
}

/**
 * The end of the last whole line, or else word, or else character before `end`.
 * @param {string} text
 * @param {number} start
 * @param {number} end
 */
function breakBefore(text, start, end) {
  const breaks = ["\n", " "].map((space) => text.lastIndexOf(space, end));
  const splitsPair = /[\udc00-\udfff]/.test(text[end]);
  return breaks.find((position) => position > (start + end) / 2) ?? (splitsPair ? end - 1 : end);
}

/**
 * @param {Args} args
 * @param {Pick<typeof import("../call/fit.js"), "fits" | "largestFitting">} sizes
 * @returns {Result}
 */
export function readPage(args, { fits, largestFitting }) {
  const rejection = checkArguments(args, { query: "string", cursor: "string" });
  if (rejection) return rejection;
  const query = args.query?.trim();
  const text = (query ? search(pageLines(), query) : pageLines()).join("\n");
  const start = args.cursor ? parseInt(args.cursor) : 0;
  if (args.cursor && !(start > 0 && start <= text.length && args.cursor === cursorAt(text, start))) {
    return invalid("cursor", "stale", t("does not fit this page and query; start again without it"));
  }
  if (query && !text) {
    const said = t("Nothing on this page matches. Call again without a query for all of it.");
    return result("ok", said, { data: { path: location.pathname, markdown: "" } });
  }

  const whole = part(text, start, text.length, query);
  if (fits(whole)) return whole;
  const length = largestFitting(text.length - start - 1, (length) =>
    part(text, start, start + length, query),
  );
  // Some text must be given, or the agent would ask for the same part for ever.
  return part(text, start, breakBefore(text, start, start + Math.max(length, 2)), query);
}
