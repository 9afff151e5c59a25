// Skips WebGL drawing that nothing will read. The renderer's own code still runs in full, so it
// makes the same rasters; only the calls that would fill pixels are dropped.

import { need, wrap } from "./hooks.js";

/** Returns a function that draws the stage for real. */
export function skipUnreadPainting(renderer, penIsRead) {
  let skipping = !penIsRead;
  for (const call of ["clear", "drawArrays", "drawElements"]) {
    wrap(renderer.gl, call, (original) => (...args) => {
      if (!skipping) original.apply(renderer.gl, args);
    });
  }
  const draw = need(renderer, "draw");
  const drawing = (skip) => () => {
    skipping = skip;
    draw.call(renderer);
    skipping = !penIsRead;
  };
  renderer.draw = drawing(true);
  return drawing(false);
}
