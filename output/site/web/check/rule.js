// The rule, written from docs/rule.md.
const { sum } = require("./encoding.js");
const { expect } = require("./mismatch.js");

/** @typedef {import("./manifest.js").Manifest} Manifest */
/** @typedef {import("./manifest.js").Rule} Rule */
/** A game's sums after step 4. @typedef {{id: number, players: number, minutes: number, counted: number, newcomers: number, points: bigint, newcomerPoints: bigint}} Tally */

const least = (/** @type {bigint} */ a, /** @type {bigint} */ b) => a < b ? a : b;
/** @param {number} id @returns {Tally} */
const emptyTally = id => ({ id, players: 0, minutes: 0, counted: 0, newcomers: 0, points: 0n, newcomerPoints: 0n });

/** Step 1, as far as it goes by the game. @param {Manifest} manifest */
function gameReasons({ rule, vault }) {
  const excluded = new Set(rule.excluded_games);
  const reasons = new Map(vault.games.map(game => [game.id, game.hidden && !rule.pay_hidden ? "hidden" : excluded.has(game.id) ? "excluded_game" : ""]));
  return (/** @type {number} */ id) => reasons.get(id) ?? "unregistered";
}

/** Steps 3 and 4, from the shared points of one player's counted pairs. @param {Rule} rule @param {number[]} shared */
function pointsOfPlayer(rule, shared) {
  const credits = shared.map(points => BigInt(Math.min(points, 1000 * rule.cap_minutes) + 1000 * rule.bonus_minutes));
  const total = sum(credits), budget = BigInt(1000 * rule.budget_minutes);
  return budget === 0n || total <= budget ? credits : credits.map(credit => credit * budget / total);
}

/** Step 4b. @param {Manifest} manifest @param {Tally[]} tallies */
function limitNewcomers({ rule, historyEpochs }, tallies) {
  const fresh = sum(tallies.map(game => game.newcomerPoints)), proven = sum(tallies.map(game => game.points)) - fresh;
  const bps = BigInt(rule.newcomer_bps ?? 10000);
  const step = bps === 10000n ? "unlimited" : rule.proven_players === null && historyEpochs < 7 ? "too_little_history" : proven === 0n ? "nobody_proven" : "limited";
  const allowed = step === "limited" ? least(fresh, proven * bps / (10000n - bps)) : fresh;
  const removed = tallies.map(game => fresh > allowed ? game.newcomerPoints - game.newcomerPoints * allowed / fresh : 0n);
  return { step, proven, fresh, allowed, removed };
}

/** Step 7: the highest cap that keeps every game within its share, or the lowest score if none does. @param {Rule} rule @param {bigint[]} scores Best first. */
function findCap(rule, scores) {
  let low = scores[scores.length - 1], high = scores[0];
  while (low < high) {
    const middle = (low + high + 1n) / 2n;
    if (middle * 10000n <= BigInt(rule.max_share_bps) * sum(scores.map(score => least(score, middle)))) low = middle;
    else high = middle - 1n;
  }
  return low;
}

/** Steps 4b to 7, and the shares. @param {Manifest} manifest @param {Tally[]} tallies By rising id. */
function makePlan(manifest, tallies) {
  const { rule, ownScores } = manifest, amount = BigInt(manifest.amount), reasonOf = gameReasons(manifest), newcomers = limitNewcomers(manifest, tallies);
  const games = tallies.map((tally, at) => {
    const score = tally.points - newcomers.removed[at];
    const leftOut = reasonOf(tally.id) || (score === 0n ? "no_score" : !ownScores && tally.counted < rule.min_players ? "too_few_players" : "");
    expect(!ownScores || leftOut !== "unregistered", `the scores name game ${tally.id}, which is not in the registry`);
    return { ...tally, score, leftOut, rank: 0, weight: 0n, share: 0n };
  });
  const ranked = games.filter(game => !game.leftOut).sort((a, b) => Number(b.score - a.score) || a.id - b.id);
  expect(ranked.length > 0, "its rule leaves no game");
  ranked.forEach((game, at) => Object.assign(game, { rank: at + 1, leftOut: at < rule.max_games ? "" : "below_cut" }));
  const cap = findCap(rule, ranked.slice(0, rule.max_games).map(game => game.score)), paid = games.filter(game => !game.leftOut);
  for (const game of paid) game.weight = least(game.score, cap);
  const totalWeight = sum(paid.map(game => game.weight));
  expect(totalWeight < 2n ** 256n && amount * cap < 2n ** 256n, "its weights would overflow in the contract");
  for (const game of paid) game.share = amount * game.weight / totalWeight;
  return { games, paid, totalWeight, dust: amount - sum(paid.map(game => game.share)), newcomers };
}

/** @typedef {ReturnType<typeof makePlan>} Plan */

module.exports = { emptyTally, gameReasons, pointsOfPlayer, makePlan };
