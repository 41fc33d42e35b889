"""The cases of lesson 00."""

from toolcourse.checking import Exercise, gives, is_tool, takes

gift_wrap_cost = Exercise(
    "gift_wrap_cost",
    cases=[
        is_tool(),
        takes(items="integer"),
        gives("one item costs 2.50", {"items": 1}, 2.5),
        gives("three items cost 7.50", {"items": 3}, 7.5),
        gives("no items cost nothing", {"items": 0}, 0),
    ],
)


free_delivery = Exercise(
    "free_delivery",
    cases=[
        is_tool(),
        takes(order_total="number"),
        gives("80 euros is delivered free", {"order_total": 80}, True),
        gives("20 euros is not", {"order_total": 20}, False),
        gives("exactly 50 euros is delivered free", {"order_total": 50}, True),
        gives("49.99 euros is not", {"order_total": 49.99}, False),
    ],
)
