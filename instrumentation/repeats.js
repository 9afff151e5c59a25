// Keeps a long series of small entries as those that are new and repeats of earlier ones, as LZ77
// does. It runs inside the editor's work time, so a repeat costs a few comparisons and no memory.

const WINDOW = 2 ** 13;
const NUMBERS = 5;
const WORDS = 2 * NUMBERS;

export class Repeats {
  #numbers = new Float64Array(WINDOW * NUMBERS);
  /** The same memory, in which -0 differs from 0 and NaN equals NaN. */
  #words = new Int32Array(this.#numbers.buffer);
  #labels = new Array(WINDOW).fill(null);
  #lastWithHash = new Float64Array(2 * WINDOW).fill(-Infinity);
  #count = 0;
  #slot = 0;
  #distance = 0;
  #length = 0;
  #tokens = [];

  add(a, b, c, d, e, label) {
    const slot = this.#slot;
    const at = slot * NUMBERS;
    const numbers = this.#numbers;
    numbers[at] = a;
    numbers[at + 1] = b;
    numbers[at + 2] = c;
    numbers[at + 3] = d;
    numbers[at + 4] = e;
    this.#labels[slot] = label;
    if (this.#distance && this.#equals(slot, this.#distance)) this.#length += 1;
    else if (!this.#findRepeat(slot)) this.#tokens.push([a, b, c, d, e, label]);
    this.#count += 1;
    this.#slot = (slot + 1) & (WINDOW - 1);
  }

  #equals(slot, distance) {
    const other = (slot - distance) & (WINDOW - 1);
    const words = this.#words;
    let differences = 0;
    for (let word = 0; word < WORDS; word += 1) {
      differences |= words[slot * WORDS + word] ^ words[other * WORDS + word];
    }
    return differences === 0 && this.#labels[slot] === this.#labels[other];
  }

  #findRepeat(slot) {
    this.#endRepeat();
    let hash = 0;
    for (let word = 0; word < WORDS; word += 1) {
      hash = Math.imul(hash ^ this.#words[slot * WORDS + word], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    hash &= 2 * WINDOW - 1;
    const distance = this.#count - this.#lastWithHash[hash];
    this.#lastWithHash[hash] = this.#count;
    const found = distance < WINDOW && this.#equals(slot, distance | 0);
    this.#distance = found ? distance | 0 : 0;
    this.#length = found ? 1 : 0;
    return found;
  }

  #endRepeat() {
    if (this.#length) this.#tokens.push([this.#distance, this.#length]);
    this.#length = 0;
  }

  /** Since the last call: each entry's numbers and label, or a repeat's distance and length. */
  take() {
    this.#endRepeat();
    const tokens = this.#tokens;
    this.#tokens = [];
    return tokens;
  }
}
