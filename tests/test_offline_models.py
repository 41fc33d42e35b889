"""Recorded and scripted models, and the rules that they share with OpenAI."""

import asyncio
import copy
import functools
import operator

import openai
import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

from toolcourse import chat_model, scripted_model
from toolcourse.content import RECORDINGS
from toolcourse.models import ScriptEnded
from toolcourse.models.recorded import exchanges, read_recording
from toolcourse.models.requests import request_key

QUESTION = "How many of the Stoneware Mug do we have in stock?"
CALL = {"name": "stock_level", "args": {"product": "Stoneware Mug"}}


@tool
def stock_level(product: str) -> str:
    """Look up how many of a product the shop has in stock."""


@tool
def plot(point: tuple[int, int]) -> str:
    """Plot."""


@tool
def untyped(label) -> str:
    """Label."""


async def astream(model):
    return functools.reduce(operator.add, [chunk async for chunk in model.astream(QUESTION)])


WAYS = {
    "invoke": lambda model: model.invoke(QUESTION),
    "ainvoke": lambda model: asyncio.run(model.ainvoke(QUESTION)),
    "stream": lambda model: functools.reduce(operator.add, model.stream(QUESTION)),
    "astream": lambda model: asyncio.run(astream(model)),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("make", [chat_model, lambda: scripted_model(CALL)])
def test_every_way_of_calling_gives_the_reply(make, way, monkeypatch, caplog):
    for name in ("OPENAI_PROXY", "HTTP_PROXY", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, "http://127.0.0.1:9")
    model = make()
    assert type(model) is ChatOpenAI
    (call,) = WAYS[way](model.bind_tools([stock_level])).tool_calls
    assert (call["name"], call["args"]) == (CALL["name"], CALL["args"])
    assert not caplog.records


def test_the_key_ignores_only_what_has_no_meaning():
    def request(
        call_id="a", arguments='{"x": 1, "y": 2}', about="One.\n\nTwo.", result="7", **more
    ):
        call = {"id": call_id, "function": {"name": "f", "arguments": arguments}}
        messages = [
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call_id, "content": result},
        ]
        return request_key({"messages": messages, "tools": [{"description": about}], **more})

    assert request() == request("b", '{"y":2,"x":1}', "One.\n\n    Two.\n    ", stream=True)
    changes = [{"arguments": "{}"}, {"about": "One."}, {"result": "8"}, {"tool_choice": "none"}]
    assert all(request(**change) != request() for change in changes)


def test_recordings_name_their_source_and_agree_with_each_other():
    for path in RECORDINGS.glob("*.json"):
        for exchange in read_recording(path):
            assert exchange["model"] == exchange["response"]["model"] != "scripted"
            assert exchange["settings"] and exchange["date"]
            assert exchanges()[request_key(exchange["request"])]["response"] == exchange["response"]


def test_replay_does_not_alter_the_recording():
    before = copy.deepcopy(exchanges())
    chat_model().bind_tools([stock_level]).invoke(QUESTION).tool_calls[0]["args"].clear()
    assert exchanges() == before


def test_a_script_is_given_in_order_and_then_ends():
    model = scripted_model(["Wait.", CALL, {"name": "f", "args": '{"a'}], "Done.")
    first = model.invoke("x")
    assert (first.text, len(first.tool_calls), len(first.invalid_tool_calls)) == ("Wait.", 1, 1)
    assert model.invoke("x").text == "Done."
    with pytest.raises(ScriptEnded):
        model.invoke("x")


@pytest.mark.parametrize("replies", [(), (5,), ({"args": {}},), ({"name": "f", "arguments": {}},)])
def test_a_malformed_script_is_refused(replies):
    with pytest.raises(ValueError, match="scripted"):
        scripted_model(*replies)


def asks(*ids):
    return AIMessage("", tool_calls=[{**CALL, "id": call_id} for call_id in ids])


def answers(call_id, content="7"):
    return ToolMessage(content, tool_call_id=call_id)


@pytest.mark.parametrize(
    ("history", "reason"),
    [
        ([asks("a", "b"), answers("a")], "have none: b"),
        ([asks("a"), HumanMessage("hurry"), answers("a")], "have none: a"),
        ([answers("a")], "open call"),
        ([asks("a"), answers("a"), answers("a")], "open call"),
        ([asks("x" * 41), answers("x" * 41)], "at most 40"),
        ([asks("a"), answers("a", [])], "non-empty list"),
    ],
)
def test_a_history_that_openai_rejects_is_rejected(history, reason):
    with pytest.raises(openai.BadRequestError, match=reason):
        scripted_model("Hi").invoke([HumanMessage("x"), *history])


@pytest.mark.parametrize(
    ("tools", "options", "reason"),
    [
        ([], {}, "holds 0"),
        ([stock_level] * 129, {}, "holds 129"),
        ([stock_level.model_copy(update={"name": "stock level"})], {}, "Invalid tool name"),
        ([plot], {}, "missing 'items'"),
        ([untyped], {"strict": True}, "must have a 'type'"),
        ([stock_level], {"tool_choice": "stock"}, "tool_choice"),
    ],
)
def test_tools_that_openai_rejects_are_rejected(tools, options, reason):
    with pytest.raises(openai.BadRequestError, match=reason):
        scripted_model("Hi").bind_tools(tools, **options).invoke("x")


def test_a_sound_strict_request_is_accepted():
    model = scripted_model("Hi").bind_tools([stock_level], strict=True, tool_choice="stock_level")
    history = [HumanMessage("x"), asks("a", "b"), answers("b"), answers("a")]
    assert model.invoke(history).text == "Hi"
