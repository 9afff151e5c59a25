// Input records: sent now, on a schedule, or at random.
/* exported STEP_MS, Inputs, RandomInputs */

const STEP_MS = 1000 / 30;
const ARROWS = /^(?:arrow)?(left|right|up|down)(?: arrow)?$/;

function scratchKey(key) {
  const name = String(key).toLowerCase().replace(ARROWS, "$1 arrow");
  return name === " " ? "space" : name;
}

class Inputs {
  keys = new Set();
  mouse = { x: 0, y: 0, isDown: false };
  #pending = new Set();

  constructor(host, cast) {
    Object.assign(this, { host, cast });
  }

  #send(data, isDown) {
    const { host, mouse, keys } = this;
    if (data.device === "keyboard") {
      const key = scratchKey(data.key);
      const down = isDown === "toggle" ? !keys.has(key) : Boolean(isDown);
      keys[down ? "add" : "delete"](key);
      // The editor ignores every other key with a long name.
      if (/^(.|space|enter|\w+ arrow)$/.test(key)) host.key(key, down);
      return down;
    }
    if (data.device === "mouse") {
      const place = data.sprite ?? { x: data.x ?? mouse.x, y: data.y ?? mouse.y };
      mouse.x = Number(place.x) + (data.xOffset ?? 0);
      mouse.y = Number(place.y) + (data.yOffset ?? 0);
      const down = isDown === "toggle" ? !mouse.isDown : isDown;
      mouse.isDown = Boolean(down ?? mouse.isDown);
      host.mouse(mouse.x, mouse.y, mouse.isDown);
      return down;
    }
    if (data.device === "text") {
      if (host.status().asking) host.answer(String(data.answer ?? data.text));
    } else if (data.device === "drag") {
      this.cast.named(data.sprite)?.setXY(data.x, data.y);
    } else {
      throw new Error(`ThrottleCheck has no ${data.device} input`);
    }
  }

  #perform(input) {
    const { data } = input;
    if (input.undoes) {
      this.#pending.delete(input);
      if (data.device === "keyboard" || data.device === "mouse") this.#send(data, !input.wasDown);
      return;
    }
    input.wasDown = this.#send(data, data.isDown);
    const lifetime = data.steps ?? data.duration / STEP_MS;
    if (Number.isNaN(lifetime)) this.#pending.delete(input);
    else Object.assign(input, { undoes: true, wait: Math.max(1, Math.ceil(lifetime)) });
  }

  add(offset, data, name = null) {
    const input = { data, name, isActive: () => this.#pending.has(input) };
    return this.reAdd(offset, input);
  }

  reAdd(offset, input) {
    this.#pending.add(Object.assign(input, { wait: offset, undoes: false }));
    return input;
  }

  now(data, name) {
    const input = this.add(0, data, name);
    this.#perform(input);
    return input;
  }

  remove(input) {
    this.#pending.delete(input);
  }

  clear() {
    this.#pending.clear();
  }

  /** Before each step. */
  sendDue() {
    if (!this.#pending.size) return;
    for (const input of [...this.#pending]) {
      if (input.wait <= 0) this.#perform(input);
      input.wait -= 1;
    }
  }

  isKeyDown(key) {
    return key === "any" ? this.keys.size > 0 : this.keys.has(scratchKey(key));
  }

  resetKeyboard() {
    for (const key of this.keys) this.#send({ device: "keyboard", key }, false);
  }

  resetMouse() {
    this.#send({ device: "mouse", x: 0, y: 0 }, false);
  }
}

class RandomInputs {
  interval = 100;
  choices = [];
  #sinceLast = 0;

  constructor(inputs, random) {
    Object.assign(this, { inputs, random });
  }

  #between([low, high]) {
    return low + Math.floor(this.random() * (high - low + 1));
  }

  #settled({ length = [1, 3], chars = "0123456789abcdefghijklmnopqrstuvwxyz", ...data }) {
    const settle = (value) => (Array.isArray(value) ? this.#between(value) : value);
    for (const [name, value] of Object.entries(data)) data[name] = settle(value);
    if (data.isDown === "random") data.isDown = this.random() < 0.5;
    if (data.device === "text") {
      const letter = () => chars[this.#between([0, chars.length - 1])];
      data.answer ??= Array.from({ length: settle(length) }, letter).join("");
    }
    return data;
  }

  /** Before each step. */
  sendDue() {
    this.#sinceLast += STEP_MS;
    if (this.#sinceLast < this.interval || !this.choices.length) return;
    const free = this.choices.filter((choice) => !choice.sent?.isActive());
    if (!free.length) return;
    this.#sinceLast = 0;
    const weight = ({ data }) => data.weight ?? 1;
    let draw = this.random() * free.reduce((sum, choice) => sum + weight(choice), 0);
    const choice = free.find((each) => (draw -= weight(each)) < 0);
    if (choice) choice.sent = this.inputs.now(this.#settled(choice.data));
  }
}
