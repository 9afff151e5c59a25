"""What a child reads beside a finding: one question, and no instruction.

A wait would cure the symptom, but where the loop counts, it would also change what the count means.
"""

from collections.abc import Iterable

from throttlecheck.linting.annotate import Remark, annotated
from throttlecheck.linting.lint import Finding
from throttlecheck.project.model import Project

_QUESTIONS = {
    "loop": "Did you know that this loop goes round slowly while any sprite is moving, "
    "but races along thousands of times faster when everything is still?",
    "broadcast-cycle": "Did you know that these messages chase each other in a circle, "
    "slowly or thousands of times faster, depending on what your other scripts are doing?",
}


def with_remarks(project: Project, findings: Iterable[Finding]) -> bytes:
    return annotated(
        project, (Remark(each.sprite, each.block, _QUESTIONS[each.kind]) for each in findings)
    )
