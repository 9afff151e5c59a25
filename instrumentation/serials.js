// Numbers the targets as they are made. The VM's own ids are random.

import { wrap } from "./hooks.js";

export class Serials {
  #ofTarget = new WeakMap();
  #ofDrawable = [];
  #count = 0;
  onClone = null;

  constructor(runtime) {
    this.runtime = runtime;
    const number = (target) => this.#ofTarget.set(target, this.#count++);
    const numberDrawable = (target) => (this.#ofDrawable[target.drawableID] = this.of(target));
    runtime.targets.forEach(number);
    runtime.targets.forEach(numberDrawable);
    wrap(runtime, "addTarget", (addTarget) => (clone) => {
      number(clone);
      numberDrawable(clone);
      this.onClone?.(clone);
      addTarget.call(runtime, clone);
    });
  }

  of(target) {
    return this.#ofTarget.get(target);
  }

  /** Undefined for a clone that is gone. */
  target(serial) {
    return this.runtime.targets.find((target) => this.of(target) === serial);
  }

  /** Undefined for a bubble or the pen layer. */
  ofDrawable(id) {
    return this.#ofDrawable[id];
  }
}
