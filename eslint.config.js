import js from "@eslint/js";
import globals from "globals";

const RUNTIME = "webmcp-core/runtime/src";

/** The runtime's modules. Each may import only those before it, so there is no cycle. */
const CORE = `
  state dom page storage owner modules results turns controls assign ids outcomes marks visibility covered receipts work
  request show waiting restore registry observe submit call host runtime
`;

/** The parts of lazy modules, by folder, under the same rule. */
const PARTS = {
  browse: "refuse sight markdown read open",
  call: "fit fields fill writes run awaiting ask pages context",
  drafts: "contents store",
  htmx: "versions watchers",
  submission: "typing failure queue",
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
  onlyImports("lazy/*.js", ["../runtime", "./repeated", "./\\w+/\\w+"]),
  onlyImports("lazy/repeated.js", []),
  onlyImports("lazy/*/*.js", ["../../runtime"]),
  ...Object.entries(PARTS).flatMap(([name, order]) => layers(`lazy/${name}/`, order, ["../../runtime"])),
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
