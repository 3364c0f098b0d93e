export * from "./agent.js";
export * from "./axe.js";
export * from "./browser.js";
export * from "./mcp.js";
export * from "./server.js";
