"""Expands `*` and `?` in paths, which the shells of Windows leave to the program."""

import argparse
import os
from pathlib import Path
from typing import Any

from throttlecheck.system.sorting import by_name


def _matches(given: str) -> list[str]:
    if not {"*", "?"}.intersection(given) or os.path.lexists(given):
        return [given]
    import glob

    # To Windows a bracket is a plain letter. A pattern with no match is reported as a missing file.
    return by_name(glob.glob(given.replace("[", "[[]"))) or [given]  # noqa: PTH207


class ExpandedPaths(argparse.Action):
    def __call__(self, _: object, options: argparse.Namespace, given: Any, *__: object) -> None:
        setattr(options, self.dest, [Path(match) for each in given for match in _matches(each)])
