"""A JSON Schema in a few words."""

import json
from typing import Any


def type_name(schema: dict[str, Any]) -> str:
    if "enum" in schema or "const" in schema:
        values = schema.get("enum") or [schema.get("const")]
        return " | ".join(json.dumps(value, ensure_ascii=False) for value in values)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(map(type_name, options))
    if schema.get("type") == "array":
        return f"array of {type_name(schema['items'])}" if "items" in schema else "array"
    return str(schema.get("type", "any type"))
