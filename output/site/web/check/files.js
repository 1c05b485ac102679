// Writes a bundle's files from a plan, as docs/formats.md describes them.
const { claimMany, settle, sum } = require("./encoding.js");

/** @typedef {import("./manifest.js").Manifest} Manifest */
/** @typedef {import("./rule.js").Plan} Plan */

/** @param {bigint} wei */
function ethText(wei) {
  return `${wei / 10n ** 18n}.${`${wei % 10n ** 18n}`.padStart(18, "0")}`.replace(/\.?0*$/, "");
}

/** A title that a spreadsheet would take for a formula gets an apostrophe. @param {string} title */
function cell(title) {
  const isFormula = /^([\t\r]|\p{White_Space}*[=+\-@])/u.test(title);
  const text = title.replace(/[^\t\r\n -~\u{80}-\u{10FFFF}]/gu, "\uFFFD").replaceAll('"', '""');
  return isFormula ? `"'${text}"` : /[,;\t"\r\n]/.test(title) ? `"${text}"` : text;
}

const csv = (/** @type {string} */ header, /** @type {unknown[][]} */ rows) => `${[header, ...rows.map(row => row.join(","))].join("\n")}\n`;

/** Amounts become strings, and escapes have capital hex digits. @param {unknown} value */
function json(value) {
  const text = JSON.stringify(value, (_, each) => typeof each === "bigint" ? `${each}` : each, 1);
  return `${text.replace(/\\(\\|u00..)/g, (escape, rest) => rest === "\\" ? escape : `\\u${rest.slice(1).toUpperCase()}`)}\n`;
}

/** @param {Manifest} manifest @param {bigint} settled */
function ledger({ vault, promised }, settled) {
  const reserved = BigInt(vault.reserved) + settled, unallocated = BigInt(vault.balance) - reserved;
  return { balance: vault.balance, reserved, unallocated, promised, free: unallocated - BigInt(promised) };
}

/** @param {Manifest} manifest @param {Plan} plan @param {number} players @param {Record<string, string>} files The hashes. */
function manifestFile(manifest, plan, players, files) {
  const { epoch, genesis, ownScores, amount, rule, payout, vault } = manifest, { step, proven, fresh, allowed, removed } = plan.newcomers;
  const newcomers = ownScores ? null : { step, history_epochs: manifest.historyEpochs, proven_points: proven, newcomer_points: fresh, allowed_points: allowed, removed_points: sum(removed) };
  return json({ format: rule.version, epoch, genesis, scores: ownScores ? "weights" : "telemetry", amount, total_weight: plan.totalWeight, dust: plan.dust, rule,
    ...rule.version === 2 && { newcomers }, payout, ledger: { before: ledger(manifest, 0n), after: ledger(manifest, BigInt(amount)) },
    players, minutes_by_hour: manifest.minutesByHour, vault, files });
}

/** @param {Manifest} manifest @param {Plan} plan @returns {Record<string, string>} */
function tables({ epoch, amount, rule, ownScores, vault }, plan) {
  const registry = new Map(vault.games.map(game => [game.id, game])), isFair = rule.version === 2;
  const claims = plan.paid.map(({ id, weight, share }) => ({ game_id: id, title: `${registry.get(id)?.title}`, creator: `${registry.get(id)?.creator}`, weight, share }));
  const creators = [...new Set(claims.map(claim => claim.creator))].sort((a, b) => Number(BigInt(a) - BigInt(b)));
  const ofPlay = (/** @type {unknown[]} */ ...cells) => ownScores ? cells.map(() => "") : cells;
  return {
    "settle.calldata": `${settle(epoch, plan.paid, BigInt(amount))}\n`,
    "claims.csv": csv("epoch,game_id,title,creator,weight,share_wei,share_eth",
      claims.map(claim => [epoch, claim.game_id, cell(claim.title), claim.creator, claim.weight, claim.share, ethText(claim.share)])),
    "claims.json": json({ epoch, amount, total_weight: plan.totalWeight, dust: plan.dust, claims }),
    "creators.csv": csv("epoch,creator,games,total_wei,total_eth,claim_many_calldata", creators.map(creator => {
      const own = claims.filter(claim => claim.creator === creator), games = own.map(claim => claim.game_id), total = sum(own.map(claim => claim.share));
      return [epoch, creator, games.join(" "), total, ethText(total), claimMany(epoch, games)];
    })),
    "games.csv": csv(`game_id,title,players,minutes,counted_players,score,rank,weight,left_out${isFair ? ",newcomers,newcomer_points,newcomer_points_removed" : ""}`,
      plan.games.map(game => [game.id, cell(registry.get(game.id)?.title ?? ""), ...ofPlay(game.players, game.minutes, game.counted), game.score, game.rank || "",
        game.weight, game.leftOut, ...isFair ? ofPlay(game.newcomers, game.newcomerPoints, game.points - game.score) : []])),
  };
}

module.exports = { tables, manifestFile, ledger };
