"""The editor's bundles with no logs, in a fresh page for each project.

Usage: python editor.py [--skip-painting] PROJECT...
"""

import sys

from throttlecheck import Editor, Settings, load
from throttlecheck.runners.editor import EditorRun, lockstep_options
from throttlecheck.runners.players import script_for
from throttlecheck.sensing.protocol import senses_color

SKIP_PAINTING = """async (penIsRead) => {
  const { skipUnreadPainting } = await import("./painting.js");
  skipUnreadPainting(throttlecheck.run.runtime.renderer, penIsRead);
}"""


def main() -> None:
    settings, skips = Settings(), sys.argv[1] == "--skip-painting"
    with Editor() as editor:
        for loaded in map(load, sys.argv[1 + skips :]):
            with editor.page(loaded.project.archive.content) as page:
                page.start(
                    "lockstep",
                    lockstep_options(
                        loaded.project, settings, script_for(loaded, settings), logs=False
                    ),
                )
                if skips:
                    page.page.evaluate(SKIP_PAINTING, senses_color(loaded.project))
                *_, last = EditorRun(page).frames(settings.frames, every_state=False)
                print(last.number)


if __name__ == "__main__":
    main()
