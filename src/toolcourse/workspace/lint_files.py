"""Lint the tools in Python files, and say where each finding is.

Each file is imported in a process of its own, so it can print, exit or hang and spoil nothing else.
"""

import ast
import importlib.util
import inspect
import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, Tool
from pydantic import ValidationError

from toolcourse.kit import Finding, lint
from toolcourse.kit.lint.code import Code
from toolcourse.kit.lint.exposure import SECRET_NAME, URL_PASSWORD
from toolcourse.kit.lint.rules import Rule

IMPORT_FAILED = Rule(
    "import-failed",
    "error",
    "04",  # the errors of defining a tool are shown there
    None,
    'Mend that line. Keep a script\'s work under `if __name__ == "__main__":`.',
)
KEY_SHAPED = re.compile(r"\b(sk|pk|ghp|xox\w)[-_][\w-]{6,}")
# What a class may leave to its instances, and the rules that cannot be judged without it.
LEFT_OPEN = {
    "name": {"tool-name"},
    "description": {"no-description", "vague-description", "undescribed-argument"},
    "args_schema": {"unvalidated", "variadic-arguments", "untyped-argument", "unbindable-schema"},
}

Place = tuple[Path, int]
Placed = tuple[Path, int, Finding]


@dataclass
class Report:
    tools: dict[Path, int]  # how many each file has
    findings: list[Placed]

    def count(self, level: str) -> int:
        return sum(finding.level == level for _, _, finding in self.findings)

    def as_json(self) -> str:
        rows = [{"file": _short(f), "line": n, **asdict(found)} for f, n, found in self.findings]
        for row in rows:
            del row["position"]
        return json.dumps(rows, indent=2)

    def as_text(self) -> str:
        lines = [f"{_short(file)}:{line}: {finding}" for file, line, finding in self.findings]
        troubled = {file for file, _, _ in self.findings}
        for file, count in self.tools.items():
            if not count and file not in troubled:
                lines.append(f"{_short(file)}: no tools found. Functions are not called for more.")
        counts = {"tool": sum(self.tools.values())} | {
            level: self.count(level) for level in ("error", "warning")
        }
        summary = ", ".join(f"{n} {noun}{'s' * (n != 1)}" for noun, n in counts.items())
        return "\n".join([*lines, f"{summary}."])


def lint_files(files: list[Path], strict: bool, seconds: float) -> Report:
    paths = list(dict.fromkeys(file.resolve() for file in files))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda path: _in_a_process(path, strict, seconds), paths))
    # A tool that one file imports from another is found twice.
    unique = {(f, n, str(found)): (f, n, found) for _, each in results for f, n, found in each}
    return Report(
        {path: count for path, (count, _) in zip(paths, results, strict=True)},
        sorted(unique.values(), key=lambda placed: placed[:2]),
    )


def _short(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _in_a_process(path: Path, strict: bool, seconds: float) -> tuple[int, list[Placed]]:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder) / "result"
        command = [sys.executable, "-B", "-P", "-m", __name__, str(path), str(result), str(strict)]
        silent = subprocess.DEVNULL  # what the file prints may hold a secret, and is not JSON
        try:
            done = subprocess.run(
                command, stdin=silent, stdout=silent, stderr=silent, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            problem = f"Importing the file took more than {seconds:g} seconds."
        else:
            if result.exists():
                return pickle.loads(result.read_bytes())
            problem = f"Importing the file ended Python, with code {done.returncode}."
    return 0, [(path, 1, IMPORT_FAILED.finding(problem))]


def _examine(path: Path, strict: bool) -> tuple[int, list[Placed]]:
    module, findings = _import(path)
    values = list(_values(vars(module), module))
    tools = {id(value): (name, value) for name, value in values if _is_a(value, BaseTool)}
    named = list(tools.values())
    for finding in lint([each for _, each in named], strict=strict) if named else []:
        if finding.position is None:
            findings.append((path, 1, finding))
        else:
            findings.append((*_place(path, *named[finding.position]), finding))
    classes = {
        value: name
        for name, value in values
        if _is_a(value, type) and issubclass(value, BaseTool)
        if value.__module__ == module.__name__ and not value.__subclasses__()
        if not any(type(each) is value for _, each in named)
    }
    for kind, name in classes.items():
        findings += [(*_place(path, name, kind), found) for found in _lint_class(kind, strict)]
    return len(named) + len(classes), findings


def _import(path: Path) -> tuple[ModuleType, list[Placed]]:
    """The module as far as it got, and a finding if it did not get to its end."""
    root, parts = path.parent, [] if path.stem == "__init__" else [path.stem]
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root, parts = root.parent, [root.name, *parts]
    name = ".".join(parts)
    if name in sys.modules or name in sys.stdlib_module_names or not name:  # such as email.py
        name = "linted_file"
    # Its siblings come first, as for a script, unless it is part of a package.
    sys.path[:] = [str(root), *sys.path, str(path.parent), os.getcwd()]
    sys.argv = [str(path)]
    loader = SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        if len(parts) > 1:  # its package's __init__ may import it in turn
            del sys.modules[name]
            module = importlib.import_module(name)
        else:
            loader.exec_module(module)
    except BaseException as error:
        stack = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in stack if frame.filename == str(path)]
        if isinstance(error, SyntaxError) and error.filename == str(path):
            lines.append(error.lineno)
        finding = IMPORT_FAILED.finding(f"Importing the file raised {_told(error)}")
        return module, [(path, (lines or [1])[-1] or 1, finding)]
    return module, []


def _told(error: BaseException) -> str:
    """An error in one line, without any value that is known to be a secret."""
    text = str(error).strip()
    if isinstance(error, ValidationError):  # its own text quotes the input
        text = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    scopes = [os.environ, *(s for frame in frames for s in (frame.f_locals, frame.f_globals))]
    secrets = {*URL_PASSWORD.findall(text)} | {
        value
        for scope in scopes
        for name, value in list(scope.items())
        if _is_a(value, str) and len(value) > 3
        if SECRET_NAME.fullmatch(str(name)) or str(name).endswith("KEY")
    }
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "***")
    text = KEY_SHAPED.sub("***", text).partition("\n")[0][:300]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _values(scope: dict[str, Any], module: ModuleType) -> Iterator[tuple[str, Any]]:
    """Each variable, and what is in its lists, dicts and own classes, under the variable's name."""
    waiting = [(name, value) for name, value in scope.items() if not name.startswith("__")]
    seen: set[int] = set()
    for name, value in waiting:  # it grows as containers are opened
        if id(value) in seen:
            continue
        seen.add(id(value))
        yield name, value
        if _is_a(value, dict):
            waiting += [(name, item) for item in dict.values(value)]
        elif _is_a(value, (list, tuple, set, frozenset)):
            waiting += [(name, item) for item in value]
        elif _is_a(value, BaseTool):
            continue  # a tool that another tool holds is not offered to the model
        elif module.__name__ == (value if _is_a(value, type) else type(value)).__module__:
            waiting += [(name, item) for item in getattr(value, "__dict__", {}).values()]


def _is_a(value: Any, kind: Any) -> bool:
    return issubclass(type(value), kind)  # `isinstance` would wake a lazy proxy


def _lint_class(kind: type[BaseTool], strict: bool) -> list[Finding]:
    """Lint a class from its defaults. Its constructor may need keys or connect, so is not run."""
    fields = kind.model_fields
    given = {n: f.default for n, f in fields.items() if not (f.is_required() or f.default_factory)}
    if inspect.isabstract(kind):
        return lint([kind]) if "name" in given else []  # with no name, it is a base for others
    stand_in = object.__new__(kind)
    private = {name: None for name in kind.__private_attributes__}
    state = dict.fromkeys(fields) | {"name": kind.__name__, "description": ""} | given
    stand_in.__setstate__(
        {"__dict__": state, "__pydantic_fields_set__": set(), "__pydantic_private__": private}
    )
    set_later = Code(kind.__init__).words if kind.__init__ is not BaseTool.__init__ else set()
    left_open = {n for n in LEFT_OPEN if n in set_later or given.get(n, "") == ""}
    skipped = {"unchecked"}.union(*(LEFT_OPEN[n] for n in left_open))
    if issubclass(kind, StructuredTool | Tool):  # its function comes with an instance
        skipped.add("never-runs")
    return [finding for finding in lint([stand_in], strict=strict) if finding.rule not in skipped]


def _place(path: Path, variable: str, found: Any) -> Place:
    """Where it is defined or, if that is in a library, where this file first names it."""
    with suppress(Exception):
        if isinstance(found, StructuredTool | Tool):
            code = Code(found.func or found.coroutine).inner.__code__
            file, line = Path(code.co_filename), code.co_firstlineno
        else:
            kind = found if isinstance(found, type) else type(found)
            file, line = Path(inspect.getfile(kind)), inspect.getsourcelines(kind)[1]
        if file.is_relative_to(path.parent) and (file == path or "site-packages" not in file.parts):
            return file, line
    lines = [
        node.lineno
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Name | ast.alias | ast.FunctionDef | ast.ClassDef)
        if variable in (getattr(node, field, None) for field in ("id", "name", "asname"))
    ]
    return path, min(lines, default=1)


if __name__ == "__main__":
    source, destination, is_strict = sys.argv[1:]
    Path(destination).write_bytes(pickle.dumps(_examine(Path(source), is_strict == "True")))
    os._exit(0)  # the file may have started threads that would never end
