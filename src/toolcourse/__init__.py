"""The course's vocabulary in a notebook: checks, hints, drawings and models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from toolcourse.models import chat_model, scripted_model
    from toolcourse.notebook.drawing import show
    from toolcourse.notebook.feedback import check, hint, solved
    from toolcourse.notebook.trying import try_it

__all__ = ["chat_model", "check", "hint", "scripted_model", "show", "solved", "try_it"]

# Loaded on first use, so that the command line starts without importing LangChain.
_HOMES = {
    "check": "notebook.feedback",
    "hint": "notebook.feedback",
    "solved": "notebook.feedback",
    "try_it": "notebook.trying",
    "show": "notebook.drawing",
    "chat_model": "models",
    "scripted_model": "models",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'toolcourse' has no attribute {name!r}")
    # A lesson's first cell comes here, before any tool, agent or model runs.
    import_module("toolcourse.settings.tracing").switch_off_tracing()
    return getattr(import_module(f"toolcourse.{_HOMES[name]}"), name)
