# %% [markdown] needs="01"
# # What the model sees
#
# A customer wants a kettle for under 60 euros. The shop has some, and the assistant has a search
# tool with no bug in it. That is not enough.
#
# After this lesson you will be able to:
#
# - read the request that carries your tools to a model;
# - name and describe a tool and its arguments, so that a model need not guess;
# - split a tool that does too much.

# %%
import json
import sqlite3
from contextlib import closing
from typing import Annotated

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import ValidationError

from toolcourse import chat_model, check, hint, scripted_model, show
from toolcourse.practice import shop_db

# %% [markdown]
# You will be given all the SQL in this lesson. `SELECT` reads the rows of a table that meet the
# `WHERE` condition, up to a `LIMIT`. Each `?` is a **placeholder**, which the database fills from
# the list of values, so that a model's text is never run as SQL.


# %%
def find_products(text: str, max_cents: int) -> dict:
    # instr looks for the text itself. LIKE would take the % of "100% Arabica" for a wildcard.
    sql = """SELECT name, price_cents FROM products
             WHERE instr(lower(name), lower(?)) AND price_cents <= ?
             ORDER BY price_cents, name LIMIT 3"""
    with closing(sqlite3.connect(shop_db())) as db:
        rows = db.execute(sql, [text, max_cents]).fetchall()
    return {"products": [{"name": name, "price_eur": cents / 100} for name, cents in rows]}


find_products("kettle", 6000)

# %% [markdown]
# The search works. Now make it a tool, and give it to the agent of lesson 00. What will the model
# send as `max_price`?


# %%
@tool
def search(query: str, max_price: int) -> dict:
    """Search."""
    return find_products(query, max_price)


model = chat_model()
question = "Do you have a kettle for under 60 euros?"
limit = ModelCallLimitMiddleware(run_limit=3)

show(create_agent(model, [search], middleware=[limit]).invoke({"messages": [question]}))

# %% [markdown]
# In the recording it sends 60. The code takes that for 60 cents and finds nothing, and the customer
# is told so. No error is raised. To see why, look at what the model was given.
#
# ## The model sees one piece of JSON
#
# `bind_tools` gives you a model that offers these tools with every request. To watch a request
# leave, add an **event hook** to the model's HTTP client: a function that is called with each one.
# (With your own `ChatOpenAI`, as in lesson 07, pass `http_client=httpx.Client()` first.) Print
# only from the request's body, its data, because the headers that go with it hold your key.


# %%
def print_request(request):
    body = json.loads(request.content)
    print(json.dumps({"messages": body["messages"], "tools": body["tools"]}, indent=2))


watched = chat_model()
watched.http_client.event_hooks["request"] = [print_request]

show(watched.bind_tools([search]).invoke(question))

# %% [markdown]
# Look for the word "cents". It is in your code, but the model gets only this. The part under
# `parameters` is the schema, in a standard notation called **JSON Schema**.
#
# You can get a tool's entry without sending anything: `convert_to_openai_tool` returns it as a
# dict, and `show` draws its cards from that.

# %%
convert_to_openai_tool(search)["function"]

# %% [markdown]
# ## A result goes back in a second request
#
# The agent made one **round trip**: bind the tools, get a call, run it, send the result. Here it is
# by hand, with scripted replies. What must the second request hold?

# %%
actor = scripted_model({"name": "search", "args": {"query": "kettle", "max_price": 60}}, "No.")
with_search = actor.bind_tools([search])

reply = with_search.invoke(question)
results = [search.invoke(call) for call in reply.tool_calls]

actor.http_client.event_hooks["request"] = [print_request]
show(with_search.invoke([question, reply, *results]))

# %% [markdown]
# Everything: the question, the call, the result and the tools again. The model remembers nothing
# between requests, so each word of a description is sent, and paid for, every time. Lesson 07
# returns to this trip; here we improve what it carries.
#
# ## A model chooses by name and description
#
# Which matters more, the name or the description? Here are four jobs, each with a name, a
# description and a question that needs it.

# %%
JOBS = [
    ("get_order_status", "Look up the status of an order.", "Has order 1004 been sent yet?"),
    ("get_stock_level", "Look up how many of a product are left.", "Any Glass Teapots left?"),
    ("get_reviews", "Read what buyers say about a product.", "Do people like the Earl Grey?"),
    ("get_shipping_cost", "Look up the cost of delivery to a place.", "What is postage to Porto?"),
]


def stand_in(name: str, description: str):
    @tool(name, description=description)
    def empty(query: str) -> str:
        return ""

    return empty


# %% [markdown]
# Offer all four tools, ask each question, and count the replies that call just the right one. No
# tool is run. Predict the three scores.

# %%
for good_names, good_descriptions in [(False, False), (True, False), (False, True)]:
    offered = [
        stand_in(name if good_names else f"tool_{n}", text if good_descriptions else "Get data.")
        for n, (name, text, _) in enumerate(JOBS, 1)
    ]
    right = 0
    for wanted, (_, _, asked) in zip(offered, JOBS, strict=True):
        calls = model.bind_tools(offered).invoke(asked).tool_calls
        right += [call["name"] for call in calls] == [wanted.name]
    print(f"{good_names=}, {good_descriptions=}: {right} of {len(JOBS)}")

# %% [markdown]
# In the recording, the model gets none right with neither, one with names alone and three with
# descriptions alone. Most misses are replies that call no tool at all.
#
# Four questions are too few to rank the two, and lesson 16 measures this properly. Until then,
# write both well: a verb and a noun for the name, and a plain sentence for the description.
# Providers refuse a name with a space in it, so keep to letters, digits and underscores.
#
# ## An argument's description gives its format
#
# The shop stores a customer's country as a code, and `country: str` does not say so.
# `Annotated[str, "text"]` is still the type `str`, with a note attached. `@tool` puts the note in
# the schema, as that argument's description.


# %%
@tool("count_customers")
def bare(country: str) -> str:
    """Count the shop's customers in a country."""
    return ""


@tool("count_customers")
def described(country: Annotated[str, "Two-letter ISO country code, such as FR"]) -> str:
    """Count the shop's customers in a country."""
    return ""


show([bare, described])

# %%
CODES = {"Germany": "DE", "Ireland": "IE", "Portugal": "PT", "Sweden": "SE"}

for version in [bare, described]:
    right = 0
    for country, code in CODES.items():
        answer = model.bind_tools([version]).invoke(f"How many customers do we have in {country}?")
        sent = [call["args"] for call in answer.tool_calls]
        right += sent == [{"country": code}]
        print(country, "→", sent)
    print(f"{right} of {len(CODES)} usable\n")

# %% [markdown]
# In the recording, one line takes the score from none to all four. The sample is small again, but
# the reason is plain: no model can know a format that is written only in your database.
#
# An example has a price, though. What if the question names no country?

# %%
show(model.bind_tools([described]).invoke("How many customers do we have in my country?"))

# %% [markdown]
# In the recording it copies `FR`, where it should have asked. So give an example where a format
# needs one, and never take an argument as proof that the customer said it.

# %% [markdown] exercise="count_orders" level="core" minutes=3
# Send this tool `"5 March"` or `"sent"`, and it counts 0 without complaint. Give both arguments a
# description in the schema, in your own words, and leave the rest as it is:
#
# - `day` needs an example date in the form that the database uses, which is YYYY-MM-DD;
# - `status` needs all four of its values: `pending`, `shipped`, `delivered` and `cancelled`.

# %% [markdown] tags=["hint"]
# Run `show(count_orders)`. What does it tell a model about each argument?

# %% [markdown] tags=["hint"]
# Replace each `str` with `Annotated[str, "your description"]`. An example date is a real one, in
# digits.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# def count_orders(
#     day: Annotated[str, "The date as YYYY-MM-DD, such as ____"],
#     status: Annotated[str, "One of: ____"],
# ) -> dict:
# ```


# %% tags=["starter"]
@tool
def count_orders(day: str, status: str) -> dict:
    """Count the orders that were placed on one day and now have a given status."""
    sql = "SELECT count(*) FROM orders WHERE placed_on = ? AND status = ?"
    with closing(sqlite3.connect(shop_db())) as db:
        return {"orders": db.execute(sql, [day, status]).fetchone()[0]}


# %% tags=["solution"]
@tool
def count_orders(
    day: Annotated[str, "The date as YYYY-MM-DD, such as 2026-03-31"],
    status: Annotated[str, "One of: pending, shipped, delivered, cancelled"],
) -> dict:
    """Count the orders that were placed on one day and now have a given status."""
    sql = "SELECT count(*) FROM orders WHERE placed_on = ? AND status = ?"
    with closing(sqlite3.connect(shop_db())) as db:
        return {"orders": db.execute(sql, [day, status]).fetchone()[0]}


# %% [markdown] tags=["explanation"]
# The 31 can only be a day, so the example settles the order of day and month. The
# usual wrong turn is to repeat the name, as in "The day", which tells the model nothing new.

# %% [markdown]
# ## `Args:` reaches the schema only if you ask
#
# Many programmers describe arguments in the docstring, under `Args:`. Here one such function is
# made into a tool twice; `tool(brew)` does what `@tool` does. Where does the text about `strength`
# go each time?


# %%
def brew(strength: int) -> str:
    """Say how long to brew black tea.

    Args:
        strength: From 1 (weak) to 3 (strong).
    """
    return f"{strength + 2} minutes"


show([tool(brew), tool(brew, parse_docstring=True)])

# %% [markdown]
# By default it is just more of the tool's description: the model can read it, but the argument's
# own entry is bare. `parse_docstring=True` moves it there. The parser is strict, and needs the
# blank line above `Args:`.

# %%
try:

    @tool(parse_docstring=True)
    def steep(strength: int) -> str:
        """Say how long to brew black tea.
        Args:
            strength: From 1 (weak) to 3 (strong).
        """
        return f"{strength + 2} minutes"

except ValueError as error:
    print(error)

# %% [markdown]
# Wherever it sits, a description is only advice. Nothing enforces "from 1 to 3"; lesson 03 shows
# what does.

# %%
tool(brew, parse_docstring=True).invoke({"strength": 40})

# %% [markdown] exercise="missing_descriptions" level="core" minutes=4
# `parse_docstring` does not notice an argument that you left out of `Args:`, so write a test.
# `missing_descriptions` is a plain function. It takes a tool and returns a list of the names of
# the arguments that have no description in the schema, in the schema's order. For `search`, that is
# `["query", "max_price"]`.

# %% [markdown] tags=["hint"]
# Look at `convert_to_openai_tool(described)`. Where is the argument's description?

# %% [markdown] tags=["hint"]
# The arguments are a dict, under `["function"]["parameters"]["properties"]`. A described one has
# the key `"description"` in its entry.

# %% [markdown] tags=["hint"]
# Fill in the gaps in this body.
#
# ```python
# arguments = convert_to_openai_tool(a_tool)["function"]["parameters"]["properties"]
# return [____ for name, entry in arguments.items() if ____]
# ```


# %% tags=["starter"]
def missing_descriptions(a_tool) -> list[str]: ...


# %% tags=["solution"]
def missing_descriptions(a_tool) -> list[str]:
    arguments = convert_to_openai_tool(a_tool)["function"]["parameters"]["properties"]
    return [name for name, entry in arguments.items() if not entry.get("description")]


# %% [markdown] tags=["explanation"]
# It reads what is sent, so it works however the descriptions were written. The
# usual wrong turn is to search the docstring, which misses `Annotated` and trusts an `Args:` that
# was never parsed.

# %% [markdown]
# ## A signature can fail in silence
#
# This tool has two faults, and neither raises an error. We want two large boxes of 6 cups. Predict
# the result.


# %%
@tool
def pack_cups(boxes, config: str = "small") -> str:
    """Say how many cups fit in some boxes, which are small or large."""
    return f"{boxes * (6 if config == 'large' else 4)} cups in {config} boxes"


print(convert_to_openai_tool(pack_cups)["function"]["parameters"]["properties"])
print(pack_cups.invoke({"boxes": "2", "config": "large"}))

# %% [markdown]
# `boxes` has no type hint, so its schema is `{}`: anything goes. The text `"2"` got through, and
# Python repeated it. With `boxes: int` it would have been converted.
#
# `config` is a **reserved name**: LangChain uses it for its own settings. The model is offered the
# argument, but the value never arrives. Keep clear of `callbacks`, `run_manager`, `runtime`, `args`
# and `kwargs` too. (Lessons 04 and 12 use `run_manager` and `runtime` as LangChain intends.)

# %% [markdown] exercise="hamper_price" level="core" minutes=4
# This tool charges the wrong price for a deluxe hamper. Repair it, so that:
#
# - it takes an integer `quantity` and a string `style`, which is `"classic"` when left out;
# - both arguments have a description in the schema;
# - it returns the right total for either style, and still the error for any other.

# %% [markdown] tags=["hint"]
# Run `show(hamper_price)`, and compare the card with the task. There are four faults.

# %% [markdown] tags=["hint"]
# One argument lacks a type hint, and one has a reserved name. `Args:` needs an option on the
# decorator, and a blank line.

# %% [markdown] tags=["hint"]
# Start like this, and rename `config` in the rest of the docstring and in the body.
#
# ```python
# @tool(parse_docstring=____)
# def hamper_price(quantity: ____, style: str = "classic") -> dict | str:
#     """Work out the total price in euros of some gift hampers.
#
#     Args:
# ```


# %% tags=["starter"]
@tool
def hamper_price(quantity, config: str = "classic") -> dict | str:
    """Work out the total price in euros of some gift hampers.
    Args:
        quantity: How many hampers.
        config: Either classic or deluxe.
    """
    prices = {"classic": 35, "deluxe": 60}
    if config not in prices:
        return "Error: choose classic or deluxe."
    return {"total_eur": quantity * prices[config]}


# %% tags=["solution"]
@tool(parse_docstring=True)
def hamper_price(quantity: int, style: str = "classic") -> dict | str:
    """Work out the total price in euros of some gift hampers.

    Args:
        quantity: How many hampers.
        style: Either classic or deluxe.
    """
    prices = {"classic": 35, "deluxe": 60}
    if style not in prices:
        return "Error: choose classic or deluxe."
    return {"total_eur": quantity * prices[style]}


# %% [markdown] tags=["explanation"]
# The descriptions were already written, so parsing them is the smallest repair.
# The usual wrong turn is to rename the argument in the code but not under `Args:`, which the parser
# refuses.

# %% [markdown]
# ## A description says when to use the tool, and when not to
#
# Write for a new colleague who cannot read the code: what comes back, when to use the tool, and
# what it might be mistaken for. Here is our search again. It now takes euros, as customers do,
# because a conversion that your code makes is one that the model cannot get wrong.


# %%
@tool(parse_docstring=True)
def search_catalogue(name_contains: str, max_price_eur: float) -> dict:
    """Find the three cheapest products that match a name and a budget, with their prices.

    Use it when a customer asks what the shop sells. Do not use it for orders or reviews.

    Args:
        name_contains: One word of the product's name, in the singular, such as mug.
        max_price_eur: The highest price in euros, such as 12.50.
    """
    return find_products(name_contains, round(max_price_eur * 100))


show(create_agent(model, [search_catalogue], middleware=[limit]).invoke({"messages": [question]}))

# %% [markdown]
# The same model, question and SQL, and in the recording the customer is now offered three kettles.

# %% [markdown] exercise="search_reviews" level="stretch" minutes=6
# Turn this query into a tool called `search_reviews`. It takes a string `product`, and an integer
# `max_rating` that is 5 when left out. It returns what `read_reviews` returns.
#
# Describe both arguments in the schema, with both ends of the scale, 1 and 5, in the description of
# `max_rating`. The query needs a product's full name, so the tool's description must point the model
# to `search_catalogue`, by name.

# %% [markdown] tags=["hint"]
# The body is one line. The work is in what the model reads: try `show(search_reviews)`.

# %% [markdown] tags=["hint"]
# Use `parse_docstring=True` with `Args:`, or `Annotated`. A default goes after the whole hint:
# `max_rating: Annotated[int, "..."] = 5`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# @tool
# def search_reviews(
#     product: Annotated[str, "____"],
#     max_rating: Annotated[int, "____, from 1 to 5"] = 5,
# ) -> dict:
#     """Read ____. To find ____, use search_catalogue."""
#     return read_reviews(____, ____)
# ```


# %% tags=["starter"]
def read_reviews(name: str, highest: int) -> dict:
    sql = """SELECT rating, body FROM reviews JOIN products ON products.id = product_id
             WHERE name = ? AND rating <= ? ORDER BY reviews.id DESC LIMIT 3"""
    with closing(sqlite3.connect(shop_db())) as db:
        rows = db.execute(sql, [name, highest]).fetchall()
    return {"reviews": [{"rating": rating, "text": body} for rating, body in rows]}


def search_reviews(): ...


# %% tags=["solution"]
def read_reviews(name: str, highest: int) -> dict:
    sql = """SELECT rating, body FROM reviews JOIN products ON products.id = product_id
             WHERE name = ? AND rating <= ? ORDER BY reviews.id DESC LIMIT 3"""
    with closing(sqlite3.connect(shop_db())) as db:
        rows = db.execute(sql, [name, highest]).fetchall()
    return {"reviews": [{"rating": rating, "text": body} for rating, body in rows]}


@tool(parse_docstring=True)
def search_reviews(product: str, max_rating: int = 5) -> dict:
    """Read up to three reviews of one product.

    Use it when a customer asks what buyers think. To find a product's full name or its price, use
    search_catalogue.

    Args:
        product: The product's full name, such as Stoneware Mug.
        max_rating: The highest rating to include, from 1 (worst) to 5 (best).
    """
    return read_reviews(product, max_rating)


# %% [markdown] tags=["explanation"]
# Naming the other tool gives the model somewhere to go. The usual wrong turn is a
# bare "do not use this for prices". Offer the two tools together, or the pointer leads nowhere.

# %% [markdown]
# ## One tool does one job
#
# A tool with an `action` argument hides its jobs behind one name. Its schema does not say which
# arguments each job needs, either. Here a call forgets the new address. Which of these two
# stand-ins notices?


# %%
@tool
def manage_order(action: str, order_id: int, address: str = "") -> str:
    """Track, cancel or redirect an order."""
    return f"Would {action} order {order_id} to {address!r}"


@tool
def redirect_order(order_id: int, address: str) -> str:
    """Send an order to a different address."""
    return f"Would redirect order {order_id} to {address!r}"


print(manage_order.invoke({"action": "redirect", "order_id": 1004}))
try:
    redirect_order.invoke({"order_id": 1004})
except ValidationError as error:
    print(error.errors()[0]["loc"], error.errors()[0]["msg"])

# %% [markdown]
# With one job, the address can be required. Separate tools also let you offer tracking without
# offering cancellation.

# %% [markdown] exercise="desk_tools" level="core" minutes=6
# Split `front_desk`, so that `desk_tools` is a list of two tools that keep its placeholders. Give
# each a new name and description of its own:
#
# - one takes only a string `sku`, the shop's code for a product, and gives its stock;
# - one takes only an integer `order_id`, and gives the order's status.
#
# Describe each argument in the schema, with an example for `sku`: codes run from `SKU-0001` to
# `SKU-0202`. When nothing is found, still return a sentence that starts with `Error`.

# %% [markdown] tags=["hint"]
# Each branch of the `if` becomes a tool, and `action` disappears.

# %% [markdown] tags=["hint"]
# Copy `front_desk` twice. In each copy keep one query, and change the name, the docstring and the
# argument. Then put both tools in the list.

# %% [markdown] tags=["hint"]
# Fill in the gaps, then do the same for orders.
#
# ```python
# @tool
# def get_stock_level(sku: Annotated[str, "____, such as SKU-0042"]) -> str:
#     """Look up ____."""
#     with closing(sqlite3.connect(shop_db())) as db:
#         row = db.execute(____, [sku]).fetchone()
#     return f"{row[0]} in stock" if row else "Error: ____"
# ```


# %% tags=["starter"]
@tool
def front_desk(action: str, value: str) -> str:
    """Do shop things."""
    if action == "stock":
        sql = "SELECT stock FROM products WHERE sku = ?"
    else:
        sql = "SELECT status FROM orders WHERE id = ?"
    with closing(sqlite3.connect(shop_db())) as db:
        row = db.execute(sql, [value]).fetchone()
    return f"{action}: {row[0]}" if row else "Error: nothing found."


desk_tools = [front_desk]


# %% tags=["solution"]
@tool
def get_stock_level(sku: Annotated[str, "The product's code, such as SKU-0042"]) -> str:
    """Look up how many of one product are in stock."""
    with closing(sqlite3.connect(shop_db())) as db:
        row = db.execute("SELECT stock FROM products WHERE sku = ?", [sku]).fetchone()
    return f"{row[0]} in stock" if row else "Error: no product has that code."


@tool
def get_order_status(order_id: Annotated[int, "The order number that the customer gave"]) -> str:
    """Look up whether an order is pending, shipped, delivered or cancelled."""
    with closing(sqlite3.connect(shop_db())) as db:
        row = db.execute("SELECT status FROM orders WHERE id = ?", [order_id]).fetchone()
    return f"Order {order_id} is {row[0]}." if row else "Error: no order has that number."


desk_tools = [get_stock_level, get_order_status]

# %% [markdown] tags=["explanation"]
# The model no longer has to guess the word `"stock"`, and each argument has its
# own name and type. `order_id` has no example: its type gives the format, and a copied number would
# be somebody else's order. The usual wrong turn is to copy one docstring to both tools.

# %% [markdown]
# ## Key points
#
# - Every request carries each tool's name, description and schema, and none of its code.
#   `convert_to_openai_tool` shows what is sent.
# - Name a tool for its one job. Use the description for what a name cannot say.
# - State each argument's unit or format, with `Annotated` or with `parse_docstring=True`.
# - Give every argument a type hint, and do not call one `config`.
# - A description is advice, and a model may copy its example. It enforces nothing.
