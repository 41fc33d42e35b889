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

REMOVES_EACH_CALL = """
def calls_match(reply, wanted):
    if reply.invalid_tool_calls or not (wanted or reply.text.strip()):
        return False
    for call in reply.tool_calls:
        try:
            wanted.remove({"name": call["name"], "args": call["args"]})
        except ValueError:
            return False
    return not wanted
"""

ANSWERS = {
    "unwanted_changes": [
        Right("""
def unwanted_changes(wanted, made):
    return dict(made.items() - wanted.items())
"""),
        Wrong(
            'def unwanted_changes(wanted, made):\n    return {"products.2.stock": 10}',
            fails="a wanted change is left out",
            constant=True,
        ),
        Wrong({" or wanted[key] != value": ""}, fails="a wrong value", says="Compare the values"),
        Wrong(
            {"key not in wanted or": "key in wanted and"}, fails="every change to something else"
        ),
        Wrong(
            {"key not in wanted or wanted[key] != value": "value not in wanted.values()"},
            fails="every change to something else",
        ),
        Wrong(
            {"unwanted = {}": "unwanted = {k: v for k, v in wanted.items() if k not in made}"},
            fails="a change that was never made",
        ),
        Wrong(
            {"key not in wanted or wanted[key] != value": "wanted.pop(key, None) != value"},
            fails="a wrong value",
            says="Build a new dict",
        ),
        Wrong(
            {"key not in wanted or wanted[key]": "wanted.get(key)"},
            fails="an unwanted change to None",
            says="missing key",
        ),
        Wrong(
            {"wanted[key] != value": "value not in wanted.values()"},
            fails="a wanted value under",
            says="`wanted[key]`",
        ),
        Wrong(
            {"key not in wanted": "not wanted.get(key)"}, fails="a wanted stock of 0", says="false"
        ),
    ],
    "change_price": [
        Right({"round(price_eur * 100)": 'int(f"{price_eur:.2f}".replace(".", ""))'}),
        Wrong(
            {
                "return set_price(sku, round(price_eur * 100))": 'return "SKU-0002 now costs 21.50 euros."'
            },
            fails="changes a price",
            says="no change",
            constant=True,
        ),
        Wrong(
            {'find_product(product)["sku"]': "product"},
            fails="changes a price",
            says="needs the SKU",
        ),
        Wrong(
            {"round(price_eur * 100)": "round(price_eur)"},
            fails="changes a price",
            says="100 cents",
        ),
        Wrong({"round(price_eur": "int(price_eur"}, fails="19.99 euros", says="Use `round`"),
        Wrong({"round(price_eur * 100)": "price_eur * 100"}, fails="19.99 euros"),
        Wrong(
            {"change_price.handle_tool_error = True": ""},
            fails="an unknown product",
            says="handle_tool_error",
        ),
        Wrong(
            {"handle_tool_error = True": 'handle_tool_error = "Error: that did not work."'},
            fails="an unknown product",
            says="Let the model read it",
        ),
    ],
    "calls_match": [
        Wrong(
            """
def calls_match(reply, wanted):
    import json
    from collections import Counter

    def keys(calls):
        return Counter(json.dumps([c["name"], c["args"]], sort_keys=True) for c in calls)

    said_something = bool(reply.tool_calls or reply.text.strip())
    return (
        said_something and not reply.invalid_tool_calls and keys(reply.tool_calls) == keys(wanted)
    )
""",
            fails="equal numbers match",
            says="not their text",
        ),
        Right(REMOVES_EACH_CALL.replace("    for call", "    wanted = list(wanted)\n    for call")),
        Wrong(
            """
def calls_match(reply, wanted):
    return True
""",
            fails="another tool or another argument",
            constant=True,
        ),
        Wrong(
            """
def calls_match(reply, wanted):
    return [{"name": c["name"], "args": c["args"]} for c in reply.tool_calls] == wanted
""",
            fails="the calls may come in any order",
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
            fails="a reply with a broken call",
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
            fails="an empty or blank reply",
        ),
        Wrong(
            """
def calls_match(reply, wanted):
    def keys(calls):
        return sorted(str([c["name"], c["args"]]).lower() for c in calls)

    if reply.invalid_tool_calls or not (wanted or reply.text.strip()):
        return False
    return keys(reply.tool_calls) == keys(wanted)
""",
            fails="arguments are compared exactly",
            says="forgives nothing",
        ),
        Wrong(
            {
                "all(made.count(call) == wanted.count(call) for call in made + wanted)": "sorted(made, key=str) == sorted(wanted, key=str)"
            },
            fails="the calls may come in any order",
            says="a dict's keys",
        ),
        Wrong(REMOVES_EACH_CALL, fails="the wanted calls match", says="Work on a copy"),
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
            fails="fails when a job is no longer right",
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
            fails="a right job that goes missing",
            says="deleting a hard job",
        ),
    ],
    "choose_winner": [
        Right("""
def choose_winner(scored, rows):
    from collections import Counter

    tally = {name: Counter() for name in scored}
    for name, outcomes in scored.items():
        for row in rows:
            tally[name][row["held_out"]] += outcomes[row["text"]] == "right"
    best = sorted(tally, key=lambda name: -tally[name][False])[0]
    return [best, tally[best][True]]
"""),
        Wrong(
            {"count(name, seen)": "count(name, development)", "best, unseen": "best, held_out"},
            fails="reports the held-out score",
            says="The check brings its own jobs",
        ),
        Wrong(
            """
def choose_winner(scored, rows):
    return "long", 2
""",
            fails="held-out jobs have no say in the choice",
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
            fails="held-out jobs have no say in the choice",
            says="Choose on the development jobs alone",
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
            says="Count only the winner's held-out jobs",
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
            says="keep the first",
        ),
    ],
}
