"""A scripted model whose server obeys `tool_choice`, which the recorded model's server ignores."""

from typing import Any

from langchain_openai import ChatOpenAI

from toolcourse.models.offline import Json, offline_model
from toolcourse.models.scripted import SCRIPTED, Script


def obedient_model(words: str, call: dict[str, Any]) -> ChatOpenAI:
    """A model that replies with `words`, or with `call` when the request demands a tool call."""

    def complete(body: Json) -> Json:
        is_free = body.get("tool_choice") in (None, "auto", "none")
        return Script(words if is_free else call).complete(body)

    return offline_model(SCRIPTED, complete)
