import js from "@eslint/js";

const MARKUP_SETTERS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"];

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the browser's names.
      curly: "error",
      eqeqeq: "error",
      "max-lines-per-function": ["error", { max: 60 }],
      "no-eval": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-restricted-properties": [
        "error",
        ...MARKUP_SETTERS.map((property) => ({
          property,
          message: "A profile's text stays text.",
        })),
      ],
    },
  },
];
