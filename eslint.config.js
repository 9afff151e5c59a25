import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "dist/", "harness/throttlecheck/report/libraries/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { "prefer-const": "error", eqeqeq: "error" },
  },
  // The embedded engine loads no modules, so the driver's files are joined into one script.
  { files: ["**/whisker/*.js"], languageOptions: { sourceType: "script" } },
  { files: ["examples/**/*.js", "tests/*.js"], languageOptions: { sourceType: "commonjs" } },
];
