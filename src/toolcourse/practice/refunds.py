"""Look-ups in the payments service, ready-made for lessons whose subject is the refund itself."""

from typing import Any

import httpx
from langchain_core.tools import ToolException

from toolcourse.practice.client import request


def cents_refunded(reference: str) -> int:
    """What the service has paid for refunds that were sent with this reference, or 0."""
    return sum(each["amount_cents"] for each in _look_up("refunds", reference=reference)["refunds"])


def left_to_refund(order_id: int) -> int:
    """How many cents of an order have not been refunded yet."""
    order = _look_up(f"orders/{order_id}")
    return int(order["paid_cents"] - order["refunded_cents"])


def _look_up(path: str, **query: str) -> Any:
    try:
        return request("GET", "payments", path, params=query).json()
    except (httpx.HTTPError, ValueError) as error:  # the second is a reply that is not JSON
        if isinstance(error, httpx.HTTPStatusError) and error.response.status_code == 404:
            raise ToolException("Error: there is no such order. Check the number.") from error
        raise ToolException("Error: the payments service failed. Try again later.") from error
