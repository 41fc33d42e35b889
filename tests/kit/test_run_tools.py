"""`run_tools` and `arun_tools`, against a model that refuses what OpenAI refuses."""

import asyncio
import json
import re
import sys
import threading
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Annotated, Literal

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import (
    BaseTool,
    InjectedToolArg,
    InjectedToolCallId,
    Tool,
    ToolException,
    tool,
)
from langchain_openai import ChatOpenAI
from pydantic import BaseModel, Field, SecretStr

from tests.kit.calls import call, made
from toolcourse.kit import run_tools
from toolcourse.models import Script, scripted_model
from toolcourse.models.rules import rejections

SECRET = "s3cret-value"


@pytest.fixture
def once(runner):
    """One call of one tool, then an answer. Gives the run, and the result as it was sent."""

    def run(each, args=None, **options):
        script = Script(call(each.name, args), "Done.")
        done = runner(script.model(), [each], "go", **options)
        assert (done.stop_reason, done.answer) == ("answered", "Done.")
        assert SECRET not in json.dumps(script.requests)
        return done, script.requests[-1]["messages"][-1]["content"]

    return run


@tool
def stock(item: str) -> str:
    """Count an item."""
    return f"{item}: 7"


def test_calls_that_may_overlap_do_so_and_come_back_in_order(runner):
    barrier = threading.Barrier(3)

    @tool(response_format="content_and_artifact")
    def meet(n: int):
        """Wait for the others."""
        barrier.wait(20)
        return f"met {n}", [n]

    @tool
    async def ameet() -> str:
        """Wait for the others."""
        await asyncio.to_thread(barrier.wait, 20)
        return "met"

    turn = [call("meet", {"n": 1}), call("ameet"), call("meet", {"n": 2})]
    run = runner(scripted_model(turn, "Done."), [meet, ameet], "go", parallel=True)
    assert [(m.content, m.artifact) for m in run.messages[2:5]] == [
        ("met 1", [1]),
        ("met", None),
        ("met 2", [2]),
    ]


@pytest.mark.parametrize("error", [KeyError, TimeoutError, SystemExit, asyncio.CancelledError])
@pytest.mark.parametrize("is_async", [False, True])
def test_an_exception_reaches_the_developer_and_not_the_model(once, caplog, error, is_async):
    def fail():
        raise error(SECRET)

    async def afail():
        fail()

    run, sent = once(made(afail if is_async else fail))
    assert sent.startswith("Error: the tool failed")
    assert isinstance(run.errors[0].__cause__ or run.errors[0], error) and SECRET in caplog.text


def test_a_tool_exception_is_meant_for_the_model(once):
    def refuse():
        raise ToolException("no such order")

    for options in ({}, {"handle_tool_error": True}):
        assert once(made(refuse, **options))[1] == "Error: no such order"


def test_a_validation_error_inside_a_tool_is_not_blamed_on_the_model(once):
    class Reading(BaseModel):
        celsius: int

    run, sent = once(made(lambda: Reading(celsius=SECRET), handle_validation_error=str))
    assert "celsius" not in sent and run.errors


def test_injected_values_are_set_by_the_caller_alone(once):
    seen = []

    def orders(
        page: int,
        user: Annotated[str, InjectedToolArg],
        call_id: Annotated[str, InjectedToolCallId],
    ):
        seen.append((page, user, call_id))

    each, mine = made(orders, handle_validation_error=str), {"user": SECRET}
    assert "cannot set user" in once(each, {"page": 1, "user": "other"}, injected=mine)[1]
    assert "page: Field required" in once(each, injected=mine)[1]
    assert once(each, {"page": 1})[0].errors  # the caller forgot to inject
    once(each, {"page": "2"}, injected=mine)
    assert seen == [(2, SECRET, "call_1")]


def test_an_injected_name_is_hidden_even_if_the_tool_shows_it(runner):
    script = Script(call("stock", {"item": "jam"}), call("stock"), "Done.")
    run = runner(script.model(), [stock], "go", injected={"item": "tea"})
    assert script.requests[0]["tools"][0]["function"]["parameters"]["properties"] == {}
    assert [run.messages[2].status, run.messages[4].content] == ["error", "tea: 7"]


class Line(BaseModel):
    percent: int = 100


class Unchecked(BaseTool):
    name: str = "unchecked"
    description: str = "Double."

    def _run(self, n: int):
        return n * 2

    async def _arun(self, n: int):
        raise NotImplementedError("no async")


class OnlyAsync(Unchecked):
    def _run(self, n: int):
        raise NotImplementedError

    async def _arun(self, n: int):
        return n * 3


def refund(lines: list[Line] | None = None, notes: dict[str, str] | None = None):
    return "refunded"


class Box(BaseModel):
    grams: int = 0
    inside: list["Box"] = []


class Card(BaseModel):
    kind: Literal["card"]
    tip: int = 0


class Cash(BaseModel):
    kind: Literal["cash"]
    change: int = 0


def pack(
    box: Box | None = None,
    pair: Annotated[tuple[int, Line], Field(json_schema_extra={"items": {}})] | None = None,
    by_name: dict[str, Box] | None = None,
    paid: Card | Cash | None = None,
):
    return "packed"


def nested(depth, innermost):
    return {"inside": [nested(depth - 1, innermost)]} if depth else innermost


TREE = Box.model_json_schema()["$defs"]["Box"] | {"$defs": Box.model_json_schema()["$defs"]}
SPEC = {"type": "object", "properties": {"n": {"type": "integer", "maximum": 5}}}


@pytest.mark.parametrize(
    ("each", "args", "sent"),
    [
        (made(refund), {"line": []}, "cannot set line."),
        (made(refund), {"lines": [{"percentage": 10}]}, "cannot set lines.0.percentage"),
        (made(refund), {"lines": [{"percent": 10}], "notes": {"any": "key"}}, "refunded"),
        (made(pack), {"box": nested(1, {"gram": 500})}, "cannot set box.inside.0.gram."),
        (made(pack), {"box": nested(20, {"gram": 500})}, "inside.0.gram."),
        (made(pack), {"box": nested(20, {"grams": 500})}, "packed"),
        (made(pack), {"pair": [1, {"percentage": 5}]}, "cannot set pair.1.percentage"),
        (made(pack), {"by_name": {"a": nested(2, {"gram": 1})}}, "cannot set by_name.a.inside"),
        (made(pack), {"paid": {"kind": "cash", "tip": 5}}, "cannot set paid.tip"),
        (made(pack), {"paid": {"kind": "card", "tip": 5}}, "packed"),
        (made(lambda **box: "ran", args_schema=Box), nested(3, {"gram": 1}), "0.gram."),
        (made(lambda **box: "ran", args_schema=TREE), nested(3, {"gram": 1}), "0.gram."),
        (made(lambda **box: "ran", args_schema=TREE), nested(3, {"grams": "x"}), "not of type"),
        (made(lambda: "ran"), {"x": 1}, "takes no arguments"),
        (made(lambda n: n * 2, args_schema=SPEC), {"n": 99}, "greater than the maximum"),
        (Unchecked(), {"n": "99"}, "not of type 'integer'"),
        (Unchecked(), {"n": 4}, "8"),
        (OnlyAsync(), {"n": 4}, "12"),
        (Tool(name="old", description="Shout.", func=str.upper), {"__arg1": "hi"}, "HI"),
    ],
)
def test_arguments_are_checked_for_every_kind_of_tool(once, each, args, sent):
    assert sent in once(each, args)[1]


@pytest.mark.parametrize(
    ("value", "sent"),
    [
        ([], "[]"),
        (["a", "b"], '["a", "b"]'),
        ([{"type": "image", "name": "a.png"}], '[{"type": "image", "name": "a.png"}]'),
        ([{"type": "text", "text": "a"}, {"type": "text", "text": "b"}], "a\nb"),
        ([{"type": "text", "text": "a", "by": "b"}], '[{"type": "text", "text": "a", "by": "b"}]'),
        ("", "(The tool returned no text.)"),
        ("half \ud83d", "half ?"),
        (ToolMessage("own", tool_call_id="wrong", id="m1"), "own"),
    ],
    ids=ascii,
)
def test_every_result_is_sent_as_text(once, value, sent):
    assert once(made(lambda: value))[1] == sent


class Order(BaseModel):
    day: date = date(2026, 3, 1)
    key: SecretStr = SecretStr(SECRET)
    token: str = Field(SECRET, repr=False)


@dataclass
class Total:
    amount: Decimal
    token: str = field(default=SECRET, repr=False)


@pytest.mark.parametrize(
    ("value", "sent"),
    [
        ({"on": date(2026, 3, 1), "paid": True}, {"on": "2026-03-01", "paid": True}),
        ([Order()], [{"day": "2026-03-01", "key": "**********"}]),
        (Total(Decimal("1.50")), {"amount": "1.50"}),
        ({date(2026, 3, 1): {7}, "mean": float("nan")}, {"2026-03-01": [7], "mean": "nan"}),
        ([{"type": "file", "data": "two words"}], [{"type": "file", "data": "two words"}]),
    ],
)
def test_data_is_sent_as_json_from_every_kind_of_tool(once, value, sent):
    async def later():
        return value

    class Subclass(Unchecked):
        def _run(self):
            return value

    with_artifact = made(lambda: (value, 1), response_format="content_and_artifact")
    for each in (made(lambda: value), made(later), with_artifact, Subclass()):
        assert json.loads(once(each)[1]) == sent


PIXELS = "iVBORw0K" * 5000


@pytest.mark.parametrize(
    "block",
    [
        {"type": "image", "base64": PIXELS, "mime_type": "image/png"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PIXELS}},
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PIXELS}"}},
        {"type": "file", "file": {"file_data": f"data:application/pdf;base64,{PIXELS}"}},
        {"type": "audio", "data": b"\xff" * 30_000},
    ],
)
def test_binary_data_gives_way_to_the_text(once, block):
    sent = once(made(lambda: [block, {"type": "text", "text": "Sales rose."}]))[1]
    assert sent.endswith("\nSales rose.") and "bytes of binary data" in sent and len(sent) < 200


def test_a_result_that_cannot_be_json_is_still_a_success(once):
    circle = []
    circle.append({"next": circle})
    assert once(made(lambda: circle))[0].messages[2].status == "success"


def test_a_subclass_keeps_its_state_and_runs_once(once):
    class Counter(Unchecked):
        count: int = 0

        def _run(self):
            self.count += 1
            raise NotImplementedError

    counter = Counter()
    assert once(counter)[0].errors and counter.count == 1


def test_the_config_reaches_a_tool(once):
    def shop(prefix, config: RunnableConfig):
        return prefix + config["configurable"]["shop"]

    each = made(partial(shop, "at "), args_schema={"type": "object", "properties": {}})
    assert once(each, config={"configurable": {"shop": "Oslo"}})[1] == "at Oslo"


def test_an_injected_parameter_need_not_be_in_the_schema(once):
    def share(percent: int, user: Annotated[str, InjectedToolArg] = "guest"):
        return user

    assert once(made(share, args_schema=Line), injected={"user": "Ada"})[1] == "Ada"


class Basket(BaseModel):
    customer_id: str


@tool
def mine(customer_id: Annotated[str, InjectedToolArg]) -> str:
    """List my orders."""
    return customer_id


def order(basket: Basket):
    return basket.customer_id


@pytest.mark.parametrize(
    ("tools", "said"),
    [
        ([stock], "no tool has"),
        ([made(lambda customer: customer)], "would choose 'customer'"),
        ([mine, made(lambda customerId: customerId)], "would choose 'customerId'"),
        ([mine, made(order)], "would choose 'customer_id'"),
    ],
)
def test_an_injected_name_that_misses_its_argument_raises(runner, tools, said):
    script = Script("Done.")
    with pytest.raises(ValueError, match=said):
        runner(script.model(), tools, "go", injected={"customer_id": "C-1"})
    assert not script.requests
    assert runner(script.model(), [mine, stock], "go", injected={"customer_id": "C-1"}).answer


def test_a_long_result_is_cut_and_says_so(once):
    sent = once(made(lambda: "x" * 10**6))[1]
    assert len(sent) == 20_000 and "1,000,000 characters" in sent


def test_the_run_goes_on_after_a_call_that_hangs(once):
    release = threading.Event()

    async def ahang():
        await asyncio.sleep(600)

    for function in (lambda: release.wait(600), ahang):
        assert "outcome is unknown" in once(made(function), timeout=0.05)[1]
    release.set()


def test_an_async_tool_that_blocks_does_not_stall_the_next():
    release = threading.Event()

    async def block():
        release.wait(600)

    async def quick():
        return "quick"

    run_tools(scripted_model(call("f"), "Done."), [made(block)], "go", timeout=0.2)
    run = run_tools(scripted_model(call("f"), "Done."), [made(quick)], "go")
    release.set()
    assert run.messages[2].content == "quick"


def test_only_a_turn_of_direct_successes_ends_the_run(runner):
    def receipt(n: int):
        return f"receipt {n}"

    good = call("f", {"n": 1})
    model = scripted_model(
        call("f", {"n": "x"}), [good, call("stock", {"item": "tea"})], [good, good]
    )
    run = runner(model, [made(receipt, return_direct=True), stock], "go")
    assert (run.stop_reason, run.answer, len(run.messages)) == ("direct", "receipt 1\nreceipt 1", 9)


@pytest.mark.parametrize(
    ("replies", "reason", "requests"),
    [
        ([call("stock", {"item": "tea"})], "step_limit", 25),
        ([" "], "empty_reply", 3),
        ([call("stock", json.dumps('{"item": "tea"}'))], "empty_reply", 3),
        (["", "", "Here."], "answered", 3),
    ],
)
def test_every_run_ends_with_a_reason_and_words(runner, replies, reason, requests):
    script = Script(*replies, repeat=True)
    run = runner(script.model(), [stock], "go")
    assert (run.stop_reason, len(script.requests)) == (reason, requests) and run.answer.strip()


def test_a_model_that_fails_ends_the_run_without_raising(runner):
    run = runner(scripted_model(call("stock", {"item": "tea"})), [stock], "go")
    assert run.stop_reason == "model_error" and run.errors and run.messages[-1].content == "tea: 7"


@pytest.mark.parametrize("reason", ["length", None])
def test_a_call_from_a_stream_that_was_cut_off_does_not_run(runner, reason):
    paid = []

    def pay(amount: int):
        paid.append(amount)

    function = {"name": "f", "arguments": '{"amount": 12'}
    delta = {"role": "assistant", "tool_calls": [{"index": 0, "id": "a", "function": function}]}
    event = {"model": "m", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
    transport = httpx2.MockTransport(
        lambda _: httpx2.Response(200, text=f"data: {json.dumps(event)}\n\n")
    )
    model = ChatOpenAI(
        model="m",
        api_key="none",
        streaming=True,
        http_client=httpx2.Client(transport=transport),
        http_async_client=httpx2.AsyncClient(transport=transport),
    )
    run = runner(model, [made(pay)], "go", max_steps=1)
    assert not paid and "cut off" in run.messages[-1].content


def test_a_forced_choice_is_not_repeated_for_ever(runner):
    script = Script(call("stock", {"item": "tea"}), "Done.")
    runner(script.model().bind_tools([stock], tool_choice="required"), [stock], "go")
    assert "tool_choice" not in script.requests[1]


def test_a_damaged_history_is_repaired_and_the_callers_list_is_not(runner):
    asked = AIMessage("", tool_calls=[call("stock", id="a"), call("stock", id="b")])
    history = [ToolMessage("orphan", tool_call_id="z"), "go", asked, HumanMessage("hurry")]
    history += [ToolMessage([], tool_call_id="b"), AIMessage(""), ("user", "well?")]
    run = runner(scripted_model("Done."), [], history)
    assert [m.type for m in run.messages] == ["human", "ai", "tool", "tool", "human", "human", "ai"]
    assert run.messages[1] is asked and len(history) == 7


@pytest.mark.parametrize(
    ("tools", "options"),
    [([stock, stock], {}), ([tool("a b")(stock.func)], {}), ([stock], {"max_steps": 0})],
)
def test_the_callers_mistakes_raise_before_any_request(runner, tools, options):
    script = Script("Done.")
    with pytest.raises(ValueError):
        runner(script.model(), tools, "go", **options)
    assert not script.requests


TEXT = st.text(st.characters(), max_size=5) | st.just("\ud83d")
VALUES = st.none() | st.integers(-1, 6) | st.floats() | TEXT | st.lists(st.integers(), max_size=2)
ARGS = st.dictionaries(st.sampled_from(["n", "user", "m", "config"]), VALUES, max_size=2)
GOOD = st.fixed_dictionaries({"n": st.integers(0, 4)})
CALLS = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["f", "f", "f", "stock", "multi.parallel", ""]) | TEXT,
        "args": GOOD | ARGS | st.sampled_from(['{"n": 1', "", "null", "[1]", '"{}"', "7"]),
    },
    optional={
        "id": st.sampled_from([None, "", "same", "x" * 41, "a.b:1"]),
        "finish_reason": st.sampled_from(["length", "stop", "tool_calls"]),
    },
)


class Escaped(Script):
    """A server escapes half a surrogate pair, where httpx would refuse to encode it."""

    def model(self):
        model = super().model()
        for client in (model.http_client, model.http_async_client):
            client._transport = httpx2.MockTransport(self.respond)
        return model

    def respond(self, request):
        body = json.loads(request.content)
        assert not list(rejections(body))
        return httpx2.Response(
            200, text=json.dumps(self.complete(body)), headers={"content-type": "application/json"}
        )


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(CALLS | TEXT, max_size=3), min_size=1, max_size=4))
def test_any_model_behaviour_keeps_every_promise(runner, turns):
    ran = []

    def act(n: int, user: Annotated[str, InjectedToolArg]):
        ran.append((n, user))
        outcomes = [lambda: [], lambda: "x" * 999, lambda: {}[user], lambda: sys.exit(user)]
        return outcomes[n % len(outcomes)]()

    script = Escaped(*turns, "Done.")
    run = runner(script.model(), [made(act)], "go", injected={"user": SECRET}, max_chars=200)
    assert run.stop_reason in ("answered", "empty_reply") and run.answer.strip()
    assert SECRET not in json.dumps(script.requests)
    whole = [
        part["args"]
        for turn in turns
        for part in turn
        if isinstance(part, dict) and part["name"] == "f" and list(part["args"]) == ["n"]
        if next(
            (p["finish_reason"] for p in turn if isinstance(p, dict) and "finish_reason" in p), ""
        )
        != "length"
    ]
    assert len(ran) <= len(whole) and all(user == SECRET for _, user in ran)

    following = Escaped("Yes.")
    following.model().invoke([*run.messages, HumanMessage("And then?")])
    sent = following.requests[0]["messages"]
    calls = [each for message in sent for each in message.get("tool_calls", [])]
    assert len({each["id"] for each in calls}) == len(calls)
    for each in calls:
        assert re.fullmatch(r"[\w-]{1,40}", each["id"], re.ASCII)
        assert re.fullmatch(r"[\w-]{1,64}", each["function"]["name"], re.ASCII)
        assert isinstance(
            json.loads(each["function"]["arguments"], parse_constant=pytest.fail), dict
        )
    assert all(len(m["content"]) <= 200 for m in sent if m["role"] == "tool")
    assert all(m["content"] or m.get("tool_calls") for m in sent)
