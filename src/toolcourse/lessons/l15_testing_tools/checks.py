"""The cases of lesson 15. The learner writes the tests, so this module holds what they test."""

import math
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, ToolException, tool
from pydantic import BaseModel, ConfigDict, Field

from toolcourse.checking import Case, Exercise
from toolcourse.checking.suites import accepts, catches

MISTAKEN = "The code under test was right this time, so the bug is in that test."
REWORDED = "This version is right too. Assert only what the task states, not the wording."


def trials(
    fixture: str,
    make: Callable[..., Any],
    *bugs: tuple[str, dict[str, Any], str],
    other: tuple[str, str] = ("worded differently", REWORDED),
) -> list[Case]:
    """Two right versions, then each bug: what it does, how `make` plants it, and a nudge."""
    difference, advice = other
    return [
        accepts("passes on a right version", fixture, make, MISTAKEN),
        accepts(f"passes on another, {difference}", fixture, partial(make, other=True), advice),
        *(catches(bug, fixture, partial(make, **how), note) for bug, how, note in bugs),
    ]


def delivery_tool(
    other: bool = False,
    base: float = 4.90,
    rate: float = 1.50,
    extra: Callable[[float], int] = lambda kg: math.ceil(kg - 2),
    free: Callable[[float], bool] = lambda eur: eur >= 50,
    waives_extra: bool = True,
    repeats_order: bool = False,
    price_first: bool = False,
) -> BaseTool:
    @tool
    def delivery_cost(weight_kg: float, order_eur: float) -> str:
        """Work out the cost of delivering one order."""
        surcharge = rate * max(0, extra(weight_kg))
        cost = base + surcharge
        if free(order_eur):
            cost = 0 if waives_extra else surcharge
        if price_first:
            return f"Delivery is EUR {cost:.2f}, for an order of EUR {order_eur:.2f}."
        if other or repeats_order:
            return f"For an order of EUR {order_eur:.2f}, delivery is EUR {cost:.2f}."
        return f"Delivery costs {cost:.2f} EUR."

    return delivery_cost


WHOLE_AMOUNTS = "Look for the price in `amounts_in(result)`, not in the result itself."


TestDeliveryCost = Exercise(
    "TestDeliveryCost",
    cases=[
        *trials(
            "delivery_cost",
            delivery_tool,
            ("the basic price is wrong", {"base": 5.20}, "Assert the price of a light parcel."),
            (
                "exactly 2 kg is charged extra",
                {"extra": lambda kg: 1 if kg == 2 else math.ceil(kg - 2)},
                "Test on the boundary itself, in an order that is not free.",
            ),
            (
                "part of a kilogram is not charged",
                {"extra": lambda kg: math.floor(kg - 2)},
                "Try a weight above 2 kg that is not a whole number.",
            ),
            (
                "the weight is rounded to the nearest kilogram",
                {"extra": lambda kg: round(kg - 2)},
                "Try a weight that is only just over a whole number.",
            ),
            (
                "only the first extra kilogram is charged",
                {"extra": lambda kg: min(1, math.ceil(kg - 2))},
                "Try a parcel that is several kilograms over.",
            ),
            (
                "an order of exactly 50 EUR pays for delivery",
                {"free": lambda eur: eur > 50},
                "Test on the boundary itself.",
            ),
            (
                "an order just under 50 EUR is delivered free",
                {"free": lambda eur: eur >= 49},
                "Test just below the boundary too.",
            ),
            (
                "a large order still pays for extra weight",
                {"waives_extra": False},
                "Test where two rules meet: a heavy parcel in an order that is free.",
            ),
            (
                "delivery is never free, and the result repeats the order's value",
                {"free": lambda eur: False, "repeats_order": True},
                f'The text "0.00" is also in "50.00". {WHOLE_AMOUNTS}',
            ),
            (
                "every price is 10 EUR too high",
                {"base": 14.90},
                f'The text "4.90" is also in "14.90". {WHOLE_AMOUNTS}',
            ),
        ),
        accepts(
            "passes when the order's value comes after the price",
            "delivery_cost",
            partial(delivery_tool, price_first=True),
            "This version is right too. The price can be anywhere in `amounts_in(result)`.",
        ),
    ],
)


def reservation_tool(
    other: bool = False,
    least: int = 1,
    most: int = 20,
    places: Any = Literal["shop", "locker"],
    extra: Literal["forbid", "ignore"] = "forbid",
    crashes: bool = False,
) -> BaseTool:
    class Reservation(BaseModel):
        model_config = ConfigDict(extra=extra)

        # The same rule in two ways, which Pydantic reports in different words.
        quantity: int = Field(gt=0, lt=21) if other else Field(ge=least, le=most)
        pickup: places

    @tool(args_schema=Reservation)
    def reserve_mugs(quantity: int, pickup: str) -> str:
        """Reserve mugs for a customer to collect."""
        if crashes and pickup not in ("shop", "locker"):
            raise KeyError(pickup)
        return f"Waiting at the {pickup}: {quantity}" if other else f"Reserved {quantity} mugs."

    return reserve_mugs


ONE_FAULT = "Is a call refused for another reason? Change one value, to just past its limit."
ACCEPTED = "Test what must be accepted, as well as what must be refused."


TestReservation = Exercise(
    "TestReservation",
    cases=[
        *trials(
            "reserve_mugs",
            reservation_tool,
            ("a quantity of 0 is accepted", {"least": 0}, ONE_FAULT),
            (
                "a quantity of 21 is accepted",
                {"most": 21},
                f"Test just over the limit. {ONE_FAULT}",
            ),
            ("a quantity of 1 is refused", {"least": 2}, ACCEPTED),
            ("a quantity of 20 is refused", {"most": 19}, ACCEPTED),
            (
                "any pickup is accepted",
                {"places": str},
                f"Try a place that is not listed. {ONE_FAULT}",
            ),
            (
                "a bad pickup gets past the schema, and crashes the body",
                {"places": str, "crashes": True},
                "Expect `ValidationError` itself. Any crash satisfies `pytest.raises(Exception)`.",
            ),
            ("pickup at a locker is refused", {"places": Literal["shop"]}, ACCEPTED),
            ("pickup at the shop is refused", {"places": Literal["locker"]}, ACCEPTED),
            (
                "an invented argument is ignored",
                {"extra": "ignore"},
                f"Add a third argument to a call. {ONE_FAULT}",
            ),
        ),
    ],
)


def toolbox(
    other: bool = False,
    purpose: str = "Gift-wrap one order.",
    about: str = "The order's number.",
    kind: Any = int,
    optional: bool = False,
    names: tuple[str, ...] = ("opening_hours", "gift_wrap"),
) -> list[BaseTool]:
    @tool
    def opening_hours() -> str:
        """Say when the shop is open."""
        return "From nine to five." if other else "09:00 to 17:00"

    # A factory's default is not shown, so only `required` changes.
    field = Field(default_factory=int, description=about) if optional else Field(description=about)

    @tool(description=purpose)
    def gift_wrap(order_id: Annotated[kind, field]) -> str:
        return f"Order {order_id} will be wrapped."

    @tool
    def staff_salaries() -> str:
        """List what the staff are paid."""
        return "Not for customers."

    by_name = {each.name: each for each in (opening_hours, gift_wrap, staff_salaries)}
    chosen = [by_name[name] for name in names]
    return chosen[::-1] if other else chosen


WHOLE = "Compare the whole of what `convert_to_openai_tool` gives with `APPROVED`."


TestToolbox = Exercise(
    "TestToolbox",
    cases=[
        *trials(
            "toolbox",
            toolbox,
            (
                "a tool has been added",
                {"names": ("opening_hours", "gift_wrap", "staff_salaries")},
                "Is every tool in the toolbox approved?",
            ),
            (
                "a tool has gone",
                {"names": ("opening_hours",)},
                "Is every approved tool still there?",
            ),
            (
                "a copy of one tool has replaced another",
                {"names": ("gift_wrap", "gift_wrap")},
                "The number of tools is right. Is every approved tool still there?",
            ),
            ("a tool's description has changed", {"purpose": "Wrap it."}, WHOLE),
            ("an argument's description has changed", {"about": "An id."}, WHOLE),
            ("an argument's type has changed", {"kind": str}, WHOLE),
            ("an argument is no longer required", {"optional": True}, WHOLE),
            other=("in a different order", "The task allows the tools to come in any order."),
        ),
    ],
)


def parcel_factory(other: bool = False, bug: str = "") -> Callable[[Any], BaseTool]:
    import httpx

    def fail(fault: str, problem: str) -> str:
        text = f"Error: cannot track that ({fault})" if other else f"Error: {problem}."
        if bug == f"{fault} succeeds":
            return text
        raise ToolException(text)

    def make_parcel_tool(client: httpx.Client) -> BaseTool:
        @tool
        def track_parcel(order_id: int) -> str:
            """Say where one order's parcel is."""
            number = order_id + 1 if bug == "order" else order_id
            path = f"/{'orders' if bug == 'path' else 'parcels'}/{number}"
            try:
                response = client.request("POST" if bug == "method" else "GET", path, timeout=5)
            except httpx.TimeoutException:
                if bug == "timeout raises":
                    raise
                return fail("timeout", "the courier did not answer")
            if response.status_code == 404:
                return fail("404", "there is no such parcel")
            if response.is_error:
                leak = f": {response.text}" if bug == "leak" else ""
                return fail("500", f"the courier has a fault{leak}")
            parcel = response.json()
            status = "?" if bug == "no status" else parcel["status"]
            city = "?" if bug == "no city" else parcel["city"]
            return f"Last seen: {city} ({status})" if other else f"It is {status}, in {city}."

        track_parcel.handle_tool_error = True
        return track_parcel

    return make_parcel_tool


STATUS = "Text that starts with Error proves nothing about the message's `status`."
RECORD = "Keep each request in a list, and assert on its `method` and `url.path`."


TestParcelTool = Exercise(
    "TestParcelTool",
    cases=[
        *trials(
            "make_parcel_tool",
            parcel_factory,
            (
                "the parcel's status is left out",
                {"bug": "no status"},
                "Look for it in the content.",
            ),
            (
                "the city is left out",
                {"bug": "no city"},
                "Look for your handler's city in the content.",
            ),
            ("the request goes to the wrong path", {"bug": "path"}, RECORD),
            (
                "the request names another order",
                {"bug": "order"},
                "Compare the whole of `url.path`.",
            ),
            ("the request is a POST", {"bug": "method"}, RECORD),
            ("a 404 is reported as a success", {"bug": "404 succeeds"}, STATUS),
            ("a 500 is reported as a success", {"bug": "500 succeeds"}, STATUS),
            (
                "the body of a 500 reaches the model",
                {"bug": "leak"},
                "Put a made-up secret in the body, and assert that it is not in the content.",
            ),
            (
                "a timeout raises out of the tool",
                {"bug": "timeout raises"},
                "Have a handler raise `httpx.ReadTimeout`.",
            ),
            ("a timeout is reported as a success", {"bug": "timeout succeeds"}, STATUS),
            other=("worded differently", f"{REWORDED} Make any list of requests inside its test."),
        ),
    ],
)


def shop_loop(other: bool = False, steps: int = 3, bug: str = "") -> Callable[..., Any]:
    def result_of(call: Any, tools: list[BaseTool]) -> ToolMessage:
        try:
            message: ToolMessage = {each.name: each for each in tools}[call["name"]].invoke(call)
        except Exception as error:
            if bug == "crash":
                raise
            text = "Error: that did not work." if other else "Error: the tool failed."
            # A test may bring its own exception, in which any word could be the secret.
            password = "hunter2" if "hunter2" in str(error) else error
            leaks = {"leak": f" {error}", "password": f" It tried {password}."}
            return ToolMessage(
                text + leaks.get(bug, ""),
                tool_call_id=call["id"],
                name=call["name"],
                status="success" if bug == "status" else "error",
            )
        return message

    def ask(model: Any, tools: list[BaseTool], question: str) -> list[BaseMessage]:
        model = model.bind_tools(tools)
        messages: list[BaseMessage] = [HumanMessage(question)]
        for step in range(1, steps + 1):
            reply = model.invoke(messages)
            calls = reply.tool_calls + reply.invalid_tool_calls
            if not calls and bug == "early answer":
                return [*messages[:-1], reply, messages[-1]]
            if not calls:
                return messages if bug == "no answer" else [*messages, reply]
            if bug == "open calls" and step == steps:
                return [*messages, reply]
            answered = calls[:1] if bug == "first only" else calls
            results = [result_of(call, tools) for call in answered]
            messages += [reply, *results]
            if bug == "gives up" and any(each.status == "error" for each in results):
                break
        return messages

    return ask


COUNT = "Script a model that keeps calling, and assert the exact number of its replies."


TestShopLoop = Exercise(
    "TestShopLoop",
    cases=[
        *trials(
            "ask",
            shop_loop,
            (
                "the model's answer is missing from the history",
                {"bug": "no answer"},
                "Assert on the last message of a run that ends well.",
            ),
            (
                "only the first call of a reply gets a result",
                {"bug": "first only"},
                "Script two calls in one reply, as a list.",
            ),
            (
                "a tool's exception ends the run",
                {"bug": "crash"},
                "Script a call to a tool that raises.",
            ),
            (
                "the model is not asked again after an exception",
                {"bug": "gives up"},
                "Assert that the model's answer still comes after the error result.",
            ),
            (
                "a tool's exception counts as a success",
                {"bug": "status"},
                "Assert the result's status.",
            ),
            (
                "the exception's text reaches the model",
                {"bug": "leak"},
                "Look for the password in the result's `.text`, and not in the message itself.",
            ),
            (
                "only the password reaches the model",
                {"bug": "password"},
                "Look for the password alone. A longer text is not found when only a part leaks.",
            ),
            ("a fourth request is made", {"steps": 4}, COUNT),
            ("the run stops after two requests", {"steps": 2}, COUNT),
            (
                "the third reply's calls get no results",
                {"bug": "open calls"},
                "Count the results too, in the run that reaches the limit.",
            ),
            (
                "the model's answer is not the last message",
                {"bug": "early answer"},
                "Check which message is last, and not only how many there are.",
            ),
        ),
    ],
)
