"""What the shop's own code can do. Every tool set is built from these functions."""

from difflib import get_close_matches
from typing import Any

from langchain_core.tools import ToolException

from toolcourse.practice.database import rows


class Refusal(ToolException):
    """What is wrong and what to do next, kept apart because only some tool sets say both."""

    def __init__(self, fault: str, advice: str) -> None:
        super().__init__(f"Error: {fault} {advice}")
        self.fault = f"Error: {fault}"


def find_orders(customer: str) -> dict[str, list[int]]:
    found = rows("SELECT id FROM customers WHERE ? COLLATE NOCASE IN (name, email)", customer)
    if not found:
        raise Refusal("customer not found.", "Call again with only their full name or email.")
    pending = rows("SELECT id FROM orders WHERE customer_id = ? AND status = 'pending'", *found[0])
    return {"order_ids": [order_id for (order_id,) in pending]}


def cancel_order(order_id: int) -> str:
    if rows(
        "UPDATE orders SET status = 'cancelled' WHERE id = ? AND status = 'pending' RETURNING id",
        order_id,
    ):
        return f"Cancelled order {order_id}."
    if found := rows("SELECT status FROM orders WHERE id = ?", order_id):
        raise Refusal(f"the order is already {found[0][0]}.", "Tell the user that.")
    raise Refusal("order not found.", "Call find_orders now, with the customer's name or email.")


def find_product(name: str) -> dict[str, Any]:
    if found := rows("SELECT sku, stock FROM products WHERE ? COLLATE NOCASE IN (name, sku)", name):
        return dict(zip(("sku", "stock"), found[0], strict=True))
    names = [each for (each,) in rows("SELECT name FROM products ORDER BY id")]
    close = get_close_matches(name.title(), names, n=1)
    advice = f"Call again with '{close[0]}', if you meant that." if close else "Ask for its name."
    raise Refusal("product not found.", advice)


def set_stock(sku: str, stock: int) -> str:
    if stock < 0:
        raise Refusal("stock cannot be negative.", "Send the new total, not the change.")
    if not rows("UPDATE products SET stock = ? WHERE sku = ? RETURNING id", stock, sku):
        raise Refusal("SKU not found.", "Call find_product now, with the product's name.")
    return f"{sku} now has {stock} in stock."


def set_price(sku: str, price_cents: int) -> str:
    if price_cents < 1:
        raise Refusal("a price must be at least 1 cent.", "Ask the user for the price.")
    if not rows("UPDATE products SET price_cents = ? WHERE sku = ? RETURNING id", price_cents, sku):
        raise Refusal("SKU not found.", "A SKU looks like SKU-0001.")
    return f"{sku} now costs {price_cents / 100:.2f} euros."


def get_order(order_id: int) -> dict[str, str]:
    if found := rows("SELECT status, customer_id FROM orders WHERE id = ?", order_id):
        return dict(zip(("status", "customer_id"), found[0], strict=True))
    raise Refusal("order not found.", "Ask the user to check the number.")


def get_customer(customer_id: str) -> dict[str, str]:
    if found := rows("SELECT name, city FROM customers WHERE id = ?", customer_id):
        return dict(zip(("name", "city"), found[0], strict=True))
    raise Refusal("customer not found.", "Call get_order now, with the order's number.")
