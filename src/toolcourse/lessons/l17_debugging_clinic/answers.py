"""Other right answers to lesson 17, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

RIGHT_ORDERS_BETWEEN = '''
from pydantic import AliasChoices


class Period(BaseModel):
    first_day: date = Field(validation_alias=AliasChoices("first_day", "from"))
    last_day: date = Field(validation_alias=AliasChoices("last_day", "to"))


@tool(args_schema=Period)
def orders_between(first_day: date, last_day: date) -> str:
    """Count the orders that were placed in a period."""
    sql = "SELECT COUNT(*) FROM orders WHERE placed_on BETWEEN ? AND ?"
    return f"{query(sql, str(first_day), str(last_day))[0][0]} orders"
'''

RIGHT_CARD_COVERS = '''
CARD_CENTS = {"K7Q-2291": 4000, "M3X-8804": 1500}  # made-up cards


@tool
def card_covers(
    price_cents: Annotated[int, Field(ge=1, description="The price, in euro cents.")],
    card_code: Annotated[str, InjectedToolArg],
) -> dict:
    """Say whether the customer's saved gift card covers a price."""
    return {"covered": CARD_CENTS.get(card_code, 0) >= price_cents}


def ask_again(error):
    return "Error: " + error.json(include_input=False, include_url=False)


card_covers.handle_validation_error = ask_again
'''

RIGHT_AVERAGE_RATING = '''
def database():
    return sqlite3.connect(shop_db())


@tool
def average_rating(sku: Sku) -> str:
    """Give the average rating, out of five, in one product's reviews."""
    sql = """SELECT AVG(rating) FROM reviews
             JOIN products ON products.id = product_id WHERE sku = ?"""
    with closing(database()) as db:
        average = db.execute(sql, [sku]).fetchall()[0][0]
    return "No reviews." if average is None else f"{average:.1f} out of five"
'''

WRONG_RECENT_HISTORY = """
def recent_history(messages, limit):
    system, *rest = messages
    starts = [n for n, message in enumerate(rest) if isinstance(message, HumanMessage)]
    fitting = [n for n in starts if len(rest) - n <= limit]
    start = fitting[0] if fitting else len(rest)
    return [system, *rest[start:]]
"""

WRONG_FINISH_STEP = """
def finish_step(reply, answer):
    reply = reply.model_copy(deep=True)
    calls = reply.tool_calls + reply.invalid_tool_calls
    seen = set()
    for call in calls:
        if not call["id"] or call["id"] in seen:
            call["id"] = f"call_{uuid4()}"  # 37 characters: the limit is 40
        seen.add(call["id"])
    return [reply, *map(answer, calls)]
"""

ANSWERS = {
    "cheapest_product": [
        Right(
            {
                "@tool": """from typing import Annotated


class Filters(BaseModel):
    category: str | None = Field(None, description="Which kind.")
    min_stock: int = Field(0, description="At least this many.")


@tool(args_schema=Filters)""",
                """return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."


replay(cheapest_product, {"category": "coffee"})""": 'return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."',
            },
            of=STARTER,
        ),
        Wrong(
            {
                "rows = query(sql, category, min_stock)": 'rows = query(sql, "coffee", 0)',
                """return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."


replay(cheapest_product, {"category": "coffee"})""": 'return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."',
            },
            fails="finds the cheapest linen",
            constant=True,
        ),
        Wrong(
            {
                "def cheapest_product(**filters) -> str:": "def cheapest_product(filters: dict = {}) -> str:",
                """return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."


replay(cheapest_product, {"category": "coffee"})""": 'return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."',
            },
            of=STARTER,
            fails="finds the cheapest coffee",
        ),
        Wrong(
            {
                "rows = query(sql, category, min_stock)": "rows = query(sql, category, 0)",
                """return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."


replay(cheapest_product, {"category": "coffee"})""": 'return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."',
            },
            fails="respects min_stock alone",
        ),
        Wrong(
            '''
@tool
def cheapest_product(category: str | None = None, min_stock: int = 0) -> str:
    """Find the cheapest product. You can filter by category and by min_stock."""
    sql = """SELECT name, price_cents FROM products
             WHERE category = COALESCE(?, category) AND stock >= ?
             ORDER BY price_cents, id LIMIT 1"""  # COALESCE: None means any category
    rows = query(sql, category, min_stock)
    return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."
''',
            fails="describes both arguments",
            says="has no description",
        ),
        Wrong(
            {
                "WHERE category = COALESCE(?, category) AND stock >= ?": "WHERE category = COALESCE(?, category) AND stock > ?",
                """return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."


replay(cheapest_product, {"category": "coffee"})""": 'return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."',
            },
            fails="a stock of exactly min_stock is enough",
        ),
    ],
    "LoyaltyScheme": [
        Right('''
class LoyaltyScheme:
    def __init__(self, points_per_euro):
        self.rate = points_per_euro

    def as_tool(self):
        @tool
        def loyalty_points(spent_eur: int) -> int:
            """Work out the points."""
            return spent_eur * self.rate

        return loyalty_points
'''),
        Wrong(
            {
                'return f"{spent_eur * self.points_per_euro} points"': 'return "120 points"',
                """return tool(self.loyalty_points)


replay(LoyaltyScheme(3).as_tool(), {"spent_eur": 40})""": "return tool(self.loyalty_points)",
            },
            fails="each scheme keeps its own rate",
            constant=True,
        ),
        Wrong(
            {
                "self.points_per_euro = points_per_euro": "LoyaltyScheme.points_per_euro = points_per_euro",
                """return tool(self.loyalty_points)


replay(LoyaltyScheme(3).as_tool(), {"spent_eur": 40})""": "return tool(self.loyalty_points)",
            },
            fails="each scheme keeps its own rate",
            says="share one rate",
        ),
        Wrong(
            {
                """return tool(self.loyalty_points)


replay(LoyaltyScheme(3).as_tool(), {"spent_eur": 40})""": "return self.loyalty_points"
            },
            fails="as_tool() gives a tool named loyalty_points",
        ),
        Wrong(
            {
                """return tool(self.loyalty_points)


replay(LoyaltyScheme(3).as_tool(), {"spent_eur": 40})""": 'return tool("points")(self.loyalty_points)'
            },
            fails="as_tool() gives a tool named loyalty_points",
        ),
    ],
    "orders_between": [
        Right(RIGHT_ORDERS_BETWEEN),
        Wrong(
            {
                """return f"{query(sql, str(first_day), str(last_day))[0][0]} orders"


replay(orders_between, {"first_day": "2026-03-01", "last_day": "2026-03-31"})""": "return f\"{query(sql, '2026-03-01', '2026-03-31')[0][0]} orders\""
            },
            fails="counts a single day",
            constant=True,
        ),
        Wrong(
            {
                "from pydantic import AliasChoices\n\n\n": "",
                """first_day: date = Field(validation_alias=AliasChoices("first_day", "from"))
    last_day: date = Field(validation_alias=AliasChoices("last_day", "to"))""": """first_day: date = Field(description="The first day to count.")
    last_day: date = Field(description="The last day to count.")""",
            },
            of=RIGHT_ORDERS_BETWEEN,
            fails="the website's data still passes the schema class",
        ),
        Wrong(
            '''
class Period(BaseModel):
    model_config = ConfigDict(populate_by_name=True)

    first_day: str = Field(alias="from", description="The first day to count.")
    last_day: str = Field(alias="to", description="The last day to count.")


@tool(args_schema=Period)
def orders_between(first_day: str, last_day: str) -> str:
    """Count the orders that were placed in a period."""
    sql = "SELECT COUNT(*) FROM orders WHERE placed_on BETWEEN ? AND ?"
    return f"{query(sql, str(first_day), str(last_day))[0][0]} orders"
''',
            fails="a day that does not exist is refused",
        ),
        Wrong(
            {
                "@tool(args_schema=Period)": "@tool",
                """return f"{query(sql, str(first_day), str(last_day))[0][0]} orders"


replay(orders_between, {"first_day": "2026-03-01", "last_day": "2026-03-31"})""": 'return f"{query(sql, str(first_day), str(last_day))[0][0]} orders"',
            },
            fails="the website's data still passes the schema class",
            says="share one class",
        ),
    ],
    "set_stock": [
        Right(
            {
                '"""Record how many of one product were counted in the stockroom."""': '''"""Record how many of one product were counted in the stockroom."""
    if type(count) is not int or not 0 <= count <= 500:
        raise ToolException("Error: send 0 to 500.")''',
                """set_stock.handle_tool_error = True
replay(set_stock, {"sku": "SKU-0002", "count": 1200})""": "set_stock.handle_tool_error = True",
            },
            of=STARTER,
        ),
        Wrong(
            {
                '''query("UPDATE products SET stock = ? WHERE sku = ?", count, sku)
    return f"Recorded {count} of {sku}."''': 'return "Recorded 12 of SKU-0002."',
                """set_stock.handle_tool_error = True
replay(set_stock, {"sku": "SKU-0002", "count": 1200})""": "set_stock.handle_tool_error = True",
            },
            fails="saves 0, 37 and 500",
            constant=True,
        ),
        Wrong(
            {
                'query("UPDATE products SET stock = ? WHERE sku = ?", count, sku)': 'query("UPDATE products SET stock = ? WHERE sku = ?", min(count, 500), sku)',
                """set_stock.handle_tool_error = True
replay(set_stock, {"sku": "SKU-0002", "count": 1200})""": "set_stock.handle_tool_error = True",
            },
            of=STARTER,
            fails="a count of 1200 changes nothing, and gets an error",
        ),
        Wrong(
            {
                '"""Record how many of one product were counted in the stockroom."""': '''"""Record how many of one product were counted in the stockroom."""
    if not 0 <= count <= 500:
        raise ToolException("Error: send 0 to 500.")''',
                """set_stock.handle_tool_error = True
replay(set_stock, {"sku": "SKU-0002", "count": 1200})""": "set_stock.handle_tool_error = True",
            },
            of=STARTER,
            fails="the same goes for 501, -1, a fraction and a word",
        ),
        Wrong(
            '''
@tool
def set_stock(sku: str, count: int) -> str:
    """Record how many of one product were counted in the stockroom."""
    if not 0 <= count <= 500:
        raise ToolException("Error: send 0 to 500.")
    if not query("SELECT id FROM products WHERE sku = ?", sku):
        raise ToolException("Error: no product has that SKU.")
    query("UPDATE products SET stock = ? WHERE sku = ?", count, sku)
    return f"Recorded {count} of {sku}."


set_stock.handle_tool_error = True
''',
            fails="the model is still shown the limits",
        ),
        Wrong(
            {
                """return f"Recorded {count} of {sku}."


set_stock.handle_tool_error = True
replay(set_stock, {"sku": "SKU-0002", "count": 1200})""": 'return f"Recorded {count} of {sku}."'
            },
            fails="an unknown SKU still gets an error result",
            says="Keep the line that sets",
        ),
    ],
    "price_basket": [
        Right(
            {
                "@tool": """from pydantic import field_validator


class Items(BaseModel):
    skus: Basket

    @field_validator("skus", mode="before")
    @classmethod
    def read(cls, value):
        try:
            return json.loads(value)
        except (TypeError, ValueError):
            return value


@tool(args_schema=Items)""",
                """price_basket.handle_tool_error = True
replay(price_basket, {"skus": '["SKU-0001", "SKU-0004"]'})""": "price_basket.handle_tool_error = True",
            },
            of=STARTER,
        ),
        Wrong(
            {
                'return f"{sum(prices[sku] for sku in skus) / 100:.2f} EUR"': 'return "19.00 EUR"',
                """price_basket.handle_tool_error = True
replay(price_basket, {"skus": '["SKU-0001", "SKU-0004"]'})""": "price_basket.handle_tool_error = True",
            },
            fails="prices another basket from that model",
            constant=True,
        ),
        Wrong(
            {
                "def price_basket(skus: Basket) -> str:": "def price_basket(skus: Basket | str) -> str:",
                '"""Add up the prices of the items in a basket."""': '''"""Add up the prices of the items in a basket."""
    skus = json.loads(skus) if isinstance(skus, str) else skus''',
                """price_basket.handle_tool_error = True
replay(price_basket, {"skus": '["SKU-0001", "SKU-0004"]'})""": "price_basket.handle_tool_error = True",
            },
            of=STARTER,
            fails="the model is shown a plain array",
        ),
        Wrong(
            {
                "return json.loads(value) if isinstance(value, str) else value": "return json.loads(value)",
                """price_basket.handle_tool_error = True
replay(price_basket, {"skus": '["SKU-0001", "SKU-0004"]'})""": "price_basket.handle_tool_error = True",
            },
            fails="a correct call still works",
        ),
        Wrong(
            {
                "return json.loads(value) if isinstance(value, str) else value": "return eval(value) if isinstance(value, str) else value",
                """price_basket.handle_tool_error = True
replay(price_basket, {"skus": '["SKU-0001", "SKU-0004"]'})""": "price_basket.handle_tool_error = True",
            },
            fails="anything but one to ten SKUs gets an error",
            says="never run it",
        ),
    ],
    "sold_out": [
        Right(
            {
                """return [{"name": name} for (name,) in query(sql, category)]


replay(sold_out, {"category": "tea"})
replay(sold_out, {"category": "coffee"})""": 'return ", ".join(name for (name,) in query(sql, category)) or "None are sold out."'
            },
            of=STARTER,
        ),
        Wrong(
            {
                """return [{"name": name} for (name,) in query(sql, category)]


replay(sold_out, {"category": "tea"})
replay(sold_out, {"category": "coffee"})""": 'return "Nothing is sold out."'
            },
            of=STARTER,
            fails="names the sold-out tea",
            constant=True,
        ),
        Wrong(
            {
                """return [{"name": name} for (name,) in query(sql, category)]


replay(sold_out, {"category": "tea"})
replay(sold_out, {"category": "coffee"})""": 'return ", ".join(name for (name,) in query(sql, category))'
            },
            of=STARTER,
            fails="the run goes on for coffee",
            says="blank",
        ),
        Wrong(
            {
                """return [{"name": name} for (name,) in query(sql, category)]


replay(sold_out, {"category": "tea"})
replay(sold_out, {"category": "coffee"})""": 'return [name for (name,) in query(sql, category)] or "None."'
            },
            of=STARTER,
            fails="names the sold-out tea",
        ),
        Wrong(
            '''
@tool
def sold_out(category: Annotated[Category, "The category to look in."]):
    """List the products in one category that are sold out."""
    if category == "coffee":
        return "None."
    sql = "SELECT name FROM products WHERE category = ? AND stock = 0 ORDER BY name"
    return [{"name": name} for (name,) in query(sql, category)]
''',
            fails="gifts, linen and brewing work too",
        ),
    ],
    "card_covers": [
        Right(RIGHT_CARD_COVERS),
        Wrong(
            {
                'return "Error: " + error.json(include_input=False, include_url=False)': 'return "Error: price_cents: Field required"'
            },
            of=RIGHT_CARD_COVERS,
            fails="each error says what is wrong with price_cents",
            constant=True,
        ),
        Wrong(
            {
                'return "Error: " + error.json(include_input=False, include_url=False)': 'return f"Error: {error.errors()}"'
            },
            of=RIGHT_CARD_COVERS,
            fails="no result holds the code",
        ),
        Wrong(
            {
                'return "Error: " + error.json(include_input=False, include_url=False)': 'return f"Error: correct the call. {error}".replace("K7Q-2291", "***")'
            },
            of=RIGHT_CARD_COVERS,
            fails="no result holds the code",
        ),
        Wrong(
            {
                """return "Error: " + error.json(include_input=False, include_url=False)


card_covers.handle_validation_error = ask_again""": """return f"Error: correct the call. {error}"


card_covers.handle_validation_error = True"""
            },
            of=RIGHT_CARD_COVERS,
            fails="each error says what is wrong with price_cents",
        ),
        Wrong(
            {
                "card_code: Annotated[str, InjectedToolArg],": "card_code: str,",
                'return "Error: " + error.json(include_input=False, include_url=False)': '''problems = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
    return f"Error: correct the call. {'; '.join(problems)}"''',
            },
            of=RIGHT_CARD_COVERS,
            fails="the model is offered only price_cents",
        ),
        Wrong(
            {
                'return "Error: " + error.json(include_input=False, include_url=False)': 'return "Error: price_cents is required, and is an integer of at least 1."'
            },
            of=RIGHT_CARD_COVERS,
            fails="each error says what is wrong with price_cents",
            says="the same text for every bad call",
        ),
        Wrong(
            {
                'CARD_CENTS = {"K7Q-2291": 4000, "M3X-8804": 1500}  # made-up cards': """import re

CARD_CENTS = {"K7Q-2291": 4000, "M3X-8804": 1500}  # made-up cards""",
                'return "Error: " + error.json(include_input=False, include_url=False)': 'return re.sub(r"\\w{3}-\\d{4}", "***", f"Error: {error}")',
            },
            of=RIGHT_CARD_COVERS,
            fails="no result holds the code",
        ),
    ],
    "average_rating": [
        Right(RIGHT_AVERAGE_RATING),
        Right(
            {
                "def database():": "rating_lock = threading.Lock()\n\n\n@cache\ndef database():",
                "return sqlite3.connect(shop_db())": "return sqlite3.connect(shop_db(), check_same_thread=False)",
                """with closing(database()) as db:
        average = db.execute(sql, [sku]).fetchall()[0][0]""": """with rating_lock:
        average = database().execute(sql, [sku]).fetchall()[0][0]""",
            },
            of=RIGHT_AVERAGE_RATING,
        ),
        Wrong(
            {
                "def database():\n    return sqlite3.connect(shop_db())\n\n\n": "",
                """with closing(database()) as db:
        average = db.execute(sql, [sku]).fetchall()[0][0]""": 'average = query(sql, "SKU-0002")[0][0]',
            },
            of=RIGHT_AVERAGE_RATING,
            fails="works in an agent, for several calls in one step",
            constant=True,
        ),
        Wrong(
            {
                "def database():\n    return sqlite3.connect(shop_db())\n\n\n@tool": "@tool\n@cache",
                """with closing(database()) as db:
        average = db.execute(sql, [sku]).fetchall()[0][0]""": "average = query(sql, sku)[0][0]",
            },
            of=RIGHT_AVERAGE_RATING,
            fails="a new review counts",
        ),
        Wrong(
            {
                "def database():\n    return sqlite3.connect(shop_db())": "shared = sqlite3.connect(shop_db())",
                """with closing(database()) as db:
        average = db.execute(sql, [sku]).fetchall()[0][0]""": "average = shared.execute(sql, [sku]).fetchall()[0][0]",
            },
            of=RIGHT_AVERAGE_RATING,
            fails="works safely for two calls at once",
        ),
        Wrong(
            {
                "def database():": "@cache\ndef database():",
                "return sqlite3.connect(shop_db())": "return sqlite3.connect(shop_db(), check_same_thread=False)",
                """with closing(database()) as db:
        average = db.execute(sql, [sku]).fetchall()[0][0]""": "average = database().execute(sql, [sku]).fetchall()[0][0]",
            },
            of=RIGHT_AVERAGE_RATING,
            fails="works safely for two calls at once",
            says="only turns the guard off",
        ),
    ],
    "recent_orders": [
        Right('''
@tool
def recent_orders(how_many: Annotated[int, Field(ge=1, le=5)], runtime: ToolRuntime[dict]) -> str:
    """List the customer's latest orders."""
    rows = query("SELECT id FROM orders WHERE customer_id = ?", runtime.context["customer_id"])
    return " and ".join(str(number) for (number,) in sorted(rows)[-how_many:])
'''),
        Wrong(
            {
                'return {"orders": [number for (number,) in rows]}': 'return {"orders": [3904, 3866]}',
                """recent_orders = RecentOrdersTool()
replay(recent_orders, {"how_many": 2}, context={"customer_id": "C-17"})""": "recent_orders = RecentOrdersTool()",
            },
            fails="another customer gets their own",
            constant=True,
        ),
        Wrong(
            """
class HowMany(BaseModel):
    how_many: int = Field(ge=1, le=5, description="How many orders to list.")
    customer_id: str = "C-17"


class RecentOrdersTool(BaseTool):
    name: str = "recent_orders"
    description: str = "List the numbers of the signed-in customer's latest orders."
    args_schema: type[BaseModel] = HowMany

    def _run(self, how_many: int, customer_id: str = "C-17") -> dict:
        sql = "SELECT id FROM orders WHERE customer_id = ? ORDER BY id DESC LIMIT ?"
        rows = query(sql, customer_id, how_many)
        return {"orders": [number for (number,) in rows]}


recent_orders = RecentOrdersTool()
""",
            fails="the model is offered only how_many",
        ),
        Wrong(
            {
                'how_many: int = Field(ge=1, le=5, description="How many orders to list.")': 'how_many: int = Field(description="How many orders to list.")',
                """recent_orders = RecentOrdersTool()
replay(recent_orders, {"how_many": 2}, context={"customer_id": "C-17"})""": "recent_orders = RecentOrdersTool()",
            },
            fails="how_many is still from 1 to 5",
        ),
        Wrong(
            """
class RecentOrdersTool(BaseTool):
    name: str = "recent_orders"
    description: str = "List the numbers of the signed-in customer's latest orders."

    def _run(self, how_many: Annotated[int, Field(ge=1, le=5)], runtime: ToolRuntime[dict]) -> dict:
        sql = "SELECT id FROM orders WHERE customer_id = ? ORDER BY id DESC LIMIT ?"
        return {"orders": query(sql, runtime.context["customer_id"], how_many)}


recent_orders = RecentOrdersTool()
""",
            fails="the model cannot choose the customer",
            says="whatever the model sent",
        ),
    ],
    "supplier_quote": [
        Right('''
@tool
@reports_outages
def supplier_quote(symbol: str) -> str:
    """Look up a share price."""
    response = httpx.get(service_url("stocks") + "/quote", params={"symbol": symbol}, timeout=5)
    return f"{response.raise_for_status().json()['price']} euros"


supplier_quote.handle_tool_error = True
'''),
        Wrong(
            {
                'response = await client.get("/quote", params={"symbol": symbol})': 'response = await client.get("/quote", params={"symbol": "KETL"})',
                """supplier_quote.handle_tool_error = True
quote_call = {"type": "tool_call", "name": "supplier_quote", "id": "call_1"}
show(await supplier_quote.ainvoke(quote_call | {"args": {"symbol": "KETL"}}))""": "supplier_quote.handle_tool_error = True",
            },
            fails="gives the price of BEAN",
            constant=True,
        ),
        Wrong(
            {
                "return await function(*args, **kwargs)": "return function(*args, **kwargs)",
                """supplier_quote.handle_tool_error = True
quote_call = {"type": "tool_call", "name": "supplier_quote", "id": "call_1"}
show(await supplier_quote.ainvoke(quote_call | {"args": {"symbol": "KETL"}}))""": "supplier_quote.handle_tool_error = True",
            },
            fails="gives the price of KETL",
        ),
        Wrong(
            {
                "@reports_outages\n": "",
                """supplier_quote.handle_tool_error = True
quote_call = {"type": "tool_call", "name": "supplier_quote", "id": "call_1"}
show(await supplier_quote.ainvoke(quote_call | {"args": {"symbol": "KETL"}}))""": "supplier_quote.handle_tool_error = True",
            },
            of=STARTER,
            fails="a failed request gives an error result, with none of the exception's text",
        ),
        Wrong(
            {
                'raise ToolException("Error: the service is down. Try later.") from error': 'raise ToolException(f"Error: {error}") from error',
                """supplier_quote.handle_tool_error = True
quote_call = {"type": "tool_call", "name": "supplier_quote", "id": "call_1"}
show(await supplier_quote.ainvoke(quote_call | {"args": {"symbol": "KETL"}}))""": "supplier_quote.handle_tool_error = True",
            },
            fails="a failed request gives an error result, with none of the exception's text",
            says="The exception's text",
        ),
        Wrong(
            {
                "except httpx.HTTPError as error:": "except httpx.HTTPStatusError as error:",
                """supplier_quote.handle_tool_error = True
quote_call = {"type": "tool_call", "name": "supplier_quote", "id": "call_1"}
show(await supplier_quote.ainvoke(quote_call | {"args": {"symbol": "KETL"}}))""": "supplier_quote.handle_tool_error = True",
            },
            fails="the same goes for a timeout and a failed connection",
        ),
    ],
    "recent_history": [
        Right("""
def recent_history(messages, limit):
    question = max(n for n, message in enumerate(messages) if message.type == "human")
    kept = messages[min(question, max(1, len(messages) - limit)) :]
    while kept[0].type == "tool":
        kept = kept[1:]
    return [messages[0], *kept]
"""),
        Wrong(
            """
def recent_history(messages, limit):
    return [messages[0], *messages[-3:]]
""",
            fails="the service accepts the result, whatever the limit",
            constant=True,
        ),
        Wrong(
            """
def recent_history(messages, limit):
    return list(messages)
""",
            fails="keeps to the limit otherwise",
        ),
        Wrong(WRONG_RECENT_HISTORY, fails="keeps the whole of the last turn"),
        Wrong(
            {
                "start = fitting[0] if fitting else len(rest)": "start = fitting[-1] if fitting else max(starts, default=0)"
            },
            of=WRONG_RECENT_HISTORY,
            fails="drops no turn that would fit",
        ),
        Wrong(
            """
def recent_history(messages, limit):
    return [m for m in messages if m.type != "tool" and not getattr(m, "tool_calls", 0)]
""",
            fails="the service accepts the result, whatever the limit",
            says="unbroken",
        ),
    ],
    "finish_step": [
        Right("""
def finish_step(reply, answer):
    results = []
    for number, call in enumerate(reply.tool_calls + reply.invalid_tool_calls):
        call["id"] = f"c{number}_{uuid4().hex[:8]}"
        results.append(answer(call))
    return [reply] + results
"""),
        Wrong(
            """
def finish_step(reply, answer):
    return [reply, ToolMessage("36.00 EUR", tool_call_id="call_0")]
""",
            fails="answers an ordinary reply",
            constant=True,
        ),
        Wrong(
            """
def finish_step(reply, answer):
    return [reply, *map(answer, reply.tool_calls + reply.invalid_tool_calls)]
""",
            fails="answers every call from the new server",
            says="a different id for each call",
        ),
        Wrong(
            WRONG_FINISH_STEP, fails="answers every call from the new server", says="40 characters"
        ),
        Wrong(
            {
                "calls = reply.tool_calls + reply.invalid_tool_calls": "calls = reply.tool_calls",
                'call["id"] = f"call_{uuid4()}"  # 37 characters: the limit is 40': 'call["id"] = f"call_{uuid4().hex}"  # 37 characters: the limit is 40',
            },
            of=WRONG_FINISH_STEP,
            fails="a broken call gets its own result too",
        ),
        Wrong(
            {
                """if not call["id"] or call["id"] in seen:
            call["id"] = f"call_{uuid4()}"  # 37 characters: the limit is 40""": """if call["id"] in seen:
            call["id"] = f"call_{uuid4().hex}"  # 37 characters: the limit is 40"""
            },
            of=WRONG_FINISH_STEP,
            fails="copes with ids that are empty or missing",
        ),
        Wrong(
            """
def finish_step(reply, answer):
    reply = reply.model_copy(deep=True)
    calls = reply.tool_calls + reply.invalid_tool_calls
    for number, call in enumerate(calls):
        call["id"] = f"call_{number}"
    return [reply, *map(answer, calls)]
""",
            fails="answers every call from the new server",
            says="ids that no other call has",
        ),
        Wrong(
            {
                'call["id"] = f"call_{uuid4()}"  # 37 characters: the limit is 40': 'call["id"] = f"call_{uuid4().hex}"'
            },
            of=WRONG_FINISH_STEP,
            fails="no id comes round again in a later reply",
        ),
    ],
}
