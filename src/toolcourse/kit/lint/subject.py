"""One tool as the rules see it: what the model is shown, and what the code takes."""

import inspect
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, Tool
from langchain_core.utils.function_calling import convert_to_openai_tool

from .code import Code
from .source import Place, definitions

Schema = dict[str, Any]


@dataclass(eq=False)
class Subject:
    tool: BaseTool
    strict: bool

    @cached_property
    def schema(self) -> Schema | None:
        """The parameters as they are sent, or None if they cannot be."""
        try:
            parameters = convert_to_openai_tool(self.tool)["function"]["parameters"]
            return dict(json.loads(json.dumps(parameters, allow_nan=False)))
        except Exception:
            return None

    @cached_property
    def shown(self) -> dict[str, Schema]:
        return properties(self.schema or {})

    @cached_property
    def model(self) -> Any:
        """The Pydantic class that validates the arguments, if one does."""
        return self.tool.args_schema if inspect.isclass(self.tool.args_schema) else None

    @cached_property
    def fields(self) -> dict[str, Any]:
        is_new = hasattr(self.model, "model_fields")  # or else it is Pydantic 1's
        return dict(getattr(self.model, "model_fields" if is_new else "__fields__", {}))

    @cached_property
    def sync(self) -> Code | None:
        return _working(self.tool._run if self.is_subclass else getattr(self.tool, "func", None))

    @cached_property
    def coroutine(self) -> Code | None:
        if not self.is_subclass:
            return _working(getattr(self.tool, "coroutine", None))
        return None if type(self.tool)._arun is BaseTool._arun else _working(self.tool._arun)

    @property
    def codes(self) -> list[Code]:
        return [code for code in (self.sync, self.coroutine) if code]

    @property
    def is_subclass(self) -> bool:
        return not isinstance(self.tool, StructuredTool | Tool)

    @property
    def passes_by_name(self) -> bool:
        """Whether arguments reach the code in LangChain's usual way, which `Tool` also changes."""
        own = type(self.tool)
        replaced = {name for name in vars(BaseTool) if name in ("invoke", "run") or _is_hook(name)}
        return all(getattr(own, name) is getattr(BaseTool, name) for name in replaced)

    def has_validator(self, name: str) -> bool:
        """Whether code of the schema's own sees this argument before the tool does."""
        if name not in self.fields:
            return False
        decorators = getattr(self.model, "__pydantic_decorators__", None)
        if decorators is None or decorators.model_validators:
            return True
        validated = {n for each in decorators.field_validators.values() for n in each.info.fields}
        marks = self.fields[name].metadata
        return bool(validated & {name, "*"}) or any(hasattr(mark, "func") for mark in marks)

    def parts(self) -> Iterator[tuple[str, Schema]]:
        """Every schema inside the arguments, with a path such as `items[].sku`."""
        for name, schema in self.shown.items():
            yield from parts_of(name, schema)


def place_of(item: Any) -> Place | None:
    """Where a tool's function or class is defined."""
    with suppress(Exception):  # a tool can override anything
        if isinstance(item, StructuredTool | Tool):
            code = Code(item.func or item.coroutine)
            return Place.of(code.file, code.node) if code.node else None
        return _class_place(item if isinstance(item, type) else type(item))
    return None


def _class_place(kind: type) -> Place | None:
    # A notebook's module has no file, but its methods know their cell.
    methods = [Code(each).file for each in vars(kind).values() if inspect.isfunction(each)]
    for file in [*methods, getattr(sys.modules.get(kind.__module__), "__file__", None) or ""]:
        if nodes := definitions(file, kind.__name__):
            return Place.of(file, nodes[-1])
    return None


def _working(function: Any) -> Code | None:
    names = getattr(getattr(function, "__code__", None), "co_names", ())
    return None if function is None or names == ("NotImplementedError",) else Code(function)


def _is_hook(name: str) -> bool:
    """Whether a method of `BaseTool` prepares the input. Their exact names are not public."""
    return name.endswith(("parse_input", "args_and_kwargs"))


def properties(schema: Schema) -> dict[str, Schema]:
    found = schema.get("properties")
    pairs = found.items() if isinstance(found, dict) else ()
    return {name: value if isinstance(value, dict) else {} for name, value in pairs}


def options(schema: Schema) -> list[Schema]:
    """The members of a union, or else the schema itself."""
    found = schema.get("anyOf") or schema.get("oneOf")
    return [one for one in found if isinstance(one, dict)] if isinstance(found, list) else [schema]


def parts_of(path: str, schema: Any) -> Iterator[tuple[str, Schema]]:
    if not isinstance(schema, dict):
        return
    yield path, schema
    for name, child in properties(schema).items():
        yield from parts_of(f"{path}.{name}", child)
    for keyword in ("items", "additionalProperties"):
        yield from parts_of(f"{path}[]", schema.get(keyword))
    for keyword in ("anyOf", "oneOf", "allOf"):
        for child in schema[keyword] if isinstance(schema.get(keyword), list) else ():
            yield from parts_of(path, child)
