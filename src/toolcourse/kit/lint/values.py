"""What is known of a value without running the code that makes it.

Its text is a template. A mark stands for each part that must be followed: an argument that the
model writes freely, or the text of a caught error. `?` stands for any other unknown part.
"""

import inspect
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from .hints import members
from .subject import Schema, options, properties

ARGUMENT = re.compile("\0([^\1]*)\1")
ERROR = re.compile("\2([^\3]*)\3")
UNKNOWN = "?"
MAX_TEXT = 4000  # a loop or a chain of helpers can double it many times
FREE_FORMATS = (None, "uri", "path", "file-path", "directory-path")


@dataclass(frozen=True, eq=False)
class Value:
    text: str = UNKNOWN
    name: str = ""  # such as "requests.get"; an instance has its class's name
    known: Any = None  # the object itself, if it exists already
    schema: Schema | None = None  # if it is an argument, or a part of one
    items: dict[Any, "Value"] = field(default_factory=dict)  # of a tuple or dict written in place

    @classmethod
    def of(cls, known: Any) -> "Value":
        if known is None or type(known) is str:
            return cls(re.sub("[\0-\3]", "", (known or UNKNOWN)[:MAX_TEXT]))
        if issubclass(type(known), ModuleType):  # `isinstance` would wake a lazy proxy
            return cls(name=known.__name__, known=known)
        is_named = issubclass(type(known), type) or type(known) in (type(len), type(best))
        named = known if is_named else type(known)
        return cls(name=f"{named.__module__}.{named.__name__}", known=known)

    @classmethod
    def argument(cls, name: str, schema: Schema) -> "Value":
        return cls(f"\0{name}\1", schema=schema) if _is_free(schema) else cls()

    @property
    def marks(self) -> int:
        return len(ARGUMENT.findall(self.text)) + len(ERROR.findall(self.text))

    def item(self, key: Any = None) -> "Value":
        """One of its items. With no key, any of them."""
        if key in self.items:
            return self.items[key]
        for option in options(self.schema) if self.schema else ():
            part = properties(option).get(key, option.get("items"))
            if isinstance(part, dict):
                return Value.argument(self.text[1:-1], part)
        return Value(self.text) if self.marks else Value()

    def attribute(self, name: str) -> "Value":
        if ERROR.search(self.text):  # its other attributes, such as a status, are chosen with care
            return self if name == "args" else Value()
        if self.marks:
            if not self.name.startswith("pathlib"):
                return self.item(name)
            is_last_part = name in ("name", "stem", "suffix")
            return Value() if is_last_part else Value(self.text, f"pathlib.Path.{name}")
        is_module = issubclass(type(self.known), ModuleType)
        found = _held(self.known, name) if self.known is not None else None
        if found is not None and not is_module and not callable(found):
            return Value.of(found)
        if self.name and (is_module or not issubclass(type(found), type)):
            return Value(Value.of(found).text, f"{self.name}.{name}", found)
        return Value.of(found)


def joined(values: Iterable[Value], separator: str = "") -> Value:
    return Value(separator.join(value.text for value in values)[:MAX_TEXT])


def best(values: Iterable[Value]) -> Value:
    """Of the values that something may have, the one that tells most."""
    return max(values, key=lambda v: (v.marks, bool(v.name), len(v.text)), default=Value())


def filled(template: Value, pattern: str, args: list[Value], named: dict[Any, Value]) -> Value:
    """The result of `str.format` or `%`. The pattern's group is a gap's name."""
    waiting = iter(args)
    text = re.sub(
        pattern, lambda m: (named.get(m[1]) or next(waiting, Value())).text, template.text
    )
    return Value(text[:MAX_TEXT])


def _is_free(schema: Schema) -> bool:
    """Whether the model can put any text that it likes in it."""
    for option in options(schema):
        if option.keys() & {"enum", "const", "pattern"} or option.get("format") not in FREE_FORMATS:
            continue
        parts = [*properties(option).values(), option.get("items")]
        inner = [part for part in parts if isinstance(part, dict)]
        closed = ("integer", "number", "boolean", "null")
        if any(map(_is_free, inner)) if inner else option.get("type") not in closed:
            return True
    return False


def _held(owner: Any, name: str) -> Any:
    """An attribute, with no property run. An unset field is stood in for by its class."""
    found = (_private(owner) or {}).get(name, inspect.getattr_static(owner, name, None))
    fields = inspect.getattr_static(owner, "__pydantic_fields__", None)
    if found is None and isinstance(fields, dict) and name in fields:
        return next(filter(inspect.isclass, members(fields[name].annotation)), None)
    return found


def _private(owner: Any) -> dict[str, Any] | None:
    try:
        found = object.__getattribute__(owner, "__pydantic_private__")
    except AttributeError:
        return None
    return found if isinstance(found, dict) else None
