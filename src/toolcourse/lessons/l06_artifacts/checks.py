"""The cases of lesson 06."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from io import BytesIO
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, ToolException, tool

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    contains,
    expect,
    is_tool,
    send,
    takes,
    text_of,
)
from toolcourse.practice import shop_db


def has_two_parts() -> Case:
    def test(answer: BaseTool) -> None:
        expect(
            answer.response_format == "content_and_artifact",
            'response_format="content_and_artifact"',
            f"response_format={brief(answer.response_format)}",
            "Without it, everything that the tool returns goes to the model.",
        )

    return Case("is declared to return content and an artifact", test)


def expect_summary(message: ToolMessage, facts: dict[str, float]) -> None:
    """The content is short, and holds each of these numbers."""
    content = brief(message.content, 120)
    expect(message.status == "success", "a result", f"the error {content}")
    expect(
        len(text_of(message)) < 200,
        "content of under 200 characters",
        content,
        "The summary comes first in the pair, and everything bulky second.",
    )
    for fact, number in facts.items():
        expect(
            contains(message, number),
            f"content that gives {fact}, {number}",
            content,
            "The model reads only the content.",
        )


def reports_stock(claim: str, below: int) -> Case:
    def test(answer: BaseTool) -> None:
        with closing(sqlite3.connect(shop_db())) as db:
            # Each limit sells out a different number, so that no count can be hard-coded.
            db.execute("UPDATE products SET stock = 0 WHERE id <= ?", [below // 5])
            db.commit()
            found = db.execute(
                "SELECT name, stock FROM products WHERE stock < ? ORDER BY stock, name", [below]
            ).fetchall()
        rows = [{"product": name, "stock": stock} for name, stock in found]
        sold_out = sum(stock == 0 for _, stock in found)
        message = send(answer, {"below": below})
        expect_summary(message, {"the number found": len(rows), "the number sold out": sold_out})
        expect(
            message.artifact == rows,
            f"an artifact that is the list of {len(rows)} rows",
            brief(message.artifact, 120),
            "The second part of the pair is `rows` itself.",
        )

    return Case(claim, test)


low_stock = Exercise(
    "low_stock",
    cases=[
        is_tool(),
        takes(below="integer"),
        has_two_parts(),
        reports_stock("sums up a short list, and keeps its rows", 5),
        reports_stock("does the same for a long list", 60),
        reports_stock("an empty list is still the artifact", 0),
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
            "An empty list is false in an `if`. Compare with None.",
        ),
    ],
)


def invoices(
    claim: str, order_id: int, customer: str, total: float, *items: tuple[str, int, float]
) -> Case:
    """Each item is a product, its quantity and its amount. The order is given to `customer`."""

    def test(answer: BaseTool) -> None:
        from pypdf import PdfReader

        with closing(sqlite3.connect(shop_db())) as db:
            db.execute(
                "UPDATE customers SET name = ?"
                " WHERE id = (SELECT customer_id FROM orders WHERE id = ?)",
                [customer, order_id],
            )
            db.commit()
        message = send(answer, {"order_id": order_id})
        expect_summary(message, {"the order's number": order_id, "the total in euros": total})
        pdf = message.artifact
        expect(
            isinstance(pdf, bytes | bytearray) and pdf.startswith(b"%PDF"),
            "an artifact that is the bytes of a PDF",
            brief(pdf, 80),
            "`make_pdf` returns them.",
        )
        pages = PdfReader(BytesIO(pdf)).pages
        text = " ".join(word for page in pages for word in page.extract_text().split())
        facts: dict[str, str | float] = {"the order's number": order_id, "the customer": customer}
        for product, quantity, amount in items:
            facts[f"the product that comes to {amount:.2f}"] = product
            facts[f"the quantity of {product}"] = quantity
            facts[f"the amount in euros for {product}"] = amount
        facts["the total in euros"] = total
        for fact, value in facts.items():
            shown = f"{value:.2f}" if "euros" in fact else value
            expect(contains(text, shown), f"a PDF that shows {fact}, {shown}", brief(text))

    return Case(claim, test)


def has_no_invoice(claim: str, order_id: int) -> Case:
    def test(answer: BaseTool) -> None:
        wanted = 'a message with the status "error"'
        try:
            message = send(answer, {"order_id": order_id})
        except ToolException:
            expect(False, wanted, "a ToolException", "Set `handle_tool_error` on the tool.")
        expect(
            message.status == "error",
            wanted,
            f"{brief(message)} with the status {brief(message.status)}",
            "Raise a ToolException for this order. Whatever is returned counts as a success.",
        )
        starts_well = text_of(message).lower().startswith("error")
        expect(starts_well, "text that starts with Error", brief(message.content))

    return Case(claim, test)


invoice_pdf = Exercise(
    "invoice_pdf",
    cases=[
        is_tool(),
        takes(order_id="integer"),
        has_two_parts(),
        invoices(
            "makes the invoice for order 1001",
            1001,
            "Yara Tanaka",
            82.80,
            ("Green Saucepan", 2, 69.80),
            ("Red Espresso Cup", 2, 13.00),
        ),
        invoices(
            "makes a longer one, for a name outside Latin-1",
            1002,
            "Łucja Nair",
            251.40,
            ("Black Tablecloth", 1, 40.40),
            ("Blue Teapot", 4, 121.60),
            ("Darjeeling Loose Tea", 2, 13.80),
            ("White Colander", 4, 75.60),
        ),
        has_no_invoice("an unknown order is a handled error", 9999),
        has_no_invoice("so is a cancelled order", 1003),
    ],
)


SORRY = "Sorry, I could not look that up."
COOKWARE, LINEN = "Cookware: 10 years.", "Linen: 2 years."


def turn(*results: str, failed: int | None = None) -> list[BaseMessage]:
    """A model's calls and their results. The one at index `failed` has the status "error"."""
    calls = [{"name": "guarantee", "args": {}, "id": f"call_{i}"} for i in range(len(results))]
    messages = [
        ToolMessage(text, tool_call_id=f"call_{i}", status="error" if i == failed else "success")
        for i, text in enumerate(results)
    ]
    return [AIMessage("", tool_calls=calls), *messages]


def replies(claim: str, messages: list[BaseMessage], wanted: str, note: str = "") -> Case:
    def test(answer: Callable[[list[BaseMessage]], str]) -> None:
        conversation = [HumanMessage("What is guaranteed?"), *messages]
        written = [
            brief(message) + (" (error)" if getattr(message, "status", "") == "error" else "")
            for message in conversation
        ]
        calling(f"customer_reply([{', '.join(written)}])")
        result = answer([message.model_copy(deep=True) for message in conversation])
        expect(result == wanted, brief(wanted), brief(result), note)

    return Case(claim, test)


customer_reply = Exercise(
    "customer_reply",
    cases=[
        replies("gives the model's answer", [*turn(LINEN), AIMessage("Two years.")], "Two years."),
        replies("gives a direct result", turn(COOKWARE), COOKWARE),
        replies(
            "apologises for a direct error",
            turn("No such kind.", failed=0),
            SORRY,
            "Go by the message's `status`, whatever its text.",
        ),
        replies(
            "joins several direct results in order",
            turn(COOKWARE, LINEN),
            f"{COOKWARE}\n{LINEN}",
            "Each call in the last reply has its own tool message.",
        ),
        replies(
            "apologises when any of them failed",
            turn(COOKWARE, "Error: no such kind.", LINEN, failed=1),
            SORRY,
            "The error need not be the last message.",
        ),
        replies(
            "ignores the results of earlier turns",
            [*turn("Error: no such product.", "It is linen.", failed=0), *turn(LINEN)],
            LINEN,
            "Only the tool messages after the model's last reply count.",
        ),
        replies(
            "lets the model explain an error itself",
            [*turn("Error: no such kind.", failed=0), AIMessage("Which product is it?")],
            "Which product is it?",
            "When the model spoke last, its text is the reply.",
        ),
    ],
)
