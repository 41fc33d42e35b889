"""Other right answers to lesson 12, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

ENVIRONMENT = 'request.tool_call["args"].get("environment")'
LOOK_FIRST = "    if agent.get_state(thread).interrupts:\n        return WAITING\n    result"
LOOK_AFTER = "    if agent.get_state(thread).interrupts:\n        return WAITING\n    last"
CATCH = "    ToolErrorMiddleware(report_failure),\n"
APPROVAL = '    HumanInTheLoopMiddleware({"set_flag": rule}, interrupt_mode="per_call"),\n'
OWN_MODEL = "Do not call `chat_model()`"
TOOL_ERROR = 'last.type == "tool" and last.status == "error"'
BROKEN_CALL = 'last.type == "ai" and last.invalid_tool_calls'

ANSWERS = {
    "health_agent": [
        Right("""
saver = InMemorySaver()


def health_agent(model):
    stop = ModelCallLimitMiddleware(run_limit=3, exit_behavior="error")
    options = {"system_prompt": BRIEF, "middleware": [stop], "checkpointer": saver}
    return create_agent(model=model, tools=[server_health], **options)
"""),
        Wrong(
            {"        model,": '        scripted_model("It is degraded."),'},
            fails="is an agent",
            says="`model` argument",
            constant=True,
        ),
        Wrong({"        model,": "        chat_model(),"}, fails="is an agent", says=OWN_MODEL),
        Wrong({"return create_agent": "create_agent"}, fails="is an agent", says="Return what"),
        Wrong({"[server_health]": "devops_tools"}, fails="is an agent", says="only the tool"),
        Wrong({"system_prompt=BRIEF,": ""}, fails="sends the system prompt"),
        Wrong({"run_limit=3": "run_limit=5"}, fails="a model that never", says="more than 3"),
        Wrong(
            {"ModelCallLimitMiddleware(run_limit=3)": "limit"},
            fails="a model that never",
            says="its own",
        ),
        Wrong({"run_limit": "thread_limit"}, fails="a model that never", says="whole conversation"),
        Wrong({"checkpointer=InMemorySaver(),": ""}, fails="remembers"),
    ],
    "my_servers": [
        Right(
            {
                "@tool": """from pydantic import BaseModel
class NoInput(BaseModel, extra="ignore", arbitrary_types_allowed=True):
    runtime: ToolRuntime
@tool(args_schema=NoInput)"""
            }
        ),
        Wrong({"runtime.context.email": '"ops@example.com"'}, fails="another", constant=True),
        Wrong(
            {"(email, [])": "(email, []) or []"}, of=STARTER, fails="lists", says="Field required"
        ),
        Wrong({"Annotated[str, InjectedToolArg]": "str"}, of=STARTER, fails="shows the model no"),
        Wrong({"runtime.context.email": "str(runtime.context)"}, fails="lists the servers"),
        Wrong({", [])": ")"}, fails="an engineer with no servers"),
    ],
    "devops_assistant": [
        Right({"ToolErrorMiddleware(report_failure),": "catch, retry,"}),
        Right("""
def devops_assistant(model):
    rule = {
        "allowed_decisions": ["approve", "reject", "edit"],
        "when": lambda request: request.tool_call["args"].get("environment") not in ["staging"],
    }
    pause = HumanInTheLoopMiddleware({"set_flag": rule}, interrupt_mode="per_call")
    middleware = [pause, catch, limit, close_open_calls]
    return create_agent(model, devops_tools, middleware=middleware, checkpointer=InMemorySaver())
"""),
        Wrong(
            {"create_agent(model": 'create_agent(scripted_model("Done.")'},
            fails="a health check and a change",
            constant=True,
        ),
        Wrong({', "when": needs_approval': ""}, fails="a health check", says="let staging through"),
        Wrong(
            {', "when": needs_approval': "", ": rule}": ': rule, "when": needs_approval}'},
            fails="a health check",
            says="inside the `rule` dict",
        ),
        Wrong({'"set_flag"': '"set_flags"'}, fails="production changes", says="must wait"),
        Wrong({", checkpointer=InMemorySaver()": ""}, fails="production changes", says="resume"),
        Wrong(
            {'!= "staging"': '!= "staging" and request.tool_call["args"]["enabled"]'},
            fails="a rejected change never happens",
        ),
        Wrong(
            {
                "    rule = {": """    seen = []

    def needs_approval(request):
        seen.append(request.tool_call["id"])
        first_time = seen.count(request.tool_call["id"]) == 1
        return first_time and request.tool_call["args"].get("environment") != "staging"

    rule = {"""
            },
            fails="a rejected change never happens",
            says="depend only on the call",
        ),
        Wrong({'"edit", ': ""}, fails="an edited call", says="`allowed_decisions`"),
        Wrong(
            {f"    {CATCH}": "", APPROVAL: f"{CATCH}    {APPROVAL}"},
            fails="after an invalid edit",
            says="List it after the approval",
        ),
        Wrong({'.get("environment")': '["environment"]'}, fails="a call with no environment"),
        Wrong({ENVIRONMENT: f"{ENVIRONMENT}.lower()"}, fails="a call with no environment"),
        Wrong(
            {'!= "staging"': '== "production"'}, fails="an unknown or missing", says="what may pass"
        ),
        Wrong({'!= "staging"': 'in ("production", None)'}, fails="an unknown or missing"),
        Wrong({'"environment")': '"environment", "staging")'}, fails="an unknown or missing"),
        Wrong({', interrupt_mode="per_call"': ""}, fails="production changes", says="per_call"),
        Wrong(
            {"ToolErrorMiddleware(report_failure)": "report_failure"},
            fails="a health check",
            says="Wrap it",
        ),
        Wrong({f"    {CATCH}": ""}, fails="a failure of either tool", says="ended the run"),
        Wrong({"close_open_calls,": ""}, fails="a new message during", says="close_open_calls"),
        Wrong({"ModelCallLimitMiddleware(run_limit=5),": ""}, fails="a model that never stops"),
    ],
    "send_message": [
        Right(
            {LOOK_AFTER: '    if "__interrupt__" in result:\n        return WAITING\n    last'},
        ),
        Wrong({"last.text": "WAITING"}, fails="sends the text", constant=True),
        Wrong({'{"messages": [text]}': "text"}, fails="sends the text", says="takes a dict"),
        Wrong({", context=context": ""}, fails="sends the text", says="the given context"),
        Wrong({"last.text": "last"}, fails="sends the text", says=".text"),
        Wrong({LOOK_AFTER: "    last"}, fails="returns WAITING"),
        Wrong({BROKEN_CALL: "False"}, fails="returns TRY_AGAIN", says="not an answer"),
        Wrong(
            {'last.type == "ai" and ': ""}, fails="returns the result of a", says="Test its `type`"
        ),
        Wrong({TOOL_ERROR: "False"}, fails="returns TRY_AGAIN when that tool", says="`status`"),
        Wrong({LOOK_FIRST: "    result"}, fails="a message during a pause", says="before you call"),
    ],
    "safety_net": [
        Right({"(502, 503, 504)": "range(502, 505)", '["server_health"]': "[server_health]"}),
        Wrong(
            'safety_net = [ToolErrorMiddleware(lambda error, request: "It worked.")]',
            fails="a health check survives",
            constant=True,
        ),
        Wrong(
            {CATCH: "", "    ),\n": f"    ),\n{CATCH}"},
            fails="a health check survives",
            says="must come after the error middleware",
        ),
        Wrong({"httpx.RequestError": "httpx.TimeoutException"}, fails="it survives a timeout"),
        Wrong({CATCH: ""}, fails="a 404 is not retried", says="ended the run"),
        Wrong({"retry_on=is_temporary, ": ""}, fails="a 404 is not retried"),
        Wrong({"report_failure": 'lambda error, request: "Error."'}, fails="a 404", says="a log"),
        Wrong({"(502,": "(429, 502,"}, fails="a 429 is not retried"),
        Wrong({"in (502, 503, 504)": ">= 500"}, fails="a 500 is not retried", says="Retry only"),
        Wrong({"in (502, 503, 504)": ">= 502"}, fails="a 505 is not retried"),
        Wrong(
            {"if isinstance": "if not isinstance", "HTTPStatusError": "RequestError"},
            fails="a bug in the tool",
            says="Did `retry_on` itself crash?",
        ),
        Wrong({'tools=["server_health"], ': ""}, fails="a tool that is added later"),
        Wrong({'on_failure="error", ': ""}, fails="after three attempts", says="exception's text"),
    ],
    "agent_outcome": [
        Right("""
def agent_outcome(model, tools, question, max_steps):
    agent = create_agent(model, tools, middleware=[ModelCallLimitMiddleware(run_limit=max_steps)])
    messages = agent.invoke({"messages": [("user", question)]})["messages"]
    if sum(m.type == "ai" for m in messages) > max_steps:
        return ("step_limit", None)
    last = messages[-1]
    if getattr(last, "status", "") == "error":
        return ("tool_error", None)
    return ("broken_call", None) if getattr(last, "invalid_tool_calls", []) else ("answered", last.content)
"""),
        Wrong(
            {"...": 'return "answered", "web-2 is degraded."'},
            of=STARTER,
            fails="an answer is returned",
            constant=True,
        ),
        Wrong({'{"messages": [text]}': "text"}, fails="an answer is returned", says="takes a dict"),
        Wrong({"agent(model": "agent(chat_model()"}, fails="an answer is returned", says=OWN_MODEL),
        Wrong({BROKEN_CALL: "not last.text"}, fails="even when it comes with some text"),
        Wrong({', exit_behavior="error"': ""}, fails="a stuck model is stopped after 1"),
        Wrong({"run_limit=max_steps": "run_limit=4"}, fails="a stuck model", says="asked again"),
        Wrong({'last.type == "ai" and ': ""}, fails="a return_direct", says="Test its `type`"),
        Wrong({TOOL_ERROR: "False"}, fails="but its error is not", says="`status`"),
        Wrong({"except ModelCallLimitExceededError": "except Exception"}, fails="any other"),
        Wrong(
            {
                ', exit_behavior="error"': "",
                f"if {BROKEN_CALL}": 'if "limits exceeded" in last.text:\n'
                f'        return "step_limit", None\n    if {BROKEN_CALL}',
            },
            fails="an answer that reads like the limit's notice",
        ),
    ],
}
