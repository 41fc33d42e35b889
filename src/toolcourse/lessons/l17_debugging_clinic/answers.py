"""Other right answers to lesson 17, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

FILTERS_CLASS = """
class Filters(BaseModel):
    category: str | None = Field(None, description="Which kind.")
    min_stock: int = Field(0, description="At least this many.")


@tool(args_schema=Filters)"""

SCHEME_WITH_A_CLOSURE = '''
class LoyaltyScheme:
    def __init__(self, points_per_euro):
        self.rate = points_per_euro

    def as_tool(self):
        @tool
        def loyalty_points(spent_eur: int) -> int:
            """Work out the points."""
            return spent_eur * self.rate

        return loyalty_points
'''

ITEMS_CLASS = """
class Items(BaseModel):
    skus: Basket

    @field_validator("skus", mode="before")
    @classmethod
    def read(cls, value):
        try:
            return json.loads(value)
        except (TypeError, ValueError, RecursionError):
            return value


@tool(args_schema=Items)"""

TURN_BY_TURN = """
def recent_history(messages, limit):
    kept, pending = [], []
    for message in reversed(messages):
        pending.insert(0, message)
        if message.type == "human":
            if kept and len(pending + kept) > limit:
                break
            kept, pending = pending + kept, []
    return [each for each in messages if each.type == "system"] + kept
"""

TRIM_MESSAGES = """
from langchain_core.messages import trim_messages


def recent_history(messages, limit):
    return trim_messages(
        messages, max_tokens=limit + 1, token_counter=len, start_on="human", include_system=True
    )
"""

FIND_SKU = '    if not query("SELECT id'
REFUSE = '        raise ToolException("Error: send 0 to 500.")\n'
SOLD_OUT = '{"sold_out": [name for (name,) in query(sql, category)]}'
NAMES = '", ".join(name for (name,) in query(sql, category))'
BY_CUSTOMER = {
    "if how_many not in": 'key = runtime.context["customer_id"], how_many\n    if key not in',
    "remembered[how_many] =": "remembered[key] =",
    "remembered[how_many]}": "remembered[key]}",
}
START = "fitting[0] if fitting else max(starts, default=0)"
EVERY_CALL = "for call in calls:"
NEW_ID = 'f"call_{uuid4().hex}"'

ANSWERS = {
    "hamper_price": [
        Right(
            {
                'Literal["classic", "deluxe"]': 'Literal["deluxe", "classic"]',
                "prices[style]": '(60 if style == "deluxe" else 35)',
            }
        ),
        Wrong({"quantity * prices[style]": "120"}, fails="a hamper is classic", constant=True),
        Wrong({'] = "classic"': '] = "deluxe"'}, of=STARTER, fails="takes quantity, style"),
        Wrong({'] = "classic"': '] = "deluxe"'}, fails="a hamper is classic"),
        Wrong({'] = "classic"': "]"}, fails="requires quantity"),
        Wrong({"prices[style]": "prices[config]"}, fails="two deluxe hampers", says="NameError"),
        Wrong(
            {'Literal["classic", "deluxe"]': "str"}, fails="refuses an unknown", says="`Literal`"
        ),
    ],
    "cheapest_product": [
        Right({"@tool": FILTERS_CLASS}, of=STARTER),
        Wrong(
            {"sql, category, min_stock": 'sql, "coffee", 0'},
            fails="finds the cheapest linen",
            constant=True,
        ),
        Right(
            {
                "int, Field": "int | None, Field",
                "] = 0,": "] = None,",
                "category, min_stock)": "category, min_stock or 0)",
            }
        ),
        Wrong(
            {"**filters": "filters: dict = {}"},
            of=STARTER,
            fails="finds the cheapest coffee",
            says="Compare the arguments",
        ),
        Wrong(
            {"int, Field": "int | None, Field", "] = 0,": "] = None,"},
            fails="finds the cheapest coffee",
            says="`stock >= NULL` is never true",
        ),
        Wrong(
            {"Category | None": "str", "] = None,": '] = "",'},
            fails="respects min_stock alone",
            says="only for `None`",
        ),
        Wrong({"category, min_stock)": "category, 0)"}, fails="respects min_stock alone"),
        Wrong({"stock >= ?": "stock > ?"}, fails="a stock of exactly min_stock"),
        Wrong({'"Leave it out for any category."': "Field()"}, fails="describes each argument"),
        Wrong({"] = 0,": "] = 1,"}, fails="with no min_stock", says="which is 0"),
    ],
    "LoyaltyScheme": [
        Right(SCHEME_WITH_A_CLOSURE),
        Wrong(
            {"spent_eur * self.points_per_euro": "120"}, fails="each scheme keeps", constant=True
        ),
        Wrong(
            {"self.points_per_euro =": "LoyaltyScheme.points_per_euro ="},
            fails="each scheme",
            says="share one rate",
        ),
        Wrong(
            {"return loyalty_points": "return loyalty_points.func"},
            of=SCHEME_WITH_A_CLOSURE,
            fails="as_tool() gives",
        ),
        Wrong(
            {
                "return self.loyalty_points": "return tool(self.loyalty_points)",
                'replay(LoyaltyScheme(3).as_tool(), {"spent_eur": 40})': "",
            },
            of=STARTER,
            fails="as_tool() gives",
            says="is already a tool",
        ),
        Wrong(
            {
                "    @tool\n": "",
                'replay(LoyaltyScheme(3).as_tool(), {"spent_eur": 40})': "",
            },
            of=STARTER,
            fails="as_tool() gives",
            says="inside `as_tool`",
        ),
        Wrong({"tool(self.loyalty": 'tool("points")(self.loyalty'}, fails="as_tool() gives"),
    ],
    "set_stock": [
        Right(
            {
                FIND_SKU: f"    if type(count) is not int or not 0 <= count <= 500:\n{REFUSE}{FIND_SKU}"
            },
            of=STARTER,
        ),
        Wrong(
            {'query("UPDATE products SET stock = ? WHERE sku = ?", count, sku)': "count = 12"},
            fails="saves 0, 37",
            constant=True,
        ),
        Wrong({", count, sku)": ", min(count, 500), sku)"}, of=STARTER, fails="a count of 1200"),
        Wrong(
            {FIND_SKU: f"    if not 0 <= count <= 500:\n{REFUSE}{FIND_SKU}"},
            of=STARTER,
            fails="501, -1",
        ),
        Wrong({"ge=0": "gt=0"}, fails="saves 0, 37"),
        Wrong({"error = True": "error = False"}, fails="an unknown code", says="handle_tool_error"),
    ],
    "price_basket": [
        Right({"@tool": ITEMS_CLASS}, of=STARTER),
        Wrong(
            {"sum(prices[sku] for sku in skus)": "1900"},
            fails="prices another basket",
            constant=True,
        ),
        Wrong({"skus: Basket)": "skus: Basket | bool)"}, fails="the model is shown a plain array"),
        Wrong({"isinstance(value, str) and ": ""}, fails="a correct call still works"),
        Wrong({"json.loads": "eval"}, fails="anything except", says="never run it"),
        Wrong({" and len(value) <= 300": ""}, fails="a very long text", says="RecursionError"),
        Wrong({"<= 300": "< 100"}, fails="prices ten codes", says="120 characters"),
    ],
    "basket_total": [
        Right(
            {
                '    model_config = ConfigDict(extra="forbid")\n': "",
                "sku: Sku": "sku: str",
                "ge=1, le=99": "gt=0, lt=100",
            }
        ),
        Wrong({"cents / 100": "25.0"}, fails="adds up several", constant=True),
        Wrong(
            {"list[LineItem]": "list[dict[str, int]]"},
            fails="in strict mode",
            says="list[YourClass]",
        ),
        Wrong({"item.quantity": 'item["quantity"]'}, fails="reads the fields", says="`item.sku`"),
        Wrong({"min_length=1": "ge=1"}, fails="reads the fields", says="use `min_length`"),
        Wrong({"min_length=1, ": ""}, fails="refuses an empty list"),
        Wrong({"ge=1, ": ""}, fails="refuses a quantity"),
        Wrong(
            {"for item in items:": "for item in {each.sku: each for each in items}.values():"},
            fails="adds up a code",
            says="the list itself",
        ),
    ],
    "sold_out": [
        Right({SOLD_OUT: f'{NAMES} or "None are sold out."'}),
        Wrong({SOLD_OUT: '{"sold_out": []}'}, fails="names the sold-out tea", constant=True),
        Wrong({SOLD_OUT: NAMES}, fails="the run continues for coffee", says="blank"),
        Wrong(
            {SOLD_OUT: '[name for (name,) in query(sql, category)] or "None sold out."'},
            fails="names the sold-out tea",
            says="outside an agent",
        ),
        Wrong({SOLD_OUT: f'{NAMES} or "Error: none."'}, fails="the run continues for coffee"),
    ],
    "latest_orders": [
        Right(
            {
                "[number for (number,) in rows]": "[row[0] for row in rows]",
                'context["customer_id"]': 'context.get("customer_id")',
            }
        ),
        Wrong(
            {'runtime.context["customer_id"]': '"C-17"'}, fails="each customer gets", constant=True
        ),
        Wrong(BY_CUSTOMER, of=STARTER, fails="a new order is listed", says="old answer"),
        Wrong(
            {
                "runtime: ToolRuntime[dict]": "customer_id: str",
                'runtime.context["customer_id"]': "customer_id",
            },
            fails="takes how_many",
        ),
        Wrong({" DESC": ""}, fails="each customer gets"),
        Wrong(
            {old: new.replace(", how_many\n", "\n") for old, new in BY_CUSTOMER.items()},
            of=STARTER,
            fails="each customer gets",
            says="old answer",
        ),
    ],
    "recent_history": [
        Right(TURN_BY_TURN),
        Wrong({START: "len(rest) - 3"}, fails="the provider accepts", constant=True),
        Wrong(TRIM_MESSAGES, fails="keeps the whole of the last turn", says="question"),
        Wrong({' if message.type == "system"': ""}, fails="works with no system", says="Keep"),
        Wrong({START: "0"}, fails="keeps to the limit"),
        Wrong({START: "starts[-1]"}, fails="drops no turn"),
        Wrong({"<= limit": "< limit"}, fails="drops no turn"),
    ],
    "finish_step": [
        Right({"    reply = reply.model_copy(deep=True)\n": "", NEW_ID: "str(uuid4())"}),
        Wrong({NEW_ID: '"call_1"'}, fails="answers an ordinary reply", constant=True),
        Wrong({EVERY_CALL: "for call in []:"}, fails="answers every call", says="a different id"),
        Wrong({NEW_ID: 'f"call_{uuid4()}"'}, fails="answers an ordinary reply", says="at most 40"),
        Wrong(
            {NEW_ID: "uuid4()", "show(finish_step(logged_reply, fixed.invoke))": ""},
            fails="answers an ordinary reply",
            says="ids that are strings",
        ),
        Wrong({" + reply.invalid_tool_calls": ""}, fails="a broken call"),
        Wrong(
            {EVERY_CALL: "for n, call in enumerate(calls):", NEW_ID: 'f"call_{n}"'},
            fails="answers every call",
            says="An earlier reply",
        ),
        Wrong(
            {EVERY_CALL: "for call in reply.tool_calls:"},
            fails="a broken call",
            says="different id",
        ),
        Wrong({NEW_ID: 'str(call["id"]) + uuid4().hex'}, fails="shortens an id", says="at most 40"),
        Wrong(
            {
                "reply.model_copy(deep=True)": "AIMessage(reply.text, tool_calls=reply.tool_calls, invalid_tool_calls=reply.invalid_tool_calls)"
            },
            fails="answers an ordinary",
            says="token counts",
        ),
    ],
}
