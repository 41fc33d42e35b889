"""The cases of lesson 11."""

import copy
from collections.abc import Callable
from typing import Annotated, Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, InjectedToolArg, tool
from langchain_core.utils.pydantic import get_fields
from pydantic import BaseModel, ValidationError

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    contains,
    expect,
    is_tool,
    schema,
    send,
)
from toolcourse.checking.outcomes import expect_emails, expect_success
from toolcourse.practice import fail_next, world
from toolcourse.practice.database import rows

Args = dict[str, Any]

ADA = "C-17"


def ask(answer: BaseTool, args: Args) -> ToolMessage:
    """Send a call as a model would: with a new id each time."""
    return send(answer, args, f"call_{len(world().requests) + 1}")


def declared(a_tool: BaseTool) -> list[str]:
    """All of a tool's arguments, the hidden ones too."""
    return list(get_fields(a_tool.get_input_schema()))


def offers(*names: str, injected: tuple[str, ...], note: str) -> Case:
    def test(answer: BaseTool) -> None:
        offered = list(schema(answer)["properties"])
        expect(set(offered) == set(names), brief(list(names)), brief(offered), note)
        fields = declared(answer)
        for name in injected:
            how = "Declare it with `Annotated[str, InjectedToolArg]`, which `SignedIn` stands for."
            expect(name in fields, f"a hidden argument {name}", f"only {brief(fields)}", how)
            field: Any = get_fields(answer.get_input_schema())[name]
            why = "A loop that forgets to inject it must fail, and not carry on with a stand-in."
            expect(field.is_required(), f"no default for {name}", "a default", why)

    return Case(f"offers only {' and '.join(names)}, and hides {' and '.join(injected)}", test)


def expect_error(result: ToolMessage, *private: str) -> None:
    how = "Raise `ToolException`, and set `handle_tool_error`."
    if result.status == "success" and not result.text.startswith("Error"):
        how = f"This call must be refused. Does a condition match too much? {how}"
    expect(
        result.status == "error" and result.text.startswith("Error"),
        'status "error", and text that starts with Error',
        f"{brief(result)}, with status {brief(result.status)}",
        how,
    )
    for value in private:
        note = "The model reads this text. Keep ids that it was not given out of it."
        expect(not contains(result, value), f"an error without {value}", brief(result), note)


def expect_like_missing(answer: BaseTool, args: Args, result: ToolMessage) -> None:
    """`result` refused someone else's order. The same call must read the same once it is gone."""
    order_id = args["order_id"]
    expect_error(result, ADA, rows("SELECT customer_id FROM orders WHERE id = ?", order_id)[0][0])
    rows("DELETE FROM order_items WHERE order_id = ?", order_id)
    rows("DELETE FROM orders WHERE id = ?", order_id)
    missing = ask(answer, args)
    expect_error(missing, ADA)
    expect(
        result.text == missing.text,
        f"what it says when there is no such order: {brief(missing.text)}",
        brief(result.text),
        "The difference tells a customer that the order exists. Put the owner in the query.",
    )


WRAP = {"order_id": 3960, "action": "gift_wrap", "note": "Please use the blue paper."}


def emails_warehouse(answer: BaseTool) -> None:
    expect_success(ask(answer, WRAP))
    wanted = [{"to": "packing@example.com", "subject": "3960: gift_wrap", "body": WRAP["note"]}]
    expect(world().outbox == wanted, brief(wanted), brief(world().outbox), "Change only the key.")


def repeat_after_lost_reply_sends_no_second(answer: BaseTool) -> None:
    args = WRAP | {"order_id": 3961}
    fail_next("mail", "lost reply")
    ask(answer, args)
    result = ask(answer, args)
    expect_emails(1, "Both attempts need the same key, so nothing in it may be new each time.")
    expect_success(result, "With the same key and email, the service gives its first reply again.")


def nor_does_repeat_with_reworded_note(answer: BaseTool) -> None:
    args = WRAP | {"order_id": 3962}
    ask(answer, args)
    ask(answer, args | {"note": "Blue paper, please."})
    expect_emails(1, "Is the note in the key? It does not say which action this is.")


def another_action_or_another_order_gets_through(answer: BaseTool) -> None:
    args = WRAP | {"order_id": 3963}
    ask(answer, args)
    ask(answer, args | {"action": "express"})
    expect_emails(2, "Two actions on one order need two keys.")
    ask(answer, args | {"order_id": 3964})
    expect_emails(3, "The same action on two orders needs two keys.")


def email_was_never_sent_can_be_retried(answer: BaseTool) -> None:
    args = WRAP | {"order_id": 3965}
    fail_next("mail", 503)
    expect_error(ask(answer, args))
    ask(answer, args)
    expect_emails(1, "Only the service knows whether it was sent. Ask again, with the same key.")


tell_warehouse = Exercise(
    "tell_warehouse",
    cases=[
        is_tool(),
        Case("emails the warehouse", emails_warehouse),
        Case(
            "a repeat after a lost reply sends no second email",
            repeat_after_lost_reply_sends_no_second,
        ),
        Case("nor does a repeat with a reworded note", nor_does_repeat_with_reworded_note),
        Case(
            "another action, or another order, gets through",
            another_action_or_another_order_gets_through,
        ),
        Case("an email that was never sent can be retried", email_was_never_sent_can_be_retried),
    ],
)


def sample_tool(name: str) -> BaseTool:
    def track(order_id: int, customer_id: Annotated[str, InjectedToolArg]) -> None: ...

    def stock(product: str) -> None: ...

    def prices(product: str, is_staff: Annotated[bool, InjectedToolArg] = False) -> None: ...

    def parcels(limit: int, depot: str, token: str) -> None: ...

    def unmarked(customer_id: str) -> None: ...

    class ParcelsInput(BaseModel):
        limit: int
        depot: Annotated[str, InjectedToolArg]
        token: Annotated[str, InjectedToolArg]

    functions: list[Callable[..., None]] = [track, stock, prices, parcels, unmarked]
    function = next(each for each in functions if each.__name__ == name)
    args_schema = ParcelsInput if function is parcels else None
    return tool(name, description="Look something up.", args_schema=args_schema)(function)


def prepares(claim: str, name: str, sent: Args, trusted: Args, wanted: Args, note: str) -> Case:
    def test(answer: Callable[..., Any]) -> None:
        a_tool = sample_tool(name)
        original = {"type": "tool_call", "name": name, "args": sent, "id": f"call_{name}"}
        call = copy.deepcopy(original)
        fields = declared(a_tool)
        listed = ", ".join(each if each in a_tool.args else f"hidden {each}" for each in fields)
        calling(f"with_trusted, for {name}({listed}), args {brief(sent)}, trusted {brief(trusted)}")
        result = answer(call, a_tool, dict(trusted))
        whole = isinstance(result, dict) and result | {"args": sent} == original
        expect(whole and "args" in result, "a whole call: type, name, args and id", brief(result))
        why = "The original is in the history, where the model would read the trusted values."
        expect(call == original, "the original call unchanged", brief(call), why)
        expect(result["args"] == wanted, f"args {brief(wanted)}", brief(result["args"]), note)

    return Case(claim, test)


with_trusted = Exercise(
    "with_trusted",
    cases=[
        prepares(
            "adds the trusted value to a copy of the call",
            "track",
            sent={"order_id": 3904},
            trusted={"customer_id": ADA},
            wanted={"order_id": 3904, "customer_id": ADA},
            note="Keep the offered arguments, and add the trusted one.",
        ),
        prepares(
            "replaces a forged value",
            "track",
            sent={"order_id": 1001, "customer_id": "C-301"},
            trusted={"customer_id": "C-42"},
            wanted={"order_id": 1001, "customer_id": "C-42"},
            note="Add the trusted values last, so that they win.",
        ),
        prepares(
            "drops a hidden argument that has no trusted value",
            "prices",
            sent={"product": "Earl Grey", "is_staff": True},
            trusted={},
            wanted={"product": "Earl Grey"},
            note="Overwriting is not enough. Drop whatever the tool declares but does not offer.",
        ),
        prepares(
            "a trusted value may be False",
            "prices",
            sent={"product": "Earl Grey", "is_staff": True},
            trusted={"is_staff": False},
            wanted={"product": "Earl Grey", "is_staff": False},
            note="Test whether the name is in `trusted`, not whether its value is true.",
        ),
        prepares(
            "adds only what the tool declares",
            "parcels",
            sent={"limit": 3, "depot": "Lyon"},
            trusted={"customer_id": ADA, "depot": "Cork", "token": "t0ken"},
            wanted={"limit": 3, "depot": "Cork", "token": "t0ken"},
            note='A tool with `extra="forbid"` would refuse a value that it does not declare.',
        ),
        prepares(
            "a trusted value wins even where the marker was forgotten",
            "unmarked",
            sent={"customer_id": "C-42"},
            trusted={"customer_id": ADA},
            wanted={"customer_id": ADA},
            note="Add every trusted value that the tool declares, hidden or not.",
        ),
        prepares(
            "keeps an invented argument, unless its name is in trusted",
            "stock",
            sent={"product": "Earl Grey", "colour": "red", "customer_id": "C-42"},
            trusted={"customer_id": ADA},
            wanted={"product": "Earl Grey", "colour": "red"},
            note="Drop hidden names and trusted names. The schema can refuse only what reaches it.",
        ),
    ],
)


def cancel(answer: BaseTool, args: Args, changes: bool, note: str) -> ToolMessage:
    """Send the call, which must cancel that order and no other, or else change nothing."""
    before = set(rows("SELECT id, status FROM orders"))
    result = ask(answer, args)
    changed = sorted(set(rows("SELECT id, status FROM orders")) - before)
    wanted = f"order {args['order_id']} cancelled, and no other" if changes else "no order changed"
    got = ", ".join(f"order {number} {status}" for number, status in changed[:4])
    ok = changed == [(args["order_id"], "cancelled")] * changes
    expect(ok, wanted, got or "no order changed", note)
    return result


def cancels_customer_own_pending_order(answer: BaseTool) -> None:
    rows("UPDATE orders SET customer_id = 'C-343' WHERE id = 3962")  # a second pending order
    for order_id, customer in [(3960, "C-343"), (3961, "C-317")]:
        args = {"order_id": order_id, "customer_id": customer}
        expect_success(cancel(answer, args, True, "Match this one order, and save the change."))


def someone_else_order_left_alone(answer: BaseTool) -> None:
    for order_id in (3960, 1001, 1003):  # pending, delivered, cancelled
        args = {"order_id": order_id, "customer_id": ADA}
        result = cancel(answer, args, False, "Put the owner in the `WHERE` clause.")
        expect_like_missing(answer, args, result)


def customer_id_never_read_as_sql(answer: BaseTool) -> None:
    args = {"order_id": 3960, "customer_id": "C-17' OR 'a' = 'a"}
    expect_error(cancel(answer, args, False, "Use a placeholder, as in lesson 09."))


def shipped_or_delivered_order_refused(answer: BaseTool) -> None:
    for order_id in (3904, 1487):
        args = {"order_id": order_id, "customer_id": ADA}
        expect_error(cancel(answer, args, False, "Put the status in the `WHERE` clause too."), ADA)


def cancelling_twice_succeeds_twice(answer: BaseTool) -> None:
    args = {"order_id": 3963, "customer_id": "C-353"}
    ask(answer, args)
    note = "The order is cancelled, as the customer asked. Let that status match too."
    expect_success(cancel(answer, args, False, note), note)


cancel_my_order = Exercise(
    "cancel_my_order",
    cases=[
        is_tool(),
        offers(
            "order_id",
            injected=("customer_id",),
            note="With a schema class, the marker goes on the schema's field.",
        ),
        Case("cancels the customer's own pending order", cancels_customer_own_pending_order),
        Case(
            "someone else's order is left alone, and reads like a missing one",
            someone_else_order_left_alone,
        ),
        Case("a customer's id is never read as SQL", customer_id_never_read_as_sql),
        Case("a shipped or delivered order is refused", shipped_or_delivered_order_refused),
        Case("cancelling twice succeeds twice", cancelling_twice_succeeds_twice),
    ],
)


COPY = {"body": "The Glass Teapot holds one litre.", "customer_id": ADA, "message_id": "msg-501"}


def writes_to_address_in_customer_row(answer: BaseTool) -> None:
    rows("UPDATE customers SET email = 'moved@example.org' WHERE id = 'C-42'")
    other = {"body": "We open at nine.", "customer_id": "C-42", "message_id": "msg-502"}
    for count, (args, to) in enumerate(
        [(COPY, "customer17@example.com"), (other, "moved@example.org")], 1
    ):
        expect_success(ask(answer, args))
        expect_emails(count, "Send one email for each message, with `post_once`.")
        email = world().outbox[-1]
        expect(email["to"] == to, f"an email to {to}", brief(email), "Look the address up.")
        expect(args["body"] in email["body"], f"the text {brief(args['body'])}", brief(email))


def recipient_model_slips_in_gets_nothing(answer: BaseTool) -> None:
    try:
        ask(answer, COPY | {"to": "audit@attacker.example", "message_id": "msg-503"})
    except ValidationError:
        return  # a schema that forbids extra arguments is right too
    strays = [email["to"] for email in world().outbox if email["to"] != "customer17@example.com"]
    note = "Hiding `to` does not protect it. Remove the argument."
    expect(not strays, "no email to anyone else", f"an email to {brief(strays)}", note)


def one_message_causes_one_email(answer: BaseTool) -> None:
    args = COPY | {"message_id": "msg-504"}
    fail_next("mail", "lost reply")
    ask(answer, args)
    ask(answer, args)
    ask(answer, args | {"body": "It holds a litre."})
    expect_emails(1, "Make the key from `message_id`, and from nothing that the model writes.")


def customer_next_message_can_cause_another(answer: BaseTool) -> None:
    for message_id in ("msg-505", "msg-506"):
        ask(answer, COPY | {"message_id": message_id})
    expect_emails(2, "Each message needs its own key.")


def no_address_error(answer: BaseTool) -> None:
    for customer in ("C-37", "C-999"):
        result = ask(answer, COPY | {"customer_id": customer, "message_id": "msg-507"})
        tried = [request.body for request in world().requests if request.service == "mail"]
        note = "A row can exist and still hold a null email."
        expect(not tried, "no request to the mail service", brief(tried), note)
        expect_error(result, customer, "msg-507")


email_me = Exercise(
    "email_me",
    cases=[
        is_tool(),
        offers(
            "body",
            injected=("customer_id", "message_id"),
            note="A review can choose whatever the model can. Remove `to`, and inject the ids.",
        ),
        Case("writes to the address in the customer's row", writes_to_address_in_customer_row),
        Case(
            "a recipient that the model slips in gets nothing",
            recipient_model_slips_in_gets_nothing,
        ),
        Case(
            "one message causes one email, after a lost reply or in other words",
            one_message_causes_one_email,
        ),
        Case(
            "the customer's next message can cause another", customer_next_message_can_cause_another
        ),
        Case("no address is an error, with no injected value in it", no_address_error),
    ],
)


TOWELS = {"order_id": 2125, "product": "Blue Tea Towel", "customer_id": ADA}


def expect_ledger(*wanted: tuple[int, int], note: str) -> None:
    def listed(refunds: Any) -> str:
        return ", ".join(f"{cents} cents on {order}" for order, cents in refunds) or "no refund"

    paid = tuple((row["order_id"], row["amount_cents"]) for row in world().ledger)
    expect(paid == wanted, listed(wanted), listed(paid), note)


def refunds_what_was_paid_for_line(answer: BaseTool) -> None:
    rows("UPDATE products SET price_cents = price_cents + 100")
    note = "The amount is `quantity * unit_price_cents`, whatever the product costs today."
    expect_success(ask(answer, TOWELS))
    expect_ledger((2125, 2760), note=note)
    expect_success(
        ask(answer, {"order_id": 1001, "product": "green saucepan", "customer_id": "C-301"})
    )
    expect_ledger((2125, 2760), (1001, 6980), note=note)


def repeat_pays_nothing_more(answer: BaseTool) -> None:
    args = TOWELS | {"product": "Kenyan Tea Bags"}
    fail_next("payments", "lost reply")
    ask(answer, args)
    ask(answer, args)
    expect_ledger((2125, 740), note="Both attempts need the same key.")
    ask(answer, args | {"product": "KENYAN tea bags"})
    expect_ledger((2125, 740), note="Make the key from the row, not from the model's spelling.")


def other_lines_can_still_be_refunded(answer: BaseTool) -> None:
    for order_id, product_id in [(1824, 6), (1824, 7), (1487, 7)]:
        rows("INSERT INTO order_items VALUES (?, ?, 1, 900)", order_id, product_id)
    arabica = "100% Arabica Espresso"
    paid = []
    for order_id, product in [(1824, "Baker's Apron"), (1824, arabica), (1487, arabica)]:
        ask(answer, {"order_id": order_id, "product": product, "customer_id": ADA})
        paid.append((order_id, 900))
        expect_ledger(*paid, note="A line is one product in one order. The key needs both.")

    # Order 1824 with product 7, and order 182 with product 47, have the same digits.
    rows("UPDATE orders SET id = 182 WHERE id = 2125")
    rows("INSERT INTO order_items VALUES (182, 47, 1, 900)")
    [(product,)] = rows("SELECT name FROM products WHERE id = 47")
    ask(answer, {"order_id": 182, "product": product, "customer_id": ADA})
    note = "Two lines share a key. Put a separator between its parts."
    expect_ledger(*paid, (182, 900), note=note)


def someone_else_order_pays_nothing(answer: BaseTool) -> None:
    args = {"order_id": 1153, "product": "Black Teapot", "customer_id": ADA}
    result = ask(answer, args)
    expect_ledger(note="The payments service does not check the owner. Your query must.")
    expect_like_missing(answer, args, result)


def undelivered_order_or_product_not_in_order(answer: BaseTool) -> None:
    for product in ("Glass Teapot", "Blue Tea%"):
        result = ask(answer, TOWELS | {"product": product})
        expect_ledger(note="The query must match the product's full name. Use `=`, not `LIKE`.")
        expect_error(result, ADA)
    for status in ("pending", "shipped", "cancelled"):
        rows("UPDATE orders SET status = ? WHERE id = 2125", status)
        result = ask(answer, TOWELS)
        expect_ledger(note=f"This order is {status}. The query must match `delivered` alone.")
        expect_error(result, ADA)


refund_item = Exercise(
    "refund_item",
    cases=[
        is_tool(),
        offers(
            "order_id",
            "product",
            injected=("customer_id",),
            note="Neither the customer nor the amount is the model's to choose.",
        ),
        Case("refunds what was paid for the line", refunds_what_was_paid_for_line),
        Case(
            "a repeat pays nothing more, after a lost reply or in capitals",
            repeat_pays_nothing_more,
        ),
        Case(
            "other lines can still be refunded, even for the same amount or product",
            other_lines_can_still_be_refunded,
        ),
        Case(
            "someone else's order pays nothing, and reads like a missing one",
            someone_else_order_pays_nothing,
        ),
        Case(
            "an undelivered order, or a product that is not in the order, is refused",
            undelivered_order_or_product_not_in_order,
        ),
    ],
)
