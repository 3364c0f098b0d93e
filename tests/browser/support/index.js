export * from "./agent.js";
export * from "./axe.js";
export * from "./browser.js";
export * from "./dates.js";
export * from "./fixture.js";
export * from "./mcp.js";
export * from "./proxy.js";
export * from "./server.js";
