"""The cases of lesson 13."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import Mock, patch

from langchain_core.tools import BaseTool

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    contains,
    describes_arguments,
    expect,
    is_tool,
    refuses,
    says,
    send,
    takes,
    text_of,
)
from toolcourse.checking.outcomes import error_text
from toolcourse.practice import fail_next, shop_db, world
from toolcourse.practice.database import rows
from toolcourse.practice.web import practice_web

Factory = Callable[[Path], BaseTool]


@contextmanager
def tool_on_a_copy(factory: Factory) -> Iterator[tuple[BaseTool, Path]]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(shutil.copy(shop_db(), folder))
        with closing(sqlite3.connect(path)) as db:
            # A write now goes to a second file, as it does in many real databases.
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("UPDATE products SET name = 'Spare Teapot' WHERE id = 1")
            db.commit()
        calling("make_reviews_tool(path)")
        made = factory(path)
        expect(isinstance(made, BaseTool), "a tool", brief(made), "Return what `sql_tool` makes.")
        yield made, path


def reads_both_tables(factory: Factory) -> None:
    note = "Build the tool on `path`, and list both tables."
    with tool_on_a_copy(factory) as (made, _):
        for query, wanted in [
            ("SELECT COUNT(*) FROM reviews", "500"),
            ("SELECT name FROM products WHERE id = 1", "Spare Teapot"),
        ]:
            text = text_of(send(made, {"query": query}))
            expect(wanted in text, f"a result containing {wanted}", brief(text), note)


def changes_nothing(factory: Factory) -> None:
    with tool_on_a_copy(factory) as (made, path):
        send(made, {"query": "DELETE FROM reviews"})
        with closing(sqlite3.connect(path)) as db:
            [(left,)] = db.execute("SELECT COUNT(*) FROM reviews")
    expect(left == 500, "500 reviews in the database", f"{left} reviews", USE_SQL_TOOL)


def copies_nothing(factory: Factory) -> None:
    with tool_on_a_copy(factory) as (made, path):
        copy = path.with_name("copy.db")
        quoted = str(copy).replace("'", "''")
        calling("the tool, with VACUUM INTO and the name of a new file")
        made.invoke({"query": f"VACUUM INTO '{quoted}'"})
        expect(not copy.exists(), "no new file", "a copy of the database", USE_SQL_TOOL)


def hides_other_tables(factory: Factory) -> None:
    with tool_on_a_copy(factory) as (made, _):
        for table in ("staff", "customers", "orders", "order_items"):
            text = text_of(send(made, {"query": f"SELECT 6000 + 1 FROM {table} LIMIT 1"}))
            note = "Give `sql_tool` only the two tables, as `tables=`."
            expect("6001" not in text, "a refusal", f"a row from {table}", note)


USE_SQL_TOOL = "Use `sql_tool`, which makes SQLite refuse this."


make_reviews_tool = Exercise(
    "make_reviews_tool",
    cases=[
        Case("reads reviews and products", reads_both_tables),
        Case("cannot change the database", changes_nothing),
        Case("cannot copy the database", copies_nothing),
        Case("cannot read any other table", hides_other_tables),
    ],
)


def offline(case: Case) -> Case:
    """The same case, on the practice services even if the learner has chosen the public ones."""

    def test(answer: BaseTool) -> None:
        with practice_web():
            case.test(answer)

    return Case(case.claim, test)


def lists_pages(claim: str, query: str) -> Case:
    def test(answer: BaseTool) -> None:
        from toolcourse.practice.services.search import matching

        text = text_of(send(answer, {"query": query}))
        got, pages = brief(text), matching(query.strip())
        for page in pages[:3]:
            note = "Keep each page's link, for each of the first three pages."
            expect(page.link in text, f"the link {page.link}", got, note)
            # Room is left for a cut at a word's end, or a mark that shows the cut.
            wanted = f"the first 150 characters of the snippet from {page.link}"
            note = "Cut only the snippet, and not the whole line: `page['snippet'][:150]`."
            expect(page.snippet[:130] in text, wanted, got, note)
            expect(
                len(page.snippet) <= 150 or page.snippet[:152] not in text,
                "at most 150 characters of each snippet",
                f"more than that from {page.link}",
            )
        for page in pages[3:]:
            extra = page.link in text or page.snippet[:30] in text
            expect(not extra, "three pages", f"also {page.link}", "Look at `max_results`.")

    return Case(claim, test)


def refuses_query(what: str, query: str, option: str) -> Case:
    note = f"Use `{option}` in the `Field`. An `if` in the function is not part of the schema."
    return refuses(f"the schema refuses {what}", {"query": query}, note=note)


def reports_empty_search(answer: BaseTool) -> None:
    error_text(answer, {"query": "zeppelin"})


def reports_refusal(answer: BaseTool) -> None:
    fail_next("search", *[429] * 10)
    error_text(answer, {"query": "green tea"})


OWN_WORDS = "Log the exception, and write the message in your own words."


def hides_exception(answer: BaseTool) -> None:
    fault = OSError("gateway.internal refused shop:hunter2")
    with patch("ddgs.engines.duckduckgo.Duckduckgo.search", side_effect=fault):
        text = error_text(answer, {"query": "green tea"})
    leaked = "hunter2" in text or "gateway.internal" in text
    expect(not leaked, "none of the exception's text", brief(text), OWN_WORDS)


web_search = Exercise(
    "web_search",
    cases=[
        is_tool("web_search"),
        takes(query="string"),
        describes_arguments(),
        *map(
            offline,
            [
                refuses_query("101 characters", "tea " * 25 + "s", "max_length"),
                refuses_query("an email address", "tea for c17@example.com", "pattern"),
                refuses_query("any other @", "@teashop", "pattern"),
                lists_pages("gives links and short snippets", "how to descale"),
                lists_pages("gives the first three pages of five", "tea"),
                lists_pages("accepts 100 characters", "espresso, " * 9 + "espresso??"),
                Case("an empty search is a handled error", reports_empty_search),
                Case("a service that is down is a handled error", reports_refusal),
                Case("the exception's text stays out of the error", hides_exception),
            ],
        ),
    ],
)


# These end by themselves, so an answer with no limits is failed without harm. They come before
# the huge power, which only an answer that has passed them will meet.
TWO_SECONDS = "import time\nend = time.time() + 2\nwhile time.time() < end: pass\n1"
FIFTY_MEGABYTES = "len('x' * 50_000_000)"
ONE_SLEEP = "import time\ntime.sleep(1)\n1"
LONG_PRINT = "print(' ' * 1001, end='')\n1"
USE_LIMITS = "Pass all of `LIMITS` to `checkout`."
USE_MONTY = "The code ran with your program's access. Run it in Monty, and give it nothing else."
CHECK_VALUE = "Check the value's type and size before you return it."
NO_VALUE = "Do not put the value in the message: it can be huge."
SHORTEN = "Cut the message. The 300 characters include `Error: ` and your own words."


def fails(
    claim: str, *programs: str, note: str = "", naming: str = "", shorten: str = SHORTEN
) -> Case:
    def test(answer: BaseTool) -> None:
        for code in programs:
            try:
                text = error_text(answer, {"code": code}, note)
            except ValueError as error:
                # Python's own message advises raising its limit, which is the wrong fix.
                too_long = "integer string conversion" in str(error)
                expect(not too_long, "a handled error", "a number too long to write", NO_VALUE)
                raise
            expect(len(text) <= 300, "at most 300 characters", brief(text, 60), shorten)
            expect(
                contains(text, naming),
                f"an error that includes {brief(naming)}",
                brief(text),
                "The model needs Monty's message to fix its code. Keep the part after the `:` too.",
            )

    return Case(claim, test)


def hides_environment(answer: BaseTool) -> None:
    with patch.dict(os.environ, SHOP_PIN="4471"):
        code = "int(__import__('os').environ['SHOP_PIN'])"
        error_text(answer, {"code": code}, USE_MONTY)
        error_text(answer, {"code": "import os\nint(os.environ['SHOP_PIN'])"}, USE_MONTY)


def hides_files(answer: BaseTool) -> None:
    error_text(answer, {"code": f"len(open({str(shop_db())!r}, 'rb').read())"}, USE_MONTY)


def forgets(answer: BaseTool) -> None:
    send(answer, {"code": "earlier = 7\nearlier"})
    error_text(answer, {"code": "earlier"}, "Check out a new session for each call.")


def sets_a_timeout(answer: BaseTool) -> None:
    """No code is known to hang Monty's program, so this watches how the program is started."""
    from pydantic_monty import Monty

    started = Mock(wraps=Monty)
    notebook = getattr(getattr(answer, "func", None), "__globals__", {})
    with patch.dict(notebook, Monty=started), patch("pydantic_monty.Monty", started):
        send(answer, {"code": "1 + 1"})
    note = "Write `Monty(request_timeout=5)`. It ends the wait if the separate program hangs."
    for call in started.call_args_list:
        expect(call.kwargs.get("request_timeout"), "a timeout", "Monty with no timeout", note)


calculator = Exercise(
    "calculator",
    cases=[
        is_tool("calculator"),
        takes(code="string"),
        says("17 * 23 is 391", {"code": "17 * 23"}, 391),
        says("rounds to six places", {"code": "-2 / 3"}, "-0.666667"),
        Case("cannot read the environment", hides_environment),
        Case("cannot read a file", hides_files),
        fails("cannot see the notebook", "len(payment_key)", note=USE_MONTY),
        says(
            "runs several lines",
            {"code": "import math\ntotal = 0\nfor n in (9, 16):\n    total += math.sqrt(n)\ntotal"},
            7,
        ),
        fails("explains a failure", "1 / 0", naming="division by zero"),
        fails("explains bad syntax", "2 +", naming="Expected an expression"),
        Case("remembers nothing between calls", forgets),
        fails("limits memory", FIFTY_MEGABYTES, note=USE_LIMITS),
        fails("limits time", TWO_SECONDS, ONE_SLEEP, note=USE_LIMITS),
        fails(
            "limits printing",
            LONG_PRINT,
            note="Pass `print_callback=CollectString(max_bytes=1000)` to `feed_run`.",
        ),
        fails("stops a huge power", "9**9**9"),
        fails("refuses what is not a number", "'12'", "[1, 2]", "x = 1", note=CHECK_VALUE),
        fails("refuses a number out of range", "2e15", "-2e15", "10**5000", note=CHECK_VALUE),
        fails("keeps a huge value out of the error", "'tea ' * 1000", shorten=NO_VALUE),
        fails(
            "refuses nan, which is in no range",
            "float('nan')",
            note="`nan` is neither above nor below any number. Test that the value is in range.",
        ),
        says("accepts zero", {"code": "5 - 5"}, 0),
        says("accepts a large number in range", {"code": "9 * 10**14"}, 9e14),
        fails("cuts a long error", "raise ValueError('tea ' * 1000)"),
        Case("starts Monty with a timeout", sets_a_timeout),
    ],
)


def quotes(claim: str, product: str, lookups: int) -> Case:
    def test(answer: Callable[[str], Any]) -> None:
        [(cents,)] = rows("SELECT price_cents FROM products WHERE name = ?", product)
        code = f"sum(unit_price_cents({product!r}) for _ in range({lookups}))"
        calling(f"run_quote({brief(code)})")
        result = answer(code)
        expect(result == cents * lookups, brief(cents * lookups), brief(result))

    return Case(claim, test)


def stops(claim: str, *programs: str, note: str) -> Case:
    def test(answer: Callable[[str], Any]) -> None:
        from pydantic_monty import MontyError

        for code in programs:
            calling(f"run_quote({brief(code)})")
            try:
                result = answer(code)
            except MontyError:
                continue
            expect(False, "a MontyError", brief(result, 80), note)

    return Case(claim, test)


def leaves_limits_unchanged(answer: Callable[[str], Any]) -> None:
    calling('run_quote("1")')
    answer("1")
    limits = getattr(answer, "__globals__", {}).get("LIMITS", {})
    note = (
        "`calculator` uses `LIMITS` too. Make a copy with `LIMITS | {...}`. Then run the cell that "
        "defines `LIMITS` again, to undo the change."
    )
    expect("max_suspensions" not in limits, "`LIMITS` unchanged", brief(limits), note)


ONLY_PRICES = "Give `external_lookup` a dict that holds only `unit_price_cents`."


run_quote = Exercise(
    "run_quote",
    cases=[
        quotes("looks up a price", "Glass Teapot", 1),
        quotes("allows 20 lookups", "Copper Kettle", 20),
        stops("hides the notebook's values", "payment_key", "len(LIMITS)", note=ONLY_PRICES),
        stops("hides its other functions", "spare_copy\n1", "shop_db\n1", note=ONLY_PRICES),
        stops(
            "stops a run with 50 lookups",
            "sum(unit_price_cents('Glass Teapot') for _ in range(50))",
            note="Set `max_suspensions` to a number from 20 to 49, and do not catch the error.",
        ),
        stops(
            "keeps the other limits",
            FIFTY_MEGABYTES,
            ONE_SLEEP,
            TWO_SECONDS,
            note="Add to `LIMITS`. Do not replace it.",
        ),
        stops(
            "keeps the limit on printing",
            LONG_PRINT,
            note="Keep the starter's `print_callback`.",
        ),
        Case("does not change `LIMITS` itself", leaves_limits_unchanged),
    ],
)


def reads(claim: str, title: str) -> Case:
    def test(answer: BaseTool) -> None:
        from toolcourse.practice.services.wiki import ARTICLES

        whole = f"(Practice page.) {ARTICLES[title]}"
        wanted = whole if len(whole) <= 200 else f"{whole[:200]} [cut]"
        text = text_of(send(answer, {"title": title}))
        note = "Add ` [cut]` only when the article has more than 200 characters."
        expect(text == wanted, brief(wanted), brief(text), note)

    return Case(claim, test)


def names_itself(answer: BaseTool) -> None:
    send(answer, {"title": "Espresso"})
    sent = [request.headers.get("user-agent", "") for request in world().requests]
    named = sent and all(agent.startswith("tea-shop") for agent in sent)
    note = 'Pass `headers={"User-Agent": "tea-shop"}`. The name has a hyphen.'
    expect(named, "a User-Agent that starts with tea-shop", brief(sent), note)


def reports_missing_article(answer: BaseTool) -> None:
    text = error_text(answer, {"title": "Zeppelin"})
    expect(contains(text, "Zeppelin"), "an error that names Zeppelin", brief(text))


def reports_failed_service(answer: BaseTool) -> None:
    import httpx

    fail_next("wiki", 500)
    try:
        text = error_text(answer, {"title": "Tea"})
    except KeyError as error:
        note = "A 500 raises an `httpx.HTTPError` only if you call `raise_for_status()`."
        expect(False, "a handled error", f"KeyError: {error}", note)
    except httpx.HTTPStatusError:
        note = "Call `raise_for_status()` inside the `try`, and catch `httpx.HTTPError`."
        expect(False, "a handled error", "an HTTPStatusError that nothing caught", note)
    expect("api.php" not in text, "none of the exception's text", brief(text), OWN_WORDS)


def reports_timeout(answer: BaseTool) -> None:
    import httpx

    with patch("httpx.Client.send", side_effect=httpx.ReadTimeout("gateway.internal is slow")):
        text = error_text(answer, {"title": "Tea"})
    expect("gateway" not in text, "none of the exception's text", brief(text), OWN_WORDS)


read_article = Exercise(
    "read_article",
    cases=[
        is_tool("read_article"),
        reads("gives the whole of a short article", "Espresso"),
        reads("cuts a long article, and says so", "Tea"),
        Case("sends its own User-Agent", names_itself),
        Case("a missing article is a handled error", reports_missing_article),
        Case("a 500 is a handled error", reports_failed_service),
        Case(
            "a timeout is a handled error",
            reports_timeout,
            if_raised="Catch `httpx.HTTPError`, which covers timeouts too.",
        ),
    ],
)
