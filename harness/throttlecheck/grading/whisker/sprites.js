// The live Sprite and Variable objects that a test holds.
/* exported Cast */

const NUMBERS = "exists x y direction visible volume currentCostume layerOrder".split(" ");
const EFFECTS = "color fisheye whirl pixelate mosaic brightness ghost".split(" ");

/** A live view of a target's state: as it is, or if `isOld` as it was before the last step. */
class State {
  #host;
  #isOld;
  #costumes;
  #isOriginal;

  constructor(host, id, isOld, { costumes, isOriginal }) {
    [this.id, this.#host, this.#isOld] = [id, host, isOld];
    [this.#costumes, this.#isOriginal] = [costumes, isOriginal];
  }

  static numberGetter(name) {
    return function () {
      return this.#host.number(this.id, name, this.#isOld);
    };
  }

  get pos() {
    return { x: this.x, y: this.y };
  }

  get size() {
    return Math.round(this.#host.number(this.id, "size", this.#isOld));
  }

  get effects() {
    const effects = {};
    for (const name of EFFECTS) effects[name] = this.#host.number(this.id, name, this.#isOld);
    return effects;
  }

  get currentCostumeName() {
    return this.#costumes[this.currentCostume];
  }

  get rotationStyle() {
    return this.#host.text(this.id, "rotationStyle", this.#isOld);
  }

  get sayText() {
    return this.#host.text(this.id, "sayText", this.#isOld) || (this.#isOriginal ? "" : null);
  }
}

for (const name of NUMBERS) {
  Object.defineProperty(State.prototype, name, { get: State.numberGetter(name) });
}

class Variable {
  #read;

  constructor(sprite, name, read) {
    Object.assign(this, { sprite, name });
    this.#read = read;
    this.updateOld();
  }

  get value() {
    const raw = this.#read();
    return Array.isArray(raw) ? raw.map(String) : String(raw);
  }

  get valueAsNumber() {
    return Number(this.#read());
  }

  getScratchVariable() {
    return { name: this.name, value: this.#read() };
  }

  updateOld() {
    this.old = { value: this.value };
  }
}

class Sprite extends State {
  #cast;
  #host;
  #costumes;
  #data = new Map();
  #clonesSeen = new Set();
  #onVisualChange = null;
  #onMoved = null;

  constructor(cast, id) {
    const { host } = cast;
    const identity = host.identity(id);
    super(host, id, false, identity);
    const { costumes, ...names } = identity;
    Object.assign(this, names, { old: new State(host, id, true, identity) });
    [this.#cast, this.#host, this.#costumes] = [cast, host, costumes];
    this.updateOld();
  }

  updateOld() {
    this.#host.remember(this.id);
    for (const variable of this.#data.values()) variable.updateOld();
  }

  get onMoved() {
    return this.#onMoved;
  }

  set onMoved(listener) {
    this.#host.report("moved");
    this.#onMoved = listener;
  }

  get onVisualChange() {
    return this.#onVisualChange;
  }

  set onVisualChange(listener) {
    this.#host.report("looks");
    this.#onVisualChange = listener;
  }

  /** The VM's own object is not there in the engine, so the Sprite stands in for it. */
  getScratchTarget() {
    return this;
  }

  getName() {
    return this.name;
  }

  setXY(x, y) {
    if (this.exists) this.#host.move(this.id, Number(x), Number(y));
  }

  setVisible(visible) {
    if (this.exists) this.#host.show(this.id, Boolean(visible));
  }

  get bounds() {
    return this.exists ? this.#host.bounds(this.id) : null;
  }

  isPointInBounds(x, y) {
    return this.isIntersectingBounds({ left: x, right: x, bottom: y, top: y });
  }

  isIntersectingBounds({ left, right, bottom, top }) {
    const own = this.bounds;
    return (
      own !== null &&
      own.left <= right &&
      left <= own.right &&
      own.bottom <= top &&
      bottom <= own.top
    );
  }

  isTouchingSprite(name) {
    return this.exists && this.#host.touches(this.id, String(name));
  }

  isTouchingMouse() {
    return this.isTouchingSprite("_mouse_");
  }

  isTouchingEdge() {
    return this.isTouchingSprite("_edge_");
  }

  isTouchingVerticalEdge() {
    return this.bounds?.left < -240 || this.bounds?.right > 240;
  }

  isTouchingHorizEdge() {
    return this.bounds?.bottom < -180 || this.bounds?.top > 180;
  }

  isTouchingColor(color) {
    return this.isColorTouchingColor(color, null);
  }

  isColorTouchingColor(color, own) {
    return this.exists && this.#host.touches_color(this.id, color, own);
  }

  #allData(lists, skipStage) {
    this.#host.report("variable");
    const own = this.#host.data_names(this.id, lists).map((name, index) => {
      const key = `${lists} ${index}`;
      const read = () => this.#host.data(this.id, lists, index);
      if (!this.#data.has(key)) {
        this.#data.set(key, new Variable(this, name, read));
        this.#cast.variables.push(this.#data.get(key));
      }
      return this.#data.get(key);
    });
    return skipStage || this.isStage ? own : [...own, ...this.#cast.get(0).#allData(lists, true)];
  }

  getVariables(test, skipStage = true) {
    return this.#allData(false, skipStage).filter(test ?? (() => true));
  }

  getVariable(name, skipStage = true) {
    return this.#allData(false, skipStage).find((each) => each.name === name);
  }

  getLists(skipStage = true) {
    return this.#allData(true, skipStage);
  }

  getList(name, skipStage = true) {
    return this.getLists(skipStage).find((each) => each.name === name);
  }

  getInstances() {
    return this.#cast
      .all()
      .filter((each) => each.name === this.name && each.isStage === this.isStage);
  }

  getOriginal() {
    return this.getInstances()[0];
  }

  getClones(withSelf = false) {
    return this.getInstances().filter((each) => withSelf || each !== this);
  }

  getNewClones() {
    const fresh = this.getClones().filter((each) => !this.#clonesSeen.has(each));
    fresh.forEach((each) => this.#clonesSeen.add(each));
    return fresh;
  }

  getCloneCount(withSelf = false) {
    return this.getClones(withSelf).length;
  }

  getClone(index) {
    return this.getInstances()[index];
  }

  getCostumes() {
    return this.#costumes.map((name) => ({ name }));
  }

  getCostumeByIndex(index) {
    return this.getCostumes()[index];
  }

  getCostumeByName(pattern) {
    return this.getCostumes().find(({ name }) => name.match(pattern));
  }

  getCostumeCount() {
    return this.#costumes.length;
  }
}

/** One Sprite for each target, so that tests can compare them by identity. */
class Cast {
  #sprites = new Map();
  #returned = new Set();
  variables = [];

  constructor(host) {
    this.host = host;
  }

  get(id) {
    if (!this.#sprites.has(id)) this.#sprites.set(id, new Sprite(this, id));
    return this.#sprites.get(id);
  }

  all() {
    return this.host.serials().map((id) => this.get(id));
  }

  named(name) {
    return this.all().find((each) => each.isOriginal && !each.isStage && each.name === name);
  }

  fresh(test) {
    const found = this.all().filter((each) => !this.#returned.has(each) && test(each));
    found.forEach((each) => this.#returned.add(each));
    return found;
  }

  /** The host does the same for the sprites. A deleted clone's change no more. */
  updateOldVariables() {
    if (!this.variables.length) return;
    for (const variable of this.variables) variable.updateOld();
    this.variables = this.variables.filter(({ sprite }) => sprite.exists);
  }

  noteWrite(name, before) {
    for (const each of this.variables) if (each.name === name) each.old.value = before;
  }
}
