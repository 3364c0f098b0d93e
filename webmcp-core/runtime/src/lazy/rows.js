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

/**
 * Moves a row to another path, in every attribute that is not the visitor's text.
 * @param {Element} element
 * @param {string} from
 * @param {string} to
 */
function rename(element, from, to) {
  for (const attribute of element.attributes) {
    const isText = attribute.name === "value" && !element.matches("button");
    if (!isText && attribute.value.includes(from))
      attribute.value = attribute.value.replaceAll(from, () => to);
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
 * @param {ParentNode} form
 * @param {string} path
 * @param {number} count
 */
export function resize(form, path, count) {
  const list = listAt(form, path);
  if (!list) return;
  const template = /** @type {HTMLTemplateElement | undefined} */ (within(list, "template").pop());
  for (const row of rowsOf(list).slice(count)) row.remove();
  for (let index = rowsOf(list).length; template && index < count; index++) {
    const row = document.importNode(template.content, true);
    for (const element of row.children) rename(element, `${path}[_]`, `${path}[${index}]`);
    template.before(row);
  }
  renumber(list);
  if (list.isConnected) window.htmx?.process(list);
}

on(
  "click",
  (/** @type {MouseEvent} */ event) => {
    const button = event.target instanceof Element && event.target.closest("[name=_add],[name=_remove]");
    if (!(button instanceof HTMLButtonElement) || !button.form) return;
    const list = /** @type {HTMLElement | null} */ (button.closest("[data-webmcp-rows]"));
    const path = list?.dataset.webmcpRows;
    if (!list || !path) return;
    event.preventDefault();

    const { form } = button;
    if (button.name === "_add") {
      resize(form, path, rowsOf(list).length + 1);
      const row = rowsOf(list).pop();
      if (row) all("input:not([type=hidden]),select,textarea", row)[0]?.focus();
    } else {
      button.closest("[data-webmcp-row]")?.remove();
      renumber(list);
      within(list, "[name=_add]")[0]?.focus();
    }
    // The list is the visitor's now, even if its remaining rows hold their default values.
    noteEdited(form, path);
  },
  { capture: true },
);
