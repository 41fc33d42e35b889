"""Other right answers to lesson 07, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

RIGHT_CHAT_TURN = """
def chat_turn(model, history, text):
    history.append(HumanMessage(content=text))
    history.append(model.invoke(history))
    return history[-1].text
"""

WRONG_CHAT_TURN = """
def chat_turn(model, history, text):
    history.append(HumanMessage(text))
    history.append(model.invoke(history))
    return history[-1]
"""

WRONG_UNANSWERED_IDS = """
def unanswered_ids(messages):
    calls = [c for m in messages if m.type == "ai" for c in m.tool_calls]
    results = [m for m in messages if m.type == "tool"]
    return [c["id"] for c in calls if c["name"] not in [r.name for r in results]]
"""

RIGHT_TOOL_FIRST = """
def tool_first(model, chosen, question):
    forced = model.bind_tools([chosen], tool_choice=chosen.name)
    reply = forced.invoke(question)
    results = [chosen.invoke(call) for call in reply.tool_calls]
    return model.bind_tools([chosen]).invoke([question, reply, *results]).text
"""

WRONG_RUN_AT_MOST = """
def run_at_most(reply, tools, limit):
    named = {each.name: each for each in tools}
    results = [named[c["name"]].invoke(c) for c in reply.tool_calls[:limit]][:limit]
    for c in reply.tool_calls[limit:]:
        results.append(ToolMessage("Error: " + c["name"], tool_call_id=c["id"]))
    return results
"""

ANSWERS = {
    "chat_turn": [
        Right(RIGHT_CHAT_TURN),
        Wrong(
            """
def chat_turn(model, history, text):
    return "Welcome!"
""",
            fails="returns the words of the reply",
            constant=True,
        ),
        Wrong(
            WRONG_CHAT_TURN,
            fails="returns the words of the reply",
            says="Return the reply's `.text`",
        ),
        Wrong(
            """
def chat_turn(model, history, text):
    reply = model.invoke(text)
    history += [HumanMessage(text), reply]
    return reply.text
""",
            fails="sends the history, then the new text",
            says="knows only what is sent",
        ),
        Wrong(
            {
                "history.append(HumanMessage(content=text))": "history = history + [HumanMessage(text)]"
            },
            of=RIGHT_CHAT_TURN,
            fails="each turn adds both messages to the caller's list",
            says="the list that was passed in",
        ),
        Wrong(
            {"history.append(model.invoke(history))": "history.append(model.invoke(history).text)"},
            of=WRONG_CHAT_TURN,
            fails="each turn adds both messages to the caller's list",
            says="not strings",
        ),
        Wrong(
            """
def chat_turn(model, history, text):
    history.append(HumanMessage(text))
    history.append(AIMessage(model.invoke(history).text))
    return history[-1].text
""",
            fails="keeps the reply just as it came",
            says="loses the calls",
        ),
        Wrong(
            {"return reply.text": "return reply.content"},
            fails="also when the reply is a list of blocks",
            says="Return the reply's `.text`",
        ),
    ],
    "unanswered_ids": [
        Right("""
def unanswered_ids(messages):
    waiting = []
    for message in messages:
        waiting += [call["id"] for call in getattr(message, "tool_calls", [])]
        if message.type == "tool" and message.tool_call_id in waiting:
            waiting.remove(message.tool_call_id)
    return waiting
"""),
        Wrong(
            """
def unanswered_ids(messages):
    return ["b"]
""",
            fails="a conversation without calls has no gaps",
            constant=True,
        ),
        Wrong(
            WRONG_UNANSWERED_IDS,
            fails="tells two calls to one tool apart",
            says="not by name or position",
        ),
        Wrong(
            {
                'return [c["id"] for c in calls if c["name"] not in [r.name for r in results]]': 'return [c["id"] for c in calls[len(results) :]]'
            },
            of=WRONG_UNANSWERED_IDS,
            fails="tells two calls to one tool apart",
            says="not by name or position",
        ),
        Wrong(
            {
                'return [c["id"] for c in calls if c["name"] not in [r.name for r in results]]': 'return sorted({c["id"] for c in calls} - {r.tool_call_id for r in results})'
            },
            of=WRONG_UNANSWERED_IDS,
            fails="lists the gaps of every round, in the order of the calls",
            says="keep the order",
        ),
        Wrong(
            """
def unanswered_ids(messages):
    last = [m for m in messages if m.type == "ai"][-1]
    answered = [m.tool_call_id for m in messages if m.type == "tool"]
    return [c["id"] for c in last.tool_calls if c["id"] not in answered]
""",
            fails="lists the gaps of every round, in the order of the calls",
            says="Look at every AIMessage",
        ),
        Wrong(
            {
                "answered = {m.tool_call_id for m in messages if isinstance(m, ToolMessage)}": """answered = {
        m.tool_call_id for m in messages if isinstance(m, ToolMessage) and m.status == "success"
    }"""
            },
            fails="an error is a result too",
        ),
    ],
    "tool_first": [
        Right("""
def tool_first(model, chosen, question):
    reply = model.bind_tools([chosen], tool_choice="any").invoke(question)
    return model.invoke([question, reply, *chosen.batch(reply.tool_calls)]).text
"""),
        Right(RIGHT_TOOL_FIRST),
        Wrong(
            """
def tool_first(model, chosen, question):
    return "We have seven."
""",
            fails="returns the words of the second reply",
            constant=True,
        ),
        Wrong(
            {
                "return model.bind_tools([chosen]).invoke([question, reply, *results]).text": "return forced.invoke([question, reply, *results]).text"
            },
            of=RIGHT_TOOL_FIRST,
            fails="the second request does not force a call",
        ),
        Wrong(
            {
                "return model.bind_tools([chosen]).invoke([question, reply, *results]).text": "return model.invoke([question, *results]).text"
            },
            of=RIGHT_TOOL_FIRST,
            fails="returns the words of the second reply",
            says="400: A message with role",
        ),
        Wrong(
            """
def tool_first(model, chosen, question):
    forced = model.bind_tools([chosen], tool_choice=chosen.name)
    reply = forced.invoke(question)
    return model.invoke([question, reply, chosen.invoke(reply.tool_calls[0])]).text
""",
            fails="the second request holds the question, the reply and every result",
            says="These have none: call_2",
        ),
        Wrong(
            {
                "return model.bind_tools([chosen]).invoke([question, reply, *results]).text": "return model.invoke([reply, *results]).text"
            },
            of=RIGHT_TOOL_FIRST,
            fails="the second request holds the question, the reply and every result",
            says="remembers nothing",
        ),
        Wrong(
            """
def tool_first(model, chosen, question):
    reply = model.bind_tools([chosen]).invoke(question)
    results = [chosen.invoke(call) for call in reply.tool_calls]
    return model.invoke([question, reply, *results]).text
""",
            fails="the first request forces the chosen tool",
        ),
    ],
    "run_at_most": [
        Right("""
def run_at_most(reply, tools, limit):
    results = []
    for number, call in enumerate(reply.tool_calls):
        if number < limit:
            results.append(next(t for t in tools if t.name == call["name"]).invoke(call))
        else:
            text = "ERROR - skipped " + call["name"]
            results.append(ToolMessage(content=text, status="error", tool_call_id=call["id"]))
    return results
"""),
        Wrong(
            """
def run_at_most(reply, tools, limit):
    return [
        ToolMessage("stock of A", tool_call_id="a"),
        ToolMessage("price of B", tool_call_id="b"),
    ]
""",
            fails="calls within the limit all run",
            says="these runs",
            constant=True,
        ),
        Wrong(
            """
def run_at_most(reply, tools, limit):
    named = {each.name: each for each in tools}
    return [named[c["name"]].invoke(c) for c in reply.tool_calls[:limit]]
""",
            fails="a limit of 1 runs the first call and declines the second",
            says="even a call that was not run",
        ),
        Wrong(
            """
def run_at_most(reply, tools, limit):
    named = {each.name: each for each in tools}
    results = [named[c["name"]].invoke(c) for c in reply.tool_calls][:limit]
    for c in reply.tool_calls[limit:]:
        results.append(ToolMessage("Error: " + c["name"], tool_call_id=c["id"], status="error"))
    return results
""",
            fails="a limit of 1 runs the first call and declines the second",
            says="Only the calls within the limit",
        ),
        Wrong(
            WRONG_RUN_AT_MOST,
            fails="a limit of 1 runs the first call and declines the second",
            says="the status",
        ),
        Wrong(
            {
                'results.append(ToolMessage("Error: " + c["name"], tool_call_id=c["id"]))': 'results.append(ToolMessage("Error", tool_call_id=c["id"], status="error"))'
            },
            of=WRONG_RUN_AT_MOST,
            fails="a limit of 1 runs the first call and declines the second",
            says="names stock",
        ),
    ],
}
