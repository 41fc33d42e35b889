"""The cases of lesson 02."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import date
from typing import Annotated, Any

from langchain_core.tools import BaseTool, tool

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    expect,
    gives,
    invoke,
    is_tool,
    says,
    schema,
    takes,
    text_of,
)
from toolcourse.practice import shop_db


def description_of(answer: BaseTool, argument: str) -> str:
    """An argument's description in the schema. The case ends if it has none."""
    text: str = schema(answer)["properties"][argument].get("description", "")
    note = 'Use `Annotated[type, "text"]`, or an `Args:` section with `parse_docstring=True`.'
    if "Args:" in answer.description:
        note = "`Args:` reaches the schema only with `parse_docstring=True` and a blank line above."
    expect(any(map(str.isalnum, text)), f"a description of {argument} in the schema", "none", note)
    return text


def describes(*arguments: str) -> Case:
    def test(answer: BaseTool) -> None:
        for argument in arguments:
            description_of(answer, argument)

    return Case(f"the schema describes {' and '.join(arguments)}", test)


def requires(*arguments: str) -> Case:
    def test(answer: BaseTool) -> None:
        required = schema(answer)["required"]
        expect(
            set(required) == set(arguments),
            f"required: {', '.join(arguments)}",
            f"required: {', '.join(required) or 'nothing'}",
            "An argument is optional when it has a default, and required when it has none.",
        )

    return Case(f"a model must send just {' and '.join(arguments)}", test)


def reports_error(claim: str, args: dict[str, Any], note: str = "") -> Case:
    def test(answer: BaseTool) -> None:
        result = invoke(answer, args)
        is_error = text_of(result).lower().startswith("error")
        expect(is_error, "a sentence that starts with Error", brief(result), note)

    return Case(claim, test)


def rows(sql: str, *values: object) -> list[Any]:
    with closing(sqlite3.connect(shop_db())) as db:
        return db.execute(sql, values).fetchall()


def description_day_has_example_date(answer: BaseTool) -> None:
    text = description_of(answer, "day")
    dates = []
    for candidate in re.findall(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)", text):
        with suppress(ValueError):
            dates.append(date.fromisoformat(candidate))
    note = "Write a real date in digits: four for the year, two for the month, two for the day."
    expect(dates, "an example in the form YYYY-MM-DD", brief(text), note)


def description_status_lists_four_values(answer: BaseTool) -> None:
    text = description_of(answer, "status")
    for status in ("pending", "shipped", "delivered", "cancelled"):
        note = "Write each value just as the database holds it, in small letters."
        expect(status in text, f"a description containing {brief(status)}", brief(text), note)


def still_counts_orders(answer: BaseTool) -> None:
    sql = "SELECT count(*) FROM orders WHERE placed_on = ? AND status = ?"
    for day, status in [
        ("2026-01-01", "delivered"),
        ("2026-01-01", "cancelled"),
        ("2026-03-05", "delivered"),
    ]:
        wanted = {"orders": rows(sql, day, status)[0][0]}
        gives("", {"day": day, "status": status}, wanted, "Leave the body as it was.").test(answer)


count_orders = Exercise(
    "count_orders",
    cases=[
        is_tool(),
        takes(day="string", status="string"),
        requires("day", "status"),
        describes("day", "status"),
        Case("the description of day has an example date", description_day_has_example_date),
        Case(
            "the description of status lists its four values", description_status_lists_four_values
        ),
        Case("still counts the orders", still_counts_orders),
    ],
)


def find_mug(colour: str, size: int = 300) -> None:
    """Find a mug."""


def find_tea(origin: Annotated[str, "A country"], grams: Annotated[int, "The weight"]) -> None:
    """Find a tea."""


def send_gift(to: str, note: str, description: str = "") -> None:
    """Send a gift.

    Args:
        note: The words on the card.
    """


def opening_hours() -> None:
    """Give the opening hours."""


def finds(claim: str, sample: Callable[..., None], wanted: list[str], parse: bool = False) -> Case:
    def test(answer: Callable[[BaseTool], list[str]]) -> None:
        expect(not isinstance(answer, BaseTool), "a plain function", "a tool", "Remove its @tool.")
        offered = tool(parse_docstring=parse)(sample)
        calling(f"missing_descriptions, on a tool with {brief(schema(offered)['properties'])}")
        result = answer(offered)
        note = "Nothing came back. Is a `return` missing?" if result is None else ""
        expect(result == wanted, brief(wanted), brief(result), note)

    return Case(claim, test)


missing_descriptions = Exercise(
    "missing_descriptions",
    cases=[
        finds("lists bare arguments, required or not", find_mug, ["colour", "size"]),
        finds("Annotated counts as a description", find_tea, []),
        finds("finds those left out of a parsed Args:", send_gift, ["to", "description"], True),
        finds("an unparsed Args: describes nothing", send_gift, ["to", "note", "description"]),
        finds("a tool with no arguments lacks nothing", opening_hours, []),
    ],
)


hamper_price = Exercise(
    "hamper_price",
    cases=[
        is_tool(),
        takes(quantity="integer", style="string"),
        requires("quantity"),
        describes("quantity", "style"),
        says("2 deluxe hampers cost 120", {"quantity": 2, "style": "deluxe"}, 120),
        says("3 classic hampers cost 105", {"quantity": 3, "style": "classic"}, 105),
        says("the style is classic when left out", {"quantity": 5}, 175),
        reports_error("another style gets the error", {"quantity": 1, "style": "royal"}),
    ],
)


def description_max_rating_gives_scale(answer: BaseTool) -> None:
    text = description_of(answer, "max_rating")
    words = set(re.findall(r"\d+|[a-z]+", text.lower()))
    has_ends = words & {"1", "one"} and words & {"5", "five"}
    expect(has_ends, "a description with both ends, 1 and 5", brief(text))


def tool_description_points_to_search_catalogue(answer: BaseTool) -> None:
    expect(
        "search_catalogue" in answer.description,
        'a description containing "search_catalogue"',
        brief(answer.description),
        "A model knows the other tool only by its exact name.",
    )


def reads_reviews(claim: str, *calls: dict[str, Any]) -> Case:
    def test(answer: BaseTool) -> None:
        sql = """SELECT rating, body FROM reviews JOIN products ON products.id = product_id
                 WHERE name = ? AND rating <= ? ORDER BY reviews.id DESC LIMIT 3"""
        for args in calls:
            found = rows(sql, args["product"], args.get("max_rating", 5))
            wanted = {"reviews": [{"rating": rating, "text": body} for rating, body in found]}
            gives(claim, args, wanted).test(answer)

    return Case(claim, test)


search_reviews = Exercise(
    "search_reviews",
    cases=[
        is_tool("search_reviews"),
        takes(product="string", max_rating="integer"),
        requires("product"),
        describes("product", "max_rating"),
        Case("the description of max_rating gives its scale", description_max_rating_gives_scale),
        Case(
            "the tool's description points to search_catalogue",
            tool_description_points_to_search_catalogue,
        ),
        reads_reviews(
            "returns the reviews of a product, up to a rating",
            {"product": "Stoneware Mug", "max_rating": 5},
            {"product": "Stoneware Mug", "max_rating": 4},
            {"product": "Assam Loose Tea", "max_rating": 1},
        ),
        reads_reviews("max_rating is 5 when left out", {"product": "Stoneware Mug"}),
    ],
)


def taking(tools: list[BaseTool], argument: str) -> BaseTool:
    """The learner chooses the tools' names, so each is known by its argument."""
    offered = [list(schema(each)["properties"]) for each in tools]
    expect([argument] in offered, f"a tool that takes only {argument}", f"tools taking {offered}")
    return tools[offered.index([argument])]


def the_tool_taking(argument: str, claim: str, *cases: Case) -> Case:
    def test(answer: list[BaseTool]) -> None:
        for case in cases:
            case.test(taking(answer, argument))

    return Case(claim, test)


def list_two_tools(answer: Any) -> None:
    expect(isinstance(answer, list | tuple), "a list", type(answer).__name__)
    expect(len(answer) == 2, "2 tools", str(len(answer)), "Make one for each job; list only those.")
    for each in answer:
        is_tool().test(each)


def their_names_and_descriptions_differ(answer: list[BaseTool]) -> None:
    for part in ("name", "description"):
        first, second = (getattr(each, part) for each in answer)
        note = "A model tells tools apart by what it reads."
        expect(first != second, f"two different {part}s", f"{brief(first)} twice", note)
    for each in answer:
        kept = each.description == "Do shop things."
        note = "Say what this one tool does."
        expect(not kept, f"a new description for {each.name}", brief(each.description), note)


def sku_never_run_as_sql(answer: list[BaseTool]) -> None:
    note = "Keep the `?` in the SQL, and pass the code in the list of values."
    for sku in ("x' OR '1'='1", 'x" OR "1"="1'):
        reports_error("", {"sku": sku}, note).test(taking(answer, "sku"))


def description_sku_has_example_code(answer: list[BaseTool]) -> None:
    text = description_of(taking(answer, "sku"), "sku")
    expect(re.search(r"SKU-\d{4}(?!\d)", text), "an example: SKU- and four digits", brief(text))


desk_tools = Exercise(
    "desk_tools",
    cases=[
        Case("is a list of two tools", list_two_tools),
        Case("their names and descriptions differ", their_names_and_descriptions_differ),
        the_tool_taking("sku", "one takes a described sku", takes(sku="string"), describes("sku")),
        the_tool_taking(
            "order_id",
            "one takes a described order_id",
            takes(order_id="integer"),
            describes("order_id"),
        ),
        the_tool_taking(
            "sku",
            "the first job: a product's stock",
            says("", {"sku": "SKU-0001"}, 37),
            says("", {"sku": "SKU-0004"}, 140),
            says("", {"sku": "SKU-0003"}, without=("error",), note="It exists, with a stock of 0."),
            reports_error("", {"sku": "SKU-9999"}),
        ),
        the_tool_taking(
            "order_id",
            "the second job: an order's status",
            says("", {"order_id": 1003}, "cancelled", without=("delivered",)),
            says("", {"order_id": 1004}, "delivered", without=("cancelled",)),
            reports_error("", {"order_id": 7}),
        ),
        Case("a sku is never run as SQL", sku_never_run_as_sql),
        Case("the description of sku has an example code", description_sku_has_example_code),
    ],
)
