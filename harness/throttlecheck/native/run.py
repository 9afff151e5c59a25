"""A run of the editor on the real clock, at the machine's own speed."""

import base64
import json
from typing import NamedTuple

from throttlecheck.editor.browser import Editor
from throttlecheck.editor.records import RecordDecoder
from throttlecheck.inputs import InputScript
from throttlecheck.project.model import Project
from throttlecheck.runners.editor import run_options
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame


class NativeRun(NamedTuple):
    frames: list[Frame]
    """Only those of the last tenth of a second hold the state."""
    work_milliseconds: list[float]
    """How long each frame's rounds took."""
    seconds: float
    picture: bytes
    """The stage at the end, as a PNG file."""

    @property
    def frame_rate(self) -> float:
        return len(self.frames) / self.seconds

    @property
    def end_states(self) -> list[Frame]:
        return [frame for frame in self.frames if frame.targets]


def run_natively(
    editor: Editor,
    project: Project,
    settings: Settings,
    script: InputScript,
    seconds: float,
    cpu_slowdown: float = 1,
    logs: bool = True,
) -> NativeRun:
    """Of the settings, the seed, turbo and the knobs apply. Budgets are the editor's own."""
    with editor.page(project.archive.content, cpu_slowdown, audio=True) as page:
        sent = json.loads(
            page.start("native", run_options(settings, script, logs) | {"seconds": seconds})
        )
    frames = [frame for frame, _ in RecordDecoder().decode(sent["records"])]
    return NativeRun(frames, sent["work"], sent["seconds"], base64.b64decode(sent["picture"]))
