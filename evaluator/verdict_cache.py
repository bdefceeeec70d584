"""Judges' answers, kept by a hash of everything that shaped them."""

import sqlite3
from contextlib import suppress
from pathlib import Path


class VerdictCache:
    """A cache only saves money, so one that cannot be read or written counts as empty."""

    def __init__(self, folder: Path | None) -> None:
        self._store: sqlite3.Connection | None = None
        if folder is None:
            return
        with suppress(OSError, sqlite3.Error):
            folder.mkdir(parents=True, exist_ok=True)
            store = sqlite3.connect(folder / "verdicts.sqlite", isolation_level=None, timeout=1)
            store.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS verdicts (key TEXT PRIMARY KEY, answer TEXT)"
                " WITHOUT ROWID"
            )
            self._store = store

    def get(self, key: str) -> str | None:
        rows = self._execute("SELECT answer FROM verdicts WHERE key = ?", key)
        return rows[0][0] if rows else None

    def put(self, key: str, answer: str) -> None:
        self._execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", key, answer)

    def close(self) -> None:
        if self._store:
            self._store.close()

    def _execute(self, statement: str, *values: str) -> list[tuple[str]]:
        try:
            return self._store.execute(statement, values).fetchall() if self._store else []
        except sqlite3.Error:
            return []
