"""Four sets of tools for the same jobs. Each set keeps the improvements of the one before it.

Lesson 16's recording holds these words. They were fixed before any held-out job was run, so a
change that is made to raise the score needs new held-out jobs, as well as a new recording.
"""

from collections.abc import Callable
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from toolcourse.practice.evaluation import backend
from toolcourse.practice.evaluation.backend import Refusal

ToolSet = dict[str, list[BaseTool]]  # the tools that are offered for each family of jobs

# What each tool does, and what the later sets add to that.
_WORDS = {
    "find_orders": (
        "Find a customer's pending orders, by name or email.",
        "Call this first when you have no order number.",
    ),
    "cancel_order": (
        "Cancel an order.",
        "Never guess the order number: if you have none, call find_orders.",
    ),
    "find_product": (
        "Get a product's SKU and stock.",
        "Call this first when you have a product's name. Use the singular.",
    ),
    "set_stock": (
        "Set a product's stock.",
        "Needs a SKU from the user or from find_product. stock is the new total, not the change.",
    ),
    "get_order": (
        "Get an order's status and customer_id.",
        "For the buyer's name or city, call this first, then get_customer.",
    ),
    "get_customer": (
        "Get a customer's name and city.",
        "An order number is not a customer_id: for an order, call get_order.",
    ),
    "cancel_customer_order": (
        "Cancel a customer's pending order, by their name or email.",
        "Use this when you have no order number.",
    ),
    "record_count": (
        "Set a product's stock to a new total.",
        "product is its name or SKU.",
    ),
    "adjust_stock": (
        "Add to a product's stock, or remove from it with a negative change.",
        "product is its name or SKU.",
    ),
    "order_summary": (
        "Get an order's status, and its buyer's name and city.",
        "Use this for any question about an order.",
    ),
}
_BAD_ARGUMENTS = {
    "cancel_order": "order_id must be a number. Call find_orders now, with a name or email.",
    "set_stock": "send both sku and stock. Call find_product now, with the product's name.",
}


def cancel_customer_order(customer: str) -> str:
    pending = backend.find_orders(customer)["order_ids"]
    if len(pending) != 1:
        raise Refusal(f"the customer's pending orders are {pending}.", "Ask which order is meant.")
    return backend.cancel_order(pending[0])


def _product(name: str) -> dict[str, Any]:
    try:
        return backend.find_product(name)
    except Refusal:
        return backend.find_product(name.removesuffix("s"))


def record_count(product: str, total: int) -> str:
    return backend.set_stock(_product(product)["sku"], total)


def adjust_stock(product: str, change: int) -> str:
    found = _product(product)
    if found["stock"] + change < 0:
        raise Refusal(f"only {found['stock']} are in stock.", "Tell the user that.")
    return backend.set_stock(found["sku"], found["stock"] + change)


def order_summary(order_id: int) -> dict[str, str]:
    order = backend.get_order(order_id)
    return {"status": order["status"], **backend.get_customer(order["customer_id"])}


Functions = dict[str, tuple[Callable[..., Any], ...]]

_LIKE_THE_TABLES: Functions = {
    "cancel": (backend.find_orders, backend.cancel_order),
    "stock": (backend.find_product, backend.set_stock),
    "lookup": (backend.get_order, backend.get_customer),
}
_LIKE_THE_JOBS: Functions = {
    "cancel": (cancel_customer_order, backend.cancel_order),
    "stock": (record_count, adjust_stock),
    "lookup": (order_summary, backend.get_customer),
}
# No description or error may send the model to a tool that it is not offered.
_REPLACED = {"find_orders": "cancel_customer_order", "get_order": "order_summary"}


def tool_sets() -> dict[str, ToolSet]:
    """New tools each time, so that a learner can edit theirs."""
    return {
        "plain": _build(_LIKE_THE_TABLES, guided=False, advised=False),
        "descriptions": _build(_LIKE_THE_TABLES, guided=True, advised=False),
        "errors": _build(_LIKE_THE_TABLES, guided=True, advised=True),
        "job-shaped": _build(_LIKE_THE_JOBS, guided=True, advised=True),
    }


def _build(families: Functions, guided: bool, advised: bool) -> ToolSet:
    def worded(text: str) -> str:
        for old, new in _REPLACED.items() if families is _LIKE_THE_JOBS else ():
            text = text.replace(old, new)
        return text

    def error(refusal: ToolException) -> str:
        if isinstance(refusal, Refusal) and not advised:
            return refusal.fault
        return worded(str(refusal))

    def made(function: Callable[..., Any]) -> BaseTool:
        does, guidance = _WORDS[function.__name__]
        bad_arguments = _BAD_ARGUMENTS.get(function.__name__) if advised else None
        return StructuredTool.from_function(
            function,
            description=worded(f"{does} {guidance}") if guided else does,
            handle_tool_error=error,
            handle_validation_error=bad_arguments and worded(f"Error: {bad_arguments}"),
        )

    return {family: list(map(made, functions)) for family, functions in families.items()}
