"""Writes a probe for other runners to try."""

from pathlib import Path

from throttlecheck import api
from throttlecheck.batch.tasks import Row
from throttlecheck.inputs import dump_inputs
from throttlecheck.releases.probes.probe import Probe
from throttlecheck.runners.choice import EditorChoice
from throttlecheck.system.files import write_whole


def export(probe: Probe, editor: EditorChoice, stem: Path) -> Row:
    write_whole(stem.with_suffix(".sb3"), probe.content)
    write_whole(stem.with_suffix(".input.json"), dump_inputs(probe.script))
    api.run(
        probe.content,
        probe.settings,
        probe.script,
        editor=editor.shared(),
        trace=stem.with_suffix(".jsonl"),
    )
    return {"settings": probe.settings.to_json()}
