"""Point the `ddgs` and `wikipedia` libraries at the practice services. Neither has a setting."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from toolcourse.practice.server import service_url
from toolcourse.settings import web_is_public

# Wikipedia limits the rate of the library's own name, which all of its users share.
USER_AGENT = "langchain-tools-course (a lesson on ready-made tools)"

_routing = ExitStack()


def route_web() -> str:
    """Send this kernel's searches where `TOOLCOURSE_WEB` says, and say where that is."""
    public = web_is_public()
    import_module("wikipedia").set_user_agent(USER_AGENT)
    _routing.close()
    if public:
        return "Search and Wikipedia go to the public services."
    _routing.enter_context(practice_web())
    return "Search and Wikipedia go to the practice services."


@contextmanager
def practice_web() -> Iterator[None]:
    """Both libraries reach only the practice services, whatever the settings say."""
    with _practice_search(), _practice_wiki():
        yield


@contextmanager
def _practice_search() -> Iterator[None]:
    from ddgs.engines import ENGINES
    from ddgs.engines.duckduckgo import Duckduckgo

    address = service_url("search")

    class Practice(Duckduckgo):
        search_url = f"{address}/html"

        def __init__(self, proxy: str | None = None, **options: Any) -> None:
            # The client cannot be told to use no proxy, and a named one outranks those in the
            # environment. So the practice server is named as its own proxy.
            super().__init__(proxy=address.removesuffix("/search"), **options)

    class Silent(Duckduckgo):
        provider = "nobody"

        def __init__(self, **options: Any) -> None:
            """It has no HTTP client."""

        def search(self, *args: Any, **kwargs: Any) -> None:
            return None

    # ddgs falls back to every engine that it knows, so each one is replaced.
    engines: dict[str, dict[str, Any]] = {
        category: dict.fromkeys(names, Silent) for category, names in ENGINES.items()
    }
    engines["text"]["duckduckgo"] = Practice
    with patch.dict(ENGINES, engines):
        yield


@contextmanager
def _practice_wiki() -> Iterator[None]:
    import requests

    library = import_module("wikipedia.wikipedia")
    address = f"{service_url('wiki')}/api.php"

    def get(url: str, **options: Any) -> requests.Response:
        with requests.Session() as session:
            session.trust_env = False  # no proxy
            return session.get(address, **options)

    def forget() -> None:
        for name in ("search", "geosearch", "suggest", "summary", "languages"):
            getattr(library, name).clear_cache()

    # Building a LangChain wrapper resets API_URL, so the library's one `get` is replaced instead.
    with patch.object(library, "requests", SimpleNamespace(get=get)):
        forget()
        try:
            yield
        finally:
            forget()
