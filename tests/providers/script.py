"""What a stand-in is asked, and what it is told to answer, in no provider's format."""

import json
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from pydantic import TypeAdapter


@dataclass
class Asked:
    model: str
    tools: list[dict]  # each has a "name" and "parameters"
    body: dict
    headers: dict  # with lowercase names
    path: str


@dataclass
class Stop:
    reply: Any
    reason: str


@dataclass
class Failure:
    status: int
    message: str = "The stand-in was told to fail."
    headers: dict = field(default_factory=dict)
    details: dict = field(default_factory=dict)  # added to the error object


@dataclass
class Call:
    name: str
    args: dict | str = field(default_factory=dict)
    id: str | None = field(default_factory=lambda: f"call_{uuid4().hex[:24]}")

    @property
    def as_text(self):
        return self.args if isinstance(self.args, str) else json.dumps(self.args)

    @property
    def as_object(self):
        """For a wire that carries arguments as an object, and so cannot carry broken JSON."""
        return self.args if isinstance(self.args, dict) else {}


class Turn:
    def __init__(self, reply):
        reply, self.reason = (reply.reply, reply.reason) if type(reply) is Stop else (reply, None)
        parts = reply if isinstance(reply, list) else [reply]
        self.text = "".join(part for part in parts if isinstance(part, str))
        self.calls = [Call(**part) for part in parts if isinstance(part, dict)]

    def stop(self, *, answer, calls, length, refusal):
        words = {None: calls if self.calls else answer, "length": length, "refusal": refusal}
        return words.get(self.reason, self.reason)


def checked(sdk_type, value):
    """`value`, once the SDK's type has accepted it."""

    if hasattr(sdk_type, "model_validate"):
        sdk_type.model_validate(value)
    else:
        TypeAdapter(sdk_type).validate_python(value)
    return value


def server_sent(events, named=False):
    return "text/event-stream", "".join(
        (f"event: {event['type']}\n" if named else "") + f"data: {json.dumps(event)}\n\n"
        for event in events
    )
