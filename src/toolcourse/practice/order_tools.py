"""Two ready-made tools for a job of two steps: the second needs a result of the first.

Recordings hold these descriptions and results, so a change here means recording again.
"""

from langchain_core.tools import ToolException, tool

from toolcourse.practice.database import rows


@tool(
    description="Get an order's status and customer_id. "
    "For the buyer's name or city, call this first, then get_customer."
)
def get_order(order_id: int) -> dict[str, str]:
    # As text, a number of any size is simply not found, where SQLite's integers would overflow.
    found = rows("SELECT status, customer_id FROM orders WHERE id = ?", str(order_id))
    if not found:
        raise ToolException("Error: there is no such order. Ask for the number again.")
    return {"status": found[0][0], "customer_id": found[0][1]}


@tool(
    description="Get a customer's name and city. "
    "An order number is not a customer_id: for an order, call get_order."
)
def get_customer(customer_id: str) -> dict[str, str]:
    found = rows("SELECT name, city FROM customers WHERE id = ?", customer_id)
    if not found:
        raise ToolException("Error: there is no such customer. Call get_order to find the id.")
    return {"name": found[0][0], "city": found[0][1]}


get_order.handle_tool_error = get_customer.handle_tool_error = True
