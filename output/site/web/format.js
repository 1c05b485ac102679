// Figures and dates as text.

const DAY_SECONDS = 86400;

/** @param {string | number | bigint} value */
function count(value) {
  return BigInt(value).toLocaleString("en-US");
}

/** @param {string | number | bigint} value @param {string} noun */
function counted(value, noun) {
  return `${count(value)} ${noun}${BigInt(value) === 1n ? "" : "s"}`;
}

/** Cut down to six decimals, and never rounded up. @param {string | bigint} amount */
function ethText(amount) {
  const wei = BigInt(amount), size = wei < 0n ? -wei : wei;
  const digits = (size % 10n ** 18n).toString().padStart(18, "0").slice(0, 6);
  return size > 0n && size < 10n ** 12n ? `${count(wei)} wei` : `${wei < 0n ? "-" : ""}${count(size / 10n ** 18n)}.${digits} ETH`;
}

/** @param {string | number} part @param {string | number} whole */
function percent(part, whole) {
  return `${(Number(BigInt(part) * 10000n / BigInt(whole)) / 100).toFixed(2)}%`;
}

/** @param {number} seconds */
function timeText(seconds) {
  return `${new Date(seconds * 1000).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** @param {Index} index @param {number} epoch */
function dateOf(index, epoch) {
  return timeText(index.genesis + epoch * DAY_SECONDS).slice(0, 10);
}

/** From its number, or the date on which it starts; NaN for anything else. @param {Index} index @param {string} text */
function epochOf(index, text) {
  if (/^\d{1,7}$/.test(text)) return Number(text);
  const [, year, month, day] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(text) ?? [];
  const date = `${year}-${month?.padStart(2, "0")}-${day?.padStart(2, "0")}`;
  const epoch = Math.ceil((Date.parse(date) / 1000 - index.genesis) / DAY_SECONDS);
  return epoch >= 0 && dateOf(index, epoch) === date ? epoch : NaN;
}

/** For comparing titles: no case, no accents, and plain quotes and dashes. @param {string} text */
function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’ʼ`]/g, "'").replace(/[“”]/g, '"').replace(/\p{Pd}/gu, "-")
    .replace(/\s+/g, " ").trim().toLowerCase();
}

module.exports = { count, counted, ethText, percent, timeText, dateOf, epochOf, folded };
