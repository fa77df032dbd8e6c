import js from "@eslint/js";

// tsc knows the globals of Node and of the page, and reports any that is not defined.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];
