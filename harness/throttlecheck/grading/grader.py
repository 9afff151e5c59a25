"""Grades a class one rule at a time, so that a rule that hangs costs no other its verdict."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from throttlecheck.batch.tasks import Failure, Outcome, Row
from throttlecheck.compiler.census import block_weights
from throttlecheck.grading.judge import Grade, judge, knobs_for
from throttlecheck.grading.marks import total
from throttlecheck.grading.rules import Rule, rules_in
from throttlecheck.runners.choice import EditorChoice, runner_for
from throttlecheck.runners.loading import LoadedProject, load
from throttlecheck.runners.summary import CAVEATS, share_of
from throttlecheck.settings import Settings

if TYPE_CHECKING:
    from throttlecheck.editor.browser import Editor

cached_rules = cache(rules_in)


class _Opened(NamedTuple):
    content: bytes
    loaded: LoadedProject
    weights: dict[tuple[str, str], int]


_last_opened: list[_Opened] = []


def _open(content: bytes, editor: Editor | None, release: str) -> _Opened:
    """A project's rules come one after another, and share its compiled code and rasters."""
    if not _last_opened or _last_opened[0].content != content:
        loaded = load(content, editor, release)
        if _last_opened:
            loaded.costumes.borrow(_last_opened[0].loaded.costumes)
        _last_opened[:] = [_Opened(content, loaded, block_weights(loaded.project))]
    return _last_opened[0]


class Grader(NamedTuple):
    rules: Path
    settings: Settings
    seed_is_given: bool
    strict: bool
    editor: EditorChoice | None

    def grade(self, content: bytes, place: int) -> Row:
        """By the rule at that place in the file."""
        editor = self.editor.shared() if self.editor else None
        _, loaded, weights = _open(content, editor, self.settings.release)
        rule = cached_rules(self.rules, self.seed_is_given)[place]
        grade = judge(rule, loaded, self.settings, runner_for(editor), self.strict)
        ran = {key: weights[key] for key in grade.blocks_run & weights.keys()}
        return {
            "rule": grade.to_json(),
            "ran": ran,
            "blocks": sum(weights.values()),
            **grade.caveats,
        }

    def merged(self, rules: Sequence[Rule], outcomes: Sequence[Outcome]) -> Row:
        """One project's row, from the outcomes of its rules."""
        results = [each for each in outcomes if not isinstance(each, Failure)]
        for failure in outcomes:
            if isinstance(failure, Failure) and (failure.cause != "limits" or not results):
                return {"error": failure.message}
        ran = sum({key: n for result in results for key, n in result["ran"].items()}.values())
        blocks = results[0]["blocks"]
        graded = [
            Grade.failed(rule, each.message).to_json()
            if isinstance(each, Failure)
            else each["rule"]
            for rule, each in zip(rules, outcomes, strict=True)
        ]
        return {
            "knobs": list(knobs_for(self.settings)),
            "rules": graded,
            **total(graded),
            "coverage": round(share_of(ran, blocks), 4),
            "blocks_run": ran,
            "blocks": blocks,
            **{
                name: sorted({each for result in results for each in result.get(name, ())})
                for name in CAVEATS
            },
        }
