// Keccak-256 as Ethereum has it, which no browser offers. Each lane of 64 bits is two words, the low one first.

const RATE_BYTES = 136;

// The constants come from their definitions in FIPS 202, sections 3.2.2, 3.2.3 and 3.2.5.
const ROTATION = new Uint8Array(25), TARGET = new Uint8Array(25), ROUND_CONSTANTS = new Int32Array(48);
for (let step = 0, x = 1, y = 0; step < 24; step++) {
  ROTATION[x + 5 * y] = (step + 1) * (step + 2) / 2 % 64;
  TARGET[x + 5 * y] = y + 5 * ((2 * x + 3 * y) % 5);
  [x, y] = [y, (2 * x + 3 * y) % 5];
}
for (let step = 0, register = 1; step < 24 * 7; step++) {
  const bit = 2 ** (step % 7) - 1;
  ROUND_CONSTANTS[2 * Math.floor(step / 7) + (bit >> 5)] |= (register & 1) << bit;
  register = register << 1 ^ (register >> 7) * 0x171;
}

const parity = new Int32Array(10), moved = new Int32Array(50);

/** @param {Int32Array} state */
function permute(state) {
  for (let round = 0; round < 48; round += 2) {
    for (let i = 0; i < 10; i++) parity[i] = state[i] ^ state[i + 10] ^ state[i + 20] ^ state[i + 30] ^ state[i + 40];
    for (let x = 0; x < 10; x += 2) {
      const left = (x + 8) % 10, right = (x + 2) % 10;
      const addLow = parity[left] ^ (parity[right] << 1 | parity[right + 1] >>> 31);
      const addHigh = parity[left + 1] ^ (parity[right + 1] << 1 | parity[right] >>> 31);
      for (let at = x; at < 50; at += 10) {
        const turn = ROTATION[at >> 1], to = 2 * TARGET[at >> 1] + (turn >> 5), low = state[at] ^ addLow, high = state[at + 1] ^ addHigh;
        moved[to] = low << turn | high >>> 1 >>> 31 - turn;
        moved[to ^ 1] = high << turn | low >>> 1 >>> 31 - turn;
      }
    }
    for (let y = 0; y < 50; y += 10)
      for (let x = 0; x < 10; x++) state[y + x] = moved[y + x] ^ ~moved[y + (x + 2) % 10] & moved[y + (x + 4) % 10];
    state[0] ^= ROUND_CONSTANTS[round];
    state[1] ^= ROUND_CONSTANTS[round + 1];
  }
}

class Keccak {
  state = new Int32Array(50);
  filled = 0;

  /** @param {Uint8Array} bytes */
  add(bytes) {
    const { state } = this;
    let at = this.filled;
    for (let i = 0; i < bytes.length; i++) {
      state[at >> 2] ^= bytes[i] << 8 * at;
      if (++at === RATE_BYTES) {
        permute(state);
        at = 0;
      }
    }
    this.filled = at;
    return this;
  }

  /** 0x and 64 hex digits. Nothing can be added afterwards. */
  finish() {
    const { state, filled } = this;
    state[filled >> 2] ^= 1 << 8 * filled;
    state[RATE_BYTES / 4 - 1] ^= 1 << 31;
    permute(state);
    return `0x${Array.from({ length: 32 }, (_, at) => (state[at >> 2] >>> 8 * at & 255).toString(16).padStart(2, "0")).join("")}`;
  }
}

module.exports = { Keccak };
