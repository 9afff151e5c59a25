// Input records, which are sent now or on a schedule, and the devices that take them.
/* global STEP_MS */
/* exported Inputs */

const NAMED_KEY = /^(?:Arrow)?(Left|Right|Up|Down)$|^(left|right|up|down) arrow$/;

/** Scratch's name for a key of Scratch or of the browser. Any other stays as it is. */
function scratchKey(key) {
  const [, browsers, scratchs] = NAMED_KEY.exec(key) ?? [];
  if (browsers ?? scratchs) return `${(browsers ?? scratchs).toLowerCase()} arrow`;
  return { " ": "space", Enter: "enter" }[key] ?? key;
}

class Input {
  /** It has been sent, and waits to be undone. */
  isHeld = false;
  /** The steps of earlier runs that count towards `offset`. */
  carried = 0;

  constructor(pending, offset, data, name) {
    Object.assign(this, { offset, data: { ...data }, name, isActive: () => pending.has(this) });
  }
}

class Inputs {
  #pending = new Set();
  #keys = new Set();
  #isAnswered = false;

  constructor(targets) {
    Object.assign(this, { targets, host: targets.host });
  }

  get mouse() {
    return this.host.status().mouse;
  }

  isKeyDown(key) {
    return this.host.is_key_down(scratchKey(key) ?? String(key));
  }

  postKey({ key, isDown }) {
    const name = String(scratchKey(key));
    if (!key || !/^(.|space|enter|(left|right|up|down) arrow)$/s.test(name)) return;
    this.#keys.add(name);
    this.host.key(name, Boolean(isDown));
  }

  /** The VM takes the stage's left and top edges, like NaN, for a coordinate that is missing. */
  postMouse(x, y, isDown) {
    const known = (at, edge) => (Number.isNaN(at) ? edge : Math.max(-1e9, Math.min(1e9, at)));
    this.host.mouse(known(x, -240), known(y, 180), isDown === undefined ? null : Boolean(isDown));
  }

  answer(text) {
    this.host.answer(String(text));
    this.#isAnswered = this.host.status().asking;
  }

  /** Whisker misses a question that had to wait for its turn. */
  get isAsked() {
    const { asking } = this.host.status();
    this.#isAnswered &&= asking;
    return asking && !this.#isAnswered;
  }

  #send(data, isDown, volume) {
    const offset = (place, by) => Number(place + (by || 0));
    if (data.device === "keyboard") {
      this.postKey({ key: data.key, isDown });
    } else if (data.device === "mouse") {
      const { x, y } = data.sprite || { ...this.mouse, ...data };
      this.postMouse(offset(x, data.xOffset), offset(y, data.yOffset), isDown);
    } else if (data.device === "text") {
      this.answer(data.answer);
    } else if (data.device === "drag") {
      const target = this.targets.runtime.getSpriteTargetByName(data.sprite);
      target.setXY(offset(data.x, data.xOffset), offset(data.y, data.yOffset));
    } else if (data.device === "microphone") {
      this.host.set_loudness(volume > 0 ? Number(volume) : -1);
    } else {
      throw new Error(`there is no input device ${data.device}`);
    }
  }

  /** Returns whether the input is over. A toggle is worked out again when it is undone. */
  #perform(input, runSteps) {
    const { data } = input;
    const start = input.offset - input.carried;
    if (!(runSteps >= start)) return false;
    let { isDown, steps } = data;
    if (isDown === "toggle") {
      isDown = !(data.device === "mouse" ? this.mouse.isDown : this.isKeyDown(data.key));
    }
    if (steps === undefined && data.duration !== undefined) steps = data.duration / STEP_MS;
    if (steps < 1) steps = 1;
    if (!input.isHeld) {
      this.#send(data, isDown, data.volume);
      if (!steps || data.device === "drag") return true;
      input.isHeld = true;
    }
    if (!(runSteps >= steps + input.offset - input.carried)) return false;
    this.#send(data, !isDown, -1);
    return true;
  }

  add(offset, data, name) {
    return this.reAdd(offset, new Input(this.#pending, offset, data, name));
  }

  reAdd(offset, input) {
    this.#pending.add(Object.assign(input, { offset }));
    return input;
  }

  /** `runSteps` is how far the run is that is under way, or 0. */
  now(runSteps, given, name) {
    const input = given instanceof Input ? given : new Input(this.#pending, runSteps, given, name);
    if (this.#perform(input, runSteps)) this.remove(input);
    else this.#pending.add(input);
    return input;
  }

  remove(input) {
    Object.assign(input, { offset: 0, carried: 0, isHeld: false });
    return this.#pending.delete(input);
  }

  clear() {
    this.#pending.forEach((input) => this.remove(input));
  }

  /** Before each step. */
  sendDue(runSteps) {
    if (!this.#pending.size) return;
    for (const input of [...this.#pending]) if (this.#perform(input, runSteps)) this.remove(input);
  }

  /** After each run. */
  carry(runSteps) {
    for (const input of this.#pending) input.carried += runSteps;
  }

  resetKeyboard() {
    for (const key of this.#keys) this.host.key(key, false);
  }

  resetMouse() {
    this.postMouse(0, 0, false);
  }
}
