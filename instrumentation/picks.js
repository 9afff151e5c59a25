// Moves the random stream before each turn, as `picks.py` lays down. `engine/picks.py` is its twin.

import { wrap } from "./hooks.js";

const SPARE_STRIDE = 4099;

function spareStart(key) {
  let position = 0;
  for (const letter of key) position = (position * 31 + letter.codePointAt(0)) % 2 ** 31;
  return 2 ** 31 + position;
}

/** `plan` is a `PickPlan`. Returns a function that gives this run's own `starts` so far. */
export function dealPicks(runtime, chance, plan) {
  const { sequencer } = runtime;
  const planned = new Map(Object.entries(plan.starts));
  const starts = new Map();
  const numbers = new WeakMap();
  const clonesNumbered = new Map();
  let stepping = null;
  let hasDrawn = false;

  function keyOf({ target, topBlock, updateMonitor }) {
    const name = target.getName();
    if (!target.isOriginal && !numbers.has(target)) {
      clonesNumbered.set(name, (clonesNumbered.get(name) ?? 0) + 1);
      numbers.set(target, clonesNumbered.get(name));
    }
    return updateMonitor ? "" : `${name}\n${numbers.get(target) ?? 0}\n${topBlock}`;
  }

  chance.beforeDraw = () => {
    if (hasDrawn) return;
    hasDrawn = true;
    const key = stepping ? keyOf(stepping) : "";
    if (!starts.has(key)) starts.set(key, []);
    const turn = plan.mode === "fixed" ? 0 : starts.get(key).length;
    if (plan.mode !== "note") {
      chance.position = planned.get(key)?.[turn] ?? spareStart(key) + turn * SPARE_STRIDE;
    }
    starts.get(key).push(chance.position);
  };
  wrap(sequencer, "stepThread", (stepThread) => (thread) => {
    [stepping, hasDrawn] = [thread, false];
    try {
      stepThread.call(sequencer, thread);
    } finally {
      [stepping, hasDrawn] = [null, false];
    }
  });
  return () => JSON.stringify(Object.fromEntries(starts));
}
