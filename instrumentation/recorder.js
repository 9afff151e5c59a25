// What a lockstep run and a real-clock run share: the knobs, the inputs and each frame's record.

import { standInForSpeech } from "./audio.js";
import { seedChance } from "./chance.js";
import { Devices } from "./devices.js";
import { encode } from "./encode.js";
import { HookError, currentBlock, need, wrap } from "./hooks.js";
import { MediaLog } from "./media.js";
import { letOvertake, reorderSprites } from "./order.js";
import { interceptRequests } from "./requests.js";
import { Serials } from "./serials.js";
import { StateReader, bubbleOf } from "./state.js";
import { Tape } from "./tape.js";

export class Recorder {
  frame = 0;
  /** Replaced by whatever counts the rounds. */
  watch = { rounds: 0, exit: "", stepping: false };
  tape = null;
  writers = new Map();
  #requests = new Map();
  #said = [];

  constructor(vm, options) {
    const { runtime } = vm;
    const { settings } = options;
    Object.assign(this, { vm, runtime, settings });
    this.inputs = Map.groupBy(options.inputs, (entry) => entry.frame);
    this.serials = new Serials(runtime);
    this.state = new StateReader(runtime, this.serials);
    this.devices = new Devices(vm, this.serials, options);
    this.chance = seedChance(runtime, settings.seed);
    this.media = options.media ? new MediaLog(runtime) : null;
    if (options.tape) {
      this.tape = new Tape(runtime, this.serials, options.taped_maths, settings.sounds_wait);
    }
    standInForSpeech(runtime, options.speech);
    if (options.start_order) reorderSprites(runtime, options.start_order);
    if (options.overtakes.length) letOvertake(runtime, options.overtakes);
    if (options.logs) this.#listen();
    if (options.logs || settings.muted.length || !settings.gate) this.#interceptRequests();
  }

  #listen() {
    const { runtime } = this;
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
    const { settings } = this;
    const muted = new Set(settings.muted);
    interceptRequests(this.runtime, (name, kind) => {
      if (kind !== "wait" && (!settings.gate || muted.has(name))) return false;
      if (this.watch.stepping) {
        const key = `${kind} ${name}`;
        if (!this.#requests.has(key)) {
          this.#requests.set(key, [name, kind, 0, currentBlock(this.runtime)]);
        }
        this.#requests.get(key)[2] += 1;
      }
      return true;
    });
  }

  pressFlag() {
    const { runtime, settings } = this;
    if (settings.turbo) this.vm.setTurboMode(true);
    runtime.renderer.draw();
    for (const target of runtime.targets) {
      if (settings.hidden.includes(target.getName())) target.setVisible(false);
    }
    need(runtime, "updateCurrentMSecs").call(runtime);
    this.vm.greenFlag();
  }

  startFrame() {
    this.frame += 1;
    this.devices.frame = this.frame;
    this.#requests.clear();
    this.#said = [];
    this.media?.clear();
  }

  deliverInputs() {
    for (const entry of this.inputs.get(this.frame) ?? []) this.devices.deliver(entry);
  }

  /**
   * A browser logs an error and steps again. One block throws once and then works; any other
   * would throw in every frame from here on.
   */
  rethrowUnlessPassing(error) {
    if (error instanceof HookError) throw error;
    const thread = this.runtime.sequencer.activeThread;
    const opcode = thread?.target.blocks.getBlock(thread.peekStack())?.opcode;
    const hasStarted = thread?.peekStackFrame()?.executionContext?.startedThreads;
    if (opcode === "looks_switchbackdroptoandwait" && hasStarted) return;
    const place = thread ? `, at ${opcode} in ${thread.target.getName()}` : "";
    const message = `it crashes in frame ${this.frame}${place}: ${error}`;
    throw new Error(message, { cause: error });
  }

  record(withState) {
    return encode(this.snapshot(withState));
  }

  /** As `editor/records.py` reads it. */
  snapshot(withState) {
    return [
      this.frame,
      this.watch.rounds,
      this.watch.exit,
      [...this.#requests.values()],
      this.#said,
      this.chance.draws,
      this.state.shownVariables(),
      withState ? this.state.read() : [],
      this.tape?.take() ?? [],
      [...this.writers].map(([key, block]) => [JSON.parse(key), block]),
      this.media?.read() ?? [[], []],
      ...(this.watch.spent ? [this.watch.spent] : []),
    ];
  }
}
