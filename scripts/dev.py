"""Installs this checkout into .venv, and then runs the demo or the tests, on any system.

python scripts/dev.py setup | demo [OPTION...] | test [OPTION...]
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
COMMANDS = {
    # An editable install has no bytecode, and some shells forbid Python to write it as it goes.
    "setup": ("compileall", "-q", "harness"),
    "demo": ("throttlecheck", "diff", "examples"),
    "test": ("pytest", "--quiet", "--numprocesses", "auto", "--dist", "worksteal"),
}


def run(python: object, *arguments: object) -> None:
    if status := subprocess.call([str(python), "-m", *map(str, arguments)], cwd=ROOT):
        sys.exit(status)


def install() -> None:
    wanted, installed = (ROOT / "pyproject.toml").read_bytes(), VENV / "installed.toml"
    if not installed.exists() or installed.read_bytes() != wanted:
        run(sys.executable, "venv", "--clear", VENV)
        run(PYTHON, "pip", "install", "--quiet", "--disable-pip-version-check", "-e", ".[dev]")
        installed.write_bytes(wanted)


if __name__ == "__main__":
    # The Python that comes with macOS is older.
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("ThrottleCheck needs Python 3.15 or later; install one from python.org")
    if not sys.argv[1:] or sys.argv[1] not in COMMANDS:
        sys.exit(__doc__)
    install()
    run(PYTHON, *COMMANDS[sys.argv[1]], *sys.argv[2:])
