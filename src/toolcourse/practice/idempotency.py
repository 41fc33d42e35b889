"""The `Idempotency-Key` header, for the practice services that have side effects.

Its status codes are those of the IETF draft, draft-ietf-httpapi-idempotency-key-header.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import g, jsonify, request
from flask.typing import ResponseReturnValue

from toolcourse.practice.services import fail

MAX_KEY_LENGTH = 255
IN_PROGRESS = object()  # stands where the reply will be


def idempotent(view: Callable[[], dict[str, Any]]) -> Callable[[], ResponseReturnValue]:
    """Run a view once for each key, and give its first reply again to every repeat.

    A request that the view refuses did nothing, so it does not use up its key.
    """

    @wraps(view)
    def once() -> ResponseReturnValue:
        key = request.headers.get("Idempotency-Key")
        if key is None:
            return view()
        if not 0 < len(key) <= MAX_KEY_LENGTH:
            fail(400, f"An Idempotency-Key has 1 to {MAX_KEY_LENGTH} characters")
        body, seen = request.get_json(silent=True), g.world.idempotency_keys
        slot, claim = (request.path, key), (body, IN_PROGRESS)
        known = seen.setdefault(slot, claim)  # one step, so only one request can claim a key
        if known is not claim:
            return _repeat(body, *known)
        try:
            reply = view()
        except BaseException:
            seen.pop(slot, None)
            raise
        seen[slot] = body, reply
        return reply

    return once


def _repeat(body: Any, first_body: Any, reply: Any) -> ResponseReturnValue:
    if body != first_body:
        fail(422, "This Idempotency-Key was used with another body")
    if reply is IN_PROGRESS:
        fail(409, "A request with this Idempotency-Key is still in progress")
    return jsonify(reply), {"Idempotent-Replayed": "true"}
