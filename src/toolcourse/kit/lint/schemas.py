"""Faults in the schema itself."""

from collections.abc import Iterator
from typing import Any

from pydantic import AliasChoices, TypeAdapter

from .hints import is_injected
from .subject import Schema, Subject, options, parts_of, properties

TYPING_KEYWORDS = {"type", "anyOf", "oneOf", "allOf", "enum", "const", "$ref"}
NOT_STRICT = ("allOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas", "prefixItems")
STRICT_FORMATS = (
    *("date-time", "time", "date", "duration"),
    *("email", "hostname", "ipv4", "ipv6", "uuid"),
)
STRICT_LIMITS = {"properties": 5000, "levels": 10, "enum values": 1000}


def unbindable_schema(it: Subject) -> Iterator[str]:
    if it.schema is None:
        names = [f"`{name}`" for name, field in it.fields.items() if _has_no_schema(field)]
        yield f"`bind_tools` cannot turn {', '.join(names) or 'the arguments'} into JSON Schema."


def invalid_schema(it: Subject) -> Iterator[str]:
    if it.schema is None or not isinstance(it.tool.args_schema, dict):
        return
    from jsonschema import Draft202012Validator as Validator  # slow to import, and seldom needed

    if it.schema.get("type") != "object":
        yield 'The schema\'s root must have "type": "object".'
    elif fault := next(Validator(Validator.META_SCHEMA).iter_errors(it.schema), None):
        yield f"`{'.'.join(map(str, fault.path))}` is not valid JSON Schema."
    else:
        for name in it.schema.get("required", []):
            if name not in it.shown:
                yield f"`{name}` is required, but is not among the properties."


def array_without_items(it: Subject) -> Iterator[str]:
    for path, schema in it.parts():
        if _is(schema, "array") and "items" not in schema:
            yield f"`{path}` is an array with no `items`, which OpenAI and Gemini refuse."


def untyped_argument(it: Subject) -> Iterator[str]:
    for name, schema in it.shown.items():
        is_explained = schema.keys() & {*TYPING_KEYWORDS, "description"}
        if not is_explained and name not in ("self", "cls", *_cycles(it)):
            yield f"`{name}` has no type, so the model may send anything and nothing converts it."


def none_default(it: Subject) -> Iterator[str]:
    # LangChain itself gives this default to `*args` and `**kwargs`, which other rules report.
    collectors = {n for code in it.codes for n in code.signature.parameters if n not in code.named}
    for path, schema in it.parts():
        if path in collectors or path.startswith("v__"):
            continue
        is_typed = all("type" in option for option in options(schema))
        allows_none = any(_is(option, "null") for option in options(schema))
        if it.model and schema.get("default", ...) is None and is_typed and not allows_none:
            yield f"`{path}` is shown with the default null, and a call that sends null is refused."


def recursive_schema(it: Subject) -> Iterator[str]:
    cycles = _cycles(it)
    for path, schema in it.parts():
        if path in cycles and not schema.keys() & TYPING_KEYWORDS:
            yield f"`{path}` refers back to its own type, so the model is shown `{{}}` for it."


def aliased_argument(it: Subject) -> Iterator[str]:
    if any(setting(it, name) for name in ("populate_by_name", "validate_by_name")):
        return
    for name, field in it.fields.items():
        alias = getattr(field, "validation_alias", None) or field.alias or name
        accepted = alias.choices if isinstance(alias, AliasChoices) else [alias]
        if name in it.shown and name not in accepted:
            yield f"The model is shown `{name}`, but validation accepts only its alias."


def unvalidated(it: Subject) -> Iterator[str]:
    if it.model or not it.shown or not it.passes_by_name or not it.codes:
        return
    if all(
        map(_is_any_text, it.shown.values())
    ):  # a schema would have nothing to convert or refuse
        return
    # An MCP tool only hands its arguments to a server, which checks them.
    forwards = not it.sync and not any(code.named.keys() & it.shown.keys() for code in it.codes)
    if forwards or "mcp" in (it.tool.metadata or {}) or _validates_by_itself(it):
        return
    kind = "a dict as its" if isinstance(it.tool.args_schema, dict) else "no"
    yield f"With {kind} `args_schema`, the types are shown to the model and never checked."


def strict_mode(it: Subject) -> Iterator[str]:
    if not it.strict:
        return
    parts = list(it.parts())
    for path, schema in parts:
        if not schema.keys() & TYPING_KEYWORDS:
            yield f"`{path}` has no type, which strict mode refuses."
        if _is(schema, "object") and "properties" not in schema:
            yield f"`{path}` is a free-form dict, and strict mode will allow it no keys."
        if "format" in schema and schema["format"] not in STRICT_FORMATS:
            yield f"`{path}` has a format that strict mode does not support."
        for keyword in NOT_STRICT:
            if keyword in schema:
                yield f"`{path}` uses `{keyword}`, which strict mode does not support."
    sizes = {
        "properties": len(it.shown) + sum(len(properties(schema)) for _, schema in parts),
        "levels": max((path.count(".") + 1 for path, _ in parts), default=0),
        "enum values": sum(len(schema.get("enum") or ()) for _, schema in parts),
    }
    for what, limit in STRICT_LIMITS.items():
        if sizes[what] > limit:
            yield f"The schema has {sizes[what]} {what}, and strict mode allows {limit}."


def setting(it: Subject, name: str) -> Any:
    """One of the schema class's settings, in Pydantic 2 or 1."""
    if hasattr(it.model, "model_config"):
        return it.model.model_config.get(name)
    old_name = {"populate_by_name": "allow_population_by_field_name"}.get(name, name)
    return getattr(getattr(it.model, "__config__", None), old_name, None)


def _is(schema: Schema, kind: str) -> bool:
    given = schema.get("type")
    return kind in (given if isinstance(given, list) else [given])


def _is_any_text(schema: Schema) -> bool:
    notes = {"type", "description", "title", "default", "examples"}
    return all(
        option.keys() <= notes and option.get("type") in ("string", "null", None)
        for option in options(schema)
    )


def _cycles(it: Subject) -> set[str]:
    """The paths at which a type holds itself, before LangChain writes out its references."""
    if it.schema is None:
        return set()
    whole: Any = it.tool.tool_call_schema
    if not isinstance(whole, dict):
        whole = whole.model_json_schema() if hasattr(whole, "model_json_schema") else whole.schema()
    groups = {
        key: whole[key] for key in ("$defs", "definitions") if isinstance(whole.get(key), dict)
    }
    types = {f"#/{key}/{n}": one for key, group in groups.items() for n, one in group.items()}
    types["#"] = whole

    def walk(path: str, schema: Any, inside: tuple[str, ...]) -> Iterator[str]:
        for where, part in parts_of(path, schema):
            if (reference := str(part.get("$ref"))) in inside:
                yield where
            elif reference in types:
                yield from walk(where, types[reference], (*inside, reference))

    return {path.removeprefix(".") for path in walk("", whole, ("#",))}


def _has_no_schema(field: Any) -> bool:
    try:
        if not is_injected(field.rebuild_annotation()):
            TypeAdapter(field.annotation).json_schema()
    except Exception:
        return True
    return False


def _validates_by_itself(it: Subject) -> bool:
    return all(
        hasattr(code.function, "raw_function")  # Pydantic's @validate_call
        or any(word.isidentifier() and "validat" in word.lower() for word in code.words)
        or any(hasattr(value, "model_validate") for value in code.outside.values())
        for code in it.codes
    )
