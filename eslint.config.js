import js from "@eslint/js";
import globals from "globals";

const RUNTIME = "webmcp-core/runtime/src";

/** The runtime's modules. Each may import only those before it, so there is no cycle. */
const CORE = `
  state dom page storage modules results controls ids outcomes marks receipts work request show waiting restore
  registry submit host runtime
`;

/** The parts of lazy modules, by folder, under the same rule. */
const PARTS = {
  browse: "arguments readable markdown read open",
  call: "fit fields fill run awaiting ask context",
  drafts: "contents store",
  htmx: "versions watchers",
  live: "preview",
  submission: "typing failure queue scripted",
};

function onlyImports(files, allowed) {
  const pattern = {
    regex: `^(?!(${allowed.join("|")})\\.js$)`,
    message: "A module imports only those that come before it in eslint.config.js.",
  };
  return {
    files: [`${RUNTIME}/${files}`],
    rules: { "no-restricted-imports": ["error", { patterns: [pattern] }] },
  };
}

function layers(folder, order, shared) {
  const names = order.trim().split(/\s+/);
  const before = (index) => names.slice(0, index).map((name) => `./${name}`);
  return names.map((name, index) => onlyImports(`${folder}${name}.js`, [...shared, ...before(index)]));
}

const layering = [
  onlyImports("**/*.js", []),
  ...layers("", CORE, []),
  onlyImports("lazy/*.js", ["../\\w+", "./\\w+/\\w+"]),
  onlyImports("lazy/*/*.js", ["../../\\w+"]),
  ...Object.entries(PARTS).flatMap(([name, order]) => layers(`lazy/${name}/`, order, ["../../\\w+"])),
];

export default [
  { ignores: ["**/dist/", "**/target/", "**/vendor/", "**/*.min.js", ".cache/"] },
  js.configs.recommended,
  {
    languageOptions: {
      globals: { ...globals.browser, htmx: "readonly", Turbo: "readonly", webmcp: "writable" },
    },
    rules: {
      eqeqeq: "error",
      "no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    // Tests also hold functions that run in the page, so they keep the browser's globals.
    files: ["tests/**", "benches/**", "**/build.js"],
    languageOptions: { globals: globals.node },
  },
  ...layering,
];
