// Steps the editor one frame at a time on the virtual clock.

import { watchBlocksRun, watchWriters } from "./blocks.js";
import { CountingTimer, imposeBudget, watchRounds } from "./budget.js";
import { settle } from "./clock.js";
import { BrowserError, need } from "./hooks.js";
import { skipUnreadPainting } from "./painting.js";
import { dealPicks } from "./picks.js";
import { Recorder } from "./recorder.js";
import { watchLoops } from "./unthrottled.js";
import { WorkTimer } from "./work.js";

const BATCH_CHARACTERS = 2 ** 18;
const BATCHES_AHEAD = 16;

export class Lockstep {
  blocksRun = () => "[]";
  /** The next batches, which are made while Python is busy. */
  #ahead = [];
  #isStopped = false;
  #framesRun = 0;

  /** `options` is what `runners/editor.py` sends. Presses the green flag. */
  constructor(vm, clock, options) {
    const { runtime } = vm;
    const recorder = new Recorder(vm, options);
    Object.assign(this, { runtime, clock, recorder });
    need(runtime, "_step");
    this.paint = () => runtime.renderer.draw();
    const { computer, settings } = options;
    const timer = computer ? new WorkTimer(runtime, computer) : new CountingTimer(settings);
    const budget = imposeBudget(runtime, timer);
    if (options.logs) {
      recorder.watch = watchRounds(runtime, budget, timer);
      this.blocksRun = watchBlocksRun(runtime);
      this.paint = skipUnreadPainting(runtime.renderer, options.pen_is_read);
    }
    if (options.loops) this.visits = watchLoops(recorder, options.loops, timer);
    if (options.picks) this.pickStarts = dealPicks(runtime, recorder.chance, options.picks);
    clock.takeOver();
    recorder.pressFlag();
  }

  /** Takes the next frame as far as its scripted inputs, so that more can follow them. */
  async #openFrame() {
    const { recorder } = this;
    if (recorder.frame > this.#framesRun) return;
    recorder.startFrame();
    if (this.clock.advanceTo(recorder.frame)) await settle();
    recorder.deliverInputs();
  }

  async deliver(entry) {
    await this.#openFrame();
    this.recorder.devices.deliver(entry);
  }

  async step() {
    await this.#openFrame();
    this.#framesRun += 1;
    this.recorder.devices.repeatKey();
    if (this.recorder.devices.answerIfOpen()) await settle();
    try {
      this.runtime._step();
    } catch (error) {
      this.recorder.rethrowUnlessPassing(error);
    }
    await settle();
    // Without its graphics process, the renderer would go on with wrong answers.
    if (this.runtime.renderer.gl.isContextLost()) throw new BrowserError("it lost WebGL");
  }

  state() {
    return `[${this.recorder.record(true)}]`;
  }

  touches(serial, name) {
    return Boolean(this.recorder.serials.target(serial)?.isTouchingObject(name));
  }

  touchesColor(serial, color) {
    return Boolean(this.recorder.serials.target(serial)?.isTouchingColor(color));
  }

  /** Starts on the frames up to `last`, and returns at once. */
  runAhead(last, everyState) {
    while (this.#ahead.length < BATCHES_AHEAD) {
      const before = this.#ahead.at(-1) ?? settle();
      this.#ahead.push(before.then(() => this.#batch(last, everyState)));
    }
  }

  /** Runs towards frame `last`, and stops early when it has a batch worth sending. */
  async run(last, everyState) {
    const { text, reached } = await (this.#ahead.shift() ?? this.#batch(last, everyState));
    if (reached < last) this.runAhead(last, everyState);
    else this.#ahead = [];
    return text;
  }

  async stop() {
    this.#isStopped = true;
    await Promise.allSettled(this.#ahead);
  }

  async #batch(last, everyState) {
    const { recorder } = this;
    const records = [];
    for (let size = 0; this.#framesRun < last && size < BATCH_CHARACTERS && !this.#isStopped;) {
      await this.step();
      records.push(recorder.record(everyState || recorder.frame === last));
      size += records.at(-1).length;
    }
    return { text: `[${records.join()}]`, reached: this.#framesRun };
  }

  /** Runs one frame, with a record before its first round, after each round and at its end. */
  async runInDetail() {
    const { recorder } = this;
    const records = [];
    recorder.writers = watchWriters(this.runtime, recorder.serials);
    recorder.watch.afterRound = () => records.push(recorder.record(true));
    await this.step();
    recorder.watch.afterRound = null;
    return `[${[...records, recorder.record(true)].join()}]`;
  }

  screenshot() {
    this.paint();
    return this.runtime.renderer.canvas.toDataURL().split(",")[1];
  }
}
