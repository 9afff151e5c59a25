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
from throttlecheck.linting.sentences import question
from throttlecheck.phrases import counted, listed, seconds_in
from throttlecheck.report.excuses import excuse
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
_ENOUGH_COVERAGE = 0.5


def paths_for(folder: Path, name: PurePath) -> dict[str, Path]:
    """A browser downloads a local file under its own name, which so has to say whose it is."""
    whole = name.with_name(writable(" - ".join(name.parts)))
    return {
        kind: folder / place / f"{name if kind == 'playback' else whole}{suffix}"
        for kind, (place, suffix) in FILES.items()
    }


def _verdict(examined: Row) -> tuple[str, str]:
    summary, findings = examined["summary"], examined["findings"]
    seconds = seconds_in(sum(summary.exits.values()))
    tried = f"In {seconds} of play, {summary.coverage:.0%} of its blocks ran"
    if confirmed := sum(bool(each.confirmed) for each in findings):
        return "depends", f"{tried}, and speed changed what {counted(confirmed, 'loop')} did."
    if unknown := summary.unknown_reached:
        return "unsupported", f"It uses blocks that we cannot run: {listed(unknown)}."
    if findings:
        return (
            "might",
            f"{tried}, but not {counted(len(findings), 'loop')} that could race.",
        )
    if summary.coverage < _ENOUGH_COVERAGE:
        return "untried", f"{tried}. No value ran away there, but try the rest yourself."
    return "steady", f"{tried}. No value ran away when their loops were left to race."


class ClassReport:
    """Writes each project's files as they come, and the page at the end."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.lines: list[dict[str, Any]] = []
        self.written: list[Path] = []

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
        for finding, script in zip(outcome["findings"], outcome["scripts"], strict=True):
            ask = question(finding) if finding.confirmed else None
            line["findings"].append(finding.to_json() | {"question": ask, "blocks": script})
        for kind in (each for each in ("copy", "playback") if outcome[each]):
            self._write(line, kind, outcome[kind])
        return line

    def add_repairs(self, line: dict[str, Any], outcome: Outcome) -> None:
        if isinstance(outcome, Failure):
            line["repair_error"] = outcome.message
            return
        for shown, finding in zip(line["findings"], outcome["findings"], strict=True):
            shown["repair"] = finding.repair
        if any(each.repair in ADDED for each in outcome["findings"]):
            self._write(line, "repaired", outcome["content"])

    def page(self, class_name: str) -> bytes:
        today, lines = date.today(), by_name(self.lines, lambda line: line["name"])
        return render(
            "class.html",
            title=f"{class_name}: does speed change these projects?",
            day=f"{today.day} {today:%B %Y}",
            lines=sorted(lines, key=lambda line: list(LABELS).index(line["outcome"])),
            labels=LABELS,
            added=ADDED,
            caveats=caveat_words,
        )


@contextmanager
def publishing(page: Path, class_name: str) -> Iterator[ClassReport]:
    """What an earlier report wrote into the folder is removed once this one is complete."""
    refuse_to_replace(page)
    report = ClassReport(page.parent)
    try:
        yield report
        write_whole(page, report.page(class_name))
        report.written.append(page)
        projects = (Path(line["project"]) for line in report.lines)
        remove_written(page.parent, spared=[*report.written, *projects])
    finally:
        note_written(page.parent, report.written)
