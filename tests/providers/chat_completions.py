"""OpenAI's Chat Completions, which Azure and every OpenAI-compatible server speak too."""

from openai.types.chat import ChatCompletion, ChatCompletionChunk

from tests.providers.script import checked, server_sent
from toolcourse.models.rules import rejections

PREFIX, BASE, MODEL = "", "/v1", "stand-in"
ROUTES = ["/v1/chat/completions", "/openai/deployments/<model>/chat/completions"]


def langchain_model(**settings):
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(use_responses_api=False, max_retries=0, **settings)


def tools(body):
    return [entry["function"] for entry in body.get("tools") or []]


def faults(body):
    return (message for _, message in rejections(body))


def error(failure):
    kind = "server_error" if failure.status >= 500 else "invalid_request_error"
    said = {"message": failure.message, "type": kind, "param": None, "code": None}
    return {"error": said | failure.details}


def reply(turn, model):
    message = {"role": "assistant", "content": turn.text or (None if turn.calls else "")}
    if turn.calls:
        message["tool_calls"] = [
            {
                "id": call.id or "",
                "type": "function",
                "function": {"name": call.name, "arguments": call.as_text},
            }
            for call in turn.calls
        ]
    reason = turn.stop(answer="stop", calls="tool_calls", length="length", refusal="content_filter")
    completion = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
    }
    return checked(ChatCompletion, completion)


def stream(completion):
    choice = completion["choices"][0]
    message = dict(choice["message"])
    calls = message.pop("tool_calls", [])
    deltas = [message]
    for index, call in enumerate(calls):
        text = call["function"]["arguments"]
        opening = call | {"index": index, "function": call["function"] | {"arguments": text[:4]}}
        deltas.append({"tool_calls": [opening]})
        deltas.append({"tool_calls": [{"index": index, "function": {"arguments": text[4:]}}]})
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]})
    shared = completion | {"object": "chat.completion.chunk", "usage": None}
    kind, text = server_sent(
        checked(ChatCompletionChunk, shared | {"choices": [each]}) for each in choices
    )
    return kind, f"{text}data: [DONE]\n\n"
