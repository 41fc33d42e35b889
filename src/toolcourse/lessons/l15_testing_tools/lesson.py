# %% [markdown] needs="08"
# # Testing tools
#
# A model passes on whatever your tool tells it, so a wrong price reaches the customer in a
# confident sentence. Until now, `check` has found your mistakes. At work, that is your tests' job.
#
# After this lesson you will be able to:
#
# - test a tool's results, its schema and its description with pytest;
# - test HTTP failures and whole loops, with no network and no real model;
# - tell whether a passing test proves anything.

# %%
import inspect
import logging
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import httpx
import httpx2
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import ToolException, tool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_openai import ChatOpenAI
from pydantic import Field, ValidationError

from toolcourse import check, hint, scripted_model
from toolcourse.checking.suites import run_tests

log = logging.getLogger("shop.hours")
log.addHandler(logging.NullHandler())  # keeps the log out of this notebook

# %% [markdown]
# Tea costs 4.00 EUR a box, with 10% off for ten boxes or more. This tool's author tried 3 and 12,
# and was satisfied. A customer orders 10.


# %%
@tool
def tea_price(boxes: int) -> str:
    """Work out the price of some boxes of tea."""
    each = 3.60 if boxes > 10 else 4.00
    return f"The price is {boxes * each:.2f} EUR."


tea_price.batch([{"boxes": 3}, {"boxes": 12}, {"boxes": 10}])

# %% [markdown]
# That should be 36.00. Bugs gather at **boundaries**, where one rule gives way to another.
#
# ## A test is a function that asserts
#
# `assert condition` raises an error if the condition is false. **pytest** finds the files named
# `test_*.py`, runs their functions named `test_*`, and reports each one that raises. A **unit
# test** tries one piece alone: here a tool, with no model. This is the text of two files.

# %%
shop_py = "from langchain_core.tools import tool\n" + inspect.getsource(tea_price.func)

test_shop_py = """\
from shop import tea_price

def test_three_boxes_pay_full_price():
    result = tea_price.invoke({"boxes": 3})
    assert "12.00" in result

def test_ten_boxes_get_the_discount():
    result = tea_price.invoke({"boxes": 10})
    assert "36.00" in result
"""

# %% [markdown]
# At work you save them in a folder, and type `python -m pytest` there. This function does that in
# a temporary folder. Its options only keep the report short, and the same on every machine.


# %%
def pytest_on(files):
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload"]
    command += ["-qq", "-rp", "--tb=short", "--color=no", "--disable-warnings"]
    env = os.environ | {"COLUMNS": "72", "PYTEST_ADDOPTS": ""}
    with TemporaryDirectory() as folder:
        for name, text in (files | {"pytest.ini": ""}).items():
            Path(folder, name).write_text(text, encoding="utf-8")
        done = subprocess.run(
            command, cwd=folder, env=env, capture_output=True, text=True
        )
    print(done.stdout + done.stderr)


pytest_on({"shop.py": shop_py, "test_shop.py": test_shop_py})

# %% [markdown]
# A dot is a pass and `F` is a failure. The line marked `E` shows the values. These tests go through
# `invoke`, as a model's call does, and they look for the price, not the whole sentence: rewording
# should not break them.
#
# ## Fixtures and `parametrize` save repetition
#
# A **fixture** prepares something that tests need. A test asks for it by naming it as an argument.
# `parametrize` runs one test for each row of a table. Here is the tool, mended and with bounds.

# %%
Boxes = Annotated[int, Field(ge=1, le=100, description="How many boxes.")]


@tool
def tea_quote(boxes: Boxes) -> str:
    """Work out the price of some boxes of tea."""
    each = 3.60 if boxes >= 10 else 4.00
    return f"The price is {boxes * each:.2f} EUR."


@pytest.fixture
def pricer():
    return tea_quote


# %% [markdown]
# Tests can be grouped in a class whose name starts with `Test`. A notebook has no test file, so the
# course's `run_tests` hands such a class to pytest. The class would be the same in a file.


# %%
class TestPrices:
    @pytest.mark.parametrize("boxes, price", [(1, "4.00"), (10, "36.00"), (11, "39.60")])
    def test_price(self, pricer, boxes, price):
        assert price in pricer.invoke({"boxes": boxes})


run_tests(TestPrices)

# %% [markdown]
# Would these tests notice a bug? The way to know is to plant one. A keyword replaces the fixture,
# so give them the faulty tool.

# %%
run_tests(TestPrices, pricer=tea_price)

# %% [markdown]
# Today's checks work like that. You write the tests, and `check` supplies the fixture that the task
# names. Your tests must all pass, with none skipped, on two right versions that are **worded
# differently**. Then at least one must fail on each version with a planted bug. Only
# `check` has these fixtures, so use it, and not `run_tests`, to run your answers.

# %% [markdown] exercise="TestDeliveryCost" level="core" minutes=6
# The fixture `delivery_cost` is a tool that takes `weight_kg` and `order_eur`. It returns a
# sentence, in any wording, that holds the price to two decimal places. Test these rules.
#
# - A parcel of up to and including 2 kg costs 4.90.
# - Each started kilogram above that adds 1.50.
# - An order of 50 EUR or more costs 0.00 to deliver, at any weight. One cent less pays in full.

# %% [markdown] tags=["hint"]
# The rules have two boundaries, one in weight and one in money. Test on each, and just beside it.
# Then try a much heavier parcel, in a small order and in a large one.

# %% [markdown] tags=["hint"]
# Put `@pytest.mark.parametrize` on one test, with a row for each case. Use `assert "4.90" in
# result`, because the words round the price may change.

# %% [markdown] tags=["hint"]
# Add rows for 2.1 kg, 5 kg, 49.99 EUR, and 50 EUR with a heavy parcel.
#
# ```python
# @pytest.mark.parametrize("kg, eur, price", [(2, 20, "4.90"), ____])
# def test_price(self, delivery_cost, kg, eur, price):
#     assert price in delivery_cost.invoke({"weight_kg": kg, "order_eur": eur})
# ```


# %% tags=["starter"]
class TestDeliveryCost:
    def test_light_parcel(self, delivery_cost):
        result = delivery_cost.invoke({"weight_kg": 1, "order_eur": 20})
        ...


# %% tags=["solution"]
class TestDeliveryCost:
    @pytest.mark.parametrize("kg, price", [(2, "4.90"), (2.1, "6.40"), (5, "9.40")])
    def test_weight(self, delivery_cost, kg, price):
        assert price in delivery_cost.invoke({"weight_kg": kg, "order_eur": 20})

    @pytest.mark.parametrize("eur, price", [(49.99, "6.40"), (50, "0.00"), (80, "0.00")])
    def test_free_delivery(self, delivery_cost, eur, price):
        assert price in delivery_cost.invoke({"weight_kg": 3, "order_eur": eur})


# %% [markdown] tags=["explanation"]
# Each boundary is tested from both sides, with prices worked out by hand. The
# usual wrong turn is to copy the tool's formula into the test, bug and all. Mind that `in` is
# loose: `"4.90"` is also in `"14.90"`. Where a tool returns a dict, compare the number itself.

# %% [markdown]
# ## A schema test expects a refusal
#
# `with pytest.raises(...)` passes only if its block raises that exception. Both tests below are
# meant to prove the upper bound. Which will fail on `tea_price`, which has no bounds at all?


# %%
class TestBounds:
    def test_too_many(self, pricer):
        with pytest.raises(ValidationError):
            pricer.invoke({"boxes": 101})

    def test_far_too_many(self, pricer):
        with pytest.raises(ValidationError):
            pricer.invoke({"box": 5000})


run_tests(TestBounds, pricer=tea_price)

# %% [markdown]
# Only the first. The second misspells the argument, so it passes for the wrong reason, and always
# will. Trust a test once you have seen it fail. (A tool with `handle_validation_error` does not
# raise: send it a whole call, and assert on the message's `status`.)

# %% [markdown] exercise="TestReservation" level="core" minutes=5
# The fixture `reserve_mugs` is a tool with two arguments: `quantity`, from 1 to 20, and
# `pickup`, which is `"shop"` or `"locker"`. Any other value, or an invented argument, raises
# `ValidationError`. The wording of results and errors may vary.
#
# This test passes whatever the bounds are. Repair it, then cover the values that must be accepted,
# and the other things that must be refused.

# %% [markdown] tags=["hint"]
# Would the starter's call be accepted if its quantity were 5? Read the task's rules again.

# %% [markdown] tags=["hint"]
# Start from a call that is accepted, and change one thing in each test. A call that must be
# accepted needs no `pytest.raises`: if it raises, the test fails.

# %% [markdown] tags=["hint"]
# Fill in the rows, then add a test that calls with 1 and 20, and with each place.
#
# ```python
# @pytest.mark.parametrize("change", [{"quantity": 0}, ____, ____, ____])
# def test_refuses(self, reserve_mugs, change):
#     with pytest.raises(ValidationError):
#         reserve_mugs.invoke({"quantity": 5, "pickup": "shop"} | change)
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
# Each refused call is a good call with one thing changed, so it has one reason to
# fail. The usual wrong turn is to test only refusals, which a tool that refuses everything passes.

# %% [markdown]
# ## A snapshot guards what the model sees
#
# Editing a docstring can change which tool a model picks, and no test so far would notice. A
# **snapshot** is a copy of some output that you have read and approved. Print
# `convert_to_openai_tool` once, paste the result into a test, and compare from then on.

# %%
SNAPSHOT = {
    "name": "tea_quote",
    "description": "Work out the price of some boxes of tea.",
    "parameters": {
        "type": "object",
        "properties": {
            "boxes": {
                "type": "integer",
                "minimum": 1,
                "maximum": 100,
                "description": "How many boxes.",
            }
        },
        "required": ["boxes"],
    },
}


class TestWhatTheModelSees(TestPrices):
    def test_snapshot(self, pricer):
        assert convert_to_openai_tool(pricer)["function"] == SNAPSHOT


run_tests(TestWhatTheModelSees)

# %% [markdown]
# The class inherits the price tests. Now a colleague shortens the description.

# %%
terse_quote = tea_quote.model_copy(update={"description": "Price."})

run_tests(TestWhatTheModelSees, pricer=terse_quote)

# %% [markdown]
# Only the snapshot objects. It says that something changed, not that the change is bad: read the
# difference, and update the snapshot if you meant it. Lesson 16 measures whether a model chooses
# better afterwards. Here is the snapshot of a whole list of tools, for the next exercise.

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
            "properties": {
                "order_id": {"type": "integer", "description": "The order's number."}
            },
            "required": ["order_id"],
        },
    },
]

# %% [markdown] exercise="TestToolbox" level="stretch" minutes=4
# The fixture `toolbox` is the list of tools that the assistant is given. A model must see exactly
# what is in `APPROVED`, no more and no less, though the tools may come in any order. This test lets
# most changes through. Make it catch them all.

# %% [markdown] tags=["hint"]
# The starter looks only at names, and only in one direction. What if a tool has gone?

# %% [markdown] tags=["hint"]
# Convert every tool, and compare the whole collection with `APPROVED`. Two dicts are equal whatever
# the order of their keys.

# %% [markdown] tags=["hint"]
# Fill in the gaps.
#
# ```python
# offered = [convert_to_openai_tool(each)["function"] for each in toolbox]
# assert {spec["name"]: ____ for spec in offered} == {____ for spec in APPROVED}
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
# One comparison of two sorted lists finds what was added, removed or changed. The
# usual wrong turn is to assert inside a loop over the tools, which passes even on an empty list.

# %% [markdown]
# ## A mock transport stands in for the network
#
# You cannot ask a real service to fail on cue. An httpx client hands each request to its
# **transport**, which does the sending, and `httpx.MockTransport` calls your function instead. To
# allow that, let the tool be given its client.


# %%
def make_hours_tool(client):
    @tool
    def closing_time() -> str:
        """Say when the shop closes today."""
        try:
            response = client.get("/hours", timeout=5).raise_for_status()
        except httpx.HTTPError as error:
            log.error("closing_time failed: %r", error)
            raise ToolException("Error: the hours are unavailable. Try later.") from error
        return f"We close at {response.json()['closes']}."

    closing_time.handle_tool_error = True
    return closing_time


# %% [markdown]
# The function, called a **handler**, takes the request. It returns a response, or raises what the
# network would, such as `httpx.ReadTimeout("slow")`, with no waiting.


# %%
def closed_for_repairs(request):
    print("The handler got", request.method, request.url.path)
    return httpx.Response(503, json={"error": "down for repairs"})


transport = httpx.MockTransport(closed_for_repairs)
with httpx.Client(transport=transport, base_url="https://shop.invalid") as client:
    hours_call = {"type": "tool_call", "name": "closing_time", "args": {}, "id": "1"}
    message = make_hours_tool(client).invoke(hours_call)
print(message.status, "→", message.content)

# %% [markdown]
# A mock answers any request, even a wrong one, so assert on what was sent too. It also knows only
# what you believe about the service. Keep a few tests that use the real one's staging copy.

# %% [markdown] exercise="TestParcelTool" level="core" minutes=8
# The fixture `make_parcel_tool` takes a client and returns a tool. For order 1004, that tool must
# send `GET /parcels/1004`. It must never raise in these cases, and its wording may vary.
#
# | The courier | The tool's message |
# |---|---|
# | sends 200, with JSON holding `status` and `city` | has both values in its content |
# | sends 404 | has the status `"error"` |
# | sends 500 | has the status `"error"`, and nothing from the response's body |
# | times out | has the status `"error"` |
#
# `track` runs the tool against a handler. Extend the class to test the request and every row.

# %% [markdown] tags=["hint"]
# Write one test for each row of the table, and one for the request. Each has its own handler.

# %% [markdown] tags=["hint"]
# Give the 500 a body to look for: `httpx.Response(500, text="hunter2")`. For a timeout, the handler
# raises `httpx.ReadTimeout("slow")`. To see the request, append it to a list.

# %% [markdown] tags=["hint"]
# Here is the last row. The others have the same shape.
#
# ```python
# def test_timeout(self, make_parcel_tool):
#     def handler(request):
#         raise ____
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
# To prove that nothing leaks, plant something that could. The request is asserted
# outside the handler, because a tool's `except Exception` would swallow a failure inside it. The
# usual wrong turn is to sleep in the handler: a mock transport does not enforce timeouts.

# %% [markdown]
# ## A loop test scripts the model
#
# A real model is slow, costs money and varies. To test your loop, fix the replies in advance.
# `scripted_model` belongs to this course, so what will you use at work? LangChain has **fake
# models**, which give the replies that you list. Try giving one a tool.

# %%
try:
    GenericFakeChatModel(messages=iter(["Hello."])).bind_tools([tea_quote])
except NotImplementedError:
    print("NotImplementedError")

# %% [markdown]
# A script has no use for the tools, so a small subclass can ignore them. Assert on what **your**
# code did. The model's words prove little, because you wrote them.


# %%
class FakeModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


class TestAgent:
    def test_a_bad_call_gets_an_error_result(self):
        call = {"name": "tea_quote", "args": {"boxes": 0}, "id": "1"}
        model = FakeModel(messages=iter([AIMessage("", tool_calls=[call]), "Sorry."]))
        limit = ModelCallLimitMiddleware(run_limit=4)
        agent = create_agent(model, [tea_quote], middleware=[limit])
        history = agent.invoke({"messages": ["How much?"]})["messages"]
        assert [each.type for each in history] == ["human", "ai", "tool", "ai"]
        assert history[2].status == "error"


run_tests(TestAgent)

# %% [markdown]
# A fake never builds a request. To test that part too, do as `scripted_model` does, and put a mock
# transport under a real `ChatOpenAI`. Its default client comes from **httpx2**, a separate package,
# so patching `httpx` would miss it. Here are two clients, each with a scripted reply. Which will
# answer `ainvoke`?


# %%
def replying(text):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    body = {"choices": [choice]}
    return httpx2.MockTransport(lambda request: httpx2.Response(200, json=body))


offline = {"model": "scripted", "api_key": "none", "base_url": "https://model.invalid"}
default_client = ChatOpenAI(**offline).root_client._client  # private: only for a look
print("The default is from httpx2:", isinstance(default_client, httpx2.Client))

mocked = ChatOpenAI(
    **offline,
    openai_proxy=None,
    http_client=httpx2.Client(transport=replying("the sync client")),
    http_async_client=httpx2.AsyncClient(transport=replying("the async client")),
)
print("invoke used", mocked.invoke("Hello").text)
print("ainvoke used", (await mocked.ainvoke("Hello")).text)

# %% [markdown]
# Always replace both. With only `http_client`, an async test sends its request over the network.

# %% [markdown] exercise="TestShopLoop" level="core" minutes=7
# The fixture `ask` is a loop: `ask(model, tools, question)` returns the history, starting with the
# question. Test these promises, with `scripted_model` or `FakeModel`.
#
# - Every call gets a result, even when one reply has several, or is the last allowed.
# - When the model answers, its answer is the last message.
# - If a tool raises, the run goes on. The result has the status `"error"` and, in any wording, none
#   of the exception's text.
# - A model that keeps calling is asked exactly three times, so the history holds three replies.

# %% [markdown] tags=["hint"]
# Three scripts are enough: two calls in one reply, a call to `broken_scales`, and a model that
# never stops calling.

# %% [markdown] tags=["hint"]
# `scripted_model([call, call], text)` puts two calls in one reply, and `repeat=True` never stops. A
# reply has `type == "ai"`, and a result has `type == "tool"`.

# %% [markdown] tags=["hint"]
# Here is the test of the limit. In the others, `history[2]` is the first result.
#
# ```python
# def test_limit(self, ask):
#     stuck = scripted_model({"name": "tea_quote", "args": {"boxes": 1}}, repeat=True)
#     history = ask(stuck, [tea_quote], "How much?")
#     types = [each.type for each in history]
#     assert types.count("ai") == types.count(____) == ____
# ```


# %% tags=["starter"]
@tool
def broken_scales() -> str:
    """Weigh the parcel on the counter."""
    raise ConnectionError("login refused for shop:hunter2")


class TestShopLoop:
    def test_answers(self, ask):
        model = scripted_model({"name": "tea_quote", "args": {"boxes": 1}}, "Four euros.")
        history = ask(model, [tea_quote], "How much?")
        ...


# %% tags=["solution"]
@tool
def broken_scales() -> str:
    """Weigh the parcel on the counter."""
    raise ConnectionError("login refused for shop:hunter2")


class TestShopLoop:
    def test_answers_every_call(self, ask):
        calls = [{"name": "tea_quote", "args": {"boxes": n}} for n in (1, 10)]
        history = ask(scripted_model(calls, "Done."), [tea_quote], "How much?")
        results = [each.tool_call_id for each in history if each.type == "tool"]
        assert sorted(results) == sorted(call["id"] for call in history[1].tool_calls)
        assert history[-1].text == "Done."

    def test_survives_an_exception(self, ask):
        model = scripted_model({"name": "broken_scales", "args": {}}, "Sorry.")
        history = ask(model, [broken_scales], "How heavy?")
        assert history[2].status == "error"
        assert "hunter2" not in history[2].content
        assert history[-1].text == "Sorry."

    def test_stops_a_stuck_model(self, ask):
        model = scripted_model({"name": "tea_quote", "args": {"boxes": 1}}, repeat=True)
        history = ask(model, [tea_quote], "Well?")
        assert [each.type for each in history] == ["human", *["ai", "tool"] * 3]


# %% [markdown] tags=["explanation"]
# Each script stages something that a real model does too seldom to wait for. The
# usual wrong turn is to assert at most three replies, which a loop that gives up early also passes.

# %% [markdown]
# ## LangChain's standard tests check shape, not truth
#
# The package `langchain-tests` has ready-made test classes: you supply a tool and example
# arguments. Give them our first, faulty tool, with the very order that it overcharges. How many
# will fail? (Two of the tests are async, so at work they need `pytest-asyncio`, with
# `--asyncio-mode=auto`.)

# %%
from langchain_tests.integration_tests import ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests


class Example:
    tool_constructor = tea_price
    tool_invoke_params_example = {"boxes": 10}


class TestStandardUnit(Example, ToolsUnitTests): ...


class TestStandardCalls(Example, ToolsIntegrationTests): ...


run_tests(TestStandardUnit)
run_tests(TestStandardCalls)

# %% [markdown]
# None. They show that the tool has a name and a schema, and can be called. That is worth knowing
# about a `BaseTool` subclass that you publish. Only your own tests know what ten boxes should cost.
#
# ## Key points
#
# - Test through `invoke`, on both sides of each boundary. Assert facts, not wording.
# - Trust a test once you have seen it fail. To test a refusal, change one thing in a good call.
# - Snapshot `convert_to_openai_tool`, so that what the model sees changes only on purpose.
# - Give a tool its client, and stage failures with `MockTransport`. `ChatOpenAI` uses httpx2, and
#   has a second client for async.
# - Test a loop with scripted replies. LangChain's fake models need a `bind_tools` first.
# - `langchain-tests` passes a tool that gives wrong answers.
