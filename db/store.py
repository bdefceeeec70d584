"""Connections to the store, and its transactions."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError
from sqlmodel import Session

from db import StoreError
from db.upgrade import upgrade

_LOCK_WAIT_S = 60


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._engine = _sqlite_engine(path)
        self._writer = self._engine.execution_options(writes=True)
        with self._explained():
            upgrade(self._writer, path)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._explained(), Session(self._engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """A transaction that has the store to itself, and commits unless it raises."""
        with self._explained(), Session(self._writer, expire_on_commit=False) as session:
            yield session
            session.commit()

    def scrub(self) -> None:
        """Rewrite the files, whose free pages and log still hold the rows that were deleted."""
        advice = "Check that the disk has room, let other commands finish, and do this again."
        try:
            with closing(sqlite3.connect(self._path, timeout=_LOCK_WAIT_S)) as raw:
                raw.execute("VACUUM")
                if raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise sqlite3.OperationalError("it is being read")
        except sqlite3.Error as error:
            problem = f"may still hold the erased text in its free space ({error})"
            raise StoreError(f"{self._path}: {problem}. {advice}") from error

    def backups(self) -> list[Path]:
        """The copies that were made before migrations."""
        return sorted(self._path.parent.glob(f"{self._path.name}.*.backup"))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DatabaseError as error:
            advice = "Check that the disk has room, and that the file is a casewright store."
            raise StoreError(f"{self._path}: cannot be used ({error.orig}). {advice}") from error


def _sqlite_engine(path: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": _LOCK_WAIT_S, "isolation_level": None},
        json_serializer=partial(json.dumps, ensure_ascii=False),
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        # Builds of SQLite differ on this. Without it, deleted text stays in the files' free space.
        connection.execute("PRAGMA secure_delete = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer takes the lock first. One that began by reading could not wait for it.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
