"""TurboWarp in Chromium, for some frames or until the scripts end. Prints its global variables.

Usage: python turbowarp.py FOLDER_WITH_NODE_MODULES PROJECT [FRAMES LAZY_PEN]
"""

import base64
import json
import sys
from pathlib import Path

from playwright.sync_api import ViewportSize

from throttlecheck.editor.chromium import chromium

SCAFFOLDING = "node_modules/@turbowarp/packager/dist/scaffolding/scaffolding-min.js"
RUN = """async ([encoded, frames, isPenLazy]) => {
  const player = new Scaffolding.Scaffolding();
  player.setup();
  player.appendTo(document.body);
  const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
  const opened = performance.now();
  await player.loadProject(bytes);
  const { runtime } = player.vm;
  const loading = performance.now() - opened;
  let now = Date.now();
  let rounds = 0;
  if (frames) {
    // Our default budget and clock, and no painting.
    Date.now = () => now;
    runtime.sequencer.timer.start = () => (rounds = 0);
    runtime.sequencer.timer.timeElapsed = () => (rounds++ < 24 ? 0 : 1e9);
    const { renderer } = runtime;
    renderer.draw = () => {};
    // Like ours, a lazy pen is painted only when a question about colour reads it.
    const readsPen = /sensing_(coloris)?touchingcolor/.test(player.vm.toJSON());
    const { penLine, penStamp, penClear, isTouchingColor } = renderer;
    const lines = [];
    const paint = () => lines.splice(0).forEach((line) => penLine.apply(renderer, line));
    const afterPainting = (method) => (...given) => (paint(), method.apply(renderer, given));
    Object.assign(renderer, isPenLazy && {
      penLine: (skin, pen, ...ends) => {
        if (readsPen) lines.push([skin, { ...pen, color4f: [...pen.color4f] }, ...ends]);
      },
      penPoint: (skin, pen, x, y) => renderer.penLine(skin, pen, x, y, x, y),
      penStamp: readsPen ? afterPainting(penStamp) : () => {},
      penClear: (skin) => readsPen && ((lines.length = 0), penClear.call(renderer, skin)),
      isTouchingColor: afterPainting(isTouchingColor),
    });
  }
  const started = performance.now();
  runtime.greenFlag();
  for (let frame = 0; frames ? frame < frames : runtime.threads.length; frame++) {
    now += 33;
    runtime._step();
    await null;
  }
  const seconds = (performance.now() - started) / 1000;
  const with_load = seconds + loading / 1000;
  const variables = Object.values(runtime.getTargetForStage().variables);
  const values = variables.filter(({ type }) => type === "").map((v) => [v.name, v.value]);
  return { ...Object.fromEntries(values), seconds, with_load };
}"""


def main() -> None:
    installed, project = map(Path, sys.argv[1:3])
    given = [base64.b64encode(project.read_bytes()).decode(), *map(int, sys.argv[3:])]
    with chromium(ViewportSize(width=480, height=360), headed=False) as context:
        page = context.new_page()
        page.add_script_tag(path=installed / SCAFFOLDING)
        print(json.dumps(page.evaluate(RUN, given)))


if __name__ == "__main__":
    main()
