# %% [markdown] needs="12" builds="Ten repairs, each from its symptom"
# # Debugging clinic
#
# You have built tools, loops and agents. When one of them goes wrong, a customer does not send you a
# traceback. They tell you that the assistant said something strange. It is tempting to blame the model
# and change the prompt, but the bug may well be in your own code. In this lesson you get ten such
# reports, and fix the bug behind each one. The reports are fictional, and the model's calls are scripted,
# so that each bug shows every time.
#
# After this lesson you will be able to:
#
# - reproduce a bug without a real model;
# - find out whether it is in the tool's definition, its arguments, its result or the loop;
# - recognise ten bugs that give a confusing error, or no error at all.

# %%
import json
import sqlite3
from contextlib import closing
from decimal import Decimal
from typing import Annotated, Literal
from uuid import uuid4

from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import ToolException, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from openai import BadRequestError
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from toolcourse import check, hint, scripted_model, show
from toolcourse.kit import lint
from toolcourse.models import Script
from toolcourse.practice import shop_db

# The pattern accepts "SKU-" and four digits, such as SKU-0001.
Sku = Annotated[
    str, Field(pattern=r"^SKU-[0-9]{4}$", description="A product's code, like SKU-0001.")
]
Category = Literal["tea", "coffee", "tableware", "brewing", "cookware", "linen", "gifts"]


def query(sql, *values):  # one argument for each ?: query(sql, a, b)
    with closing(sqlite3.connect(shop_db())) as db, db:
        return db.execute(sql, values).fetchall()


# %% [markdown]
# ## A method for finding bugs
#
# Let us work through one report together.
#
# > I asked what a 40 euro teapot costs at 25% off. The assistant says 36 euros.
#
# **First, reproduce the bug.** A real model may not make the same call twice. So we copy the call's
# arguments from the saved conversation, and let a scripted model send them again. Our function `replay`
# does this with a real agent, and shows the call and its result. (`recursion_limit` stops a run that takes
# too many steps.) Lesson 21 shows how to save a record of each run.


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
    percent: int = Field(default=10, ge=0, le=50, description="The reduction, from 0 to 50.")


@tool(args_schema=Sale)
def reduced_price(price_eur: float, percent: int) -> str:
    """Work out a sale price. Give the reduction as `discount`."""
    return f"{price_eur * (100 - percent) / 100:.2f} EUR"


replay(reduced_price, {"price_eur": 40, "discount": 25})

# %% [markdown]
# There is the 36. The model did not calculate badly: it repeated what our tool told it.
#
# **Second, look in three places:** what the model was shown, what it sent, and what came back. You have
# just seen the last two. Now read the tool's card as if you had never seen the code. Can you find the cause?

# %%
show(reduced_price)

# %% [markdown]
# The description says `discount`, but the schema says `percent`. So here is a guess: the model followed
# the description, Pydantic ignored the unknown argument, and the default of 10 was used.
#
# **Third, test your guess by changing one thing.** If we are right, the name `percent` will give 30 euros.

# %%
replay(reduced_price, {"price_eur": 40, "percent": 25})

# %% [markdown]
# **Last, fix the cause, and replay the original call.** We correct the description. We also forbid unknown
# arguments, so that the next mistake of this kind gives an error. `tool(function)` does the same as writing
# `@tool` above the function, so we can make a new tool from the old one's function, `reduced_price.func`.


# %%
class ClosedSale(Sale):
    model_config = ConfigDict(extra="forbid")


fixed = tool(reduced_price.func, args_schema=ClosedSale, description="Work out a sale price.")
replay(fixed, {"price_eur": 40, "discount": 25})

# %% [markdown]
# In place of a wrong price, the model now gets an error that it can act on. In a real project, keep that
# call as a test.
#
# ## Bugs in the definition
#
# Now it is your turn. Each exercise starts with a report, and its cell has lines that reproduce the
# bug. Run the cell first, and **try to name the cause before you change anything.** The first hint only
# tells you where to look. In exercises 1 to 3, compare `show(...)` with what the function receives.

# %% [markdown] exercise="hamper_price" level="core" minutes=6
# > I ordered two deluxe gift hampers, and was charged the price of the classic ones.
#
# Find out why, and fix the tool. Call its second argument `style`, which is still `"classic"` by default.
# For example, `{"quantity": 2, "style": "deluxe"}` must give `{"total_eur": 120}`.
#
# Change `config` to `style` in the `replay` line too. After your fix, the old name is an unknown argument,
# and is ignored.

# %% [markdown] tags=["hint"]
# Print the second argument inside the function. Is it the value that the model sent?

# %% [markdown] tags=["hint"]
# The call is right, but the value never arrives. LangChain uses an argument with that name for its own
# purposes, so your argument needs a different name.

# %% [markdown] tags=["hint"]
# Rename the argument in the function's first lines, in its body, and in the call to `replay`.
#
# ```python
# return {"total_eur": quantity * prices[____]}
# ```


# %% tags=["starter"]
@tool
def hamper_price(
    quantity: Annotated[int, Field(ge=1, le=99, description="How many hampers, from 1 to 99.")],
    config: Annotated[Literal["classic", "deluxe"], "The kind of hamper."] = "classic",
) -> dict:
    """Work out the total price in euros of some gift hampers."""
    prices = {"classic": 35, "deluxe": 60}
    return {"total_eur": quantity * prices[config]}


replay(hamper_price, {"quantity": 2, "config": "deluxe"})


# %% tags=["solution"]
@tool
def hamper_price(
    quantity: Annotated[int, Field(ge=1, le=99, description="How many hampers, from 1 to 99.")],
    style: Annotated[Literal["classic", "deluxe"], "The kind of hamper."] = "classic",
) -> dict:
    """Work out the total price in euros of some gift hampers."""
    prices = {"classic": 35, "deluxe": 60}
    return {"total_eur": quantity * prices[style]}


replay(hamper_price, {"quantity": 2, "style": "deluxe"})

# %% [markdown] tags=["explanation"]
# `config` is a **reserved name**. LangChain uses it for the settings of a run, so the model's value never
# reached your function, and the default was used. Do not use these names for a model's arguments either:
# `callbacks`, `run_manager`, `runtime`, `args` and `kwargs`.

# %% [markdown] exercise="cheapest_product" level="core" minutes=8
# > I asked for your cheapest coffee. The assistant recommends Yunnan Tea Bags.
#
# Fix the tool, so that the model is offered two optional arguments, `category` and `min_stock`, each with
# a description. Apply each one only if it is given. For example, `{"category": "coffee"}` must give a coffee.

# %% [markdown] tags=["hint"]
# Run `show(cheapest_product)`. Which arguments does it list? Then print `filters` inside the function.

# %% [markdown] tags=["hint"]
# LangChain makes the schema from the arguments that have names, and ignores anything else that a model
# sends. So `**filters` does not collect `category`. Give each filter an argument of its own.

# %% [markdown] tags=["hint"]
# Start like this, and pass the two arguments to `query`.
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
             ORDER BY price_cents, id LIMIT 1"""  # if the category is None, any matches
    rows = query(sql, filters.get("category"), filters.get("min_stock", 0))
    return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."


replay(cheapest_product, {"category": "coffee"})


# %% tags=["solution"]
@tool
def cheapest_product(
    category: Annotated[Category | None, "Leave it out for any category."] = None,
    min_stock: Annotated[
        int, Field(ge=0, le=9999, description="The least stock, from 0 to 9999.")
    ] = 0,
) -> str:
    """Find the cheapest product. You can filter by category and by min_stock."""
    sql = """SELECT name, price_cents FROM products
             WHERE category = COALESCE(?, category) AND stock >= ?
             ORDER BY price_cents, id LIMIT 1"""  # if the category is None, any matches
    rows = query(sql, category, min_stock)
    return f"{rows[0][0]}: {rows[0][1] / 100:.2f} EUR" if rows else "Nothing matches."


replay(cheapest_product, {"category": "coffee"})

# %% [markdown] tags=["explanation"]
# LangChain turned `**filters` into one argument called `filters`. So `category` was an unknown argument,
# and was ignored without an error. A model knows only the arguments that the schema names. Give each one
# a name, a type and a description.

# %% [markdown] exercise="LoyaltyScheme" level="core" minutes=8
# > The assistant says that it needs to know my "self" before it can work out my points.
#
# Fix the class, so that `as_tool()` gives a tool named `loyalty_points`, whose only argument is `spent_eur`.
# The shop has several schemes, and each tool must use its own scheme's rate. For example, with
# `LoyaltyScheme(3)`, 40 euros earn `"120 points"`.

# %% [markdown] tags=["hint"]
# Run `show(LoyaltyScheme(3).as_tool())`. Where does the extra argument come from?

# %% [markdown] tags=["hint"]
# `@tool` runs while the class is being defined, before any instance exists. Make the tool later. You can
# also call `tool` as an ordinary function: `tool(some_function)`.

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
# On a method, `@tool` sees a plain function with two arguments, so it asks the model for `self` too. When
# you write `self.loyalty_points`, Python gives you a **bound method**, in which `self` is already filled in.
# A tool that is made from the bound method has only the remaining argument.

# %% [markdown]
# ## Bugs in the arguments
#
# What the model sends is not always what your function gets, because Pydantic converts some values. To see
# a value before that happens, add a `BeforeValidator`. Pydantic passes the raw value to your function, and
# then validates whatever your function returns. Here we use one only to print the value.


# %%
def print_raw(value):
    print("The model sent:  ", repr(value))
    return value


@tool
def box_count(mugs: Annotated[int, Field(ge=1, le=99), BeforeValidator(print_raw)]) -> int:
    """Work out how many boxes are needed for a number of mugs."""
    print("The function got:", repr(mugs))
    return (mugs + 5) // 6


box_count.invoke({"mugs": "12"})

# %% [markdown]
# The text `'12'` became the number `12`. Print with `repr`, or the two look the same. Remove such printing
# when you have finished, because arguments can hold private data.

# %% [markdown] exercise="set_stock" level="core" minutes=8
# > We counted 12 teapots. The assistant recorded 1200, and now the website shows 1200 too. I thought that
# > the limit was 500?
#
# Fix the tool, so that:
#
# - a whole number from 0 to 500 is still saved;
# - any other count, such as 1200 or 2.5, changes nothing and gets an error result in an agent;
# - an unknown product code still gets an error result;
# - the schema still shows the limits.

# %% [markdown] tags=["hint"]
# The limit is in the schema. Replay a count of 2.5, and then of `"many"`. Is anything refused?

# %% [markdown] tags=["hint"]
# When `args_schema` is a dict, LangChain sends it to the model, but does not check the arguments against it.
# Only a Pydantic schema is checked.

# %% [markdown] tags=["hint"]
# Put this in place of the dict, and fill in the gaps.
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
        raise ToolException("Error: no product has that code.")
    query("UPDATE products SET stock = ? WHERE sku = ?", count, sku)
    return f"Recorded {count} of {sku}."


set_stock.handle_tool_error = True
replay(set_stock, {"sku": "SKU-0002", "count": 1200})


# %% tags=["solution"]
class StockCount(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sku: Sku
    count: int = Field(ge=0, le=500, description="How many are on the shelf, from 0 to 500.")


@tool(args_schema=StockCount)
def set_stock(sku: str, count: int) -> str:
    """Record how many of one product were counted in the stockroom."""
    if not query("SELECT id FROM products WHERE sku = ?", sku):
        raise ToolException("Error: no product has that code.")
    query("UPDATE products SET stock = ? WHERE sku = ?", count, sku)
    return f"Recorded {count} of {sku}."


set_stock.handle_tool_error = True
replay(set_stock, {"sku": "SKU-0002", "count": 1200})

# %% [markdown] tags=["explanation"]
# A dict in `args_schema` looks like a set of rules, but it is only a description. A schema class describes
# the arguments and also checks them. Refuse a wrong count, and do not reduce it to 500: that would save a
# number that nobody counted.

# %% [markdown] exercise="price_basket" level="stretch" minutes=12
# > Since we changed to a smaller model, the assistant says that it cannot work out the price of a basket.
#
# This model repeats the same call whatever error it gets, so make the call in the `replay` line work. It should
# give `"19.00 EUR"`. Also:
#
# - calls that were already correct must still work;
# - in the schema, the only type of `skus` must still be array;
# - anything that is not one to ten product codes must get an error result in an agent, even thousands of `[` in a row.
#
# Two pieces of Python are new here. `json.loads(text)` turns JSON text into a Python value. In the starter,
# `if unknown := ...` stores a value in `unknown`, and then tests it.

# %% [markdown] tags=["hint"]
# Add `BeforeValidator(print_raw)` at the end of `Basket`. What type is the value that the model sent?

# %% [markdown] tags=["hint"]
# It is a string that contains JSON. A `BeforeValidator` may return a different value from the one that it got,
# so it can call `json.loads`. Decode only short strings: thousands of `[` make `json.loads` crash.

# %% [markdown] tags=["hint"]
# Write this function, and add `BeforeValidator(decoded)` at the end of `Basket`.
#
# ```python
# def decoded(value):
#     if isinstance(value, ____) and len(value) <= 300:
#         return ____
#     return value
# ```

# %% tags=["starter"]
Basket = Annotated[
    list[Sku],
    Field(min_length=1, max_length=10, description="1 to 10 codes, one for each item."),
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
    # Ten codes fit in 300 characters. Thousands of brackets would raise RecursionError.
    if isinstance(value, str) and len(value) <= 300:
        return json.loads(value)  # for bad JSON it raises a ValueError, which Pydantic reports
    return value


Basket = Annotated[
    list[Sku],
    Field(min_length=1, max_length=10, description="1 to 10 codes, one for each item."),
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
# The model sent its list inside a string, and Pydantic does not convert that. Because we decode it before
# validation, every rule still applies. The type `list[Sku] | str` would be worse, since it invites every
# model to send text. Never decode with `eval`, which would run the model's text as code.

# %% [markdown]
# ## Bugs that show only in the request
#
# Your schema and your result may both be changed on their way to the model. One cause is **strict mode**.
# With `bind_tools(tools, strict=True)`, you ask OpenAI to let the model write only arguments that fit the
# schema. LangChain does not ask for it by default, and each API has its own rules for it. `convert_to_openai_tool`
# shows the schema that LangChain sends in each mode.

# %%
for strict in [False, True]:
    sent = convert_to_openai_tool(reduced_price, strict=strict)["function"]["parameters"]
    print(f"{strict=}", sent["required"], "additionalProperties:", sent.get("additionalProperties"))

# %% [markdown]
# Strict mode changes two things. Every argument becomes required, even `percent`, which has a default. And
# `additionalProperties: False` means that an object may have only the keys that the schema names. That would
# have prevented our `discount` bug. Keep your own validation as well, because the provider never runs your
# validators.

# %% [markdown] exercise="basket_total" level="core" minutes=12
# > Since we turned on strict mode, the assistant says that every basket costs 0 euros.
#
# Find out why the model sends an empty basket. Then change the tool, so that:
#
# - `items` is a list of objects, each with a `sku` and a whole-number `quantity`;
# - the schema refuses an empty list, and a quantity outside 1 to 99;
# - an unknown product code still gives a result that starts with `Error`.
#
# For example, `{"items": [{"sku": "SKU-0001", "quantity": 2}]}` must give `{"total_eur": 25.0}`.
# After your fix, put these arguments in the `replay` line, because the old ones are no longer valid.
#
# Simple fields are still the best choice where they are enough, but here each product needs its own quantity.
# To name an object's keys, write a schema class with those fields, and use the type `list[YourClass]`. The
# model sends dicts, and Pydantic turns each one into an instance of your class. So in your function, write
# `item.sku`, and not `item["sku"]`.

# %% [markdown] tags=["hint"]
# Read the schema that the cell prints. Which keys may `items` have in strict mode?

# %% [markdown] tags=["hint"]
# None at all: a dict's keys are not named in the schema. Write a small schema class for one line of the
# basket, and make `items` a list of that class. `min_length` works on a list too.

# %% [markdown] tags=["hint"]
# Use these pieces. In the loop, each item is now an object, with `item.sku` and `item.quantity`.
#
# ```python
# class LineItem(BaseModel):
#     sku: Sku
#     quantity: int = Field(ge=____, le=____, description="____")
#
# # the tool's argument:
# items: Annotated[list[____], Field(min_length=____, description="____")]
# ```


# %% tags=["starter"]
@tool
def basket_total(items: Annotated[dict[str, int], "Quantities, by product code."]) -> dict:
    """Work out what a basket of products costs, before delivery."""
    cents = 0
    for sku, quantity in items.items():
        rows = query("SELECT price_cents FROM products WHERE sku = ?", sku)
        if not rows:
            raise ToolException(f"Error: no product has the code {sku}.")
        cents += rows[0][0] * quantity
    return {"total_eur": cents / 100}


basket_total.handle_tool_error = True
print(convert_to_openai_tool(basket_total, strict=True)["function"]["parameters"]["properties"])
replay(basket_total, {"items": {}})


# %% tags=["solution"]
class LineItem(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sku: Sku
    quantity: int = Field(ge=1, le=99, description="How many, from 1 to 99.")


@tool
def basket_total(
    items: Annotated[list[LineItem], Field(min_length=1, description="At least one product.")],
) -> dict:
    """Work out what a basket of products costs, before delivery."""
    cents = 0
    for item in items:
        rows = query("SELECT price_cents FROM products WHERE sku = ?", item.sku)
        if not rows:
            raise ToolException(f"Error: no product has the code {item.sku}.")
        cents += rows[0][0] * item.quantity
    return {"total_eur": cents / 100}


basket_total.handle_tool_error = True
replay(basket_total, {"items": [{"sku": "SKU-0001", "quantity": 2}]})

# %% [markdown] tags=["explanation"]
# Strict mode allows only the keys that the schema names, and a dict names none. So `{}` was the only value
# that the model was allowed to send. In a list of objects, the product codes are values, and every key is
# known in advance. Any tool with a dict argument needs this change before you turn on strict mode.

# %% [markdown]
# LangChain also changes results. The model does not get your Python value. It sees the message that
# LangChain makes from it. A `Script` is the object behind `scripted_model`, and it keeps every request, so
# we can read that message. Do you expect this dict to arrive as JSON?


# %%
@tool
def postage() -> dict:
    """Give the price of standard delivery."""
    return {"eur": Decimal("4.90"), "tracked": True}


script = Script({"name": "postage", "args": {}}, "Done.")
create_agent(script.model(), [postage]).invoke({"messages": ["Postage?"]}, {"recursion_limit": 8})
print(script.requests[-1]["messages"][-1]["content"])

# %% [markdown]
# It does not. JSON has no `Decimal` type, so LangChain sent Python's own text for the whole dict. Look at
# your results in this way for unusual cases too, and not only for the case that you expect.

# %% [markdown] exercise="sold_out" level="core" minutes=6
# > The assistant tells me which teas are sold out. But when I ask about coffee, the chat says "Something
# > went wrong".
#
# Fix the tool. Every category must give a successful result, which names only its sold-out products. It
# must also work without an agent, when your own loop calls `sold_out.invoke(call)`. The result must never
# be blank. For example, coffee could give
# `{"sold_out": []}`. (Our scripted model refuses a request by the rules of OpenAI's Chat Completions API.)

# %% [markdown] tags=["hint"]
# Call the tool with `invoke`, first for tea and then for coffee. How are the results different?

# %% [markdown] tags=["hint"]
# LangChain turns this list of dicts into JSON text, but it leaves an empty list as a list. A dict or a string
# always becomes text.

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
# No coffee is sold out, so the tool returned `[]`. A message's content can be a list of blocks, such as texts
# and images. LangChain took `[]` for such a list, and sent a message with no content, which was refused.
# A list of names is no better: it is still empty for coffee, and outside an agent it fails for tea too.
# Always test a search that finds nothing.

# %% [markdown]
# ## Bugs that need more than one call
#
# Some bugs never show when you test one call. They need a second customer, or a long conversation. If you
# cannot reproduce a report, ask what happened **before** the call that went wrong, and replay that too.

# %% [markdown] exercise="latest_orders" level="core" minutes=8
# > I asked for my latest orders, and the assistant listed orders that are not mine. The developer tested it
# > with my account, and says that it works.
#
# The customer's id comes from the agent's context, which the model cannot change. Fix the tool, so that each
# customer always gets their own latest orders, including one that they have just placed. Keep the form of the
# result: `{"orders": [...]}`, with the newest number first.

# %% [markdown] tags=["hint"]
# Swap the two calls to `replay`, and run the cell again. Whose orders do both customers get now?

# %% [markdown] tags=["hint"]
# `remembered` lives as long as the program, and every customer's call uses it. What is its key? A better key
# is not enough, because a remembered answer does not include a new order.

# %% [markdown] tags=["hint"]
# Remove `remembered`, and ask the database on every call.
#
# ```python
# rows = query(sql, runtime.context[____], how_many)
# return {"orders": ____}
# ```

# %% tags=["starter"]
remembered = {}  # saves a query when a question is repeated


@tool
def latest_orders(
    how_many: Annotated[int, Field(ge=1, le=5, description="How many orders, from 1 to 5.")],
    runtime: ToolRuntime[dict],
) -> dict:
    """List the numbers of the signed-in customer's latest orders."""
    sql = "SELECT id FROM orders WHERE customer_id = ? ORDER BY id DESC LIMIT ?"
    if how_many not in remembered:
        rows = query(sql, runtime.context["customer_id"], how_many)
        remembered[how_many] = [number for (number,) in rows]
    return {"orders": remembered[how_many]}


replay(latest_orders, {"how_many": 2}, context={"customer_id": "C-17"})
replay(latest_orders, {"how_many": 2}, context={"customer_id": "C-18"})


# %% tags=["solution"]
@tool
def latest_orders(
    how_many: Annotated[int, Field(ge=1, le=5, description="How many orders, from 1 to 5.")],
    runtime: ToolRuntime[dict],
) -> dict:
    """List the numbers of the signed-in customer's latest orders."""
    sql = "SELECT id FROM orders WHERE customer_id = ? ORDER BY id DESC LIMIT ?"
    rows = query(sql, runtime.context["customer_id"], how_many)
    return {"orders": [number for (number,) in rows]}


replay(latest_orders, {"how_many": 2}, context={"customer_id": "C-17"})
replay(latest_orders, {"how_many": 2}, context={"customer_id": "C-18"})

# %% [markdown] tags=["explanation"]
# One tool object serves every customer. So a global variable, or an attribute of the tool, is **shared state**:
# what one customer's call stores there, the next customer's call can read. A lock would not help, because the
# calls were not at the same time. If you really need a cache, put the customer's id in its key, and remove the
# entry when the data changes. Lesson 19 shows where to keep data for one customer.

# %% [markdown]
# When every tool works alone, look at the loop. Remember the provider's rule: each call must be followed by its
# result, with the same id. To check that, you do not need the words of the conversation. Our function `outline`
# prints only who spoke and the ids, and then tests whether the history is accepted. First read the
# four lines of its output. Can you see what is wrong?


# %%
def outline(messages):
    for number, message in enumerate(messages):
        ids = getattr(message, "tool_call_id", "")
        if isinstance(message, AIMessage):
            ids = [call["id"] for call in message.tool_calls + message.invalid_tool_calls]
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
# The error says that the call has no result, but the result is there, at number 3. The customer typed while the
# tool was running, and that message came between the call and its result. The error tells you which rule was
# broken, and the outline shows you how.

# %% [markdown] exercise="recent_history" level="stretch" minutes=15
# > Short chats are fine. Long ones sometimes end with "Something went wrong".
#
# `recent_history` shortens a conversation before each request. It returns a new list: the system message, if there
# is one, and then the latest messages, with no gaps. A **turn** is one customer message and everything after it,
# up to the next customer message. Fix the function, so that:
#
# - the provider accepts the result;
# - it keeps as many whole turns as fit in `limit` messages, not counting the system message;
# - it always keeps the whole of the last turn, even if that turn is longer than `limit`.
#
# For example, with turns of 4 and 3 messages, a limit of 5 keeps only the last turn, and a limit of 7 keeps both.

# %% [markdown] tags=["hint"]
# Change one thing: try each limit from 3 to 7. When the history is refused, which message comes first after the
# system message?

# %% [markdown] tags=["hint"]
# The cut sometimes separates a result from its call. It is always safe to cut just before a `HumanMessage`. List
# the positions of those messages, and choose one of them.

# %% [markdown] tags=["hint"]
# Put this in place of the `return`, and fill in the gaps.
#
# ```python
# starts = [n for n, message in enumerate(rest) if isinstance(message, HumanMessage)]
# fitting = [n for n in starts if ____ <= limit]
# start = fitting[0] if fitting else ____
# return [*system, *rest[start:]]
# ```


# %% tags=["starter"]
def recent_history(messages, limit):
    system = [message for message in messages[:1] if message.type == "system"]
    rest = messages[len(system) :]
    return [*system, *rest[-limit:]]


long_chat = [SystemMessage("Be brief."), *turn("call_1"), *turn("call_2")[:3]]
outline(recent_history(long_chat, 5))


# %% tags=["solution"]
def recent_history(messages, limit):
    system = [message for message in messages[:1] if message.type == "system"]
    rest = messages[len(system) :]
    starts = [n for n, message in enumerate(rest) if isinstance(message, HumanMessage)]
    fitting = [n for n in starts if len(rest) - n <= limit]
    start = fitting[0] if fitting else max(starts, default=0)
    return [*system, *rest[start:]]


long_chat = [SystemMessage("Be brief."), *turn("call_1"), *turn("call_2")[:3]]
outline(recent_history(long_chat, 5))

# %% [markdown] tags=["explanation"]
# A result without its call is refused, and a cut before a customer's message never separates the two. LangChain's
# `trim_messages` does this too, with `start_on="human"` and `include_system=True`, and it can count tokens. There
# is one difference. If the last turn alone is too long, `trim_messages` drops it, and the model is left with no
# question. Lesson 20 shows how to shorten old results too.

# %% [markdown] exercise="finish_step" level="core" minutes=12
# > Since we moved to our own model server, the assistant answers only half of a double question.
#
# `finish_step` returns the messages to add to the history: the model's reply, and then the results. `answer(call)`
# runs one call and gives its result. Find out why a result is lost. Then fix the function, so that:
#
# - each call runs once, and its result is returned, in the order of the calls;
# - every call has an id that no other call in the conversation has, even if the server's ids are repeated or missing;
# - the reply that you return has the same ids as the results, and is otherwise unchanged.
#
# For example, a reply with two calls must give three messages. An id is a string of at most 40 characters,
# and `uuid4().hex` gives 32 random ones.
#
# `show` finds a result's call by its id. So until you fix the bug, it may label a result with the wrong call.

# %% [markdown] tags=["hint"]
# Below the function, change `show` to `outline`, and read the ids.

# %% [markdown] tags=["hint"]
# Give every call an id of its own before you run it. A call is a dict, so setting its `"id"` changes it in the reply
# too. `uuid4().hex` is different every time.

# %% [markdown] tags=["hint"]
# Put this in place of the function's last two lines, and fill in the gaps.
#
# ```python
# for call in calls:
#     call[____] = f"call_{uuid4().hex}"
# return [reply, *[____ for call in calls]]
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
show(finish_step(logged_reply, fixed.invoke))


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
show(finish_step(logged_reply, fixed.invoke))

# %% [markdown] tags=["explanation"]
# The server gave both calls the same id, so the second result replaced the first in the dict. A list alone would keep
# both results, but nobody could tell which call each one answers. New ids for all calls also fix an id that is missing,
# or that an earlier reply used. The worked solution changes a copy, so that the server's reply stays as it was for
# your logs.
#
# Use this repair only with a server that imitates OpenAI's Chat Completions API. Anthropic's API and OpenAI's Responses
# API already give unique ids. They also keep each id in the reply's `content`, so a new id would no longer match.
# If you joined the reply from streamed pieces (lesson 21), first pass it to LangChain's `message_chunk_to_message`.
# Otherwise, the old ids come back when the reply is saved and loaded.

# %% [markdown]
# ## Let the linter look first
#
# Now that you can find these bugs yourself, here is a shortcut. The kit's `lint` looks for known bugs in a tool's
# definition, without calling the tool. This tool has two bugs. One is from this lesson, and the other is in its
# calculation. Find both, and then see what `lint` finds.


# %%
@tool
def engraving_price(letters: int, config: Literal["plain", "italic"] = "plain") -> dict:
    """Work out the price of engraving a number of letters on a gift."""
    cents_each = {"plain": 20, "italic": 30}[config]
    return {"price_eur": letters * cents_each}


for finding in lint([engraving_price]):
    print(finding)

# %% [markdown]
# It finds the reserved name. It cannot know that the tool reports cents as euros, and it never sees your loop or your
# history. So run `lint` first, because it is quick, and then test what your tools really do. If you use strict mode,
# write `lint(tools, strict=True)`. In a terminal, `toolcourse lint FILE` checks the tools in a file. That command
# imports the file, so use it only on code that you trust.
#
# ## Key points
#
# - Reproduce a bug with a scripted call before you change anything.
# - Look at what the model was shown, what it sent, and what came back.
# - Make a guess, and test it by changing one thing. After the fix, keep the call as a test.
# - Test the unusual cases too: a bad argument, an empty result, a second customer and a long conversation.
# - When a history is refused, print who spoke and the ids.
#
# To learn more, read LangChain's page on [tools](https://docs.langchain.com/oss/python/langchain/tools), and OpenAI's
# rules for [strict mode](https://platform.openai.com/docs/guides/function-calling#strict-mode).
#
# You can now build tools, test them and fix them. In the next lesson you put all of this together in one complete
# assistant, which you can take with you.
