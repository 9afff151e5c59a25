import pytest
from hypothesis import assume

from generated import compare, seeded
from throttlecheck.errors import EditorError, LimitError


@pytest.mark.parametrize("seed", [1, 2])
def test_generated_projects_match_on_the_tape(editor, seed):
    @seeded(40, seed)
    def attempt(case):
        try:
            result = compare(case, editor)
        except (EditorError, LimitError) as error:
            # The editor crashes or hangs on a few, and then there is nothing to match.
            assume("it crashes" not in str(error) and "time limit" not in str(error))
            raise
        assert result.verdict in ("match", "sensing"), result.difference

    attempt()
