"""A newcomer's first minutes, in a real browser."""

import httpx
from playwright.sync_api import expect

from tests.browser import chromium, needs_chromium, run_all, started, wait_for_kernel
from toolcourse.notebook.progress import marked

ANSWER = "return items * 2.50"


@needs_chromium
def test_lesson_00_runs_and_a_typed_answer_passes(tmp_path):
    folder = tmp_path / "Zoë's cours d'été"
    folder.mkdir()
    with started(folder) as (url, server), chromium() as browser:
        listening = [c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"]
        assert set(listening) == {"127.0.0.1"}
        without_token = httpx.get(f"{url.split('/lab')[0]}/api/contents", trust_env=False)
        assert without_token.status_code == 403

        page = browser.new_page(viewport={"width": 1200, "height": 6000})
        page.goto(url)
        expect(page.locator(".jp-Notebook h1")).to_contain_text("Start here")
        wait_for_kernel(page)
        run_all(page)
        notebook = page.locator(".jp-Notebook").first
        expect(notebook).to_contain_text("No real model's reply to this request")
        expect(notebook).to_contain_text('stock_level(product="Stoneware Mug")')
        expect(notebook).to_contain_text("Not started: gift_wrap_cost")

        starter = page.locator(".jp-CodeCell", has_text="def gift_wrap_cost")
        starter.locator(".cm-line").last.click()
        page.keyboard.press("End")
        for _ in "...":
            page.keyboard.press("Backspace")
        page.keyboard.type(ANSWER)
        page.keyboard.press("Shift+Enter")
        expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text('check("gift_wrap_cost")')
        page.keyboard.press("Shift+Enter")
        expect(notebook).to_contain_text("Passed: gift_wrap_cost")
        wait_for_kernel(page)
    assert marked(folder / "my-course", "passed") == {"gift_wrap_cost"}
