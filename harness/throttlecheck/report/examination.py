"""The work that `report` does on one project."""

import base64
import io
from pathlib import Path
from typing import Any

from PIL import Image

from throttlecheck.comparing.repairs import proved_repair
from throttlecheck.experiments.commands import RunCommands
from throttlecheck.inputs import InputScript
from throttlecheck.linting.confirm import confirmed_findings
from throttlecheck.linting.findings import HARMLESS, Finding
from throttlecheck.linting.remarks import with_remarks
from throttlecheck.linting.rows import commands_by_play
from throttlecheck.report.pages import findings_page
from throttlecheck.report.scripts import Scripts
from throttlecheck.runners.engine import ENGINE
from throttlecheck.runners.loading import load
from throttlecheck.runners.trial import Trial
from throttlecheck.searching.sets import read_set
from throttlecheck.searching.trials import trials_for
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


def examine(
    title: str,
    settings: Settings,
    script: InputScript | None,
    files: list[Path] | None,
    commands: RunCommands,
    content: bytes,
) -> dict[str, Any]:
    """`files` are the project's input scripts, if the call names a folder of them."""
    loaded = load(content, release=settings.release)
    scripts = None if files is None else read_set(files, settings)
    plays = trials_for(loaded, settings, script, scripts, ENGINE)
    trials = list(plays.values())
    loops, summary = confirmed_findings(*trials)
    findings = [each for each in loops if each.status != HARMLESS]
    confirmed = [each for each in findings if each.confirmed]
    drawn, by_play = Scripts(loaded.project), commands_by_play(confirmed, plays, commands)
    return {
        "summary": summary,
        "findings": findings,
        "rows": [each.to_json(by_play.get(each.trial)) for each in findings],
        "scripts": [drawn.holding(each.sprite, each.block) for each in findings],
        "plays": [(each.settings, each.script) for each in trials],
        "saved_inputs": [Path(e.input) for e in by_play.values() if e.input and not commands.input],
        "thumbnail": _thumbnail(trials[0]),
        "copy": with_remarks(loaded.project, findings) if findings else None,
        "playback": confirmed
        and findings_page(title, confirmed, trials, by_play, summary.coverage),
    }


def mend(
    findings: list[Finding], plays: list[tuple[Settings, InputScript]], content: bytes
) -> dict[str, Any]:
    """A task of its own, so that a repair that takes too long loses nothing else."""
    loaded = load(content, release=plays[0][0].release)
    return proved_repair(findings, *(Trial(loaded, *play, ENGINE) for play in plays))[0]._asdict()
