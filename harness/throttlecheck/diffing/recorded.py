"""A recording as the reference. It needs no browser."""

import io
import json
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import Any

from throttlecheck import recordings
from throttlecheck.behaviours import OLDEST, is_version
from throttlecheck.diffing.compare import gate_mismatches, state_mismatches
from throttlecheck.diffing.difference import Difference
from throttlecheck.diffing.reference import Reference, TapedFrames
from throttlecheck.editor.records import RecordDecoder
from throttlecheck.engine.recorded import Alarm, Readings, RecordedRuntime
from throttlecheck.inputs import Input, by_frame, parse_inputs
from throttlecheck.runners.engine import EngineRun
from throttlecheck.runners.loading import load
from throttlecheck.sensing.protocol import Sensing
from throttlecheck.sensing.replay import OffTapeError, Replay
from throttlecheck.sensing.tape import Entry
from throttlecheck.settings import Settings


def readings_of(sent: list[Any], entries: list[Input]) -> Readings:
    """`entries` are the frame's inputs, which the header has in their checked form."""
    events, now, reads_in_time, time_was_up, warp_reads, dates = sent
    given = entries[::-1]

    def event(each: Any) -> Input | Alarm:
        return given.pop() if isinstance(each, dict) else (str(each[0]), *map(int, each[1:]))

    return Readings(
        [event(each) for each in events],
        float(now),
        int(reads_in_time),
        bool(time_was_up),
        list(map(int, warp_reads)),
        [(float(date), int(count)) for date, count in dates],
    )


class Recorded(Reference):
    def __init__(self, content: bytes, sensing: str) -> None:
        header = recordings.read_header(content)
        loaded = load(recordings.read_part(content, recordings.PROJECT))
        self._content, self._lines = content, recordings.read_part(content, recordings.FRAMES)
        with recordings.reading():
            # Where the settings name no release, the pin's name is all that there is.
            release = header["scratch"] if is_version(header["scratch"]) else OLDEST
            saved = Settings(**{"release": release} | header["settings"])
            settings = replace(saved, frames=header["frames"], sensing=sensing)
            script = parse_inputs(header["inputs"])
            super().__init__(loaded, settings, script, list(header["maths"]))
            self._flag_time = float(header["flag_time"])
        if (count := self._lines.count(b"\n")) != settings.frames:
            with recordings.reading():
                raise ValueError(f"it has {count} of its {settings.frames} frames")
        self._inputs = by_frame(script)
        self._readings: list[Readings] = []
        self._lengths: dict[tuple[int, ...], float] | None = {} if header["format"] > 1 else None

    def taped_frames(self, meanwhile: Callable[[], None] | None = None) -> TapedFrames:
        decoder = RecordDecoder()
        for number, line in enumerate(io.BytesIO(self._lines), 1):
            with recordings.reading():
                record, sent, *_ = json.loads(line, parse_int=float)
                frame, tape = decoder.decode_one(record)
                if frame.number != number or not frame.targets:
                    raise ValueError(f"frame {number} is missing")
                if len(self._readings) < number:
                    self._readings.append(readings_of(sent, self._inputs.get(number, [])))
                    self._note_lengths(tape)
            yield frame, tape

    def _note_lengths(self, tape: list[Entry]) -> None:
        if self._lengths is not None and "sound_playuntildone" in self.loaded.project.opcodes:
            for _, owner, (index,), length, _ in (e for e in tape if e[0] == "sound_length"):
                self._lengths[int(owner), int(index)] = float(length)

    def engine_run(self, sensing: Sensing) -> EngineRun:
        """It can run as far as the frames have been read."""
        given = self.loaded.program(), self.settings, sensing, self._flag_time, self._readings
        return EngineRun(self.loaded, RecordedRuntime(*given, self._lengths), media=True)

    def own_run(self) -> EngineRun:
        return self.engine_run(self.loaded.sensing(self.settings.sensing))

    def screenshot(self, frame: int) -> bytes:
        """A recording has only the last, and none if its window was closed."""
        return recordings.read_part(self._content, recordings.PICTURE)

    def locate(self, difference: Difference) -> tuple[str, Difference]:
        """Runs the faulty frame again for just the editor's rounds, whatever asks for a redraw.
        If that gives the editor's state, the gate is at fault; if not, a block is."""
        replay = Replay(self.maths)
        run = self.engine_run(replay)
        for frame, tape in islice(self.taped_frames(), difference.frame):
            replay.feed(tape)
            if frame.number < difference.frame:
                run.run_to(frame.number)
        assert isinstance(run.runtime, RecordedRuntime)
        try:
            run.runtime.open_frame()
            run.runtime.sequencer.force(frame.rounds)
            ours = run.run_to(frame.number)
            replay.expect_end()
        except OffTapeError as error:
            return "semantics", self.describer.off_tape(frame.number, error)
        if found := next(state_mismatches(frame, ours), None):
            return "semantics", self.describer.mismatch(frame, found)
        found = next(gate_mismatches(frame, replace(ours, exit=frame.exit)), None)
        return "gate", self.describer.mismatch(frame, found) if found else difference
