"""Turn the capstone's answers into a project that does not need the course.

A notebook has no module to copy, so the code is gathered from the cells that the kernel has run:
the last definition of each answer, and of every name that those use.
"""

import ast
import builtins
import dis
import inspect
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from toolcourse.content import SHOP_DB
from toolcourse.errors import CourseError

ANSWERS = [
    "browse_catalogue",
    "review_digest",
    "my_purchases",
    "cancel_and_refund",
    "email_receipt",
    "ShopAssistant",
]
TEMPLATES = Path(__file__).with_name("files")
KIT = Path(__file__).parents[1] / "kit"
SETTINGS = {"shop_db", "service_url"}  # the project's settings.py has its own
MUTATORS = {"add", "append", "extend", "insert", "update", "setdefault", "remove", "discard"}
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class ExportError(CourseError):
    """The project cannot be written."""


def export(folder: str | Path, namespace: Mapping[str, Any]) -> Path:
    """Write the project into a new folder, from a notebook's `globals()`. Returns its path."""
    if missing := [name for name in ANSWERS if namespace.get(name, ...) is ...]:
        raise ExportError(f"Nothing was written. Still to write: {', '.join(missing)}.")
    if not (shell := get_ipython()) or not shell.history_manager:
        raise ExportError("export reads the cells that you have run, so call it in the notebook.")
    code = module_from(shell.history_manager.input_hist_parsed, ANSWERS, namespace)
    root = Path(folder).expanduser().absolute()
    try:
        root.mkdir(parents=True)
    except FileExistsError:
        raise ExportError(
            f"{root} already exists, and was left alone. Name a new folder."
        ) from None
    except OSError as error:
        raise ExportError(f"{root} cannot be made: {error.strerror}. Name another.") from None
    for template in TEMPLATES.rglob("*.in"):
        target = root / template.relative_to(TEMPLATES).with_suffix("")
        target.parent.mkdir(exist_ok=True)
        shutil.copyfile(template, target)
    package = root / "shop_assistant"
    (package / "assistant.py").write_text(code, encoding="utf-8")
    for module in KIT.rglob("*.py"):  # not copytree, which would keep a read-only install's modes
        target = package / "kit" / module.relative_to(KIT)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(module, target)
    shutil.copyfile(SHOP_DB, package / "shop.db")
    return root


@dataclass(eq=False)
class _Statement:
    """One top-level statement of a cell, and what it does with global names."""

    node: ast.stmt
    text: str
    binds: set[str]
    reads: list[str]
    changes: set[str]


def module_from(cells: Sequence[str], names: Sequence[str], namespace: Mapping[str, Any]) -> str:
    """A module that defines these names as the cells last did, and holds nothing else."""
    history = [statement for cell in cells for statement in _statements(cell)]
    imports: dict[str, set[str]] = defaultdict(set)  # by module; plain imports are under ""
    body: list[_Statement] = []
    seen: set[str] = set()

    def gather(name: str) -> None:
        if name in seen or name not in namespace or name.startswith("__"):
            return
        seen.add(name)
        statements = _making(name, history, namespace[name])
        if not statements and not hasattr(builtins, name):
            raise ExportError(f"No cell defines or imports `{name}` by name. Add one, and run it.")
        for statement in statements:
            if isinstance(statement.node, ast.Import | ast.ImportFrom):
                for module, alias in _imports(name, statement.node):
                    imports[module].add(alias)
                continue
            for other in statement.reads:
                gather(other)  # first, whatever the order in which the cells were run
            if statement not in body:
                body.append(statement)

    for name in names:
        gather(name)
    head = [f"import {alias}" for alias in sorted(imports.pop("", ()))]
    for module in sorted(imports, key=lambda module: (module.startswith("."), module)):
        head.append(f"from {module} import {', '.join(sorted(imports[module]))}")
    parts = ['"""The tools and the assistant, from the notebook."""\n\n' + "\n".join(head)]
    parts += [statement.text for statement in body]
    for name in names:  # it may have been set through another name, as in a loop over the tools
        line = f"{name}.handle_tool_error = True"
        if getattr(namespace[name], "handle_tool_error", None) is True and line not in parts:
            parts.append(line)
    code = "\n\n\n".join(parts) + "\n"
    _refuse_unportable(code)
    return code


def _making(name: str, history: list[_Statement], value: Any) -> list[_Statement]:
    """The last statement that made this name afresh, and those that have changed it since."""
    running = _definition_of(value)
    found: list[_Statement] = []
    for statement in reversed(history):
        node = statement.node
        if name in statement.binds:
            if isinstance(node, DEFINITIONS):
                if running and running.name == name and ast.dump(running) != ast.dump(node):
                    found.clear()  # its cell failed, so the kernel still has an earlier version
                    continue
            elif isinstance(node, ast.Import):  # `import a.b` and `import a.c` both bind `a`
                return [s for s in history if name in s.binds and isinstance(s.node, ast.Import)]
            elif isinstance(node, ast.Assign | ast.AugAssign) and name in statement.reads:
                found.insert(0, statement)  # it builds on the value before it
                continue
            return [statement, *found]
        if name in statement.changes:
            found.insert(0, statement)
    return []


def _definition_of(value: Any) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    """The `def` that the kernel is running for a tool or a function."""
    function = getattr(value, "func", None) or getattr(value, "coroutine", None) or value
    try:
        node = ast.parse(inspect.getsource(function)).body[0]
    except (OSError, SyntaxError, TypeError):
        return None
    return node if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) else None


def _statements(cell: str) -> Iterator[_Statement]:
    try:
        nodes = ast.parse(cell).body
        blocks = [_compiled(node) for node in nodes]
    except (SyntaxError, ValueError):
        return  # the cell never ran
    lines = cell.split("\n")
    for node, block in zip(nodes, blocks, strict=True):
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
        text = "\n".join(lines[first - 1 : node.end_lineno])
        if any(other.col_offset and other.lineno in (first, node.end_lineno) for other in nodes):
            text = ast.unparse(node)  # it shares a line, after or before a semicolon
        stores = ("STORE_NAME", "STORE_GLOBAL")
        binds = {step.argval for step in dis.get_instructions(block) if step.opname in stores}
        yield _Statement(node, text, binds, list(_reads(block)), set(_changes(node)))


def _compiled(node: ast.stmt) -> Any:
    return compile(ast.Module([node], []), "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)


def _reads(block: Any) -> Iterator[str]:
    loads = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS")
    yield from (step.argval for step in dis.get_instructions(block) if step.opname in loads)
    for inner in filter(inspect.iscode, block.co_consts):
        yield from _reads(inner)


def _changes(node: ast.AST) -> Iterator[str]:
    """Names whose objects are changed in place, as by `a.b = 1`, `a[b] = 1` or `a.append(1)`."""
    if isinstance(node, (*DEFINITIONS, ast.Lambda)):
        return
    if isinstance(node, ast.Attribute | ast.Subscript) and (
        isinstance(node.ctx, ast.Store) or getattr(node, "attr", "") in MUTATORS
    ):
        owner = node.value
        while isinstance(owner, ast.Attribute | ast.Subscript):
            owner = owner.value
        if isinstance(owner, ast.Name):
            yield owner.id
    for child in ast.iter_child_nodes(node):
        yield from _changes(child)


def _imports(name: str, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    """The part of an import that binds this name, pointed at the project's own copy if need be."""
    module = getattr(node, "module", "")
    for alias in node.names:
        if (alias.asname or alias.name.partition(".")[0]) != name:
            continue
        if module == "toolcourse.practice" and alias.name in SETTINGS:
            yield ".settings", ast.unparse(alias)
        elif module.split(".")[:2] == ["toolcourse", "kit"]:
            yield module.removeprefix("toolcourse"), ast.unparse(alias)
        else:
            yield module, ast.unparse(alias)


def _refuse_unportable(code: str) -> None:
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = [getattr(node, "module", None) or alias.name for alias in node.names]
            if any(module.partition(".")[0] == "toolcourse" for module in modules):
                raise ExportError(
                    f"Your code needs `{ast.unparse(node)}`, and the project will not have the "
                    "course. It can use shop_db, service_url and the kit, imported as in the "
                    "lesson's first cell."
                )
    try:
        compile(code, "assistant.py", "exec")
    except SyntaxError as error:
        raise ExportError(f"Your code works only in a notebook: {error.msg}.") from None
