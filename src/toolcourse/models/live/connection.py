"""The HTTP clients that reach a live model."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import httpx2

from toolcourse.settings import Endpoint
from toolcourse.settings.providers import OLLAMA_PORT

# A small model on a laptop can take minutes to load and answer. Connecting never does.
REPLY_SECONDS = 300
CONNECT_SECONDS = 5


class NotAModel(Exception):
    """The address answered, but with something such as a web page."""


def timeout(library: Any = httpx2) -> Any:
    return library.Timeout(REPLY_SECONDS, connect=CONNECT_SECONDS)


def client_options(endpoint: Endpoint, *, is_async: bool, library: Any = httpx2) -> dict[str, Any]:
    """For a client of `library`, which is httpx2 or httpx."""
    return {
        "timeout": timeout(library),
        "trust_env": not endpoint.is_local,  # a proxy cannot reach this computer
        "verify": httpx2.create_ssl_context(),  # the system's certificates, or SSL_CERT_FILE
        "follow_redirects": False,  # the key would follow too
        # A kept connection belongs to one event loop, and a model may outlive that.
        "limits": library.Limits(max_keepalive_connections=0 if is_async else None),
        "event_hooks": {"response": [_avet if is_async else _vet]},
    }


def clients(endpoint: Endpoint) -> tuple[httpx2.Client, httpx2.AsyncClient]:
    return (
        httpx2.Client(**client_options(endpoint, is_async=False)),
        httpx2.AsyncClient(**client_options(endpoint, is_async=True)),
    )


def _vet(response: Any) -> None:
    kind = response.headers.get("content-type", "")
    if response.status_code < 400 and not (
        response.is_success and ("json" in kind or "event-stream" in kind)
    ):
        raise NotAModel


async def _avet(response: Any) -> None:
    _vet(response)


def as_ollama(endpoint: Endpoint) -> Endpoint | None:
    """The same model through Ollama's own API, if the address is Ollama's `/v1`.

    `/v1` cannot ask for more context, nor stop Ollama from dropping the start of a long chat.
    """
    url = urlsplit(endpoint.base_url)
    is_likely = url.path.rstrip("/") == "/v1" and (endpoint.is_local or url.port == OLLAMA_PORT)
    if endpoint.provider or not is_likely:
        return None
    root = f"{url.scheme}://{url.netloc}"
    try:
        greeting = httpx2.get(root, timeout=2, trust_env=not endpoint.is_local).text
    except httpx2.HTTPError:
        return None
    if greeting != "Ollama is running":
        return None
    return replace(endpoint, provider="ollama", base_url=root)
