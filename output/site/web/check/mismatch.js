/** A bundle that is wrong, as opposed to a check that could not be run. */
class Mismatch extends Error {}

/** @param {unknown} condition @param {string} complaint @returns {asserts condition} */
function expect(condition, complaint) {
  if (!condition) throw new Mismatch(complaint);
}

module.exports = { Mismatch, expect };
