// What can be claimed, and the two ways to claim it.
const { make, text, notice, card, button, copyable, eth } = require("./dom.js");
const { count, counted, dateOf, ethText, timeText } = require("./format.js");
const { networkOf, rpcArgument, transactionLink } = require("./network.js");
const { withWallets, switchChain, readNumber, plainWords } = require("./wallet.js");
const { claimMany, sum } = require("./check/encoding.js");

const POLL_MS = 500, PATIENCE_MS = 180000, SHOWN_DAYS = 3;

/** @typedef {{epoch: number, games: number[], wei: bigint, deadline: number}} Claim */
/** @typedef {(...words: Child[]) => void} Say */

/** One for each day, the nearest to its deadline first. @param {Reward[]} rewards @returns {Claim[]} */
function claimsOf(rewards) {
  const open = rewards.filter(reward => reward.status === "claimable");
  return [...new Set(open.map(reward => reward.epoch))].map(epoch => {
    const own = open.filter(reward => reward.epoch === epoch);
    return { epoch, games: own.map(reward => reward.game).sort((a, b) => a - b), wei: sum(own.map(reward => reward.share)), deadline: own[0].deadline };
  }).sort((a, b) => (a.deadline || Infinity) - (b.deadline || Infinity) || a.epoch - b.epoch);
}

/** @param {Provider} provider @param {string} hash */
async function awaitReceipt(provider, hash) {
  for (const until = Date.now() + PATIENCE_MS; Date.now() < until; await new Promise(resolve => setTimeout(resolve, POLL_MS))) {
    // The transaction is out, so a node's hiccup must not read as a failure.
    const receipt = await provider.request({ method: "eth_getTransactionReceipt", params: [hash] }).catch(() => null);
    if (receipt?.blockNumber) return receipt;
  }
}

/** Says whether the share is now paid. @param {Provider} provider @param {Index} index @param {Claim} claim @param {Say} say */
async function send(provider, index, claim, say) {
  say("Waiting for your wallet…");
  const [from] = await provider.request({ method: "eth_requestAccounts" });
  await switchChain(provider, index);
  const owed = async () => sum(await Promise.all(claim.games.map(game => readNumber(provider, index, "pending(uint256,uint256)", claim.epoch, game))));
  const wei = await owed();
  if (wei === 0n) {
    say("Nothing is left to claim for this day. It has been claimed or swept since this page was made.");
    return true;
  }
  const call = { from, to: index.vault.contract, data: claimMany(claim.epoch, claim.games) };
  await provider.request({ method: "eth_call", params: [call, "latest"] });
  const hash = await provider.request({ method: "eth_sendTransaction", params: [{ ...call, chainId: `0x${index.vault.chain_id.toString(16)}` }] });
  say("Sent, and waiting to be mined: ", transactionLink(index, hash));
  const receipt = await awaitReceipt(provider, hash), paid = Number(receipt?.status) === 1;
  say(paid ? `Claimed. ${ethText(wei)} went to the creator, in `
    : receipt ? "The transaction reverted, so nothing was paid, and the share can still be claimed: "
      : "It is not mined yet. Look in your wallet before you send it again: ", transactionLink(index, hash));
  return paid;
}

/** @param {Index} index @param {Claim} claim @param {boolean} open */
function byHand(index, claim, open) {
  const { id, name } = networkOf(index), to = index.vault.contract, data = claimMany(claim.epoch, claim.games);
  return make("details", open ? { open: "" } : {}, make("summary", {}, "Send it yourself"),
    copyable("Command, with Foundry's cast. It asks for the key of any account that has gas", `cast send --rpc-url ${rpcArgument(index)} --chain ${id} --interactive ${to} ${data}`),
    copyable("Network", `${name} (chain ${id})`), copyable("To", to), copyable("Data", data));
}

/** @param {Index} index @param {Claim} claim */
function deadlineText(index, claim) {
  if (!claim.deadline) return "Claim it within 90 days of its settlement.";
  return claim.deadline <= index.vault.timestamp ? `Its deadline passed at ${timeText(claim.deadline)}. Claim it now: it can be swept at any time.`
    : `Claim it before ${timeText(claim.deadline)}.`;
}

/** @param {Index} index @param {Reward[]} rewards */
function claimCard(index, rewards) {
  const claims = claimsOf(rewards), total = sum(claims.map(claim => claim.wei));
  if (claims.length === 0) return card("Ready to claim", text("There is nothing to claim at the moment."));
  const outcomes = claims.map(() => make("p", { role: "status", class: "outcome" }));
  const overall = make("p", { role: "status", class: "outcome" }), unpaid = new Set(claims.keys());

  /** @param {Provider} provider */
  async function claimAll(provider) {
    for (const at of unpaid) {
      /** @type {Say} */
      const say = (...words) => {
        outcomes[at].replaceChildren(make("span", {}, ...words));
        if (claims.length > 1) overall.textContent = `${dateOf(index, claims[at].epoch)}: ${outcomes[at].textContent}`;
      };
      if (!await send(provider, index, claims[at], say).catch(error => say(plainWords(error)))) return;
      unpaid.delete(at);
    }
    if (claims.length > 1) overall.textContent = `All ${claims.length} days are done. The figures here follow with the site's next update.`;
  }

  const days = claims.map((claim, at) => make("div", { class: "claim" },
    text(make("strong", {}, `${dateOf(index, claim.epoch)}: ${ethText(claim.wei)}. `), deadlineText(index, claim)), outcomes[at], byHand(index, claim, claims.length === 1)));
  return card("Ready to claim", make("strong", { class: "large" }, eth(total)),
    text(`${count(total)} wei. Anyone may claim, and the ETH always goes to the game's creator.`, claims.length > 1 && ` It takes one transaction for each of ${counted(claims.length, "day")}.`),
    withWallets(found => found.length ? found.map(wallet => button(`Claim with ${wallet.name}`, () => claimAll(wallet.provider)))
      : [notice("No wallet was found in this browser. Open the page in your wallet's own, or send the call yourself.")]), overall,
    ...days.slice(0, SHOWN_DAYS), days.length > SHOWN_DAYS && make("details", {}, make("summary", {}, counted(days.length - SHOWN_DAYS, "later day")), ...days.slice(SHOWN_DAYS)));
}

module.exports = { claimCard };
