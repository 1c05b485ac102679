// The start of site.js. The build puts each module behind it, in a call of define().
/* eslint no-unused-vars: ["error", { "varsIgnorePattern": "^(define|start)$" }] */
"use strict";

/** @typedef {{exports: unknown}} Module */
/** @type {Map<string, (require: (name: string) => unknown, module: Module) => void>} */
const bodies = new Map();
/** @type {Map<string, Module>} */
const started = new Map();

const define = bodies.set.bind(bodies);

/** @param {string} path @returns {unknown} */
function start(path) {
  if (!started.has(path)) {
    const own = { exports: {} };
    started.set(path, own);
    bodies.get(path)?.(name => start(new URL(name, `file:///${path}`).pathname.slice(1)), own);
  }
  return started.get(path)?.exports;
}
