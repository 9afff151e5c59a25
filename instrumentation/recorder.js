// What a lockstep run and a real-clock run share: the knobs, the inputs and each frame's record.

import { seedChance } from "./chance.js";
import { Devices } from "./devices.js";
import { Encoded, encode } from "./encode.js";
import { currentBlock, need, wrap } from "./hooks.js";
import { MediaLog } from "./media.js";
import { interceptRequests } from "./requests.js";
import { Serials } from "./serials.js";
import { StateReader, bubbleOf } from "./state.js";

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
    this.devices = new Devices(vm, this.serials);
    this.chance = seedChance(runtime, settings.seed);
    this.media = options.media ? new MediaLog(runtime) : null;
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
    this.vm.setTurboMode(settings.turbo);
    runtime.renderer.draw();
    for (const target of runtime.targets) {
      if (settings.hidden.includes(target.getName())) target.setVisible(false);
    }
    need(runtime, "updateCurrentMSecs").call(runtime);
    this.vm.greenFlag();
  }

  startFrame() {
    this.frame += 1;
    this.#requests.clear();
    this.#said = [];
    this.media?.clear();
  }

  deliverInputs() {
    for (const entry of this.inputs.get(this.frame) ?? []) this.devices.deliver(entry);
  }

  /** As `editor/records.py` reads it. */
  record(withState) {
    return encode([
      this.frame,
      this.watch.rounds,
      this.watch.exit,
      [...this.#requests.values()],
      this.#said,
      this.chance.draws,
      this.state.shownVariables(),
      withState ? this.state.read() : [],
      this.tape?.take() ?? [],
      [...this.writers].map(([key, block]) => [new Encoded(key), block]),
      this.media?.read() ?? [[], []],
    ]);
  }
}
