"""A run of the editor on the real clock, at the machine's own speed."""

import base64
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from playwright.sync_api import Page

from throttlecheck import __version__, recordings
from throttlecheck.diffing.recorded import readings_of
from throttlecheck.editor.browser import Editor
from throttlecheck.editor.records import RecordDecoder
from throttlecheck.engine.maths import FUNCTIONS
from throttlecheck.engine.recorded import Readings
from throttlecheck.errors import BrowserError, SettingsError
from throttlecheck.inputs import InputScript, by_frame, parse_inputs
from throttlecheck.project.model import Project
from throttlecheck.runners.editor import run_options
from throttlecheck.runners.players import HAND
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame

MOST_SECONDS, MOST_SLOWDOWN = 3600, 100
_MILLISECONDS_BETWEEN_TAKES = 15_000
"""Handing frames over takes time from the page, so a run of the usual length does it once."""
_MILLISECONDS_THAT_CLOSING_LOSES = 100


class NativeRun:
    def __init__(self, project: Project, header: dict[str, Any]) -> None:
        self._project, self._header = project, header
        self.lines: list[str] = []
        """For each frame: its record, its readings, its work time and when it ended."""
        self.without_knob: Sequence[Frame] = ()
        """For a run under a knob, the engine's frames that it was compared with."""
        self.picture = b""
        """The stage at the end, as a PNG file."""

    @cached_property
    def _parsed(self) -> list[Any]:
        return [json.loads(line, parse_int=float) for line in self.lines]

    @cached_property
    def frames(self) -> list[Frame]:
        """Without a journal or `every_state`, only the last has the state."""
        decoder = RecordDecoder()
        return [decoder.decode_one(line[0])[0] for line in self._parsed]

    @property
    def work_milliseconds(self) -> list[float]:
        return [line[2] for line in self._parsed]

    @property
    def frame_rate(self) -> float:
        return float(1000 * len(self.lines) / self._parsed[-1][3])

    @property
    def flag_time(self) -> float:
        return float(self._header["flag_time"])

    @property
    def readings(self) -> list[Readings]:
        """Of a run with a journal."""
        entries = by_frame(parse_inputs(self.inputs))
        lines = enumerate(self._parsed, 1)
        return [readings_of(line[1], entries.get(number, [])) for number, line in lines]

    @property
    def inputs(self) -> list[dict[str, Any]]:
        """Of a recorded run: as they arrived, in the form of an input script."""
        return [
            entry
            | {"frame": number}
            | ({"target": int(entry["target"])} if "target" in entry else {})
            for number, line in enumerate(self._parsed, 1)
            for entry in line[1][0]
            if isinstance(entry, dict)
        ]

    def recording(self) -> bytes:
        header = self._header | {"frames": len(self.lines), "inputs": self.inputs}
        return recordings.pack(header, self._project.archive.content, self.lines, self.picture)


def check_timing(seconds: float, cpu_slowdown: float) -> None:
    if not 0 < seconds <= MOST_SECONDS:
        raise SettingsError(f"--seconds must be over 0 and at most {MOST_SECONDS}")
    if not 1 <= cpu_slowdown <= MOST_SLOWDOWN:
        raise SettingsError(f"--cpu-slowdown must be from 1 to {MOST_SLOWDOWN}")


def run_natively(
    editor: Editor,
    project: Project,
    settings: Settings,
    script: InputScript,
    seconds: float,
    cpu_slowdown: float = 1,
    *,
    logs: bool = True,
    record: bool = False,
    journal: bool = False,
    every_state: bool = False,
    meanwhile: Callable[[Page], None] = lambda page: None,
) -> NativeRun:
    """Of the settings, the seed, turbo and the knobs apply. Budgets are the editor's own.

    A `journal` has the clocks' readings and every state, but not a recording's slow tape.
    With the player `hand`, the run is recorded, and ends early if the window is closed.
    """
    check_timing(seconds, cpu_slowdown)
    if settings.steers_scripts:
        raise SettingsError("on the real clock, no loop can be unthrottled and no picks replaced")
    settings = settings.with_rounds(settings.rounds)
    settings = replace(settings, sounds_wait=True, release=editor.release.version)
    by_hand = settings.player == HAND
    record = record or by_hand
    # Every function is taped, so that a machine with other last digits can replay it.
    options = {"seconds": seconds, "hand": by_hand, "taped_maths": list(FUNCTIONS)}
    options |= run_options(project, settings, script, logs) | {"tape": record}
    options["journal"] = journal = journal or record
    options |= dict.fromkeys(("media", "every_state"), journal or every_state)
    with editor.page(project.archive.content, cpu_slowdown) as page:
        header = {
            "tool": __version__,
            "scratch": editor.release.name,
            "browser": editor.browser_version,
            "cpu_slowdown": cpu_slowdown,
            "settings": settings.to_json(),
            "maths": options["taped_maths"],
            "flag_time": page.start("native", options),
        }
        run = NativeRun(project, header)
        meanwhile(page.page)
        wait = _MILLISECONDS_THAT_CLOSING_LOSES if by_hand else _MILLISECONDS_BETWEEN_TAKES
        while not run.picture:
            try:
                text, picture = page.call("run.take", wait)
            except BrowserError:
                if by_hand and page.page.is_closed() and run.lines:
                    break
                raise
            run.lines += text.split("\n") if text else ()
            run.picture = base64.b64decode(picture or "")
    return run
