"""Places in source code, and the comments that switch a rule off there."""

import ast
import linecache
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Definition = Function | ast.ClassDef
CELL = ":cell_"  # between a notebook's path and a cell's number, in the name of its source
IGNORE = re.compile(r"#\s*tool-lint:\s*ignore\[([^]]*)]")


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    last: int

    @classmethod
    def of(cls, file: str, node: ast.stmt | ast.expr) -> "Place":
        """The lines of a node. For a definition, those above its body."""
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            return cls(file, first_line(node), max(node.lineno, first_line(node.body[0]) - 1))
        return cls(file, node.lineno, node.end_lineno or node.lineno)

    def ignores(self, rule: str) -> bool:
        text = "".join(linecache.getlines(self.file)[self.line - 1 : self.last])
        return any(rule in re.split(r"[\s,]+", rules) for rules in IGNORE.findall(text))


def first_line(node: ast.stmt | ast.expr) -> int:
    return [*getattr(node, "decorator_list", []), node][0].lineno


def definitions(file: str, name: str) -> list[Definition]:
    """The functions and classes of that name, in a file or a notebook's cell."""
    return _definitions("".join(linecache.getlines(file))).get(name, [])


@lru_cache(maxsize=64)  # one file may hold hundreds of tools
def _definitions(source: str) -> dict[str, list[Definition]]:
    found: dict[str, list[Definition]] = {}
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, Definition):
                found.setdefault(getattr(node, "name", "<lambda>"), []).append(node)
    return found
