"""Turns a call into one job per project, once its options and outputs are known to be sound."""

import argparse
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, NamedTuple

from throttlecheck.batch.manifest import note_written
from throttlecheck.batch.outputs import Outputs, output_names
from throttlecheck.batch.progress import progress_bar
from throttlecheck.batch.schedule import in_order, inline
from throttlecheck.batch.submissions import Search, Submission, sample
from throttlecheck.batch.tasks import Failure, Outcome, Row, Task
from throttlecheck.cli.options import limits_for
from throttlecheck.errors import ProjectError
from throttlecheck.phrases import counted
from throttlecheck.recordings import is_recording, read_header
from throttlecheck.report.words.terminal import printable
from throttlecheck.system.files import write_whole
from throttlecheck.system.plugins import user_sources

if TYPE_CHECKING:
    from throttlecheck.editor.browser import Editor
    from throttlecheck.inputs import InputScript
    from throttlecheck.runners.loading import LoadedProject
    from throttlecheck.runners.summary import Summary
    from throttlecheck.settings import Settings


class Job(NamedTuple):
    """One project of a call, as a command's work sees it."""

    project: str
    options: argparse.Namespace
    outputs: Mapping[str, Path]
    """By option, for those that the call gave."""
    content: bytes
    loaded: LoadedProject | None = None
    """Where several runs share it."""
    on_summary: Callable[[Summary], None] = lambda summary: None
    """Hears what each of those runs covered."""

    @property
    def editor(self) -> Editor | None:
        return self.options.chosen_editor.shared() if self.options.chosen_editor else None

    def load(self) -> LoadedProject:
        from throttlecheck.runners.loading import load

        return self.loaded or load(self.content, self.editor, self.options.settings.release)

    def script(self, loaded: LoadedProject, settings: Settings | None = None) -> InputScript:
        """The script of the call, which is saved if the call asks for that."""
        from throttlecheck.inputs import dump_inputs
        from throttlecheck.runners.players import script_for

        script = script_for(loaded, settings or self.options.settings, self.options.script)
        if path := self.outputs.get("--save-input"):
            write_whole(path, dump_inputs(script))
        return script


def task_for(
    submission: Submission, work: Callable[[bytes], Row], options: argparse.Namespace
) -> Task | Failure:
    try:
        content = submission.read()
        frames = (
            read_header(content)["frames"] if is_recording(content) else options.settings.frames
        )
        return Task(partial(work, content), limits_for(options, frames))
    except ProjectError as error:
        return Failure(str(error))


def _work_on(
    work: Callable[[Job], Row],
    project: str,
    options: argparse.Namespace,
    outputs: Mapping[str, Path],
    content: bytes,
) -> Row:
    return work(Job(project, options, outputs, content))


def as_row(project: object, outcome: Outcome) -> Row:
    fields = {"error": outcome.message} if isinstance(outcome, Failure) else outcome
    return {"project": str(project), **fields}


class Call:
    def __init__(
        self, options: argparse.Namespace, *other_inputs: Path, recordings: bool = False
    ) -> None:
        """Make it once the user's own code is loaded, since those files are inputs too."""
        self.options = options
        inputs = [each for each in (*options.inputs, *other_inputs, *user_sources()) if each]
        search = Search(options.paths, recordings, inputs)
        self.submissions = search.submissions
        if size := vars(options).get("sample"):
            self.submissions = sample(self.submissions, size)
        self.paths = [each.path for each in self.submissions]
        self.is_alone = len(self.paths) == 1 and self.paths == options.paths
        """The call named one project, so an output option names a file and not a folder."""
        files = (each.file for each in self.submissions)
        self._outputs = Outputs([*files, *inputs])
        if vars(options).get("input") and options.has_sets:
            self._outputs.protect(options.input.rglob("*.json"))
        self._own_outputs: list[dict[str, Path]] = [{} for _ in self.paths]
        if others := search.passed_over:
            such = f"Passed over {counted(len(others), 'other file')}, such as {min(others)}."
            print(printable(such), file=sys.stderr)

    @cached_property
    def names(self) -> list[PurePath]:
        return output_names(self.options.paths, self.paths)

    def _for_each(self, given: Path, suffix: str) -> list[Path]:
        if self.is_alone and suffix and not given.is_dir():
            return [given]
        return [given / f"{name}{suffix}" for name in self.names]

    def inputs_for_each(self, given: Path, suffix: str) -> list[Path]:
        """An input of each project, named as an output would be."""
        paths = self._for_each(given, suffix)
        self._outputs.protect(paths)
        return paths

    def claim(self, option: str, path: Path | None) -> None:
        """An output of the whole call."""
        self._outputs.claim(path, option)

    def claim_each(self, option: str, given: Path | None, suffix: str) -> list[Path]:
        """An output of each project. With no `suffix`, it is a folder."""
        if given is None:
            return []
        paths = self._for_each(given, suffix)
        for own, path in zip(self._own_outputs, paths, strict=True):
            self.claim(option, path)
            own[option] = path
        return paths

    @contextmanager
    def writing_copies(self, given: Path | None, suffix: str = ".sb3") -> Iterator[None]:
        """Claims `-o`. Copies in a folder are noted, so that no later call takes them for work."""
        copies = self.claim_each("-o", given, suffix)
        before = {copy: copy.stat().st_ino for copy in copies if copy.is_file()}
        try:
            yield
        finally:
            new = (each for each in copies if each.is_file())
            if given and given.is_dir() and not self.is_alone:
                note_written(
                    given, (each for each in new if each.stat().st_ino != before.get(each))
                )

    def tasks(self, work: Callable[[Job], Row]) -> Iterator[Task | Failure]:
        options = self.options
        self.claim_each("--save-input", options.save_input, ".json")
        # Workers are spared the paths, of which there can be thousands.
        shared = argparse.Namespace(**vars(options) | {"paths": None, "is_alone": self.is_alone})
        given = zip(self.submissions, self._own_outputs, strict=True)
        if options.has_sets:
            from throttlecheck.cli.script_sets import task_for_set

            return (
                task_for_set(each, work, Job(str(each.path), shared, own, b""), files)
                for (each, own), files in zip(given, self.script_files(), strict=True)
            )
        return (
            task_for(each, partial(_work_on, work, str(each.path), shared, own), options)
            for each, own in given
        )

    def script_files(self) -> list[list[Path] | None]:
        """Each project's in the folder of `--input`. None stands for a search."""
        from throttlecheck.searching.sets import script_files

        if not self.options.input:
            return [None] * len(self.paths)
        return [script_files(self.options.input, name) for name in self.names]

    @contextmanager
    def rows(self, work: Callable[[Job], Row]) -> Iterator[Iterator[Row]]:
        with outcomes_of(self.tasks(work), len(self.paths), self.options.jobs) as outcomes:
            yield map(as_row, self.paths, outcomes, strict=False)


@contextmanager
def outcomes_of(
    tasks: Iterator[Task | Failure], count: int, jobs: int, may_inline: bool = True
) -> Iterator[Iterator[Outcome]]:
    """In order. The workers end however the caller leaves."""
    if count == 1 and may_inline:
        yield map(inline, tasks)
        return
    with closing(in_order(tasks, jobs)) as outcomes:
        yield iter(progress_bar(outcomes, count, "task"))
