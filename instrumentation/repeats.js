// Keeps a long series of small entries as those that are new and repeats of earlier ones, as LZ77
// does. It runs inside the editor's work time, so a repeat costs a few comparisons and no memory.

const WINDOW = 2 ** 13;
const NUMBERS = 5;
const WORDS = 2 * NUMBERS;

/** Fractions pass through here, since as arguments they would each be put on the heap. */
export const next = new Float64Array(NUMBERS - 1);

export class Repeats {
  #numbers = new Float64Array(WINDOW * NUMBERS);
  /** The same memory, to hash. */
  #words = new Int32Array(this.#numbers.buffer);
  #labels = new Array(WINDOW).fill(null);
  #lastWithHash = new Float64Array(2 * WINDOW).fill(-Infinity);
  #count = 0;
  #slot = 0;
  #distance = 0;
  #length = 0;
  #tokens = [];

  /** `head` is a whole number. The other four are those in `next`. */
  add(head, label) {
    const slot = this.#slot;
    const at = slot * NUMBERS;
    const numbers = this.#numbers;
    numbers[at] = head;
    numbers[at + 1] = next[0];
    numbers[at + 2] = next[1];
    numbers[at + 3] = next[2];
    numbers[at + 4] = next[3];
    this.#labels[slot] = label;
    if (this.#distance && this.#equals(slot, this.#distance)) this.#length += 1;
    else if (!this.#findRepeat(slot)) {
      this.#tokens.push([head, next[0], next[1], next[2], next[3], label]);
    }
    this.#count += 1;
    this.#slot = (slot + 1) & (WINDOW - 1);
  }

  #equals(slot, distance) {
    const other = (slot - distance) & (WINDOW - 1);
    const numbers = this.#numbers;
    const at = other * NUMBERS;
    return (
      numbers[at] === numbers[slot * NUMBERS] &&
      Object.is(numbers[at + 1], next[0]) &&
      Object.is(numbers[at + 2], next[1]) &&
      Object.is(numbers[at + 3], next[2]) &&
      Object.is(numbers[at + 4], next[3]) &&
      this.#labels[slot] === this.#labels[other]
    );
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
