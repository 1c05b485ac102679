// Building blocks. Strings only ever become text nodes, so a title cannot become markup.
const { count, ethText } = require("./format.js");

const FIRST_ROWS = 100;

/** @param {string} tag @param {Record<string, string>} attributes @param {Child[]} children */
function make(tag, attributes, ...children) {
  const drawn = ["svg", "rect", "title"].includes(tag);
  const element = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) if (child) element.append(child);
  return /** @type {HTMLElement} */ (element);
}

const text = (/** @type {Child[]} */ ...children) => make("p", {}, ...children);
const notice = (/** @type {Child[]} */ ...children) => make("p", { class: "notice" }, ...children);
const row = (/** @type {Child[]} */ ...children) => make("div", { class: "row" }, ...children);
const list = (/** @type {Child[]} */ items) => make("ul", {}, ...items.map(item => item && make("li", {}, item)));
const link = (/** @type {string} */ route, /** @type {string} */ words) => make("a", { href: `#/${route}`, dir: "auto" }, words);
const badge = (/** @type {string} */ status) => make("span", { class: `badge ${status}` }, status === "swept" ? "lost: swept" : status);
const eth = (/** @type {string | bigint} */ wei) => make("span", { title: `${count(wei)} wei` }, ethText(wei));
const heading = (/** @type {string} */ title, /** @type {Child[]} */ ...below) => [make("h1", { dir: "auto" }, title), text(...below)];
const card = (/** @type {string} */ title, /** @type {Child[]} */ ...children) => make("section", {}, make("h2", {}, title), ...children);

/** @param {string} label @param {Child} value @param {string} [note] */
function tile(label, value, note) {
  return make("div", { class: "tile" }, make("small", {}, label), make("strong", {}, value), note && make("small", {}, note));
}

/** It takes no second press until the action has ended. @param {string} label @param {() => unknown} action */
function button(label, action, kind = "") {
  const element = make("button", { type: "button", class: kind }, label);
  element.addEventListener("click", async () => {
    if (element.ariaDisabled === "true") return;
    element.ariaDisabled = "true";
    try {
      await action();
    } finally {
      element.ariaDisabled = null;
    }
  });
  return element;
}

/** Text that can be copied, or selected by keyboard. @param {string} label @param {string} value */
function copyable(label, value) {
  const code = make("code", { tabindex: "0" }, value);
  const select = () => getSelection()?.selectAllChildren(code);
  code.addEventListener("focus", select);
  const copy = button("Copy", async () => {
    select();
    copy.textContent = await navigator.clipboard?.writeText(value).then(() => "Copied", () => "") || "Selected";
  }, "quiet");
  copy.ariaLabel = `Copy ${label}`;
  return make("div", { class: "copyable" }, make("small", {}, label), code, copy);
}

/** On a phone, each row becomes a block in which the cells carry their headings. @param {string[]} headings @param {Child[][]} rows */
function table(headings, rows) {
  if (rows.length === 0) return text("Nothing yet.");
  const line = (/** @type {Child[]} */ cells) => make("tr", {}, ...cells.map((cell, i) => make("td", { "data-label": headings[i] }, cell)));
  const body = make("tbody", {}, ...rows.slice(0, FIRST_ROWS).map(line));
  const more = button(`Show all ${count(rows.length)}`, () => {
    for (const cells of rows.slice(FIRST_ROWS)) body.append(line(cells));
    more.remove();
  }, "quiet");
  const head = make("thead", {}, make("tr", {}, ...headings.map(words => make("th", { scope: "col" }, words))));
  return make("div", {}, make("table", headings.length > 2 ? { class: "stacks" } : {}, head, body), rows.length > FIRST_ROWS && more);
}

/** @param {string} title @param {[string, bigint][]} points @param {(value: bigint) => string} show */
function chart(title, points, show) {
  if (points.length === 0) return undefined;
  const top = points.reduce((most, [, value]) => value > most ? value : most, 0n);
  const bars = points.map(([label, value], i) => {
    const height = top ? Number(value * 1000n / top) / 10 : 0;
    return make("rect", { x: `${i + 0.12}`, y: `${100 - height}`, width: "0.76", height: `${height}` }, make("title", {}, `${label}: ${show(value)}`));
  });
  const [first, last] = [points[0][0], points[points.length - 1][0]];
  return card(title, make("small", {}, `Highest: ${show(top)}`),
    make("svg", { viewBox: `0 0 ${points.length} 100`, preserveAspectRatio: "none", role: "img", "aria-label": `${title}, ${first} to ${last}` }, ...bars),
    make("small", { class: "axis" }, make("span", {}, first), make("span", {}, last)));
}

module.exports = { make, text, notice, row, list, link, badge, eth, heading, card, tile, button, copyable, table, chart };
