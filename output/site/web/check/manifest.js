// Takes the stated facts from manifest.json, each within its bounds. All else in it is recomputed.
const { checksummed } = require("./encoding.js");
const { expect } = require("./mismatch.js");

const ID_MOST = 2 ** 32 - 1, MINUTES_MOST = 1000000;

/** @param {unknown} value @param {string} name */
function whole(value, name, most = Number.MAX_SAFE_INTEGER, least = 0) {
  expect(typeof value === "number" && Number.isInteger(value) && value >= least && value <= most, `manifest.json has no valid ${name}`);
  return value;
}

/** @param {unknown} value @param {string} name */
function wei(value, name) {
  expect(typeof value === "string" && /^\d{1,78}$/.test(value) && BigInt(value) < 2n ** 256n, `manifest.json has no valid ${name}`);
  return `${BigInt(value)}`;
}

/** @param {unknown} value */
function address(value) {
  expect(typeof value === "string" && /^0x[0-9a-fA-F]{40}$/.test(value), "manifest.json has a malformed address");
  return checksummed(value);
}

/** @param {unknown} values @param {string} name @param {number} most */
function rising(values, name, most) {
  expect(Array.isArray(values), `manifest.json has no valid ${name}`);
  return values.map((value, at) => whole(value, name, most, at ? values[at - 1] + 1 : 0));
}

/** @param {any} given */
function readRule(given) {
  const size = (/** @type {string} */ name) => given[name] === null ? null : whole(given[name], name);
  const isFair = given.share_minutes === true || given.newcomer_bps < 10000;
  const rule = {
    version: isFair ? 2 : 1,
    min_minutes: whole(given.min_minutes, "min_minutes", MINUTES_MOST),
    cap_minutes: whole(given.cap_minutes, "cap_minutes", MINUTES_MOST),
    bonus_minutes: whole(given.bonus_minutes, "bonus_minutes", MINUTES_MOST),
    budget_minutes: whole(given.budget_minutes, "budget_minutes", MINUTES_MOST),
    min_players: whole(given.min_players, "min_players", ID_MOST),
    max_games: whole(given.max_games, "max_games", 200, 1),
    max_share_bps: whole(given.max_share_bps, "max_share_bps", 10000, 1),
    pay_hidden: given.pay_hidden === true,
    count_self_play: given.count_self_play === true,
    excluded_games: rising(given.excluded_games, "excluded_games", ID_MOST),
    excluded_players: whole(given.excluded_players, "excluded_players"),
    eligible_players: size("eligible_players"),
    ...isFair && { share_minutes: given.share_minutes === true, newcomer_bps: whole(given.newcomer_bps, "newcomer_bps", 10000),
      proven_days: whole(given.proven_days, "proven_days", 28), proven_players: size("proven_players") },
  };
  expect(rule.newcomer_bps === 10000 || rule.proven_days !== 0 || rule.proven_players !== null, "its rule limits newcomers, and lets nobody be proven");
  return rule;
}

/** @param {any} given */
function readVault(given) {
  expect(Array.isArray(given.games), "manifest.json has no registry");
  rising(given.games.map((/** @type {any} */ game) => game?.id), "game id", ID_MOST);
  /** @type {{id: number, creator: string, title: string, hidden: boolean}[]} */
  const games = given.games.map((/** @type {any} */ game) => {
    expect(typeof game.title === "string" && !/[\0\p{Surrogate}]/u.test(game.title), "manifest.json has a malformed title");
    return { id: game.id, creator: address(game.creator), title: game.title, hidden: game.hidden === true };
  });
  return { chain_id: whole(given.chain_id, "chain_id"), contract: address(given.contract), block: whole(given.block, "block"),
    timestamp: whole(given.timestamp, "timestamp", 99999999999), balance: wei(given.balance, "balance"), reserved: wei(given.reserved, "reserved"),
    paused: given.paused === true, settled_epochs: rising(given.settled_epochs, "settled_epochs", ID_MOST - 1), games };
}

/** @param {string} text */
function readManifest(text) {
  let given;
  try {
    given = JSON.parse(text);
  } catch {
    expect(false, "manifest.json is not JSON");
  }
  expect([1, 2].includes(given?.format), "its format version is not 1 or 2, the ones that this check knows");
  const ownScores = given.scores === "weights", payout = given.payout ?? {};
  return {
    epoch: whole(given.epoch, "epoch", ID_MOST),
    genesis: whole(given.genesis, "genesis", 2 ** 40),
    ownScores,
    amount: wei(given.amount, "amount"),
    rule: readRule(given.rule ?? {}),
    historyEpochs: whole(given.newcomers?.history_epochs ?? 0, "history_epochs", 28),
    payout: { keep: wei(payout.keep, "payout"), bps: whole(payout.bps, "payout", 10000), max: payout.max === null ? null : wei(payout.max, "payout") },
    promised: wei(given.ledger?.before?.promised, "ledger"),
    players: ownScores ? 0 : whole(given.players, "players"),
    minutesByHour: Array.from({ length: 24 }, (_, hour) => ownScores ? 0 : whole(given.minutes_by_hour?.[hour], "minutes_by_hour")),
    vault: readVault(given.vault ?? {}),
    /** @type {Record<string, unknown>} */
    hashes: given.files ?? {},
  };
}

/** @typedef {ReturnType<typeof readManifest>} Manifest */
/** @typedef {ReturnType<typeof readRule>} Rule */

module.exports = { readManifest };
