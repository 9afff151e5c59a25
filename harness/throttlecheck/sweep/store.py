"""A sweep's results as they arrive, in SQLite, so that being killed loses only work in flight."""

import json
import sqlite3
from pathlib import Path
from typing import Any

from throttlecheck.errors import SettingsError

_FORMAT = 1


class Store:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "sweep.sqlite"
        self._database = sqlite3.connect(path, timeout=0, isolation_level=None)
        try:
            self._database.executescript(
                """PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE;
                CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, result TEXT); COMMIT"""
            )
        except sqlite3.DatabaseError as error:
            busy = "locked" in str(error)
            cause = "is in use by another sweep" if busy else f"cannot be read ({error})"
            raise SettingsError(f"{path} {cause}; choose another --out") from error
        (version,) = self._database.execute("PRAGMA user_version").fetchone()
        if version > _FORMAT:
            raise SettingsError(f"{path} is of format {version}; upgrade ThrottleCheck")
        self._database.execute(f"PRAGMA user_version = {_FORMAT}")

    def get(self, key: str) -> dict[str, Any] | None:
        found = self._database.execute(
            "SELECT result FROM results WHERE key = ?", (key,)
        ).fetchone()
        return json.loads(found[0]) if found else None

    def put(self, key: str, result: dict[str, Any]) -> None:
        self._database.execute("REPLACE INTO results VALUES (?, ?)", (key, json.dumps(result)))

    def close(self) -> None:
        self._database.close()
