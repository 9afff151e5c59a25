// The Sprites of one test.
/* global Sprite */
/* exported Cast */

/** One Sprite for each target, so that tests can compare them by identity. */
class Cast {
  #sprites = new Map();
  #returned = new Set();
  #variables = [];
  #costumeNames = new Map();
  #originals = null;
  #keepsPast;
  #hasFaults;
  #ids = new Map();
  #firstWithId = new Map();
  /** Those of Whisker's faults that have struck. */
  faults = new Set();

  /** Keeping the past costs time in every step, so it is only for a suite that may read it. */
  constructor(targets, keepsPast, log, hasFaults) {
    Object.assign(this, { targets, host: targets.host, log });
    [this.#keepsPast, this.#hasFaults] = [keepsPast, hasFaults];
  }

  /** Call it before the test starts. */
  noteOriginal(serial, id) {
    this.#ids.set(serial, `${id} ${serial}`);
  }

  noteClone(serial, original, id) {
    this.#ids.set(serial, `${id} ${original}`);
    this.#cutPen(serial);
    // The host keeps a clone that is gone only if it has been asked about it.
    if (this.#ids.get(serial) === this.#ids.get(original)) this.get(serial);
    if (this.#keepsPast) this.host.remember(serial);
  }

  /**
   * Whisker knows a target by its name and id. It draws the ids from a stream that it restarts, so
   * two can be the same, and then the target that was met first stands in for the other.
   */
  #standIn(serial) {
    if (!this.#hasFaults) return serial;
    const id = this.#ids.get(serial);
    if (!this.#firstWithId.has(id)) this.#firstWithId.set(id, serial);
    const first = this.#firstWithId.get(id);
    if (first !== serial && !this.faults.has("id")) {
      this.faults.add("id");
      const name = this.targets.get(serial).getName();
      this.log(`as in Whisker, two of ${name} drew the same id, and pass for one sprite`);
    }
    return first;
  }

  /** Whisker takes the pen's listener off each target that it meets. */
  #cutPen(serial) {
    if (this.#hasFaults && this.host.cut_pen(serial)) this.faults.add("pen");
  }

  get(wanted) {
    const serial = this.#sprites.has(wanted) ? wanted : this.#standIn(wanted);
    if (!this.#sprites.has(serial)) {
      const sprite = new Sprite(this, serial);
      this.#sprites.set(serial, sprite);
      // Whisker meets a clone when it is made, and an original only now.
      if (sprite.isOriginal) this.#cutPen(serial);
      if (sprite.isOriginal && this.#keepsPast) sprite.updateOld();
    }
    return this.#sprites.get(serial);
  }

  all() {
    return this.host.serials().map((serial) => this.get(serial));
  }

  named(name) {
    this.#originals ??= this.all().filter((each) => each.isOriginal && !each.isStage);
    return this.#originals.find((each) => each.name === name);
  }

  fresh(test) {
    const found = this.all().filter((each) => !this.#returned.has(each) && test(each));
    found.forEach((each) => this.#returned.add(each));
    return found;
  }

  costumeNames(sprite) {
    if (!this.#costumeNames.has(sprite.name)) {
      const names = sprite.getCostumes().map(({ name }) => name);
      this.#costumeNames.set(sprite.name, names);
    }
    return this.#costumeNames.get(sprite.name);
  }

  oldOf(serial) {
    if (!this.#keepsPast) this.targets.views.lack("`old` for a suite that never spells it out");
    return this.host.old(serial);
  }

  follow(variable) {
    if (this.#keepsPast) {
      this.host.report("variable");
      this.#variables.push(variable);
    }
    return variable;
  }

  /** The host does the same for the sprites. A deleted clone's change no more. */
  updateOldVariables() {
    if (!this.#variables.length) return;
    for (const variable of this.#variables) variable.updateOld();
    this.#variables = this.#variables.filter(({ sprite }) => sprite.exists);
  }

  noteWrite(name, before) {
    for (const each of this.#variables) if (each.name === name) each.setOldValue(before);
  }
}
