module.exports = [
  require("@eslint/js").configs.recommended,
  { files: ["output/site/web/*.js"], languageOptions: { sourceType: "script", globals: require("globals").browser } },
  { files: ["eslint.config.js"], languageOptions: { sourceType: "commonjs" } },
];
