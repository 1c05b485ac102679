const { claimCard } = require("../claim.js");
const { heading, row, card, table, chart, eth, badge, link, make, notice, text } = require("../dom.js");
const { count, counted, dateOf, epochOf, ethText, percent } = require("../format.js");
const { titleOf, dayLink, totals, ruleCard } = require("../rewards.js");
const { loadRewards, loadDay } = require("../views.js");

const CHARTED_DAYS = 90;

/** @param {Index} index @param {Day} day @param {Reward} reward */
function explanation(index, day, reward) {
  const line = day.lines.find(([game]) => game === reward.game);
  if (!line) return notice("This day has just changed. Open the page again in a moment.");
  const [, weight, , packed, leftOut, shortBy] = line, labels = day.labels ?? {}, keys = Object.entries(day.steps);
  const steps = packed.split(",").filter(Boolean).map(each => {
    const [place, points, players] = each.split(" "), [key, [, step]] = keys.find(([, [own]]) => own === Number(place)) ?? keys[0];
    return [`${step ? `${step}. ` : ""}${labels[key]}${players === "0" ? "" : ` (${counted(players, "player")})`}`, count(points)];
  });
  const result = leftOut ? `Not paid. ${labels[leftOut]}.${shortBy ? ` It was ${counted(shortBy, "point")} short of the cut.` : ""}`
    : `${reward.rank ? `Rank ${reward.rank}, with ` : ""}${percent(weight, day.total_weight)} of the pot: ${count(day.amount)} wei × ${count(weight)} ÷ ` +
      `${count(day.total_weight)}, rounded down, is ${count(BigInt(day.amount) * BigInt(weight) / BigInt(day.total_weight))} wei.`;
  return card(`How ${day.date} was worked out`, !day.rule && text("Only the chain's figures are known for this day, and not the play behind them."),
    table(["Step", "Points"], [...steps, [make("strong", {}, "Weight"), make("strong", {}, count(weight))]]),
    text(result), text("All games, the files and the check: ", dayLink(index, day.epoch)));
}

/** @param {Index} index @param {Reward[]} rewards */
function charts(index, rewards) {
  const days = index.epochs.slice(-CHARTED_DAYS).map(day => ({ day, own: rewards.find(reward => reward.epoch === day.epoch) }));
  const ofPlay = (/** @type {string} */ title, /** @type {"players" | "minutes"} */ field) =>
    chart(title, days.filter(({ day }) => day.players !== undefined).map(({ day, own }) => [day.date, BigInt(own?.[field] ?? 0)]), count);
  return row(ofPlay("Players", "players"), ofPlay("Minutes", "minutes"), chart("Rewards", days.map(({ day, own }) => [day.date, own?.share ?? 0n]), ethText));
}

/** Why the day that is explained is not the one that the visitor expects. @param {Index} index @param {number} wanted @param {string} [chosen] */
function absence(index, wanted, chosen) {
  if (!index.epochs.some(day => day.epoch === wanted)) return chosen === undefined ? undefined : notice(`There is no plan and no settlement for “${chosen}”.`);
  return notice(`This game had no play and no share on ${dateOf(index, wanted)}${chosen === undefined ? ", the latest day" : ""}.`);
}

/** @param {Index} index @param {string} id @param {string} [chosen] */
module.exports = async (index, id, chosen) => {
  const game = index.vault.games.find(each => `${each.id}` === id);
  if (!game) return heading("No such game", `The registry has no game ${id}.`);
  const rewards = await loadRewards(index, game.id);
  const wanted = chosen === undefined ? index.epochs.at(-1)?.epoch ?? NaN : epochOf(index, chosen);
  const found = rewards.find(reward => reward.epoch === wanted), shown = found ?? (chosen === undefined ? rewards.at(-1) : undefined);
  const day = shown && await loadDay(index, shown.epoch);
  const known = (/** @type {number | null} */ value) => value === null ? "unknown" : count(value);
  return [...heading(titleOf(index, game.id), `Game ${game.id}${game.hidden ? ", hidden" : ""}, by `, link(`creator/${game.creator}`, game.creator)),
    claimCard(index, rewards), totals(rewards), rewards.length > 0 && charts(index, rewards),
    make("div", chosen === undefined ? {} : { id: "chosen", tabindex: "-1" }, !found && absence(index, wanted, chosen),
      day && explanation(index, day, shown), day && ruleCard(day)),
    card("By day", table(["Day", "Players", "Minutes", "Rank", "Reward", "Status"], [...rewards].reverse().map(reward => [
      link(`game/${game.id}/${reward.epoch}`, dateOf(index, reward.epoch)), known(reward.players), known(reward.minutes), `${reward.rank || "none"}`,
      eth(reward.share), badge(reward.status)])))];
};
