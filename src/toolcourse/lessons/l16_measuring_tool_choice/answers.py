"""Other right answers to lesson 16, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

WRONG_CALLS_MATCH = """
def calls_match(reply, wanted):
    made = [{"name": c["name"], "args": c["args"]} for c in reply.tool_calls]
    return len(made) == len(wanted) and all(c in made for c in wanted)
"""

WRONG_QUESTIONS_NEEDED = """
def questions_needed(rate, width):
    for total in range(1, 10_000):
        low, high = wilson(rate * total, total)
        if (high - low) / 2 <= width:
            return total
"""

ANSWERS = {
    "calls_match": [
        Right("""
def calls_match(reply, wanted):
    import json

    def keys(calls):
        return Counter(json.dumps([c["name"], c["args"]], sort_keys=True) for c in calls)

    said_something = bool(reply.tool_calls or reply.text.strip())
    return (
        said_something and not reply.invalid_tool_calls and keys(reply.tool_calls) == keys(wanted)
    )
"""),
        Right("""
def calls_match(reply, wanted):
    if reply.invalid_tool_calls or not (wanted or reply.text.strip()):
        return False
    for call in reply.tool_calls:
        try:
            wanted.remove({"name": call["name"], "args": call["args"]})
        except ValueError:
            return False
    return not wanted
"""),
        Wrong(
            """
def calls_match(reply, wanted):
    return True
""",
            fails="another tool or another argument does not",
            constant=True,
        ),
        Wrong(
            """
def calls_match(reply, wanted):
    return [{"name": c["name"], "args": c["args"]} for c in reply.tool_calls] == wanted
""",
            fails="the order is free",
        ),
        Wrong(
            WRONG_CALLS_MATCH,
            fails="each call is made as often as it is wanted",
            says="cannot tell once from twice",
        ),
        Wrong(
            {
                "return len(made) == len(wanted) and all(c in made for c in wanted)": "return all(made.count(c) == wanted.count(c) for c in made + wanted)"
            },
            of=WRONG_CALLS_MATCH,
            fails="a broken call spoils the reply",
            says="invalid_tool_calls",
        ),
        Wrong(
            """
def calls_match(reply, wanted):
    made = [{"name": c["name"], "args": c["args"]} for c in reply.tool_calls]
    if reply.invalid_tool_calls or not (made or reply.text):
        return False
    return all(made.count(c) == wanted.count(c) for c in made + wanted)
""",
            fails="an empty or blank reply is not",
        ),
        Wrong(
            """
def calls_match(reply, wanted):
    def keys(calls):
        return Counter((c["name"], frozenset(plain(c["args"]).items())) for c in calls)

    if reply.invalid_tool_calls or not (wanted or reply.text.strip()):
        return False
    return keys(reply.tool_calls) == keys(wanted)
""",
            fails="arguments are compared exactly",
            says="forgives nothing",
        ),
        Wrong(
            """
def calls_match(reply, wanted):
    made = [{"name": c["name"], "args": c["args"]} for c in reply.tool_calls]
    if reply.invalid_tool_calls or not (wanted or reply.text.strip()):
        return False
    return sorted(made, key=str) == sorted(wanted, key=str)
""",
            fails="the order is free",
            says="a dict's keys",
        ),
    ],
    "questions_needed": [
        Right("""
def questions_needed(rate, width):
    from bisect import bisect_left

    def narrow(total):
        low, high = wilson(rate * total, total)
        return high - low <= width

    return 1 + bisect_left(range(1, 10**7), True, key=narrow)
"""),
        Wrong(
            """
def questions_needed(rate, width):
    return 60
""",
            fails="half the width needs about four times as many",
            constant=True,
        ),
        Wrong(
            WRONG_QUESTIONS_NEEDED,
            fails="a rate of 0.8 to within a width of 0.2 needs 60",
            says="The width is high minus low",
        ),
        Wrong(
            {
                "for total in range(1, 10_000):": "for total in range(1, 1000):",
                "if (high - low) / 2 <= width:": "if high - low <= width:",
            },
            of=WRONG_QUESTIONS_NEEDED,
            fails="a narrow interval needs thousands",
        ),
        Wrong(
            """
def questions_needed(rate, width):
    for total in range(1, 10_000):
        low, high = wilson(round(rate * total), total)
        if high - low <= width:
            return total
""",
            fails="the number right is not rounded",
            says="without rounding it",
        ),
    ],
    "assert_no_regressions": [
        Right("""
def assert_no_regressions(before, after):
    def right(outcomes):
        return {text for text, kind in outcomes.items() if kind == "right"}

    if lost := right(before) - right(after):
        raise AssertionError("\\n".join(sorted(lost)))
"""),
        Wrong(
            """
def assert_no_regressions(before, after):
    return None
""",
            fails="fails when a right answer is lost",
            says="use `assert`",
            constant=True,
        ),
        Wrong(
            """
def assert_no_regressions(before, after):
    lost = [text for text in before if before[text] == "right" != after.get(text)]
    assert list(after.values()).count("right") >= list(before.values()).count("right"), lost
""",
            fails="a better total does not hide a regression",
            says="not the totals",
        ),
        Wrong(
            """
def assert_no_regressions(before, after):
    for text in before:
        assert before[text] != "right" or after.get(text) == "right", text
""",
            fails="names every regression, whatever the order of the dicts",
            says="Collect every regression first",
        ),
        Wrong(
            """
def assert_no_regressions(before, after):
    lost = [text for text in after if before.get(text) == "right" != after[text]]
    assert not lost, lost
""",
            fails="a right answer that goes missing is one",
            says="deleting a hard question",
        ),
    ],
    "choose_winner": [
        Right("""
def choose_winner(scored, rows):
    tally = {name: Counter() for name in scored}
    for name, outcomes in scored.items():
        for row in rows:
            tally[name][row["held_out"]] += outcomes[row["text"]] == "right"
    best = sorted(tally, key=lambda name: -tally[name][False])[0]
    return [best, tally[best][True]]
"""),
        Wrong(
            """
def choose_winner(scored, rows):
    return "long", 2
""",
            fails="held-out questions have no say in the choice",
            constant=True,
        ),
        Wrong(
            """
def choose_winner(scored, rows):
    def count(name):
        return sum(scored[name][row["text"]] == "right" for row in rows if row["held_out"])

    best = max(scored, key=count)
    return best, count(best)
""",
            fails="held-out questions have no say in the choice",
            says="Choose on the development questions alone",
        ),
        Wrong(
            """
def choose_winner(scored, rows):
    def count(name):
        return sum(scored[name][row["text"]] == "right" for row in rows if not row["held_out"])

    best = max(scored, key=count)
    return best, count(best)
""",
            fails="reports the held-out score",
            says="Count only the winner's held-out questions",
        ),
        Wrong(
            """
def choose_winner(scored, rows):
    def count(name, held):
        return sum(scored[name][r["text"]] == "right" for r in rows if r["held_out"] == held)

    best = max(scored, key=lambda name: (count(name, False), count(name, True)))
    return best, count(best, True)
""",
            fails="the first of equals wins",
            says="Breaking a tie",
        ),
    ],
}
