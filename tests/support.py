"""Runs a project both ways, so that a new case is a few lines."""

import os
from contextlib import suppress
from pathlib import Path

import pytest

import throttlecheck
from throttlecheck import Settings
from throttlecheck.authoring.projects import project, sprite
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import LoadedProject
from throttlecheck.trace import trace_line

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
RELEASED = ROOT / "tests/released"
"""What earlier releases wrote for the examples, in a folder for each."""
CORPUS = Path(os.environ.get("THROTTLECHECK_CORPUS", ROOT.parent / "shared/corpus"))
NO_BROWSER = "--without-browser"
SLOWDOWN = int(os.environ.get("THROTTLECHECK_TEST_SLOWDOWN", "1"))
"""How many times slower an emulator is. It stretches the time that a test allows."""

POSIX_ONLY = pytest.mark.skipif(os.name == "nt", reason="Windows has no such signal or name")

RULES = EXAMPLES / "boat-race/instant_rules.py"
EVERY_COMMAND = [
    ("run", "--frames=2"),
    ("diff", "--frames=2"),
    ("check", "--frames=2"),
    ("lint",),
    ("search", "--effort=0.001"),
    ("grade", RULES),
    ("report",),
    ("native", "--seconds=0.1"),
    ("sweep", "--frames=2", "--out=out"),
    ("releases", "compare", "--frames=2", "--only=exit: idle", "5.0.300", "5.0.300"),
    ("shrink", "--frames=2", "--knob=budget", "-o", "out"),
]
"""Those that take projects, each up to its paths."""


def skip_if_for_a_browser(message):
    if NO_BROWSER in message:
        pytest.skip("it needs a browser")
    if "npm is needed" in message and os.environ.get("THROTTLECHECK_CHROMIUM") == NO_BROWSER:
        pytest.skip("it needs npm, to fetch what the browser runs")


def slashed(text):
    """With its paths as POSIX writes them."""
    return str(text).replace(os.sep, "/")


def link(path, target):
    """Returns whether there is one now. Windows lets only some users make them, and Wine none."""
    with suppress(OSError):
        path.symlink_to(Path(target), (path.parent / target).is_dir())
    return path.is_symlink()


def corpus_files(folder):
    """Parameters for a test over a corpus folder, or one skip that says why there are none."""
    files = sorted((CORPUS / folder).glob("*.sb*"))
    reason = f"no corpus at {CORPUS}; it is other people's work, so set THROTTLECHECK_CORPUS"
    missing = pytest.param(None, marks=pytest.mark.skip(reason=reason))
    return [pytest.param(file, id=file.name) for file in files] or [missing]


def loaded(*parts):
    """From a file's bytes, from sprites, or from the scripts of one sprite called A."""
    if isinstance(parts[0], bytes):
        return throttlecheck.load(parts[0])
    return loaded(project(sprite("A", *parts)) if isinstance(parts[0], list) else project(*parts))


class Seen:
    def __init__(self, frames):
        self.frames = frames
        self.lines = [trace_line(frame, last=True) for frame in frames]

    def target(self, name="A", frame=0):
        """At the given frame, counted from 1, or else at the last."""
        return next(each for each in self.lines[frame - 1]["targets"] if each["name"] == name)

    def __call__(self, name, frame=0):
        stage = self.target("Stage", frame)
        return (stage["variables"] | stage["lists"])[name]

    def over_time(self, name):
        return [self(name, frame.number) for frame in self.frames]


def in_engine(*parts, inputs=(), frames=5, **settings):
    game = parts[0] if isinstance(parts[0], LoadedProject) else loaded(*parts)
    with ENGINE.start(game, Settings.of(frames=frames, **settings), inputs, media=True) as run:
        return Seen(list(run.frames(frames)))


class Ways:
    def __init__(self, editor):
        self.editor = editor

    def diff(self, *parts, inputs=(), frames=5, out=None, **settings):
        chosen = Settings.of(frames=frames, **settings)
        return throttlecheck.diff(loaded(*parts), chosen, inputs, editor=self.editor, out=out)

    def both(self, *parts, **options):
        """Asserts that the runners agree in every frame and answer, and returns the frames."""
        result = self.diff(*parts, **options)
        assert (result.verdict, result.difference) == ("match", None)
        assert [each for each in result.answers if each["agreed"] != each["asked"]] == []
        return in_engine(*parts, **options, release=self.editor.release.version)
