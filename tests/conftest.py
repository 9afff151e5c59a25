import json
import os
import subprocess
import sys
from collections import defaultdict
from itertools import count
from unittest import mock

import pytest

from support import NO_BROWSER, SLOWDOWN, Ways, skip_if_for_a_browser
from throttlecheck import Editor
from throttlecheck.errors import SetupError


def pytest_addoption(parser):
    parser.addoption(NO_BROWSER, action="store_true", help="skip each test that asks for a browser")
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_configure(config):
    if config.getoption(NO_BROWSER):
        # No program has this name, so whatever asks for a browser gets an error that quotes it.
        os.environ["THROTTLECHECK_CHROMIUM"] = NO_BROWSER


def is_slow(item, cases_seen):
    """`slow(but_every=3)` leaves a test's first case, its fourth and so on in the quick run."""
    if not (marker := item.get_closest_marker("slow")):
        return False
    step = marker.kwargs.get("but_every")
    return not step or next(cases_seen[item.function]) % step > 0


def pytest_collection_modifyitems(config, items):
    cases_seen = defaultdict(count)
    for item in items:
        if is_slow(item, cases_seen) and not config.getoption("--slow"):
            item.add_marker(pytest.mark.skip(reason="it is slow; give --slow"))
        if config.getoption(NO_BROWSER) and item.get_closest_marker("browser"):
            item.add_marker(pytest.mark.skip(reason="it needs a browser"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    try:
        return (yield)
    except SetupError as error:
        skip_if_for_a_browser(str(error))
        raise


pytest_pyfunc_call = pytest_runtest_setup


@pytest.fixture(scope="session")
def editor():
    with Editor() as browser:
        yield browser


@pytest.fixture(scope="session")
def old_ways():
    with Editor("5.0.300") as browser:
        yield Ways(browser)


@pytest.fixture(params=["ways", "old_ways"], ids=["newest", "5.0.300"])
def each_release(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def ways(editor):
    return Ways(editor)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A test of machine code would mostly pass without it, so it fails unless some has run."""
    if not item.get_closest_marker("machine_code") or item.get_closest_marker("elsewhere"):
        return (yield)
    from throttlecheck.jit.link import Link

    counts, catch_up = [], Link.catch_up

    def noting(link):
        catch_up(link)
        counts.append(link.counts)

    with mock.patch.object(Link, "catch_up", noting):
        result = yield
    assert any(map(any, counts)), "no block ran as machine code"
    return result


@pytest.fixture
def cli(tmp_path):
    def call(*arguments):
        command = [sys.executable, "-m", "throttlecheck", *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", cwd=tmp_path, timeout=400 * SLOWDOWN
        )
        skip_if_for_a_browser(done.stderr)
        assert "Traceback" not in done.stderr
        done.rows = [json.loads(line) for line in done.stdout.splitlines() if "--json" in arguments]
        return done

    return call
