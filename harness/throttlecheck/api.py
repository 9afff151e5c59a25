"""What the commands do, for one project, as functions."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from throttlecheck.errors import OverrunError, SettingsError
from throttlecheck.inputs import InputScript, SeededScript, checked
from throttlecheck.limits import Limits
from throttlecheck.recordings import is_recording
from throttlecheck.runners.choice import runner_for
from throttlecheck.runners.loading import LoadedProject, load, read_source
from throttlecheck.runners.players import HAND, require_sprites, script_for
from throttlecheck.runners.summary import Summary
from throttlecheck.settings import Settings, frames_in
from throttlecheck.system.files import write_whole, written_whole
from throttlecheck.system.garbage import collecting_rarely
from throttlecheck.system.watchdog import within
from throttlecheck.trace import Frame, encoded_line, end_line

if TYPE_CHECKING:
    from throttlecheck.checking.check import CheckResult
    from throttlecheck.comparing.compare import CompareResult
    from throttlecheck.diffing.diff import DiffResult
    from throttlecheck.editor.browser import Editor
    from throttlecheck.experiments.knobs import Knob
    from throttlecheck.grading.judge import Grade
    from throttlecheck.linting.findings import Finding
    from throttlecheck.linting.repair import Repaired
    from throttlecheck.runners.game import Game
    from throttlecheck.searching.search import SearchResult

ProjectSource = str | Path | bytes | LoadedProject
_DEFAULTS = Settings()


@contextmanager
def _opened(
    project: ProjectSource,
    settings: Settings,
    editor: Editor | None,
    limits: Limits | None,
    outputs: Iterable[str | Path | None] = (),
) -> Iterator[LoadedProject]:
    if isinstance(project, str | Path) and any(outputs):
        from throttlecheck.batch.outputs import Outputs

        guard = Outputs([Path(project)])
        for output in filter(None, outputs):
            guard.claim(Path(output), "an output")
    with collecting_rarely(), within(limits):
        release = editor.release.version if editor else settings.release
        if isinstance(project, LoadedProject):
            yield project.under(release)
        else:
            yield load(project, editor, release)


@dataclass(frozen=True)
class RunResult:
    last: Frame
    summary: Summary

    def to_json(self) -> dict[str, Any]:
        """The last line of the trace without the pen and sounds, and how much ran."""
        return end_line(self.last) | self.summary.to_json()


def run(
    project: ProjectSource,
    settings: Settings = _DEFAULTS,
    inputs: InputScript | None = None,
    *,
    editor: Editor | None = None,
    trace: str | Path | None = None,
    screenshot: str | Path | None = None,
    media: bool = False,
    limits: Limits | None = None,
) -> RunResult:
    """Runs a project in the engine, or in `editor` if one is given.

    With `media`, the last frame holds the pen's calls and the sounds that started in it.
    """
    exits: Counter[str] = Counter()
    with (
        _opened(project, settings, editor, limits, (trace, screenshot)) as loaded,
        ExitStack() as stack,
    ):
        script = script_for(loaded, settings, inputs)
        running = stack.enter_context(
            runner_for(editor).start(
                loaded, settings, script, pixels=bool(screenshot), media=media or bool(trace)
            )
        )
        lines = stack.enter_context(written_whole(Path(trace))) if trace else None
        for frame in running.frames(settings.frames, every_state=lines is not None):
            exits[frame.exit] += 1
            if lines:
                lines.write(encoded_line(frame, frame.number == settings.frames))
        if screenshot:
            from throttlecheck.runners import screenshot as screenshots

            write_whole(Path(screenshot), screenshots.screenshot(loaded.project, running))
        summary = Summary.of(loaded.project, running.blocks_run(), exits, running.notes())
        return RunResult(frame, summary)


@contextmanager
def play(
    project: ProjectSource,
    settings: Settings = _DEFAULTS,
    editor: Editor | None = None,
    *,
    inputs: InputScript = (),
    limits: Limits | None = None,
) -> Iterator[Game]:
    """A run that the caller steps and steers. Its settings' `frames` and `player` do not apply."""
    from throttlecheck.runners.game import Game

    with _opened(project, settings, editor, limits) as loaded:
        script = script_for(loaded, settings, inputs)
        with runner_for(editor).start(loaded, settings, script, pixels=True, media=True) as running:
            yield Game(loaded.project, running, settings.clock, script)


def diff(
    project: ProjectSource,
    settings: Settings = _DEFAULTS,
    inputs: InputScript | None = None,
    *,
    editor: Editor | None = None,
    out: str | Path | None = None,
    limits: Limits | None = None,
) -> DiffResult:
    """Compares the engine with the editor. Pass an `editor` to share one browser between calls.

    A recording is replayed with no browser. Of the settings, only `sensing` then applies.
    """
    from throttlecheck.diffing.diff import diff

    project = project if isinstance(project, LoadedProject) else read_source(project)
    if isinstance(project, bytes) and is_recording(project):
        from throttlecheck.diffing.recorded import Recorded

        if inputs is not None:
            raise SettingsError("a recording has its own inputs")
        with collecting_rarely(), within(limits):
            return diff(Recorded(project, settings.sensing), Path(out) if out else None)
    from throttlecheck.diffing.lockstep import Lockstep
    from throttlecheck.editor.browser import editor_or_new

    with (
        editor_or_new(editor, settings.release) as browser,
        _opened(project, settings, browser, limits) as loaded,
    ):
        script = script_for(loaded, settings, inputs)
        return diff(Lockstep(loaded, settings, script, browser), Path(out) if out else None)


def record(
    project: ProjectSource,
    settings: Settings = _DEFAULTS,
    inputs: InputScript | None = None,
    *,
    seconds: float = 10,
    cpu_slowdown: float = 1,
    editor: Editor | None = None,
    limits: Limits | None = None,
) -> bytes:
    """Lets the editor run a project on the real clock. `diff` replays what this returns."""
    from throttlecheck.editor.browser import editor_or_new
    from throttlecheck.native.run import run_natively

    with (
        editor_or_new(editor, settings.release) as browser,
        _opened(project, settings, browser, limits) as loaded,
    ):
        inputs = [] if settings.player == HAND else inputs
        script = script_for(loaded, replace(settings, frames=frames_in(seconds)), inputs)
        given = browser, loaded.project, settings, script, seconds, cpu_slowdown
        return run_natively(*given, record=True).recording()


def check(
    project: ProjectSource,
    settings: Settings = _DEFAULTS,
    inputs: InputScript | None = None,
    *,
    knobs: Iterable[str | Knob] | None = None,
    editor: Editor | None = None,
    explain: bool = True,
    limits: Limits | None = None,
) -> CheckResult:
    """Runs the reference and each knob. `explain` adds the runs that find the cause."""
    from throttlecheck.checking.check import check
    from throttlecheck.experiments.knobs import KNOBS, knob_named

    chosen = dict(
        (knob, knob_named(knob)) if isinstance(knob, str) else (knob.__name__, knob)
        for knob in knobs or KNOBS
    )
    with _opened(project, settings, editor, limits) as loaded:
        script = script_for(loaded, settings, inputs)
        return check(loaded, settings, script, chosen, runner_for(editor), explain)


def search(
    project: ProjectSource,
    settings: Settings = _DEFAULTS,
    *,
    effort: float = 1,
    limits: Limits | None = None,
) -> SearchResult:
    """Finds input scripts that run many blocks. The settings' `player` does not apply."""
    from throttlecheck.searching.search import search

    with _opened(project, settings, None, limits) as loaded:
        require_sprites(loaded.project, settings)
        return search(loaded, settings, effort)


def compare(
    old: ProjectSource,
    new: ProjectSource,
    settings: Settings = _DEFAULTS,
    inputs: InputScript | None = None,
    *,
    observe: str = "everything",
    effort: float = 1,
    editor: Editor | None = None,
    limits: Limits | None = None,
) -> CompareResult:
    """Searches for an input on which two projects part, or plays only `inputs`.

    The search is the engine's. An `editor` plays the input that it found again.
    """
    from throttlecheck.comparing.compare import compare
    from throttlecheck.comparing.pair import Pair

    with _opened(old, settings, editor, limits) as was, _opened(new, settings, editor, None) as now:
        settings = replace(settings, release=was.project.behaviour.version)
        pair, scripts = Pair(was, now, settings, observe), None
        if inputs is not None:
            scripts = [SeededScript(settings.seed, settings.frames, checked(inputs))]
        return compare(pair, effort, scripts, runner_for(editor))


def lint(
    project: ProjectSource, *, everything: bool = False, limits: Limits | None = None
) -> list[Finding]:
    """The findings, most serious first. `everything` adds the loops that finish, mirror or poll."""
    from throttlecheck.linting.lint import lint

    with _opened(project, _DEFAULTS, None, limits) as loaded:
        return lint(loaded.project, everything)


def confirm(
    project: ProjectSource,
    settings: Settings = _DEFAULTS,
    inputs: InputScript | None = None,
    *,
    editor: Editor | None = None,
    everything: bool = False,
    limits: Limits | None = None,
) -> list[Finding]:
    """The findings that running confirms, and then those of `lint` that it does not."""
    from throttlecheck.linting.confirm import confirmed_findings
    from throttlecheck.runners.trial import Trial

    with _opened(project, settings, editor, limits) as loaded:
        trial = Trial(loaded, settings, script_for(loaded, settings, inputs), runner_for(editor))
        return confirmed_findings(trial, everything=everything).loops


def repair(
    project: ProjectSource,
    settings: Settings = _DEFAULTS,
    inputs: InputScript | None = None,
    *,
    editor: Editor | None = None,
    limits: Limits | None = None,
) -> Repaired:
    """A copy in which each confirmed loop has the smallest repair that passed its runs."""
    from throttlecheck.comparing.repairs import proved_repair
    from throttlecheck.linting.confirm import confirmed_findings
    from throttlecheck.runners.trial import Trial

    with _opened(project, settings, editor, limits) as loaded:
        trial = Trial(loaded, settings, script_for(loaded, settings, inputs), runner_for(editor))
        return proved_repair(confirmed_findings(trial).loops, trial)[0]


def grade(
    rules: str | Path | Iterable[Callable[[Game], object]],
    project: ProjectSource,
    settings: Settings | None = None,
    *,
    editor: Editor | None = None,
    strict: bool = False,
    limits: Limits | None = None,
) -> list[Grade]:
    """`rules` is a file of rules, a Whisker suite or functions. `settings.frames` caps a rule."""
    from throttlecheck.grading.judge import Grade, judge
    from throttlecheck.grading.marks import weight_of
    from throttlecheck.grading.python_rules import PythonRule
    from throttlecheck.grading.rules import rules_in, usual_settings

    chosen = (
        rules_in(Path(rules))
        if isinstance(rules, str | Path)
        else [
            PythonRule(getattr(each, "__name__", "rule"), each, weight_of(each)) for each in rules
        ]
    )
    with _opened(project, settings or _DEFAULTS, editor, limits) as loaded:
        require_sprites(loaded.project, settings or _DEFAULTS)
    grades = []
    for rule in chosen:
        try:
            used = settings or usual_settings(type(rule))
            with _opened(loaded, used, editor, limits) as opened:
                grades.append(judge(rule, opened, used, runner_for(editor), strict))
        except OverrunError as error:
            grades.append(Grade.failed(rule, str(error)))
    return grades
