// One tool's view, in which the developer tries it.

import { badge, card, h, pretty, prose, put, Trouble } from "./dom.js";
import { example } from "./example.js";
import { problemList } from "./overview.js";
import { schemaCard, sizeCard } from "./reference.js";
import { builtInNames, CONTEXT, linkTo, parameters, parametersOf, riskBadge, RISKS, site } from "./site.js";
import { findSource } from "./source.js";
import { parseArguments, resultView, run } from "./try.js";
import { attach } from "./viewer.js";

/**
 * @param {Inspector.Tool} tool
 * @param {string} [route]
 */
function heading(tool, route) {
  const { name, description, method, script, annotations } = tool.descriptor;
  const problems = site.problems.filter((problem) => problem.tool === name && problem.kind !== "unmounted");
  const traits = [
    script && "page script",
    tool.unlisted && "unlisted",
    site.mcp?.tools.includes(name) && "MCP",
    annotations.untrustedContentHint && "untrusted output",
  ];
  const badges = traits.filter(Boolean).map((trait) => badge(`${trait}`));
  const facts = [method && `\`${method} ${tool.route}\``, tool.source && `\`${tool.source}\``, RISKS[tool.risk].meaning];
  const otherBuiltIns = builtInNames.includes(name) ? builtInNames.filter((other) => other !== name) : [];
  const links = otherBuiltIns.map((other) => h("a", { href: linkTo(other, route) }, h("code", {}, other)));
  return h(
    "div",
    { class: "heading" },
    h("div", { class: "wrap" }, h("h1", {}, h("code", {}, name)), riskBadge(tool), badges),
    h("p", {}, description),
    h("p", { class: "muted" }, prose(facts.filter(Boolean).join(" · "))),
    links.length > 0 && h("p", { class: "wrap" }, "See also", links),
    problems.length > 0 && problemList(problems),
  );
}

/** @param {string} name */
export function parameterField(name) {
  const input = h("input", { value: parameters.get(name), spellcheck: "false", autocomplete: "off" });
  input.addEventListener("input", () => parameters.set(name, input.value));
  return h("label", { class: "field" }, h("span", {}, "Path parameter ", h("code", {}, name)), input);
}

/**
 * @param {Inspector.Tool} tool
 * @param {string} [route] the page from which it is used
 */
export function toolView(tool, route) {
  const { name } = tool.descriptor;
  const isBuiltIn = tool.risk === "built_in";
  const ofPage = parametersOf(route ?? "");
  const fields = [...new Set([...ofPage, ...parametersOf(tool.route)])].map(parameterField);
  const editor = h("textarea", { id: "arguments", spellcheck: "false", autocapitalize: "off" });
  const note = h("p", { class: "muted" }, "Reading the page…");
  const output = h("div", { class: "result", role: "status" });
  const [slot, reference] = [h("div", { class: "stack" }), h("div", { class: "reference" })];
  const runButton = h("button", { class: "primary" }, isBuiltIn || tool.risk === "read" ? "Run" : "Run…");
  const checkButton = h("button", {}, "Check only");
  const windowButton = h("button", {}, "Open it in a window");
  const path = h("div", { class: "path" }, fields);
  const form = h(
    "form",
    {},
    note,
    path,
    h("div", { class: "field", hidden: name === CONTEXT }, h("label", { for: "arguments" }, "Arguments"), editor),
    h("div", { class: "actions" }, runButton, !isBuiltIn && checkButton),
  );
  const showResult = (/** @type {Result} */ result) => put(output, resultView(result));
  let prefilled = "";
  /** @type {Inspector.Running | undefined} */
  let shown;
  let lastTask = Promise.resolve();

  /**
   * Runs one task at a time, since each may load the page again.
   * @param {() => Promise<unknown>} task
   */
  function enqueue(task) {
    lastTask = lastTask.then(task).then(
      () => {},
      (error) => {
        put(output, h("p", { class: "trouble" }, prose(error.message)));
        if (!(error instanceof Trouble)) reportError(error);
      },
    );
    return lastTask;
  }

  /** @param {{mayOpenWindow: boolean}} options */
  async function load({ mayOpenWindow }) {
    const source = await findSource(tool, route, { slot, mayOpenWindow });
    shown = source.running;
    if (source.trouble) put(slot, h("p", { class: "muted" }, prose(source.trouble)));
    else if (!slot.querySelector("iframe") || !shown) {
      const why = "The site forbids frames, so the page runs in a window. The schema is complete once that is open.";
      put(slot, h("p", { class: "muted" }, why), h("div", { class: "actions" }, windowButton));
    }
    // A page supplies the other parameters itself.
    fields.forEach((field, index) => (field.hidden = source.markers.length > 0 && index >= ofPage.length));
    const suggested = editor.value === prefilled && pretty(await example(tool, source));
    if (suggested && editor.value === prefilled) editor.value = prefilled = suggested;
    editor.rows = Math.min(Math.max(editor.value.split("\n").length, 3), 18);
    put(reference, schemaCard(source.definition), sizeCard(source.definition));
    put(note, prose(source.note));
    return source;
  }

  /** @param {{mayOpenWindow: boolean}} options */
  async function refresh(options) {
    const { running } = await load(options);
    if (running && name === CONTEXT) await run(tool, running, {}, showResult);
  }

  /** @param {{onlyCheck: boolean}} options */
  async function submit({ onlyCheck }) {
    // The last call may have changed the session or spent its token. Built-in tools see the page as it is.
    const present = isBuiltIn ? await attach(shown?.window) : undefined;
    const source = present ? undefined : await load({ mayOpenWindow: true });
    const running = present ?? source?.running;
    if (!running) throw new Trouble(source?.trouble);
    put(output);
    const args = parseArguments(editor.value);
    if (onlyCheck) showResult(await running.runtime.dryRun(name, args));
    else await run(tool, running, args, showResult);
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    put(output);
    await enqueue(() => submit({ onlyCheck: event.submitter === checkButton }));
    form.ariaBusy = null;
  });
  editor.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  });
  path.addEventListener("change", () => enqueue(() => refresh({ mayOpenWindow: false })));
  windowButton.addEventListener("click", () => enqueue(() => refresh({ mayOpenWindow: true })));
  enqueue(() => refresh({ mayOpenWindow: false }));
  return [
    heading(tool, route),
    h("div", { class: "trial" }, card("Try it", form, output), card("Page", slot), reference),
  ];
}
