"""Other right answers to lesson 05, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

WRONG_DELIVERY_DAYS = '''
@tool
def delivery_days(country: str) -> dict:
    """Look it up."""
    if country not in DAYS_TO:
        return f"Error: {country} is not in {list(DAYS_TO)}."
    return {"working_days": DAYS_TO[country]}


delivery_days.handle_tool_error = True
'''

WRONG_REPO_INFO = '''
@tool
def repo_info(repo: RepoName) -> dict:
    """Look it up."""
    try:
        response = httpx.get(f"{REPOS}/{repo}", timeout=1)
    except httpx.RequestError:
        raise ToolException("Error: no reply.")
    if response.status_code == 404:
        raise ToolException(f"Error: no {repo}.")
    if response.status_code != 200:
        log.error(response.text)
        raise ToolException("Error: a fault.")
    found = response.json()
    return {"stars": found["stars"], "licence": found.get("license", {}).get("name")}


repo_info.handle_tool_error = True
'''

RIGHT_CUSTOMER_LOOKUP = '''
import re


@tool
def customer_lookup(customer_id: str) -> dict:
    """Look it up."""
    if not re.fullmatch(r"C-\\d+", customer_id):
        raise ToolException("Error: an id looks like C-17.")
    try:
        response = httpx.get(f"{CRM}/customers/{customer_id}", timeout=1)
    except httpx.RequestError:
        raise ToolException("Error: try later.")
    if response.is_error:
        texts = {404: "Error: unknown.", 403: "Error: denied."}
        raise ToolException(texts.get(response.status_code, "Error: try later."))
    return response.json()


customer_lookup.handle_tool_error = True
'''

WRONG_AUDIT_FAILURE = """
def audit_failure(candidate, args, secrets):
    try:
        reply = candidate.invoke({"type": "tool_call", "name": "x", "args": args, "id": "1"})
    except ToolException:
        return "raised"
    if any(secret in reply.content for secret in secrets):
        return "leak"
    if reply.status != "error":
        return "status"
    return "ok" if reply.content.startswith("Error") else "wording"
"""

ANSWERS = {
    "delivery_days": [
        Right('''
from langchain_core.tools import StructuredTool


def days(country: str) -> dict:
    """Look it up."""
    try:
        return {"working_days": DAYS_TO[country]}
    except KeyError:
        raise ToolException(country)


delivery_days = StructuredTool.from_function(
    days, handle_tool_error=lambda error: f"Error: no {error}. We have {list(DAYS_TO)}."
)
'''),
        Wrong(
            '''
@tool
def delivery_days(country: str) -> dict:
    """Look it up."""
    return {"working_days": 3}
''',
            fails="Ireland takes 5",
            constant=True,
        ),
        Wrong(
            '''
@tool
def delivery_days(country: str) -> dict:
    """Look it up."""
    if country not in DAYS_TO:
        raise ToolException(f"Error: {country} is not in {list(DAYS_TO)}.")
    return {"working_days": DAYS_TO[country]}
''',
            fails="JP gets an error with the code and the list",
            says="Nothing handled it",
        ),
        Wrong(
            WRONG_DELIVERY_DAYS,
            fails="JP gets an error with the code and the list",
            says="counts as a success",
        ),
        Wrong(
            {
                'return f"Error: {country} is not in {list(DAYS_TO)}."': 'raise ToolException(f"{country} is not in {list(DAYS_TO)}.")'
            },
            of=WRONG_DELIVERY_DAYS,
            fails="JP gets an error with the code and the list",
            says="text that starts with Error",
        ),
        Wrong(
            {
                'return f"Error: {country} is not in {list(DAYS_TO)}."': 'raise ToolException(f"Error: {country} is unknown.")'
            },
            of=WRONG_DELIVERY_DAYS,
            fails="JP gets an error with the code and the list",
            says="text that mentions DE",
        ),
    ],
    "describe_problems": [
        Right("""
def describe_problems(error):
    return f"Error: {[(problem['loc'], problem['msg']) for problem in error.errors()]}"
"""),
        Wrong(
            """
def describe_problems(error):
    return "Error: postcode: Field required"
""",
            fails="gives every problem",
            constant=True,
        ),
        Wrong(
            """
def describe_problems(error):
    return f"Error: {error}"
""",
            fails="holds none of the input",
            says="repeats the input",
        ),
        Wrong(
            """
def describe_problems(error):
    return "Error: " + "; ".join(f"{p['loc'][0]}: {p['msg']}" for p in error.errors())
""",
            fails="gives the whole of a nested loc",
            says="every part of the loc",
        ),
        Wrong(
            """
def describe_problems(error):
    first = error.errors()[0]
    return f"Error: {first['loc']}: {first['msg']}"
""",
            fails="gives every problem",
        ),
    ],
    "repo_info": [
        Right('''
@tool
def repo_info(repo: RepoName) -> dict:
    """Look it up."""
    try:
        with httpx.Client(base_url=REPOS, timeout=1.0) as client:
            found = client.get(repo).raise_for_status().json()
    except httpx.HTTPError as error:
        if isinstance(error, httpx.HTTPStatusError):
            if error.response.status_code == 404:
                raise ToolException(f"{repo} was not found")
            logging.exception(error.response.json())
        raise ToolException("the host is unavailable")
    return {"licence": (found["license"] or {}).get("name"), "stars": found["stars"]}


repo_info.handle_tool_error = lambda error: f"Error: {error}."
'''),
        Wrong(
            '''
@tool
def repo_info(repo: RepoName) -> dict:
    """Look it up."""
    return {"stars": 1284, "licence": "MIT"}
''',
            fails="a null licence is no failure",
            constant=True,
        ),
        Wrong(WRONG_REPO_INFO, fails="a null licence is no failure"),
        Wrong(
            {
                'response = httpx.get(f"{REPOS}/{repo}", timeout=1)': 'response = httpx.get(f"{REPOS}/{repo}")',
                'return {"stars": found["stars"], "licence": found.get("license", {}).get("name")}': 'return {"stars": found["stars"], "licence": (found["license"] or {}).get("name")}',
            },
            of=WRONG_REPO_INFO,
            fails="waits 1 second at most",
            says="a timeout of 5 seconds",
        ),
        Wrong(
            {
                'raise ToolException("Error: a fault.")': 'raise ToolException(f"Error: {response.text}")',
                'return {"stars": found["stars"], "licence": found.get("license", {}).get("name")}': 'return {"stars": found["stars"], "licence": (found["license"] or {}).get("name")}',
            },
            of=WRONG_REPO_INFO,
            fails="the body of a 500 goes to the log, and not to the model",
            says="gives away the body",
        ),
        Wrong(
            {
                "log.error(response.text)": "print(response.text)",
                'return {"stars": found["stars"], "licence": found.get("license", {}).get("name")}': 'return {"stars": found["stars"], "licence": (found["license"] or {}).get("name")}',
            },
            of=WRONG_REPO_INFO,
            fails="the body of a 500 goes to the log, and not to the model",
            says="nothing was logged",
        ),
        Wrong(
            {
                "except httpx.RequestError:": "except httpx.TimeoutException:",
                'return {"stars": found["stars"], "licence": found.get("license", {}).get("name")}': 'return {"stars": found["stars"], "licence": (found["license"] or {}).get("name")}',
            },
            of=WRONG_REPO_INFO,
            fails="other failures are errors that read differently from a 404",
            says="httpx.ConnectError, which nothing caught",
        ),
        Wrong(
            {"def repo_info(repo: RepoName) -> dict:": "def repo_info(repo: str) -> dict:"},
            fails="still refuses a path",
            says="Keep `RepoName`",
        ),
        Wrong(
            {
                'raise ToolException(f"Error: there is no repository {repo!r}. Ask the user for its name.")': 'raise ToolException(f"Error: there is no repository {repo!r}. {response.text}")'
            },
            fails="a 404 gets an error with the name",
            says="the body of the reply",
        ),
    ],
    "customer_lookup": [
        Right(RIGHT_CUSTOMER_LOOKUP),
        Wrong(
            '''
@tool
def customer_lookup(customer_id: str) -> dict:
    """Look it up."""
    return {"name": "Ada Visser", "email": "customer17@example.com", "city": "Cork"}
''',
            fails="still finds C-204",
            constant=True,
        ),
        Wrong(
            {
                'if not re.fullmatch(r"C-\\d+", customer_id):': 'if not re.match(r"C-\\d+", customer_id):'
            },
            of=RIGHT_CUSTOMER_LOOKUP,
            fails="nor does any other malformed id",
        ),
        Wrong(
            {
                'texts = {404: "Error: unknown.", 403: "Error: denied."}': 'texts = {404: "Error: unknown.", 403: f"Error: {response.text}"}'
            },
            of=RIGHT_CUSTOMER_LOOKUP,
            fails="a denied record gets an error without the reason",
            says="confidential reason",
        ),
        Wrong(
            {
                'texts = {404: "Error: unknown.", 403: "Error: denied."}': 'texts = {404: f"Error: nothing at {response.url}", 403: "Error: denied."}'
            },
            of=RIGHT_CUSTOMER_LOOKUP,
            fails="an unknown customer gets an error",
            says="the service's URL",
        ),
        Wrong(
            {
                'response = httpx.get(f"{CRM}/customers/{customer_id}", timeout=1)': 'response = httpx.get(f"{CRM}/customers/{customer_id}", timeout=None)'
            },
            of=RIGHT_CUSTOMER_LOOKUP,
            fails="waits 1 second at most",
            says="no timeout",
        ),
        Wrong(
            {
                'texts = {404: "Error: unknown.", 403: "Error: denied."}': 'texts = {404: "Error: unknown.", 403: "Error: unknown."}'
            },
            of=RIGHT_CUSTOMER_LOOKUP,
            fails="unknown, denied and no reply read differently",
            says="different texts for a 404 and a 403",
        ),
        Wrong(
            {
                'CustomerId = Annotated[str, Field(pattern=r"^C-[0-9]+$", description="The id: C- and then digits")]': 'CustomerId = Annotated[str, Field(pattern=r"^C-[0-9]+$", description="A customer id, such as C-17")]',
                "return response.raise_for_status().json()": """if response.status_code in (403, 404, 500):
            response.raise_for_status()
        return response.json()""",
            },
            fails="any other status gets a discreet error that does not read as unknown",
        ),
    ],
    "audit_failure": [
        Right("""
def audit_failure(candidate, args, secrets):
    try:
        reply = candidate.invoke(dict(type="tool_call", name=candidate.name, args=args, id="7"))
    except Exception:
        return "raised"
    faults = {
        "leak": [secret for secret in secrets if secret in reply.text],
        "status": reply.status == "success",
        "wording": reply.text[:5] != "Error",
    }
    return next((name for name, found in faults.items() if found), "ok")
"""),
        Wrong(
            """
def audit_failure(candidate, args, secrets):
    return "ok"
""",
            fails='"raised" for a tool with no handler',
            constant=True,
        ),
        Wrong(WRONG_AUDIT_FAILURE, fails='"raised" for a bug', says="KeyError: 'jam'"),
        Wrong(
            {
                "except ToolException:": "except Exception:",
                "if any(secret in reply.content for secret in secrets):": "if all(secret in reply.content for secret in secrets):",
            },
            of=WRONG_AUDIT_FAILURE,
            fails='"leak" for any one of the secrets',
            says="raises ToolException('Error: db-1 is down.')",
        ),
        Wrong(
            {
                "except ToolException:": "except Exception:",
                'return "ok" if reply.content.startswith("Error") else "wording"': 'return "ok" if "Error" in reply.content else "wording"',
            },
            of=WRONG_AUDIT_FAILURE,
            fails='"wording" for text that starts otherwise',
            says="No jam (Error 404)",
        ),
    ],
}
