// Lets the editor run itself on the real clock, and logs each frame as cheaply as it can.

import { need, wrap } from "./hooks.js";
import { Recorder } from "./recorder.js";

// Runs of one length differ by a frame or two, so the state is kept for the last few.
const STATE_MILLISECONDS = 100;

/** A frame can have a million rounds, so this only counts reads of the sequencer's timer. */
function watchRealRounds(runtime) {
  const { sequencer } = runtime;
  const timer = need(sequencer, "timer");
  const workTime = 0.75 * runtime.currentStepTime;
  const watch = { rounds: 0, exit: "idle", stepping: false };
  need(runtime, "redrawRequested");
  wrap(timer, "timeElapsed", (timeElapsed) => () => {
    const elapsed = timeElapsed.call(timer);
    if (runtime.redrawRequested && !runtime.turboMode) watch.exit = "redraw";
    else if (elapsed >= workTime) watch.exit = "budget";
    else watch.rounds += 1;
    return elapsed;
  });
  wrap(sequencer, "stepThreads", (stepThreads) => () => {
    Object.assign(watch, { rounds: 0, exit: "idle", stepping: true });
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

export function runNatively(vm, options) {
  const { runtime } = vm;
  const recorder = new Recorder(vm, options);
  if (options.logs) recorder.watch = watchRealRounds(runtime);
  const records = [];
  const work = [];
  return new Promise((resolve) => {
    const finishFrame = () => {
      const elapsed = performance.now() - flagTime;
      const left = 1000 * options.seconds - elapsed;
      records.push(recorder.record(left < STATE_MILLISECONDS));
      work.push(recorder.watch.work ?? 0);
      if (left > 0) return;
      vm.quit();
      const picture = runtime.renderer.canvas.toDataURL().split(",")[1];
      const seconds = elapsed / 1000;
      resolve(JSON.stringify({ records: `[${records.join()}]`, work, seconds, picture }));
    };
    wrap(runtime, "_step", (step) => () => {
      recorder.startFrame();
      recorder.deliverInputs();
      recorder.devices.answerIfOpen();
      try {
        step.call(runtime);
      } finally {
        finishFrame();
      }
    });
    // The GUI is stepping already; starting afresh puts the first frame one period after the flag.
    vm.quit();
    recorder.pressFlag();
    const flagTime = performance.now();
    vm.start();
  });
}
