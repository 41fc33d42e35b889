"""The cases of lesson 07."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool

from toolcourse.checking import Case, Exercise, brief, calling, contains, expect, text_of

if TYPE_CHECKING:
    from toolcourse.models import Script

Answer = Callable[..., Any]


def scripted(*replies: Any, repeat: bool = False) -> "Script":
    from toolcourse.models import Script  # slow to import

    return Script(*replies, repeat=repeat)


def asks(**calls: str) -> AIMessage:
    """A reply with one call for each `id=tool name`. A call's argument is its id in capitals."""
    made = [{"name": name, "args": {"item": id_.upper()}, "id": id_} for id_, name in calls.items()]
    return AIMessage("", tool_calls=made)


def lookup(name: str, ran: list[str]) -> BaseTool:
    """A tool that notes each run in `ran`, and returns that note."""

    def run(item: str) -> str:
        ran.append(f"{name} of {item}")
        return ran[-1]

    return StructuredTool.from_function(run, name=name, description=f"Look up an item's {name}.")


def spoken(request: dict[str, Any]) -> list[str]:
    return [f"{sent['role']}: {sent['content'] or '(calls)'}" for sent in request["messages"]]


def expect_requests(script: "Script", wanted: int) -> None:
    made = len(script.requests)
    expect(made == wanted, f"requests to the model passed in: {wanted}", str(made))


def expect_words(result: Any, wanted: str) -> None:
    note = "" if isinstance(result, str) else "Return the reply's `.text`."
    expect(isinstance(result, str) and result == wanted, brief(wanted), brief(result), note)


def returns_words_reply(answer: Answer) -> None:
    for text, words in [("Hello", "Welcome!"), ("Any scones?", "Two are left.")]:
        calling(f"chat_turn(model, [], {brief(text)})")
        expect_words(answer(scripted(words, repeat=True).model(), [], text), words)


def also_when_reply_list_blocks(answer: Answer) -> None:
    from langchain_core.language_models import GenericFakeChatModel

    model = GenericFakeChatModel(messages=iter([AIMessage([{"type": "text", "text": "Welcome!"}])]))
    calling("chat_turn, with a model whose reply's content is a list of blocks")
    expect_words(answer(model, [], "Hello"), "Welcome!")


def sends_history_then_new_text(answer: Answer) -> None:
    script = scripted("Noted.", repeat=True)
    calling('chat_turn(model, [SystemMessage("Be brief.")], "Table 9")')
    answer(script.model(), [SystemMessage("Be brief.")], "Table 9")
    expect_requests(script, 1)
    wanted, sent = ["system: Be brief.", "user: Table 9"], spoken(script.requests[0])
    expect(sent == wanted, brief(wanted), brief(sent), "The model knows only what is sent.")


def each_turn_adds_both_messages_to_caller(answer: Answer) -> None:
    model = scripted("Noted.", "Table 9.").model()
    history: list[BaseMessage] = []
    calling('chat_turn twice on one list, with "Table 9" and "Where am I?"')
    answer(model, history, "Table 9")
    answer(model, history, "Where am I?")
    wanted = [HumanMessage("Table 9"), AIMessage("Noted.")]
    wanted += [HumanMessage("Where am I?"), AIMessage("Table 9.")]
    expected, got = (f"[{', '.join(map(brief, side))}]" for side in (wanted, history))
    note = "Append message objects, not strings, to the list that was passed in."
    expect(got == expected, expected, got, note)


def keeps_reply_just_as_came(answer: Answer) -> None:
    model = scripted(["One moment.", {"name": "stock", "args": {"item": "tea"}}]).model()
    history: list[AIMessage] = []
    calling("chat_turn, with a model whose reply has words and a tool call")
    answer(model, history, "Any tea?")
    note = "A new message made from the text loses the calls. Append the reply itself."
    expect(history[-1].tool_calls, "a last message with one call", "no calls", note)


chat_turn = Exercise(
    "chat_turn",
    cases=[
        Case("returns the words of the reply", returns_words_reply),
        Case("also when the reply is a list of blocks", also_when_reply_list_blocks),
        Case("sends the history, then the new text", sends_history_then_new_text),
        Case(
            "each turn adds both messages to the caller's list",
            each_turn_adds_both_messages_to_caller,
        ),
        Case("keeps the reply just as it came", keeps_reply_just_as_came),
    ],
)


def result_for(call_id: str, name: str = "stock") -> ToolMessage:
    return ToolMessage("7", tool_call_id=call_id, name=name)


def outline(message: BaseMessage) -> str:
    if isinstance(message, ToolMessage):
        return f"result for {message.tool_call_id}"
    if isinstance(message, AIMessage) and message.tool_calls:
        return "calls " + " and ".join(str(call["id"]) for call in message.tool_calls)
    return message.type


def finds(claim: str, later: list[BaseMessage], wanted: list[str], note: str = "") -> Case:
    def test(answer: Answer) -> None:
        messages = [SystemMessage("Be brief."), HumanMessage("What is in stock?"), *later]
        calling(f"unanswered_ids, with: {', '.join(map(outline, messages))}")
        result = answer([message.model_copy(deep=True) for message in messages])
        reason = note if isinstance(result, list) else "Return a list, even when it is empty."
        expect(result == wanted, brief(wanted), brief(result), reason)

    return Case(claim, test)


unanswered_ids = Exercise(
    "unanswered_ids",
    cases=[
        finds("finds a call with no result", [asks(a="stock", b="price"), result_for("a")], ["b"]),
        finds("a conversation without calls has no gaps", [AIMessage("Tea.")], []),
        finds(
            "tells two calls to one tool apart",
            [asks(c="stock", d="stock"), result_for("d")],
            ["c"],
            "Match a result to its call by id, not by name or position.",
        ),
        finds(
            "results may come in any order",
            [asks(e="stock", f="price"), result_for("f", "price"), result_for("e")],
            [],
        ),
        finds(
            "an error is a result too",
            [asks(j="stock"), ToolMessage("Error: no", tool_call_id="j", status="error")],
            [],
        ),
        finds(
            "a result with the wrong id answers nothing", [asks(g="stock"), result_for("x")], ["g"]
        ),
        finds(
            "lists the gaps of every round, in the order of the calls",
            [
                asks(z="stock", m="stock", q="price", b="price"),
                result_for("m"),
                HumanMessage("Hello?"),
                asks(k="stock", h="price"),
            ],
            ["z", "q", "b", "k", "h"],
            "Look at every AIMessage, and keep the order: a set has none.",
        ),
    ],
)


def one_round(answer: Answer, name: str, items: list[str], words: str) -> tuple["Script", Any]:
    from openai import BadRequestError

    script = scripted([{"name": name, "args": {"item": item}} for item in items], words)
    calling(f"tool_first, with a model that calls {name} for {' and '.join(items)}")
    try:
        return script, answer(script.model(), lookup(name, []), f"What is the {name}?")
    except BadRequestError as error:
        why = error.body["message"] if isinstance(error.body, dict) else error.message
        note = "Send the question, then the reply that holds the calls, then a result for each."
        expect(False, "a request that the server accepts", f"400: {why}", note)
        raise


def returns_words_second_reply(answer: Answer) -> None:
    for name, words in [("stock", "We have seven."), ("price", "Four euros.")]:
        expect_words(one_round(answer, name, ["tea"], words)[1], words)


def first_request_forces_chosen_tool(answer: Answer) -> None:
    for name in ("stock", "price"):
        request = one_round(answer, name, ["tea"], "Done.")[0].requests[0]
        choice = request.get("tool_choice", "auto")
        named = choice == {"type": "function", "function": {"name": name}}
        only_one = choice == "required" and len(request["tools"]) == 1
        expect(named or only_one, f"a tool_choice that forces {name}", brief(choice))


def second_request_holds_question(answer: Answer) -> None:
    script, _ = one_round(answer, "stock", ["tea", "jam"], "Done.")
    expect_requests(script, 2)
    wanted = ["user: What is the stock?", "assistant: (calls)"]
    wanted += ["tool: stock of tea", "tool: stock of jam"]
    sent = spoken(script.requests[1])
    note = "The model remembers nothing of the first request."
    expect(set(wanted) <= set(sent), brief(wanted), brief(sent), note)


def second_request_does_not_force_call(answer: Answer) -> None:
    choice = one_round(answer, "stock", ["tea"], "Done.")[0].requests[1].get("tool_choice")
    note = "A bound model sends its choice every time, so a real model could never answer."
    expect(choice in (None, "auto", "none"), '"none", "auto" or no choice', brief(choice), note)


tool_first = Exercise(
    "tool_first",
    cases=[
        Case("returns the words of the second reply", returns_words_second_reply),
        Case("the first request forces the chosen tool", first_request_forces_chosen_tool),
        Case(
            "the second request holds the question, the reply and every result",
            second_request_holds_question,
        ),
        Case("the second request does not force a call", second_request_does_not_force_call),
    ],
)


def limits(claim: str, limit: int, **calls: str) -> Case:
    def test(answer: Answer) -> None:
        ran: list[str] = []
        listed = ", ".join(f"{name} (id {id_})" for id_, name in calls.items())
        calling(f"run_at_most, with a limit of {limit} and calls to {listed or 'nothing'}")
        results = answer(asks(**calls), [lookup("stock", ran), lookup("price", ran)], limit)
        messages = isinstance(results, list) and all(isinstance(r, ToolMessage) for r in results)
        expect(messages, "a list of ToolMessage objects", brief(results))

        allowed = [f"{name} of {id_.upper()}" for id_, name in calls.items()][:limit]
        note = "Only the calls within the limit may run, once each."
        expect(ran == allowed, f"these runs: {brief(allowed)}", brief(ran), note)
        ids = [result.tool_call_id for result in results]
        note = "Every call needs a result with its id, even a call that was not run."
        expect(ids == list(calls), f"results for {brief(list(calls))}", brief(ids), note)

        for result, wanted in zip(results, allowed, strict=False):
            got = f"{brief(result)}, with the status {result.status}"
            ok = (result.content, result.status) == (wanted, "success")
            expect(ok, f"the tool's own result, {brief(wanted)}", got)
        for result in results[limit:]:
            name = calls[result.tool_call_id]
            told = text_of(result).lower().startswith("error") and contains(result, name)
            note = "The content is all that the model reads."
            expect(told, f"content that starts with Error and names {name}", brief(result), note)
            expect(result.status == "error", 'the status "error"', brief(result.status))

    return Case(claim, test)


run_at_most = Exercise(
    "run_at_most",
    cases=[
        limits("calls within the limit all run", 3, a="stock", b="price"),
        limits("a limit of 1 runs the first call and declines the second", 1, c="price", d="stock"),
        limits("every extra call is declined", 2, e="stock", f="stock", g="price", h="stock"),
        limits("a limit of 0 runs nothing", 0, i="price"),
        limits("a reply without calls gives an empty list", 1),
    ],
)
