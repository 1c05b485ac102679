// The "Check this day" card: gets a bundle's files, has check/ recompute them, and compares with this page and the chain.
const { make, text, list, card, button } = require("./dom.js");
const { counted, ethText } = require("./format.js");
const { load } = require("./views.js");
const { wallets, switchChain, readNumber, plainWords } = require("./wallet.js");
const { checkBundle, NAMES } = require("./check/bundle.js");
const { Mismatch, expect } = require("./check/mismatch.js");

const READS_AT_ONCE = 10;

/** @typedef {import("./check/bundle.js").Files} Files */
/** @typedef {import("./check/bundle.js").Result} Result */
/** @typedef {import("./check/bundle.js").Progress} Progress */

/** @param {Day} day @param {NonNullable<Day["bundle"]>} bundle @param {Progress} progress @returns {Promise<Files>} */
async function getFiles(day, bundle, progress) {
  if (location.protocol === "file:") {
    if (!bundle.view) throw new Error(`A page on disk cannot read this bundle by itself. Choose the files of ${bundle.folder} below.`);
    /** @type {Record<string, string>} */
    const texts = await load(`bundle-${day.epoch}`, bundle.view);
    return Object.fromEntries(Object.entries(texts).map(([name, content]) => [name, new TextEncoder().encode(content)]));
  }
  /** @type {Files} */
  const files = {};
  for (const [done, name] of Object.keys(bundle.sizes).entries()) {
    await progress(`Loading ${name}`, done / NAMES.length);
    const answer = await fetch(`${bundle.folder}/${name}?v=${Date.now()}`, { cache: "no-store" });
    if (!answer.ok) throw new Error(`${name} could not be loaded: the host answered ${answer.status}.`);
    files[name] = new Uint8Array(await answer.arrayBuffer());
  }
  return files;
}

/** @param {Index} index @param {Day} day @param {Result} result */
function compareWithPage(index, day, { plan, manifest }) {
  const shown = day.lines.filter(line => line[2]).map(([game, weight]) => `${game}:${weight}`);
  expect(manifest.epoch === day.epoch && manifest.vault.chain_id === index.vault.chain_id && manifest.vault.contract === index.vault.contract,
    "the bundle is for another day, chain or contract than this page");
  expect(manifest.amount === day.amount && `${plan.totalWeight}` === day.total_weight && `${shown}` === `${plan.paid.map(game => `${game.id}:${game.weight}`)}`,
    "the bundle's figures are not the ones on this page");
}

/** Says what it found. @param {Provider} provider @param {Index} index @param {Result} result @param {Progress} progress */
async function compareWithChain(provider, index, { plan, manifest }, progress) {
  await progress("Asking your wallet for the chain", 0);
  await provider.request({ method: "eth_requestAccounts" });
  await switchChain(provider, index);
  const found = [];
  for (let at = 0; at < plan.paid.length; at += READS_AT_ONCE) {
    await progress("Reading the chain", at / plan.paid.length);
    found.push(...await Promise.all(plan.paid.slice(at, at + READS_AT_ONCE).map(async game => ({ game,
      weight: await readNumber(provider, index, "weightOf(uint256,uint256)", manifest.epoch, game.id),
      pending: await readNumber(provider, index, "pending(uint256,uint256)", manifest.epoch, game.id) }))));
  }
  if (found.every(each => each.weight === 0n)) return undefined;
  for (const { game, weight, pending } of found)
    expect(weight === game.weight && (pending === 0n || pending === game.share), `the chain has other figures for game ${game.id}`);
  return { pending: found.some(each => each.pending > 0n) };
}

/** @param {Index} index @param {Day} day @param {Result} result @param {Progress} progress */
async function addChainFindings(index, day, result, progress) {
  const [wallet] = wallets();
  if (!wallet) return result.unproved.push("That this is what is on chain. With a wallet in this browser, the check compares that too.");
  try {
    const chain = await compareWithChain(wallet.provider, index, result, progress);
    expect(chain || !day.settled_at, "this page says that the day is settled, but the chain has none of its weights");
    if (!chain) return result.unproved.push("That this will be sent: the chain has none of its weights yet.");
    result.proved.push(`The chain has these weights${chain.pending ? ", and what is pending there equals these shares" : ""}.`);
    if (!chain.pending) result.unproved.push("The amount on chain, since no share is pending any more. verify compares it, given the contract's ABI.");
  } catch (error) {
    if (error instanceof Mismatch) throw error;
    result.unproved.push(`That this is what is on chain. ${plainWords(error)}`);
  }
}

/** @param {Index} index @param {Day} day */
function checkCard(index, day) {
  const outcome = make("div", { role: "status", class: "outcome" });
  /** @type {Progress} */
  const progress = (step, part) => {
    outcome.replaceChildren(text(`${step}…`), make("progress", { value: `${part}`, "aria-label": step }));
    return new Promise(resolve => setTimeout(resolve));
  };

  /** @param {() => Promise<Files>} files */
  async function check(files) {
    try {
      const result = await checkBundle(await files(), progress);
      compareWithPage(index, day, result);
      await addChainFindings(index, day, result, progress);
      outcome.replaceChildren(make("p", { class: "notice good" }, `This day checks out: ${ethText(day.amount)} to ${counted(result.plan.paid.length, "game")}.`),
        make("h3", {}, "Proved"), list(result.proved), make("h3", {}, "This cannot prove"), list(result.unproved));
    } catch (error) {
      outcome.replaceChildren(make("p", { class: "notice bad" },
        error instanceof Mismatch ? `This day does NOT check out: ${error.message}.` : `The check could not be run. ${error instanceof Error ? error.message : error}`));
    }
  }

  const picker = /** @type {HTMLInputElement} */ (make("input", { type: "file", multiple: "" }));
  picker.addEventListener("change", () => check(async () => Object.fromEntries(await Promise.all(
    [...picker.files ?? []].map(async file => [file.name, new Uint8Array(await file.arrayBuffer())])))));
  const { bundle } = day;
  return card("Check it in your browser", text("This recomputes the hashes, weights, shares and calldata from the bundle, with code that shares nothing with the program that made them."),
    bundle && button("Check this day", () => check(() => getFiles(day, bundle, progress))), outcome,
    make("label", {}, "Or choose all the files of a copy of the bundle: ", picker));
}

module.exports = { checkCard };
