"""Other right answers to lesson 01, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

FAHRENHEIT = "round(celsius * 9 / 5 + 32, 1)"
WEIGHT = 'f"{converted:.2f} {to_unit}"'
UNKNOWN_UNIT = """f"Error: unknown unit. Use one of: {', '.join(GRAMS_IN)}.\""""
MONEY = "amount / PER_EURO[source] * PER_EURO[target]"

ANSWERS = {
    "celsius_to_fahrenheit": [
        Right("""
@tool("celsius_to_fahrenheit", description="Celsius to Fahrenheit.")
def convert(celsius: int | float):
    return float(f"{32 + 1.8 * celsius:.1f}")


celsius_to_fahrenheit = convert
"""),
        Wrong({FAHRENHEIT: "180.3"}, fails="100 °C is 212 °F", constant=True),
        Wrong({"@tool\n": ""}, fails="is a tool", says="@tool line"),
        Wrong({"celsius: float": "celsius"}, fails="takes celsius", says="celsius: any type"),
        Wrong({FAHRENHEIT: "celsius * 9 / 5 + 32"}, fails="rounds to one decimal place"),
        Wrong({FAHRENHEIT: f"str({FAHRENHEIT})"}, fails="100 °C is 212 °F", says="That is text."),
    ],
    "unit_converter": [
        Right('''
@tool
def unit_converter(amount: float, from_unit: str, to_unit: str) -> str:
    """Convert a weight."""
    try:
        result = round(amount * GRAMS_IN[from_unit] / GRAMS_IN[to_unit], 2)
    except KeyError:
        return f"ERROR - I know only {list(GRAMS_IN)}"
    return f"{result} {to_unit}"
'''),
        Wrong({WEIGHT: '"8.82 oz"'}, fails="3 lb is 1.36 kg", constant=True),
        Wrong(
            {"print(converted)": f"return {WEIGHT}"},
            of=STARTER,
            fails="an unknown from_unit",
            says="a sentence that starts with Error",
        ),
        Wrong(
            {UNKNOWN_UNIT: '"Error: unknown unit."'},
            fails="an unknown from_unit",
            says="g, kg, oz, lb",
        ),
        Wrong({":.2f": ""}, fails="250 g is 8.82 oz", says="a result containing 8.82"),
        Wrong({WEIGHT: "{to_unit: round(converted, 2)}"}, fails="returns a string"),
    ],
    "tip_calculator": [
        Right('''
@tool
def tip_calculator(bill: float, percent: float = 10) -> dict:
    """Work out a tip."""
    total = bill * (1 + percent / 100)
    return dict(tip_eur=round(total - bill, 2), total_eur=round(total, 2))
'''),
        Wrong(
            {'tip, "total_eur": round(bill + tip, 2)': '6, "total_eur": 46'},
            fails="the tip is 10% by default",
            constant=True,
        ),
        Wrong({" = 10": ""}, fails="requires bill"),
        Wrong({"bill * percent": "bill * (percent or 10)"}, fails="0% is no tip"),
        Wrong({"round(bill + tip, 2)": "bill + tip"}, fails="both numbers are rounded"),
        Wrong({'"tip_eur"': '"tip"'}, fails="15% of 40 is 6", says="exactly the keys"),
    ],
    "currency_converter": [
        Right('''
@tool
def currency_converter(amount: float, to_currency: str, from_currency: str = "EUR"):
    """Convert money."""
    rates = [PER_EURO.get(code.upper()) for code in (from_currency, to_currency)]
    if None in rates:
        return "Error: try " + " or ".join(PER_EURO)
    return {"currency": to_currency.upper(), "amount": round(rates[1] / rates[0] * amount, 2)}
'''),
        Wrong({MONEY: "22"}, fails="converts between two other currencies", constant=True),
        Wrong({' = "EUR"': ""}, fails="requires amount and to_currency"),
        Wrong(
            {"from_currency.upper()": "from_currency"}, fails="accepts lowercase", says=".upper()"
        ),
        Wrong(
            {" or target not in PER_EURO": "", "PER_EURO[target]": "PER_EURO.get(target, 1)"},
            fails="an unknown to_currency",
        ),
    ],
}
