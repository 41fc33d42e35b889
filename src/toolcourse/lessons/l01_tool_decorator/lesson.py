# %% [markdown] needs="00"
# # The `@tool` decorator
#
# The shop's website has room for twelve words under each product. Counting words is trivial for
# Python and surprisingly hard for a language model, which makes it a good first tool.
#
# After this lesson you will be able to:
#
# - turn a function into a tool, and say where its name, description and schema come from;
# - run a tool with `invoke` and `batch`;
# - return something that a model can use.

# %%
from langchain_core.tools import tool
from pydantic import ValidationError

from toolcourse import chat_model, check, hint, show

# %% [markdown]
# Here is the text for a mug. Does it fit? Ask the model, then ask Python.

# %%
blurb = "A heavy mug that keeps your tea hot for far longer than you would expect"

show(chat_model().invoke(f'How many words are in "{blurb}"?'))
print("Python counts", len(blurb.split()))

# %% [markdown]
# In the recording the model miscounts, with no sign of doubt. A larger model may get it right, but
# `split` always does. Exact work belongs in a function.
#
# ## `@tool` builds a tool from what the function already says
#
# A **decorator** is the `@` line above a function. It hands the function to other code, and gives
# the function's name to whatever comes back. `@tool` hands back a tool.


# %%
@tool
def word_count(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


show(word_count)

# %% [markdown]
# That card is all that a model ever learns about your tool. It never sees the body.
#
# | The model gets | It comes from | It tells the model |
# |---|---|---|
# | a **name** | the function's name | what to ask for |
# | a **description** | the docstring | when to ask |
# | a **schema** | the arguments and their type hints | what to send |
#
# Each is an attribute of the tool. A schema uses the type names of JSON, the text format in which
# models send arguments: `string` for `str`, `integer` for `int`, `number` for `float`.

# %%
print(word_count.name)
print(word_count.description)
print(word_count.args)

# %% [markdown]
# So a tool's docstring is not a note for the next programmer. It is part of the program. What do
# you think happens if you leave it out?

# %%
try:

    @tool
    def shout(text: str) -> str:
        return text.upper()

except ValueError as error:
    print(error)

# %% [markdown]
# No tool is made at all. When the function's own name or docstring does not suit a model, pass
# better ones to the decorator.


# %%
@tool("character_count", description="Count the characters in a text, spaces included.")
def count_v2(text: str) -> int:
    return len(text)


show(count_v2)

# %% [markdown]
# ## A tool is not a function
#
# `word_count` looks like a function in the cell that defines it. Can you still call it?

# %%
try:
    word_count("green tea")
except TypeError as error:
    print(error)

# %% [markdown]
# It is now an object of the class `StructuredTool`. You run it with `invoke`, and give the
# arguments as a model does: in one dict, by name.

# %%
word_count.invoke({"text": "green tea"})

# %% [markdown]
# The detour has a purpose. Arguments will come from a model, so `invoke` **validates** them: it
# checks them against the schema before your code runs. Here is a wrong name, and then a wrong type.

# %%
for arguments in [{"words": "green tea"}, {"text": 42}]:
    try:
        word_count.invoke(arguments)
    except ValidationError as error:
        problem = error.errors()[0]
        print(arguments, "→", problem["loc"], problem["msg"])

# %% [markdown]
# `ValidationError` comes from Pydantic, the library that does the checking; lesson 03 is about it.
#
# One trap: `tool` is an ordinary name. A line such as `for tool in tools:` replaces the decorator,
# and every later `@tool` fails. If that happens to you, run the cell with the imports again.

# %% [markdown] exercise="celsius_to_fahrenheit" level="core" minutes=4
# Our brewing guides give water temperatures in Celsius, and American customers ask for Fahrenheit.
# Make this function into a tool that takes one `float` called `celsius` and returns the
# temperature in Fahrenheit, as a number rounded to one decimal place. The formula is
# °F = °C × 9 / 5 + 32.

# %% [markdown] tags=["hint"]
# Compare the starter with `word_count`. Besides a body, it lacks three things.

# %% [markdown] tags=["hint"]
# It needs `@tool` above it, a docstring, and the type hint `celsius: float`. `round(x, 1)` rounds
# to one decimal place.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# @tool
# def celsius_to_fahrenheit(celsius: float) -> float:
#     """Convert ____."""
#     return round(____, 1)
# ```


# %% tags=["starter"]
def celsius_to_fahrenheit(celsius):
    ...


# %% tags=["solution"]
@tool
def celsius_to_fahrenheit(celsius: float) -> float:
    """Convert a temperature from degrees Celsius to degrees Fahrenheit."""
    return round(celsius * 9 / 5 + 32, 1)


# %% [markdown] tags=["explanation"]
# The decorator, the docstring and the type hint each do a job: one makes the
# tool, one describes it, one tells the model to send a number. The usual wrong turn is to leave
# out the hint. Nothing complains, but the schema then accepts anything, and `"80"` reaches your
# arithmetic as text.

# %% [markdown]
# ## `batch` runs a tool on many inputs
#
# Give `batch` a list of argument dicts. It runs the calls side by side in threads, and returns the
# results in the order of the inputs.

# %%
word_count.batch([{"text": "Earl Grey"}, {"text": blurb}, {"text": ""}])

# %% [markdown] exercise="too_long" level="core" minutes=3
# `too_long` is a plain function that lists the blurbs with more than `limit` words, in their
# original order. It worked until someone put `@tool` on `word_count`. Repair it, still using
# `word_count` to do the counting. `too_long` itself stays a plain function.

# %% [markdown] tags=["hint"]
# Run the check and read the error. You met it earlier in this lesson.

# %% [markdown] tags=["hint"]
# A tool is run with `invoke`, which takes one dict of arguments, or with `batch`.

# %% [markdown] tags=["hint"]
# Replace `word_count(text)` with this, and fill in the gap.
#
# ```python
# word_count.invoke({"____": text})
# ```


# %% tags=["starter"]
def too_long(blurbs: list[str], limit: int) -> list[str]:
    return [text for text in blurbs if word_count(text) > limit]


# %% tags=["solution"]
def too_long(blurbs: list[str], limit: int) -> list[str]:
    counts = word_count.batch([{"text": text} for text in blurbs])
    return [text for text, count in zip(blurbs, counts, strict=True) if count > limit]


# %% [markdown] tags=["explanation"]
# `batch` keeps the order, so `zip` pairs each blurb with its count. One `invoke`
# for each blurb is just as right. The usual wrong turn is `word_count.invoke(text=text)`: `invoke`
# takes one dict, not keyword arguments.

# %% [markdown]
# ## A default makes an argument optional
#
# The model must send every **required** argument. It may leave out one that has a default, so
# choose a default that is right when nobody has thought about it.


# %%
@tool
def tea_needed(cups: int, grams_per_cup: float = 2.2) -> float:
    """Work out how much loose tea to use for a number of cups."""
    return cups * grams_per_cup


show(tea_needed)
tea_needed.invoke({"cups": 3})

# %% [markdown]
# ## The model reads your result as text
#
# Look at that result as a model would: 6.6000000000000005 of what? You know that it is grams, but
# nothing that the model receives says so.
#
# To see just what it receives, invoke the tool with a whole **tool call**: the dict that you get
# when a model asks for a tool. It holds the tool's name, the arguments and an id. What comes back
# is then a **tool message**, whose `content` goes to the model.

# %%
tea_call = {"type": "tool_call", "name": "tea_needed", "args": {"cups": 3}, "id": "call_1"}

tea_needed.invoke(tea_call).content

# %% [markdown]
# The quotes show that the number has become text. What becomes of other values? This helper makes
# a tool that returns the value you give it. Predict each line before you run the cell.

# %%
from datetime import date


def content_for(value):
    @tool
    def sample():
        """Return a sample value."""
        return value

    return sample.invoke({"type": "tool_call", "name": "sample", "args": {}, "id": "1"}).content


for value in ["6.6 g", {"grams": 6.6, "loose": True}, None, {"packed": date(2026, 3, 1)}, []]:
    print(f"{value!r:40} → {content_for(value)!r}")

# %% [markdown]
# - A **string** goes as it is, and a **dict** becomes JSON. Both are good results.
# - `None` becomes `null`. That is all the model gets from a tool that prints and does not return.
# - One value that JSON cannot hold, such as a date, turns the whole dict into Python's own
#   notation. Convert such a value yourself, with `str` for a date.
# - The empty **list** has no quotes round it: it did not become text at all. The same goes for a
#   list of strings, and a model's service can refuse the request. Put a list inside a dict.
#
# So return a sentence or a dict, round the numbers, and say what they are.


# %%
@tool
def tea_to_weigh(cups: int, grams_per_cup: float = 2.2) -> dict:
    """Work out how much loose tea to use for a number of cups."""
    return {"cups": cups, "tea_grams": round(cups * grams_per_cup, 1)}


tea_to_weigh.invoke({"cups": 3})

# %% [markdown] exercise="tip_calculator" level="core" minutes=5
# The shop has a tea room, where guests ask what to tip. Write a tool called `tip_calculator` that
# takes two floats: `bill`, in euros, and `percent`, which is 10 when it is left out. Return a dict
# with just the keys `"tip_eur"` and `"total_eur"` (bill plus tip), both numbers rounded to two decimal
# places.

# %% [markdown] tags=["hint"]
# `tea_to_weigh` has the same shape: one required argument, one optional, and a dict.

# %% [markdown] tags=["hint"]
# Write `percent: float = 10`. The tip is `bill * percent / 100`. Use `round(x, 2)` on each of the
# two numbers.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# @tool
# def tip_calculator(bill: float, percent: float = 10) -> dict:
#     """Work out ____."""
#     tip = round(____, 2)
#     return {"tip_eur": tip, "total_eur": round(____, 2)}
# ```


# %% tags=["starter"]
def tip_calculator():
    ...


# %% tags=["solution"]
@tool
def tip_calculator(bill: float, percent: float = 10) -> dict:
    """Work out the tip and the total for a bill in euros. A percent of 15 means 15%."""
    tip = round(bill * percent / 100, 2)
    return {"tip_eur": tip, "total_eur": round(bill + tip, 2)}


# %% [markdown] tags=["explanation"]
# The keys carry the unit, and the total is there so that the model has no sum to
# do. The usual wrong turn is to round only the tip: adding two rounded floats can bring the stray
# digits back. The docstring says what `15` means, because a model could as well send `0.15`.

# %% [markdown] exercise="unit_converter" level="core" minutes=5
# This converter looks fine when you try it in a notebook, but a model gets `null` from it. Repair
# it, so that it returns text:
#
# - the converted amount, rounded to two decimal places, with its unit, such as `"8.82 oz"`;
# - for a unit that it does not know, a sentence that starts with `Error` and lists the units that
#   it does know, so that the model can try again.

# %% [markdown] tags=["hint"]
# A model gets what the function returns. Follow each path through it: what is returned?

# %% [markdown] tags=["hint"]
# Return an f-string: `f"{x:.2f} {to_unit}"` rounds and adds the unit. `", ".join(GRAMS_IN)` lists
# the units.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# if from_unit in GRAMS_IN and to_unit in GRAMS_IN:
#     return f"{____:.2f} {to_unit}"
# return "Error: unknown unit. Use one of: " + ____
# ```


# %% tags=["starter"]
GRAMS_IN = {"g": 1, "kg": 1000, "oz": 28.349523125, "lb": 453.59237}


@tool
def unit_converter(amount: float, from_unit: str, to_unit: str) -> str:
    """Convert a weight between the units g, kg, oz and lb."""
    if from_unit in GRAMS_IN and to_unit in GRAMS_IN:
        print(amount * GRAMS_IN[from_unit] / GRAMS_IN[to_unit])


# %% tags=["solution"]
GRAMS_IN = {"g": 1, "kg": 1000, "oz": 28.349523125, "lb": 453.59237}


@tool
def unit_converter(amount: float, from_unit: str, to_unit: str) -> str:
    """Convert a weight between the units g, kg, oz and lb."""
    for unit in (from_unit, to_unit):
        if unit not in GRAMS_IN:
            return f"Error: unknown unit {unit!r}. Use one of: {', '.join(GRAMS_IN)}."
    return f"{amount * GRAMS_IN[from_unit] / GRAMS_IN[to_unit]:.2f} {to_unit}"


# %% [markdown] tags=["explanation"]
# Every path through the function now returns something to read. The usual wrong
# turn is to mend the `print` and forget the path with no `return` on it. Lesson 03 shows how the
# schema can refuse an unknown unit for you, and lesson 05 a better way to report a failure.

# %% [markdown] exercise="currency_converter" level="stretch" minutes=8
# Write a tool called `currency_converter` that takes a float `amount` and two strings:
# `to_currency`, and `from_currency`, which is `"EUR"` when it is left out. `PER_EURO` says how much
# of each currency one euro buys, at made-up rates.
#
# Return a dict with just two keys: the converted `"amount"`, rounded to two decimal places, and
# its `"currency"` in capitals. Models are careless with capitals, so accept `"usd"` too. For an
# unknown currency, return a sentence that starts with `Error` and lists the known ones.

# %% [markdown] tags=["hint"]
# Convert in two steps: from the first currency to euros, then from euros to the second.

# %% [markdown] tags=["hint"]
# Arguments with a default come last. Apply `.upper()` to both codes before you look them up. Divide
# by one rate and multiply by the other.

# %% [markdown] tags=["hint"]
# Fill in the gaps in this body.
#
# ```python
# source, target = from_currency.upper(), to_currency.upper()
# if source not in PER_EURO or ____:
#     return "Error: ____"
# euros = amount / PER_EURO[source]
# return {"amount": round(____, 2), "currency": target}
# ```


# %% tags=["starter"]
PER_EURO = {"EUR": 1.0, "USD": 1.10, "GBP": 0.85, "SEK": 11.40}


def currency_converter():
    ...


# %% tags=["solution"]
PER_EURO = {"EUR": 1.0, "USD": 1.10, "GBP": 0.85, "SEK": 11.40}


@tool
def currency_converter(amount: float, to_currency: str, from_currency: str = "EUR") -> dict | str:
    """Convert an amount of money between the currencies EUR, USD, GBP and SEK."""
    source, target = from_currency.upper(), to_currency.upper()
    if source not in PER_EURO or target not in PER_EURO:
        return f"Error: unknown currency. Use one of: {', '.join(PER_EURO)}."
    return {"amount": round(amount / PER_EURO[source] * PER_EURO[target], 2), "currency": target}


# %% [markdown] tags=["explanation"]
# Going through euros needs one rate for each currency, not one for each pair. The
# usual wrong turn is `PER_EURO.get(code, 1)`, which converts an unknown currency at a rate of one
# and gives the model a wrong number that looks right.

# %% [markdown]
# ## Key points
#
# - `@tool` takes the name from the function, the description from its docstring, and the schema
#   from its type hints. A model sees nothing else.
# - A tool is an object. Run it with `invoke({...})` or `batch([...])`, which validate the
#   arguments first.
# - An argument with a default is optional.
# - A model reads the result as text. Return a sentence or a dict, with rounded numbers and their
#   units, on every path through the function.
