// Keeps a control and the widget that shows it in step.

import { controls, isControlled, isCovered, isUnseen, setValues, valuesOf } from "../controls.js";
import { all, isRendered } from "../dom.js";
import { t } from "../page.js";

/** The controls whose widgets took their last value. @type {WeakSet<Control>} */
const shown = new WeakSet();

/**
 * EasyMDE's editor is a CodeMirror 5, somewhere after its textarea.
 * @param {Control} control
 * @returns {{getTextArea?(): Element, getValue(): string, setValue(text: string): void} | undefined}
 */
const editorOf = (control) =>
  all(".CodeMirror", control.parentElement ?? undefined)
    .map((element) => Reflect.get(element, "CodeMirror"))
    .find((editor) => editor?.getTextArea?.() === control);

/** @param {Element | null | undefined} element */
const press = (element) => element?.dispatchEvent(new MouseEvent("mousedown", { cancelable: true }));

/**
 * Choices.js keeps its instance to itself, so this works it as a visitor would.
 * @param {Control} control
 * @param {HTMLElement} widget
 * @param {string[]} values
 * @returns {boolean} whether it shows these values
 */
function pickChoices(control, widget, values) {
  const items = () => all("[data-item]", widget).filter(({ dataset }) => dataset.value);
  const held = () => items().map(({ dataset }) => `${dataset.value}`);
  for (const value of control.multiple ? held().filter((value) => !values.includes(value)) : []) {
    press(items().find(({ dataset }) => dataset.value === value));
    const [search] = all("input", widget);
    search?.dispatchEvent(new KeyboardEvent("keydown", { key: "Backspace", keyCode: 8 }));
    search?.blur();
  }
  for (const value of control.multiple || values.length ? values : [""]) {
    press(all("[data-choice]", widget).find(({ dataset }) => dataset.value === value));
  }
  return `${held().sort()}` === `${values.filter((value) => value).sort()}`;
}

/**
 * React takes a change for its own unless it goes around the property that it watches.
 * @param {Control} control
 * @param {string[]} values
 */
function setControlled(control, values) {
  if (!Object.hasOwn(control, "checked")) {
    Reflect.set(Object.getPrototypeOf(control), "value", values[0] ?? "", control);
  } else if (control.checked !== values.includes(control.value)) {
    control.click();
  }
}

/**
 * Has the control's widget show the value that the control holds.
 * @param {Control} control
 * @returns {boolean} whether there is a widget that did
 */
function refresh(control) {
  const detail = { values: valuesOf(control) };
  const event = new CustomEvent("webmcp:fill", { bubbles: true, cancelable: true, detail });
  if (!control.dispatchEvent(event)) return true;

  const [tomSelect, flatpickr] = [Reflect.get(control, "tomselect"), Reflect.get(control, "_flatpickr")];
  const editor = editorOf(control);
  tomSelect?.sync();
  flatpickr?.setDate(control.value);
  if (editor && editor.getValue() !== control.value) editor.setValue(control.value);
  return !!(tomSelect || flatpickr || editor);
}

/**
 * Gives a control its values, and its widget too.
 * @param {Control} control
 * @param {string[]} values
 */
export function put(control, values) {
  if (!isCovered(control)) return setValues(control, values);
  shown.delete(control);
  const choices = control.matches("select[data-choice]") && control.closest("[data-type^=select]");
  if (choices instanceof HTMLElement && pickChoices(control, choices, values)) {
    shown.add(control);
    return;
  }

  if (isControlled(control)) setControlled(control, values);
  else setValues(control, values);
  if (refresh(control)) shown.add(control);
}

/**
 * Has widgets write what the visitor entered to their controls. Some do so only when the form is sent.
 * @param {Control[]} covered
 */
export function collect(covered) {
  for (const control of covered) {
    const editor = editorOf(control);
    if (editor) control.value = editor.getValue();
    control.dispatchEvent(new CustomEvent("webmcp:read", { bubbles: true }));
  }
}

/** @param {Element} [element] */
const textOf = (element) => element?.textContent?.trim();

/**
 * A control's value, as it would show it.
 * @param {Control} control
 */
function wordsFor({ type, checked, options, value }) {
  if (type === "checkbox" || type === "radio") return checked ? t("Yes") : t("No");
  if (!options) return value;
  const chosen = [...options].filter(({ selected }) => selected);
  return chosen.map(textOf).join(", ");
}

/** @param {Control} control */
function describe(control) {
  // A widget may have made the control a hidden input, which has no `labels`.
  const label = textOf(all(`label[for="${CSS.escape(control.id)}"]`)[0]) || control.name;
  return `${label}: ${wordsFor(control) || t("(empty)")}`;
}

/**
 * Says what the agent put where the visitor cannot see it.
 * @param {FormTool} tool
 * @param {Control[]} changed
 */
export function tellUnseen(tool, changed) {
  const unseen = controls(tool)
    .filter((control) => changed.includes(control) || control.hasAttribute("data-webmcp-filled"))
    .filter((control) => isUnseen(control) && !shown.has(control))
    .filter((control) => !control.closest(".webmcp-when[hidden]"));
  if (!unseen.length || !isRendered(tool.form)) return undefined;
  return t("The form may not show these values, but it will send them. {values}", {
    values: unseen.map(describe).join("; "),
  });
}
