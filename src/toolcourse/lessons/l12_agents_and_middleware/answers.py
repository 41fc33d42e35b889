"""Other right answers to lesson 12, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

WRONG_AGENT_OUTCOME = """
def agent_outcome(model, tools, question, max_steps):
    limit = ModelCallLimitMiddleware(run_limit=max_steps)
    agent = create_agent(model, tools, middleware=[limit])
    try:
        messages = agent.invoke({"messages": [question]})["messages"]
    except ModelCallLimitExceededError:
        return "step_limit", None
    if messages[-1].invalid_tool_calls:
        return "broken_call", None
    return "answered", messages[-1].text
"""

WRONG_SAFETY_NET = """
def temporary(error):
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code >= 500
    return isinstance(error, httpx.TransportError)


again = ToolRetryMiddleware(
    tools=["server_health"], retry_on=temporary, on_failure="error", initial_delay=0
)
safety_net = [again, catch]
"""

WRONG_SAFETY_NET_2 = """
def temporary(error):
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code >= 500
    return isinstance(error, httpx.TransportError)


again = ToolRetryMiddleware(retry_on=temporary, on_failure="error", initial_delay=0)
safety_net = [catch, again]
"""

RIGHT_REPORT_INCIDENT = '''
class Incident(BaseModel, extra="forbid", arbitrary_types_allowed=True):
    summary: str = Field(description="What is wrong.")
    runtime: ToolRuntime


@tool(args_schema=Incident)
def report_incident(summary: str, runtime: ToolRuntime) -> dict:
    """Report an incident."""
    mail = {"to": "incidents@example.com", "subject": "Incident"}
    return client.post(
        f"{MAIL}/send", json=mail | {"body": f"{runtime.context.email}: {summary}"}
    ).json()
'''

WRONG_DEVOPS_ASSISTANT = """
def when(request):
    args = request.tool_call["args"]
    return args.get("environment") != "staging"


def devops_assistant(model):
    rule = {"allowed_decisions": ["approve", "reject"], "when": when}
    middleware = [
        HumanInTheLoopMiddleware({"set_flags": rule}),
        catch,
        ModelCallLimitMiddleware(run_limit=5),
    ]
    return create_agent(model, devops_tools, middleware=middleware, checkpointer=InMemorySaver())
"""

ANSWERS = {
    "agent_outcome": [
        Right("""
def agent_outcome(model, tools, question, max_steps):
    agent = create_agent(model, tools, middleware=[ModelCallLimitMiddleware(run_limit=max_steps)])
    messages = agent.invoke({"messages": [("user", question)]})["messages"]
    if sum(m.type == "ai" for m in messages) > max_steps:
        return ("step_limit", None)
    last = messages[-1]
    return ("broken_call", None) if last.invalid_tool_calls else ("answered", last.content)
"""),
        Wrong(
            {"...": 'return "answered", "web-2 is degraded."'},
            of=STARTER,
            fails="an answer is returned, even from the last step",
            says="2 requests",
            constant=True,
        ),
        Wrong(
            {
                'last = agent.invoke({"messages": [question]})["messages"][-1]': 'messages = agent.invoke({"messages": [question]})["messages"]',
                'if last.type == "ai" and last.invalid_tool_calls:': "if not messages[-1].text:",
                'return "answered", last.text': 'return "answered", messages[-1].text',
            },
            fails="even when it comes with some text",
            says="Text does not make it an answer",
        ),
        Wrong(
            {
                'last = agent.invoke({"messages": [question]})["messages"][-1]': 'messages = agent.invoke({"messages": [question]})["messages"]',
                'if last.type == "ai" and last.invalid_tool_calls:': 'if any(m.type == "ai" and m.invalid_tool_calls for m in messages):',
                'return "answered", last.text': 'return "answered", messages[-1].text',
            },
            fails="a broken call that the run got past does not count",
            says="its last message alone",
        ),
        Wrong(WRONG_AGENT_OUTCOME, fails="a stuck model is stopped after 1 request"),
        Wrong(
            {
                "limit = ModelCallLimitMiddleware(run_limit=max_steps)": 'limit = ModelCallLimitMiddleware(run_limit=4, exit_behavior="error")'
            },
            of=WRONG_AGENT_OUTCOME,
            fails="a stuck model is stopped after 1 request",
            says="the agent asked again",
        ),
        Wrong(
            {
                "except ModelCallLimitExceededError:": "except Exception:",
                """if last.type == "ai" and last.invalid_tool_calls:
        return "broken_call", None
    return "answered", last.text""": 'return ("broken_call", None) if last.invalid_tool_calls else ("answered", last.text)',
            },
            fails="any other exception gets through",
            says="An outage is not a stuck model",
        ),
        Wrong(
            """
def agent_outcome(model, tools, question, max_steps):
    agent = create_agent(model, tools, middleware=[ModelCallLimitMiddleware(run_limit=max_steps)])
    last = agent.invoke({"messages": [question]})["messages"][-1]
    if last.text.startswith("Model call limits exceeded"):
        return "step_limit", None
    return ("broken_call", None) if last.invalid_tool_calls else ("answered", last.text)
""",
            fails="an answer that reads like the limit's notice is still an answer",
            says="A model can write any text",
        ),
    ],
    "safety_net": [
        Right("""
def worth_another_go(error):
    response = getattr(error, "response", None)
    return isinstance(error, httpx.TransportError) or bool(response and response.is_server_error)


safety_net = (
    catch,
    ToolRetryMiddleware(
        tools=[server_health], retry_on=worth_another_go, on_failure="error", initial_delay=0
    ),
)
"""),
        Wrong(
            """
safety_net = [ToolErrorMiddleware(lambda error, request: "It worked.")]
""",
            fails="a health check survives two 5xx",
            says="3 attempts",
            constant=True,
        ),
        Wrong(
            WRONG_SAFETY_NET,
            fails="a health check survives two 5xx",
            says="must come after the error middleware",
        ),
        Wrong(
            {"safety_net = [again, catch]": "safety_net = [again]"},
            of=WRONG_SAFETY_NET,
            fails="a 404 is not retried",
            says="HTTPStatusError ended the run",
        ),
        Wrong(
            """
again = ToolRetryMiddleware(
    tools=["server_health"], retry_on=(httpx.HTTPError,), on_failure="error", initial_delay=0
)
safety_net = [catch, again]
""",
            fails="a 404 is not retried",
        ),
        Wrong(WRONG_SAFETY_NET_2, fails="page_on_call is never repeated"),
        Wrong(
            {
                'again = ToolRetryMiddleware(retry_on=temporary, on_failure="error", initial_delay=0)': 'again = ToolRetryMiddleware(tools=["server_health"], retry_on=temporary, initial_delay=0)'
            },
            of=WRONG_SAFETY_NET_2,
            fails="after three attempts, the exception goes to the log and not to the model",
            says="none of the exception's text",
        ),
        Wrong(
            {
                "safety_net = [again, catch]": 'safety_net = [ToolErrorMiddleware(lambda error, request: "Error: it failed."), again]'
            },
            of=WRONG_SAFETY_NET,
            fails="a 404 is not retried",
            says="the exception in the log",
        ),
        Wrong(
            {
                "return error.response.status_code >= 500": "return error.response.status_code == 429 or error.response.is_server_error",
                "safety_net = [again, catch]": "safety_net = [catch, again]",
            },
            of=WRONG_SAFETY_NET,
            fails="nor is a 429",
        ),
        Wrong(
            {
                "return error.response.status_code >= 500": "return error.response.status_code in (500, 503)",
                "safety_net = [again, catch]": "safety_net = [catch, again]",
            },
            of=WRONG_SAFETY_NET,
            fails="after three attempts, the exception goes to the log and not to the model",
            says="Retry every 5xx",
        ),
        Wrong(
            """
def temporary(error):
    return isinstance(error, httpx.TransportError) or error.response.status_code >= 500


again = ToolRetryMiddleware(
    tools=["server_health"], retry_on=temporary, on_failure="error", initial_delay=0
)
safety_net = [catch, again]
""",
            fails="nor is a bug",
            says="Did `retry_on` itself crash?",
        ),
    ],
    "report_incident": [
        Right(RIGHT_REPORT_INCIDENT),
        Wrong(
            '''
class Incident(BaseModel, extra="forbid", arbitrary_types_allowed=True):
    summary: str = Field(description="What is wrong.")
    runtime: ToolRuntime[Engineer]


@tool(args_schema=Incident)
def report_incident(summary: str, runtime: ToolRuntime[Engineer]) -> dict:
    """Report an incident."""
    mail = {"to": "incidents@example.com", "subject": "Incident"}
    return client.post(f"{MAIL}/send", json=mail | {"body": f"ops@example.com: {summary}"}).json()
''',
            fails="whoever that is",
            constant=True,
        ),
        Wrong(
            {
                'class Incident(BaseModel, extra="forbid", arbitrary_types_allowed=True):': 'class Incident(BaseModel, extra="forbid"):',
                "    runtime: ToolRuntime\n": "",
                "def report_incident(summary: str, runtime: ToolRuntime) -> dict:": "def report_incident(summary: str, runtime: ToolRuntime[Engineer]) -> dict:",
            },
            of=RIGHT_REPORT_INCIDENT,
            fails="the email names the engineer of the run",
            says="Declare `runtime` in the schema class",
        ),
        Wrong(
            {
                'class Incident(BaseModel, extra="forbid", arbitrary_types_allowed=True):': 'class Incident(BaseModel, extra="ignore"):',
                "    runtime: ToolRuntime\n": "",
                "def report_incident(summary: str, runtime: ToolRuntime) -> dict:": "def report_incident(summary: str, runtime: ToolRuntime[Engineer]) -> dict:",
            },
            of=RIGHT_REPORT_INCIDENT,
            fails="an invented argument is refused, and nothing is sent",
        ),
    ],
    "devops_assistant": [
        Right("""
saver = InMemorySaver()


def devops_assistant(model):
    rule = {
        "allowed_decisions": ["approve", "edit", "reject"],
        "when": lambda request: request.tool_call["args"].get("environment") == "production",
    }
    approval = HumanInTheLoopMiddleware({"set_flag": rule}, interrupt_mode="per_call")
    limit = ModelCallLimitMiddleware(run_limit=5, exit_behavior="error")
    middleware = [approval, catch, limit]
    return create_agent(model, [set_flag, server_health], middleware=middleware, checkpointer=saver)
"""),
        Wrong(
            """
def devops_assistant(model):
    return create_agent(scripted_model("Done."), devops_tools)
""",
            fails="a health check and a change to staging run at once",
            says="two successful results",
            constant=True,
        ),
        Wrong(
            """
def devops_assistant(model):
    return with_approval(model, devops_tools, "set_flag")
""",
            fails="a health check and a change to staging run at once",
            says="should let staging through",
        ),
        Wrong(
            WRONG_DEVOPS_ASSISTANT,
            fails="production changes after approval, and not before",
            says="A change to production must wait",
        ),
        Wrong(
            {
                'HumanInTheLoopMiddleware({"set_flags": rule}),': 'HumanInTheLoopMiddleware({"set_flag": rule}),',
                "return create_agent(model, devops_tools, middleware=middleware, checkpointer=InMemorySaver())": "return create_agent(model, devops_tools, middleware=middleware)",
            },
            of=WRONG_DEVOPS_ASSISTANT,
            fails="production changes after approval, and not before",
            says="can pause but cannot resume",
        ),
        Wrong(
            {
                'return args.get("environment") != "staging"': 'return args.get("environment") != "staging" and args["enabled"]',
                'HumanInTheLoopMiddleware({"set_flags": rule}),': 'HumanInTheLoopMiddleware({"set_flag": rule}),',
            },
            of=WRONG_DEVOPS_ASSISTANT,
            fails="a rejected change never happens, even when it switches a flag off",
        ),
        Wrong(
            {
                'return args.get("environment") != "staging"': 'return args["environment"] != "staging"',
                'HumanInTheLoopMiddleware({"set_flags": rule}),': 'HumanInTheLoopMiddleware({"set_flag": rule}),',
            },
            of=WRONG_DEVOPS_ASSISTANT,
            fails="a call with no environment does not crash the run",
            says="before they are validated",
        ),
        Wrong(
            {
                'HumanInTheLoopMiddleware({"set_flags": rule}),\n        catch,': 'HumanInTheLoopMiddleware({"set_flag": rule}),'
            },
            of=WRONG_DEVOPS_ASSISTANT,
            fails="a failure of either tool becomes an error result, without its text",
            says="HTTPStatusError ended the run",
        ),
        Wrong(
            {
                """middleware = [
        HumanInTheLoopMiddleware({"set_flags": rule}),
        catch,
        ModelCallLimitMiddleware(run_limit=5),
    ]""": 'middleware = [HumanInTheLoopMiddleware({"set_flag": rule}), catch]'
            },
            of=WRONG_DEVOPS_ASSISTANT,
            fails="a stuck model is stopped after 5 requests",
            says="more than 5",
        ),
        Wrong(
            {
                'return args.get("environment") != "staging"': 'return args.get("environment", "").lower() != "staging"',
                'HumanInTheLoopMiddleware({"set_flags": rule}),': 'HumanInTheLoopMiddleware({"set_flag": rule}),',
            },
            of=WRONG_DEVOPS_ASSISTANT,
            fails="a call with no environment does not crash the run",
            says="expect `None`",
        ),
        Wrong(
            {
                """HumanInTheLoopMiddleware({"set_flags": rule}),
        catch,
        ModelCallLimitMiddleware(run_limit=5),""": """HumanInTheLoopMiddleware({"set_flag": rule}),
        catch,
        ModelCallLimitMiddleware(thread_limit=5),"""
            },
            of=WRONG_DEVOPS_ASSISTANT,
            fails="a stuck model is stopped after 5 requests",
            says="ends the whole conversation",
        ),
    ],
}
