"""A finished sweep's files, and loading them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from throttlecheck.errors import SettingsError, SetupError
from throttlecheck.experiments.knobs import SENSITIVE
from throttlecheck.phrases import counted
from throttlecheck.runners.summary import CAVEATS
from throttlecheck.system.files import write_whole, written_whole
from throttlecheck.system.spreadsheets import write_csv

if TYPE_CHECKING:
    import pandas as pd

FILES = ("results.csv", "results.jsonl", "results.parquet")
SETTING_COLUMNS = (
    *("command", "runner", "profile", "sensing", "player", "rounds", "frames", "seed", "clock"),
    "other_settings",
)
_DOUBTS = ("not fully checked", "might depend")
_IN_OLDER_SWEEPS = {"clock": "ideal", "other_settings": ""}


def setting_of(row: Mapping[str, Any]) -> dict[str, Any]:
    return {name: row.get(name, _IN_OLDER_SWEEPS.get(name)) for name in SETTING_COLUMNS}


def is_listed(loop: Mapping[str, Any]) -> bool:
    """By the plain lint. Sweeps from before 0.4.0 do not say, and had a wider rule."""
    return bool(loop.get("listed", loop["free_runs"] and loop["habit"] != "polls"))


def is_finding(loop: Mapping[str, Any]) -> bool:
    """After a run, only a confirmed loop is."""
    return is_listed(loop) if loop["confirmed"] is None else bool(loop["confirmed"])


def _outcome_of(rule: Mapping[str, Any]) -> str:
    flips = any(knob["flips"] for knob in rule["knobs"].values())
    return "rate-sensitive" if flips else str(rule["as_saved"])


def verdicts_of(row: Mapping[str, Any]) -> dict[str, str]:
    """By knob or by rule, or else under `verdict`."""
    result = row["result"]
    if row["error"]:
        return {}
    if "knobs" in result:
        return {name: knob["verdict"] for name, knob in result["knobs"].items()}
    if "rules" in result:
        return {rule["name"]: _outcome_of(rule) for rule in result["rules"]}
    if "loops" in result:
        count = sum(map(is_finding, result["loops"]))
        statuses = {loop.get("status") for loop in result["loops"]}
        statuses |= {_DOUBTS[0]} if result.get("unknown_reached") else set()
        doubt = next((each for each in _DOUBTS if each in statuses), "nothing found")
        return {"verdict": counted(count, "finding") if count else doubt}
    return {"verdict": result.get("verdict", "ran")}


def says_finding(verdict: str) -> bool:
    """As the command's own exit status does, for which `sensing` and `numeric` are none."""
    return verdict in ("gate", "semantics", *SENSITIVE) or verdict[0].isdigit()


def state_of(row: Mapping[str, Any]) -> str:
    if row["error"]:
        return "failed"
    return "finding" if any(map(says_finding, verdicts_of(row).values())) else "clear"


def coverage_of(result: Mapping[str, Any]) -> float:
    """Sweeps from before 0.5.0 have stored 1 where no block could start."""
    return float(result["coverage"]) if result.get("blocks", True) else 0.0


def flat(row: Mapping[str, Any]) -> dict[str, Any]:
    """The row with the gist of its result in columns."""
    result = row["result"]
    columns = {name: value for name, value in row.items() if name != "result"}
    if "exits" in result:
        columns |= {"coverage": coverage_of(result)}
        columns |= {f"{name}_frames": count for name, count in result["exits"].items()}
    if "verdict" in result:
        columns |= {"verdict": result["verdict"], "frame": result["frame"]}
        columns |= {name: (result["difference"] or {}).get(name) for name in ("sprite", "field")}
    for name, knob in result.get("knobs", {}).items():
        columns |= {name: knob["verdict"], f"{name}_frame": knob["frame"]}
        columns |= {f"{name}_kinds": " ".join(knob["kinds"]) or None}
    for rule in result.get("rules", ()):
        columns |= {f"rule {rule['name']}": rule["as_saved"]}
        columns |= {f"rule {rule['name']} {k}": v["outcome"] for k, v in rule["knobs"].items()}
    if "loops" in result:
        free = [loop for loop in result["loops"] if loop["free_runs"]]
        findings = list(filter(is_finding, result["loops"]))
        columns |= {
            "loops": len(result["loops"]),
            "free_running": len(free),
            "findings": len(findings),
        }
    return columns | {name: "; ".join(result[name]) or None for name in CAVEATS if name in result}


def read_rows(folder: str | Path) -> Iterator[dict[str, Any]]:
    """Each row of a finished sweep, with the command's whole report under `result`."""
    try:
        with Path(folder, "results.jsonl").open("rb") as lines:
            yield from map(json.loads, lines)
    except FileNotFoundError as error:
        raise SettingsError(
            f"{folder} holds no finished sweep; run `throttlecheck sweep`"
        ) from error
    except ValueError as error:
        raise SettingsError(f"{folder}/results.jsonl is damaged; run the sweep again") from error


def load_results(folder: str | Path) -> pd.DataFrame:
    """A finished sweep, with the columns of its results.csv."""
    import pandas as pd

    return pd.DataFrame(map(flat, read_rows(folder))).convert_dtypes()


def write_results(folder: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    columns: dict[str, Any] = {}
    with written_whole(folder / "results.jsonl") as lines:
        for row in rows:
            columns |= flat(row)
            lines.write(json.dumps(row).encode() + b"\n")
    write_csv(folder / "results.csv", columns, map(flat, read_rows(folder)))


def require_parquet() -> None:
    from importlib.util import find_spec

    if find_spec("pyarrow") is None:
        raise SetupError('--parquet needs PyArrow; install it with pip install ".[parquet]"')


def write_parquet(folder: Path) -> None:
    write_whole(folder / "results.parquet", load_results(folder).to_parquet(index=False))
