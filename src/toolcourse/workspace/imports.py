"""The imports that a carried answer relied on, and that its new lesson does not make."""

import ast
import re
from collections.abc import Iterator

from toolcourse.workspace.cells import read_cells


def with_imports(answer: str, old: bytes, new: bytes) -> str:
    """`old` is the notebook that the answer was written in, and `new` the one that it moves to."""
    present = _imports(new) | dict(_imported_by(answer))
    used = set(re.findall(r"(?<![\w.])\w+", answer))
    lost = [line for name, line in _imports(old).items() if name in used and name not in present]
    return "\n".join([*lost, "", answer]) if lost else answer


def _imports(notebook: bytes) -> dict[str, str]:
    code = [cell for cell in read_cells(notebook) if cell.kind == "code" and not cell.exercise]
    return {name: line for cell in code for name, line in _imported_by(cell.source)}


def _imported_by(source: str) -> Iterator[tuple[str, str]]:
    """Each name that a cell imports, with a line that imports it alone."""
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):
        return
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in list(statement.names):
                statement.names = [alias]
                yield alias.asname or alias.name.partition(".")[0], ast.unparse(statement)
