// Shows, in a select whose choices depend on another field, only the group for that field's value.

import { assign, elements, valuesOf } from "../controls.js";
import { all, on } from "../dom.js";
import { onScan } from "../registry.js";

const SELECT = "select[data-webmcp-follows]";

/** @param {ParentNode} [root] */
const selectsIn = (root) => /** @type {Control[]} */ (all(SELECT, root));

/**
 * The controls of the field that a select follows, which is in the same group or row.
 * @param {Control} select
 */
function leadersOf({ form, name, dataset }) {
  const leader = name.slice(0, name.lastIndexOf(".") + 1) + dataset.webmcpFollows;
  return form ? elements(form).filter((control) => control.name === leader) : [];
}

/**
 * @param {Control} select
 * @returns {HTMLOptionElement[]} those that go with the other field's value
 */
function offeredBy(select) {
  const leaders = leadersOf(select);
  const values = leaders.flatMap(valuesOf);
  const applies = (/** @type {HTMLElement | null} */ parent) =>
    parent === select || !leaders.length || values.includes(`${parent?.dataset.webmcpFor}`);
  return [...select.options].filter((option) => applies(option.parentElement));
}

/**
 * A choice that does not apply stays if it is selected, so that its error makes sense.
 * @param {Control} select
 */
function show(select) {
  const offered = new Map(offeredBy(select).map((option) => [option.value, option]));
  for (const option of [...select.options].filter(({ selected }) => selected)) {
    // Several groups can have one value.
    const twin = offered.get(option.value) ?? option;
    option.selected = false;
    twin.selected = true;
  }
  // Safari shows hidden options. Twins stay enabled, since a form is filled by value.
  for (const option of select.options) option.disabled = !option.selected && !offered.has(option.value);
  for (const group of all("optgroup", select)) {
    const isShown = (/** @type {HTMLOptionElement} */ option) =>
      group.contains(option) && (option.selected || offered.get(option.value) === option);
    group.toggleAttribute("hidden", ![...select.options].some(isShown));
  }
}

/**
 * Takes out the choices that the other field's new value rules out.
 * @param {Control} select
 */
function follow(select) {
  const offered = offeredBy(select).map(({ value }) => value);
  const held = valuesOf(select);
  const kept = held.filter((value) => offered.includes(value));
  if (kept.length === held.length) return;
  select.removeAttribute("data-webmcp-filled");
  assign(select, kept.length ? kept : [""]);
}

const showAll = () => selectsIn().forEach(show);

/** @param {{target: Control}} event */
function onChange({ target }) {
  const related = selectsIn().filter(({ form }) => form === target.form);
  related.filter((select) => leadersOf(select).includes(target)).forEach(follow);
  related.forEach(show);
}

on("change", onChange, { capture: true });
// The controls get their values after these events.
for (const type of ["reset", "pageshow"]) on(type, () => setTimeout(showAll));
new MutationObserver((records) => {
  const added = records.flatMap(({ addedNodes }) => [...addedNodes]);
  if (added.some((node) => node instanceof Element && node.querySelector(SELECT))) showAll();
}).observe(document, { subtree: true, childList: true });
onScan(showAll);
showAll();
