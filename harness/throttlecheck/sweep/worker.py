"""The process that does a sweep's tasks. It reads them from standard input, one at a time."""

import os
import pickle
import queue
import sys
import threading
from dataclasses import asdict
from functools import cache
from typing import TYPE_CHECKING, Any, BinaryIO

from throttlecheck import api
from throttlecheck.analysis.confirm import confirm
from throttlecheck.analysis.lint import all_loops
from throttlecheck.errors import EditorError, SetupError
from throttlecheck.loading import load_content, shared_editor
from throttlecheck.outcomes import result_or_error
from throttlecheck.players import play
from throttlecheck.sweep.tasks import Task

if TYPE_CHECKING:
    from throttlecheck.grading.grader import Grader


@cache
def _grader() -> "Grader":
    from throttlecheck.grading.grader import Grader

    return Grader()


def _work(task: Task) -> dict[str, Any]:
    recipe = task.recipe
    editor = shared_editor(recipe.release, recipe.gui) if recipe.release else None
    load = _grader().load if recipe.rule else load_content
    loaded = load(task.content, editor)
    settings, script = recipe.settings, recipe.script
    match recipe.command:
        case "run":
            result = api.run(loaded, settings, script, editor=editor).to_json()
        case "diff":
            result = api.diff(loaded, settings, script, editor=editor).to_json()
        case "check":
            checked = api.check(
                loaded, settings, script, knobs=recipe.knobs, editor=editor, explain=False
            )
            result = checked.to_json()
        case "lint":
            loops = all_loops(loaded.project)
            if recipe.confirm:
                loops = confirm(
                    loops, loaded, settings, play(loaded, settings) if script is None else script
                )
            result = {"loops": list(map(asdict, loops))}
        case "grade":
            result = _grader().grade(recipe, editor)
        case _:
            from throttlecheck.report.teacher import examine

            result = examine(loaded, settings)
    return result | ({"browser": editor.browser_version} if editor else {})


def _work_twice_if_the_editor_fails(task: Task) -> dict[str, Any]:
    """A browser that died is started again, and the task is not to blame for it."""
    try:
        return _work(task)
    except EditorError:
        return _work(task)


def _read_tasks(source: BinaryIO, tasks: "queue.Queue[Task]") -> None:
    try:
        while True:
            tasks.put(pickle.load(source))
    finally:
        # The sweep is over, or was killed. Even a task that hangs must not outlive it.
        os._exit(0)


def main() -> None:
    # What a user's player prints must not mix with the results.
    results = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # Nor may it read the tasks. On Windows, a read that waits there would block loading NumPy.
    source = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    tasks: queue.Queue[Task] = queue.Queue()
    threading.Thread(target=_read_tasks, args=(source, tasks), daemon=True).start()
    while True:
        task = tasks.get()
        try:
            pickle.dump(result_or_error(_work_twice_if_the_editor_fails, task), results)
        except SetupError as error:
            pickle.dump(error, results)
        results.flush()


if __name__ == "__main__":
    main()
