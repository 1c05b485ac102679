const { heading, card, table, link } = require("../dom.js");
const { epochOf, folded } = require("../format.js");
const { gameLink, dayLink } = require("../rewards.js");

/** A number may be a title, an id or an epoch, so all are looked for. @param {Index} index @param {string} query */
function find(index, query) {
  const wanted = folded(query), epoch = epochOf(index, query.replace(/^epoch\s*/i, ""));
  const closeness = (/** @type {Game} */ game) =>
    [folded(game.title) === wanted, `${game.id}` === wanted.replace(/^(game ?)?#?/, ""), folded(game.title).includes(wanted)].indexOf(true);
  const games = index.vault.games.map(game => ({ game, place: closeness(game) })).filter(({ place }) => place >= 0).sort((a, b) => a.place - b.place);
  return { games: games.map(({ game }) => game), days: index.epochs.filter(day => day.epoch === epoch) };
}

/** The only thing that fits, or else the list. @param {Index} index @param {string} query */
function routeFor(index, query) {
  if (/^0x[0-9a-f]{40}$/i.test(query)) return `creator/${query}`;
  const { games, days } = find(index, query);
  if (games.length + days.length !== 1) return `search/${encodeURIComponent(query)}`;
  return games.length ? `game/${games[0].id}` : `epoch/${days[0].epoch}`;
}

/** @param {Index} index @param {string[]} parts */
function searchPage(index, ...parts) {
  const query = parts.join("/"), { games, days } = find(index, query);
  if (games.length + days.length === 0)
    return heading("Nothing found", `No game and no day fits “${query}”. An address is 0x and 40 hex digits, and a date is written as 2025-12-24.`);
  return [...heading("Search", `What fits “${query}”, the closest first.`),
    games.length > 0 && card("Games", table(["Game", "Id", "Creator"], games.map(game => [gameLink(index, game.id), `${game.id}`, link(`creator/${game.creator}`, game.creator)]))),
    days.length > 0 && card("Days", table(["Day", "Epoch"], days.map(day => [dayLink(index, day.epoch), `${day.epoch}`])))];
}

module.exports = { routeFor, searchPage };
