"""Refunds of the shop's orders. No money moves: each refund is a row in the world's ledger."""

from typing import Any

from flask import Blueprint, g, request

from toolcourse.practice.database import rows
from toolcourse.practice.idempotency import idempotent
from toolcourse.practice.services import fail, json_body

routes = Blueprint("payments", __name__)


@routes.get("/orders/<int:order_id>")
def balance(order_id: int) -> dict[str, Any]:
    """Every order counts as paid in full, whatever its status."""
    sql = "SELECT SUM(quantity * unit_price_cents) FROM order_items WHERE order_id = ?"
    paid = rows(sql, order_id)[0][0] if 0 < order_id < 2**63 else None  # SQLite's largest integer
    if paid is None:
        fail(404, "Unknown order")
    with g.world.lock:
        refunded = sum(row["amount_cents"] for row in g.world.ledger if row["order_id"] == order_id)
    return {"order_id": order_id, "paid_cents": paid, "refunded_cents": refunded}


@routes.get("/refunds")
def search() -> dict[str, Any]:
    """A reference stays with its refund, unlike an idempotency key, which expires."""
    reference = request.args["reference"]
    return {"refunds": [row for row in g.world.ledger if row.get("reference") == reference]}


@routes.post("/refunds")
@idempotent
def refund() -> dict[str, Any]:
    body = json_body(order_id=int, amount_cents=int)
    order_id, amount = body["order_id"], body["amount_cents"]
    if amount < 1:
        fail(422, "'amount_cents' must be at least 1")
    with g.world.lock:
        order = balance(order_id)
        left = order["paid_cents"] - order["refunded_cents"]
        if amount > left:
            fail(422, f"Only {left} cents of this order are left to refund")
        number = len(g.world.ledger) + 1
        row = {"id": f"refund_{number}", "order_id": order_id, "amount_cents": amount}
        if "reference" in body:
            row["reference"] = json_body(reference=str)["reference"]
        g.world.ledger.append(row)
    return row | {"status": "refunded"}
