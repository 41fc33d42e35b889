"""Read a function without running it. What cannot be read comes back empty."""

import ast
import dis
import inspect
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from inspect import Parameter
from types import CodeType
from typing import Any

from .hints import resolved
from .source import Function, definitions, first_line


@dataclass
class Code:
    function: Any

    @cached_property
    def inner(self) -> Any:
        """The plain function under any decorators, partials and callable objects."""
        found = inspect.unwrap(self.function)
        while isinstance(found, partial):
            found = inspect.unwrap(found.func)
        if not inspect.isroutine(found) and not inspect.isclass(found):
            found = type(found).__call__
        return getattr(found, "__func__", found)

    @property
    def is_decorated(self) -> bool:
        return hasattr(self.function, "__wrapped__")

    @cached_property
    def signature(self) -> inspect.Signature:
        try:
            return inspect.signature(self.function)
        except (TypeError, ValueError):  # a builtin, which may take anything
            return inspect.signature(lambda *_, **__: None)

    @cached_property
    def named(self) -> dict[str, Parameter]:
        """Its parameters, with their hints resolved, and without `*args` and `**kwargs`."""
        return {
            name: each.replace(annotation=self._resolved(each.annotation))
            for name, each in self.signature.parameters.items()
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        }

    @property
    def takes_any_name(self) -> bool:
        return any(each.kind is each.VAR_KEYWORD for each in self.signature.parameters.values())

    @cached_property
    def result_hint(self) -> Any:
        return self._resolved(self.signature.return_annotation)

    @cached_property
    def steps(self) -> list[dis.Instruction]:
        """Its bytecode, which is there even when its source is not."""
        return list(_steps(self.inner.__code__)) if inspect.isfunction(self.inner) else []

    @cached_property
    def words(self) -> set[str]:
        """Every name and string that it uses."""
        values = [step.argval for step in self.steps]
        values += [item for value in values if isinstance(value, tuple) for item in value]
        return {value for value in values if isinstance(value, str)}

    @cached_property
    def outside(self) -> dict[str, Any]:
        """The globals and closure variables that it uses."""
        if not inspect.isfunction(self.inner):
            return {}
        names = {step.argval for step in self.steps if step.opname == "LOAD_GLOBAL"}
        found = {name: self.inner.__globals__.get(name) for name in sorted(names)}
        cells = self.inner.__closure__ or ()
        for name, cell in zip(self.inner.__code__.co_freevars, cells, strict=True):
            with suppress(ValueError):  # not yet assigned
                found[name] = cell.cell_contents
        return found

    @property
    def file(self) -> str:
        return self.inner.__code__.co_filename if inspect.isfunction(self.inner) else ""

    @cached_property
    def node(self) -> Function | None:
        """Its definition in the source."""
        if not inspect.isfunction(self.inner):
            return None
        code = self.inner.__code__
        named = definitions(self.file, code.co_name)
        nodes = [
            n for n in named if isinstance(n, Function) and first_line(n) == code.co_firstlineno
        ]
        return nodes[0] if len(nodes) == 1 else None

    @cached_property
    def returns(self) -> list[ast.expr]:
        """The expression of each of its own `return` statements."""
        if isinstance(self.node, ast.Lambda):
            return [self.node.body]
        return list(_returns(self.node)) if self.node else []

    def _resolved(self, hint: Any) -> Any:
        return resolved(hint, getattr(self.inner, "__globals__", {}))


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _steps(constant)


def _returns(node: ast.AST) -> Iterator[ast.expr]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return):
            yield from _branches(child.value or ast.Constant(None))
        elif not isinstance(child, Function):
            yield from _returns(child)


def _branches(value: ast.expr) -> list[ast.expr]:
    if isinstance(value, ast.IfExp):
        return _branches(value.body) + _branches(value.orelse)
    return [value]
