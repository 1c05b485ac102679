// The visitor's wallets, found by EIP-6963 and asked by EIP-1193.
const { make } = require("./dom.js");
const { networkOf } = require("./network.js");
const { calldata } = require("./check/encoding.js");

const REFUSED = 4001, UNKNOWN_CHAIN = 4902, ALREADY_ASKING = -32002;

/** @type {Map<string, Wallet>} */
const announced = new Map();
/** @type {Set<() => boolean>} Each says whether it is still on the page. */
const listeners = new Set();

addEventListener("eip6963:announceProvider", event => {
  const { info, provider } = /** @type {CustomEvent} */ (event).detail;
  if (announced.has(info.uuid)) return;
  announced.set(info.uuid, { name: `${info.name}`, provider });
  for (const listener of listeners) if (!listener()) listeners.delete(listener);
});

/** @returns {Wallet[]} */
function wallets() {
  dispatchEvent(new Event("eip6963:requestProvider"));
  return announced.size || !window.ethereum ? [...announced.values()] : [{ name: "your wallet", provider: window.ethereum }];
}

/** Drawn again if a wallet turns up later. @param {(found: Wallet[]) => Child[]} draw */
function withWallets(draw) {
  const place = make("div", {}, make("div", { class: "actions" }, ...draw(wallets())));
  listeners.add(() => {
    place.replaceChildren(make("div", { class: "actions" }, ...draw([...announced.values()])));
    return place.isConnected;
  });
  return place;
}

/** Some wallets wrap the error that has the code. @param {any} error @returns {unknown} */
function codeOf(error) {
  return error?.data?.originalError?.code ?? error?.code;
}

/** @param {Provider} provider @param {Index} index */
async function switchChain(provider, index) {
  const { id, name, rpc, explorer } = networkOf(index), chainId = `0x${id.toString(16)}`;
  const isThere = async () => Number(await provider.request({ method: "eth_chainId" })) === id;
  const change = () => provider.request({ method: "wallet_switchEthereumChain", params: [{ chainId }] });
  if (await isThere()) return;
  await change().catch(async error => {
    if (codeOf(error) !== UNKNOWN_CHAIN || !rpc) throw error;
    await provider.request({ method: "wallet_addEthereumChain", params: [{ chainId, chainName: name, rpcUrls: [rpc],
      nativeCurrency: { name: "Ether", symbol: "ETH", decimals: 18 }, ...explorer && { blockExplorerUrls: [explorer] } }] });
    if (!await isThere()) await change();
  });
  if (!await isThere()) throw new Error(`It is not on ${name}. Switch to chain ${id} there, and try again.`);
}

/** @param {Provider} provider @param {Index} index @param {string} signature @param {number[]} words */
async function readNumber(provider, index, signature, ...words) {
  const answer = await provider.request({ method: "eth_call", params: [{ to: index.vault.contract, data: calldata(signature, words) }, "latest"] });
  if (!/^0x[0-9a-f]{64}$/i.test(answer)) throw new Error("Its node does not know the vault's contract.");
  return BigInt(answer);
}

/** @param {any} error */
function plainWords(error) {
  const message = `${error?.data?.message ?? error?.message ?? error}`;
  if (codeOf(error) === REFUSED) return "You declined in the wallet, so nothing was sent.";
  if (codeOf(error) === ALREADY_ASKING && /pending|already/i.test(message)) return "The wallet is already asking you something. Open it, answer, and try again.";
  if (/insufficient funds/i.test(message)) return "This account has too little ETH for the gas. Any other account may send the claim for you.";
  if (codeOf(error) === 3 || /revert|out of gas/i.test(message))
    return "The vault would refuse this, so nothing was sent. It may be paused, or the creator's address may not accept ETH.";
  return `The wallet could not do that. ${message}`;
}

module.exports = { wallets, withWallets, switchChain, readNumber, plainWords };
