"""Loads the user's own Python: players, knobs and rules."""

import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from throttlecheck.errors import SettingsError

_scripts: set[Path] = set()


def run_script(path: Path) -> dict[str, Any]:
    """The names that a file defines. As under pytest, it can import its neighbours."""
    import runpy

    _scripts.add(path.resolve())
    sys.path.append(str(path.resolve().parent))
    return runpy.run_path(str(path))


@cache
def _imported(name: str) -> Any:
    import pkgutil

    source, _, function = name.rpartition(":")
    if source.endswith(".py"):
        return run_script(Path(source))[function]
    found = pkgutil.resolve_name(name)
    if file := sys.modules[source].__file__:
        _scripts.add(Path(file).resolve())
    return found


def built_in_or_imported[T](kind: str, name: str, built_in: Mapping[str, T]) -> T:
    if name in built_in:
        return built_in[name]
    if ":" not in name:
        choices = ", ".join(built_in)
        raise SettingsError(
            f"unknown {kind} {name!r}; use {choices}, FILE.py:FUNCTION or MODULE:FUNCTION"
        )
    try:
        found: T = _imported(name)
    except Exception as error:
        raise SettingsError(f"cannot load the {kind} {name}: {error!r}") from error
    return found


def user_sources() -> list[Path]:
    """The user's files that are loaded, with all that they imported but installed libraries."""
    if not _scripts:
        return []
    import sysconfig

    libraries = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    libraries.append(str(Path(__file__).parents[1]))
    modules = (each for name, each in sys.modules.copy().items() if name != "__main__")
    files = filter(None, (getattr(module, "__file__", None) for module in modules))
    own = {Path(file) for file in files if not any(map(Path(file).is_relative_to, libraries))}
    return sorted(_scripts.union(filter(Path.is_file, own)))
