// The navigation, and which view the address shows.

import { diagnose } from "./browser.js";
import { badge, h, put } from "./dom.js";
import { overview } from "./overview.js";
import { linkTo, riskBadge, routesWith, site, toolNamed } from "./site.js";
import { findUnlisted } from "./source.js";
import { toolView } from "./tool.js";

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
  return links.length > 0 && h("div", {}, h("p", {}, heading), h("ul", {}, links));
}

function show() {
  const query = new URLSearchParams(location.hash.slice(1));
  const name = query.get("tool") ?? "";
  const tool = toolNamed(name);
  const routes = routesWith(name);
  const route = routes.find((route) => route === query.get("page")) ?? routes[0];
  put(main, tool ? toolView(tool, route) : overview());
  document.title = `${tool ? name : "Overview"} · WebMCP inspector`;
  for (const link of nav.querySelectorAll("a")) {
    link.ariaCurrent = link.getAttribute("href") === (tool ? linkTo(name, route) : "#") ? "page" : null;
  }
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
  site.pages.map(({ route, tools }) => group(h("code", {}, route), tools, route)),
  group(new Text("On no page"), pageless),
);
addEventListener("hashchange", () => {
  show();
  main.focus({ preventScroll: true });
  main.scrollIntoView();
});
show();
