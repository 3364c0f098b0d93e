// Sends a call as the runtime does. `docs/protocol.md` has the format.

import { confirm } from "./confirm.js";
import { filled } from "./filled.js";
// The server adds this module of the runtime to the folder.
import { listRows, pickRow } from "./repeated.js";
import { addressOf, parametersOf, site } from "./site.js";

/** @typedef {Pick<Inspector.Marker, "url" | "hidden" | "form">} Target */

/** The developer has to change something before a call can be sent. */
export class Unsendable extends Error {}

/** @param {string} text */
function parseArguments(text) {
  let value;
  try {
    value = JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw new Unsendable(`The arguments are not JSON. ${/** @type {Error} */ (error).message}`);
  }
  if (!/^\s*({|$)/.test(text)) throw new Unsendable("The arguments must be a JSON object.");
  return /** @type {Record<string, unknown>} */ (value);
}

/**
 * Where a call goes. The argument that picks a row is taken out of `args`.
 * @param {Inspector.Tool} tool
 * @param {Inspector.Source} source
 * @param {Record<string, unknown>} args
 * @returns {Target}
 */
function targetOf({ route }, { markers, hidden, form }, args) {
  if (!markers.length) {
    const url = addressOf(route);
    if (!url) throw new Unsendable(`Fill in the path: \`${parametersOf(route).join("`, `")}\`.`);
    return { url, hidden, form };
  }
  const argument = markers[0].row?.argument;
  if (!argument) return markers[0];
  const repeated = markers.filter(({ row }) => row);
  const rows = repeated.flatMap(({ row }) => row ?? []);
  const marker = repeated[pickRow(rows, args[argument])];
  if (!marker) throw new Unsendable(`\`${argument}\` must be one of: ${listRows(rows)}.`);
  delete args[argument];
  return marker;
}

/**
 * @param {Inspector.Source} source
 * @param {Target} target
 * @param {[string, FormDataEntryValue][]} fields
 * @param {boolean} dryRun
 * @returns {Promise<Inspector.Answer>}
 */
async function send({ descriptor, headers }, target, fields, dryRun) {
  const url = new URL(target.url, location.href);
  const post = descriptor.method === "POST";
  const write = !dryRun && !descriptor.annotations.readOnlyHint;
  const multipart = target.form?.getAttribute("enctype") === "multipart/form-data";
  const body = !post ? url.searchParams : multipart ? new FormData() : new URLSearchParams();
  for (const [name, value] of [...target.hidden, ...fields]) body.append(name, /** @type {string} */ (value));
  if (dryRun) url.pathname = url.pathname.replace(/\/?$/, "/_check");
  /** @type {Record<string, string>} */
  const once = write ? { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") } : {};

  let response, text;
  try {
    response = await fetch(url, {
      method: descriptor.method,
      headers: { ...headers, ...once, "Webmcp-Call": descriptor.version },
      body: post ? body : null,
      mode: "same-origin",
      redirect: "manual",
    });
    text = await response.text();
  } catch {
    throw new Unsendable(`The server did not answer.${write ? " The write may have been done." : ""}`);
  }
  const withFile = response.headers.get("Webmcp-Result");
  if (withFile) return { result: JSON.parse(decodeURIComponent(withFile)) };
  if (response.headers.has("Webmcp-Answer")) {
    const script = text.slice(text.lastIndexOf("<script"));
    return JSON.parse(script.slice(script.indexOf(">") + 1, script.lastIndexOf("</script")));
  }
  const status = response.status || 303;
  const verdicts = site.verdicts[status] ?? site.verdicts[status < 400 ? 200 : status < 500 ? 400 : 500];
  const note = `Something outside the router answered with ${response.status || "a redirect"}.`;
  return { result: verdicts[+write], note };
}

/**
 * The form as the call has filled it, which the visitor would submit.
 * @param {Inspector.Filling} filling
 * @returns {Inspector.Pairs}
 */
function wholeForm({ values = [], rows = [] }) {
  const labels = rows.flatMap(([path, labels]) => labels.map((label, index) => [`${path}[${index}]`, `${label ?? ""}`]));
  return [.../** @type {Inspector.Pairs} */ (labels), ...values];
}

/**
 * Runs a read. Checks a write, asks the developer and then runs it.
 * @param {Inspector.Tool} tool
 * @param {Inspector.Source} source
 * @param {string} json the arguments
 * @param {boolean} onlyCheck
 * @returns {Promise<Inspector.Answer>}
 */
export async function call(tool, source, json, onlyCheck) {
  const { descriptor } = source;
  const args = parseArguments(json);
  const target = targetOf(tool, source, args);
  /** @type {Inspector.Pairs} */
  const fields = [["_args", JSON.stringify(args)]];
  if (tool.risk === "read" && !descriptor.script && !onlyCheck) return send(source, target, fields, false);

  const checked = await send(source, target, fields, true);
  if (checked.result.isError || onlyCheck || descriptor.script) return checked;
  const form = target.form && filled(target.form, checked);
  const typed = await confirm(tool, descriptor, { url: target.url, form }, checked.args);
  if (!typed) {
    const content = [{ type: "text", text: "Cancelled. Nothing was done." }];
    return { result: { content, structuredContent: { status: "cancelled" }, isError: true } };
  }
  const note = descriptor.confirm
    ? "An agent gets `awaiting_user` first, and this from `get_page_context` once the visitor has confirmed."
    : undefined;
  // What was typed in a row keeps its place only if the rest of the form comes with it.
  const inRows = typed.some(([name]) => name.includes("["));
  const answer = await send(source, target, [...(inRows ? wholeForm(checked) : fields), ...typed], false);
  return { note, values: checked.values, rows: checked.rows, ...answer };
}
