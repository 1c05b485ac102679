const { checkCard } = require("../checker.js");
const { heading, row, tile, card, table, chart, eth, badge, make, notice, text, list, copyable } = require("../dom.js");
const { count, epochOf, percent, timeText } = require("../format.js");
const { rpcArgument, transactionLink } = require("../network.js");
const { gameLink, ruleCard } = require("../rewards.js");
const { loadDay } = require("../views.js");

/** @type {Record<string, string>} */
const LEDGER_WORDS = {
  balance: "Balance: all the ETH in the vault",
  reserved: "Reserved: settled, and waiting to be claimed",
  unallocated: "Unallocated: the balance less what is reserved",
  promised: "Promised: planned for other days, not yet settled",
  free: "Free: what is left for new days",
};

/** @param {Index} index @param {Day} day */
function settlement(index, day) {
  if (["planned", "sent"].includes(day.status)) return text("This day is not settled on chain yet, so its figures may still change.");
  return text(day.settled_at ? `Settled at ${timeText(day.settled_at)}` : "Settled", ...day.transaction ? [", in transaction ", transactionLink(index, day.transaction), "."]
    : [", by a transaction that the operator's store did not send, so its hash is not known here."], day.sweep_date && ` What is not claimed can be swept from ${day.sweep_date}.`);
}

/** @param {Index} index @param {Day} day */
function filesCard(index, { bundle, epoch }) {
  if (!bundle) return card("The bundle", text("This site has no bundle for this day. Ask the operator for it."));
  const names = Object.keys(bundle.sizes), base = new URL(bundle.folder, location.href).href.replaceAll("'", "%27");
  return card("The bundle", text("These files hold all that the day was worked out from. None of them names a player."),
    list(names.map(name => make("span", {}, make("a", { href: `${bundle.folder}/${name}`, download: name }, name), ` (${count(bundle.sizes[name])} bytes)`))),
    text("To check them in a terminal, install playshare and run these two commands."),
    copyable("1. Download", `curl --fail --create-dirs --output 'epoch-${epoch}/#1' '${base}/{${names}}'`),
    copyable("2. Verify, and compare with the chain", `playshare verify epoch-${epoch} --set chain.id=${index.vault.chain_id} --set chain.rpc=${rpcArgument(index)}`));
}

/** @param {Index} index @param {Day} day */
function gameCards(index, day) {
  const paid = day.lines.filter(line => line[2]).sort((a, b) => Number(BigInt(b[1]) - BigInt(a[1]))), unpaid = day.lines.filter(line => !line[2]);
  return [card("Shares", table(["Game", "Weight", "Of the pot", "Reward", "Status"], paid.map(([game, weight, status]) => [gameLink(index, game, day.epoch),
    count(weight), percent(weight, day.total_weight), eth(BigInt(day.amount) * BigInt(weight) / BigInt(day.total_weight)), badge(`${status}`)]))),
  unpaid.length > 0 && card("Played, and not paid", table(["Game", "Why"], unpaid.map(([game, , , , why]) => [gameLink(index, game, day.epoch), make("span", { class: "words" }, day.labels?.[`${why}`])])))];
}

/** @param {Index} index @param {string} name */
module.exports = async (index, name) => {
  const epoch = epochOf(index, name);
  if (!index.epochs.some(day => day.epoch === epoch)) return heading("No such day", `There is no plan and no settlement for “${name}”.`);
  const day = await loadDay(index, epoch), { ledger, minutes_by_hour: hours } = day;
  const clock = (/** @type {number} */ hour) => timeText(index.genesis + hour * 3600).slice(11, 16);
  return [...heading(day.date, `Epoch ${day.epoch} `, badge(day.status)),
    day.differs_from_plan && notice("This day was settled with other figures than were planned. These are the chain's."), settlement(index, day),
    row(tile("Pot", eth(day.amount), day.dust && `${day.dust} wei of it is dust from rounding`), tile("Games with a share", count(day.games)),
      tile("Players", day.players === undefined ? "unknown" : count(day.players))),
    checkCard(index, day), ...gameCards(index, day), ruleCard(day),
    hours && day.players !== undefined && chart("Minutes played by hour, UTC", hours.map((minutes, hour) => [clock(hour), BigInt(minutes)]), count),
    ledger && card("The vault before and after this day", table(["Part", "Before", "After"], Object.keys(ledger.before).map(key => [LEDGER_WORDS[key], eth(ledger.before[key]), eth(ledger.after[key])]))),
    filesCard(index, day)];
};
