// Loads the site's views. Each stands on its own, since a cache may mix those of two versions of the site.

/** @type {Map<string, unknown>} */
const received = new Map();
/** @type {Map<string, Promise<unknown>>} */
const requests = new Map();

window.receiveView = (name, view) => received.set(name, view);

/** @template T @param {string} name @param {string} version @returns {Promise<T>} */
function load(name, version) {
  const src = `view/${name}.js?v=${version}`;
  if (!requests.has(src)) {
    requests.set(src, new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src });
      script.onload = script.onerror = () => {
        script.remove();
        if (received.has(name)) return resolve(received.get(name));
        requests.delete(src);
        reject(new Error(`The file view/${name}.js could not be loaded.`));
      };
      received.delete(name);
      document.head.append(script);
    }));
  }
  return /** @type {Promise<T>} */ (requests.get(src));
}

/** Asks anew each time, so that an open tab follows the site. @returns {Promise<Index>} */
async function loadIndex() {
  return load("index", await load("version", `${Date.now()}`));
}

/** @param {Index} index @param {number} game @returns {Promise<Reward[]>} */
async function loadRewards(index, game) {
  /** @type {PackedReward[]} */
  const rows = index.game_versions[game] ? await load(`game-${game}`, index.game_versions[game]) : [];
  return rows.map(([epoch, share, status, players, minutes, rank, deadline, payees]) =>
    ({ game, epoch, share: BigInt(share), status: status ?? "unpaid", players, minutes, rank, deadline, payees }));
}

/** @param {Index} index @param {number} epoch @returns {Promise<Day>} */
function loadDay(index, epoch) {
  return load(`day-${epoch}`, index.day_versions[epoch] ?? `${Date.now()}`);
}

module.exports = { load, loadIndex, loadRewards, loadDay };
