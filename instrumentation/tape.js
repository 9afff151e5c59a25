// Records every question that the VM asks the renderer with its answer, and the length of each
// sound that it waits for.

import { millisecondsOf } from "./audio.js";
import { Later } from "./encode.js";
import { currentBlock, wrap, wrapBlocks } from "./hooks.js";
import { Repeats, next } from "./repeats.js";

const [FENCE, BOUNDS, SIZE, TOUCHING, POINT, COLOR, PICK, SOUND, MATH] = Array(9).keys();
const KINDS = 32;
const USES_MATHS = /^(motion_(movesteps|pointtowards|ifonedgebounce)|operator_mathop)$/;
const OF_TWO_NUMBERS = ["atan2", "pow"];

const packed = (color) => (color ? color[0] * 65536 + color[1] * 256 + color[2] : -1);
const unpacked = (color) => (color < 0 ? [] : [color >> 16, (color >> 8) & 255, color & 255]);

export class Tape {
  #entries = new Repeats();
  #maths;

  constructor(runtime, serials, tapedMaths, soundsWait) {
    this.#maths = tapedMaths;
    const { renderer } = runtime;
    const entries = this.#entries;
    const serial = (drawable) => serials.ofDrawable(drawable) ?? -1;
    const noteNext = (kind, asker) => entries.add(kind + KINDS * (asker + 1), currentBlock(runtime));
    const note = (kind, asker, a, b, c, d) => {
      next[0] = a;
      next[1] = b;
      next[2] = c;
      next[3] = d;
      noteNext(kind, asker);
    };
    let insideRenderer = false;
    let usesMaths = false;
    const observe = (method, listener) =>
      wrap(renderer, method, (original) => (a, b, c, d, e) => {
        if (insideRenderer) return original.call(renderer, a, b, c, d, e);
        insideRenderer = true;
        let answer;
        try {
          answer = original.call(renderer, a, b, c, d, e);
        } finally {
          // The VM survives the error that an empty costume's bubble gives.
          insideRenderer = false;
        }
        listener?.(answer, a, b, c);
        return answer;
      });

    // V8 inlines a call only if its site has seen one function. So what a free-running loop asks
    // a million times a second has a wrapper of its own.
    wrap(renderer, "getFencedPositionOfDrawable", (fence) => (id, wanted) => {
      insideRenderer = true;
      const fenced = fence.call(renderer, id, wanted);
      insideRenderer = false;
      next[0] = wanted[0];
      next[1] = wanted[1];
      next[2] = fenced[0];
      next[3] = fenced[1];
      noteNext(FENCE, serial(id));
      return fenced;
    });
    wrap(renderer, "getBounds", (getBounds) => (id) => {
      if (insideRenderer) return getBounds.call(renderer, id);
      insideRenderer = true;
      const box = getBounds.call(renderer, id);
      insideRenderer = false;
      next[0] = box.left;
      next[1] = box.right;
      next[2] = box.bottom;
      next[3] = box.top;
      noteNext(BOUNDS, serial(id));
      return box;
    });
    observe("getCurrentSkinSize", (size, id) => {
      // A bubble's size only decides where the bubble goes.
      if (serial(id) >= 0) note(SIZE, serial(id), size[0], size[1], 0, 0);
    });
    observe("isTouchingDrawables", (touches, id, others) =>
      note(TOUCHING, serial(id), serial(others[0]), others.length, touches ? 1 : 0, 0),
    );
    observe("drawableTouching", (touches, id, x, y) =>
      note(POINT, serial(id), x, y, touches ? 1 : 0, 0),
    );
    observe("isTouchingColor", (touches, id, color, ownColor) =>
      note(COLOR, serial(id), packed(color), packed(ownColor), touches ? 1 : 0, 0),
    );
    observe("pick", (id, x, y) => note(PICK, -1, x, y, Math.max(serial(id), 0), 0));

    for (const [owner, { sprite, blocks }] of soundsWait ? runtime.targets.entries() : []) {
      const bank = sprite.soundBank;
      wrap(bank, "playSound", (play) => (target, id) => {
        if (blocks.getBlock(currentBlock(runtime))?.opcode === "sound_playuntildone") {
          const index = sprite.sounds.findIndex(({ soundId }) => soundId === id);
          note(SOUND, owner, index, millisecondsOf(bank, id), 0, 0);
        }
        return play.call(bank, target, id);
      });
    }

    if (!tapedMaths.length) return;
    // The renderer's own trigonometry is no part of the tape.
    observe("getBoundsForBubble");
    wrapBlocks(
      runtime,
      (opcode) => USES_MATHS.test(opcode),
      (block) => (args, util) => {
        usesMaths = true;
        const result = block(args, util);
        usesMaths = false;
        return result;
      },
    );
    const noted = (index, a, b, result) => {
      if (!usesMaths || insideRenderer) return result;
      next[0] = a;
      next[1] = b;
      next[2] = result;
      next[3] = 0;
      noteNext(MATH + index, -1);
      return result;
    };
    tapedMaths.forEach((name, index) => {
      const own = {
        sin: (sin) => (a) => noted(index, a, 0, sin(a)),
        cos: (cos) => (a) => noted(index, a, 0, cos(a)),
      };
      wrap(Math, name, own[name] ?? ((other) => (a, b = 0) => noted(index, a, b, other(a, b))));
    });
  }

  /** As `sensing/tape.py` has it: the kind, the asker, what was given, the answer, the block. */
  #spelledOut([head, a, b, c, d, block]) {
    const kind = head % KINDS;
    const asker = head < KINDS ? null : Math.floor(head / KINDS) - 1;
    if (kind >= MATH) {
      const name = this.#maths[kind - MATH];
      return ["math", null, OF_TWO_NUMBERS.includes(name) ? [name, a, b] : [name, a], c, block];
    }
    const [name, given, answer] = [
      () => ["fence", [a, b], Object.is(a, c) && Object.is(b, d) ? null : [c, d]],
      () => ["bounds", [], [a, b, c, d]],
      () => ["costume_size", [], [a, b]],
      () => ["touching", [a, b], c === 1],
      () => ["touching_point", [a, b], c === 1],
      () => ["touching_color", [...unpacked(a), ...unpacked(b)], c === 1],
      () => ["pick", [a, b], c],
      () => ["sound_length", [a], b],
    ][kind]();
    return [name, asker, given, answer, block];
  }

  take() {
    const tokens = this.#entries.take();
    return new Later(() => tokens.map((each) => (each.length > 2 ? this.#spelledOut(each) : each)));
  }
}
