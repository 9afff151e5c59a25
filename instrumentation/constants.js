// Measures the times that lockstep replaces, by letting the VM run itself on a clock of ours.

import { encode } from "./encode.js";
import { wrap, wrapBlocks } from "./hooks.js";

const TICK = 1 / 64;
const SECONDS = 10;

/** The project's flag script loops for ever, and so does a warp block that the key "a" calls. */
export function measureConstants(vm, clock) {
  const { runtime } = vm;
  let steps = 0;
  wrap(runtime, "_step", () => () => (steps += 1));
  // The sequencer has held on to the real `Date` since it was made.
  wrap(Date, "now", () => () => clock.now);
  runtime.currentStepTime = null; // Our host has set it, but here that is for the VM to do.
  vm.start();
  clock.advance(1000 * SECONDS + TICK);
  const period = (1000 * SECONDS) / steps;

  // Time passes only in the loops' one block, so a frame's length is what the VM allowed it.
  wrapBlocks(
    runtime,
    (opcode) => opcode === "control_incr_counter",
    () => () => void (clock.now += TICK),
  );
  const lengthOfFrame = (start) => {
    runtime.stopAll();
    start();
    const before = clock.now;
    runtime.redrawRequested = false;
    runtime.sequencer.stepThreads();
    return clock.now - before;
  };
  const measured = {
    period,
    work: lengthOfFrame(() => vm.greenFlag()),
    warp: lengthOfFrame(() => vm.postIOData("keyboard", { key: "a", isDown: true })),
  };
  return encode(Object.entries(measured));
}
