"""The practice search and wiki, and the real tools routed to them. Nothing here leaves loopback."""

import os
import warnings

import httpx
import pytest
from flask import Flask, request

from tests.providers.serving import serving
from toolcourse.practice import fail_next, fresh_world, service_url, world
from toolcourse.practice.web import USER_AGENT, practice_web, route_web
from toolcourse.settings import web_is_public


@pytest.fixture(autouse=True)
def _practice():
    with fresh_world(), practice_web(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*being sunset")
        yield


def search_tool(**options):
    from langchain_community.tools import DuckDuckGoSearchRun
    from langchain_community.utilities import DuckDuckGoSearchAPIWrapper

    return DuckDuckGoSearchRun(api_wrapper=DuckDuckGoSearchAPIWrapper(**options))


def wiki_tool(**options):
    from langchain_community.tools import WikipediaQueryRun
    from langchain_community.utilities import WikipediaAPIWrapper

    return WikipediaQueryRun(api_wrapper=WikipediaAPIWrapper(**options))


def services_asked():
    return [received.service for received in world().requests]


def test_every_engine_is_replaced():
    from ddgs.engines import ENGINES

    homes = {engine.__module__ for engines in ENGINES.values() for engine in engines.values()}
    assert homes == {"toolcourse.practice.web"}


@pytest.mark.parametrize("backend", ["auto", "duckduckgo", "misspelt"])
def test_a_search_is_one_request_to_the_practice_service(backend):
    assert "grind the coffee finer" in search_tool(backend=backend).invoke("Espresso")
    assert services_asked() == ["search"]


def test_results_are_marked_as_practice_data():
    for result in search_tool().api_wrapper.results("tea", 5):
        assert "practice page" in result["title"]
        assert httpx.URL(result["link"]).host.endswith(".example")
    assert wiki_tool().invoke("tea").count("(Practice page.)") == 3


def test_a_failed_search_falls_back_to_nothing():
    from ddgs.exceptions import DDGSException

    fail_next("search", 429)
    with pytest.raises(DDGSException, match="No results"):
        search_tool().invoke("tea")
    assert services_asked() == ["search"]


@pytest.mark.parametrize(
    "options", [{"source": "news"}, {"source": "images"}, {"backend": "yahoo"}]
)
def test_other_engines_find_nothing(options):
    from ddgs.exceptions import DDGSException

    with pytest.raises(DDGSException, match="No results"):
        search_tool(**options).invoke("tea")


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_building_a_wrapper_does_not_undo_the_route(lang):
    assert wiki_tool(lang=lang, top_k_results=1).invoke("teapot").startswith("Page: Teapot")
    assert services_asked() == ["wiki"] * 3


def test_wikipedia_is_told_the_courses_own_name(monkeypatch):
    monkeypatch.setenv("TOOLCOURSE_WEB", "public")  # the fixture still keeps it on loopback
    route_web()
    wiki_tool().invoke("espresso")
    assert {received.headers["user-agent"] for received in world().requests} == {USER_AGENT}


def test_the_wiki_ranks_titles_first_and_admits_what_it_lacks():
    assert [page.metadata["title"] for page in wiki_tool().api_wrapper.load("kettle")] == ["Kettle"]
    assert wiki_tool().invoke("tea").startswith("Page: Tea\n")
    assert wiki_tool().invoke("zeppelin").startswith("No good")
    address = f"{service_url('wiki')}/api.php"
    assert "missing" in httpx.get(address, params={"titles": "X"}).json()["query"]["pages"]["-1"]
    assert httpx.get(address).status_code == 400


@pytest.mark.parametrize("name", ["HTTP_PROXY", "ALL_PROXY", "DDGS_PROXY", "PRIMP_PROXY"])
def test_no_proxy_sees_a_request(name, monkeypatch):
    seen, proxy = [], Flask(__name__)
    proxy.before_request(lambda: seen.append(request.url))
    for other in [other for other in os.environ if "proxy" in other.lower()]:
        monkeypatch.delenv(other)
    with serving(proxy) as address:
        monkeypatch.setenv(name, address)
        assert "finer" in search_tool().invoke("espresso")
        assert "strong coffee" in wiki_tool().invoke("espresso")
    assert not seen


@pytest.mark.parametrize(
    ("environment", "saved", "public"),
    [
        ("", "", False),
        ("", "\ufeffTOOLCOURSE_WEB=Public", True),
        ("public", "", True),
        ("practice", "TOOLCOURSE_WEB=public", False),
        ("yes", "", False),
    ],
)
def test_only_the_word_public_asks_for_the_public_services(
    environment, saved, public, tmp_path, monkeypatch
):
    monkeypatch.setenv("TOOLCOURSE_WEB", environment)
    (tmp_path / ".env").write_text(saved, encoding="utf-8")
    assert web_is_public(tmp_path) is public
