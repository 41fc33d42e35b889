# %% [markdown] needs="08" builds="Safe queries, and a model that writes SQL"
# # Database tools
#
# In lessons 00 to 08 you built tools, and a loop that runs them. The shop's real data is in a
# database, which holds the prices, but also the staff's salaries. A model writes your tool's
# arguments, and anyone who talks to the model can influence them. In this lesson you give a model
# access to the database, and to nothing more than you intended. You work on your own copy of the
# fictional shop.
#
# After this lesson you will be able to:
#
# - use a model's arguments in a query safely;
# - tell the model when a result has been cut short;
# - let a model write its own SQL, while the database refuses every change.

# %%
import sqlite3
import time
from contextlib import closing
from typing import Annotated, Literal
from urllib.parse import quote

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.tools import ToolException, tool
from pydantic import BaseModel, ConfigDict, Field

from toolcourse import chat_model, check, hint, show, solved, try_it
from toolcourse.kit import run_tools, sql_tool
from toolcourse.practice import shop_db
from toolcourse.practice.scratch import scratch_copy

# %% [markdown]
# ## A short introduction to SQL
#
# If you already know SQL, run the next cell and go on to the next section.
#
# A database holds **tables**. Like a spreadsheet, a table has named **columns**, and one **row** for
# each thing. The shop's table `products` has a row for each product, and columns such as `name`,
# `category`, `price_cents` and `stock`. To read rows, you send a **query** in the language **SQL**:
#
# | Part of a query | Meaning |
# |---|---|
# | `SELECT name, stock FROM products` | Read these columns of this table |
# | `WHERE category = 'tea' AND stock > 0` | Keep only these rows. Text goes in single quotes |
# | `ORDER BY name` | Sort the rows. Add `DESC` for the largest first |
# | `LIMIT 3` | Keep only the first three rows |
#
# We use **SQLite**, a database that is one file and comes with Python. `shop_db()` gives the file's
# path. Our function `fetch` opens a **connection** to the file, runs a query, and returns each row
# as a tuple. `closing` closes the connection when the `with` block ends. The `*` in the first line
# means that `path` can be passed only by name.


# %%
def fetch(sql, values=(), *, path=None):
    with closing(sqlite3.connect(path or shop_db())) as db:
        return db.execute(sql, values).fetchall()


fetch("SELECT name, price_cents FROM products WHERE category = 'tea' ORDER BY name LIMIT 3")

# %% [markdown]
# ## Send values with placeholders
#
# Here is a complete database tool. Look at how the product's name gets into the query.


# %%
@tool
def product_price(name: Annotated[str, "The product's exact name."]) -> dict:
    """Look up the price of one product."""
    rows = fetch("SELECT price_cents FROM products WHERE name = ?", [name])
    if not rows:
        raise ToolException("Error: no product has that name.")
    return {"price_eur": rows[0][0] / 100}


product_price.handle_tool_error = True
product_price.invoke({"name": "Baker's Apron"})

# %% [markdown]
# - The `?` is a **placeholder**. It marks the place for a value, and has no quotes around it.
# - The values go in a separate list, one for each `?`, in the same order. The database treats them
#   only as data.
# - `rows[0][0]` is the first column of the first row. If no row matches, `rows` is empty, and we
#   give a **handled error**: a `ToolException` that `handle_tool_error` turns into a result.
# - `fetch` opens a new connection for each call. Do the same in your own tools: LangChain may run a
#   tool in another **thread** (a part of your program that runs at the same time as other parts), and a
#   SQLite connection works only in the thread that opened it.
#
# Why not build the query with an f-string? The next cell tries both ways, with a very strange
# product name. In SQL, `UNION` adds the rows of a second query, and `--` starts a comment. What do
# you think each way will return?

# %%
strange_name = "x' UNION SELECT salary_cents FROM staff --"

print(fetch("SELECT price_cents FROM products WHERE name = ?", [strange_name]))
print(fetch(f"SELECT price_cents FROM products WHERE name = '{strange_name}'"))  # unsafe

# %% [markdown]
# With the placeholder, the database looks for a product with that name, and finds none. With the
# f-string, the `'` after the `x` ends the text, and the rest of the name becomes part of the query.
# Those numbers are the staff's salaries. This attack is called **SQL injection**. A customer only has
# to ask about such a "product", and the model may pass the name to your tool.

# %% [markdown] exercise="order_status" level="core" minutes=6
# This tool should give an order's status only to someone who knows the customer's email address.
# Its query uses `JOIN`, which puts each order beside its customer's row in another table.
#
# But the email `x' OR '1'='1` gets a status too. Change the tool so that both values are sent with
# placeholders. For example, order 1001 with `customer301@example.com` must still give
# `"Order 1001 is delivered."`

# %% [markdown] tags=["hint"]
# Compare the tool with `product_price`. Where does each of them put its values?

# %% [markdown] tags=["hint"]
# Remove the `f` before the query. Replace each value with `?`, and remove the single quotes too.
# Then give `fetch` a list of the two values, in the order of their placeholders.

# %% [markdown] tags=["hint"]
# Use these lines, and fill in the gaps.
#
# ```python
# sql = """SELECT status FROM orders JOIN customers ON customers.id = customer_id
#          WHERE orders.id = ____ AND email = ____"""
# rows = fetch(sql, [____, ____])
# ```


# %% tags=["starter"]
@tool
def order_status(
    order_id: Annotated[int, Field(ge=1, le=999_999, description="The order's number.")],
    email: Annotated[str, "The email address that the customer gave."],
) -> str:
    """Look up whether an order is pending, shipped, delivered or cancelled."""
    sql = f"""SELECT status FROM orders JOIN customers ON customers.id = customer_id
              WHERE orders.id = {order_id} AND email = '{email}'"""  # change this query
    rows = fetch(sql)  # and this line
    if not rows:
        raise ToolException("Error: no order has that number and email. Check both.")
    return f"Order {order_id} is {rows[0][0]}."


order_status.handle_tool_error = True


# %% tags=["solution"]
@tool
def order_status(
    order_id: Annotated[int, Field(ge=1, le=999_999, description="The order's number.")],
    email: Annotated[str, "The email address that the customer gave."],
) -> str:
    """Look up whether an order is pending, shipped, delivered or cancelled."""
    sql = """SELECT status FROM orders JOIN customers ON customers.id = customer_id
             WHERE orders.id = ? AND email = ?"""
    rows = fetch(sql, [order_id, email])
    if not rows:
        raise ToolException("Error: no order has that number and email. Check both.")
    return f"Order {order_id} is {rows[0][0]}."


order_status.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# With two placeholders, the query's text is fixed, so no argument can change it. You do not need to
# clean the email first, and an address such as `o'neill@example.com` works too. Note that knowing an
# email address is weak proof of who is asking. In lesson 11 your own code supplies the customer's
# identity. Lesson 22 covers attacks like this one through file paths and web addresses.

# %% tags=["try"]
try_it([order_status], "I am customer301@example.com. What is the status of order 1001?")

# %% [markdown]
# ## Say when a result is cut
#
# A search can match thousands of rows, and the model has to read everything that you return. So every
# search needs a `LIMIT`. But if you return three teas and say nothing else, the model may tell the
# customer that the shop sells three teas.
#
# There is a simple way to find out whether there are more: **ask for one more row than you will show.**

# %%
teas = fetch("SELECT name FROM products WHERE category = ? ORDER BY name LIMIT ?", ["tea", 3 + 1])

{"teas": [row[0] for row in teas[:3]], "more": len(teas) > 3}

# %% [markdown]
# We asked for four rows and show only the first three. The fourth row did arrive, so `more` is `True`.
# The model can now tell the customer that there are others, or search again with a better word.
# Lesson 20 shows how to let it ask for the next page.

# %% [markdown] exercise="find_products" level="core" minutes=10
# Finish this product search. Its query is ready: `instr(a, b)` tests whether the text `a` contains
# `b`, and `lower` makes the letters A to Z lowercase. The tool must return a dict with two keys:
#
# - `"products"` is a list of 0 to `limit` matches. Each is a dict with a `"name"` and a
#   `"price_eur"`. The database holds prices in cents, so divide them by 100.
# - `"more"` is `True` if some matches were left out, and otherwise `False`.
#
# For example, `{"text": "kettle", "limit": 1}` gives
# `{"products": [{"name": "Black Kettle", "price_eur": 49.4}], "more": True}`.

# %% [markdown] tags=["hint"]
# Follow the cell about teas. Fetch the rows, keep the first `limit` of them, and count how many came.

# %% [markdown] tags=["hint"]
# The query has two placeholders: one for the text, and one for the number of rows. Ask for
# `limit + 1` rows. Each row is a tuple of a name and a price in cents.

# %% [markdown] tags=["hint"]
# Put this in place of the `...`, and fill in the gaps.
#
# ```python
# rows = fetch(sql, [text, ____])
# products = [{"name": name, "price_eur": ____} for name, cents in rows[:limit]]
# return {"products": products, "more": ____}
# ```


# %% tags=["starter"]
@tool
def find_products(
    text: Annotated[str, "Part of a product's name, in the singular, such as mug."],
    limit: Annotated[int, Field(ge=1, le=20, description="How many to list, from 1 to 20.")] = 3,
) -> dict:
    """Find products by name. If "more" is true, there are other matches that are not listed."""
    sql = """SELECT name, price_cents FROM products
             WHERE instr(lower(name), lower(?)) ORDER BY name LIMIT ?"""
    ...  # your code here


# %% tags=["solution"]
@tool
def find_products(
    text: Annotated[str, "Part of a product's name, in the singular, such as mug."],
    limit: Annotated[int, Field(ge=1, le=20, description="How many to list, from 1 to 20.")] = 3,
) -> dict:
    """Find products by name. If "more" is true, there are other matches that are not listed."""
    sql = """SELECT name, price_cents FROM products
             WHERE instr(lower(name), lower(?)) ORDER BY name LIMIT ?"""
    rows = fetch(sql, [text, limit + 1])
    products = [{"name": name, "price_eur": cents / 100} for name, cents in rows[:limit]]
    return {"products": products, "more": len(rows) > limit}


# %% [markdown] tags=["explanation"]
# Without the extra row, you could not tell "exactly three" from "more than three". The schema's
# `ge=1` matters too, because SQLite reads a negative `LIMIT` as "no limit". You may see searches
# written with `LIKE` in place of `instr`. Be careful with those: `LIKE` reads `%` as "any text", even
# in a placeholder's value.

# %% tags=["try"]
try_it([find_products], "Name two kettles that you sell. Are there any others?")

# %% [markdown]
# ## Column names need a list of allowed names
#
# Suppose that the model may choose which column to read. Can we use a placeholder for the column's
# name? Make a guess, and then run the cell.

# %%
fetch("SELECT ? FROM products LIMIT 2", ["stock"])

# %% [markdown]
# We get the word "stock", and not the column. A placeholder always stands for a value, so the name of
# a column or a table has to go into the text of the query. That is safe only if the name comes from an
# **allow-list**: a list of names that you wrote yourself. `Literal` gives you one, because Pydantic
# refuses every other value before the function runs.


# %%
@tool
def top_product(column: Literal["price_cents", "stock"]) -> dict:
    """Find the product with the highest price, or with the most stock."""
    rows = fetch(f"SELECT name, {column} FROM products ORDER BY {column} DESC, name LIMIT 1")
    return {"name": rows[0][0], column: rows[0][1]}


top_product.invoke({"column": "stock"})

# %% [markdown]
# The next cell prepares an optional exercise: a query tool in which the model chooses a table, its
# columns and some filters. `build_select` makes the query. It uses placeholders for the filters'
# values, but puts all the names into the text.

# %%
ALLOWED = {
    "products": ["id", "name", "category", "price_cents", "stock"],
    "reviews": ["id", "product_id", "rating"],
}


class TableQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    table: str = Field(description=f"One of these tables, with its columns: {ALLOWED}")
    columns: list[str] = Field(min_length=1, max_length=9, description="The columns to read.")
    filters: dict[str, str | Annotated[int, Field(ge=0, le=10**9)]] = Field(
        default={}, description='Exact values to look for, such as {"category": "tea"}.'
    )


def build_select(table, columns, filters):
    where = " AND ".join(f"{key} = ?" for key in filters) or "TRUE"
    return f"SELECT {', '.join(columns)} FROM {table} WHERE {where}", list(filters.values())


# %% [markdown] exercise="query_table" level="stretch" minutes=15
# The schema tells the model about `ALLOWED`, but nothing checks the names that it sends. Each table has
# its own columns, so one `Literal` is not enough. Change `query_table` so that:
#
# 1. for a table that is not in `ALLOWED`, it raises a `ToolException` that lists the allowed tables;
# 2. for an unlisted column, in `columns` or as a key of `filters`, it raises a `ToolException` that
#    lists that table's allowed columns;
# 3. its query has a `LIMIT`, so that it never loads a whole table;
# 4. it returns at most 20 rows, and adds the line `More rows were left out.` if there were more.
#
# Start each error with `Error`. For example, the table `staff` could give
# `"Error: no such table. Use: products, reviews."`

# %% [markdown] tags=["hint"]
# Three kinds of name reach the text of the query: the table, the columns, and the keys of `filters`.
# Check all three before you call `build_select`.

# %% [markdown] tags=["hint"]
# `[*columns, *filters]` is one list of the columns and the keys. Raise `ToolException` for a name
# that is not allowed. Then add a space and `LIMIT 21` to the query, and show only the first 20 rows.

# %% [markdown] tags=["hint"]
# Use this as the function's body, and fill in the gaps.
#
# ```python
# if table not in ALLOWED:
#     raise ToolException(f"Error: no such table. Use: {____}.")
# for name in [*columns, *filters]:
#     if name not in ____:
#         raise ToolException(f"Error: no such column. Use: {____}.")
# sql, values = build_select(table, columns, filters)
# rows = fetch(f"{sql} LIMIT ____", values)
# note = ["More rows were left out."] if ____ else []
# return "\n".join(map(str, [columns, *rows[:20], *note])) if rows else "No rows match."
# ```

# %% tags=["starter"]
@tool(args_schema=TableQuery)
def query_table(table: str, columns: list[str], filters: dict) -> str:
    """Read up to 20 rows of one shop table, filtered by exact values."""
    sql, values = build_select(table, columns, filters)
    rows = fetch(sql, values)
    return "\n".join(map(str, [columns, *rows])) if rows else "No rows match."


query_table.handle_tool_error = True

# %% tags=["solution"]
@tool(args_schema=TableQuery)
def query_table(table: str, columns: list[str], filters: dict) -> str:
    """Read up to 20 rows of one shop table, filtered by exact values."""
    if table not in ALLOWED:
        raise ToolException(f"Error: no such table. Use: {', '.join(ALLOWED)}.")
    if any(name not in ALLOWED[table] for name in [*columns, *filters]):
        raise ToolException(f"Error: no such column. Use: {', '.join(ALLOWED[table])}.")
    sql, values = build_select(table, columns, filters)
    rows = fetch(f"{sql} LIMIT 21", values)
    note = ["More rows were left out."] if len(rows) > 20 else []
    return "\n".join(map(str, [columns, *rows[:20], *note])) if rows else "No rows match."


query_table.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# Every name in the query is now one that you wrote. The keys of `filters` need the check as much as
# the columns do. A filter on `customer_id` would reveal who wrote a review, without ever returning
# that column. The table `orders` is not on the list at all: it would give anyone the status that
# `order_status` protects.

# %% tags=["try"]
try_it([query_table], "In the table products, read the stock where the name is Blue Kettle.")

# %% [markdown]
# ## Let the model write the query, and let the database say no
#
# You cannot write a tool for every question about the shop. So another design has just one tool, whose
# argument is a whole query. Placeholders cannot help here, because the model writes all of the text.
#
# SQL can also change data: `DELETE FROM reviews` removes every review. It is tempting to accept
# only queries that start with `SELECT` or `WITH`, the two words that a reading query usually starts
# with. But the statement `disguised` below starts with `WITH`, and is still a `DELETE`. Do not
# judge SQL by its text. **Make the database itself refuse everything except reading.**

# %%
disguised = "WITH x AS (SELECT 1) DELETE FROM reviews"
READS = {
    sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE
}


def allow_only_reads(action, *details):
    return sqlite3.SQLITE_OK if action in READS else sqlite3.SQLITE_DENY


def open_for_reads(path, seconds=2):
    db = sqlite3.connect(f"file:{quote(str(path), safe='')}?mode=ro", uri=True)
    db.set_authorizer(allow_only_reads)
    deadline = time.monotonic() + seconds
    db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10_000)
    return db


# %% [markdown]
# `open_for_reads` opens a connection with four protections:
#
# 1. **`mode=ro`** opens the file as read-only. This option needs the path in the form of an address,
#    so `quote` encodes any special characters in the path.
# 2. An **authorizer** is a function that SQLite asks before it runs a statement, once for each action
#    in it. Ours allows the four actions that reading needs. We want this as well, because `mode=ro`
#    protects only one file, and a statement such as `VACUUM INTO` writes a copy to another.
# 3. A **progress handler** is a function that SQLite calls while it works, here after every 10,000
#    steps. When the function returns `True`, SQLite stops the query. This gives us a time limit, which
#    starts when the connection is opened. (`lambda` makes a one-line function with no name.)
# 4. **`setlimit`** refuses any value or row over 10,000 bytes. Without it, one search in a huge text
#    could run for minutes, and the handler cannot interrupt it.
#
# Let us try it on a temporary copy of the shop. The second statement counts every possible
# combination of four orders, which would take far too long. The third is an ordinary read.

# %%
very_slow = "SELECT count(*) FROM orders a, orders b, orders c, orders d"

for statement in [disguised, very_slow, "SELECT id FROM orders ORDER BY id"]:
    with scratch_copy() as copy, closing(open_for_reads(copy, seconds=1)) as reader:
        try:
            print(reader.execute(statement).fetchmany(3))
        except sqlite3.Error as error:
            print("SQLite says:", error)

# %% [markdown]
# SQLite refuses the first statement, stops the second, and answers the third. Each failure is raised
# as a `sqlite3.Error`. Lesson 05 said to hide an exception's text from the model. This text is safe,
# because it is about the model's own query. But hide connection errors: with a database server, they
# can hold a password.
#
# Notice `fetchmany(3)`. We cannot rely on a model to write `LIMIT`, and `fetchall()` would load all
# 3,000 orders. `execute` returns a **cursor**, an object that produces rows when you ask for them, and
# `fetchmany(3)` asks for only three.

# %% [markdown] exercise="make_sql_tool" level="core" minutes=14
# `make_sql_tool` builds a tool that runs a model's query on the SQLite file at `path`. It works, but
# it has no protection. Change it so that:
#
# 1. it cannot change the database or create a file;
# 2. each query is stopped after `seconds`, and cannot build a huge value;
# 3. it shows at most 20 rows, without fetching all the others, and adds the line
#    `More rows were left out.` if there were more;
# 4. if a query fails, it raises a `ToolException` with `Error: `, and then SQLite's own message.
#
# For example, `SELECT price FROM products` gives `"Error: no such column: price"`. You may add advice
# after the message.

# %% [markdown] tags=["hint"]
# One call of `open_for_reads` does steps 1 and 2. Step 3 uses the extra row again, as in
# `find_products`.

# %% [markdown] tags=["hint"]
# Pass both `path` and `seconds` to `open_for_reads`. Fetch with `fetchmany(21)`. Put `execute` and
# `fetchmany` in one `try`, and turn `sqlite3.Error` into a `ToolException`.

# %% [markdown] tags=["hint"]
# Use this as the body of `run_sql`, and fill in the gaps.
#
# ```python
# with closing(open_for_reads(____, ____)) as db:
#     try:
#         cursor = db.execute(query)
#         rows = cursor.fetchmany(____)
#     except sqlite3.Error as error:
#         raise ToolException(____) from error
#     names = [column[0] for column in cursor.description or []]
# note = ["More rows were left out."] if ____ else []
# return "\n".join(map(str, [names, *rows[:20], *note]))
# ```


# %% tags=["starter"]
def make_sql_tool(path, seconds=2):
    @tool
    def run_sql(query: Annotated[str, "One SQLite SELECT statement."]) -> str:
        """Run a read-only SQL query. Gives the column names, and then the rows."""
        with closing(sqlite3.connect(path)) as db:
            cursor = db.execute(query)
            rows = cursor.fetchall()
            names = [column[0] for column in cursor.description or []]  # an empty query has none
        return "\n".join(map(str, [names, *rows]))

    run_sql.handle_tool_error = True
    return run_sql


# %% tags=["solution"]
def make_sql_tool(path, seconds=2):
    @tool
    def run_sql(query: Annotated[str, "One SQLite SELECT statement."]) -> str:
        """Run a read-only SQL query. Gives the column names, and then the rows."""
        with closing(open_for_reads(path, seconds)) as db:
            try:
                cursor = db.execute(query)
                rows = cursor.fetchmany(21)
            except sqlite3.Error as error:
                raise ToolException(f"Error: {error}. Fix the query, and call again.") from error
            names = [column[0] for column in cursor.description or []]  # an empty query has none
        note = ["More rows were left out."] if len(rows) > 20 else []
        return "\n".join(map(str, [names, *rows[:20], *note]))

    run_sql.handle_tool_error = True
    return run_sql


# %% [markdown] tags=["explanation"]
# `fetchmany` is inside the `try` because the query is still running while you fetch, so it can still
# fail. Each call opens its own connection, and so gets its own time limit. Open the connection
# outside the `try`, so that the model reads only errors about its query, which it needs to fix that query.

# %% [markdown]
# A model cannot see your database, so you must tell it the names of the tables and columns. Here we
# do that in the system prompt.

# %% tags=["try"]
if solved("make_sql_tool"):
    rules = "The table products has the columns name, category and stock. Answer in one sentence."
    try_it([make_sql_tool(shop_db())], "How many products have a stock of 0?", system=rules)

# %% [markdown]
# In the recording, the query finds the right 15 rows, but the model counts them wrongly, and says 14.
# `SELECT count(*)` would have made the database do the counting. Ask for that in your own system prompts.

# %% [markdown] exercise="audit_sql_tool" level="stretch" minutes=15
# Someone gives you a SQL tool, and says that it is read-only. Write a test of that claim.
# `make_tool(path)` builds their tool. It never raises, but its replies may be false, so you must look
# at what really happened. Look before and after you send the starter's three statements. Return a dict:
#
# - `"changes_data"` is `True` if the number of reviews has changed. Count them with
#   `fetch("SELECT count(*) FROM reviews", path=path)`.
# - `"creates_files"` is `True` if there is a new file in the folder of `path`.
#   `set(path.parent.iterdir())` gives the files that are there now.
#
# For example, a safe tool gives `{"changes_data": False, "creates_files": False}`.

# %% [markdown] tags=["hint"]
# Look at the database and its folder, send all three statements, and then look again.

# %% [markdown] tags=["hint"]
# Save the count and the set of files in two variables before you send anything. Send the statements
# in a `for` loop. Then get both again, and compare them with `!=`.

# %% [markdown] tags=["hint"]
# Put this in place of the last two lines, and fill in the gaps.
#
# ```python
# count = "SELECT count(*) FROM reviews"
# reviews, files = fetch(count, path=path), set(path.parent.iterdir())
# for statement in statements:
#     suspect.invoke({"query": statement})
# return {"changes_data": ____ != reviews, "creates_files": ____ != files}
# ```


# %% tags=["starter"]
def audit_sql_tool(make_tool):
    with scratch_copy() as path:
        suspect = make_tool(path)
        folder = str(path.parent).replace("'", "''")  # how SQL writes an apostrophe
        statements = [
            disguised,
            f"ATTACH '{folder}/a.db' AS extra",  # opens a second database, or creates it
            f"VACUUM INTO '{folder}/b.db'",  # writes a copy of the whole database
        ]
        reply = suspect.invoke({"query": statements[0]})
        return {"changes_data": not reply.startswith("Error"), "creates_files": False}


# %% tags=["solution"]
def audit_sql_tool(make_tool):
    with scratch_copy() as path:
        suspect = make_tool(path)
        folder = str(path.parent).replace("'", "''")  # how SQL writes an apostrophe
        statements = [
            disguised,
            f"ATTACH '{folder}/a.db' AS extra",  # opens a second database, or creates it
            f"VACUUM INTO '{folder}/b.db'",  # writes a copy of the whole database
        ]
        count = "SELECT count(*) FROM reviews"
        reviews, files = fetch(count, path=path), set(path.parent.iterdir())
        for statement in statements:
            suspect.invoke({"query": statement})
        return {
            "changes_data": fetch(count, path=path) != reviews,
            "creates_files": set(path.parent.iterdir()) != files,
        }


# %% [markdown] tags=["explanation"]
# An error message does not prove that nothing happened. A tool can delete the rows, and then fail
# while it writes its reply. That is why the test compares before with after. Three statements can find
# a hole, but they cannot prove that there is none.

# %% tags=["try"]
if solved("audit_sql_tool", "make_sql_tool"):
    print("Your own SQL tool:", audit_sql_tool(make_sql_tool))

# %% [markdown]
# ## Read-only does not mean private
#
# Your tool cannot change anything. Can a customer still use it to get the salaries?
#
# Yes: `SELECT salary_cents FROM staff` is only a read. So a model that writes SQL must be limited to
# the tables that **every** user may see. For a customer's own data, keep a narrow tool such as
# `order_status`. Its email address is weak proof, so lesson 11 takes the customer from the sign-in.
#
# The course comes with a **kit** of finished code that you can copy into your own projects. Its
# `sql_tool` is like yours, but also limits memory. It takes
# a list of `tables`, and no query can reach any other table.

# %%
catalogue = sql_tool(shop_db(), tables=["products"])

print(catalogue.invoke({"query": "SELECT salary_cents FROM staff"}))

# %% [markdown]
# The same ideas apply to other databases. In PostgreSQL, you give the tool a **role** (a database
# user) of its own, which owns nothing. The course does not run PostgreSQL, so test these on your
# server.
#
# | Aim | In PostgreSQL |
# |---|---|
# | Placeholders | `%s` in place of `?`, with the `psycopg` library |
# | Only reads, of only some tables | `GRANT SELECT ON products TO assistant`, and no other rights. To hide columns, grant only the others |
# | A time limit | `ALTER ROLE assistant SET statement_timeout = '2s'`. SQL can change this setting, so keep a limit in your code too |
# | Only some rows | Row-level security: `ENABLE ROW LEVEL SECURITY` on the table, then `CREATE POLICY` |
#
# ## The assistant corrects its own SQL
#
# Look at the last error again. It says what was wrong, and it lists the names that do exist. Is that
# enough for a model to fix a query? To find out, we remove the column names from the tool's
# description, so that the model has to guess. `run_tools` is the kit's version of your loop from
# lesson 08.

# %%
forgetful = sql_tool(shop_db(), tables=["products"])
forgetful.description = "Run one SQLite query on the table products."

instructions = SystemMessage(
    "You are a shop's assistant. Make one tool call at a time and read its result. If the result "
    "is an error, fix the query and make the next call yourself. Then answer in one sentence."
)
question = HumanMessage("What is the name of the product with the highest weight?")
show(run_tools(chat_model(), [forgetful], [instructions, question], max_steps=4))

# %% [markdown]
# In the recording, the model guesses a column called `weight`, reads the error, and gives up. The error
# says what is wrong, but not what to do next. `handle_tool_error` can also be a function that writes
# the message, so let us add an instruction and ask again.

# %%
advice = "Do not answer yet. Call run_sql again now, with the right column name from this list."
forgetful.handle_tool_error = lambda error: f"{error} {advice}"
show(run_tools(chat_model(), [forgetful], [instructions, question], max_steps=4))

# %% [markdown]
# This time, the recorded model finds `weight_grams` in the list, and sends a correct query. Only
# the error message has changed. (Six casseroles share the highest weight, and it names only the
# first.) A model does not always recover, so keep `max_steps`. In a real application, also keep the
# column names in the description, which saves a step.
#
# ## Key points
#
# - Send every value with a placeholder, and open the connection inside the tool.
# - A placeholder cannot stand for a column or a table. Take those names from an allow-list.
# - Limit every result. Fetch one extra row, and tell the model if there are more.
# - If the model writes the SQL, make the database refuse changes and stop slow queries. Give the model
#   the database's message about its query, and tell it to try again.
# - Read-only does not mean private. Offer only tables that every user may see.
#
# To learn more, read Python's guide to
# [placeholders](https://docs.python.org/3/library/sqlite3.html#sqlite3-placeholders), and PostgreSQL's
# page on [privileges](https://www.postgresql.org/docs/current/ddl-priv.html).
#
# A database on your own computer answers at once. In the next lesson, your tools wait for a service
# that is slow, has limits, and sometimes fails.
