"""The cases of lesson 01."""

import re
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from langchain_core.tools import BaseTool

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    expect,
    gives,
    invoke,
    is_tool,
    says,
    schema,
    takes,
    text_of,
)


def optional(name: str) -> Case:
    def test(answer: BaseTool) -> None:
        offered = schema(answer)
        wanted = [other for other in offered["properties"] if other != name]
        expect(
            offered["required"] == wanted,
            f"required: {', '.join(wanted)}",
            f"required: {', '.join(offered['required']) or 'nothing'}",
            "An argument is optional when it has a default, and required when it has none.",
        )

    return Case(f"only {name} is optional", test)


def reports_error(claim: str, args: dict[str, Any], *known: str) -> Case:
    def test(answer: BaseTool) -> None:
        result = invoke(answer, args)
        text = text_of(result).lower()
        expect(text.startswith("error"), "a sentence that starts with Error", brief(result))
        listed = {word.lower() for word in known} <= set(re.findall(r"[a-z]+", text))
        expect(listed, f"a sentence that lists {', '.join(known)}", brief(result))

    return Case(claim, test)


celsius_to_fahrenheit = Exercise(
    "celsius_to_fahrenheit",
    cases=[
        is_tool("celsius_to_fahrenheit"),
        takes(celsius="number"),
        gives("100 °C is 212 °F", {"celsius": 100}, 212),
        gives("-40 °C is -40 °F", {"celsius": -40}, -40),
        gives("rounds to one decimal place", {"celsius": 82.4}, 180.3),
    ],
)


def lists(claim: str, blurbs: list[str], limit: int, wanted: list[str]) -> Case:
    def test(answer: Callable[[list[str], int], list[str]]) -> None:
        expect(not isinstance(answer, BaseTool), "a plain function", "a tool", "Remove its @tool.")
        calling(f"too_long({brief(blurbs)}, {limit})")
        result = answer(list(blurbs), limit)
        expect(result == wanted, brief(wanted), brief(result))

    return Case(claim, test)


def counts_with_word_count_tool(answer: Callable[[list[str], int], list[str]]) -> None:
    calling('too_long(["Green tea"], 1)')
    with patch.object(BaseTool, "run", autospec=True, side_effect=BaseTool.run) as run:
        answer(["Green tea"], 1)
    note = "Run the tool, with `word_count.invoke` or `word_count.batch`."
    expect(run.called, "a run of word_count", "no tool was run", note)


too_long = Exercise(
    "too_long",
    cases=[
        lists("finds the long blurb", ["Green tea", "A very heavy mug"], 3, ["A very heavy mug"]),
        lists("a blurb of exactly the limit fits", ["A heavy mug"], 3, []),
        lists(
            "keeps the order",
            ["Tea for two", "Mug", "A big blue teapot", "Egg cup"],
            1,
            ["Tea for two", "A big blue teapot", "Egg cup"],
        ),
        lists("no blurbs give an empty list", [], 12, []),
        Case("counts with the word_count tool", counts_with_word_count_tool),
    ],
)


tip_calculator = Exercise(
    "tip_calculator",
    cases=[
        is_tool("tip_calculator"),
        takes(bill="number", percent="number"),
        optional("percent"),
        gives("15% of 40 is 6", {"bill": 40, "percent": 15}, {"tip_eur": 6, "total_eur": 46}),
        gives("the usual tip is 10%", {"bill": 25}, {"tip_eur": 2.5, "total_eur": 27.5}),
        gives("0% is no tip", {"bill": 25, "percent": 0}, {"tip_eur": 0, "total_eur": 25}),
        gives(
            "both numbers are rounded",
            {"bill": 18.1, "percent": 12},
            {"tip_eur": 2.17, "total_eur": 20.27},
        ),
    ],
)


UNITS = ("g", "kg", "oz", "lb")


def returns_text(answer: BaseTool) -> None:
    result = invoke(answer, {"amount": 1, "from_unit": "kg", "to_unit": "g"})
    expect(isinstance(result, str), "a string", brief(result))


unit_converter = Exercise(
    "unit_converter",
    cases=[
        is_tool(),
        takes(amount="number", from_unit="string", to_unit="string"),
        says("250 g is 8.82 oz", {"amount": 250, "from_unit": "g", "to_unit": "oz"}, 8.82, "oz"),
        says("3 lb is 1.36 kg", {"amount": 3, "from_unit": "lb", "to_unit": "kg"}, 1.36, "kg"),
        reports_error(
            "an unknown from_unit gets an error that lists the units",
            {"amount": 2, "from_unit": "stone", "to_unit": "kg"},
            *UNITS,
        ),
        reports_error(
            "so does an unknown to_unit", {"amount": 2, "from_unit": "kg", "to_unit": "cup"}, *UNITS
        ),
        Case("returns text", returns_text),
    ],
)


CURRENCIES = ("EUR", "USD", "GBP", "SEK")


currency_converter = Exercise(
    "currency_converter",
    cases=[
        is_tool("currency_converter"),
        takes(amount="number", to_currency="string", from_currency="string"),
        optional("from_currency"),
        gives(
            "converts from euros by default",
            {"amount": 20, "to_currency": "USD"},
            {"amount": 22, "currency": "USD"},
        ),
        gives(
            "converts between two other currencies",
            {"amount": 10, "from_currency": "GBP", "to_currency": "SEK"},
            {"amount": 134.12, "currency": "SEK"},
        ),
        gives(
            "accepts small letters",
            {"amount": 50, "from_currency": "usd", "to_currency": "eur"},
            {"amount": 45.45, "currency": "EUR"},
            "Put both codes in capitals before you look them up.",
        ),
        reports_error(
            "an unknown to_currency gets an error that lists the currencies",
            {"amount": 5, "to_currency": "JPY"},
            *CURRENCIES,
        ),
        reports_error(
            "so does an unknown from_currency",
            {"amount": 5, "from_currency": "JPY", "to_currency": "EUR"},
            *CURRENCIES,
        ),
    ],
)
