"""The static site: what it shows, what it folds, and how it reads on a phone."""

import importlib.util

import pytest
from bs4 import BeautifulSoup
from flask import Flask
from playwright.sync_api import expect

from authoring.site import build_site
from authoring.source import lesson_names, load
from tests.browser import chromium, needs_chromium
from tests.providers.serving import serving
from toolcourse.errors import CourseError

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not importlib.util.find_spec("mkdocs"), reason="needs the site group"),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build_site(folder)
    return folder


@pytest.mark.parametrize("name", lesson_names())
def test_a_lesson_folds_each_solution_and_draws_each_diagram(site, name):
    page = BeautifulSoup((site / "notebooks" / f"{name}.html").read_bytes(), "html.parser")
    source = load(name)
    folded = [fold.pre.get_text().split() for fold in page.select("details.success:not([open])")]
    assert folded == [each.solution.split() for each in source.assignments]
    diagrams = sum(cell.source.count("```mermaid") for cell in source.reading)
    assert len(page.select('img[alt="Diagram"]')) == diagrams


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / "mine.txt").write_text("Mine.")
    with pytest.raises(CourseError, match="holds other files"):
        build_site(tmp_path)


@needs_chromium
def test_a_phone_can_read_a_lesson_and_search(site):
    app = Flask(__name__, static_folder=site, static_url_path="")
    with serving(app) as url, chromium() as browser:
        page, asked = browser.new_page(viewport={"width": 390, "height": 800}), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{url}/notebooks/03_pydantic_schemas.html")
        expect(page.locator(".output").first).to_contain_text("recorded from")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.locator('header label.md-header__button[for="__search"]').click()
        page.get_by_placeholder("Search").press_sequentially("validator")
        expect(page.locator(".md-search-result__list")).to_contain_text("Pydantic schemas")
        assert all(each.startswith((url, "data:")) for each in asked)
