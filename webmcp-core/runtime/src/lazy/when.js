// Shows the conditional fields that apply, and keeps the others from blocking a submission.
//
// A hidden control stays enabled if it can. What it holds then survives a trip to the server, which ignores it,
// and an agent's call fills it like any other.

import { valuesOf } from "../controls.js";
import { all, on, parse } from "../dom.js";

const SECTION = "[data-webmcp-when]";

/**
 * @param {HTMLFormElement} form
 * @param {[string, string[]]} condition a controller's name, and the values that it has to hold one of
 * @returns {boolean | undefined} nothing if the form cannot tell, as when a submit button decides
 */
function holds(form, [name, values]) {
  // The browser keeps an index of names, so a list of many rows stays quick. Controls hide the form's properties.
  const found = Reflect.get(HTMLFormElement.prototype, "elements", form).namedItem(name);
  const named = /** @type {Control[]} */ (found instanceof RadioNodeList ? [...found] : found ? [found] : []);
  const controls = named.filter((control) => control.name === name && !control.matches("button"));
  if (!controls.length) return undefined;
  const held = controls.flatMap(valuesOf);
  if (!held.length && controls[0].type === "checkbox") held.push("false");
  return held.some((value) => values.includes(value));
}

/**
 * @param {HTMLFieldSetElement} section
 * @returns {boolean} whether its field is known to apply
 */
function show(section) {
  const { form, dataset } = section;
  /** @type {[string, string[]][]} */
  const conditions = parse(dataset.webmcpWhen) ?? [];
  const verdicts = conditions.map((condition) => (form ? holds(form, condition) : undefined));
  const applies = verdicts.every((verdict) => verdict);
  // The stylesheet's rules are for pages without script.
  delete dataset.webmcpCase;
  section.toggleAttribute("hidden", verdicts.includes(false));
  section.querySelector("legend")?.toggleAttribute("hidden", applies);
  return applies;
}

/**
 * Disables a hidden field that the browser would refuse, or that holds a secret or a file.
 * @param {HTMLFieldSetElement} section
 */
function withhold(section) {
  // A disabled control never counts as invalid.
  const mustNotBeSent = section.disabled || !!section.querySelector(":invalid,[data-webmcp-human]");
  section.toggleAttribute("disabled", !!section.hidden && mustNotBeSent);
}

/**
 * @param {Element} element
 * @returns {Element[]}
 */
function sectionsAround(element) {
  const section = element.parentElement?.closest(SECTION);
  return section ? [section, ...sectionsAround(section)] : [];
}

function updateAll() {
  const sections = /** @type {HTMLFieldSetElement[]} */ (all(SECTION));
  /** @type {Set<Element>} */
  const applying = new Set(sections.filter(show));
  for (const control of all("[data-webmcp-required]")) {
    const around = sectionsAround(control);
    const applies = around.length > 0 && around.every((section) => applying.has(section));
    control.toggleAttribute("required", applies);
  }
  sections.forEach(withhold);
}

// Widgets that change a control without a native event are caught up with by the next click.
for (const type of ["input", "change", "click"]) on(type, updateAll, { capture: true });
// The controls get their values after these events.
for (const type of ["reset", "pageshow"]) on(type, () => setTimeout(updateAll));
// A library that morphs a form puts the server's attributes back.
new MutationObserver(updateAll).observe(document, {
  subtree: true,
  childList: true,
  attributeFilter: ["hidden", "data-webmcp-case"],
});
updateAll();
