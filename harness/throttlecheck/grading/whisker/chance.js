// Whisker's two random streams. Generated suites assert what these gave.
/* exported Chance */

/** The VM draws this many numbers for the id of a clone, and of each saying. */
const DRAWS_FOR_AN_ID = 20;

/** The bytes of RC4 under `key`, but for the first 256. */
function keystream(key) {
  const box = Array.from({ length: 256 }, (_, index) => index);
  let [i, j] = [0, 0];
  for (let at = 0; at < 256; at += 1) {
    const held = box[at];
    j = (j + held + key.charCodeAt(at % key.length)) & 255;
    box[at] = box[j];
    box[j] = held;
  }
  j = 0;
  function next() {
    const first = box[(i = (i + 1) & 255)];
    const second = box[(j = (j + first) & 255)];
    box[i] = second;
    box[j] = first;
    return box[(first + second) & 255];
  }
  for (let dropped = 0; dropped < 256; dropped += 1) next();
  return next;
}

/** Reads bytes as the digits of a fraction until a double is full, and cuts off the rest. */
function fraction(nextByte) {
  let [whole, scale] = [0, 1];
  while (whole < 2 ** 44) {
    whole = whole * 256 + nextByte();
    scale *= 256;
  }
  const spareBits = 32 - Math.clz32(whole / 2 ** 45);
  const last = (nextByte() >> spareBits) << spareBits;
  return (whole * 256 + last) / (scale * 256);
}

function seedNumber(seed) {
  if (typeof seed === "number") return seed;
  const whole = Number.parseInt(seed, 10);
  if (!Number.isNaN(whole)) return whole;
  return [...String(seed)].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
}

class Chance {
  #key;
  #nextByte;
  #owed;
  #drawn;
  #inputState;

  constructor(seed) {
    this.restart(seed);
  }

  restart(seed) {
    this.#inputState = seedNumber(seed);
    [this.#key, this.#nextByte, this.#owed] = [`${this.#inputState}\0`, null, 0];
    this.#drawn = 0;
  }

  /** `Math.random`, which the project and the test share. */
  draw() {
    const nextByte = (this.#nextByte ??= keystream(this.#key));
    for (; this.#owed > 0; this.#owed -= 1) fraction(nextByte);
    this.#drawn += 1;
    return fraction(nextByte);
  }

  /**
   * An id, after `skipped` others, as its place in the stream. Its numbers are only noted as owed,
   * since many projects speak in every step and never draw.
   */
  nextId(skipped = 0) {
    this.#owed += DRAWS_FOR_AN_ID * (skipped + 1);
    this.#drawn += DRAWS_FOR_AN_ID * (skipped + 1);
    return `${this.#key}${this.#drawn}`;
  }

  /** For random inputs. It leaves out `high`. */
  between(low, high) {
    this.#inputState = (this.#inputState * 9301 + 49297) % 233280;
    return (low || 0) + (this.#inputState / 233280) * ((high || 0) - (low || 0));
  }
}
