"""The cases of lesson 08."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, ToolException, tool

from toolcourse.checking import Case, Exercise, brief, calling, contains, expect
from toolcourse.checking.outcomes import logged

Answer = Callable[..., Any]
Call = dict[str, Any]

SECRET = "swordfish"
STOCK = {"Glass Teapot": 12, "Earl Grey": 140}
ROWS = [("Glass Teapot", 1)]


class Shop:
    """Tools for a loop to run, and a record of which ran."""

    def __init__(self) -> None:
        self.ran: list[str] = []

        @tool
        def stock_level(product: str = "Earl Grey") -> str:
            """Look up a product's stock."""
            # With a default, this would run even if it were handed a broken call.
            self.ran.append("stock_level")
            if product not in STOCK:
                raise ToolException("Error: no product has that name.")
            return f"{STOCK[product]} in stock"

        @tool(response_format="content_and_artifact")
        def order_products(order_id: int) -> tuple[str, list[tuple[str, int]]]:
            """List the products in an order."""
            self.ran.append("order_products")
            return "Glass Teapot", ROWS

        @tool
        def delivery_date(order_id: int, postcode: str) -> str:
            """Ask the courier when an order will arrive."""
            fault = ConnectionError if order_id == 1004 else KeyError
            raise fault(f"courier login shop:{SECRET}")

        @tool(return_direct=True)
        def order_receipt(order_id: int) -> str:
            """Give the customer a receipt."""
            if order_id < 1001:
                raise ToolException("Error: there is no such order.")
            return f"Receipt {order_id}"

        stock_level.handle_tool_error = order_receipt.handle_tool_error = True
        self.tools = [stock_level, order_products, delivery_date, order_receipt]
        self.by_name = {each.name: each for each in self.tools}


def asks(name: str, **args: Any) -> Call:
    return {"name": name, "args": args}


TEAPOT = asks("stock_level", product="Glass Teapot")
TEA = asks("stock_level", product="Earl Grey")
ORDER = asks("order_products", order_id=1004)
RECEIPT = asks("order_receipt", order_id=1004)
UNKNOWN = asks("find_order", order_id=1004)
BAD_ARGUMENTS = asks("delivery_date", order_id="next week")
CRASH = asks("delivery_date", order_id=1004, postcode="1100")
BROKEN: Call = {"name": "stock_level", "args": '{"product": "Gla'}


def whole(call: Call, call_id: str) -> Call:
    """The call as it appears in `tool_calls` or `invalid_tool_calls`."""
    if isinstance(call["args"], str):
        return call | {"type": "invalid_tool_call", "id": call_id, "error": None}
    return call | {"type": "tool_call", "id": call_id, "args": dict(call["args"])}


def expect_error(result: ToolMessage, *words: str, note: str = "") -> None:
    how = "`error_result(call, problem)` makes such a message."
    expect(result.status == "error", 'status "error"', f"status {brief(result.status)}", how)
    expect(result.text.startswith("Error"), "text that starts with Error", brief(result), how)
    for word in words:
        expect(contains(result, word), f"a result containing {brief(word)}", brief(result), note)


def expect_problems(result: ToolMessage) -> None:
    """The result for `BAD_ARGUMENTS`."""
    note = "Catch `ValidationError` before `Exception`, and use `argument_problems(error)`."
    expect_error(result, "order_id", "integer", "postcode", note=note)
    note = "`str(error)` repeats the input, which may hold secrets. Use `argument_problems`."
    expect(not contains(result, "next week"), "none of the input", brief(result), note)


def expect_no_leak(result: ToolMessage, records: list[logging.LogRecord]) -> None:
    expect_error(result)
    expect(
        not (contains(result, SECRET) or contains(result, "courier login")),
        "none of the exception's text",
        brief(result),
        "The model can repeat whatever it reads. Send a fixed sentence.",
    )
    expect(
        any(SECRET in logging.Formatter().format(record) for record in records),
        "the exception in the log",
        "a log without it",
        "Call `log.exception(...)` in `except Exception`. Does another `except` come first?",
    )


def expect_artifact(result: ToolMessage) -> None:
    expect(
        result.artifact == ROWS and result.content == "Glass Teapot",
        f'content "Glass Teapot", artifact {brief(ROWS)}',
        f"content {brief(result.content)}, artifact {brief(result.artifact)}",
        "Pass the whole call to `invoke`, and keep the message that it returns.",
    )


def expect_valid(messages: Any, note: str) -> None:
    """A list of messages in which each reply is followed by one result for each of its calls."""
    is_history = isinstance(messages, list) and all(isinstance(m, BaseMessage) for m in messages)
    expect(is_history, "a list of messages", brief(messages))
    waiting: list[str | None] = []
    for message in messages:
        if isinstance(message, ToolMessage):
            got = f"a second or misplaced result for {message.tool_call_id}"
            expect(message.tool_call_id in waiting, "one result for each call", got)
            waiting.remove(message.tool_call_id)
        elif waiting:
            break
        elif isinstance(message, AIMessage):
            waiting = [call["id"] for call in message.tool_calls]
            waiting += [call["id"] for call in message.invalid_tool_calls]
    got = f"none there for {', '.join(map(str, waiting))}"
    expect(not waiting, "each call's result straight after its reply", got, note)


def named(*names: str) -> list[BaseTool]:
    return [tool(name, description="Look something up.")(lambda: "") for name in names]


def expect_clash(attempt: Callable[[], Any], name: str) -> None:
    try:
        attempt()
    except ValueError as error:
        expect(name in str(error), f"a message that includes {name}", brief(str(error)))
    else:
        expect(False, "a ValueError", "no error", "A dict silently keeps the last of the two.")


def indexes(claim: str, *names: str) -> Case:
    def test(answer: Answer) -> None:
        tools = named(*names)
        calling(f"index_tools, with tools named {brief(list(names))}")
        result = answer(list(tools))
        expect(isinstance(result, dict), "a dict", brief(result))
        expect(set(result) == set(names), f"the keys {brief(list(names))}", brief(list(result)))
        for each in tools:
            expect(result[each.name] is each, "the tool as each value", brief(result[each.name]))

    return Case(claim, test)


def clashes(claim: str, *names: str) -> Case:
    def test(answer: Answer) -> None:
        calling(f"index_tools, with tools named {brief(list(names))}")
        expect_clash(lambda: answer(named(*names)), max(names, key=names.count))

    return Case(claim, test)


index_tools = Exercise(
    "index_tools",
    cases=[
        indexes("finds two tools by name", "stock_level", "order_products"),
        indexes("finds three others", "weather", "send_mail", "refund"),
        clashes("refuses a repeated name, and says which", "refund", "refund"),
        clashes("wherever the two are in the list", "refund", "weather", "mail", "weather", "tip"),
    ],
)


def result_of(answer: Answer, call: Call, shop: Shop, call_id: str = "call_1") -> ToolMessage:
    calling(f"answer_call, with a call to {call['name']} whose args are {brief(call['args'])}")
    result: ToolMessage = answer(whole(call, call_id), shop.by_name)
    note = "`invoke` gives a message only for a whole call, and never for a broken one."
    expect(isinstance(result, ToolMessage), "a ToolMessage", brief(result), note if result else "")
    expect(result.tool_call_id == call_id, f"the id {call_id}", f"the id {result.tool_call_id}")
    return result


def runs_good_call_once(answer: Answer) -> None:
    for call, call_id, text in [(TEAPOT, "call_1", "12 in stock"), (TEA, "call_7", "140 in stock")]:
        shop = Shop()
        result = result_of(answer, call, shop, call_id)
        expect(result.content == text, brief(text), brief(result.content))
        expect(result.status == "success", 'status "success"', f"status {brief(result.status)}")
        expect(len(shop.ran) == 1, "one run of the tool", f"{len(shop.ran)} runs")


def keeps_tool_artifact_and_status(answer: Answer) -> None:
    expect_artifact(result_of(answer, ORDER, Shop()))
    result = result_of(answer, asks("stock_level", product="Sofa"), Shop())
    expect(
        result.status == "error" and contains(result, "no product has that name"),
        'the tool\'s own error, with status "error"',
        f"{brief(result)}, with status {brief(result.status)}",
        "Return the tool's message as it is.",
    )


def broken_json_reported(answer: Answer) -> None:
    shop, note = Shop(), 'Look at `call["type"]` before you run anything.'
    with logged():
        result = result_of(answer, BROKEN, shop, "call_2")
    expect(not shop.ran, "no tool to run", "stock_level ran", note)
    expect_error(result, "JSON", note=note)


def unknown_tool_gets_names_exist(answer: Answer) -> None:
    shop = Shop()
    with logged():
        result = result_of(answer, UNKNOWN, shop, "call_3")
    expect_error(result, *shop.by_name, note="The names are the keys of `by_name`.")


def bad_arguments_are_named(answer: Answer) -> None:
    with logged():
        expect_problems(result_of(answer, BAD_ARGUMENTS, Shop(), "call_4"))


def hides(claim: str, call: Call) -> Case:
    def test(answer: Answer) -> None:
        with logged() as records:
            expect_no_leak(result_of(answer, call, Shop(), "call_5"), records)

    return Case(claim, test)


answer_call = Exercise(
    "answer_call",
    cases=[
        Case("runs a good call once, and answers with its id", runs_good_call_once),
        Case("keeps the tool's artifact and status", keeps_tool_artifact_and_status),
        Case("broken JSON is reported, and no tool runs", broken_json_reported),
        Case("an unknown tool gets the names that exist", unknown_tool_gets_names_exist),
        Case("bad arguments are named, each with its problem", bad_arguments_are_named),
        hides("an exception goes to the log, not to the model", CRASH),
        hides(
            "so does a KeyError inside a tool", asks("delivery_date", order_id=7, postcode="1100")
        ),
    ],
)


def reply_with(**calls: Call) -> AIMessage:
    """A reply that makes these calls, each under its id."""
    made = [whole(call, call_id) for call_id, call in calls.items()]
    return AIMessage(
        "",
        tool_calls=[call for call in made if call["type"] == "tool_call"],
        invalid_tool_calls=[call for call in made if call["type"] != "tool_call"],
    )


def outline(messages: list[BaseMessage]) -> str:
    def part(message: BaseMessage) -> str:
        if isinstance(message, AIMessage):
            ids = [call["id"] for call in message.tool_calls]
            ids += [f"broken {call['id']}" for call in message.invalid_tool_calls]
            return f"reply({', '.join(map(str, ids))})"
        return f"result({message.tool_call_id})" if isinstance(message, ToolMessage) else "user"

    return f"[{', '.join(map(part, messages))}]"


def closes(claim: str, *history: BaseMessage) -> Case:
    def test(answer: Answer) -> None:
        given = [message.model_copy(deep=True) for message in history]
        calling(f"close_open_calls({outline(given)})")
        mended = answer(given)
        untouched = given == list(history) and mended is not given
        expect(
            untouched, "a new list, and the original unchanged", "the original, or a change to it"
        )
        expect_valid(mended, "Read both lists of calls, and add results before the next speaker.")
        kept = [message for message in mended if message in history]
        expect(kept == list(history), "all the original messages, in order", outline(mended))
        for added in (message for message in mended if message not in history):
            expect(isinstance(added, ToolMessage), "only results to be added", brief(added))
            expect_error(added)

    return Case(claim, test)


QUESTION = HumanMessage("Can you check for me?")


close_open_calls = Exercise(
    "close_open_calls",
    cases=[
        closes("answers a call at the end", QUESTION, reply_with(call_1=TEAPOT)),
        closes(
            "answers only the calls that have no result",
            QUESTION,
            reply_with(call_2=TEAPOT, call_3=TEA, call_4=ORDER),
            ToolMessage("140 in stock", tool_call_id="call_3"),
        ),
        closes("answers a broken call", QUESTION, reply_with(call_1=TEA, call_2=BROKEN)),
        closes(
            "answers calls in the middle of a history",
            QUESTION,
            reply_with(call_1=ORDER),
            HumanMessage("Hello?"),
            reply_with(call_2=TEAPOT),
            HumanMessage("Still there?"),
        ),
        closes(
            "adds nothing to a valid history",
            QUESTION,
            reply_with(call_1=TEAPOT, call_2=UNKNOWN),
            ToolMessage("12 in stock", tool_call_id="call_1"),
            ToolMessage("Error: no such tool.", tool_call_id="call_2", status="error"),
            AIMessage("We have 12."),
        ),
    ],
)


def decides(claim: str, wanted: str | None, *step: tuple[str, str, str], note: str = "") -> Case:
    """Each result of the step is a tool's name, a status and a text."""

    def test(answer: Answer) -> None:
        results = [
            ToolMessage(text, tool_call_id=f"call_{number}", name=name, status=status)
            for number, (name, status, text) in enumerate(step)
        ]
        by_name = Shop().by_name
        by_name["help_page"] = by_name["order_receipt"].model_copy(update={"name": "help_page"})
        listed = ", ".join(f"{name} ({status})" for name, status, _ in step)
        calling(f"direct_answer, with results from {listed or 'no tools'}")
        got = answer(results, by_name)
        expect(got == wanted, brief(wanted), brief(got), note)

    return Case(claim, test)


GOOD_RECEIPT = ("order_receipt", "success", "Receipt 1004")
BAD_RECEIPT = ("order_receipt", "error", "Error: there is no such order.")
ORDINARY = ("stock_level", "success", "12 in stock")
EVERY = "Every result must be direct and successful, so look at them all before you answer."


direct_answer = Exercise(
    "direct_answer",
    cases=[
        decides("a receipt ends the run", "Receipt 1004", GOOD_RECEIPT),
        decides("an ordinary result does not", None, ORDINARY),
        decides("nor does a failed receipt", None, BAD_RECEIPT, note="Read the result's `status`."),
        decides("nor a receipt beside an ordinary one", None, GOOD_RECEIPT, ORDINARY, note=EVERY),
        decides("nor a receipt beside a failure", None, BAD_RECEIPT, GOOD_RECEIPT, note=EVERY),
        decides("nor an unknown tool", None, ("find_order", "error", "Error: no such tool.")),
        decides(
            "two direct results are joined in order",
            "Receipt 1004\nError E4 means that the kettle is dry.",
            GOOD_RECEIPT,
            ("help_page", "success", "Error E4 means that the kettle is dry."),
            note="Both tools are direct. Only `status` says whether a call failed.",
        ),
        decides("no results give None", None),
    ],
)


@dataclass
class Run:
    """One scripted conversation, as the learner's loop conducted it."""

    answer: Any
    messages: list[BaseMessage]
    shop: Shop
    records: list[logging.LogRecord]

    def result(self, number: int) -> ToolMessage:
        """The result of the script's call with this number, counting from 1."""
        results = {m.tool_call_id: m for m in self.messages if isinstance(m, ToolMessage)}
        return results[f"call_{number}"]


def _step(reply: Any) -> str:
    if isinstance(reply, list):
        return " + ".join(map(_step, reply))
    if isinstance(reply, str):
        return brief(reply)
    return f"{reply['name']}({'broken JSON' if reply is BROKEN else brief(reply['args'])})"


def converse(
    loop: Answer,
    *replies: Any,
    ends: str = "answered",
    max_steps: int = 6,
    history: tuple[BaseMessage, ...] = (QUESTION,),
    note: str = "",
) -> Run:
    """Run a loop that should use exactly these replies, and end validly for this reason."""
    from openai import BadRequestError

    from toolcourse.models import Script, ScriptEnded

    # The script ends where the loop should, so a loop with no limit fails at its next request.
    script, shop, given = Script(*replies), Shop(), list(history)
    steps = ", then ".join(map(_step, replies))
    calling(f"run_loop with max_steps={max_steps}, and a model that replies {steps}")
    wanted = f"{len(replies)} request{'s' * (len(replies) > 1)} to the model"
    try:
        with logged() as records:
            run = loop(script.model(), shop.tools, given, max_steps=max_steps)
    except ScriptEnded:
        expect(False, wanted, "the loop asked again", note)
    except BadRequestError as error:
        why = "Append the reply, then one result for each call in either list, then ask again."
        refusal = error.body.get("message") if isinstance(error.body, dict) else error.body
        expect(False, "a history that the service accepts", f"400: {refusal}", why)
    keys = {"stop_reason", "answer", "messages"}
    got = brief(list(run)) if isinstance(run, dict) else brief(run)
    expect(isinstance(run, dict) and keys <= set(run), f"a dict of {', '.join(sorted(keys))}", got)
    expect(len(script.requests) == len(replies), wanted, str(len(script.requests)), note)
    expect(
        run["stop_reason"] == ends, f"stop_reason {brief(ends)}", brief(run["stop_reason"]), note
    )
    if ends == "answered":
        expect(run["answer"] == replies[-1], f"answer {brief(replies[-1])}", brief(run["answer"]))
    expect(given == list(history), "the caller's list unchanged", outline(given), "Work on a copy.")

    messages = run["messages"]
    expect_valid(messages, "Add every result of a step before you stop.")
    scripted = [m for m in messages[len(history) :] if m.response_metadata.get("model_name")]
    expect(
        messages[: len(history)] == list(history) and len(scripted) == len(replies),
        "messages holding the history and every reply",
        outline(messages),
        "Append each reply as it is, the last one too.",
    )
    for request, reply in zip(script.requests, scripted, strict=True):
        offered = [entry["function"]["name"] for entry in request.get("tools", [])]
        unbound = "`bind_tools` returns a new model: use that one."
        expect(set(offered) == set(shop.by_name), "every tool on offer", brief(offered), unbound)
        before = [message.text for message in messages[: messages.index(reply)]]
        sent = [message["content"] or "" for message in request["messages"]]
        expect(sent[-len(before) :] == before, "the whole history in each request", brief(sent))
    return Run(run["answer"], messages, shop, records)


def continues_conversation_needs_no_tool(answer: Answer) -> None:
    earlier = (HumanMessage("Hello"), AIMessage("Hello. How can I help?"), HumanMessage("Bye"))
    converse(answer, "Goodbye.", history=earlier, note="A reply with no calls ends the run.")


def goes_round_until_answer(answer: Answer) -> None:
    replies = [["One moment.", ORDER], [TEAPOT, TEA], "Both are in stock."]
    note = "Ask again after every reply that has calls, up to `max_steps` requests."
    run = converse(answer, *replies, max_steps=3, note=note)
    wanted = ["order_products", "stock_level", "stock_level"]
    expect(run.shop.ran == wanted, f"runs of {brief(wanted)}", brief(run.shop.ran))
    expect_artifact(run.result(1))
    texts = [run.result(2).text, run.result(3).text]
    expect(texts == ["12 in stock", "140 in stock"], "each call's own result", brief(texts))


def answers_broken_json(answer: Answer) -> None:
    note = "A reply with only `invalid_tool_calls` is not an answer."
    run = converse(answer, BROKEN, [BROKEN, TEAPOT], "We have 12.", note=note)
    expect(len(run.shop.ran) == 1, "only the good call to run", f"{len(run.shop.ran)} runs")
    expect_error(run.result(1), "JSON")
    expect_error(run.result(2), "JSON")


def carries_on_after_unknown_tool(answer: Answer) -> None:
    note = "An error result goes back to the model, like any other."
    run = converse(answer, [UNKNOWN, BAD_ARGUMENTS, CRASH], "I cannot say.", note=note)
    expect_error(run.result(1), *run.shop.by_name)
    expect_problems(run.result(2))
    expect_no_leak(run.result(3), run.records)


def stops_stuck_model_at_max_steps(answer: Answer) -> None:
    note = "This model never stops calling. Make `max_steps` requests, then return."
    for replies in ([[TEAPOT, TEA]], [TEAPOT, BROKEN]):
        run = converse(answer, *replies, ends="step_limit", max_steps=len(replies), note=note)
        results = [message.text for message in run.messages if isinstance(message, ToolMessage)]
        explained = isinstance(run.answer, str) and run.answer.strip() and run.answer not in results
        expect(explained, "your own sentence as the answer", brief(run.answer))


def failed_or_mixed_step_not_direct_answer(answer: Answer) -> None:
    missing = asks("order_receipt", order_id=104)
    converse(answer, missing, [RECEIPT, TEAPOT], "Here it is, and we have 12.", note=EVERY)


def direct_results_end_run(answer: Answer) -> None:
    receipts = [RECEIPT, asks("order_receipt", order_id=1001)]
    note = "Judge this step's results alone. When all are direct, do not ask the model again."
    run = converse(answer, TEAPOT, receipts, ends="direct", note=note)
    wanted = "Receipt 1004\nReceipt 1001"
    expect(run.answer == wanted, f"answer {brief(wanted)}", brief(run.answer))


def refuses_duplicate_names_before_any_request(answer: Answer) -> None:
    from toolcourse.models import Script

    script, tools = Script("Hello."), named("refund", "weather", "refund")
    calling("run_loop, with two tools named refund")
    expect_clash(lambda: answer(script.model(), tools, [QUESTION], max_steps=2), "refund")
    expect(not script.requests, "no request", "a request before the error")


run_loop = Exercise(
    "run_loop",
    cases=[
        Case("continues a conversation that needs no tool", continues_conversation_needs_no_tool),
        Case(
            "goes round until the answer, even if that takes the last step", goes_round_until_answer
        ),
        Case("answers broken JSON, alone or beside a good call", answers_broken_json),
        Case(
            "carries on after an unknown tool, bad arguments and an exception",
            carries_on_after_unknown_tool,
        ),
        Case("stops a stuck model at max_steps, and says so", stops_stuck_model_at_max_steps),
        Case(
            "a failed or mixed step is not a direct answer", failed_or_mixed_step_not_direct_answer
        ),
        Case("direct results end the run, and each is in the history", direct_results_end_run),
        Case(
            "refuses duplicate names before any request", refuses_duplicate_names_before_any_request
        ),
    ],
)
