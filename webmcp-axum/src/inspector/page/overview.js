// The first view: this browser, the problems and the routes.

import { badge, card, gauge, h, prose, table } from "./dom.js";
import { addressOf, builtInNames, linkTo, site } from "./site.js";

const KINDS = { unmounted: "never mounted", pageless: "on no page", advice: "advice" };
const TOOLS_ON_A_PAGE = 32;

/**
 * Whether this browser has WebMCP and, if not, why and what to do.
 * @returns {{available: boolean, verdict: string, advice: string[]}}
 */
export function diagnose() {
  /** @param {string} verdict @param {string[]} advice */
  const missing = (verdict, ...advice) => ({ available: false, verdict, advice });
  const policy = Reflect.get(document, "featurePolicy");
  const version = Number(navigator.userAgent.match(/Chrome\/(\d+)/)?.[1]);
  const bridge = site.bridge
    ? "The bridge is on, so MCP clients in the tab have the tools in any browser."
    : "`Settings::bridge` offers the tools to MCP clients in the tab, in any browser.";

  if (!isSecureContext) {
    return missing("WebMCP needs a secure context.", "Open the site over HTTPS, or at `localhost`.", bridge);
  }
  if (!Reflect.get(document, "modelContext") && !Reflect.get(navigator, "modelContext")) {
    if (!(version >= 146)) {
      return missing("It does not implement WebMCP.", "Use a current Chrome or Chromium.", bridge);
    }
    return missing(
      `WebMCP is switched off in this Chromium ${version}.`,
      "For yourself: enable `chrome://flags/#enable-webmcp-testing`, or start the browser with `--enable-features=WebMCP`.",
      "For visitors: give an origin-trial token to `Settings::origin_trial`.",
      bridge,
    );
  }
  if (policy?.features().includes("tools") && !policy.allowsFeature("tools")) {
    return missing(
      "A permissions policy forbids tools.",
      "Allow `tools=(self)` in the `Permissions-Policy` header.",
    );
  }
  if (Reflect.get(globalThis, "originAgentCluster") === false) {
    return missing(
      "WebMCP needs an origin-keyed agent cluster.",
      "Send the header `Origin-Agent-Cluster: ?1`.",
    );
  }
  return {
    available: true,
    verdict: "It has WebMCP, so its agents can use the site's tools.",
    advice: [],
  };
}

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
  const links = [...tools, ...builtInNames].map((tool) => h("a", { href: linkTo(tool, route) }, h("code", {}, tool)));
  return [
    address ? h("a", { href: address }, name) : name,
    h("div", { class: "wrap" }, links),
    gauge("Tools", links.length, TOOLS_ON_A_PAGE),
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
