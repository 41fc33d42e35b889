"""Other right answers to lesson 02, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

RIGHT_HAMPER_PRICE = '''
@tool
def hamper_price(
    quantity: Annotated[int, "How many"], style: Annotated[str, "Which kind"] = "classic"
):
    """Price hampers."""
    price = {"classic": 35, "deluxe": 60}.get(style)
    return {"total_eur": quantity * price} if price else "Error: classic or deluxe?"
'''

WRONG_HAMPER_PRICE = '''
@tool
def hamper_price(
    quantity: Annotated[int, "How many"], style: Annotated[str, "Which kind"] = "classic"
):
    """Price hampers."""
    return {"total_eur": 120}
'''

RIGHT_SEARCH_REVIEWS = '''
@tool
def search_reviews(
    product: Annotated[str, "Full name"], max_rating: Annotated[int, "One to five stars"] = 5
):
    """Reviews. Get names from `search_catalogue` first."""
    return read_reviews(product, max_rating)
'''

WRONG_SEARCH_REVIEWS = '''
@tool
def search_reviews(
    product: Annotated[str, "Full name"], max_rating: Annotated[int, "The rating"] = 5
):
    """Reviews. Get names from `search_catalogue` first."""
    return read_reviews(product, max_rating)
'''

RIGHT_DESK_TOOLS = '''
@tool
def stock(sku: Annotated[str, "Like SKU-0001"]):
    """Count stock."""
    return front_desk.invoke({"action": "stock", "value": sku})


@tool
def track(order_id: Annotated[int, "Its number"]):
    """Track an order."""
    return front_desk.invoke({"action": "status", "value": str(order_id)})


desk_tools = [track, stock]
'''

ANSWERS = {
    "count_orders": [
        Right(
            {
                "@tool": "from typing import Annotated\n\n\n@tool(parse_docstring=True)",
                '"""Count the orders that were placed on one day and now have a given status."""': '''"""Count orders.

    Args:
        day: Christmas is 2025-12-25.
        status: pending/shipped/delivered/cancelled
    """''',
            },
            of=STARTER,
        ),
        Wrong(
            '''
@tool(parse_docstring=True)
def count_orders(day: str, status: str) -> dict:
    """Count orders.

    Args:
        day: Like 2026-03-31.
        status: pending/shipped/delivered/cancelled
    """
    return {"orders": 0}
''',
            fails="still counts the orders",
            constant=True,
        ),
        Wrong(
            {
                '"""Count the orders that were placed on one day and now have a given status."""': '''"""Count orders.

    Args:
        day: Like 2026-03-31.
        status: pending/shipped/delivered/cancelled
    """'''
            },
            of=STARTER,
            fails="the schema describes day and status",
            says="reaches the schema only with",
        ),
        Wrong(
            {
                "@tool": "@tool(parse_docstring=True)",
                '"""Count the orders that were placed on one day and now have a given status."""': '''"""Count orders.

    Args:
        day: As YYYY-MM-DD.
        status: pending/shipped/delivered/cancelled
    """''',
            },
            of=STARTER,
            fails="the description of day has an example date",
            says="Write a real date",
        ),
        Wrong(
            {
                "@tool": "@tool(parse_docstring=True)",
                '"""Count the orders that were placed on one day and now have a given status."""': '''"""Count orders.

    Args:
        day: Like 2026-31-03.
        status: pending/shipped/delivered/cancelled
    """''',
            },
            of=STARTER,
            fails="the description of day has an example date",
            says="Write a real date",
        ),
        Wrong(
            {
                "@tool": "@tool(parse_docstring=True)",
                '"""Count the orders that were placed on one day and now have a given status."""': '''"""Count orders.

    Args:
        day: Like 2026-03-31.
        status: Such as shipped.
    """''',
            },
            of=STARTER,
            fails="the description of status lists its four values",
        ),
    ],
    "missing_descriptions": [
        Right("""
def missing_descriptions(a_tool):
    return [name for name in a_tool.args if "description" not in a_tool.args[name]]
"""),
        Wrong(
            """
def missing_descriptions(a_tool):
    return ["colour", "size"]
""",
            fails="Annotated counts as a description",
            constant=True,
        ),
        Wrong(
            """
def missing_descriptions(a_tool):
    return [name for name in a_tool.args if name not in a_tool.description]
""",
            fails="Annotated counts as a description",
        ),
        Wrong(
            """
def missing_descriptions(a_tool):
    return convert_to_openai_tool(a_tool)["function"]["parameters"]["required"]
""",
            fails="lists bare arguments, required or not",
        ),
        Wrong(
            """
def missing_descriptions(a_tool):
    return sorted(name for name, entry in a_tool.args.items() if "description" not in entry)
""",
            fails="finds those left out of a parsed Args:",
        ),
        Wrong(
            {
                'return [name for name, entry in arguments.items() if not entry.get("description")]': 'return sorted(name for name, entry in arguments.items() if not entry.get("description"))'
            },
            fails="finds those left out of a parsed Args:",
        ),
    ],
    "hamper_price": [
        Right(RIGHT_HAMPER_PRICE),
        Wrong(WRONG_HAMPER_PRICE, fails="3 classic hampers cost 105", constant=True),
        Wrong(
            '''
@tool
def hamper_price(
    quantity: Annotated[int, "How many"], config: Annotated[str, "Which kind"] = "classic"
):
    """Price hampers."""
    price = {"classic": 35, "deluxe": 60}.get(config)
    return {"total_eur": quantity * price} if price else "Error: classic or deluxe?"
''',
            fails="takes quantity, style",
            says="quantity, config",
        ),
        Wrong(
            {
                """def hamper_price(
    quantity: Annotated[int, "How many"], style: Annotated[str, "Which kind"] = "classic"
):""": 'def hamper_price(quantity: int, style: Annotated[str, "Which kind"] = "classic"):'
            },
            of=RIGHT_HAMPER_PRICE,
            fails="the schema describes quantity and style",
            says="a description of quantity",
        ),
        Wrong(
            {
                """def hamper_price(
    quantity: Annotated[int, "How many"], style: Annotated[str, "Which kind"] = "classic"
):""": 'def hamper_price(quantity: Annotated[int, "How many"], style: Annotated[str, "Which kind"]):'
            },
            of=RIGHT_HAMPER_PRICE,
            fails="a model must send just quantity",
        ),
        Wrong(
            {
                'return {"total_eur": 120}': 'return {"total_eur": quantity * (60 if style == "deluxe" else 35)}'
            },
            of=WRONG_HAMPER_PRICE,
            fails="another style gets the error",
        ),
    ],
    "search_reviews": [
        Right(RIGHT_SEARCH_REVIEWS),
        Wrong(
            {"return read_reviews(product, max_rating)": 'return read_reviews("Stoneware Mug", 5)'},
            of=RIGHT_SEARCH_REVIEWS,
            fails="returns the reviews of a product, up to a rating",
            constant=True,
        ),
        Wrong(
            WRONG_SEARCH_REVIEWS,
            fails="the description of max_rating gives its scale",
            says="both ends",
        ),
        Wrong(
            {
                '"""Reviews. Get names from `search_catalogue` first."""': '"""Reviews. Not for finding products."""'
            },
            of=RIGHT_SEARCH_REVIEWS,
            fails="the tool's description points to search_catalogue",
            says="its exact name",
        ),
        Wrong(
            {
                'product: Annotated[str, "Full name"], max_rating: Annotated[int, "The rating"] = 5': 'product: Annotated[str, "Full name"], max_rating: Annotated[int, "One to five stars"] = 4'
            },
            of=WRONG_SEARCH_REVIEWS,
            fails="max_rating is 5 when left out",
        ),
    ],
    "desk_tools": [
        Right(RIGHT_DESK_TOOLS),
        Wrong(
            {'return front_desk.invoke({"action": "stock", "value": sku})': 'return "37 in stock"'},
            of=RIGHT_DESK_TOOLS,
            fails="the first job: a product's stock",
            says="containing 140",
            constant=True,
        ),
        Wrong(
            {'"""Track an order."""': '"""Count stock."""'},
            of=RIGHT_DESK_TOOLS,
            fails="their names and descriptions differ",
            says="two different descriptions",
        ),
        Wrong(
            {
                'def track(order_id: Annotated[int, "Its number"]):': 'def track(order_id: Annotated[str, "Its number"]):'
            },
            of=RIGHT_DESK_TOOLS,
            fails="one takes a described order_id",
            says="order_id: integer",
        ),
        Wrong(
            {
                'def stock(sku: Annotated[str, "Like SKU-0001"]):': 'def stock(sku: Annotated[str, "The code"]):'
            },
            of=RIGHT_DESK_TOOLS,
            fails="the description of sku has an example code",
            says="SKU- and four digits",
        ),
        Wrong(
            {"desk_tools = [track, stock]": "desk_tools = [front_desk, stock, track]"},
            of=RIGHT_DESK_TOOLS,
            fails="is a list of two tools",
            says="list only those",
        ),
        Wrong(
            {
                'row = db.execute("SELECT stock FROM products WHERE sku = ?", [sku]).fetchone()': "row = db.execute(f\"SELECT stock FROM products WHERE sku = '{sku}'\").fetchone()"
            },
            fails="a sku is never run as SQL",
        ),
        Wrong(
            {'"""Look up how many of one product are in stock."""': '"""Do shop things."""'},
            fails="their names and descriptions differ",
            says="a new description for get_stock_level",
        ),
    ],
}
