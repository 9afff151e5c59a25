// Replaces the sequencer's two timers with sums of costs, as `engine/work.py` does in the engine.

import { wrapBlocks } from "./hooks.js";

const [RUNNING, YIELDING] = [0, 2];
const [RIGHT, TOP] = [240, 180];
const PAID = Symbol("paid");

function sharedPixels(one, other) {
  const width = Math.min(one[1], other[1], RIGHT) - Math.max(one[0], other[0], -RIGHT);
  const height = Math.min(one[3], other[3], TOP) - Math.max(one[2], other[2], -TOP);
  return width > 0 && height > 0 ? Math.floor(width * height) : 0;
}

export class WorkTimer {
  #spent = 0;
  #warpDeadline = 0;

  /** `computer` is what `runners/editor.py` sends. */
  constructor(runtime, computer) {
    Object.assign(this, computer, { runtime });
    this.prices = new Map(
      computer.sprites.map(({ blocks, footprints }, at) => [
        runtime.targets[at].sprite,
        { footprints, blocks: new Map(blocks) },
      ]),
    );
    const questions = {
      sensing_touchingobject: (target, touches, args) =>
        this.#touchCost(target, touches, String(args.TOUCHINGOBJECTMENU)),
      sensing_touchingcolor: (target, touches) => this.#colorCost(target, touches),
      sensing_coloristouchingcolor: (target, touches) => this.#colorCost(target, touches),
    };
    wrapBlocks(
      runtime,
      () => true,
      (block, opcode) => {
        const costOf = questions[opcode];
        const repeats = computer.repeated.includes(opcode);
        return (args, util) => {
          const { target } = util;
          this.#payForStackBlock(util.thread, repeats);
          const result = block(args, util);
          if (costOf) this.#spent += costOf(target, result, args);
          return result;
        };
      },
    );
  }

  /**
   * The VM calls a block's reporters and then the block. The first of those calls pays for all.
   * The mark lies in the block's stack frame, which the VM clears when the thread moves on.
   */
  #payForStackBlock(thread, repeats) {
    const frame = thread.peekStackFrame();
    if (!frame) return;
    const context = (frame.executionContext ??= {});
    if (!context[PAID]) {
      this.#spent += this.prices.get(thread.target.sprite).blocks.get(thread.peekStack()) ?? 0;
    }
    context[PAID] = !repeats;
  }

  #box({ x, y, size, sprite, currentCostume }) {
    const scale = size / 100;
    if (!Number.isFinite(x + y + scale)) return [0, 0, 0, 0];
    const [left, right, bottom, top] = this.prices.get(sprite).footprints[currentCostume];
    return [x + left * scale, x + right * scale, y + bottom * scale, y + top * scale];
  }

  #scanned(pixels, touches) {
    return touches ? Math.floor(pixels / this.early_hit) : pixels;
  }

  #touchCost(target, touches, name) {
    const { costs } = this;
    if (name === "_edge_") return costs.bounds;
    if (name === "_mouse_") return costs.mouse;
    const members = this.runtime.getSpriteTargetByName(name)?.sprite.clones;
    if (!members) return 0;
    let pixels = 0;
    if (target.visible) {
      const box = this.#box(target);
      for (const each of members) {
        if (each.visible && each !== target) pixels += sharedPixels(box, this.#box(each));
      }
    }
    const scanned = this.#scanned(pixels, touches);
    return costs.touch + costs.body * members.length + costs.touch_pixel * scanned;
  }

  #colorCost(target, touches) {
    const { costs, most_color_pixels: most } = this;
    const box = this.#box(target);
    const pixels = this.#scanned(sharedPixels(box, box), touches);
    return (
      costs.color +
      costs.body * this.runtime.targets.length +
      costs.color_pixel * Math.min(pixels, most) +
      (pixels > most ? costs.color_readback : 0)
    );
  }

  /** As a frame's record has it. */
  get work() {
    return Math.min(this.#spent, this.limit);
  }

  get isSpent() {
    return this.#spent >= this.limit;
  }

  startFrame() {
    this.#spent = 0;
  }

  /** After a round. */
  isUp() {
    let running = 0;
    for (const { status } of this.runtime.threads) {
      if (status === RUNNING || status === YIELDING) running += 1;
    }
    this.#spent += this.costs.round + this.costs.turn * running;
    return this.isSpent;
  }

  startStep() {
    this.#warpDeadline = this.#spent + this.warp_limit;
  }

  warpIsOver() {
    this.#spent += this.costs.warp_pass;
    return this.#spent > this.#warpDeadline;
  }
}
