import pytest

from generated import compare, seeded


@pytest.mark.parametrize("seed", [1, 2])
def test_generated_projects_match_on_the_tape(editor, seed):
    @seeded(40, seed)
    def attempt(case):
        result = compare(case, editor)
        assert result.verdict in ("match", "sensing"), result.difference

    attempt()
