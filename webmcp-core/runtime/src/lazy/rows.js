// Adds and removes the rows of a list without a trip to the server.

import { all, noteEdited, on } from "../runtime.js";

/**
 * @param {ParentNode} form
 * @param {string} path
 */
const listAt = (form, path) =>
  all("[data-webmcp-rows]", form).find((list) => list.dataset.webmcpRows === path);

/**
 * The matches that belong to this list and not to one inside it.
 * @param {HTMLElement} list
 * @param {string} selector
 */
const within = (list, selector) =>
  all(selector, list).filter((element) => element.closest("[data-webmcp-rows]") === list);

/** @param {HTMLElement} list */
const rowsOf = (list) => within(list, "[data-webmcp-row]");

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

/** @param {HTMLElement} list */
function renumber(list) {
  const { webmcpRows: path, min = 0, max = Infinity } = list.dataset;
  const rows = rowsOf(list);
  rows.forEach((row, index) => {
    const [from, to] = [row.dataset.webmcpRow ?? "", `${path}[${index}]`];
    if (from !== to) rename(row, from, to);
  });
  for (const number of within(list, "[data-webmcp-number]")) {
    number.textContent = `${rows.findIndex((row) => row.contains(number)) + 1}`;
  }
  for (const button of within(list, "[name=_add]")) button.hidden = rows.length >= +max;
  for (const button of within(list, "[name=_remove]")) button.hidden = rows.length <= +min;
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

/** @type {WeakSet<HTMLFormElement>} */
const shortened = new WeakSet();

/**
 * After Back, a browser may load the page again and restore values by name, into the rows as the server
 * has them. It skips controls with `autocomplete="off"`.
 * @param {HTMLFormElement} form
 */
function stopRestoring(form) {
  if (shortened.has(form)) return;
  shortened.add(form);
  const mark = () => {
    for (const control of all("[data-webmcp-row] :is(input,select,textarea)", form)) {
      control.setAttribute("autocomplete", "off");
    }
  };
  mark();
  // Rows that come later, from the template or with the server's errors, are out of step too.
  new MutationObserver(mark).observe(form, { childList: true, subtree: true });
}

/**
 * @param {HTMLFormElement} form
 * @param {string} path
 * @param {number} count
 */
export function resize(form, path, count) {
  const list = listAt(form, path);
  if (!list) return;
  const template = /** @type {HTMLTemplateElement | undefined} */ (within(list, "template").pop());
  if (count < rowsOf(list).length) stopRestoring(form);
  for (const row of rowsOf(list).slice(count)) row.remove();
  for (let index = rowsOf(list).length; template && index < count; index++) {
    const row = document.importNode(template.content, true);
    for (const element of row.children) rename(element, `${path}[_]`, `${path}[${index}]`);
    template.before(row);
  }
  renumber(list);
  if (list.isConnected) window.htmx?.process(list);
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
    const button = event.target instanceof Element && event.target.closest("[name=_add],[name=_remove]");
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
    } else {
      const correctSummary = followSummary(form);
      stopRestoring(form);
      button.closest("[data-webmcp-row]")?.remove();
      renumber(list);
      correctSummary();
      within(list, "[name=_add]")[0]?.focus();
    }
    // The list is the visitor's now, even if its remaining rows hold their default values.
    noteEdited(form, path);
  },
  { capture: true },
);
