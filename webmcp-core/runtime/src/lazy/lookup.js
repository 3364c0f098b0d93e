// Makes a combobox of each `lookup` field. It only helps to write the text, which the server then resolves.

import { fillEvents } from "../controls.js";
import { all, create, on, pause } from "../dom.js";
import { loadAgain } from "../modules.js";
import { t } from "../page.js";
import { onScan } from "../registry.js";

const FIELD = "input[data-webmcp-lookup]";

/** How long typing has to rest before a search, in milliseconds. */
const REST = 150;

const list = create("ul", { id: "webmcp-matches", role: "listbox", hidden: true });
// Browsers let Tab stop at anything that scrolls.
list.tabIndex = -1;
const status = create("p", { role: "status" });

/** There is only one, which follows the focus. */
const popup = create("div", { className: "webmcp-matches" });
popup.appendChild(create("div")).append(list, status);

/** @type {Match[]} */
let matches = [];
let active = -1;
let latest = new AbortController();

/** While the matches for the field's text are on their way, the keys that wait for them. @type {string[] | undefined} */
let typedAhead;

/**
 * @param {EventTarget | null} target
 * @returns {target is HTMLInputElement}
 */
const isField = (target) => target instanceof Element && target.matches(FIELD);

/** @param {HTMLElement} input */
function enhance(input) {
  input.role = "combobox";
  input.ariaAutoComplete = "list";
  input.ariaExpanded ??= "false";
  // The browser's own suggestions are for pages without script.
  input.removeAttribute("list");
}

/**
 * @param {HTMLInputElement} input
 * @param {number} index of the match that Enter would pick, or -1
 */
function activate(input, index) {
  active = index;
  [...list.children].forEach((option, own) => (option.ariaSelected = `${own === index}`));
  const option = list.children[index];
  if (option) input.setAttribute("aria-activedescendant", option.id);
  else input.removeAttribute("aria-activedescendant");
  option?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Match} match
 * @param {number} index
 */
function optionFor({ label, help, text }, index) {
  const isAlike = matches.some((other, own) => own !== index && other.label === label && other.help === help);
  const option = create("li", { id: `${list.id}-${index}`, role: "option", textContent: isAlike ? text : label });
  if (help) option.append(" ", create("small", { textContent: help }));
  return option;
}

/**
 * @param {HTMLInputElement} input
 * @param {Match[]} found
 * @param {string} words
 */
function show(input, found, words) {
  matches = found;
  list.replaceChildren(...found.map(optionFor));
  list.hidden = !found.length;
  list.ariaLabel = input.labels?.[0]?.textContent ?? input.name;
  status.textContent = words;
  input.ariaExpanded = `${!list.hidden}`;
  if (list.hidden) input.removeAttribute("aria-controls");
  else input.setAttribute("aria-controls", list.id);
  activate(input, -1);
}

/** @param {HTMLInputElement} input */
function close(input) {
  latest.abort();
  typedAhead = undefined;
  show(input, [], "");
}

/**
 * @param {HTMLInputElement} input
 * @param {string} text
 * @param {number} [delay]
 * @returns {Promise<{found?: Match[], words: string} | undefined>} nothing if it is not wanted any more
 */
async function search(input, text, delay) {
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;
  const [asker] = await Promise.all([loadAgain("inquire"), pause(delay)]);
  if (signal.aborted || !input.form) return undefined;
  const answer = await asker?.inquire(input.form, signal, [[`_lookup.${input.name}`, text]]);
  if (signal.aborted) return undefined;
  const found = /** @type {{matches?: Match[]} | undefined} */ (answer?.data)?.matches;
  return { found, words: (found && answer?.text) || t("The search has failed. You can still type the name.") };
}

/**
 * @param {HTMLInputElement} input
 * @param {number} [delay]
 */
async function open(input, delay) {
  // A library that morphs the form may have taken it out.
  if (input.nextSibling !== popup) input.after(popup);
  /** @type {string[]} */
  const keys = (typedAhead = []);
  const answer = await search(input, input.value, delay);
  if (!answer) return;
  typedAhead = undefined;
  show(input, answer.found ?? [], answer.words);
  popup.firstElementChild?.scrollIntoView({ block: "nearest" });
  for (const key of keys) if (matches.length) press(input, key);
}

/**
 * @param {HTMLInputElement} input
 * @param {Match} match
 */
async function pick(input, { value, label, text }) {
  input.value = text;
  input.removeAttribute("data-webmcp-filled");
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  close(input);
  if (text === label) return;
  // Among many matches the text has the value too, which a label that turns out to be unique does not need.
  const shorter = (await search(input, label))?.found?.find((match) => match.value === value);
  if (shorter && input.value === text) input.value = shorter.text;
}

/**
 * @param {HTMLInputElement} input
 * @param {string} key
 * @returns {boolean} whether the key has no other effect
 */
function press(input, key) {
  const count = matches.length;
  if (key === "ArrowDown" && !count && !typedAhead) open(input);
  // Enter after an arrow means a match, and never the form.
  const isForList = key === "ArrowDown" || key === "ArrowUp" || (key === "Enter" && typedAhead?.length);
  if (typedAhead && isForList) typedAhead.push(key);
  else if (key === "ArrowDown") activate(input, (active + 1) % count);
  else if (key === "ArrowUp" && count) activate(input, (active > 0 ? active : count) - 1);
  else if (key === "Escape" && (status.textContent || typedAhead)) close(input);
  else if ((key === "Enter" || key === "Tab") && active >= 0) pick(input, matches[active]);
  else return false;
  return key !== "Tab";
}

/**
 * @param {string} type
 * @param {(input: HTMLInputElement, event: any) => unknown} listener
 */
function onField(type, listener) {
  on(type, (event) => isField(event.target) && listener(event.target, event), { capture: true });
}

onField("focusin", (input) => {
  enhance(input);
  close(input);
  // A screen reader only follows a status that was there before it changed.
  input.after(popup);
});
onField("focusout", (input) => {
  close(input);
  popup.remove();
});
onField("input", (input, event) => {
  if (fillEvents.has(event) || input !== document.activeElement) return close(input);
  activate(input, -1);
  open(input, REST);
});
onField("click", (input) => list.hidden && open(input));
onField("keydown", (input, event) => {
  if (event.isComposing || !press(input, event.key)) return;
  event.preventDefault();
  event.stopPropagation();
});

// The focus stays in the field.
popup.addEventListener("mousedown", (event) => event.preventDefault());
popup.addEventListener("click", (event) => {
  const index = [...list.children].findIndex((option) => event.composedPath().includes(option));
  const input = popup.previousElementSibling;
  // A label around the field would click on that too.
  event.preventDefault();
  if (index >= 0 && isField(input)) pick(input, matches[index]);
});

const enhanceAll = () => all(FIELD).forEach(enhance);
onScan(enhanceAll);
enhanceAll();
