// Checks a bundle by making it again from its play, and comparing every byte. It runs in a browser and under Node.
const { recountAudit } = require("./audit.js");
const { tables, manifestFile, ledger } = require("./files.js");
const { Keccak } = require("./keccak.js");
const { readManifest } = require("./manifest.js");
const { Mismatch, expect } = require("./mismatch.js");
const { makePlan } = require("./rule.js");

/** @typedef {Record<string, Uint8Array | undefined>} Files */
/** @typedef {(step: string, part: number) => unknown} Progress */
/** @typedef {import("./manifest.js").Manifest} Manifest */
/** @typedef {{manifest: Manifest, plan: import("./rule.js").Plan, proved: string[], unproved: string[]}} Result */

const NAMES = ["settle.calldata", "claims.csv", "claims.json", "creators.csv", "games.csv", "audit.csv", "manifest.json"];
const BYTES_AT_ONCE = 1 << 20, UNREGISTERED_LINES = 10000;

/** @param {Files} files @param {string} name */
function textOf(files, name) {
  expect(files[name], `${name} is missing`);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(files[name]);
  } catch (error) {
    throw error instanceof TypeError ? new Mismatch(`${name} is not UTF-8`) : error;
  }
}

/** @param {Files} files @param {Manifest} manifest @param {Progress} progress */
async function checkHashes(files, manifest, progress) {
  /** @type {Record<string, string>} */
  const hashes = {};
  for (const name of NAMES.slice(0, -1)) {
    const bytes = files[name], hash = new Keccak();
    for (let at = 0; bytes && at < bytes.length; at += BYTES_AT_ONCE) {
      await progress(`Hashing ${name}`, at / bytes.length);
      hash.add(bytes.subarray(at, at + BYTES_AT_ONCE));
    }
    if (bytes) hashes[name] = hash.finish();
    expect(hashes[name] === manifest.hashes[name], `${name} is missing, or does not have the hash that the manifest gives`);
  }
  return hashes;
}

/** Without an audit, the sums in games.csv have to be taken as stated. @param {string} text @param {Manifest} manifest */
function statedTallies(text, { ownScores }) {
  const rows = text.replace(/"[^"]*"/g, "").split("\n").slice(1, -1).map(row => row.split(","));
  return rows.map((cells, at) => {
    const [id, players, minutes, counted, score, newcomers, newcomerPoints, removed] = [0, 2, 3, 4, 5, 9, 10, 11].map(column => {
      expect(/^\d{0,78}$/.test(cells[column] ?? ""), `games.csv has a malformed figure in row ${at + 1}`);
      return ownScores && column !== 0 && column !== 5 ? 0n : BigInt(cells[column] ?? 0);
    });
    expect(id < 2 ** 32 && (at === 0 || id > Number(rows[at - 1][0])) && players <= 2 ** 48 && minutes <= 2 ** 48 && counted <= players && newcomers <= counted &&
      newcomerPoints <= score + removed && newcomerPoints <= 2 ** 56 && removed <= 2 ** 56 && score + removed < 2n ** (ownScores ? 256n : 64n),
    `games.csv is out of order or out of range in row ${at + 1}`);
    return { id: Number(id), players: Number(players), minutes: Number(minutes), counted: Number(counted), newcomers: Number(newcomers), points: score + removed, newcomerPoints };
  });
}

/** What settle() and the operator's own limits ask of a plan. @param {Manifest} manifest */
function checkTerms(manifest) {
  const { epoch, vault, payout } = manifest, amount = BigInt(manifest.amount);
  expect(!vault.paused && !vault.settled_epochs.includes(epoch), "its vault is paused, or has already settled this epoch");
  expect(manifest.genesis + (epoch + 1) * 86400 <= vault.timestamp, "its epoch had not finished");
  expect(amount > 0n && ledger(manifest, amount).free >= 0n && amount <= BigInt(payout.max ?? amount), "its amount is 0, or above what was free or allowed");
}

/** @param {Manifest} manifest @param {boolean} audited */
function findings({ rule, ownScores }, audited) {
  return {
    proved: ["Every file has the hash that the manifest gives.",
      audited ? "The weights follow from audit.csv by the bundle's own rule." : "The weights follow from the scores in games.csv by the last two steps of the rule.",
      "The shares and the dust add up to the amount, and the calldata and every table say just that."],
    unproved: [audited ? "That audit.csv is the play that really happened, and that the right players were dropped by the lists or as creators."
      : "The scores themselves: the bundle has no audit.csv to recompute them from.",
    ...rule.version === 2 && !ownScores ? ["Who was proven, and how minutes were shared, beyond what their numbers allow."] : [],
    "The choice of rule and amount, and the vault's state and registry in the manifest."],
  };
}

/** Throws a Mismatch for a bundle that is wrong. @param {Files} files @param {Progress} progress @returns {Promise<Result>} */
async function checkBundle(files, progress) {
  const manifest = readManifest(textOf(files, "manifest.json"));
  const hashes = await checkHashes(files, manifest, progress), games = textOf(files, "games.csv"), audited = "audit.csv" in hashes;
  checkTerms(manifest);
  expect(!audited || !manifest.ownScores, "it has an audit.csv, although its scores do not come from play");
  // Version 1.0.0 gave a line to every unregistered game.
  const unregisteredLines = Math.max(UNREGISTERED_LINES, games.split(",,0,unregistered\n").length - 1);
  const { tallies, players } = audited ? await recountAudit(textOf(files, "audit.csv"), manifest, unregisteredLines, part => progress("Recounting the play", part))
    : { tallies: statedTallies(games, manifest), players: manifest.players };
  expect(tallies.reduce((total, game) => total + game.minutes, 0) === manifest.minutesByHour.reduce((total, minutes) => total + minutes),
    "the manifest's minutes by hour do not add up to the games' minutes");
  await progress("Working out weights, shares and calldata", 0.9);
  const plan = makePlan(manifest, tallies);
  for (const [name, remade] of Object.entries({ ...tables(manifest, plan), "manifest.json": manifestFile(manifest, plan, players, hashes) })) {
    const given = textOf(files, name), lines = given.split("\n");
    expect(given === remade, `${name} differs, on line ${1 + remade.split("\n").findIndex((line, at) => line !== lines[at]) || lines.length}, from what the bundle's own rule and play give`);
  }
  return { manifest, plan, ...findings(manifest, audited) };
}

module.exports = { NAMES, checkBundle };
