"""The payments service, and the idempotency keys that it shares with the mail service."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from langchain_core.tools import ToolException

from toolcourse.practice import fail_next, fresh_world, service_url, world
from toolcourse.practice.refunds import cents_refunded, left_to_refund
from toolcourse.practice.services import json_body

PAID = 8280  # for order 1001
REFUND = {"order_id": 1001, "amount_cents": 500}
MAIL = {"to": "a@example.com", "subject": "s", "body": "b"}


class SlowList(list):
    """Takes a while to add to, so that requests which are not kept apart do overlap."""

    def append(self, item):
        time.sleep(0.02)
        super().append(item)


@pytest.fixture(autouse=True)
def _fresh():
    with fresh_world():
        yield


@pytest.fixture(scope="module")
def client():
    with httpx.Client(base_url=service_url("payments").removesuffix("payments"), timeout=10) as c:
        yield c


@pytest.fixture
def post(client):
    def post(path, body, key=None):
        return client.post(path, json=body, headers={} if key is None else {"Idempotency-Key": key})

    return post


def test_a_refund_reaches_the_ledger_and_the_balance(client, post):
    reply = post("payments/refunds", REFUND).json()
    assert reply == {"id": "refund_1", "status": "refunded", **REFUND}
    assert world().ledger == [{"id": "refund_1", **REFUND}]
    balance = client.get("payments/orders/1001").json()
    assert balance == {"order_id": 1001, "paid_cents": PAID, "refunded_cents": 500}
    assert client.get("payments/orders/1002").json()["refunded_cents"] == 0
    assert client.get("payments/orders/7").status_code == 404


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (REFUND | {"order_id": 7}, 404),
        (REFUND | {"order_id": 10**30}, 404),
        (REFUND | {"order_id": -(10**30)}, 404),
        (REFUND | {"order_id": "1001"}, 422),
        *((REFUND | {"amount_cents": bad}, 422) for bad in (0, -1, 5.5, True, None, PAID + 1)),
        (REFUND | {"reference": 5}, 422),
        ([REFUND], 400),
    ],
)
def test_a_bad_refund_is_refused(post, body, status):
    response = post("payments/refunds", body)
    assert (response.status_code, list(response.json())) == (status, ["error"])
    assert not world().ledger


def test_a_refund_is_found_by_its_reference_after_its_key_has_expired(post):
    post("payments/refunds", REFUND)
    post("payments/refunds", REFUND | {"reference": "a&b"}, "k")
    world().idempotency_keys.clear()
    assert [cents_refunded(each) for each in ("a&b", "a", "")] == [500, 0, 0]
    assert left_to_refund(1001) == PAID - 1000


@pytest.mark.parametrize("fault", [500, "empty reply"])
def test_a_failed_look_up_is_never_taken_for_an_answer(fault):
    fail_next("payments", fault)
    with pytest.raises(ToolException, match="Try again later"):
        cents_refunded("a")
    with pytest.raises(ToolException, match="no such order"):
        left_to_refund(7)


def test_refunds_add_up_to_what_was_paid_and_no_more(post):
    bodies = [REFUND | {"amount_cents": cents} for cents in (PAID - 1, 2, 1, 1)]
    assert [post("payments/refunds", body).status_code for body in bodies] == [200, 422, 200, 422]


def test_concurrent_refunds_cannot_overdraw_an_order(post):
    world().ledger = SlowList()
    body = REFUND | {"amount_cents": PAID // 2}
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: post("payments/refunds", body), range(6)))
    assert len(world().ledger) == 2


def test_each_service_and_each_world_has_its_own_keys(post):
    assert post("payments/refunds", REFUND, "k").is_success
    assert post("mail/send", MAIL, "k").is_success
    with fresh_world():
        post("payments/refunds", REFUND, "k")
        assert len(world().ledger) == 1


def test_a_full_refund_is_replayed_although_nothing_is_left(post):
    body = REFUND | {"amount_cents": PAID}
    assert [post("payments/refunds", body, "k").status_code for _ in range(2)] == [200, 200]


@pytest.mark.parametrize(
    ("path", "body", "change", "record"),
    [
        ("payments/refunds", REFUND, {"amount_cents": 600}, "ledger"),
        ("mail/send", MAIL, {"body": "other"}, "outbox"),
    ],
    ids=["payments", "mail"],
)
class TestKeys:
    @pytest.fixture(autouse=True)
    def _case(self, _fresh, path, body, change, record):
        self.path, self.body, self.other, self.done = path, body, body | change, SlowList()
        setattr(world(), record, self.done)

    def test_without_a_key_or_with_a_new_one_the_work_is_done_again(self, post):
        ids = {post(self.path, self.body, key).json()["id"] for key in (None, None, "a", "b")}
        assert len(ids) == len(self.done) == 4

    def test_a_repeat_gets_the_first_reply_whatever_its_order_of_fields(self, post):
        first = post(self.path, self.body, "a")
        post(self.path, self.other, "b")
        again = post(self.path, dict(reversed(self.body.items())), "a")
        assert again.json() == first.json()
        assert [r.headers.get("Idempotent-Replayed") for r in (first, again)] == [None, "true"]
        assert len(self.done) == 2

    def test_another_body_is_refused_and_the_first_reply_is_kept(self, post):
        bodies = (self.body, self.other, self.body)
        assert [post(self.path, body, "a").status_code for body in bodies] == [200, 422, 200]
        assert len(self.done) == 1

    def test_a_lost_reply_can_be_fetched_again(self, post):
        fail_next(self.path.split("/")[0], "lost reply")
        assert (post(self.path, self.body, "a").status_code, len(self.done)) == (504, 1)
        assert (post(self.path, self.body, "a").status_code, len(self.done)) == (200, 1)

    def test_a_refused_request_does_not_use_up_its_key(self, post):
        fail_next(self.path.split("/")[0], 503)
        bodies = (self.other, {}, self.body)
        assert [post(self.path, body, "a").status_code for body in bodies] == [503, 422, 200]

    def test_a_key_has_1_to_255_characters(self, post):
        statuses = [post(self.path, self.body, "k" * n).status_code for n in (0, 256, 255)]
        assert statuses == [400, 400, 200]

    def test_concurrent_repeats_do_the_work_once(self, post):
        with ThreadPoolExecutor(6) as pool:
            replies = list(pool.map(lambda _: post(self.path, self.body, "a"), range(6)))
        assert {reply.status_code for reply in replies} <= {200, 409}
        assert len({reply.text for reply in replies if reply.is_success}) == len(self.done) == 1

    def test_a_repeat_gets_409_until_the_first_request_ends(self, post, monkeypatch):
        started, finish = threading.Event(), threading.Event()

        def held(*args, **fields):
            started.set()
            finish.wait(10)
            return json_body(*args, **fields)

        service = self.path.split("/")[0]
        monkeypatch.setattr(f"toolcourse.practice.services.{service}.json_body", held)
        with ThreadPoolExecutor(1) as pool:
            first = pool.submit(post, self.path, self.body, "a")
            started.wait(10)
            meanwhile = [post(self.path, body, "a").status_code for body in (self.body, self.other)]
            finish.set()
        assert meanwhile == [409, 422]
        assert post(self.path, self.body, "a").json() == first.result().json()
        assert len(self.done) == 1
