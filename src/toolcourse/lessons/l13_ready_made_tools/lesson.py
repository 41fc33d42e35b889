# %% [markdown] needs="09" builds="Wrapped search tools; a sandboxed calculator"
# # Ready-made tools
#
# So far you have written every tool yourself. But tools for web search, Wikipedia, SQL and Python
# already exist, and you can simply import them. That saves time, but a model can do anything that its
# tools can do. So you need to know what you are importing.
#
# After this lesson you will be able to:
#
# - check a tool that someone else wrote, before a model gets it;
# - wrap that tool, to control its arguments, its results and its errors;
# - safely run code that a model wrote.

# %%
import logging
import shutil
import sqlite3
import tempfile
import warnings
from contextlib import closing
from pathlib import Path
from typing import Annotated

import httpx
from ddgs.exceptions import DDGSException
from langchain_core.tools import ToolException, tool
from pydantic import Field

from toolcourse import check, hint, solved, try_it
from toolcourse.kit import sql_tool
from toolcourse.practice import service_url, shop_db
from toolcourse.practice.web import route_web

with warnings.catch_warnings(action="ignore"):  # both packages warn that they are being retired
    from langchain_community.tools import DuckDuckGoSearchRun, WikipediaQueryRun
    from langchain_community.tools import QuerySQLDatabaseTool
    from langchain_community.utilities import DuckDuckGoSearchAPIWrapper, WikipediaAPIWrapper
    from langchain_community.utilities import SQLDatabase
    from langchain_experimental.tools import PythonREPLTool

log = logging.getLogger("shop.web")
log.addHandler(logging.NullHandler())  # keeps tracebacks off this page
print(route_web())

# %% [markdown]
# ## Import a tool, and call it
#
# Many tutorials and older projects take their tools from `langchain-community` and
# `langchain-experimental`. Both packages are being retired: they still run, but expect no fixes.
# For a new project, prefer a package from the makers of the service. You must check that package too.
#
# Here is the Wikipedia tool. `route_web`, in the first cell, sends its requests to a small practice
# copy, so you need no internet connection.

# %%
encyclopedia = WikipediaQueryRun(api_wrapper=WikipediaAPIWrapper(top_k_results=1))
print(encyclopedia.invoke({"query": "espresso"}))

# %% [markdown]
# It is an ordinary tool, with one argument called `query`. Its settings are in the `api_wrapper`, the
# object that makes the requests. `top_k_results=1` asks for one article.
#
# ## Ask four questions first
#
# Before you give someone else's tool to a model, find out:
#
# 1. What can it reach?
# 2. What does it return?
# 3. What does it do when it fails?
# 4. Who maintains it?
#
# The best way to answer the first three is to try the tool on something that you can afford to lose.
# `spare_copy` makes a spare copy of the shop's database. `call_tool` sends a tool call, as a model
# would, and prints the result with its status.


# %%
def spare_copy():
    folder = tempfile.mkdtemp(dir=shop_db().parent)  # deleted when the kernel stops
    return Path(shutil.copy(shop_db(), folder))


def call_tool(a_tool, query):
    call = {"type": "tool_call", "name": a_tool.name, "args": {"query": query}, "id": "1"}
    message = a_tool.invoke(call)
    print(f"[{message.status}] {message.text}".splitlines()[0])


# %% [markdown]
# We want an assistant for the staff that answers questions about reviews. So we take the ready-made
# SQL tool, and include only the `reviews` table. Which of these four calls will work? Decide, and
# then run the cell.

# %%
database = SQLDatabase.from_uri(f"sqlite:///{spare_copy()}", include_tables=["reviews"])
reviews_sql = QuerySQLDatabaseTool(db=database)

call_tool(reviews_sql, "SELECT COUNT(*) FROM reviews")
call_tool(reviews_sql, "SELECT role, salary_cents FROM staff LIMIT 1")
call_tool(reviews_sql, "DROP TABLE reviews")
call_tool(reviews_sql, "SELECT COUNT(*) FROM reviews")

# %% [markdown]
# The first three calls work, and the fourth fails because the table is gone. Here is what we have
# learned.
#
# - The tool reaches the whole database. It read a salary and deleted 500 reviews, so `include_tables`
#   does not limit what a query can do. It only chooses which tables `database` lists and describes.
# - It returns rows with no column names.
# - When it fails, as in the last call, the status is still `success`.
#
# When a tool can reach too much, a better description does not help. You must take the access away.
# In lesson 09, SQLite itself refused to write. The course's `sql_tool` works that way:
# `sql_tool(path, tables=[...])` makes a tool that can only read, and only the tables that you list.

# %% [markdown] exercise="make_reviews_tool" level="core" minutes=4
# This function builds the unsafe tool for the database at `path`. Use `sql_tool` instead, so that the
# tool:
#
# 1. can read `reviews` and `products`, and no other table;
# 2. cannot change the database, or copy it to another file.
#
# For example, `SELECT COUNT(*) FROM reviews` still gives 500, but `DROP TABLE reviews` is refused.

# %% [markdown] tags=["hint"]
# You do not need `SQLDatabase` any more. One line can replace both lines.

# %% [markdown] tags=["hint"]
# Give `sql_tool` the `path`, and a list of table names as `tables=`. Return the tool that it makes.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# return sql_tool(____, tables=[____, ____])
# ```


# %% tags=["starter"]
def make_reviews_tool(path):
    db = SQLDatabase.from_uri(f"sqlite:///{path}", include_tables=["reviews", "products"])
    return QuerySQLDatabaseTool(db=db)


# %% tags=["solution"]
def make_reviews_tool(path):
    return sql_tool(path, tables=["reviews", "products"])


# %% [markdown] tags=["explanation"]
# This tool is for staff only, because `reviews` says which customer wrote each review.
#
# Sometimes the result of checking a tool is that you choose another one. Notice how `check` judged
# your tool: it looked at the database and its folder afterwards, and did not trust the tool's reply.
# Do the same when you try a tool. Such tests can find a problem, but they cannot prove that there is
# none. The protection comes from the access that you took away.

# %% [markdown]
# Now a model writes its own SQL, and your tool runs it.

# %% tags=["try"]
if solved("make_reviews_tool"):
    try_it([make_reviews_tool(shop_db())], "Use COUNT(*) to count the reviews with rating 5.")

# %% [markdown]
# ## Wrap a tool to control it
#
# Other tools are safe enough, but do not behave as you want. The Wikipedia tool can return thousands
# of characters, and it reports "nothing found" as a success. You can **wrap** such a tool: call it
# from a tool of your own, and give the model only yours.


# %%
@tool
def look_up_topic(query: Annotated[str, Field(max_length=60, description="A subject.")]) -> str:
    """Read about a drink or a utensil on Wikipedia. Not for the shop's own products."""
    try:
        text = encyclopedia.invoke({"query": query})
    except Exception:  # its libraries raise many kinds of exception
        log.exception("Wikipedia failed")
        raise ToolException("Error: Wikipedia is unavailable. Tell the user.") from None
    if text.startswith("No good Wikipedia Search Result"):
        raise ToolException("Error: there is no such article. Try a more general word.")
    return text if len(text) <= 500 else f"{text[:500]} [cut]"


look_up_topic.handle_tool_error = True
call_tool(encyclopedia, "zeppelin")
call_tool(look_up_topic, "zeppelin")

# %% [markdown]
# The wrapper controls three things:
#
# - **What goes in.** You choose the name, the description and the schema.
# - **What comes out.** A long result is cut, and says so. Lesson 20 shows how to give it in pages.
# - **How it fails.** Each failure of the inner tool becomes a `ToolException` that tells the model
#   what to do next. `log.exception` writes the original exception to the log, with its traceback.
#   `from None` leaves that exception out of the new traceback.
#
# The web search tool needs a wrapper too. By default it may send a query to several search engines,
# so we name the one that we want. Its `api_wrapper.results` gives a list of pages.

# %%
duckduckgo = DuckDuckGoSearchRun(api_wrapper=DuckDuckGoSearchAPIWrapper(backend="duckduckgo"))
for found in duckduckgo.api_wrapper.results("how to descale", max_results=2):
    print(found["link"], found["snippet"][:80])

# %% [markdown]
# One of these pages tells the model what to do. A stranger's text that tries to give instructions to
# a model is called a **prompt injection**. The model may obey it, and no wrapper can make such text
# safe. So an assistant that searches should have few other permissions. Lesson 22 shows how to limit
# the harm.
#
# Data also travels the other way. Each query leaves your company, with any customer details that the
# model put in it.

# %% [markdown] exercise="web_search" level="core" minutes=12
# Finish this wrapper. Keep the form of its result, which has one line for each page.
#
# 1. In the schema, describe `query`, and refuse more than 100 characters or any `@`, so that no
#    email address is sent. `Field(pattern="^[^@]+$")` accepts only text that has no `@`.
# 2. Return at most three pages. Cut each snippet to 150 characters, not counting its link.
# 3. `results` raises `DDGSException` both when nothing matches and when the service is down. Turn
#    that into a handled error: a `ToolException`, with `handle_tool_error` set on the tool. Start its
#    text with `Error`, and leave out the exception's text.
#
# For example, `storing tea` gives `https://pantry.example/storing: Keep tea in a closed tin, ...`.

# %% [markdown] tags=["hint"]
# The three steps are the three parts of `look_up_topic`: what goes in, what comes out, and how it
# fails. Do one at a time, and run the cell after each.

# %% [markdown] tags=["hint"]
# `Field` takes `max_length`, `pattern` and `description`. Change `max_results`, and add `[:150]` to
# the snippet. Put the search inside `try`, and remember `handle_tool_error`.

# %% [markdown] tags=["hint"]
# Fill in the gaps, and set `web_search.handle_tool_error = True` below the function.
#
# ```python
# query: Annotated[str, Field(max_length=____, pattern="^[^@]+$", description="____")]
#
# try:
#     pages = duckduckgo.api_wrapper.results(query, max_results=____)
# except DDGSException:
#     raise ToolException("Error: ____") from None
# return "\n".join(f"{page['link']}: {page['snippet'][:____]}" for page in pages)
# ```


# %% tags=["starter"]
@tool
def web_search(query: str) -> str:
    """Search the web for advice on tea, coffee and kitchenware."""
    pages = duckduckgo.api_wrapper.results(query, max_results=10)
    return "\n".join(f"{page['link']}: {page['snippet']}" for page in pages)


# %% tags=["solution"]
WebQuery = Annotated[
    str,
    Field(max_length=100, pattern="^[^@]+$", description="Keywords: at most 100 characters, no @."),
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
# The schema stops a bad query before it leaves, and the links let the model name its sources. The
# worked solution's error gives both possible causes, because the library cannot tell them apart. The
# pattern stops only one kind of leak: a name or a street address would still get through.

# %% [markdown]
# The assistant can now search, and say where its answer came from.

# %% tags=["try"]
try_it([web_search], 'Search the web for "storing tea". Give me the advice and its link.')

# %% [markdown]
# ## Tools that the provider runs
#
# Some providers have their own web search, which runs on their servers. You turn it on by passing a
# dict to `bind_tools`, such as `model.bind_tools([{"type": "web_search"}])`. This needs the provider's
# key and can cost extra, so we do not run it here.
#
# | Provider | The dict for web search |
# |---|---|
# | OpenAI | `{"type": "web_search"}` |
# | Anthropic | `{"type": "web_search_20260209", "name": "web_search"}` |
# | Google | `{"google_search": {}}` |
#
# The search happens during the model's reply, so there is no call for your loop to run. That is less
# work for you, but you also cannot wrap the tool, or check a query before it is sent.
#
# ## Never run a model's code in your own program
#
# Models make mistakes in arithmetic, so it is tempting to let them write Python. `PythonREPLTool` runs
# any code that it is given. It starts with no variables. Can it read a secret from this notebook?

# %%
logging.getLogger("langchain_experimental").setLevel("ERROR")  # hides its own warning
payment_key = "made-up-key-4471"

call_tool(PythonREPLTool(), "print(17 * 23)")
call_tool(PythonREPLTool(), "import __main__; print(__main__.payment_key)")
print(eval("__import__('__main__').payment_key", {}))

# %% [markdown]
# Yes, it can: `__main__` is this notebook. The code runs inside your program, so it has your keys,
# your files and your network. The last line shows the same problem with Python's `eval`, which many
# tutorials use as a calculator. Filtering the code does not make `eval` safe. Even `9**9**9`, which
# is only digits and stars, would freeze your program.
#
# ## Run it in a sandbox
#
# A **sandbox** runs code with only the access that you give it. We use **Monty**, from the makers of
# Pydantic. It supports only some of Python. It runs the code in a separate program, which cannot use
# your variables, files or network.

# %%
from pydantic_monty import CollectString, Monty, MontyError

LIMITS = {"max_feed_duration_secs": 0.5, "max_memory": 10_000_000, "max_total_sleep_secs": 0}

for attempt in ["17 * 23", "import __main__", "open('.env').read()", "9**9**9"]:
    try:
        with Monty(request_timeout=5) as pool, pool.checkout(limits=LIMITS) as session:
            print(session.feed_run(attempt, print_callback=CollectString(max_bytes=1000)))
    except MontyError as error:
        print(attempt, "gives", str(error).split(":")[0])

# %% [markdown]
# The arithmetic works, and the other three attempts fail without harm. Here is each part:
#
# - `Monty(...)` starts the separate program. `request_timeout=5` stops it if it does not answer within
#   five seconds.
# - `pool` manages that program. `pool.checkout(limits=LIMITS)` opens a session: a fresh Python with no
#   variables. Our limits allow half a second of work, 10 MB
#   of memory and no sleeping. Always set them, because time and memory have no limit by default.
# - `session.feed_run(...)` runs the code, and returns the value of its last line. `CollectString`
#   catches anything that the code prints, up to 1,000 bytes.
# - `MontyError` is raised when the code fails or reaches a limit. Its text is about the model's own
#   code, so the model may read it.
#
# You must still check the value that comes out. For example, `"tea " * 500_000` is within the limits,
# and would put two million characters into the conversation.

# %% [markdown] exercise="calculator" level="core" minutes=12
# This calculator uses `eval`. Make it safe.
#
# 1. Run `code` in Monty as above, with the timeout, a new session, `LIMITS` and the limit on printing.
# 2. Turn a `MontyError` into a handled error of at most 300 characters. Start it with `Error`, and
#    include Monty's message, `str(error)`, cut to fit.
# 3. If the value is an `int` or a `float` from `-1e15` to `1e15`, return `round(value, 6)`. (`1e15` is
#    a 1 followed by 15 zeros.)
# 4. Any other value is a handled error too. Do not put the value in the message: it can be huge.
#
# For example, `17 * 23` gives `391`, and `1 / 0` may give `Error: ZeroDivisionError: division by zero`.

# %% [markdown] tags=["hint"]
# Start from the `try` block in the cell above. Keep the result of `feed_run` in a variable called
# `value`, instead of printing it.

# %% [markdown] tags=["hint"]
# `str(error)[:200]` is the start of Monty's message. Test `isinstance(value, int | float)` before you
# test the range. Raise `ToolException` for both errors, and remember `handle_tool_error`.

# %% [markdown] tags=["hint"]
# Fill in the gaps, and set `calculator.handle_tool_error = True` below the function.
#
# ```python
# try:
#     with Monty(request_timeout=5) as pool, pool.checkout(limits=LIMITS) as session:
#         value = session.feed_run(code, print_callback=CollectString(max_bytes=1000))
# except MontyError as error:
#     raise ToolException(f"Error: {____}") from None
# if not (isinstance(value, int | float) and ____ <= value <= ____):
#     raise ToolException("Error: ____")
# return round(value, 6)
# ```


# %% tags=["starter"]
@tool
def calculator(code: Annotated[str, "Python whose last line is a number, such as 2 * 3."]) -> float:
    """Do arithmetic in Python. You may import math. Write powers with **."""
    return round(eval(code), 6)


# %% tags=["solution"]
@tool
def calculator(code: Annotated[str, "Python whose last line is a number, such as 2 * 3."]) -> float:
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
# Your tool never inspects the code, so there is no list of forbidden words to get wrong. It checks
# the value before it does anything with it, because that work happens outside the sandbox. The error
# is cut too, since the code can raise an exception with a message of any length.

# %% [markdown]
# Now the model writes the code, and your sandbox runs it.

# %% tags=["try"]
try_it([calculator], "What is 1234 * 5678?")

# %% [markdown]
# Monty is a young project, and cannot run packages such as pandas. If you need those, use a temporary
# container or virtual machine that has no secrets and no network.
#
# You can also give the sandbox a function of your own. For the function below, pass
# `external_lookup={"unit_price_cents": unit_price_cents}` to `feed_run`. The key is the name that
# the model's code uses. Take care with three things:
#
# - Your function runs in your program, with all your access.
# - Time spent in your function does not count towards the time limit.
# - The model can read the text of any exception that your function raises.
#
# So treat your function like any other tool. This one only reads, checks its argument, and replaces the
# database's errors with its own words.


# %%
def unit_price_cents(product):
    if not isinstance(product, str):
        raise TypeError("Give the product's name as text.")
    sql = "SELECT price_cents FROM products WHERE name = ?"
    try:
        with closing(sqlite3.connect(shop_db())) as db:
            row = db.execute(sql, [product]).fetchone()
    except sqlite3.Error:
        log.exception("The price lookup failed")
        raise RuntimeError("Prices are unavailable.") from None
    if row is None:
        raise ValueError("No product has that name.")
    return row[0]


# %% [markdown] exercise="run_quote" level="stretch" minutes=8
# `run_quote` runs a model's code to price a large order. That code needs only `unit_price_cents`. But
# `run_quote` gives the sandbox `globals()`, which is a dict of every name in the notebook. Try
# `run_quote("payment_key")`, and then fix `run_quote`.
#
# 1. The code may use `unit_price_cents`, and nothing else from the notebook.
# 2. A run with 20 price lookups must work, and a run with 50 must not. Each call to `unit_price_cents`
#    pauses the sandbox. The key `"max_suspensions"` sets how many pauses are allowed. Add it to a
#    copy of `LIMITS`. `LIMITS | {"key": value}` makes a copy with one more key.
# 3. Keep the other limits, including the one on printing. Let a `MontyError` reach the caller.
#
# For example, `run_quote("payment_key")` now raises a `MontyError`.

# %% [markdown] tags=["hint"]
# Two arguments change: `external_lookup` for step 1, and `limits` for step 2.

# %% [markdown] tags=["hint"]
# Give `external_lookup` a dict with one entry. `LIMITS | {...}` makes a copy of the limits, with one
# more added.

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
# List what is allowed. If you instead remove the secrets that you remember, the code still gets every
# function, and any secret that you add later. A tool that uses `run_quote` must also check the value
# that comes out, as `calculator` does.

# %% [markdown]
# We put your function inside a tool that checks the value, and let a model write the code.

# %% tags=["try"]
if solved("run_quote"):

    @tool
    def price_order(code: Annotated[str, "Python, such as 3 * unit_price_cents('Copper Kettle')"]):
        """Run Python to work out the price of an order."""
        try:
            cents = run_quote(code)
        except MontyError as error:
            raise ToolException(f"Error: the code failed. {str(error)[:200]}") from None
        if not (isinstance(cents, int) and 0 <= cents <= 1e15):
            raise ToolException("Error: end with a whole number of cents. Do not print it.")
        return f"{cents / 100:.2f} euros"

    price_order.handle_tool_error = True
    question = "What is the price of 40 x Glass Teapot?"
    try_it([price_order], question, system="Answer in one sentence.")

# %% [markdown] exercise="read_article" level="stretch" minutes=12
# A wrapper cannot fix everything. The `wikipedia` library makes its requests with no timeout, and has
# no setting for one. Sometimes it is better to write the request yourself. Finish this tool.
#
# 1. Send a `User-Agent` header that starts with `tea-shop`. Wikipedia asks each program to name itself.
# 2. Return at most the first 200 characters of the article, followed by ` [cut]` if there was more.
# 3. A page with no `"extract"` does not exist. Give a handled error that starts with `Error`, and
#    names the title.
# 4. A failed request is a handled error too, with none of the exception's text. Call
#    `raise_for_status()`, and catch `httpx.HTTPError`, which also covers no response.
#
# For example, `{"title": "Espresso"}` gives the whole article, and `{"title": "Tea"}` is cut.

# %% [markdown] tags=["hint"]
# `look_up_topic` has the same shape: a `try` around the request, a test for "not found", and a cut.

# %% [markdown] tags=["hint"]
# `httpx.get` takes `headers={...}`. `raise_for_status()` raises an `httpx.HTTPError` for a status such
# as 500, so it belongs inside the `try`. Remember `handle_tool_error`.

# %% [markdown] tags=["hint"]
# Fill in the gaps, and set `read_article.handle_tool_error = True` below the function.
#
# ```python
# try:
#     response = httpx.get(WIKI, params=params, headers={____: ____}, timeout=5)
#     response.raise_for_status()
# except httpx.HTTPError:
#     raise ToolException("Error: ____") from None
# [page] = response.json()["query"]["pages"].values()
# if not page.get(____):
#     raise ToolException(f"Error: ____")
# ```

# %% tags=["starter"]
WIKI = f"{service_url('wiki')}/api.php"
TEXT_ONLY = {"action": "query", "format": "json", "prop": "extracts", "explaintext": 1}
Title = Annotated[str, Field(pattern="^[^|]+$", description="One exact title.")]


@tool
def read_article(title: Title) -> str:
    """Read the start of one Wikipedia article."""
    params = TEXT_ONLY | {"titles": title}  # | joins two dicts
    response = httpx.get(WIKI, params=params, timeout=5)
    [page] = response.json()["query"]["pages"].values()
    return page["extract"]


# %% tags=["solution"]
WIKI = f"{service_url('wiki')}/api.php"
TEXT_ONLY = {"action": "query", "format": "json", "prop": "extracts", "explaintext": 1}
Title = Annotated[str, Field(pattern="^[^|]+$", description="One exact title.")]


@tool
def read_article(title: Title) -> str:
    """Read the start of one Wikipedia article."""
    params = TEXT_ONLY | {"titles": title}  # | joins two dicts
    try:
        response = httpx.get(WIKI, params=params, headers={"User-Agent": "tea-shop/1.0"}, timeout=5)
        response.raise_for_status()
    except httpx.HTTPError:
        log.exception("Wikipedia failed")
        raise ToolException("Error: Wikipedia is unavailable. Tell the user.") from None
    [page] = response.json()["query"]["pages"].values()
    if not page.get("extract"):
        raise ToolException(f"Error: there is no article called {title}. Try another title.")
    text = page["extract"]
    return text if len(text) <= 200 else f"{text[:200]} [cut]"


read_article.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# This is hardly longer than the wrapper, it has a timeout, and it needs no retired package. The
# pattern refuses `|` because Wikipedia reads that as a list of titles. For the real Wikipedia, also
# put a way to contact you in the `User-Agent`.

# %% [markdown]
# Now a model reads an article through your tool. It chooses only the title, and never the address.
# Lesson 22 shows why that matters.

# %% tags=["try"]
try_it([read_article], 'What does the article "Espresso" say?', system="Answer in one sentence.")

# %% [markdown]
# ## Key points
#
# - Ask what a tool can reach, what it returns, how it fails and who maintains it. Try it on a copy.
# - If a tool can reach too much, take the access away.
# - Wrap a tool to control its arguments, its results and its errors.
# - `eval` and `PythonREPLTool` give a model your whole program. Use a sandbox with limits, and check
#   the value that comes out.
#
# To find more tools, see LangChain's list of
# [integrations](https://docs.langchain.com/oss/python/integrations/tools).
#
# The assistant now has many tools. In the next lesson you decide who may use each one, and share them
# with other programs.
