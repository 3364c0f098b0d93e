// The document: the data that the server left in it, its messages and its events.

/**
 * @param {string} selector
 * @param {ParentNode} root
 */
export const all = (selector, root = document) =>
  /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/** @type {(type: string, listener: (event: any) => unknown, capture?: boolean) => void} */
export const on = addEventListener;

/**
 * Broken JSON counts as none, so that one bad element does not stop the other tools.
 * @param {any} json
 */
export const parse = (json) => {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
};

export const pageElement = () => all("template[data-webmcp-page]").pop();

/** @returns {PageData} */
export const page = () => parse(pageElement()?.getAttribute("data-webmcp-page")) ?? {};

export const timeout = () => page().timeout ?? 10_000;

/**
 * Translates a message. The build collects the first argument of each call, so it must be a literal.
 * @param {string} english
 */
export const t = (english) => page().text?.[english] ?? english;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean>} [properties]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

/**
 * @param {string} type
 * @param {Tool} tool
 * @param {Result} [result]
 */
export const emit = (type, tool, result) =>
  (tool.form?.isConnected ? tool.form : document).dispatchEvent(
    new CustomEvent(`webmcp:${type}`, { bubbles: true, detail: { tool: tool.name, result } }),
  );
