import pytest

from support import Ways
from throttlecheck import Editor


@pytest.fixture(scope="session")
def editor():
    with Editor() as browser:
        yield browser


@pytest.fixture
def ways(editor):
    return Ways(editor)
