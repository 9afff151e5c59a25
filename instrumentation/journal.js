// Notes what the editor reads from its real clocks, and changes none of it.
// `Readings` in `engine/recorded.py` says what each part means.

import { replaceDate, settingTimers, timerKind } from "./clock.js";
import { need, wrap, wrapBlocks } from "./hooks.js";

const SETS_A_TIMER = /^(looks_(say|think)forsecs|text2speech_speakAndWait|(microbit|ev3|boost|wedo2)_.*)$/;
const READS_THE_DATE = /^(motion_glide|music_|sensing_current|sensing_dayssince2000)/;
const HOLD_MILLISECONDS = 400;

export class Journal {
  flagTime = 0;
  #events = [];
  #warpReads = [0];
  #dates = [];

  /** Comes before loading, when the Makey Makey starts its interval. */
  constructor() {
    const numbers = new Map();
    const ringing = (alarm, action) => () => {
      this.note(alarm);
      action();
    };
    wrap(window, "setInterval", (start) => (action, ...rest) => {
      return start(timerKind() === "tick" ? ringing(["tick", 0], action) : action, ...rest);
    });
    wrap(window, "setTimeout", (start) => (action, delay, ...rest) => {
      const isStagesHold = delay === HOLD_MILLISECONDS && window.event?.type === "mousedown";
      const kind = timerKind() ?? (isStagesHold ? "hold" : null);
      if (!kind) return start(action, delay, ...rest);
      numbers.set(kind, kind === "hold" ? 0 : (numbers.get(kind) ?? 0) + 1);
      return start(ringing([kind, numbers.get(kind)], action), delay);
    });
  }

  note(event) {
    this.#events.push(event);
  }

  watch(vm) {
    const { runtime } = vm;
    wrapBlocks(
      runtime,
      (opcode) => SETS_A_TIMER.test(opcode),
      (block) => (args, util) => settingTimers("block", () => block(args, util)),
    );
    const keyboard = runtime.ioDevices.keyboard;
    wrap(keyboard, "postData", (post) => (data) => settingTimers("keys", () => post.call(keyboard, data)));
    this.#watchSounds(runtime);
    this.#watchWarp(runtime.sequencer);
    this.#watchDates(runtime);
  }

  #watchSounds(runtime) {
    for (const [serial, { sprite }] of runtime.targets.entries()) {
      for (const [index, { soundId }] of sprite.sounds.entries()) {
        const player = sprite.soundBank.getSoundPlayer(soundId);
        wrap(player, "onEnded", (ended) => () => {
          this.note(["sound", serial, index]);
          ended.call(player);
        });
      }
    }
  }

  #watchWarp(sequencer) {
    const Timer = need(sequencer, "timer").constructor;
    const warpTime = need(sequencer.constructor, "WARP_TIME");
    const journal = this;
    let spent = null;
    wrap(
      Timer.prototype,
      "timeElapsed",
      (timeElapsed) =>
        function () {
          const elapsed = timeElapsed.call(this);
          if (this === sequencer.activeThread?.warpTimer && this !== spent) {
            const reads = journal.#warpReads;
            if (elapsed <= warpTime) reads[reads.length - 1] += 1;
            else {
              reads.push(0);
              spent = this;
            }
          }
          return elapsed;
        },
    );
  }

  #watchDates(runtime) {
    let isNoted = false;
    const { now } = Date;
    const read = () => {
      const time = now();
      if (!isNoted) return time;
      const last = this.#dates.at(-1);
      if (last?.[0] === time - this.flagTime) last[1] += 1;
      else this.#dates.push([time - this.flagTime, 1]);
      return time;
    };
    replaceDate(read);
    wrapBlocks(
      runtime,
      (opcode) => READS_THE_DATE.test(opcode),
      (block) => (args, util) => {
        // The engine does not evaluate monitors.
        isNoted = !util.thread.updateMonitor;
        const result = block(args, util);
        isNoted = false;
        return result;
      },
    );
  }

  /** For the frame that has just run. */
  take(runtime, { rounds, timeWasUp }) {
    const now = runtime.currentMSecs - this.flagTime;
    const readings = [this.#events, now, rounds, timeWasUp, this.#warpReads, this.#dates];
    [this.#events, this.#warpReads, this.#dates] = [[], [0], []];
    return readings;
  }
}
