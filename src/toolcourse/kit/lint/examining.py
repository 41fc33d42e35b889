"""Find the tools in one file and lint them. The command runs this in a process of its own."""

import ast
import inspect
import os
import pickle
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, Tool

from . import hazards, lint
from .code import Code
from .flow import is_library
from .loading import Loaded, load
from .rules import RULES, Finding
from .source import CELL, Place
from .subject import place_of

# What a class may leave to its instances, and the rules that cannot be judged without it.
LEFT_OPEN = {
    "name": {"tool-name"},
    "description": {"no-description", "vague-description", "undescribed-argument"},
    "args_schema": {"unvalidated", "variadic-arguments", "untyped-argument", "unbindable-schema"},
}
ABOUT_A_LINE = {n for n, rule in RULES.items() if inspect.getmodule(rule.check) is hazards}


@dataclass
class Examined:
    tools: set[tuple[Place | None, str]]  # another file may import the same ones
    findings: list[Finding]
    unread: list[Place]  # tools that only a call of the function around them can make


def main() -> None:
    job, result = map(Path, sys.argv[-2:])
    target, strict = pickle.loads(job.read_bytes())
    result.write_bytes(pickle.dumps(_examine(load(target), strict)))
    os._exit(0)  # the file may have started threads that would never end


def _examine(loaded: Loaded, strict: bool) -> Examined:
    values = list(_values(vars(loaded.module), loaded.module))
    named = [(name, value) for name, value in values if _is_a(value, BaseTool)]
    findings = list(loaded.failures)
    for finding in lint([each for _, each in named], strict=strict) if named else []:
        variable = "" if finding.position is None else named[finding.position][0]
        findings += _placed(finding, loaded, variable)
    tools = {(place_of(each), getattr(each, "name", "")) for _, each in named}
    for name, kind in values:
        is_own = _is_a(kind, type) and kind.__module__ == loaded.module.__name__
        if not is_own or not issubclass(kind, BaseTool) or kind.__subclasses__():
            continue
        if not any(type(each) is kind for _, each in named):
            tools.add((place_of(kind), str(kind.model_fields["name"].default)))
            findings += [f for one in _lint_class(kind, strict) for f in _placed(one, loaded, name)]
    built, unread = {place for place, _ in tools}, []
    for place, made in loaded.inner_tools():
        if _is_a(made, BaseTool) and place_of(made) not in built:
            tools.add((place_of(made), made.name))
            for finding in lint([made], strict=strict):
                findings += _placed(finding, loaded, "", place)
        elif made is None and place not in built:
            unread.append(place)
    return Examined(tools, findings, unread)


def _placed(
    finding: Finding, loaded: Loaded, variable: str, place: Place | None = None
) -> list[Finding]:
    """Move a finding in a library to where this file first names the tool."""
    file = Path(finding.file.partition(CELL)[0])
    package = sys.modules.get(loaded.module.__name__.partition(".")[0])
    is_in_package = any(file.is_relative_to(each) for each in getattr(package, "__path__", ()))
    if finding.file and (file == loaded.path or is_in_package or not is_library(finding.file)):
        return [finding]
    mentions = (
        Place.of(where, statement)
        for statement, where in loaded.statements.items()
        for node in ast.walk(statement)
        if isinstance(node, ast.Name | ast.alias | ast.FunctionDef | ast.ClassDef)
        if variable in (getattr(node, field, None) for field in ("id", "name", "asname"))
    )
    place = place or next(mentions, Place(str(loaded.path), 1, 1))
    return (
        [] if place.ignores(finding.rule) else [replace(finding, file=place.file, line=place.line)]
    )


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
