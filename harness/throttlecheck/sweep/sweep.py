"""Does the work that a sweep's store lacks."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from throttlecheck import __version__
from throttlecheck.batch.progress import progress_bar
from throttlecheck.batch.schedule import as_finished
from throttlecheck.batch.submissions import Submission
from throttlecheck.batch.tasks import Failure, Row, Task
from throttlecheck.errors import ProjectError
from throttlecheck.limits import Limits
from throttlecheck.searching.sets import read_set
from throttlecheck.sweep.recipes import Recipe
from throttlecheck.sweep.store import Store
from throttlecheck.system.files import sha256


class Sweep:
    """`run` does what is missing; `rows` then gives every result."""

    def __init__(
        self,
        submissions: Sequence[Submission],
        recipes: Sequence[Recipe],
        limits: Limits,
        store: Store,
        script_files: Sequence[list[Path] | None] = (),
    ) -> None:
        """`script_files` has the set of each submission, if the sweep is given a folder of them."""
        self._script_files = script_files
        self._submissions, self._recipes = submissions, recipes
        self._limits, self._store = limits, store
        self._hashes: list[str | Failure] = []
        self._machine_faults: dict[str, Row] = {}
        """Never stored, so that the next sweep tries them again."""

    def _recipes_for(self, number: int) -> Sequence[Recipe]:
        files = self._script_files[number] if self._script_files else None
        if files is None:
            return self._recipes
        return [each._replace(scripts=read_set(files, each.settings)) for each in self._recipes]

    def _under_limits(self, key: str) -> str:
        """Work that passed a limit is done again under other limits."""
        return f"{key} {self._limits}"

    def _finished(self, key: str) -> Row | None:
        stored = self._store.get(key) or self._store.get(self._under_limits(key))
        return stored or self._machine_faults.get(key)

    def _tasks(self) -> Iterator[tuple[str, Task] | None]:
        """One item for each row: None where there is nothing to do."""
        started = set()
        for number, submission in enumerate(self._submissions):
            try:
                content, recipes = submission.read(), self._recipes_for(number)
            except ProjectError as error:
                self._hashes.append(Failure(str(error)))
                yield from (None for _ in self._recipes)
                continue
            self._hashes.append(content_hash := sha256(content))
            for recipe in recipes:
                key = recipe.key(content_hash)
                is_done = key in started or self._finished(key)
                started.add(key)
                yield None if is_done else (key, Task(partial(recipe.apply, content), self._limits))

    def run(self, jobs: int, scheduler: str | None) -> None:
        total = len(self._submissions) * len(self._recipes)
        tasks = filter(None, progress_bar(self._tasks(), total, "row"))
        with closing(as_finished(tasks, jobs, scheduler)) as outcomes:
            for key, outcome in outcomes:
                match outcome:
                    case Failure(message, "machine"):
                        self._machine_faults[key] = {"error": message}
                    case Failure(message, "limits"):
                        self._store.put(self._under_limits(key), {"error": message})
                    case Failure(message):
                        self._store.put(key, {"error": message})
                    case _:
                        self._store.put(key, outcome)

    def rows(self) -> Iterator[Row]:
        for number, (submission, found) in enumerate(
            zip(self._submissions, self._hashes, strict=True)
        ):
            for recipe in (
                self._recipes if isinstance(found, Failure) else self._recipes_for(number)
            ):
                if isinstance(found, Failure):
                    result = {"error": found.message}
                else:
                    result = dict(self._finished(recipe.key(found)) or {})
                yield {
                    "project": str(submission.path),
                    **recipe.columns(),
                    "sha256": None if isinstance(found, Failure) else found,
                    "tool": __version__,
                    "scratch": recipe.editor.release.name
                    if recipe.editor
                    else recipe.settings.release,
                    "browser": result.pop("browser", None),
                    "error": result.pop("error", None),
                    "result": result,
                }
