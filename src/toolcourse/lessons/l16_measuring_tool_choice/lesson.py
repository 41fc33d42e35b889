# %% [markdown] needs="05 08" builds="An evaluation of four tool sets on 30 jobs"
# # Measuring tool choice
#
# In the last lesson you tested your tools without a real model. Those tests show that a tool works
# when it is called correctly. They cannot show whether a model will choose it, call it correctly and
# finish the job.
#
# This course has claimed that better tools make the same model succeed more often. In this lesson we
# measure that claim. We give one model the same 30 jobs four times, and change only its tools.
#
# After this lesson you will be able to:
#
# - judge a whole job by what happened in the shop, and learn from the misses;
# - improve a tool's description, its errors and its shape, and measure each step;
# - say how uncertain a score is, and whether a difference could be chance.

# %%
from collections import Counter
from math import comb, sqrt
from typing import Annotated

from langchain_core.tools import ToolException, tool
from pydantic import Field

from toolcourse import check, hint, show, try_it
from toolcourse.models import recorded_model
from toolcourse.practice.evaluation import attempt, plot_scores, saving_model, shop_jobs, tool_sets
from toolcourse.practice.evaluation.backend import find_product, set_price

# %% [markdown]
# ## A job says what should happen
#
# An **evaluation** (often called an "eval") gives a model a fixed list of jobs, and judges each
# result. Our jobs come from the shop's staff, who may see and change any order. They are in three
# groups, called **families**: cancel an order, update the stock, and look something up.

# %%
jobs = shop_jobs()
development = [job for job in jobs if not job["held_out"]]
held_out = [job for job in jobs if job["held_out"]]

cancel_job, stock_job, lookup_job = jobs[3], jobs[16], jobs[24]
for example in [cancel_job, stock_job, lookup_job]:
    print(example["text"])
    print(f"    changes: {example['changes']}, fact: {example['fact']!r}")

# %% [markdown]
# Each job comes with its right result. `changes` holds what must change in the database: the first
# job must set the `status` of row 3975 in the table `orders`. `fact` is something that the answer must
# say. It is empty if only the change matters. A job does not say which tools to call, so we can use it with any tools.
#
# We may study the 20 **development** jobs as much as we like. The other 10 are **held out**: we do
# not look at them until our tools are finished. Otherwise we might write tools that suit only the
# jobs we have seen, like a student who has read the exam in advance.
#
# These jobs are fictional and model-written: a language model wrote them, their right results and
# the tools. For your own project, collect what your users really ask.
#
# ## Judge the effect, not the words
#
# We start with **plain** tools, two for each family. They are a reasonable first version: each has a
# clear name, type hints and a true description. The model is offered only the two tools of the job's
# family. Nine of the 30 jobs need one call to these tools, and the others need two.

# %%
SYSTEM = (
    "You help a shop's staff. Make one tool call at a time and read its result. If you still lack "
    "something, make the next call yourself. Never guess an id. Answer in at most ten words."
)
recorded = recorded_model()
sets = tool_sets()

show(sets["plain"]["cancel"])
show(attempt(recorded, sets["plain"]["cancel"], cancel_job, SYSTEM).messages)

# %% [markdown]
# `recorded_model()` replays the replies of a small real model, SmolLM3-3B. It does so even if you
# have set up a live model, so these cells cost nothing.
#
# `attempt` is a ready-made loop like the one in lesson 08. It starts with a fresh copy of the shop,
# and runs the model's calls. It stops when the model answers, or after four requests. Then it
# looks at what has changed in the database.
#
# In the recording, the model invents the order number 12345, although the system prompt says "Never guess an id".
# Then it gives up. Is that rare or usual? To find out, we need a **judge**, a function that says how
# an attempt went. A model can write "Done!" without doing anything, so our judge looks at the
# database first.


# %%
def judge(job: dict, run) -> str:
    if run.changes != job["changes"]:
        return "wrong change" if run.changes else "no change"
    if job["fact"].lower() not in run.answer.lower():
        return "wrong answer"
    return "right"


def evaluate(model, tool_set: dict, some_jobs: list[dict]) -> dict:
    outcomes = {}
    for job in some_jobs:
        run = attempt(model, tool_set[job["family"]], job, SYSTEM)
        outcomes[job["text"]] = judge(job, run)
    return outcomes


plain = evaluate(recorded, sets["plain"], development)
for text, outcome in plain.items():
    print(f"{outcome:13} {text}")

# %% [markdown]
# `evaluate` returns a dict from each job's text to its outcome. A job that is not `"right"` is a
# **miss**, and the judge names three kinds. The worst is `"wrong change"`, because it leaves false
# data in the shop. The test for a fact is simple, and would also accept "not Dublin". So read some of
# the right answers too, before you trust a judge.
#
# With the plain tools, the model does 6 of the 20 jobs. These are the six jobs that need only one
# call. In each of the other 14, it starts with an id that it has guessed. One miss does damage: when
# 6 more teapots arrive, the model sets the stock to 6 instead of 18.

# %% [markdown] exercise="unwanted_changes" level="core" minutes=6
# After a `"wrong change"`, we need to know what damage was done. `wanted` holds the changes that a job
# asked for, and `made` holds the changes that really happened. Return a new dict with each entry of
# `made` whose key is not in `wanted`, or whose value is different there.
#
# For example, `unwanted_changes({"products.2.stock": 22}, {"products.2.stock": 10})` gives
# `{"products.2.stock": 10}`.

# %% [markdown] tags=["hint"]
# Start with an empty dict. Look at the entries of `made` one at a time, and keep the unwanted ones.

# %% [markdown] tags=["hint"]
# Loop with `for key, value in made.items()`. Test `key not in wanted` first, and only then look at
# `wanted[key]`.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# unwanted = {}
# for key, value in made.items():
#     if ____ or ____:
#         unwanted[key] = value
# return unwanted
# ```


# %% tags=["starter"]
def unwanted_changes(wanted: dict, made: dict) -> dict:
    ...  # your code here


# %% tags=["solution"]
def unwanted_changes(wanted: dict, made: dict) -> dict:
    unwanted = {}
    for key, value in made.items():
        if key not in wanted or wanted[key] != value:
            unwanted[key] = value
    return unwanted


# %% [markdown] tags=["explanation"]
# A model that cancels the right order and also a second one has not done the job. This is why a judge
# must look at everything that changed, and not only at the row that it expected to change.

# %% [markdown]
# ## Improve the tools, one step at a time
#
# We will improve the tools in three steps, and each step keeps the ones before it. The model, the
# system prompt and the jobs stay the same, so any difference comes from the tools.
#
# **Step 1: descriptions.** Each description now also says when to use the tool, and where its
# arguments come from.
#
# **Step 2: errors.** Each error message now also says what to do next.
#
# The next cell shows Hana Berg's job again, after both steps. Which one will fix the job: the
# description or the error? Decide, and then run the cell.

# %%
show(sets["errors"]["cancel"])
show(attempt(recorded, sets["errors"]["cancel"], cancel_job, SYSTEM).messages)

# %% [markdown]
# The new description did not stop the guess. But the new error arrives at the moment when the model
# needs it, and the model follows its advice.
#
# Good errors do not solve everything. Watch the numbers in this job, with the same tools.

# %%
show(attempt(recorded, sets["errors"]["stock"], stock_job, SYSTEM).messages)

# %% [markdown]
# After a wrong guess, the model finds the product's code (its SKU), and reads that 12 are in stock. It
# should add 10 and write 22, but it writes 20. No tool reports a problem with that number.
# Only a judge that looks at the database finds this miss.
#
# These tools copy the shape of the database: one finds a row, and another changes it. So the model has
# to carry an id from one call to the next, and do the arithmetic. Python is better at both.
#
# **Step 3: tools shaped like the job.** A **job-shaped** tool takes what the user knows, such as a
# name, and does all the steps in its own code.

# %%
show(sets["job-shaped"]["stock"])
show(attempt(recorded, sets["job-shaped"]["stock"], stock_job, SYSTEM).messages)

# %% [markdown]
# One call now does the whole job. In the same way, `cancel_customer_order` takes a customer's name,
# and `order_summary` returns an order together with its buyer. If a customer has several pending
# orders, `cancel_customer_order` returns an error and does not guess.

# %% [markdown] exercise="change_price" level="core" minutes=9
# Write a job-shaped tool for changing a price. The staff know a product's name and a price in euros,
# but the shop's own code needs a SKU and a price in cents. You have two ready-made functions:
#
# - `find_product("Glass Teapot")` returns `{"sku": "SKU-0002", "stock": 12}`. For an unknown name, it
#   raises a `ToolException` with a helpful message.
# - `set_price("SKU-0002", 2150)` changes the price, and returns a sentence.
#
# Your tool must set the price to the exact cent, and return the sentence from `set_price`. For an
# unknown name, the model must get the helpful message as an error result.
#
# For example, `{"product": "Glass Teapot", "price_eur": 21.5}` gives
# `"SKU-0002 now costs 21.50 euros."`.

# %% [markdown] tags=["hint"]
# The body has two steps: find the SKU, and then set the price. For the error, remember the setting
# from lesson 05 that turns a `ToolException` into a result.

# %% [markdown] tags=["hint"]
# The SKU is `find_product(product)["sku"]`. Use `round` to get whole cents, because `int` can lose a
# cent. After the function, set the tool's `handle_tool_error`.

# %% [markdown] tags=["hint"]
# Fill in the gaps. The last line goes after the function, and is not indented.
#
# ```python
#     sku = find_product(____)["sku"]
#     return set_price(sku, round(____))
#
#
# change_price.handle_tool_error = ____
# ```


# %% tags=["starter"]
@tool
def change_price(
    product: Annotated[str, Field(description="The product's name, in the singular.")],
    price_eur: Annotated[float, Field(ge=0.01, le=1000, description="From 0.01 to 1000 euros.")],
) -> str:
    """Set the price of a product, by its name."""
    ...  # your code here


# %% tags=["solution"]
@tool
def change_price(
    product: Annotated[str, Field(description="The product's name, in the singular.")],
    price_eur: Annotated[float, Field(ge=0.01, le=1000, description="From 0.01 to 1000 euros.")],
) -> str:
    """Set the price of a product, by its name."""
    sku = find_product(product)["sku"]
    return set_price(sku, round(price_eur * 100))


change_price.handle_tool_error = True

# %% [markdown] tags=["explanation"]
# The model never has to find a SKU or convert euros to cents, so it cannot get either wrong. `round`
# matters because `19.99 * 100` is slightly less than 1999 in Python. This tool is for staff only. As
# lesson 11 showed, your code must decide who may use a tool that changes something.

# %% [markdown]
# Now give your tool to a model. One call should be enough.

# %% tags=["try"]
try_it([change_price], "Change the price of the Glass Teapot to 19.99 euros.")

# %% [markdown]
# ## A score is a range
#
# So far we have looked at single jobs. Before we compare scores, we need to know how exact a score
# is. Suppose that a model does 4 jobs out of 4. Would it do 100 out of 100? Probably not: with other
# jobs of the same kind, the score would be different.
#
# The true success rate is the score that you would get with a huge number of jobs. A 95%
# **confidence interval** is the range of true rates that fit your score. If you repeat an
# evaluation with new jobs many times, about 95% of the intervals contain the true rate. The function
# below calculates the **Wilson interval**, which works well even with few jobs. You can copy it without
# studying the formula.


# %%
def wilson(right: float, total: int, z: float = 1.96) -> tuple[float, float]:
    centre = (right + z**2 / 2) / (total + z**2)
    half = z * sqrt(right * (total - right) / total + z**2 / 4) / (total + z**2)
    return max(centre - half, 0), min(centre + half, 1)


for score in [(4, 4), (15, 20), (150, 200)]:
    print("{} of {}: {:.0%} to {:.0%}".format(*score, *wilson(*score)))

# %% [markdown]
# A model that does 4 of 4 may really fail almost half of the time. More jobs make the interval
# narrower. Now we run all four tool sets on the development jobs. In the chart, each dot is a score,
# and each line is its interval.

# %%
results = {name: evaluate(recorded, sets[name], development) for name in sets}
plot_scores(results, wilson, "Development jobs")

# %% [markdown]
# The score rises with every step: 6, 11, 16 and then all 20 jobs. But the intervals are wide. Even 20
# of 20 fits a true success rate as low as 84%.
#
# ## Could the difference be chance?
#
# Every tool set got the same jobs, so we can compare two sets job by job. We count the jobs that a
# change fixed, and the jobs that it broke.
#
# Suppose that a change fixes five jobs and breaks none. With luck alone, fixing a job
# and breaking a job are equally likely, like the toss of a coin. Five tosses give all heads or all tails
# in about 6% of tries, so luck could still explain this result.
#
# That probability is the **p-value**, here 0.062. It says how often chance alone gives a split at least
# as uneven as ours. By convention, a value below 0.05 counts as evidence of a real difference. This
# method is called the **sign test**. You can copy this function too.


# %%
def compare(before: dict, after: dict) -> str:
    pairs = Counter((before[text] == "right", after[text] == "right") for text in before)
    fixed, broken = pairs[False, True], pairs[True, False]
    tosses = fixed + broken
    tail = sum(comb(tosses, k) for k in range(min(fixed, broken) + 1)) / 2**tosses
    return f"{fixed} fixed, {broken} broken, p = {min(1, 2 * tail):.2g}"


STEPS = [("plain", "descriptions"), ("descriptions", "errors"), ("errors", "job-shaped")]
for old, new in [*STEPS, ("plain", "job-shaped")]:
    print(f"{old} → {new}: {compare(results[old], results[new])}")

# %% [markdown]
# The three steps together fix 14 jobs and break none. Chance almost never does that.
#
# No single step has a p-value below 0.05. This does not show that the steps are useless. It means
# that 20 jobs are too few to be sure about each step alone, or to say which step helps most.
#
# Notice that the better errors also broke one job. It is the one that adds 10 teapots, where the
# model wrote 20. With step 1 alone, it wrote 22. A small change in wording can change a reply in
# ways that you do not expect.

# %% [markdown] exercise="assert_no_regressions" level="core" minutes=7
# A higher score can hide a job that your change has broken. Such a job is called a **regression**.
# Write a function that finds regressions. `before` and `after` are results of `evaluate`. A regression is a job that is
# `"right"` in `before`, but is not `"right"` in `after`, or is missing from `after`.
#
# If there are regressions, raise an `AssertionError`. Its message must contain the text of every
# regression, and of no other job. For example,
# `assert_no_regressions({"Cancel 3960.": "right"}, {"Cancel 3960.": "no change"})` raises an error that
# mentions `Cancel 3960.`

# %% [markdown] tags=["hint"]
# Only a job that was right before can be a regression. First make a list of all the regressions. Then
# test whether that list is empty.

# %% [markdown] tags=["hint"]
# `after.get(text)` is `None` for a missing job. `assert condition, message` raises an `AssertionError`
# with that message when the condition is false.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# were_right = [text for text in before if before[text] == "right"]
# lost = [text for text in were_right if ____]
# assert not lost, f"No longer right: {____}"
# ```


# %% tags=["starter"]
def assert_no_regressions(before: dict, after: dict) -> None:
    ...  # your code here


# %% tags=["solution"]
def assert_no_regressions(before: dict, after: dict) -> None:
    were_right = [text for text, kind in before.items() if kind == "right"]
    lost = [text for text in were_right if after.get(text) != "right"]
    assert not lost, "No longer right:\n" + "\n".join(lost)


# %% [markdown] tags=["explanation"]
# The loop goes over `before`, so nobody can make the test pass by deleting a difficult job. A live
# model can reply differently each time. When this test fails, run the job again before you blame your
# change.

# %% [markdown]
# ## The held-out jobs are the real test
#
# All four tool sets were finished before any held-out job was run, and they have not been changed
# since. So we can now open the 10 held-out jobs. Do you expect the same order as before?

# %%
final = {name: evaluate(recorded, sets[name], held_out) for name in sets}
plot_scores(final, wilson, "Held-out jobs")
print("plain → job-shaped:", compare(final["plain"], final["job-shaped"]))

# %% [markdown]
# The plain tools do 5 of the 10 jobs, and the job-shaped tools do 9. The direction is the same as
# before, but the gap is smaller, and the better errors add nothing to the total. With p = 0.22, these
# ten jobs alone cannot rule out chance. So the score to report for our best tools is "9 of 10
# held-out jobs, with an interval of 60% to 98%", and not "100%".
#
# A score treats all misses alike, so let us count each kind over all 30 jobs. Then we read what still
# goes wrong with the best tools.


# %%
def show_misses(model, tool_set: dict, some_jobs: list[dict]) -> None:
    for job in some_jobs:
        run = attempt(model, tool_set[job["family"]], job, SYSTEM)
        if judge(job, run) != "right":
            print(f"{judge(job, run)}. Wanted: {job['changes'] or job['fact']}")
            show(run.messages)


for name in sets:
    print(name, Counter((results[name] | final[name]).values()).most_common())
show_misses(recorded, sets["job-shaped"], jobs)

# %% [markdown]
# Over all 30 jobs, the same model goes from 11 right to 29. But wrong changes do not disappear: the
# four sets make 2, 2, 3 and 1. Better errors help the model to keep going, but they do not make its
# numbers right.
#
# The job-shaped tools miss only one job, and that miss is a regression.
# For "sold out", the model chooses `adjust_stock` and removes one
# item, when it should set the stock to 0. The plain tools got this job right. We could now add "sold
# out" to a description. But this job would then no longer be held out, and we would need new jobs to
# measure the result.
#
# Finally, we check the judge itself. Here is an answer that it counts as right.

# %%
name_job = jobs[25]
run = attempt(recorded, sets["job-shaped"]["lookup"], name_job, SYSTEM)
print(name_job["text"], run.answer, judge(name_job, run), sep="\n")

# %% [markdown]
# The name is right, but Anouk Silva bought the order and did not deliver it. Two other answers have
# the same mistake, and we counted them as right too. Our judge looks for one fact, so it does not
# notice a false statement beside that fact.
#
# Remember what this experiment covers: one small model, and 30 short jobs from the same author as the
# tools. The job-shaped tools were made for these three families, and would not help with other work.
# A larger model may do well even with the plain tools. To know, you have to measure it.
#
# ## Score your own tools
#
# This part needs a live model, and a hosted model charges for every request. So the cell sends nothing
# until you change `send=False` to `send=True`.
#
# The cell runs the development jobs with the plain tools, and then with `my_tools`. It compares the two
# and shows your misses. Start by changing a description. You can also put your own tools, which reach
# the shop through `toolcourse.practice.shop_db()`, in the lists `my_tools["cancel"]`,
# `my_tools["stock"]` and `my_tools["lookup"]`.

# %%
my_tools = tool_sets()["plain"]
find_orders, cancel_order = my_tools["cancel"]
cancel_order.description = "Cancel an order. Get its number from find_orders."  # change this

my_jobs = development  # when your tools are finished, change this to held_out
live = saving_model(attempts=2 * len(my_jobs), send=False)
if live:
    baseline = evaluate(live, sets["plain"], my_jobs)
    mine = evaluate(live, my_tools, my_jobs)
    plot_scores({"plain": baseline, "mine": mine}, wilson, "Your model")
    print(compare(baseline, mine))
    show_misses(live, my_tools, my_jobs)

# %% [markdown]
# `saving_model` saves each reply in the file `16_live_replies.db`, beside this notebook, and never sends
# the same request twice. If you interrupt the cell or a request fails, run the cell again, and it
# continues where it stopped. After you edit a tool, you pay only for the jobs in that tool's family. To
# ask everything again, delete the file. Lesson 21 shows how to work out what a run costs.

# %% [markdown] exercise="choose_winner" level="stretch" minutes=8
# If you try many tool sets and report the best score, part of that score is luck. The function below
# makes this mistake: it uses the same jobs to choose a winner and to report its score.
#
# `scored` maps each tool set's name to its outcomes, and `rows` is the list of jobs. The check brings
# its own jobs, so split `rows` by each job's `"held_out"` value. Fix the function so that it chooses
# the set with the most development jobs right (the first one, if several are equal). Return that set's
# name, and the number of held-out jobs that it got right.
#
# For example, if `"short"` gets 1 development job right, and `"long"` gets 4 development jobs and 2
# held-out jobs right, the result is `("long", 2)`.

# %% [markdown] tags=["hint"]
# The starter passes `rows` to `count` twice: once to choose, and once to report. Each of those calls
# needs a different part of `rows`.

# %% [markdown] tags=["hint"]
# Split `rows` into two lists by `row["held_out"]`. If several sets are equal, `max` already returns the
# first one.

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
# The held-out jobs played no part in the choice, so their score does not favour the winner. If another
# set does better on them, do not switch to it and report that score: you would be choosing with them.

# %% [markdown] exercise="questions_needed" level="stretch" minutes=8
# How many jobs does your own evaluation need? Return the smallest
# number of jobs for which the Wilson interval is no wider than `width`. The width of an interval is its
# high end minus its low end. `rate` is the share of jobs that the model gets right. So `rate * total`
# jobs are right. Do not round that number.
#
# For example, `questions_needed(0.8, 0.2)` is 60.

# %% [markdown] tags=["hint"]
# You need no algebra. Try one job, then two, and so on, until the interval is narrow enough.

# %% [markdown] tags=["hint"]
# Get the interval with `low, high = wilson(rate * total, total)`. Stop as soon as
# `high - low <= width`.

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
def questions_needed(rate: float, width: float) -> int:
    ...  # your code here


# %% tags=["solution"]
def questions_needed(rate: float, width: float) -> int:
    if width <= 0:
        raise ValueError("The width must be above 0.")
    total = 1
    while True:
        low, high = wilson(rate * total, total)
        if high - low <= width:
            return total
        total += 1


# %% [markdown] tags=["explanation"]
# To halve the width, you need about four times as many jobs. So 30 jobs can show a large improvement,
# but you need hundreds to show a small one. The worked solution refuses a width of 0, because the loop
# would never end.

# %% [markdown] exercise="calls_match" level="stretch" minutes=12
# Sometimes you cannot run the tools, for example because they send real money. Then you can judge the
# model's calls instead of their effects. `wanted` is a list such as
# `[{"name": "cancel_order", "args": {"order_id": 1120}}]`. Fix this function, so that it returns `True`
# only when:
#
# - the reply makes exactly the wanted calls, each as often as it is listed, in any order (compare
#   arguments with `==`);
# - `reply.invalid_tool_calls` is empty;
# - if no call is wanted, `reply.text` holds more than whitespace.
#
# For example, a reply that cancels order 1120 twice gives `False` for the list above. Do not change
# `wanted`.

# %% [markdown] tags=["hint"]
# `zip` stops at the end of the shorter list, and `all` of an empty list is `True`. So what does the
# starter return for a reply with no calls?

# %% [markdown] tags=["hint"]
# Test `reply.invalid_tool_calls` first, and then the case where `wanted` is empty. To count how often a
# dict is in a list, use `list.count`.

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
# Counting each call in both lists finds missing, extra and repeated calls. This kind of judge has a
# limit: it accepts only one way to do a job. It could not have compared our plain tools with the
# job-shaped ones, because they need different calls.

# %% [markdown]
# ## Key points
#
# - Judge a whole job by its effect: what changed, and whether the answer has the right fact.
# - Read the misses. They tell you what to fix, and which mistakes do harm.
# - Better descriptions, errors that say what to do next, and job-shaped tools together took one small
#   model from 11 to 29 of our 30 jobs (held out: from 5 to 9 of 10).
#   Measure your own model on your own jobs.
# - Change one thing at a time, compare on the same jobs, and give every score an interval.
# - Improve your tools on development jobs, and report the score on held-out jobs.
#
# To learn more, read Anthropic's
# [Writing effective tools for agents](https://www.anthropic.com/engineering/writing-tools-for-agents)
# and LangChain's [evaluation quickstart](https://docs.langchain.com/langsmith/evaluation-quickstart).
#
# An evaluation tells you that something is wrong. In the next lesson you practise finding out why: each
# exercise starts from a symptom, and you find the bug.
