// Replaces the sequencer's two wall-clock timers with a budget, and observes how frames end.

import { need, wrap } from "./hooks.js";

const reading = (isUp) => (isUp ? Infinity : 0);

/** A budget of rounds and of reads of the warp timer. `work.js` has the other kind. */
export class CountingTimer {
  #rounds = 0;
  #warpReads = 0;
  #warpSpent = false;

  constructor(settings) {
    this.settings = settings;
  }

  startFrame() {
    this.#rounds = 0;
    this.#warpSpent = false;
  }

  /** After a round. */
  isUp() {
    const { settings } = this;
    this.#rounds += 1;
    return this.#rounds >= settings.rounds || (this.#warpSpent && settings.warp_ends_frame);
  }

  startStep() {
    this.#warpReads = 0;
  }

  warpIsOver() {
    this.#warpReads += 1;
    const isOver = this.#warpReads > this.settings.warp_budget;
    this.#warpSpent ||= isOver;
    return isOver;
  }
}

/** Returns the listeners for the start of a frame's rounds and for each test of the exits. */
export function imposeBudget(runtime, timer) {
  const { sequencer } = runtime;
  const listeners = { started() {}, tested() {} };
  let hasBegun = false;

  need(need(sequencer, "timer"), "timeElapsed");
  sequencer.timer = {
    start() {
      hasBegun = false;
      timer.startFrame();
      listeners.started();
    },
    timeElapsed() {
      listeners.tested();
      // The first read comes before the first round.
      const isUp = hasBegun && timer.isUp();
      hasBegun = true;
      return reading(isUp);
    },
  };

  const warpTimer = { timeElapsed: () => reading(timer.warpIsOver()) };
  wrap(sequencer, "stepThread", (stepThread) => (thread) => {
    timer.startStep();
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
export function watchRounds(runtime, listeners, timer) {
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
      watch.spent = timer.work;
    }
  });
  return watch;
}
