# %% [markdown] needs="02"
# # Pydantic schemas
#
# The shop lets its assistant take up to 50% off a price. The tool's description says so. What
# happens when a model asks for more?
#
# After this lesson you will be able to:
#
# - give a tool a schema that enforces choices, bounds and rules of your own;
# - stop converted values and invented arguments from slipping through;
# - nest one schema in another, and prepare a tool for strict mode.

# %%
import sqlite3
from contextlib import closing
from datetime import date
from math import ceil
from typing import Annotated, Literal

import httpx
from langchain_core.tools import StructuredTool, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from openai import BadRequestError
from pydantic import BaseModel, ConfigDict, EmailStr, Field, StrictBool, ValidationError
from pydantic import field_validator, model_validator

from toolcourse import check, hint, scripted_model, show
from toolcourse.practice import service_url, shop_db


# %%
@tool
def trusting_discount(
    price_eur: Annotated[float, "The full price in euros."],
    percent: Annotated[int, "From 1 to 50. Never more than 50."],
) -> str:
    """Work out a discounted price."""
    return f"{price_eur * (100 - percent) / 100:.2f} EUR"


trusting_discount.invoke({"price_eur": 24, "percent": 150})

# %% [markdown]
# We now owe the customer money. A description is advice to the model, and nothing enforces it.
#
# ## A schema class turns advice into rules
#
# **Pydantic** checks data against a class that inherits from `BaseModel`. Each line of the class is
# a **field**: a name, a type and, in `Field(...)`, its limits and description. Pydantic calls such
# a class a model. We say **schema class**, and keep "model" for the language model.


# %%
class DiscountInput(BaseModel):
    price_eur: float = Field(gt=0, description="The full price in euros.")
    reason: Literal["damaged", "late"] = Field(description="What was wrong with the order.")
    percent: int = Field(default=10, ge=1, le=50, description="How much to take off: 15 is 15%.")


DiscountInput.model_validate({"price_eur": 24, "reason": "late"})

# %% [markdown]
# `model_validate` turns a dict into an object, or raises `ValidationError`. A field with no
# `default` is required.
#
# | To allow only | Write |
# |---|---|
# | these exact values | the type `Literal["a", "b"]` |
# | numbers > or ≥ a bound | `gt=` or `ge=` |
# | numbers < or ≤ a bound | `lt=` or `le=` |
# | text or lists of some length | `min_length=`, `max_length=` |
#
# Give the class to a tool as its `args_schema`. The model is shown the limits, so it can keep to
# them.


# %%
@tool(args_schema=DiscountInput)
def discount(price_eur: float, reason: str, percent: int) -> str:
    """Work out a discounted price, when an order came damaged or late."""
    return f"{price_eur * (100 - percent) / 100:.2f} EUR ({reason})"


show(discount)

# %% [markdown]
# If a call breaks one, your function never runs. This helper prints a result, or else each fault:
# `loc` says where it is, and `msg` what is wrong.


# %%
def attempt(run, arguments):
    try:
        print("accepted:", run(arguments))
    except ValidationError as error:
        for fault in error.errors():
            print("refused: ", fault["loc"], fault["msg"])


attempt(discount.invoke, {"price_eur": 24, "reason": "late", "percent": 50})
attempt(discount.invoke, {"price_eur": 24, "reason": "asked nicely", "percent": 150})

# %% [markdown] exercise="shipping_cost" level="core" minutes=4
# This tool will price a parcel of -3 kg, sent by pigeon. Keep its arithmetic, and give it a schema
# class that describes both arguments and enforces these rules:
#
# - `weight_kg` is a float above 0, and at most 30;
# - `service` is `"standard"` or `"express"`, and `"standard"` when it is left out.

# %% [markdown] tags=["hint"]
# Write a class with one field for each argument, then tell the decorator about it.

# %% [markdown] tags=["hint"]
# `gt` is 'above' and `le` is 'at most'. `Literal` lists the choices, and the default goes in
# `Field(default=...)`. Attach the class with `@tool(args_schema=...)`.

# %% [markdown] tags=["hint"]
# Fill in the gaps, and put `@tool(args_schema=ShippingInput)` on the function.
#
# ```python
# class ShippingInput(BaseModel):
#     weight_kg: float = Field(gt=____, le=____, description="____")
#     service: Literal[____] = Field(default=____, description="____")
# ```


# %% tags=["starter"]
@tool
def shipping_cost(weight_kg: float, service: str = "standard") -> dict:
    """Work out what it costs to send one parcel."""
    cost = 4.90 + 1.50 * max(0, ceil(weight_kg - 2)) + (6 if service == "express" else 0)
    return {"cost_eur": round(cost, 2)}


# %% tags=["solution"]
class ShippingInput(BaseModel):
    weight_kg: float = Field(gt=0, le=30, description="The parcel's weight in kilograms.")
    service: Literal["standard", "express"] = Field(
        default="standard", description="Use express only when the customer asks for it."
    )


@tool(args_schema=ShippingInput)
def shipping_cost(weight_kg: float, service: str) -> dict:
    """Work out what it costs to send one parcel."""
    cost = 4.90 + 1.50 * max(0, ceil(weight_kg - 2)) + (6 if service == "express" else 0)
    return {"cost_eur": round(cost, 2)}


# %% [markdown] tags=["explanation"]
# A limit in the schema is written once, and both tells the model and stops it.
# An `if` in the body would only stop it. The usual wrong turn is `ge=0`, which lets in a parcel
# that weighs nothing.

# %% [markdown]
# ## The schema and the function must agree
#
# `StructuredTool.from_function` builds the same kind of tool as `@tool`, and leaves the function
# as it is. Use it when other code still calls that function. Which default wins here, 1 or 2?


# %%
def brew(tea: str, cups: int = 1) -> str:
    return f"{cups} × {tea}"


class BrewInput(BaseModel):
    tea: str = Field(description="The name of a tea.")
    cups: int = Field(default=2, ge=1, description="How many cups.")


tea_ticket = StructuredTool.from_function(
    brew, name="tea_ticket", description="Write a tea room ticket.", args_schema=BrewInput
)
print("function:", brew("Assam"))
print("tool:    ", tea_ticket.invoke({"tea": "Assam"}))

# %% [markdown]
# The schema's wins. Each field is passed to the function by name, so the names must match too. What
# if we attach the wrong class altogether?

# %%
mismatched = StructuredTool.from_function(brew, description="Brew.", args_schema=DiscountInput)
print("Built", mismatched.name)

try:
    mismatched.invoke({"price_eur": 24, "reason": "late"})
except TypeError as error:
    print(error)

# %% [markdown]
# Nothing compares the two until a call arrives. Try each tool in a test before a model does.

# %% [markdown] exercise="order_details" level="core" minutes=4
# The website uses `fetch_order`, so leave that function alone. Make a tool from it, named
# `order_details`, with a description. `OrderInput` is a draft of its schema: repair it, so that the
# tool takes the same arguments as the function, with the same default, and describes both.

# %% [markdown] tags=["hint"]
# Set the class beside the function's first line. Compare the names, then the defaults.

# %% [markdown] tags=["hint"]
# `StructuredTool.from_function` takes the function, `name`, `description` and `args_schema`.
# `include_items` needs a `Field` to hold its description.

# %% [markdown] tags=["hint"]
# Rename the field `number`, and fill in the gaps.
#
# ```python
#     include_items: bool = Field(default=____, description="____")
#
# order_details = StructuredTool.from_function(
#     fetch_order, name="____", description="____", args_schema=____
# )
# ```


# %% tags=["starter"]
def fetch_order(order_id: int, include_items: bool = True) -> dict | str:
    with closing(sqlite3.connect(shop_db())) as db:
        order = db.execute("SELECT status FROM orders WHERE id = ?", (order_id,)).fetchone()
        if order is None:
            return f"Error: there is no order {order_id}. Ask the customer to check the number."
        result = {"order_id": order_id, "status": order[0]}
        if include_items:
            rows = db.execute(
                "SELECT name, quantity FROM order_items "
                "JOIN products ON products.id = product_id WHERE order_id = ?",
                (order_id,),
            )
            result["items"] = [{"product": name, "quantity": count} for name, count in rows]
        return result


class OrderInput(BaseModel):
    number: int = Field(ge=1, le=999_999, description="The order's number.")
    include_items: bool = False


order_details = ...


# %% tags=["solution"]
def fetch_order(order_id: int, include_items: bool = True) -> dict | str:
    with closing(sqlite3.connect(shop_db())) as db:
        order = db.execute("SELECT status FROM orders WHERE id = ?", (order_id,)).fetchone()
        if order is None:
            return f"Error: there is no order {order_id}. Ask the customer to check the number."
        result = {"order_id": order_id, "status": order[0]}
        if include_items:
            rows = db.execute(
                "SELECT name, quantity FROM order_items "
                "JOIN products ON products.id = product_id WHERE order_id = ?",
                (order_id,),
            )
            result["items"] = [{"product": name, "quantity": count} for name, count in rows]
        return result


class OrderInput(BaseModel):
    order_id: int = Field(ge=1, le=999_999, description="The order's number.")
    include_items: bool = Field(default=True, description="Whether to list what was ordered.")


order_details = StructuredTool.from_function(
    fetch_order,
    name="order_details",
    description="Look up one order by its number: its status and its line items.",
    args_schema=OrderInput,
)

# %% [markdown] tags=["explanation"]
# The website keeps its function, and the model gets a name and a description
# written for it. The usual wrong turn is to mend the field's name, which fails loudly, and miss its
# default, which does not: every order then comes back without its items.

# %% [markdown]
# ## A validator enforces a rule of your own
#
# No bound can say "not on a Sunday". A **validator** is a method that Pydantic runs for you. One
# marked `@field_validator("day")` gets that field's value once its type is checked. It raises
# `ValueError` to refuse the value, or **returns** what the function should get. (`@classmethod` is
# there because the object does not exist yet.)


# %%
class DeliveryInput(BaseModel):
    day: date = Field(description="The day of delivery, as YYYY-MM-DD. Not a Sunday.")

    @field_validator("day")
    @classmethod
    def not_sunday(cls, day: date) -> date:
        if day.isoweekday() == 7:
            raise ValueError("we do not deliver on Sundays, so choose another day")
        return day


# %%
@tool(args_schema=DeliveryInput)
def delivery_hours(day: date) -> str:
    """Give the hours in which we deliver on a day."""
    return f"{day:%A}, from 09:00 to 17:00"


attempt(delivery_hours.invoke, {"day": "2026-03-02"})
attempt(delivery_hours.invoke, {"day": "2026-03-01"})
show(delivery_hours)

# %% [markdown]
# The card has no trace of the validator. The model learns of Sundays only from the description, so
# state every validator's rule there.
#
# A rule about two fields needs a `@model_validator`. With `mode="after"` it runs once every field
# has passed, reads them from `self`, and returns `self`.


# %%
class Period(BaseModel):
    first: date = Field(description="The first day, as YYYY-MM-DD.")
    last: date = Field(description="The last day, as YYYY-MM-DD. Not before first.")

    @model_validator(mode="after")
    def in_order(self):
        if self.last < self.first:
            raise ValueError("last must not be before first")
        return self


attempt(Period.model_validate, {"first": "2026-03-31", "last": "2026-03-01"})

# %% [markdown]
# Some rules come ready-made as types. `EmailStr` checks the form of an address, though not that it
# exists. In your own project, install `pydantic[email]` for it.


# %%
class Contact(BaseModel):
    email: EmailStr = Field(description="An email address.")


attempt(Contact.model_validate, {"email": "orders@example.com"})
attempt(Contact.model_validate, {"email": "the customer"})

# %% [markdown] exercise="email_customer" level="core" minutes=6
# An email cannot be taken back, and a model may write "Dear [Customer Name]". Give this tool a
# schema that describes each argument, lets a good email through unchanged, and refuses:
#
# - a `to` that is not an email address;
# - a `subject` that is empty, or longer than 80 characters;
# - a `body` with a `[` anywhere in it.
#
# Remember to tell the model that last rule: a check cannot judge your descriptions.
#
# The function is finished. It hands the email to the practice mail service, which delivers nothing,
# and raises an exception if that fails. Lesson 04 explains such web requests.

# %% [markdown] tags=["hint"]
# One rule is a ready-made type, one is a pair of limits, and one needs code of your own.

# %% [markdown] tags=["hint"]
# Use `EmailStr`, `min_length` and `max_length`, and a `@field_validator("body")` that raises
# `ValueError` or returns the body. Attach the class with `args_schema`.

# %% [markdown] tags=["hint"]
# Write the three fields, then add this to the class and fill in the gaps.
#
# ```python
# @field_validator("body")
# @classmethod
# def no_placeholders(cls, body: str) -> str:
#     if ____ in body:
#         raise ValueError("____")
#     return ____
# ```


# %% tags=["starter"]
@tool
def email_customer(to: str, subject: str, body: str) -> str:
    """Send one email to a customer. It cannot be recalled."""
    email = {"to": to, "subject": subject, "body": body}
    httpx.post(f"{service_url('mail')}/send", json=email, timeout=5).raise_for_status()
    return f"Queued an email to {to}."


# %% tags=["solution"]
class EmailInput(BaseModel):
    to: EmailStr = Field(description="The customer's email address. Never guess it.")
    subject: str = Field(min_length=1, max_length=80, description="A short subject line.")
    body: str = Field(description="The finished text, with no placeholders or square brackets.")

    @field_validator("body")
    @classmethod
    def no_placeholders(cls, body: str) -> str:
        if "[" in body:
            raise ValueError("replace each [placeholder] with real text, and use no brackets")
        return body


@tool(args_schema=EmailInput)
def email_customer(to: str, subject: str, body: str) -> str:
    """Send one email to a customer. It cannot be recalled."""
    email = {"to": to, "subject": subject, "body": body}
    httpx.post(f"{service_url('mail')}/send", json=email, timeout=5).raise_for_status()
    return f"Queued an email to {to}."


# %% [markdown] tags=["explanation"]
# Every rule runs before the function, so a refused email is never sent. The usual
# wrong turn is a validator with no `return`, which turns every good body into `None`. A well-formed
# address can still be the wrong person's: lesson 11 deals with what a tool is permitted to do.

# %% [markdown]
# ## Pydantic converts what it can
#
# The delivery day was sent as text and arrived as a `date`. That is **coercion**: converting a
# value to the field's type. Which of these will be refused?


# %%
class Lenient(BaseModel):
    mugs: int
    wrap: bool


attempt(Lenient.model_validate, {"mugs": "4", "wrap": "yes"})
attempt(Lenient.model_validate, {"mugs": True, "wrap": "off"})
attempt(Lenient.model_validate, {"mugs": 4.5, "wrap": "perhaps"})

# %% [markdown]
# Only the last: even `True` passed, as one mug. Coercion usually helps, since `"4"` can mean only
# one thing. For a switch that matters, you may prefer a refusal to an interpretation. `StrictBool`
# accepts only true and false.


# %%
class Exact(BaseModel):
    wrap: StrictBool


for wrap in [True, "yes", 1]:
    attempt(Exact.model_validate, {"wrap": wrap})

# %% [markdown]
# ## An invented argument vanishes, unless you forbid it
#
# A model wants 50% off 24 euros, but writes `percentage` for `percent`. Predict the result.

# %%
misspelt = {"price_eur": 24, "reason": "damaged", "percentage": 50}

attempt(discount.invoke, misspelt)

# %% [markdown]
# The unknown name was dropped and the default of 10% applied, with no sign of a fault. One line of
# settings, `model_config`, makes it an error. This class inherits the three fields, and
# `discount.func` is the plain function inside the tool.


# %%
class ClosedDiscountInput(DiscountInput):
    model_config = ConfigDict(extra="forbid")


closed_discount = StructuredTool.from_function(discount.func, args_schema=ClosedDiscountInput)

attempt(closed_discount.invoke, misspelt)
print("Same request:", convert_to_openai_tool(closed_discount) == convert_to_openai_tool(discount))

# %% [markdown]
# The request is the same as before: the model is not told of the ban, but it is enforced.

# %% [markdown] exercise="FlagChange" level="core" minutes=6
# A **feature flag** switches part of the website on or off, perhaps for only some visitors. This is
# the input for a tool that changes one, and it enforces almost nothing. Keep each field
# described, keep the default, and make it refuse:
#
# - any flag but the three listed;
# - an `enabled` that is not a real `True` or `False`;
# - a `rollout_percent` outside 0 to 100, or above 0 while `enabled` is false;
# - any other argument.

# %% [markdown] tags=["hint"]
# Take one rule at a time, and run the check after each. Only one rule involves two fields.

# %% [markdown] tags=["hint"]
# You need `Literal`, `StrictBool`, `ge` and `le`, `model_config`, and a
# `@model_validator(mode="after")`. Remember that `rollout_percent` may be `None`.

# %% [markdown] tags=["hint"]
# Change the types and bounds, then add this to the class and fill in the gaps.
#
# ```python
# model_config = ConfigDict(extra=____)
#
# @model_validator(mode="after")
# def off_means_nobody(self):
#     if not self.____ and self.____:
#         raise ValueError("____")
#     return self
# ```


# %% tags=["starter"]
class FlagChange(BaseModel):
    flag: str = Field(description="One of new_checkout, gift_wrap and dark_mode.")
    enabled: bool = Field(description="True switches the feature on.")
    rollout_percent: int | None = Field(
        default=None,
        description="The share of visitors who get it, or null for all. 0 or null if not enabled.",
    )


# %% tags=["solution"]
class FlagChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    flag: Literal["new_checkout", "gift_wrap", "dark_mode"] = Field(
        description="The feature to change."
    )
    enabled: StrictBool = Field(description="True switches the feature on.")
    rollout_percent: int | None = Field(
        default=None,
        ge=0,
        le=100,
        description="The share of visitors who get it, or null for all. 0 or null if not enabled.",
    )

    @model_validator(mode="after")
    def off_means_nobody(self):
        if not self.enabled and self.rollout_percent:
            raise ValueError("rollout_percent must be 0 or null when enabled is false")
        return self


# %% [markdown] tags=["explanation"]
# Without `extra="forbid"`, a call with `"rollout": 5` would switch a feature on
# for everyone. The usual wrong turn is `self.rollout_percent > 0`, which raises `TypeError` when
# the value is `None`. Lesson 04 builds the tool that changes a flag.

# %% [markdown]
# ## A nested schema arrives as objects
#
# A field's type can be another schema class, or a list of them. The model sends dicts, but your
# function gets objects: write `address.town`, not `address["town"]`. Here `pattern` is a regular
# expression for five digits; `^` and `$` make it apply to the whole text.


# %%
class Address(BaseModel):
    model_config = ConfigDict(extra="forbid")
    town: str = Field(description="A town in France.")
    postcode: str = Field(pattern=r"^[0-9]{5}$", description="Five digits, such as 69001.")


class LabelsInput(BaseModel):
    model_config = ConfigDict(extra="forbid")
    addresses: list[Address] = Field(min_length=1, description="One for each parcel.")


# %%
@tool(args_schema=LabelsInput)
def parcel_labels(addresses: list[Address]) -> dict:
    """Write the last line of each parcel's label, for France."""
    return {"labels": [f"{address.postcode} {address.town.upper()}" for address in addresses]}


lyon = {"town": "Lyon", "postcode": "69001"}
attempt(parcel_labels.invoke, {"addresses": [lyon]})
attempt(parcel_labels.invoke, {"addresses": [lyon, {"town": "Nice", "postcode": "060000"}]})
show(parcel_labels)

# %% [markdown]
# `loc` is now a path: in `addresses`, at index 1, the `postcode`. Each class needs its own
# `extra="forbid"`. On an inner class the model does see it, as `additionalProperties false`.
#
# ## Strict mode holds the model to the schema
#
# So far we have refused bad calls after they were written. With `bind_tools(tools, strict=True)`
# you ask the model's service to let it write only arguments that fit. This **strict mode** is off
# by default, services differ in what they support, and it has nothing to do with `StrictBool`.
# LangChain rewrites your schema for it.

# %%
for strict in [False, True]:
    sent = convert_to_openai_tool(discount, strict=strict)["function"]["parameters"]
    print(f"{strict=}", sent["required"], "additionalProperties:", sent.get("additionalProperties"))

# %% [markdown]
# No other names are allowed, and **every** argument is required, even `percent` with its default.
# Where the model must be able to say "no value", use a type such as `int | None`.
#
# What does "no other names" do to a dict, whose keys are not known in advance?


# %%
@tool
def price_tags(prices: Annotated[dict[str, float], "Euros, by product name."]) -> dict:
    """Write a price tag for each product."""
    return {"tags": [f"{name}: {price:.2f} EUR" for name, price in prices.items()]}


convert_to_openai_tool(price_tags, strict=True)["function"]["parameters"]["properties"]

# %% [markdown]
# It becomes an object that allows no keys at all, so only `{}` fits, and nothing warns you. Use a
# list of small schema classes instead.
#
# Other faults are louder. The course's offline models reject schemas as OpenAI does, such as this
# one with an untyped argument.


# %%
@tool
def untyped(text) -> str:
    """Repeat a text."""
    return str(text)


try:
    scripted_model("Hello").bind_tools([untyped], strict=True).invoke("Hello")
except BadRequestError as error:
    print(error.status_code, error.body["message"])

# %% [markdown]
# Keep your validation in strict mode, because the service never sees your validators. This reply is
# scripted, not a real model's. It fits the strict schema exactly, and still asks for a Sunday.

# %%
model = scripted_model({"name": "delivery_hours", "args": {"day": "2026-03-01"}})
reply = model.bind_tools([delivery_hours], strict=True).invoke("When can you come on 1 March?")

for call in reply.tool_calls:
    attempt(delivery_hours.invoke, call)

# %% [markdown] exercise="basket_total" level="stretch" minutes=10
# In strict mode this tool could only be sent an empty basket. Change `items` to a list of objects,
# each with a `sku` (a product code) and a whole-number `quantity`. Describe all three, and keep the
# tool's results as they are. The schema must refuse:
#
# - an empty list, or a quantity outside 1 to 99;
# - a `sku` that is not `SKU-` and four digits;
# - the same `sku` twice, which a dict could not hold;
# - an invented argument, at either level.

# %% [markdown] tags=["hint"]
# You need two classes: one for a line of the basket, and one that holds a list of lines.

# %% [markdown] tags=["hint"]
# Use `pattern=r"^SKU-[0-9]{4}$"`, and `extra="forbid"` in both classes. A validator on `items` sees
# the whole list. The function now loops over objects: `item.sku`.

# %% [markdown] tags=["hint"]
# Write `LineItem`, then fill in the gaps in the outer class.
#
# ```python
# items: list[LineItem] = Field(min_length=____, description="____")
#
# @field_validator("items")
# @classmethod
# def no_repeats(cls, items):
#     if len({____ for item in items}) < len(items):
#         raise ValueError("____")
#     return items
# ```


# %% tags=["starter"]
@tool
def basket_total(items: Annotated[dict[str, int], "Quantities, by SKU."]) -> dict | str:
    """Work out what a basket of products costs, before delivery."""
    cents = 0
    with closing(sqlite3.connect(shop_db())) as db:
        for sku, quantity in items.items():
            row = db.execute("SELECT price_cents FROM products WHERE sku = ?", (sku,)).fetchone()
            if row is None:
                return f"Error: no product has the SKU {sku}."
            cents += row[0] * quantity
    return {"total_eur": cents / 100}


# %% tags=["solution"]
class LineItem(BaseModel):
    model_config = ConfigDict(extra="forbid")
    sku: str = Field(pattern=r"^SKU-[0-9]{4}$", description="A product code, such as SKU-0001.")
    quantity: int = Field(ge=1, le=99, description="How many of this product.")


class BasketInput(BaseModel):
    model_config = ConfigDict(extra="forbid")
    items: list[LineItem] = Field(min_length=1, description="The basket. List each SKU only once.")

    @field_validator("items")
    @classmethod
    def no_repeats(cls, items: list[LineItem]) -> list[LineItem]:
        if len({item.sku for item in items}) < len(items):
            raise ValueError("list each SKU only once, with its whole quantity")
        return items


@tool(args_schema=BasketInput)
def basket_total(items: list[LineItem]) -> dict | str:
    """Work out what a basket of products costs, before delivery."""
    cents = 0
    with closing(sqlite3.connect(shop_db())) as db:
        for item in items:
            query = "SELECT price_cents FROM products WHERE sku = ?"
            row = db.execute(query, (item.sku,)).fetchone()
            if row is None:
                return f"Error: no product has the SKU {item.sku}."
            cents += row[0] * item.quantity
    return {"total_eur": cents / 100}


# %% [markdown] tags=["explanation"]
# The dict's keys have become values, so every name is known in advance. The schema
# checks a SKU's form; whether it exists is a question for the database, so that stays in the
# function. The usual wrong turn is `item["sku"]`: each item arrives as a `LineItem`.

# %% [markdown]
# ## Key points
#
# - Descriptions advise; an `args_schema` enforces. The model sees `Literal`, bounds and patterns.
# - Fields must match the function's arguments by name, and the schema's defaults win.
# - A validator raises `ValueError` or returns the value. The model cannot see it, so describe its
#   rule.
# - Values are coerced and invented arguments dropped. `StrictBool` and `extra="forbid"` refuse them.
# - Nested schemas arrive as objects.
# - Strict mode makes every argument required and a dict useless. It does not replace validation.
