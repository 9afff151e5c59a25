"""What a sweep does to each project, and the name under which it keeps the result."""

import json
from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from throttlecheck import __version__
from throttlecheck.batch.tasks import Row
from throttlecheck.inputs import InputScript, to_json
from throttlecheck.runners.choice import EditorChoice, runner_for
from throttlecheck.runners.loading import LoadedProject, load
from throttlecheck.runners.players import SEARCH, script_for
from throttlecheck.searching.sets import ScriptSet, combined, named
from throttlecheck.settings import PROFILES, Settings
from throttlecheck.system.files import sha256

if TYPE_CHECKING:
    from throttlecheck.api import RunResult
    from throttlecheck.checking.check import CheckResult
    from throttlecheck.diffing.diff import DiffResult


class Recipe(NamedTuple):
    command: str
    profile: str
    settings: Settings
    script: InputScript | None
    editor: EditorChoice | None
    """Always for `diff` and `native`, and for `run` or `check` in place of the engine."""
    knobs: tuple[str, ...]
    confirm: bool
    user_files: tuple[str, ...]
    """Hashes of the user's players, knobs, rules and Scratch builds, so that an edit is noticed."""
    scripts: ScriptSet | None = None
    """In place of `script`."""
    explain: bool = False
    rules: Path | None = None
    seed_is_given: bool = False
    """If so, it overrides a Whisker test's own."""

    def key(self, content_hash: str) -> str:
        """Another version of the tool does the work again."""
        plain = {
            # Their hash is in `user_files`, and their path does not matter.
            "rules": None,
            "settings": self.settings.to_json(),
            "script": self.script and to_json(self.script),
            "scripts": [(name, sha256(each.dump())) for name, each in (self.scripts or {}).items()],
        }
        return sha256(json.dumps([__version__, content_hash, self._asdict() | plain]).encode())

    def columns(self) -> Row:
        shown = ("player", "seed", "rounds", "frames", "sensing", "clock")
        settings = {name: getattr(self.settings, name) for name in shown}
        settings |= (
            {"player": "script"} if self.script is not None or self.scripts is not None else {}
        )
        if self.settings.computer:
            settings["rounds"] = self.settings.budget_words
        settings["other_settings"] = self._other_settings((*shown, "computer", "computer_speed"))
        runner = "both" if self.command == "diff" else "editor" if self.editor else "engine"
        return {"command": self.command, "runner": runner, "profile": self.profile, **settings}

    def _other_settings(self, shown: Container[str]) -> str:
        """Those that are not the profile's. The tables must not mix rows that differ in them."""
        usual = PROFILES[self.profile].to_json()
        return " ".join(
            f"{name}={json.dumps(value, ensure_ascii=False)}"
            for name, value in self.settings.to_json().items()
            if name not in shown and value != usual.get(name)
        )

    def apply(self, content: bytes) -> Row:
        editor = self.editor.shared() if self.editor else None
        loaded, scripts = load(content, editor, self.settings.release), self.scripts
        if self.command == "lint":
            return self._lint(loaded)
        browser = {"browser": editor.browser_version} if editor else {}
        if self.command == "native":
            return self._native(loaded) | browser
        if self.command == "grade":
            return self._grade(loaded) | browser
        if self.settings.player == SEARCH:
            from throttlecheck.searching.search import search

            scripts = named(search(loaded, self.settings).scripts)
        if scripts is None:
            return self._run(loaded, self.settings, self.script).to_json() | browser
        results = {
            name: self._run(loaded, each.applied_to(self.settings), each.inputs)
            for name, each in scripts.items()
        }
        rows = {name: each.to_json() for name, each in results.items()}
        return combined(rows, loaded.project, (each.summary for each in results.values())) | browser

    def _lint(self, loaded: LoadedProject) -> Row:
        from throttlecheck.linting.confirm import confirm
        from throttlecheck.linting.lint import all_loops
        from throttlecheck.linting.rows import about_set, finding_rows
        from throttlecheck.runners.engine import ENGINE
        from throttlecheck.runners.summary import caveats_of
        from throttlecheck.searching.trials import trials_for

        loops = all_loops(loaded.project)
        if not self.confirm:
            return {"loops": [each.to_json() for each in loops], **caveats_of(loaded.project)}
        plays = trials_for(loaded, self.settings, self.script, self.scripts, ENGINE)
        loops, summary = confirm(loops, *plays.values())
        rows = finding_rows(loops, plays, None)
        return {"loops": rows, **summary.to_json(), **about_set(loops, plays)}

    def _native(self, loaded: LoadedProject) -> Row:
        from throttlecheck.experiments.knobs import KNOBS
        from throttlecheck.native.measure import native

        assert self.editor
        script = script_for(loaded, self.settings, self.script)
        knobs, seconds = {name: KNOBS[name] for name in self.knobs}, self.settings.frames / 30
        given = loaded, self.settings, script, self.editor.shared()
        return native(*given, seconds=seconds, knobs=knobs)[0]

    def _grade(self, loaded: LoadedProject) -> Row:
        """A rule may read the muted sprites' own state, so `check` compares the full state."""
        from throttlecheck import api
        from throttlecheck.grading.grader import cached_rules
        from throttlecheck.grading.judge import flips_under
        from throttlecheck.grading.rules import usual_settings

        assert self.rules
        editor = self.editor.shared() if self.editor else None
        rules = cached_rules(self.rules, self.seed_is_given)
        given = loaded, self.settings, self.script
        checked = api.check(*given, knobs=self.knobs, editor=editor, explain=False)
        settings = replace(self.settings, frames=usual_settings(type(rules[0])).frames)
        runner = runner_for(editor)
        return {
            "rules": [flips_under(rule, loaded, settings, runner, self.knobs) for rule in rules],
            "flagged": {name: knob.views["full_state"] for name, knob in checked.knobs.items()},
            **checked.summary.caveats(),
        }

    def _run(
        self, loaded: LoadedProject, settings: Settings, script: InputScript | None
    ) -> RunResult | DiffResult | CheckResult:
        from throttlecheck import api

        editor = self.editor.shared() if self.editor else None
        given = loaded, settings, script
        match self.command:
            case "run":
                return api.run(*given, editor=editor)
            case "diff":
                return api.diff(*given, editor=editor)
            case _:
                return api.check(*given, knobs=self.knobs, editor=editor, explain=self.explain)
