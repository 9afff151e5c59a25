"""How many changes to Scratch's VM does `releases validate` catch?

python benchmarks/mutate_vm.py FIRST COUNT WORK

The places that can be mutated are shuffled once, and this takes COUNT of them from FIRST on. Each
mutant is a local build in WORK. It gets only the rules that reach the mutated statement, since no
other can catch it, and stops at the first that does.
"""

import json
import os
import random
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

import throttlecheck
from measuring import HERE, find_projects, kept
from throttlecheck.behaviours import OLDEST
from throttlecheck.editor.browser import EditorPage
from throttlecheck.editor.bundles import bundle_files, script_name
from throttlecheck.editor.pins import pinned_release
from throttlecheck.releases.constants import measure_constants
from throttlecheck.releases.suite import suite
from throttlecheck.runners.choice import EditorChoice
from throttlecheck.system.watchdog import within

GAMES = Path(os.environ.get("THROTTLECHECK_CORPUS", HERE.parents[1] / "shared/corpus"), "games")
WHOLE_FILES = r"blocks/scratch3_(?!core_example)\w+|extensions/scratch3_pen/index|util/cast"
FILES_THAT_EDIT_TOO = r"engine/[\w-]+|sprites/[\w-]+"
"""Of these, only functions count that a game or a probe enters while it runs."""
NOT_BEHAVIOUR = re.compile(rb"[pP]rofiler|[gG]low|log\.(warn|error)")
PALETTE = (b"getInfo", b"_initColorParam", b"getMonitored")
FUNCTIONS = ("method_definition", "arrow_function", "function_expression", "function_declaration")
SWAPS = {
    **{"+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "+=": "-=", "-=": "+=", "++": "--"},
    **{"--": "++", "<": "<=", "<=": "<", ">": ">=", ">=": ">", "===": "!==", "!==": "==="},
    **{"&&": "||", "||": "&&", "true": "false", "false": "true", "round": "floor"},
    **{"floor": "ceil", "ceil": "floor", "min": "max", "max": "min"},
}


class Site(NamedTuple):
    file: str
    function: str
    start: int
    end: int
    replacement: str
    statement: int
    """Where the statement around it starts."""
    body: int
    """The same for the first statement of its function."""


@cache
def bundle() -> bytes:
    package = pinned_release(OLDEST).packages[0]
    return bundle_files(package)[script_name(package)]


def mutation(node: Node) -> str | None:
    text, parent = node.text.decode(), node.parent
    if node.type == "number":
        return repr(int(text, 0) + 1 if re.fullmatch(r"\d+|0x\w+", text) else float(text) * 2)
    if node.type == "expression_statement":
        return ";"
    if node.type == "!":
        return ""
    if node.type == "string" and parent.type in ("binary_expression", "switch_case"):
        return "'mutant'"
    if node.type == "property_identifier" and not parent.text.startswith(b"Math."):
        return None
    return None if node.type in ("identifier", "string_fragment") else SWAPS.get(text)


def sites_in(node: Node, file: str, function: str, statement: int, body: int) -> Iterator[Site]:
    if node.type == "comment" or node.text.startswith(
        (b"__webpack_require__", b"module.exports =")
    ):
        return
    name = node.child_by_field_name("name")
    if node.type in ("method_definition", "variable_declarator"):
        if name.text in PALETTE:
            return
        function = (
            name.text.decode() if node.type == "method_definition" or not function else function
        )
    if node.type == "statement_block" and node.parent.type in FUNCTIONS:
        inside = [each for each in node.named_children if each.type != "comment"]
        body = inside[0].start_byte if inside else body
    if node.parent.type == "statement_block" and node.is_named:
        statement = node.start_byte
        if NOT_BEHAVIOUR.search(node.text.partition(b"\n")[0]):
            return
    if (not node.children or node.type in ("expression_statement", "string")) and (
        new := mutation(node)
    ) is not None:
        yield Site(file, function, node.start_byte, node.end_byte, new, statement, body)
    for child in node.children:
        yield from sites_in(child, file, function, statement, body)


def all_sites() -> list[Site]:
    pending = [Parser(Language(tree_sitter_javascript.language())).parse(bundle()).root_node]
    sites: list[Site] = []
    while pending:
        node = pending.pop()
        key = node.child_by_field_name("key") if node.type == "pair" else None
        if not (key and key.text.startswith(b'"./')):
            pending += node.named_children
        elif name := re.fullmatch(
            rf'"./src/({WHOLE_FILES}|{FILES_THAT_EDIT_TOO}).js"', key.text.decode()
        ):
            sites += sites_in(node.child_by_field_name("value"), name[1], "", 0, 0)
    return sorted(sites, key=lambda site: site[2:4])


def build(path: Path, script: bytes) -> EditorChoice:
    path.with_suffix(".js").write_bytes(script)
    path.write_text(json.dumps({"name": "scratch-vm", "file": path.with_suffix(".js").name}))
    return EditorChoice.of(str(path))


def reach(sites: list[Site], work: Path) -> Iterator[dict[str, Any]]:
    """For each rule and game, the statements that it runs, and those that run once it is loaded."""
    cuts = sorted({at for site in sites for at in (site.statement, site.body)})
    pieces = (bundle()[a:b] for a, b in zip(cuts, [*cuts[1:], None], strict=True))
    marked = b"".join(b"hits.add(%d);%s" % each for each in zip(cuts, pieces, strict=True))
    choice = build(work / "marked.json", b"window.hits = new Set();" + bundle()[: cuts[0]] + marked)
    seen: dict[str, set[int]] = {"loading": set(), "running": set()}
    call = EditorPage.call

    def call_and_collect(page: EditorPage, method: str, *arguments: object) -> Any:
        result = call(page, method, *arguments)
        hits = page.page.evaluate("() => [...(window.hits ?? [])].filter((at) => hits.delete(at))")
        seen["loading" if method == "lockstep" else "running"].update(hits)
        return result

    EditorPage.call = call_and_collect
    games = {
        str(path): partial(throttlecheck.run, path, editor=choice.shared())
        for path in find_projects([GAMES])[::3]
    }
    for name, attempt in (games | suite(None, choice)).items():
        attempt()
        measure_constants.cache_clear()
        yield {"name": name, **{when: sorted(hits) for when, hits in seen.items()}}
        for hits in seen.values():
            hits.clear()
    EditorPage.call = call


def try_mutant(work: Path, number: int, site: Site, rules: list[str]) -> Iterator[dict[str, Any]]:
    source = bundle()
    before, after = source[: site.start], source[site.end :]
    line = (before.rpartition(b"\n")[2] + b"<<" + source[site.start : site.end] + b">>").lstrip()
    shown = " ".join((line + after.partition(b"\n")[0]).decode().split())[:140]
    pin = work / f"mutant-{number}.json"
    choice = build(pin, before + site.replacement.encode() + after)
    everything, caught = suite(None, choice), None
    with choice.shared():
        for rule in rules:
            try:
                with within(throttlecheck.Limits(seconds=12)):
                    if everything[rule]()["outcome"] == "changed":
                        caught = rule
            except Exception as error:
                # The command fails on these too, but they are counted apart.
                caught = f"{rule} ({type(error).__name__})"
            if caught:
                break
    pin.with_suffix(".js").unlink()
    where = {"mutant": number, "file": site.file, "function": site.function}
    yield where | {
        "line": shown,
        "becomes": site.replacement,
        "caught_by": caught,
        "rules": len(rules),
    }


def kept_mutant(work: Path, number: int, site: Site, rules: list[str]) -> dict[str, Any]:
    return kept(work / f"mutant-{number}.jsonl", partial(try_mutant, work, number, site, rules))[0]


def mutants(first: int, count: int, work: Path) -> Iterator[dict[str, Any]]:
    work.mkdir(parents=True, exist_ok=True)
    sites = all_sites()
    random.Random(1).shuffle(sites)
    reached = kept(work / "reach.jsonl", partial(reach, sites, work))
    entered = {at for each in reached for at in each["running"]}
    sites = [each for each in sites if each.body in entered or re.fullmatch(WHOLE_FILES, each.file)]
    rules = suite(None, EditorChoice.of(OLDEST))
    hits = {row["name"]: {*row["loading"], *row["running"]} for row in reached}
    at_start = hits[reached[0]["name"]] - set().union(*(hits[each] for each in list(hits)[1:20]))

    def rules_for(site: Site) -> list[str]:
        """Those about the file's own blocks come first."""
        chosen = [
            rule for rule in rules if site.statement in hits[rule] or site.statement in at_start
        ]
        return sorted(chosen, key=lambda rule: rule.partition(" ")[2] not in site.file)

    chosen = sites[first : first + count]
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        numbers = range(first, first + count)
        yield from pool.map(partial(kept_mutant, work), numbers, chosen, map(rules_for, chosen))


if __name__ == "__main__":
    for mutant in mutants(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])):
        print(json.dumps(mutant), flush=True)
