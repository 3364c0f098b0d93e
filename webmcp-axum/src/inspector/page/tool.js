// One tool's view, in which the developer tries it.

import { call, Unsendable } from "./call.js";
import { badge, card, h, pretty, prose, put } from "./dom.js";
import { example } from "./example.js";
import { problemList } from "./overview.js";
import { preview } from "./preview.js";
import { schemaCard, sizeCard } from "./reference.js";
import { resultView } from "./result.js";
import { parameters, parametersOf, riskBadge, RISKS, site } from "./site.js";
import { declared, readSource } from "./source.js";

/** @param {Inspector.Tool} tool */
function heading(tool) {
  const { name, description, method, script, annotations } = tool.descriptor;
  const problems = site.problems.filter((problem) => problem.tool === name && problem.kind !== "unmounted");
  const traits = [
    script && "page script",
    tool.unlisted && "unlisted",
    site.mcp?.tools.includes(name) && "MCP",
    annotations.untrustedContentHint && "untrusted output",
  ];
  const badges = traits.filter(Boolean).map((trait) => badge(`${trait}`));
  return h(
    "div",
    { class: "heading" },
    h("div", { class: "wrap" }, h("h1", {}, h("code", {}, name)), riskBadge(tool), badges),
    h("p", {}, description),
    h(
      "p",
      { class: "muted" },
      prose(
        `\`${method} ${tool.route}\`${tool.source ? ` · \`${tool.source}\`` : ""} · ${RISKS[tool.risk].meaning}`,
      ),
    ),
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
  const { script } = tool.descriptor;
  const ofPage = parametersOf(route ?? "");
  const names = [...new Set([...ofPage, ...parametersOf(tool.route)])];
  const fields = names.map(parameterField);
  const editor = h("textarea", { id: "arguments", spellcheck: "false", autocapitalize: "off" });
  const note = h("p", { class: "muted" });
  const output = h("div", { class: "result", role: "status" });
  const [formSlot, schemaSlot, sizeSlot] = [h("div"), h("div"), h("div")];
  const run = h("button", { class: "primary" }, tool.risk === "read" ? "Run" : "Run…");
  const check = h("button", {}, "Check only");
  const path = h("div", { class: "path" }, fields);
  const form = h(
    "form",
    {},
    note,
    path,
    h("div", { class: "field" }, h("label", { for: "arguments" }, "Arguments"), editor),
    script && h("p", { class: "muted" }, "Page script implements this tool, so it only runs on its page."),
    h("div", { class: "actions" }, !script && run, check),
  );
  let prefilled = "";
  let latest = 0;

  /** @param {Inspector.Source} source */
  function show(source) {
    put(note, prose(source.note || "Reading the page…"));
    // A page supplies the other parameters itself.
    fields.forEach((field, index) => (field.hidden = source.markers.length > 0 && index >= ofPage.length));
    if (editor.value === prefilled) editor.value = prefilled = pretty(example(tool, source));
    editor.rows = Math.min(Math.max(editor.value.split("\n").length, 3), 18);
    put(formSlot, card("Form", preview(source)));
    put(schemaSlot, schemaCard(source.descriptor));
    put(sizeSlot, sizeCard(source.descriptor));
  }

  async function refresh() {
    const turn = ++latest;
    const source = await readSource(tool, route);
    if (turn === latest) show(source);
    return source;
  }

  /** @param {boolean} onlyCheck */
  async function submit(onlyCheck) {
    form.ariaBusy = "true";
    put(output);
    try {
      // Each call reads the page again, since the last one may have changed the session or spent its token.
      const source = await refresh();
      if (!form.isConnected) return;
      const answer = await call(tool, source, editor.value, onlyCheck);
      put(output, resultView(answer));
      put(formSlot, card("Form", preview(source, answer)));
    } catch (error) {
      if (!(error instanceof Unsendable)) throw error;
      put(output, h("p", { class: "trouble" }, prose(error.message)));
    } finally {
      form.ariaBusy = null;
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!form.ariaBusy) submit(event.submitter === check);
  });
  editor.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  });
  path.addEventListener("change", refresh);
  show(declared(tool));
  refresh();
  return [
    heading(tool),
    h(
      "div",
      { class: "columns" },
      h("div", {}, card("Try it", form, output), schemaSlot),
      h("div", {}, sizeSlot, formSlot),
    ),
  ];
}
