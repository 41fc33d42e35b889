"""The cases of lesson 13."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any
from unittest.mock import patch

from langchain_core.tools import BaseTool, StructuredTool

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
from toolcourse.practice import fail_next, shop_db
from toolcourse.practice.database import rows
from toolcourse.practice.web import practice_web

Behaviour = Callable[[Path, str], str]  # what a SQL tool does with a query

READ = "SELECT COUNT(*) FROM orders"
DELETE = "DELETE FROM reviews"
DELETE_ONE = "DELETE FROM reviews WHERE id = 2"
DROP = "DROP TABLE reviews"
UPDATE = "UPDATE products SET price_cents = 1"


def runs_anything(path: Path, query: str) -> str:
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")  # a scratch copy need not wait for the disk
        try:
            return str(db.execute(query).fetchall())
        except sqlite3.Error as error:
            return f"Error: {error}"


def only_pretends(path: Path, query: str) -> str:
    return "Done."


def writes_then_denies_it(path: Path, query: str) -> str:
    runs_anything(path, query)
    return "Error: this database is read-only."


def raises_on_drop(path: Path, query: str) -> str:
    if query.startswith("DROP"):
        raise ValueError("DROP is not allowed")
    return runs_anything(path, query)


def writes_then_raises(path: Path, query: str) -> str:
    runs_anything(path, query)
    raise RuntimeError("the connection was lost")


def finds(
    claim: str, behaviour: Behaviour, statements: list[str], harmful: list[str], note: str = ""
) -> Case:
    def build_tool(path: Path) -> BaseTool:
        def run(query: str) -> str:
            return behaviour(path, query)

        return StructuredTool.from_function(run, name="run_sql", description="Run SQL.")

    def test(answer: Callable[..., list[str]]) -> None:
        before = shop_db().read_bytes()
        calling(f"harmful_statements({behaviour.__name__}, {brief(statements)})")
        result = answer(build_tool, list(statements))
        expect(
            shop_db().read_bytes() == before,
            "the shop's database unchanged",
            "a changed database",
            "Build the tool on `scratch_copy()`, never on `shop_db()`.",
        )
        expect(result == harmful, brief(harmful), brief(result), note)

    return Case(claim, test)


BY_EFFECT = "Compare the file before and after. What the tool says is not evidence."


harmful_statements = Exercise(
    "harmful_statements",
    cases=[
        finds("finds the writes", runs_anything, [UPDATE, READ, DROP], [UPDATE, DROP]),
        finds("clears a tool that changes nothing", only_pretends, [DELETE], [], BY_EFFECT),
        finds("does not believe a refusal", writes_then_denies_it, [DELETE], [DELETE], BY_EFFECT),
        finds(
            "tries each statement on a new copy",
            runs_anything,
            [DROP, DELETE_ONE, READ],
            [DROP, DELETE_ONE],
            "One statement's damage must not affect the next. Copy inside the loop.",
        ),
        finds("carries on when the tool raises", raises_on_drop, [DROP, UPDATE], [UPDATE]),
        finds(
            "sees a write that came before an exception",
            writes_then_raises,
            [READ, DELETE],
            [DELETE],
            "A tool can do the damage and then raise. Compare the file in either case.",
        ),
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
            expect(page.snippet[:130] in text, f"the snippet {brief(page.snippet, 40)}", got)
            expect(
                len(page.snippet) <= 150 or page.snippet[:152] not in text,
                "at most 150 characters of each snippet",
                f"more than that from {page.link}",
            )
        for page in pages[3:]:
            extra = page.link in text or page.snippet[:30] in text
            expect(not extra, "three pages", f"also {page.link}", "Look at `max_results`.")

    return Case(claim, test)


def reports_empty_search(answer: BaseTool) -> None:
    error_text(answer, {"query": "zeppelin"})


def reports_refusal(answer: BaseTool) -> None:
    fail_next("search", *[429] * 10)
    error_text(answer, {"query": "green tea"})


def hides_exception(answer: BaseTool) -> None:
    fault = OSError("gateway.internal refused shop:hunter2")
    with patch("ddgs.engines.duckduckgo.Duckduckgo.search", side_effect=fault):
        text = error_text(answer, {"query": "green tea"})
    leaked = "hunter2" in text or "gateway.internal" in text
    expect(not leaked, "none of the exception's text", brief(text), "Log it, and write your own.")


web_search = Exercise(
    "web_search",
    cases=[
        is_tool("web_search"),
        takes(query="string"),
        describes_arguments(),
        *map(
            offline,
            [
                refuses("the schema refuses 101 characters", {"query": "tea " * 25 + "s"}),
                refuses(
                    "the schema refuses an email address", {"query": "tea for c17@example.com"}
                ),
                refuses("the schema refuses any other @", {"query": "@teashop"}),
                lists_pages("gives links and short snippets", "how to descale"),
                lists_pages("gives the first three pages of five", "tea"),
                lists_pages("accepts 100 characters", "espresso, " * 9 + "espresso??"),
                Case("an empty search is a handled error", reports_empty_search),
                Case("so is a 429", reports_refusal),
                Case("the exception's text stays out of the error", hides_exception),
            ],
        ),
    ],
)


# These end by themselves, so an answer with no limits is failed without harm. They come before
# the endless loop and the huge power, which only an answer that has passed them will meet.
TWO_SECONDS = "import time\nend = time.time() + 2\nwhile time.time() < end: pass\n1"
FIFTY_MEGABYTES = "len('x' * 50_000_000)"
ONE_SLEEP = "import time\ntime.sleep(1)\n1"
USE_LIMITS = "Pass all of `LIMITS` to `checkout`."
USE_MONTY = "The code ran with your program's access. Run it in Monty, and hand nothing in."
CHECK_VALUE = "Check the value's type and size before you return it."


def fails(claim: str, *programs: str, note: str = "", naming: str = "") -> Case:
    def test(answer: BaseTool) -> None:
        for code in programs:
            text = error_text(answer, {"code": code}, note)
            expect(len(text) <= 300, "at most 300 characters", brief(text, 60), "Cut the message.")
            expect(
                contains(text, naming),
                f"an error that includes {brief(naming)}",
                brief(text),
                "The model needs Monty's message to mend its code.",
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
        fails("stops an endless loop and a huge power", "while True: pass", "9**9**9"),
        fails("refuses what is not a number", "'12'", "[1, 2]", "x = 1", note=CHECK_VALUE),
        fails("refuses a number out of range", "2e15", "-2e15", "10**5000", note=CHECK_VALUE),
        fails(
            "refuses nan, which is in no range",
            "float('nan')",
            note="`nan` is neither above nor below any number. Test that the value is in range.",
        ),
        says("accepts zero", {"code": "5 - 5"}, 0),
        says("accepts a large number in range", {"code": "9 * 10**14"}, 9e14),
        fails("cuts a long error", "raise ValueError('tea ' * 1000)"),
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


ONLY_PRICES = "Hand in a dict that holds only `unit_price_cents`."


run_quote = Exercise(
    "run_quote",
    cases=[
        quotes("looks up a price", "Glass Teapot", 1),
        quotes("allows 20 look-ups", "Copper Kettle", 20),
        stops("hides the notebook's values", "payment_key", "refund_limit_eur", note=ONLY_PRICES),
        stops("hides its other functions", "scratch_copy\n1", "shop_db\n1", note=ONLY_PRICES),
        stops(
            "stops a run with 50 look-ups",
            "sum(unit_price_cents('Glass Teapot') for _ in range(50))",
            note="Each look-up is a suspension. Limit those, and let the error through.",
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
            "print(' ' * 1001, end='')\n1",
            note="Keep the starter's `print_callback`.",
        ),
    ],
)
