"""How a model's reply ended, whatever the provider's word for it."""

import re
import traceback
from typing import Literal, NamedTuple

from langchain_core.exceptions import OutputParserException
from langchain_core.messages import AIMessage
from pydantic import ValidationError

Kind = Literal["finished", "paused", "refused", "unreadable", "cut_off"]

REASON_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
# A word that is not here counts as cut off, so a provider's new reason can never run a call.
WORDS: dict[Kind, str] = {
    "finished": "stop end_turn stop_sequence tool_calls tool_call tool_use function_call "
    "completed complete eos eos_token",
    "paused": "pause_turn compaction",
    "refused": "refusal content_filter content_filtered guardrail_intervened safety recitation "
    "language blocklist prohibited_content spii image_safety image_prohibited_content "
    "image_recitation escalation pup_limited_disabled model_armor",
    "unreadable": "malformed_function_call malformed_response unexpected_tool_call "
    "schema_enforcement_failed",
}
KINDS = {word: kind for kind, words in WORDS.items() for word in words.split()}
ALWAYS_GIVE_A_REASON = {"openai", "anthropic", "google_genai", "ChatOllama"}
# Groq and Ollama read the model's calls themselves, and answer with an error if they cannot.
UNREADABLE_ERROR = re.compile(r"tool_use_failed|output_parse_failed|error parsing tool call")


class Ending(NamedTuple):
    kind: Kind
    reason: str = ""  # in the provider's words


def ending_of(reply: AIMessage, model_name: str = "") -> Ending:
    """LangChain completes a stream's partial JSON, so `{"amount": 12` can pass for a whole call."""
    metadata = reply.response_metadata
    if blocked := (metadata.get("prompt_feedback") or {}).get("block_reason"):
        return Ending("refused", str(getattr(blocked, "name", blocked)))
    if refusal_of(reply):
        return Ending("refused", "refusal")
    given = [(metadata.get("incomplete_details") or {}).get("reason")]
    given += map(metadata.get, REASON_KEYS)
    reasons = [_once(reason) for reason in given if reason and isinstance(reason, str)]
    for reason in reasons:
        if (kind := KINDS.get(reason.lower(), "cut_off")) != "finished":
            return Ending(kind, reason)
    if metadata.get("normalized_finish_reason") == "refusal":  # a stream keeps no other sign
        return Ending("refused", "refusal")
    source = metadata.get("model_provider", model_name)  # Ollama names itself only at the end
    if source in ALWAYS_GIVE_A_REASON and not metadata.keys() & REASON_KEYS:
        return Ending("cut_off", "the stream broke off")
    return Ending("finished", reasons[0] if reasons else "")


def refusal_of(reply: AIMessage) -> str:
    """The model's own words of refusal, which OpenAI keeps apart from its text."""
    blocks = [b for b in reply.content if isinstance(b, dict)] if reply.content else []
    return next(
        (str(b["refusal"]) for b in [reply.additional_kwargs, *blocks] if b.get("refusal")), ""
    )


def is_unreadable(error: BaseException) -> bool:
    """Whether a request failed because of what the model wrote, so that another try may work."""
    if isinstance(error, ValidationError | OutputParserException):
        return True  # what LangChain raises for arguments that are not a JSON object
    said = [str(getattr(error, "body", "")), *traceback.format_exception_only(error)]
    return any(map(UNREADABLE_ERROR.search, said))


def _once(reason: str) -> str:
    """Adding up a stream's chunks can repeat a reason, as in `stopstop`."""
    return reason[: (reason * 2).index(reason, 1)]
