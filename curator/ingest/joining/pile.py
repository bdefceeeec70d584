"""Keeps pieces on disk until all their companions have been read, so that memory stays flat."""

import pickle
import sqlite3
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from curator.ingest.records import Join, Piece, Record

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE records (record BLOB);
    CREATE TABLE pieces (kind INTEGER, key TEXT, position TEXT, size INTEGER);
    CREATE TABLE aliases (kind INTEGER, name TEXT, key TEXT, PRIMARY KEY (kind, name));
"""
_FOLLOW_ALIASES = """
    UPDATE {table} SET key = (
        SELECT key FROM aliases AS a WHERE a.kind = {table}.kind AND a.name = {table}.key
    ) WHERE (kind, key) IN (SELECT kind, name FROM aliases WHERE name != key)
"""
_GROUPS = "SELECT kind, key, sum(size) FROM pieces GROUP BY kind, key ORDER BY min(rowid)"
_MEMBERS = """
    SELECT record FROM pieces JOIN records ON records.rowid = pieces.rowid
    WHERE kind = ? AND key = ? ORDER BY position, pieces.rowid
"""
_MOST_HALVINGS = 24  # Each pass halves every chain of aliases. A cycle would never end.


class Group(NamedTuple):
    join: Join
    first: Record
    records: Iterator[Record]
    bytes_held: int


class Pile:
    def __init__(self) -> None:
        self._kinds: dict[tuple[Join, bool], int] = {}
        # With no name, the file is private, and is gone when it is closed or we are killed.
        self._file = sqlite3.connect("", check_same_thread=False)
        self._file.executescript(_SCHEMA)

    def __bool__(self) -> bool:
        return bool(self._kinds)

    def add(self, piece: Piece) -> None:
        record = pickle.dumps(piece.record)
        kind = self._kinds.setdefault((piece.join, piece.streams), len(self._kinds))
        execute = self._file.execute
        execute("INSERT INTO records VALUES (?)", (record,))
        execute(
            "INSERT INTO pieces VALUES (?, ?, ?, ?)", (kind, piece.key, piece.order, len(record))
        )
        for name in piece.aliases:
            execute("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?)", (kind, name, piece.key))

    def groups(self) -> Iterator[Group]:
        """In the order in which each was first seen."""
        execute = self._file.execute
        for _ in range(_MOST_HALVINGS):
            if not execute(_FOLLOW_ALIASES.format(table="aliases")).rowcount:
                break
        execute(_FOLLOW_ALIASES.format(table="pieces"))
        execute("CREATE INDEX by_key ON pieces (kind, key, position)")
        kinds = list(self._kinds)
        for kind, key, size in execute(_GROUPS):
            join, streams = kinds[kind]
            records = (pickle.loads(record) for (record,) in execute(_MEMBERS, (kind, key)))
            first = next(records)
            yield Group(join, first, chain([first], records), 0 if streams else size)

    def close(self) -> None:
        self._file.close()
