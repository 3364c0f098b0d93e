import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/dist/", "**/target/", "**/vendor/", "**/*.min.js", ".cache/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, htmx: "readonly", Turbo: "readonly", webmcp: "writable" } },
    rules: {
      eqeqeq: "error",
      "no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    // Tests also hold functions that run in the page, so they keep the browser's globals.
    files: ["tests/**", "**/build.js"],
    languageOptions: { globals: globals.node },
  },
];
