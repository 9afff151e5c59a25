// Records every question that the VM asks the renderer, with its answer.

import { Encoded, encode } from "./encode.js";
import { currentBlock, wrap } from "./hooks.js";

export class Tape {
  #entries = [];
  #insideRenderer = false;

  constructor(runtime, serials, tapedMaths) {
    const { renderer } = runtime;
    const serial = (drawable) => serials.ofDrawable(drawable);
    const note = (kind, asker, given, answer) =>
      this.#entries.push(encode([kind, asker, given, answer, currentBlock(runtime)]));

    const observe = (method, listener) =>
      wrap(renderer, method, (original) => (...args) => {
        if (this.#insideRenderer) return original.apply(renderer, args);
        this.#insideRenderer = true;
        const answer = original.apply(renderer, args);
        this.#insideRenderer = false;
        listener?.(answer, ...args);
        return answer;
      });

    observe("getFencedPositionOfDrawable", (fenced, id, [x, y]) => {
      // A pen engine asks this millions of times, so the usual answer is written short.
      if (Object.is(fenced[0], x) && Object.is(fenced[1], y)) {
        this.#entries.push(`["fence",${serial(id)},[${encode(x)},${encode(y)}],null,null]`);
      } else {
        note("fence", serial(id), [x, y], fenced);
      }
    });
    observe("getBounds", ({ left, right, bottom, top }, id) =>
      note("bounds", serial(id), [], [left, right, bottom, top]),
    );
    observe("getCurrentSkinSize", (size, id) => {
      // A bubble's size only decides where the bubble goes.
      if (serial(id) !== undefined) note("costume_size", serial(id), [], size);
    });
    observe("isTouchingDrawables", (touches, id, others) =>
      note("touching", serial(id), [serial(others[0]), others.length], Boolean(touches)),
    );
    observe("drawableTouching", (touches, id, x, y) =>
      note("touching_point", serial(id), [x, y], Boolean(touches)),
    );
    observe("isTouchingColor", (touches, id, color, ownColor = []) =>
      note("touching_color", serial(id), [...color, ...ownColor], Boolean(touches)),
    );
    observe("pick", (id, x, y) => note("pick", null, [x, y], serial(id) ?? 0));

    if (!tapedMaths.length) return;
    // The renderer's own trigonometry is no part of the tape.
    for (const method of ["draw", "getBoundsForBubble", "penStamp"]) observe(method);
    for (const name of tapedMaths) {
      wrap(Math, name, (original) => (...numbers) => {
        const result = original(...numbers);
        if (!this.#insideRenderer) note("math", null, [name, ...numbers], result);
        return result;
      });
    }
  }

  take() {
    const entries = new Encoded(`[${this.#entries.join()}]`);
    this.#entries = [];
    return entries;
  }
}
