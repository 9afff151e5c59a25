// Lets the editor run itself on the real clock, and logs each frame as cheaply as it can.

import { encode } from "./encode.js";
import { watchHand } from "./hand.js";
import { BrowserError, need, wrap } from "./hooks.js";
import { Recorder } from "./recorder.js";

/** A frame can have a million rounds, so this only counts reads of the sequencer's timer. */
function watchRealRounds(runtime) {
  const { sequencer } = runtime;
  const timer = need(sequencer, "timer");
  const workTime = 0.75 * runtime.currentStepTime;
  const watch = { rounds: 0, exit: "idle", stepping: false };
  need(runtime, "redrawRequested");
  wrap(timer, "timeElapsed", (timeElapsed) => () => {
    const elapsed = timeElapsed.call(timer);
    watch.timeWasUp = elapsed >= workTime;
    if (runtime.redrawRequested && !runtime.turboMode) watch.exit = "redraw";
    else if (watch.timeWasUp) watch.exit = "budget";
    else watch.rounds += 1;
    return elapsed;
  });
  wrap(sequencer, "stepThreads", (stepThreads) => () => {
    Object.assign(watch, { rounds: 0, exit: "idle", stepping: true, timeWasUp: false });
    const started = performance.now();
    try {
      return stepThreads.call(sequencer);
    } catch (error) {
      watch.exit = "error";
      throw error;
    } finally {
      watch.stepping = false;
      watch.work = performance.now() - started;
    }
  });
  return watch;
}

export class NativeRun {
  #lines = [];
  #end = null;

  /** Presses the green flag. With a `journal`, the run is recorded. */
  constructor(vm, journal, options) {
    const { runtime } = vm;
    const recorder = new Recorder(vm, options);
    Object.assign(this, { runtime, recorder });
    if (options.logs) recorder.watch = watchRealRounds(runtime);
    journal?.watch(vm);
    if (journal) recorder.devices.listener = (entry) => journal.note(entry);

    const finishFrame = () => {
      const elapsed = performance.now() - flagTime;
      const left = 1000 * options.seconds - elapsed;
      const record = recorder.snapshot(options.every_state || left <= 0);
      const { watch } = recorder;
      this.#lines.push([record, journal?.take(runtime, watch) ?? null, watch.work ?? 0, elapsed]);
      recorder.startFrame();
      if (left <= 0) this.#stop(vm, null);
    };
    wrap(runtime, "_step", (step) => () => {
      recorder.deliverInputs();
      recorder.devices.repeatKey();
      recorder.devices.answerIfOpen();
      // A person acts between frames, so the promise of an answer settles before the frame.
      queueMicrotask(() => {
        try {
          try {
            step.call(runtime);
          } catch (error) {
            recorder.rethrowUnlessPassing(error);
          }
          finishFrame();
        } catch (error) {
          this.#stop(vm, error);
        }
      });
    });
    recorder.pressFlag();
    const flagTime = performance.now();
    this.flagTime = runtime.currentMSecs;
    if (journal) journal.flagTime = this.flagTime;
    recorder.startFrame();
    if (options.hand) watchHand(vm, recorder, recorder.devices.listener);
    vm.start();
  }

  #stop(vm, error) {
    vm.quit();
    const picture = vm.renderer.canvas.toDataURL().split(",")[1];
    this.#end = { error, picture, lost: vm.renderer.gl.isContextLost() };
    this.ended?.();
  }

  /** Waits that long at most, then gives the frames since the last call, and any last picture. */
  async take(milliseconds) {
    await new Promise((resolve) => {
      this.ended = resolve;
      setTimeout(resolve, this.#end ? 0 : milliseconds);
    });
    if (this.#end?.lost) throw new BrowserError("it lost WebGL");
    if (this.#end?.error) throw this.#end.error;
    return [this.#lines.splice(0).map(encode).join("\n"), this.#end?.picture ?? null];
  }
}
