"""`show`, as text and as HTML."""

from types import SimpleNamespace
from typing import Literal

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from pydantic import BaseModel, Field

from toolcourse import chat_model, scripted_model, show
from toolcourse.errors import CourseError
from toolcourse.notebook import cards


class Line(BaseModel):
    quantity: int = Field(ge=1, description="How many.")


@tool
def order(lines: list[Line], speed: Literal["slow", "fast"] = "slow") -> str:
    """Place an order.

    Ask first.
    """


def test_a_tool_is_drawn_with_its_nested_arguments_and_limits(capsys):
    show(order)
    assert capsys.readouterr().out.splitlines() == [
        "Tool order · as it is sent to the model",
        "  Place an order.",
        "",
        "  Ask first.",
        "  lines             array of object, required",
        "  lines[].quantity  integer, required, minimum 1",
        "                    How many.",
        '  speed             "slow" | "fast", optional, default "slow"',
    ]


def test_results_are_paired_with_their_calls_by_id(capsys):
    calls = [{"name": "f", "args": {"n": n}} for n in (1, 2, 3)]
    show(
        [
            scripted_model(calls).invoke("go"),
            ToolMessage("Error: no", tool_call_id="call_2", status="error"),
            ToolMessage("yes", tool_call_id="call_1", artifact=[1, 2]),
            ToolMessage("stray", tool_call_id="other"),
        ]
    )
    text = capsys.readouterr().out
    for part in ["Tool error · f(n=2)", "Tool result · f(n=1)", "f(n=3)  ← has no result"]:
        assert part in text
    assert "a list of 2 items, not sent" in text and "answers no call" in text


def test_each_reply_says_where_it_came_from(capsys):
    recorded = chat_model().invoke("How many of the Stoneware Mug do we have in stock?")
    show([recorded, scripted_model("Hi").invoke("x"), AIMessage("Hi")])
    titles = [line for line in capsys.readouterr().out.splitlines() if line.startswith("Model")]
    assert [title.split()[2] for title in titles] == ["recorded", "scripted,", "written"]


def test_text_stays_text_in_html(monkeypatch):
    shown = []
    monkeypatch.setattr(cards, "get_ipython", lambda: SimpleNamespace(kernel=True))
    monkeypatch.setattr(cards, "publish_display_data", shown.append)
    markup = "`<img src=x onerror=1>`"
    call = {"name": markup, "args": {markup: markup}, "id": "1"}
    show(
        [
            HumanMessage(markup),
            AIMessage("", tool_calls=[call]),
            ToolMessage(markup, tool_call_id="1"),
        ]
    )
    assert "<img" not in shown[0]["text/html"] and "&lt;img" in shown[0]["text/html"]


@pytest.mark.parametrize("thing", [5, "a result", {"a": 1}, [5], lambda: 1])
def test_what_cannot_be_drawn_is_explained(thing):
    with pytest.raises(CourseError, match="Use print|plain function"):
        show(thing)
