import pytest

from generated import compare


@pytest.mark.parametrize("seed", range(1, 13))
def test_a_generated_project_matches_on_the_tape(editor, seed):
    result = compare(seed, editor)
    assert result.verdict in ("match", "sensing"), result.difference
