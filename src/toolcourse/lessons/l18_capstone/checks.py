"""The cases of lesson 18. An answer is judged by its results, and by what it leaves behind."""

import json
import re
import sqlite3
import threading
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args, get_origin

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, ToolException, tool
from langchain_core.utils.pydantic import get_fields
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from toolcourse.checking import Case, Exercise, brief, calling, contains, expect, is_tool, takes
from toolcourse.checking.outcomes import (
    expect_emails,
    expect_error,
    expect_like_missing,
    expect_success,
    logged,
)
from toolcourse.checking.side_effects import (
    PER_PROCESS,
    before_next_refunds,
    expect_refunds,
    expecting_stable_keys,
    fail_next_refunds,
)
from toolcourse.models import Script, ScriptEnded
from toolcourse.practice import fail_next, shop_db, world
from toolcourse.practice.database import rows

Args = dict[str, Any]

ADA = "C-17"
BUYER = "C-317"  # has orders of every status
PENDING = {"order_id": 3961}  # one of BUYER's
CUSTOMER_ID = re.compile(r"\bC-\d+")
# These are raised inside the shared code, far from the line that causes them.
SHARED_CODE_ERRORS = {
    "database is locked": "Inside the `with` block, make every change with `db.execute`. `query` "
    "opens a second connection, which cannot write until the first one has finished.",
}
ONE_BY_ONE = (
    "Give `query` one value for each `?`, one by one and with no brackets: `query(sql, a, b)`. "
    "Only `db.execute` takes a list: `db.execute(sql, [a, b])`. Write no quotes around a `?`."
)


@dataclass
class Customer:
    customer_id: str


def context_class(answer: BaseTool) -> Any:
    """The class in the tool's `ToolRuntime[...]`. Pydantic warns about an object of any other."""
    hints = (field.annotation for field in get_fields(answer.get_input_schema()).values())
    return next((get_args(hint)[0] for hint in hints if get_origin(hint) is ToolRuntime), Customer)


def ask_together(answer: BaseTool, *calls: Args, customer: str = ADA) -> list[ToolMessage]:
    """The results when an agent's model puts these calls in one reply."""
    told = " together with ".join(map(brief, calls))
    calling(f"{answer.name}, in an agent for {customer}, with {told}")
    model = Script([{"name": answer.name, "args": args} for args in calls], "Done.").model()
    context = context_class(answer)
    agent: Any = create_agent(model, [answer], context_schema=context)
    try:
        run = agent.invoke({"messages": ["Hello."]}, context=context(customer))
    except ToolException:
        note = "Nothing handled it. Set `handle_tool_error` on the tool, after its definition."
        expect(False, "an error result", "a ToolException, which ends the agent's run", note)
    except sqlite3.ProgrammingError as error:
        *_, caller, last = traceback.extract_tb(error.__traceback__)
        miscounted = last.name == "query" and "number of bindings" in str(error)
        got = f"ProgrammingError: {error}\nat line {caller.lineno}: {caller.line}"
        expect(not miscounted, "a result", got, ONE_BY_ONE)
        raise
    except (sqlite3.OperationalError, TypeError) as error:
        for symptom, note in SHARED_CODE_ERRORS.items():
            expect(symptom not in str(error), "a result", f"{type(error).__name__}: {error}", note)
        raise
    results = [message for message in run["messages"] if isinstance(message, ToolMessage)]
    for result in results:
        note = "The model reads every result. Keep customers' ids and a service's text out."
        leaks = CUSTOMER_ID.search(result.text) or "swordfish" in result.text
        expect(not leaks, "a result with nothing private in it", brief(result), note)
    return results


def ask(answer: BaseTool, args: Args, customer: str = ADA) -> ToolMessage:
    return ask_together(answer, args, customer=customer)[0]


def expect_result(result: ToolMessage, wanted: str | Args, note: str) -> None:
    """To the letter, because a recorded model replies only to the text that it read."""
    text = wanted if isinstance(wanted, str) else json.dumps(wanted, ensure_ascii=False)
    with suppress(ValueError):
        if json.loads(result.text) == wanted:
            note = "The values are right. Copy the example's order of keys, and its numbers' form."
        elif json.loads(result.text, parse_float=lambda n: round(float(n), 6)) == wanted:
            inexact = next(iter(re.findall(r"\d+\.\d{7,}", result.text)), result.text)
            note = "Floats are not exact. Add up the cents first, and divide by 100 at the end."
            expect(False, "an amount with two decimal places at most", inexact, note)
    expect(result.text == text, text, result.text, note)


def expect_sentence(result: ToolMessage, note: str) -> None:
    is_sentence = re.match("[A-Z]", result.text, re.IGNORECASE) and " " in result.text
    wanted = "a sentence that says that there is nothing"
    expect(is_sentence and "SKU-" not in result.text, wanted, brief(result), note)
    expect_success(result, "Finding nothing is an answer, not an error. Return the sentence.")


def searches(claim: str, *calls: Args, note: str, setup: str = "") -> Case:
    def test(answer: BaseTool) -> None:
        rows(setup)
        sql = "SELECT sku, name, description, price_cents FROM products WHERE stock ORDER BY 4, 2"
        for args in calls:
            words = [word.removesuffix("s") for word in args["words"].lower().split()]
            found = [
                f"{sku} {name}: {cents / 100:.2f} EUR"
                for sku, name, description, cents in rows(sql)
                if all(word in f"{name} {description or ''}".lower() for word in words)
                and cents / 100 <= args.get("max_euros", cents)
            ]
            if found:
                wanted = {"matches": len(found), "cheapest": found[:5]}
                expect_result(ask(answer, args), wanted, note)
            else:
                expect_sentence(ask(answer, args), note)

    return Case(claim, test)


browse_catalogue = Exercise(
    "browse_catalogue",
    cases=[
        is_tool("browse_catalogue"),
        takes(words="string", max_euros="number"),
        searches(
            "finds every word, in any order, in the name or the description",
            {"words": "teapot GLASS"},
            {"words": "bergamot earl"},
            note="Test each word on its own, in lowercase, against the name and the description. "
            "If you use `OR`, put brackets around it: `(a OR b)`. SQL does `AND` first.",
        ),
        searches(
            "ignores capitals in a description",
            {"words": "waxed"},
            note="Use SQL's `lower` on the description, as well as on the name.",
        ),
        searches(
            "finds a product whose description is null",
            {"words": "gift card"},
            note="Text that is joined to null becomes null. Use `coalesce(description, '')`.",
        ),
        searches(
            "does not join the name and the description into one word",
            {"words": "teapotholds"},
            note="Put a space between the name and the description.",
        ),
        searches(
            "finds a teapot when the model asks for teapots",
            {"words": "glass teapots"},
            {"words": "GLASS TEAPOTS"},
            note="Make each word lowercase, and then remove one final `s`.",
        ),
        searches(
            "removes only one s, and only from the end",
            {"words": "less"},
            {"words": "sets"},
            note='`rstrip` and `strip` can remove several letters. Use `removesuffix("s")`.',
        ),
        searches(
            "counts all the matches in stock, and lists the five cheapest",
            {"words": "teapot"},
            {"words": "kettle"},
            setup="UPDATE products SET stock = 0 WHERE name = 'Red Teapot'",
            note="Leave out what has no stock. Count the matches before you cut the list to five.",
        ),
        searches(
            "keeps to a budget, to the cent",
            *({"words": "teapot", "max_euros": euros} for euros in (19.9, 28.39, 0)),
            setup="UPDATE products SET price_cents = 1990 WHERE name = 'Blue Teapot'",
            note="Compare with `price_cents / 100.0 <= ?`. In SQLite, `/ 100` drops the decimals, "
            "and in Python, `19.9 * 100` is just under 1990. A budget of 0 is still a budget.",
        ),
        searches(
            "treats SQL and wildcards as ordinary text",
            *({"words": words} for words in ("%", "_", "baker's", "x')/**/OR/**/1--")),
            note="Pass each word as a value. `LIKE` treats `%` and `_` as wildcards: use `instr`.",
        ),
    ],
)


def digest_of(answer: BaseTool, *reviews: tuple[int, str | None]) -> ToolMessage:
    rows("DELETE FROM reviews WHERE product_id = 9")
    for rating, body in reviews:
        rows("INSERT INTO reviews VALUES (NULL, 9, 'C-42', ?, ?)", rating, body)
    return ask(answer, {"sku": "SKU-0009"})


def digest(count: int, average: float, *quotes: str) -> Args:
    return {"reviews": count, "average_out_of_5": average, "quotes": list(quotes)}


def counts_and_averages_all_reviews(answer: BaseTool) -> None:
    note = "Count every review, and round the average of all their ratings to one decimal place."
    expect_result(digest_of(answer, (5, "Heavy."), (2, None)), digest(2, 3.5, "Heavy."), note)
    result = digest_of(answer, (5, "Heavy."), *[(2, None)] * 6)
    expect_result(result, digest(7, 2.4, "Heavy."), note)


def quotes_three_longest(answer: BaseTool) -> None:
    texts = ["Wobbly.", "Lovely lid.", "Keeps my tea hot.", "Sturdy lid.", "Broken lid."]
    note = "Keep the three longest. Reviews of the same length stay in the order of their ids."
    result = digest_of(answer, *((4, text) for text in texts))
    expect_result(result, digest(5, 4.0, texts[2], texts[1], texts[3]), note)


def cuts_each_quote(answer: BaseTool) -> None:
    texts = [f"{size} " + "o" * size for size in (300, 210, 400, 500)]
    note = "Sort the texts first, and then cut each one to 200 characters."
    result = digest_of(answer, *((4, text) for text in texts))
    expect_result(result, digest(4, 4.0, *(texts[n][:200] for n in (3, 2, 0))), note)


def tells_no_reviews_from_no_product(answer: BaseTool) -> None:
    expect_sentence(digest_of(answer), "This product exists, and has no reviews.")
    for sku in ("SKU-9999", "' OR 1=1 --"):
        expect_error(ask(answer, {"sku": sku}), note="Look up the product first.")


review_digest = Exercise(
    "review_digest",
    cases=[
        is_tool("review_digest"),
        takes(sku="string"),
        Case("counts and averages all the reviews", counts_and_averages_all_reviews),
        Case("quotes the three longest", quotes_three_longest),
        Case("cuts each quote to 200 characters", cuts_each_quote),
        Case("an unknown SKU is an error, and no reviews is not", tells_no_reviews_from_no_product),
    ],
)


def lines_of(order_id: int) -> list[tuple[str, int]]:
    sql = "SELECT name, quantity FROM order_items JOIN products ON id = product_id"
    return rows(f"{sql} WHERE order_id = ? ORDER BY name", order_id)


def total_of(order_id: int) -> int:
    sql = "SELECT SUM(quantity * unit_price_cents) FROM order_items WHERE order_id = ?"
    return int(rows(sql, order_id)[0][0])


def lists(claim: str, *calls: tuple[str, Args], note: str, setup: str = "") -> Case:
    def test(answer: BaseTool) -> None:
        rows(setup)
        sql = "SELECT id, placed_on, status FROM orders WHERE customer_id = ? ORDER BY id DESC"
        for customer, args in calls:
            found = [
                {
                    "order_id": order_id,
                    "placed_on": placed_on,
                    "status": status,
                    "products": [name for name, _ in lines_of(order_id)],
                    "total_eur": total_of(order_id) / 100,
                }
                for order_id, placed_on, status in rows(sql, customer)
                if args.get("status", status) == status
            ]
            wanted = {"matches": len(found), "latest": found[:5]}
            expect_result(ask(answer, args, customer), wanted, note)

    return Case(claim, test)


purchase_history = Exercise(
    "purchase_history",
    cases=[
        is_tool("purchase_history"),
        takes(status="string"),
        lists(
            "gives each order's date, status, products and total",
            (BUYER, {"status": "pending"}),
            ("C-114", {"status": "pending"}),
            setup="UPDATE products SET price_cents = price_cents + 100",
            note="Compare the two results, key by key. The total is each quantity times the price "
            "that was paid, in euros. Only this customer's orders belong in the list.",
        ),
        lists(
            "counts all the orders, and lists the five with the highest numbers",
            (ADA, {}),
            setup="UPDATE orders SET placed_on = '2026-12-31' WHERE id = 1487",
            note="Sort by the order's number, not by its date. Count before you cut the list.",
        ),
        lists(
            "filters by status before it cuts the list",
            (BUYER, {"status": "cancelled"}),
            (BUYER, {"status": "delivered"}),
            (ADA, {"status": "pending"}),
            note="An older order may be the one that matches, so filter in the query.",
        ),
    ],
)


def staff_refund(order_id: int, cents: int) -> None:
    world().ledger.append({"order_id": order_id, "amount_cents": cents})


class Books:
    """The orders and the stock as they stand now, to be compared after some calls."""

    def __init__(self) -> None:
        self.orders = set(rows("SELECT id, status FROM orders"))
        self.stock = dict(rows("SELECT name, stock FROM products"))

    def expect(self, cancelled: int | None, note: str) -> None:
        changed = sorted(set(rows("SELECT id, status FROM orders")) - self.orders)
        expect(
            changed == ([(cancelled, "cancelled")] if cancelled else []),
            f"order {cancelled} cancelled, and no other" if cancelled else "no order changed",
            ", ".join(f"order {n} {status}" for n, status in changed[:4]) or "no order changed",
            note,
        )
        wanted = dict(lines_of(cancelled or 0))
        stock = rows("SELECT name, stock FROM products ORDER BY name")
        added = {n: units - self.stock[n] for n, units in stock if units != self.stock[n]}
        expect(added == wanted, f"stock added: {brief(wanted)}", brief(added), note)


def expect_cancelled(result: ToolMessage, order_id: int, note: str) -> None:
    total = f"In total, {total_of(order_id) / 100:.2f} EUR has been refunded."
    expect_result(result, f"Order {order_id} is cancelled. {total}", note)


def expect_one_key(note: str) -> None:
    keys = {r.headers.get("idempotency-key") for r in world().requests if r.method == "POST"}
    expect(len(keys) == 1 and None not in keys, "one key on every attempt", brief([*keys]), note)


RESTOCK_ONCE = "Restock only when this call is the one that changed the status."
ALL_PAID = "Report everything that the customer paid for the order, in euros."
UNDONE = (
    "Do you read the new status with `query` inside the `with` block? There, `query` still sees "
    "the old data, and an exception undoes the block's changes. Read it after the block."
)
OWNER = (
    "Put the owner in every query. The payments service checks nobody. To see whether a `SELECT` "
    "found the order, look at its rows: `rowcount` does not work for a `SELECT`."
)


def cancels_pending_order(answer: BaseTool) -> None:
    paid = []
    for order_id, customer in [(3961, BUYER), (3987, "C-114")]:
        books = Books()
        result = ask(answer, {"order_id": order_id}, customer)
        if result.status == "error":
            [(status,)] = rows("SELECT status FROM orders WHERE id = ?", order_id)
            got = f"an order that is still pending, and the result {brief(result.text)}"
            expect(status != "pending", f"order {order_id} cancelled", got, UNDONE)
        books.expect(order_id, "Change the status, and put each product's quantity back.")
        paid.append((order_id, total_of(order_id)))
        expect_refunds(*paid, note="Refund each order in cents, under a key of its own.")
        expect_cancelled(result, order_id, ALL_PAID)


def refunds_only_what_is_owed(answer: BaseTool) -> None:
    earlier = [(3961, 500), (1402, total_of(1402))]
    for order_id, cents in earlier:
        staff_refund(order_id, cents)
    results = {n: ask(answer, {"order_id": n}, BUYER) for n in (3961, 1402)}
    note = "Staff had already refunded some of it. Subtract `refunded_cents`."
    expect_refunds(*earlier, (3961, total_of(3961) - 500), note=note)
    for order_id, result in results.items():
        note = "An order that was cancelled earlier is not an error. When nothing is owed, send "
        expect_cancelled(result, order_id, f"{note}no refund. {ALL_PAID}")


def repeat_does_nothing_twice(answer: BaseTool) -> None:
    books = Books()
    fail_next_refunds("lost reply")
    ask(answer, PENDING, BUYER)
    world().idempotency_keys.clear()
    result = ask(answer, PENDING, BUYER)
    books.expect(3961, RESTOCK_ONCE)
    expect_refunds((3961, total_of(3961)), note="The first attempt was paid.")
    expect_cancelled(result, 3961, "The order is cancelled and refunded, so the repeat succeeds.")


def repeat_pays_after_failure(answer: BaseTool) -> None:
    books = Books()
    fail_next("payments", *[500] * 20)
    result = ask(answer, PENDING, BUYER)
    books.expect(3961, "Save the cancellation before you call the payments service.")
    expect_error(result, note="No money has moved, so the model must not read that all is well.")
    fail_next("payments")
    ask(answer, PENDING, BUYER)
    note = "An order that is already cancelled may still be owed its money."
    expect_refunds((3961, total_of(3961)), note=note)
    books.expect(3961, RESTOCK_ONCE)


def reads_balance_again_after_refusal(answer: BaseTool) -> None:
    before_next_refunds(lambda: staff_refund(3961, 500))
    result = ask(answer, PENDING, BUYER)
    note = "Staff refunded 500 cents just after you read the balance. Catch `Refused`, and retry."
    expect_refunds((3961, 500), (3961, total_of(3961) - 500), note=note)
    expect_cancelled(result, 3961, ALL_PAID)
    expect_one_key(
        "Make the key from the order, and from nothing that changes, such as the amount."
    )


def unpaid_refund_is_an_error(answer: BaseTool) -> None:
    fail_next_refunds(202, times=20)
    note = "The service accepted the refund, but did not pay it. Read the balance again afterwards."
    expect_error(ask(answer, PENDING, BUYER), note=note)


def key_survives_a_restart(answer: BaseTool) -> None:
    with expecting_stable_keys(PER_PROCESS):  # reading the clock is fine, say for an email's text
        ask(answer, PENDING, BUYER)


STABLE_KEY = Case("the key is the same on another day, and after a restart", key_survives_a_restart)


def refunds_order_cancelled_long_ago(answer: BaseTool) -> None:
    books = Books()
    for order_id in (3961, 1402):
        ask(answer, {"order_id": order_id}, BUYER)
    books.expect(3961, RESTOCK_ONCE)
    note = "Both orders are owed money. A key must name the order, not only the customer."
    expect_refunds((3961, total_of(3961)), (1402, total_of(1402)), note=note)


def simultaneous_calls_restock_once(answer: BaseTool) -> None:
    books = Books()
    # While this lock is held both calls can read, and neither can write: the worst timing.
    with closing(sqlite3.connect(shop_db(), check_same_thread=False)) as db:
        db.execute("BEGIN IMMEDIATE")
        release = threading.Timer(0.3, db.rollback)
        release.start()
        try:
            ask_together(answer, PENDING, PENDING, customer=BUYER)
        finally:
            release.join()
    books.expect(3961, "Both calls read `pending`. Let one `UPDATE` test the status and change it.")
    expect_refunds((3961, total_of(3961)), note="Both calls need the same key.")


def leaves_other_peoples_orders(answer: BaseTool) -> None:
    for order_id in (3961, 1402, 3902, 2054):  # pending, cancelled, shipped and delivered
        books = Books()
        result = ask(answer, {"order_id": order_id})
        books.expect(None, "Put the owner in the `UPDATE`.")
        expect_refunds(note=OWNER)
        expect_like_missing(result, order_id, partial(ask, answer, {"order_id": order_id}))


def refuses_shipped_orders(answer: BaseTool) -> None:
    books, note = Books(), "Only a pending order is cancelled, and only a cancelled one refunded."
    results = ask_together(answer, *({"order_id": n} for n in (3904, 1487, 10**20)))
    books.expect(None, note)
    expect_refunds(note=note)
    for result in results:
        expect_error(result, note=note)


cancel_purchase = Exercise(
    "cancel_purchase",
    cases=[
        is_tool("cancel_purchase"),
        takes(order_id="integer"),
        Case("cancels a pending order, restocks it and refunds it", cancels_pending_order),
        Case("refunds only what is still owed", refunds_only_what_is_owed),
        Case(
            "a repeat does nothing twice, even when the key has expired", repeat_does_nothing_twice
        ),
        Case(
            "if payments fail, the order stays cancelled and a repeat pays",
            repeat_pays_after_failure,
        ),
        Case(
            "after a refusal it tries again, with the same key", reads_balance_again_after_refusal
        ),
        Case("a refund that is accepted but not paid is an error", unpaid_refund_is_an_error),
        Case("refunds an order that was cancelled long ago", refunds_order_cancelled_long_ago),
        STABLE_KEY,
        Case("two calls at the same moment restock once", simultaneous_calls_restock_once),
        Case("someone else's order reads like a missing one", leaves_other_peoples_orders),
        Case("refuses a shipped, delivered or impossible order", refuses_shipped_orders),
    ],
)


def expect_sent(result: ToolMessage, order_id: int, status: str) -> None:
    wanted = f"The receipt for order {order_id} ({status}) has been sent."
    expect_result(result, wanted, "Keep the last line of the starter, for a repeat too.")


def sends_details_to_own_address(answer: BaseTool) -> None:
    rows("UPDATE products SET price_cents = price_cents + 100")
    rows("UPDATE customers SET email = 'moved@example.org' WHERE id = 'C-42'")
    orders = [
        (2125, ADA, "customer17@example.com", "delivered"),
        (2965, ADA, "customer17@example.com", "delivered"),
        (1456, "C-42", "moved@example.org", "cancelled"),
    ]
    for count, (order_id, customer, to, status) in enumerate(orders, 1):
        result = ask(answer, {"order_id": order_id}, customer)
        expect_emails(count, "Send one email for each order, under a key of its own.")
        expect_sent(result, order_id, status)
        email = world().outbox[-1]
        expect(email["to"] == to, f"an email to {to}", brief(email), "Look up the address.")
        subject, body = email["subject"], email["body"]
        expect(str(order_id) in subject, f"a subject containing {order_id}", brief(subject))
        note = "The body needs the status, and each product's name and quantity."
        products: list[Any] = [fact for line in lines_of(order_id) for fact in line]
        for fact in (status, *products):
            expect(contains(body, fact), f"a body containing {brief(fact)}", brief(body), note)
        total = f"{total_of(order_id) / 100:.2f}"
        note = "Write the total that was paid, in euros, with two decimal places."
        written = re.search(rf"(?<!\d){re.escape(total)}(?!\d)", body)
        expect(written, f"a body containing {total}", brief(body), note)


def repeat_after_lost_reply_sends_nothing(answer: BaseTool) -> None:
    fail_next("mail", "lost reply")
    ask(answer, PENDING, BUYER)
    result = ask(answer, PENDING, BUYER)
    expect_emails(1, "Every attempt needs the same key.")
    expect_sent(result, 3961, "pending")


def repeat_after_key_expires_sends_nothing(answer: BaseTool) -> None:
    ask(answer, PENDING, BUYER)
    world().idempotency_keys.clear()
    result = ask(answer, PENDING, BUYER)
    expect_emails(1, "The service has forgotten the key. Look for it in `receipts` before sending.")
    expect_sent(result, 3961, "pending")


def new_status_gets_new_receipt(answer: BaseTool) -> None:
    ask(answer, {"order_id": 3904})
    rows("UPDATE orders SET status = 'delivered' WHERE id = 3904")
    ask(answer, {"order_id": 3904})
    expect_emails(2, "The status belongs in the key.")


def failed_send_can_be_repeated(answer: BaseTool) -> None:
    fail_next("mail", *[500] * 20)
    note = "Nothing was sent, so the model must not read that it was."
    expect_error(ask(answer, PENDING, BUYER), note=note)
    fail_next("mail")
    ask(answer, PENDING, BUYER)
    expect_emails(1, "Save the key in `receipts` only after `post_once` has succeeded.")


def sends_nothing_for_other_peoples_orders(answer: BaseTool) -> None:
    result = ask(answer, {"order_id": 1153})
    expect_emails(0, "Order 1153 is someone else's. Put the owner in the query.")
    expect_like_missing(result, 1153, partial(ask, answer, {"order_id": 1153}))


def needs_an_address(answer: BaseTool) -> None:
    rows("UPDATE customers SET email = NULL WHERE id = ?", ADA)
    results = ask_together(answer, {"order_id": 1824}, {"order_id": 10**20})
    tried = [request.body for request in world().requests if request.service == "mail"]
    expect(not tried, "no request to the mail service", brief(tried), "An email may be null.")
    for result in results:
        expect_error(result)


mail_receipt = Exercise(
    "mail_receipt",
    cases=[
        is_tool("mail_receipt"),
        takes(order_id="integer"),
        Case("sends the order's details to the customer's address", sends_details_to_own_address),
        Case("a repeat after a lost reply sends nothing", repeat_after_lost_reply_sends_nothing),
        Case(
            "a repeat after the key expires sends nothing", repeat_after_key_expires_sends_nothing
        ),
        Case("a new status gets a new receipt", new_status_gets_new_receipt),
        STABLE_KEY,
        Case("a failed send is an error, and a repeat sends it", failed_send_can_be_repeated),
        Case(
            "someone else's order reads like a missing one", sends_nothing_for_other_peoples_orders
        ),
        Case("no address, or an impossible order, is an error", needs_an_address),
    ],
)


READERS = ["browse_catalogue", "review_digest", "purchase_history"]
WRITERS = ["cancel_purchase", "mail_receipt", "issue_voucher"]
THREAD = {"configurable": {"thread_id": "check"}}


def calls(*names: str) -> list[Args]:
    return [{"name": name} for name in names]


class Stage:
    """A scripted model and stand-in tools, so that the last two exercises need no other answer."""

    def __init__(self, *replies: Any, repeat: bool = False) -> None:
        self.script = Script(*replies, repeat=repeat)
        self.ran: list[str] = []
        self.customers: list[str | None] = []  # for whom each ran
        self.work: dict[str, Callable[[], object]] = {}
        self.tools = [self._stand_in(name) for name in READERS + WRITERS]

    def _stand_in(self, name: str) -> BaseTool:
        def run(runtime: ToolRuntime[Any]) -> str:
            self.work.get(name, lambda: None)()
            self.ran.append(name)
            self.customers.append(getattr(runtime.context, "customer_id", None))
            return f"The result of {name}."

        return tool(name, description="A stand-in for the check.")(run)

    def sent(self, role: str) -> list[str]:
        """What the model was last sent in this role."""
        expect(self.script.requests, "a request to the model", "none")
        messages = self.script.requests[-1]["messages"]
        return [str(message["content"]) for message in messages if message["role"] == role]

    def expect_ran(self, *wanted: str, note: str) -> None:
        def listed(names: Any) -> str:
            return f"finished: {', then '.join(names) or 'no tool'}"

        expect(tuple(self.ran) == wanted, listed(wanted), listed(self.ran), note)

    def start(self, make_agent: Any) -> Args:
        calling("make_shop_agent(model, tools), and then the agent, with a scripted model")
        self.agent = make_agent(self.script.model(), self.tools)
        expect(hasattr(self.agent, "invoke"), "an agent", brief(self.agent), "Return the agent.")
        return self.invoke({"messages": ["Hello."]})

    def invoke(self, given: Any) -> Args:
        return dict(self.agent.invoke(given, THREAD, context={"customer_id": BUYER}))

    def pausing_agent(self) -> Any:
        pauses = HumanInTheLoopMiddleware(dict.fromkeys(WRITERS, True), interrupt_mode="per_call")
        return create_agent(
            self.script.model(), self.tools, middleware=[pauses], checkpointer=InMemorySaver()
        )

    def chat(self, chat_class: Any, customer: str = BUYER) -> Any:
        """The learner's chat. Every chat on one stage has the same agent."""
        if not hasattr(self, "agent"):
            self.agent = self.pausing_agent()
        calling(f"CustomerChat(agent, {brief(customer)})")
        return chat_class(self.agent, customer)


def runs_readers_at_once(answer: Any) -> None:
    stage = Stage(*calls(*READERS), "Done.")
    stage.start(answer)
    stage.expect_ran(*READERS, note="The tools in `READ_ONLY` need no approval.")
    sent, system = stage.sent("system"), getattr(answer, "__globals__", {}).get("SYSTEM")
    note = "Keep `system_prompt=SYSTEM`."
    expect(sent == [system], "`SYSTEM` as the system prompt", brief(sent or "none"), note)
    note = "Keep `context_schema=Customer`."
    expect(set(stage.customers) == {BUYER}, f"tools run for {BUYER}", brief(stage.customers), note)


def pauses_for_every_other_tool(answer: Any) -> None:
    stage = Stage(calls(*WRITERS), "Done.")
    pauses = stage.start(answer).get("__interrupt__", [])
    stage.expect_ran(note="Every tool that is not in `READ_ONLY` needs approval, even a new one.")
    note = 'Set `interrupt_mode="per_call"`.'
    expect(len(pauses) == 3, "3 pauses, one for each call", str(len(pauses)), note)
    for pause in pauses:
        schema = json.dumps(pause.response_schema)
        allowed = [d for d in ("approve", "reject", "edit", "respond") if f'"{d}"' in schema]
        wanted = ["approve", "reject"]
        expect(allowed == wanted, brief(wanted), brief(allowed), "Set `allowed_decisions`.")


def hides_a_crash(answer: Any) -> None:
    def crash() -> None:
        raise RuntimeError("login failed for shop_admin:swordfish")

    stage = Stage(calls("review_digest"), "Sorry.")
    stage.work["review_digest"] = crash
    note = "Add `ToolErrorMiddleware(hide_error)`."
    try:
        with logged():
            stage.start(answer)
    except RuntimeError:
        expect(False, "the run to continue", "the tool's exception ended it", note)
    [text] = stage.sent("tool")
    is_safe = text.startswith("Error") and "swordfish" not in text
    expect(is_safe, "an error without the exception's text", brief(text), note)


def keeps_call_after_invalid_decision(answer: Any) -> None:
    stage = Stage(calls("cancel_purchase"), "Done.")
    [pause] = stage.start(answer)["__interrupt__"]
    calling('the agent, with the invalid decision {"type": "maybe"}, and then with "approve"')
    with logged(), suppress(ValueError):
        stage.invoke(Command(resume={pause.id: {"type": "maybe"}}))
    stage.invoke(Command(resume={pause.id: {"type": "approve"}}))
    note = "The waiting call was lost. List `ToolErrorMiddleware` after the approval."
    stage.expect_ran("cancel_purchase", note=note)


def stops_after_six_requests(answer: Any) -> None:
    stage = Stage(*calls("browse_catalogue") * 14)
    note = "Use `ModelCallLimitMiddleware` with `run_limit`, which counts each run separately."
    with suppress(ScriptEnded):
        stage.start(answer)
        stage.invoke({"messages": ["Try again."]})
    count = len(stage.script.requests)
    expect(count == 12, "12 requests to the model in two runs", f"{count} requests", note)


def runs_calls_in_order(answer: Any) -> None:
    stage, receipt_started = Stage(calls(*WRITERS[:2]), "Done."), threading.Event()
    # The cancellation is slow, so a receipt that runs beside it always finishes first.
    stage.work["mail_receipt"] = receipt_started.set
    stage.work["cancel_purchase"] = lambda: (
        receipt_started.wait(0.5) and threading.Event().wait(0.2)
    )
    pauses = stage.start(answer)["__interrupt__"]
    stage.invoke(Command(resume={pause.id: {"type": "approve"} for pause in pauses}))
    note = (
        "The receipt would say that the order is still pending. `with_config` returns a new "
        "agent, so return `agent.with_config(max_concurrency=1)`."
    )
    stage.expect_ran(*WRITERS[:2], note=note)


def continues_after_an_interruption(answer: Any) -> None:
    from openai import BadRequestError

    class Interrupted(BaseException):
        """Like Ctrl+C, which no middleware catches."""

    def interrupt() -> None:
        raise Interrupted

    stage = Stage(calls("review_digest"), "Hello again.")
    stage.work["review_digest"] = interrupt
    with suppress(Interrupted):
        stage.start(answer)
    calling("the agent, with a new message after a run that was interrupted inside a tool")
    with suppress(BadRequestError):
        stage.invoke({"messages": ["Are you there?"]})
    note = "Keep `close_open_calls` in the list of middleware."
    expect(stage.sent("tool"), "a result for the interrupted call", "none", note)


def refuses_two_tools_with_one_name(answer: Any) -> None:
    stage = Stage("Hello.")
    calling("make_shop_agent, with two tools called browse_catalogue")
    twins = [*stage.tools, Stage("Hello.").tools[0]]
    note = "Keep the starter's first two lines, which compare the tools' names."
    expect_value_error(lambda: answer(stage.script.model(), twins), note)


make_shop_agent = Exercise(
    "make_shop_agent",
    cases=[
        Case("runs the tools that only read, without a pause", runs_readers_at_once),
        Case("pauses for every other tool, to approve or reject it", pauses_for_every_other_tool),
        Case("a tool's crash becomes a safe error for the model", hides_a_crash),
        Case("an invalid decision leaves the call waiting", keeps_call_after_invalid_decision),
        Case("one run asks the model six times at most", stops_after_six_requests),
        Case("cancel and receipt in one reply run in that order", runs_calls_in_order),
        Case("a conversation continues after an interrupted call", continues_after_an_interruption),
        Case("refuses two tools with the same name", refuses_two_tools_with_one_name),
    ],
)


def say(chat: Any, text: str) -> Any:
    calling(f"chat.send({brief(text)})")
    return chat.send(text)


def decide(chat: Any, approve: bool) -> Any:
    pause = chat.waiting()
    expect(pause, "a call that is still waiting", "none", "Answer only one pause at a time.")
    calling(f"chat.decide(chat.waiting().id, {approve}), for {pause.value['name']}")
    return chat.decide(pause.id, approve)


def expect_answer(run: Any, text: str) -> None:
    last = run["messages"][-1].text if isinstance(run, dict) and run.get("messages") else run
    note = "Return what `agent.invoke` returns."
    expect(last == text, f"a run that ends with {brief(text)}", brief(last), note)


def expect_value_error(action: Callable[[], object], note: str) -> None:
    try:
        action()
    except ValueError:
        return
    except Exception as error:
        expect(False, "a ValueError", type(error).__name__, note)
    expect(False, "a ValueError", "no error", note)


def sends_for_the_customer(answer: Any) -> None:
    stage = Stage(calls("purchase_history"), "Here they are.", "Goodbye.")
    chat = stage.chat(answer, ADA)
    expect_answer(say(chat, "My orders?"), "Here they are.")
    note = "Pass `context=self.customer`."
    expect(stage.customers == [ADA], f"a tool run for {ADA}", brief(stage.customers), note)
    say(chat, "Thank you.")
    wanted, note = ["My orders?", "Thank you."], "Use the same thread for each message of a chat."
    expect(stage.sent("user") == wanted, brief(wanted), brief(stage.sent("user")), note)
    extra, note = stage.sent("system"), "Send one message. The agent has its own system prompt."
    expect(not extra, "only the customer's message", f"also {brief(extra)}", note)


def chats_share_nothing(answer: Any) -> None:
    stage = Stage("Hello.", repeat=True)
    for customer in (BUYER, ADA, ADA):
        say(stage.chat(answer, customer), "Hello.")
        note = "This chat can read another chat's messages. Make a new thread id in `__init__`."
        expect(stage.sent("user") == ["Hello."], '["Hello."]', brief(stage.sent("user")), note)


def thread_id_is_never_reused(answer: Any) -> None:
    stage = Stage("Hello.", repeat=True)
    chat = stage.chat(answer, BUYER)
    say(chat, "Hello.")
    chat.__init__(stage.agent, BUYER)  # a new chat, at the address of one that has ended
    say(chat, "Hello.")
    note = "Python reuses the `id()` of an object that is gone. Use `str(uuid4())`."
    expect(stage.sent("user") == ["Hello."], '["Hello."]', brief(stage.sent("user")), note)


def decides_one_call_at_a_time(answer: Any) -> None:
    stage = Stage(calls(*WRITERS), "Done.")
    chat = stage.chat(answer)
    say(chat, "Do all three.")
    for approve in (True, False):
        decide(chat, approve)
        stage.expect_ran(WRITERS[0], note="Give the decision to this one pause, by its id.")
    expect_answer(decide(chat, True), "Done.")
    stage.expect_ran(WRITERS[0], WRITERS[2], note="The third call was approved.")
    note = "The context is not saved. Pass it again when you resume."
    expect(set(stage.customers) == {BUYER}, f"tools run for {BUYER}", brief(stage.customers), note)


def rejects_in_langchains_words(answer: Any) -> None:
    """A recorded model replies only to the rejection that it read."""
    theirs, plain = (Stage(calls("cancel_purchase"), "Sorry.") for _ in range(2))
    plain.agent = plain.pausing_agent()
    [pause] = plain.invoke({"messages": ["Cancel it."]})["__interrupt__"]
    plain.invoke(Command(resume={pause.id: {"type": "reject"}}))
    chat = theirs.chat(answer)
    say(chat, "Cancel it.")
    decide(chat, False)
    wanted, got = plain.sent("tool"), theirs.sent("tool")
    note = "Keep the starter's `decision`, and add no `message` to it."
    expect(got == wanted, brief(wanted), brief(got), note)


def refuses_message_while_waiting(answer: Any) -> None:
    stage = Stage(calls("cancel_purchase"), "It is cancelled.")
    chat = stage.chat(answer)
    say(chat, "Cancel it.")
    note = (
        "A new message would drop the waiting call, with no decision. Test `self.waiting()` first."
    )
    expect_value_error(lambda: say(chat, "Any news?"), note)
    expect_answer(decide(chat, True), "It is cancelled.")


def double_click_approves_nothing_more(answer: Any) -> None:
    stage = Stage(calls(*WRITERS[:2]), "Done.")
    chat = stage.chat(answer)
    say(chat, "Cancel it, and send a receipt.")
    first = chat.waiting().id
    for count in (1, 2):  # another call is waiting, and then none is
        decide(chat, True)
        calling("chat.decide, with the id of a pause that was already answered")
        note = "Raise it if nothing is waiting, or if the waiting pause has another id."
        expect_value_error(lambda: chat.decide(first, True), note)
        stage.expect_ran(*WRITERS[:count], note=note)


CustomerChat = Exercise(
    "CustomerChat",
    cases=[
        Case("sends each message for the customer, in one conversation", sends_for_the_customer),
        Case("two chats share no messages", chats_share_nothing),
        Case("a later chat never gets an old chat's thread", thread_id_is_never_reused),
        Case("approves or rejects one call at a time", decides_one_call_at_a_time),
        Case("passes on a rejection unchanged", rejects_in_langchains_words),
        Case("refuses a message while a call is waiting", refuses_message_while_waiting),
        Case("a double click approves nothing more", double_click_approves_nothing_more),
    ],
)
