"""Join a notebook's cells into one module, and prove that the answers in it still pass."""

import ast
import builtins
import re
import symtable
from collections.abc import Iterator, Mapping
from typing import Any

from toolcourse.checking.cells import bound_by
from toolcourse.checking.runner import judge
from toolcourse.errors import CourseError
from toolcourse.lessons import exercises_of
from toolcourse.practice import fresh_world, shop_db, world

LESSON = "18_capstone"
ANSWERS = list(exercises_of(LESSON))
HEADING = '"""The tools, the agent and the chat, from the notebook."""'
SETTINGS = {"shop_db", "service_url"}  # the project's settings.py has its own
IPYTHON = {"display", "get_ipython"}  # built in, but only in a notebook
# A statement that only calls one of these is an experiment, which must not run on every import.
EXPERIMENTS = {"check", "hint", "show", "try_it", "ask_as", "lint", "print", *IPYTHON, *ANSWERS}
MOVE = "Put what it needs in the answer's own cell or in the shared cell, and run that cell again."


class ExportError(CourseError):
    """The project cannot be written."""

    def __str__(self) -> str:
        return f"Nothing was written. {self.args[0]}"


def module_from(shared: str, answers: Mapping[str, str]) -> str:
    """The project's module, from the shared cell and the cell of each answer."""
    for name, cell in answers.items():
        for other in sorted(bound_by(cell) & answers.keys()):
            if answers[other] != cell:
                raise ExportError(
                    f"The cell of {name} also defines {other}. Keep only one of them."
                )
    try:
        cells = map(_without_experiments, dict.fromkeys([shared, *answers.values()]))
        code = f"{HEADING}\n\n" + "\n\n\n".join(cells) + "\n"
        compile(code, "assistant.py", "exec")
    except SyntaxError as error:
        raise ExportError(f"Your code is not a valid Python module: {error.msg}.") from None
    portable = _with_own_settings(code)
    _check_again(code)
    return portable


def _without_experiments(cell: str) -> str:
    lines = cell.encode().splitlines(keepends=True)  # the parser counts columns in bytes
    for node in reversed(ast.parse(cell).body):
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        if isinstance(node, ast.Expr) and names & EXPERIMENTS:
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
            rest = before + after.lstrip(b"; ")
            lines[first : last + 1] = [rest if rest.strip() else b""]
    return b"".join(lines).decode().strip()


def _with_own_settings(code: str) -> str:
    for node in ast.walk(ast.parse(code)):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        module, names = getattr(node, "module", None), {alias.name for alias in node.names}
        packages = {name.partition(".")[0] for name in ([module] if module else names)}
        if "toolcourse" in packages and not (module == "toolcourse.practice" and names <= SETTINGS):
            raise ExportError(
                f"Your code has `{ast.unparse(node)}`, and the project will not have the course. "
                "It can use shop_db and service_url, imported as in the shared cell."
            )
    return re.sub(r"\bfrom\s+toolcourse\.practice\s+import\b", "from .settings import", code)


def _check_again(code: str) -> None:
    """In the notebook, an answer can lean on any cell. Here it has only the module."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    with fresh_world():
        database = shop_db().read_bytes()
        try:
            exec(compile(code, "assistant.py", "exec"), namespace)
        except Exception as error:
            raised = f"{type(error).__name__}: {error}"
            raise ExportError(f"On its own, your code raises {raised}. {MOVE}") from None
        if world().requests or shop_db().read_bytes() != database:
            raise ExportError(
                "A line outside your functions changes the shop or calls a service, and would do "
                "so whenever the project starts. Remove it, and run that cell again."
            )
    known = namespace.keys() | (vars(builtins).keys() - IPYTHON)
    if missing := sorted(set(_globals(symtable.symtable(code, "assistant.py", "exec"))) - known):
        raise ExportError(f"Your code uses `{missing[0]}`, which is from another cell. {MOVE}")
    for name, exercise in exercises_of(LESSON).items():
        verdict = judge(exercise, namespace)
        if verdict.status != "passed":
            raise ExportError(
                f"With your cells joined, {name} fails this case: "
                f"{exercise.cases[verdict.met].claim}. Do two cells define the same name, or have "
                f"you changed the shared cell? {MOVE}"
            )


def _globals(scope: symtable.SymbolTable) -> Iterator[str]:
    """The global names that are read in this scope, or in any scope inside it."""
    for symbol in scope.get_symbols():
        is_own = symbol.is_assigned() or symbol.get_name().startswith("__")
        if symbol.is_global() and symbol.is_referenced() and not is_own:
            yield symbol.get_name()
    for inner in scope.get_children():
        yield from _globals(inner)
