"""Finished tools for the shop's staff, for lessons whose subject is who may use them.

Recordings hold these descriptions and results, so a change here means recording again.
"""

from typing import Annotated, Literal

import httpx
from langchain_core.tools import tool
from pydantic import Field, StrictBool

from toolcourse.practice.server import service_url


@tool
def server_health(server: Annotated[Literal["web-1", "web-2"], "The server's name."]) -> str:
    """Report one server's status, CPU use and disk use."""
    response = httpx.get(f"{service_url('servers')}/{server}/health", timeout=5)
    return response.raise_for_status().text.strip()


@tool
def set_flag(
    flag: Annotated[Literal["new_checkout", "gift_wrap"], "The feature."],
    enabled: Annotated[StrictBool, Field(description="True for on, false for off.")],
) -> str:
    """Switch a feature of the website on or off."""
    httpx.put(
        f"{service_url('flags')}/production/{flag}",
        json={"enabled": enabled},
        headers={"Authorization": "Bearer practice-production-key"},
        timeout=5,
    ).raise_for_status()
    return f"{flag} is now {'on' if enabled else 'off'} for every customer."
