"""The cases of lesson 03."""

import inspect
from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, ValidationError

from toolcourse.checking import (
    Case,
    Exercise,
    brief,
    calling,
    describes_arguments,
    expect,
    gives,
    invoke,
    is_tool,
    refuses,
    says,
    schema,
    takes,
    text_of,
)
from toolcourse.checking.schemas import type_name
from toolcourse.practice import world

BOUNDS = "`gt` and `lt` leave the bound itself out; `ge` and `le` let it in."
FORBID = 'An unknown name is dropped in silence, unless the class has `extra="forbid"`.'


def _class_of(answer: Any) -> Any:
    return answer.args_schema if isinstance(answer, BaseTool) else answer


def requires(*names: str) -> Case:
    def test(answer: Any) -> None:
        required = schema(answer)["required"]
        expect(
            set(required) == set(names),
            f"required: {', '.join(names)}",
            f"required: {', '.join(required) or 'nothing'}",
            "A field is required unless it has a default. With an `args_schema`, the defaults in "
            "the function are not used.",
        )

    return Case(f"requires only {', '.join(names)}", test)


def _accept(answer: Any, args: dict[str, Any], note: str) -> None:
    """The answer's schema takes these arguments, and changes none of them."""
    title = answer.name if isinstance(answer, BaseTool) else answer.__name__
    calling(f"{title}, with {brief(args)}")
    try:
        parsed = _class_of(answer).model_validate(args)
    except ValidationError as error:
        fault = error.errors()[0]
        got = ": ".join([*map(str, fault["loc"]), fault["msg"]])
        off_topic = note == BOUNDS and "than" not in fault["type"]
        expect(False, "the schema to accept them", got, "" if off_topic else note)
    expect(parsed is not None, "an object", "None", "A model validator must `return self`.")
    values = parsed.model_dump(mode="json", warnings=False)
    for name, wanted in args.items():
        expect(
            values.get(name) == wanted,
            f"{name}: {brief(wanted)}",
            f"{name}: {brief(values.get(name))}",
            "A field holds whatever its validator returns. Return a good value as it is.",
        )


def accepts(claim: str, *calls: dict[str, Any], note: str = "") -> Case:
    def test(answer: Any) -> None:
        for args in calls:
            _accept(answer, args, note)

    return Case(claim, test)


def refuses_each(claim: str, *calls: dict[str, Any], note: str = "") -> Case:
    def test(answer: Any) -> None:
        for args in calls:
            refuses(claim, args, note=note).test(answer)

    return Case(claim, test)


shipping_cost = Exercise(
    "shipping_cost",
    cases=[
        is_tool(),
        takes(weight_kg="number", service="string"),
        describes_arguments(),
        requires("weight_kg"),
        accepts(
            "accepts weights from just above 0 up to 30 kg",
            {"weight_kg": 0.001, "service": "standard"},
            {"weight_kg": 30, "service": "express"},
            note=BOUNDS,
        ),
        says("1 kg costs 4.90, by standard service", {"weight_kg": 1}, 4.90),
        says("3.5 kg by express costs 13.90", {"weight_kg": 3.5, "service": "express"}, 13.90),
        refuses_each("refuses 0 kg or less", {"weight_kg": -3}, {"weight_kg": 0}, note=BOUNDS),
        refuses("refuses more than 30 kg", {"weight_kg": 30.01}, note=BOUNDS),
        refuses_each(
            "refuses any other service",
            {"weight_kg": 1, "service": "pigeon"},
            {"weight_kg": 1, "service": "express overnight"},
            note="A description is not enforced. `Literal` is.",
        ),
    ],
)


def reports_missing(claim: str, args: dict[str, Any]) -> Case:
    def test(answer: BaseTool) -> None:
        result = invoke(answer, args)
        expect(
            text_of(result).lower().startswith("error"),
            "a sentence that starts with Error",
            brief(result),
            "The starter's function does this. Keep that part of it.",
        )

    return Case(claim, test)


order_details = Exercise(
    "order_details",
    cases=[
        is_tool("order_details"),
        takes(order_id="integer", include_items="boolean"),
        describes_arguments(),
        requires("order_id"),
        says(
            "lists an order's items when asked",
            {"order_id": 1002, "include_items": True},
            "delivered",
            "Blue Teapot",
            "White Colander",
        ),
        says(
            "leaves the items out when asked",
            {"order_id": 1003, "include_items": False},
            "cancelled",
            without=("Assam",),
        ),
        says(
            "lists the items by default, as the function does",
            {"order_id": 4000},
            "pending",
            "White Baking Tray",
            note="The schema's default wins over the function's.",
        ),
        reports_missing("reports an order that does not exist", {"order_id": 9999}),
    ],
)


EMAIL = {"to": "orders@example.com", "subject": "Your teapot", "body": "It is on its way."}


def sends(claim: str, email: dict[str, str]) -> Case:
    def test(answer: BaseTool) -> None:
        _accept(answer, email, "This email keeps to every rule in the task.")
        invoke(answer, email)
        outbox = world().outbox
        expect(outbox == [email], f"the outbox to hold {brief([email])}", brief(outbox))

    return Case(claim, test)


def stops(claim: str, field: str, *values: str, note: str) -> Case:
    def test(answer: BaseTool) -> None:
        for value in values:
            refuses(claim, EMAIL | {field: value}, note=note).test(answer)
            outbox = world().outbox
            expect(not outbox, "an empty outbox", brief(outbox), "Send only from the function.")

    return Case(claim, test)


email_customer = Exercise(
    "email_customer",
    cases=[
        is_tool(),
        takes(to="string", subject="string", body="string"),
        describes_arguments(),
        sends("sends a good email once, unchanged", EMAIL),
        sends(
            "sends one with a subject of 80 characters",
            {
                "to": "tea+room@example.org",
                "subject": "Tea " * 19 + "time",
                "body": "Hi,\n(Soon.)\n",
            },
        ),
        sends("sends one with a subject of one character", EMAIL | {"subject": "?"}),
        stops(
            "refuses what is not an address",
            "to",
            "the customer",
            "orders@",
            "one@example.com, two@example.com",
            note="`str` accepts any text. `EmailStr` checks an address's form.",
        ),
        stops(
            "refuses an empty subject, or one of 81 characters",
            "subject",
            "",
            "x" * 81,
            note="`min_length` and `max_length` limit the length of a text.",
        ),
        stops(
            "refuses a body with a [ in it",
            "body",
            "Dear [Customer Name], it is on its way.",
            "[date] is the day.",
            "It is on its way.\nYours, [",
            note="A validator refuses a value by raising `ValueError`. Check in the schema, "
            "before the function runs.",
        ),
    ],
)


FLAG_FIELDS = {"flag", "enabled", "rollout_percent"}
ON = {"flag": "dark_mode", "enabled": True}
OFF = {"flag": "gift_wrap", "enabled": False}


def _is_flag_class(answer: Any) -> None:
    is_class = inspect.isclass(answer) and issubclass(answer, BaseModel)
    expect(is_class, "a class that inherits from BaseModel", brief(answer))
    fields = answer.model_fields
    expect(set(fields) == FLAG_FIELDS, "flag, enabled, rollout_percent", ", ".join(fields))
    default = fields["rollout_percent"].get_default(call_default_factory=True)
    got = "no default" if fields["rollout_percent"].is_required() else brief(default)
    kept = default is None and not fields["rollout_percent"].is_required()
    expect(kept, "rollout_percent to default to None", got, "Keep the starter's default.")


flag_change = Exercise(
    "FlagChange",
    cases=[
        Case("is a schema class with the starter's fields and default", _is_flag_class),
        describes_arguments(),
        requires("flag", "enabled"),
        accepts(
            "accepts a flag switched on, for any share of visitors",
            ON,
            ON | {"rollout_percent": None},
            ON | {"rollout_percent": 0},
            ON | {"flag": "new_checkout", "rollout_percent": 25},
            ON | {"rollout_percent": 100},
            note=BOUNDS,
        ),
        accepts(
            "accepts a flag switched off, with a rollout of None or 0",
            OFF,
            OFF | {"rollout_percent": None},
            OFF | {"rollout_percent": 0},
            note="Only a rollout above 0 contradicts a flag that is off.",
        ),
        refuses_each(
            "refuses an unknown flag",
            ON | {"flag": "free_tea"},
            ON | {"flag": "dark_mode_2"},
            note="A description is not enforced. `Literal` is.",
        ),
        refuses_each(
            "refuses an enabled that is not a real True or False",
            *(ON | {"enabled": value} for value in ("yes", "false", 1, 0)),
            note="A plain `bool` field converts such values. `StrictBool` does not.",
        ),
        refuses_each(
            "refuses a rollout outside 0 to 100",
            ON | {"rollout_percent": 101},
            ON | {"rollout_percent": -1},
            note=BOUNDS,
        ),
        refuses_each(
            "refuses a rollout above 0 for a flag that is off",
            OFF | {"rollout_percent": 50},
            OFF | {"rollout_percent": 1},
            note="A rule about two fields needs a model validator that raises `ValueError`.",
        ),
        refuses_each(
            "refuses any other argument",
            ON | {"rollout": 5},
            OFF | {"environment": "staging"},
            note=FORBID,
        ),
    ],
)


def basket(*lines: tuple[str, float]) -> dict[str, Any]:
    return {"items": [{"sku": sku, "quantity": quantity} for sku, quantity in lines]}


def _fits_strict_mode(answer: BaseTool) -> None:
    items = convert_to_openai_tool(answer, strict=True)["function"]["parameters"]["properties"]
    fields = items["items"].get("items", {}).get("properties", {})
    found = {name: field.get("type") for name, field in fields.items()}
    expect(
        found == {"sku": "string", "quantity": "integer"},
        'items: array of {"sku": "string", "quantity": "integer"}',
        f"items: array of {brief(found)}" if found else f"items: {type_name(items['items'])}",
        "Strict mode allows only the names in the schema, and a dict declares none. Use a list "
        "of a small schema class.",
    )


def totals(claim: str, args: dict[str, Any], euros: float) -> Case:
    def test(answer: BaseTool) -> None:
        _accept(answer, args, "This basket keeps to every rule in the task.")
        gives(claim, args, {"total_eur": euros}).test(answer)

    return Case(claim, test)


basket_total = Exercise(
    "basket_total",
    cases=[
        is_tool(),
        takes(items=None),
        Case("in strict mode, items is a list of sku and quantity", _fits_strict_mode),
        describes_arguments(),
        totals("prices one product", basket(("SKU-0001", 1)), 12.5),
        totals(
            "adds up several", basket(("SKU-0002", 99), ("SKU-0150", 2), ("SKU-0001", 2)), 2583.8
        ),
        reports_missing("reports a SKU that no product has", basket(("SKU-9999", 1))),
        refuses("refuses an empty list", basket(), note="`min_length` works on a list too."),
        refuses_each(
            "refuses a quantity outside 1 to 99",
            basket(("SKU-0001", 0)),
            basket(("SKU-0001", 100)),
            note=BOUNDS,
        ),
        refuses_each(
            "refuses a sku of the wrong form",
            *(basket((sku, 1)) for sku in ("teapot", "SKU-001", "SKU-00012", "a SKU-0001")),
            basket(("SKU-ABCD", 1)),
            note="A pattern matches anywhere in the text, unless it has `^` and `$` at its ends.",
        ),
        refuses(
            "refuses the same sku twice",
            basket(("SKU-0001", 1), ("SKU-0002", 1), ("SKU-0001", 3)),
            note="No limit in `Field` says this. Write a validator that compares the SKUs.",
        ),
        refuses_each(
            "refuses an invented argument, at either level",
            basket(("SKU-0001", 1)) | {"voucher": "FREE"},
            {"items": [{"sku": "SKU-0001", "quantity": 1, "price": 0}]},
            note=f"{FORBID} Each class needs its own.",
        ),
    ],
)
