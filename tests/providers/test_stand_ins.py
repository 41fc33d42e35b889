"""Each provider's own SDK, under LangChain's own class, understands its stand-in."""

import operator
from functools import reduce

import pytest
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool

from tests.providers import WIRES, Failure, Stop, stand_in

pytestmark = pytest.mark.usefixtures("blank_settings")

CALL = {"name": "stock", "args": {"item": "tea"}}


@tool
def stock(item: str) -> str:
    """Count an item."""
    return "7"


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("wire", WIRES)
def test_a_whole_round(wire, streamed):
    with stand_in(wire, ["One moment.", CALL, CALL], "Seven.") as server:
        model = server.model().bind_tools([stock])
        ask = (lambda chat: reduce(operator.add, model.stream(chat))) if streamed else model.invoke
        chat = [HumanMessage("How much tea?")]
        chat.append(reply := ask(chat))
        assert reply.text == "One moment."
        assert [call["args"] for call in reply.tool_calls] == [CALL["args"]] * 2
        assert ask(chat + [stock.invoke(call) for call in reply.tool_calls]).text == "Seven."
    assert list(server.requests[0].tools[0]["parameters"]["properties"]) == ["item"]


@pytest.mark.parametrize(
    ("wire", "field", "value"),
    [
        ("chat_completions", "finish_reason", "length"),
        ("responses", "incomplete_details", {"reason": "max_output_tokens"}),
        ("anthropic", "stop_reason", "max_tokens"),
        ("gemini", "finish_reason", "MAX_TOKENS"),
        ("ollama", "done_reason", "length"),
    ],
)
def test_a_stop_reason_and_an_error(wire, field, value):
    with stand_in(wire, Stop("We ha", "length"), Failure(429, "Slow down")) as server:
        model = server.model()
        assert model.invoke("Hi").response_metadata[field] == value
        with pytest.raises(Exception, match="Slow down"):
            model.invoke("Hi")


@pytest.mark.parametrize("wire", [wire for wire in WIRES if wire != "ollama"])
def test_a_call_with_no_result_is_refused(wire):
    with stand_in(wire, CALL, "Seven.") as server:
        model = server.model().bind_tools([stock])
        with pytest.raises(Exception, match="400"):
            model.invoke(["Hi", model.invoke("Hi"), "Well?"])
        assert server.replies == ["Seven."]
