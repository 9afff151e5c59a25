"""A sweep's results as they arrive, in SQLite, so that being killed loses only work in flight."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from throttlecheck.errors import SetupError

STORE = "sweep.sqlite"
_FORMAT = 1
_UNWRITABLE = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
)


class Store:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / STORE
        with self._faults():
            self._database = sqlite3.connect(self._path, timeout=0, isolation_level=None)
            self._database.executescript(
                """PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE;
                CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, result TEXT); COMMIT"""
            )
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version > _FORMAT:
                raise SetupError(f"{self._path} is of format {version}; upgrade ThrottleCheck")
            self._database.execute(f"PRAGMA user_version = {_FORMAT}")

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError, TypeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                cause = "is in use by another sweep; choose another --out"
            elif code in _UNWRITABLE:
                cause = f"cannot be written ({error}); make room, and run the sweep again"
            else:
                cause = f"is damaged ({error}); delete it, or choose another --out"
            raise SetupError(f"{self._path} {cause}") from error

    def get(self, key: str) -> dict[str, Any] | None:
        query = "SELECT result FROM results WHERE key = ?"
        with self._faults():
            found = self._database.execute(query, (key,)).fetchone()
            return dict(json.loads(found[0])) if found else None

    def put(self, key: str, result: dict[str, Any]) -> None:
        row = key, json.dumps(result)
        with self._faults():
            self._database.execute("REPLACE INTO results VALUES (?, ?)", row)

    def close(self) -> None:
        self._database.close()
