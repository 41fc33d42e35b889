"""The cases of lesson 06."""

from collections.abc import Callable
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, ToolException, tool

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    expect,
    is_tool,
    refuses,
    send,
    takes,
)
from toolcourse.checking.outcomes import error_text, expect_success
from toolcourse.practice.reports import pdf_text, products_below


def expects_a_pair(answer: BaseTool) -> None:
    expect(
        answer.response_format == "content_and_artifact",
        'response_format="content_and_artifact"',
        f"response_format={brief(answer.response_format)}",
        "Give this option to `@tool`. Without it, the whole result goes to the model.",
    )


def expect_content(message: ToolMessage, sentence: str) -> None:
    expect_success(message)
    note = "The content comes first in the pair, and must have exactly the form in the task."
    expect(message.content == sentence, brief(sentence), brief(message.content, 120), note)


def lists(claim: str, below: int) -> Case:
    def test(answer: BaseTool) -> None:
        rows = products_below(below)
        message = send(answer, {"below": below})
        expect_content(message, f"Found {len(rows)} products. The user gets the list.")
        expect(
            message.artifact == rows,
            f"an artifact that is the list of {len(rows)} rows",
            brief(message.artifact, 120),
            "The second part of the pair is `rows` itself.",
        )

    return Case(claim, test)


reorder_list = Exercise(
    "reorder_list",
    cases=[
        is_tool(),
        takes(below="integer"),
        refuses("still refuses a negative level", {"below": -(10**20)}, note="Keep `ge=0`."),
        Case("is set to return content and an artifact", expects_a_pair),
        lists("counts a short list, and keeps its rows", 5),
        lists("does the same for a long list", 60),
        lists("keeps an empty list as the artifact", 0),
    ],
)


def invoices(order_id: int, total: str) -> Case:
    def test(answer: BaseTool) -> None:
        message = send(answer, {"order_id": order_id})
        expect_content(message, f"The user gets the invoice. The total is {total} euros.")
        pdf = message.artifact
        is_pdf = isinstance(pdf, bytes) and pdf.startswith(b"%PDF")
        note = "The second part of the pair is `make_pdf(invoice)`."
        expect(is_pdf, "an artifact that is the bytes of a PDF", brief(pdf, 80), note)
        text = pdf_text(pdf)
        expect(f"order {order_id}" in text, f"the PDF for order {order_id}", brief(text, 80), note)

    return Case(f"makes the invoice for order {order_id}", test)


def has_no_invoice(claim: str, order_id: int) -> Case:
    def test(answer: BaseTool) -> None:
        error_text(answer, {"order_id": order_id})

    return Case(claim, test)


order_invoice = Exercise(
    "order_invoice",
    cases=[
        is_tool(),
        takes(order_id="integer"),
        Case("is set to return content and an artifact", expects_a_pair),
        invoices(1001, "82.80"),
        invoices(1002, "251.40"),
        has_no_invoice("gives a handled error for an unknown order", 9999),
        has_no_invoice("gives a handled error for a cancelled order", 1003),
    ],
)


def collects(claim: str, counts: dict[str, int], wanted: dict[str, Any], note: str = "") -> Case:
    """`counts` maps each call's id to the argument of a tool that lists that many seats."""

    def test(answer: Callable[[BaseTool, list[dict[str, Any]]], Any]) -> None:
        ran = []

        @tool(response_format="content_and_artifact")
        def seats(count: int) -> tuple[str, list[int] | None]:
            """Number some seats in the tea room."""
            ran.append(count)
            if count < 0:
                raise ToolException("Error: the count cannot be negative.")
            if count > 50:
                return "That is too many to list.", None
            return f"Numbered {count} seats.", list(range(1, count + 1))

        seats.handle_tool_error = True
        calls = [
            {"type": "tool_call", "name": "seats", "args": {"count": count}, "id": call_id}
            for call_id, count in counts.items()
        ]
        calling(f"collect_artifacts(seats, {brief(calls)})")
        result = answer(seats, calls)
        expect(result == wanted, brief(wanted), brief(result), note)
        expect(
            len(ran) == len(calls),
            "one run for each call",
            f"{len(ran)} runs",
            "Keep the message in a variable: each `invoke` runs the tool again.",
        )

    return Case(claim, test)


collect_artifacts = Exercise(
    "collect_artifacts",
    cases=[
        collects(
            "gives the artifact under its call's id",
            {"a": 2},
            {"a": [1, 2]},
            "The artifact is on the message that a whole tool call gives.",
        ),
        collects("collects from several calls", {"b": 1, "c": 3}, {"b": [1], "c": [1, 2, 3]}),
        collects(
            "leaves out a handled error, and goes on",
            {"d": -1, "e": 1},
            {"e": [1]},
            "After a handled error, the artifact is None.",
        ),
        collects(
            "leaves out a success that has no artifact",
            {"f": 99},
            {},
            "A call can succeed with an artifact of None.",
        ),
        collects(
            "keeps an empty list",
            {"g": 0},
            {"g": []},
            "An `if` treats an empty list as false. Compare with None.",
        ),
    ],
)
