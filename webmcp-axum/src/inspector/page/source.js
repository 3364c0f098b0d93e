// Reads a tool from a real page, which has the session's tokens and the loader's choices.

import { addressOf, parametersOf, prefix, site, toolNamed } from "./site.js";

const COVERED = " Agents have it only once its dialog or fieldset is open, shown and enabled.";

/**
 * Not with `DOMParser`, in whose documents a form tool crashes Chromium 150.
 * @param {string} html
 */
const parse = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;

/**
 * @param {Element} element
 * @returns {Inspector.Marker}
 */
function readMarker(element) {
  const data = JSON.parse(element.getAttribute("data-webmcp") ?? "");
  const form = (!data.formless && element.closest("form")) || undefined;
  const inputs = form?.querySelectorAll(
    "[type=hidden][name]:not(:disabled,[name=_id],[name=_sent],[data-webmcp-row] *)",
  );
  const pairs = [...(inputs ?? [])].map((input) => [
    input.getAttribute("name"),
    input.getAttribute("value") ?? "",
  ]);
  const covered = !!element.closest("dialog:not([open]),[hidden],fieldset:disabled");
  return { ...data, covered, form, hidden: data.hidden ?? pairs };
}

/** @param {string} address */
export async function readPage(address) {
  try {
    const response = await fetch(address, {
      headers: { Accept: "text/html" },
      mode: "same-origin",
      cache: "no-store",
    });
    const page = parse(await response.text());
    const facts = page.querySelector("template[data-webmcp-page]")?.getAttribute("data-webmcp-page");
    const redirect = response.redirected && `redirects to \`${new URL(response.url).pathname}\``;
    return {
      markers: [...page.querySelectorAll("template[data-webmcp]")].map(readMarker),
      facts: facts ? JSON.parse(facts) : undefined,
      headers: JSON.parse(facts ?? "{}").headers ?? {},
      trouble: response.ok ? redirect : `answers ${response.status}`,
    };
  } catch {
    return { markers: [], headers: {}, trouble: "cannot be read" };
  }
}

/** Adds the unlisted tools that pages offer in this session. Their markers hold their whole descriptors. */
export async function findUnlisted() {
  for (const page of site.pages.filter(({ unlisted }) => unlisted)) {
    const address = addressOf(page.route);
    for (const { name, url, tool, form } of address ? (await readPage(address)).markers : []) {
      const descriptor = /** @type {Inspector.Descriptor | undefined} */ (tool);
      if (!descriptor?.version || page.tools.includes(name)) continue;
      page.tools.push(name);
      if (toolNamed(name)) continue;
      const { readOnlyHint, consequentialHint } = descriptor.annotations;
      const write = consequentialHint ? "consequential" : descriptor.confirm ? "confirm" : "autosubmit";
      const route = url.slice(prefix.length) || "/";
      const risk = readOnlyHint ? "read" : write;
      site.tools.push({ descriptor, route, risk, unlisted: true, form: form?.outerHTML ?? "" });
    }
  }
}

/**
 * Adds the argument with which agents pick one of a list's rows.
 * @param {Inspector.Schema} schema
 * @param {Inspector.Marker[]} markers
 * @returns {Inspector.Schema}
 */
function withPicker(schema, markers) {
  const rows = markers.flatMap(({ row }) => row ?? []);
  if (!rows.length) return schema;
  const picker = {
    type: "string",
    description: "Picks a row of the list.",
    enum: rows.map(({ key }) => key),
  };
  const { argument } = rows[0];
  return {
    ...schema,
    properties: { [argument]: picker, ...schema.properties },
    required: [argument, ...(schema.required ?? [])],
  };
}

/**
 * The tool as its declaration alone has it.
 * @param {Inspector.Tool} tool
 * @returns {Inspector.Source}
 */
export const declared = ({ descriptor, form }) => ({
  markers: [],
  descriptor,
  form: parse(form).querySelector("form") ?? undefined,
  hidden: [],
  headers: {},
  note: "",
});

/**
 * @param {Inspector.Tool} tool
 * @param {string} [route] the page to read
 * @returns {Promise<Inspector.Source>}
 */
export async function readSource(tool, route) {
  const blank = declared(tool);
  const address = route && addressOf(route);
  const own = address ? await readPage(address) : undefined;
  const markers = own?.markers.filter(({ name }) => name === tool.descriptor.name) ?? [];
  if (own && markers.length) {
    const descriptor = { ...tool.descriptor, ...markers[0].tool };
    descriptor.inputSchema = withPicker(descriptor.inputSchema, markers);
    const note = `As \`${address}\` offers it in your session.${markers.every(({ covered }) => covered) ? COVERED : ""}`;
    return { ...blank, markers, descriptor, form: markers[0].form ?? blank.form, headers: own.headers, note };
  }

  const cause = !route
    ? "No page has this tool."
    : own
      ? `\`${address}\` ${own.trouble || "does not offer this tool in your session"}.`
      : `Fill in \`${parametersOf(route).join("`, `")}\` to read the page.`;
  return { ...blank, ...(await borrowTokens(tool)), note: `${cause} Calls go straight to the tool's route.` };
}

/**
 * A call without a marker takes its CSRF token from another tool's.
 * @param {Inspector.Tool} tool
 */
async function borrowTokens({ descriptor }) {
  /** @param {string} name */
  const isPosted = (name) => toolNamed(name)?.descriptor.method === "POST";
  const pages = site.pages.filter(({ route }) => addressOf(route));
  const page = pages.find(({ tools }) => tools.some(isPosted)) ?? pages[0];
  const address = page && addressOf(page.route);
  if (!address) return {};
  const { markers, headers } = await readPage(address);
  const lender = markers.find(({ name }) => isPosted(name) && isPosted(descriptor.name));
  const isToken = (/** @type {string[]} */ [name]) =>
    !["_form", "_shown", "_instance"].includes(name) && !descriptor.inputSchema.properties?.[name];
  return { headers, hidden: lender?.hidden.filter(isToken) ?? [] };
}
