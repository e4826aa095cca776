import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", "test-results"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["www/**"], languageOptions: { globals: { ...globals.browser, ...globals.worker } } },
  { files: ["www/embed.js"], languageOptions: { sourceType: "script" } },
  // Tests and benchmarks run in Node and hand functions to the browser.
  { ignores: ["www/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
