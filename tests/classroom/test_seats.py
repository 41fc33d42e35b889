"""Learners at work on the classroom server, in Chromium."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
from playwright.sync_api import expect

from tests.browser import chromium, wait_for_kernel
from tests.classroom.server import HUB_SECRET, LESSONS, makes_accounts, megabytes
from toolcourse.lessons import exercises_of

pytestmark = makes_accounts
SEATS = int(os.environ.get("TOOLCOURSE_TEST_SEATS", "3"))


def open_lab(browser, room, name):
    page = room.sign_in(browser, name)
    wait_for_kernel(page)
    return page


def run_first_cell(page, code=None):
    cell = page.locator(".jp-CodeCell").first
    cell.locator(".cm-content").click()
    if code:
        page.keyboard.press("Control+A")
        page.keyboard.insert_text(code)
    page.keyboard.press("Control+Enter")
    return cell.locator(".jp-OutputArea")


def test_two_learners_work_side_by_side_in_private(room, tmp_path):
    names = room.enrol(2)
    with chromium() as browser:
        pages = [open_lab(browser, room, name) for name in names]
        for name, page in zip(names, pages, strict=True):
            expect(page.locator(".jp-Notebook h1")).to_contain_text("Start here")
            expect(run_first_cell(page)).to_have_text("Ready")
            page.screenshot(path=tmp_path / f"{name}.png")
        for name in names:
            server, kernel = sorted(room.processes(name), key=psutil.Process.create_time)[:2]
            print(f"\nserver {megabytes([server])} MB, kernel {megabytes([kernel])} MB")

        for name, other, page in zip(names, reversed(names), pages, strict=True):
            lesson = f"notebooks/{LESSONS[0].file}"
            theirs = room.homes / other / "my-course" / lesson
            for path in (theirs, room.state / "jupyterhub_cookie_secret"):
                assert path.exists()
                output = run_first_cell(page, f"open({str(path)!r})")
                expect(output).to_contain_text(f"Permission denied: '{path}'")

            assert all(
                cookie["secure"] for cookie in page.context.cookies() if "hub-" in cookie["name"]
            )
            tab = page.context.new_page()
            for path in (f"files/{lesson}", f"api/contents/{lesson}", "lab"):
                assert tab.goto(f"{room.url}/user/{other}/{path}").status == 403
            assert tab.goto(f"{room.url}/hub/admin").status == 403
            tab.close()
            (server, *_) = processes = room.processes(name)
            token = {"Authorization": f"token {server.environ()['JUPYTERHUB_API_TOKEN']}"}
            with room.client() as client:
                for owner, status in [(name, 200), (other, 403)]:
                    reply = client.get(f"/user/{owner}/api/contents/{lesson}", headers=token)
                    assert reply.status_code == status

            assert not any(HUB_SECRET in str(process.environ()) for process in processes)
            home = room.homes / name
            # While it saves, Jupyter keeps a copy whose name starts with .~
            files = [path for path in home.rglob("*") if not path.name.startswith(".~")]
            assert {path.owner() for path in [home, *files]} == {name}
            (connection,) = home.glob(".local/share/jupyter/runtime/kernel-*.json")
            assert json.loads(connection.read_text())["curve_secretkey"]
            laid = sorted(path.name for path in files if path.match("my-course/*/*.ipynb"))
            assert laid == [each.file for each in LESSONS]

    assert not list(room.prefix.rglob("bundled/solutions"))
    family = [room.hub, *room.hub.children(recursive=True)]
    listening = {c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN"}
    assert listening == {"127.0.0.1"}


def test_a_returning_learner_gets_their_first_unfinished_lesson(room):
    (name,) = room.enrol(1)
    marks = " ".join(f"{exercise}.passed" for exercise in LESSONS[0].named("core"))
    room.lay_as(name, f"cd my-course/.toolcourse; mkdir progress; cd progress; touch {marks}")
    room.lay_as(name, f"{room.prefix}/bin/toolcourse doctor")
    with chromium() as browser:
        assert open_lab(browser, room, name).url.endswith(LESSONS[1].file)


def test_the_terminal_has_the_courses_commands(room):
    (name,) = room.enrol(1)
    with chromium() as browser:
        page = open_lab(browser, room, name)
        heard = []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda x: heard.append(x)))
        page.get_by_role("menuitem", name="File", exact=True).click()
        page.locator(".lm-Menu-itemLabel").get_by_text("New", exact=True).click()
        page.locator(".lm-Menu-itemLabel").get_by_text("Terminal", exact=True).click()

        def wait_for(text):
            deadline = time.monotonic() + 120
            while text not in "".join(map(str, heard)):
                assert time.monotonic() < deadline, heard
                page.wait_for_timeout(200)

        wait_for("$ ")
        page.locator(".jp-Terminal").click()
        page.keyboard.type("toolcourse progress; python -c 'import sys; print(sys.prefix)'; ")
        page.keyboard.type("echo $((6 * 7)) done\n")
        wait_for("42 done")
        said = "".join(map(str, heard))
        assert "Next: lesson 00" in said and str(room.prefix) in said and "not found" not in said


def test_a_failed_check_reaches_the_instructor_and_no_learner(room, tmp_path):
    (name,) = room.enrol(1)
    task = LESSONS[0].exercises[0].name
    with chromium() as browser:
        view = room.sign_in(browser, *room.instructor())
        expect(view.locator("#learners li")).to_contain_text(["not here yet"])
        view.evaluate("window.loadedOnce = true")

        page = open_lab(browser, room, name)
        code = f"from toolcourse import check; {task} = 3; check({task!r})"
        expect(run_first_cell(page, code)).to_contain_text("Not yet")
        claim = exercises_of(LESSONS[0].name)[task].cases[0].claim.replace("`", "")
        expect(view.locator("#learners .trying")).to_contain_text(task)
        expect(view.locator("#learners .trying p")).to_have_text(claim)
        expect(view.locator("#troubles")).to_contain_text("1 still failing")
        assert view.evaluate("window.loadedOnce")
        view.screenshot(path=tmp_path / "live.png")

        for path in ("", "overview"):
            assert page.goto(f"{room.url}/services/class/{path}").status == 403
            stranger = browser.new_context(ignore_https_errors=True).new_page()
            stranger.goto(f"{room.url}/services/class/{path}")
            assert "/hub/login" in stranger.url
        assert all(c["secure"] for c in view.context.cookies() if c["name"] == "service-class")

        room.learners("remove", room.names[-1])
        expect(view.locator("#status")).to_contain_text("Not updated since")
        assert view.reload().status == 403


def test_a_class_arrives_at_once(room):
    names = room.enrol(SEATS)

    def arrive(name):
        with room.client() as client:
            assert room.log_in(client, name, room.password(name)) == 302
            client.get("/hub/spawn")
            xsrf = {"_xsrf": client.cookies.get("_xsrf", path="/hub/")}
            progress = client.get(f"/hub/api/users/{name}/server/progress", params=xsrf)
            assert '"ready": true' in progress.text

    start, slowest = time.monotonic(), 0
    with ThreadPoolExecutor(SEATS) as pool, room.client() as bystander:
        arrivals = [pool.submit(arrive, name) for name in names]
        while not all(arrival.done() for arrival in arrivals):
            reply = bystander.get("/hub/health").raise_for_status()
            slowest = max(slowest, reply.elapsed.total_seconds())
            time.sleep(0.5)
        for arrival in arrivals:
            arrival.result()
    seconds = time.monotonic() - start
    servers = [process for name in names for process in room.processes(name)]
    hub = [room.hub, *(child for child in room.hub.children() if child.uids().real == 0)]
    print(f"\n{SEATS} servers in {seconds:.0f} s; a bystander waited {slowest:.1f} s at most")
    print(f"each server {megabytes(servers) // SEATS} MB; hub and proxy {megabytes(hub)} MB")
