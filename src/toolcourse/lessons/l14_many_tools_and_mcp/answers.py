"""Other right answers to lesson 14, and wrong ones."""

from toolcourse.checking.answers import STARTER, Right, Wrong

RIGHT_TOOLREGISTRY = """
class ToolRegistry:
    def __init__(self):
        self.rows = []

    def register(self, a_tool, desks=None, roles=None):
        if str in (type(desks), type(roles)):
            raise TypeError("Use lists.")
        if any(each.name == a_tool.name for each, _ in self.rows):
            raise ValueError("Taken.")
        self.rows.append((a_tool, [(d, r) for d in desks or [] for r in roles or []]))

    def tools_for(self, staff):
        return [each for each, pairs in self.rows if (staff.desk, staff.role) in pairs]
"""

RIGHT_MAKE_GUARD = """
from langchain.agents.middleware import AgentMiddleware


class Guard(AgentMiddleware):
    def __init__(self, permitted):
        self.permitted = permitted

    async def awrap_tool_call(self, request, handler):
        if request.tool in self.permitted(request.runtime.context):
            return await handler(request)
        text = f"Error: you may not use {request.tool_call['name']}."
        return ToolMessage(text, tool_call_id=request.tool_call["id"], status="error")


def make_guard(permitted):
    return Guard(permitted)
"""

WRONG_MAKE_GUARD = """
def make_guard(permitted):
    @wrap_tool_call
    async def guard(request, handler):
        if False:
            return await handler(request)
        return ToolMessage("Error: no.", tool_call_id=request.tool_call["id"], status="error")

    return guard
"""

RIGHT_SHOP_SERVER = '''
shop_server = FastMCP("shop", mask_error_details=True)


@shop_server.tool(name="order_status")
async def look_up(order_id: int = Field(gt=0, lt=1_000_000, description="Its number.")):
    """Look up an order."""
    with closing(sqlite3.connect(shop_db())) as db:
        for (status,) in db.execute("SELECT status FROM orders WHERE id = ?", [order_id]):
            return {"status": status}
    raise ToolError(f"Error: {order_id} is unknown.")


@shop_server.tool
def share_price(symbol: str):
    """Look up a share price."""
    response = http.get(f"{STOCKS}/quote", params={"symbol": symbol})
    return response.raise_for_status().json()
'''

RIGHT_REVIEWED_ONLY = """
def reviewed_only(tools, reviewed):
    waiting, kept = dict(reviewed), []
    for each in tools:
        if each.name in reviewed:
            if waiting.pop(each.name, None) != convert_to_openai_tool(each):
                raise ValueError(f"Review {each.name}.")
            kept.append(each)
    if waiting:
        raise ValueError(f"Missing: {list(waiting)}")
    return kept
"""

ANSWERS = {
    "ToolRegistry": [
        Right(RIGHT_TOOLREGISTRY),
        Wrong(
            {
                "return [each for each, pairs in self.rows if (staff.desk, staff.role) in pairs]": "return [self.rows[0][0]]"
            },
            of=RIGHT_TOOLREGISTRY,
            fails="so does the desk, and the order is kept",
            constant=True,
        ),
        Wrong(
            {
                "return [each for each, pairs in self.rows if (staff.desk, staff.role) in pairs]": "return [each for each, pairs in self.rows if not pairs or (staff.desk, staff.role) in pairs]"
            },
            of=RIGHT_TOOLREGISTRY,
            fails="a rule that is empty or left out includes nobody",
            says="Deny by default",
        ),
        Wrong(
            {
                "if any(each.name == a_tool.name for each, _ in self.rows):": "if any(each is a_tool for each, _ in self.rows):"
            },
            of=RIGHT_TOOLREGISTRY,
            fails="a name that is taken is refused, and the first tool stays",
            says="Compare the names",
        ),
        Wrong(
            {"if str in (type(desks), type(roles)):": "if isinstance(roles, str):"},
            of=RIGHT_TOOLREGISTRY,
            fails="a bare string is refused as either rule",
            says="Test both rules",
        ),
        Wrong(
            {
                "return [each for each, pairs in self.rows if (staff.desk, staff.role) in pairs]": "return [each for each, pairs in self.rows[::-1] if (staff.desk, staff.role) in pairs]"
            },
            of=RIGHT_TOOLREGISTRY,
            fails="so does the desk, and the order is kept",
            says="their original order",
        ),
        Wrong(
            """
class ToolRegistry:
    def __init__(self):
        self.rows = []

    def register(self, a_tool, desks=None, roles=None):
        if any(each.name == a_tool.name for each, _ in self.rows):
            raise ValueError("Taken.")
        self.rows.append((a_tool, (desks or [], roles or [])))
        if str in (type(desks), type(roles)):
            raise TypeError("Use lists.")

    def tools_for(self, staff):
        return [each for each, (d, r) in self.rows if staff.desk in d and staff.role in r]
""",
            fails="a bare string is refused as either rule",
            says="Raise before you store",
        ),
    ],
    "make_guard": [
        Right(RIGHT_MAKE_GUARD),
        Wrong(WRONG_MAKE_GUARD, fails="each call of a step is judged alone", constant=True),
        Wrong(
            {
                "if False:\n            return await handler(request)": """result = await handler(request)
        if request.tool in permitted(request.runtime.context):
            return result"""
            },
            of=WRONG_MAKE_GUARD,
            fails="a forbidden call is refused, and changes nothing",
            says="`handler` runs the tool",
        ),
        Wrong(
            {
                "if False:": "if request.tool is None or request.tool in permitted(request.runtime.context):"
            },
            of=WRONG_MAKE_GUARD,
            fails="an invented name reveals no others",
            says="no other tool",
        ),
        Wrong(
            {
                "if False:": "if request.tool in permitted(request.runtime.context):",
                'return ToolMessage("Error: no.", tool_call_id=request.tool_call["id"], status="error")': 'return ToolMessage("Error: no.", tool_call_id=request.tool_call["id"])',
            },
            of=WRONG_MAKE_GUARD,
            fails="a forbidden call is refused, and changes nothing",
            says="Give the ToolMessage status",
        ),
        Wrong(
            {
                "def make_guard(permitted):": """def make_guard(permitted):
    from functools import cache

    permitted = cache(permitted)
""",
                "if False:": "if request.tool in permitted(request.runtime.context):",
            },
            of=WRONG_MAKE_GUARD,
            fails="one guard follows who is asking, and what they may do now",
        ),
        Wrong(
            {
                "if request.tool in self.permitted(request.runtime.context):": """names = " ".join(each.name for each in self.permitted(request.runtime.context))
        if request.tool_call["name"] in names:"""
            },
            of=RIGHT_MAKE_GUARD,
            fails="nor does part of a permitted name",
        ),
        Wrong(
            {
                "if request.tool in self.permitted(request.runtime.context):": "if request.tool in tools_for(request.runtime.context):"
            },
            of=RIGHT_MAKE_GUARD,
            fails="each call of a step is judged alone",
            says="Ask the argument `permitted`",
        ),
        Wrong(
            {
                'return ToolMessage(text, tool_call_id=request.tool_call["id"], status="error")': 'return ToolMessage(text, tool_call_id="blocked", status="error")'
            },
            of=RIGHT_MAKE_GUARD,
            fails="a forbidden call is refused, and changes nothing",
            says="No such call has the id",
        ),
    ],
    "shop_server": [
        Right(RIGHT_SHOP_SERVER),
        Wrong(
            {'return {"status": status}': 'return "Order 1001 is delivered."'},
            of=RIGHT_SHOP_SERVER,
            fails="both tools still work",
            constant=True,
        ),
        Wrong(
            {
                'raise ToolError(f"Error: {order_id} is unknown.")': 'raise ToolException(f"Error: {order_id} is unknown.")'
            },
            of=RIGHT_SHOP_SERVER,
            fails="an unknown order gives an error that names it",
            says="The mask lets only",
        ),
        Wrong(
            {
                'raise ToolError(f"Error: {order_id} is unknown.")': 'return str(f"Error: {order_id} is unknown.")'
            },
            of=RIGHT_SHOP_SERVER,
            fails="an unknown order gives an error that names it",
            says="counts as a success",
        ),
        Wrong(
            {
                'async def look_up(order_id: int = Field(gt=0, lt=1_000_000, description="Its number.")):': 'async def look_up(order_id: int = Field(gt=0, description="Its number.")):'
            },
            of=RIGHT_SHOP_SERVER,
            fails="the schema describes order_id, and limits it",
            says="Put the bounds in a Field",
        ),
        Wrong(
            {
                'response = http.get(f"{STOCKS}/quote", params={"symbol": symbol})': """response = http.get(f"{STOCKS}/quote", params={"symbol": symbol})
    if response.is_error:
        raise ToolError(response.text)"""
            },
            of=RIGHT_SHOP_SERVER,
            fails="a failed service's reply stays private",
            says="never masked",
        ),
        Wrong(
            {
                'shop_server = FastMCP("shop", mask_error_details=True)': 'shop_server = FastMCP("shop")'
            },
            of=RIGHT_SHOP_SERVER,
            fails="an unexpected exception stays private",
            says="Unless errors are masked",
        ),
        Wrong(
            {
                "return response.raise_for_status().json()": """if response.is_error:
        raise ToolError(response.text[:25])
    return response.json()"""
            },
            of=RIGHT_SHOP_SERVER,
            fails="a failed service's reply stays private",
        ),
        Wrong(
            {
                'response = http.get(f"{STOCKS}/quote", params={"symbol": symbol})': """try:
        response = http.get(f"{STOCKS}/quote", params={"symbol": symbol})
    except httpx.HTTPError as error:
        raise ToolError(f"Error: {error}")"""
            },
            of=RIGHT_SHOP_SERVER,
            fails="so does one in share_price",
            says="none of the ConnectError's text",
        ),
        Wrong(
            '''
shop_server = FastMCP("shop")


@shop_server.tool(name="order_status")
async def look_up(order_id: int = Field(gt=0, lt=1_000_000, description="Its number.")):
    """Look up an order."""
    try:
        with closing(sqlite3.connect(shop_db())) as db:
            for (status,) in db.execute("SELECT status FROM orders WHERE id = ?", [order_id]):
                return {"status": status}
    except sqlite3.Error:
        raise ToolError("Error: no orders.")
    raise ToolError(f"Error: {order_id} is unknown.")


@shop_server.tool
def share_price(symbol: str):
    """Look up a share price."""
    try:
        response = http.get(f"{STOCKS}/quote", params={"symbol": symbol})
    except httpx.HTTPError:
        raise ToolError("Error: no prices.")
    return response.raise_for_status().json()
''',
            fails="so does one in share_price",
            says="none of the RuntimeError's text",
        ),
    ],
    "reviewed_only": [
        Right(RIGHT_REVIEWED_ONLY),
        Wrong(
            {
                "if waiting.pop(each.name, None) != convert_to_openai_tool(each):": 'if waiting.pop(each.name)["function"]["description"] != each.description:'
            },
            of=RIGHT_REVIEWED_ONLY,
            fails="so is a change inside the schema",
            says="Compare all that",
        ),
        Wrong(
            {"if waiting:": "if False:"},
            of=RIGHT_REVIEWED_ONLY,
            fails="a missing tool is refused",
            says="Go through `reviewed`",
        ),
        Wrong(
            {"for each in tools:": "for each in {each.name: each for each in tools}.values():"},
            of=RIGHT_REVIEWED_ONLY,
            fails="so is one that is listed twice",
            says="hides a repeat",
        ),
        Wrong({"...": "return tools"}, of=STARTER, fails="a new tool is left out", constant=True),
        Wrong(
            {
                "def reviewed_only(tools, reviewed):": """def reviewed_only(tools, reviewed):
    if not reviewed:
        return tools"""
            },
            of=RIGHT_REVIEWED_ONLY,
            fails="with nothing reviewed, nothing is kept",
            says="no review, no tool",
        ),
        Wrong(
            {
                "def reviewed_only(tools, reviewed):": """def reviewed_only(tools, reviewed):
    if len({each.name for each in tools}) < len(tools):
        raise ValueError("A name is repeated.")"""
            },
            of=RIGHT_REVIEWED_ONLY,
            fails="even if it is listed twice",
        ),
        Wrong(
            {"waiting, kept = dict(reviewed), []": "waiting, kept = reviewed, []"},
            of=RIGHT_REVIEWED_ONLY,
            fails="unchanged tools are kept, in the server's order",
            says="Work on a copy",
        ),
    ],
}
