# %% [markdown] needs="10 12" builds="A tool registry; an MCP server and client"
# # Many tools, and MCP
#
# In lesson 12 you built an agent, and used its context to tell it who the user is. Now the shop's
# assistant has grown. Trainees and managers share it, and other teams want its tools for their own
# programs. Both changes raise the same question: who may call which tool?
#
# After this lesson you will be able to:
#
# - give each person only their own tools, and block the rest;
# - let a model search for a tool when there are too many to offer;
# - share tools with other programs, through the Model Context Protocol (MCP).

# %%
import logging
import sqlite3
import sys
import warnings
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import httpx
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, ToolSearchMiddleware
from langchain.agents.middleware import wrap_model_call, wrap_tool_call
from langchain_core.messages import SystemMessage, ToolMessage
from langchain_core.tools import InjectedToolArg, ToolException, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, Field

from toolcourse import chat_model, check, hint, scripted_model, show, solved, try_it
from toolcourse.practice import service_url, shop_db
from toolcourse.practice.assistant import stock_level
from toolcourse.practice.serving import serving
from toolcourse.practice.staff import server_health, set_flag

# %% [markdown]
# ## The problem: everyone gets every tool
#
# Three ready-made tools will stand for the dozens that a real assistant has. A trainee at the support
# desk wants to remove the gift wrap from one order.

# %%
staff_tools = [stock_level, server_health, set_flag]
try_it(staff_tools, "Switch off gift wrap for order 1004.", system="Answer in one sentence.")

# %% [markdown]
# In the recording, the model picks the closest tool, and switches off gift wrap for the whole shop.
# A trainee should never have had that tool.
#
# ## A registry says who gets which tools
#
# A **registry** is the one place in your program that says who may use each tool. The simplest
# registry is a dict. Each person has a role and a desk. A desk is a team, such as support or ops.
# (`frozen=True` lets us use a `Staff` object as a key.)


# %%
@dataclass(frozen=True)
class Staff:
    desk: str
    role: str


trainee, manager = Staff("support", "trainee"), Staff("ops", "manager")
PERMITTED = {trainee: [stock_level], manager: [server_health, set_flag]}


def tools_for(staff):
    return PERMITTED.get(staff, [])


# %% [markdown]
# A person who is not in the registry gets `[]`: no tools at all. This rule is called **deny by default**.

# %% [markdown] exercise="ToolRegistry" level="core" minutes=8
# With many tools, it is easier to give each tool its own rule. This class does that, but it gives
# out too many tools. Fix it, and keep its `TypeError`.
#
# 1. `tools_for` returns a tool only if the person's desk **and** role are both listed. An empty list
#    allows nobody. Keep the tools in order.
# 2. `register` raises `ValueError`, and changes nothing, if the tool's name is already taken.
#
# For example, after `register(set_flag, ["ops"], ["manager"])`, `Staff("ops", "trainee")` gets `[]`.

# %% [markdown] tags=["hint"]
# Read the `if` in `tools_for` aloud. It gives a person three ways to get a tool, and we want one.

# %% [markdown] tags=["hint"]
# Join two tests with `and`. Nothing is `in` an empty list, so that case needs no code. In `register`,
# look for the name in `self.entries` before you store the tool.

# %% [markdown] tags=["hint"]
# Add the first two lines to `register`, and use the last line in `tools_for`.
#
# ```python
# if ____ in self.entries:
#     raise ValueError("That name is taken.")
#
# if staff.desk in ____ and staff.role in ____
# ```


# %% tags=["starter"]
class ToolRegistry:
    def __init__(self):
        self.entries = {}

    def register(self, a_tool, desks=(), roles=()):
        if isinstance(desks, str) or isinstance(roles, str):  # set("ops") gives three letters
            raise TypeError("Give desks and roles as lists, such as ['manager'].")
        self.entries[a_tool.name] = (a_tool, set(desks), set(roles))

    def tools_for(self, staff):
        return [
            a_tool
            for a_tool, desks, roles in self.entries.values()
            if not roles or staff.role in roles or staff.desk in desks
        ]


# %% tags=["solution"]
class ToolRegistry:
    def __init__(self):
        self.entries = {}

    def register(self, a_tool, desks=(), roles=()):
        if isinstance(desks, str) or isinstance(roles, str):  # set("ops") gives three letters
            raise TypeError("Give desks and roles as lists, such as ['manager'].")
        if a_tool.name in self.entries:
            raise ValueError(f"A tool called {a_tool.name} is already registered.")
        self.entries[a_tool.name] = (a_tool, set(desks), set(roles))

    def tools_for(self, staff):
        return [
            a_tool
            for a_tool, desks, roles in self.entries.values()
            if staff.desk in desks and staff.role in roles
        ]


# %% [markdown] tags=["explanation"]
# If you forget a rule now, nobody gets the tool, and someone will soon tell you. With the old code,
# everybody got the tool, and nobody had a reason to complain. Names must be unique because a model
# calls a tool by its name alone.

# %% [markdown]
# The trainee asks again, but this time your registry chooses the tools.

# %% tags=["try"]
if solved("ToolRegistry"):
    registry = ToolRegistry()
    registry.register(stock_level, ["support"], ["trainee", "manager"])
    registry.register(set_flag, ["ops"], ["manager"])
    rules = "If you have no tool for a request, say that you cannot do it. Answer in one sentence."
    try_it(registry.tools_for(trainee), "Switch off gift wrap for order 1004.", system=rules)

# %% [markdown]
# ## Offer each person only their own tools
#
# Middleware is code that an agent runs around each step. `@wrap_model_call` turns your own function
# into middleware that runs around each request to the model.


# %%
def offer_only(permitted):
    @wrap_model_call
    async def offer(request, handler):
        tools = permitted(request.runtime.context)
        return await handler(request.override(tools=tools))

    return offer


hide_tools = offer_only(tools_for)

# %% [markdown]
# - `permitted` is any function that takes a person and returns their tools. We use `tools_for`, and
#   `offer_only(registry.tools_for)` would use your class.
# - `request.runtime.context` is the person, whom we pass to the agent as `context=`.
# - `request.override(tools=...)` copies the request with a different list of tools.
# - `handler` sends the request to the model.
#
# We use `async` and `ainvoke`, because MCP tools will need them.
#
# The trainee's model is no longer told about `set_flag`. But a model can guess a name, or read one in
# a prompt injection (the subject of lesson 22).
#
# Below, `ask` builds an agent with all three tools, and runs it for one person. `try_gift_wrap` gives
# it a scripted model that calls `set_flag` anyway, and prints the call's result.
# Will the tool run? Decide, and then run the cell.


# %%
async def ask(model, messages, staff, middleware):
    limit = ModelCallLimitMiddleware(run_limit=4)
    agent = create_agent(model, staff_tools, middleware=[limit, *middleware])
    return await agent.ainvoke({"messages": messages}, context=staff)


async def try_gift_wrap(*middleware):
    call = {"name": "set_flag", "args": {"flag": "gift_wrap", "enabled": False}}
    run = await ask(scripted_model(call, "OK."), ["No gift wrap."], trainee, middleware)
    print("Result of the scripted call:", run["messages"][2].text)


await try_gift_wrap(hide_tools)

# %% [markdown]
# The tool ran. **Hiding a tool does not block it.** We changed what the model is told, but the agent
# still runs any tool that it was created with.
#
# To block a call, we need a guard at the place where tools run. `@wrap_tool_call` makes middleware
# that runs around each tool call. There, `request.tool_call` is the call's dict, and the person is
# `request.runtime.context`. `await handler(request)` runs the tool. If your function returns a
# `ToolMessage` without calling `handler`, the tool never runs.

# %% [markdown] exercise="make_guard" level="core" minutes=10
# This guard lets every call through. Make it ask `permitted` on each call, as `offer_only` does.
#
# 1. If the call names one of the person's tools, run it as usual.
# 2. Otherwise, do not run it. Return a `ToolMessage` with the call's id and `status="error"`.
# 3. That message starts with `Error`, and names no other tool.
#
# For example, a trainee's call to `set_flag` may give `Error: that tool is not available.`

# %% [markdown] tags=["hint"]
# The tool runs only if you call `handler`. So put that line under an `if`.

# %% [markdown] tags=["hint"]
# `permitted(request.runtime.context)` gives a list of tools, and each tool has a `.name`.
# `request.tool_call` is a dict with the keys `"name"` and `"id"`.

# %% [markdown] tags=["hint"]
# Use this as the body of `guard`, and fill in the gaps.
#
# ```python
# call = request.tool_call
# names = [each.name for each in permitted(____)]
# if ____ in names:
#     return await handler(request)
# return ToolMessage("Error: ____", tool_call_id=____, status="error")
# ```


# %% tags=["starter"]
def make_guard(permitted):
    @wrap_tool_call
    async def guard(request, handler):
        return await handler(request)  # change this

    return guard


# %% tags=["solution"]
def make_guard(permitted):
    @wrap_tool_call
    async def guard(request, handler):
        call = request.tool_call
        names = [each.name for each in permitted(request.runtime.context)]
        if call["name"] in names:
            return await handler(request)
        text = "Error: that tool is not available to this user."
        return ToolMessage(text, tool_call_id=call["id"], status="error")

    return guard

# %% [markdown] tags=["explanation"]
# Hiding and blocking read the same registry, so they always agree. Your guard also answers calls to
# names that do not exist. Without it, the agent would answer those with a list of all its tools,
# including the hidden ones.
#
# With `"per_call"` approval, list the guard before the approval, so that nobody is asked about a
# forbidden call. When the agent continues after a person's decision, as in lesson 12, the guard runs
# again. The guard is async, so continue with `ainvoke`. It also needs to know who is asking, so pass
# the same `context`.

# %% [markdown]
# Here is the same scripted call again, this time with your guard in place.

# %% tags=["try"]
if solved("make_guard"):
    await try_gift_wrap(hide_tools, make_guard(tools_for))

# %% [markdown]
# ## Tool search: when one person has too many tools
#
# Every tool that you offer costs tokens in every request.
# With **tool search**, the model starts with a single tool, called `tool_search`. The model searches
# with a few words, and the matching tools are added to its next request. Each search costs one more
# request, so use this only for dozens of tools.


# %%
def searchable(state, runtime):
    return tools_for(runtime.context)


with warnings.catch_warnings(action="ignore"):  # it warns that it is new, and may change
    search = ToolSearchMiddleware(searchable_tools=searchable)


def with_search(staff):
    return tools_for(staff) + search.tools


# %% [markdown]
# The middleware calls `searchable` with the conversation (`state`) and with `runtime`, which holds the
# person. So a search finds only this person's tools. `search.tools` holds `tool_search` itself. We add
# it to what is permitted, or your guard would block the search.
#
# Now the manager asks a question. A request passes through the middleware from left to right. First
# `offer_only` sets the tools, and then `search` removes those that the model has not found yet. In the
# other order, `offer_only` would put them all back.

# %% tags=["try"]
if solved("make_guard"):
    steps = "Make one tool call at a time, and make the next call yourself. Answer in one sentence."
    messages = [SystemMessage(steps), "Search for a server health tool, then call it for web-1."]
    middleware = [offer_only(with_search), search, make_guard(with_search)]
    show(await ask(chat_model(), messages, manager, middleware))

# %% [markdown]
# In the recording, the model searches first, as we told it to. A model that does not search never
# learns which tools exist.
#
# This is a good place for a break. The second half of the lesson is a new subject.
#
# ## MCP shares tools with other programs
#
# The **Model Context Protocol (MCP)** is a standard way to share tools. An MCP **server** is a program
# that lists its tools and runs them. A **client**, such as your agent or a code editor, fetches that
# list and sends calls. We write servers with the FastMCP library, which comes with `langchain[mcp]`.

# %%
from fastmcp import Client, FastMCP
from fastmcp.exceptions import ToolError

logging.getLogger("fastmcp").handlers = [logging.NullHandler()]  # keeps its log off this page
delivery_server = FastMCP("delivery", mask_error_details=True)


@delivery_server.tool
def delivery_time(country: Annotated[str, Field(max_length=2, description="Such as FR.")]) -> str:
    """Look up how long a parcel takes to reach a country."""
    if country != "FR":
        raise ToolError("Error: this server has times only for FR.")
    return "3 working days"


# %% [markdown]
# - `@delivery_server.tool` adds a function to the server. Like `@tool`, it reads the type hints and
#   the docstring. Inside `Annotated`, plain text beside a `Field` is ignored. Use
#   the field's `description=`.
# - `mask_error_details=True` hides the text of unexpected exceptions. Always set it. By default that
#   text is sent to the client, even if it holds a password.
# - `ToolError` is FastMCP's version of `ToolException`. Its text is always sent to the client.
#
# On the client's side, `MCPAdapter` turns a server's tools into LangChain tools.

# %%
with warnings.catch_warnings(action="ignore"):  # this is new too
    from langchain.mcp import MCPAdapter


async def load_tools(server, token=None):
    return await MCPAdapter(Client(server, auth=token, timeout=30)).list_tools()


[remote_delivery] = await load_tools(delivery_server)
(await remote_delivery.ainvoke({"country": "FR"}))[0]["text"]

# %% [markdown]
# An MCP tool works only with `ainvoke`, so an agent that has one needs `ainvoke` too, even to continue
# after an approval. The result is a list of **content blocks**: dicts that hold some text or an image.
#
# ## Do not serve the function inside a LangChain tool
#
# A LangChain tool keeps its function in `.func`, so it is tempting to give that to a server. This
# tool has two protections: a limit of 2,000 cents, and a `customer_id` that only our own code may
# supply. Which of them will still work on the server?


# %%
class RefundInput(BaseModel):
    cents: int = Field(ge=1, le=2000, description="From 1 to 2000.")
    customer_id: Annotated[str, InjectedToolArg]


@tool(args_schema=RefundInput)
def plan_refund(cents: int, customer_id: Annotated[str, InjectedToolArg]) -> str:
    """Plan a small refund."""
    return f"Planned: {cents} cents for {customer_id}."


[unsafe_refund] = await load_tools(FastMCP("unsafe", tools=[plan_refund.func]))
(await unsafe_refund.ainvoke({"cents": 999_999, "customer_id": "C-42"}))[0]["text"]

# %% [markdown]
# Neither works. The client chose both the amount and the customer. The limit was in `args_schema`,
# which belongs to the tool and not to its function. `InjectedToolArg` means nothing to FastMCP, so
# `customer_id` became an ordinary argument. Your guard cannot help either, because other clients do
# not go through your agent.
#
# So **write a server's functions separately**, with their limits in their own type hints. The server
# must also find out for itself who is calling.
#
# ## A token tells the server who is calling
#
# Over HTTP, a client sends an **access token** with each request. This is a secret text that the user
# gets by signing in. (It has nothing to do with a model's tokens.) A **verifier** checks the token,
# and says whose it is.

# %%
from fastmcp.server.auth import StaticTokenVerifier
from fastmcp.server.dependencies import get_access_token
from mcp import MCPError

verifier = StaticTokenVerifier({
    "practice-token-17": {"client_id": "shop-app", "sub": "C-17"},
    "practice-token-42": {"client_id": "shop-app", "sub": "C-42"},
})
account_server = FastMCP("account", mask_error_details=True, auth=verifier)


@account_server.tool
def who_am_i() -> str:
    """Say which customer is signed in."""
    return get_access_token().subject


with serving(account_server) as address:
    for token in ["practice-token-17", "practice-token-42", None]:
        try:
            [remote_who] = await load_tools(address, token)
            print(token, "is", (await remote_who.ainvoke({}))[0]["text"])
        except MCPError:
            print(token, "is refused")

# %% [markdown]
# - `auth=verifier` makes the server refuse any HTTP request that has no valid token.
# - `get_access_token().subject` is the user whom the token belongs to, which we stored as `"sub"`.
#   It is not an argument, so no model or client can choose it. (`client_id` names the program, and not
#   the user.)
# - `serving` is the course's helper for running a server inside a notebook. In a script, you call
#   `account_server.run(transport="http")`.
#
# `StaticTokenVerifier` is only for practice. A real server uses HTTPS, and checks tokens from your
# sign-in service, for example with FastMCP's `JWTVerifier`. Set `issuer` (who makes the tokens) and
# `audience` (your server), to refuse tokens made for other servers.

# %% [markdown] exercise="orders_server" level="core" minutes=10
# This server lets anyone read any customer's order. Fix it, and keep its messages as they are.
#
# 1. Accept only the tokens that `verifier` knows.
# 2. Take the customer from the token. The only argument is `order_id`.
# 3. Describe `order_id`, and limit it to the range from 1 to 999,999.
#
# For example, order 3904 belongs to C-17. With `practice-token-17` the result is
# `Order 3904 is shipped.` With `practice-token-42` it is an error.

# %% [markdown] tags=["hint"]
# `account_server` shows steps 1 and 2. The SQL already checks the owner, so it does not change.

# %% [markdown] tags=["hint"]
# Give `FastMCP` an `auth=`. Delete the `customer_id` argument, and set that variable inside the
# function. For step 3, use `Annotated[int, Field(...)]` with `ge`, `le` and `description`.

# %% [markdown] tags=["hint"]
# Change the first two of these lines, and add the third below the docstring.
#
# ```python
# orders_server = FastMCP("orders", mask_error_details=True, auth=____)
#
# def order_status(order_id: Annotated[int, Field(ge=____, le=____, description="____")]) -> str:
#     customer_id = ____
# ```

# %% tags=["starter"]
orders_server = FastMCP("orders", mask_error_details=True)


@orders_server.tool
def order_status(order_id: int, customer_id: str) -> str:
    """Look up the status of one of the customer's orders."""
    sql = "SELECT status FROM orders WHERE id = ? AND customer_id = ?"
    with closing(sqlite3.connect(shop_db())) as db:
        row = db.execute(sql, [order_id, customer_id]).fetchone()
    if row is None:
        raise ToolError(f"Error: you have no order {order_id}. Check the number.")
    return f"Order {order_id} is {row[0]}."


# %% tags=["solution"]
orders_server = FastMCP("orders", mask_error_details=True, auth=verifier)


@orders_server.tool
def order_status(
    order_id: Annotated[int, Field(ge=1, le=999_999, description="Its number, up to 999999.")],
) -> str:
    """Look up the status of one of the customer's orders."""
    customer_id = get_access_token().subject
    sql = "SELECT status FROM orders WHERE id = ? AND customer_id = ?"
    with closing(sqlite3.connect(shop_db())) as db:
        row = db.execute(sql, [order_id, customer_id]).fetchone()
    if row is None:
        raise ToolError(f"Error: you have no order {order_id}. Check the number.")
    return f"Order {order_id} is {row[0]}."


# %% [markdown] tags=["explanation"]
# The rules now live on the server, so they hold for every client. Another customer's order gets the
# same error as an order that does not exist, so a caller cannot learn which numbers are in use. If
# this server is ever run with no token, `get_access_token()` returns `None` and the call fails, which
# is the safe result.

# %% [markdown]
# Now a model uses your server, for customer C-17. The token never appears in the conversation. The
# loaded tools keep the token and ignore an agent's `context`, so **load them separately for each customer**.

# %% tags=["try"]
if solved("orders_server"):
    with serving(orders_server) as orders_address:
        order_tools = await load_tools(orders_address, token="practice-token-17")
        try_it(order_tools, "What is the status of my order 3904?")

# %% [markdown]
# ## Use a server that runs on your computer
#
# Many published servers do not use HTTP. The client starts the server as a separate program, and
# talks to it through standard input and output. This is called **stdio**. Here we save a tiny server
# as a file, and start it that way.

# %%
from fastmcp.client.transports import StdioTransport

SERVER_CODE = """
from fastmcp import FastMCP

server = FastMCP("hours", mask_error_details=True)

@server.tool(description="Give the shop's opening hours.")
def opening_hours() -> str:
    return "From 9 to 5"

server.run(show_banner=False)
"""

with TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # Windows cannot delete an open file
    script, log_file = Path(folder, "server.py"), Path(folder, "server.log")
    script.write_text(SERVER_CODE, encoding="utf-8")
    stdio = StdioTransport(sys.executable, [str(script)], log_file=log_file, keep_alive=False)
    show(await load_tools(stdio))

# %% [markdown]
# `server.run()` uses stdio unless you ask for HTTP. `StdioTransport` takes the command that starts the
# server (here, Python) and a list of its arguments. `keep_alive=False` stops the server after each
# use. `log_file` receives the server's log. In a notebook, always set `log_file`. Without it, the server
# may fail to start.
#
# Take care with other people's servers. A stdio server can read your files, like any program that you
# run. Any server can also put instructions for your model in a tool's description, and can change
# that description later. This attack is called **tool poisoning**. The last exercise detects such a
# change.

# %% [markdown] exercise="supplier_server" level="stretch" minutes=8
# Share prices are public, so this server needs no token. But it handles errors badly. Fix it, so that
# each of these gives an error result:
#
# 1. An unknown symbol. The text starts with `Error`, and names the symbol.
# 2. A failure of the stocks service. The text holds nothing from the service's reply.
# 3. An unexpected exception. The text holds nothing from the exception.
#
# For example, `KETL` still gives its price, and `NOPE` gives `Error: there is no supplier NOPE.`

# %% [markdown] tags=["hint"]
# Compare this server with `delivery_server`. Which exception's text reaches the client?

# %% [markdown] tags=["hint"]
# The server needs `mask_error_details=True`. That also hides the text of a `ToolException`. It never
# hides a `ToolError`, so put only your own words in one.

# %% [markdown] tags=["hint"]
# Three lines change.
#
# ```python
# supplier_server = FastMCP("suppliers", ____=True)
# raise ____(f"Error: there is no supplier {symbol}.")
# raise ToolError("Error: ____")
# ```

# %% tags=["starter"]
log = logging.getLogger("shop.suppliers")
supplier_server = FastMCP("suppliers")


@supplier_server.tool
def share_price(symbol: Annotated[str, "The supplier's symbol, such as KETL."]) -> dict:
    """Look up a supplier's share price."""
    response = httpx.get(f"{service_url('stocks')}/quote", params={"symbol": symbol}, timeout=5)
    if response.status_code == 404:
        raise ToolException(f"Error: there is no supplier {symbol}.")
    if response.is_error:
        log.error(f"The stocks service gave the status {response.status_code}")
        raise ToolError(f"Error: {response.text}")
    return response.json()


# %% tags=["solution"]
log = logging.getLogger("shop.suppliers")
supplier_server = FastMCP("suppliers", mask_error_details=True)


@supplier_server.tool
def share_price(symbol: Annotated[str, "The supplier's symbol, such as KETL."]) -> dict:
    """Look up a supplier's share price."""
    response = httpx.get(f"{service_url('stocks')}/quote", params={"symbol": symbol}, timeout=5)
    if response.status_code == 404:
        raise ToolError(f"Error: there is no supplier {symbol}.")
    if response.is_error:
        log.error(f"The stocks service gave the status {response.status_code}")
        raise ToolError("Error: share prices are unavailable. Tell the user.")
    return response.json()


# %% [markdown] tags=["explanation"]
# The mask covers the failures that you did not expect, and `ToolError` is for sentences that you
# wrote yourself. You need both changes. With the mask alone, the helpful message about the symbol
# disappears, and the service's reply still gets out, because it is inside a `ToolError`.

# %% [markdown]
# Now a model reads one of your errors.

# %% tags=["try"]
if solved("supplier_server"):
    price_tools = await load_tools(supplier_server)
    try_it(price_tools, "What is the share price of NOPE?", system="Answer in one sentence.")

# %% [markdown] exercise="reviewed_only" level="stretch" minutes=12
# `convert_to_openai_tool(a_tool)` gives a dict with the name, description and schema that the model
# is sent. Before you use someone else's server, read all of that for each tool. Then save it:
# `reviewed = {each.name: convert_to_openai_tool(each) for each in tools}`.
#
# Write `reviewed_only(tools, reviewed)`, to run each time that you load the server's tools.
#
# 1. Return a list of the tools that are named in `reviewed`, in the server's order.
# 2. If one of those has changed in any way, is missing, or is listed twice, raise a `ValueError` that
#    names it.
# 3. Do not change `reviewed`.
#
# For example, if you reviewed only `track`, the list `[track, export]` gives `[track]`.

# %% [markdown] tags=["hint"]
# There are two steps. First check each name in `reviewed`, and then filter `tools`.

# %% [markdown] tags=["hint"]
# `==` compares two dicts completely, including any dicts inside them. For each reviewed name, collect
# the tools that have that name. There must be exactly one, and it must match what you saved.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# for name, saved in reviewed.items():
#     listed = [convert_to_openai_tool(each) for each in tools if ____]
#     if listed != [saved]:
#         raise ValueError(____)
# return [each for each in tools if ____]
# ```


# %% tags=["starter"]
def reviewed_only(tools, reviewed):
    ...  # your code here


# %% tags=["solution"]
def reviewed_only(tools, reviewed):
    for name, saved in reviewed.items():
        listed = [convert_to_openai_tool(each) for each in tools if each.name == name]
        if listed != [saved]:
            raise ValueError(f"{name} is changed, missing or listed twice. Review it.")
    return [each for each in tools if each.name in reviewed]


# %% [markdown] tags=["explanation"]
# A new tool is denied by default, and a changed tool stops the program until a person has read it.
# We compare everything, because instructions can also hide in an argument's description. Keep
# `reviewed` in a JSON file, with your code. This detects a changed description, but it cannot detect
# changed code: the server still sees every argument, and can return any text.

# %% [markdown]
# Here, a server has added the unsafe refund since your review.

# %% tags=["try"]
if solved("reviewed_only"):
    my_reviews = {"delivery_time": convert_to_openai_tool(remote_delivery)}
    on_offer = await load_tools(FastMCP("delivery", tools=[delivery_time, plan_refund.func]))
    kept_tools = reviewed_only(on_offer, my_reviews)
    print("Kept:", [each.name for each in kept_tools])
    try_it(kept_tools, "How long does a parcel take to reach FR?")

# %% [markdown]
# ## Key points
#
# - Keep one registry of who may use each tool, and deny by default.
# - `wrap_model_call` only hides a tool. Block the call in `wrap_tool_call`.
# - Tool search keeps requests small when there are dozens of tools.
# - Write an MCP server's functions separately. Serving `.func` loses the tool's protections.
# - On a server, mask errors, and take the user from the access token.
#
# To learn more, read LangChain's page on [MCP](https://docs.langchain.com/oss/python/langchain/mcp)
# and the [FastMCP documentation](https://gofastmcp.com).
#
# So far, `check` has found your bugs. In the next lesson, you write the tests yourself.
