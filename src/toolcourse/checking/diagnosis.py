"""Why an answer is not started, or went wrong, where no one case could know."""

import ast
import inspect
import linecache
import sqlite3
import textwrap
import traceback
from typing import Any

from pydantic import ValidationError

from toolcourse.checking.cells import misspelling
from toolcourse.checking.probes import cut, problems

Details = dict[str, str]  # a label, such as "expected", and its text

RUN_ABOVE = "**Run ▸ Run All Above Selected Cell**"
PRINTS = (
    "Your function prints its result, but does not return it. Printed text only goes to your "
    "screen. Use `return` in place of `print`."
)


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


def explain(error: BaseException, namespace: dict[str, Any]) -> Details:
    """An exception from a case, with the learner's own line that raised it."""
    message, note = str(error), ""
    if isinstance(error, ValidationError):
        message = problems(error)
    elif isinstance(error, NameError):
        note = f"Check its spelling. If a cell above defines or imports it, choose {RUN_ABOVE}."
    elif isinstance(error, sqlite3.ProgrammingError) and "thread" in message:
        message = "this connection was opened in another thread"
        note = "Tools get called from other threads. Open the connection inside the tool."
    elif "two-tuple" in message:
        note = "Return a pair: the content, then the artifact. For a failure, raise ToolException."
    elif isinstance(error, AttributeError) and error.name in ("artifact", "tool_call_id", "status"):
        note = 'To get a `ToolMessage`, give `invoke` the whole call, not `call["args"]`.'
    details = {"raised": cut(f"{type(error).__name__}: {message}", 400)}
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is namespace:
            line = linecache.getline(frame.f_code.co_filename, number).strip()
            details["at"] = f"line {number}, in {frame.f_code.co_name}: {line}"
            missing = error.name if isinstance(error, NameError) else None
            if missing and hasattr(frame.f_locals.get("self"), missing):
                note = f"It belongs to the instance. Inside a method, write `self.{missing}`."
    return details | {"note": note}
