import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["**/.hookwell", "**/target", "host/agents/footprints"]),
  js.configs.recommended,
  typescript.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { project: "./tsconfig.json", tsconfigRootDir: import.meta.dirname } },
    rules: {
      // tsc checks that, in JavaScript too.
      "no-undef": "off",
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  {
    // These tests import the package as it is installed, which tsc cannot follow.
    files: ["tests/benches/targets/clients/*.js", "tests/embedding/**/*.js"],
    extends: [typescript.configs.disableTypeChecked],
  },
  {
    // Settings, state and a tool's input are JSON, which the SDK leaves untyped as `JSON.parse` does.
    files: ["tests/conformance/js/*"],
    rules: Object.fromEntries(
      ["argument", "assignment", "call", "member-access", "return"].map((use) => [
        `@typescript-eslint/no-unsafe-${use}`,
        "off",
      ]),
    ),
  },
);
