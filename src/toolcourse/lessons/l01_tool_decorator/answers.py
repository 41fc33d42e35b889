"""Other right answers to lesson 01, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

WRONG_CELSIUS_TO_FAHRENHEIT = '''
@tool
def celsius_to_fahrenheit(celsius: float) -> float:
    """Work it out."""
    return 212.0
'''

WRONG_TIP_CALCULATOR = '''
@tool
def tip_calculator(bill: float, percent: float = 10) -> dict:
    """Work it out."""
    return {"tip_eur": 6, "total_eur": 46}
'''

WRONG_UNIT_CONVERTER = '''
@tool
def unit_converter(amount: float, from_unit: str, to_unit: str) -> str:
    """Work it out."""
    return "8.82 oz"
'''

WRONG_CURRENCY_CONVERTER = '''
@tool
def currency_converter(amount: float, to_currency: str, from_currency: str = "EUR"):
    """Work it out."""
    return {"amount": 22, "currency": "USD"}
'''

ANSWERS = {
    "celsius_to_fahrenheit": [
        Right("""
@tool("celsius_to_fahrenheit", description="Celsius to Fahrenheit.")
def convert(celsius: int | float):
    return float(f"{32 + 1.8 * celsius:.1f}")


celsius_to_fahrenheit = convert
"""),
        Wrong(WRONG_CELSIUS_TO_FAHRENHEIT, fails="-40 °C is -40 °F", constant=True),
        Wrong(
            '''
@tool
def celsius_to_fahrenheit(celsius):
    """Work it out."""
    return round(celsius * 9 / 5 + 32, 1)
''',
            fails="takes celsius",
            says="celsius: any type",
        ),
        Wrong(
            {"return 212.0": "return celsius * 9 / 5 + 32"},
            of=WRONG_CELSIUS_TO_FAHRENHEIT,
            fails="rounds to one decimal place",
        ),
        Wrong(
            {"return 212.0": 'return f"{celsius * 9 / 5 + 32:.1f}"'},
            of=WRONG_CELSIUS_TO_FAHRENHEIT,
            fails="100 °C is 212 °F",
            says="That is text.",
        ),
    ],
    "too_long": [
        Right("""
def too_long(blurbs, limit):
    return [text for text in blurbs if word_count.invoke({"text": text}) > limit]
"""),
        Wrong(
            """
def too_long(blurbs, limit):
    return ["A very heavy mug"]
""",
            fails="a blurb of exactly the limit fits",
            constant=True,
        ),
        Wrong(
            """
def too_long(blurbs, limit):
    return [text for text in blurbs if word_count.invoke(text=text) > limit]
""",
            fails="finds the long blurb",
            says="raised  TypeError",
        ),
        Wrong(
            """
def too_long(blurbs, limit):
    return [text for text in blurbs if word_count.invoke({"blurb": text}) > limit]
""",
            fails="finds the long blurb",
            says="text: Field required",
        ),
        Wrong(
            """
def too_long(blurbs, limit):
    return [text for text in blurbs if word_count.invoke({"text": text}) >= limit]
""",
            fails="a blurb of exactly the limit fits",
        ),
        Wrong(
            """
def too_long(blurbs, limit):
    return [text for text in blurbs if len(text.split()) > limit]
""",
            fails="counts with the word_count tool",
            says="no tool was run",
        ),
    ],
    "tip_calculator": [
        Right('''
@tool
def tip_calculator(bill: float, percent: float = 10) -> dict:
    """Work it out."""
    total = bill * (1 + percent / 100)
    return dict(total_eur=round(total, 2), tip_eur=round(total - bill, 2))
'''),
        Wrong(WRONG_TIP_CALCULATOR, fails="the usual tip is 10%", constant=True),
        Wrong(
            '''
@tool
def tip_calculator(bill: float, percent: float) -> dict:
    """Work it out."""
    tip = bill * percent / 100
    return {"tip_eur": round(tip, 2), "total_eur": round(bill + tip, 2)}
''',
            fails="only percent is optional",
        ),
        Wrong(
            {
                'return {"tip_eur": 6, "total_eur": 46}': """tip = bill * (percent or 10) / 100
    return {"tip_eur": round(tip, 2), "total_eur": round(bill + tip, 2)}"""
            },
            of=WRONG_TIP_CALCULATOR,
            fails="0% is no tip",
        ),
        Wrong(
            {
                'return {"tip_eur": 6, "total_eur": 46}': """tip = round(bill * percent / 100, 2)
    return {"tip_eur": tip, "total_eur": bill + tip}"""
            },
            of=WRONG_TIP_CALCULATOR,
            fails="both numbers are rounded",
        ),
    ],
    "unit_converter": [
        Right('''
@tool
def unit_converter(amount: float, from_unit: str, to_unit: str) -> str:
    """Work it out."""
    try:
        result = round(amount * GRAMS_IN[from_unit] / GRAMS_IN[to_unit], 2)
    except KeyError:
        return f"ERROR - I know only {list(GRAMS_IN)}"
    return f"{amount} {from_unit} is {result}{to_unit}."
'''),
        Wrong(WRONG_UNIT_CONVERTER, fails="3 lb is 1.36 kg", constant=True),
        Wrong(
            {
                'return "8.82 oz"': '''if from_unit in GRAMS_IN and to_unit in GRAMS_IN:
        return f"{amount * GRAMS_IN[from_unit] / GRAMS_IN[to_unit]:.2f} {to_unit}"'''
            },
            of=WRONG_UNIT_CONVERTER,
            fails="an unknown from_unit gets an error that lists the units",
            says="a sentence that starts with Error",
        ),
        Wrong(
            {
                'return "8.82 oz"': '''if from_unit in GRAMS_IN and to_unit in GRAMS_IN:
        return f"{amount * GRAMS_IN[from_unit] / GRAMS_IN[to_unit]:.2f} {to_unit}"
    return "Error: unknown unit"'''
            },
            of=WRONG_UNIT_CONVERTER,
            fails="an unknown from_unit gets an error that lists the units",
            says="a sentence that lists g, kg, oz, lb",
        ),
        Wrong(
            {
                'return "8.82 oz"': 'return f"{amount * GRAMS_IN[from_unit] / GRAMS_IN[to_unit]} {to_unit}"'
            },
            of=WRONG_UNIT_CONVERTER,
            fails="250 g is 8.82 oz",
            says="a result containing 8.82",
        ),
        Wrong(
            {
                'return f"{amount * GRAMS_IN[from_unit] / GRAMS_IN[to_unit]:.2f} {to_unit}"': "return {to_unit: round(amount * GRAMS_IN[from_unit] / GRAMS_IN[to_unit], 2)}"
            },
            fails="returns text",
        ),
    ],
    "currency_converter": [
        Right('''
@tool
def currency_converter(amount: float, to_currency: str, from_currency: str = "EUR"):
    """Work it out."""
    rates = [PER_EURO.get(code.upper()) for code in (from_currency, to_currency)]
    if None in rates:
        return "Error: try " + " or ".join(PER_EURO)
    return {"currency": to_currency.upper(), "amount": round(rates[1] / rates[0] * amount, 2)}
'''),
        Wrong(
            WRONG_CURRENCY_CONVERTER, fails="converts between two other currencies", constant=True
        ),
        Wrong(
            {
                'return {"amount": 22, "currency": "USD"}': """rate = PER_EURO[to_currency] / PER_EURO[from_currency]
    return {"amount": round(amount * rate, 2), "currency": to_currency}"""
            },
            of=WRONG_CURRENCY_CONVERTER,
            fails="accepts small letters",
        ),
        Wrong(
            {
                'return {"amount": 22, "currency": "USD"}': """rate = PER_EURO.get(to_currency.upper(), 1) / PER_EURO.get(from_currency.upper(), 1)
    return {"amount": round(amount * rate, 2), "currency": to_currency.upper()}"""
            },
            of=WRONG_CURRENCY_CONVERTER,
            fails="an unknown to_currency gets an error that lists the currencies",
        ),
        Wrong(
            {
                "source, target = from_currency.upper(), to_currency.upper()": "source, target = from_currency, to_currency.upper()"
            },
            fails="accepts small letters",
            says="Put both codes in capitals",
        ),
    ],
}
