"""Other right answers to lesson 00, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

RIGHT_GIFT_WRAP_COST = '''
@tool
def gift_wrap_cost(items: int) -> float:
    """Price the wrapping."""
    return sum(250 for _ in range(items)) / 100
'''

RIGHT_FREE_DELIVERY = '''
@tool
def free_delivery(order_total: float) -> bool:
    """Is delivery free?"""
    return not order_total < 50
'''

ANSWERS = {
    "gift_wrap_cost": [
        Right(RIGHT_GIFT_WRAP_COST),
        Wrong(
            {"return sum(250 for _ in range(items)) / 100": "return 2.5"},
            of=RIGHT_GIFT_WRAP_COST,
            fails="three items cost 7.50",
            constant=True,
        ),
        Wrong(
            {"return sum(250 for _ in range(items)) / 100": "print(items * 2.5)"},
            of=RIGHT_GIFT_WRAP_COST,
            fails="one item costs 2.50",
            says="Use `return` in place of `print`.",
        ),
        Wrong(
            {"return sum(250 for _ in range(items)) / 100": "return item * 2.5"},
            of=RIGHT_GIFT_WRAP_COST,
            fails="one item costs 2.50",
            says="line 4, in gift_wrap_cost: return item * 2.5",
        ),
        Wrong(
            '''
def gift_wrap_cost(items: int) -> float:
    """Price the wrapping."""
    return items * 2.5
''',
            fails="is a tool with a description",
            says="Is the @tool line above `def` missing?",
        ),
    ],
    "free_delivery": [
        Right(RIGHT_FREE_DELIVERY),
        Wrong(
            {"return not order_total < 50": "return True"},
            of=RIGHT_FREE_DELIVERY,
            fails="20 euros is not",
            constant=True,
        ),
        Wrong(
            {"return not order_total < 50": "return order_total > 49"},
            of=RIGHT_FREE_DELIVERY,
            fails="49.99 euros is not",
        ),
        Wrong(
            {"return not order_total < 50": "return order_total == 50"},
            of=RIGHT_FREE_DELIVERY,
            fails="80 euros is delivered free",
        ),
    ],
}
