"""Check a call's arguments against what the model was offered, and add those that are yours."""

import copy
import inspect
import re
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

from langchain_core.tools import BaseTool, InjectedToolCallId, ToolException
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, ValidationError

from .functions import injected_parameters


class Arguments:
    def __init__(self, each: BaseTool, injected: Mapping[str, Any]) -> None:
        spec = convert_to_openai_tool(each)
        if "function" not in spec:
            raise TypeError(f"{each.name} takes free text, not JSON, which needs create_agent.")
        sent = spec["function"]["parameters"]
        shown = sent.get("properties", {}).keys() & injected.keys()
        declared = shown | _hidden(each) if injected else set()
        self.name = each.name
        self.trusted = {name: value for name, value in injected.items() if name in declared}
        self.offered = each
        if shown:  # yours to set, although the tool forgot to hide it
            sent = _without(sent, shown)
            self.offered = each.model_copy(update={"args_schema": sent})
        # What is sent has `{}` where a type holds itself. The tool's own schema has a `$ref`.
        whole = _json_schema(each.tool_call_schema)
        same_names = whole.get("properties", {}).keys() - shown == sent.get("properties", {}).keys()
        self._schema = _without(whole, shown) if same_names else sent
        self._model: Any = each.args_schema if _is_pydantic(each.args_schema) else None

    def lookalikes(self, name: str) -> list[str]:
        """What the model may set, at any depth, that seems to mean this name of yours."""
        return [other for other in _names(self._schema) if _stem(other) == _stem(name)]

    def checked(self, call: Any) -> dict[str, Any]:
        """The call to run. Checked first, so a ValidationError in the tool is not the model's."""
        unknown = list(_unknown(call["args"], self._schema, self._schema))
        if self._schema.get("additionalProperties"):  # open to any name, except yours
            unknown += call["args"].keys() & self.trusted.keys()
        if unknown:
            known = ", ".join(self._schema.get("properties", {})) or "no arguments"
            raise ToolException(
                f"not run, because you cannot set {', '.join(unknown)}. {self.name} takes {known}."
            )
        if problems := self._problems(call):
            raise ToolException(f"bad arguments. {'; '.join(problems)}")
        # A copy, so that neither your values nor the tool's changes reach the history.
        return call | {"args": copy.deepcopy(call["args"]) | self.trusted}

    def are_same(self, first: Any, second: Any) -> bool:
        """Whether two calls ask for one thing: `5` may be `"5"`, or a default that is left out."""
        if first["args"] == second["args"]:
            return True
        if self._model is None:
            fields = self._schema.get("properties", {}).items()
            defaults = {
                n: f["default"] for n, f in fields if isinstance(f, dict) and "default" in f
            }
            return defaults | first["args"] == defaults | second["args"]
        try:
            one, other = self._parsed(first), self._parsed(second | {"id": first["id"]})
            given = one.model_fields_set | other.model_fields_set
            return all(getattr(one, name) == getattr(other, name) for name in given)
        except Exception:
            return False  # `checked` will say what is wrong

    def _parsed(self, call: Any) -> BaseModel:
        ids = {
            name: call["id"]
            for name, field in self._model.model_fields.items()
            if any(InjectedToolCallId in (mark, type(mark)) for mark in field.metadata)
        }
        return self._model.model_validate(copy.deepcopy(call["args"]) | self.trusted | ids)

    def _problems(self, call: Any) -> list[str]:
        if self._model is None:
            from jsonschema import Draft202012Validator  # LangChain checks nothing for such a tool

            found = Draft202012Validator(self._schema).iter_errors(call["args"])
            return [f"{_path(fault.path)}: {fault.message}" for fault in found]
        try:
            self._parsed(call)
        except ValidationError as error:
            faults, offered = error.errors(), self._schema.get("properties", {})
            if any(f["loc"] and f["loc"][0] not in offered for f in faults):
                raise  # an argument that is yours is missing or wrong, and no model can fix that
            return [f"{_path(f['loc'])}: {f['msg']}" for f in faults]  # str(error) quotes yours
        return []


def _is_pydantic(schema: Any) -> bool:
    return inspect.isclass(schema) and issubclass(schema, BaseModel)


def _json_schema(schema: Any) -> dict[str, Any]:
    if isinstance(schema, dict):
        return schema
    return schema.model_json_schema() if _is_pydantic(schema) else schema.schema()  # Pydantic 1


def _hidden(each: BaseTool) -> set[str]:
    return set(getattr(each.get_input_schema(), "model_fields", ())) | injected_parameters(each)


def _without(schema: dict[str, Any], names: set[str]) -> dict[str, Any]:
    return schema | {
        "properties": {n: p for n, p in schema.get("properties", {}).items() if n not in names},
        "required": [name for name in schema.get("required", []) if name not in names],
    }


def _names(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        if isinstance(schema.get("properties"), dict):
            yield from schema["properties"]
        schema = list(schema.values())
    if isinstance(schema, list):
        for inner in schema:
            yield from _names(inner)


def _stem(name: str) -> str:
    """The same for `customer_id`, `customerId`, `customer_ids` and `customer`."""
    return re.sub(r"(?<=.)ids?$", "", re.sub(r"[\W_]", "", name.lower()))


def _path(parts: Any) -> str:
    return ".".join(map(str, parts)) or "arguments"


def _unknown(value: Any, schema: Any, root: Any, where: str = "") -> Iterator[str]:
    """Names that the schema does not have, at any depth. Pydantic would drop them silently."""
    if not isinstance(value, dict | list) or not isinstance(schema, dict):
        return
    schema = _resolved(schema, root)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        shared = {k: v for k, v in schema.items() if k not in ("anyOf", "oneOf")}
        options = [_resolved({"allOf": [shared, option]}, root) for option in options]
        found = [list(_unknown(value, o, root, where)) for o in options if _may_fit(value, o)]
        yield from min(found, key=len, default=[])
    elif isinstance(value, list):
        first = schema.get("prefixItems", [])
        for index, item in enumerate(value):
            inner = first[index] if index < len(first) else schema.get("items")
            yield from _unknown(item, inner, root, f"{where}{index}.")
    else:
        others = schema.get("additionalProperties", bool(where) and "properties" not in schema)
        patterns = schema.get("patternProperties", {}).items()
        for name, item in value.items():
            inner = next((s for pattern, s in patterns if re.search(pattern, name)), others)
            inner = schema.get("properties", {}).get(name, inner)
            if inner is False:
                yield where + name
            else:
                yield from _unknown(item, inner, root, f"{where}{name}.")


def _resolved(schema: Any, root: Any) -> dict[str, Any]:
    """One level of a schema, with what its `$ref` and `allOf` stand for written out."""
    if not isinstance(schema, dict):
        return {}
    parts = list(schema.get("allOf", []))
    if "$ref" in schema:
        steps = schema["$ref"].split("/")[1:]
        parts.append(reduce(lambda at, s: at[int(s) if isinstance(at, list) else s], steps, root))
    merged = {k: v for k, v in schema.items() if k not in ("$ref", "allOf")}
    for part in (_resolved(part, root) for part in parts):
        properties = part.get("properties", {}) | merged.get("properties", {})
        merged = part | merged | ({"properties": properties} if properties else {})
    return merged


def _may_fit(value: Any, option: dict[str, Any]) -> bool:
    """Whether this member of a union could be the one that the value is read as."""
    kind = "object" if isinstance(value, dict) else "array"
    if kind not in option.get("type", kind):
        return False
    if kind == "array":
        return True
    tags = {
        name: field.get("enum") or [field["const"]]
        for name, field in option.get("properties", {}).items()
        if name in value and isinstance(field, dict) and field.keys() & {"enum", "const"}
    }
    return all(value[name] in tags[name] for name in tags) and value.keys() >= set(
        option.get("required", [])
    )
