"""A live model of each provider, and `doctor`, against loopback stand-ins."""

import asyncio
import operator
import os
import subprocess
import sys
from functools import reduce

import pytest
from flask import Flask, jsonify, request
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool

from tests.browser import free_port
from tests.providers import KEY, WIRES, Failure, Stop, chat_completions, stand_in
from tests.providers.script import Turn
from toolcourse import chat_model, show
from toolcourse.models import LiveModelError
from toolcourse.practice.app import serve

pytestmark = pytest.mark.usefixtures("blank_settings")

CALL = {"name": "stock_level", "args": {"product": "Stoneware Mug"}}


@tool
def stock_level(product: str) -> str:
    """Count a product."""
    return "37"


async def joined(chunks):
    return reduce(operator.add, [chunk async for chunk in chunks])


WAYS = {
    "invoke": lambda model, chat: model.invoke(chat),
    "stream": lambda model, chat: reduce(operator.add, model.stream(chat)),
    "ainvoke": lambda model, chat: asyncio.run(model.ainvoke(chat)),
    "astream": lambda model, chat: asyncio.run(joined(model.astream(chat))),
}


def whole_round(model, ask=WAYS["invoke"]):
    reply = ask(model, "How many?")
    return ask(model, ["How many?", reply, *map(stock_level.invoke, reply.tool_calls)])


@pytest.mark.parametrize("wire", WIRES)
def test_a_round_in_every_way_is_labelled_live(wire, capsys, monkeypatch):
    elsewhere = f"http://127.0.0.1:{free_port()}"
    for name in [
        "HTTP_PROXY",
        "OPENAI_API_BASE",
        "ANTHROPIC_BASE_URL",
        "OLLAMA_HOST",
        "LANGSMITH_GATEWAY",
    ]:
        monkeypatch.setenv(name, elsewhere)
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    with stand_in(wire, *[CALL, "We have 37."] * len(WAYS)) as server:
        server.save_env()
        assert isinstance(chat_model(), type(server.model()))
        assert chat_model().model_name == server.wire.MODEL
        model = chat_model().bind_tools([stock_level], parallel_tool_calls=False, strict=True)
        for ask in WAYS.values():
            show(whole_round(model, ask))
            drawn = capsys.readouterr().out
            assert f"live from {server.wire.MODEL}" in drawn and "We have 37." in drawn


@pytest.mark.parametrize("wire", WIRES)
def test_no_other_key_goes_to_the_learners_address(wire, monkeypatch):
    for owner in ("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI", "OLLAMA"):
        monkeypatch.setenv(f"{owner}_API_KEY", "not-for-this-address")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "not-for-this-address")
    with stand_in(wire, "Hello.", key=None) as server:
        server.save_env()
        chat_model(temperature=0.25).invoke("Hi")
    assert "not-for-this-address" not in str(server.requests)
    assert "'temperature': 0.25" in str(server.requests[0].body)


@pytest.mark.parametrize(
    ("wire", "name", "path"),
    [
        ("chat_completions", "mine", "/openai/deployments/mine/chat/completions"),
        ("responses", "gpt-6-luna", "/openai/responses"),
    ],
)
def test_azure(wire, name, path, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", "not-the-key")
    monkeypatch.setenv("OPENAI_API_BASE", f"http://127.0.0.1:{free_port()}")
    with stand_in(wire, CALL, "37.") as server:
        server.save_env(model=f"azure_openai:{name}", base_url=f"{server.url}/openai/v1/")
        assert whole_round(chat_model().bind_tools([stock_level])).text == "37."
    assert server.requests[0].path == path and server.requests[0].headers["api-key"] == KEY


def completion(reply, message=(), call=()):
    """A Chat Completions reply with a provider's own additions."""

    def answer(asked):
        whole = chat_completions.reply(Turn(reply), asked.model)
        sent = whole["choices"][0]["message"]
        sent.update(message)
        for first in sent.get("tool_calls", [])[:1]:
            first.update(call)
        if not asked.body.get("stream"):
            return jsonify(whole)
        kind, text = chat_completions.stream(whole)
        return Flask.response_class(text, content_type=kind)

    return answer


@pytest.mark.parametrize("way", ["invoke", "stream"])
def test_a_thinking_models_thoughts_go_back_with_its_call(way):
    thoughts = {
        "reasoning_content": "I need the stock.",
        "reasoning_details": [{"type": "reasoning.encrypted", "data": "abc", "index": 0}],
    }
    signature = {"extra_content": {"google": {"thought_signature": "abc"}}}
    with stand_in(
        "chat_completions", completion([CALL, CALL], thoughts, signature), "37"
    ) as server:
        server.save_env()
        whole_round(chat_model().bind_tools([stock_level]), WAYS[way])
    sent = server.requests[1].body["messages"][1]
    assert thoughts.items() <= sent.items()
    assert [call.get("extra_content") for call in sent["tool_calls"]] == [*signature.values(), None]


NO_TOOLS = Failure(
    400,
    "Function tools with reasoning_effort are not supported for gpt-5.6 in "
    "/v1/chat/completions. To use function tools, set reasoning_effort to 'none'.",
)


def test_a_model_that_cannot_reason_with_tools_is_asked_not_to():
    with stand_in("chat_completions", NO_TOOLS, CALL, "37.") as server:
        server.save_env(model="class-model")
        assert whole_round(chat_model().bind_tools([stock_level])).text == "37."
    assert [r.body.get("reasoning_effort") for r in server.requests] == [None, "none", "none"]


def test_a_model_that_must_reason_is_asked_through_the_responses_api():
    def refuse():
        must = Failure(400, "Unsupported value: 'reasoning_effort' does not support 'none'.")
        return chat_completions.error(must if "reasoning_effort" in request.json else NO_TOOLS), 400

    with stand_in("responses", CALL, "37.") as server:
        server.app.post("/v1/chat/completions")(refuse)
        server.save_env(model="class-model")
        assert whole_round(chat_model().bind_tools([stock_level])).text == "37."


@pytest.mark.parametrize(
    ("wire", "name", "refusals"),
    [
        ("chat_completions", "o4-mini", [Failure(400, "Unsupported value: 'temperature'.")]),
        ("anthropic", "anthropic:claude-sonnet-5-5", []),  # LangChain refuses it itself
    ],
)
def test_a_model_with_no_temperature_is_asked_without_one(wire, name, refusals, capsys):
    with stand_in(wire, *refusals, "Hello.") as server:
        server.save_env(model=name)
        assert chat_model(temperature=0).invoke("Hi").text == "Hello."
    assert "temperature" not in server.requests[-1].body
    assert "does not accept a temperature" in capsys.readouterr().err


def test_a_call_that_groq_could_not_read_is_asked_for_again():
    refusal = Failure(400, "Failed to call a function.", details={"code": "tool_use_failed"})
    with stand_in("chat_completions", refusal, CALL, refusal, repeat=True) as server:
        server.save_env()
        assert chat_model().invoke("Hi").tool_calls
        with pytest.raises(LiveModelError, match="(?s)kept writing.*TOOLCOURSE_MODEL"):
            chat_model().invoke("Hi")


def test_mistral_gets_call_ids_of_nine_characters():
    ids = ["call_1", "Ab3dEf6hI"]
    chat = [HumanMessage("Hi"), AIMessage("", tool_calls=[CALL | {"id": id_} for id_ in ids])]
    with stand_in("chat_completions", "37.") as server:
        server.save_env(model="ministral-8b-latest")
        chat_model().invoke(chat + [ToolMessage("37", tool_call_id=id_) for id_ in ids])
    first, second = (m["tool_call_id"] for m in server.requests[0].body["messages"][2:])
    assert len(first) == 9 and first.isalnum() and second == ids[1]


def test_calls_on_which_langchain_would_raise_are_made_readable():
    odd = completion(
        [CALL | {"id": None}, CALL | {"args": '"text"'}],
        call={"function": {"name": "stock_level", "arguments": CALL["args"]}},
    )
    with stand_in("chat_completions", odd) as server:
        server.save_env()
        reply = chat_model().invoke("Hi")
    assert reply.tool_calls[0]["id"] and reply.tool_calls[0]["args"] == CALL["args"]
    assert len(reply.invalid_tool_calls) == 1


@pytest.mark.parametrize(("prefix", "path"), [("ollama:", ""), ("", "/v1")])
def test_ollama_is_told_not_to_drop_the_start_of_a_chat(prefix, path):
    with stand_in("ollama", Failure(400, "the input length exceeds the context length")) as server:
        server.app.get("/")(lambda: "Ollama is running")
        server.save_env(model=f"{prefix}small", base_url=server.url + path)
        with pytest.raises(LiveModelError, match="(?s)too long.*OLLAMA_CONTEXT_LENGTH=16384"):
            chat_model().invoke("Hi")
    (body,) = (asked.body for asked in server.requests)
    assert (body["truncate"], body["shift"], body["options"]["num_ctx"]) == (False, False, 8192)


@pytest.mark.parametrize("wire", WIRES)
def test_the_doctor_completes_a_round(wire, toolcourse):
    with stand_in(wire, CALL, "We have 37.") as server:
        server.save_env()
        code, said = toolcourse("doctor")
    assert code == 0 and "calls tools" in said and KEY not in said
    assert "We have 37 of Stoneware Mug" in str(server.requests[1].body)


@pytest.mark.parametrize(
    ("wire", "replies", "problem"),
    [
        ("chat_completions", [CALL, Failure(400, "Missing signature")], "Missing signature"),
        ("chat_completions", [CALL], "no answer after its result"),
        ("chat_completions", [CALL | {"args": "{"}], "does not fit the tool"),
        ("anthropic", [Stop("", "refusal")], "stop: refusal"),
        ("gemini", [CALL, Stop("", "refusal")], "stop: SAFETY"),
    ],
)
def test_the_doctor_fails_a_broken_round_and_names_a_setting(wire, replies, problem, toolcourse):
    with stand_in(wire, *replies, repeat=True) as server:
        server.save_env()
        code, said = toolcourse("doctor")
    assert code == 1 and problem in said and "TOOLCOURSE_MODEL" in said


LESSON = """
from langchain_core.tools import tool
from langchain_core.tracers.langchain import wait_for_all_tracers
{first_line}
tool(lambda: "37", description="Count.").invoke({{}})
wait_for_all_tracers()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first_line", "is_traced"),
    [
        ("from toolcourse import check", False),
        ("from toolcourse.models import recorded_model", False),
        ("from toolcourse import check; import langsmith; langsmith.configure(enabled=True)", True),
    ],
)
def test_a_lesson_sends_no_traces_unless_it_asks_to(first_line, is_traced):
    paths, langsmith = [], Flask(__name__)
    langsmith.before_request(lambda: paths.append(request.path) or {})
    server = serve(langsmith)
    left_over = {
        "LANGSMITH_TRACING": "true",
        "LANGCHAIN_TRACING_V2": "true",
        "LANGCHAIN_TRACING": "true",
        "LANGSMITH_API_KEY": "test",
        "LANGSMITH_ENDPOINT": f"http://127.0.0.1:{server.port}",
    }
    source = LESSON.format(first_line=first_line)
    subprocess.run([sys.executable, "-c", source], env=os.environ | left_over, check=True)
    server.shutdown()
    assert bool(paths) is is_traced
