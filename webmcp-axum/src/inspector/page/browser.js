// Whether this browser has WebMCP and, if not, why and what to do.

import { site } from "./site.js";

/** @returns {{available: boolean, verdict: string, advice: string[]}} */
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
