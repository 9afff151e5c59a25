import pytest

from generated import FAILURES, compare
from throttlecheck import Limits, load
from throttlecheck.authoring.generated import generated
from throttlecheck.compiler.sharing import shared_reporters
from throttlecheck.engine.runtime import Runtime


@pytest.mark.parametrize("batch", [1, 2])
@pytest.mark.slow(but_every=2)
def test_generated_projects_match_on_the_tape(editor, batch):
    cases = [generated(f"{batch} {number}") for number in range(40)]
    outcomes = [compare(case, editor, Limits(seconds=20)) for case in cases]
    assert [each for each in outcomes if each[0] in FAILURES] == []
    assert sum(verdict == "match" for verdict, _ in outcomes) >= 36
    assert any(shared_reporters(each) for case in cases for each in load(case[0]).project.sprites)


@pytest.mark.slow
def test_a_project_that_hangs_only_the_engine_is_a_failure(editor, monkeypatch):
    def hang(*_):
        while True:
            pass

    monkeypatch.setattr(Runtime, "step", hang)
    assert compare(generated(1), editor, Limits(seconds=8))[0] == "only_the_engine_stopped"
