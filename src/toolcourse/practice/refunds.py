"""Look-ups in the payments service, ready-made for lessons whose subject is the refund itself."""

from typing import Any

import httpx
from langchain_core.tools import ToolException

from toolcourse.practice.server import service_url

_client = httpx.Client(timeout=5, trust_env=False)  # a proxy could not reach loopback


def refund_exists(reference: str) -> bool:
    """Whether the service has paid a refund that was sent with this reference."""
    return bool(_look_up("refunds", reference=reference)["refunds"])


def left_to_refund(order_id: int) -> int:
    """How many cents of an order have not been refunded yet."""
    order = _look_up(f"orders/{order_id}")
    return int(order["paid_cents"] - order["refunded_cents"])


def _look_up(path: str, **query: str) -> Any:
    try:
        response = _client.get(f"{service_url('payments')}/{path}", params=query)
        if response.status_code == 404:
            raise ToolException("Error: there is no such order. Check the number.")
        return response.raise_for_status().json()
    except httpx.HTTPError as error:
        raise ToolException("Error: the payments service failed. Try again later.") from error
