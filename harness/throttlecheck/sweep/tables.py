"""Sorts a sweep's rows by setting and by group, and collects the tables that they give."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from throttlecheck.errors import SettingsError
from throttlecheck.sweep.analyses import ANALYSES, CAPTIONS, Row, paired
from throttlecheck.sweep.results import SETTING_COLUMNS, setting_of

_NOT_LISTED = {"group": "not listed"}


class Table(NamedTuple):
    name: str
    caption: str
    rows: pd.DataFrame


def read_project_list(path: Path) -> dict[str, Row]:
    """Each project's `group` and `repository`, as far as the list has them, by its hash."""
    try:
        listed = pd.read_csv(path, dtype=str, keep_default_na=False, encoding_errors="replace")
    except (OSError, ValueError) as error:
        raise SettingsError(f"cannot read {path} as CSV ({str(error).strip()})") from error
    listed = listed.rename(columns=lambda name: name.strip().lower()).map(str.strip)
    if "sha256" not in listed or not {"group", "repository"} & set(listed):
        needed = "the column sha256, and group or repository, with commas between them"
        raise SettingsError(f"{path} needs {needed}")
    rows = listed.to_dict("records")
    return {row["sha256"].lower(): {str(name): row[name] for name in row} for row in rows}


def tables(rows: Iterable[Row], listed: Mapping[str, Row] | None = None) -> list[Table]:
    """One line for each setting and group. `low` and `high` bound a share with 95% confidence."""
    groups: dict[tuple[Any, ...], tuple[list[Row], Counter[str]]] = {}
    for row in rows:
        entry = {} if listed is None else listed.get(row["sha256"], _NOT_LISTED)
        labels = ({"group": entry["group"]} if "group" in entry else {}) | setting_of(row)
        results, errors = groups.setdefault(tuple(labels.items()), ([], Counter()))
        if row["error"]:
            errors[row["error"]] += 1
        else:
            cluster = entry.get("repository") or row["sha256"]
            # End states can be large, and no table reads them.
            own = {"targets": None, "sha256": row["sha256"], "cluster": cluster}
            results.append(row["result"] | own)
    lines: dict[str, list[Row]] = {name: [] for name in CAPTIONS}
    baselines: dict[str | None, list[Row]] = {}
    for key, (results, errors) in groups.items():
        labels = dict(key)
        command = labels.pop("command")
        found = ANALYSES[command](results)
        if command == "check":
            baseline = baselines.setdefault(labels.get("group"), results)
            found = found if baseline is results else chain(found, paired(results, baseline))
        for name, line in found:
            lines[name].append({**labels, **line, "excluded": errors.total()})
        for reason, count in errors.items():
            lines["exclusions"].append(
                {"command": command, **labels, "reason": reason, "rows": count}
            )
    return [
        Table(name, CAPTIONS[name], pd.DataFrame(found)) for name, found in lines.items() if found
    ]


def setting_words(setting: Row) -> str:
    return ", ".join(f"{name} {value}" for name, value in setting.items() if value != "")


def without_constants(rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """For reading: the settings that never vary leave the table, and are named in a phrase."""
    fixed = [name for name in SETTING_COLUMNS[1:] if name in rows and rows[name].nunique() == 1]
    return rows.drop(columns=fixed), setting_words({name: rows[name].iloc[0] for name in fixed})
