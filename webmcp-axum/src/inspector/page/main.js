// The navigation, and which view the address shows.

import { badge, h, put } from "./dom.js";
import { mcpView } from "./mcp.js";
import { diagnose, overview } from "./overview.js";
import { findUnlisted } from "./pages.js";
import { CONTEXT, linkTo, riskBadge, routesWith, site, toolNamed } from "./site.js";
import { toolView } from "./tool.js";
import { leaveView } from "./viewer.js";

const [header, nav, main] = ["header", "nav", "main"].map(
  (name) => /** @type {HTMLElement} */ (document.querySelector(name)),
);

/**
 * @param {Node} heading
 * @param {string[]} names
 * @param {string} [route]
 */
function group(heading, names, route) {
  const links = names.flatMap((name) => {
    const tool = toolNamed(name);
    return tool
      ? h("li", {}, h("a", { href: linkTo(name, route) }, h("code", {}, name), riskBadge(tool)))
      : [];
  });
  if (route) links.push(h("li", {}, h("a", { href: linkTo(CONTEXT, route) }, "Context")));
  return links.length > 0 && h("div", {}, h("p", {}, heading), h("ul", {}, links));
}

/**
 * @param {Node[]} view
 * @param {string} title
 * @param {string} address of the link that leads to it
 */
function present(view, title, address) {
  put(main, view);
  document.title = `${title} · WebMCP inspector`;
  for (const link of nav.querySelectorAll("a")) {
    link.ariaCurrent = link.getAttribute("href") === address ? "page" : null;
  }
}

function show() {
  const query = new URLSearchParams(location.hash.slice(1));
  const name = query.get("tool") ?? "";
  const tool = toolNamed(name);
  const routes = routesWith(name);
  const route = routes.find((route) => route === query.get("page")) ?? routes[0];
  leaveView();
  if (tool) present(toolView(tool, route), name, linkTo(name, route));
  else if (site.mcp && query.has("mcp")) present(mcpView(site.mcp), "MCP endpoint", "#mcp");
  else present(overview(), "Overview", "#");
}

await findUnlisted();

const { available } = diagnose();
const count = site.problems.length;
const pageless = site.tools
  .map(({ descriptor }) => descriptor.name)
  .filter((name) => !routesWith(name).length);

header.append(
  h("a", { href: "#" }, available ? badge("WebMCP is on", "good") : badge("WebMCP is off", "warn")),
);
put(
  nav,
  h("a", { href: "#" }, "Overview", count > 0 && badge(`${count} problem${count > 1 ? "s" : ""}`, "warn")),
  site.mcp && h("a", { href: "#mcp" }, "MCP endpoint"),
  site.pages.map(({ route, tools }) => group(h("code", {}, route), tools, route)),
  group(new Text("On no page"), pageless),
);
addEventListener("pagehide", leaveView);
addEventListener("hashchange", () => {
  show();
  main.focus({ preventScroll: true });
  main.scrollIntoView();
});
show();
