"""What has changed in the shop's database since it was fresh."""

import sqlite3
from contextlib import closing
from typing import Any

from toolcourse.content import SHOP_DB
from toolcourse.practice.database import shop_db
from toolcourse.practice.evaluation.jobs import Changes

Rows = dict[str, dict[str, Any]]


def changes() -> Changes:
    """The new value of each "table.row.column". A row that is new or gone is "table.row"."""
    if shop_db().read_bytes() == SHOP_DB.read_bytes():
        return {}
    found: Changes = {}
    with closing(sqlite3.connect(shop_db())) as db:
        db.row_factory = sqlite3.Row
        db.execute("ATTACH ? AS fresh", [str(SHOP_DB)])
        for (table,) in db.execute("SELECT name FROM fresh.sqlite_master WHERE type = 'table'"):
            before, after = (
                _only_in(db, table, "fresh", "main"),
                _only_in(db, table, "main", "fresh"),
            )
            for row in before | after:
                if row in before and row in after:
                    new = after[row].items() - before[row].items()
                    found |= {f"{row}.{column}": value for column, value in sorted(new)}
                else:
                    found[row] = "added" if row in after else "deleted"
    return found


def _only_in(db: sqlite3.Connection, table: str, one: str, other: str) -> Rows:
    query = f"SELECT rowid, * FROM {one}.{table} EXCEPT SELECT rowid, * FROM {other}.{table}"
    return {f"{table}.{row[0]}": dict(row) for row in db.execute(query)}
