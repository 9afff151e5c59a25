"""The editor as a runner: in lockstep, on the virtual clock."""

import base64
import io
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from throttlecheck import inputs
from throttlecheck.compiler.start_order import overtaking_pairs, start_order
from throttlecheck.editor.browser import Editor, EditorPage
from throttlecheck.editor.records import RecordDecoder
from throttlecheck.loopwatch import LoopWatch, VisitRecord
from throttlecheck.project.model import Project
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.runners.protocol import Run
from throttlecheck.runners.steering import NOTING, loops_to_watch, pick_plan
from throttlecheck.sensing.protocol import Color, Picture, senses_color
from throttlecheck.sensing.sliders import sliders_of
from throttlecheck.sensing.tape import Entry
from throttlecheck.settings import CLOCKS, SPEECH, Settings, Speech
from throttlecheck.trace import Frame


class EditorRun(Run):
    """Calls into `instrumentation/lockstep.js`."""

    def __init__(self, page: EditorPage) -> None:
        self._call = page.call
        self._decode = RecordDecoder().decode
        self._frame = 0

    def taped_frames(
        self, last: int, every_state: bool = True
    ) -> Iterator[tuple[Frame, list[Entry]]]:
        while self._frame < last:
            for frame, tape in self._decode(self._call("run.run", last, every_state)):
                self._frame = frame.number
                yield frame, tape

    def frames(self, last: int, every_state: bool = True) -> Iterator[Frame]:
        return (frame for frame, _ in self.taped_frames(last, every_state))

    def next_frame_in_detail(self) -> list[tuple[Frame, list[Entry]]]:
        """Records from before the first round, after each round, and the frame's end."""
        self._frame += 1
        return list(self._decode(self._call("run.runInDetail")))

    def state(self) -> Frame:
        return next(self._decode(self._call("run.state")))[0]

    def deliver(self, entry: inputs.Input) -> None:
        self._call("run.deliver", *inputs.to_json([entry]))

    def touches(self, serial: int, name: str) -> bool:
        return bool(self._call("run.touches", serial, name))

    def touches_color(self, serial: int, color: Color) -> bool:
        return bool(self._call("run.touchesColor", serial, color))

    def blocks_run(self) -> dict[tuple[str, str], int]:
        # A reporter is listed under the block that holds it, with the same count.
        return {
            (name, block): runs for name, block, runs in json.loads(self._call("run.blocksRun"))
        }

    def visits(self) -> list[VisitRecord]:
        return [VisitRecord(*each) for each in json.loads(self._call("run.visits"))]

    def pick_starts(self) -> dict[str, list[int]]:
        return dict(json.loads(self._call("run.pickStarts")))

    def pixels(self) -> Picture:
        import numpy as np
        from PIL import Image

        return np.array(Image.open(io.BytesIO(self.screenshot())).convert("RGB"))

    def screenshot(self) -> bytes:
        """The renderer's own picture, as a PNG file. It has no monitors."""
        return base64.b64decode(self._call("run.screenshot"))

    def drive(
        self,
        driver: str,
        arguments: Sequence[Any],
        on_frame: Callable[[Frame], None],
        every_state: bool,
    ) -> Any:
        result, records = self._call("drive", driver, arguments, every_state)
        for frame, _ in self._decode(records):
            on_frame(frame)
        return result


def run_options(
    project: Project, settings: Settings, script: inputs.InputScript, logs: bool
) -> dict[str, Any]:
    """What `instrumentation/recorder.js` needs, on any clock."""
    speech = SPEECH if settings.sounds_wait else Speech(0, 0)
    return {
        "settings": settings.to_json(),
        "inputs": inputs.to_json(script),
        "logs": logs,
        "start_order": start_order(project, settings.order) if settings.order else None,
        "overtakes": sorted(overtaking_pairs(project, settings.overtakes)),
        "speech": speech._asdict(),
        "sliders": [slider._asdict() for slider in sliders_of(project)],
        "frames_before_repeat": inputs.FRAMES_BEFORE_REPEAT,
    }


def _computer_options(project: Project, settings: Settings) -> dict[str, Any] | None:
    """What `instrumentation/work.js` needs."""
    if not settings.computer:
        return None
    from throttlecheck.compiler.prices import REPEATED, Prices
    from throttlecheck.engine.work import EARLY_HIT, MOST_COLOR_PIXELS
    from throttlecheck.sensing.costumes import CostumeCache

    costs, (limit, warp_limit) = settings.computer.costs, settings.work_limits()
    # A cache of its own, since a run's notes are about the costumes in the project's.
    prices = Prices(project, costs, CostumeCache(project))
    return {
        "costs": costs._asdict(),
        "limit": limit,
        "warp_limit": warp_limit,
        "sprites": prices.to_json(),
        "repeated": REPEATED,
        "early_hit": EARLY_HIT,
        "most_color_pixels": MOST_COLOR_PIXELS,
    }


def lockstep_options(
    project: Project, settings: Settings, script: inputs.InputScript, logs: bool
) -> dict[str, Any]:
    timing = CLOCKS[settings.clock]._asdict()
    computer = _computer_options(project, settings)
    return run_options(project, settings, script, logs) | {"timing": timing, "computer": computer}


class EditorRunner:
    def __init__(self, editor: Editor, logs: bool = True) -> None:
        """Without `logs` only the clocks, chance and the outside world are replaced, each page
        is a fresh one, and frames hold nothing but the state."""
        self.editor = editor
        self._logs = logs

    @contextmanager
    def start(
        self,
        loaded: LoadedProject,
        settings: Settings,
        script: inputs.InputScript = (),
        *,
        pixels: bool = False,
        counts: bool = False,
        driven: bool = False,
        media: bool = False,
        loops: LoopWatch | None = None,
        notes_picks: bool = False,
        tape: bool = False,
        taped_maths: Collection[str] = (),
        meanwhile: Callable[[], None] | None = None,
    ) -> Iterator[EditorRun]:
        """`meanwhile` is called while the page loads the project and starts on all its frames."""
        # Prices name blocks and measure costumes, which releases load differently.
        project = (loaded.under(settings.release) if settings.computer else loaded).project
        loops = loops_to_watch(loaded, settings, loops)
        picks = NOTING if notes_picks else pick_plan(self, loaded, settings, script)
        options = lockstep_options(project, settings, script, self._logs) | {
            "media": media,
            "stepped": driven and settings.clock == "ideal",
            "loops": loops and loops._asdict(),
            "picks": picks and picks._asdict(),
            "tape": tape,
            "taped_maths": sorted(taped_maths),
            "pen_is_read": pixels or senses_color(loaded.project),
        }
        with self.editor.page(loaded.project.archive.content, warm=self._logs) as page:
            page.start("startLockstep" if meanwhile else "lockstep", options)
            if meanwhile:
                meanwhile()
                page.call("started")
            yield EditorRun(page)
