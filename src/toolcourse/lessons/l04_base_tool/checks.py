"""The cases of lesson 04. Each answer is a class, so every case makes its own instance."""

import copy
import inspect
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from unittest.mock import patch

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    describes_arguments,
    expect,
    gives,
    invoke,
    refuses,
    takes,
    text_of,
)
from toolcourse.checking.outcomes import expect_emails
from toolcourse.practice import fail_next, service_url, world

ToolClass = type[BaseTool]


def is_tool_class() -> Case:
    def test(answer: Any) -> None:
        got, note = brief(answer), ""
        if isinstance(answer, BaseTool):
            got, note = "an instance", "Leave this name to the class. The check makes instances."
        ok = inspect.isclass(answer) and issubclass(answer, BaseTool)
        expect(ok, "a subclass of BaseTool", got, note)

    return Case("is a subclass of BaseTool", test)


def make(answer: ToolClass, **fields: Any) -> BaseTool:
    hidden = ("name", "description", "base_url", "api_key", "lookup")
    shown = (f"{name}={'...' if name in hidden else brief(fields[name])}" for name in fields)
    calling(f"{answer.__name__}({', '.join(shown)})")
    return answer(**fields)


def is_error(result: Any) -> bool:
    return text_of(result).lower().startswith("error")


def expect_error(result: Any, note: str = "") -> None:
    expect(is_error(result), "a sentence that starts with Error", brief(result), note)


def on_default(case: Case) -> Case:
    """A case about a tool, tried on an instance that is made with no settings."""
    return Case(case.claim, lambda answer: case.test(make(answer)))


def each_instance_takes_off_own_percent(answer: ToolClass) -> None:
    instances = {percent: make(answer, percent=percent) for percent in (25, 12.5, 0)}
    for percent, total in [(25, 22.48), (12.5, 26.22), (0, 29.97)]:
        result = invoke(instances[percent], {"price_eur": 9.99, "quantity": 3})
        wanted = {"total_eur": total}
        expect(
            result == wanted,
            f"{brief(wanted)} with percent={percent}",
            brief(result),
            "Declare `percent` as a field, and read it from `self`.",
        )


discount = Exercise(
    "DiscountTool",
    cases=[
        is_tool_class(),
        on_default(takes(price_eur="number", quantity="integer")),
        on_default(
            gives("takes 10% off by default", {"price_eur": 20, "quantity": 2}, {"total_eur": 36})
        ),
        on_default(refuses("the schema refuses a price of 0", {"price_eur": 0, "quantity": 1})),
        on_default(refuses("and a negative price", {"price_eur": -5, "quantity": 1})),
        on_default(refuses("and a quantity of 0", {"price_eur": 5, "quantity": 0})),
        on_default(refuses("and a quantity of 1.5", {"price_eur": 5, "quantity": 1.5})),
        on_default(
            gives("one cheap item is fine", {"price_eur": 0.5, "quantity": 1}, {"total_eur": 0.45})
        ),
        on_default(describes_arguments()),
        Case("each instance takes off its own percent", each_instance_takes_off_own_percent),
    ],
)


def toggle(answer: ToolClass, environment: str = "staging", **fields: Any) -> BaseTool:
    usual = {
        "name": f"toggle_{environment}_flag",
        "description": f"Turn a feature flag on or off in {environment}.",
        "base_url": service_url("flags"),
        "environment": environment,
        "api_key": f"practice-{environment}-key",
    }
    return make(answer, **usual | fields)


def on_staging(case: Case) -> Case:
    return Case(case.claim, lambda answer: case.test(toggle(answer)))


def hides_key(answer: ToolClass) -> None:
    instance = toggle(answer, api_key="a-very-secret-key")
    note = "Declare the field as `api_key: SecretStr`."
    expect(hasattr(instance, "api_key"), "a field called api_key", "no such field", note)
    expect("a-very-secret-key" not in repr(instance), "a masked key", "the key, in its repr", note)


def switches(claim: str, environment: str, flag: str, enabled: bool, **fields: Any) -> Case:
    def test(answer: ToolClass) -> None:
        state = {"enabled": enabled, "rollout_percent": 100 if enabled else 0}
        wanted = copy.deepcopy(world().flags)
        wanted[environment][flag] = state
        instance = toggle(answer, environment, **fields)
        try:
            result = invoke(instance, {"flag": flag, "enabled": enabled})
        finally:  # a wrong header explains the 401 better than the 401 does
            for request in world().requests:
                sent = request.headers.get("authorization", "no Authorization header")
                header = f"Bearer practice-{environment}-key"
                expect(sent == header, header, sent, "Send `self.api_key.get_secret_value()`.")
        requests = ", ".join(f"{each.method} {each.path}" for each in world().requests)
        expect(
            world().flags == wanted,
            f"{flag} {'on' if enabled else 'off'} in {environment}, and no other change",
            f"{flag} is {brief(world().flags[environment][flag])} after {requests or 'no request'}",
            "Send PUT to `self.environment`, with `enabled` in a JSON body.",
        )
        reply = {"environment": environment, "flag": flag, **state}
        expect(result == reply, brief(reply), brief(result), "Return `response.json()`.")

    return Case(claim, test)


def refuses_unsafe_flags(instance: BaseTool) -> None:
    note = "A flag goes into the path. Give it a pattern that runs from ^ to $."
    for flag in ("../production/dark_mode", "./dark_mode", "..", "dark_mode?x", "dark_mode#x", ""):
        refuses("", {"flag": flag, "enabled": True}, note=note).test(instance)


def protected_flag_left_alone(answer: ToolClass) -> None:
    before = copy.deepcopy(world().flags)
    instance = toggle(answer, protected=["new_checkout", "dark_mode"])
    for flag, enabled in [("new_checkout", True), ("dark_mode", False)]:
        result = invoke(instance, {"flag": flag, "enabled": enabled})
        note = "Look in `self.protected` before you send the request."
        expect(world().flags == before, "no change", f"{flag} was changed", note)
        expect_error(result)


def unknown_flag_gets_error(answer: ToolClass) -> None:
    result = invoke(toggle(answer), {"flag": "free_cake", "enabled": True})
    expect_error(result, "The service answers 404 for an unknown flag.")


def another_bad_status_not_returned_as_result(answer: ToolClass) -> None:
    instance = toggle(answer)
    fail_next("flags", 503)
    try:
        result = invoke(instance, {"flag": "dark_mode", "enabled": False})
    except Exception:
        return
    expect(
        is_error(result),
        "an exception, or a sentence that starts with Error",
        brief(result),
        "The service answered 503. Call `response.raise_for_status()`.",
    )


def refused_key_not_given_away(answer: ToolClass) -> None:
    instance = toggle(answer, api_key="a-very-secret-key")
    try:
        said = text_of(invoke(instance, {"flag": "dark_mode", "enabled": False}))
    except Exception as error:
        said = str(error)
    expect("a-very-secret-key" not in said, "no key", brief(said), "A model may repeat it.")


def request_has_timeout(answer: ToolClass) -> None:
    import httpx

    with patch.object(httpx.Client, "send", autospec=True, side_effect=httpx.Client.send) as sent:
        invoke(toggle(answer), {"flag": "dark_mode", "enabled": False})
    requests = [call.kwargs.get("request") or call.args[1] for call in sent.call_args_list]
    waits = [request.extensions["timeout"]["read"] for request in requests]
    expect(None not in waits, "a number of seconds", "timeout=None, which waits for ever")


def sends_request_to_own_base_url(answer: ToolClass) -> None:
    instance = toggle(answer, base_url=f"{service_url('flags')}/v2")
    with suppress(Exception):
        invoke(instance, {"flag": "dark_mode", "enabled": False})
    paths = [request.path for request in world().requests]
    wanted = "/flags/v2/staging/dark_mode"
    expect(wanted in paths, wanted, brief(paths), "Build the URL from `self.base_url`.")


flag_toggle = Exercise(
    "FlagToggleTool",
    cases=[
        is_tool_class(),
        on_staging(takes(flag="string", enabled="boolean")),
        on_staging(describes_arguments()),
        on_staging(
            refuses("enabled has no default", {"flag": "dark_mode"}, note="Make it required.")
        ),
        Case("keeps its key secret", hides_key),
        switches("a staging instance turns a flag on", "staging", "new_checkout", True),
        switches(
            "a production instance turns an unprotected flag off",
            "production",
            "gift_wrap",
            False,
            protected=["new_checkout"],
        ),
        on_staging(Case("the schema refuses flags unsafe in a path", refuses_unsafe_flags)),
        on_staging(
            refuses(
                "the schema refuses any other argument",
                {"flag": "dark_mode", "enabled": True, "environment": "production"},
                note='Without extra="forbid", the model would think that it had chosen the site.',
            )
        ),
        Case("a protected flag is left alone, with an error", protected_flag_left_alone),
        Case("an unknown flag gets an error", unknown_flag_gets_error),
        Case(
            "another bad status is not returned as a result",
            another_bad_status_not_returned_as_result,
        ),
        Case("a refused key is not given away", refused_key_not_given_away),
        Case("the request has a timeout", request_has_timeout),
        Case("sends its request to its own base_url", sends_request_to_own_base_url),
    ],
)


def alerter(answer: ToolClass, **fields: Any) -> BaseTool:
    return make(answer, base_url=service_url("mail"), to="staff@example.com", **fields)


def stops_at(claim: str, count: int, **fields: Any) -> Case:
    def test(answer: ToolClass) -> None:
        instance = alerter(answer, **fields)
        messages = [f"Till {number} is down." for number in range(1, count + 3)]
        results = [invoke(instance, {"message": message}) for message in messages]
        expect_emails(count, f"After {len(messages)} calls. Compare a count with `self.limit`.")
        bodies = [mail["body"] for mail in world().outbox]
        expect(bodies == messages[:count], brief(messages[:count]), brief(bodies))
        for result in results[:count]:
            expect(not is_error(result), "no error for an alert that was sent", brief(result))
        for result in results[count:]:
            expect_error(result)

    return Case(claim, test)


def each_instance_has_own_private_count(answer: ToolClass) -> None:
    for instance in [alerter(answer, limit=1), alerter(answer, limit=1)]:
        before = instance.model_dump()
        for message in ("The till is down.", "It is still down."):
            invoke(instance, {"message": message})
        changed = [name for name, value in instance.model_dump().items() if value != before[name]]
        note = "Fields are settings. Keep the count in a PrivateAttr."
        expect(not changed, "no field changed by a call", f"{', '.join(changed)} changed", note)
    expect_emails(2, "Two instances each had a limit of 1. Keep the count on `self`.")


def limit_holds_when_calls_arrive_together(answer: ToolClass) -> None:
    instance = alerter(answer, limit=1)
    calling("alert_staff with limit=1, from three threads at once")
    together = threading.Barrier(3)

    def pause(frame: Any, *_: Any) -> Any:
        """Let the other threads run before each of the learner's lines, as they might."""
        if frame.f_code.co_filename != answer._run.__code__.co_filename:
            return None
        time.sleep(0.005)
        return pause

    def call(_: int) -> None:
        together.wait()
        sys.settrace(pause)
        instance.invoke({"message": "The till is down."})

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(call, range(3)))
    expect_emails(1, "Test the count and add to it under one lock, before sending.")


def failed_attempt_counts(answer: ToolClass) -> None:
    instance = alerter(answer, limit=1)
    fail_next("mail", "lost reply")
    try:
        first = invoke(instance, {"message": "The till is down."})
    except Exception:
        pass
    else:
        expect_error(first, "The service answered 504. Keep `.raise_for_status()`.")
    result = invoke(instance, {"message": "The till is down."})
    expect_emails(1, "The first mail went, but its reply was lost. Count before you send.")
    expect_error(result)


staff_alert = Exercise(
    "StaffAlertTool",
    cases=[
        is_tool_class(),
        Case("takes message", lambda answer: takes(message="string").test(alerter(answer))),
        stops_at("sends three alerts by default, then gives errors", 3),
        stops_at("a limit of 0 sends none", 0, limit=0),
        Case("each instance has its own private count", each_instance_has_own_private_count),
        Case("the limit holds when calls arrive together", limit_holds_when_calls_arrive_together),
        Case("a failed attempt counts, and is not reported as sent", failed_attempt_counts),
    ],
)


class Route(BaseCallbackHandler):
    """Notes the reports and the lookups of one call, in the order in which they happen."""

    def __init__(self, answer: ToolClass, *cities: str) -> None:
        self.events: list[tuple[str, str]] = []
        self.cities = list(cities)
        self.config: RunnableConfig = {"callbacks": [self]}
        self.tool = make(answer, lookup=StructuredTool.from_function(self.look_up))

    def look_up(self, city: str) -> dict[str, Any]:
        """Get the current weather in a city."""
        self.events.append(("lookup", city))
        return {"temperature_c": len(city)}

    def on_text(self, text: str, **kwargs: Any) -> None:
        self.events.append(("report", str(text)))

    def expect_result(self, result: Any) -> None:
        wanted = {city: {"temperature_c": len(city)} for city in self.cities}
        expect(result == wanted, brief(wanted), brief(result))

    def expect_reports(self, note: str) -> None:
        wanted = [(kind, city) for city in self.cities for kind in ("report", "lookup")]
        ok = len(self.events) == len(wanted) and all(
            kind == wanted_kind and city.casefold() in text.casefold()
            for (kind, text), (wanted_kind, city) in zip(self.events, wanted, strict=True)
        )
        expected, got = (
            ", ".join(f"{kind} {brief(text)}" for kind, text in events)
            for events in (wanted, self.events)
        )
        reports = [text for kind, text in self.events if kind == "report"]
        expect(ok and len(set(reports)) == len(reports), expected, got or "nothing", note)


def gives_each_city_weather(answer: ToolClass) -> None:
    route = Route(answer, "Lisbon", "Porto")
    route.expect_result(invoke(route.tool, {"cities": route.cities}))


def reports_each_city_just_before_looked_up(answer: ToolClass) -> None:
    route = Route(answer, "Paris", "Köln", "Berlin")
    calling(f"route_weather.invoke({brief({'cities': route.cities})}), with a handler")
    route.expect_result(route.tool.invoke({"cities": route.cities}, route.config))
    route.expect_reports("Call `run_manager.on_text` inside the loop, before the lookup.")


async def does_same_with_ainvoke(answer: ToolClass) -> None:
    route = Route(answer, "Dublin", "Milan")
    calling(f"await route_weather.ainvoke({brief({'cities': route.cities})}), with a handler")
    route.expect_result(await route.tool.ainvoke({"cities": route.cities}, route.config))
    route.expect_reports("The inherited `_arun` passes `run_manager` on. Do you need your own?")


route_weather = Exercise(
    "RouteWeatherTool",
    cases=[
        is_tool_class(),
        Case("takes cities", lambda answer: takes(cities="array").test(Route(answer).tool)),
        Case("gives each city's weather, with no handler listening", gives_each_city_weather),
        Case(
            "reports each city just before it is looked up", reports_each_city_just_before_looked_up
        ),
        Case("does the same with ainvoke", does_same_with_ainvoke),
    ],
)
