# %% [markdown] needs="12"
# # Debugging clinic
#
# Nobody in the shop reports a traceback. They report that the assistant said something odd, and it
# is tempting to blame the model and reword the prompt. Here are twelve such reports, and each one
# can be mended in your own code.
#
# After this lesson you will be able to:
#
# - reproduce a fault without a real model;
# - tell whether it lies in the definition, the arguments, the result or the loop;
# - run a linter on your tools, and say what it cannot find.

# %%
import asyncio
import json
import logging
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress
from datetime import date
from decimal import Decimal
from functools import cache, wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal
from uuid import uuid4

import httpx
from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool, InjectedToolArg, ToolException, tool
from openai import BadRequestError
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from toolcourse import check, hint, scripted_model, show
from toolcourse.models import Script
from toolcourse.practice import service_url, shop_db

log = logging.getLogger("shop.clinic")
log.addHandler(logging.NullHandler())  # keeps the log out of the notebook

Sku = Annotated[str, Field(pattern=r"^SKU-\d{4}$", description="A product's code.")]
Category = Literal["tea", "coffee", "tableware", "brewing", "cookware", "linen", "gifts"]


def query(sql, *values):
    with closing(sqlite3.connect(shop_db())) as db, db:
        return db.execute(sql, values).fetchall()


# %% [markdown]
# ## Reproduce it, then look in three places
#
# > I asked what a 40 euro teapot costs at 25% off. The assistant says 36 euros.
#
# A real model may not make the same call twice, so first **reproduce** the fault: copy the call
# from the saved conversation into a script. `replay` plays such calls to an agent, and shows what
# came back. Every report and model reply in this lesson is staged.


# %%
def replay(a_tool, *arguments, context=None):
    calls = [{"name": a_tool.name, "args": args} for args in arguments]
    agent = create_agent(scripted_model(calls, "Done."), [a_tool])
    try:
        run = agent.invoke({"messages": ["Hi"]}, {"recursion_limit": 8}, context=context)
        show(run["messages"][1:-1])
    except Exception as error:
        print(f"The run crashed with {type(error).__name__}: {error}")


# %%
class Sale(BaseModel):
    price_eur: float = Field(gt=0, description="The usual price.")
    percent: int = Field(10, ge=0, le=50, description="The reduction.")


@tool(args_schema=Sale)
def reduced_price(price_eur: float, percent: int = 10) -> str:
    """Work out a sale price. Give the reduction as `discount`."""
    return f"{price_eur * (100 - percent) / 100:.2f} EUR"


replay(reduced_price, {"price_eur": 40, "discount": 25})

# %% [markdown]
# There is the 36, so the model only repeated what it was told. A call passes three places where you
# can look, and you have just seen the last two.
#
# ```mermaid
# flowchart LR
#     D[your definition] -->|shown| M[model] -->|sent| V[validation] --> B[body]
#     B -->|came back| M
# ```
#
# What was the model shown? Read it as if you had never seen the code.

# %%
show(reduced_price)

# %% [markdown]
# The description says `discount`, and the schema says `percent`. That suggests a cause: the model
# followed the description, and its argument was dropped. Test the guess. **Change one thing**, and
# predict the result first.

# %%
replay(reduced_price, {"price_eur": 40, "percent": 25})

# %% [markdown]
# The guess holds. Correct the description, and make the next such slip loud. Then replay the
# original call, which is worth keeping as a test.


# %%
class ClosedSale(Sale):
    model_config = ConfigDict(extra="forbid")


wording = "Work out a price in euros after a reduction."
mended = tool(reduced_price.func, args_schema=ClosedSale, description=wording)
replay(mended, {"price_eur": 40, "discount": 25})

# %% [markdown]
# Now the model gets an error that it can act on, in place of a wrong price.
#
# Each starter below ends with lines that reproduce its report. Run it, and **name the cause before
# you edit**. Keep the names of tools and arguments. For the first three, start with `show`.

# %% [markdown] exercise="cheapest_product" level="core" minutes=6
# > I asked for your cheapest coffee. The assistant recommends Yunnan Tea Bags.
#
# The model must be offered `category` and `min_stock`, both optional and described. The answer
# must respect whichever it sends.

# %% [markdown] tags=["hint"]
# Run `show(cheapest_product)`. Which arguments are there? What is in `filters`?

# %% [markdown] tags=["hint"]
# The schema is made from the named arguments in the signature, and anything else that a model sends
# is dropped. `**filters` does not collect it.

# %% [markdown] tags=["hint"]
# Name both arguments, and pass them to `query`.
#
# ```python
# def cheapest_product(
#     category: Annotated[Category | None, "____"] = None,
#     min_stock: Annotated[int, Field(ge=0, le=9999, description="____")] = 0,
# ) -> str:
# ```


# %% tags=["starter"]
@tool
def cheapest_product(**filters) -> str:
    """Find the cheapest product. You can filter by category and by min_stock."""
    sql = """SELECT name, price_cents FROM products
             WHERE category = COALESCE(?, category) AND stock >= ?
             ORDER BY price_cents, id LIMIT 1"""  # COALESCE: None means any category
    rows = query(sql, filters.get("category"), filters.get("min_stock", 0))
    return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."


replay(cheapest_product, {"category": "coffee"})


# %% tags=["solution"]
@tool
def cheapest_product(
    category: Annotated[Category | None, "Leave it out for any category."] = None,
    min_stock: Annotated[int, Field(ge=0, le=9999, description="Units needed.")] = 0,
) -> str:
    """Find the cheapest product. You can filter by category and by min_stock."""
    sql = """SELECT name, price_cents FROM products
             WHERE category = COALESCE(?, category) AND stock >= ?
             ORDER BY price_cents, id LIMIT 1"""  # COALESCE: None means any category
    rows = query(sql, category, min_stock)
    return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."


replay(cheapest_product, {"category": "coffee"})

# %% [markdown] tags=["explanation"]
# The cause was `**filters`. LangChain makes it one argument called `filters`, so
# `category` was an invented argument, and was dropped. The usual wrong turn is `filters: dict`,
# which tells the model nothing about the keys. Lesson 02 has more on signatures.

# %% [markdown] exercise="LoyaltyScheme" level="core" minutes=6
# > The assistant says that it needs to know my "self" before it can work out my points.
#
# `as_tool()` must give a tool named `loyalty_points`, whose only argument is `spent_eur`. Several
# schemes run at once, and each one's tool must use that scheme's rate.

# %% [markdown] tags=["hint"]
# Run `show(LoyaltyScheme(3).as_tool())`. Where did the extra argument come from?

# %% [markdown] tags=["hint"]
# `@tool` runs while the class is being defined, before there is any instance. Make the tool later.
# `tool` is also an ordinary function: `tool(some_function)`.

# %% [markdown] tags=["hint"]
# Remove the `@tool` line, and fill in the gap.
#
# ```python
# def as_tool(self):
#     return tool(self.____)
# ```


# %% tags=["starter"]
class LoyaltyScheme:
    def __init__(self, points_per_euro):
        self.points_per_euro = points_per_euro

    @tool
    def loyalty_points(self, spent_eur: Annotated[int, "Whole euros spent."]) -> str:
        """Work out the loyalty points that a purchase earns."""
        return f"{spent_eur * self.points_per_euro} points"

    def as_tool(self):
        return self.loyalty_points


replay(LoyaltyScheme(3).as_tool(), {"spent_eur": 40})


# %% tags=["solution"]
class LoyaltyScheme:
    def __init__(self, points_per_euro):
        self.points_per_euro = points_per_euro

    def loyalty_points(self, spent_eur: Annotated[int, "Whole euros spent."]) -> str:
        """Work out the loyalty points that a purchase earns."""
        return f"{spent_eur * self.points_per_euro} points"

    def as_tool(self):
        return tool(self.loyalty_points)


replay(LoyaltyScheme(3).as_tool(), {"spent_eur": 40})

# %% [markdown] tags=["explanation"]
# The cause was `@tool` on a method. It runs before any instance exists, so `self`
# became an argument for the model. `self.loyalty_points` is a **bound method**, with `self` already
# filled in. The usual wrong turn is a rate kept on the class, which all schemes share. Lesson 04
# has other ways to give a tool settings.

# %% [markdown] exercise="orders_between" level="core" minutes=6
# > I asked how many orders we had in March. The assistant tries again and again, then gives up.
#
# The logged call must get its count, with both days included. The tool must go on sharing its
# schema class with the website, so `{"from": ..., "to": ...}` must still pass it. A day that does
# not exist must not.

# %% [markdown] tags=["hint"]
# Did the call follow `show(orders_between)`? Which names does the error ask for?

# %% [markdown] tags=["hint"]
# An `alias` is the name that Pydantic expects in incoming data, but LangChain shows the field's own
# name. The setting `populate_by_name` makes Pydantic accept either.

# %% [markdown] tags=["hint"]
# Add this to `Period`.
#
# ```python
# model_config = ConfigDict(____=True)
# ```


# %% tags=["starter"]
class Period(BaseModel):
    first_day: date = Field(alias="from", description="The first day to count.")
    last_day: date = Field(alias="to", description="The last day to count.")


@tool(args_schema=Period)
def orders_between(first_day: date, last_day: date) -> str:
    """Count the orders that were placed in a period."""
    sql = "SELECT COUNT(*) FROM orders WHERE placed_on BETWEEN ? AND ?"
    return f"{query(sql, str(first_day), str(last_day))[0][0]} orders"


replay(orders_between, {"first_day": "2026-03-01", "last_day": "2026-03-31"})


# %% tags=["solution"]
class Period(BaseModel):
    model_config = ConfigDict(populate_by_name=True)

    first_day: date = Field(alias="from", description="The first day to count.")
    last_day: date = Field(alias="to", description="The last day to count.")


@tool(args_schema=Period)
def orders_between(first_day: date, last_day: date) -> str:
    """Count the orders that were placed in a period."""
    sql = "SELECT COUNT(*) FROM orders WHERE placed_on BETWEEN ? AND ?"
    return f"{query(sql, str(first_day), str(last_day))[0][0]} orders"


replay(orders_between, {"first_day": "2026-03-01", "last_day": "2026-03-31"})

# %% [markdown] tags=["explanation"]
# The cause was the **alias**, a field's name in incoming data. The model is shown
# the field's own name, while validation wanted the alias, so following the schema always failed.
# `populate_by_name` accepts both. The usual wrong turn, deleting the aliases, breaks the website.
# Lesson 03 covers schema classes.

# %% [markdown]
# ## Watch a value on its way in
#
# What was sent is not always what the body gets. A `BeforeValidator` runs your function on a raw
# value, and Pydantic validates whatever it returns. Use one as a spy. Which of these two calls
# reaches the body?


# %%
def spy(value):
    print("sent:    ", repr(value))
    return value


@tool
def box_count(mugs: Annotated[int, Field(ge=1, le=99), BeforeValidator(spy)]) -> int:
    """Work out how many boxes some mugs need."""
    print("body got:", repr(mugs))
    return (mugs + 5) // 6


for amount in ("12", "a dozen"):
    with suppress(ValidationError):
        box_count.invoke({"mugs": amount})

# %% [markdown]
# The first was converted, and the second never arrived. Print with `repr`, since `12` and `"12"`
# look alike without it. Take a spy out afterwards: arguments can be private.

# %% [markdown] exercise="set_stock" level="core" minutes=6
# > We counted 12 teapots. The assistant says that it recorded 1200, and now the website agrees.
# > I thought that the limit was 500?
#
# A whole number from 0 to 500 must be saved. Any other count, or an unknown SKU, must change
# nothing and get an error result in an agent. The model must still be shown the limits.

# %% [markdown] tags=["hint"]
# The model was shown the limit. Replay a count of 501, or 2.5. Is anything refused?

# %% [markdown] tags=["hint"]
# LangChain shows a dict schema to the model, and does not validate against it. Only a schema class
# is enforced.

# %% [markdown] tags=["hint"]
# Replace the dict.
#
# ```python
# class StockCount(BaseModel):
#     sku: Sku
#     count: int = Field(ge=____, le=____, description="____")
# ```

# %% tags=["starter"]
StockCount = {
    "type": "object",
    "properties": {
        "sku": {"type": "string", "description": "A product's code."},
        "count": {
            "type": "integer",
            "minimum": 0,
            "maximum": 500,
            "description": "How many are on the shelf.",
        },
    },
    "required": ["sku", "count"],
}


@tool(args_schema=StockCount)
def set_stock(sku: str, count: int) -> str:
    """Record how many of one product were counted in the stockroom."""
    if not query("SELECT id FROM products WHERE sku = ?", sku):
        raise ToolException("Error: no product has that SKU.")
    query("UPDATE products SET stock = ? WHERE sku = ?", count, sku)
    return f"Recorded {count} of {sku}."


set_stock.handle_tool_error = True
replay(set_stock, {"sku": "SKU-0002", "count": 1200})


# %% tags=["solution"]
class StockCount(BaseModel):
    sku: Sku
    count: int = Field(ge=0, le=500, description="How many are on the shelf.")


@tool(args_schema=StockCount)
def set_stock(sku: str, count: int) -> str:
    """Record how many of one product were counted in the stockroom."""
    if not query("SELECT id FROM products WHERE sku = ?", sku):
        raise ToolException("Error: no product has that SKU.")
    query("UPDATE products SET stock = ? WHERE sku = ?", count, sku)
    return f"Recorded {count} of {sku}."


set_stock.handle_tool_error = True
replay(set_stock, {"sku": "SKU-0002", "count": 1200})

# %% [markdown] tags=["explanation"]
# The cause was a dict as `args_schema`. It is shown to the model, and validates
# nothing. A schema class does both. The usual wrong turn is to cap the count at 500, which saves a
# number that nobody counted. Lesson 14's MCP tools have such dicts, and rely on their server.

# %% [markdown] exercise="price_basket" level="stretch" minutes=8
# > Since we changed to a smaller model, the assistant says that it cannot price a basket.
#
# This model repeats the logged call whatever error it gets, so make that call work. Every model
# must still be shown a plain array, and correct calls must still work. Anything that does not spell
# out one to ten SKUs must get an error result in an agent.

# %% [markdown] tags=["hint"]
# Put `BeforeValidator(spy)` last in `Basket`. What type is the value that was sent?

# %% [markdown] tags=["hint"]
# It is a string that holds JSON. A `BeforeValidator` can return a different value from the one it
# was given, and `json.loads` raises a `ValueError` for bad JSON.

# %% [markdown] tags=["hint"]
# Put `BeforeValidator(decoded)` last in `Basket`.
#
# ```python
# def decoded(value):
#     return ____ if isinstance(value, str) else value
# ```

# %% tags=["starter"]
Basket = Annotated[
    list[Sku],
    Field(min_length=1, max_length=10, description="One SKU for each item."),
]


@tool
def price_basket(skus: Basket) -> str:
    """Add up the prices of the items in a basket."""
    prices = dict(query("SELECT sku, price_cents FROM products"))
    if unknown := [sku for sku in skus if sku not in prices]:
        raise ToolException(f"Error: there is no product {unknown[0]}.")
    return f"{sum(prices[sku] for sku in skus) / 100:.2f} EUR"


price_basket.handle_tool_error = True
replay(price_basket, {"skus": '["SKU-0001", "SKU-0004"]'})


# %% tags=["solution"]
def decoded(value):
    # Bad JSON raises a kind of ValueError, which Pydantic reports like any other.
    return json.loads(value) if isinstance(value, str) else value


Basket = Annotated[
    list[Sku],
    Field(min_length=1, max_length=10, description="One SKU for each item."),
    BeforeValidator(decoded),
]


@tool
def price_basket(skus: Basket) -> str:
    """Add up the prices of the items in a basket."""
    prices = dict(query("SELECT sku, price_cents FROM products"))
    if unknown := [sku for sku in skus if sku not in prices]:
        raise ToolException(f"Error: there is no product {unknown[0]}.")
    return f"{sum(prices[sku] for sku in skus) / 100:.2f} EUR"


price_basket.handle_tool_error = True
replay(price_basket, {"skus": '["SKU-0001", "SKU-0004"]'})

# %% [markdown] tags=["explanation"]
# The model sent its list as a string of JSON, which Pydantic does not convert.
# Decoding it before validation keeps every rule. The usual wrong turn is `list[Sku] | str`, which
# invites all models to send text. Never decode with `eval`: lesson 13 shows why.

# %% [markdown]
# ## Read the request, not the return value
#
# The model never sees what your function returned, only what the next request makes of it. A
# `Script` is what lies behind `scripted_model`, and it keeps each request. Will this dict go as JSON?


# %%
@tool
def postage() -> dict:
    """Give the price of standard delivery."""
    return {"eur": Decimal("4.90"), "tracked": True}


script = Script({"name": "postage", "args": {}}, "Done.")
posting = create_agent(script.model(), [postage])
posting.invoke({"messages": ["Postage?"]}, {"recursion_limit": 8})
print(script.requests[-1]["messages"][-1])

# %% [markdown]
# No. One value that JSON cannot hold turned the whole result into Python's `repr`. Read results
# this way for the unusual paths too, since few people try those by hand.

# %% [markdown] exercise="sold_out" level="core" minutes=5
# > The assistant tells me which teas are sold out. When I ask about coffee, the chat says
# > "Something went wrong".
#
# For every category, the run must go on with a successful result that names just its sold-out
# products. The result must never be blank.

# %% [markdown] tags=["hint"]
# Call the tool directly for tea, then for coffee. How do the results differ?

# %% [markdown] tags=["hint"]
# LangChain turns a list of these dicts into JSON text, but leaves an empty list as a list. A dict
# or a string always becomes text.

# %% [markdown] tags=["hint"]
# Put the list inside a dict.
#
# ```python
# return {"sold_out": ____}
# ```


# %% tags=["starter"]
@tool
def sold_out(category: Annotated[Category, "The category to look in."]):
    """List the products in one category that are sold out."""
    sql = "SELECT name FROM products WHERE category = ? AND stock = 0 ORDER BY name"
    return [{"name": name} for (name,) in query(sql, category)]


replay(sold_out, {"category": "tea"})
replay(sold_out, {"category": "coffee"})


# %% tags=["solution"]
@tool
def sold_out(category: Annotated[Category, "The category to look in."]) -> dict:
    """List the products in one category that are sold out."""
    sql = "SELECT name FROM products WHERE category = ? AND stock = 0 ORDER BY name"
    return {"sold_out": [name for (name,) in query(sql, category)]}


replay(sold_out, {"category": "tea"})
replay(sold_out, {"category": "coffee"})

# %% [markdown] tags=["explanation"]
# No coffee is sold out, so the tool returned `[]`. LangChain takes that for a list
# of content blocks and does not make it text, so the service refused the request. The usual wrong
# turn is a list of names, which fails for tea as well. Revisit lesson 01.

# %% [markdown] exercise="card_covers" level="core" minutes=6
# > The assistant read out my gift card's secret code. I never typed it into the chat.
#
# Your loop injects `card_code`, and no result may ever hold it. A bad call must still get an error
# result from the tool itself, which names the faulty argument and says what is wrong with it.

# %% [markdown] tags=["hint"]
# Only one of the three results holds the code. Which function wrote that text?

# %% [markdown] tags=["hint"]
# The text of a `ValidationError` quotes its input, and the injected code is part of that. Use only
# the `loc` and `msg` of each item in `error.errors()`.

# %% [markdown] tags=["hint"]
# Build the text of `ask_again` from this.
#
# ```python
# problems = [f"{e['loc'][0]}: {e[____]}" for e in error.errors()]
# ```

# %% tags=["starter"]
CARD_CENTS = {"K7Q-2291": 4000, "M3X-8804": 1500}  # made-up cards


@tool
def card_covers(
    price_cents: Annotated[int, Field(ge=1, description="The price, in euro cents.")],
    card_code: Annotated[str, InjectedToolArg],
) -> dict:
    """Say whether the customer's saved gift card covers a price."""
    return {"covered": CARD_CENTS.get(card_code, 0) >= price_cents}


def ask_again(error):
    return f"Error: correct the call. {error}"


card_covers.handle_validation_error = ask_again
for sent in ({"price_cents": 2400}, {"price_cents": -1}, {"price": 24}):
    card_call = {"type": "tool_call", "name": "card_covers", "id": "call_1"}
    show(card_covers.invoke(card_call | {"args": sent | {"card_code": "K7Q-2291"}}))

# %% tags=["solution"]
CARD_CENTS = {"K7Q-2291": 4000, "M3X-8804": 1500}  # made-up cards


@tool
def card_covers(
    price_cents: Annotated[int, Field(ge=1, description="The price, in euro cents.")],
    card_code: Annotated[str, InjectedToolArg],
) -> dict:
    """Say whether the customer's saved gift card covers a price."""
    return {"covered": CARD_CENTS.get(card_code, 0) >= price_cents}


def ask_again(error):
    problems = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
    return f"Error: correct the call. {'; '.join(problems)}"


card_covers.handle_validation_error = ask_again
for sent in ({"price_cents": 2400}, {"price_cents": -1}, {"price": 24}):
    card_call = {"type": "tool_call", "name": "card_covers", "id": "call_1"}
    show(card_covers.invoke(card_call | {"args": sent | {"card_code": "K7Q-2291"}}))

# %% [markdown] tags=["explanation"]
# The cause was the error's own text. For a missing argument it quotes the whole
# input, injected values included. The usual wrong turn is to send `error.errors()`, which holds the
# input too. A code that has leaked must also be replaced. Revisit lessons 05 and 11.

# %% [markdown]
# ## The same tool runs differently in a cell and in an agent
#
# When a tool passes your test and fails in use, list what differs between the two. Then remove the
# differences one at a time. This tool reports two of them.


# %%
@tool
def whereabouts() -> dict:
    """Say where this tool is running."""
    try:
        in_loop = asyncio.get_running_loop().is_running()
    except RuntimeError:
        in_loop = False
    on_main = threading.current_thread() is threading.main_thread()
    return {"main_thread": on_main, "event_loop": in_loop}


print("In a cell:", whereabouts.invoke({}))
replay(whereabouts, {})

# %% [markdown]
# Both differ. Who supplies the hidden arguments differs too, and so may the choice of `invoke` or
# `ainvoke`. Reproduce a fault in the way that the application calls the tool.

# %% [markdown] exercise="average_rating" level="core" minutes=5
# > The chat says "Something went wrong" whenever I ask about reviews. The developer tried the tool,
# > and says that it works.
#
# It must give the current average both directly and in an agent, and be safe when several calls
# run at once. `@cache` makes a function remember what it returned.

# %% [markdown] tags=["hint"]
# The direct call works. Which of the differences that `whereabouts` found is in the error?

# %% [markdown] tags=["hint"]
# `@cache` runs `database` once, and hands every later caller the same connection. A connection
# belongs to the thread that opened it.

# %% [markdown] tags=["hint"]
# Open a connection for each call, as `query` does.
#
# ```python
# average = rows(____, ____)[0][0]
# ```


# %% tags=["starter"]
@cache
def database():
    return sqlite3.connect(shop_db())


@tool
def average_rating(sku: Sku) -> str:
    """Give the average rating, out of five, in one product's reviews."""
    sql = """SELECT AVG(rating) FROM reviews
             JOIN products ON products.id = product_id WHERE sku = ?"""
    average = database().execute(sql, [sku]).fetchall()[0][0]
    return "No reviews." if average is None else f"{average:.1f} out of five"


print("The developer's test:", average_rating.invoke({"sku": "SKU-0002"}))
replay(average_rating, {"sku": "SKU-0002"})


# %% tags=["solution"]
@tool
def average_rating(sku: Sku) -> str:
    """Give the average rating, out of five, in one product's reviews."""
    sql = """SELECT AVG(rating) FROM reviews
             JOIN products ON products.id = product_id WHERE sku = ?"""
    average = query(sql, sku)[0][0]
    return "No reviews." if average is None else f"{average:.1f} out of five"


print("The developer's test:", average_rating.invoke({"sku": "SKU-0002"}))
replay(average_rating, {"sku": "SKU-0002"})

# %% [markdown] tags=["explanation"]
# The cause was `@cache`. It kept the first caller's connection, which belongs to
# that caller's thread. `query` opens one for each call. The usual wrong turn is
# `check_same_thread=False` with no lock, which turns the guard off and lets two calls use one
# connection at once. Revisit lesson 09.

# %% [markdown] exercise="recent_orders" level="stretch" minutes=7
# > I am signed in, but the chat says "Something went wrong" when I ask for my latest orders.
#
# In an agent, the tool must list the latest orders of the customer in the context, and nobody
# else's, even if the model invents a `customer_id`. The model is offered only `how_many`, which
# must still be from 1 to 5.

# %% [markdown] tags=["hint"]
# The error names an argument that never came. Who should supply it, and how would they know that it
# is wanted?

# %% [markdown] tags=["hint"]
# For this class, the agent looks in `args_schema` for what to inject, and not in `_run`. Pydantic
# needs `arbitrary_types_allowed` for a `ToolRuntime` field.

# %% [markdown] tags=["hint"]
# Add these to `HowMany`.
#
# ```python
# model_config = ConfigDict(arbitrary_types_allowed=True)
# ____: ToolRuntime[dict]
# ```


# %% tags=["starter"]
class HowMany(BaseModel):
    how_many: int = Field(ge=1, le=5, description="How many orders to list.")


class RecentOrdersTool(BaseTool):
    name: str = "recent_orders"
    description: str = "List the numbers of the signed-in customer's latest orders."
    args_schema: type[BaseModel] = HowMany

    def _run(self, how_many: int, runtime: ToolRuntime[dict]) -> dict:
        sql = "SELECT id FROM orders WHERE customer_id = ? ORDER BY id DESC LIMIT ?"
        rows = query(sql, runtime.context["customer_id"], how_many)
        return {"orders": [number for (number,) in rows]}


recent_orders = RecentOrdersTool()
replay(recent_orders, {"how_many": 2}, context={"customer_id": "C-17"})


# %% tags=["solution"]
class HowMany(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    how_many: int = Field(ge=1, le=5, description="How many orders to list.")
    runtime: ToolRuntime[dict]


class RecentOrdersTool(BaseTool):
    name: str = "recent_orders"
    description: str = "List the numbers of the signed-in customer's latest orders."
    args_schema: type[BaseModel] = HowMany

    def _run(self, how_many: int, runtime: ToolRuntime[dict]) -> dict:
        sql = "SELECT id FROM orders WHERE customer_id = ? ORDER BY id DESC LIMIT ?"
        rows = query(sql, runtime.context["customer_id"], how_many)
        return {"orders": [number for (number,) in rows]}


recent_orders = RecentOrdersTool()
replay(recent_orders, {"how_many": 2}, context={"customer_id": "C-17"})

# %% [markdown] tags=["explanation"]
# For a `BaseTool` with its own schema, the agent looks there for what to inject,
# and `runtime` was only in `_run`. The usual wrong turn is to ask the model for `customer_id`,
# which lets it name anyone. Revisit lesson 12.

# %% [markdown] exercise="supplier_quote" level="stretch" minutes=8
# > The assistant says that our supplier's share price is "a coroutine object". The dashboard counts
# > the call as a success.
#
# `ainvoke` must give the price from the service. If the request fails, it must give an error result
# that holds none of the exception's text. `reports_outages` is a **decorator**: it takes a function,
# and returns one to use in its place. The starter's warning is part of the symptom.

# %% [markdown] tags=["hint"]
# Print `supplier_quote.func` and `supplier_quote.coroutine`. Which should be set?

# %% [markdown] tags=["hint"]
# `@tool` is given `wrapper`, not your `async def`. Calling an async function runs none of it:
# something must `await` the result, inside the `try`.

# %% [markdown] tags=["hint"]
# Change two lines of the decorator.
#
# ```python
# ____ def wrapper(*args, **kwargs):
#     try:
#         return ____ function(*args, **kwargs)
# ```


# %% tags=["starter"]
def reports_outages(function):
    @wraps(function)  # copies the name, docstring and type hints
    def wrapper(*args, **kwargs):
        try:
            return function(*args, **kwargs)
        except httpx.HTTPError as error:
            log.exception("%s failed", function.__name__)
            raise ToolException("Error: the service is down. Try later.") from error

    return wrapper


@tool
@reports_outages
async def supplier_quote(
    symbol: Annotated[Literal["KETL", "LEAF", "BEAN", "CLAY"], "The share's symbol."],
) -> dict:
    """Look up the share price of one of our suppliers."""
    async with httpx.AsyncClient(base_url=service_url("stocks"), timeout=5) as client:
        response = await client.get("/quote", params={"symbol": symbol})
    return response.raise_for_status().json()


supplier_quote.handle_tool_error = True
quote_call = {"type": "tool_call", "name": "supplier_quote", "id": "call_1"}
show(await supplier_quote.ainvoke(quote_call | {"args": {"symbol": "KETL"}}))


# %% tags=["solution"]
def reports_outages(function):
    @wraps(function)  # copies the name, docstring and type hints
    async def wrapper(*args, **kwargs):
        try:
            return await function(*args, **kwargs)
        except httpx.HTTPError as error:
            log.exception("%s failed", function.__name__)
            raise ToolException("Error: the service is down. Try later.") from error

    return wrapper


@tool
@reports_outages
async def supplier_quote(
    symbol: Annotated[Literal["KETL", "LEAF", "BEAN", "CLAY"], "The share's symbol."],
) -> dict:
    """Look up the share price of one of our suppliers."""
    async with httpx.AsyncClient(base_url=service_url("stocks"), timeout=5) as client:
        response = await client.get("/quote", params={"symbol": symbol})
    return response.raise_for_status().json()


supplier_quote.handle_tool_error = True
quote_call = {"type": "tool_call", "name": "supplier_quote", "id": "call_1"}
show(await supplier_quote.ainvoke(quote_call | {"args": {"symbol": "KETL"}}))

# %% [markdown] tags=["explanation"]
# The wrapper was a plain `def`, so `@tool` took the tool for a sync one. It returned
# a coroutine that nobody awaited, and no request was made. The usual wrong turn is to delete the
# decorator, and the error handling with it. Revisit lesson 10.

# %% [markdown]
# ## Reduce a history to its outline
#
# When each tool works alone, suspect the loop. The words of a conversation rarely explain a 400, so
# leave them out: print who spoke, and the ids. Can you see the fault before you reach the last line?


# %%
def outline(messages):
    for number, message in enumerate(messages):
        ids = getattr(message, "tool_call_id", "")
        if isinstance(message, AIMessage):
            calls = message.tool_calls + message.invalid_tool_calls
            ids = [call["id"] for call in calls]
        print(number, message.type, ids)
    try:
        scripted_model("Done.").invoke(messages)
        print("Accepted")
    except BadRequestError as error:
        print("Refused:", error.body["message"])


def turn(call_id):
    asks = AIMessage("", tool_calls=[{"name": "postage", "args": {}, "id": call_id}])
    result = ToolMessage("4.90 EUR", tool_call_id=call_id)
    return [HumanMessage("Postage?"), asks, result, AIMessage("It is 4.90 euros.")]


impatient = turn("call_1")[:3]
impatient.insert(2, HumanMessage("Hello? Are you there?"))
outline(impatient)

# %% [markdown]
# The error says that the call has no result, yet there it is at 3. The customer typed while the
# tool was running, and came between the two. An error tells you which rule was broken, and the
# outline tells you how.

# %% [markdown] exercise="recent_history" level="core" minutes=10
# > Short chats are fine. Long ones sometimes end in "Something went wrong".
#
# `recent_history` shortens each request. It returns a new list: the system message, which comes
# first, then an unbroken run of the latest messages. A **turn** is a customer's message and all
# that follows it, up to their next.
#
# - The service must accept the result.
# - Always keep the whole of the last turn.
# - Unless that turn alone is longer, keep at most `limit` messages after the system message. Drop
#   no turn that would fit.

# %% [markdown] tags=["hint"]
# Change one thing: try each limit from 3 to 7. What follows the system message when the history is
# refused?

# %% [markdown] tags=["hint"]
# A result must follow the reply that called for it. It is always safe to cut just before a
# `HumanMessage`, so list their positions and choose among those.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# starts = [n for n, message in enumerate(rest) if isinstance(message, HumanMessage)]
# fitting = [n for n in starts if ____ <= limit]
# start = fitting[0] if fitting else ____
# return [system, *rest[start:]]
# ```


# %% tags=["starter"]
def recent_history(messages, limit):
    system, *rest = messages
    return [system, *rest[-limit:]]


long_chat = [SystemMessage("Be brief."), *turn("call_1"), *turn("call_2")[:3]]
outline(recent_history(long_chat, 5))


# %% tags=["solution"]
def recent_history(messages, limit):
    system, *rest = messages
    starts = [n for n, message in enumerate(rest) if isinstance(message, HumanMessage)]
    fitting = [n for n in starts if len(rest) - n <= limit]
    start = fitting[0] if fitting else max(starts, default=0)
    return [system, *rest[start:]]


long_chat = [SystemMessage("Be brief."), *turn("call_1"), *turn("call_2")[:3]]
outline(recent_history(long_chat, 5))

# %% [markdown] tags=["explanation"]
# The slice sometimes fell between a call and its result, and a result with no call
# is refused. Cutting where the customer speaks never parts them. The usual wrong turn is to drop
# the last turn when it is too long, leaving the model no question. Revisit lessons 07 and 08.

# %% [markdown] exercise="finish_step" level="stretch" minutes=10
# > Since we moved to our own model server, the assistant answers only half of a double question.
#
# `finish_step` returns the messages to add to the history: the reply, or a copy with the same text
# and requests, then one result for each call, in order. `answer(call)` gives a call's result, even
# for a broken one. Whatever this server sends, run each call once, and make each result pair with
# its own call alone in the whole conversation. The service must accept the history.

# %% [markdown] tags=["hint"]
# Pass what `finish_step` returns to `outline`, and read the ids.

# %% [markdown] tags=["hint"]
# Each call needs an id of its own, in the reply and in its result. A call is a dict, so you can set
# its id before you run it. Trust none of this server's ids: `uuid4().hex` is new every time.

# %% [markdown] tags=["hint"]
# Do this before you answer the calls, and keep the results in a list.
#
# ```python
# for call in calls:
#     call[____] = f"call_{uuid4().hex}"
# ```


# %% tags=["starter"]
def finish_step(reply, answer):
    calls = reply.tool_calls + reply.invalid_tool_calls
    results = {call["id"]: answer(call) for call in calls}
    return [reply, *results.values()]


logged_calls = [
    {"name": "reduced_price", "args": {"price_eur": price}, "id": "call_0"}
    for price in (40, 70)
]
logged_reply = scripted_model(logged_calls).invoke("What are these two in the sale?")
show(finish_step(logged_reply, mended.invoke))


# %% tags=["solution"]
def finish_step(reply, answer):
    reply = reply.model_copy(deep=True)
    calls = reply.tool_calls + reply.invalid_tool_calls
    for call in calls:
        call["id"] = f"call_{uuid4().hex}"  # 37 characters: the limit is 40
    return [reply, *map(answer, calls)]


logged_calls = [
    {"name": "reduced_price", "args": {"price_eur": price}, "id": "call_0"}
    for price in (40, 70)
]
logged_reply = scripted_model(logged_calls).invoke("What are these two in the sale?")
show(finish_step(logged_reply, mended.invoke))

# %% [markdown] tags=["explanation"]
# The server gave both calls one id, so the second result replaced the first in the
# dict. The usual wrong turn is only to use a list, which leaves two results for one id. The repair
# belongs in the reply, before anything runs. A new id for every call also covers one that is
# missing, or that an earlier reply used. Revisit lesson 07.

# %% [markdown]
# ## A linter finds some faults before any call
#
# Many tool faults can be seen in the definition. A **linter** looks for known faults in code without
# putting it to work, and the course's kit has one for tools. How many faults can you find in these
# two before you run it?

# %%
from toolcourse.kit import lint


@tool("Print Label")
def print_label(order_id: int, size_mm: tuple[int, int]) -> str:
    """Print the address label for one order."""
    return f"Printed a {size_mm[0]} by {size_mm[1]} label for order {order_id}"


@tool
def engrave(text: str, config: str = "plain") -> str:
    """Preview an engraving, in plain or italic letters."""
    return f"{text}, in {config} letters"


for finding in lint([print_label, engrave]):
    print(finding)

# %% [markdown]
# Each finding has a level, a rule, a fix and a lesson. `lint` returns an empty list for clean tools,
# so `assert not lint(tools)` is a test.
#
# In a terminal, `toolcourse lint FILE` does the same for the tools in a file. **It imports the
# file**, which runs its top-level code, so use it only on code that you trust. This cell runs the
# command on a temporary file.

# %%
SOURCE = """from langchain_core.tools import tool

@tool
def print_run(args: list[str]) -> str:
    "Start a print run of catalogues, with these printer options."
    return " ".join(args)
"""
with TemporaryDirectory() as folder:
    Path(folder, "printing.py").write_text(SOURCE, encoding="utf-8")
    command = [sys.executable, "-m", "toolcourse", "lint", "printing.py"]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=90
    )
print(done.stdout, "Exit code: ", done.returncode, sep="")

# %% [markdown]
# An error gives the exit code 1, which can stop a build.
#
# ## A clean report does not mean a right tool
#
# The linter never calls a tool, and does not know what yours is for. This one has two serious
# faults. Will it find either?


# %%
@tool
def shelf_price(product: Annotated[str, "The product's exact name."]) -> dict:
    """Look up the price of one product, in euros."""
    rows = query(f"SELECT price_cents FROM products WHERE name = '{product}'")  # unsafe
    return {"prices_eur": [row[0] for row in rows]}


print("Findings:", [finding.rule for finding in lint([shelf_price])])
print("A teapot:", shelf_price.invoke({"product": "Glass Teapot"}))
salaries = "' UNION SELECT salary_cents FROM staff --"
print("Salaries:", shelf_price.invoke({"product": salaries}))

# %% [markdown]
# Only one. It finds the SQL injection that gives away the staff's salaries, but it cannot know that
# the tool calls cents euros. The linter also sees nothing of your loop or your history. Run it first
# because it is cheap, and rely on tests of behaviour.
#
# ## Key points
#
# - Reproduce a fault with a scripted call before you change anything.
# - Look at what the model was shown, what it sent and what came back.
# - Name a cause, change one thing, and predict the result. Keep the call as a test.
# - Run a tool as the application does: in an agent, and with empty results and bad calls.
# - For a refused history, print the speakers and the ids.
# - `lint` finds known faults in a definition. Wrong answers and broken loops need tests.
