// Puts the editor on Whisker's clock, where a wait is a number of steps. `engine/steps.py` is the
// engine's twin, and says what that changes.

import { millisecondsOf } from "./audio.js";
import { need, wrap } from "./hooks.js";

const STEP_MILLISECONDS = 1000 / 30;
const TIMER_SECONDS_PER_STEP = 0.075;

const glideStarts = new WeakMap();
const number = (value) => Number(value) || 0;

export function restartGlide(target, x, y) {
  Object.assign(glideStarts.get(target) ?? {}, { x, y });
}

export function countSteps(runtime, soundsWait) {
  const blocks = need(runtime, "_primitives");
  const { control_wait, looks_say, looks_think, motion_goto, sound_play } = blocks;
  let [step, timer] = [0, 0];
  wrap(runtime, "_step", (original) => () => {
    step += 1;
    try {
      original.call(runtime);
    } finally {
      timer += TIMER_SECONDS_PER_STEP;
    }
  });

  /** `begin` returns the seconds, or null not to wait at all. */
  const holding =
    (begin, end, atShare) =>
    (args, util) => {
      const frame = util.stackFrame;
      if (frame.firstStep === undefined) {
        const seconds = begin(args, util, frame);
        if (seconds === null) return end?.(util, frame);
        Object.assign(frame, { firstStep: step, steps: (1000 * seconds) / STEP_MILLISECONDS });
      } else if (step - frame.firstStep >= frame.steps) {
        return end?.(util, frame);
      } else {
        atShare?.(util, frame, (step - frame.firstStep) / frame.steps);
      }
      util.yield();
    };

  const saying = (say) =>
    holding(
      (args, util) => (say(args, util), number(args.SECS)),
      (util) => looks_say({ MESSAGE: "" }, util),
    );

  const glide = holding(
    (args, { target }, frame) => {
      frame.end = { x: number(args.X), y: number(args.Y) };
      if (!(number(args.SECS) > 0)) return null;
      glideStarts.set(target, (frame.start = { x: target.x, y: target.y }));
      return number(args.SECS);
    },
    ({ target }, { end }) => target.setXY(end.x, end.y),
    ({ target }, { start, end }, share) =>
      target.setXY(start.x + share * (end.x - start.x), start.y + share * (end.y - start.y)),
  );

  Object.assign(blocks, {
    control_wait: holding((args, util) => (control_wait(args, util), number(args.DURATION))),
    looks_sayforsecs: saying(looks_say),
    looks_thinkforsecs: saying(looks_think),
    looks_switchbackdroptoandwait: blocks.looks_switchbackdropto,
    motion_glidesecstoxy: glide,
    motion_glideto(args, util) {
      // `go to` knows how to find the place.
      const target = { setXY: (X, Y) => glide({ SECS: args.SECS, X, Y }, util) };
      motion_goto(args, Object.create(util, { target: { value: target } }));
    },
    sound_playuntildone: holding((args, util) => {
      // `start sound` knows how to find it.
      const { sounds, soundBank } = util.target.sprite;
      let length = Infinity;
      const playSound = (_, id) => void (length = millisecondsOf(soundBank, id));
      sound_play(args, { target: { sprite: { sounds, soundBank: { playSound } } } });
      return soundsWait ? length / 1000 : null;
    }),
    sensing_timer: () => timer,
    sensing_resettimer: () => void (timer = 0),
  });
}
