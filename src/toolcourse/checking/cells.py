"""What a cell's code defines, read without running it."""

import ast
import difflib
from collections.abc import Iterable


def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError):
        return []


def _is_check(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("check" | "hint"))):
            return True
    return False


def only_checks(source: str) -> bool:
    """Whether a cell does nothing but call `check` or `hint`."""
    return all(map(_is_check, _statements(source)))


def same_code(one: str, other: str) -> bool:
    """Whether two cells differ only in layout, comments and calls of `check`."""
    first, second = (
        [ast.dump(each) for each in _statements(source) if not _is_check(each)]
        for source in (one, other)
    )
    return bool(first) and first == second


def has_gap(source: str) -> bool:
    """Whether `...` stands where a statement or an assigned value should be."""
    return any(
        isinstance(node, ast.Expr | ast.Assign) and ast.unparse(node.value) == "..."
        for statement in _statements(source)
        for node in ast.walk(statement)
    )


def bound_by(source: str) -> set[str]:
    """The global names that a cell defines or assigns. Imports are not among them."""
    names: set[str] = set()
    nodes: list[ast.AST] = [*_statements(source)]
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            nodes += ast.iter_child_nodes(node)
    return names


def misspelling(name: str, defined: Iterable[str]) -> str | None:
    """Another name that was probably meant to be this one."""
    others = {other.lower(): other for other in defined if other != name and other[0] != "_"}
    similar = difflib.get_close_matches(name.lower(), others, n=1, cutoff=0.85)
    return others[similar[0]] if similar else None
