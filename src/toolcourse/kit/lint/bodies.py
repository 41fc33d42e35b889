"""Faults in a tool's code: how it is run, what it shares, and what it returns."""

import ast
import asyncio
import inspect
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, get_args, get_origin

from langchain_core.tools import BaseTool

from .code import Code
from .hints import members
from .subject import Subject

LITERALS = (ast.Constant, ast.JoinedStr, ast.Dict, ast.DictComp, ast.List, ast.ListComp)
BLOCK_TYPES = {"text", "image_url", "image", "json", "search_result", "document", "file"}
PLAIN_TYPES = (str, int, float, bool, dict, list, bytes)


def broken_constructor(it: Subject) -> Iterator[str]:
    kind = type(it.tool)
    if not it.is_subclass or kind.__init__ is BaseTool.__init__:
        return
    code = Code(kind.__init__)
    if code.steps and "__init__" not in code.words:
        yield "`__init__` never calls `super().__init__`, so the tool has no fields."
    if kind.model_config.get("extra") == "allow":
        return
    for owner, step in pairwise(code.steps):
        # From Python 3.13 one instruction may load two variables.
        loaded = owner.argval[-1:] if isinstance(owner.argval, tuple) else (owner.argval,)
        if step.opname == "STORE_ATTR" and loaded == ("self",):
            name = step.argval
            if not (name.startswith("_") or name in kind.model_fields or hasattr(kind, name)):
                yield f"`__init__` sets `self.{name}`, which is not a declared field."


def never_runs(it: Subject) -> Iterator[str]:
    if not it.codes:
        yield "The tool has no working code, sync or async."
    if it.sync and _is_async(it.sync):
        yield "An `async def` is in the sync slot: it is never awaited, and the call succeeds."
    for code in it.codes:
        if inspect.isgeneratorfunction(code.function) or inspect.isasyncgenfunction(code.function):
            yield "The function yields, so a call makes a generator that nothing reads."


def not_awaitable(it: Subject) -> Iterator[str]:
    code = it.coroutine
    if not code or code.is_decorated or _is_async(code):
        return
    # A plain function may hand back a coroutine, so it takes evidence that this one does not.
    is_shared = it.sync and it.sync.function is code.function
    if is_shared or _is_plain(code.result_hint) or any(map(_is_literal, code.returns)):
        yield "A plain `def` is in the async slot, so `ainvoke` fails after running it."


def async_stub(it: Subject) -> Iterator[str]:
    if (
        it.is_subclass
        and it.sync
        and not it.coroutine
        and type(it.tool)._arun is not BaseTool._arun
    ):
        yield "`_arun` only raises, which replaces a working default and crashes async agents."


def nested_event_loop(it: Subject) -> Iterator[str]:
    for code in it.codes:
        if code.words & {"get_running_loop", "submit", "Thread", "to_thread"}:
            continue  # it looks for a running loop, or moves to a thread that has none
        pairs = {(a.argval, b.argval) for a, b in pairwise(code.steps) if b.argval == "run"}
        if ("asyncio", "run") in pairs or any(v is asyncio.run for v in code.outside.values()):
            yield "`asyncio.run` raises wherever a loop is running, as one is in a notebook."


def shared_connection(it: Subject) -> Iterator[str]:
    if not it.sync:  # async code stays on the loop's thread
        return
    held = vars(it.tool) | (getattr(it.tool, "__pydantic_private__", None) or {})
    for name, value in [*held.items(), *_reachable(it.sync, set())]:
        connection = value.connection if isinstance(value, sqlite3.Cursor) else value
        if isinstance(connection, sqlite3.Connection) and _is_tied_to_a_thread(connection):
            yield f"`{name}` works only in the thread that opened it, and agents use other threads."


def artifact_shape(it: Subject) -> Iterator[str]:
    if it.tool.response_format != "content_and_artifact":
        return
    for code in it.codes:
        if code.is_decorated:  # a decorator may add the artifact
            continue
        wrong = [value for value in code.returns if _is_literal(value) and not _is_pair(value)]
        has_pair = any(map(_is_pair, code.returns))
        if wrong or (_is_plain(code.result_hint) and not has_pair):
            yield "It is declared `content_and_artifact`, but can return something that is no pair."


def list_result(it: Subject) -> Iterator[str]:
    for code in it.codes:
        makes_blocks = "type" in code.words and code.words & BLOCK_TYPES
        if it.tool.response_format != "content" or makes_blocks:
            continue
        hints = members(code.result_hint)
        items = [(*get_args(h), dict)[0] for h in hints if (get_origin(h) or h) is list]
        if str in items:
            yield "A list of strings is sent as content blocks, not as JSON, and may be refused."
        elif any(isinstance(value, ast.List) and not value.elts for value in code.returns) or (
            any(map(_is_plain, items)) and str not in hints  # or else a sentence covers "none"
        ):
            yield "An empty list is sent as no content blocks, not as JSON, and may be refused."


def _is_async(code: Code) -> bool:
    return inspect.iscoroutinefunction(code.function if code.is_decorated else code.inner)


def _is_plain(hint: Any) -> bool:
    return all((get_origin(member) or member) in PLAIN_TYPES for member in members(hint))


def _is_literal(value: ast.expr) -> bool:
    if isinstance(value, ast.Tuple):
        return not any(isinstance(item, ast.Starred) for item in value.elts)
    return isinstance(value, LITERALS)


def _is_pair(value: ast.expr) -> bool:
    return isinstance(value, ast.Tuple) and len(value.elts) == 2


def _reachable(code: Code, seen: set[Any]) -> Iterator[tuple[str, Any]]:
    """What it uses from outside itself, directly or through helpers in its own module."""
    owner = getattr(code.function, "__self__", None)
    yield from ((n, v) for n, v in getattr(owner, "__dict__", {}).items() if n in code.words)
    for name, value in code.outside.items():
        yield name, value
        is_helper = inspect.isfunction(value) and value.__globals__ is code.inner.__globals__
        if is_helper and value not in seen:
            seen.add(value)
            yield from _reachable(Code(value), seen)


def _is_tied_to_a_thread(connection: sqlite3.Connection) -> bool:
    # `check_same_thread` cannot be read back. Asking for a limit tests it, and runs no SQL.
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(sqlite3.Connection.getlimit, connection, sqlite3.SQLITE_LIMIT_LENGTH)
    return "same thread" in str(asked.exception())
