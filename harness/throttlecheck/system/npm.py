"""Fetches a pinned package with the user's own npm client, so their registry settings apply.

The wheel's build hook uses this too, before any dependency is installed.
"""

import base64
import hashlib
import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from throttlecheck.errors import SetupError
from throttlecheck.system.cures import cure_for


def _for_cmd(words: list[str]) -> str:
    """On Windows npm is a batch file, so cmd reads its arguments. Outside quotes, that would take
    the `^`, `>` and `|` of a version range for its own."""
    for word in words[1:]:
        if not word.isprintable() or {'"', "%"}.intersection(word):
            raise SetupError(f"{word!r} is no name or version for npm; check the release")
    return " ".join(f'"{word}"' for word in words)


def npm(*arguments: str, folder: str | None = None) -> str:
    program = shutil.which("npm")
    if program is None:
        raise SetupError(f"npm is needed once, to fetch parts of Scratch; {cure_for('npm')}")
    words = [program, "--loglevel=error", *arguments]
    is_batch_file = sys.platform == "win32"
    done = subprocess.run(
        _for_cmd(words) if is_batch_file else words,
        shell=is_batch_file,
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        reason = " ".join(done.stderr.splitlines()[:2])
        raise SetupError(f"npm {' '.join(arguments)} failed ({reason}); check the network")
    return done.stdout


def fetch_package(name: str, version: str, integrity: str) -> tarfile.TarFile:
    """The package's archive. Nothing in it is run."""
    with tempfile.TemporaryDirectory() as folder:
        npm("pack", "--ignore-scripts", "--", f"{name}@{version}", folder=folder)
        content = next(Path(folder).glob("*.tgz")).read_bytes()
    if integrity != "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode():
        raise SetupError(f"{name}@{version} does not match its pinned hash; check npm's registry")
    return tarfile.open(fileobj=io.BytesIO(content))


def read_member(package: tarfile.TarFile, path: str) -> bytes:
    try:
        member = package.extractfile(f"package/{path}")
    except KeyError:
        member = None
    if member is None:
        raise SetupError(f"the package has no file {path}; check the pin")
    return member.read()
