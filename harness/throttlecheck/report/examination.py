"""The work that `report` does on one project."""

import base64
import io
from typing import Any

from PIL import Image

from throttlecheck.inputs import InputScript
from throttlecheck.linting.confirm import confirmed_findings
from throttlecheck.linting.findings import Finding
from throttlecheck.linting.remarks import with_remarks
from throttlecheck.linting.repair import repair
from throttlecheck.report.pages import findings_page
from throttlecheck.report.scripts import script_holding
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import load
from throttlecheck.runners.players import script_for
from throttlecheck.runners.trial import Trial
from throttlecheck.settings import Settings

_THUMBNAIL_FRAME = 15
_THUMBNAIL_SIZE = 192, 144


def _thumbnail(trial: Trial) -> str:
    with ENGINE.start(trial.loaded, trial.settings, pixels=True) as run:
        run.run_to(_THUMBNAIL_FRAME)
        picture = Image.fromarray(run.pixels()).resize(_THUMBNAIL_SIZE)
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=85)
    return base64.b64encode(file.getvalue()).decode()


def examine(title: str, settings: Settings, content: bytes) -> dict[str, Any]:
    loaded = load(content, release=settings.release)
    trial = Trial(loaded, settings, script_for(loaded, settings), ENGINE)
    loops, summary = confirmed_findings(trial)
    findings = [each for each in loops if each.confirmed or not each.reached]
    confirmed = [each for each in findings if each.confirmed]
    return {
        "summary": summary,
        "findings": findings,
        "scripts": [script_holding(loaded.project, each.sprite, each.block) for each in findings],
        "inputs": trial.script,
        "thumbnail": _thumbnail(trial),
        "copy": with_remarks(loaded.project, findings) if findings else None,
        "playback": confirmed and findings_page(title, confirmed, trial, summary.coverage),
    }


def mend(
    findings: list[Finding], inputs: InputScript, settings: Settings, content: bytes
) -> dict[str, Any]:
    """A task of its own, so that a repair that takes too long loses nothing else."""
    trial = Trial(load(content, release=settings.release), settings, inputs, ENGINE)
    return repair(findings, trial)._asdict()
