"""Grades a class's rules one at a time, keeping what the next can use."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from throttlecheck.compiler.census import block_weights
from throttlecheck.grading.judge import judge
from throttlecheck.grading.rules import rules_in
from throttlecheck.loading import Loaded, load_content

if TYPE_CHECKING:
    from throttlecheck.editor.browser import Editor
    from throttlecheck.sweep.tasks import Recipe


class Grader:
    def __init__(self) -> None:
        self._rules_in = cache(rules_in)
        self._content: bytes | None = None

    def load(self, content: bytes, editor: Editor | None) -> Loaded:
        """A project's rules come one after another, and share its compiled code and rasters."""
        if content != self._content:
            loaded = load_content(content, editor)
            if self._content is not None:
                loaded.wardrobe.borrow(self._loaded.wardrobe)
            self._content, self._weights = content, block_weights(loaded.project)
            self._loaded: Loaded = loaded
        return self._loaded

    def grade(self, recipe: Recipe, editor: Editor | None) -> dict[str, Any]:
        """By one rule, of the project that was loaded last."""
        assert recipe.rule
        file, place, seed_is_given, strict = recipe.rule
        rule = self._rules_in(Path(file), seed_is_given)[place]
        grade = judge(rule, self._loaded, recipe.settings, editor, strict)
        ran = [[*key, weight] for key, weight in self._weights.items() if key in grade.blocks_run]
        return {"rule": grade.to_json(), "ran": ran, "blocks": sum(self._weights.values())}
