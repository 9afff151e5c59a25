"""Runs the manual's worked examples, so that what they show stays true.

In a `console` block, each line that starts with `$ throttlecheck` is run, and the lines after it
must be its output. A `pycon` block is a doctest. In both, `...` stands for any text.
"""

import doctest
import re
import shlex
import shutil

import pytest

from support import EXAMPLES, ROOT, slashed

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def examples_in(page):
    return re.findall(r"^```(console|pycon)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def as_on_posix(output):
    return slashed(output).replace('"', "'")


@each_page
def test_the_examples_show_what_comes_out(page, cli, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    assert examples_in(page), "each page begins with a worked example"
    for kind, text in examples_in(page):
        if kind == "pycon":
            test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=LOOSELY).run(test).failed
            continue
        for call in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.M)[1:]:
            command, _, shown = call.partition("\n")
            program, *arguments = shlex.split(command, comments=True)
            assert program == "throttlecheck"
            done = cli(*arguments)
            assert done.returncode in (0, 1), done.stderr
            pair = map(as_on_posix, (shown, done.stdout))
            assert doctest.OutputChecker().check_output(*pair, LOOSELY), done.stdout


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("results/*.md")]:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_in(target)):
                broken.append((page.name, link))
    assert not broken
