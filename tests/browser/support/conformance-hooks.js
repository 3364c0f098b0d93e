// Module hooks that let the MCP conformance suite load in Node.js 20. It imports `fs.globSync`, which that
// lacks and no server scenario calls.

const FS = 'data:text/javascript,export * from "node:fs"; export const globSync = undefined;';

export const resolve = (specifier, context, next) =>
  next(specifier === "fs" && context.parentURL.includes("/conformance/dist/") ? FS : specifier, context);
