# %% [markdown] needs="05"
# # Artifacts and direct returns
#
# The owner wants a monthly sales report, with every product in it. So far, all that a tool returns
# has gone to the model. But a report is mostly for a person to look at.
#
# After this lesson you will be able to:
#
# - give the model a summary, and your program the whole result;
# - hand over a table, a chart or a PDF from a tool;
# - say what `return_direct` does, and what it leaves to you.

# %%
import sqlite3
from contextlib import closing
from typing import Annotated, Literal

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.messages import ToolMessage
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.tools import ToolException, tool
from pydantic import Field

from toolcourse import chat_model, check, hint, scripted_model, show
from toolcourse.practice import shop_db

# %% [markdown]
# This query adds up a month's sales for each product, largest first. Cancelled orders do not count.

# %%
SALES_SQL = """
    SELECT sku, name AS product, category, SUM(quantity) AS units,
           SUM(quantity * unit_price_cents) / 100.0 AS revenue_eur
    FROM orders JOIN order_items ON order_id = orders.id JOIN products ON products.id = product_id
    WHERE substr(placed_on, 1, 7) = ? AND status != 'cancelled'
    GROUP BY products.id ORDER BY revenue_eur DESC, name
"""


def sales_in(month: str) -> list[dict]:
    with closing(sqlite3.connect(shop_db())) as db:
        db.row_factory = sqlite3.Row  # rows that know their column names
        return [dict(row) for row in db.execute(SALES_SQL, [month])]


sales_in("2026-03")[0]

# %% [markdown]
# A model reads text in **tokens**: words, or pieces of words. Hosted models charge by the token,
# and every model has a **context window**, the most tokens that it can take at once. The course's
# small model is set up with 4,096. Will one month fit? `tool_call` saves us typing out whole calls.

# %%
Month = Annotated[str, "The month as YYYY-MM, such as 2026-01"]


@tool
def all_sales(month: Month) -> dict:
    """List a month's sales for every product."""
    return {"rows": sales_in(month)}


def tool_call(name: str, **args) -> dict:
    return {"type": "tool_call", "name": name, "args": args, "id": "call_1"}


everything = all_sales.invoke(tool_call("all_sales", month="2026-03"))
print(f"About {count_tokens_approximately([everything]):,} tokens")

# %% [markdown]
# It will not, even before we add a question. The count is an estimate, at four characters to a
# token; each model splits text its own way. A larger model has the room, but the rows stay in the
# conversation, and are sent again with every later request.
#
# ## A tool can return two things
#
# With `response_format="content_and_artifact"`, a tool returns a pair. The first part is the
# **content**, which the model reads. The second is the **artifact**: any Python object, kept for
# your program.


# %%
@tool(response_format="content_and_artifact")
def sales_summary(month: Month) -> tuple[str, list[dict]]:
    """Report a month's total sales, and the product that earned most."""
    rows = sales_in(month)
    if not rows:
        raise ToolException("Error: no records for that month. Give a month of 2026 as YYYY-MM.")
    total = sum(row["revenue_eur"] for row in rows)
    return f"Sales in {month} were {total:.2f} euros. {rows[0]['product']} earned most.", rows


sales_summary.handle_tool_error = True

summary = sales_summary.invoke(tool_call("sales_summary", month="2026-03"))
show(summary)
print(f"About {count_tokens_approximately([summary])} tokens")

# %% [markdown]
# That is over 99% fewer tokens, and every row is still there, in `summary.artifact`. Is the
# content enough for a model to answer from?

# %%
question = "What were our total sales in March 2026?"
limit = ModelCallLimitMiddleware(run_limit=4)
assistant = create_agent(chat_model(), [sales_summary], middleware=[limit])

show(assistant.invoke({"messages": [question]}))

# %% [markdown]
# In the recording it is: the answer has the right total, and repeats the content almost exactly.
#
# ## The artifact is not sent to the model
#
# You need not take the card's word for that. As in lesson 05, a `Script` keeps the requests that
# were sent to its model. Here is the tool's message as it left your program.

# %%
from toolcourse.models import Script

script = Script({"name": "sales_summary", "args": {"month": "2026-03"}}, "Here is the report.")
result = create_agent(script.model(), [sales_summary]).invoke({"messages": [question]})

print("Sent:", script.requests[-1]["messages"][-1])
print("Kept:", len(result["messages"][-2].artifact), "rows")

# %% [markdown]
# So the model cannot say which product came second. Whatever it needs for its answer must be in
# the content. Never return just "Report ready" and expect it to know the figures.

# %% [markdown] exercise="low_stock" level="core" minutes=4
# The buyer wants a list of what to reorder, and this tool sends the whole list to the model. Change
# it so that:
#
# - the artifact is `rows`, even when that list is empty;
# - the content, in under 200 characters, gives two numbers in digits: how many products were found,
#   and how many of them are sold out (their `"stock"` is 0).

# %% [markdown] tags=["hint"]
# Two things change: the decorator, and what the function returns.

# %% [markdown] tags=["hint"]
# Pass `response_format="content_and_artifact"` to `@tool`, and return a sentence and the rows, with
# a comma between them. `len(rows)` is one of the two numbers.

# %% [markdown] tags=["hint"]
# Change the decorator, then fill in the gaps.
#
# ```python
# sold_out = len([row for row in rows if ____])
# return f"Found {len(rows)} products, of which {sold_out} are sold out.", ____
# ```

# %% tags=["starter"]
LOW_STOCK_SQL = "SELECT name, stock FROM products WHERE stock < ? ORDER BY stock, name"
StockLevel = Annotated[int, Field(le=100_000, description="Find products with fewer in stock")]


@tool
def low_stock(below: StockLevel):
    """Find the products that are running low."""
    with closing(sqlite3.connect(shop_db())) as db:
        rows = [{"product": name, "stock": n} for name, n in db.execute(LOW_STOCK_SQL, [below])]
    return {"rows": rows}


# %% tags=["solution"]
LOW_STOCK_SQL = "SELECT name, stock FROM products WHERE stock < ? ORDER BY stock, name"
StockLevel = Annotated[int, Field(le=100_000, description="Find products with fewer in stock")]


@tool(response_format="content_and_artifact")
def low_stock(below: StockLevel):
    """Find the products that are running low."""
    with closing(sqlite3.connect(shop_db())) as db:
        rows = [{"product": name, "stock": n} for name, n in db.execute(LOW_STOCK_SQL, [below])]
    sold_out = sum(row["stock"] == 0 for row in rows)
    return f"Products with stock below {below}: {len(rows)}. Of those, sold out: {sold_out}.", rows


# %% [markdown] tags=["explanation"]
# The content stays one line however long the list grows, and Python does the
# counting. The usual wrong turn is to return the pair and forget `response_format`. Nothing
# complains: the whole pair goes to the model as text.

# %% [markdown]
# ## Only a whole tool call brings the artifact back
#
# The function returns a pair. What do you expect from `invoke` with the arguments alone?

# %%
sales_summary.invoke({"month": "2026-03"})

# %% [markdown]
# Only the content. The artifact travels on a tool message, and you get a message only for a whole
# tool call. Even then it may be missing: a tool that raises never reaches its `return`.

# %%
failed = sales_summary.invoke(tool_call("sales_summary", month="March"))

print(failed.content)
print("status:", failed.status, "| artifact:", failed.artifact)

# %% [markdown] exercise="collect_artifacts" level="core" minutes=3
# This plain function should run a list of whole tool calls on one tool, once each, and return a
# dict from each call's id to its artifact. Repair it. Leave out a call that gives no artifact, such
# as a handled error. An empty list is still an artifact, so keep it.

# %% [markdown] tags=["hint"]
# What does `invoke` give back for `call["args"]`, and what for `call`?

# %% [markdown] tags=["hint"]
# Invoke with the whole call, and read `.artifact` on the message. It is `None` when there is no
# artifact.

# %% [markdown] tags=["hint"]
# Fill in the gaps in the loop.
#
# ```python
# message = a_tool.invoke(____)
# if message.artifact is not ____:
#     artifacts[call["id"]] = ____
# ```


# %% tags=["starter"]
def collect_artifacts(a_tool, calls: list[dict]) -> dict:
    artifacts = {}
    for call in calls:
        content, artifact = a_tool.invoke(call["args"])
        artifacts[call["id"]] = artifact
    return artifacts


# %% tags=["solution"]
def collect_artifacts(a_tool, calls: list[dict]) -> dict:
    artifacts = {}
    for call in calls:
        message = a_tool.invoke(call)
        if message.artifact is not None:
            artifacts[call["id"]] = message.artifact
    return artifacts


# %% [markdown] tags=["explanation"]
# `is not None` covers both a handled error and a tool that never makes an
# artifact. The usual wrong turn is `if message.artifact:`, which also drops an empty list, so that
# "nothing to reorder" looks like a failure.

# %% [markdown]
# ## An artifact can hold a table and a chart
#
# This function draws a chart with matplotlib and returns it as `bytes`: the contents of a PNG file,
# held in memory. It uses `Figure` rather than the better-known `pyplot`, which shares one current
# figure across the program. Tools run side by side in threads, and could draw on each other's.

# %%
import logging
from collections import Counter
from io import BytesIO

logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # hides a first-run notice
from matplotlib.figure import Figure


def category_chart(rows: list[dict], title: str) -> bytes:
    revenue = Counter()
    for row in rows:
        revenue[row["category"]] += row["revenue_eur"]
    figure = Figure(figsize=(5, 2.4), layout="constrained")
    axes = figure.subplots(subplot_kw={"title": title, "xlabel": "Revenue in euros"})
    axes.barh(*zip(*reversed(revenue.most_common()), strict=True))
    png = BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()


# %% [markdown]
# There is only one artifact, so put several things in a dict. The content says what is attached,
# since the model has no other way to know.


# %%
@tool(response_format="content_and_artifact")
def sales_report(month: Month) -> tuple[str, dict]:
    """Make a month's sales report, with a table of products and a chart of categories."""
    rows = sales_in(month)
    if not rows:
        raise ToolException("Error: no records for that month. Give a month of 2026 as YYYY-MM.")
    total = sum(row["revenue_eur"] for row in rows)
    content = f"Sales in {month} were {total:.2f} euros. A table and a chart are attached."
    return content, {"rows": rows, "png": category_chart(rows, f"Sales in {month}")}


sales_report.handle_tool_error = True

report = sales_report.invoke(tool_call("sales_report", month="2026-03"))
show(report)

# %% [markdown]
# Nothing displays an artifact for you. That is your program's job, and here the program is a
# notebook, which shows the top five rows. The table is HTML, so each value goes through `escape`.

# %%
from html import escape

from IPython.display import HTML, Image, display


def html_table(rows: list[dict]) -> str:
    lines = [rows[0].keys(), *(row.values() for row in rows)] if rows else []
    cells = ["".join(f"<td>{escape(str(value))}</td>" for value in line) for line in lines]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in cells) + "</table>"


display(HTML(html_table(report.artifact["rows"][:5])))
display(Image(report.artifact["png"], alt="A bar chart of March's revenue by category"))

# %% [markdown]
# Text from a database must stay text. Unescaped, the `<and>` in this product's description would
# be read as a tag and vanish, and a `<script>` could run in your web page.

# %%
print(html_table([{"description": "Five teas <and> a spoon, boxed & wrapped."}]))

# %% [markdown]
# ## A document is bytes too
#
# The library fpdf2 writes PDFs. Its built-in fonts hold only Latin-1, a small set of western
# European characters. See what that does to a price.

# %%
from fpdf import FPDF
from fpdf.errors import FPDFUnicodeEncodingException

page = FPDF()
page.add_page()
page.set_font("Helvetica")
try:
    page.cell(text="€12.50")
except FPDFUnicodeEncodingException as error:
    print(error)

# %% [markdown]
# A customer called Łucja would crash it too. So `make_pdf` loads DejaVu Sans, a font that comes
# with matplotlib and covers the European alphabets. We read the result back with pypdf.

# %%
from pathlib import Path

from matplotlib import get_data_path
from pypdf import PdfReader


def make_pdf(headings: list[str], table: list[list]) -> bytes:
    pdf = FPDF()
    pdf.add_page()
    pdf.add_font("DejaVu", fname=Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
    pdf.set_font("DejaVu", size=12)
    pdf.write(h=8, text="\n".join(headings) + "\n\n")
    with pdf.table(first_row_as_headings=False) as grid:  # headings would need a bold font
        for row in table:
            grid.row([str(value) for value in row])
    return bytes(pdf.output())


quote = make_pdf(["Quotation", "For Łucja"], [["Product", "Price"], ["Glass Teapot", "€24.00"]])
print(PdfReader(BytesIO(quote)).pages[0].extract_text())

# %% [markdown]
# No file was written. A tool that returns bytes leaves your program to choose between a download,
# an email and the disk, and gives the model no say in a file's path. To open this one, save it
# with `Path("quote.pdf").write_bytes(quote)`.

# %% [markdown] exercise="invoice_pdf" level="core" minutes=8
# Finish the invoice tool. The queries are written, and `make_pdf` is yours to use. Give all money
# in euros with two decimals, such as `82.80`.
#
# - The artifact is a PDF, as bytes. It shows the order's number, the customer's name (even
#   Łucja's), each product with its quantity and amount (quantity × price), and the total.
# - The content gives the order's number and the total, in under 200 characters.
# - An unknown order, or one whose status is `"cancelled"`, gets a handled `ToolException` whose
#   text starts with `Error`.
#
# To see your invoice, save `invoice_pdf.invoke(tool_call("invoice_pdf", order_id=1001)).artifact`.

# %% [markdown] tags=["hint"]
# Deal with the two errors first. Then build the table as a list of rows, as for `quote`.

# %% [markdown] tags=["hint"]
# As with `sales_report`, you need `response_format`, `raise ToolException(...)` and
# `handle_tool_error`. `f"{cents / 100:.2f}"` writes cents as euros.

# %% [markdown] tags=["hint"]
# Fill in the gaps. Change the decorator and set `handle_tool_error` too.
#
# ```python
# if order is None or order[1] == "cancelled":
#     raise ToolException("Error: ____")
# lines = [[product, n, f"{____:.2f}"] for product, n, cents in items]
# total = f"{sum(____ for product, n, cents in items) / 100:.2f}"
# pdf = make_pdf([f"Invoice {order_id}", order[0]], [*lines, ["Total", "", total]])
# return f"____", pdf
# ```

# %% tags=["starter"]
ORDER_SQL = """SELECT name, status FROM orders JOIN customers ON customers.id = customer_id
               WHERE orders.id = ?"""
ITEMS_SQL = """SELECT name, quantity, unit_price_cents FROM order_items
               JOIN products ON products.id = product_id WHERE order_id = ? ORDER BY name"""


@tool
def invoice_pdf(order_id: Annotated[int, Field(ge=1, le=999_999, description="The order number")]):
    """Make the PDF invoice for an order."""
    with closing(sqlite3.connect(shop_db())) as db:
        order = db.execute(ORDER_SQL, [order_id]).fetchone()  # (customer, status), or None
        items = db.execute(ITEMS_SQL, [order_id]).fetchall()  # [(product, quantity, cents), ...]
    ...


# %% tags=["solution"]
ORDER_SQL = """SELECT name, status FROM orders JOIN customers ON customers.id = customer_id
               WHERE orders.id = ?"""
ITEMS_SQL = """SELECT name, quantity, unit_price_cents FROM order_items
               JOIN products ON products.id = product_id WHERE order_id = ? ORDER BY name"""


@tool(response_format="content_and_artifact")
def invoice_pdf(order_id: Annotated[int, Field(ge=1, le=999_999, description="The order number")]):
    """Make the PDF invoice for an order."""
    with closing(sqlite3.connect(shop_db())) as db:
        order = db.execute(ORDER_SQL, [order_id]).fetchone()
        items = db.execute(ITEMS_SQL, [order_id]).fetchall()
    if order is None:
        raise ToolException(f"Error: there is no order {order_id}. Ask for the number again.")
    customer, status = order
    if status == "cancelled":
        raise ToolException(f"Error: order {order_id} was cancelled, so it has no invoice.")

    lines = [[product, n, f"€{n * cents / 100:.2f}"] for product, n, cents in items]
    total = f"€{sum(n * cents for _, n, cents in items) / 100:.2f}"
    pdf = make_pdf(
        [f"Invoice for order {order_id}", f"Customer: {customer}"],
        [["Product", "Quantity", "Amount"], *lines, ["Total", "", total]],
    )
    return f"The invoice for order {order_id} is attached. Its total is {total}.", pdf


invoice_pdf.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# One `total`, added up in whole cents, goes to both the PDF and the model, so they
# cannot disagree. The usual wrong turn is `return "Error: ..."`: this kind of tool must return a
# pair, so that raises a `ValueError`. As written, anyone can ask for anyone's invoice; lesson 11
# shows how to check who is asking.

# %% [markdown]
# ## `return_direct` asks the loop to stop
#
# After a tool runs, the model normally retells the result in its own words. Some results, such as
# the terms of a guarantee, must reach the customer word for word. `return_direct=True` marks a
# tool's result as the final answer.


# %%
@tool(return_direct=True)
def guarantee(kind: Annotated[Literal["cookware", "linen"], "The kind of product"]) -> str:
    """Give the exact terms of the shop's guarantee."""
    years = {"cookware": 10, "linen": 2}[kind]
    return f"We guarantee {kind} for {years} years from delivery, fair wear and tear excepted."


def ask_with(*replies) -> list:
    agent = create_agent(scripted_model(*replies), [guarantee, sales_summary])
    return agent.invoke({"messages": ["Are your pans guaranteed?"]})["messages"]


good_call = {"name": "guarantee", "args": {"kind": "cookware"}}
show(ask_with(good_call, "Yes, for life!"))

# %% [markdown]
# The conversation ends on the tool message. The model was not asked again, which saves a request,
# and its scripted "Yes, for life!" was never used.
#
# The tool itself stops nothing. `return_direct` is only a flag for the loop to read, as yours will
# in lesson 08. `create_agent` stops when **every** tool called in a reply has it, so one ordinary
# tool in the same reply gives the model the last word. A message's `text` is its content, as a
# string.

# %%
sales_call = {"name": "sales_summary", "args": {"month": "2026-03"}}

print(guarantee.return_direct, sales_summary.return_direct)
print(ask_with([good_call, sales_call], "Yes, for life!")[-1].text)

# %% [markdown]
# ## Errors are returned directly too
#
# This scripted model sends a wrong argument, and has the corrected call ready as its next reply.
# Does it get its second try?

# %%
bad_call = {"name": "guarantee", "args": {"kind": "pans"}}
last = ask_with(bad_call, good_call)[-1]

print(type(last).__name__, "with status", last.status)
print(last.text)

# %% [markdown]
# No. An error written for a model has become the final answer. Check `status` before you show a
# direct result, and keep the flag for tools that finish the job: the model cannot follow one with
# another step.

# %% [markdown] exercise="customer_reply" level="stretch" minutes=6
# `customer_reply` takes a finished conversation and returns the text to show the customer. It is
# right when the model spoke last. Extend it for a conversation that ends in one or more tool
# messages, as it does when a model makes several direct calls in one reply:
#
# - return the text of all those closing tool messages, in order, joined with `"\n"`;
# - but if any of them has the status `"error"`, return `SORRY` alone.
#
# Results of earlier replies do not count. `isinstance(message, ToolMessage)` tells you the kind.

# %% [markdown] tags=["hint"]
# First gather the tool messages at the end of the list. There may be none.

# %% [markdown] tags=["hint"]
# Loop over `reversed(messages)`, and `break` at the first that is not a `ToolMessage`. Then look at
# the `status` of each one that you gathered.

# %% [markdown] tags=["hint"]
# Start like this, then deal with no results, an error, and the rest.
#
# ```python
# results = []
# for message in reversed(messages):
#     if not isinstance(message, ToolMessage):
#         break
#     results.insert(0, message)
# ```

# %% tags=["starter"]
SORRY = "Sorry, I could not look that up."


def customer_reply(messages: list) -> str:
    return messages[-1].text


# %% tags=["solution"]
SORRY = "Sorry, I could not look that up."


def customer_reply(messages: list) -> str:
    closing_results = []
    for message in reversed(messages):
        if not isinstance(message, ToolMessage):
            break
        closing_results.insert(0, message)
    if not closing_results:
        return messages[-1].text
    if any(message.status == "error" for message in closing_results):
        return SORRY
    return "\n".join(message.text for message in closing_results)


# %% [markdown] tags=["explanation"]
# Walking back from the end stops at the model's last reply, so an error that it
# has already corrected does no harm. The usual wrong turn is to look only at `messages[-1]`, which
# loses every other result of that reply, and misses their errors.

# %% [markdown]
# ## Key points
#
# - With `response_format="content_and_artifact"`, a tool returns a pair: content for the model, and
#   an artifact for your program. The artifact is not sent, so it costs no tokens.
# - Put every fact that the model needs in the content.
# - Invoke with the whole tool call, or the artifact is lost. After a handled error it is `None`.
# - Return charts and documents as bytes, and escape text that goes into HTML.
# - `return_direct` is a flag that the loop must honour. Errors come back directly too, so check
#   `status`.
