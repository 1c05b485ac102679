// Shows the page that the address's fragment names.
const { make, heading, notice, button } = require("./dom.js");
const { count, timeText } = require("./format.js");
const { networkOf } = require("./network.js");
const { loadIndex } = require("./views.js");
const { routeFor, searchPage } = require("./pages/search.js");
const homePage = require("./pages/home.js");

/** @type {Record<string, (index: Index, ...parts: string[]) => Child[] | Promise<Child[]>>} */
const routes = { creator: require("./pages/creator.js"), game: require("./pages/game.js"), epoch: require("./pages/day.js"), search: searchPage };
const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
let latestVisit = 0;

/** Unlike decodeURIComponent, this leaves a stray % as it is. @param {string} part */
function decoded(part) {
  return `${new URLSearchParams(`part=${part.replace(/[+&]/g, encodeURIComponent)}`).get("part")}`;
}

/** @param {Index} index */
function showSource(index) {
  const { contract, block, timestamp } = index.vault;
  byId("source").replaceChildren(`Contract ${contract} on ${networkOf(index).name}, as of block ${count(block)}, ${timeText(timestamp)}. `,
    index.claims_known ? "" : "Claims may have been made that this page does not know of. ", make("a", { href: "data/index.json" }, "Data as JSON"));
}

async function contentOfRoute() {
  const [name, ...parts] = location.hash.split("/").slice(1).filter(Boolean).map(decoded);
  const index = await loadIndex();
  showSource(index);
  return [index.vault.paused && notice("The vault is paused, so claims must wait."),
    ...await (Object.hasOwn(routes, name) && parts.length ? routes[name](index, ...parts) : homePage(index))];
}

async function showRoute() {
  const visit = ++latestVisit;
  const content = await contentOfRoute().catch(error => [...heading("This page cannot be shown", error.message), button("Try again", showRoute)]);
  if (visit !== latestVisit) return;
  byId("page").replaceChildren(make("div", {}, ...content));
  document.title = `${document.querySelector("h1")?.textContent} · Builder rewards`;
  const chosen = document.getElementById("chosen");
  if (location.hash) (chosen ?? byId("page")).focus({ preventScroll: true });
  if (chosen) chosen.scrollIntoView();
  else scrollTo(0, 0);
}

/** @param {string} hash */
function go(hash) {
  if (hash === location.hash) showRoute();
  else location.hash = hash;
}

byId("lookup").addEventListener("submit", async event => {
  event.preventDefault();
  const query = /** @type {HTMLInputElement} */ (byId("query")).value.trim();
  go(`#/${query && await loadIndex().then(index => routeFor(index, query), () => `search/${encodeURIComponent(query)}`)}`);
});
// A link to the page that is open changes no address, and must still do something.
addEventListener("click", event => {
  if (/** @type {Element} */ (event.target).closest?.("a")?.getAttribute("href") === location.hash) showRoute();
});
addEventListener("hashchange", showRoute);
showRoute();
