const { claimCard } = require("../claim.js");
const { heading, card, table, eth, badge, make, notice } = require("../dom.js");
const { count, counted } = require("../format.js");
const { gameLink, dayLink, total, totals } = require("../rewards.js");
const { loadRewards } = require("../views.js");

const isDoubtful = (/** @type {Reward} */ { payees }) => payees !== undefined && payees[0] !== payees[1];

/** @param {Index} index @param {string} address */
module.exports = async (index, address) => {
  const isOwn = (/** @type {string} */ creator) => creator.toLowerCase() === address.toLowerCase();
  const present = index.vault.games.filter(game => isOwn(game.creator)).map(game => game.id);
  const former = Object.entries(index.former_games).flatMap(([creator, games]) => isOwn(creator) ? Object.keys(games).map(Number) : []);
  const games = [...new Set([...present, ...former])];
  if (games.length === 0) return heading("No games for this address", `${address} is not the creator of any game.`);
  // A share that was claimed or swept stays with whoever was the creator then.
  const rewards = (await Promise.all(games.map(game => loadRewards(index, game)))).flat()
    .filter(reward => reward.payees ? reward.payees.some(isOwn) : present.includes(reward.game)).sort((a, b) => b.epoch - a.epoch);
  const certain = rewards.filter(reward => !isDoubtful(reward)), doubtful = rewards.filter(isDoubtful);
  return [...heading("Your rewards", address), claimCard(index, rewards), totals(certain),
    doubtful.length > 0 && notice(`For ${counted(doubtful.length, "share")}, it is not known who the creator was at the time of the claim or sweep. ` +
      "They are marked below, and left out of the totals."),
    card("Games", table(["Game", "Days paid", "Earned"], games.map(game => {
      const own = certain.filter(reward => reward.game === game && ["claimable", "claimed"].includes(reward.status));
      return [make("span", {}, gameLink(index, game), !present.includes(game) && " (transferred)"), count(own.length), eth(total(own, "claimable", "claimed"))];
    }))),
    card("History", table(["Day", "Game", "Reward", "Status"], rewards.map(reward => [dayLink(index, reward.epoch), gameLink(index, reward.game, reward.epoch),
      eth(reward.share), make("span", {}, badge(reward.status), isDoubtful(reward) && " creator unknown")])))];
};
