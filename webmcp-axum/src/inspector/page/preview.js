// A harmless copy of a form: it cannot be submitted, runs nothing, loads nothing and is no tool.

import { h } from "./dom.js";
import { filled } from "./filled.js";

const DROPPED = "script,style,template,link,meta,iframe,object,embed,img,svg,video,audio,[type=hidden]";
const KEPT_TAGS =
  /^(input|select|option|optgroup|textarea|button|label|fieldset|legend|p|span|strong|em|small)$/;
const KEPT_ATTRIBUTES =
  /^(type|name|value|checked|selected|multiple|placeholder|min|max|step|accept|required|disabled|hidden|aria-label)$/;

/**
 * @param {Node} node
 * @param {string} scope starts each id, to keep it apart from the inspector's own
 * @returns {Node | undefined}
 */
export function copyOf(node, scope) {
  if (node instanceof Text) return new Text(node.data);
  // A form's controls hide its properties of the same name.
  if (!(node instanceof Element) || Element.prototype.matches.call(node, DROPPED)) return undefined;
  /** @type {(name: string) => any} */
  const own = (name) => Reflect.get(Element.prototype, name, node);
  const copy = document.createElement(KEPT_TAGS.test(own("localName")) ? own("localName") : "div");
  for (const { name, value } of own("attributes")) {
    if (KEPT_ATTRIBUTES.test(name)) copy.setAttribute(name, value);
    if (name === "id" || name === "for") copy.setAttribute(name, scope + value);
    if (name === "class") copy.setAttribute(name, value.match(/\bwebmcp-\S+/g)?.join(" ") ?? "");
  }
  copy.append(...[...own("childNodes")].flatMap((child) => copyOf(child, scope) ?? []));
  if (copy instanceof HTMLButtonElement) copy.disabled = true;
  return copy;
}

/**
 * @param {Inspector.Source} source
 * @param {Inspector.Filling} [filling] to show as an agent's call would fill it in
 */
export function preview({ form, markers }, filling) {
  if (markers.length && !markers[0].form) {
    return [h("p", { class: "muted" }, "The page offers this tool without a form.")];
  }
  const shown = form && filling?.values ? filled(form, filling) : form;
  return [h("div", { class: "preview" }, shown && copyOf(shown, "preview-"))];
}
