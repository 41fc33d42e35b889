"""Free SQL for a model, on any SQLite file, with SQLite itself keeping it read-only."""

import atexit
import json
import os
import pickle
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel, ConfigDict, Field

MAX_QUERY_CHARS = 100_000
MAX_VALUE_CHARS = 300
MAX_DESCRIPTION_CHARS = 1024  # some providers refuse more
TABLES = r"""SELECT name FROM sqlite_master
    WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"""
LOOK_AROUND = "To see every table's definition, run SELECT name, sql FROM sqlite_master."


class Source(NamedTuple):
    file: str
    tables: tuple[str, ...] | None  # None for all of them


class QueryInput(BaseModel):
    model_config = ConfigDict(extra="forbid")
    query: str = Field(description="One SQLite SELECT statement. It may start with WITH.")


def sql_tool(
    path: str | os.PathLike[str],
    *,
    tables: Iterable[str] | None = None,
    name: str = "run_sql",
    timeout: float = 5,
    max_rows: int = 1000,
    shown_rows: int = 50,
    max_chars: int = 4000,
) -> BaseTool:
    """A tool that answers any read of a SQLite file, and can change nothing.

    The model gets the column names and up to `shown_rows` rows, in at most `max_chars` characters.
    The artifact is a dict of `columns`, up to `max_rows` `rows`, and whether they are `truncated`.
    `tables` lists the tables and views that the model may read. Without it, it can read them all.
    """
    if not (timeout > 0 and max_rows > 0 and shown_rows > 0 and max_chars >= 500):
        raise ValueError("The limits must be positive, and max_chars at least 500.")
    if isinstance(tables, str):
        raise TypeError(f"tables must be a list of names, such as [{tables!r}].")
    source = Source(str(Path(path).resolve(strict=True)), None if tables is None else tuple(tables))
    patience = max(timeout, 5)  # for our own look at the tables, which may start the worker

    def run(query: str) -> tuple[str, dict[str, Any]]:
        if len(query) > MAX_QUERY_CHARS:
            raise ToolException(f"Error: a query may have {MAX_QUERY_CHARS:,} characters at most.")
        result = _ask(source, query, max_rows, timeout)
        if isinstance(result, dict):
            return _as_text(result, shown_rows, max_chars), result
        if result == "interrupted":
            result = f"the query took more than {timeout:g} seconds. Filter or join less"
        elif result.startswith(("not authorized", "authorization denied", "attempt to write")):
            result = "not authorized: this database is read-only. Send one SELECT statement"
        message = f"Error: {_cut(result, MAX_VALUE_CHARS).rstrip('.')}."
        if result.startswith(("no such table", "no such column")):
            message += f" {_tables(source, patience, max_chars - len(message) - 1)}"
        raise ToolException(message)

    _check(source, patience)
    purpose = "Run one read-only SQLite query, and get the column names and the first rows. "
    return StructuredTool.from_function(
        run,
        name=name,
        description=purpose + _tables(source, patience, MAX_DESCRIPTION_CHARS - len(purpose)),
        args_schema=QueryInput,
        response_format="content_and_artifact",
        metadata={"parallel": True},  # reads may overlap
        handle_tool_error=True,
        handle_validation_error="Error: send one argument, query, with the SQL as text.",
    )


def _check(source: Source, seconds: float) -> None:
    found = _ask(source._replace(tables=None), TABLES, sys.maxsize, seconds)
    if isinstance(found, str):
        raise ValueError(f"{source.file} cannot be read as a SQLite database: {found}.")
    if source.tables is None:
        return
    present = {name.encode().lower(): name for (name,) in found["rows"]}  # SQLite folds only ASCII
    missing = [name for name in source.tables if name.encode().lower() not in present]
    if missing or not source.tables:
        problem = f"has no table {missing[0]!r}" if missing else "was given an empty list of tables"
        raise ValueError(f"{source.file} {problem}. It has: {', '.join(present.values())}.")
    if isinstance(fault := _ask(source, TABLES, 1, seconds), str):
        raise ValueError(f"A listed table of {source.file} cannot be read: {fault}.")


def _tables(source: Source, seconds: float, room: int) -> str:
    """Each table with its columns or, if that is too long, as many names as fit."""
    names = TABLES
    if source.tables:  # leaves out the tables in which a listed virtual table keeps its data
        listed = ", ".join("'" + name.replace("'", "''") + "'" for name in source.tables)
        names = f"SELECT name FROM ({TABLES}) WHERE name COLLATE NOCASE IN ({listed})"
    columns = f"""SELECT name || '(' || (SELECT group_concat(c.name, ', ')
        FROM pragma_table_info(t.name) AS c) || ')' FROM ({names}) AS t"""
    text = ""
    for query in (columns, names):
        if isinstance(result := _ask(source, query, room, seconds), dict):
            text = f"Tables: {', '.join(str(row[0]) for row in result['rows']) or 'none'}."
            if query is columns and len(text) <= room:
                return text
    return f"{_cut(text, room - len(LOOK_AROUND) - 1)} {LOOK_AROUND}".strip()


def _as_text(result: dict[str, Any], shown_rows: int, max_chars: int) -> str:
    """One JSON array a line, so that no value can pass for another row or column."""
    rows, room = result["rows"], max_chars - 200  # the rest is for the closing note
    limit = max(MAX_VALUE_CHARS, room // 2 // (len(result["columns"]) * max(len(rows), 1)))
    was_cut = False

    def fitted(text: str, limit: int) -> str:
        nonlocal was_cut
        was_cut |= len(text) > limit
        return _cut(text, limit)

    def value(item: Any) -> Any:
        if isinstance(item, bytes):
            return f"x'{item.hex()}'" if len(item) <= 32 else f"(a blob of {len(item):,} bytes)"
        return fitted(item, limit) if isinstance(item, str) else item

    def line(row: Any) -> str:
        return json.dumps([value(item) for item in row], ensure_ascii=False)

    lines = [fitted(line(result["columns"]), room // 2)]
    for row in rows[:shown_rows]:
        room -= len(lines[-1]) + 1
        text = line(row)
        if len(text) > room and len(lines) > 1:
            break
        lines.append(fitted(text, room))
    count = f"{len(rows):,} row{'s' * (len(rows) != 1)}"
    note = f"{count}."
    if result["truncated"] or len(lines) <= len(rows):
        note = (
            f"The result was cut: these are the first {len(lines) - 1} of "
            f"{'more than ' * result['truncated']}{count}. Filter or aggregate to see the rest."
        )
    return "\n".join([*lines, note + " Long values were cut at the … mark." * was_cut])


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


_idle: defaultdict[int, list[Any]] = defaultdict(list)  # workers by owner: a fork must not share


def _ask(source: Source, query: str, max_rows: int, seconds: float) -> dict[str, Any] | str:
    worker, started = _worker(), time.monotonic()
    try:
        pickle.dump((*source, query, max_rows, seconds), worker.stdin)
        worker.stdin.flush()
        result: dict[str, Any] | str = pickle.load(worker.stdout)
    except BaseException as error:
        _end(worker)
        if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
            overran = time.monotonic() - started > seconds  # the worker then ends itself
            return "interrupted" if overran else "the query's process stopped. Send it again"
        raise
    _idle[os.getpid()].append(worker)
    return result


def _worker() -> Any:
    with suppress(IndexError):
        while (worker := _idle[os.getpid()].pop()).poll() is not None:
            _end(worker)
        return worker
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("sql_worker.py"))]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _end(worker: Any) -> None:
    with suppress(OSError), worker:
        worker.kill()


@atexit.register
def _end_idle() -> None:
    for worker in _idle.pop(os.getpid(), []):
        _end(worker)
