"""Lesson 16's question set, and its cells that score a live model only when asked to."""

import sqlite3
from collections import Counter
from contextlib import closing, contextmanager

import pytest

from authoring.source import load, notebook
from tests.lessons.test_any_live_reply import MANNERS
from tests.notebook_session import code_cells, session
from tests.providers.serving import provider, serving
from toolcourse.models import Script
from toolcourse.practice import shop_db
from toolcourse.practice.questions import shop_questions
from toolcourse.settings import Endpoint

CELLS = [cell.source for cell in code_cells(notebook(load("16_measuring_tool_choice"), "starter"))]
OTHER_MODEL, OWN_WORDING = (
    source.replace("send=False", "send=True") for source in CELLS if "send=False" in source
)
LABELS = {row["text"]: row for row in shop_questions()}
DEVELOPMENT = [text for text, row in LABELS.items() if not row["held_out"]]
JOBS = ["get_order_status", "get_stock_level", "get_shipping_cost", "cancel_order", "get_reviews"]


def asked(body):
    (message,) = body["messages"]
    return message["content"]


def by_the_label(body, tools):
    """The labelled call, under whatever name its tool now has, unless that tool says "Never"."""
    label = LABELS[asked(body)]
    if label["tool"] is None:
        return "How can I help?"
    offered = tools[JOBS.index(label["tool"])]
    if offered["description"] == "Never":
        return "I cannot."
    return {"name": offered["name"], "args": label["args"]}


@pytest.fixture(scope="module")
def lesson():
    """`use(model)` gives a live learner's notebook after Run All, and the requests sent since."""
    requests = []

    def complete(body):
        requests.append(body)
        tools = [entry["function"] for entry in body["tools"]]
        manner = MANNERS.get(body["model"])
        return Script(manner(tools) if manner else by_the_label(body, tools)).complete(body)

    with serving(provider(complete)) as url, session(Endpoint("perfect", f"{url}/v1")) as run:
        said = [run(source) for source in CELLS if not source.startswith("check(")]
        unasked = list(requests)

        @contextmanager
        def use(model):
            run(f"%env TOOLCOURSE_MODEL={model}")
            requests.clear()
            yield run, requests

        yield use, said, unasked


def test_run_all_sends_a_live_model_nothing_and_states_the_cost(lesson):
    _, said, unasked = lesson
    assert unasked == []
    assert said[-2:] == ["Nothing sent. With send=True, this cell sends 40 requests.\n"] * 2


def test_opting_in_asks_each_development_question_once(lesson):
    with lesson[0]("perfect") as (run, requests):
        text = run(OTHER_MODEL)
    assert [asked(body) for body in requests] == DEVELOPMENT
    assert "] 0/40" in text  # the progress bar
    assert "40 of 40 right, 91% to 100%" in text
    assert " 0 only the second" in text


def test_the_learners_names_and_descriptions_are_sent_and_scored(lesson):
    edited = OWN_WORDING.replace('.name = "get_reviews"', '.name = "opinions"')
    with lesson[0]("perfect") as (run, requests):
        run(OTHER_MODEL)
        assert "40 of 40 right" in run(edited)
        assert requests[-1]["tools"][-1]["function"]["name"] == "opinions"
        text = run(edited.replace("Read buyers' ratings and opinions of a product.", "Never"))
    assert len(requests) == 3 * 40
    assert "33 of 40 right" in text
    assert "0 only the first, 7 only the second, p = 0.016" in text


def test_the_held_out_score_costs_what_the_lesson_says(lesson):
    with lesson[0]("perfect") as (run, requests):
        run(OWN_WORDING.replace("send=True", "send=False"))
        assert "24 of 24 right" in run("score_live(my_tools, held_out, send=True);")
    assert len(requests) == 24


@pytest.mark.parametrize("manner", MANNERS)
def test_a_useless_model_scores_nothing_and_crashes_nothing(lesson, manner):
    with lesson[0](manner) as (run, _):
        for source in (OTHER_MODEL, OWN_WORDING):
            assert "\n0 of 40 right, 0% to 9%" in run(source)


def test_opting_in_with_no_live_model_says_how_to_get_one(lesson):
    with lesson[0]("recorded") as (run, requests):
        for source in (OTHER_MODEL, OWN_WORDING):
            assert "Run `toolcourse model`" in run(source)
    assert requests == []


def test_the_questions_differ_and_each_kind_is_held_out_equally():
    rows = shop_questions()
    assert len({row["text"].casefold() for row in rows}) == len(rows) == 64
    held_out = Counter(row["tool"] for row in rows if row["held_out"])
    assert held_out == dict.fromkeys([*JOBS, None], 4)


def test_the_labels_name_real_products_and_orders():
    lookups = {
        "product": "SELECT 1 FROM products WHERE name = ?",
        "order_id": "SELECT 1 FROM orders WHERE id = ?",
    }
    with closing(sqlite3.connect(shop_db())) as db:
        for row in shop_questions():
            assert bool(row["args"]) == bool(row["tool"]), row
            for name in row["args"].keys() & lookups.keys():
                assert db.execute(lookups[name], [row["args"][name]]).fetchone(), row
