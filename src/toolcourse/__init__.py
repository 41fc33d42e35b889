"""The course's vocabulary in a notebook: check, hint, show, chat_model and scripted_model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from toolcourse.models import chat_model, scripted_model
    from toolcourse.notebook.drawing import show
    from toolcourse.notebook.feedback import check, hint

__all__ = ["chat_model", "check", "hint", "scripted_model", "show"]

# Loaded on first use, so that the command line starts without importing LangChain.
_HOMES = {
    "check": "notebook.feedback",
    "hint": "notebook.feedback",
    "show": "notebook.drawing",
    "chat_model": "models",
    "scripted_model": "models",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'toolcourse' has no attribute {name!r}")
    return getattr(import_module(f"toolcourse.{_HOMES[name]}"), name)
