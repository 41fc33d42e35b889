"""Gemini's generateContent. Like Gemini 3, it wants each thought signature sent back."""

from google.genai.types import Content, GenerateContentResponse, Tool

from tests.providers.script import checked, server_sent

PREFIX, BASE, MODEL = "google_genai:", "", "gemini-3-stand-in"
ROUTES = [
    "/v1beta/models/<model>:generateContent",
    "/v1beta/models/<model>:streamGenerateContent",
]
SIGNATURE = "c2lnbmF0dXJl"
STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}


def langchain_model(**settings):
    from langchain_google_genai import ChatGoogleGenerativeAI

    return ChatGoogleGenerativeAI(max_retries=1, vertexai=False, **settings)


def tools(body):
    return [
        {
            "name": function.name,
            "parameters": function.parameters_json_schema
            or (function.parameters.model_dump(mode="json") if function.parameters else {}),
        }
        for entry in body.get("tools") or []
        for function in Tool.model_validate(entry).function_declarations or []
    ]


def faults(body):
    waiting = []
    for content in map(Content.model_validate, body["contents"]):
        parts = content.parts or []
        results = [part.function_response.name for part in parts if part.function_response]
        if sorted(results) != sorted(waiting):
            yield "Each function call needs one function response, in the next turn."
        calls = [part for part in parts if part.function_call]
        if calls and not calls[0].thought_signature:
            yield "Function call is missing a thought_signature in functionCall parts."
        waiting = [part.function_call.name for part in calls]
    if waiting:
        yield "The last turn has a function call with no function response."


def error(failure):
    status = STATUSES.get(failure.status, "INTERNAL")
    said = {"code": failure.status, "message": failure.message, "status": status}
    return {"error": said | failure.details}


def reply(turn, model):
    calls = [{"functionCall": {"name": call.name, "args": call.as_object}} for call in turn.calls]
    if calls:
        calls[0]["thoughtSignature"] = SIGNATURE
    parts = [{"text": turn.text}] if turn.text or not calls else []
    candidate = {
        "index": 0,
        "content": {"role": "model", "parts": parts + calls},
        "finishReason": turn.stop(
            answer="STOP", calls="STOP", length="MAX_TOKENS", refusal="SAFETY"
        ),
    }
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15}
    response = {"candidates": [candidate], "modelVersion": model, "usageMetadata": usage}
    return checked(GenerateContentResponse, response)


def stream(response):
    return server_sent([response])
