"""What the commands do, for one project, as functions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from throttlecheck.analysis.summary import Summary
from throttlecheck.files import write_whole, written_whole
from throttlecheck.inputs import InputScript
from throttlecheck.loading import Loaded, editor_or_new, load
from throttlecheck.memory import collecting_rarely
from throttlecheck.players import play
from throttlecheck.runners import start
from throttlecheck.settings import Settings
from throttlecheck.trace import Frame, encoded_line, trace_line

if TYPE_CHECKING:
    from throttlecheck.analysis.check import CheckResult
    from throttlecheck.analysis.diff import DiffResult
    from throttlecheck.analysis.knobs import Knob
    from throttlecheck.analysis.lint import Finding
    from throttlecheck.editor.browser import Editor
    from throttlecheck.grading.game import Game
    from throttlecheck.grading.judge import Grade

ProjectSource = str | Path | Loaded
_DEFAULTS = Settings()


def _prepared(
    project: ProjectSource, settings: Settings, inputs: InputScript | None, editor: Editor | None
) -> tuple[Loaded, InputScript]:
    loaded = project if isinstance(project, Loaded) else load(project, editor)
    return loaded, play(loaded, settings) if inputs is None else inputs


@dataclass(frozen=True)
class RunResult:
    last: Frame
    summary: Summary

    def to_json(self) -> dict[str, Any]:
        """The last line of the trace, and how much ran."""
        return trace_line(self.last, last=True) | self.summary.to_json()


@collecting_rarely()
def run(
    project: ProjectSource,
    settings: Settings = _DEFAULTS,
    inputs: InputScript | None = None,
    *,
    editor: Editor | None = None,
    trace: str | Path | None = None,
    screenshot: str | Path | None = None,
) -> RunResult:
    """Runs a project in the engine, or in `editor` if one is given."""
    loaded, script = _prepared(project, settings, inputs, editor)
    exits: Counter[str] = Counter()
    with start(loaded, settings, script, editor, bool(screenshot)) as running, ExitStack() as files:
        lines = files.enter_context(written_whole(Path(trace))) if trace else None
        for frame in running.frames(settings.frames, every_state=lines is not None):
            exits[frame.exit] += 1
            if lines:
                lines.write(encoded_line(frame, frame.number == settings.frames))
        if screenshot:
            write_whole(Path(screenshot), running.screenshot())
        notes = () if editor else loaded.wardrobe.notes
        return RunResult(frame, Summary.of(loaded.project, running.blocks_run(), exits, notes))


@collecting_rarely()
def diff(
    project: ProjectSource,
    settings: Settings = _DEFAULTS,
    inputs: InputScript | None = None,
    *,
    editor: Editor | None = None,
    out: str | Path | None = None,
) -> DiffResult:
    """Compares the engine with the editor. Pass an `editor` to share one browser between calls."""
    from throttlecheck.analysis import diff as analysis

    with editor_or_new(editor) as browser:
        loaded, script = _prepared(project, settings, inputs, browser)
        return analysis.diff(loaded, settings, script, browser, Path(out) if out else None)


@collecting_rarely()
def check(
    project: ProjectSource,
    settings: Settings = _DEFAULTS,
    inputs: InputScript | None = None,
    *,
    knobs: Iterable[str | Knob] | None = None,
    editor: Editor | None = None,
    explain: bool = True,
) -> CheckResult:
    """Runs the reference and each knob. `explain` adds the runs that find the cause."""
    from throttlecheck.analysis import check as analysis
    from throttlecheck.analysis.knobs import KNOBS, knob_named

    chosen = dict(
        (knob, knob_named(knob)) if isinstance(knob, str) else (knob.__name__, knob)
        for knob in knobs or KNOBS
    )
    loaded, script = _prepared(project, settings, inputs, editor)
    return analysis.check(loaded, settings, script, chosen, editor, explain)


def lint(project: ProjectSource, *, everything: bool = False) -> list[Finding]:
    """The findings, most serious first. `everything` includes the loops that only poll."""
    from throttlecheck.analysis import lint as analysis

    return analysis.lint(
        (project if isinstance(project, Loaded) else load(project)).project, everything
    )


def grade(
    rules: str | Path | Iterable[Callable[[Game], object]],
    project: ProjectSource,
    settings: Settings | None = None,
    *,
    editor: Editor | None = None,
    strict: bool = False,
) -> list[Grade]:
    """`rules` is a file of rules, a Whisker suite or functions. `settings.frames` caps a rule."""
    from throttlecheck.grading.judge import judge
    from throttlecheck.grading.rules import PythonRule, rules_in, usual_settings

    chosen = (
        rules_in(Path(rules))
        if isinstance(rules, str | Path)
        else [PythonRule(getattr(each, "__name__", "rule"), each) for each in rules]
    )
    loaded = project if isinstance(project, Loaded) else load(project, editor)
    return [
        judge(rule, loaded, settings or usual_settings(type(rule)), editor, strict)
        for rule in chosen
    ]
