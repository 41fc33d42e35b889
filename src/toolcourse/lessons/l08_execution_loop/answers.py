"""Other right answers to lesson 08, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

RIGHT_INDEX_TOOLS = """
def index_tools(tools):
    names = [t.name for t in tools]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"Repeated: {repeated}")
    return dict(zip(names, tools))
"""

RIGHT_ANSWER_CALL = """
def answer_call(call, by_name):
    chosen = by_name.get(call["name"])
    if isinstance(call["args"], str):
        text = "Error: invalid json"
    elif chosen is None:
        text = f"Error: choose from {list(by_name)}"
    else:
        try:
            return chosen.invoke(call)
        except ValidationError as error:
            text = f"Error: {[(e['loc'], e['msg']) for e in error.errors()]}"
        except Exception as error:
            logging.error("failed: %r", error)
            text = f"Error: {type(error).__name__}"
    return ToolMessage(text, tool_call_id=call["id"], status="error")
"""

RIGHT_DIRECT_ANSWER = """
def direct_answer(results, by_name):
    direct = {name for name, t in by_name.items() if t.return_direct}
    if results and all(r.name in direct and r.status == "success" for r in results):
        return "\\n".join(r.content for r in results)
"""

ANSWERS = {
    "index_tools": [
        Right(RIGHT_INDEX_TOOLS),
        Wrong(
            {"...": 'return {"stock_level": tools[0], "order_products": tools[1]}'},
            of=STARTER,
            fails="finds three others",
            constant=True,
        ),
        Wrong(
            {"...": "return {t.name: t for t in tools}"},
            of=STARTER,
            fails="refuses a repeated name, and says which",
            says="silently keeps the last",
        ),
        Wrong(
            {'raise ValueError(f"Repeated: {repeated}")': 'raise ValueError("Duplicate names")'},
            of=RIGHT_INDEX_TOOLS,
            fails="refuses a repeated name, and says which",
            says="a message that includes refund",
        ),
        Wrong(
            {
                'raise ValueError(f"Repeated: {repeated}")': 'raise ValueError(f"Repeated: {names[0]}")'
            },
            of=RIGHT_INDEX_TOOLS,
            fails="wherever the two are in the list",
            says="a message that includes weather",
        ),
    ],
    "answer_call": [
        Right(RIGHT_ANSWER_CALL),
        Wrong(
            """
def answer_call(call, by_name):
    return ToolMessage("12 in stock", tool_call_id="call_1")
""",
            fails="runs a good call once, and answers with its id",
            constant=True,
        ),
        Wrong(
            """
def answer_call(call, by_name):
    return by_name[call["name"]].invoke(call)
""",
            fails="broken JSON is reported, and no tool runs",
            says="never for a broken one",
        ),
        Wrong(
            {'text = f"Error: {type(error).__name__}"': 'text = f"Error: {error}"'},
            of=RIGHT_ANSWER_CALL,
            fails="an exception goes to the log, not to the model",
            says="none of the exception's text",
        ),
        Wrong(
            {'logging.error("failed: %r", error)': "print(error)"},
            of=RIGHT_ANSWER_CALL,
            fails="an exception goes to the log, not to the model",
            says="the exception in the log",
        ),
        Wrong(
            {"except ValidationError as error:": "except TypeError as error:"},
            of=RIGHT_ANSWER_CALL,
            fails="bad arguments are named, each with its problem",
            says="Catch `ValidationError` before",
        ),
        Wrong(
            {
                "text = f\"Error: {[(e['loc'], e['msg']) for e in error.errors()]}\"": '''text = f"Error: {[(e['loc'], e['msg']) for e in error.errors()]}"
        except KeyError:
            text = "Error: no such tool"'''
            },
            of=RIGHT_ANSWER_CALL,
            fails="so does a KeyError inside a tool",
        ),
        Wrong(
            {
                'return ToolMessage(text, tool_call_id=call["id"], status="error")': 'return ToolMessage(text, tool_call_id=call["id"])'
            },
            of=RIGHT_ANSWER_CALL,
            fails="broken JSON is reported, and no tool runs",
            says="makes such a message",
        ),
        Wrong(
            {
                'return error_result(call, f"bad arguments. {argument_problems(error)}")': 'return error_result(call, f"bad arguments. {error}")',
                'return error_result(call, "the tool failed, and its outcome is unknown. Do not retry.")': 'return error_result(call, "the tool failed. Tell the customer; do not call it again.")',
            },
            fails="bad arguments are named, each with its problem",
            says="none of the input",
        ),
    ],
    "close_open_calls": [
        Right("""
def close_open_calls(messages):
    mended, waiting = [], {}
    for message in [*messages, None]:
        if isinstance(message, ToolMessage):
            del waiting[message.tool_call_id]
        else:
            mended += [error_result(call, "no result") for call in waiting.values()]
            calls = getattr(message, "tool_calls", []) + getattr(message, "invalid_tool_calls", [])
            waiting = {call["id"]: call for call in calls}
        mended.append(message)
    return mended[:-1]
"""),
        Wrong(
            {
                "...": 'return [*messages, error_result({"id": "call_1", "name": "stock_level"}, "lost")]'
            },
            of=STARTER,
            fails="answers only the calls that have no result",
            constant=True,
        ),
        Wrong(
            {
                "for call in message.tool_calls + message.invalid_tool_calls:": "for call in message.tool_calls:"
            },
            fails="answers a broken call",
        ),
        Wrong(
            {"mended = []": "mended = list(messages)", "        mended.append(message)\n": ""},
            fails="answers calls in the middle of a history",
        ),
        Wrong(
            {"return mended": "messages[:] = mended\n    return messages"},
            fails="answers a call at the end",
            says="the original unchanged",
        ),
        Wrong(
            {"...": "return [m for m in messages if isinstance(m, HumanMessage)]"},
            of=STARTER,
            fails="answers a call at the end",
            says="all the original messages",
        ),
        Wrong(
            {
                "answered = {each.tool_call_id for each in messages if isinstance(each, ToolMessage)}": 'answered = {each.tool_call_id for each in messages if getattr(each, "status", "") == "success"}'
            },
            fails="adds nothing to a valid history",
            says="a second or misplaced result",
        ),
    ],
    "direct_answer": [
        Right(RIGHT_DIRECT_ANSWER),
        Wrong(
            """
def direct_answer(results, by_name):
    return "Receipt 1004"
""",
            fails="an ordinary result does not",
            constant=True,
        ),
        Wrong(
            {
                'if results and all(r.name in direct and r.status == "success" for r in results):': "if results and all(r.name in direct for r in results):"
            },
            of=RIGHT_DIRECT_ANSWER,
            fails="nor does a failed receipt",
        ),
        Wrong(
            {
                'if results and all(r.name in direct and r.status == "success" for r in results):': 'if results and any(r.name in direct and r.status == "success" for r in results):'
            },
            of=RIGHT_DIRECT_ANSWER,
            fails="nor a receipt beside an ordinary one",
        ),
        Wrong(
            {
                'if results and all(r.name in direct and r.status == "success" for r in results):': 'if results and all(by_name[r.name].return_direct and r.status == "success" for r in results):'
            },
            of=RIGHT_DIRECT_ANSWER,
            fails="nor an unknown tool",
        ),
        Wrong(
            {
                'if results and all(r.name in direct and r.status == "success" for r in results):': 'if results and all(r.name in direct and not r.text.startswith("Error") for r in results):'
            },
            of=RIGHT_DIRECT_ANSWER,
            fails="two direct results are joined in order",
            says="Only `status` says",
        ),
        Wrong(
            {
                'if results and all(r.name in direct and r.status == "success" for r in results):': 'if all(r.name in direct and r.status == "success" for r in results):'
            },
            of=RIGHT_DIRECT_ANSWER,
            fails="no results give None",
        ),
    ],
    "run_loop": [
        Right("""
def index_tools(tools):
    names = [t.name for t in tools]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"Repeated: {repeated}")
    return dict(zip(names, tools))


def answer_call(call, by_name):
    chosen = by_name.get(call["name"])
    if isinstance(call["args"], str):
        text = "Error: invalid json"
    elif chosen is None:
        text = f"Error: choose from {list(by_name)}"
    else:
        try:
            return chosen.invoke(call)
        except ValidationError as error:
            text = f"Error: {[(e['loc'], e['msg']) for e in error.errors()]}"
        except Exception as error:
            logging.error("failed: %r", error)
            text = f"Error: {type(error).__name__}"
    return ToolMessage(text, tool_call_id=call["id"], status="error")


def direct_answer(results, by_name):
    direct = {name for name, t in by_name.items() if t.return_direct}
    if results and all(r.name in direct and r.status == "success" for r in results):
        return "\\n".join(r.content for r in results)


def run_loop(model, tools, history, max_steps=10):
    by_name, messages, steps = index_tools(tools), history[:], 0
    while steps < max_steps:
        steps += 1
        reply = model.bind_tools(tools).invoke(messages)
        results = [answer_call(c, by_name) for c in reply.invalid_tool_calls + reply.tool_calls]
        messages = [*messages, reply, *results]
        if not results:
            return dict(stop_reason="answered", answer=reply.content, messages=messages)
        if text := direct_answer(results, by_name):
            return dict(stop_reason="direct", answer=text, messages=messages)
    messages.append(AIMessage("I gave up."))
    return dict(stop_reason="step_limit", answer="I gave up.", messages=messages)
"""),
        Wrong(
            """
def run_loop(model, tools, history, max_steps=10):
    return {"stop_reason": "answered", "answer": "Goodbye.", "messages": history}
""",
            fails="continues a conversation that needs no tool",
            says="1 request to the model",
            constant=True,
        ),
        Wrong(
            {
                'return error_result(call, "the tool failed, and its outcome is unknown. Do not retry.")': 'return error_result(call, "the tool failed. Tell the customer; do not call it again.")',
                "for _ in range(max_steps):": "while True:",
            },
            fails="stops a stuck model at max_steps, and says so",
            says="This model never stops calling",
        ),
        Wrong(
            {
                'return error_result(call, "the tool failed, and its outcome is unknown. Do not retry.")': 'return error_result(call, "the tool failed. Tell the customer; do not call it again.")',
                "calls = reply.tool_calls + reply.invalid_tool_calls": "calls = reply.tool_calls",
            },
            fails="answers broken JSON, alone or beside a good call",
            says="is not an answer",
        ),
        Wrong(
            {
                'return error_result(call, "the tool failed, and its outcome is unknown. Do not retry.")': 'return error_result(call, "the tool failed. Tell the customer; do not call it again.")',
                "        messages += results\n": "",
                'return {"stop_reason": "direct", "answer": answer, "messages": messages}': """return {"stop_reason": "direct", "answer": answer, "messages": messages}
        messages += results""",
            },
            fails="direct results end the run, and each is in the history",
            says="Add every result of a step before you stop",
        ),
        Wrong(
            {
                'return error_result(call, "the tool failed, and its outcome is unknown. Do not retry.")': 'return error_result(call, "the tool failed. Tell the customer; do not call it again.")',
                'if all(r.status == "success" and by_name[r.name].return_direct for r in results):': 'if any(r.status == "success" and by_name[r.name].return_direct for r in results):',
            },
            fails="a failed or mixed step is not a direct answer",
        ),
        Wrong(
            {
                'return error_result(call, "the tool failed, and its outcome is unknown. Do not retry.")': 'return error_result(call, "the tool failed. Tell the customer; do not call it again.")',
                'answer = "Sorry, I stopped before I could finish. Please ask one thing at a time."': "answer = messages[-1].text",
            },
            fails="stops a stuck model at max_steps, and says so",
            says="your own sentence",
        ),
        Wrong(
            {
                'return error_result(call, "the tool failed, and its outcome is unknown. Do not retry.")': 'return error_result(call, "the tool failed. Tell the customer; do not call it again.")',
                "messages = list(history)": "messages = history",
            },
            fails="continues a conversation that needs no tool",
            says="Work on a copy",
        ),
        Wrong(
            {
                """return error_result(call, "the tool failed, and its outcome is unknown. Do not retry.")

    model = model.bind_tools(tools)""": """return error_result(call, "the tool failed. Tell the customer; do not call it again.")

    model.bind_tools(tools)"""
            },
            fails="continues a conversation that needs no tool",
            says="`bind_tools` returns a new model",
        ),
        Wrong(
            {
                'return error_result(call, "the tool failed, and its outcome is unknown. Do not retry.")': 'return error_result(call, "the tool failed. Tell the customer; do not call it again.")',
                "messages += results": "messages += results[:1]",
            },
            fails="goes round until the answer, even if that takes the last step",
            says="a history that the service accepts",
        ),
    ],
}
