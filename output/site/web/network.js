// The chain as a visitor needs it: its name, a public node, and an explorer.
const { make } = require("./dom.js");

/** @type {Record<number, {name: string, rpc: string, explorer: string} | undefined>} */
const KNOWN = {
  4663: { name: "Robinhood Chain", rpc: "https://rpc.mainnet.chain.robinhood.com", explorer: "https://robinhoodchain.blockscout.com" },
  46630: { name: "Robinhood Chain Testnet", rpc: "https://rpc.testnet.chain.robinhood.com", explorer: "https://explorer.testnet.chain.robinhood.com" },
};

/** @param {Index} index */
function networkOf(index) {
  const id = index.vault.chain_id;
  return { id, name: KNOWN[id]?.name ?? `Chain ${id}`, rpc: index.rpc || KNOWN[id]?.rpc, explorer: index.explorer || KNOWN[id]?.explorer };
}

/** The node's URL as one word for a shell. @param {Index} index */
function rpcArgument(index) {
  const { rpc, id } = networkOf(index);
  if (!rpc) return `"\${ETH_RPC_URL:?set it to a node of chain ${id}}"`;
  return /^[\w:/.-]+$/.test(rpc) ? rpc : `'${rpc.replaceAll("'", "'\\''")}'`;
}

/** @param {Index} index @param {string} hash */
function transactionLink(index, hash) {
  const { explorer } = networkOf(index);
  return explorer ? make("a", { href: `${explorer.replace(/\/$/, "")}/tx/${hash}`, rel: "noreferrer" }, hash) : hash;
}

module.exports = { networkOf, rpcArgument, transactionLink };
