const { heading, row, tile, card, table, eth, badge } = require("../dom.js");
const { count } = require("../format.js");
const { dayLink } = require("../rewards.js");

/** @param {Index} index */
module.exports = index => [
  ...heading("Every day, the vault pays for play", "Paste your address above to see what your games are owed, and why."),
  row(tile("In the vault", eth(index.ledger.balance)), tile("Reserved for builders", eth(index.ledger.reserved), "settled, and not yet claimed"),
    tile("Games", count(index.vault.games.length))),
  card("Days", table(["Day", "Epoch", "Players", "Games", "Pot", "Status"], [...index.epochs].reverse().map(day =>
    [dayLink(index, day.epoch), `${day.epoch}`, day.players === undefined ? "unknown" : count(day.players), count(day.games), eth(day.amount), badge(day.status)]))),
];
