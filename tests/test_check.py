"""`check` and `hint`, whatever the learner's code does."""

import asyncio
import json
import sqlite3
import threading
import time
from contextlib import closing, suppress

import httpx
import pytest
from langchain_core.documents import Document

from toolcourse import chat_model, check, hint, scripted_model
from toolcourse.checking import Case, Exercise, brief, contains, expect
from toolcourse.checking.runner import judge
from toolcourse.practice import fresh_world, service_url, shop_db, world
from toolcourse.practice.database import rows


def verdict(answer, cases=1, seconds=10):
    runs = [Case("runs", lambda function: function())] * cases
    globals()["f"] = answer  # as in a notebook, the answer's own globals are the namespace
    return judge(Exercise("f", runs, seconds), globals())


def test_a_misspelt_exercise_is_not_an_exception(capsys):
    check("gift_wrap")
    hint("gift_wrap")
    assert capsys.readouterr().out.count('Did you mean "gift_wrap_cost"?') == 2


def test_hints_grow_and_then_stay(capsys):
    counts = []
    for _ in range(4):
        hint("free_delivery")
        counts.append(capsys.readouterr().out.count("Hint "))
    assert counts == [1, 2, 3, 3]


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("error", [SystemExit(1), KeyboardInterrupt(), Unprintable()])
def test_no_exception_escapes(error):
    def answer():
        raise error

    assert verdict(answer).details["raised"].startswith(type(error).__name__)


@pytest.mark.parametrize("caught", [Exception, BaseException])
def test_an_endless_loop_is_stopped_whatever_it_catches(caught):
    threads = []

    def answer():
        threads.append(threading.current_thread())
        while True:
            try:
                sorted(json.loads("[3, 1, 2]") * 1000)
            except caught:
                continue

    result = verdict(answer, seconds=0.3)
    threads[0].join(30)
    assert result.status == "timeout" and not threads[0].is_alive()


def test_print_in_a_plain_function_is_explained():
    def answer():
        print(3)

    def three(function):
        expect(function() == 3, "3", brief(function()))

    exercise = Exercise("f", [Case("gives 3", three)])
    assert "Use `return`" in judge(exercise, {"f": answer}).details["note"]


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda db: db.execute("SELECT ?, ?", 1, 2), "in one list"),
        (lambda db: db.execute("SELECT ?", 1), "in one list"),
        (lambda db: db.execute("SELECT ?", "C-17"), "a single value needs a list too"),
        (lambda db: db.execute("SELECT ?", [["C-17"]]), "without brackets"),
        (lambda db: db.execute("SELECT 1 FROM orders" + "WHERE id = 1"), "Put a space"),
        (lambda db: db.execute("SELECT 1 FROM products WHERE name = 'Baker's'"), "with a `?`"),
        (lambda db: db.execute("SELECT 1 FROM orders WHERE status = pending"), "needs quotes"),
        (lambda db: db.execute("SELECT id FROM orders, products"), "`orders.id`"),
        (lambda db: db.execute("SELECT 1 FROM notes WHERE notes MATCH ''"), "no words"),
        (lambda db: {"name": "stock"}.name, "Use brackets"),
        (lambda db: "".join([Document("Returns")]), "`.page_content`"),
        (lambda db: asyncio.gather([]), "Put `*` before a list"),
    ],
)
def test_a_bare_library_error_gets_a_note(mistake, advice):
    def answer():
        with closing(sqlite3.connect(shop_db())) as db:
            db.execute("CREATE VIRTUAL TABLE temp.notes USING fts5(body)")
            mistake(db)

    assert advice in verdict(answer).details["note"]


def test_an_error_in_a_helper_shows_the_line_that_called_it():
    namespace = {}
    exec("def helper():\n    1 / 0\ndef f():\n    helper()", namespace)
    details = judge(Exercise("f", [Case("runs", lambda f: f())]), namespace).details
    assert details["at"].startswith("line 2, in helper")
    assert details["from"].startswith("line 4, in f")


@pytest.mark.parametrize(
    ("answer", "note"), [(lambda: [][0], "Mind the gap."), (lambda: {}.name, "Use brackets")]
)
def test_a_case_explains_an_exception_that_has_no_general_note(answer, note):
    exercise = Exercise("f", [Case("runs", lambda f: f(), if_raised="Mind the gap.")])
    assert note in judge(exercise, {"f": answer}).details["note"]


def test_a_blocked_answer_is_given_up_on():
    def answer():
        time.sleep(600)

    details = verdict(answer, seconds=0.2).details
    assert "no result after 0.2 seconds" in details["got"] and "still be running" in details["note"]


def test_a_loop_that_never_stops_calling_the_model_fails():
    def answer():
        model = scripted_model({"name": "f"}, repeat=True)
        while True:
            model.invoke("go")

    assert "the loop had not ended" in verdict(answer, seconds=60).details["raised"]


@pytest.mark.parametrize("catches", [(), Exception])
@pytest.mark.parametrize("made_earlier", [False, True])
def test_an_answer_that_asks_a_real_model_gets_one_note(made_earlier, catches):
    earlier = chat_model()

    def answer():
        with suppress(catches):
            (earlier if made_earlier else chat_model()).invoke("Can you help?")

    details = verdict(answer).details
    assert details.keys() <= {"at", "note"} and "Do not call `chat_model()`" in details["note"]
    assert chat_model()  # it is refused only while the check runs


def test_a_check_makes_no_live_model(monkeypatch):
    monkeypatch.setattr("toolcourse.models.live_endpoint", lambda: "an endpoint")
    monkeypatch.setattr("toolcourse.models.live_model", lambda *settings: "a live model")
    assert chat_model() == "a live model"
    assert "never asks a real model" in verdict(chat_model).details["note"]


def test_an_async_answer_runs_inside_a_running_loop():
    async def answer():
        await asyncio.sleep(0)
        raise LookupError("reached")

    async def notebook():
        return verdict(answer)

    assert asyncio.run(notebook()).details["raised"] == "LookupError: reached"


def test_each_case_gets_a_fresh_world_and_the_learners_comes_back():
    path, url = shop_db(), f"{service_url('mail')}/send"
    seen = []

    def sell_one_and_mail():
        seen.append((rows("SELECT stock FROM products WHERE id = 1")[0][0], len(world().outbox)))
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("UPDATE products SET stock = stock - 1 WHERE id = 1")
        httpx.post(url, json={"to": "a@example.com", "subject": "s", "body": "b"})

    with fresh_world(), closing(sqlite3.connect(path)) as learners:
        sell_one_and_mail()
        assert learners.execute("SELECT stock FROM products WHERE id = 1").fetchall() == [(36,)]
        assert verdict(sell_one_and_mail, cases=2).status == "passed"
        assert learners.execute("SELECT stock FROM products WHERE id = 1").fetchall() == [(36,)]
        sell_one_and_mail()
    assert seen == [(37, 0), (37, 0), (37, 0), (36, 1)]


@pytest.mark.parametrize(
    ("result", "wanted", "found"),
    [
        ("It costs €6.40.", 6.4, True),
        ({"cost": 6.4}, 6.40, True),
        ("16.40", 6.4, False),
        ("6.405", 6.4, False),
        ("1,284 stars", 1284, True),
        ("−2.5 °C", -2.5, True),
        ("-2.5", 2.5, False),
        ("C-17", 17, True),
        ("KÖLN", "Köln", True),
    ],
)
def test_a_value_is_found_however_it_is_written(result, wanted, found):
    assert contains(result, wanted) is found
