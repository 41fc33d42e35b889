"""Faults between the schema and the function: an argument that does not arrive as meant."""

import inspect
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from inspect import Parameter
from typing import Any, Literal, get_args, get_origin

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolCallId, Tool
from pydantic import BaseModel

from .code import Code
from .hints import is_injected, is_marked, is_runtime, marks, members
from .schemas import setting
from .subject import Subject, options

JSON_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool}
JSON_TYPES |= {"array": list, "object": dict}
# Types whose values are sure to be instances of them. `EmailStr`, for one, gives a plain str.
COMPARABLE = (*JSON_TYPES.values(), type(None), tuple, set, date, Decimal)


def method_as_tool(it: Subject) -> Iterator[str]:
    for name in it.shown.keys() & {"self", "cls"}:
        if name == "self" or (not it.shown[name] and not it.is_subclass):
            yield f"The model is asked for `{name}`, and no call can succeed."


def reserved_argument(it: Subject) -> Iterator[str]:
    for name, fate in _reserved(it).items():
        yield f"`{name}` is a reserved name: {fate}."


def variadic_arguments(it: Subject) -> Iterator[str]:
    for name in _variadic(it):
        yield f"`{name}` is shown as one argument, and collects nothing that the model sends."


def one_string_tool(it: Subject) -> Iterator[str]:
    if not isinstance(it.tool, Tool):
        return
    if it.schema is not None and len(it.shown) != 1:
        yield f"`Tool` passes exactly one value, and the schema has {len(it.shown)} arguments."
        return
    for code in it.codes:
        supplied = {name: None for name, each in code.named.items() if _is_supplied(it, each)}
        try:
            code.signature.bind("one value", **supplied)
        except TypeError:
            yield "`Tool` passes exactly one value, and the function cannot be called with that."


def schema_mismatch(it: Subject) -> Iterator[str]:
    explained = {*_reserved(it), *_variadic(it), "self", "v__args", "v__kwargs"}
    explained |= {"v__positional_only"}  # Pydantic's own field, for the fault named below
    offered = [name for name in it.fields or it.shown if name not in explained]
    for code in _comparable(it):
        for name in offered:
            if name not in code.named and not code.takes_any_name:
                yield f"The schema has `{name}`, which the function does not take."
        for name, each in code.named.items():
            if name in explained or _is_supplied(it, each):
                continue
            if name in offered and each.kind is each.POSITIONAL_ONLY:
                yield f"`{name}` is positional-only, and arguments are passed by name."
            elif each.default is not each.empty or is_injected(each.annotation):
                continue
            elif name not in offered and not code.is_decorated:  # a decorator may supply it
                yield f"The function needs `{name}`, which the schema does not have."
            elif name in offered and not _always_arrives(it, name):
                yield f"The function needs `{name}`, which the schema may leave out."


def type_mismatch(it: Subject) -> Iterator[str]:
    for code in _comparable(it):
        for name, each in code.named.items():
            if is_injected(each.annotation):
                continue
            for given in _given_types(it, name):
                if clash := _clash(given, each.annotation):
                    yield f"`{name}` can arrive as {clash}, which the function's hint rules out."


def default_mismatch(it: Subject) -> Iterator[str]:
    for code in _comparable(it):
        for name, each in code.named.items():
            ours, schema = each.default, it.shown.get(name, {})
            if not isinstance(ours, str | int | float) or "default" not in schema:
                continue
            theirs = it.fields[name].default if name in it.fields else schema["default"]
            if ours != theirs and ours != schema["default"]:
                yield f"The schema and the function have different defaults for `{name}`."


def injected_is_shown(it: Subject) -> Iterator[str]:
    for code in it.codes:
        for name, each in code.named.items():
            if name in it.shown and is_injected(each.annotation):
                yield f"`{name}` is injected in the function, but the schema asks the model for it."


def injected_is_undeclared(it: Subject) -> Iterator[str]:
    if it.tool.args_schema is None:  # the schema is then made from the function
        return
    for code in _comparable(it):
        for name, each in code.named.items():
            hint = each.annotation
            if name in it.fields or name in it.shown or not is_injected(hint):
                continue
            if it.model and not it.fields:
                yield f"A schema with no fields passes nothing on, not even `{name}`."
            elif is_marked(hint, InjectedToolCallId):
                if name != "tool_call_id" or not it.model:  # LangChain fills in that one name
                    yield f"`{name}` is not a field of the schema, so nothing supplies it."
            elif setting(it, "extra") == "forbid":
                yield f"The schema forbids extra arguments, so injecting `{name}` fails every call."
            elif it.is_subclass and _comes_from_the_agent(hint):
                yield f"An agent looks for `{name}` only in the schema, so supplies none."


def _comparable(it: Subject) -> list[Code]:
    return it.codes if it.passes_by_name and it.schema is not None else []


def _reserved(it: Subject) -> dict[str, str]:
    found = {}
    for name in ("args", "kwargs"):
        if f"v__{name}" in it.shown:
            found[name] = f"it is renamed `v__{name}`, and the call fails"
    if "runtime" in it.shown and not isinstance(it.tool.args_schema, dict):
        found["runtime"] = "`create_agent` overwrites it with a `ToolRuntime`"
    for code in _comparable(it):
        for name in [*code.named, *it.shown]:
            each = code.named.get(name)
            if name in ("config", "run_manager") and not it.is_subclass:
                if name in it.shown or not (each and _is_supplied(it, each)):
                    found[name] = "LangChain keeps its value from the function"
            elif name == ("run_manager" if it.is_subclass else "callbacks"):
                if each and (name in it.shown or not _is_supplied(it, each)):
                    found[name] = "it receives LangChain's callback manager"
            elif name.startswith("_") and name not in it.shown and each:
                is_ours = _is_supplied(it, each) or is_injected(each.annotation)
                if each.default is each.empty and not is_ours:
                    found[name] = "its underscore hides it from the model, and the call fails"
    return found


def _variadic(it: Subject) -> list[str]:
    return [
        name
        for code in _comparable(it)
        for name, each in code.signature.parameters.items()
        # A schema of your own may have a field that is spelt like the collector.
        if name not in code.named
        and name in it.shown
        and (each.kind is each.VAR_POSITIONAL or it.shown[name].get("type") == "object")
    ]


def _is_supplied(it: Subject, each: Parameter) -> bool:
    """Whether LangChain itself passes what this parameter expects."""
    if each.name == ("run_manager" if it.is_subclass else "callbacks"):
        hint = each.annotation
        return hint is each.empty or Any in members(hint) or "Callback" in str(hint)
    return each.annotation is RunnableConfig


def _always_arrives(it: Subject, name: str) -> bool:
    if it.model:
        return getattr(it.fields[name], "exclude", None) is not True
    required = (it.schema or {}).get("required")
    return isinstance(required, list) and name in required


def _comes_from_the_agent(hint: Any) -> bool:
    return is_runtime(hint) or any(mark.__module__.startswith("langgraph") for mark in marks(hint))


def _given_types(it: Subject, name: str) -> list[Any]:
    if name in it.fields:
        # A validator may hand over a different type from the one that it was given.
        return [] if it.has_validator(name) else [it.fields[name].annotation]
    if isinstance(it.tool.args_schema, dict) and name in it.shown:
        kinds = [str(option.get("type")) for option in options(it.shown[name])]
        return [JSON_TYPES[kind] for kind in kinds if kind in JSON_TYPES]
    return []


def _clash(given: Any, wanted: Any) -> str:
    """The name of a type that `given` allows and `wanted` does not, if there surely is one."""
    accepted = [(kind, hint) for hint in members(wanted) for kind in _classes(hint)]
    if given == wanted or any(kind is None for kind, _ in accepted):
        return ""
    for hint in members(given):
        for kind in filter(None, _classes(hint)):
            widened = float if kind is int else kind
            fits = [h for k, h in accepted if k and (issubclass(kind, k) or widened is k)]
            if not fits:
                return "None" if kind is type(None) else kind.__name__
            if kind is list and len(fits) == 1 and get_args(hint) and get_args(fits[0]):
                inner = _clash(get_args(hint)[0], get_args(fits[0])[0])
                if inner:
                    return f"a list of {inner}"
    return ""


def _classes(hint: Any) -> list[type | None]:
    """The classes of a hint's values, with None for one that cannot be told."""
    if get_origin(hint) is Literal:
        return [type(value) for value in get_args(hint)]
    kind = get_origin(hint) or hint
    is_known = kind in COMPARABLE or (inspect.isclass(kind) and issubclass(kind, BaseModel))
    return [kind if is_known else None]
