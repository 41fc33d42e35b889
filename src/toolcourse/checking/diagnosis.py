"""Why an answer is not started, or went wrong, where no one case could know."""

import ast
import asyncio
import inspect
import linecache
import re
import sqlite3
import textwrap
import traceback
from types import FrameType
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.tools import BaseTool
from pydantic import ValidationError

from toolcourse.checking.cells import misspelling
from toolcourse.checking.probes import cut, problems

Details = dict[str, str]  # a label, such as "expected", and its text

RUN_ABOVE = "**Run ▸ Run All Above Selected Cell**"
PRINTS = (
    "Your function prints its result, but does not return it. Printed text only goes to your "
    "screen. Use `return` in place of `print`."
)
GATHER = (
    "`gather` takes each call as a separate argument, with no `await` of its own. "
    "Put `*` before a list: `gather(*[...])`."
)
ONE_LIST = "Put all the values in one list, after the query: `[first, second]`."

# Errors whose own words do not say what to change: the kind, a pattern in the message, the note.
NOTES: list[tuple[type[BaseException], str, str]] = [
    (
        Exception,
        "two-tuple",
        "Return a pair: the content, then the artifact. For a failure, raise ToolException.",
    ),
    (
        Exception,
        "(?s)^Expected dict, got.*INVALID_GRAPH",
        'An agent takes a dict, and not a string: `agent.invoke({"messages": [text]})`.',
    ),
    (
        AttributeError,
        "'(Tool|Human)Message' object has no attribute '(invalid_)?tool_calls'",
        'Only a reply from the model has calls. Test its `type` first: `message.type == "ai"`.',
    ),
    (
        TypeError,
        "Unable to apply constraint '[gl][et]'",
        "`ge` and `le` are for numbers. For a text or a list, use `min_length` and `max_length`.",
    ),
    (AttributeError, "^'dict' object has no", 'This is a dict. Use brackets: `call["name"]`.'),
    (
        Exception,
        "^'Document' object has no attribute|expected str instance, Document found",
        "A document's text is its `.page_content`, and its other facts are in `.metadata`.",
    ),
    (TypeError, "unhashable type: 'StructuredTool'", "Use the tool's `.name`, and not the tool."),
    (TypeError, "Header value must be str", "A header's value, such as a key, must be a string."),
    (ValueError, "^Unsupported function", "`bind_tools` takes a list of tools, even for one tool."),
    (
        NotImplementedError,
        "^Message as a sequence",
        "One of your messages is itself a list. Join two lists with `+`.",
    ),
    (TypeError, "'Timeout' object does not support the context", "Write `async with`."),
    (TypeError, "cannot unpack non-iterable coroutine", "Write `await` before the call."),
    (RuntimeError, "Task got bad yield", GATHER),  # Python 3.11 runs a generator as a task
    (TypeError, r"^(fetch|execute)(\(\) takes .* positional| expected at most)", ONE_LIST),
    (sqlite3.ProgrammingError, "parameters are of unsupported type", ONE_LIST),
    (
        sqlite3.ProgrammingError,
        "number of bindings",
        "Give one value for each `?`, and remove any quotes around a `?`. If the function takes "
        "its values in one list, a single value needs a list too.",
    ),
    (
        sqlite3.ProgrammingError,
        "type '(list|tuple)' is not supported",
        "One `?` was given a whole list or tuple. It takes one text or number, without brackets.",
    ),
    (
        sqlite3.OperationalError,
        "^near .*syntax error|^unrecognized token",
        "SQLite cannot read this query. Put a space between the parts that you join, and pass "
        "each value with a `?`, not in an f-string.",
    ),
    (
        sqlite3.OperationalError,
        '^fts5: syntax error near ""',
        "The search text is empty, or ends too early. If there are no words, do not search.",
    ),
    (
        sqlite3.OperationalError,
        "no such column",
        "Check the column's spelling. If this is a text value, it needs quotes: `'like this'`.",
    ),
    (
        sqlite3.OperationalError,
        "ambiguous column name",
        "Two of the joined tables have this column. Put the table's name first, as in `orders.id`.",
    ),
]


def misspelt(name: str, written: str) -> str:
    return (
        f"Your code defines `{written}`, but the exercise needs the name `{name}`. "
        "Fix the spelling, and run the cell again."
    )


def not_started(name: str, namespace: dict[str, Any]) -> str:
    """Why there is nothing to check yet; empty when there is something."""
    if name not in namespace:
        if written := misspelling(name, namespace):
            return misspelt(name, written)
        return (
            f"Nothing is called `{name}` yet. Run the cell that defines it. If that cell shows "
            "an error, fix the error first."
        )
    body = [ast.unparse(statement) for statement in _body(namespace[name])]
    if namespace[name] is ... or body == ["..."]:
        return f"`{name}` still has `...` in place of code. Replace the `...` with your code."
    return ""


def only_prints(answer: Any) -> bool:
    """Whether the answer's function calls `print`, and never returns anything else."""
    nodes = [node for statement in _body(answer) for node in ast.walk(statement)]
    prints = [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == "print"]
    results = [n.value for n in nodes if isinstance(n, ast.Return | ast.Yield) and n.value]
    return bool(prints) and all(result in prints for result in results)


def _body(answer: Any) -> list[ast.stmt]:
    """The statements of the answer's function, after its docstring."""
    try:
        slots = [getattr(answer, slot, None) for slot in ("func", "coroutine", "_run")]
        function = next(filter(inspect.isfunction, [answer, *slots]))
        definition: Any = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
        return list(definition.body[1:] if ast.get_docstring(definition) else definition.body)
    except Exception:  # no function, or no source for it
        return []


def _in_a_tool(frames: list[tuple[FrameType, int]]) -> bool:
    return any(isinstance(frame.f_locals.get("self"), BaseTool) for frame, _ in frames)


def _not_a_tool_message(error: AttributeError, own_frames: list[FrameType]) -> str:
    """Why the learner's value lacks an attribute of `ToolMessage`; empty if that is not clear."""
    if isinstance(error.obj, BaseMessage):
        return f"Only a tool message has `.{error.name}`. Test its `type` or `name` first."
    if any({"invoke", "ainvoke"} & set(frame.f_code.co_names) for frame in own_frames):
        return 'To get a `ToolMessage`, give `invoke` the whole call, not `call["args"]`.'
    return ""


def explain(error: BaseException, namespace: dict[str, Any]) -> Details:
    """An exception from a case, with the learner's own line that raised it."""
    message = str(error)
    notes = (
        text for kind, said, text in NOTES if isinstance(error, kind) and re.search(said, message)
    )
    note, frames = next(notes, ""), list(traceback.walk_tb(error.__traceback__))
    if isinstance(error, ValidationError):
        message = problems(error)
    elif isinstance(error, NameError) and error.name == "runtime" and _in_a_tool(frames):
        note = "Add the argument `runtime: ToolRuntime` to your tool. The agent supplies it."
    elif isinstance(error, UnboundLocalError):
        note = (
            "The line that gives this variable its value did not finish, or did not run. For "
            "example, when a request raises an exception, there is no `response` in the `except`."
        )
    elif isinstance(error, NameError):
        note = f"Check its spelling. If a cell above defines or imports it, choose {RUN_ABOVE}."
    elif isinstance(error, sqlite3.ProgrammingError) and "thread" in message:
        message = "this connection was opened in another thread"
        note = "Tools get called from other threads. Open the connection inside the tool."
    elif isinstance(error, TypeError) and any(
        f.f_code is asyncio.gather.__code__ for f, _ in frames
    ):
        note = GATHER
    elif isinstance(error, AttributeError) and error.name in ("artifact", "tool_call_id", "status"):
        note = _not_a_tool_message(error, [f for f, _ in frames if f.f_globals is namespace])
    details = {"raised": cut(f"{type(error).__name__}: {message}", 400)}
    for frame, number in frames:
        if frame.f_globals is namespace:
            line = linecache.getline(frame.f_code.co_filename, number).strip()
            if "at" in details:  # often the learner's line, when a ready-made helper raises
                details["from"] = details["at"]
            details["at"] = f"line {number}, in {frame.f_code.co_name}: {line}"
            missing = error.name if isinstance(error, NameError) else None
            if missing and hasattr(frame.f_locals.get("self"), missing):
                note = f"It belongs to the instance. Inside a method, write `self.{missing}`."
    return details | {"note": note}
