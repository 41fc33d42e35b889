"""Plain functions of the shop, ready-made for lessons whose subject is not SQL or HTTP."""

from typing import Any

import httpx

from toolcourse.practice.database import rows
from toolcourse.practice.server import service_url


def fetch_order(order_id: int, include_items: bool = True) -> dict[str, Any] | str:
    found = rows("SELECT status FROM orders WHERE id = ?", order_id)
    if not found:
        return f"Error: there is no order {order_id}. Ask the customer to check the number."
    order = {"order_id": order_id, "status": found[0][0]}
    if include_items:
        lines = rows(
            "SELECT name, quantity FROM order_items JOIN products ON products.id = product_id "
            "WHERE order_id = ? ORDER BY name",
            order_id,
        )
        order["items"] = [{"product": name, "quantity": count} for name, count in lines]
    return order


def queue_email(to: str, subject: str, body: str) -> None:
    """Hand an email to the practice mail service, which delivers nothing."""
    email = {"to": to, "subject": subject, "body": body}
    httpx.post(f"{service_url('mail')}/send", json=email, timeout=5).raise_for_status()
