"""The cases of lesson 20."""

import base64
import inspect
from collections.abc import Callable
from typing import Any

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    contains,
    expect,
    gives,
    invoke,
    is_tool,
    refuses,
    says,
    send,
    takes,
)
from toolcourse.checking.outcomes import error_text
from toolcourse.practice.database import rows
from toolcourse.practice.policies import POLICIES

Answer = Callable[..., Any]

NOTHING_FOUND = "No policy has those words. Try other words, or say that you found no policy."
LIKE_FTS5 = ('"refund', "refund's", "-refund", "refund AND", "NOT refund", "id:refund", "(refund*")
NO_WORDS = ("", "  ", '"?"', "AND", "what is the")


def reads_only_words(answer: BaseTool) -> None:
    note = "Search with `retriever.invoke(query)`, which quotes each word."
    for query in LIKE_FTS5:
        gives("", {"query": query}, POLICIES["P3"], note).test(answer)
    for query in NO_WORDS:
        gives("", {"query": query}, NOTHING_FOUND, note).test(answer)


search_policies = Exercise(
    "search_policies",
    cases=[
        is_tool(),
        takes(query="string"),
        gives(
            "gives the text of the passage that it finds",
            {"query": "refund"},
            POLICIES["P3"],
            note="Return one string. A document's text is its `page_content`. "
            'Put `"\\n"` only between the passages, with `"\\n".join(...)`.',
        ),
        gives(
            "gives two passages on two lines, the best first",
            {"query": "returning coffee"},
            f"{POLICIES['P2']}\n{POLICIES['P1']}",
            note='Join the text of all the documents with `"\\n"`, and keep their order.',
        ),
        gives(
            "says when it finds nothing",
            {"query": "student discount"},
            NOTHING_FOUND,
            note="If `documents` is empty, return `NOTHING_FOUND`, with its text unchanged.",
        ),
        Case("still copes with punctuation, AND, and an empty query", reads_only_words),
    ],
)


def is_retriever(answer: Any) -> None:
    from langchain_core.retrievers import BaseRetriever

    is_class = inspect.isclass(answer) and issubclass(answer, BaseRetriever)
    expect(is_class, "a class that inherits from BaseRetriever", brief(answer))


def retrieves(claim: str, *queries: str, wanted: list[str], note: str, k: int = 2) -> Case:
    def test(answer: Answer) -> None:
        for query in queries:
            calling(f"AllWordsRetriever(k={k}).invoke({brief(query)})")
            found = answer(k=k).invoke(query)
            is_list = isinstance(found, list) and all(isinstance(d, Document) for d in found)
            expect(is_list, "a list of documents", brief(found), "Is a `return` missing?")
            sources = [document.metadata.get("source") for document in found]
            expect(sources == wanted, f"the passages {brief(wanted)}", brief(sources), note)

    return Case(claim, test)


all_words_retriever = Exercise(
    "AllWordsRetriever",
    cases=[
        Case("is a retriever class", is_retriever),
        retrieves(
            "finds only the passages that have all the words",
            "express delivery",
            wanted=["P6"],
            note='Search with `" AND ".join(words)` first.',
        ),
        retrieves(
            "finds passages with any of the words, if none has them all",
            "returning coffee policy",
            wanted=["P2", "P1"],
            note='If the first search finds nothing, search with `" OR ".join(words)`.',
        ),
        retrieves(
            "gives at most k passages",
            "returns",
            "returns policy",
            wanted=["P1"],
            note="Pass `self.k` to both searches.",
            k=1,
        ),
        retrieves(
            "reads punctuation and AND as ordinary text",
            *LIKE_FTS5,
            wanted=["P3"],
            note="Build both searches from `quoted_words(query)`.",
        ),
        retrieves(
            "gives an empty list when there is nothing to find",
            "bicycles",
            *NO_WORDS,
            wanted=[],
            note="If there are no words, return `[]` before you search.",
        ),
    ],
)


def passages(*sources: str) -> dict[str, str]:
    return {source: POLICIES[source] for source in sources}


def result_from(name: str, artifact: Any) -> ToolMessage:
    return ToolMessage("A result.", name=name, tool_call_id="call_1", artifact=artifact)


def found(*sources: str) -> ToolMessage:
    return result_from("find_policy", passages(*sources))


def reports(
    claim: str,
    earlier: list[BaseMessage],
    reply: str,
    *,
    sources: list[str],
    unknown: list[str],
    note: str,
) -> Case:
    def test(answer: Answer) -> None:
        results = [
            f"{each.name} has the artifact {brief(each.artifact, 40)}"
            for each in earlier
            if isinstance(each, ToolMessage)
        ]
        story = ", ".join(results) or "no tool was called"
        calling(f"check_citations, where {story}, and the answer is {brief(reply)}")
        messages = [HumanMessage("Can I return it?"), *earlier, AIMessage(reply)]
        report = answer([message.model_copy(deep=True) for message in messages])
        has_keys = isinstance(report, dict) and report.keys() == {"sources", "unknown"}
        expect(has_keys, 'a dict with the keys "sources" and "unknown"', brief(report))
        wanted = {"sources": passages(*sources), "unknown": unknown}
        expect(report == wanted, brief(wanted), brief(report), note)

    return Case(claim, test, if_raised=note)


check_citations = Exercise(
    "check_citations",
    cases=[
        reports(
            "separates a real citation from an invented one",
            [found("P1", "P2")],
            "Yes [P1, P99].",
            sources=["P1"],
            unknown=["P99"],
            note='"sources" is a dict of the ids that are both cited and found. "unknown" is a '
            "list of the ids that are cited but not found.",
        ),
        reports(
            "does not accept a policy that the tool never found",
            [found("P1")],
            "It is free [P4].",
            sources=[],
            unknown=["P4"],
            note="Compare with the artifacts, and not with `POLICIES`.",
        ),
        reports(
            "uses every search in the conversation",
            [found("P3"), AIMessage("Earlier, I cited [P7]."), found("P10"), found()],
            "Cancel it [P10], and wait [P3].",
            sources=["P10", "P3"],
            unknown=[],
            note="Add each artifact to `found` with `update`. Only the last message is the answer.",
        ),
        reports(
            "skips a result that has no artifact",
            [result_from("find_policy", None), found("P2")],
            "No [P2].",
            sources=["P2"],
            unknown=[],
            note="Skip a result whose artifact is `None`, and go on to the next message.",
        ),
        reports(
            "ignores the artifacts of other tools",
            [result_from("shelf_plan", {"P5": "Teapots"})],
            "Yes [P5].",
            sources=[],
            unknown=["P5"],
            note='Use a message only if its `name` is "find_policy".',
        ),
        reports(
            "gives no sources for an answer that cites nothing",
            [found("P1")],
            "Yes.",
            sources=[],
            unknown=[],
            note="A passage is a source only if the answer cites it.",
        ),
    ],
)

PAGE_SIZE = 5
LAST_PAGE = "This is the last page."


def shows_page(claim: str, word: str, page: int, note: str) -> Case:
    def test(answer: BaseTool) -> None:
        sql = "SELECT name FROM products WHERE instr(lower(name), ?) ORDER BY name"
        left = [name for (name,) in rows(sql, word)][(page - 1) * PAGE_SIZE :]
        more = f"More products follow. Call browse_products again now with page={page + 1}."
        wanted = more if left[PAGE_SIZE:] else LAST_PAGE
        result = invoke(answer, {"word": word, "page": page})
        expect(isinstance(result, str), "text", brief(result), "Keep the starter's `return`.")
        *names, ending = result.split("\n")
        how = "Skip `(page - 1) * PAGE_SIZE` names, and show only `names[:PAGE_SIZE]`."
        expect(names == left[:PAGE_SIZE], brief(left[:PAGE_SIZE]), brief(names), how)
        expect(ending == wanted, f"the ending {brief(wanted)}", brief(ending), note)

    return Case(claim, test)


EXTRA_ROW = "Ask for `PAGE_SIZE + 1` names. More follow only if you get more than `PAGE_SIZE`."

browse_products = Exercise(
    "browse_products",
    cases=[
        is_tool(),
        takes(word="string", page="integer"),
        shows_page(
            "page 1 says that more follow",
            "kettle",
            1,
            f"{EXTRA_ROW} Copy the sentence exactly from the task.",
        ),
        shows_page("the last page has the other names, and says so", "kettle", 2, EXTRA_ROW),
        shows_page("a later page names the next one", "blue", 3, "The next page is `page + 1`."),
        shows_page("a last page that is full says that it is the last", "blue", 5, EXTRA_ROW),
        says(
            "still says when a page has no products",
            {"word": "kettle", "page": 9},
            "No matching products",
            note="Keep the starter's test for an empty list.",
        ),
        refuses("still refuses page 0", {"word": "mug", "page": 0}, note="Keep `ge=1`."),
    ],
)


def chart_for(answer: Answer, can_see_images: bool, month: str) -> ToolMessage:
    calling(f"make_chart_tool({can_see_images})")
    chart_tool = answer(can_see_images)
    is_tool().test(chart_tool)
    message = send(chart_tool, {"month": month})
    is_png = isinstance(message.artifact, bytes) and message.artifact.startswith(b"\x89PNG")
    note = "In both cases, return a pair whose second value is `png`."
    expect(is_png, "the PNG's bytes as the artifact", brief(message.artifact, 60), note)
    return message


def expect_summary(text: Any, month: str) -> None:
    from toolcourse.practice.reports import sales_in

    sales = sales_in(month)
    total, best = sum(row["revenue_eur"] for row in sales), sales[0]["product"]
    summary = f"Sales were {total:.2f} euros. {best} earned most. The user gets a chart."
    expect(
        text == summary,
        brief(summary),
        brief(text, 120),
        'Use `summary` as it is. In a text block, its key is `"text"`.',
    )


def gives_only_text(answer: Answer) -> None:
    content = chart_for(answer, False, "2026-03").content
    note = "If `can_see_images` is false, the content is the string `summary`."
    expect(isinstance(content, str), "a string", "a list of blocks", note)
    expect_summary(content, "2026-03")


def gives_text_and_image(answer: Answer) -> None:
    message = chart_for(answer, True, "2026-04")
    blocks: list[Any] = message.content_blocks
    types = [block["type"] for block in blocks]
    note = "The content is a list of two dicts. Make the second with `image_block(png)`."
    expect(types == ["text", "image"], 'blocks of the types ["text", "image"]', brief(types), note)
    note = 'Each block is a dict. Write the first as `{"type": "text", "text": summary}`.'
    are_dicts = all(isinstance(block, dict) for block in message.content)
    expect(are_dicts, "two dicts", "a plain string in the list", note)
    text, image = blocks
    expect_summary(text.get("text"), "2026-04")
    wanted = {"base64": base64.b64encode(message.artifact).decode(), "mime_type": "image/png"}
    for key, value in wanted.items():
        got = brief(image.get(key), 40)
        expect(
            image.get(key) == value, f"{key}: {brief(value, 40)}", got, "Use `image_block(png)`."
        )


def reports_an_empty_month(answer: Answer) -> None:
    error_text(answer(True), {"month": "1999-01"}, "Keep the starter's test for no rows.")


make_chart_tool = Exercise(
    "make_chart_tool",
    cases=[
        Case("gives only text to a model that cannot see images", gives_only_text),
        Case("gives text and the image to a model that can", gives_text_and_image),
        Case("still reports a month with no sales", reports_an_empty_month),
    ],
)

CLEARED = "This old result was removed. Call the tool again if you need it."
CALLED = ("find_policy", "pay_refund", "browse_products", "send_parcel", "find_policy")


def clears(claim: str, *, max_tokens: int, keep: int, wanted: list[int], note: str) -> Case:
    """`wanted` numbers the results of `CALLED` that the model must no longer be sent."""

    def test(answer: Answer) -> None:
        from langchain.agents import create_agent
        from langchain.agents.middleware import ContextEditingMiddleware

        from toolcourse.models import Script

        tools = [
            StructuredTool(name=name, description=name, args_schema={}, func=str)
            for name in dict.fromkeys(CALLED)
        ]
        calling(
            f"safe_trimming(tools, max_tokens={max_tokens}, keep={keep}), on about 400 tokens "
            f"with results 1 to 5 from {', '.join(CALLED)}"
        )
        trimming = answer(tools, max_tokens=max_tokens, keep=keep)
        is_middleware = isinstance(trimming, ContextEditingMiddleware)
        how = "Return `ContextEditingMiddleware(edits=[...])`, with your rule in the list."
        expect(is_middleware, "a ContextEditingMiddleware", brief(trimming, 80), how)
        for edit in trimming.edits:
            excluded = getattr(edit, "exclude_tools", ())
            are_names = all(isinstance(name, str) for name in excluded)
            expect(are_names, "names in `exclude_tools`", "whole tools", "Use each tool's `.name`.")
        messages: list[BaseMessage] = [HumanMessage("Can you help?")]
        for number, name in enumerate(CALLED):
            call_id = f"call_{number}"
            messages.append(AIMessage("", tool_calls=[{"name": name, "args": {}, "id": call_id}]))
            messages.append(ToolMessage("Kept. " * 30, name=name, tool_call_id=call_id))
        script = Script("Done.")
        agent: Any = create_agent(script.model(), middleware=[trimming])
        agent.invoke({"messages": messages})
        sent = [m["content"] for m in script.requests[0]["messages"] if m["role"] == "tool"]
        cleared = {n: text for n, text in enumerate(sent, 1) if not contains(text, "Kept.")}
        got = f"these cleared: {list(cleared)}"
        expect(list(cleared) == wanted, f"these results cleared: {wanted}", got, note)
        for text in cleared.values():
            expect(text == CLEARED, brief(CLEARED), brief(text), "Pass `placeholder=CLEARED`.")

    return Case(claim, test)


safe_trimming = Exercise(
    "safe_trimming",
    cases=[
        clears(
            "clears old results, but only of tools that are safe to repeat",
            max_tokens=100,
            keep=1,
            wanted=[1, 3],
            note="Pass on `max_tokens` and `keep`. `exclude_tools` needs the names of the tools "
            "that are not in `SAFE_TO_REPEAT`.",
        ),
        clears(
            "keeps the newest results", max_tokens=100, keep=3, wanted=[1], note="Pass `keep=keep`."
        ),
        clears(
            "clears nothing in a short conversation",
            max_tokens=2000,
            keep=1,
            wanted=[],
            note="Pass `trigger=max_tokens`.",
        ),
    ],
)
