"""Turn whatever a tool returned into text that any provider accepts."""

import dataclasses
import json
import math
import re
import sqlite3
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import ToolMessage
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

# A text block with any other key is a row of data.
TEXT_KEYS = {"type", "text", "id", "index", "annotations", "citations", "cache_control", "extras"}
MEDIA = {"image", "image_url", "input_image", "audio", "input_audio", "video", "media"}
MEDIA |= {"file", "input_file", "document", "resource"}
PAYLOAD_KEYS = ("base64", "data", "file_data", "blob")
BASE64 = re.compile(r"[\w+/=\r\n-]+", re.ASCII)
DATA_URL = re.compile(r"data:[\w.+/;=-]*;base64,")


def error_result(call: Any, problem: str) -> ToolMessage:
    text = f"Error: {problem}"
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status="error")


def as_text(content: Any) -> str:
    """A result as one string. Providers refuse an empty list, and most kinds of content block."""
    if isinstance(content, list | tuple) and _is_blocks(content):
        content = "\n".join(b["text"] if _is_text(b) else as_text(b) for b in content)
    elif not isinstance(content, str):
        try:
            content = json.dumps(_plain(content), ensure_ascii=False)
        except (ValueError, TypeError, RecursionError):
            content = str(content)  # the tool has done its work, so this must not become an error
    return clean(content) if content.strip() else "(The tool returned no text.)"


def bounded(text: str, max_chars: int) -> str:
    if len(text) > max_chars:
        note = f"\n[Cut: the whole result has {len(text):,} characters. Ask for less.]"
        text = (text[: max(0, max_chars - len(note))] + note)[:max_chars]
    return clean(text)


def clean(text: str) -> str:
    """Half of a surrogate pair is legal in JSON, but cannot be sent as UTF-8."""
    return text.encode(errors="replace").decode()


def _is_blocks(items: Any) -> bool:
    return any(map(_is_text, items)) and all(
        isinstance(item, str) or _is_text(item) or _is_media(item) for item in items
    )


def _is_text(item: Any) -> bool:
    return (
        isinstance(item, dict)
        and item.get("type") == "text"
        and isinstance(item.get("text"), str)
        and item.keys() <= TEXT_KEYS
    )


def _is_media(item: Any) -> bool:
    return isinstance(item, Mapping) and isinstance(kind := item.get("type"), str) and kind in MEDIA


def _plain(value: Any, in_media: bool = False, name: Any = None) -> Any:
    """The value in JSON's own types, with a short note in place of binary data."""
    if isinstance(value, str):
        encoded = in_media and name in PAYLOAD_KEYS and BASE64.fullmatch(value)
        return _left_out(len(value) * 3 // 4) if encoded or DATA_URL.match(value) else value
    if value is None or isinstance(value, int | float):
        return str(value) if isinstance(value, float) and not math.isfinite(value) else value
    if isinstance(value, bytes | bytearray):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return _left_out(len(value))
    if isinstance(value, Mapping | sqlite3.Row):
        in_media = in_media or _is_media(value)
        return {_key(key): _plain(item, in_media, key) for key, item in dict(value).items()}
    if isinstance(value, list | tuple):
        return [_plain(item, in_media) for item in value]
    # A field that is kept out of `repr` may be a secret.
    if isinstance(value, BaseModel):
        hidden = {name for name, field in type(value).model_fields.items() if not field.repr}
        return _plain(value.model_dump(exclude=hidden), in_media)
    if dataclasses.is_dataclass(value):
        return _plain({f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.repr})
    return _plain(to_jsonable_python(value, fallback=_unknown), in_media)


def _key(key: Any) -> Any:
    plain = _plain(key)
    return json.dumps(plain) if isinstance(plain, list | dict) else plain


def _unknown(value: Any) -> Any:
    return value.tolist() if type(value).__module__ == "numpy" else str(value)


def _left_out(size: int) -> str:
    return f"(About {size:,} bytes of binary data, which cannot be shown.)"
