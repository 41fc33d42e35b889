"""What the learner has chosen, from the environment and the workspace's `.env`."""

from pathlib import Path

from toolcourse.settings.choice import RECORDED, live_endpoint
from toolcourse.settings.endpoint import Endpoint
from toolcourse.settings.env_file import SettingsError, Variables, find_env, update_env

__all__ = [
    "RECORDED",
    "Endpoint",
    "SettingsError",
    "find_env",
    "live_endpoint",
    "update_env",
    "web_is_public",
]


def web_is_public(start: Path | None = None) -> bool:
    """Whether lesson 13's search and Wikipedia tools are to use the public services."""
    return Variables.around(start).get("TOOLCOURSE_WEB").lower() == "public"
