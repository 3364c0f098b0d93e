// Asks the visitor about a write that has no form.

import { awaitVisitor, cancelled, check, create, failure, hooks, isLive, on } from "../runtime.js";
import { pending, replaced, run, t, takeTurn } from "../runtime.js";

/** The one dialog that is open. @type {{name: string, call?: Pending} | undefined} */
let open;

/**
 * A tool may have no title, and a schema has none that only repeats the name.
 * @param {string} name
 * @param {Schema} [schema]
 */
const labelOf = (name, schema) => schema?.title ?? name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/**
 * @param {unknown} value
 * @param {Schema} [schema]
 * @returns {Node | string}
 */
function describe(value, schema) {
  if (typeof value === "boolean") return value ? t("Yes") : t("No");
  if (value === null || value === "" || (Array.isArray(value) && !value.length)) return t("(empty)");
  if (typeof value !== "object") return `${value}`;

  const list = create(Array.isArray(value) ? "ol" : "dl");
  for (const [key, item] of Object.entries(value)) {
    const property = schema?.items ?? schema?.properties?.[key];
    const entry = create(Array.isArray(value) ? "li" : "dd");
    entry.append(describe(item, property));
    if (!Array.isArray(value)) list.append(create("dt", { textContent: labelOf(key, property) }));
    list.append(entry);
  }
  return list;
}

/**
 * @param {string} phrase
 * @param {HTMLButtonElement} confirm
 */
function phraseField(phrase, confirm) {
  const input = create("input", {
    name: "_phrase",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
  });
  const label = create("label", {
    textContent: t("Type “{phrase}” to confirm").replace("{phrase}", () => phrase),
  });
  confirm.disabled = true;
  input.oninput = () => (confirm.disabled = input.value.trim().normalize() !== phrase.normalize());
  label.append(input);
  return label;
}

/**
 * @param {Tool} tool
 * @param {Args} values
 * @param {boolean} changed
 */
function build({ name, title, description, inputSchema, phrase }, values, changed) {
  const heading = create("h2", { id: "webmcp-dialog-title", textContent: labelOf(name, { title }) });
  const about = create("p", { id: "webmcp-dialog-about", textContent: description });
  const notice = create("p", {
    className: "webmcp-notice",
    role: "status",
    textContent: changed
      ? t("An assistant changed its request. Check it again.")
      : t("An assistant asks to do this for you."),
  });
  // The dialog opens unasked, so a stray Enter must not agree.
  const cancel = create("button", {
    type: "button",
    value: "cancel",
    textContent: t("Cancel"),
    autofocus: !phrase,
  });
  const confirm = create("button", { type: "submit", value: "confirm", textContent: t("Confirm") });
  const buttons = create("div", { className: "webmcp-dialog-buttons" });
  buttons.append(cancel, confirm);

  const form = create("form", { method: "dialog" });
  form.append(heading, about, notice);
  if (Object.keys(values).length) form.append(describe(values, inputSchema));
  if (phrase) form.append(phraseField(phrase, confirm));
  form.append(buttons);

  const dialog = create("dialog", { className: "webmcp-dialog" });
  dialog.setAttribute("aria-labelledby", heading.id);
  dialog.setAttribute("aria-describedby", about.id);
  dialog.append(form);
  return { dialog, form, notice, cancel, confirm };
}

/**
 * Checks a call and shows its values. Nothing runs until the visitor agrees.
 * @param {Tool} tool
 * @param {Args} args
 * @param {AbortSignal} [signal]
 * @param {Step} [runChecked] takes the checked values, where the server would take the agent's own
 * @returns {Promise<Result>}
 */
async function ask(tool, args, signal, runChecked) {
  const claim = takeTurn();
  const answer = await check(tool, args, signal);
  if (answer.result.isError) return answer.result;
  if (!isLive(tool)) return cancelled();
  if (open && (open.name !== tool.name || open.call?.sending)) return failure("busy");
  if (!claim(tool.name)) return replaced();

  const checked = answer.args;
  const cleared = Object.keys(args).filter((name) => !(name in checked));
  const values = { ...checked, ...Object.fromEntries(cleared.map((name) => [name, null])) };
  const { dialog, form, notice, cancel, confirm } = build(tool, values, !!open);
  open?.call?.end(replaced());

  let staysOpen = false;
  const outcome = awaitVisitor(tool, answer, signal);
  const call = /** @type {Pending} */ (pending.get(tool.name));
  const { ended } = call;
  call.ended = (result) => {
    open = undefined;
    if (!staysOpen) dialog.close();
    ended?.(result);
  };
  open = { name: tool.name, call };

  cancel.onclick = () => dialog.close();
  dialog.onclose = () => {
    dialog.remove();
    if (!call.sending) call.end(cancelled());
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (confirm.disabled || !dialog.open) return;
    call.sending = confirm.disabled = cancel.disabled = true;
    form.inert = true;
    const result = await (runChecked ? runChecked(tool, checked) : run(tool, args));
    // The visitor agreed, so they must hear that it did not work.
    staysOpen = result.isError;
    if (staysOpen) {
      notice.textContent = result.content[0].text;
      form.inert = cancel.disabled = false;
      form.querySelector("label")?.remove();
      confirm.remove();
      cancel.textContent = t("Close");
      cancel.focus();
    }
    call.end(result);
  };

  dismiss();
  document.body.append(dialog);
  dialog.showModal();
  return outcome;
}

function dismiss() {
  for (const dialog of document.querySelectorAll("dialog.webmcp-dialog")) {
    /** @type {HTMLDialogElement} */ (dialog).close();
    dialog.remove();
  }
}

hooks.askInDialog = ask;

// A history snapshot would bring back a dialog whose buttons do nothing.
on("turbo:before-cache", dismiss);
on("htmx:beforeHistorySave", dismiss);
