// Steps the editor one frame at a time on the virtual clock, and records each frame.

import { watchBlocksRun, watchWriters } from "./blocks.js";
import { imposeBudget, watchRounds } from "./budget.js";
import { seedChance } from "./chance.js";
import { settle } from "./clock.js";
import { Devices } from "./devices.js";
import { Encoded, encode } from "./encode.js";
import { currentBlock, wrap } from "./hooks.js";
import { skipUnreadPainting } from "./painting.js";
import { interceptRequests } from "./requests.js";
import { Serials } from "./serials.js";
import { StateReader, bubbleOf } from "./state.js";
import { Tape } from "./tape.js";

const BATCH_CHARACTERS = 2 ** 22;

export class Lockstep {
  frame = 0;
  blocksRun = () => "[]";
  #requests = new Map();
  #said = [];
  #writers = new Map();
  #rounds = { rounds: 0, exit: "", stepping: false };

  /** `options` is what `EditorRun` in `editor/lockstep.py` sends. Presses the green flag. */
  constructor(vm, clock, options) {
    const { runtime } = vm;
    const { settings } = options;
    Object.assign(this, { runtime, clock, options });
    this.inputs = Map.groupBy(options.inputs, (entry) => entry.frame);
    this.serials = new Serials(runtime);
    this.state = new StateReader(runtime, this.serials);
    this.devices = new Devices(vm);
    this.chance = seedChance(runtime, settings.seed);
    this.paint = () => runtime.renderer.draw();
    const budget = imposeBudget(runtime, settings);
    if (options.logs) this.#log(budget);
    if (options.logs || settings.muted.length || !settings.gate) this.#interceptRequests();

    clock.takeOver();
    vm.setTurboMode(settings.turbo);
    runtime.renderer.draw();
    for (const target of runtime.targets) {
      if (settings.hidden.includes(target.getName())) target.setVisible(false);
    }
    runtime.updateCurrentMSecs();
    vm.greenFlag();
  }

  #log(budget) {
    const { runtime, options } = this;
    this.#rounds = watchRounds(runtime, budget);
    this.blocksRun = watchBlocksRun(runtime);
    this.paint = skipUnreadPainting(runtime.renderer, options.pen_is_read);
    if (options.tape) this.tape = new Tape(runtime, this.serials, options.taped_maths);
    // A clone's deletion asks for a redraw after its own thread has lost its stack.
    wrap(runtime.sequencer, "retireThread", (retire) => (thread) => {
      thread.retiredAt ??= thread.peekStack();
      retire.call(runtime.sequencer, thread);
    });
    runtime.on("SAY", (target) => {
      const { text } = bubbleOf(target);
      if (text) this.#said.push([target.getName(), text]);
    });
  }

  #interceptRequests() {
    const { settings } = this.options;
    const muted = new Set(settings.muted);
    interceptRequests(this.runtime, (name, kind) => {
      if (kind !== "wait" && (!settings.gate || muted.has(name))) return false;
      if (this.#rounds.stepping) {
        const key = `${kind} ${name}`;
        if (!this.#requests.has(key)) {
          this.#requests.set(key, [name, kind, 0, currentBlock(this.runtime)]);
        }
        this.#requests.get(key)[2] += 1;
      }
      return true;
    });
  }

  async #step() {
    this.frame += 1;
    this.#requests.clear();
    this.#said = [];
    if (this.clock.advanceTo(this.frame)) await settle();
    for (const entry of this.inputs.get(this.frame) ?? []) this.devices.deliver(entry);
    if (this.devices.answerIfOpen()) await settle();
    try {
      this.runtime._step();
    } catch (error) {
      // A browser logs the error and steps again. This block throws once and then works; any
      // other would throw in every frame from here on.
      const thread = this.runtime.sequencer.activeThread;
      const opcode = thread?.target.blocks.getBlock(thread.peekStack())?.opcode;
      if (opcode !== "looks_switchbackdroptoandwait") {
        const place = thread ? `, at ${opcode} in ${thread.target.getName()}` : "";
        throw new Error(`it crashes in frame ${this.frame}${place}: ${error}`, { cause: error });
      }
    }
    await settle();
  }

  #record(withState) {
    return encode([
      this.frame,
      this.#rounds.rounds,
      this.#rounds.exit,
      [...this.#requests.values()],
      this.#said,
      this.chance.draws,
      this.state.shownVariables(),
      withState ? this.state.read() : [],
      this.tape?.take() ?? [],
      [...this.#writers].map(([key, block]) => [new Encoded(key), block]),
    ]);
  }

  /** Runs towards frame `last`, and stops early when it has a batch worth sending. */
  async run(last, everyState) {
    const records = [];
    for (let size = 0; this.frame < last && size < BATCH_CHARACTERS;) {
      await this.#step();
      records.push(this.#record(everyState || this.frame === last));
      size += records.at(-1).length;
    }
    return `[${records.join()}]`;
  }

  /** Runs one frame, with a record before its first round, after each round and at its end. */
  async runInDetail() {
    const records = [];
    this.#writers = watchWriters(this.runtime, this.serials);
    this.#rounds.afterRound = () => records.push(this.#record(true));
    await this.#step();
    this.#rounds.afterRound = null;
    return `[${[...records, this.#record(true)].join()}]`;
  }

  screenshot() {
    this.paint();
    return this.runtime.renderer.canvas.toDataURL().split(",")[1];
  }
}
