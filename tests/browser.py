"""Drive JupyterLab in a real Chromium."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
needs_chromium = pytest.mark.skipif(
    not CHROMIUM, reason="needs Chromium: put `chromium` on the PATH, or its path in CHROMIUM"
)
expect.set_options(timeout=120_000)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def chromium():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@contextmanager
def started(folder, command=(sys.executable, "-m", "toolcourse")):
    """Run `toolcourse start` in a folder, and yield the address that it prints and its process."""
    log = folder / "start.log"
    env = os.environ | {"JUPYTER_CONFIG_DIR": str(folder / "jupyter")}
    arguments = [*command, "start", "--no-browser", "--port", str(free_port())]
    with log.open("wb") as out:
        process = psutil.Popen(arguments, cwd=folder, env=env, stdout=out, stderr=subprocess.STDOUT)
    try:
        deadline = time.monotonic() + 120
        while not (url := re.search(rb"http://127\.0\.0\.1:\S+token=\w+", log.read_bytes())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_bytes()
            time.sleep(0.1)
        yield url[0].decode(), process
    finally:
        if process.poll() is None:
            family = [process, *process.children(recursive=True)]
            process.terminate()
            for survivor in psutil.wait_procs(family, timeout=15)[1]:
                survivor.kill()


def wait_for_kernel(page):
    expect(page.locator(".jp-StatusBar-Widget, #jp-main-statusbar").first).to_contain_text("| Idle")


def run_all(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu-itemLabel", has_text=re.compile("^Run All Cells$")).click()


def shown(page):
    """The document in front. JupyterLab keeps the others in the page, hidden."""
    hidden = '.lm-mod-hidden, [style*="content-visibility: hidden"]'
    return page.locator(f"#jp-main-dock-panel > .jp-MainAreaWidget:not({hidden})")


def follow(page, link):
    shown(page).get_by_role("link", name=link).first.click()


def answer(page, name, code):
    """Replace what is in an exercise's cell, and run it. Returns the cell."""
    cell = shown(page).locator(".jp-CodeCell", has_text=f'check("{name}")').first
    cell.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(code)
    page.keyboard.press("Shift+Enter")
    return cell


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)
