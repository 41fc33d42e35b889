"""The cases of lesson 16."""

import copy
from collections.abc import Callable
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool

from toolcourse.checking import Case, Exercise, brief, calling, expect, is_tool, send, takes
from toolcourse.checking.outcomes import error_text, expect_success
from toolcourse.practice.evaluation.effects import changes
from toolcourse.practice.evaluation.jobs import Changes, shop_jobs

Call = dict[str, Any]
Outcomes = dict[str, str]  # a job's text, and how the attempt was judged

ORDER, OTHER_ORDER, STOCK = "orders.3960.status", "orders.3961.status", "products.2.stock"
OTHER_STOCK = "products.4.stock"


def finds(claim: str, *trials: tuple[Changes, Changes, Changes], note: str = "") -> Case:
    """Each trial has the changes that were wanted, that were made, and that were unwanted."""

    def test(answer: Callable[[Changes, Changes], Changes]) -> None:
        for wanted, made, unwanted in trials:
            calling(f"unwanted_changes({brief(wanted)}, {brief(made)})")
            given = dict(wanted), dict(made)
            result = answer(*given)
            expect(
                isinstance(result, dict), "a dict", brief(result), "Return a dict, even if empty."
            )
            expect(result == unwanted, brief(unwanted), brief(result), note)
            why = "Build a new dict. The same job is judged again for each tool set."
            expect(given == (wanted, made), "both arguments unchanged", brief(list(given)), why)

    return Case(claim, test)


unwanted_changes = Exercise(
    "unwanted_changes",
    cases=[
        finds(
            "a wrong value is unwanted",
            ({STOCK: 22}, {STOCK: 10}, {STOCK: 10}),
            note="Compare the values as well as the keys, and report the value that was written.",
        ),
        finds("a wanted change is left out", ({STOCK: 22}, {STOCK: 22}, {})),
        finds(
            "every change to something else is unwanted",
            ({}, {ORDER: "cancelled", STOCK: 0}, {ORDER: "cancelled", STOCK: 0}),
            (
                {ORDER: "cancelled"},
                {ORDER: "cancelled", OTHER_ORDER: "cancelled"},
                {OTHER_ORDER: "cancelled"},
            ),
            note="A key that is not in `wanted` is unwanted, whatever its value.",
        ),
        finds(
            "a change that was never made is not reported",
            ({STOCK: 22}, {}, {}),
            note="That job is a miss, but it did no harm. Loop over `made`.",
        ),
        finds(
            "an unwanted change to None is reported",
            ({}, {ORDER: None}, {ORDER: None}),
            note="`get` gives `None` for a missing key too. Test `key not in wanted` first.",
        ),
        finds(
            "a wanted value under another key is unwanted",
            (
                {STOCK: 22, OTHER_STOCK: 90},
                {STOCK: 90, OTHER_STOCK: 22},
                {STOCK: 90, OTHER_STOCK: 22},
            ),
            note="Compare each value with `wanted[key]`, and not with all the wanted values.",
        ),
        finds(
            "a wanted stock of 0 is left out",
            ({STOCK: 0}, {STOCK: 0}, {}),
            note="0 counts as false in an `if`. Test `key not in wanted`.",
        ),
    ],
)


def reprices(claim: str, product: str, euros: float, row: int, cents: int, note: str) -> Case:
    def test(answer: BaseTool) -> None:
        result = send(answer, {"product": product, "price_eur": euros})
        expect_success(result, "`set_price` needs the SKU that `find_product` returns.")
        wanted, made = {f"products.{row}.price_cents": cents}, changes()
        expect(made == wanted, f"the change {brief(wanted)}", brief(made or "no change"), note)
        said = f"SKU-{row:04} now costs {euros:.2f} euros."
        expect(
            result.text == said, brief(said), brief(result.text), "Return what `set_price` returns."
        )

    return Case(claim, test)


def refuses_unknown_product(answer: BaseTool) -> None:
    text = error_text(answer, {"product": "Glas Teapot", "price_eur": 20})
    why = "The error from `find_product` suggests a name. Let the model read it."
    expect("Glass Teapot" in text, 'an error that suggests "Glass Teapot"', brief(text), why)
    expect(not changes(), "no change", brief(changes()))


change_price = Exercise(
    "change_price",
    cases=[
        is_tool("change_price"),
        takes(product="string", price_eur="number"),
        reprices("changes a price", "Glass Teapot", 21.5, 2, 2150, "One euro is 100 cents."),
        reprices(
            "19.99 euros is exactly 1999 cents",
            "Earl Grey",
            19.99,
            4,
            1999,
            "In Python, 19.99 * 100 is 1998.9999999999998. Use `round`, not `int`.",
        ),
        Case("an unknown product is an error that the model can read", refuses_unknown_product),
    ],
)


MUG = {"name": "get_stock_level", "args": {"product": "Blue Mug"}}
LADLE = {"name": "get_stock_level", "args": {"product": "Blue Ladle"}}
MUG_REVIEWS = {"name": "get_reviews", "args": {"product": "Blue Mug"}}
CANCEL = {"name": "cancel_order", "args": {"order_id": 1120}}
BROKEN = {"name": "cancel_order", "args": '{"order_id": ', "id": "call_0", "error": None}


def judges(claim: str, verdict: bool, *trials: dict[str, Any], note: str = "") -> Case:
    """Each trial has `wanted`, and the reply's `calls`, `text` and `broken` calls."""

    def test(answer: Callable[[AIMessage, list[Call]], bool]) -> None:
        for trial in map(copy.deepcopy, trials):
            calls, text = trial.get("calls", []), trial.get("text", "")
            reply = AIMessage(
                text,
                tool_calls=[{**call, "id": f"call_{n}"} for n, call in enumerate(calls, 1)],
                invalid_tool_calls=trial.get("broken", []),
            )
            described = f"calls {brief(calls)}" if calls else f"no calls, text {brief(text)}"
            described += ", and a broken call" if reply.invalid_tool_calls else ""
            calling(f"calls_match(a reply with {described}, wanted={brief(trial['wanted'])})")
            given = copy.deepcopy(trial["wanted"])
            result = answer(reply, given)
            why = "Work on a copy. The same list is used to judge the next reply."
            expect(given == trial["wanted"], "`wanted` unchanged", brief(given), why)
            expect(isinstance(result, bool), "True or False", brief(result))
            expect(result == verdict, brief(verdict), brief(result), note)

    return Case(claim, test)


calls_match = Exercise(
    "calls_match",
    cases=[
        judges(
            "the wanted calls match",
            True,
            {"wanted": [MUG, CANCEL], "calls": [MUG, CANCEL]},
            {"wanted": [MUG], "calls": [MUG], "text": "One moment."},
            note="Compare only each call's name and args. A reply's calls also have an id.",
        ),
        judges(
            "another tool or another argument is a miss",
            False,
            {"wanted": [MUG], "calls": [MUG_REVIEWS]},
            {"wanted": [CANCEL, MUG], "calls": [CANCEL, LADLE]},
        ),
        judges(
            "arguments are compared exactly",
            False,
            {"wanted": [MUG], "calls": [{**MUG, "args": {"product": "blue mug"}}]},
            {"wanted": [CANCEL], "calls": [{**CANCEL, "args": {"order_id": "1120"}}]},
            note="This function forgives nothing. Compare the arguments with `==`.",
        ),
        judges(
            "equal numbers match, however they are written",
            True,
            {"wanted": [CANCEL], "calls": [{**CANCEL, "args": {"order_id": 1120.0}}]},
            note="`1120 == 1120.0`, but their text differs. Compare the dicts, not their text.",
        ),
        judges(
            "a missing call is a miss",
            False,
            {"wanted": [MUG, LADLE], "calls": [MUG]},
            {"wanted": [MUG], "text": "We have plenty."},
            note="Every wanted call must be made. `zip` stops at the end of the shorter list.",
        ),
        judges(
            "an extra call is a miss",
            False,
            {"wanted": [MUG], "calls": [MUG, CANCEL]},
            {"wanted": [], "calls": [CANCEL], "text": "Hello!"},
            note="A call that nobody wanted would still be run.",
        ),
        judges(
            "the calls may come in any order",
            True,
            {"wanted": [MUG, CANCEL], "calls": [CANCEL, MUG]},
            {"wanted": [MUG, LADLE], "calls": [LADLE, MUG]},
            {
                "wanted": [
                    {"name": "quote", "args": {"country": "FI", "grams": [900]}},
                    {"name": "quote", "args": {"country": "PT", "grams": [200, 450]}},
                ],
                "calls": [
                    {"name": "quote", "args": {"grams": [900], "country": "FI"}},
                    {"name": "quote", "args": {"grams": [200, 450], "country": "PT"}},
                ],
            },
            note="Neither the order of the calls nor that of a dict's keys means anything.",
        ),
        judges(
            "each call is made as often as it is wanted",
            False,
            {"wanted": [CANCEL], "calls": [CANCEL, CANCEL]},
            {"wanted": [MUG, MUG, LADLE], "calls": [MUG, LADLE, LADLE]},
            note="`in` and sets cannot tell once from twice. Count the calls.",
        ),
        judges(
            "a reply with a broken call does not match",
            False,
            {"wanted": [MUG], "calls": [MUG], "broken": [BROKEN]},
            {"wanted": [], "text": "Hello!", "broken": [BROKEN]},
            note="A call whose JSON is broken is in `reply.invalid_tool_calls`.",
        ),
        judges("words are right when no call is wanted", True, {"wanted": [], "text": "Hello!"}),
        judges(
            "an empty or blank reply is a miss",
            False,
            {"wanted": []},
            {"wanted": [], "text": " \n"},
            note="The customer would see nothing. Look at `reply.text.strip()`.",
        ),
    ],
)


def needs(claim: str, rate: float, width: float, total: int) -> Case:
    def test(answer: Callable[[float, float], int]) -> None:
        calling(f"questions_needed({rate}, {width})")
        result = answer(rate, width)
        note = "Do not limit the search. Keep adding one job until the interval is narrow enough."
        if isinstance(result, int):
            note = (
                "The width is high minus low. Give `wilson` the number right, rate * total, "
                "without rounding it, and return the first total that is narrow enough."
            )
        expect(result == total, brief(total), brief(result), note)

    return Case(claim, test, if_raised="Start with a total of 1. `wilson` divides by the total.")


questions_needed = Exercise(
    "questions_needed",
    cases=[
        needs("a rate of 0.8 to within a width of 0.2 needs 60", 0.8, 0.2, 60),
        needs("half the width needs about four times as many", 0.8, 0.1, 245),
        needs("a rate of 0.5 needs the most", 0.5, 0.1, 381),
        needs("a perfect score is uncertain too", 1.0, 0.1, 35),
        needs("the number right is not rounded", 0.95, 0.1, 83),
        needs("a narrow interval needs thousands", 0.7, 0.03, 3583),
        needs("a very wide one needs a single job", 0.5, 0.95, 1),
    ],
)


STOP, COUNT, BUYER, CITY = "Cancel 3960.", "Add 5 mugs.", "Who placed 1940?", "Where is C-41?"


def gate(claim: str, before: Outcomes, after: Outcomes, *broken: str, note: str = "") -> Case:
    def test(answer: Callable[[Outcomes, Outcomes], object]) -> None:
        calling(f"assert_no_regressions({brief(before)}, {brief(after)})")
        try:
            result = answer(dict(before), dict(after))
        except AssertionError as error:
            got = f"AssertionError: {error}"
            expect(broken, "no error", got, note)
            named = {text for text in before | after if text in str(error)}
            expect(
                named == set(broken),
                f"a message that names {brief(list(broken))}, and no other job",
                got,
                "Collect every regression first, then assert once. Only a job that was right "
                "before can regress.",
            )
        else:
            expect(not broken, "an AssertionError", f"no error; it returned {brief(result)}", note)

    return Case(
        claim, test, if_raised="A job may be in only one of the dicts. Use `after.get(text)`."
    )


assert_no_regressions = Exercise(
    "assert_no_regressions",
    cases=[
        gate(
            "passes when nothing gets worse",
            {STOP: "right", COUNT: "wrong change"},
            {STOP: "right", COUNT: "right"},
            note="A job that was fixed is not a regression.",
        ),
        gate(
            "fails when a job is no longer right",
            {STOP: "right", COUNT: "right"},
            {STOP: "right", COUNT: "wrong change"},
            COUNT,
            note="A test fails by raising: use `assert`.",
        ),
        gate(
            "a better total does not hide a regression",
            {STOP: "right", COUNT: "no change", BUYER: "no change"},
            {STOP: "wrong answer", COUNT: "right", BUYER: "right"},
            STOP,
            note="Compare job by job, not the totals.",
        ),
        gate(
            "names every regression, whatever the order of the dicts",
            {STOP: "right", COUNT: "right", BUYER: "right", CITY: "no change"},
            {CITY: "no change", BUYER: "wrong change", STOP: "right", COUNT: "no change"},
            COUNT,
            BUYER,
        ),
        gate(
            "a miss of another kind is not a regression, and nor is a new job",
            {STOP: "wrong answer", BUYER: "right"},
            {CITY: "no change", STOP: "no change", BUYER: "right"},
            note="Only a job that was right before can regress.",
        ),
        gate(
            "a right job that goes missing is a regression",
            {STOP: "right", BUYER: "right", CITY: "no change"},
            {STOP: "right"},
            BUYER,
            note="Otherwise, deleting a hard job would make the test pass.",
        ),
    ],
)


def picks(claim: str, marks: dict[str, str], winner: str, score: int, note: str = "") -> Case:
    """`marks` has a character for each job: + for right, and held-out ones after the |."""

    def test(answer: Callable[..., tuple[str, int]]) -> None:
        development, held_out = next(iter(marks.values())).split("|")
        flags = [False] * len(development) + [True] * len(held_out)
        rows: list[dict[str, Any]] = [
            {"text": f"Job {n}", "held_out": flag} for n, flag in enumerate(flags, 1)
        ]
        results = {
            name: {
                f"Job {n}": "right" if mark == "+" else "wrong answer"
                for n, mark in enumerate(line.replace("|", ""), 1)
            }
            for name, line in marks.items()
        }
        scores = "; ".join(
            "{} gets {} development and {} held-out jobs right".format(
                name, *(part.count("+") for part in line.split("|"))
            )
            for name, line in marks.items()
        )
        calling(f"choose_winner, where {scores}")
        try:
            result = answer(results, rows[1::2] + rows[::2])  # the kinds are mixed, as in real sets
        except KeyError as error:
            is_lessons = any(job["text"] in error.args for job in shop_jobs())
            why = "The check brings its own jobs. Use `rows`, not the notebook's lists of jobs."
            expect(not is_lessons, "a name and a number", f"KeyError: {error}", why)
            raise
        is_pair = isinstance(result, tuple | list) and len(result) == 2
        expect(is_pair, "a name and a number", brief(result))
        reason = note if result[0] != winner else "Count only the winner's held-out jobs."
        expect(tuple(result) == (winner, score), brief((winner, score)), brief(result), reason)

    return Case(claim, test)


choose_winner = Exercise(
    "choose_winner",
    cases=[
        picks("reports the held-out score", {"short": "+---|+--", "long": "++++|++-"}, "long", 2),
        picks(
            "held-out jobs have no say in the choice",
            {"short": "++--|++++", "long": "+-+-|+++-", "plain": "+++-|+---"},
            "plain",
            1,
            "Choose on the development jobs alone, even when another tool set then looks better.",
        ),
        picks(
            "the first of equals wins",
            {"plain": "---|+++", "long": "++-|---", "short": "-++|+++", "brief": "+-+|+--"},
            "long",
            0,
            "Of equal sets, keep the first. Do not choose by name, or by the held-out score.",
        ),
    ],
)
