import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  js.configs.recommended,
  typescript.configs.strict,
  // These run in Node and in the page, and their tests find a misspelt name.
  { files: ["tests/**", "bench.js"], rules: { "no-undef": "off" } },
  {
    files: ["src/**"],
    extends: [typescript.configs.recommendedTypeChecked],
    plugins: { "react-hooks": reactHooks },
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(Identifier, JSXIdentifier)[name=/(inner|outer|Inner|Adjacent)HTML$/]",
          message: "Cells, names and messages must stay text.",
        },
      ],
    },
  },
);
