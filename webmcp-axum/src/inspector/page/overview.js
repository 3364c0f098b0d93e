// The first view: this browser, the problems and the routes.

import { diagnose } from "./browser.js";
import { badge, card, gauge, h, prose, table } from "./dom.js";
import { addressOf, builtInTools, linkTo, linkToPage, site } from "./site.js";

const KINDS = { unmounted: "never mounted", pageless: "on no page", advice: "advice" };
const TOOLS_ON_A_PAGE = 32;

/** @param {Inspector.Problem[]} problems */
export const problemList = (problems) =>
  h(
    "ul",
    { class: "problems" },
    problems.map(({ kind, tool, text }) => {
      const name = h("code", {}, tool);
      return h(
        "li",
        {},
        badge(KINDS[kind], kind === "advice" ? "info" : "warn"),
        h("span", {}, kind === "unmounted" ? name : h("a", { href: linkTo(tool) }, name), ": ", prose(text)),
      );
    }),
  );

/** @param {Inspector.Site["pages"][number]} page */
function pageRow({ route, tools }) {
  const address = addressOf(route);
  const name = h("code", {}, route);
  const links = tools.map((tool) => h("a", { href: linkTo(tool, route) }, h("code", {}, tool)));
  const builtIn = builtInTools.map((tool) => h("a", { href: linkToPage(route) }, h("code", {}, tool)));
  return [
    address ? h("a", { href: address }, name) : name,
    h("div", { class: "wrap" }, links, builtIn),
    gauge("Tools", tools.length + builtIn.length, TOOLS_ON_A_PAGE),
  ];
}

export function overview() {
  const { available, verdict, advice } = diagnose();
  return [
    h("h1", {}, "Overview"),
    card(
      "This browser",
      h("p", {}, verdict, !available && " The inspector works without it."),
      advice.length > 0 && h("ul", {}, ...advice.map((line) => h("li", {}, prose(line)))),
    ),
    card("Problems", site.problems.length ? problemList(site.problems) : h("p", {}, "None found.")),
    card(
      "Pages",
      site.pages.length
        ? table(["Route", "Tools", "Limit"], site.pages.map(pageRow))
        : h("p", {}, prose("This router has none. Add one with `.page(path, handler)`.")),
    ),
  ];
}
