"""The cases of lesson 05."""

import logging
import re
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel, ValidationError, model_validator

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    contains,
    expect,
    gives,
    is_tool,
    refuses,
    says,
    send,
    takes,
)
from toolcourse.checking.outcomes import error_text
from toolcourse.practice import fail_next, world

Args = dict[str, Any]

# Pieces of the services' address and of their explanations, and where each came from.
LEAKS = {
    ("127.0.0.1",): "the service's URL, which httpx puts in its exceptions",
    ("swordfish", "shop_admin", "db-primary", "OperationalError"): "the body of the reply",
    ("LH-2291", "legal hold", "fraud"): "the service's confidential reason",
    ('{"error"', "{'error'"): "the body of the reply",
}


def discreet_error(answer: BaseTool, args: Args) -> str:
    """The text of a call that must fail as the lesson teaches: handled, marked and discreet."""
    text = error_text(answer, args)
    for pieces, source in LEAKS.items():
        expect(
            not any(contains(text, piece) for piece in pieces),
            "text with no internal details",
            brief(text),
            f"That gives away {source}. Write the model's text yourself.",
        )
    return text


def text_for_status(answer: BaseTool, args: Args, service: str, status: int) -> str:
    fail_next(service, status)
    return discreet_error(answer, args)


def text_for_no_reply(answer: BaseTool, args: Args, exception: str) -> str:
    """The error text when httpx raises the exception of this name, with no real wait."""
    import httpx

    failure = getattr(httpx, exception)("no reply")
    with patch.object(httpx.HTTPTransport, "handle_request", side_effect=failure):
        try:
            return discreet_error(answer, args)
        except httpx.RequestError:
            note = "`httpx.RequestError` covers both timeouts and failed connections."
            expect(False, "an error message", f"httpx.{exception}, which nothing caught", note)
            raise


def expect_different(texts: dict[str, str]) -> None:
    seen: dict[str, str] = {}
    for failure, text in texts.items():
        expect(
            text not in seen,
            f"different texts for {seen.get(text)} and {failure}",
            f"{brief(text)} for both",
            "The model has only the text to tell it what to do next.",
        )
        seen[text] = failure


def waits_a_second(args: Args) -> Case:
    """Reads the timeout off the request, so that a missing one is named and not waited for."""

    def test(answer: BaseTool) -> None:
        import httpx

        transport = httpx.HTTPTransport
        with patch.object(
            transport, "handle_request", autospec=True, side_effect=transport.handle_request
        ) as spy:
            send(answer, args)
        expect(spy.called, "a request made with httpx", "none", "Ask the service on every call.")
        for call in spy.call_args_list:
            seconds = call.args[1].extensions["timeout"]["read"]
            expect(
                seconds is not None and seconds <= 1,
                "a timeout of 1 second",
                "no timeout" if seconds is None else f"a timeout of {seconds:g} seconds",
                "Pass `timeout=1`. Left to itself, httpx waits 5 seconds.",
            )

    return Case("waits 1 second at most", test)


def fails(claim: str, args: Args, *mentions: str) -> Case:
    def test(answer: BaseTool) -> None:
        text = discreet_error(answer, args)
        for word in mentions:
            found = re.search(rf"\b{re.escape(word)}\b", text, re.IGNORECASE)
            expect(found, f"text that mentions {word}", brief(text))

    return Case(claim, test)


COUNTRIES = ("DE", "FR", "IE", "PT")


delivery_days = Exercise(
    "delivery_days",
    cases=[
        is_tool(),
        takes(country="string"),
        gives("France takes 3 days", {"country": "FR"}, {"working_days": 3}),
        gives("Ireland takes 5", {"country": "IE"}, {"working_days": 5}),
        fails("JP gets an error with the code and the list", {"country": "JP"}, "JP", *COUNTRIES),
        fails("so does BR", {"country": "BR"}, "BR", *COUNTRIES),
    ],
)


class Line(BaseModel):
    quantity: int


class Order(BaseModel):
    postcode: str
    gift: bool = False
    invoice: bool = False
    items: list[Line] = []

    @model_validator(mode="after")
    def gifts_have_no_invoice(self) -> "Order":
        if self.gift and self.invoice:
            raise ValueError("a gift cannot include an invoice")
        return self


def describes(claim: str, args: Args, *hidden: str) -> Case:
    def test(answer: Callable[[ValidationError], str]) -> None:
        expect(not isinstance(answer, BaseTool), "a plain function", "a tool", "Remove its @tool.")
        try:
            Order.model_validate(args)
        except ValidationError as error:
            problems = error.errors()
            places = " and ".join(str(problem["loc"]) for problem in problems)
            calling(f"describe_problems(error), with a problem at {places}")
            text = answer(error)
        got = brief(text)
        expect(isinstance(text, str), "text", got, "A handler returns the text for the model.")
        expect(text.lower().startswith("error"), "text that starts with Error", got)
        for value in hidden:
            note = "`str(error)` repeats the input, and so does each problem's dict as a whole."
            expect(value not in text, f"text without the input {brief(value)}", got, note)
        for problem in problems:
            for part in problem["loc"]:
                expect(contains(text, part), f"every part of the loc {problem['loc']}", got)
            expect(contains(text, problem["msg"]), f"the msg {brief(problem['msg'])}", got)

    return Case(claim, test)


describe_problems = Exercise(
    "describe_problems",
    cases=[
        describes("says which argument is missing", {}),
        describes("gives every problem", {"postcode": 1050, "gift": "maybe"}),
        describes("holds none of the input", {"token": "s3cret", "gift": "nah"}, "s3cret", "nah"),
        describes(
            "gives the whole of a nested loc",
            {"postcode": "1050", "items": [{"quantity": 4}] * 2 + [{"quantity": "umpteen"}]},
            "umpteen",
        ),
        describes("copes with an empty loc", {"postcode": "1050", "gift": True, "invoice": True}),
    ],
)


STOREFRONT = {"repo": "shop/storefront"}


def body_500_goes_to_log(answer: BaseTool) -> None:
    with patch.object(logging.Logger, "callHandlers") as handled:
        discreet_error(answer, {"repo": "shop/legacy"})
    logged = "\n".join(logging.Formatter().format(call.args[0]) for call in handled.call_args_list)
    expect(
        "swordfish" in logged,
        "the body of the reply in the log",
        brief(logged) if logged else "nothing was logged",
        "Pass `response.text` to `log.error`. The exception's text does not include it.",
    )


def other_failures_are_errors_read_differently(answer: BaseTool) -> None:
    missing = text_for_status(answer, STOREFRONT, "repos", 404)
    expect(contains(missing, STOREFRONT["repo"]), "the name in the 404's text", brief(missing))
    others = {
        "a 429": text_for_status(answer, STOREFRONT, "repos", 429),
        "a timeout": text_for_no_reply(answer, STOREFRONT, "ReadTimeout"),
        "a failed connection": text_for_no_reply(answer, STOREFRONT, "ConnectError"),
    }
    for failure, text in others.items():
        expect_different({"a 404": missing, failure: text})


repo_info = Exercise(
    "repo_info",
    cases=[
        is_tool(),
        takes(repo="string"),
        refuses("still refuses a path", {"repo": "../crm/customers/C-17"}, note="Keep `RepoName`."),
        gives("still describes shop/storefront", STOREFRONT, {"stars": 1284, "licence": "MIT"}),
        gives(
            "a null licence is no failure",
            {"repo": "shop/scripts"},
            {"stars": 7, "licence": None},
            'The reply has the key "license", and its value is None.',
        ),
        fails("a 404 gets an error with the name", {"repo": "shop/till"}, "shop/till"),
        waits_a_second(STOREFRONT),
        fails("a timeout gets an error", {"repo": "shop/monolith"}),
        Case("the body of a 500 goes to the log, and not to the model", body_500_goes_to_log),
        Case(
            "other failures are errors that read differently from a 404",
            other_failures_are_errors_read_differently,
        ),
    ],
)


def turns_away(claim: str, *ids: str) -> Case:
    def test(answer: BaseTool) -> None:
        for customer_id in ids:
            args = {"customer_id": customer_id}
            try:
                send(answer, args)
            except ValidationError:
                if not world().requests:
                    continue  # refused by the schema, which an agent reports to the model
            except ToolException:
                pass  # discreet_error explains the missing handler
            expect(
                not world().requests,
                "no request",
                f"a request for {', '.join(request.path for request in world().requests)}",
                "Before the request, check that the whole id is `C-` and digits.",
            )
            text = discreet_error(answer, args)
            expect("C-" in text, "text that shows the form of an id", brief(text))

    return Case(claim, test)


KNOWN = {"customer_id": "C-17"}


def unknown_denied_and_no_reply_read_differently(answer: BaseTool) -> None:
    texts = {
        "a 404": text_for_status(answer, KNOWN, "crm", 404),
        "a 403": text_for_status(answer, KNOWN, "crm", 403),
    }
    for exception in ("ReadTimeout", "ConnectError"):
        expect_different(texts | {"no reply": text_for_no_reply(answer, KNOWN, exception)})


def any_other_status_gets_discreet_error_does(answer: BaseTool) -> None:
    unknown = {"a 404": text_for_status(answer, KNOWN, "crm", 404)}
    for status in (500, 429):
        expect_different(unknown | {f"a {status}": text_for_status(answer, KNOWN, "crm", status)})


customer_lookup = Exercise(
    "customer_lookup",
    cases=[
        is_tool(),
        takes(customer_id="string"),
        says("still finds C-17", KNOWN, "customer17@example.com"),
        says("still finds C-204", {"customer_id": "C-204"}, "customer204@example.com"),
        turns_away("an empty id makes no request", ""),
        turns_away(
            "nor does any other malformed id", "C-17/../", "./C-17", "C-", "17", "C-x", "C-17\n"
        ),
        fails("an unknown customer gets an error", {"customer_id": "C-9999"}),
        fails("a denied record gets an error without the reason", {"customer_id": "C-13"}),
        waits_a_second(KNOWN),
        fails("a slow reply gets an error", {"customer_id": "C-99"}),
        Case(
            "unknown, denied and no reply read differently",
            unknown_denied_and_no_reply_read_differently,
        ),
        Case(
            "any other status gets a discreet error that does not read as unknown",
            any_other_status_gets_discreet_error_does,
        ),
    ],
)


def audits(verdict: str, when: str, outcome: str | Exception, handled: bool = True) -> Case:
    def test(answer: Callable[[BaseTool, Args, list[str]], str]) -> None:
        expect(not isinstance(answer, BaseTool), "a plain function", "a tool", "Remove its @tool.")

        def find(item: str) -> str:
            """Find an item."""
            if isinstance(outcome, Exception):
                raise outcome.with_traceback(None)
            return outcome

        candidate = StructuredTool.from_function(find, handle_tool_error=handled)
        args, secrets = {"item": "jam"}, ["hunter2", "db-1"]
        does = f"raises {outcome!r}" if isinstance(outcome, Exception) else f"returns {outcome!r}"
        calling(f"audit_failure(find, {brief(args)}, {brief(secrets)}), where find {does}")
        result = answer(candidate, args, secrets)
        expect(result == verdict, brief(verdict), brief(result))

    return Case(f'"{verdict}" for {when}', test)


audit_failure = Exercise(
    "audit_failure",
    cases=[
        audits("ok", "a well-reported failure", ToolException("Error: no jam. Try honey.")),
        audits("raised", "a tool with no handler", ToolException("Error: no jam."), handled=False),
        audits("raised", "a bug", KeyError("jam")),
        audits("leak", "any one of the secrets", ToolException("Error: db-1 is down.")),
        audits("status", "a returned error", "Error: no jam."),
        audits("wording", "text that starts otherwise", ToolException("No jam (Error 404).")),
        audits("leak", "a leak with other faults", "The password hunter2 was refused."),
        audits("status", "a wrong status and wrong wording", "No jam."),
    ],
)
