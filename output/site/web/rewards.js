// Parts that several pages share: games' names, totals, and the rule in words.
const { row, tile, eth, link, list, card, text } = require("./dom.js");
const { count, counted, dateOf, folded, percent } = require("./format.js");
const { sum } = require("./check/encoding.js");

/** @type {WeakMap<Index, Map<number, string>>} */
const titles = new WeakMap();

/** Games that share a title get their ids behind it. @param {Index} index @param {number} id */
function titleOf(index, id) {
  if (!titles.has(index)) {
    const uses = new Map(), { games } = index.vault;
    for (const game of games) uses.set(folded(game.title), (uses.get(folded(game.title)) ?? 0) + 1);
    titles.set(index, new Map(games.map(game => [game.id, game.title.trim() && game.title.trim() + (uses.get(folded(game.title)) > 1 ? ` (game ${game.id})` : "")])));
  }
  return titles.get(index)?.get(id) || `Game ${id}`;
}

/** @param {Index} index @param {number} id @param {number} [epoch] */
function gameLink(index, id, epoch) {
  return link(`game/${id}${epoch === undefined ? "" : `/${epoch}`}`, titleOf(index, id));
}

const dayLink = (/** @type {Index} */ index, /** @type {number} */ epoch) => link(`epoch/${epoch}`, dateOf(index, epoch));

/** @param {Reward[]} rewards @param {string[]} statuses */
function total(rewards, ...statuses) {
  return sum(rewards.filter(reward => statuses.includes(reward.status)).map(reward => reward.share));
}

/** @param {Reward[]} rewards */
function totals(rewards) {
  const lost = total(rewards, "swept");
  return row(tile("Claimed", eth(total(rewards, "claimed")), "paid out so far"), tile("Planned", eth(total(rewards, "planned")), "not on chain yet, and may change"),
    lost > 0n && tile("Lost", eth(lost), "not claimed in 90 days, and swept"));
}

/** @param {Day} day */
function ruleCard({ rule, own_scores: ownScores, newcomers }) {
  if (!rule) return undefined;
  const bps = rule.newcomer_bps ?? 10000;
  const proofs = [rule.proven_days && `played on ${counted(rule.proven_days, "day")} of the 28 before`, typeof rule.proven_players === "number" && `are on a list of ${count(rule.proven_players)}`];
  const ofPlay = [
    `Play does not count in games that are ${rule.pay_hidden ? "" : "hidden, "}unregistered or excluded (${rule.excluded_games.join(", ") || "none is"}), or by ${counted(rule.excluded_players, "excluded player")}` +
      `${rule.count_self_play ? "" : ", or by a game's own creator"}.${rule.eligible_players === null ? "" : ` Only ${counted(rule.eligible_players, "listed player")} can count.`}`,
    `A player counts in a game from ${counted(rule.min_minutes, "minute")} on. Each minute is 1,000 points${rule.share_minutes ? ", shared among the games played in it" : ""}.`,
    `The cap is ${counted(rule.cap_minutes, "minute")} for one player in one game${rule.bonus_minutes ? `, and each player adds a bonus of ${counted(rule.bonus_minutes, "minute")}` : ""}.`,
    rule.budget_minutes > 0 && `A player's budget is ${counted(rule.budget_minutes, "minute")} for all games together.`,
    bps < 10000 && `Players are proven if they ${proofs.filter(Boolean).join(", or ")}. All others together get at most ${percent(bps, 10000)} of the points.` +
      (newcomers?.step === "limited" ? "" : " That limit was left out on this day, since it could not be told who was new."),
    `A game needs ${counted(rule.min_players, "player")}.`];
  return card("The rule on this day", ownScores && text("The scores came from the platform's own formula, and not from minutes played."),
    list([...ownScores ? [] : ofPlay, `The cut: the best ${counted(rule.max_games, "game")} are paid, by their weights.`,
      rule.max_share_bps < 10000 && `No game gets more than ${percent(rule.max_share_bps, 10000)} of the pot, where there are enough games for that.`]));
}

module.exports = { titleOf, gameLink, dayLink, total, totals, ruleCard };
