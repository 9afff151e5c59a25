// The live Sprite and Variable objects that a test holds.
/* exported Sprite */

const NUMBERS = "exists x y direction visible volume currentCostume layerOrder".split(" ");
const SENSES = [
  ...["isTouchingEdge", "isTouchingVerticalEdge", "isTouchingHorizEdge", "isTouchingSprite"],
  ...["isTouchingColor", "getCostumes"],
];

class Variable {
  #old;

  constructor(sprite, _variable) {
    Object.assign(this, { sprite, _variable, name: _variable.name });
    this.updateOld();
  }

  #as(cast) {
    const { value } = this._variable;
    return Array.isArray(value) ? Array.from(value, (item) => cast(item)) : cast(value);
  }

  get value() {
    return this.#as(String);
  }

  get valueAsNumber() {
    return this.#as(Number);
  }

  get old() {
    return { value: this.#old };
  }

  getScratchVariable() {
    return this._variable;
  }

  updateOld() {
    this.#old = this.value;
  }

  setOldValue(value) {
    this.#old = value;
  }
}

class Sprite {
  onMoved = null;
  onVisualChange = null;
  #cast;
  #host;
  #serial;
  #variables = new Map();

  constructor(cast, serial) {
    [this.#cast, this.#host, this.#serial] = [cast, cast.host, serial];
    const _target = cast.targets.get(serial);
    const { id, isStage, isOriginal } = _target;
    const fixed = { _target, id, isStage, isOriginal, name: _target.getName() };
    // As in Whisker, these take no assignment, and a spread leaves them out.
    for (const [name, value] of Object.entries(fixed)) Object.defineProperty(this, name, { value });
    for (const [hook, event] of Object.entries({ onMoved: "moved", onVisualChange: "looks" })) {
      let held = null;
      const set = (listener) => (this.#host.report(event), (held = listener));
      Object.defineProperty(this, hook, { get: () => held, set });
    }
  }

  static numberGetter(name) {
    return function () {
      return this.#host.number(this.#serial, name);
    };
  }

  get _runtime() {
    return this._target.runtime;
  }

  get pos() {
    return { x: this.x, y: this.y };
  }

  get size() {
    return Math.round(this.#host.number(this.#serial, "size"));
  }

  get effects() {
    return { ...this._target.effects };
  }

  get currentCostumeName() {
    return this._target.getCurrentCostume().name;
  }

  get rotationStyle() {
    return this._target.rotationStyle;
  }

  get sayText() {
    return this.#host.text(this.#serial, "sayText");
  }

  get bounds() {
    return this._target.getBounds();
  }

  /** A copy of the state before the last step. */
  get old() {
    const old = this.#cast.oldOf(this.#serial);
    old.currentCostumeName = this.#cast.costumeNames(this)[old.currentCostume];
    return old;
  }

  updateOld() {
    this.#host.remember(this.#serial);
  }

  getScratchTarget() {
    return this._target;
  }

  isPointInBounds(x, y) {
    return this.isIntersectingBounds({ left: x, right: x, bottom: y, top: y });
  }

  isIntersectingBounds(other) {
    return this.bounds.intersects(other);
  }

  isTouchingMouse() {
    return this.exists && this._target.isTouchingObject("_mouse_");
  }

  isColorTouchingColor(color, own) {
    return this._target.colorIsTouchingColor(color, own);
  }

  /** A name means the sprite's own variable, even where it stands for the stage's. */
  #allOfType(type, skipStage) {
    const { data } = this.#cast.targets;
    const owners = skipStage || this.isStage ? [this.#serial] : [this.#serial, 0];
    const all = owners.flatMap((serial) => Object.values(data.of(serial)));
    const typed = all.filter((each) => each.type === type);
    return typed.map(({ name }) => {
      const raw = typed.find((each) => each.name === name);
      if (!this.#variables.has(raw)) {
        this.#variables.set(raw, this.#cast.follow(new Variable(this, raw)));
      }
      return this.#variables.get(raw);
    });
  }

  getVariables(test, skipStage = true) {
    return this.#allOfType("", skipStage).filter((each) => !test || test(each));
  }

  getVariable(name, skipStage = true) {
    return this.#allOfType("", skipStage).find((each) => each.name === name);
  }

  getLists(skipStage = true) {
    return this.#allOfType("list", skipStage);
  }

  getList(name, skipStage = true) {
    return this.getLists(skipStage).find((each) => each.name === name);
  }

  getInstances() {
    return this.#host.family(this.#serial).map((serial) => this.#cast.get(serial));
  }

  getOriginal() {
    return this.getInstances()[0];
  }

  /** "Self" is the original, also when a clone is asked. */
  getClones(withSelf = false) {
    return this.getInstances().slice(withSelf ? 0 : 1);
  }

  getNewClones() {
    const clones = this.getClones();
    return this.#cast.fresh((each) => clones.includes(each));
  }

  getCloneCount(withSelf = false) {
    return this.#host.family(this.#serial).length - (withSelf ? 0 : 1);
  }

  /** The VM's own target, and not a Sprite. */
  getClone(index) {
    const serial = this.#host.family(this.#serial)[index];
    return serial === undefined ? serial : this.#cast.targets.get(serial);
  }

  getCostumeByIndex(index) {
    return this.getCostumes()[index];
  }

  getCostumeByName(pattern) {
    return this.getCostumes().find(({ name }) => name.match(pattern));
  }

  getCostumeCount() {
    return this.getCostumes().length;
  }
}

for (const name of NUMBERS) {
  Object.defineProperty(Sprite.prototype, name, { get: Sprite.numberGetter(name) });
}
for (const name of SENSES) {
  Sprite.prototype[name] = function (given) {
    return this._target[name](given);
  };
}
