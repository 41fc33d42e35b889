"""For a test that needs its own server: Chat Completions from any function, or any Flask app."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from flask import Flask, Response, request

from toolcourse.models.offline import Json, respond
from toolcourse.practice.app import serve


def provider(complete: Callable[[Json], Json]) -> Flask:
    """An application that answers chat completions with `complete(body)`."""
    app = Flask(__name__)

    @app.post("/v1/chat/completions")
    def completions() -> Response:
        reply = respond(request.get_json(), complete)
        return Response(
            reply.content, reply.status_code, content_type=reply.headers["content-type"]
        )

    return app


@contextmanager
def serving(app: Flask) -> Iterator[str]:
    server = serve(app)
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
