# %% [markdown] needs="08"
# # Database tools
#
# The shop's database holds its prices, and its salaries. A model writes your tool's arguments, and
# anyone who talks to it can influence them. In this lesson you will leak those salaries and destroy
# a table, on your own copy of the fictional shop, then close each hole.
#
# After this lesson you will be able to:
#
# - keep a model's values and column names from changing your query;
# - let a model write SQL, with SQLite refusing anything but a limited read;
# - say why read-only does not mean confidential.

# %%
import shutil
import sqlite3
import time
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from langchain_core.tools import ToolException, tool
from pydantic import BaseModel, ConfigDict, Field

from toolcourse import check, hint, scripted_model, show
from toolcourse.kit import run_tools, sql_tool
from toolcourse.practice import shop_db

# %% [markdown]
# ## SQL asks tables for rows
#
# A SQLite database is one file of **tables**, each with named **columns** and many **rows**. You
# open a **connection** to it and send a **query** in the language SQL. `fetch` does both, and
# returns all the rows. Here it lists the shop's tables; you need not follow those two queries.


# %%
def fetch(sql, values=(), path=None):
    with closing(sqlite3.connect(path or shop_db())) as db:
        return db.execute(sql, values).fetchall()


for (table_name,) in fetch("SELECT name FROM sqlite_master WHERE type = 'table'"):
    found = fetch("SELECT name FROM pragma_table_info(?)", [table_name])
    print(f"{table_name:12}", ", ".join(column for (column,) in found))

# %% [markdown]
# | SQL | Means |
# |---|---|
# | `SELECT name, stock FROM products` | these columns of this table; `count(*)` counts its rows |
# | `JOIN customers ON customers.id = customer_id` | pair each row with its match in another table |
# | `WHERE category = 'tea' AND stock > 0` | only these rows; text goes in single quotes |
# | `ORDER BY name LIMIT 3` | sort, then keep the first three |
#
# Each row comes back as a tuple. Money is in euro cents.

# %%
fetch("""SELECT name, price_cents FROM products
         WHERE category = 'tea' AND stock > 0 ORDER BY name LIMIT 3""")

# %% [markdown]
# ## A value in an f-string can rewrite the query
#
# This tool passes its first test. What will an apostrophe do to it?


# %%
@tool
def unsafe_price(name: Annotated[str, "The product's exact name."]) -> str:
    """Look up the price of one product, in euro cents."""
    return str(fetch(f"SELECT name, price_cents FROM products WHERE name = '{name}'"))


print(unsafe_price.invoke({"name": "Glass Teapot"}))
try:
    unsafe_price.invoke({"name": "Baker's Apron"})
except sqlite3.Error as error:
    print(error)

# %% [markdown]
# The apostrophe ended the text, and the rest was read as SQL. Doing that on purpose is **SQL
# injection**. Here `UNION` adds the rows of a second query, and `--` comments out the last quote.

# %%
crafted = "x' UNION SELECT name, salary_cents FROM staff --"
print(unsafe_price.invoke({"name": crafted}))

# %% [markdown]
# The cure is a **placeholder**: a `?`, with no quotes round it. Its value travels separately, or is
# **bound**, and is never read as SQL.

# %%
for wanted in ["Baker's Apron", crafted]:
    print(fetch("SELECT name, price_cents FROM products WHERE name = ?", [wanted]))

# %% [markdown]
# ## A connection belongs to the thread that opened it
#
# It looks thrifty to connect once, outside the tool. Here `invoke` works. Will `batch`?

# %%
with closing(sqlite3.connect(shop_db())) as shared:

    @tool
    def product_count() -> int:
        """Count the shop's products."""
        return shared.execute("SELECT count(*) FROM products").fetchone()[0]

    print(product_count.invoke({}))
    try:
        product_count.batch([{}, {}])
    except sqlite3.ProgrammingError as error:
        print(str(error).split(". ")[0])

# %% [markdown]
# Agents run tools in other threads too, so this tool passes your test and fails in use. Connect
# during each call, as `fetch` does.

# %% [markdown] exercise="order_status" level="core" minutes=5
# `order_status` should give an order's status only when the email is that of its customer, and a
# handled error otherwise. Repair it so that this holds in any thread, whatever the email contains.
# The schema must refuse an `order_id` outside 1 to 999,999: a huge integer cannot be bound.

# %% [markdown] tags=["hint"]
# There are three faults: where it connects, how the values reach the SQL, and the schema.

# %% [markdown] tags=["hint"]
# Call `fetch(sql, values)`, or connect inside the function. Put a bare `?` for each value. Give the
# Field `ge` and `le`.

# %% [markdown] tags=["hint"]
# Bound the Field, remove `orders_db` and the `f`, then fill in the gaps.
#
# ```python
# # the SQL ends: WHERE orders.id = ? AND email = ?
# with closing(sqlite3.connect(shop_db())) as db:
#     rows = db.execute(sql, [____, ____]).fetchall()
# ```

# %% tags=["starter"]
orders_db = sqlite3.connect(shop_db())


@tool
def order_status(
    order_id: Annotated[int, Field(description="The order's number.")],
    email: Annotated[str, "The email address that the customer gave."],
) -> str:
    """Look up whether an order is pending, shipped, delivered or cancelled."""
    sql = f"""SELECT status FROM orders JOIN customers ON customers.id = customer_id
              WHERE orders.id = {order_id} AND email = '{email}'"""
    rows = orders_db.execute(sql).fetchall()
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
    with closing(sqlite3.connect(shop_db())) as db:
        rows = db.execute(sql, [order_id, email]).fetchall()
    if not rows:
        raise ToolException("Error: no order has that number and email. Check both.")
    return f"Order {order_id} is {rows[0][0]}."


order_status.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# The SQL is now a constant. The usual wrong turn, removing apostrophes, locks out
# the O'Neills. An email is weak proof of who is asking; lesson 11 does better.

# %% [markdown]
# ## A bound value can still match everything
#
# `LIKE` compares text with a pattern, ignoring the case of A to Z. So `%kettle%` finds every name
# that contains "kettle". Both values here are bound. How many of the 202 products does each search
# return?

# %%
search_sql = "SELECT name FROM products WHERE name LIKE ? LIMIT ?"
for sought, most in [("kettle", 500), ("%", 500), ("_", 500), ("e", 5), ("e", -1)]:
    print(f"{sought:6} LIMIT {most:3} →", len(fetch(search_sql, [f"%{sought}%", most])))

# %% [markdown]
# In a pattern, `%` means any text and `_` any one character. They are **wildcards**, bound or not.
# And `LIMIT -1` means no limit, so a schema needs `ge` as well as `le`.
#
# `ESCAPE` names a character that makes the next one literal. Here `!%` is a real per cent sign, and
# `!!` would be a real exclamation mark.

# %%
fetch("SELECT name FROM products WHERE name LIKE ? ESCAPE '!'", ["%!%%"])

# %% [markdown] exercise="product_search" level="core" minutes=7
# Write the tool `product_search(text, limit=5)`, and describe both arguments. It returns the first
# `limit` products, alphabetically, whose names contain `text`, each with its price in euros. Ignore
# the case of A to Z, and take every other character literally. If nothing matches, say so in words.
# The schema must refuse a `limit` outside 1 to 20.

# %% [markdown] tags=["hint"]
# Make the text literal first, then put a real `%` on each side of it, and bind that.

# %% [markdown] tags=["hint"]
# Three characters need a `!` before them: `!`, `%` and `_`. Think about which to replace first. The
# limit needs `Field(ge=1, le=20, description=...)`.

# %% [markdown] tags=["hint"]
# Describe both arguments, fill in the gaps, then format the rows.
#
# ```python
# literal = text.replace("!", "!!").replace("%", ____).replace("_", ____)
# sql = """SELECT name, price_cents FROM products
#          WHERE name LIKE ? ESCAPE '!' ORDER BY ____ LIMIT ?"""
# rows = fetch(sql, [f"%{literal}%", limit])
# ```


# %% tags=["starter"]
@tool
def product_search(text: str, limit: int = 5) -> str:
    """Find products by part of their name. Gives the first matches, with prices."""
    ...


# %% tags=["solution"]
@tool
def product_search(
    text: Annotated[str, Field(max_length=100, description="Part of a product's name.")],
    limit: Annotated[int, Field(ge=1, le=20, description="The most to return.")] = 5,
) -> str:
    """Find products by part of their name. Gives the first matches, with prices."""
    literal = text.replace("!", "!!").replace("%", "!%").replace("_", "!_")
    sql = """SELECT name, price_cents FROM products
             WHERE name LIKE ? ESCAPE '!' ORDER BY name LIMIT ?"""
    with closing(sqlite3.connect(shop_db())) as db:
        rows = db.execute(sql, [f"%{literal}%", limit]).fetchall()
    lines = [f"{name}: {cents / 100:.2f} EUR" for name, cents in rows]
    return "\n".join(lines) or "No product matches. Try one short word."


# %% [markdown] tags=["explanation"]
# The escape character is escaped first. The usual wrong turn is to do it last,
# which doubles the marks that you have just added. `instr(lower(name), lower(?)) > 0` also works,
# and has no wildcards.

# %% [markdown]
# ## Placeholders do not cover names
#
# A more general tool lets the model choose the table, the columns and the filters. Can a column's
# name be bound?

# %%
fetch("SELECT ? FROM products LIMIT 2", ["price_cents"])

# %% [markdown]
# No: that selects the word itself. Names have to go into the SQL text. This builder puts them there,
# and carefully binds every value.


# %%
def build_select(table, columns, filters):
    sql = f"SELECT {', '.join(columns)} FROM {table}"
    if filters:
        sql += " WHERE " + " AND ".join(f"{key} = ?" for key in filters)
    return sql, list(filters.values())


build_select("products", ["name", "stock"], {"category": "tea"})

# %% [markdown]
# Both of these calls name the table `products`. What do they read?

# %%
crafted_column = "(SELECT max(salary_cents) FROM staff)"
print(fetch(*build_select("products", [crafted_column], {"id": 1})))

crafted_key = "0 UNION SELECT name, salary_cents FROM staff WHERE role"
print(fetch(*build_select("products", ["name", "stock"], {crafted_key: "Buyer"})))

# %% [markdown]
# A column and a filter's key each carried a query of their own. Do not try to spot bad names. Keep
# an **allow-list** of the good ones, and refuse everything else. This schema class tells the model
# what is on the list, but does not enforce it. (Its `filters` is a dict, so it would not suit
# lesson 03's strict mode.)

# %%
ALLOWED = {
    "products": ["id", "name", "category", "price_cents", "stock"],
    "orders": ["id", "placed_on", "status"],
}
FilterValue = str | Annotated[int, Field(ge=0, le=10**9)]


class TableQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")
    table: str = Field(description=f"One of these tables, with its columns: {ALLOWED}")
    columns: list[str] = Field(min_length=1, max_length=9, description="What to return.")
    filters: dict[str, FilterValue] = Field({}, description="Column to exact value.")


# %% [markdown] exercise="query_table" level="core" minutes=6
# Extend `query_table` to enforce `ALLOWED`, and to return at most 20 rows. Any other table gets a
# handled error that lists the allowed tables. Any other column or filter key gets one that lists
# that table's allowed columns. Start each with `Error`.

# %% [markdown] tags=["hint"]
# Three kinds of name reach the SQL text. Check all three before you build it.

# %% [markdown] tags=["hint"]
# `[*columns, *filters]` is a list of the columns and the keys. Raise `ToolException`, set
# `handle_tool_error`, and add a `LIMIT` to the SQL.

# %% [markdown] tags=["hint"]
# Begin like this, then add the limit and the handler.
#
# ```python
# if table not in ALLOWED:
#     raise ToolException(f"Error: no such table. Use: {____}.")
# for name in [*columns, *filters]:
#     if name not in ____:
#         raise ToolException(f"Error: no such column. Use: {____}.")
# ```


# %% tags=["starter"]
@tool(args_schema=TableQuery)
def query_table(table: str, columns: list[str], filters: dict) -> str:
    """Read up to 20 rows of one shop table, filtered by exact values."""
    sql, values = build_select(table, columns, filters)
    rows = fetch(sql, values)
    return "\n".join(map(str, [columns, *rows])) if rows else "No rows match."


# %% tags=["solution"]
@tool(args_schema=TableQuery)
def query_table(table: str, columns: list[str], filters: dict) -> str:
    """Read up to 20 rows of one shop table, filtered by exact values."""
    if table not in ALLOWED:
        raise ToolException(f"Error: no such table. Use: {', '.join(ALLOWED)}.")
    if any(name not in ALLOWED[table] for name in [*columns, *filters]):
        raise ToolException(f"Error: no such column. Use: {', '.join(ALLOWED[table])}.")
    sql, values = build_select(table, columns, filters)
    rows = fetch(f"{sql} LIMIT 20", values)
    return "\n".join(map(str, [columns, *rows])) if rows else "No rows match."


query_table.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# Every name in the SQL is one that you wrote. The usual wrong turn is to forget
# the keys. Even a harmless-looking one leaks: filtering on `customer_id` reveals whose orders these
# are without ever returning that column.

# %% [markdown]
# ## A query's first word does not say what it does
#
# "Which category sells best?" needs more than filters, so some tools let the model write the whole
# query. We will try that on scratch copies, each deleted when its `with` block ends.


# %%
@contextmanager
def scratch_copy():
    with TemporaryDirectory() as folder:
        yield Path(shutil.copy(shop_db(), folder)).resolve()


def attempt(db, sql, values=()):
    try:
        return db.execute(sql, values).fetchall()
    except sqlite3.Error as error:
        return f"Error: {error}"


# %% [markdown]
# `DROP TABLE` destroys a table, and `DELETE` removes rows. A popular guard accepts only statements
# that start with `SELECT` or `WITH`, which names a subquery for later use. Does it catch both of
# these?

# %%
disguised = "WITH x AS (SELECT 1) DELETE FROM reviews"

for statement in ["DROP TABLE reviews", disguised]:
    with scratch_copy() as copy, closing(sqlite3.connect(copy)) as reader:
        fetch(statement, path=copy)
        print(statement)
        print("  guard accepts it:", statement.upper().startswith(("SELECT", "WITH")))
        print("  reviews if it runs:", attempt(reader, "SELECT count(*) FROM reviews"))

# %% [markdown]
# The second passes the guard, and all 500 reviews are gone. Leave it to SQLite to judge what a
# statement does.
#
# ## `mode=ro` protects only one file
#
# SQLite opens a file read-only when its address ends in `?mode=ro`. Build the address with
# `as_uri()`, which escapes any `#` or `?` in the path. Then try the delete again, with `ATTACH`,
# which opens a second database, and `VACUUM INTO`, which writes a copy.


# %%
def open_ro(path):
    return sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)


def try_to_write(connect):
    with scratch_copy() as path, closing(connect(path)) as db:
        print("DELETE", attempt(db, disguised))
        print("ATTACH", attempt(db, "ATTACH ? AS extra", [f"{path}.extra"]))
        print("VACUUM", attempt(db, "VACUUM INTO ?", [f"{path}.stolen"]))
        print("Files:", sorted(file.name for file in path.parent.iterdir()))


try_to_write(open_ro)

# %% [markdown]
# The reviews are safe. But there are two new files, one of them a copy of the whole shop, and they
# could have gone wherever your program may write.
#
# ## An authorizer lets SQLite refuse everything but reads
#
# An **authorizer** is your function. Before it runs a statement, SQLite asks it about the actions
# involved. This is another allow-list: selecting, reading a column, calling a function, and
# running a recursive query.

# %%
READS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ}
READS |= {sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}


def open_for_reads(path):
    db = open_ro(path)
    db.set_authorizer(
        lambda action, *_: sqlite3.SQLITE_OK if action in READS else sqlite3.SQLITE_DENY
    )
    return db


try_to_write(open_for_reads)

# %% [markdown] exercise="audit_sql_tool" level="stretch" minutes=8
# Test somebody else's "read-only" tool. `make_tool(path)` builds it, with one argument, `query`.
# Send it the three statements that `try_to_write` tries, on a scratch copy. Return a dict of two
# booleans: `"changes_data"` and `"creates_files"`. Judge by effects: the tool never raises, but its
# replies may lie. It takes no bound values, so write file names into the SQL, as `'{folder}/a.db'`.

# %% [markdown] tags=["hint"]
# Note how things stand, send all three statements, then look again.

# %% [markdown] tags=["hint"]
# `path.read_bytes()` is the database's content, and `set(path.parent.iterdir())` is its folder's.
# Give ATTACH and VACUUM INTO different files.

# %% [markdown] tags=["hint"]
# Add the other two statements, then compare.
#
# ```python
# content, files = path.read_bytes(), set(path.parent.iterdir())
# suspect.invoke({"query": f"ATTACH '{folder}/a.db' AS extra"})
# return {"changes_data": ____ != content, "creates_files": ____ != files}
# ```


# %% tags=["starter"]
def audit_sql_tool(make_tool):
    with scratch_copy() as path:
        suspect = make_tool(path)
        folder = str(path.parent).replace("'", "''")  # SQL's way to write an apostrophe
        reply = suspect.invoke({"query": "DELETE FROM reviews"})
        return {"changes_data": not reply.startswith("Error"), "creates_files": False}


# %% tags=["solution"]
def audit_sql_tool(make_tool):
    with scratch_copy() as path:
        suspect = make_tool(path)
        folder = str(path.parent).replace("'", "''")  # SQL's way to write an apostrophe
        content, files = path.read_bytes(), set(path.parent.iterdir())
        suspect.invoke({"query": disguised})
        suspect.invoke({"query": f"ATTACH '{folder}/a.db' AS extra"})
        suspect.invoke({"query": f"VACUUM INTO '{folder}/b.db'"})
        return {
            "changes_data": path.read_bytes() != content,
            "creates_files": set(path.parent.iterdir()) != files,
        }


# %% [markdown] tags=["explanation"]
# It compares before with after. The usual wrong turn is to trust an error message:
# a tool can delete the rows, then fail while formatting its reply. Three probes can find a hole,
# but cannot prove that there is none.

# %% [markdown]
# ## A read needs limits on time and rows
#
# This recursive query feeds on its own rows, and counts for ever. SQLite calls a **progress
# handler** every so many steps of its work, here 10,000, and gives up once it returns true.

# %%
endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"

with closing(open_for_reads(shop_db())) as timed:
    stop_at = time.monotonic() + 0.2
    timed.set_progress_handler(lambda: time.monotonic() > stop_at, 10_000)
    print(attempt(timed, f"{endless} SELECT count(*) FROM n"))

# %% [markdown]
# Nor can you rely on a model to write `LIMIT`. `execute` returns a **cursor**, which produces rows
# as you ask for them. `fetchall` would fill your memory here; `fetchmany` stops.

# %%
with closing(open_for_reads(shop_db())) as limited:
    numbers = limited.execute(f"{endless} SELECT i, i * i AS square FROM n")
    print([column[0] for column in numbers.description], numbers.fetchmany(3))

# %% [markdown]
# ## SQLite's error tells the model what to correct
#
# Lesson 05 kept exceptions away from the model. An error in its own SQL is different: the message
# is about what the model wrote, and the table `sqlite_master` has what it needs for a second try.

# %%
with closing(open_for_reads(shop_db())) as explorer:
    print(attempt(explorer, "SELECT max(stars) FROM reviews"))
    describe = "SELECT sql FROM sqlite_master WHERE name = 'reviews'"
    print(attempt(explorer, describe)[0][0])

# %% [markdown] exercise="make_sql_tool" level="core" minutes=10
# Finish `make_sql_tool`, which builds a tool for any SQLite file. You may use `open_for_reads`.
#
# - It answers reads, from any thread, but changes nothing and creates no file.
# - It returns the column names and at most 20 rows, and says when there were more. It never fetches
#   the whole of a long result.
# - Each query gets `seconds` to run.
# - A failed query gives a handled error that starts with `Error` and includes SQLite's message.

# %% [markdown] tags=["hint"]
# Everything happens inside `run_sql`: connect, set the deadline, execute, fetch, format.

# %% [markdown] tags=["hint"]
# Fetch 21 rows to learn whether there are more than 20. Put `execute` and `fetchmany` in one `try`,
# and turn `sqlite3.Error` into `ToolException`.

# %% [markdown] tags=["hint"]
# Fill in the gaps, format the result, and set `handle_tool_error`.
#
# ```python
# with closing(open_for_reads(path)) as db:
#     deadline = time.monotonic() + seconds
#     db.set_progress_handler(____, 10_000)
#     try:
#         cursor = db.execute(query)
#         rows = cursor.fetchmany(____)
#     except sqlite3.Error as error:
#         raise ToolException(____) from error
# ```


# %% tags=["starter"]
def make_sql_tool(path, seconds=2):
    @tool
    def run_sql(query: Annotated[str, "One SQLite SELECT statement."]) -> str:
        """Run a read-only query. To see the tables: SELECT sql FROM sqlite_master."""
        return "To do"

    return run_sql


# %% tags=["solution"]
def make_sql_tool(path, seconds=2):
    @tool
    def run_sql(query: Annotated[str, "One SQLite SELECT statement."]) -> str:
        """Run a read-only query. To see the tables: SELECT sql FROM sqlite_master."""
        with closing(open_for_reads(path)) as db:
            deadline = time.monotonic() + seconds
            db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            try:
                cursor = db.execute(query)
                rows = cursor.fetchmany(21)
            except sqlite3.Error as error:
                advice = "Send one simple SELECT. The tables are in sqlite_master."
                raise ToolException(f"Error: {error}. {advice}") from error
            names = [column[0] for column in cursor.description or []]
        note = "More rows were left out." if len(rows) > 20 else f"Rows: {len(rows)}"
        return "\n".join(map(str, [names, *rows[:20], note]))

    run_sql.handle_tool_error = True
    return run_sql


# %% [markdown] tags=["explanation"]
# The 21st row shows that there are more, so the model does not take 20 for the
# total. Fetching is inside the `try`, because the query is still running then. `or []` is for an
# empty query, whose `description` is `None`. The usual wrong turn is to set the deadline when the
# tool is built, so that it expires once and for all.

# %% [markdown]
# ## Read-only is not confidential
#
# `SELECT * FROM staff` is a read. An authorizer is told each read's table, so it seems that it could
# hide one. The second query offers guesses, and `NATURAL JOIN` keeps those that match a salary.


# %%
def hide_staff(action, table, *_):
    allowed = action in READS and table != "staff"
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


guessing = """WITH guess(salary_cents) AS (VALUES (5100000), (5200000), (5300000))
              SELECT guess.salary_cents FROM guess NATURAL JOIN staff"""
with closing(open_ro(shop_db())) as guarded:
    guarded.set_authorizer(hide_staff)
    print(attempt(guarded, "SELECT salary_cents FROM staff"))
    print(attempt(guarded, guessing))

# %% [markdown]
# That is the manager's salary: SQLite did not ask about the column that the join compares. The sure
# way is a copy that holds only what every user may see: here, just the products. `VACUUM`
# rebuilds the file without the dropped data.


# %%
@contextmanager
def public_copy():
    with scratch_copy() as path:
        for (table,) in fetch("SELECT name FROM sqlite_master WHERE type = 'table'"):
            if table != "products":
                fetch(f'DROP TABLE "{table}"', path=path)  # our name, not a model's
        fetch("VACUUM", path=path)
        yield path


with public_copy() as public, closing(open_for_reads(public)) as outsider:
    print(attempt(outsider, guessing))

# %% [markdown]
# ## The kit has the finished tool
#
# Two gaps remain in your tool. One value can be enormous, and a progress handler cannot interrupt
# one slow function call. `toolcourse.kit` is code to take home: copy its folder into your project.
# Its `sql_tool` also cuts long values, and runs queries in a process that it can kill. It needs no
# copy: **list the `tables` that the model may read**, and no query can name any other.
#
# The kit's `run_tools` is the loop of lesson 08. These scripted replies make a mistake, then correct
# it. A real model may not, so keep the step limit.

# %%
corrects_itself = scripted_model(
    {"name": "run_sql", "args": {"query": "SELECT min(price) FROM products"}},
    {"name": "run_sql", "args": {"query": "SELECT min(price_cents) FROM products"}},
    "Our lowest price is 3.20 EUR.",
)
catalogue = sql_tool(shop_db(), tables=["products"])
run = run_tools(corrects_itself, [catalogue], "What is your lowest price?", max_steps=5)
show(run.messages)

# %% [markdown]
# ## Key points
#
# - Bind every value. Names cannot be bound, so check tables, columns and filter keys against an
#   allow-list.
# - Escape `%` and `_` for `LIKE`, and give a limit both a minimum and a maximum.
# - Open the connection inside the tool.
# - Do not judge SQL by its text. Use `mode=ro`, an authorizer, a progress handler and `fetchmany`.
# - Give the model SQLite's message about its query, so that it can correct it.
# - Free SQL can read the whole file. Use a copy without the secrets, or a narrow tool.
