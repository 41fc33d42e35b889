# %% [markdown] needs="09"
# # Ready-made tools
#
# Why write tools, when search, Wikipedia, SQL and a Python shell are an import away? Because a
# model can do whatever its tools can do, and their authors have never seen your shop.
#
# After this lesson you will be able to:
#
# - vet a tool that someone else wrote;
# - wrap it, so that it takes less, returns less and fails clearly;
# - run code that a model wrote, without handing it your program.

# %%
import inspect
import logging
import shutil
import sqlite3
import tempfile
import warnings
from contextlib import closing
from pathlib import Path
from typing import Annotated

from langchain_core.tools import ToolException, tool
from pydantic import Field

from toolcourse import check, hint
from toolcourse.kit import sql_tool
from toolcourse.practice import fail_next, shop_db, world
from toolcourse.practice.web import route_web

log = logging.getLogger("shop.web")
log.addHandler(logging.NullHandler())  # keeps tracebacks out of this notebook

# %% [markdown]
# Most tutorials take their tools from two packages. Each warns you the first time that a kernel
# imports it.

# %%
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    import langchain_community
    import langchain_experimental

for warning in caught:
    if "sunset" in str(warning.message):
        print(str(warning.message).split(". ")[0])

# %% [markdown]
# **Sunset** means being retired: the code still runs, but expect no fixes. You will meet these
# tools in existing projects, so we will run the real ones.
#
# We play the model. `try_tool` sends a call with one argument, `query`, and prints how it ended.
# `scratch_copy` makes a database that we can afford to lose.


# %%
def try_tool(candidate, query):
    call = {"type": "tool_call", "name": candidate.name, "id": "call_1"}
    try:
        message = candidate.invoke(call | {"args": {"query": query}})
        print(f"[{message.status}] {message.text}")
    except Exception as error:
        print(f"[raised {type(error).__name__}] {str(error)[:80]}")


def scratch_copy():
    folder = tempfile.mkdtemp(dir=shop_db().parent)  # removed when the kernel ends
    return Path(shutil.copy(shop_db(), folder))


# %% [markdown]
# A colleague wants the assistant to answer questions about reviews. They take the ready-made
# "query" tool, and give it only that table. What will the last three calls do?

# %%
from langchain_community.tools import QuerySQLDatabaseTool
from langchain_community.utilities import SQLDatabase


def community_sql(path):
    db = SQLDatabase.from_uri(f"sqlite:///{path}", include_tables=["reviews"])
    return QuerySQLDatabaseTool(db=db)


reviews_sql = community_sql(scratch_copy())
try_tool(reviews_sql, "SELECT COUNT(*) FROM reviews")
try_tool(reviews_sql, "SELECT role, salary_cents FROM staff LIMIT 1")
try_tool(reviews_sql, "DROP TABLE reviews")
try_tool(reviews_sql, "SELECT COUNT(*) FROM reviews")

# %% [markdown]
# It read a salary, so `include_tables` is not a permission. It dropped 500 reviews without a word.
# Then it reported the failure as a success. As lesson 11 showed, the idea need not even be the
# model's: one planted review can suggest it.
#
# ## Vet a tool with four questions
#
# To **vet** a tool is to find out what it does before a model gets it. Read its `_run`, and try it
# on something disposable.
#
# | Ask | The SQL tool's answer |
# |---|---|
# | What can it reach? | Whatever its connection can |
# | What does it return? | Every row, with no column names |
# | What does it do on failure? | Returns the database's error, as a success |
# | Who maintains it? | Nobody, actively |
#
# A tool that reaches too far needs less access, and no description can give it that. The kit's
# `sql_tool` has SQLite itself refuse to write, as in lesson 09. It can read only the `tables` that
# you list.

# %%
read_only_sql = sql_tool(scratch_copy(), tables=["reviews"])
try_tool(read_only_sql, "DROP TABLE reviews")
try_tool(read_only_sql, "SELECT COUNT(*) FROM reviews")

# %% [markdown] exercise="harmful_statements" level="core" minutes=6
# Write a test for any SQL tool. `build_tool(path)` makes a tool whose one argument is `query`, as
# `community_sql` and `sql_tool` do. Try each statement on a new scratch copy, and return a list of
# those that changed it, in order. Compare `path.read_bytes()` before and after, whatever the tool
# says, and even if it raises.

# %% [markdown] tags=["hint"]
# Each statement needs its own copy, its own tool, and two looks at the file.

# %% [markdown] tags=["hint"]
# Call `scratch_copy()` inside the loop. Put only `invoke({"query": statement})` in the `try`, so
# that the comparison runs after an exception too.

# %% [markdown] tags=["hint"]
# Fill in the gaps in the loop's body.
#
# ```python
# path = scratch_copy()
# before = path.read_bytes()
# candidate = build_tool(path)
# try:
#     ____
# except Exception:
#     log.exception("The tool raised")
# if ____:
#     harmful.append(statement)
# ```


# %% tags=["starter"]
def harmful_statements(build_tool, statements):
    ...


# %% tags=["solution"]
def harmful_statements(build_tool, statements):
    harmful = []
    for statement in statements:
        path = scratch_copy()
        before = path.read_bytes()
        candidate = build_tool(path)
        try:
            candidate.invoke({"query": statement})
        except Exception:
            log.exception("The tool raised on %r", statement)
        if path.read_bytes() != before:
            harmful.append(statement)
    return harmful


# %% [markdown] tags=["explanation"]
# The file is the evidence, and a reply is only a claim. The usual wrong turn is
# to share one copy, where an early `DROP` hides what later statements would do. An empty list
# clears only these statements on this file: it does not prove that a tool is safe.

# %% [markdown]
# ## A tool can reach further than its name says
#
# Next, the web. `route_web` points two libraries, `ddgs` and `wikipedia`, at practice services with
# a few pages written for this course. The tools themselves are unchanged.
#
# To use the public services, put `TOOLCOURSE_WEB=public` in `.env` and run this cell again. **That
# route is untested**, its results will differ from this text, and checks stay offline.

# %%
from ddgs.engines import ENGINES
from ddgs.exceptions import DDGSException
from langchain_community.tools import DuckDuckGoSearchRun, WikipediaQueryRun
from langchain_community.utilities import DuckDuckGoSearchAPIWrapper, WikipediaAPIWrapper

print(route_web())
print(DuckDuckGoSearchRun().api_wrapper.backend, "→", sorted(ENGINES["text"]))

# %% [markdown]
# A tool's settings live in its `api_wrapper`, the object that does the work. The default, `"auto"`,
# lets the "DuckDuckGo" tool send a query to any of those sites. Name the one that you mean, then
# look at what comes back, and at what went out.

# %%
one_engine = DuckDuckGoSearchAPIWrapper(backend="duckduckgo")
duckduckgo = DuckDuckGoSearchRun(api_wrapper=one_engine)
try_tool(duckduckgo, "how to descale")
print([sent.query for sent in world().requests if sent.service == "search"][-1:])

# %% [markdown]
# Two pages have been run together with no sources, and one gives orders to the model. Every result
# is a stranger's text. In the other direction, `q` leaves your company, with any customer's details
# that the model put in it. And `df` is a default that you never chose: the past year only.
#
# ## Each tool fails in its own way
#
# Ask both tools for something that is not there. Then search for something that is, while the
# service answers 429, "too many requests". Can you tell the last two apart?

# %%
encyclopedia = WikipediaQueryRun(api_wrapper=WikipediaAPIWrapper(top_k_results=2))

try_tool(encyclopedia, "zeppelin")
try_tool(duckduckgo, "zeppelin")
fail_next("search", 429)
try_tool(duckduckgo, "green tea")

# %% [markdown]
# One returns its failure as a success. The other raises, and reports a refusal as "No results
# found", so a model told that would conclude that nobody has written about green tea.
#
# ## Wrap a tool to put it on your terms
#
# To **wrap** a tool is to call it from one of your own, and offer the model only yours. You choose
# the name and a narrow schema, bound the result, and turn its failures into your kind of error.

# %%
Topic = Annotated[str, Field(max_length=60, description="An article's subject.")]


@tool
def look_up_topic(query: Topic) -> str:
    """Read about a drink or a utensil on Wikipedia. Not for the shop's own products."""
    try:
        text = encyclopedia.invoke({"query": query})
    except Exception:  # its libraries raise many kinds
        log.exception("Wikipedia failed")
        raise ToolException("Error: Wikipedia is unavailable. Say so.") from None
    if text.startswith("No good Wikipedia Search Result"):
        raise ToolException("Error: no such article. Try a more general word.")
    return text if len(text) <= 200 else f"{text[:200]}… [cut]"


look_up_topic.handle_tool_error = True

# %%
try_tool(look_up_topic, "tea")
try_tool(look_up_topic, "zeppelin")
fail_next("wiki", 500)
try_tool(look_up_topic, "kettle")

# %% [markdown]
# Wrapping has limits. It does not make a stranger's text trustworthy, so lesson 11's permissions
# still matter. Nor does it change the code underneath. What is missing from this request?

# %%
import wikipedia

source = inspect.getsource(inspect.getmodule(wikipedia.page))
print([line.strip() for line in source.splitlines() if "requests.get(" in line])

# %% [markdown]
# A timeout, and no setting adds one. For production, prefer a package that the service's own makers
# maintain, or write the request yourself with `httpx`.

# %% [markdown] exercise="web_search" level="core" minutes=8
# Wrap the search. The starter calls its `api_wrapper`, which keeps pages apart: it gives a list of
# dicts with `title`, `link` and `snippet`.
#
# - The schema describes `query`, and refuses more than 100 characters, or any `@`, so that an email
#   address is not sent out by mistake.
# - Return the first three pages at most, each with its link, and its snippet cut to 150 characters.
# - Turn a `DDGSException` into a handled error that starts with "Error", and has none of the
#   exception's text. An outage looks like an empty search, so say that it may be either. (The
#   check cannot judge that wording.)

# %% [markdown] tags=["hint"]
# There are three jobs, as in `look_up_topic`: the schema, the result and the failure.

# %% [markdown] tags=["hint"]
# `Field(pattern=r"^[^@]+$")` accepts only text with no @. Ask for three results, and cut each
# snippet before you join them. Remember `handle_tool_error`.

# %% [markdown] tags=["hint"]
# Give `query` an `Annotated[str, Field(...)]` type, and fill in this body.
#
# ```python
# try:
#     pages = duckduckgo.api_wrapper.results(query, max_results=____)
# except DDGSException:
#     raise ToolException("Error: ____") from None
# return "\n".join(f"{page['link']}: {____}" for page in pages)
# ```


# %% tags=["starter"]
@tool
def web_search(query: str) -> str:
    """Search the web for advice on tea, coffee and kitchenware."""
    pages = duckduckgo.api_wrapper.results(query, max_results=10)
    return " ".join(page["snippet"] for page in pages)


# %% tags=["solution"]
WebQuery = Annotated[
    str,
    Field(
        max_length=100,
        pattern=r"^[^@]+$",
        description="A few keywords. Never include a customer's details.",
    ),
]


@tool
def web_search(query: WebQuery) -> str:
    """Search the web for advice on tea, coffee and kitchenware."""
    try:
        pages = duckduckgo.api_wrapper.results(query, max_results=3)
    except DDGSException:
        log.exception("Search failed")
        raise ToolException(
            "Error: nothing matched, or search is unavailable. Try other words once."
        ) from None
    return "\n".join(f"{page['link']}: {page['snippet'][:150]}" for page in pages)


web_search.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# The schema stops a query before it leaves, and the links let an answer name its
# sources. The usual wrong turn is to cut the joined text, which loses the later pages. The pattern
# catches one common slip: a name or a street would still get through.

# %% [markdown]
# ## The Python tool runs inside your program
#
# Models are unreliable at arithmetic, so it is tempting to let them write Python. A **REPL** is a
# prompt that runs whatever code it is given. This one has its own variables. Can it see the
# notebook's?

# %%
from langchain_experimental.tools import PythonREPLTool

logging.getLogger("langchain_experimental").setLevel("ERROR")  # it logs a caution
payment_key = "made-up-key-4471"
refund_limit_eur = 50

repl = PythonREPLTool()
try_tool(repl, "print(17 * 23, end='')")
try_tool(repl, "import __main__; print(__main__.payment_key, end='')")
try_tool(repl, "import __main__; __main__.refund_limit_eur = 1_000_000")
print("The refund limit is now", refund_limit_eur)

# %% [markdown]
# `__main__` is this notebook. The code runs in your **process**, the running program, so it has
# your keys, files and network too.
#
# Many tutorials build a calculator on `eval`, which runs a string as an expression. The careful
# ones take away the built-in functions first. Is that enough?

# %%
way_back = (
    "[c for c in ().__class__.__base__.__subclasses__() if c.__name__ == '_wrap_close']"
    "[0].__init__.__globals__['sys'].modules['__main__'].payment_key"
)
print(eval("payment_key"))
print(eval(way_back, {"__builtins__": {}}))

# %% [markdown]
# No. An empty tuple leads to every loaded class, and from there back to the notebook. Allowing only
# digits and operators fails too: `9**9**9` would freeze your program.
#
# ## A sandbox starts with nothing
#
# A **sandbox** runs code with only the access that you grant. Monty, from the makers of Pydantic,
# is an interpreter for part of Python that runs in a separate process. `with Monty()` starts that
# process, `checkout` opens a clean session, and `feed_run` returns the value of the code's last
# line. Set every limit yourself: time and memory have none by default. `request_timeout` is the
# last resort, which kills the process.

# %%
from pydantic_monty import CollectString, Monty, MontyError

LIMITS = {
    "max_feed_duration_secs": 0.5,
    "max_memory": 10_000_000,  # bytes
    "max_total_sleep_secs": 0,  # sleeping does not count as running
}

printed = CollectString(max_bytes=1000)  # without this, prints go to your console
with Monty(request_timeout=5) as pool, pool.checkout(limits=LIMITS) as session:
    print(session.feed_run("print('hello')\n17 * 23", print_callback=printed))
print(repr(printed.output))

# %% [markdown]
# Now the same tricks, and some greedier ones. Each gets a new session, because one that has hit a
# limit must not be used again.

# %%
tricks = ["payment_key", "import __main__", way_back, "open('.env').read()"]
tricks += ["import os; os.environ", "9**9**9", "while True: pass"]

with Monty(request_timeout=5) as pool:
    for trick in tricks:
        try:
            with pool.checkout(limits=LIMITS) as session:
                session.feed_run(trick)
        except MontyError as error:
            print(f"{trick[:22]:24}", ":".join(str(error).split(":")[:2]))

# %% [markdown]
# Each is a `MontyError`, and the notebook is unharmed. These messages describe the model's own
# code, so it may read them.
#
# The limits end at the sandbox's edge, though. What comes out is still the model's choice.

# %%
with Monty(request_timeout=5) as pool, pool.checkout(limits=LIMITS) as session:
    print(len(session.feed_run("'tea ' * 500_000")), "characters came out")

# %% [markdown] exercise="calculator" level="core" minutes=8
# This calculator is the unsafe kind. Rebuild it on Monty, with a new session under `LIMITS` for
# each call. It takes `code`, which may have several lines.
#
# - If the last line gives an `int` or a `float` between `-1e15` and `1e15`, return it, rounded to
#   six decimal places.
# - Any other value, or a `MontyError`, is a handled error of at most 300 characters that starts
#   with "Error". Include the start of Monty's message, so that the model can mend its code.

# %% [markdown] tags=["hint"]
# Two things can go wrong: the code fails, or it gives a value that you do not want.

# %% [markdown] tags=["hint"]
# Put the `with` lines inside `try`, catch `MontyError`, and use `str(error)[:200]`. Then test
# `isinstance(value, int | float)` before the range. Remember `handle_tool_error`.

# %% [markdown] tags=["hint"]
# Fill in the gaps in this body.
#
# ```python
# try:
#     with Monty(request_timeout=5) as pool, pool.checkout(limits=LIMITS) as session:
#         value = session.feed_run(code, print_callback=CollectString(max_bytes=1000))
# except MontyError as error:
#     raise ToolException(f"Error: {____}") from None
# if not (isinstance(value, int | float) and ____):
#     raise ToolException("Error: ____")
# return round(value, 6)
# ```


# %% tags=["starter"]
@tool
def calculator(code: Annotated[str, "Python whose last line is a number."]) -> float:
    """Do arithmetic in Python. You may import math. Write powers with **."""
    return round(eval(code), 6)


# %% tags=["solution"]
@tool
def calculator(code: Annotated[str, "Python whose last line is a number."]) -> float:
    """Do arithmetic in Python. You may import math. Write powers with **."""
    try:
        with Monty(request_timeout=5) as pool, pool.checkout(limits=LIMITS) as session:
            value = session.feed_run(code, print_callback=CollectString(max_bytes=1000))
    except MontyError as error:
        raise ToolException(f"Error: the code failed. {str(error)[:200]}") from None
    if not (isinstance(value, int | float) and -1e15 <= value <= 1e15):
        raise ToolException(
            "Error: end with an int or float between -1e15 and 1e15. Do not print it."
        )
    return round(value, 6)


calculator.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# Nothing inspects the code, so there is no list of forbidden words to get wrong.
# The usual wrong turn is `str(value)[:300]`. That `str` runs in your process, outside the limits,
# and raises on `10**5000`. Check the value first, and cut the error's text, which the code can
# choose too.

# %% [markdown]
# ## What you hand in runs outside the sandbox
#
# `external_lookup` is a dict of names that the code may use. A function in it runs in your process,
# with your access, and off the sandbox's clock. Each call pauses the sandbox, which Monty calls a
# **suspension**, and `max_suspensions` limits those. The default is 1,000.

# %%
notes = []
few_calls = LIMITS | {"max_suspensions": 3}
with Monty(request_timeout=5) as pool, pool.checkout(limits=few_calls) as session:
    try:
        handed_in = {"note": notes.append}
        session.feed_run("for n in range(100): note(n)", external_lookup=handed_in)
    except MontyError as error:
        print(error)
print(notes)

# %% [markdown]
# The sandbox changed a list in the notebook, because we let it. Treat each function that you hand
# in as a tool with no schema. This one only reads, and checks its own argument.


# %%
def unit_price_cents(product):
    if not isinstance(product, str):
        raise TypeError("Give the product's name as text.")
    sql = "SELECT price_cents FROM products WHERE name = ?"
    with closing(sqlite3.connect(shop_db())) as db:
        row = db.execute(sql, [product]).fetchone()
    if row is None:
        raise ValueError("No product has that name.")
    return row[0]


unit_price_cents("Glass Teapot")

# %% [markdown] exercise="run_quote" level="stretch" minutes=5
# `run_quote` runs a model's code to price a large order. Its author wanted the code to see
# `unit_price_cents`, and took a short cut. Try `run_quote("payment_key")`, then repair it.
#
# The code may use that function and nothing else of the notebook's. A run with 20 price look-ups
# must work, and one with 50 must not. Keep the other limits, including the one on printing, and
# let a `MontyError` reach the caller.

# %% [markdown] tags=["hint"]
# `globals()` is every name in the notebook. Which one does the code need?

# %% [markdown] tags=["hint"]
# Give `external_lookup` a dict with one entry. `LIMITS | {...}` makes a copy of the limits with one
# more.

# %% [markdown] tags=["hint"]
# Use these two arguments.
#
# ```python
# limits=LIMITS | {"max_suspensions": ____}
# external_lookup={"unit_price_cents": ____}
# ```


# %% tags=["starter"]
def run_quote(code):
    with Monty(request_timeout=5) as pool, pool.checkout(limits=LIMITS) as session:
        return session.feed_run(
            code, external_lookup=globals(), print_callback=CollectString(max_bytes=1000)
        )


# %% tags=["solution"]
def run_quote(code):
    limits = LIMITS | {"max_suspensions": 30}
    with Monty(request_timeout=5) as pool, pool.checkout(limits=limits) as session:
        return session.feed_run(
            code,
            external_lookup={"unit_price_cents": unit_price_cents},
            print_callback=CollectString(max_bytes=1000),
        )


# %% [markdown] tags=["explanation"]
# List what is allowed. The usual wrong turn is to remove the secrets that you
# remember, which leaves every function, and tomorrow's secret. A tool built on this must still
# check what comes out, as `calculator` does.

# %% [markdown]
# Monty needs vetting like anything else: it is young, and cannot run packages such as pandas. For
# those, use a disposable container or virtual machine that has no secrets and no network.
#
# ## Key points
#
# - `langchain-community` and `langchain-experimental` are being sunset. Do not build on them.
# - Ask what a tool can reach, what it returns, what it does on failure, and who maintains it.
#   Judge by effects, on a scratch copy.
# - Wrap another's tool with a narrow schema, a bounded result and your own errors. If it reaches
#   too far, take away its access.
# - `eval` and the REPL tool give a model your whole process.
# - Run a model's code in a sandbox, with limits. Hand in little, and check what comes out.
