"""Pick the statements that define tools, and leave out those that put them to work.

A notebook or a script may ask a model, or send an email, at its top level.
"""

import ast
import re
from collections.abc import Iterator

from .source import Function

DEFINES = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
ASSIGNS = ast.Assign | ast.AnnAssign | ast.AugAssign
# Calls that only make a value, or that later imports may need.
HARMLESS = re.compile(
    r"(.*\.)?(Session|(Async)?Client|Path|resolve|getenv|getLogger|load_dotenv|compile|dirname"
    r"|abspath|join|strip|rstrip|Field|create_model|TypeVar)|sqlite3\.connect|os\.environ\.get"
    r"|sys\.path\.(insert|append)|dict|list|set|frozenset|tuple|str|int|float|len|ImportError"
    r"|print|\w+\.(append|extend|warn|warning)"
)
MAKES_TOOLS = re.compile(
    r"(.*\.)?(\w*(Tool|Toolkit)(\.from_\w+)?|tool|sql_tool|as_tool|_?(make|create|build|get|load)_\w*tools?)"
)
DECORATOR = re.compile(r"((\w+\.)*tools\.)?(\w+_)?tool")
WRAPPER = re.compile(r"(Structured)?Tool(\.from_function)?")
WORKS = re.compile(r"(.*\.)?(a?(invoke|run|stream|batch)(_\w+)?|input|getpass)")


def chosen(body: list[ast.stmt]) -> dict[ast.stmt, bool]:
    """The statements to run, each with whether a tool may be lost if it fails."""
    makers = {name for node in body for name in _makers(node)}
    kept: dict[ast.stmt, bool] = {}
    needed: set[str] = set()
    for node in reversed(body):
        parts = list(_run_at_once(node))
        calls = [ast.unparse(part.func) for part in parts if isinstance(part, ast.Call)]
        names = [part for part in parts if isinstance(part, ast.Name)]
        sets = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        making = [c for c in calls if c.partition(".")[0] in makers or MAKES_TOOLS.fullmatch(c)]
        is_idle = not any(map(WORKS.fullmatch, calls)) and not any(
            isinstance(part, ast.Await | ast.While | ast.Assert) for part in parts
        )
        only_makes = all(call in making or HARMLESS.fullmatch(call) for call in calls)
        if isinstance(node, DEFINES) or (
            is_idle and isinstance(node, ASSIGNS) and (making or sets & needed)
        ):
            kept[node] = True
            needed |= {name.id for name in names if isinstance(name.ctx, ast.Load)}
        elif is_idle and only_makes and not isinstance(node, ast.Raise):
            kept[node] = any(isinstance(part, DEFINES) for part in parts)
    return dict(reversed(kept.items()))


def inner_tools(outer: ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[ast.stmt | ast.Call]:
    """Where a function makes tools: each `@tool`, and each call that wraps a function as one."""
    for part in (part for statement in outer.body for part in _run_at_once(statement)):
        if isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef):
            decorators = [ast.unparse(getattr(each, "func", each)) for each in part.decorator_list]
            if any(map(DECORATOR.fullmatch, decorators)):
                yield part
        elif isinstance(part, ast.Call) and WRAPPER.fullmatch(ast.unparse(part.func)):
            yield part


def is_harmless(node: ast.AST) -> bool:
    """Whether it can run with no effect but to make values and tools."""
    calls = [ast.unparse(part.func) for part in _run_at_once(node) if isinstance(part, ast.Call)]
    return all(any(p.fullmatch(call) for p in (HARMLESS, DECORATOR, WRAPPER)) for call in calls)


def _makers(node: ast.stmt) -> list[str]:
    """The names that it gives to classes of tools."""
    if isinstance(node, ast.ImportFrom) and re.search(r"lang\w+.*\.tools\b", node.module or ""):
        return [alias.asname or alias.name for alias in node.names]
    if isinstance(node, ast.ClassDef) and any("Tool" in ast.unparse(base) for base in node.bases):
        return [node.name]
    return []


def _run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    """Its parts, without the bodies of functions."""
    yield node
    body = node.body if isinstance(node, Function) else []
    later = body if isinstance(body, list) else [body]
    for child in ast.iter_child_nodes(node):
        if child not in later:
            yield from _run_at_once(child)
