// The pages, and the routes to them.
/* global load, make, eth, count, percent, link, badge, tile, card, table, chart, claimManyCalldata */
"use strict";

/**
 * @typedef {{id: number, creator: string, title: string, hidden: boolean}} Game
 * @typedef {Record<string, string>} Ledger
 * @typedef {{epoch: number, date: string, status: string, amount: string, total_weight: string, games: number,
 *   players?: number, sweep_date?: string, differs_from_plan: boolean}} Epoch
 * @typedef {{game_id: number, weight: string, share: string, status: string}} Claim
 * @typedef {Epoch & {claims: Claim[], dust?: string, ledger?: {before: Ledger, after: Ledger}, minutes_by_hour?: number[]}} EpochDetail
 * @typedef {{epoch: number, weight: string, share: string, status?: string, players?: number, minutes?: number, rank?: number,
 *   lines?: [number, string, string, number][], left_out?: string, short_by?: string}} Day
 * @typedef {{vault: {contract: string, chain_id: number, block: number, timestamp: number, paused: boolean, games: Game[]},
 *   ledger: Ledger, epochs: Epoch[], labels: Record<string, string>, genesis: number, claims_known: boolean}} Index
 */

/** @type {Index} */
let index;

const epochOf = (/** @type {number} */ number) => /** @type {Epoch} */ (index.epochs.find(each => each.epoch === number));
const gameOf = (/** @type {number} */ id) => index.vault.games.find(game => game.id === id);
const titleOf = (/** @type {number} */ id) => gameOf(id)?.title.trim() || `Game ${id}`;
const gameLink = (/** @type {number} */ id) => link(`game/${id}`, titleOf(id));
const epochLink = (/** @type {number} */ number) => link(`epoch/${number}`, epochOf(number).date);
const row = (/** @type {Child[]} */ ...children) => make("div", { class: "row" }, ...children);
const heading = (/** @type {string} */ title, /** @type {Child[]} */ ...below) => [make("h1", { dir: "auto" }, title), make("p", {}, ...below)];

/** @param {Day[]} days */
function totals(days) {
  const sum = (/** @type {string} */ status) => days.reduce((total, day) => total + (day.status === status ? BigInt(day.share) : 0n), 0n);
  return row(tile("Ready to claim", eth(sum("claimable")), `${count(sum("claimable"))} wei`),
    tile("Planned", eth(sum("planned")), "not yet on chain"), tile("Claimed", eth(sum("claimed")), "so far"));
}

function homePage() {
  const epochs = [...index.epochs].reverse();
  return [...heading("Every day, the vault pays for play", "Paste your address above to see what your games are owed, and why."),
    row(tile("In the vault", eth(index.ledger.balance)), tile("Reserved for builders", eth(index.ledger.reserved)),
      tile("Games", count(index.vault.games.length))),
    card("Days", table(["Day", "~Epoch", "~Players", "Games paid", "Pot", "Status"], epochs.map(each =>
      [epochLink(each.epoch), `${each.epoch}`, each.players ? count(each.players) : "", count(each.games), eth(each.amount), badge(each.status)])))];
}

/** @param {string} address */
async function creatorPage(address) {
  const games = index.vault.games.filter(game => game.creator.toLowerCase() === address.toLowerCase());
  if (games.length === 0) return heading("No games for this address", `${address} is not the current creator of any game.`);
  /** @type {Day[][]} */
  const histories = await Promise.all(games.map(game => load(`game-${game.id}`)));
  const days = histories.flatMap((history, i) => history.map(day => ({ ...day, game: games[i].id }))).sort((a, b) => b.epoch - a.epoch);
  const open = days.filter(day => day.status === "claimable");
  const calls = [...new Set(open.map(day => day.epoch))].map(epoch => make("details", {},
    make("summary", {}, epochOf(epoch).date, epochOf(epoch).sweep_date && `, to claim before ${epochOf(epoch).sweep_date}`),
    make("code", {}, `cast send ${index.vault.contract} ${claimManyCalldata(epoch, open.filter(day => day.epoch === epoch).map(day => day.game))}`)));
  return [...heading("Your rewards", games[0].creator), totals(days),
    card("Games", table(["Game", "Days paid", "Earned"], games.map((game, i) => [gameLink(game.id),
      count(histories[i].filter(day => day.status).length), eth(histories[i].reduce((total, day) => total + BigInt(day.share), 0n))]))),
    card("History", table(["Day", "Game", "Reward", "Status"], days.map(day =>
      [epochLink(day.epoch), link(`game/${day.game}/${day.epoch}`, titleOf(day.game)), eth(day.share), badge(day.status ?? "unpaid")]))),
    calls.length > 0 && card("How to claim", make("p", {}, "Anyone may send these calls. The ETH goes to each game's creator."), ...calls)];
}

/** @param {Day} day */
function explanation(day) {
  const epoch = epochOf(day.epoch);
  const steps = (day.lines ?? []).map(([step, key, points, players]) => [
    make("span", {}, `${step ? `${step}. ` : ""}${index.labels[key]}${players ? ` (${count(players)} player${players > 1 ? "s" : ""})` : ""}`), count(points)]);
  const result = day.left_out
    ? `Not paid. ${index.labels[day.left_out]}.${day.short_by ? ` It was ${count(day.short_by)} point${day.short_by === "1" ? "" : "s"} short of the cut.` : ""}`
    : `${day.rank ? `Rank ${day.rank}, with ` : ""}${percent(day.weight, epoch.total_weight)} of the pot: ${count(epoch.amount)} wei × ` +
      `${count(day.weight)} ÷ ${count(epoch.total_weight)}, rounded down, is ${count(day.share)} wei.`;
  return card(`How ${epoch.date} was worked out`,
    table(["Step", "Points"], [...steps, [make("strong", {}, "Weight"), make("strong", {}, count(day.weight))]]), make("p", {}, result));
}

/** @param {string} id @param {string} [chosen] */
async function gamePage(id, chosen) {
  const game = gameOf(Number(id));
  if (!game) return heading("No such game", `The registry has no game ${id}.`);
  /** @type {Day[]} */
  const days = await load(`game-${game.id}`);
  const shown = days.find(day => day.epoch === Number(chosen)) ?? days[days.length - 1];
  const plot = (/** @type {string} */ title, /** @type {(day: Day) => number | undefined} */ value) => chart(title, index.epochs.slice(-90).map(epoch => {
    const day = days.find(each => each.epoch === epoch.epoch);
    return [epoch.date, day ? value(day) ?? 0 : 0];
  }));
  return [...heading(titleOf(game.id), `Game ${game.id}${game.hidden ? ", hidden" : ""}, by `, link(`creator/${game.creator}`, game.creator)), totals(days),
    shown && row(plot("Players", day => day.players), plot("Minutes", day => day.minutes), plot("Rewards in ETH", day => Number(day.share) / 1e18)),
    shown && explanation(shown),
    card("By day", table(["Day", "Players", "~Minutes", "~Rank", "Reward", "Status"], [...days].reverse().map(day => [
      link(`game/${game.id}/${day.epoch}`, epochOf(day.epoch).date), count(day.players ?? 0), count(day.minutes ?? 0), `${day.rank || ""}`,
      eth(day.share), badge(day.status ?? "unpaid")])))];
}

/** @param {string} number */
async function epochPage(number) {
  if (!epochOf(Number(number))) return heading("No such day", `Epoch ${number} has no plan and no settlement.`);
  /** @type {EpochDetail} */
  const epoch = await load(`epoch-${Number(number)}`);
  const { ledger, minutes_by_hour: hours } = epoch;
  const clock = (/** @type {number} */ hour) => new Date((index.genesis + hour * 3600) * 1000).toISOString().slice(11, 16);
  const claims = [...epoch.claims].sort((a, b) => Number(BigInt(b.weight) - BigInt(a.weight)));
  return [...heading(epoch.date, `Epoch ${epoch.epoch} `, badge(epoch.status)),
    epoch.differs_from_plan && make("p", { class: "notice" }, "This day was settled with other figures than were planned. These are the chain's."),
    row(tile("Pot", eth(epoch.amount), epoch.dust && `${epoch.dust} wei of it is dust from rounding`), tile("Games paid", count(epoch.games)),
      epoch.players ? tile("Players", count(epoch.players)) : undefined),
    row(hours && epoch.players ? chart("Minutes played by hour, UTC", hours.map((minutes, hour) => [clock(hour), minutes])) : undefined,
      ledger && card("Ledger", table(["Vault", "Before", "After"], Object.keys(ledger.before).map(key => [key, eth(ledger.before[key]), eth(ledger.after[key])])))),
    card("Shares", table(["Game", "~Weight", "Of the pot", "Reward", "~Status"], claims.map(claim => [
      link(`game/${claim.game_id}/${epoch.epoch}`, titleOf(claim.game_id)), count(claim.weight), percent(claim.weight, epoch.total_weight), eth(claim.share), badge(claim.status)])))];
}

/** @param {string} query */
function searchPage(query) {
  const games = index.vault.games.filter(game => game.title.toLowerCase().includes(query.toLowerCase()));
  if (games.length === 0) return heading("Nothing found", `No title has “${query}” in it. An address is 0x and 40 hex digits.`);
  return [...heading("Games", `With “${query}” in the title.`), card("Matches", table(["Game", "Id"], games.map(game => [gameLink(game.id), `${game.id}`])))];
}

/** @type {Record<string, (...parts: string[]) => Child[] | Promise<Child[]>>} */
const routes = { creator: creatorPage, game: gamePage, epoch: epochPage, search: searchPage };
const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

async function showRoute() {
  const route = location.hash;
  /** @type {Child[]} */
  let content;
  try {
    index = await load("index");
    const [name, ...parts] = route.split("/").slice(1).map(decodeURIComponent);
    content = [index.vault.paused && make("p", { class: "notice" }, "The vault is paused, so claims must wait."),
      ...await (Object.hasOwn(routes, name) && parts.length ? routes[name](...parts) : homePage())];
    const { contract, chain_id: chain, block, timestamp } = index.vault;
    byId("source").replaceChildren(`Contract ${contract} on chain ${chain}, as of block ${count(block)}, ${new Date(timestamp * 1000).toUTCString()}. `,
      index.claims_known ? "" : "Claims may have been made that this page does not know of. ", make("a", { href: "data/index.json" }, "Data as JSON"));
  } catch (error) {
    content = heading("This page cannot be shown", `${error}`);
  }
  if (route !== location.hash) return;
  byId("page").replaceChildren(make("div", {}, ...content));
  document.title = `${document.querySelector("h1")?.textContent} · Builder rewards`;
  if (route) byId("page").focus({ preventScroll: true });
  scrollTo(0, 0);
}

byId("lookup").addEventListener("submit", event => {
  event.preventDefault();
  const query = /** @type {HTMLInputElement} */ (byId("query")).value.trim();
  const page = /^0x[0-9a-f]{40}$/i.test(query) ? "creator" : /^\d+$/.test(query) ? "game" : "search";
  location.hash = `#/${page}/${encodeURIComponent(query)}`;
});
addEventListener("hashchange", showRoute);
showRoute();
