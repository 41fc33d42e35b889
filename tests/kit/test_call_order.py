"""Calls run in order, and a call that timed out never acts twice."""

import asyncio
import threading
import time
from uuid import uuid4

import pytest
from langchain_core.messages import messages_from_dict, messages_to_dict
from pydantic import BaseModel, Field

from tests.kit.calls import call, made
from toolcourse.models import scripted_model

TIMEOUT = 0.3


def results(run):
    return [message.content for message in run.messages if message.type == "tool"]


@pytest.mark.parametrize(
    ("options", "metadata"),
    [
        ({}, None),
        ({"parallel": True}, {"parallel": False}),
        ({"parallel": True, "config": {"max_concurrency": 1}}, None),
    ],
)
def test_a_call_starts_after_the_one_before_it_ends(runner, options, metadata):
    events = []

    def cancel():
        time.sleep(0.05)
        events.append("cancelled")

    async def send_receipt():
        events.append("sent")

    tools = [made(cancel, "cancel", metadata=metadata), made(send_receipt, "send")]
    runner(scripted_model([call("cancel"), call("send")], "Done."), tools, "go", **options)
    assert events == ["cancelled", "sent"]


def test_a_tool_can_say_that_its_calls_may_overlap(runner):
    barrier = threading.Barrier(2)
    meet = made(lambda: barrier.wait(20), metadata={"parallel": True})
    run = runner(scripted_model([call("f"), call("f")], "Done."), [meet], "go")
    assert sorted(results(run)) == ["0", "1"]


class Refund(BaseModel):
    order: int
    percent: int = 100
    key: str = Field(default_factory=lambda: uuid4().hex)


@pytest.fixture
def shop():
    """Order 1's refund hangs until `release` is called."""
    released, started = threading.Event(), []

    def refund(order, percent, key):
        started.append(order)
        if order == 1:
            released.wait(600)
        return f"refunded {order}"

    yield [made(refund, args_schema=Refund), made(released.set, "release")], started
    released.set()


FIRST = call("f", {"order": 1})


@pytest.mark.parametrize("again", [{"order": 1}, {"percent": 100, "order": "1"}])
def test_a_repeat_waits_for_the_first_call_and_gets_its_result(runner, shop, again):
    tools, started = shop
    replies = [FIRST, call("f", again), call("f", {"order": 2}), call("release"), call("f", again)]
    run = runner(scripted_model(*replies, "Done."), tools, "go", timeout=TIMEOUT)
    assert started == [1, 2]
    assert "timed out" in results(run)[1] and results(run)[-1] == "refunded 1"


def test_so_does_a_repeat_in_the_next_run_of_the_same_conversation_only(runner, shop):
    tools, started = shop
    run = runner(scripted_model(FIRST, "It is slow."), tools, "go", timeout=TIMEOUT)
    history = [*messages_from_dict(messages_to_dict(run.messages)), "Try again."]
    tools[1].invoke({})
    assert results(runner(scripted_model(FIRST, "Done."), tools, "go")) == ["refunded 1"]
    assert started == [1, 1]  # another conversation's call is its own
    assert results(runner(scripted_model(FIRST, "Done."), tools, history))[-1] == "refunded 1"
    assert started == [1, 1]


def test_no_call_overtakes_one_that_timed_out(runner, shop):
    tools, started = shop
    model = scripted_model([FIRST, call("f", {"order": 2})], "Done.")
    assert "not run" in results(runner(model, tools, "go", timeout=TIMEOUT))[1]
    assert started == [1]


def test_an_async_call_that_was_cancelled_is_not_repeated(runner):
    started = []

    async def refund():
        started.append("sent to the bank")
        await asyncio.sleep(600)

    model = scripted_model(call("f"), call("f"), call("f"), "Done.")
    assert "not run" in results(runner(model, [made(refund)], "go", timeout=TIMEOUT))[2]
    assert len(started) == 1
