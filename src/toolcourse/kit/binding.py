"""Give a model its tools, and keep what was set on it with `bind`, `with_retry` and the like."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.runnables import Runnable, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.configurable import DynamicRunnable
from pydantic import BaseModel

FUNCTION_KEYS = ("function", "parameters", "input_schema", "function_declarations", "toolSpec")


def with_tools(model: Any, tools: Sequence[Any], configurable: dict[str, Any]) -> Any:
    """A wrapper's own `bind_tools` skips the wrapper, so bind the model inside, then rewrap it."""
    if isinstance(model, RunnableWithFallbacks):
        first, *rest = (with_tools(each, tools, configurable) for each in model.runnables)
        return model.model_copy(update={"runnable": first, "fallbacks": rest})
    if isinstance(model, RunnableBindingBase):
        earlier = model.kwargs.get("tools") or []
        tools = [*tools, *(t for t in earlier if is_providers_own(t) and t not in tools)]
        inner = with_tools(model.bound, tools, model.config.get("configurable", {}) | configurable)
        return model.model_copy(update={"bound": inner, "kwargs": _settings(model.kwargs, tools)})
    if isinstance(model, DynamicRunnable):
        chosen, _ = model.prepare({"configurable": configurable})
        return with_tools(chosen, tools, configurable).with_config(model.config)
    if not tools:
        return model  # providers refuse an empty list
    if not hasattr(model, "bind_tools"):
        raise TypeError(f"A {type(model).__name__} cannot call tools. Pass a chat model.")
    return model.bind_tools(tools)


def is_providers_own(tool: Any) -> bool:
    """A tool that the provider runs, such as `{"type": "web_search"}`."""
    if isinstance(tool, Runnable) or not isinstance(tool, Mapping | BaseModel):
        return False
    fields = dict(tool)
    return fields.get("type") not in ("function", "custom") and not any(
        map(fields.get, FUNCTION_KEYS)
    )


def _settings(bound: Mapping[str, Any], tools: Sequence[Any]) -> dict[str, Any]:
    """All but the earlier tools, and a forced choice, which would never let the model answer."""
    kept = {name: value for name, value in bound.items() if name != "tools"}
    choice = kept.pop("tool_choice", None)
    if tools and isinstance(choice, dict) and choice.get("type") == "auto":
        kept["tool_choice"] = choice  # where Anthropic keeps `parallel_tool_calls`
    if not tools:
        kept.pop("parallel_tool_calls", None)
    if gemini := dict(kept.pop("tool_config", None) or {}):
        gemini.pop("function_calling_config", None)
        if any(gemini.values()):
            kept["tool_config"] = gemini
    return kept
