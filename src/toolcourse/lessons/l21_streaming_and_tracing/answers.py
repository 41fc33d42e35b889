"""Other right answers to lesson 21, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

REPORT = '        runtime.stream_writer(f"Reading {name}")\n'
COUNT = "        counts[name] = errors_in(name)\n"
CHUNK = 'print(chunk.text, end="", flush=True)'
FROM_MODEL = 'details["langgraph_node"] == "model"'
GAP = "...  # your code here"
HANDLED = 'getattr(output, "status", None) == "error"'
ENDINGS = 'reason not in ("tool_call", "stop")'
FIRST_CALL = '{"name": "clean", "args": {"days": 365}, "id": "call_0", "type": "tool_call"}'

ANSWERS = {
    "count_errors": [
        Right('''
from langgraph.config import get_stream_writer


@tool
def count_errors() -> dict:
    """Count the errors in the log of every server."""
    write, found = get_stream_writer(), []
    for server in SERVERS:
        write("Reading " + server)
        found.append((server, errors_in(server)))
    return dict(found)
'''),
        Wrong(
            {"return counts": 'return {"web-1": 1, "web-2": 2, "db-1": 0}'},
            of=STARTER,
            fails="streams a report",
            constant=True,
        ),
        Wrong({"runtime.stream_writer": "print"}, fails="streams a report", says="stream_writer"),
        Wrong({"runtime: ToolRuntime": "runtime: dict"}, fails="takes no arguments"),
        Wrong({": ToolRuntime": ""}, fails="takes no arguments", says="`runtime: ToolRuntime`"),
        Wrong({"runtime: ToolRuntime": ""}, fails="streams a report", says="Add the argument"),
        Wrong({'f"Reading': '"Reading'}, fails="streams a report"),
        Wrong({"errors_in(name)": "name"}, fails="streams a report", says="as it was"),
        Wrong({REPORT + COUNT: COUNT + REPORT}, fails="sends each report", says="Report first"),
    ],
    "live_view": [
        Right("""
def live_view(agent, question, thread=None, context=None):
    replies = []
    modes = ["messages", "custom", "updates"]
    for kind, event in agent.stream({"messages": [question]}, config=thread, context=context, stream_mode=modes):
        if kind == "messages" and event[1].get("langgraph_node") != "tools":
            print(event[0].text, end="")
        if kind == "custom":
            print(" ", event)
        if kind == "updates" and "model" in event:
            replies += event["model"]["messages"]
            print("".join(f"\\nCall: {call['name']}" for call in replies[-1].tool_calls))
    return replies
"""),
        Wrong(
            {GAP: 'print("All three servers are healthy today.")\n        break'},
            of=STARTER,
            fails="prints the model's text",
            constant=True,
        ),
        Right({"print(data)": 'print("  progress:", data)'}),
        Wrong({"print(data)": 'print(data, end="")'}, fails="prints a call", says="its own line"),
        Wrong(
            {FROM_MODEL: 'chunk.type == "ai"'},
            fails="prints the model's text",
            says="`.type` is not",
        ),
        Wrong({', end=""': ""}, fails="prints the model's text", says="end="),
        Wrong(
            {CHUNK: "pass", "print()": "print(reply.text)"},
            fails="prints the model's text",
            says="all of it at once",
        ),
        Wrong({FROM_MODEL: "chunk.text"}, fails="prints a call", says="langgraph_node"),
        Wrong({FROM_MODEL: "isinstance(chunk, AIMessage)"}, fails="prints a call", says="its own"),
        Wrong({"print(data)": "pass"}, fails="prints a call", says='"custom" mode'),
        Wrong({'elif "model" in data:': "else:"}, fails="prints the model's text", says="KeyError"),
        Wrong({"reply.tool_calls:": "reply.tool_calls[:1]:"}, fails="prints every call"),
        Wrong({"print()": "pass"}, fails="prints every call", says="end that line"),
        Wrong({"context=context, ": ""}, fails="passes on a thread", says="pass both"),
        Wrong({"thread, context=": "context="}, fails="passes on a thread", says="pass both"),
        Wrong({"chunk.text": "chunk.content"}, fails="prints the model's text", says="`.text`"),
        Wrong({"append(reply)": "append(reply.text)"}, fails="prints every call", says="Append"),
    ],
    "hide_private": [
        Right("""
rules = [{"pattern": "sess_[A-Za-z0-9]+", "replace": "[session]"}, EMAIL_RULE]
hide_private = create_anonymizer(rules, max_depth=200)
"""),
        Wrong(
            'hide_private = create_anonymizer(lambda text: "[email] signed in with [session]")',
            fails="hides an email",
            constant=True,
        ),
        Wrong("hide_private = [EMAIL_RULE]", fails="hides an email", says="create_anonymizer"),
        Wrong({"EMAIL_RULE, ": ""}, fails="hides an email", says="EMAIL_RULE"),
        Wrong({r"\w+": r"\w"}, fails="hides a session key"),
        Wrong({r"\w+": ".+"}, fails="hides a session key"),
        Wrong({r"\w+": "7Kq2x9"}, fails="hides keys of any length"),
        Wrong({r"\w+": r"[\w.+-]+"}, fails="keeps the full stop", says="only letters and digits"),
        Wrong({r"\w+": r"\w{1,64}"}, fails="hides keys of any length"),
        Wrong({"sess_": "sess"}, fails="leaves other text"),
        Wrong({", max_depth=100": ""}, fails="searches deep", says="max_depth"),
    ],
    "tool_costs": [
        Right(
            {
                GAP: """names = [call["name"] for call in reply.tool_calls]
        for name in set(names):
            whole = price(0, usage["output_tokens"]) + len(later) * price(added, 0)
            costs[name] = costs.get(name, 0) + whole * names.count(name) / len(names)"""
            },
            of=STARTER,
        ),
        Wrong(
            {"return costs": 'return {"read_log": price(151, 20)}'},
            fails="an early result",
            constant=True,
        ),
        Wrong({"added * len(later)": 'usage["input_tokens"]'}, fails="a call costs"),
        Wrong({" * len(later)": ""}, fails="an early result", says="Multiply"),
        Wrong({" / len(reply.tool_calls)": ""}, fails="calls in one reply", says="Divide"),
        Wrong({"costs.get(name, 0) + ": ""}, fails="a tool's calls are added up"),
    ],
    "FailureCounter": [
        Right({HANDLED: 'isinstance(output, ToolMessage) and output.status == "error"'}),
        Right({HANDLED: 'hasattr(output, "status") and output.status != "success"'}),
        Wrong(
            {"self.failures = 0": "self.failures = 2", GAP: "pass"},
            of=STARTER,
            fails="counts each handled error",
            constant=True,
        ),
        Wrong({"on_tool_error": "on_error"}, fails="counts each exception", says="on_tool_error"),
        Wrong({HANDLED: "False"}, fails="counts each handled error"),
        Wrong({HANDLED: '"error" in str(output).lower()'}, fails="does not count a success"),
        Wrong({HANDLED: '"Error" in str(output)'}, fails="does not count a success"),
        Wrong({HANDLED: 'getattr(output, "text", "").startswith("Error")'}, fails="does not count"),
        Wrong({HANDLED: 'output.status == "error"'}, fails="accepts an output", says="getattr"),
    ],
    "finished_calls": [
        Right("""
async def finished_calls(stream):
    chunks = [chunk async for chunk in stream]
    reply = sum(chunks[1:], chunks[0]) if chunks else None
    if not reply or not {"stop", "tool_call"} & set(reply.response_metadata.values()):
        raise ValueError("unfinished")
    if any(type(json.loads(raw["args"] or "{}")) is not dict for raw in reply.tool_call_chunks):
        raise ValueError("not an object")
    return reply.tool_calls
"""),
        Wrong(
            {"reply.tool_calls": f"[{FIRST_CALL}]"},
            fails="returns several",
            constant=True,
        ),
        Wrong({' or "{}"': ""}, fails="returns several", says="empty text"),
        Wrong({ENDINGS: f"reply.tool_calls and {ENDINGS}"}, fails="refuses a reply cut before"),
        Wrong({ENDINGS: 'reason == "length"'}, fails="refuses a stream with no finish reason"),
        Wrong({ENDINGS: 'reason in ("length", None)'}, fails="refuses any other"),
        Wrong({"tool_call_chunks:": "tool_call_chunks[-1:]:"}, fails="refuses unfinished JSON"),
        Wrong({", dict)": ", object)"}, fails="refuses JSON that is not"),
        Wrong({' or ending.get("done_reason")': ""}, fails="reads Ollama's", says="either field"),
        Wrong({"{} if reply is None else ": ""}, fails="refuses a stream with no chunks"),
    ],
}
