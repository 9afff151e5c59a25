// Notes what the pen draws and which sounds start or change, as `engine/media.py` does.

import { currentBlock, wrap } from "./hooks.js";
import { EFFECTS } from "./state.js";

export class MediaLog {
  #pen = [];
  #sounds = [];

  constructor(runtime) {
    const listen = (owner, method, listener) =>
      wrap(owner, method, (original) => (...args) => {
        listener(...args);
        return original.apply(owner, args);
      });
    const { renderer } = runtime;
    const line = (_, { diameter, color4f }, x, y, toX = x, toY = y) =>
      this.#pen.push(["line", x, y, toX, toY, diameter, ...color4f]);
    listen(renderer, "penLine", line);
    listen(renderer, "penPoint", line);
    listen(renderer, "penClear", () => this.#pen.push(["clear"]));
    listen(renderer, "penStamp", (_, drawable) => {
      // A clone that has deleted itself is no longer among the targets.
      const target = runtime.sequencer.activeThread?.target;
      const name = target?.drawableID === drawable ? target.getName() : null;
      const pose = ["x", "y", "direction", "size", "currentCostume"].map((key) => target[key]);
      const effects = EFFECTS.map((key) => target.effects[key] ?? 0);
      this.#pen.push(["stamp", name, ...pose, ...effects]);
    });
    const heard = (target, name) => {
      const { pitch = 0, pan = 0 } = target.soundEffects ?? {};
      this.#sounds.push([target.getName(), name, target.volume, pitch, pan]);
    };
    for (const { sprite } of runtime.targets) {
      listen(sprite.soundBank, "playSound", (target, id) =>
        heard(target, sprite.sounds.find(({ soundId }) => soundId === id).name),
      );
      // Cloning and stopping call this too, but then nothing of the target's is playing.
      listen(sprite.soundBank, "setEffects", (target) => {
        const opcode = target.blocks.getBlock(currentBlock(runtime))?.opcode;
        if (opcode?.startsWith("sound_")) heard(target, null);
      });
    }
  }

  clear() {
    this.#pen = [];
    this.#sounds = [];
  }

  read() {
    return [this.#pen, this.#sounds];
  }
}
