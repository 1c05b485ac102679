#!/usr/bin/env node
// Checks bundles with the site's own code, as a second computation before anything is signed:
//   approval.command = node /usr/share/doc/playshare/examples/check/main.js
const fs = require("node:fs");
const path = require("node:path");
const { NAMES, checkBundle } = require("./bundle.js");

/** @param {string} folder */
async function check(folder) {
  const present = NAMES.filter(name => fs.existsSync(path.join(folder, name)));
  const { unproved } = await checkBundle(Object.fromEntries(present.map(name => [name, fs.readFileSync(path.join(folder, name))])), () => {});
  console.log([`${folder} checks out. This cannot prove:`, ...unproved].join("\n  - "));
}

async function main() {
  const folders = process.argv.slice(2);
  if (folders.length === 0) {
    console.error("Usage: node main.js BUNDLE...");
    process.exitCode = 2;
  }
  for (const folder of folders) {
    await check(folder).catch(error => {
      console.error(`${folder} does not check out: ${error.message}`);
      process.exitCode = 1;
    });
  }
}

main();
