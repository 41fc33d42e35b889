"""The cases of lesson 17.

Finding the cause is the exercise, so a starter's feedback only says where to look.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool, ToolException
from langchain_core.utils.function_calling import convert_to_openai_tool

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    contains,
    describes_arguments,
    expect,
    gives,
    invoke,
    is_tool,
    refuses,
    requires,
    says_error,
    schema,
    send,
    takes,
    text_of,
)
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
        expect(False, "a history that the provider accepts", f"a 400: {body['message']}", note)


def prices_deluxe_hampers(answer: BaseTool) -> None:
    kind = "style" if "style" in answer.args else "config"
    note = "Does the function receive the value that was sent? Its argument must be called `style`."
    gives("", {"quantity": 2, kind: "deluxe"}, {"total_eur": 120}, note).test(answer)


hamper_price = Exercise(
    "hamper_price",
    cases=[
        is_tool("hamper_price"),
        Case("two deluxe hampers cost 120 euros", prices_deluxe_hampers),
        takes(quantity="integer", style="string"),
        requires("quantity"),
        gives("a hamper is classic by default", {"quantity": 3}, {"total_eur": 105}),
        gives(
            "one classic hamper costs 35", {"quantity": 1, "style": "classic"}, {"total_eur": 35}
        ),
        refuses(
            "refuses an unknown style",
            {"quantity": 1, "style": "royal"},
            note="Keep the starter's `Literal`.",
        ),
    ],
)


def why_not_cheapest(answer: BaseTool, args: Args, result: Any) -> str:
    if not args.keys() <= answer.args.keys():
        return "Compare the arguments that were sent with those that the model is shown."
    defaults = {name: spec.get("default") for name, spec in answer.args.items() if name not in args}
    if not contains(result, "Nothing matches"):
        return ""
    if defaults.get("min_stock", 0) is None:
        return "In SQL, `stock >= NULL` is never true. Give `min_stock` the default 0."
    if defaults.get("category") is not None:
        return "The SQL matches any category only for `None`. Give `category` that default."
    return ""


def finds_cheapest(claim: str, **args: Any) -> Case:
    def test(answer: BaseTool) -> None:
        sql = """SELECT name FROM products WHERE category = COALESCE(?, category) AND stock >= ?
                 ORDER BY price_cents, id"""
        name = rows(sql, args.get("category"), args.get("min_stock", 0))[0][0]
        result = invoke(answer, args)
        expect_holds(result, name, why_not_cheapest(answer, args, result))

    return Case(claim, test)


def stock_exactly_min_stock_enough(answer: BaseTool) -> None:
    [(units,)] = rows("SELECT stock FROM products ORDER BY price_cents, id LIMIT 1")
    finds_cheapest("", min_stock=units).test(answer)


def sold_out_product_counts_by_default(answer: BaseTool) -> None:
    [(name,)] = rows("SELECT name FROM products ORDER BY price_cents, id LIMIT 1")
    rows("UPDATE products SET stock = 0 WHERE name = ?", name)
    expect_holds(
        invoke(answer, {}), name, "Keep the starter's default for `min_stock`, which is 0."
    )


cheapest_product = Exercise(
    "cheapest_product",
    cases=[
        is_tool("cheapest_product"),
        finds_cheapest("finds the cheapest coffee", category="coffee"),
        finds_cheapest("finds the cheapest linen", category="linen"),
        finds_cheapest("respects min_stock alone", min_stock=500),
        finds_cheapest("respects both together", category="cookware", min_stock=150),
        finds_cheapest("works with neither"),
        takes(category="string", min_stock="integer"),
        Case("a stock of exactly min_stock is enough", stock_exactly_min_stock_enough),
        describes_arguments(),
        Case("with no min_stock, any stock is enough", sold_out_product_counts_by_default),
    ],
)


def gives_named_tool(answer: Answer) -> None:
    calling("LoyaltyScheme(3).as_tool()")
    try:
        made = answer(3).as_tool()
    except ValueError as error:
        is_twice = isinstance(getattr(answer, "loyalty_points", None), BaseTool)
        note = "`loyalty_points` is already a tool. Remove the `@tool` line above it."
        expect(not is_twice, "a tool", f"ValueError: {error}", note)
        raise
    note = "Make the tool inside `as_tool`, with `tool(...)`, and return it."
    expect(isinstance(made, BaseTool), "a tool", f"a {type(made).__name__}", note)
    is_tool("loyalty_points").test(made)


def model_offered_only_spent_eur(answer: Answer) -> None:
    calling("LoyaltyScheme(3).as_tool()")
    takes(spent_eur=None).test(answer(3).as_tool())


def works_out_points(answer: Answer) -> None:
    expect_holds(invoke(answer(3).as_tool(), {"spent_eur": 40}), 120)


def each_scheme_keeps_own_rate(answer: Answer) -> None:
    tools = {rate: answer(rate).as_tool() for rate in (2, 7)}
    for rate, made in tools.items():
        note = f"This scheme's rate is {rate}. Do the schemes share one rate?"
        expect_holds(invoke(made, {"spent_eur": 15}), 15 * rate, note)


LoyaltyScheme = Exercise(
    "LoyaltyScheme",
    cases=[
        Case("as_tool() gives a tool named loyalty_points", gives_named_tool),
        Case("the model is offered only spent_eur", model_offered_only_spent_eur),
        Case("40 euros earn 120 points at a rate of 3", works_out_points),
        Case("each scheme keeps its own rate", each_scheme_keeps_own_rate),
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
            note = "The count reached the database. Is `args_schema` still a dict?"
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
        saves_nothing("501, -1, a fraction and a word are refused too", 501, -1, 2.5, "many"),
        Case("saves 0, 37 and 500", saves_0_37_and_500),
        Case("an unknown code still gets an error result", unknown_sku_still_gets_error_result),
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


def other_text_gets_error(answer: BaseTool) -> None:
    eleven = brief(["SKU-0001"] * 11)
    for skus in ['["SKU-0001"] * 2', '["SKU-0001", "SKU-00', "[]", "[1, 2]", eleven]:
        [result] = in_agent(answer, {"skus": skus})
        note = "Read the text as JSON, never run it, and validate what it holds."
        expect(is_error(result), "an error result", brief(result), note)


def long_text_gets_error(answer: BaseTool) -> None:
    try:
        [result] = in_agent(answer, {"skus": "[" * 100_000})
    except RecursionError:
        note = "So many brackets are too deep for `json.loads`. Decode at most 300 characters."
        expect(False, "an error result", "a RecursionError, which ended the run", note)
    expect(is_error(result), "an error result", brief(result))


price_basket = Exercise(
    "price_basket",
    cases=[
        is_tool("price_basket"),
        prices(
            "prices the call from the report",
            '["SKU-0001", "SKU-0004"]',
            19,
            "Look closely at the type of what was sent.",
        ),
        prices("prices another basket from that model", '["SKU-0002","SKU-0002","SKU-0003"]', 127),
        prices("a correct call still works", ["SKU-0009", "SKU-0004"], 51.5),
        Case("the model is shown a plain array", model_shown_plain_array),
        Case("anything except one to ten codes gets an error", other_text_gets_error),
        Case("a very long text gets an error too", long_text_gets_error),
        prices(
            "prices ten codes that are sent as text",
            json.dumps(["SKU-0001"] * 10),
            125,
            "Ten codes take 120 characters. Decode a text of up to 300.",
        ),
    ],
)


def names_sold_out(claim: str, *categories: str) -> Case:
    def test(answer: BaseTool) -> None:
        products = rows("SELECT name, category, stock FROM products")
        for category in categories:
            result = send(answer, {"category": category})
            asks = AIMessage("", tool_calls=[{"name": answer.name, "args": {}, "id": "call_1"}])
            note = "What is this result's content?"
            if isinstance(result.content, list) and result.content:
                note = (
                    "This call was made outside an agent, unlike those of `replay`. There, a list "
                    "of strings is not turned into text. Put the list in a dict."
                )
            expect_accepted([HumanMessage("Hi"), asks, result], note)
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
        names_sold_out("the run continues for coffee", "coffee"),
        names_sold_out("gifts, linen and brewing work too", "gifts", "linen", "brewing"),
        Case("follows the stock as it changes", follows_stock_as_changes),
    ],
)


def basket(*lines: tuple[str, float]) -> Args:
    return {"items": [{"sku": sku, "quantity": quantity} for sku, quantity in lines]}


def fits_strict_mode(answer: BaseTool) -> None:
    sent = convert_to_openai_tool(answer, strict=True)["function"]["parameters"]["properties"]
    fields = sent["items"].get("items", {}).get("properties", {})
    found = {name: field.get("type") for name, field in fields.items()}
    expect(
        found == {"sku": "string", "quantity": "integer"},
        "an array of objects, each with a string sku and an integer quantity",
        brief(sent["items"]),
        "In strict mode, an object may have only the keys that its schema names. To name them, "
        "write a schema class with a `str` and an `int`, and use `list[YourClass]`.",
    )


LIST_LENGTH = "`min_length` works on a list too. `ge` and `le` are only for numbers."


def reads_items_as_instances(answer: BaseTool) -> None:
    try:
        invoke(answer, basket(("SKU-0001", 2)))
    except TypeError as error:
        note = 'Each item is an instance of your class. Write `item.sku`, and not `item["sku"]`.'
        expect("not subscriptable" not in str(error), "a total", f"TypeError: {error}", note)
        raise


basket_total = Exercise(
    "basket_total",
    cases=[
        is_tool("basket_total"),
        takes(items=None),
        Case("in strict mode, the model can send a sku and a quantity", fits_strict_mode),
        Case("reads the fields of each item", reads_items_as_instances),
        gives("prices one product", basket(("SKU-0001", 2)), {"total_eur": 25.0}),
        gives("adds up several", basket(("SKU-0002", 99), ("SKU-0001", 1)), {"total_eur": 2388.5}),
        says_error("reports a code that no product has", basket(("SKU-9999", 1))),
        refuses("refuses an empty list", basket(), note=LIST_LENGTH),
        refuses(
            "refuses a quantity outside 1 to 99", basket(("SKU-0001", 0)), basket(("SKU-0001", 100))
        ),
        gives(
            "adds up a code that appears twice",
            basket(("SKU-0001", 2), ("SKU-0001", 1)),
            {"total_eur": 37.5},
            "A dict keeps only one quantity for each code. Loop over the list itself.",
        ),
    ],
)


def expect_own_orders(answer: BaseTool, customer: str, how_many: int, note: str = "") -> None:
    [result] = in_agent(answer, {"how_many": how_many}, context={"customer_id": customer})
    sql = "SELECT id FROM orders WHERE customer_id = ? ORDER BY id DESC LIMIT ?"
    wanted = json.dumps({"orders": [number for (number,) in rows(sql, customer, how_many)]})
    expect(result.text == wanted, f"{wanted}, for {customer}", result.text, note)


def each_customer_gets_own_orders(answer: BaseTool) -> None:
    note = "Another customer asked the same question before. What do the two calls share?"
    for how_many in (2, 5):
        expect_own_orders(
            answer,
            "C-17",
            how_many,
            "Is an old answer being kept? And is the newest order still first?",
        )
        expect_own_orders(answer, "C-18", how_many, note)


def new_order_is_listed(answer: BaseTool) -> None:
    note = "The customer placed an order after their first question. Is an old answer being kept?"
    expect_own_orders(answer, "C-17", 3, note)
    rows("INSERT INTO orders VALUES (9001, 'C-17', '2026-12-31', 'pending')")
    expect_own_orders(answer, "C-17", 3, note)


latest_orders = Exercise(
    "latest_orders",
    cases=[
        is_tool("latest_orders"),
        takes(how_many="integer"),
        Case("each customer gets their own orders", each_customer_gets_own_orders),
        Case("a new order is listed at once", new_order_is_listed),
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
            wanted = "the system message, then the latest messages with none missing"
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


def keeps_turns_that_fit(answer: Answer) -> None:
    for kept, limit, lengths in shortened(answer):
        least = max((length for length in lengths if length <= limit), default=0)
        expect(len(kept) - 1 >= least, f"at least {least} after the system message", speakers(kept))


def works_with_no_system_message(answer: Answer) -> None:
    messages = chat(0, 0)[1:]
    calling(f"recent_history([{speakers(messages)}], 1)")
    kept = answer(list(messages), 1)
    note = "An agent's saved messages start with the customer. Keep the starter's first two lines."
    expect(kept == messages[-1:], "only the last message", speakers(kept), note)


recent_history = Exercise(
    "recent_history",
    cases=[
        Case("the provider accepts the result, whatever the limit", service_accepts_result),
        Case("keeps the whole of the last turn", keeps_whole_last_turn),
        Case("keeps to the limit otherwise", keeps_to_limit_otherwise),
        Case("drops no turn that would fit", keeps_turns_that_fit),
        Case("works with no system message", works_with_no_system_message),
    ],
)


ID_FORM = "`uuid4().hex` gives a string of 32 random characters."


def pairs_up(claim: str, *steps: list[str | None], broken: int = 0) -> Case:
    """Each step is the ids of one reply's calls. Its last `broken` calls have bad JSON."""

    def check_step(answer: Answer, ids: list[str | None]) -> list[str]:
        calls: list[Any] = [
            {"name": "stock", "args": {"shelf": n}, "id": id_} for n, id_ in enumerate(ids)
        ]
        invalid = [calls.pop() | {"args": f'{{"shelf": {n}', "error": None} for n in range(broken)]
        asked = [str(call["args"]) for call in calls + invalid]
        ran = []

        def result_of(call: Args) -> ToolMessage:
            ran.append(str(call["args"]))
            return ToolMessage(str(call["args"]), tool_call_id=call["id"] or "")

        calling(f"finish_step, with a reply whose calls have the ids {brief(ids)}")
        given = AIMessage("One moment.", tool_calls=calls, invalid_tool_calls=invalid)
        given.usage_metadata = {"input_tokens": 9, "output_tokens": 4, "total_tokens": 13}
        added = answer(given, result_of)
        expect(isinstance(added, list), "a list of messages", brief(added))
        shape = ", ".join(["ai", *["tool"] * len(ids)])
        expect(speakers(added) == shape, shape, speakers(added), "Every call needs one result.")
        reply, *results = added
        kept = reply.tool_calls + reply.invalid_tool_calls
        same = [str(call["args"]) for call in kept] == asked and reply.text == "One moment."
        expect(same, "the reply's text and requests, unchanged", f"{brief(reply)}, {brief(kept)}")
        note = "Change the ids in the reply, or in its `model_copy(deep=True)`. Build no new one."
        expect(reply.usage_metadata, "a reply that keeps its token counts", "none", note)
        expect(sorted(ran) == sorted(asked), "each call run once", brief(ran))
        texts = [result.text for result in results]
        expect(texts == asked, "each call's own result, in order", brief(texts))
        new = [call["id"] for call in kept]
        are_strings = all(isinstance(id_, str | None) for id_ in new)
        expect(are_strings, "ids that are strings", brief(new), ID_FORM)
        note = "Only the id pairs a result with its call."
        expect(
            all(new) and len(set(new)) == len(new), "a different id for each call", brief(new), note
        )
        answered = [result.tool_call_id for result in results]
        expect(answered == new, f"results for {brief(new)}", brief(answered), note)
        longest = max(map(len, new), default=0)
        expect(longest <= 40, "ids of at most 40 characters", f"{longest} characters", ID_FORM)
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
        pairs_up("handles ids that are empty or missing", ["", ""], [None, "call_0"]),
        pairs_up("a broken call gets its own id and result too", ["call_0"] * 3, broken=2),
        pairs_up("shortens an id that is too long", ["call_" + "0" * 40]),
        pairs_up("no id is used again in a later reply", ["call_0"], ["call_0"]),
    ],
)
