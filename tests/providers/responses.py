"""OpenAI's Responses API."""

from itertools import count
from uuid import uuid4

from openai.types.responses import Response, ResponseStreamEvent

from tests.providers.chat_completions import error
from tests.providers.script import checked, server_sent

__all__ = ["error"]

# LangChain chooses this API by the model's name.
PREFIX, BASE, MODEL = "openai:", "/v1", "codex-stand-in"
ROUTES = ["/v1/responses", "/openai/responses"]


def langchain_model(**settings):
    from langchain_openai import ChatOpenAI

    return ChatOpenAI(use_responses_api=True, max_retries=0, **settings)


def tools(body):
    return body.get("tools") or []


def faults(body):
    def ids(kind):
        return [item["call_id"] for item in body["input"] if item.get("type") == kind]

    if sorted(ids("function_call")) != sorted(ids("function_call_output")):
        yield "Each function call needs exactly one output, and each output a call."


def reply(turn, model):
    cut = turn.stop(answer=None, calls=None, length="max_output_tokens", refusal="content_filter")
    status = "incomplete" if cut else "completed"
    output = [
        {"type": "function_call", "id": f"fc_{uuid4().hex}", "status": status, "name": call.name}
        | {"call_id": call.id or f"call_{uuid4().hex}", "arguments": call.as_text}
        for call in turn.calls
    ]
    if turn.text or not turn.calls:
        content = [{"type": "output_text", "text": turn.text, "annotations": []}]
        message = {"type": "message", "id": f"msg_{uuid4().hex}", "role": "assistant"}
        output.insert(0, message | {"status": status, "content": content})
    response = {
        "id": f"resp_{uuid4().hex}",
        "object": "response",
        "created_at": 0,
        "model": model,
        "status": status,
        "incomplete_details": {"reason": cut} if cut else None,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
    }
    return checked(Response, response)


def stream(response):
    def events():
        yield "created", {"response": response | {"status": "in_progress", "output": []}}
        for index, item in enumerate(response["output"]):
            place = {"output_index": index, "item_id": item["id"]}
            if item["type"] == "message":
                yield "output_item.added", {"output_index": index, "item": item | {"content": []}}
                place |= {"content_index": 0, "logprobs": []}
                yield "output_text.delta", place | {"delta": item["content"][0]["text"]}
            else:
                yield "output_item.added", {"output_index": index, "item": item | {"arguments": ""}}
                yield "function_call_arguments.delta", place | {"delta": item["arguments"]}
            yield "output_item.done", {"output_index": index, "item": item}
        yield response["status"], {"response": response}

    numbered = (
        {"type": f"response.{kind}", "sequence_number": number} | fields
        for number, (kind, fields) in zip(count(), events())
    )
    return server_sent((checked(ResponseStreamEvent, event) for event in numbered), named=True)
