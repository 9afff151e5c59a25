"""A run of the editor on the virtual clock."""

import base64
import dataclasses
import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from throttlecheck import inputs
from throttlecheck.editor.browser import Editor, EditorPage
from throttlecheck.editor.records import RecordDecoder
from throttlecheck.project.model import Project
from throttlecheck.sensing.protocol import senses_color
from throttlecheck.sensing.tape import Entry
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame


class EditorRun:
    def __init__(self, page: EditorPage) -> None:
        self._call = page.call
        self._decoder = RecordDecoder()
        self._frame = 0

    def taped_frames(
        self, last: int, every_state: bool = True
    ) -> Iterator[tuple[Frame, list[Entry]]]:
        while self._frame < last:
            for frame, tape in self._decoder.decode(self._call("run.run", last, every_state)):
                self._frame = frame.number
                yield frame, tape

    def frames(self, last: int, every_state: bool = True) -> Iterator[Frame]:
        return (frame for frame, _ in self.taped_frames(last, every_state))

    def next_frame_in_detail(self) -> list[tuple[Frame, list[Entry]]]:
        """Records from before the first round, after each round, and the frame's end."""
        self._frame += 1
        return list(self._decoder.decode(self._call("run.runInDetail")))

    def blocks_run(self) -> dict[tuple[str, str], int]:
        # A reporter is listed under the block that holds it, with the same count.
        return {
            (name, block): runs for name, block, runs in json.loads(self._call("run.blocksRun"))
        }

    def screenshot(self) -> bytes:
        return base64.b64decode(self._call("run.screenshot"))


def run_options(settings: Settings, script: inputs.InputScript, logs: bool) -> dict[str, Any]:
    knobs = {"hidden": sorted(settings.hidden), "muted": sorted(settings.muted)}
    return {
        "settings": dataclasses.asdict(settings) | knobs,
        "inputs": inputs.to_json(script),
        "logs": logs,
    }


@contextmanager
def lockstep(
    editor: Editor,
    project: Project,
    settings: Settings,
    script: inputs.InputScript,
    *,
    tape: bool = False,
    taped_maths: Collection[str] = (),
    screenshots: bool = False,
    logs: bool = True,
) -> Iterator[EditorRun]:
    """Without `logs` only the clocks, chance and the outside world are replaced, the page
    is a fresh one, and frames hold nothing but the state."""
    options = run_options(settings, script, logs) | {
        "tape": tape,
        "taped_maths": sorted(taped_maths),
        "pen_is_read": screenshots or senses_color(project),
    }
    with editor.page(project.archive.content, warm=logs) as page:
        page.start("lockstep", options)
        yield EditorRun(page)
