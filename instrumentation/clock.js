// The virtual clock: dates and timers that move only when a frame starts.

import { onReset, wrap } from "./hooks.js";

const FLAG_TIME = Date.UTC(2024, 0, 1, 12);

let kindOfTimers = null;

/** What the timers are for that are being set now, if the engine has alarms for them too. */
export const timerKind = () => kindOfTimers;

export function settingTimers(kind, action) {
  const outer = kindOfTimers;
  kindOfTimers = kind;
  try {
    return action();
  } finally {
    kindOfTimers = outer;
  }
}

/** `Date.now()` and `new Date()` then ask `now`. */
export function replaceDate(now) {
  wrap(
    window,
    "Date",
    (RealDate) =>
      class extends RealDate {
        constructor(...parts) {
          super(...(parts.length ? parts : [now()]));
        }

        static now = now;
      },
  );
}

export class Clock {
  now = 0;
  #timing;
  #timers = new Map();
  #nextId = 2 ** 30; // Clear of the ids of real timers that loading left behind.

  /** `timing` is a `Timing` of `settings.py`. */
  constructor(timing) {
    this.#timing = timing;
  }

  /** Extensions start their intervals, and loops of timeouts, while the project loads. */
  takeIntervals() {
    wrap(window, "setInterval", () => (action, delay) => this.#add(action, delay, true));
    wrap(window, "clearInterval", () => (id) => this.#timers.delete(id));
    const cancel = clearTimeout;
    wrap(window, "setTimeout", (start) => (...args) => {
      const id = start(...args);
      onReset(() => cancel(id));
      return id;
    });
  }

  /** Loading needs real timeouts, so this comes after it. */
  takeOver() {
    wrap(window, "setTimeout", () => (action, delay) => this.#add(action, delay, false));
    wrap(window, "clearTimeout", () => (id) => this.#timers.delete(id));
    replaceDate(() => FLAG_TIME + this.now);
  }

  #add(action, delay, repeats) {
    const { thirty_frames, timer_lag, sound_lag } = this.#timing;
    const wanted = delay > 0 ? Number(delay) : 0;
    const period = repeats && wanted === 1000 / 30 ? thirty_frames / 30 : wanted;
    const lag = repeats ? 0 : timerKind() === "sound" ? sound_lag : timer_lag;
    this.#timers.set(this.#nextId, { action, due: this.now + period + lag, period, repeats });
    return this.#nextId++;
  }

  /** Returns whether any timer fired. */
  advanceTo(frame) {
    return this.advance(Math.floor((this.#timing.thirty_frames * frame) / 30));
  }

  advance(now) {
    this.now = now;
    const due = [...this.#timers].filter(([, timer]) => timer.due <= this.now);
    for (const [id, timer] of due.sort(([, a], [, b]) => a.due - b.due)) {
      if (!this.#timers.has(id)) continue;
      if (!timer.repeats) this.#timers.delete(id);
      do {
        timer.action();
        timer.due += timer.period;
      } while (timer.repeats && timer.period && timer.due <= this.now);
    }
    return due.length > 0;
  }
}

const channel = new MessageChannel();
const waiting = [];
channel.port1.onmessage = () => waiting.shift()();

/** Resolves once every promise that can settle has: a message waits for all microtasks. */
export function settle() {
  return new Promise((resolve) => {
    waiting.push(resolve);
    channel.port2.postMessage(null);
  });
}
