# %% [markdown] needs="08" builds="An evaluation of which tool a model picks"
# # Measuring tool choice
#
# You reword a tool, try a question or two, and it works. Is the assistant better now? Unit tests
# cannot say, because they never ask a model to choose.
#
# After this lesson you will be able to:
#
# - score a model's calls against a set of questions, and read its misses;
# - say how uncertain a score is, and whether a difference could be chance;
# - keep some questions back, so that your final score is honest.

# %%
import logging
from collections import Counter
from io import BytesIO
from math import comb, sqrt
from random import Random

from IPython.display import Image, ProgressBar
from langchain_core.tools import StructuredTool
from pydantic import BaseModel, Field

from toolcourse import chat_model, check, hint, scripted_model, show
from toolcourse.models import recorded_model
from toolcourse.practice.questions import shop_questions

# This hides a notice that matplotlib gives on its first run.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
from matplotlib.figure import Figure

# %% [markdown]
# Here are five shop jobs. We only look at the calls and never run them, so the tools need no
# function. Each is filed under its job, whatever name the model is shown.


# %%
class Order(BaseModel):
    order_id: int = Field(description="The order's number")


class Product(BaseModel):
    product: str = Field(description="The product's name, in the singular")


class Country(BaseModel):
    country: str = Field(description="Two-letter ISO country code, such as FI")


JOBS = {
    "get_order_status": (Order, "Look up whether an order has been sent or delivered."),
    "get_stock_level": (Product, "Look up how many of a product are in stock."),
    "get_shipping_cost": (Country, "Look up the cost of delivery to a country."),
    "cancel_order": (Order, "Cancel an order that the customer no longer wants."),
    "get_reviews": (Product, "Read buyers' ratings and opinions of a product."),
}


# %%
def make_tools(good_names: bool, good_descriptions: bool) -> dict:
    return {
        job: StructuredTool(
            name=job if good_names else f"tool_{number}",
            description=description if good_descriptions else "Handle a request.",
            args_schema=schema,
        )
        for number, (job, (schema, description)) in enumerate(JOBS.items(), 1)
    }


shop_tools = make_tools(good_names=True, good_descriptions=True)

# %% [markdown]
# This lesson replays 256 real replies from one small model, SmolLM2-1.7B. It is not the model of
# the other lessons. `recorded_model()` replays them even when you are live, so they cost you nothing.
#
# This model was run with a **template**, which is the text that a server puts around each request.
# Ours adds instructions that you do not see in the cells. When tools are offered, it says "You are an
# expert in composing functions. Make one or more function calls to get what the question needs", and
# shows the format of a call. After a tool's result, it asks for a plain sentence and says "Do not call
# a tool". After an error, it says "Correct the call and make it again". We send no results in this
# lesson, so only the instructions about making calls affect our scores.
#
# Here are two customers who want the same thing. Would trying the first have told you about the second?

# %%
recorded = recorded_model()
assistant = recorded.bind_tools(list(shop_tools.values()))

show(assistant.invoke("cancel 3508"))
show(assistant.invoke("Would you be so kind as to withdraw my order, number 2555?"))

# %% [markdown]
# The polite customer's order is only looked up. Is that rare, or usual? We have to count.
#
# ## A question set says what should happen
#
# An **evaluation** asks a model a fixed set of questions and scores each reply. Each of ours has a
# **label**: the tool and arguments that it needs. They vary as customers do, with typing errors,
# distracting numbers, and some that need no tool.

# %%
questions = shop_questions()
development = [question for question in questions if not question["held_out"]]
held_out = [question for question in questions if question["held_out"]]

print(len(development), "for development,", len(held_out), "held out")
for question in development[7:14]:
    print(question["text"], "→", question["tool"], question["args"])

# %% [markdown]
# You may study the **development** questions as much as you like. The **held-out** ones stay unread
# until you have made your choices.
#
# These questions are fictional and model-labelled: a language model wrote them and their labels,
# before any reply was recorded. For your own tools, collect what customers really ask.
#
# ## A scorer names the kind of miss
#
# "Wrong" does not tell you what to fix, so `outcome` says how. It forgives capitals, and `"1004"`
# for `1004`. Forgive only what your own tools would.


# %%
def plain(args: dict) -> dict:
    return {name: str(value).casefold() for name, value in args.items()}


def outcome(reply, question: dict, tools: dict) -> str:
    calls = reply.tool_calls
    if reply.invalid_tool_calls:
        return "broken call"
    if not calls and not reply.text.strip():
        return "empty reply"
    if question["tool"] is None:
        return "needless call" if calls else "right"
    if len(calls) != 1:
        return "extra calls" if calls else "no call"
    if calls[0]["name"] != tools[question["tool"]].name:
        return "wrong tool"
    same = plain(calls[0]["args"]) == plain(question["args"])
    return "right" if same else "wrong arguments"


# %% [markdown]
# A scorer is code, so test it before you trust it. A greeting needs no tool. Which of these
# scripted replies should count as right?

# %%
greeting = {"text": "Hello!", "tool": None, "args": {}}

for staged in ["Hello. How can I help?", "", {"name": "cancel_order", "args": "{"}]:
    reply = scripted_model(staged).invoke(greeting["text"])
    print(f"{reply.tool_calls=}  {outcome(reply, greeting, shop_tools)}")

# %% [markdown]
# `tool_calls` is empty all three times. A scorer that looked only there would give full marks for
# saying nothing. Even ours accepts any words at all, so it measures the choice, not the answer.

# %% [markdown] exercise="calls_match" level="core" minutes=7
# Some questions need several calls. This scorer for them is too generous in some ways and too
# strict in another. `wanted` is a list such as
# `[{"name": "cancel_order", "args": {"order_id": 1120}}]`. Repair it, to return `True` only when:
#
# - the reply makes just the wanted calls, each as often as it is listed, in any order (compare
#   arguments with `==`);
# - it has no broken call;
# - if no call is wanted, its text is not empty or blank.

# %% [markdown] tags=["hint"]
# `zip` stops at the end of the shorter list, and `all` of nothing is True. What does the starter
# say of a reply with no calls?

# %% [markdown] tags=["hint"]
# Deal with `reply.invalid_tool_calls` first, then with an empty `wanted`. A dict cannot go in a
# set, but `list.count` and `list.remove` work on dicts.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# if reply.invalid_tool_calls:
#     return False
# made = [{"name": c["name"], "args": c["args"]} for c in reply.tool_calls]
# if not wanted:
#     return not made and bool(____)
# same_counts = all(made.count(c) == ____ for c in wanted)
# return same_counts and len(made) == ____
# ```


# %% tags=["starter"]
def calls_match(reply, wanted: list[dict]) -> bool:
    return all(
        call["name"] == label["name"] and call["args"] == label["args"]
        for call, label in zip(reply.tool_calls, wanted, strict=False)
    )


# %% tags=["solution"]
def calls_match(reply, wanted: list[dict]) -> bool:
    if reply.invalid_tool_calls:
        return False
    made = [{"name": call["name"], "args": call["args"]} for call in reply.tool_calls]
    if not made and not reply.text.strip():
        return False
    return all(made.count(call) == wanted.count(call) for call in made + wanted)


# %% [markdown] tags=["explanation"]
# Counting every call of either list finds the missing, the extra and the
# repeated. The usual wrong turn is to test with `in`, which passes a refund that is made twice.

# %% [markdown]
# ## Read the misses before the score
#
# `evaluate` asks each question in a conversation of its own. If a request fails, it raises: a
# network fault is not the model's miss.


# %%
def evaluate(model, tools: dict, rows: list[dict], bar: bool = False) -> dict:
    bound = model.bind_tools(list(tools.values()))
    outcomes = {}
    for index in ProgressBar(len(rows)) if bar else range(len(rows)):
        row = rows[index]
        outcomes[row["text"]] = outcome(bound.invoke(row["text"]), row, tools)
    return outcomes


first_run = evaluate(recorded, shop_tools, development)
Counter(first_run.values()).most_common()

# %% [markdown]
# That is 29 of 40. Here are the other eleven, and then the passes that needed no tool.


# %%
def print_reply(text: str) -> None:
    reply = assistant.invoke(text)
    calls = [f"{call['name']} {call['args']}" for call in reply.tool_calls]
    print(f"{first_run[text]}: {text}", *(calls or [reply.text]), sep="\n    ")


for asked in sorted(first_run, key=first_run.get):
    if first_run[asked] != "right":
        print_reply(asked)

# %%
for question in development:
    if question["tool"] is None and first_run[question["text"]] == "right":
        print_reply(question["text"])

# %% [markdown]
# Each kind suggests its own repair. The wrong arguments are plurals, which a more forgiving search
# would accept. Five misses are questions for `get_reviews` that never reach it, so reword that
# tool first. Two calls invent order 12345, which is why lesson 11 checks who owns an order.
#
# The passes flatter the model. Its choice is right, but its words are one stock refusal, and
# only reading shows you that. The set-up counts too: this model's template tells it to make
# function calls, which may explain some needless ones.
#
# ## A score is a range
#
# Other questions of the same sort would give another score. A 95% **confidence interval** is a
# range worked out so that, for about 95 question sets in 100, it holds the model's true rate. The
# **Wilson interval** is one that behaves well with few questions. How low does it go for 4 of 4?


# %%
def wilson(right: float, total: int, z: float = 1.96) -> tuple[float, float]:
    centre = (right + z**2 / 2) / (total + z**2)
    half = z * sqrt(right * (total - right) / total + z**2 / 4) / (total + z**2)
    return max(centre - half, 0), min(centre + half, 1)


for score in [(4, 4), (1, 4), (3, 4), (29, 40), (290, 400)]:
    print("{} of {}: {:.0%} to {:.0%}".format(*score, *wilson(*score)))

# %% [markdown]
# Four out of four could come from a model that fails nearly half the time. Scores of 1 and 3
# out of 4 tell you even less: each fits most rates. And no interval allows for questions that are unlike your
# customers'.

# %% [markdown] exercise="questions_needed" level="core" minutes=5
# Labelling takes time, so plan it. Write `questions_needed(rate, width)`: the smallest number of
# questions for which the Wilson interval, from low to high, is no wider than `width`. Suppose that
# the model gets exactly the share `rate` of them right, even if that is not a whole number.
# `questions_needed(0.8, 0.2)` is 60.

# %% [markdown] tags=["hint"]
# You need no algebra. Try one question, then two, and so on.

# %% [markdown] tags=["hint"]
# `low, high = wilson(rate * total, total)`. Stop as soon as `high - low <= width`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# total = 1
# while True:
#     low, high = wilson(____, total)
#     if ____:
#         return total
#     total += 1
# ```


# %% tags=["starter"]
def questions_needed(rate: float, width: float) -> int: ...


# %% tags=["solution"]
def questions_needed(rate: float, width: float) -> int:
    total = 1
    while True:
        low, high = wilson(rate * total, total)
        if high - low <= width:
            return total
        total += 1


# %% [markdown] tags=["explanation"]
# The interval narrows with every question, so the first total that fits is the
# smallest. Half the width costs about four times the questions. The usual wrong turn is to measure
# from the centre, which gives half the width.

# %% [markdown]
# ## Change one thing at a time
#
# Which matters more, a tool's name or its description? Good and vague names, crossed with good and
# vague descriptions, make four **variants**. The schemas, with their argument descriptions, are the
# same in all four. Predict the order.

# %%
VARIANTS = {
    "both good": shop_tools,
    "names only": make_tools(good_names=True, good_descriptions=False),
    "descriptions only": make_tools(good_names=False, good_descriptions=True),
    "neither": make_tools(good_names=False, good_descriptions=False),
}
results = {
    name: evaluate(recorded, tools, development) for name, tools in VARIANTS.items()
}

for name, outcomes in results.items():
    kinds = Counter(outcomes.values()).most_common()
    print(f"{name}:", ", ".join(f"{number} {kind}" for kind, number in kinds))


# %%
def plot(scored: dict, title: str) -> Image:
    figure = Figure(figsize=(6.5, 2.4), layout="constrained")
    axes = figure.subplots(subplot_kw={"title": title, "xlim": (-2, 102)})
    for name, outcomes in reversed(scored.items()):
        right, total = list(outcomes.values()).count("right"), len(outcomes)
        label = f"{name}, {right} of {total}"
        axes.hlines(label, *(100 * end for end in wilson(right, total)))
        axes.plot(100 * right / total, label, "o", color="C0")
    axes.set(xlabel="Per cent right, with 95% Wilson interval", ymargin=0.2)
    png = BytesIO()
    figure.savefig(png, format="png")
    return Image(png.getvalue(), alt=f"{title}: each variant's score and interval")


plot(results, "Development questions")

# %% [markdown]
# Good descriptions alone get 22 questions right, and good names alone get 20. The two variants
# fail differently: with names only, most misses call nothing, and with descriptions only, most
# call the wrong tool. Even "neither" gets 14, as the arguments give some jobs away and a
# refusal passes where no tool is needed.
#
# ## Compare on the same questions
#
# Overlapping intervals do not show that two variants are equal. Both met the same questions, so
# make a **paired comparison**: count the questions that only one of them gets right.
#
# If neither were better, each of those would fall either way like a coin. The **p-value** is the
# chance of a split at least this uneven from a fair coin. (This is the sign test, or the exact
# McNemar test.) Below 0.05 is the customary mark for "probably not chance".


# %%
def compare(first: dict, second: dict) -> str:
    pairs = Counter((first[text] == "right", second[text] == "right") for text in first)
    wins, losses = pairs[True, False], pairs[False, True]
    tosses = wins + losses
    tail = sum(comb(tosses, k) for k in range(min(wins, losses) + 1)) / 2**tosses
    return f"{wins} only the first, {losses} only the second, p = {min(1, 2 * tail):.2g}"


PAIRS = [
    ("names only", "descriptions only"),
    ("both good", "names only"),
    ("both good", "descriptions only"),
]
for one, other in PAIRS:
    print(f"{one} / {other}: {compare(results[one], results[other])}")

# %% [markdown]
# Names against descriptions is 4 to 6, which a coin often gives. That is no evidence of a
# difference, and no proof that there is none.
#
# Adding descriptions to good names wins 9 and loses none, although
# those two intervals overlap. That looks decisive. Remember it.

# %% [markdown] exercise="assert_no_regressions" level="core" minutes=5
# A better total can hide a question that you have just broken. Write a test for that. `before` and
# `after` are results of `evaluate`. A **regression** is a question that is `"right"` in `before`,
# and is not right, or is missing, in `after`.
#
# If there are any, raise `AssertionError` with a message that holds the text of each one, and of no
# other question.

# %% [markdown] tags=["hint"]
# Only the questions that were right before can regress. Make a list of those that did.

# %% [markdown] tags=["hint"]
# `after.get(text)` is None for a missing question. `assert condition, message` raises
# AssertionError with that message.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# lost = [
#     text for text in before
#     if before[text] == "right" and ____
# ]
# assert not lost, f"No longer right: {____}"
# ```


# %% tags=["starter"]
def assert_no_regressions(before: dict, after: dict) -> None: ...


# %% tags=["solution"]
def assert_no_regressions(before: dict, after: dict) -> None:
    were_right = [text for text, kind in before.items() if kind == "right"]
    lost = [text for text in were_right if after.get(text) != "right"]
    assert not lost, "No longer right:\n" + "\n".join(lost)


# %% [markdown] tags=["explanation"]
# One run lists everything to read. A live model can change its reply with no
# change from you, so ask again before you blame your edit. The usual wrong turn is to loop over
# `after`, so that deleting a hard question makes the test pass.

# %% [markdown]
# ## Held-out questions check your choice
#
# Try enough wordings and one will do well by luck. Here twenty simulated wordings are equally good:
# each gets any question right 70% of the time. No model is involved. What will the best one score?

# %%
dice = Random(0)


def simulated_score(total: int) -> float:
    return sum(dice.random() < 0.7 for _ in range(total)) / total


luckiest = max(simulated_score(40) for _ in range(20))
print(f"Best of twenty, on 40 questions: {luckiest:.0%}")
print(f"The same wording, on 4,000 new ones: {simulated_score(4000):.0%}")

# %% [markdown]
# Choosing the best also chooses its luck. So choose on the development questions, then report the
# held-out score. Once you have changed something because of a held-out question, it is a
# development question, and you need new ones.

# %% [markdown] exercise="choose_winner" level="core" minutes=5
# This report flatters its winner. `scored` maps each variant's name to its outcomes for all the
# questions in `rows`. Repair the function, so that it picks the variant with the most development
# questions right (the first, if several tie). Return its name, and how many held-out questions it
# got right.

# %% [markdown] tags=["hint"]
# The starter uses the same questions twice: to choose, and to report.

# %% [markdown] tags=["hint"]
# Split `rows` by `row["held_out"]`. Give `count` one part to choose with, and the other to report
# with. `max` already keeps the first of equals.

# %% [markdown] tags=["hint"]
# Keep `count`, and fill in the gaps.
#
# ```python
# seen = [row for row in rows if not row["held_out"]]
# unseen = ____
# best = max(scored, key=lambda name: count(name, ____))
# return best, count(best, ____)
# ```


# %% tags=["starter"]
def choose_winner(scored: dict, rows: list[dict]) -> tuple[str, int]:
    def count(name: str, part: list[dict]) -> int:
        return sum(scored[name][row["text"]] == "right" for row in part)

    best = max(scored, key=lambda name: count(name, rows))
    return best, count(best, rows)


# %% tags=["solution"]
def choose_winner(scored: dict, rows: list[dict]) -> tuple[str, int]:
    def count(name: str, part: list[dict]) -> int:
        return sum(scored[name][row["text"]] == "right" for row in part)

    seen = [row for row in rows if not row["held_out"]]
    unseen = [row for row in rows if row["held_out"]]
    best = max(scored, key=lambda name: count(name, seen))
    return best, count(best, unseen)


# %% [markdown] tags=["explanation"]
# The reported questions had no say in the choice, so they bring no luck with
# them. The usual wrong turn is to switch to whichever variant does best on them.

# %% [markdown]
# Our four variants were fixed in advance and we will not change them, so we can open the held-out
# questions for all four, and see whether the findings stand.

# %%
final = {name: evaluate(recorded, tools, held_out) for name, tools in VARIANTS.items()}

for one, other in PAIRS:
    print(f"{one} / {other}: {compare(final[one], final[other])}")
plot(final, "Held-out questions")

# %% [markdown]
# The decisive result did not repeat: 9 to 0 has become 3 to 3. Our best variant falls from 29 of 40
# to 12 of 24. We tuned nothing, so this is mostly how far two small samples can differ.
#
# Since nothing was tuned, we may also pool all 64 questions. And a score counts every miss alike,
# so look for the one that does most harm: a cancellation that nobody asked for, or of the
# wrong order.

# %%
pooled = {name: results[name] | final[name] for name in VARIANTS}

for one, other in PAIRS:
    print(f"{one} / {other}: {compare(pooled[one], pooled[other])}")

# %%
for name, offered in VARIANTS.items():
    chooser = recorded.bind_tools(list(offered.values()))
    harmed = []
    for row in questions:
        wanted = plain(row["args"]) if row["tool"] == "cancel_order" else None
        calls = chooser.invoke(row["text"]).tool_calls
        cancels = [call for call in calls if call["name"] == offered["cancel_order"].name]
        if any(plain(call["args"]) != wanted for call in cancels):
            harmed.append(row["text"])
    print(f"{name}: {len(harmed)} unwanted", *harmed, sep="\n    ")

# %% [markdown]
# Names and descriptions tie, 8 to 8. Having both probably helps, but p = 0.035 and 0.064 are modest
# evidence, the more so as each extra comparison gives chance another try. The usual advice, that
# the description matters most, gets no support here.
#
# Only "both good" never cancels unasked here. The counts are too small to call it safe, so write
# both well and keep lesson 12's approval step. All this describes one small model, five tools, and
# vagueness at its worst.
#
# ## Another model needs its own measurement
#
# Only one model is recorded, so the second is yours. The two cells after this one send nothing
# until you set `send=True`. Then **each sends 40 requests** to your live model, every time that you
# run it. A hosted model charges for them, and a local one may take several minutes.


# %%
def score_live(tools: dict, rows: list[dict], send: bool) -> dict:
    if not send:
        print(f"Nothing sent. With send=True, this cell sends {len(rows)} requests.")
        return {}
    live = chat_model()
    if live.model_name == "recorded":
        print("Nothing sent: no live model. Run `toolcourse model` in a terminal.")
        return {}
    outcomes = evaluate(live, tools, rows, bar=True)
    counts = Counter(outcomes.values())
    low, high = wilson(counts["right"], len(rows))
    print(f"{counts['right']} of {len(rows)} right, {low:.0%} to {high:.0%}")
    print(dict(counts))
    return outcomes


# %% [markdown]
# First change only the model, and keep the tools and the questions.

# %%
baseline = score_live(shop_tools, development, send=False)
if baseline:
    print("your model / recorded model:", compare(baseline, first_run))

# %% [markdown]
# Then keep your model, and change the wording. Edit any name or description here. A live model may
# answer differently each time, so run it unedited once to see how much moves by chance. When you
# have finished, `score_live(my_tools, held_out, send=True)` gives the score to report, for 24
# requests. You have now read a few of those questions, so do not write for them.

# %%
my_tools = make_tools(good_names=True, good_descriptions=True)
my_tools["get_reviews"].name = "get_reviews"
my_tools["get_reviews"].description = "Read buyers' ratings and opinions of a product."

mine = score_live(my_tools, development, send=False)
if mine and baseline:
    print("your wording / the lesson's:", compare(mine, baseline))

# %% [markdown]
# ## Key points
#
# - Write the questions and labels first. Include some that need no tool, and hold some out.
# - Test the scorer. An empty reply is not a right answer.
# - Read the misses: each kind has its own repair, and some do more harm than others.
# - Give every score an interval. Forty questions show only large differences.
# - Change one thing at a time, and compare on the same questions.
# - Choose on development questions, and report on held-out ones.
# - A result belongs to one model, one set of tools and one set of questions. Measure your own.
