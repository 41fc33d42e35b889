"""This process's own copy of the shop database."""

import atexit
import gc
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from toolcourse.content import SHOP_DB

_lock = threading.Lock()


def shop_db() -> Path:
    """The path of the shop database. It is a copy: restart the kernel to get a fresh one."""
    with _lock:
        return _copy()


def rows(sql: str, *values: object) -> list[Any]:
    """Run SQL on the copy, for services and checks. Lessons use `sqlite3` itself."""
    with closing(sqlite3.connect(shop_db())) as db, db:
        return db.execute(sql, values).fetchall()


def release_locks() -> bool:
    """End whatever in this thread keeps the copy locked, and say whether there was anything.

    A cursor that is half read, or a change that was never committed, blocks every writer.
    """
    if not _is_locked():
        return False
    path = shop_db().resolve()
    for item in gc.get_objects():
        if issubclass(type(item), sqlite3.Cursor | sqlite3.Connection):
            db = getattr(item, "connection", item)
            with suppress(sqlite3.Error):  # it is closed, or is another thread's
                if any(
                    Path(row[2]).resolve() == path for row in db.execute("PRAGMA database_list")
                ):
                    item.rollback() if item is db else item.close()
    return not _is_locked()


def _is_locked() -> bool:
    with closing(sqlite3.connect(shop_db(), timeout=0)) as db:
        try:
            db.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


@contextmanager
def fresh_database() -> Iterator[None]:
    path = shop_db()
    saved = path.read_bytes()
    _put(path, _original())
    try:
        yield
    finally:
        if path.with_name(f"{path.name}-journal").exists():
            gc.collect()  # a connection abandoned in mid-write must roll back first
        _put(path, saved)


@cache
def _original() -> bytes:
    return SHOP_DB.read_bytes()


@cache
def _copy() -> Path:
    folder = tempfile.mkdtemp(prefix="toolcourse-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    path = Path(folder, "shop.db")
    path.write_bytes(_original())
    return path


def _put(path: Path, content: bytes) -> None:
    # Written in place: Windows cannot replace a file that the learner has open, and SQLite's
    # backup would wait for ever on a cursor that they have not finished reading.
    if not path.exists() or path.read_bytes() != content:
        path.write_bytes(content)
