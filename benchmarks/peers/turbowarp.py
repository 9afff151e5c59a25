"""TurboWarp in Chromium, until a project's scripts end. Prints its global variables.

Usage: python turbowarp.py FOLDER_WITH_NODE_MODULES PROJECT
"""

import base64
import json
import sys
from pathlib import Path

from playwright.sync_api import ViewportSize

from throttlecheck.editor.chromium import chromium

SCAFFOLDING = "node_modules/@turbowarp/packager/dist/scaffolding/scaffolding-min.js"
RUN = """async (encoded) => {
  const player = new Scaffolding.Scaffolding();
  player.setup();
  player.appendTo(document.body);
  await player.loadProject(Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0)));
  const { runtime } = player.vm;
  const started = performance.now();
  runtime.greenFlag();
  while (runtime.threads.length) runtime._step();
  const variables = Object.values(runtime.getTargetForStage().variables);
  const values = variables.filter(({ type }) => type === "").map((v) => [v.name, v.value]);
  return { ...Object.fromEntries(values), seconds: (performance.now() - started) / 1000 };
}"""


def main() -> None:
    installed, project = map(Path, sys.argv[1:])
    with chromium(ViewportSize(width=480, height=360), headed=False) as context:
        page = context.new_page()
        page.add_script_tag(path=installed / SCAFFOLDING)
        print(json.dumps(page.evaluate(RUN, base64.b64encode(project.read_bytes()).decode())))


if __name__ == "__main__":
    main()
