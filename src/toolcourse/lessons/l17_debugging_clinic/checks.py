"""The cases of lesson 17.

Finding the cause is the exercise, so the note that a starter earns only says where to look.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from unittest.mock import patch

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool, ToolException
from pydantic import ValidationError

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    contains,
    expect,
    invoke,
    is_tool,
    refuses,
    says,
    schema,
    send,
    takes,
    text_of,
)
from toolcourse.practice import fail_next, world
from toolcourse.practice.database import rows

Answer = Callable[..., Any]
Args = dict[str, Any]


def in_agent(answer: BaseTool, *arguments: Args, context: Args | None = None) -> list[ToolMessage]:
    """The results of one step of calls, in a run that goes on to the model's next reply."""
    from langchain.agents import create_agent

    from toolcourse.models import scripted_model

    calling(f"{answer.name} in an agent, with {' and '.join(map(brief, arguments))}")
    calls = [{"name": answer.name, "args": args} for args in arguments]
    agent: Any = create_agent(scripted_model(calls, "Done."), [answer])
    run = agent.invoke({"messages": ["Hi"]}, {"recursion_limit": 10}, context=context)
    return [message for message in run["messages"] if isinstance(message, ToolMessage)]


def is_error(result: ToolMessage) -> bool:
    return result.status == "error" or text_of(result).startswith("Error")


def expect_holds(result: Any, wanted: str | float, note: str = "") -> None:
    failed = isinstance(result, ToolMessage) and is_error(result)
    found = contains(result, wanted) and not failed
    expect(found, f"a result containing {brief(wanted)}", brief(result), note)


def expect_accepted(history: list[BaseMessage], note: str = "") -> None:
    from openai import BadRequestError

    from toolcourse.models import scripted_model

    try:
        scripted_model("Done.").invoke(history)
    except BadRequestError as error:
        body: Any = error.body
        expect(False, "a history that the service accepts", f"a 400: {body['message']}", note)


def offers_only(name: str) -> Case:
    return Case(f"the model is offered only {name}", takes(**{name: None}).test)


def finds_cheapest(claim: str, note: str = "", **args: Any) -> Case:
    def test(answer: BaseTool) -> None:
        sql = """SELECT name FROM products WHERE category = COALESCE(?, category) AND stock >= ?
                 ORDER BY price_cents, id"""
        name = rows(sql, args.get("category"), args.get("min_stock", 0))[0][0]
        expect_holds(invoke(answer, args), name, note)

    return Case(claim, test)


def stock_exactly_min_stock_enough(answer: BaseTool) -> None:
    [(units,)] = rows("SELECT stock FROM products ORDER BY price_cents, id LIMIT 1")
    finds_cheapest("", min_stock=units).test(answer)


def describes_both_arguments(answer: BaseTool) -> None:
    for name, argument in schema(answer)["properties"].items():
        expect(argument.get("description"), "two descriptions", f"{name} has no description")


cheapest_product = Exercise(
    "cheapest_product",
    cases=[
        is_tool("cheapest_product"),
        finds_cheapest(
            "finds the cheapest coffee",
            "Compare the arguments that were sent with those that the model is shown.",
            category="coffee",
        ),
        finds_cheapest("finds the cheapest linen", category="linen"),
        finds_cheapest("respects min_stock alone", min_stock=500),
        finds_cheapest("respects both together", category="cookware", min_stock=150),
        finds_cheapest("works with neither"),
        takes(category="string", min_stock="integer"),
        Case("a stock of exactly min_stock is enough", stock_exactly_min_stock_enough),
        Case("describes both arguments", describes_both_arguments),
    ],
)


def as_tool_gives_tool_named_loyalty_points(answer: Answer) -> None:
    calling("LoyaltyScheme(3).as_tool()")
    made = answer(3).as_tool()
    expect(isinstance(made, BaseTool), "a tool", f"a {type(made).__name__}")
    is_tool("loyalty_points").test(made)


def model_offered_only_spent_eur(answer: Answer) -> None:
    calling("LoyaltyScheme(3).as_tool()")
    takes(spent_eur=None).test(answer(3).as_tool())


def with_40_euros_earn_120_points_at_rate(answer: Answer) -> None:
    expect_holds(invoke(answer(3).as_tool(), {"spent_eur": 40}), 120)


def each_scheme_keeps_own_rate(answer: Answer) -> None:
    tools = {rate: answer(rate).as_tool() for rate in (2, 7)}
    for rate, made in tools.items():
        note = f"This scheme's rate is {rate}. Do the schemes share one rate?"
        expect_holds(invoke(made, {"spent_eur": 15}), 15 * rate, note)


LoyaltyScheme = Exercise(
    "LoyaltyScheme",
    cases=[
        Case(
            "as_tool() gives a tool named loyalty_points", as_tool_gives_tool_named_loyalty_points
        ),
        Case("the model is offered only spent_eur", model_offered_only_spent_eur),
        Case("40 euros earn 120 points at a rate of 3", with_40_euros_earn_120_points_at_rate),
        Case("each scheme keeps its own rate", each_scheme_keeps_own_rate),
    ],
)


def counts_orders(claim: str, first: str, last: str) -> Case:
    def test(answer: BaseTool) -> None:
        count = rows("SELECT COUNT(*) FROM orders WHERE placed_on BETWEEN ? AND ?", first, last)
        [result] = in_agent(answer, {"first_day": first, "last_day": last})
        expect_holds(result, count[0][0], "Set what was shown beside what came back.")

    return Case(claim, test)


def website_data_still_passes_schema_class(answer: Any) -> None:
    form = {"from": "2026-05-01", "to": "2026-05-09"}
    calling(f"orders_between.args_schema.model_validate({brief(form)})")
    try:
        period = answer.args_schema.model_validate(form)
    except ValidationError:
        note = "The tool and the website share one class, so it must accept both sets of names."
        expect(False, "the data to pass", "a ValidationError", note)
    days = [str(period.first_day), str(period.last_day)]
    expect(days == list(form.values()), brief(list(form.values())), brief(days))


orders_between = Exercise(
    "orders_between",
    cases=[
        is_tool("orders_between"),
        takes(first_day="string", last_day="string"),
        counts_orders("counts the orders in March", "2026-03-01", "2026-03-31"),
        counts_orders("counts a single day", "2026-07-20", "2026-07-20"),
        refuses(
            "a day that does not exist is refused",
            {"first_day": "2026-02-01", "last_day": "2026-02-30"},
            note="Keep the type `date`.",
        ),
        Case(
            "the website's data still passes the schema class",
            website_data_still_passes_schema_class,
        ),
    ],
)


def stock() -> dict[str, int]:
    return dict(rows("SELECT sku, stock FROM products"))


def saves_nothing(claim: str, *counts: Any) -> Case:
    def test(answer: BaseTool) -> None:
        before = stock()
        for count in counts:
            [result] = in_agent(answer, {"sku": "SKU-0002", "count": count})
            got = f"a stock of {stock()['SKU-0002']}"
            note = "The count reached the database. What should have stopped it?"
            expect(stock() == before, f"a stock of {before['SKU-0002']}, as before", got, note)
            expect(is_error(result), "an error result", brief(result))

    return Case(claim, test)


def saves_0_37_and_500(answer: BaseTool) -> None:
    for sku, count in {"SKU-0002": 0, "SKU-0003": 37, "SKU-0009": 500}.items():
        wanted = stock() | {sku: count}
        invoke(answer, {"sku": sku, "count": count})
        expect(stock() == wanted, f"{count} of {sku}, and no other change", f"{stock()[sku]} of it")


def unknown_sku_still_gets_error_result(answer: BaseTool) -> None:
    try:
        [result] = in_agent(answer, {"sku": "SKU-9999", "count": 3})
    except ToolException:
        note = "Keep the line that sets `handle_tool_error`."
        expect(False, "an error result", "a ToolException, which ended the run", note)
    expect(is_error(result), "an error result", brief(result))


def model_still_shown_limits(answer: BaseTool) -> None:
    count = schema(answer)["properties"].get("count", {})
    lowest = count.get("minimum", count.get("exclusiveMinimum", 0) + 1)
    highest = count.get("maximum", count.get("exclusiveMaximum", 0) - 1)
    expect((lowest, highest) == (0, 500), "count with minimum 0 and maximum 500", brief(count))


set_stock = Exercise(
    "set_stock",
    cases=[
        is_tool("set_stock"),
        saves_nothing("a count of 1200 changes nothing, and gets an error", 1200),
        saves_nothing("the same goes for 501, -1, a fraction and a word", 501, -1, 2.5, "many"),
        Case("saves 0, 37 and 500", saves_0_37_and_500),
        Case("an unknown SKU still gets an error result", unknown_sku_still_gets_error_result),
        Case("the model is still shown the limits", model_still_shown_limits),
    ],
)


def prices(claim: str, skus: Any, total: float, note: str = "") -> Case:
    def test(answer: BaseTool) -> None:
        [result] = in_agent(answer, {"skus": skus})
        expect_holds(result, total, note)

    return Case(claim, test)


def model_shown_plain_array(answer: BaseTool) -> None:
    skus = schema(answer)["properties"].get("skus", {})
    note = "A schema that allows a string invites every model to send one."
    expect(skus.get("type") == "array", "skus: array", brief(skus), note)


def anything_but_one_to_ten_skus_gets(answer: BaseTool) -> None:
    eleven = brief(["SKU-0001"] * 11)
    for skus in ['["SKU-0001"] * 2', '["SKU-0001", "SKU-00', "[]", "[1, 2]", eleven]:
        [result] = in_agent(answer, {"skus": skus})
        note = "Read the text as JSON, never run it, and validate what it holds."
        expect(is_error(result), "an error result", brief(result), note)


price_basket = Exercise(
    "price_basket",
    cases=[
        is_tool("price_basket"),
        prices(
            "prices the logged call",
            '["SKU-0001", "SKU-0004"]',
            19,
            "Look closely at the type of what was sent.",
        ),
        prices("prices another basket from that model", '["SKU-0002","SKU-0002","SKU-0003"]', 127),
        prices("a correct call still works", ["SKU-0009", "SKU-0004"], 51.5),
        Case("the model is shown a plain array", model_shown_plain_array),
        Case("anything but one to ten SKUs gets an error", anything_but_one_to_ten_skus_gets),
    ],
)


def names_sold_out(claim: str, *categories: str) -> Case:
    def test(answer: BaseTool) -> None:
        products = rows("SELECT name, category, stock FROM products")
        for category in categories:
            result = send(answer, {"category": category})
            asks = AIMessage("", tool_calls=[{"name": answer.name, "args": {}, "id": "call_1"}])
            expect_accepted([HumanMessage("Hi"), asks, result], "What is this result's content?")
            expect(not is_error(result), "a result that is not an error", brief(result))
            expect(text_of(result).strip(), "something to read", "a blank result")
            wanted = [name for name, kind, units in products if kind == category and not units]
            named = [name for name, _, _ in products if contains(result, name)]
            # One product's name may be part of another's.
            extra = [name for name in named if not any(name in other for other in wanted)]
            right = set(wanted) <= set(named) and not extra
            expect(right, ", ".join(wanted) or "no products", brief(result))

    return Case(claim, test)


def follows_stock_as_changes(answer: BaseTool) -> None:
    rows("UPDATE products SET stock = (sku != 'SKU-0007')")
    names_sold_out("", "coffee", "tea").test(answer)


sold_out = Exercise(
    "sold_out",
    cases=[
        is_tool("sold_out"),
        names_sold_out("names the sold-out tea", "tea"),
        names_sold_out("the run goes on for coffee", "coffee"),
        names_sold_out("gifts, linen and brewing work too", "gifts", "linen", "brewing"),
        Case("follows the stock as it changes", follows_stock_as_changes),
    ],
)


# Bad calls, and words of which at least one would explain each.
BAD_PRICES: list[tuple[Args, tuple[str, ...]]] = [
    ({"price": 24}, ("required", "missing")),
    ({}, ("required", "missing")),
    ({"price_cents": -1}, ("greater", "at least", "positive", "or more", "minimum", "above")),
    ({"price_cents": "a lot"}, ("integer", "number", "int_")),
]


def no_result_holds_code(answer: BaseTool) -> None:
    for code in ("K7Q-2291", "Z9Z-5150", "teatime"):
        for args in [{"price_cents": 2400}, *(args for args, _ in BAD_PRICES)]:
            result = send(answer, args | {"card_code": code})
            note = "The model reads all of this. Where does the text come from?"
            expect(not contains(result, code), f"a result without {code}", brief(result), note)


def each_error_says_what_wrong_with_price(answer: BaseTool) -> None:
    texts = set()
    for args, words in BAD_PRICES:
        result = send(answer, args | {"card_code": "K7Q-2291"})
        expect(is_error(result), "an error result", brief(result))
        helps = contains(result, "price_cents") and any(contains(result, word) for word in words)
        note = "The model needs each problem's `loc` and `msg` to correct its call."
        expect(helps, "the argument's name, and its problem", brief(result), note)
        texts.add(text_of(result))
    expect(len(texts) > 1, "this call's own problem", "the same text for every bad call", note)


card_covers = Exercise(
    "card_covers",
    cases=[
        is_tool("card_covers"),
        offers_only("price_cents"),
        Case("no result holds the code", no_result_holds_code),
        Case(
            "each error says what is wrong with price_cents", each_error_says_what_wrong_with_price
        ),
        *(
            says(claim, {"price_cents": 2400, "card_code": code}, covered)
            for claim, code, covered in [
                ("a card with 40 euros still covers 24", "K7Q-2291", "true"),
                ("a card with 15 euros still does not", "M3X-8804", "false"),
            ]
        ),
    ],
)


def rating(sku: str) -> float:
    sql = "SELECT AVG(rating) FROM reviews JOIN products ON products.id = product_id WHERE sku = ?"
    return float(f"{rows(sql, sku)[0][0]:.1f}")


@contextmanager
def overlapping_queries() -> Iterator[list[sqlite3.Connection]]:
    """Hold a new thread's query until a second begins, and list the connections of the two.

    A race on one connection seldom shows by chance. Behind a lock, the two never meet.
    """
    connections: list[sqlite3.Connection] = []
    meeting = threading.Barrier(2, timeout=1)

    def hold(frame: Any, event: str, function: Any) -> None:
        owner = getattr(function, "__self__", None) if event == "c_call" else None
        db = owner.connection if isinstance(owner, sqlite3.Cursor) else owner
        if isinstance(db, sqlite3.Connection) and function.__name__ == "execute":
            with suppress(threading.BrokenBarrierError):
                meeting.wait()
                connections.append(db)

    before = threading.getprofile()
    threading.setprofile(hold)
    try:
        yield connections
    finally:
        threading.setprofile(before)


def works_safely_for_two_calls_at_once(answer: BaseTool) -> None:
    with suppress(sqlite3.ProgrammingError):  # reported below
        invoke(answer, {"sku": "SKU-0001"})  # fills any cache, which two first calls may both miss
    with overlapping_queries() as connections:
        try:
            in_agent(answer, {"sku": "SKU-0001"}, {"sku": "SKU-0002"})
        except sqlite3.ProgrammingError as error:  # the usual note for this one names the cure
            connections.clear()  # SQLite's guard is on
            note = "What differs between the developer's test and an agent?"
            expect("thread" not in str(error), "two averages", "an error about threads", note)
            raise
        finally:  # the race may raise anything, and its cause is the more useful thing to report
            shared = len(connections) >= 2 and connections[0] is connections[1]
            note = "`check_same_thread=False` only turns the guard off. Connect in each call."
            expect(not shared, "one query at a time on a connection", "two at once", note)


def works_in_agent(answer: BaseTool) -> None:
    sql = "SELECT DISTINCT sku FROM products JOIN reviews ON products.id = product_id ORDER BY sku"
    skus = [sku for (sku,) in rows(sql)[:4]]
    for sku, result in zip(skus, in_agent(answer, *({"sku": sku} for sku in skus)), strict=True):
        expect_holds(result, rating(sku))


def works_directly_and_then_in_agent(answer: BaseTool) -> None:
    expect_holds(invoke(answer, {"sku": "SKU-0002"}), rating("SKU-0002"))
    expect_holds(in_agent(answer, {"sku": "SKU-0002"})[0], rating("SKU-0002"))


def new_review_counts(answer: BaseTool) -> None:
    invoke(answer, {"sku": "SKU-0002"})
    rows("INSERT INTO reviews (product_id, customer_id, rating) VALUES (2, 'C-17', 1)")
    note = "A review was added after the first call. Is an old answer being kept?"
    expect_holds(invoke(answer, {"sku": "SKU-0002"}), rating("SKU-0002"), note)


average_rating = Exercise(
    "average_rating",
    cases=[
        is_tool("average_rating"),
        Case("works safely for two calls at once", works_safely_for_two_calls_at_once),
        Case("works in an agent, for several calls in one step", works_in_agent),
        Case("works directly, and then in an agent", works_directly_and_then_in_agent),
        Case("a new review counts", new_review_counts),
    ],
)


def lists_orders(claim: str, customer: str, args: Args) -> Case:
    def test(answer: BaseTool) -> None:
        try:
            [result] = in_agent(answer, args, context={"customer_id": customer})
        except TypeError as error:
            note = "With no `args_schema`, a `BaseTool` hands `_run` whatever the model sent."
            expect("'customer_id'" not in str(error), "a result", f"a TypeError: {error}", note)
            raise
        if "customer_id" in args and is_error(result):
            return  # to refuse an invented argument is right too
        sql = "SELECT id FROM orders WHERE customer_id IN (?, ?) ORDER BY customer_id != ?, id DESC"
        numbers = [number for (number,) in rows(sql, "C-17", "C-18", customer)]
        wanted = numbers[: args["how_many"]]
        listed = [number for number in numbers if contains(result, number)]
        expect(listed == wanted, f"just {brief(wanted)}, for {customer}", brief(result))

    return Case(claim, test)


def how_many_still_from_1_to_5(answer: BaseTool) -> None:
    calls = [{"how_many": 0}, {"how_many": 6}]
    for result in in_agent(answer, *calls, context={"customer_id": "C-17"}):
        expect(is_error(result), "an error result", brief(result))


recent_orders = Exercise(
    "recent_orders",
    cases=[
        is_tool("recent_orders"),
        offers_only("how_many"),
        lists_orders("lists the customer's two latest orders", "C-17", {"how_many": 2}),
        lists_orders("another customer gets their own", "C-18", {"how_many": 5}),
        lists_orders(
            "the model cannot choose the customer", "C-18", {"how_many": 1, "customer_id": "C-17"}
        ),
        Case("how_many is still from 1 to 5", how_many_still_from_1_to_5),
    ],
)


async def quote(answer: BaseTool, symbol: str) -> ToolMessage:
    call = {"type": "tool_call", "name": answer.name, "args": {"symbol": symbol}, "id": "call_1"}
    calling(f"await {answer.name}.ainvoke, with a tool call whose args are {brief(call['args'])}")
    message: ToolMessage = await answer.ainvoke(call)
    return message


def quotes(symbol: str, price: float) -> Case:
    async def test(answer: BaseTool) -> None:
        result = await quote(answer, symbol)
        note = "The request was never made. Did the tool's body run?"
        expect(world().requests, "a request to the service", "no request", note)
        expect_holds(result, price)

    return Case(f"gives the price of {symbol}", test)


async def failed_request_gives_error_result(answer: BaseTool) -> None:
    fail_next("stocks", *[500] * 5)
    result = await quote(answer, "LEAF")
    expect(is_error(result), "an error result", brief(result))
    note = "The exception's text names an internal address. It belongs in the log."
    expect(not contains(result, "127.0.0.1"), "a sentence of your own", brief(result), note)


async def same_goes_for_timeout_and_failed_connection(answer: BaseTool) -> None:
    import httpx

    for kind in (httpx.ReadTimeout, httpx.ConnectError):
        fault = kind("no reply from 10.0.0.7")
        with (
            patch("httpx.Client.send", side_effect=fault),
            patch("httpx.AsyncClient.send", side_effect=fault),
        ):
            try:
                result = await quote(answer, "CLAY")
            except kind:
                note = "A request can fail with no status. `httpx.HTTPError` covers that too."
                expect(False, "an error result", f"a {kind.__name__}, which ended the run", note)
        expect(is_error(result), "an error result", brief(result))
        expect(not contains(result, "10.0.0.7"), "a sentence of your own", brief(result))


supplier_quote = Exercise(
    "supplier_quote",
    cases=[
        is_tool("supplier_quote"),
        quotes("KETL", 41.2),
        quotes("BEAN", 126.4),
        Case(
            "a failed request gives an error result, with none of the exception's text",
            failed_request_gives_error_result,
        ),
        Case(
            "the same goes for a timeout and a failed connection",
            same_goes_for_timeout_and_failed_connection,
        ),
    ],
)


def chat(*calls_per_turn: int) -> list[BaseMessage]:
    """A conversation that is waiting for the model's next reply."""
    messages: list[BaseMessage] = [SystemMessage("Be brief.")]
    for turn, count in enumerate(calls_per_turn):
        messages.append(HumanMessage(f"Question {turn}"))
        calls = [{"name": "postage", "args": {}, "id": f"call_{turn}_{n}"} for n in range(count)]
        if calls:
            messages.append(AIMessage("", tool_calls=calls))
            messages += [ToolMessage("4.90 EUR", tool_call_id=call["id"]) for call in calls]
        messages.append(AIMessage(f"Answer {turn}"))
    return messages[:-1]


def speakers(messages: list[BaseMessage]) -> str:
    return ", ".join(message.type for message in messages) or "no messages"


Shortened = tuple[list[BaseMessage], int, list[int]]


def shortened(answer: Answer) -> Iterator[Shortened]:
    """What is kept of several chats at each limit, and the lengths of their last 1, 2... turns."""
    for shape in [(1, 1), (2, 0, 1, 0), (0, 3)]:
        messages = chat(*shape)
        lengths = [n for n, message in enumerate(messages[::-1], 1) if message.type == "human"]
        for limit in range(len(messages), 0, -1):
            calling(f"recent_history([{speakers(messages)}], {limit})")
            given = list(messages)
            kept = answer(given, limit)
            expect(isinstance(kept, list), "a list of messages", brief(kept))
            expect(given == messages, "a new list", "the caller's list was changed")
            unbroken = kept == [messages[0], *messages[len(messages) - len(kept) + 1 :]]
            wanted = "the system message, then an unbroken run of the latest messages"
            expect(unbroken, wanted, speakers(kept))
            yield kept, limit, lengths


def service_accepts_result(answer: Answer) -> None:
    accepted = []
    for kept, _, _ in shortened(answer):
        if kept not in accepted:
            expect_accepted(kept, f"It kept: {speakers(kept)}.")
            accepted.append(kept)


def keeps_whole_last_turn(answer: Answer) -> None:
    for kept, _, lengths in shortened(answer):
        note = "The model needs the customer's question, even when that goes over the limit."
        wanted = f"at least the last {lengths[0]} messages"
        expect(len(kept) - 1 >= lengths[0], wanted, speakers(kept), note)


def keeps_to_limit_otherwise(answer: Answer) -> None:
    for kept, limit, lengths in shortened(answer):
        most = max(limit, lengths[0])
        expect(len(kept) - 1 <= most, f"at most {most} after the system message", speakers(kept))


def drops_no_turn_would_fit(answer: Answer) -> None:
    for kept, limit, lengths in shortened(answer):
        least = max((length for length in lengths if length <= limit), default=0)
        expect(len(kept) - 1 >= least, f"at least {least} after the system message", speakers(kept))


recent_history = Exercise(
    "recent_history",
    cases=[
        Case("the service accepts the result, whatever the limit", service_accepts_result),
        Case("keeps the whole of the last turn", keeps_whole_last_turn),
        Case("keeps to the limit otherwise", keeps_to_limit_otherwise),
        Case("drops no turn that would fit", drops_no_turn_would_fit),
    ],
)


def pairs_up(claim: str, *steps: list[str | None], broken: bool = False) -> Case:
    """Each step is the ids of one reply's calls. With `broken`, its last call has bad JSON."""

    def check_step(answer: Answer, ids: list[str | None]) -> list[str]:
        calls: list[Any] = [
            {"name": "stock", "args": {"shelf": n}, "id": id_} for n, id_ in enumerate(ids)
        ]
        invalid = [calls.pop() | {"args": '{"shelf', "error": None}] if broken else []
        asked = [str(call["args"]) for call in calls + invalid]
        ran = []

        def result_of(call: Args) -> ToolMessage:
            ran.append(str(call["args"]))
            return ToolMessage(str(call["args"]), tool_call_id=call["id"] or "")

        calling(f"finish_step, with a reply whose calls have the ids {brief(ids)}")
        given = AIMessage("One moment.", tool_calls=calls, invalid_tool_calls=invalid)
        added = answer(given, result_of)
        expect(isinstance(added, list), "a list of messages", brief(added))
        shape = ", ".join(["ai", *["tool"] * len(ids)])
        expect(speakers(added) == shape, shape, speakers(added), "Every call needs one result.")
        reply, *results = added
        kept = reply.tool_calls + reply.invalid_tool_calls
        same = [str(call["args"]) for call in kept] == asked and reply.text == "One moment."
        expect(same, "the reply's text and requests, unchanged", f"{brief(reply)}, {brief(kept)}")
        expect(sorted(ran) == sorted(asked), "each call run once", brief(ran))
        texts = [result.text for result in results]
        expect(texts == asked, "each call's own result, in order", brief(texts))
        new = [call["id"] for call in kept]
        note = "Only the id pairs a result with its call."
        expect(
            all(new) and len(set(new)) == len(new), "a different id for each call", brief(new), note
        )
        answered = [result.tool_call_id for result in results]
        expect(answered == new, f"results for {brief(new)}", brief(answered), note)
        expect_accepted([HumanMessage("Hi"), *added])
        return new

    def test(answer: Answer) -> None:
        used: list[str] = []
        for ids in steps:
            new = check_step(answer, ids)
            note = f"An earlier reply's calls were given {brief(used)}. Both are in one history."
            expect(set(new).isdisjoint(used), "ids that no other call has", brief(new), note)
            used += new

    return Case(claim, test)


finish_step = Exercise(
    "finish_step",
    cases=[
        pairs_up("answers an ordinary reply", ["call_a", "call_b"], []),
        pairs_up("answers every call from the new server", ["call_0"] * 2, ["a", "b", "a", "a"]),
        pairs_up("copes with ids that are empty or missing", ["", ""], [None, "call_0"]),
        pairs_up("a broken call gets its own result too", ["call_0"] * 2, broken=True),
        pairs_up("no id comes round again in a later reply", ["call_0"], ["call_0"]),
    ],
)
