"""The cases of lesson 11."""

import copy
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Annotated, Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, InjectedToolArg, ToolException, tool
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
from toolcourse.checking.outcomes import (
    expect_emails,
    expect_error,
    expect_like_missing,
    expect_success,
)
from toolcourse.checking.side_effects import (
    expect_refunds,
    expecting_stable_keys,
    fail_next_refunds,
)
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
            why = "A loop that forgets to inject it must fail, and not continue with a default."
            expect(field.is_required(), f"no default for {name}", "a default", why)

    return Case(f"offers only {' and '.join(names)}, and hides {' and '.join(injected)}", test)


def expect_refusal(result: ToolMessage, *private: str) -> None:
    why = (
        "This call must be refused. Does a condition match too much? "
        "If you use `OR`, put brackets around it: `a AND (b OR c)`."
    )
    expect_error(result, note=why)
    for value in private:
        note = "The model reads this text. Keep ids that it was not given out of it."
        expect(not contains(result, value), f"an error without {value}", brief(result), note)


def expect_not_theirs(answer: BaseTool, args: Args, result: ToolMessage) -> None:
    order_id = args["order_id"]
    expect_refusal(result, ADA, rows("SELECT customer_id FROM orders WHERE id = ?", order_id)[0][0])
    expect_like_missing(result, order_id, lambda: ask(answer, args))


WRAP = {"order_id": 3960, "action": "gift_wrap", "note": "Please use the blue paper."}


def emails_warehouse(answer: BaseTool) -> None:
    expect_success(ask(answer, WRAP))
    wanted = [{"to": "packing@example.com", "subject": "3960: gift_wrap", "body": WRAP["note"]}]
    expect(world().outbox == wanted, brief(wanted), brief(world().outbox), "Change only the key.")


def lost_reply_sends_one_email(answer: BaseTool) -> None:
    args = WRAP | {"order_id": 3961}
    fail_next("mail", "lost reply")
    ask(answer, args)
    result = ask(answer, args)
    expect_emails(1, "Both attempts need the same key, so nothing in it may be new each time.")
    expect_success(result, "With the same key and email, the service gives its first reply again.")


def new_note_sends_one_email(answer: BaseTool) -> None:
    args = WRAP | {"order_id": 3962}
    ask(answer, args)
    ask(answer, args | {"note": "Blue paper, please."})
    expect_emails(1, "Leave the note out of the key, because a model may reword it.")


def other_actions_get_through(answer: BaseTool) -> None:
    args = WRAP | {"order_id": 3963}
    ask(answer, args)
    ask(answer, args | {"action": "express"})
    expect_emails(2, "Two actions on one order need two keys.")
    ask(answer, args | {"order_id": 3964})
    expect_emails(3, "The same action on two orders needs two keys.")


def unsent_email_can_be_retried(answer: BaseTool) -> None:
    args = WRAP | {"order_id": 3965}
    fail_next("mail", 503)
    expect_error(ask(answer, args))
    ask(answer, args)
    expect_emails(1, "Only the service knows whether it was sent. Ask again, with the same key.")


def key_never_changes(args: Args) -> Case:
    def test(answer: BaseTool) -> None:
        with expecting_stable_keys():
            ask(answer, args)

    return Case("the key is the same on another day, and after a restart", test)


tell_warehouse = Exercise(
    "tell_warehouse",
    cases=[
        is_tool(),
        Case("emails the warehouse", emails_warehouse),
        Case(
            "a repeat after a lost reply sends no second email",
            lost_reply_sends_one_email,
        ),
        Case("a repeat with a different note sends no second email", new_note_sends_one_email),
        Case(
            "another action, or another order, gets through",
            other_actions_get_through,
        ),
        Case("an email that was never sent can be retried", unsent_email_can_be_retried),
        key_never_changes(WRAP | {"order_id": 3966}),
    ],
)


def sample_tool(name: str) -> BaseTool:
    def track(order_id: int, customer_id: Annotated[str, InjectedToolArg]) -> None: ...

    def prices(product: str, is_staff: Annotated[bool, InjectedToolArg] = False) -> None: ...

    def parcels(limit: int, depot: str, token: str) -> None: ...

    def unmarked(customer_id: str) -> None: ...

    class ParcelsInput(BaseModel):
        limit: int
        depot: Annotated[str, InjectedToolArg]
        token: Annotated[str, InjectedToolArg]

    class OffersInput(BaseModel):  # leaves out is_staff, which still reaches the function
        product: str

    samples: dict[str, tuple[Callable[..., None], type[BaseModel] | Args | None]] = {
        "track": (track, None),
        "prices": (prices, None),
        "offers": (prices, OffersInput),
        "parcels": (parcels, ParcelsInput),
        "unmarked": (unmarked, None),
        # A JSON schema, as an MCP server sends. LangChain makes no fields from it.
        "remote": (unmarked, {"type": "object", "properties": {"customer_id": {"type": "string"}}}),
    }
    function, args_schema = samples[name]
    return tool(name, description="Look something up.", args_schema=args_schema)(function)


def prepare(answer: Callable[..., Any], call: Args, trusted: Args) -> Any:
    a_tool = sample_tool(call["name"])
    calling(
        f"with_trusted, for a tool that shows {brief(list(a_tool.args))} and accepts "
        f"{brief(declared(a_tool))}, with args {brief(call['args'])} and trusted {brief(trusted)}"
    )
    return answer(call, a_tool, dict(trusted))


def call_to(name: str, args: Args) -> Args:
    return {"type": "tool_call", "name": name, "args": copy.deepcopy(args), "id": f"call_{name}"}


def prepares(claim: str, name: str, sent: Args, trusted: Args, wanted: Args, note: str) -> Case:
    def test(answer: Callable[..., Any]) -> None:
        original, call = call_to(name, sent), call_to(name, sent)
        result = prepare(answer, call, trusted)
        whole = isinstance(result, dict) and result | {"args": sent} == original
        expect(whole and "args" in result, "a whole call: type, name, args and id", brief(result))
        why = (
            "The original is in the history, where the model would read the trusted values. "
            'A copy of `call` still shares its `"args"` dict, so copy that too.'
        )
        expect(call == original, "the original call unchanged", brief(call), why)
        expect(result["args"] == wanted, f"args {brief(wanted)}", brief(result["args"]), note)

    return Case(claim, test)


def stops(claim: str, name: str, sent: Args, note: str) -> Case:
    def test(answer: Callable[..., Any]) -> None:
        try:
            result = prepare(answer, call_to(name, sent), {"customer_id": ADA})
        except ToolException as error:
            why = "The model will read this error. Keep the trusted values out of it."
            expect(ADA not in str(error), f"an error without {ADA}", brief(str(error)), why)
        else:
            expect(False, "a ToolException", brief(result), note)

    return Case(claim, test)


ONLY_SHOWN = "Refuse every name that is not in `a_tool.args`."

with_trusted = Exercise(
    "with_trusted",
    cases=[
        prepares(
            "adds the trusted value to a copy of the call",
            "track",
            sent={"order_id": 3904},
            trusted={"customer_id": ADA},
            wanted={"order_id": 3904, "customer_id": ADA},
            note="Keep the model's arguments, and add the trusted one.",
        ),
        prepares(
            "adds only what the tool accepts",
            "parcels",
            sent={"limit": 3},
            trusted={"customer_id": ADA, "depot": "Cork", "token": "t0ken"},
            wanted={"limit": 3, "depot": "Cork", "token": "t0ken"},
            note="Add a name only if it is in `a_tool.get_input_schema().model_fields` or in "
            "`a_tool.args`.",
        ),
        stops(
            "refuses an is_staff that is in the function, but not in the schema class",
            "offers",
            sent={"product": "Earl Grey", "is_staff": True},
            note=f"This value would reach the function. {ONLY_SHOWN}",
        ),
        stops(
            "refuses a hidden argument that has no trusted value",
            "prices",
            sent={"product": "Earl Grey", "is_staff": True},
            note=ONLY_SHOWN,
        ),
        stops(
            "refuses a customer_id from the model",
            "track",
            sent={"order_id": 1001, "customer_id": "C-301"},
            note=ONLY_SHOWN,
        ),
        prepares(
            "adds a trusted value that the model was shown, but left out",
            "unmarked",
            sent={},
            trusted={"customer_id": ADA},
            wanted={"customer_id": ADA},
            note="Go through the names in `trusted`, and not only those that the model sent.",
        ),
        prepares(
            "a trusted value may be False",
            "prices",
            sent={"product": "Earl Grey"},
            trusted={"is_staff": False},
            wanted={"product": "Earl Grey", "is_staff": False},
            note="Test whether the name is in `trusted`, not whether its value is true.",
        ),
        prepares(
            "a trusted value wins, even if the tool forgot to hide the argument",
            "unmarked",
            sent={"customer_id": "C-42"},
            trusted={"customer_id": ADA},
            wanted={"customer_id": ADA},
            note="Add the trusted values last, so that they replace the model's values.",
        ),
        prepares(
            "a trusted value also wins for a tool from another program",
            "remote",
            sent={"customer_id": "C-42"},
            trusted={"customer_id": ADA, "token": "t0ken"},
            wanted={"customer_id": ADA},
            note="This tool's names are only in `a_tool.args`. Look in both lists.",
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


def cancels_own_order(answer: BaseTool) -> None:
    rows("UPDATE orders SET customer_id = 'C-343' WHERE id = 3962")  # a second pending order
    note = (
        "The `WHERE` must match this one order. To allow either of two statuses, use `IN`. "
        "Keep the `, db` in the `with` line, which saves the change."
    )
    for order_id, customer in [(3960, "C-343"), (3961, "C-317")]:
        args = {"order_id": order_id, "customer_id": customer}
        expect_success(cancel(answer, args, True, note))


def leaves_other_orders_alone(answer: BaseTool) -> None:
    for order_id in (3960, 1001, 1003):  # pending, delivered, cancelled
        args = {"order_id": order_id, "customer_id": ADA}
        result = cancel(answer, args, False, "Put the owner in the `WHERE` clause.")
        expect_not_theirs(answer, args, result)


def customer_id_never_read_as_sql(answer: BaseTool) -> None:
    args = {"order_id": 3960, "customer_id": "C-17' OR 'a' = 'a"}
    expect_refusal(cancel(answer, args, False, "Use a `?` placeholder for each value."))


def shipped_or_delivered_order_refused(answer: BaseTool) -> None:
    note = "Allow only the statuses 'pending' and 'cancelled' in the `WHERE` clause."
    for order_id in (3904, 1487):
        args = {"order_id": order_id, "customer_id": ADA}
        expect_refusal(cancel(answer, args, False, note), ADA)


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
            note="Give the field in `CancelInput` the type `SignedIn` too.",
        ),
        Case("cancels the customer's own pending order", cancels_own_order),
        Case(
            "someone else's order is left alone, and reads like a missing one",
            leaves_other_orders_alone,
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
        result = ask(answer, args)
        for sent in (each.body or {} for each in world().requests if each.service == "mail"):
            note = "`rows[0]` is a whole row. Its first column is `rows[0][0]`."
            expect(not isinstance(sent.get("to"), list), "one address", brief(sent), note)
        expect_success(result)
        expect_emails(count, "Send one email for each message, with `post_once`.")
        email = world().outbox[-1]
        expect(email["to"] == to, f"an email to {to}", brief(email), "Look the address up.")
        expect(args["body"] in email["body"], f"the text {brief(args['body'])}", brief(email))


def ignores_forged_recipient(answer: BaseTool) -> None:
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


def next_message_gets_its_email(answer: BaseTool) -> None:
    for message_id in ("msg-505", "msg-506"):
        ask(answer, COPY | {"message_id": message_id})
    expect_emails(2, "Each message needs its own key.")


def no_address_error(answer: BaseTool) -> None:
    for customer in ("C-37", "C-999"):
        result = ask(answer, COPY | {"customer_id": customer, "message_id": "msg-507"})
        tried = [request.body for request in world().requests if request.service == "mail"]
        note = "A row can exist and still have `None` as its email."
        expect(not tried, "no request to the mail service", brief(tried), note)
        expect_refusal(result, customer, "msg-507")


email_me = Exercise(
    "email_me",
    cases=[
        is_tool(),
        offers(
            "body",
            injected=("customer_id", "message_id"),
            note="The model must not choose the recipient. Remove `to`, and inject the ids.",
        ),
        Case("writes to the address in the customer's row", writes_to_address_in_customer_row),
        Case(
            "a recipient that the model adds gets nothing",
            ignores_forged_recipient,
        ),
        Case(
            "one message causes one email, after a lost reply or in other words",
            one_message_causes_one_email,
        ),
        Case("the customer's next message can cause another", next_message_gets_its_email),
        key_never_changes(COPY | {"message_id": "msg-508"}),
        Case("no address is an error, with no injected value in it", no_address_error),
    ],
)


TOWELS = {"order_id": 2125, "product": "Blue Tea Towel", "customer_id": ADA}
AMOUNT = (
    "Pay `quantity * unit_price_cents` with `refund_once`. A row of `ORDER_LINES` holds the "
    "`product_id`, the quantity and the price, in that order."
)
NO_ROW = "If no row matches, the list is empty. Test for that, and raise a `ToolException`."
OTHER_PRODUCT = "That is another product's price. Join all four conditions with `AND`."
WHOLE_ORDER = "That is the price of the whole order. Pay the smaller of the two amounts."
SHARED_KEY = (
    "Two different refunds got the same key. Use an f-string with the order and the `product_id`."
)


def expect_next_refund(answer: BaseTool, args: Args, cents: int) -> None:
    """The call pays this much. If it does not, what it did pay points to the mistake."""
    order_id, ledger = args["order_id"], world().ledger
    before = [(row["order_id"], row["amount_cents"]) for row in ledger]
    result = ask(answer, args)
    for sent in (each.body or {} for each in world().requests if each.method == "POST"):
        amount, note = sent.get("amount_cents"), "The prices are in cents. Do not divide by 100."
        expect(not isinstance(amount, float), "a whole number of cents", brief(amount), note)
    expect_success(result, "Check the four conditions, and that the values are in their order.")
    sql = "SELECT quantity * unit_price_cents FROM order_items WHERE order_id = ?"
    prices = [price for (price,) in rows(sql, order_id)]
    causes = dict.fromkeys(prices, OTHER_PRODUCT) | {sum(prices): WHOLE_ORDER}
    if before:
        causes[0] = SHARED_KEY
    paid = sum(row["amount_cents"] for row in ledger[len(before) :])
    expect_refunds(*before, (order_id, cents), note=causes.get(paid, AMOUNT))
    expect(result.content not in ("", "null"), "a result", "None", "Return `refund_once(...)`.")


def refunds_what_was_paid(answer: BaseTool) -> None:
    rows("UPDATE products SET price_cents = price_cents + 100")
    expect_next_refund(answer, TOWELS, 2760)
    saucepans = {"order_id": 1001, "product": "green saucepan", "customer_id": "C-301"}
    expect_next_refund(answer, saucepans, 6980)


def repeat_pays_nothing_more(answer: BaseTool) -> None:
    args = TOWELS | {"product": "Kenyan Tea Bags"}
    fail_next_refunds("lost reply")
    ask(answer, args)
    ask(answer, args)
    expect_refunds((2125, 740), note="Both attempts need the same key.")
    ask(answer, args | {"product": "KENYAN tea bags"})
    expect_refunds((2125, 740), note="Make the key from the row, not from the model's spelling.")


def forgotten_keys_pay_nothing_more(answer: BaseTool) -> None:
    note = "A key is not enough, because the service forgets it. Pay with `refund_once`."
    paid = []
    for product, cents, lost in [("Blue Tea Towel", 2760, False), ("Kenyan Tea Bags", 740, True)]:
        if lost:
            fail_next_refunds("lost reply")
        for _ in range(2):
            ask(answer, TOWELS | {"product": product})
            world().idempotency_keys.clear()
        paid.append((2125, cents))
        expect_refunds(*paid, note=note)


def pays_only_what_is_left(answer: BaseTool) -> None:
    world().ledger.append({"id": "refund_1", "order_id": 2125, "amount_cents": 10_000})
    ask(answer, TOWELS)
    paid = sum(row["amount_cents"] for row in world().ledger[1:])
    note = (
        "The four towels cost 2760 cents, but earlier refunds have left only 1480 on this order. "
        "Pay the smaller of the towels' total and `left_to_refund(order_id)`."
    )
    expect(paid == 1480, "a refund of 1480 cents", f"{paid} cents" if paid else "no refund", note)


def repeat_for_most_of_an_order_pays_nothing_more(answer: BaseTool) -> None:
    # After this refund, less is left than the line cost, so a repeat works out another amount.
    for _ in range(2):
        ask(answer, TOWELS | {"product": "Yellow Frying Pan"})
    expect_refunds((2125, 7980), note="Leave the amount out of the key. It can change.")


def nothing_left_sends_no_payment(answer: BaseTool) -> None:
    world().ledger.append({"id": "refund_1", "order_id": 1009, "amount_cents": 1640})
    result = ask(answer, {"order_id": 1009, "product": "Red Butter Dish", "customer_id": "C-322"})
    sent = [request.body for request in world().requests if request.method == "POST"]
    note = "The whole order was refunded earlier. `refund_once` does not send a refund of 0 cents."
    expect(not sent, "no request to pay", brief(sent), note)
    expect_error(result, note=note)


def reports_the_payment_once(answer: BaseTool) -> None:
    fail_next_refunds("lost reply")
    results = [ask(answer, TOWELS) for _ in range(3)]
    texts = [result.text for result in results if result.status == "success"]
    calling("refund_item, three times, with the first reply lost")
    note = "Return the result of `refund_once`, not your own text. It knows when a refund is new."
    once = sum("27.60" in text for text in texts) == 1
    expect(once, "one result that reports 27.60 euros", brief(texts), note)


def overlapping_calls_report_one_payment(answer: BaseTool) -> None:
    second: list[Future[ToolMessage]] = []

    class Overtaken(dict[Any, Any]):
        """Holds the first payment at the service, while the same call is made again."""

        def setdefault(self, *entry: Any) -> Any:
            if not self.get("held"):
                self["held"] = True
                second.append(pool.submit(ask, answer, TOWELS))
                wait(second, timeout=2)  # an answer with a lock makes the second call wait
            return super().setdefault(*entry)

    world().idempotency_keys = Overtaken()
    with ThreadPoolExecutor(1) as pool:
        texts = [ask(answer, TOWELS).text, *(call.result().text for call in second)]
    calling("refund_item, twice at the same moment")
    note = "A model that reads this may report two refunds. Return the result of `refund_once`."
    expect(second, "a payment with an idempotency key", "no key", "Use `refund_once`.")
    expect_refunds((2125, 2760), note="Both calls need the same key.")
    expect(texts[0] != texts[1], "one result that reports a new payment", brief(texts), note)


def unknown_outcome_can_be_retried(answer: BaseTool) -> None:
    note = "A 409 means that another attempt is still running, and that attempt may fail."
    for status in (409, 503):
        fail_next_refunds(status)
        result = ask(answer, TOWELS)
        if world().ledger:  # the tool tried again by itself
            break
        expect_error(result, note="Nothing was paid, so this must not be a success.")
        expect(not contains(result, "already"), "an unknown outcome", brief(result), note)
    ask(answer, TOWELS)
    expect_refunds((2125, 2760), note="The earlier attempts paid nothing, so this one must pay.")


def empty_reply_is_a_success(answer: BaseTool) -> None:
    fail_next_refunds("empty reply")
    expect_success(ask(answer, TOWELS), "The service paid, and sent a 204, which has no body.")


def unpaid_refund_is_not_recorded(answer: BaseTool) -> None:
    fail_next_refunds(202)
    note = "The service accepted the request with a 202, but did not pay. Use `refund_once`."
    expect_error(ask(answer, TOWELS), note=note)
    ask(answer, TOWELS)
    expect_refunds((2125, 2760), note="The first attempt paid nothing, so this one must pay.")


def each_product_gets_its_refund(answer: BaseTool) -> None:
    for order_id, product_id in [(1824, 6), (1824, 7), (1487, 7)]:
        rows("INSERT INTO order_items VALUES (?, ?, 1, 900)", order_id, product_id)
    arabica = "100% Arabica Espresso"
    paid = []
    for order_id, product in [(1824, "Baker's Apron"), (1824, arabica), (1487, arabica)]:
        ask(answer, {"order_id": order_id, "product": product, "customer_id": ADA})
        paid.append((order_id, 900))
        expect_refunds(*paid, note=SHARED_KEY)

    # Order 1824 with product 7, and order 182 with product 47, have the same digits.
    rows("UPDATE orders SET id = 182 WHERE id = 2125")
    rows("INSERT INTO order_items VALUES (182, 47, 1, 900)")
    [(product,)] = rows("SELECT name FROM products WHERE id = 47")
    ask(answer, {"order_id": 182, "product": product, "customer_id": ADA})
    note = "Two different refunds got the same key. Put a separator between its parts."
    expect_refunds(*paid, (182, 900), note=note)


def other_orders_pay_nothing(answer: BaseTool) -> None:
    args = {"order_id": 1153, "product": "Black Teapot", "customer_id": ADA}
    result = ask(answer, args)
    expect_refunds(note="The payments service does not check the owner. Your query must.")
    expect_not_theirs(answer, args, result)


def product_must_be_in_that_order(answer: BaseTool) -> None:
    note = "This customer bought the towels, but in order 2125. Put the order in the `WHERE`."
    for order_id in (1824, 1153):  # her own, and someone else's
        result = ask(answer, TOWELS | {"order_id": order_id})
        expect_refunds(note=note)
        expect_error(result, note=note)


def refuses_wrong_status_or_product(answer: BaseTool) -> None:
    for product in ("Glass Teapot", "Blue Tea%"):
        result = ask(answer, TOWELS | {"product": product})
        expect_refunds(note="The query must match the product's full name. Use `=`, not `LIKE`.")
        expect_refusal(result, ADA)
    for status in ("pending", "shipped", "cancelled"):
        rows("UPDATE orders SET status = ? WHERE id = 2125", status)
        result = ask(answer, TOWELS)
        expect_refunds(note=f"We changed this order to {status}. Match only `delivered`.")
        expect_refusal(result, ADA)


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
        Case("refunds what was paid for the product", refunds_what_was_paid),
        Case(
            "a repeat pays nothing more, after a lost reply or in capitals",
            repeat_pays_nothing_more,
        ),
        Case(
            "a product from a different order pays nothing",
            product_must_be_in_that_order,
            if_raised=NO_ROW,
        ),
        Case("each product in each order gets its own refund", each_product_gets_its_refund),
        key_never_changes(TOWELS),
        Case(
            "a repeat pays nothing when the service has forgotten its keys",
            forgotten_keys_pay_nothing_more,
        ),
        Case("pays only what is left after an earlier refund", pays_only_what_is_left),
        Case(
            "a repeat pays nothing when less is left than the product cost",
            repeat_for_most_of_an_order_pays_nothing_more,
        ),
        Case("after a 409 or a 503, the refund can be tried again", unknown_outcome_can_be_retried),
        Case("an empty reply with status 204 is a success", empty_reply_is_a_success),
        Case("sends no payment when nothing is left", nothing_left_sends_no_payment),
        Case("reports the payment once, and not for each repeat", reports_the_payment_once),
        Case(
            "two calls at the same moment report one payment", overlapping_calls_report_one_payment
        ),
        Case("a request that is accepted but not paid is an error", unpaid_refund_is_not_recorded),
        Case(
            "someone else's order pays nothing, and reads like a missing one",
            other_orders_pay_nothing,
        ),
        Case(
            "an undelivered order, or a product that is not in the order, is refused",
            refuses_wrong_status_or_product,
        ),
    ],
)
