// Replaces the sequencer's two wall-clock timers with counts, and observes how frames end.

import { need, wrap } from "./hooks.js";

const reading = (isUp) => (isUp ? Infinity : 0);

/** Returns the listeners for the start of a frame's rounds and for each test of the exits. */
export function imposeBudget(runtime, settings) {
  const { sequencer } = runtime;
  const listeners = { started() {}, tested() {} };
  let frameReads = 0;
  let warpReads = 0;
  let warpSpent = false;

  need(need(sequencer, "timer"), "timeElapsed");
  sequencer.timer = {
    start() {
      frameReads = 0;
      warpSpent = false;
      listeners.started();
    },
    timeElapsed() {
      listeners.tested();
      frameReads += 1;
      return reading(frameReads > settings.rounds || (warpSpent && settings.warp_ends_frame));
    },
  };

  const warpTimer = {
    timeElapsed() {
      warpReads += 1;
      warpSpent ||= warpReads > settings.warp_budget;
      return reading(warpReads > settings.warp_budget);
    },
  };
  wrap(sequencer, "stepThread", (stepThread) => (thread) => {
    warpReads = 0;
    need(thread, "warpTimer");
    thread.warpTimer = warpTimer;
    stepThread.call(sequencer, thread);
  });
  return listeners;
}

/**
 * Counts rounds by watching the sequencer visit threads, so the count owes nothing to the budget.
 * The sequencer reads its timer only if threads are still running, so a frame that ends with no
 * read after its last round ended idle.
 */
export function watchRounds(runtime, listeners) {
  const { sequencer } = runtime;
  const watch = { rounds: 0, exit: "idle", stepping: false, afterRound: null };
  let activeThread = null;
  let visited = false;
  let tested = false;

  need(sequencer, "activeThread");
  need(runtime, "redrawRequested");
  Object.defineProperty(sequencer, "activeThread", {
    get: () => activeThread,
    set(thread) {
      activeThread = thread;
      if (thread) visited = true;
    },
  });
  const closeRound = () => {
    if (!visited) return;
    visited = false;
    tested = false;
    watch.rounds += 1;
    watch.afterRound?.();
  };
  listeners.started = () => watch.afterRound?.();
  listeners.tested = () => {
    closeRound();
    tested = true;
  };
  wrap(sequencer, "stepThreads", (stepThreads) => () => {
    Object.assign(watch, { rounds: 0, exit: "error", stepping: true });
    tested = false;
    try {
      const done = stepThreads.call(sequencer);
      const redraw = runtime.redrawRequested && !runtime.turboMode;
      watch.exit = visited || !tested ? "idle" : redraw ? "redraw" : "budget";
      return done;
    } finally {
      closeRound();
      watch.stepping = false;
    }
  });
  return watch;
}
