"""TurboWarp in Chromium, for some frames or until the scripts end. Prints its global variables.

Usage: python turbowarp.py FOLDER_WITH_NODE_MODULES PROJECT [FRAMES]
"""

import base64
import json
import sys
from pathlib import Path

from playwright.sync_api import ViewportSize

from throttlecheck.editor.chromium import chromium

SCAFFOLDING = "node_modules/@turbowarp/packager/dist/scaffolding/scaffolding-min.js"
RUN = """async ([encoded, frames]) => {
  const player = new Scaffolding.Scaffolding();
  player.setup();
  player.appendTo(document.body);
  const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
  const opened = performance.now();
  await player.loadProject(bytes);
  const { runtime } = player.vm;
  const started = performance.now();
  let now = Date.now();
  let rounds = 0;
  if (frames) {
    // Our default budget and clock, and no painting.
    Date.now = () => now;
    runtime.sequencer.timer.start = () => (rounds = 0);
    runtime.sequencer.timer.timeElapsed = () => (rounds++ < 24 ? 0 : 1e9);
    runtime.renderer.draw = () => {};
  }
  runtime.greenFlag();
  for (let frame = 0; frames ? frame < frames : runtime.threads.length; frame++) {
    now += 33;
    runtime._step();
    await null;
  }
  const [seconds, with_load] = [started, opened].map((at) => (performance.now() - at) / 1000);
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
