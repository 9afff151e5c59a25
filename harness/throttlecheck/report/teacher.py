"""The teacher's page: for each file a picture, a verdict, and what to do about each loop."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path, PurePath
from typing import Any

from throttlecheck.batch.copies import free_place, refuse_to_replace, write_copy
from throttlecheck.batch.manifest import note_written, remove_written
from throttlecheck.batch.outputs import writable
from throttlecheck.batch.tasks import Failure, Outcome, Row
from throttlecheck.linting.edits import ADDED
from throttlecheck.linting.findings import CONFIRMED
from throttlecheck.linting.sentences import advice, answer, question
from throttlecheck.phrases import counted, listed, seconds_in
from throttlecheck.report.excuses import excuse
from throttlecheck.report.playback import Link, RunsPage
from throttlecheck.report.rendering import link_to, render
from throttlecheck.report.words.run import caveat_words
from throttlecheck.system.files import write_whole
from throttlecheck.system.sorting import by_name

FILES = {
    "copy": ("annotated", " (comments).sb3"),
    "repaired": ("repaired", " (repaired).sb3"),
    "playback": ("watch", ".html"),
}
"""What a project may get beside the page: a folder and a suffix for each."""
LABELS = {
    "depends": "Depends on speed",
    "might": "Might depend",
    "unsupported": "Not fully checked",
    "untried": "Too little ran to tell",
    "steady": "Nothing found",
    "unusable": "Not checked",
}
PAGE, INPUTS = "index.html", "inputs"
_COPIES = {"copy": "Copy with comments", "repaired": "Repaired copy"}
_ENOUGH_COVERAGE = 0.5


def paths_for(folder: Path, name: PurePath) -> dict[str, Path]:
    """A browser downloads a local file under its own name, which so has to say whose it is."""
    whole = name.with_name(writable(" - ".join(name.parts)))
    return {
        kind: folder / place / f"{name if kind == 'playback' else whole}{suffix}"
        for kind, (place, suffix) in FILES.items()
    }


def _verdict(examined: Row) -> tuple[str, str]:
    summary, statuses = examined["summary"], [each.status for each in examined["findings"]]
    seconds = seconds_in(sum(summary.exits.values()))
    tried = f"In {seconds} of play, {summary.coverage:.0%} of its blocks ran"
    if confirmed := statuses.count(CONFIRMED):
        return "depends", f"{tried}, and speed changed what {counted(confirmed, 'loop')} did."
    doubts = (opcode for each in examined["findings"] for opcode in each.unknown_opcodes)
    if unknown := sorted({*summary.unknown_reached, *doubts}):
        return "unsupported", f"It uses blocks that we cannot run: {listed(unknown)}."
    if statuses:
        return "might", f"{tried}, but that left {counted(len(statuses), 'loop')} untried."
    if not summary.blocks:
        return "untried", "It has no block that the flag, a key or a click could start."
    if summary.coverage < _ENOUGH_COVERAGE:
        return "untried", f"{tried}. No value ran away there, but try the rest yourself."
    return "steady", f"{tried}. We saw no harm when their loops were left to race."


def _conclusion(outcomes: list[str]) -> str:
    """It speaks only of the projects that were checked."""
    total, depending, steady = len(outcomes), outcomes.count("depends"), outcomes.count("steady")
    projects = counted(total, "project")
    if depending:
        has = "has" if depending == 1 else "have"
        return f"{depending} of {projects} {has} a loop whose result depends on speed."
    if steady == total:
        return "We found no loop whose result depends on speed."
    if outcomes.count("unusable") == total:
        return "No project could be checked."
    if not steady:
        return "No project could be checked in full, so we cannot say whether speed changes any."
    return (
        f"We found no loop whose result depends on speed in {steady} of {projects}. "
        f"The other{'s' * (total - steady > 1)} could not be checked in full."
    )


class ClassReport:
    """Writes each project's files as they come, and the page at the end."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.lines: list[dict[str, Any]] = []
        self.written: list[Path] = []
        self._playbacks: dict[str, RunsPage] = {}

    def _write(self, line: dict[str, Any], kind: str, content: bytes) -> None:
        path = free_place(paths_for(self._folder, PurePath(line["name"]))[kind])
        (write_whole if kind == "playback" else write_copy)(path, content)
        self.written.append(path)
        line[kind] = link_to(path, self._folder)

    def add(self, project: Path, name: PurePath, outcome: Outcome) -> dict[str, Any]:
        line: dict[str, Any] = {"project": str(project), "name": name.as_posix(), "findings": []}
        self.lines.append(line)
        if isinstance(outcome, Failure):
            line |= {"error": outcome.message, "outcome": "unusable", "sentence": excuse(*outcome)}
            return line
        line["outcome"], line["sentence"] = _verdict(outcome)
        line |= {"coverage": round(outcome["summary"].coverage, 4), **outcome["summary"].caveats()}
        line["thumbnail"] = outcome["thumbnail"]
        for finding, row, script in zip(
            outcome["findings"], outcome["rows"], outcome["scripts"], strict=True
        ):
            words = {"question": question(finding), "answer": answer(finding)}
            line["findings"].append(row | words | {"advice": advice(finding), "blocks": script})
        self.written += outcome["saved_inputs"]
        if outcome["copy"]:
            self._write(line, "copy", outcome["copy"])
        if outcome["playback"]:
            self._playbacks[line["project"]] = outcome["playback"]
        return line

    def add_repairs(self, line: dict[str, Any], outcome: Outcome) -> None:
        """Also writes the playback, which links to the repaired copy."""
        if isinstance(outcome, Failure):
            line["repair_error"] = outcome.message
        else:
            for shown, finding in zip(line["findings"], outcome["findings"], strict=True):
                shown["repair"] = finding.repair
            if any(each.repair in ADDED for each in outcome["findings"]):
                self._write(line, "repaired", outcome["content"])
        up = "../" * len(PurePath(line["name"]).parts)
        links = [Link("Back to the class", up + PAGE)]
        links += (
            Link(label, up + line[kind], True) for kind, label in _COPIES.items() if kind in line
        )
        self._write(line, "playback", self._playbacks.pop(line["project"]).render(links))

    def page(self, class_name: str, command: str) -> bytes:
        today, lines = date.today(), by_name(self.lines, lambda line: line["name"])
        return render(
            "class.html",
            title=f"{class_name}: does speed change these projects?",
            day=f"{today.day} {today:%B %Y}",
            lines=sorted(lines, key=lambda line: list(LABELS).index(line["outcome"])),
            conclusion=_conclusion([line["outcome"] for line in lines]),
            command=command,
            labels=LABELS,
            copies=_COPIES,
            added=ADDED,
            caveats=caveat_words,
        )


@contextmanager
def publishing(page: Path, class_name: str, command: str) -> Iterator[ClassReport]:
    """What an earlier report wrote into the folder is removed once this one is complete."""
    refuse_to_replace(page)
    report = ClassReport(page.parent)
    try:
        yield report
        write_whole(page, report.page(class_name, command))
        report.written.append(page)
        projects = (Path(line["project"]) for line in report.lines)
        remove_written(page.parent, spared=[*report.written, *projects])
    finally:
        note_written(page.parent, report.written)
