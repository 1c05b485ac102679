// Calldata, addresses and sums, as the contract has them.
const { Keccak } = require("./keccak.js");

const hashOf = (/** @type {string} */ text) => new Keccak().add(new TextEncoder().encode(text)).finish();
const sum = (/** @type {bigint[]} */ values) => values.reduce((total, value) => total + value, 0n);

/** @param {string} signature @param {(number | bigint)[]} words */
function calldata(signature, words) {
  return hashOf(signature).slice(0, 10) + words.map(word => word.toString(16).padStart(64, "0")).join("");
}

/** @param {number} epoch @param {number[]} games */
function claimMany(epoch, games) {
  return calldata("claimMany(uint256,uint256[])", [epoch, 64, games.length, ...games]);
}

/** @param {number} epoch @param {{id: number, weight: bigint}[]} games @param {bigint} amount */
function settle(epoch, games, amount) {
  const { length } = games;
  return calldata("settle(uint256,uint256[],uint256[],uint256)",
    [epoch, 128, 160 + 32 * length, amount, length, ...games.map(game => game.id), length, ...games.map(game => game.weight)]);
}

/** EIP-55. @param {string} address */
function checksummed(address) {
  const digits = address.slice(2).toLowerCase(), hash = hashOf(digits).slice(2);
  return `0x${[...digits].map((digit, at) => hash[at] >= "8" ? digit.toUpperCase() : digit).join("")}`;
}

module.exports = { sum, calldata, claimMany, settle, checksummed };
