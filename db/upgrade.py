"""Brings a store up to this release's schema, after backing it up."""

import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock
from sqlalchemy import Engine

from db import StoreError

MIGRATIONS = Path(__file__).with_name("migrations")


def revisions() -> list[str]:
    """Read from the files' names, so that opening a current store does not load Alembic."""
    return sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def upgrade(engine: Engine, path: Path) -> None:
    known = revisions()
    try:
        with FileLock(f"{path}.lock"), closing(sqlite3.connect(path, timeout=60)) as raw:
            current = _revision(raw)
            if current == known[-1]:
                return
            if current is None:
                raw.execute("PRAGMA page_size = 16384")  # Most conversations then fit in one page.
                raw.execute("PRAGMA journal_mode = WAL")
            elif current in known:
                _back_up(raw, Path(f"{path}.{current}.backup"))
            else:
                raise StoreError(f"{path}: was written by a newer casewright. Upgrade to open it.")
            _migrate(engine)
    except (sqlite3.Error, OSError) as error:
        advice = "Check that it is a casewright store, in a folder that you can write to."
        raise StoreError(f"{path}: cannot be opened ({error}). {advice}") from error


def _back_up(raw: sqlite3.Connection, path: Path) -> None:
    with closing(sqlite3.connect(path)) as backup:
        raw.backup(backup)
        backup.execute("PRAGMA journal_mode = DELETE")  # So that it is one file, whoever opens it.


def _revision(raw: sqlite3.Connection) -> str | None:
    if not raw.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchall():
        return None
    return str(raw.execute("SELECT version_num FROM alembic_version").fetchall()[0][0])


def _migrate(engine: Engine) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    # One transaction, so that an interrupted migration leaves the store as it was.
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
