"""Other people's projects. `benchmarks/study` runs all of them; these keep CI short."""

import pytest

import throttlecheck
from support import corpus_files
from throttlecheck import Settings
from throttlecheck.runners.choice import runner_for


def says_it_passed(loaded, editor):
    with runner_for(editor).start(loaded, Settings()) as run:
        said = [text.split()[:2] for frame in run.frames(120, False) for _, text in frame.said]
    words = [each[0] for each in said]
    planned = sum(int(each[1]) for each in said if each[0] == "plan")
    return "end" in words and "fail" not in words and words.count("pass") == planned


@pytest.mark.parametrize(
    "path", corpus_files("conformance/vm") + corpus_files("conformance/render")
)
@pytest.mark.slow(but_every=5)
def test_conformance_passes_wherever_it_does_in_the_editor(editor, path):
    loaded = throttlecheck.load(path, editor)
    assert says_it_passed(loaded, None) or not says_it_passed(loaded, editor)


@pytest.mark.browser
@pytest.mark.parametrize("path", corpus_files("games")[::6] + corpus_files("odd")[::3])
@pytest.mark.slow(but_every=2)
def test_real_projects_match_unless_scratch_lacks_their_extension(editor, path):
    try:
        assert throttlecheck.diff(path, Settings(frames=150), editor=editor).verdict == "match"
    except throttlecheck.ThrottleCheckError as error:
        missing = str(error).partition("Scratch has no extension called ")[2]
        unknown = throttlecheck.run(path, Settings(frames=1)).summary.unknown_opcodes
        assert any(opcode.startswith(f"{missing}_") for opcode in unknown), error
