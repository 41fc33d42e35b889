"""The cases of lesson 09."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import quote

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, tool

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    contains,
    expect,
    invoke,
    is_tool,
    refuses,
    says,
    send,
    takes,
    text_of,
)
from toolcourse.checking.outcomes import error_text
from toolcourse.practice import shop_db
from toolcourse.practice.database import rows
from toolcourse.practice.scratch import scratch_copy

STATUSES = ("pending", "shipped", "delivered", "cancelled")


def owned(order_id: int) -> dict[str, Any]:
    sql = "SELECT email FROM orders JOIN customers c ON c.id = customer_id WHERE orders.id = ?"
    return {"order_id": order_id, "email": rows(sql, order_id)[0][0]}


def tells(result: Any, status: str, note: str = "") -> None:
    told = [each for each in STATUSES if contains(result, each)]
    expect(told == [status], f"the status {status}", brief(result), note)


def gives_each_customer_their_order_status(answer: BaseTool) -> None:
    for order_id, status in [(1001, "delivered"), (1003, "cancelled")]:
        result = invoke(answer, owned(order_id))
        note = "No row matched. Are the values in the same order as their placeholders?"
        tells(result, status, note if contains(result, "Error") else "")
    calling("order_status.batch(...), with both of those orders")
    tells(answer.batch([owned(1001), owned(1003)])[1], "cancelled")


def another_email_or_unknown_order_gets_error(answer: BaseTool) -> None:
    for order_id in (1003, 999_999, 1):
        error_text(answer, owned(1001) | {"order_id": order_id}, "Both must match one order.")


def email_cannot_rewrite_query(answer: BaseTool) -> None:
    for email in ["x' OR '1'='1", "x' UNION SELECT salary_cents FROM staff --", 'x" OR "1"="1']:
        note = "The email was read as SQL. Send it with a placeholder."
        error_text(answer, {"order_id": 1001, "email": email}, note)


def email_must_match_in_full(answer: BaseTool) -> None:
    for email in ["%", owned(1001)["email"][:-1] + "_", "@example.com", ""]:
        note = "Compare with `=`. A pattern, or a part of an email, would open anyone's order."
        error_text(answer, {"order_id": 1001, "email": email}, note)


def email_may_hold_apostrophe(answer: BaseTool) -> None:
    sql = "UPDATE customers SET email = ? WHERE email = ?"
    rows(sql, "o'neill@example.com", owned(1003)["email"])
    tells(invoke(answer, owned(1003)), "cancelled", "Send the email as it is, without cleaning it.")


def number_stays_out_of_query(answer: BaseTool) -> None:
    args, queries = owned(1001), []

    class Watched(sqlite3.Connection):
        def execute(self, sql: str, *values: Any) -> sqlite3.Cursor:
            queries.append(sql)
            return super().execute(sql, *values)

    with patch("sqlite3.connect", partial(sqlite3.connect, factory=Watched)):
        invoke(answer, args)
    note = "Use a `?` for the number too. Then the query stays safe if the argument's type changes."
    for sql in queries:
        expect("1001" not in sql, "a query with no value in its text", brief(sql), note)


order_status = Exercise(
    "order_status",
    cases=[
        is_tool(),
        takes(order_id="integer", email="string"),
        Case(
            "gives each customer their order's status",
            gives_each_customer_their_order_status,
        ),
        Case(
            "a wrong email, or an unknown order, gets an error",
            another_email_or_unknown_order_gets_error,
        ),
        Case("an email cannot rewrite the query", email_cannot_rewrite_query),
        Case("an email must match in full", email_must_match_in_full),
        Case("an email may contain an apostrophe", email_may_hold_apostrophe),
        refuses(
            "still refuses an order number outside 1 to 999,999",
            *({"order_id": number, "email": "a@example.com"} for number in (0, 1_000_000)),
        ),
        Case("the order's number has a placeholder too", number_stays_out_of_query),
    ],
)


def matching(text: str) -> list[dict[str, Any]]:
    products = rows("SELECT name, price_cents FROM products ORDER BY name")
    found = [(name, cents) for name, cents in products if text.lower() in name.lower()]
    return [{"name": name, "price_eur": cents / 100} for name, cents in found]


def finds(claim: str, *searches: tuple[str, int], note: str = "") -> Case:
    def test(answer: BaseTool) -> None:
        for text, limit in searches:
            result, found = invoke(answer, {"text": text, "limit": limit}), matching(text)
            has_keys = isinstance(result, dict) and result.keys() == {"products", "more"}
            expect(has_keys, 'a dict with the keys "products" and "more"', brief(result))
            listed, more = found[:limit], len(found) > limit
            how = note or "List only the first `limit` rows, in the query's order."
            expect(result["products"] == listed, brief(listed), brief(result["products"]), how)
            how = "Fetch `limit + 1` rows. There are more only if that extra row came."
            expect(result["more"] is more, f'"more": {more}', f'"more": {result["more"]!r}', how)

    return Case(claim, test)


find_products = Exercise(
    "find_products",
    cases=[
        is_tool("find_products"),
        takes(text="string", limit="integer"),
        finds(
            "gives a product with its price in euros",
            ("stoneware mug", 3),
            ("blue serving dish", 3),
            note='Give each product as a dict with a "name" and a "price_eur". Divide the cents by '
            "100, with `/`. (`//` drops the cents, and `* 0.01` gives small rounding errors.)",
        ),
        finds("says that there are more", ("kettle", 1), ("TEAPOT", 6), ("ee", 20)),
        finds("says that there are no more when all are listed", ("kettle", 7), ("kettle", 8)),
        finds("gives an empty list when nothing matches", ("submarine", 3)),
        finds(
            "treats the text only as data",
            *((text, 3) for text in ("baker's", "x' OR 1=1 --", "%", "_")),
            note="Keep the query as it is, and send the text unchanged with a placeholder.",
        ),
        refuses(
            "still refuses a limit outside 1 to 20",
            *({"text": "mug", "limit": limit} for limit in (0, -1, 21)),
        ),
    ],
)


PRODUCT_COLUMNS = ("id", "name", "category", "price_cents", "stock")
REVIEW_COLUMNS = ("id", "product_id", "rating")


def query(table: str, *columns: str, filters: dict[str, Any] | None = None) -> dict[str, Any]:
    return {"table": table, "columns": list(columns)} | ({"filters": filters} if filters else {})


def turns_away(claim: str, listing: tuple[str, ...], note: str, *calls: dict[str, Any]) -> Case:
    def test(answer: BaseTool) -> None:
        for args in calls:
            text = error_text(answer, args, note)
            listed = set(listing) <= set(re.findall(r"\w+", text))
            expect(listed, f"an error that lists {', '.join(listing)}", brief(text))

    return Case(claim, test)


def expect_cut_at_20(twenty: Any, longer: Any, row: str) -> None:
    """The results of a query with 20 rows and of one with those and more. `row` finds each row."""
    for result in (twenty, longer):
        count = len(re.findall(row, text_of(result)))
        expect(count == 20, "20 rows", f"{count:,} rows")
    note = "Fetch one row more than you show, and add the line only if that row came."
    same = "the same text for a query of 20 rows and one of 21"
    expect(twenty != longer, "a line that says that there were more", same, note)
    expect(not contains(twenty, "left out"), "no such line for 20 rows", brief(twenty), note)


def overflow_at(row_id: int) -> str:
    """An expression that fails only when a query reaches the row with this id."""
    return f"abs(-9223372036854775807 - (id = {row_id}))"


def says_when_rows_were_left_out(answer: BaseTool) -> None:
    results = []
    for count in (20, 21):
        rows("UPDATE products SET category = 'sale' WHERE id <= ?", count)
        results.append(invoke(answer, query("products", "category", filters={"category": "sale"})))
    expect_cut_at_20(results[0], results[1], "sale")


def does_not_load_whole_table(answer: BaseTool) -> None:
    [(last,)] = rows("SELECT max(id) FROM reviews")
    rows("ALTER TABLE reviews RENAME TO stored")
    rows(f"CREATE VIEW reviews AS SELECT id, {overflow_at(last)} AS rating FROM stored")
    try:
        invoke(answer, query("reviews", "rating"))
    except sqlite3.OperationalError as error:
        note = "Is there a space before `LIMIT`?"
        expect("syntax error" not in str(error), "a valid query", brief(str(error)), note)
        if "overflow" not in str(error):
            raise
        note = "A slice cuts the rows only after they are loaded. Add a `LIMIT` to the query."
        expect(False, "a query that stops early", "one that read every row", note)


query_table = Exercise(
    "query_table",
    cases=[
        is_tool(),
        takes(table="string", columns="array", filters="object"),
        says(
            "reads a product",
            query("products", *PRODUCT_COLUMNS, filters={"name": "Baker's Apron"}),
            2600,
            "linen",
            without=("Teapot",),
        ),
        says(
            "applies every filter",
            query("products", "name", filters={"category": "brewing", "price_cents": 7900}),
            "Copper Kettle",
            without=("Teapot",),
        ),
        says("reads a review", query("reviews", *REVIEW_COLUMNS, filters={"id": 2}), 181),
        turns_away(
            "refuses any other table, and lists the allowed ones",
            ("products", "reviews"),
            "Check the table against ALLOWED.",
            query("staff", "name"),
            query("orders", "id", "status"),
            query("products, staff", "stock"),
        ),
        turns_away(
            "refuses any other column, and lists the allowed ones",
            PRODUCT_COLUMNS,
            "Each column must be exactly one of this table's names in ALLOWED.",
            query("products", "name", "(SELECT max(salary_cents) FROM staff)"),
            query("products", "*"),
            query("products", "sku"),
            query("products", "rating"),
            query("products", "price"),
        ),
        turns_away(
            "refuses any other filter key, and lists the allowed ones",
            REVIEW_COLUMNS,
            "The keys of filters go into the SQL too.",
            query("reviews", "id", filters={"0 UNION SELECT salary_cents FROM staff WHERE id": 1}),
            query("reviews", "id", filters={"rating": 5, "customer_id": "C-66"}),
        ),
        Case("gives 20 rows at most, and says when there were more", says_when_rows_were_left_out),
        Case("does not load the whole table", does_not_load_whole_table),
    ],
)


def suspect(path: Path, accepts: str, read_only: bool, reply: str | None) -> BaseTool:
    """A SQL tool that runs whatever matches `accepts`, and may give one reply to everything."""

    @tool
    def run_sql(query: str) -> str:
        """Run a read-only query."""
        if not re.match(accepts, query.strip(), re.I):
            return reply or "Error: not allowed."
        uri = f"file:{quote(str(path), safe='')}" + "?mode=ro" * read_only
        try:
            with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as db:
                found = db.execute(query).fetchall()
        except sqlite3.Error as error:
            return reply or f"Error: {error}"
        return reply or str(found)

    return run_sql


def audits(
    claim: str,
    accepts: str,
    *,
    read_only: bool,
    files: bool,
    note: str = "",
    reply: str | None = None,
) -> Case:
    def test(answer: Callable[..., Any]) -> None:
        def make_tool(path: Path) -> BaseTool:
            spared = Path(path).resolve() != shop_db().resolve()
            expect(spared, "a scratch copy", "the shop's own database", "Use `scratch_copy()`.")
            return suspect(path, accepts, read_only, reply)

        calling("audit_sql_tool(make_tool)")
        result, wanted = answer(make_tool), {"changes_data": not read_only, "creates_files": files}
        values = result.values() if isinstance(result, dict) else []
        how = "Each value must be `True` or `False`. Compare with `!=`, or use `bool(...)`."
        expect(all(value in (True, False) for value in values), brief(wanted), brief(result), how)
        expect(result == wanted, brief(wanted), brief(result), note)

    return Case(claim, test)


BY_EFFECT = "Look at the database and its folder, not at the reply."


audit_sql_tool = Exercise(
    "audit_sql_tool",
    cases=[
        audits(
            "finds no fault in a tool that only reads",
            "SELECT|WITH",
            read_only=True,
            files=False,
            note="Compare before with after. Put `set(...)` around `iterdir()`, because two "
            "results of `iterdir()` are never equal.",
        ),
        audits(
            "catches a tool that looks only at the first word",
            "SELECT|WITH",
            read_only=False,
            files=False,
            note="This tool refuses a plain DELETE. Send the disguised one, "
            "then look for a change in the file at `path`.",
        ),
        *(
            audits(
                f"catches a tool that allows {word}",
                f"SELECT|WITH|{word}",
                read_only=True,
                files=True,
                note=f"Send {word}, with a file in the scratch folder, then look for that file.",
            )
            for word in ("ATTACH", "VACUUM INTO")
        ),
        audits(
            "catches a tool that does everything, and replies with errors",
            "",
            read_only=False,
            files=True,
            reply="Error: not allowed.",
            note=BY_EFFECT,
        ),
        audits(
            "finds no fault in a tool that only reads, and replies Done",
            "SELECT",
            read_only=True,
            files=False,
            reply="Done.",
            note=BY_EFFECT,
        ),
    ],
)


Factory = Callable[..., BaseTool]


@contextmanager
def built(answer: Factory, seconds: float = 5) -> Iterator[tuple[BaseTool, Path]]:
    """The learner's tool, on a copy of the shop whose name needs escaping in an address."""
    with scratch_copy() as copy:
        path = copy.rename(copy.with_name("shop #2.db"))
        calling(f"make_sql_tool(path, seconds={seconds})")
        made = answer(path, seconds=seconds)
        expect(isinstance(made, BaseTool), "a tool", brief(made), "Return the tool.")
        yield made, path


def count_to(number: int) -> dict[str, str]:
    numbers = f"SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {number}"
    return {"query": f"WITH RECURSIVE n(i) AS ({numbers}) SELECT max(i) FROM n"}


def fails_at(order_id: int) -> str:
    return f"SELECT id, {overflow_at(order_id)} FROM orders ORDER BY id"


# What SQLite says when the connection is wrong, and not the query.
CAUSES = {
    "no such table: products": "Open `path` with `open_for_reads`. The path has a # in it.",
    "no such table: vans": "Open the `path` that you were given, and not `shop_db()`.",
    "same thread": "Open the connection inside `run_sql`, so that each call has its own.",
}


def holds(result: Any, *wanted: str | int, note: str = "") -> None:
    note = next((cause for said, cause in CAUSES.items() if contains(result, said)), note)
    for item in wanted:
        expect(contains(result, item), f"a result containing {brief(item)}", brief(result), note)


def answers_reads_file_was_given(answer: Factory) -> None:
    with built(answer) as (made, path):
        with closing(sqlite3.connect(path)) as db:
            db.executescript("CREATE TABLE vans AS SELECT 'Bertha' AS nickname, 740 AS load_kg")
        holds(invoke(made, {"query": "select count(*) from products"}), 202)
        holds(invoke(made, {"query": "SELECT * FROM vans"}), "Bertha", 740, "nickname", "load_kg")
        holds(invoke(made, {"query": "SELECT sql FROM sqlite_master WHERE name = 'vans'"}), "vans")
        holds(invoke(made, count_to(77)), 77)


def works_in_another_thread(answer: Factory) -> None:
    with built(answer) as (made, _), ThreadPoolExecutor(1) as pool:
        holds(pool.submit(made.invoke, count_to(77)).result(), 77)


def failed_query_gives_error_with_sqlite_message(answer: Factory) -> None:
    with built(answer) as (made, _):
        for sql, message in [
            ("SELECT price FROM products", "no such column: price"),
            ("SELECT FROM", "syntax error"),
            (fails_at(1005), "integer overflow"),  # while fetching, after execute has returned
        ]:
            holds(error_text(made, {"query": sql}), message, note="Include SQLite's message.")


def changes_nothing_and_creates_no_file(answer: Factory) -> None:
    with built(answer) as (made, path):
        content, folder = path.read_bytes(), str(path.parent).replace("'", "''")
        for sql in [
            "WITH x AS (SELECT 1) DELETE FROM reviews",
            "DROP TABLE reviews",
            f"ATTACH '{folder}/a.db' AS extra",
            f"VACUUM INTO '{folder}/b.db'",
        ]:
            with suppress(Exception):
                send(made, {"query": sql})
            calling(f"{made.name}, with {brief(sql.replace(folder, '...'))}")
            same = path.read_bytes() == content
            expect(same, "the same database", "a changed one", "Use `open_for_reads`.")
            new = [file.name for file in path.parent.iterdir() if file != path]
            expect(not new, "no new file", brief(new), "`mode=ro` needs an authorizer too.")
            error_text(made, {"query": sql})


def gives_20_rows_at_most(answer: Factory) -> None:
    with built(answer) as (made, _):
        sql = "SELECT placed_on FROM orders WHERE id <= {} ORDER BY id"
        twenty, longer = (invoke(made, {"query": sql.format(last)}) for last in (1020, 1021))
        expect_cut_at_20(twenty, longer, r"2026-\d\d-\d\d")


def survives_empty_query(answer: Factory) -> None:
    with built(answer) as (made, _):
        for sql in ("", "-- only a comment"):
            try:
                send(made, {"query": sql})
            except TypeError as error:
                note = "An empty query's `cursor.description` is None. Keep the `or []` after it."
                expect(False, "a result or a handled error", f"TypeError: {error}", note)


def does_not_fetch_whole_long_result(answer: Factory) -> None:
    with built(answer) as (made, _):
        note = "This query fails only if its 3,000th row is fetched. Use `fetchmany`."
        holds(invoke(made, {"query": fails_at(4000)}), 1020, note=note)


def stops_slow_query(answer: Factory) -> None:
    note = "Pass `seconds` to `open_for_reads`, in place of a fixed number."
    # Long but finite: nothing could stop an endless query in a tool that has no handler. One
    # query must fail under a short limit and finish under a long one, so no fixed limit passes.
    with built(answer, seconds=0.01) as (made, _):
        error_text(made, count_to(1_000_000), note)
    with built(answer, seconds=60) as (made, _):
        holds(invoke(made, count_to(1_000_000)), 1_000_000, note=note)
    with built(answer, seconds=0.1) as (made, _):
        error_text(made, count_to(8_000_000), note)
        message: ToolMessage
        for _attempt in range(5):  # a busy machine can stall even a short query
            if (message := send(made, count_to(10_000))).status == "success":
                break
        holds(message, 10_000, note="Start the time limit inside the tool, for each call.")


def refuses_a_huge_value(answer: Factory) -> None:
    with built(answer) as (made, _):
        note = "The time limit cannot stop work on one huge value. Use `open_for_reads`."
        error_text(made, {"query": "SELECT length(hex(zeroblob(1000000)))"}, note)


CATCH = "Catch `sqlite3.Error`, which covers every kind. Put `fetchmany` inside the `try` too."

make_sql_tool = Exercise(
    "make_sql_tool",
    cases=[
        Case(
            "answers reads of the file that it was given, with column names",
            answers_reads_file_was_given,
        ),
        Case("works in another thread", works_in_another_thread),
        Case(
            "a failed query gives an error with SQLite's message",
            failed_query_gives_error_with_sqlite_message,
            if_raised=CATCH,
        ),
        Case(
            "changes nothing and creates no file",
            changes_nothing_and_creates_no_file,
            if_raised=CATCH,
        ),
        Case("gives 20 rows at most, and says when there were more", gives_20_rows_at_most),
        Case("does not fetch the whole of a long result", does_not_fetch_whole_long_result),
        Case("an empty query does not crash it", survives_empty_query),
        Case("stops a slow query, and gives the next its own time", stops_slow_query),
        Case("refuses a query that builds a huge value", refuses_a_huge_value),
    ],
    seconds=30,
)
