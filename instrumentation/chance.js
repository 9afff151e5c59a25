// The seeded random stream, mulberry32. Only blocks draw from it; the VM's ids keep the browser's.

import { wrap, wrapBlocks } from "./hooks.js";

const DRAWING_BLOCKS =
  /^(operator_random|motion_(goto|glideto|pointtowards)|looks_switchbackdropto.*|data_(item|delete|replaceitem)oflist|data_insertatlist)$/;

export function seedChance(runtime, seed) {
  /** A driver can put a stream of its own into `borrowed`, and `picks.js` moves `position`. */
  const chance = { draws: 0, position: 0, borrowed: null, beforeDraw: null };
  let insideBlock = false;
  wrap(Math, "random", (browsers) => () => {
    if (!insideBlock) return browsers();
    chance.draws += 1;
    if (chance.borrowed) return chance.borrowed();
    chance.beforeDraw?.();
    chance.position += 1;
    const state = (seed + Math.imul(chance.position, 0x6d2b79f5)) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  });
  wrapBlocks(
    runtime,
    (opcode) => DRAWING_BLOCKS.test(opcode),
    (block) => (args, util) => {
      insideBlock = true;
      try {
        return block(args, util);
      } finally {
        insideBlock = false;
      }
    },
  );
  return chance;
}
