const globals = require("globals");

module.exports = [
  require("@eslint/js").configs.recommended,
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs", globals: globals["shared-node-browser"] } },
  { files: ["output/site/web/**/*.js", "tests/site/wallet.js"], ignores: ["**/check/*"], languageOptions: { globals: globals.browser } },
  { files: ["output/site/web/check/main.js"], languageOptions: { globals: globals.node } },
];
