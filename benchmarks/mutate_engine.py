"""How many changes to the engine's blocks does `diff` catch on the probes of `releases`?

python benchmarks/mutate_engine.py FIRST COUNT WORK

The places that can be mutated are shuffled once, and this takes COUNT of them from FIRST on. The
editor runs each probe once, and every mutant is compared with those frames.
"""

import ast
import json
import os
import pickle
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import throttlecheck
from throttlecheck.diffing.diff import diff
from throttlecheck.diffing.lockstep import Lockstep
from throttlecheck.diffing.reference import Reference

PACKAGE = Path(throttlecheck.__file__).parent
FILES = ("engine/blocks/*.py", "engine/target.py", "engine/layers.py", "compiler/opcodes.py")
SWAPS = {
    **{"+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "<": "<=", "<=": "<", ">": ">="},
    **{">=": ">", "==": "!=", "!=": "==", "and": "or", "or": "and", "not": "", "min": "max"},
    **{"max": "min", "True": "False", "False": "True", "js_round": "floor", "+=": "-="},
}
TOKENS = re.compile(
    r"(?<= )([-+*/%<>]|[<>=!+]=)(?= )"
    r"|\b(and|or|not(?! in)(?<!is not)|min|max|True|False|js_round)\b"
    r"|(?<![\w.{])\d[\d_]*(\.\d+)?(?![\w}])"
)


class Site(NamedTuple):
    file: str
    line: int
    start: int
    end: int
    replacement: str


def code_spans(tree: ast.AST, is_table: bool) -> Iterator[ast.AST]:
    """Simple statements and conditions, or in the opcode table the templates."""
    for node in ast.walk(tree):
        if is_table:
            if isinstance(node, ast.Dict):
                parts = (inner for value in node.values for inner in ast.walk(value))
                yield from (each for each in parts if "(" in str(getattr(each, "value", "")))
        elif isinstance(node, ast.Return | ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr):
            if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                yield node
        elif isinstance(node, ast.If | ast.While):
            yield node.test


def sites_in(path: Path) -> Iterator[Site]:
    source, file = path.read_text(), path.relative_to(PACKAGE).as_posix()
    lines, is_table = source.split("\n"), path.stem == "opcodes"
    for node in code_spans(ast.parse(source), is_table):
        if is_table and not isinstance(node, ast.Constant):
            continue
        can_go = node.col_offset and isinstance(node, ast.Expr | ast.Assign | ast.AugAssign)
        if can_go and node.lineno == node.end_lineno:
            yield Site(file, node.lineno, node.col_offset, node.end_col_offset, "pass")
        for number in range(node.lineno, node.end_lineno + 1):
            start = node.col_offset if number == node.lineno else 0
            end = node.end_col_offset if number == node.end_lineno else len(lines[number - 1])
            for token in TOKENS.finditer(lines[number - 1], start, end):
                new = SWAPS[token[0]] if token[0] in SWAPS else repr(ast.literal_eval(token[0]) + 1)
                yield Site(file, number, *token.span(), new)


class Stored(Lockstep):
    """The editor's frames, as it gave them earlier."""

    def __init__(self, given: Any, maths: Any, frames: Any) -> None:
        Reference.__init__(self, throttlecheck.load(given[0]), *given[1:], maths)
        self._frames = frames

    def taped_frames(self, meanwhile: object = None) -> Any:
        yield from self._frames

    def locate(self, difference: Any) -> Any:
        return "semantics", difference


def store_editors_frames(path: Path) -> None:
    from throttlecheck.releases.probes import all_probes

    with throttlecheck.Editor() as editor, path.open("wb") as file:
        for rule, probe in all_probes().items():
            side = Lockstep(throttlecheck.load(probe.content), probe.settings, probe.script, editor)
            pickle.dump((rule, probe[:3], side.maths, list(side.taped_frames())), file)


def first_rule_that_differs(path: Path) -> str:
    with path.open("rb") as file:
        while file.peek(1):
            rule, *stored = pickle.load(file)
            if diff(Stored(*stored)).verdict != "match":
                return rule
    return ""


def try_mutant(frames: Path, number: int, site: Site) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = shutil.copytree(PACKAGE, Path(folder, PACKAGE.name)) / site.file
        lines = path.read_text().split("\n")
        line = lines[site.line - 1]
        before, old, after = line[: site.start], line[site.start : site.end], line[site.end :]
        lines[site.line - 1] = before + site.replacement + after
        path.write_text("\n".join(lines))
        call, environment = [sys.executable, __file__, frames], os.environ | {"PYTHONPATH": folder}
        try:
            done = subprocess.run(call, env=environment, capture_output=True, timeout=30)
            caught = "an error" if done.returncode else done.stdout.decode().strip()
        except subprocess.TimeoutExpired:
            caught = "the time limit"
    where = {"mutant": number, "file": site.file, "line": f"{before}<<{old}>>{after}".strip()}
    return where | {"becomes": site.replacement, "caught_by": caught or None}


def mutants(first: int, count: int, work: Path) -> Iterator[dict[str, Any]]:
    work.mkdir(parents=True, exist_ok=True)
    store_editors_frames(frames := work / "frames.pickle")
    if rule := first_rule_that_differs(frames):
        raise SystemExit(f"{rule} differs with no mutation")
    paths = sorted(path for pattern in FILES for path in PACKAGE.glob(pattern))
    sites = sorted({site for path in paths for site in sites_in(path)})
    random.Random(1).shuffle(sites)
    with ThreadPoolExecutor(2) as pool:
        numbers = range(first, first + count)
        yield from pool.map(partial(try_mutant, frames), numbers, sites[first : first + count])


if __name__ == "__main__":
    if len(sys.argv) == 2:
        print(first_rule_that_differs(Path(sys.argv[1])))
    else:
        for mutant in mutants(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])):
            print(json.dumps(mutant), flush=True)
