"""Ollama's own /api/chat. Like Ollama, it accepts any order of calls and results."""

import json

from ollama import ChatResponse
from ollama._types import ChatRequest

from tests.providers.chat_completions import tools
from tests.providers.script import checked

__all__ = ["tools"]

PREFIX, BASE, MODEL = "ollama:", "", "stand-in:3b"
ROUTES = ["/api/chat"]


def langchain_model(api_key, **settings):
    from langchain_ollama import ChatOllama

    return ChatOllama(client_kwargs={"headers": {"authorization": f"Bearer {api_key}"}}, **settings)


def faults(body):
    checked(ChatRequest, body)
    return []


def error(failure):
    return {"error": failure.message}


def reply(turn, model):
    message = {"role": "assistant", "content": turn.text}
    if turn.calls:
        message["tool_calls"] = [
            {"function": {"name": call.name, "arguments": call.as_object}} for call in turn.calls
        ]
    response = {
        "model": model,
        "created_at": "2026-01-01T00:00:00Z",
        "message": message,
        "done": True,
        "done_reason": turn.stop(answer="stop", calls="stop", length="length", refusal="stop"),
        "prompt_eval_count": 10,
        "eval_count": 5,
    }
    return checked(ChatResponse, response)


def stream(response):
    words = {name: response[name] for name in ("model", "created_at", "message")} | {"done": False}
    ending = response | {"message": {"role": "assistant", "content": ""}}
    lines = (json.dumps(checked(ChatResponse, line)) + "\n" for line in (words, ending))
    return "application/x-ndjson", "".join(lines)
