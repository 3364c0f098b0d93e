// Adds, removes and moves the rows of a list without a trip to the server.

import { inList, noteEdited, rowsOf } from "../controls.js";
import { all, on } from "../dom.js";
import { load } from "../modules.js";

/**
 * @param {ParentNode} form
 * @param {string} path
 */
const listAt = (form, path) =>
  all("[data-webmcp-rows]", form).find((list) => list.dataset.webmcpRows === path);

/**
 * The template of a new row. The rows have templates of their own.
 * @param {HTMLElement} list
 */
const templateOf = (list) =>
  inList(list, "template").findLast((template) => !list.contains(template.closest("[data-webmcp-row]")));

/** A whole path, such as `tasks[1].subtasks[1].title`, in an attribute. */
const PATH = /[\w.[\]]+/g;

/**
 * Moves a row to another path, in every attribute that is not the visitor's text.
 * @param {Element} element
 * @param {string} from
 * @param {string} to
 */
function rename(element, from, to) {
  for (const attribute of element.attributes) {
    const isText = attribute.name === "value" && !element.matches("button");
    if (isText || !attribute.value.includes(from)) continue;
    // Only the first match in a path is this row: `subtasks[1]` also ends in `tasks[1]`.
    attribute.value = attribute.value.replace(PATH, (path) => path.replace(from, to));
  }
  const { children } = element instanceof HTMLTemplateElement ? element.content : element;
  for (const child of children) rename(child, from, to);
}

/**
 * The rows whose names do not say where they stand, each after its index.
 * @param {HTMLElement} list
 */
const movedRows = (list) =>
  [...rowsOf(list).entries()].filter(([index, row]) => row.dataset.webmcpRow !== `${list.dataset.webmcpRows}[${index}]`);

/** @param {HTMLElement} list */
function renumber(list) {
  const { webmcpRows: path, min = 0, max = Infinity } = list.dataset;
  const rows = rowsOf(list);
  const moved = movedRows(list);
  // Radios of two rows must never share a name, which would unpick one, so each row passes through a free one.
  for (const free of ["_", ""]) {
    for (const [index, row] of moved) rename(row, `${row.dataset.webmcpRow}`, `${path}[${free}${index}]`);
  }
  for (const number of inList(list, "[data-webmcp-number]")) {
    number.textContent = `${rows.findIndex((row) => row.contains(number)) + 1}`;
  }
  for (const button of inList(list, "[name=_add]")) button.hidden = rows.length >= +max;
  for (const button of inList(list, "[name=_remove]")) button.hidden = rows.length <= +min;
  for (const button of inList(list, "[name=_up]")) button.hidden = !!rows[0]?.contains(button);
  for (const button of inList(list, "[name=_down]")) button.hidden = !!rows.at(-1)?.contains(button);
}

/**
 * What people call the rows around an element, outermost first: `["Task 2", "Step 1"]`.
 * @param {Element | null} element
 * @returns {string[]}
 */
function rowNames(element) {
  const row = element?.closest("[data-webmcp-row]");
  if (!row) return [];
  const number = row.querySelector("[data-webmcp-number]");
  return [...rowNames(row.parentElement), `${number?.previousSibling?.textContent}${number?.textContent}`];
}

/**
 * Notes where the error summary's links lead.
 * @param {HTMLFormElement} form
 * @returns {() => void} corrects the links after rows have moved or gone
 */
function followSummary(form) {
  const links = all(".webmcp-summary li a", form).map((link) => {
    const target = document.getElementById(link.getAttribute("href")?.slice(1) ?? "");
    return { link, target, before: rowNames(target) };
  });
  return () => {
    for (const { link, target, before } of links) {
      if (!target) continue;
      if (!target.isConnected) link.closest("li")?.remove();
      link.setAttribute("href", `#${target.id}`);
      link.textContent = replaceInOrder(link.textContent ?? "", before, rowNames(target));
    }
    for (const summary of all(".webmcp-summary:not(:has(li))", form)) summary.remove();
  };
}

/**
 * @param {string} text
 * @param {string[]} before
 * @param {string[]} after
 * @returns {string}
 */
function replaceInOrder(text, [from, ...before], [to, ...after]) {
  if (!from || !text.includes(from)) return text;
  const start = text.indexOf(from);
  return text.slice(0, start) + to + replaceInOrder(text.slice(start + from.length), before, after);
}

/**
 * After Back, Chromium would restore values by name, into the rows as the server has them. It skips a form
 * whose first control has another name.
 * @param {HTMLFormElement} form
 */
export function stopRestoring(form) {
  for (const input of all("[name^='_rendering.']:not([name$='.'])", form)) {
    input.setAttribute("name", `${input.getAttribute("name")}.`);
  }
}

// Changing the rows fires no event that would load it.
load("drafts");

/**
 * A row's label, which tells it from the others wherever it moves, and then its `hidden` fields.
 * @param {Element} row
 */
const idsOf = (row) => /** @type {HTMLInputElement[]} */ (all(":scope > [data-webmcp-id]", row));

/**
 * @param {HTMLElement} list
 * @param {number | null} [label] the default is above any that the server gives a stored row
 */
function newRow(list, label) {
  const template = /** @type {HTMLTemplateElement} */ (templateOf(list));
  const row = /** @type {HTMLElement} */ (document.importNode(template.content, true).firstElementChild);
  const [input] = idsOf(row);
  if (input) input.value = `${label ?? Math.floor((1 + Math.random()) * 2 ** 31)}`;
  return row;
}

/**
 * Makes these the list's rows.
 * @param {HTMLElement} list
 * @param {HTMLElement[]} rows
 * @returns {boolean} whether it had others, or in another order
 */
function setRows(list, rows) {
  const [before, wanted] = [rowsOf(list), new Set(rows)];
  if (before.length === rows.length && before.every((row, index) => row === rows[index])) return false;
  const form = list.closest("form");
  if (form && before.some((row, index) => row !== rows[index])) stopRestoring(form);
  const staying = before.filter((row) => wanted.has(row));
  for (const row of before) if (!wanted.has(row)) row.remove();
  // A row loses the focus when it moves, so those that are in their place are left alone.
  const first = rows.findIndex((row, index) => row !== staying[index]);
  for (const [index, row] of rows.entries()) {
    if (first < 0 || index < first) continue;
    if (!row.isConnected) rename(row, `${row.dataset.webmcpRow}`, `${list.dataset.webmcpRows}[_new${index}]`);
    templateOf(list)?.before(row);
  }
  renumber(list);
  if (list.isConnected) window.htmx?.process(list);
  return true;
}

/**
 * @param {HTMLFormElement} form
 * @param {string} path
 * @param {number} count
 */
export function resize(form, path, count) {
  arrange(form, path, Array(count).fill(null));
}

/**
 * Gives a list the rows with these labels. Where there is none, the row in that place stays.
 * @param {HTMLFormElement} form
 * @param {string} path
 * @param {(number | null)[]} labels
 * @param {{isFresh?: boolean}} [options] the labels are the server's own, so it knows the rows' `hidden` fields
 * @returns {boolean} whether the rows have changed
 */
export function arrange(form, path, labels, { isFresh } = {}) {
  const list = listAt(form, path);
  if (!list) return false;
  const present = rowsOf(list);
  const byLabel = new Map(present.map((row) => [idsOf(row)[0]?.value, row]));
  const found = labels.map((label) => (label === null ? undefined : byLabel.get(`${label}`)));
  const rows = labels.map((label, index) => {
    const inPlace = label === null && !found.includes(present[index]) ? present[index] : undefined;
    return found[index] ?? inPlace ?? newRow(list, label);
  });
  if (isFresh) for (const input of rows.flatMap((row) => idsOf(row).slice(1))) input.value = "";
  return setRows(list, rows);
}

/**
 * @param {HTMLFormElement} form
 * @returns {() => void} gives each list the rows that it has now
 */
export function remember(form) {
  const lists = all("[data-webmcp-rows]", form).map((list) => ({ list, rows: rowsOf(list) }));
  return () => lists.forEach(({ list, rows }) => setRows(list, rows));
}

/**
 * Names the rows after the places where they stand now, whoever has moved or removed one.
 * @param {HTMLElement} list
 * @param {() => void} [change]
 */
function settle(list, change) {
  const form = list.closest("form");
  if (!form) return;
  const correctSummary = followSummary(form);
  change?.();
  if (change || movedRows(list).length) {
    stopRestoring(form);
    // The list is the visitor's now, even if its rows hold their default values.
    noteEdited(form, `${list.dataset.webmcpRows}`);
  }
  renumber(list);
  correctSummary();
  // New rows go before the template, and a drag library may have put a row after it.
  const [last, template] = [rowsOf(list).pop(), templateOf(list)];
  if (last && template && last.nextElementSibling !== template) last.after(template);
}

/** @param {MutationRecord[]} records */
function followMoves(records) {
  const isRow = (/** @type {Node} */ node) => node instanceof Element && node.matches("[data-webmcp-row]");
  const lists = records
    .filter(({ addedNodes, removedNodes }) => [...addedNodes, ...removedNodes].some(isRow))
    .map(({ target }) => /** @type {HTMLElement | null} */ (/** @type {Element} */ (target).closest("[data-webmcp-rows]")));
  for (const list of new Set(lists)) if (list) settle(list);
}

const moves = new MutationObserver(followMoves);
moves.observe(document, { subtree: true, childList: true });
// Page script may move a row and submit the form in one go.
on("submit", () => followMoves(moves.takeRecords()), { capture: true });
for (const list of all("[data-webmcp-rows]")) if (movedRows(list).length) settle(list);

/**
 * Moves the neighbour and not the row, so that the button keeps the focus.
 * @param {HTMLElement} list
 * @param {HTMLButtonElement} button
 */
function move(list, button) {
  const rows = rowsOf(list);
  const index = rows.findIndex((row) => row.contains(button));
  const row = rows[index];
  if (button.name === "_up") settle(list, () => rows[index - 1] && row.after(rows[index - 1]));
  else settle(list, () => rows[index + 1] && row.before(rows[index + 1]));
  const next = button.hidden ? inList(list, "[name=_up],[name=_down]").find((other) => row.contains(other) && !other.hidden) : button;
  next?.focus();
  next?.scrollIntoView({ block: "nearest" });
}

/** A row's button was just clicked, so something else has moved beneath the pointer. */
let hasMoved = false;

/** @param {MouseEvent} event */
function dropRepeatedClick(event) {
  if (event.detail <= 1) hasMoved = false;
  if (!hasMoved) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

for (const type of ["mousedown", "click", "dblclick"]) on(type, dropRepeatedClick, { capture: true });

on(
  "click",
  (/** @type {MouseEvent} */ event) => {
    const button = event.target instanceof Element && event.target.closest("[name=_add],[name=_remove],[name=_up],[name=_down]");
    if (!(button instanceof HTMLButtonElement) || !button.form) return;
    const list = /** @type {HTMLElement | null} */ (button.closest("[data-webmcp-rows]"));
    const path = list?.dataset.webmcpRows;
    if (!list || !path) return;
    event.preventDefault();
    hasMoved = true;

    const { form } = button;
    if (button.name === "_add") {
      resize(form, path, rowsOf(list).length + 1);
      const row = rowsOf(list).pop();
      if (row) all("input:not([type=hidden]),select,textarea", row)[0]?.focus();
      noteEdited(form, path);
    } else if (button.name === "_remove") {
      settle(list, () => button.closest("[data-webmcp-row]")?.remove());
      inList(list, "[name=_add]")[0]?.focus();
    } else {
      move(list, button);
    }
  },
  { capture: true },
);
