// Recounts audit.csv. Who a player is, and when they played, is not in it: only what those could have been is checked.
const { Mismatch, expect } = require("./mismatch.js");
const { emptyTally, gameReasons, pointsOfPlayer } = require("./rule.js");

/** @typedef {import("./manifest.js").Manifest} Manifest */
/** @typedef {{game: number, minutes: number, reason: string, shared: number, proven: number}} Pair */

/** In the order in which they sort. */
const REASONS = ["", "unregistered", "hidden", "excluded_game", "excluded_player", "not_eligible", "self_play", "too_short"];
const CLASSIC_ROW = /^([1-9]\d*),(0|[1-9]\d*),([1-9]\d*),([a-z_]*)$/, FAIR_ROW = /^([1-9]\d*),(0|[1-9]\d*),([1-9]\d*),([a-z_]*),(0|[1-9]\d*),([01])$/;
const LINES_AT_ONCE = 50000;

/** @param {Pair[]} a @param {Pair[]} b */
function comparePlayers(a, b) {
  for (let i = 0; i < a.length && i < b.length; i++) {
    const order = a[i].game - b[i].game || a[i].minutes - b[i].minutes || REASONS.indexOf(a[i].reason) - REASONS.indexOf(b[i].reason) ||
      a[i].shared - b[i].shared || a[i].proven - b[i].proven;
    if (order) return order;
  }
  return a.length - b.length;
}

class Recount {
  /** @type {Map<number, import("./rule.js").Tally>} */
  tallies = new Map();
  /** @type {Pair[]} */
  previous = [];
  players = 0;
  listed = { excluded_player: 0, not_eligible: 0, eligible: 0, proven: 0 };
  selfPlayers = new Set();

  /** @param {Manifest} manifest */
  constructor(manifest) {
    this.rule = manifest.rule;
    this.reasonOf = gameReasons(manifest);
    this.creators = new Map(manifest.vault.games.map(game => [game.id, game.creator]));
  }

  /** Steps 1 and 2. @param {Pair[]} pairs */
  checkReasons(pairs) {
    const { rule, listed } = this;
    /** @type {"excluded_player" | "not_eligible" | "eligible" | undefined} */
    let standing;
    let wallet;
    for (const { game, minutes, reason } of pairs) {
      const byList = reason === "excluded_player" || (reason === "not_eligible" && rule.eligible_players !== null) ? reason : undefined;
      const due = this.reasonOf(game) || byList || (reason === "self_play" && !rule.count_self_play ? reason : minutes < rule.min_minutes ? "too_short" : "");
      expect(reason === due, "a reason does not agree with the rule and the registry");
      if (this.reasonOf(game)) continue;
      expect((standing ??= byList ?? "eligible") === (byList ?? "eligible"), "a list drops a player in one game but not in another");
      if (reason === "self_play") expect((wallet ??= this.creators.get(game)) === this.creators.get(game), "one player is taken for two creators");
    }
    expect(!wallet || !this.selfPlayers.has(wallet), "two players are taken for one creator");
    this.selfPlayers.add(wallet);
    if (standing) listed[standing]++;
    expect(listed.excluded_player <= rule.excluded_players && listed.eligible <= (rule.eligible_players ?? Infinity), "more players are on a list than it has");
  }

  /** Steps 3 and 4a. @param {Pair[]} pairs @param {Pair[]} counted */
  checkSharing(pairs, counted) {
    const { rule } = this, holders = rule.share_minutes ? Math.max(counted.length, 1) : 1;
    let total = 0, longest = 0;
    for (const { minutes, reason, shared, proven } of pairs) {
      const own = reason ? 0 : minutes;
      expect(proven === pairs[0].proven, "a player is proven in one game but not in another");
      expect(shared <= 1000 * own && shared >= own * Math.floor(1000 / holders), "shared points do not agree with the minutes");
      total += shared;
      longest = Math.max(longest, own);
    }
    // Each of k games loses less than a point of a minute to rounding.
    expect(!rule.share_minutes || (total <= 1440000 && total >= longest * (1001 - holders)), "a player's shared points are not those of one day");
    this.listed.proven += pairs[0].proven;
    expect(rule.proven_days !== 0 || this.listed.proven <= (rule.proven_players ?? 0), "more players are proven than the list has");
  }

  /** @param {Pair[]} pairs */
  addPlayer(pairs) {
    const counted = pairs.filter(pair => !pair.reason);
    expect(comparePlayers(this.previous, pairs) <= 0, "the players are out of order");
    this.checkReasons(pairs);
    this.checkSharing(pairs, counted);
    const points = pointsOfPlayer(this.rule, counted.map(pair => pair.shared));
    let at = 0;
    for (const { game, minutes, reason, proven } of pairs) {
      const tally = this.tallies.get(game) ?? emptyTally(game);
      this.tallies.set(game, tally);
      tally.players++;
      tally.minutes += minutes;
      if (reason) continue;
      tally.counted++;
      tally.newcomers += 1 - proven;
      if (!proven) tally.newcomerPoints += points[at];
      tally.points += points[at++];
    }
    this.previous = pairs;
    this.players++;
  }

  /** The last unregistered game that has a line counts for all higher ones too. @param {number} unregisteredLines */
  finish(unregisteredLines) {
    const all = [...this.tallies.values()].sort((a, b) => a.id - b.id), strangers = all.filter(game => this.reasonOf(game.id) === "unregistered");
    const surplus = new Set(strangers.slice(unregisteredLines));
    for (const { players, minutes } of surplus) {
      strangers[unregisteredLines - 1].players += players;
      strangers[unregisteredLines - 1].minutes += minutes;
    }
    return { tallies: all.filter(game => !surplus.has(game)), players: this.players };
  }
}

/** @param {string} text @param {Manifest} manifest @param {number} unregisteredLines @param {(part: number) => unknown} progress */
async function recountAudit(text, manifest, unregisteredLines, progress) {
  const isFair = manifest.rule.version === 2, header = `player_no,game_id,minutes,dropped${isFair ? ",shared,proven" : ""}\n`, recount = new Recount(manifest);
  /** @type {Pair[]} */
  let pairs = [];
  let line = 1;
  try {
    expect(text.startsWith(header) && text.endsWith("\n"), "its header or its end is wrong");
    for (let at = header.length, end; at < text.length; at = end + 1) {
      if (++line % LINES_AT_ONCE === 0) await progress(at / text.length);
      end = text.indexOf("\n", at);
      const cells = (isFair ? FAIR_ROW : CLASSIC_ROW).exec(text.slice(at, end));
      expect(cells, "it is malformed");
      const player = Number(cells[1]), game = Number(cells[2]), minutes = Number(cells[3]), reason = cells[4];
      if (pairs.length && player !== recount.players + 1) {
        recount.addPlayer(pairs);
        pairs = [];
      }
      expect(player === recount.players + 1 && game < 2 ** 32 && game > (pairs.at(-1)?.game ?? -1) && minutes <= 1440, "it is out of order or out of range");
      pairs.push({ game, minutes, reason, shared: isFair ? Number(cells[5]) : reason ? 0 : 1000 * minutes, proven: isFair ? Number(cells[6]) : 1 });
    }
    if (pairs.length) recount.addPlayer(pairs);
  } catch (error) {
    throw error instanceof Mismatch ? new Mismatch(`audit.csv, near line ${line}: ${error.message}`) : error;
  }
  return recount.finish(unregisteredLines);
}

module.exports = { recountAudit };
