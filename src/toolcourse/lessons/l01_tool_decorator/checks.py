"""The cases of lesson 01."""

from langchain_core.tools import BaseTool

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    expect,
    gives,
    invoke,
    is_tool,
    requires,
    says,
    says_error,
    takes,
)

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


tip_calculator = Exercise(
    "tip_calculator",
    cases=[
        is_tool("tip_calculator"),
        takes(bill="number", percent="number"),
        requires("bill"),
        gives("15% of 40 is 6", {"bill": 40, "percent": 15}, {"tip_eur": 6, "total_eur": 46}),
        gives("the tip is 10% by default", {"bill": 25}, {"tip_eur": 2.5, "total_eur": 27.5}),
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
        says_error(
            "an unknown from_unit gets an error that lists the units",
            {"amount": 2, "from_unit": "stone", "to_unit": "kg"},
            *UNITS,
        ),
        says_error(
            "an unknown to_unit gets that error too",
            {"amount": 2, "from_unit": "kg", "to_unit": "cup"},
            *UNITS,
        ),
        Case("returns a string", returns_text),
    ],
)


CURRENCIES = ("EUR", "USD", "GBP", "SEK")


currency_converter = Exercise(
    "currency_converter",
    cases=[
        is_tool("currency_converter"),
        takes(amount="number", to_currency="string", from_currency="string"),
        requires("amount", "to_currency"),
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
            "accepts lowercase codes",
            {"amount": 50, "from_currency": "usd", "to_currency": "eur"},
            {"amount": 45.45, "currency": "EUR"},
            "Use `.upper()` on both codes before you look them up.",
        ),
        says_error(
            "an unknown to_currency gets an error that lists the currencies",
            {"amount": 5, "to_currency": "JPY"},
            *CURRENCIES,
        ),
        says_error(
            "an unknown from_currency gets that error too",
            {"amount": 5, "from_currency": "JPY", "to_currency": "EUR"},
            *CURRENCIES,
        ),
    ],
)
