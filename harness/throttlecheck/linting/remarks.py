"""What a child reads beside a finding: what the run showed, and a question.

A wait would cure the symptom, but where the loop counts, it would also change what the count means.
"""

from collections.abc import Iterable

from throttlecheck.linting.annotate import Remark, annotated
from throttlecheck.linting.findings import HARMLESS, Finding
from throttlecheck.linting.sentences import question
from throttlecheck.project.model import Project

_QUESTIONS = {
    "loop": "Did you know that this loop goes round slowly while any sprite is moving, "
    "but races along thousands of times faster when everything is still?",
    "broadcast-cycle": "Did you know that these messages chase each other in a circle, "
    "slowly or thousands of times faster, depending on what your other scripts are doing?",
    "recursion": "Did you know that this block calls itself slowly while any sprite is moving, "
    "but thousands of times faster when everything is still?",
}


def _text(finding: Finding) -> str:
    if finding.confirmed:
        return f"{finding.sentence} {question(finding)}"
    return _QUESTIONS[finding.kind]


def remarks_on(findings: Iterable[Finding]) -> list[Remark]:
    """A loop that was tried and did no harm gets none."""
    open_cases = (each for each in findings if each.status != HARMLESS)
    return [Remark(each.sprite, each.block, _text(each)) for each in open_cases]


def with_remarks(project: Project, findings: Iterable[Finding]) -> bytes:
    return annotated(project, remarks_on(findings))
