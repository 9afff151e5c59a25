import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "dist/", "harness/throttlecheck/report/libraries/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { "prefer-const": "error", eqeqeq: "error" },
  },
];
