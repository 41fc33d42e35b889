# %% [markdown] needs="08" builds="Test suites that catch planted bugs"
# # Testing tools
#
# A model usually trusts your tool's result. If the tool gives a wrong price, the customer gets that
# price in a confident sentence. Until now, `check` has found your bugs. In your own project, your
# tests must find them.
#
# After this lesson you will be able to:
#
# - test a tool's results and its schema with pytest;
# - test a whole loop, with no real model and no network;
# - find out whether your tests would notice a bug.

# %%
import re
from typing import Annotated

import httpx
import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field, ValidationError

from toolcourse import check, hint, scripted_model
from toolcourse.checking.suites import run_tests
from toolcourse.kit import run_tools

# %% [markdown]
# ## A test is a function that asserts
#
# Tea costs 4.00 euros a box, or 3.60 if you buy ten boxes or more. This tool has a bug, and we will
# write tests to find it.


# %%
@tool
def tea_price(boxes: int) -> dict:
    """Work out the price of some boxes of tea."""
    each = 3.60 if boxes > 10 else 4.00
    return {"price_eur": round(boxes * each, 2)}


class TestTeaPrice:
    def test_three_boxes(self):
        assert tea_price.invoke({"boxes": 3}) == {"price_eur": 12.00}

    def test_ten_boxes(self):
        assert tea_price.invoke({"boxes": 10}) == {"price_eur": 36.00}


run_tests(TestTeaPrice)

# %% [markdown]
# - `assert` raises an error if the condition after it is false. That makes the test fail.
# - **pytest** is the program that runs tests. It looks for functions whose names start with `test_`.
#   They can be grouped in a class whose name starts with `Test`.
# - Each test calls the tool with `invoke`, so the schema is checked too. No model is needed. A test of
#   one piece on its own is called a **unit test**.
#
# In your own project, save the class and its imports in a file such as `test_tools.py`, and run
# `python -m pytest` in that folder. In a notebook, the course's `run_tests` gives the class to
# pytest.
#
# The second test failed, and the output shows both sides of its `==`. It found the bug: `>` should be
# `>=`. Ten boxes is a **boundary**, a place where one rule ends and another begins. Always test on a
# boundary, and just beside it.
#
# ## One test can cover many cases
#
# Here is the fixed tool, with limits on `boxes`, and a shorter way to test it.


# %%
@tool
def tea_quote(boxes: Annotated[int, Field(ge=1, le=100, description="From 1 to 100.")]) -> dict:
    """Work out the price of some boxes of tea."""
    each = 3.60 if boxes >= 10 else 4.00
    return {"price_eur": round(boxes * each, 2)}


@pytest.fixture
def pricer():
    return tea_quote


class TestPrices:
    @pytest.mark.parametrize("boxes, price", [(9, 36.00), (10, 36.00), (11, 39.60)])
    def test_price(self, pricer, boxes, price):
        assert pricer.invoke({"boxes": boxes}) == {"price_eur": price}


run_tests(TestPrices)

# %% [markdown]
# - `parametrize` runs the test once for each pair in the list. Its first argument, `"boxes, price"`,
#   names the two values in a pair.
# - A **fixture** is a function that prepares something for tests. The test has an argument called
#   `pricer`, so pytest calls the fixture with that name, and passes in its result.
#
# All three tests pass. But would they notice a bug? To find out, give them a tool that has one. Pass
# `pricer=tea_price`, and the same tests run against our first tool. Which of the three will fail?

# %%
run_tests(TestPrices, pricer=tea_price)

# %% [markdown]
# Only the test on the boundary fails. Adding a bug on purpose, to see whether a test notices, is
# called **mutation testing**.
#
# The exercises in this lesson work in the same way. You write the tests, and `check` supplies the
# fixture. First your tests must pass on some correct tools. Then `check` adds one bug at a time, and
# at least one test must fail for each bug.
#
# ## When the result is a sentence
#
# A test that compares a whole sentence fails whenever someone improves the wording. So test only the
# fact that matters. But take care with `in`: this result does not offer free delivery.


# %%
def amounts_in(text):
    return re.findall(r"\d+\.\d\d", text)


sentence = "Delivery on an order of 80.00 EUR costs 6.40 EUR."
print("0.00" in sentence)
print("0.00" in amounts_in(sentence), amounts_in(sentence))

# %% [markdown]
# The first line says `True`, because `"0.00"` is part of `"80.00"`. A test written that way would pass
# when it should fail. `amounts_in` lists the complete amounts, so the second line is right. The
# amounts are strings, so compare them with `"6.40"`, in quotes, and not with the number `6.40`.
#
# `amounts_in` uses a **regular expression**, which is a pattern for finding text. `\d+` means one or
# more digits, `\.` means a dot, and `\d\d` means two more digits.

# %% [markdown] exercise="TestDeliveryCost" level="core" minutes=10
# The fixture `delivery_cost` is a tool that takes `weight_kg` and `order_eur`. It returns a sentence
# that holds the price, with two decimal places. The wording can change, and may repeat the order's
# value before or after the price. Test these rules:
#
# 1. A parcel of 2 kg or less costs 4.90.
# 2. Each extra kilogram, or part of one, adds 1.50.
# 3. An order of 50 euros or more costs 0.00 to deliver, at any weight.
#
# For example, 3 kg in an order of 20 euros may give `Delivery costs 6.40 EUR.`

# %% [markdown] tags=["hint"]
# There are two boundaries: 2 kg, and 50 euros. Test on each one, and just beside it. Also try a much
# heavier parcel, once in a small order and once in a large order.

# %% [markdown] tags=["hint"]
# Add a row to the list for each case, and work out its price by hand. In the test, assert that `price`
# is in `amounts_in(result)`.

# %% [markdown] tags=["hint"]
# Use these rows and this last line, and fill in the gaps.
#
# ```python
# [(2, 20, "4.90"), (2.1, 20, ____), (5, 20, ____), (3, 49.99, ____), (3, 50, ____)]
#
# assert ____ in amounts_in(result)
# ```


# %% tags=["starter"]
class TestDeliveryCost:
    @pytest.mark.parametrize("kg, eur, price", [(3, 20, "6.40")])  # add more rows
    def test_price(self, delivery_cost, kg, eur, price):
        result = delivery_cost.invoke({"weight_kg": kg, "order_eur": eur})
        ...  # your assert here


# %% tags=["solution"]
class TestDeliveryCost:
    @pytest.mark.parametrize(
        "kg, eur, price",
        [(2, 20, "4.90"), (2.1, 20, "6.40"), (5, 20, "9.40"), (3, 49.99, "6.40"), (3, 50, "0.00")],
    )
    def test_price(self, delivery_cost, kg, eur, price):
        result = delivery_cost.invoke({"weight_kg": kg, "order_eur": eur})
        assert price in amounts_in(result)


# %% [markdown] tags=["explanation"]
# Each boundary is tested from both sides. The prices were worked out by hand: a test that copies the
# tool's formula also copies its bugs. When you write the tool yourself, you can make testing easier by
# returning a dict, as `tea_quote` does. Then a test can compare the number itself.

# %% [markdown]
# ## Test that the schema refuses bad values
#
# `with pytest.raises(ValidationError):` passes only if the code inside it raises that error. Both of
# these tests are meant to prove that there is an upper limit. We run them on `tea_price`, which has no
# limits, so both should fail. Read them closely. Will both fail?


# %%
class TestLimits:
    def test_too_many(self, pricer):
        with pytest.raises(ValidationError):
            pricer.invoke({"boxes": 101})

    def test_far_too_many(self, pricer):
        with pytest.raises(ValidationError):
            pricer.invoke({"box": 5000})


run_tests(TestLimits, pricer=tea_price)

# %% [markdown]
# The second test passes for the wrong reason. It sends `box` in place of `boxes`, so the error is
# about a missing argument, and not about the limit. To avoid this, start from a call that is accepted,
# and change exactly one thing.
#
# To test that a call is accepted, just call `invoke`. The test fails if the call raises.

# %% [markdown] exercise="TestReservation" level="core" minutes=10
# The fixture `reserve_mugs` is a tool with two arguments. For example, it accepts
# `{"quantity": 5, "pickup": "shop"}`. The test below passes for the wrong reason. Fix it, and add
# tests for what each rule accepts and what it refuses with a `ValidationError`:
#
# 1. `quantity` is from 1 to 20.
# 2. `pickup` is `"shop"` or `"locker"`.
# 3. An extra argument is refused.
#
# Give each test a different name that starts with `test_`, and the arguments `self, reserve_mugs`.

# %% [markdown] tags=["hint"]
# Would the starter's call be accepted if its quantity were 5? Look at its `pickup`.

# %% [markdown] tags=["hint"]
# Four calls must be refused: just below 1, just above 20, another place, and an extra argument. Then
# test that 1, 20 and both places are accepted. That test needs no `pytest.raises`, because any
# exception makes it fail.

# %% [markdown] tags=["hint"]
# Fill in the gaps. `|` joins two dicts, and the values on its right win.
#
# ```python
# @pytest.mark.parametrize("change", [{"quantity": 0}, ____, ____, ____])
# def test_refuses(self, reserve_mugs, change):
#     with pytest.raises(ValidationError):
#         reserve_mugs.invoke({"quantity": 5, "pickup": "shop"} | change)
#
# def test_accepts(self, reserve_mugs):
#     reserve_mugs.invoke({"quantity": 1, "pickup": ____})
#     reserve_mugs.invoke({"quantity": ____, "pickup": ____})
# ```


# %% tags=["starter"]
class TestReservation:
    @pytest.mark.parametrize("quantity", [0, 500])
    def test_bad_quantity(self, reserve_mugs, quantity):
        with pytest.raises(ValidationError):
            reserve_mugs.invoke({"quantity": quantity, "pickup": "store"})


# %% tags=["solution"]
class TestReservation:
    @pytest.mark.parametrize("quantity, pickup", [(1, "shop"), (20, "locker")])
    def test_accepts(self, reserve_mugs, quantity, pickup):
        assert reserve_mugs.invoke({"quantity": quantity, "pickup": pickup})

    @pytest.mark.parametrize(
        "change", [{"quantity": 0}, {"quantity": 21}, {"pickup": "home"}, {"rush": True}]
    )
    def test_refuses(self, reserve_mugs, change):
        with pytest.raises(ValidationError):
            reserve_mugs.invoke({"quantity": 5, "pickup": "shop"} | change)


# %% [markdown] tags=["explanation"]
# Each refused call is a good call with one thing changed, so there is only one reason to refuse it.
# The accepted calls matter just as much. Without them, a tool that refuses everything would pass.

# %% [markdown]
# ## Test a loop with scripted replies
#
# A real model is slow, costs money, and can reply differently each time. To test a loop, write the
# model's replies yourself. This also lets you test mistakes that a real model makes only rarely.
#
# Here we test `run_tools`, the course's finished tool-calling loop. The scripted model asks for zero
# boxes, and then says sorry.


# %%
class TestLoop:
    def test_a_bad_call_gets_an_error(self):
        model = scripted_model({"name": "tea_quote", "args": {"boxes": 0}}, "Sorry.")
        history = run_tools(model, [tea_quote], "How much?").messages
        assert [each.type for each in history] == ["human", "ai", "tool", "ai"]
        assert history[2].status == "error"


run_tests(TestLoop)

# %% [markdown]
# A message's `type` says who wrote it: `"human"`, `"ai"` (the model) or `"tool"`. So the first
# `assert` checks the order of the messages: the question, the call, its result, and the answer.
# The second checks that the result is an error. Both are about what the **loop** did. A test
# like this says nothing about how well a real model chooses tools.
#
# `scripted_model` belongs to this course. In your own project, use LangChain's `GenericFakeChatModel`,
# which also gives the replies that you list. It has no working `bind_tools`, so add one.


# %%
class FakeModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self  # the replies are fixed, so the tools are not needed


bad_call = AIMessage("", tool_calls=[{"name": "tea_quote", "args": {"boxes": 0}, "id": "1"}])
fake = FakeModel(messages=iter([bad_call, "Sorry."]))
[each.type for each in run_tools(fake, [tea_quote], "How much?").messages]

# %% [markdown] exercise="TestShopLoop" level="core" minutes=14
# The fixture `ask` is another loop. `ask(model, tools, question)` returns the list of messages. The
# starter has three tests, each with a scripted model. In the first, `calls` is a list, so one reply
# holds both calls. Add `assert` lines to test these rules:
#
# 1. A model that keeps calling gives exactly three replies. The loop then stops, and adds no message
#    of its own.
# 2. Every call gets a result, even the calls in the third reply.
# 3. When the model answers, that answer is the last message.
# 4. If a tool raises, its result has the status `"error"`, and does not contain the password
#    `hunter2` from the exception. The model is then asked again.
#
# For example, one call and an answer give the types `["human", "ai", "tool", "ai"]`.

# %% [markdown] tags=["hint"]
# For each script, write down the messages that a correct loop would return. Then assert that.

# %% [markdown] tags=["hint"]
# `[each.type for each in history]` shows missing results, and counts the replies too. `history[2]` is
# the first result, with a `.status` and a `.text`. `history[-1]` is the last message.

# %% [markdown] tags=["hint"]
# Put one group of lines in each test, and fill in the gaps.
#
# ```python
# assert [each.type for each in history] == ["human", "ai", ____, ____, "ai"]
#
# assert history[2].status == ____
# assert ____ not in history[2].text
# assert history[-1].text == ____
#
# assert [each.type for each in history] == ["human"] + [____, ____] * 3
# ```


# %% tags=["starter"]
@tool
def broken_scales() -> str:
    """Weigh the parcel on the counter."""
    raise ConnectionError("login refused for shop:hunter2")


class TestShopLoop:
    def test_two_calls_in_one_reply(self, ask):
        calls = [{"name": "tea_quote", "args": {"boxes": n}} for n in (1, 10)]
        history = ask(scripted_model(calls, "Done."), [tea_quote], "How much?")
        ...  # your code here

    def test_a_tool_that_raises(self, ask):
        model = scripted_model({"name": "broken_scales", "args": {}}, "Sorry.")
        history = ask(model, [broken_scales], "How heavy?")
        ...  # your code here

    def test_a_model_that_never_stops(self, ask):
        model = scripted_model({"name": "tea_quote", "args": {"boxes": 1}}, repeat=True)
        history = ask(model, [tea_quote], "How much?")
        ...  # your code here


# %% tags=["solution"]
@tool
def broken_scales() -> str:
    """Weigh the parcel on the counter."""
    raise ConnectionError("login refused for shop:hunter2")


class TestShopLoop:
    def test_two_calls_in_one_reply(self, ask):
        calls = [{"name": "tea_quote", "args": {"boxes": n}} for n in (1, 10)]
        history = ask(scripted_model(calls, "Done."), [tea_quote], "How much?")
        assert [each.type for each in history] == ["human", "ai", "tool", "tool", "ai"]
        answered = {result.tool_call_id for result in history[2:4]}
        assert answered == {call["id"] for call in history[1].tool_calls}
        assert history[-1].text == "Done."

    def test_a_tool_that_raises(self, ask):
        model = scripted_model({"name": "broken_scales", "args": {}}, "Sorry.")
        history = ask(model, [broken_scales], "How heavy?")
        assert history[2].status == "error"
        assert "hunter2" not in history[2].text
        assert history[-1].text == "Sorry."

    def test_a_model_that_never_stops(self, ask):
        model = scripted_model({"name": "tea_quote", "args": {"boxes": 1}}, repeat=True)
        history = ask(model, [tea_quote], "How much?")
        assert [each.type for each in history] == ["human"] + ["ai", "tool"] * 3


# %% [markdown] tags=["explanation"]
# To prove that nothing leaks, give the loop something that could leak: here, the password `hunter2`.
# Also notice the exact count in the last test. "At most three replies" would pass for a loop that
# gives up after one. The worked solution compares the ids too, so that each call has its own result.

# %% [markdown]
# ## Two more kinds of test
#
# Each of the stretch exercises uses one more technique.
#
# **A mock replaces a web service.** You cannot ask a real service to fail during a test. So let your
# tool take its `httpx.Client` from outside, and in tests give it a client with a `MockTransport`. That
# client sends nothing. It passes each request to a function of yours, called a **handler**.


# %%
def service_is_down(request):
    return httpx.Response(503, text=f"No {request.method} {request.url.path} today")


with httpx.Client(transport=httpx.MockTransport(service_is_down)) as client:
    print(client.get("https://shop.invalid/hours").text)

# %% [markdown] exercise="TestParcelTool" level="stretch" minutes=16
# The fixture `make_parcel_tool` takes a client and returns a tool. For order 1004, that tool must
# send `GET /parcels/1004`. Its wording can change, but it must never raise in these cases:
#
# | The delivery company | The tool's message |
# |---|---|
# | sends 200, with JSON that holds `status` and `city` | has both values in its content |
# | sends 404 | has the status `"error"` |
# | sends 500 | has the status `"error"`, and nothing from the response's body |
# | times out | has the status `"error"` |
#
# `track` runs the tool with a handler, and returns the tool's message. Add tests for the request, and
# for every row of the table. In a handler, `request.method` and `request.url.path` show what the tool
# sent. To imitate a timeout, a handler can raise `httpx.ReadTimeout("slow")`.

# %% [markdown] tags=["hint"]
# Write one test for each row of the table, each with its own handler. A mock answers even a wrong
# request, so you must also assert on what was sent.

# %% [markdown] tags=["hint"]
# Give the 500 a body that you can look for: `httpx.Response(500, text="hunter2")`. To see the request,
# let the handler append `(request.method, request.url.path)` to a list.

# %% [markdown] tags=["hint"]
# Here is the last row. The others have the same shape.
#
# ```python
# def test_timeout(self, make_parcel_tool):
#     def handler(request):
#         raise ____
#
#     assert track(make_parcel_tool, handler).status == ____
# ```


# %% tags=["starter"]
def track(make_parcel_tool, handler):
    call = {"type": "tool_call", "name": "track_parcel", "args": {"order_id": 1004}}
    transport = httpx.MockTransport(handler)
    with httpx.Client(transport=transport, base_url="https://courier.invalid") as client:
        return make_parcel_tool(client).invoke(call | {"id": "1"})


class TestParcelTool:
    def test_found(self, make_parcel_tool):
        def handler(request):
            return httpx.Response(200, json={"status": "shipped", "city": "Porto"})

        assert "shipped" in track(make_parcel_tool, handler).content


# %% tags=["solution"]
def track(make_parcel_tool, handler):
    call = {"type": "tool_call", "name": "track_parcel", "args": {"order_id": 1004}}
    transport = httpx.MockTransport(handler)
    with httpx.Client(transport=transport, base_url="https://courier.invalid") as client:
        return make_parcel_tool(client).invoke(call | {"id": "1"})


class TestParcelTool:
    def test_found(self, make_parcel_tool):
        sent = []

        def handler(request):
            sent.append((request.method, request.url.path))
            return httpx.Response(200, json={"status": "shipped", "city": "Porto"})

        content = track(make_parcel_tool, handler).content
        assert sent == [("GET", "/parcels/1004")]
        assert "shipped" in content
        assert "Porto" in content

    @pytest.mark.parametrize("code", [404, 500])
    def test_failure(self, make_parcel_tool, code):
        result = track(make_parcel_tool, lambda _: httpx.Response(code, text="hunter2"))
        assert result.status == "error"
        assert "hunter2" not in result.content

    def test_timeout(self, make_parcel_tool):
        def handler(request):
            raise httpx.ReadTimeout("slow")

        assert track(make_parcel_tool, handler).status == "error"


# %% [markdown] tags=["explanation"]
# The worked solution checks the request outside the handler. An `assert` inside the handler could be
# hidden by an `except Exception` in the tool. Remember that a mock does only what you believe the
# service does, so also keep a few tests that use the real service's test environment.

# %% [markdown]
# **A snapshot protects what the model reads.** A small edit to a docstring can change which tool a
# model chooses, and none of our tests would notice. A **snapshot** is a saved copy of some output that
# you have read and approved. This one holds `convert_to_openai_tool(each)["function"]` for two tools.

# %%
APPROVED = [
    {
        "name": "opening_hours",
        "description": "Say when the shop is open.",
        "parameters": {"type": "object", "properties": {}},
    },
    {
        "name": "gift_wrap",
        "description": "Gift-wrap one order.",
        "parameters": {
            "type": "object",
            "properties": {"order_id": {"type": "integer", "description": "The order's number."}},
            "required": ["order_id"],
        },
    },
]

# %% [markdown] exercise="TestToolbox" level="stretch" minutes=8
# The fixture `toolbox` is the assistant's list of tools. A model must see exactly what is in
# `APPROVED`, although the tools may come in any order. This test misses most changes. Make it notice
# all of them. For example, it must fail if the description of `gift_wrap` becomes "Wrap it."

# %% [markdown] tags=["hint"]
# The starter looks only at names. It also passes when a tool is missing.

# %% [markdown] tags=["hint"]
# Convert every tool, and compare all the results with `APPROVED`. Sort both lists by name first, so
# that the order does not matter.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# def name(spec):
#     return spec["name"]
#
# offered = [____ for each in toolbox]
# assert sorted(____, key=name) == sorted(____, key=name)
# ```


# %% tags=["starter"]
class TestToolbox:
    def test_snapshot(self, toolbox):
        for each in toolbox:
            assert each.name in [spec["name"] for spec in APPROVED]


# %% tags=["solution"]
class TestToolbox:
    def test_snapshot(self, toolbox):
        def name(spec):
            return spec["name"]

        offered = [convert_to_openai_tool(each)["function"] for each in toolbox]
        assert sorted(offered, key=name) == sorted(APPROVED, key=name)


# %% [markdown] tags=["explanation"]
# One comparison finds a tool that was added, removed or changed. An `assert` inside a loop cannot do
# that, because it passes even when the list is empty. A failing snapshot does not always mean a bug.
# Read the difference, and update the snapshot if you wanted the change.

# %% [markdown]
# ## Key points
#
# - Test a tool through `invoke`, on each boundary and just beside it.
# - Assert facts and not wording. Compare complete numbers, never a part of one.
# - To test a refusal, change one thing in a call that is accepted.
# - Test a loop with scripted replies, and a web tool with a `MockTransport`.
# - Trust a test only after you have seen it fail on a bug.
#
# To learn more, read pytest's [getting started](https://docs.pytest.org/en/stable/getting-started.html)
# page. If you publish a tool class, the package `langchain-tests` has ready-made tests of its
# interface. They cannot tell whether a result is right.
#
# Tests show that your code works. They do not show that a model uses it well. In the next lesson, you
# measure that.
