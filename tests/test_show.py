"""`show`, as text and as HTML."""

from types import SimpleNamespace
from typing import Literal

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, Interrupt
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


@pytest.mark.parametrize(
    ("metadata", "mark"),
    [
        ({"finish_reason": "length"}, "(cut off at the token limit)"),
        ({"stop_reason": "max_tokens"}, "(cut off at the token limit)"),
        ({"finish_reason": "MAX_TOKENS"}, "(cut off at the token limit)"),
        ({"done_reason": "length"}, "(cut off at the token limit)"),
        ({"incomplete_details": {"reason": "max_output_tokens"}}, "(cut off at the token limit)"),
        ({"stop_reason": "model_context_window_exceeded"}, "(cut off: model_context"),
        ({"stop_reason": "refusal"}, "(refused by"),
        ({"finish_reason": "content_filter"}, "(refused by"),
        ({"prompt_feedback": {"block_reason": "SAFETY"}}, "(refused by"),
        ({"stop_reason": "end_turn"}, "Well"),
    ],
)
def test_an_unfinished_reply_is_marked_for_any_provider(capsys, metadata, mark):
    show(AIMessage("Well", response_metadata=metadata))
    assert capsys.readouterr().out.splitlines()[-1].strip().startswith(mark)


def test_the_words_of_a_refusal_are_drawn(capsys):
    show(AIMessage("", additional_kwargs={"refusal": "I will not."}))
    assert "I will not.\n  (refused by" in capsys.readouterr().out


THREAD = {"configurable": {"thread_id": "1"}}
EDIT = {"type": "edit", "edited_action": {"name": "pay", "args": {"euros": 7}}}


@tool
def pay(euros: int) -> str:
    """Pay."""
    return f"Paid {euros}."


def paying(mode, *amounts, when=lambda request: request.tool_call["args"]["euros"] > 0):
    rule = {"allowed_decisions": ["approve", "edit", "reject", "respond"], "when": when}
    return create_agent(
        scripted_model([{"name": "pay", "args": {"euros": n}} for n in amounts], "Done."),
        [pay],
        middleware=[HumanInTheLoopMiddleware({"pay": rule}, interrupt_mode=mode)],
        checkpointer=InMemorySaver(),
    )


def decide(agent, mode, *decisions):
    ids = [pause.id for pause in agent.get_state(THREAD).interrupts]
    answer = (
        {"decisions": list(decisions)}
        if mode == "batched"
        else dict(zip(ids, decisions, strict=True))
    )
    return agent.invoke(Command(resume=answer), THREAD)


@pytest.mark.parametrize("mode", ["batched", "per_call"])
class TestApproval:
    @pytest.mark.parametrize("version", ["v1", "v2"])
    def test_a_pause_names_the_call_that_waits(self, capsys, mode, version):
        agent = paying(mode, 0, 5)
        result = agent.invoke({"messages": ["Pay."]}, THREAD, version=version)
        for given in ([result], [agent.get_state(THREAD)], [agent, THREAD]):
            show(*given)
            text = capsys.readouterr().out
            assert text.endswith("Paused for approval\n  waiting  pay(euros=5)\n")
            assert "has no result" not in text

    def test_each_decision_is_drawn_as_what_it_is(self, capsys, mode):
        agent = paying(mode, 0, 1, 2, 3, 4)
        agent.invoke({"messages": ["Pay."]}, THREAD)
        no, reply = {"type": "reject", "message": "Too much."}, {"type": "respond", "message": "Hi"}
        result = decide(agent, mode, {"type": "approve"}, EDIT, no, reply)
        for given, approvals in (([result], 0), ([agent, THREAD], 1)):
            show(*given)
            text = capsys.readouterr().out
            assert text.count("Approved") == text.count("by a person · pay(euros=1)") == approvals
            assert "Edited by a person\n  from  pay(euros=2)\n  to    pay(euros=7)" in text
            assert "Tool result · pay(euros=7)" in text
            assert (
                "Rejected by a person\n  not run      pay(euros=3)" in text and "Too much" in text
            )
            assert "Answered by a person\n  not run      pay(euros=4)" in text
            assert "Tool error" not in text and "Paused" not in text

    def test_a_call_that_ran_with_no_approval_is_not_drawn_as_approved(self, capsys, mode):
        answers = iter([True, False])  # asked again on resume, so the rejection is never read
        agent = paying(mode, 5, when=lambda request: next(answers))
        agent.invoke({"messages": ["Pay."]}, THREAD)
        decide(agent, mode, {"type": "reject"})
        show(agent, THREAD)
        text = capsys.readouterr().out
        assert "Paid 5." in text and "by a person" not in text


def test_any_other_pause_is_drawn_with_its_value(capsys):
    show({"messages": [HumanMessage("Go.")], "__interrupt__": [Interrupt("Which size?")]})
    assert 'Paused\n  asks  "Which size?"' in capsys.readouterr().out


def test_an_agent_needs_its_thread():
    with pytest.raises(CourseError, match="the thread's config"):
        show(paying("batched", 1))
