"""The cases of lesson 16."""

import copy
from collections.abc import Callable
from typing import Any

from langchain_core.messages import AIMessage

from toolcourse.checking import Case, Exercise, brief, calling, expect

Call = dict[str, Any]
Outcomes = dict[str, str]  # a question's text, and how its reply was judged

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
            result = answer(reply, trial["wanted"])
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
            "another tool or another argument does not",
            False,
            {"wanted": [MUG], "calls": [MUG_REVIEWS]},
            {"wanted": [CANCEL, MUG], "calls": [CANCEL, LADLE]},
        ),
        judges(
            "arguments are compared exactly",
            False,
            {"wanted": [MUG], "calls": [{**MUG, "args": {"product": "blue mug"}}]},
            {"wanted": [CANCEL], "calls": [{**CANCEL, "args": {"order_id": "1120"}}]},
            note="Unlike `outcome`, this scorer forgives nothing. Compare the arguments with `==`.",
        ),
        judges(
            "a missing call does not",
            False,
            {"wanted": [MUG, LADLE], "calls": [MUG]},
            {"wanted": [MUG], "text": "We have plenty."},
            note="Every wanted call must be made. `zip` stops at the end of the shorter list.",
        ),
        judges(
            "an extra call does not",
            False,
            {"wanted": [MUG], "calls": [MUG, CANCEL]},
            {"wanted": [], "calls": [CANCEL], "text": "Hello!"},
            note="A call that nobody wanted would still be run.",
        ),
        judges(
            "the order is free",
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
            "a broken call spoils the reply",
            False,
            {"wanted": [MUG], "calls": [MUG], "broken": [BROKEN]},
            {"wanted": [], "text": "Hello!", "broken": [BROKEN]},
            note="A call whose JSON is broken is in `reply.invalid_tool_calls`.",
        ),
        judges("words are right when no call is wanted", True, {"wanted": [], "text": "Hello!"}),
        judges(
            "an empty or blank reply is not",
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
        note = ""
        if isinstance(result, int) and result != total:
            note = (
                "The width is high minus low. Give `wilson` the number right, rate * total, "
                "without rounding it, and return the first total that is narrow enough."
            )
        expect(result == total, brief(total), brief(result), note)

    return Case(claim, test)


questions_needed = Exercise(
    "questions_needed",
    cases=[
        needs("a rate of 0.8 to within a width of 0.2 needs 60", 0.8, 0.2, 60),
        needs("half the width needs about four times as many", 0.8, 0.1, 245),
        needs("a rate of 0.5 needs the most", 0.5, 0.1, 381),
        needs("a perfect score is uncertain too", 1.0, 0.1, 35),
        needs("the number right is not rounded", 0.95, 0.1, 83),
        needs("a narrow interval needs thousands", 0.7, 0.03, 3583),
        needs("a very wide one needs a single question", 0.5, 0.95, 1),
    ],
)


HELLO, POSTAGE, TRACK, STARS = "Hello!", "Postage to Spain?", "Track 1004", "Stars for the mug?"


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
                f"a message that names {brief(list(broken))}, and no other question",
                got,
                "Collect every regression first, then assert once.",
            )
        else:
            expect(not broken, "an AssertionError", f"no error; it returned {brief(result)}", note)

    return Case(claim, test)


assert_no_regressions = Exercise(
    "assert_no_regressions",
    cases=[
        gate(
            "passes when nothing gets worse",
            {HELLO: "right", POSTAGE: "wrong tool"},
            {HELLO: "right", POSTAGE: "right"},
            note="A question that was fixed is no regression.",
        ),
        gate(
            "fails when a right answer is lost",
            {HELLO: "right", POSTAGE: "right"},
            {HELLO: "right", POSTAGE: "wrong arguments"},
            POSTAGE,
            note="A test fails by raising: use `assert`.",
        ),
        gate(
            "a better total does not hide a regression",
            {HELLO: "right", POSTAGE: "no call", TRACK: "no call"},
            {HELLO: "empty reply", POSTAGE: "right", TRACK: "right"},
            HELLO,
            note="Compare question by question, not the totals.",
        ),
        gate(
            "names every regression, whatever the order of the dicts",
            {HELLO: "right", POSTAGE: "right", TRACK: "right", STARS: "no call"},
            {STARS: "no call", TRACK: "wrong tool", HELLO: "right", POSTAGE: "no call"},
            POSTAGE,
            TRACK,
        ),
        gate(
            "a miss of another kind is no regression, and nor is a new question",
            {HELLO: "empty reply", TRACK: "right"},
            {STARS: "no call", HELLO: "needless call", TRACK: "right"},
            note="Only a question that was right before can regress.",
        ),
        gate(
            "a right answer that goes missing is one",
            {HELLO: "right", TRACK: "right", STARS: "no call"},
            {HELLO: "right"},
            TRACK,
            note="Otherwise, deleting a hard question would make the test pass.",
        ),
    ],
)


def picks(claim: str, marks: dict[str, str], winner: str, score: int, note: str = "") -> Case:
    """`marks` has a character for each question: + for right, and held-out ones after the |."""

    def test(answer: Callable[..., tuple[str, int]]) -> None:
        development, held_out = next(iter(marks.values())).split("|")
        flags = [False] * len(development) + [True] * len(held_out)
        rows: list[dict[str, Any]] = [
            {"text": f"Question {n}", "tool": None, "args": {}, "held_out": flag}
            for n, flag in enumerate(flags, 1)
        ]
        results = {
            name: {
                f"Question {n}": "right" if mark == "+" else "empty reply"
                for n, mark in enumerate(line.replace("|", ""), 1)
            }
            for name, line in marks.items()
        }
        scores = "; ".join(
            "{} gets {} development and {} held-out questions right".format(
                name, *(part.count("+") for part in line.split("|"))
            )
            for name, line in marks.items()
        )
        calling(f"choose_winner, where {scores}")
        result = answer(results, rows[1::2] + rows[::2])  # the two kinds are mixed, as in real sets
        is_pair = isinstance(result, tuple | list) and len(result) == 2
        expect(is_pair, "a name and a number", brief(result))
        reason = note if result[0] != winner else "Count only the winner's held-out questions."
        expect(tuple(result) == (winner, score), brief((winner, score)), brief(result), reason)

    return Case(claim, test)


choose_winner = Exercise(
    "choose_winner",
    cases=[
        picks("reports the held-out score", {"short": "+---|+--", "long": "++++|++-"}, "long", 2),
        picks(
            "held-out questions have no say in the choice",
            {"short": "++--|++++", "long": "+-+-|+++-", "plain": "+++-|+---"},
            "plain",
            1,
            "Choose on the development questions alone, even when another variant then looks "
            "better.",
        ),
        picks(
            "the first of equals wins",
            {"plain": "---|+++", "long": "++-|---", "short": "-++|+++", "brief": "+-+|+--"},
            "long",
            0,
            "Breaking a tie by held-out score is choosing with it. Keep the first.",
        ),
    ],
)
