// Data, formats and building blocks. Strings only ever become text nodes, so a title cannot become markup.
/* exported receiveData, load, eth, count, percent, link, badge, tile, card, table, chart, claimManyCalldata */
"use strict";

/** @typedef {Node | string | false | undefined} Child */

/** @type {Map<string, unknown>} */
const received = new Map();

/** Each data file calls this. @param {string} name @param {unknown} data */
function receiveData(name, data) {
  received.set(name, data);
}

/** @template T @param {string} name @returns {Promise<T>} */
async function load(name) {
  if (!received.has(name)) {
    await new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src: `data/${name}.js`, onload: resolve });
      script.onerror = () => reject(new Error(`data/${name}.js could not be loaded.`));
      document.head.append(script);
    });
  }
  return /** @type {T} */ (received.get(name));
}

/** @param {string} tag @param {Record<string, string>} attributes @param {Child[]} children */
function make(tag, attributes, ...children) {
  const drawn = ["svg", "rect", "title"].includes(tag);
  const element = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string | number | bigint} value */
function count(value) {
  return BigInt(value).toLocaleString("en-US");
}

/** Cut down to six decimals, with the exact figure as its tooltip. @param {string | bigint} amount */
function eth(amount) {
  const wei = BigInt(amount), size = wei < 0n ? -wei : wei;
  const digits = (size % 10n ** 18n).toString().padStart(18, "0").slice(0, 6);
  const text = size > 0n && size < 10n ** 12n ? `${count(wei)} wei`
    : `${wei < 0n ? "-" : ""}${count(size / 10n ** 18n)}.${digits} ETH`;
  return make("span", { title: `${count(wei)} wei` }, text);
}

/** @param {string} part @param {string} whole */
function percent(part, whole) {
  return `${(Number(BigInt(part) * 10000n / BigInt(whole)) / 100).toFixed(2)}%`;
}

/** @param {string} route @param {string} text */
function link(route, text) {
  return make("a", { href: `#/${route}`, dir: "auto" }, text);
}

/** @param {string} status */
function badge(status) {
  return make("span", { class: `badge ${status}` }, status);
}

/** @param {string} label @param {Child} value @param {string} [note] */
function tile(label, value, note) {
  return make("div", { class: "tile" }, make("small", {}, label), make("strong", {}, value), note && make("small", {}, note));
}

/** @param {string} heading @param {Child[]} children */
function card(heading, ...children) {
  return make("section", {}, make("h2", {}, heading), ...children);
}

/** A heading that starts with "~" is left out on a phone. @param {string[]} headings @param {Child[][]} rows */
function table(headings, rows) {
  if (rows.length === 0) return make("p", {}, "Nothing yet.");
  const classes = headings.map(heading => ({ class: heading.startsWith("~") ? "wide" : "" }));
  const head = headings.map((heading, i) => make("th", { scope: "col", ...classes[i] }, heading.replace("~", "")));
  const body = rows.map(row => make("tr", {}, ...row.map((cell, i) => make("td", classes[i], cell))));
  return make("div", { class: "scroll" }, make("table", {}, make("thead", {}, make("tr", {}, ...head)), make("tbody", {}, ...body)));
}

/** @param {string} heading @param {[string, number][]} points */
function chart(heading, points) {
  const top = Math.max(...points.map(point => point[1]));
  const show = (/** @type {number} */ value) => value.toLocaleString("en-US", { maximumFractionDigits: 6 });
  const bars = points.map(([label, value], i) => {
    const height = top ? value / top * 100 : 0;
    return make("rect", { x: `${i + 0.12}`, y: `${100 - height}`, width: "0.76", height: `${height}` }, make("title", {}, `${label}: ${show(value)}`));
  });
  const [first, last] = [points[0][0], points[points.length - 1][0]];
  return card(heading, make("small", {}, `Highest: ${show(top)}`),
    make("svg", { viewBox: `0 0 ${points.length} 100`, preserveAspectRatio: "none", role: "img", "aria-label": `${heading}, ${first} to ${last}` }, ...bars),
    make("small", { class: "axis" }, make("span", {}, first), make("span", {}, last)));
}

/** @param {number} epoch @param {number[]} games */
function claimManyCalldata(epoch, games) {
  return "0xca2a64ba" + [epoch, 64, games.length, ...games].map(word => word.toString(16).padStart(64, "0")).join("");
}
