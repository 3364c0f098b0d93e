// Fetches the site's pages in the developer's session, to learn what they offer before one is shown.

import { addressOf, prefix, site, toolNamed } from "./site.js";

/**
 * Not with `DOMParser`, in whose documents a form tool crashes Chromium 150.
 * @param {string} html
 */
const parse = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;

/**
 * @param {ParentNode} root
 * @returns {Inspector.Marker[]}
 */
export const markersIn = (root) =>
  [...root.querySelectorAll("template[data-webmcp]")].map((element) => {
    const data = JSON.parse(element.getAttribute("data-webmcp") ?? "");
    return { data, element, form: (!data.formless && element.closest("form")) || undefined };
  });

/**
 * A layer around the router gives its policy to the inspector's page too, so `frame-src` also counts.
 * @param {Headers} headers
 */
function forbidsFrames(headers) {
  const policies = headers.get("Content-Security-Policy")?.split(",") ?? [];
  const limits = policies.flatMap((policy) => {
    const find = (/** @type {string} */ name) => policy.split(";").find((directive) => directive.includes(name));
    return [find("frame-ancestors"), find("frame-src") ?? find("child-src") ?? find("default-src")];
  });
  const isDenied = /deny/i.test(headers.get("X-Frame-Options") ?? "");
  return isDenied || limits.some((directive) => directive && !directive.includes("'self'"));
}

/**
 * @param {string} address
 * @returns {Promise<Inspector.Page>}
 */
export async function fetchPage(address) {
  try {
    const response = await fetch(address, {
      headers: { Accept: "text/html" },
      mode: "same-origin",
      cache: "no-store",
    });
    const content = parse(await response.text());
    const redirect = response.redirected && `redirects to \`${new URL(response.url).pathname}\``;
    return {
      address,
      markers: markersIn(content),
      pageElement: content.querySelector("template[data-webmcp-page]"),
      forbidsFrames: forbidsFrames(response.headers),
      trouble: response.ok ? redirect : `answers ${response.status}`,
    };
  } catch {
    return { address, markers: [], trouble: "cannot be read" };
  }
}

/** Adds the unlisted tools that pages offer in this session. Their markers hold their whole descriptors. */
export async function findUnlisted() {
  for (const page of site.pages.filter(({ unlisted }) => unlisted)) {
    const address = addressOf(page.route);
    for (const { data } of address ? (await fetchPage(address)).markers : []) {
      const descriptor = /** @type {Inspector.Descriptor | undefined} */ (data.tool);
      if (!descriptor?.version || page.tools.includes(data.name)) continue;
      page.tools.push(data.name);
      if (toolNamed(data.name)) continue;
      const { readOnlyHint, consequentialHint } = descriptor.annotations;
      const write = consequentialHint ? "consequential" : descriptor.confirm ? "confirm" : "autosubmit";
      const route = data.url.slice(prefix.length) || "/";
      site.tools.push({ descriptor, route, risk: readOnlyHint ? "read" : write, unlisted: true });
    }
  }
}
