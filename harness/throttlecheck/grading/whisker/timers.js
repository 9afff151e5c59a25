// A suite's own time. It passes with the steps, or at once when the test only waits for it.
/* exported STEP_MS, Timers */

const STEP_MS = 1000 / 30;
const START_DATE = Date.UTC(2024, 0, 1, 12);
/** Each look at the time takes this long, so that a loop that only looks comes to an end. */
const READING_MS = 0.001;

class Timers {
  now = 0;
  #pending = new Map();
  #count = 0;

  add(action, delay, repeats = false) {
    const period = Math.max(Number(delay) || 0, repeats ? 1 : 0);
    this.#pending.set((this.#count += 1), { action, period, repeats, due: this.now + period });
    return this.#count;
  }

  /** Infinity if there is none. */
  get nextDue() {
    return Math.min(...Array.from(this.#pending.values(), ({ due }) => due));
  }

  advanceTo(time) {
    // A timer that these set waits for the next call, so that a chain of them cannot hold it up.
    const newest = this.#count;
    while (this.#pending.size) {
      const [id, timer] = [...this.#pending].reduce((a, b) => (b[1].due < a[1].due ? b : a));
      if (timer.due > time || (id > newest && !timer.period)) break;
      this.now = Math.max(this.now, timer.due);
      if (timer.repeats) timer.due += timer.period;
      else this.#pending.delete(id);
      timer.action();
    }
    this.now = Math.max(this.now, time);
  }

  /** What the suite finds under the browser's names. As there, a timer's error is only logged. */
  globals(log) {
    const read = () => (this.now += READING_MS);
    const date = () => START_DATE + Math.floor(read());
    const starting =
      (repeats) =>
      (action, delay, ...given) => {
        const guarded = () => {
          try {
            action(...given);
          } catch (error) {
            log("uncaught in a timer:", error);
          }
        };
        return this.add(guarded, delay, repeats);
      };
    const clear = (id) => void this.#pending.delete(id);
    return {
      setTimeout: starting(false),
      setInterval: starting(true),
      setImmediate: (action, ...given) => starting(false)(action, 0, ...given),
      clearTimeout: clear,
      clearInterval: clear,
      clearImmediate: clear,
      performance: { now: read },
      Date: class extends Date {
        constructor(...parts) {
          super(...(parts.length ? parts : [date()]));
        }

        static now = date;
      },
    };
  }
}
