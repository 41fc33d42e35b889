"""What a type hint says."""

import inspect
from types import SimpleNamespace, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from langchain_core.tools import InjectedToolArg


def resolved(hint: Any, scope: dict[str, Any]) -> Any:
    """Text that cannot be resolved is kept, because its words still say something."""
    if not isinstance(hint, str):
        return hint
    holder = SimpleNamespace(__annotations__={"hint": hint})
    try:
        return get_type_hints(holder, scope, include_extras=True)["hint"]
    except Exception:
        return hint


def members(hint: Any) -> list[Any]:
    """The members of a union, or else the hint itself, without `Annotated`."""
    if get_origin(hint) is Annotated:
        return members(get_args(hint)[0])
    if get_origin(hint) in (Union, UnionType):
        return [member for part in get_args(hint) for member in members(part)]
    return [type(None) if hint is None else hint]


def marks(hint: Any) -> list[type]:
    """The class of each thing that `Annotated` attaches."""
    found = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
    return [mark if inspect.isclass(mark) else type(mark) for mark in found]


def is_marked(hint: Any, kind: type) -> bool:
    return any(issubclass(mark, kind) for mark in marks(hint))


def is_runtime(hint: Any) -> bool:
    # By name, because the class is LangGraph's, which the kit does not need.
    bases = getattr(get_origin(hint) or hint, "__mro__", ())
    return any(base.__name__ == "ToolRuntime" for base in bases)


def is_injected(hint: Any) -> bool:
    return is_runtime(hint) or is_marked(hint, InjectedToolArg)
