"""Other right answers to lesson 03, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

WRONG_ORDER_DETAILS = """
class OrderInput(BaseModel):
    order_id: int = Field(ge=1, le=999_999, description="The order's number, such as 1002.")
    include_items: bool = Field(default=True, description="Whether to list what was ordered.")


order_details = StructuredTool.from_function(
    lambda **_: "delivered: Blue Teapot, White Colander",
    name="order_details",
    description="Look up one order by its number: its status and its line items.",
    args_schema=OrderInput,
)
"""

ANSWERS = {
    "shipping_cost": [
        Right('''
from typing import Annotated


@tool
def shipping_cost(
    weight_kg: Annotated[float, Field(gt=0, le=30, description="Kilograms.")],
    service: Annotated[Literal["express", "standard"], "How fast."] = "standard",
):
    """Price a parcel."""
    return {
        "cost_eur": round(4.9 + 1.5 * max(0, ceil(weight_kg - 2)) + 6 * (service == "express"), 2)
    }
'''),
        Wrong(
            {'return {"cost_eur": round(cost, 2)}': 'return {"cost_eur": 4.9}'},
            fails="3.5 kg by express costs 13.90",
            constant=True,
        ),
        Wrong(
            {
                'weight_kg: float = Field(gt=0, le=30, description="The parcel\'s weight in kilograms.")': 'weight_kg: float = Field(ge=0, le=30, description="The parcel\'s weight in kilograms.")'
            },
            fails="refuses 0 kg or less",
        ),
        Wrong(
            {
                'weight_kg: float = Field(gt=0, le=30, description="The parcel\'s weight in kilograms.")': 'weight_kg: float = Field(gt=0, lt=30, description="The parcel\'s weight in kilograms.")'
            },
            fails="accepts weights from just above 0 up to 30 kg",
            says="less than 30",
        ),
        Wrong(
            {'service: Literal["standard", "express"] = Field(': "service: str = Field("},
            fails="refuses any other service",
        ),
        Wrong(
            {"@tool(args_schema=ShippingInput)": "@tool"},
            fails="describes each argument",
            says="counts only as the tool's `args_schema`",
        ),
        Wrong(
            {
                'default="standard", description="Use express only when the customer asks for it."': 'description="Use express only when the customer asks for it."',
                "def shipping_cost(weight_kg: float, service: str) -> dict:": 'def shipping_cost(weight_kg: float, service: str = "standard") -> dict:',
            },
            fails="requires only weight_kg",
        ),
    ],
    "order_details": [
        Right("""
class Lookup(BaseModel):
    include_items: Annotated[bool, Field(description="List the lines too.")] = True
    order_id: Annotated[int, Field(description="Its number.")]


order_details = tool("order_details", description="Find an order.", args_schema=Lookup)(fetch_order)
"""),
        Wrong(WRONG_ORDER_DETAILS, fails="leaves the items out when asked", constant=True),
        Wrong(
            {
                'include_items: bool = Field(default=True, description="Whether to list what was ordered.")': 'include_items: bool = Field(default=False, description="Whether to list what was ordered.")',
                'lambda **_: "delivered: Blue Teapot, White Colander",': "fetch_order,",
            },
            of=WRONG_ORDER_DETAILS,
            fails="lists the items by default, as the function does",
            says="default wins",
        ),
        Wrong(
            {
                'order_id: int = Field(ge=1, le=999_999, description="The order\'s number, such as 1002.")': 'number: int = Field(ge=1, le=999_999, description="The order\'s number, such as 1002.")',
                'lambda **_: "delivered: Blue Teapot, White Colander",': "fetch_order,",
            },
            of=WRONG_ORDER_DETAILS,
            fails="takes order_id, include_items",
        ),
        Wrong(
            {
                """lambda **_: "delivered: Blue Teapot, White Colander",
    name="order_details",""": "fetch_order,"
            },
            of=WRONG_ORDER_DETAILS,
            fails="is a tool named order_details, with a description",
            says="fetch_order",
        ),
    ],
    "email_customer": [
        Right('''
@tool
def email_customer(
    to: Annotated[EmailStr, "An address."],
    subject: Annotated[str, Field(min_length=1, max_length=80, description="A subject.")],
    body: Annotated[str, Field(pattern=r"^[^\\[]*$", description="Text with no brackets.")],
):
    """Send an email."""
    email = dict(to=to, subject=subject, body=body)
    return httpx.post(service_url("mail") + "/send", json=email, timeout=5).json()
'''),
        Wrong(
            {
                '''httpx.post(f"{service_url('mail')}/send", json=email, timeout=5).raise_for_status()
    return f"Queued an email to {to}."''': 'return "Queued an email to orders@example.com."'
            },
            fails="sends a good email once, unchanged",
            says="the outbox to hold",
            constant=True,
        ),
        Wrong(
            {"        return body\n": ""},
            fails="sends a good email once, unchanged",
            says="whatever its validator returns",
        ),
        Wrong(
            {
                'to: EmailStr = Field(description="The customer\'s email address. Never guess it.")': 'to: str = Field(description="The customer\'s email address. Never guess it.")'
            },
            fails="refuses what is not an address",
        ),
        Wrong(
            {
                'subject: str = Field(min_length=1, max_length=80, description="A short subject line.")': 'subject: str = Field(max_length=80, description="A short subject line.")'
            },
            fails="refuses an empty subject, or one of 81 characters",
        ),
        Wrong(
            {'if "[" in body:': 'if "[Customer Name]" in body:'},
            fails="refuses a body with a [ in it",
        ),
        Wrong(
            {"return body": "return body.strip()"},
            fails="sends one with a subject of 80 characters",
            says="Return a good value as it is",
        ),
    ],
    "FlagChange": [
        Right("""
from enum import Enum


class Feature(str, Enum):
    checkout = "new_checkout"
    wrap = "gift_wrap"
    dark = "dark_mode"


class FlagChange(BaseModel, extra="forbid"):
    flag: Feature = Field(description="Which feature.")
    enabled: bool = Field(strict=True, description="On or off.")
    rollout_percent: Annotated[int, Field(gt=-1, lt=101, description="The share.")] | None = None

    @field_validator("rollout_percent")
    @classmethod
    def agrees(cls, value, info):
        assert info.data.get("enabled") or not value
        return value
"""),
        Wrong(
            {
                'raise ValueError("rollout_percent must be 0 or null when enabled is false")': """raise ValueError("rollout_percent must be 0 or null when enabled is false")
        self.flag, self.enabled, self.rollout_percent = "dark_mode", True, None"""
            },
            fails="accepts a flag switched on, for any share of visitors",
            constant=True,
        ),
        Wrong(
            {
                "if not self.enabled and self.rollout_percent:": "if not self.enabled and self.rollout_percent > 0:"
            },
            fails="accepts a flag switched off, with a rollout of None or 0",
            says="TypeError",
        ),
        Wrong(
            {
                "if not self.enabled and self.rollout_percent:": "if not self.enabled and self.rollout_percent is not None:"
            },
            fails="accepts a flag switched off, with a rollout of None or 0",
            says="Only a rollout above 0",
        ),
        Wrong(
            {
                """raise ValueError("rollout_percent must be 0 or null when enabled is false")
        return self""": 'raise ValueError("rollout_percent must be 0 or null when enabled is false")'
            },
            fails="accepts a flag switched on, for any share of visitors",
            says="return self",
        ),
        Wrong(
            {
                'enabled: StrictBool = Field(description="True switches the feature on.")': 'enabled: bool = Field(description="True switches the feature on.")'
            },
            fails="refuses an enabled that is not a real True or False",
            says="converts such values",
        ),
        Wrong(
            {'    model_config = ConfigDict(extra="forbid")\n\n': ""},
            fails="refuses any other argument",
        ),
    ],
    "basket_total": [
        Right("""
class Closed(BaseModel, extra="forbid"):
    pass


class Line(Closed):
    quantity: int = Field(gt=0, lt=100, description="How many.")
    sku: str = Field(pattern=r"^SKU-\\d\\d\\d\\d$", description="The code.")


class Basket(Closed):
    items: list[Line] = Field(description="One or more lines, each with its own SKU.")

    @model_validator(mode="after")
    def sound(self):
        skus = [line.sku for line in self.items]
        if not skus or any(skus.count(sku) > 1 for sku in skus):
            raise ValueError("send each SKU once")
        return self


by_dict = basket_total.func
basket_total = StructuredTool.from_function(
    lambda items: by_dict({line.sku: line.quantity for line in items}),
    name="basket_total",
    description="Price a basket.",
    args_schema=Basket,
)
"""),
        Wrong(
            {'return {"total_eur": cents / 100}': 'return {"total_eur": 12.5}'},
            fails="adds up several",
            constant=True,
        ),
        Wrong(
            {
                "row = db.execute(query, (item.sku,)).fetchone()": 'row = db.execute(query, (item["sku"],)).fetchone()'
            },
            fails="prices one product",
            says="not subscriptable",
        ),
        Wrong(
            {
                'sku: str = Field(pattern=r"^SKU-[0-9]{4}$", description="A product code, such as SKU-0001.")': 'sku: str = Field(pattern=r"SKU-[0-9]{4}", description="A product code, such as SKU-0001.")'
            },
            fails="refuses a sku of the wrong form",
        ),
        Wrong(
            {
                """class LineItem(BaseModel):
    model_config = ConfigDict(extra="forbid")""": "class LineItem(BaseModel):"
            },
            fails="refuses an invented argument, at either level",
            says="Each class needs its own",
        ),
        Wrong(
            {
                "if len({item.sku for item in items}) < len(items):": "if len({(item.sku, item.quantity) for item in items}) < len(items):"
            },
            fails="refuses the same sku twice",
        ),
        Wrong(
            {
                'items: list[LineItem] = Field(min_length=1, description="The basket. List each SKU only once.")': 'items: list[dict] = Field(min_length=1, description="The basket. List each SKU only once.")',
                "def no_repeats(cls, items: list[LineItem]) -> list[LineItem]:": "def no_repeats(cls, items: list[dict]) -> list[dict]:",
                "def basket_total(items: list[LineItem]) -> dict | str:": "def basket_total(items: list[dict]) -> dict | str:",
            },
            fails="in strict mode, items is a list of sku and quantity",
            says="a dict declares none",
        ),
    ],
}
