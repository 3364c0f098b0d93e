// A form as a call would leave it: with its rows and values, and without the fields that do not apply.

/**
 * What the controls of one name hold in the markup, apart from empty values.
 * @param {Element[]} controls
 * @param {string} name
 */
export function held(controls, name) {
  const own = controls.filter((control) => control.getAttribute("name") === name);
  const chosen = own.flatMap((control) => {
    if (control.matches("select")) return [...control.querySelectorAll("option[selected]")];
    return control.matches("button,:is([type=checkbox],[type=radio]):not([checked])") ? [] : [control];
  });
  return chosen.map((each) => each.getAttribute("value") ?? each.textContent ?? "").filter(Boolean);
}

/**
 * Whether a conditional field applies. A controller without a value counts as an unticked box.
 * @param {Element} section
 * @param {(name: string) => string[] | undefined} valuesOf gives nothing for a controller that is undecided
 */
export function isMet(section, valuesOf) {
  /** @type {[string, string[]][]} */
  const conditions = JSON.parse(section.getAttribute("data-webmcp-when") ?? "[]");
  return conditions.every(([name, wanted]) => {
    const values = valuesOf(name);
    return !values || (values.length ? values : ["false"]).some((value) => wanted.includes(value));
  });
}

/**
 * @param {Element} form
 * @param {string} path
 * @param {number} count
 */
function resize(form, path, count) {
  const list = form.querySelector(`[data-webmcp-rows="${CSS.escape(path)}"]`);
  const own = (/** @type {string} */ selector) =>
    [...(list?.querySelectorAll(selector) ?? [])].filter((each) => each.closest("[data-webmcp-rows]") === list);
  const [rows, template] = [own("[data-webmcp-row]"), own("template").pop()];
  for (const row of rows.slice(count)) row.remove();
  for (let index = rows.length; template && index < count; index++) {
    // Only the first match in a path is this row: `subtasks[_]` also ends in `tasks[_]`.
    const number = (/** @type {string} */ whole) => whole.replace(`${path}[_]`, `${path}[${index}]`);
    template.insertAdjacentHTML("beforebegin", template.innerHTML.replace(/[\w.[\]]+/g, number));
  }
  for (const number of own("[data-webmcp-number]")) {
    number.textContent = `${own("[data-webmcp-row]").findIndex((row) => row.contains(number)) + 1}`;
  }
}

/**
 * @param {Element} control
 * @param {string[]} values
 */
function assign(control, values) {
  const isChosen = (/** @type {Element} */ each) => values.includes(each.getAttribute("value") ?? "");
  if (control.matches("select")) {
    for (const option of control.querySelectorAll("option")) option.toggleAttribute("selected", isChosen(option));
  } else if (control.matches("[type=checkbox],[type=radio]")) control.toggleAttribute("checked", isChosen(control));
  else if (control.matches("textarea")) control.textContent = values[0] ?? "";
  else control.setAttribute("value", values[0] ?? "");
}

/**
 * @param {Element} form
 * @param {Inspector.Filling} filling
 * @returns {Element} a copy, in the form's own inert document
 */
export function filled(form, { values = [], rows = [] }) {
  // A form's controls hide its properties of the same name, so its content moves to another element.
  const owner = /** @type {Document} */ (Reflect.get(Node.prototype, "ownerDocument", form));
  const copy = owner.createElement("div");
  copy.className = Element.prototype.getAttribute.call(form, "class") ?? "";
  copy.innerHTML = Reflect.get(Element.prototype, "innerHTML", form);
  for (const [path, labels] of rows) resize(copy, path, labels.length);
  const given = new URLSearchParams(values);
  for (const control of copy.querySelectorAll(":is(input,select,textarea):not([type=hidden],[data-webmcp-human])")) {
    assign(control, given.getAll(control.getAttribute("name") ?? ""));
  }
  // The developer has yet to answer a human-only controller.
  const human = [...copy.querySelectorAll("[data-webmcp-human]")].map((each) => each.getAttribute("name"));
  /** @param {string} name */
  const valuesOf = (name) => (human.includes(name) ? undefined : given.getAll(name).filter(Boolean));
  for (const section of copy.querySelectorAll("[data-webmcp-when]")) {
    section.toggleAttribute("hidden", !isMet(section, valuesOf));
  }
  return copy;
}
