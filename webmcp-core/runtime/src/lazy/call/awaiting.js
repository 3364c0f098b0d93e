// What an agent is told of a call that waits for the visitor, who sees the form where the agent cannot.

import { controls, elements, fieldOf, valuesByName } from "../../controls.js";
import { labelOf, t } from "../../page.js";
import { result } from "../../results.js";
import { isAmong } from "./fill.js";

/** With more names than this, a list is named in place of the fields of its rows. */
const NAMED_FIELDS = 12;

/** The plan of the call that last filled each form. @type {WeakMap<HTMLFormElement, Plan>} */
const lastPlans = new WeakMap();

/**
 * @param {Checked} answer
 * @param {Effects} effects
 * @param {string} [remark]
 */
export function awaiting({ awaiting: opening, result: checked }, effects, remark) {
  const { changed = [], cleared = [], dropped = [], visitor_fields = [] } = effects;
  const { preview = [] } = checked.structuredContent;
  const list = (/** @type {string[]} */ names) => ({ fields: names.join(", ") });
  const sentences = [
    opening,
    remark,
    changed.length && t("Filled in, but not sent: {fields}.", list(changed)),
    cleared.length && t("Emptied, but not sent: {fields}.", list(cleared)),
    dropped.length &&
      t("It left out, and so undid, what the earlier call gave for: {fields}.", list(dropped)),
    visitor_fields.length && t("Only the visitor can fill in: {fields}.", list(visitor_fields)),
  ];
  const members = Object.entries({ changed, cleared, dropped, visitor_fields, preview }).filter(
    ([, items]) => items.length,
  );
  return result(
    "awaiting_user",
    sentences.filter((sentence) => sentence).join(" "),
    Object.fromEntries(members),
  );
}

/** @param {string[]} names */
function briefly(names) {
  return names.length > NAMED_FIELDS ? [...new Set(names.map(fieldOf))] : names;
}

/**
 * Labels, because the agent has to name these to the visitor. They say nothing of what the fields hold.
 * @param {HTMLFormElement} form
 */
function humanOnlyLabels(form) {
  const human = elements(form).filter((control) =>
    control.matches("[data-webmcp-human]:enabled:not([type=hidden])"),
  );
  const labels = human.map((control) => {
    const isGrouped = human.some((other) => other !== control && other.name === control.name);
    const label = isGrouped ? control.closest("fieldset")?.querySelector("legend") : control.labels?.[0];
    // A label may be wrapped around its control, whose text is a value.
    const text = label?.querySelector("select,textarea") ? undefined : label?.textContent?.trim();
    return text || labelOf(control.name);
  });
  return [...new Set(labels)];
}

/**
 * What a call did to a form.
 * @param {Plan} plan
 * @param {object} call
 * @param {Map<string, string[]>} call.before what the controls held
 * @param {string[]} call.lists those whose rows have changed, which are named in place of their fields
 * @param {boolean} call.followsCall whether an earlier call was waiting on this form
 * @returns {Effects}
 */
export function effectsOn(plan, { before, lists, followsCall }) {
  const { tool } = plan;
  const earlier = followsCall ? lastPlans.get(tool.form) : undefined;
  lastPlans.set(tool.form, plan);
  const after = valuesByName(controls(tool));
  /** @type {(values: Map<string, string[]>, name: string) => string} */
  const held = (values, name) => (values.get(name) ?? []).filter((value) => value).join("\0");
  const all = new Set([...after.keys(), ...before.keys()]);
  const moved = lists.filter((list) => !plan.given(list) && plan.named(list));
  const names = [...all].filter((name) => held(before, name) !== held(after, name) && !isAmong(name, moved));
  const dropped = names.filter((name) => earlier?.named(name) && !plan.named(name));
  const others = names.filter((name) => !dropped.includes(name));
  return {
    changed: briefly([...others.filter((name) => held(after, name)), ...moved]),
    cleared: briefly(others.filter((name) => !held(after, name))),
    dropped: briefly(dropped),
    visitor_fields: humanOnlyLabels(tool.form),
  };
}
