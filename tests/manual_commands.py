"""Runs the manual's commands and snippets as written, with the ThrottleCheck that is on the PATH.

That takes many minutes, so scripts/check-install calls it, and the test suite does not. The
examples that show their output are in test_manual.py.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
NEEDS_MORE = {"dev.py": "a clone", "scripts/": "a clone", "--player hand": "a person"}
NEEDS_MORE["SCAFFOLDING"] = "TurboWarp"


def commands_in(page, folder):
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    for number, (kind, text) in enumerate(blocks):
        if needed := next((what for mark, what in NEEDS_MORE.items() if mark in text), None):
            print(f"{page.name}: skipped a block that needs {needed}")
        elif kind == "sh":
            yield from text.replace("\\\n", "").splitlines()
        else:
            named = re.match(r"# (\w+\.py)\n", text)
            name = named[1] if named else f"snippet{number}.py"
            Path(folder, name).write_text(text, "utf-8")
            yield f"python {name}"


def works(command, folder):
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, encoding="utf-8")
    # Status 1 is a finding, but only from ThrottleCheck itself.
    allowed = (0, 1) if command.startswith("throttlecheck") else (0,)
    is_fine = done.returncode in allowed and "Traceback" not in done.stderr
    print(f"{done.returncode}  {command}" + ("" if is_fine else f"\n{done.stdout}{done.stderr}"))
    return is_fine


if __name__ == "__main__":
    outcomes = []
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        with TemporaryDirectory() as folder:
            shutil.copytree(ROOT / "examples", Path(folder, "examples"))
            outcomes += [works(command, folder) for command in commands_in(page, folder)]
    print(f"{sum(outcomes)} of {len(outcomes)} commands work.")
    sys.exit(not all(outcomes))
