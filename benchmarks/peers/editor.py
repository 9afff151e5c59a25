"""The editor's bundles with no logs, in a fresh page for each project.

Usage: python editor.py PROJECT...
"""

import sys

from throttlecheck import Editor, Settings, load
from throttlecheck.runners.editor import EditorRun, lockstep_options
from throttlecheck.runners.players import script_for


def main() -> None:
    settings = Settings()
    with Editor() as editor:
        for loaded in map(load, sys.argv[1:]):
            with editor.page(loaded.project.archive.content) as page:
                page.start(
                    "lockstep",
                    lockstep_options(
                        loaded.project, settings, script_for(loaded, settings), logs=False
                    ),
                )
                *_, last = EditorRun(page).frames(settings.frames, every_state=False)
                print(last.number)


if __name__ == "__main__":
    main()
