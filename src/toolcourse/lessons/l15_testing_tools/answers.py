"""Other right answers to lesson 15, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

RIGHT_TESTDELIVERYCOST = """
class TestDeliveryCost:
    @pytest.mark.parametrize(
        "kg, eur, price", [(2, 5, "4.90"), (3.2, 5, "7.90"), (1, 49.99, "4.90"), (9, 50, "0.00")]
    )
    def test_price(self, delivery_cost, kg, eur, price):
        assert price in amounts_in(delivery_cost.invoke({"weight_kg": kg, "order_eur": eur}))

    async def test_more(self):
        pass
"""

WRONG_TESTDELIVERYCOST = """
class TestDeliveryCost:
    def test_it(self, delivery_cost):
        assert True
"""

WRONG_TESTDELIVERYCOST_2 = """
class TestDeliveryCost:
    @pytest.mark.parametrize("kg, eur, price", [(2, "4.90")])
    def test_price(self, delivery_cost, kg, eur, price):
        assert price in amounts_in(delivery_cost.invoke({"weight_kg": kg, "order_eur": eur}))
"""

RIGHT_TESTRESERVATION = """
class TestReservation:
    def test_good(self, reserve_mugs):
        for quantity, pickup in [(1, "locker"), (20, "shop")]:
            reserve_mugs.args_schema(quantity=quantity, pickup=pickup)

    def test_bad(self, reserve_mugs):
        for quantity, pickup in [(0, "shop"), (21, "shop"), (3, "moon")]:
            with pytest.raises(ValidationError):
                reserve_mugs.args_schema(quantity=quantity, pickup=pickup)

    def test_invented(self, reserve_mugs):
        with pytest.raises(ValidationError, match="colour"):
            reserve_mugs.invoke({"quantity": 2, "pickup": "shop", "colour": "red"})
"""

RIGHT_TESTTOOLBOX = """
class TestToolbox:
    def test_it(self, toolbox):
        seen = [convert_to_openai_tool(each)["function"] for each in toolbox]
        assert len(seen) == len(APPROVED)
        assert all(spec in seen for spec in APPROVED)
"""

RIGHT_TESTPARCELTOOL = """
class TestParcelTool:
    def test_found(self, make_parcel_tool):
        def handler(request):
            assert (request.method, request.url.path) == ("GET", "/parcels/1004")
            return httpx.Response(200, json={"status": "delivered", "city": "Oslo"})

        text = track(make_parcel_tool, handler).text
        assert "delivered" in text and "Oslo" in text

    @pytest.mark.parametrize("code", [404, 500, None])
    def test_fault(self, make_parcel_tool, code):
        def handler(request):
            if code is None:
                raise httpx.ConnectTimeout("slow", request=request)
            return httpx.Response(code, json={"error": "s3cret"})

        result = track(make_parcel_tool, handler)
        assert result.status == "error"
        assert "s3cret" not in result.text
"""

RIGHT_TESTSHOPLOOP = """
def faked(name, args, calls, steps):
    replies = [
        AIMessage("", tool_calls=[dict(name=name, args=args, id=f"{i}-{j}") for j in range(calls)])
        for i in range(steps)
    ]
    return FakeModel(messages=iter([*replies, "Done."]))


class TestShopLoop:
    def test_faults(self, ask):
        history = ask(faked("broken_scales", {}, 2, 1), [broken_scales], "Hi")
        assert [each.status for each in history[2:-1]] == ["error"] * 2
        assert "hunter2" not in history[2].text
        assert history[-1].text == "Done."

    def test_limit(self, ask):
        history = ask(faked("tea_quote", {"boxes": 1}, 1, 9), [tea_quote], "Hi")
        assert sum(isinstance(each, AIMessage) for each in history) == 3
        assert history[-1].type == "tool"
"""

ANSWERS = {
    "TestDeliveryCost": [
        Right("""
import re


@pytest.fixture(scope="module")
def price_of(delivery_cost):
    def price(kg, eur=10):
        text = delivery_cost.invoke({"weight_kg": kg, "order_eur": eur})
        [cost] = set(map(float, re.findall(r"\\d+\\.\\d\\d", text))) - {eur}
        return cost

    yield price


class TestDeliveryCost:
    def test_all(self, price_of, tmp_path, monkeypatch, capsys, caplog):
        assert [price_of(2), price_of(4.5)] == pytest.approx([4.9, 9.4])
        assert (price_of(1, 49.99), price_of(7, 50)) == (4.9, 0)
"""),
        Right("""
@pytest.fixture
def delivery_cost():
    return tea_quote  # the check's own fixture replaces this one


class TestDeliveryCost:
    @pytest.mark.parametrize(
        "kg, eur, price", [(2, 5, "4.90"), (3.2, 5, "7.90"), (1, 49.99, "4.90"), (9, 50, "0.00")]
    )
    def test_price(self, delivery_cost, kg, eur, price):
        assert price in amounts_in(delivery_cost.invoke({"weight_kg": kg, "order_eur": eur}))
"""),
        Right(RIGHT_TESTDELIVERYCOST),
        Wrong(
            {"price in amounts_in(result)": "amounts_in(result)[-1] == price"},
            fails="passes when the order's value comes after",
            says="can be anywhere",
        ),
        Wrong(
            {"price in amounts_in(result)": "amounts_in(result)[0] == price"},
            fails="passes on another",
        ),
        Wrong(
            {
                "class Test": "%env LESSON=15\n\n\ndef same(a, b):\n    assert a == b\n\n\nclass Test",
                "assert price in amounts_in(result)": "same(price, amounts_in(result))",
            },
            fails="passes on a right version",
            says="with its values: '4.90' == ['4.90']",
        ),
        Wrong({'"4.90"': "4.90"}, fails="passes on a right version", says="4.9 in ['4.90']"),
        Wrong(
            {"price in amounts_in(result)": 'result == "100%", "too dear"'},
            fails="passes on a right version",
            says="'Delivery costs 4.90 EUR.' == '100%'",
        ),
        Wrong(
            {"amounts_in(": "("},
            of=RIGHT_TESTDELIVERYCOST,
            fails="catches: delivery is never free",
            says="amounts_in",
        ),
        Wrong(
            {"amounts_in(": "(", '(9, 50, "0.00")': '(9, 50, "0.00"), (1, 55.55, "0.00")'},
            of=RIGHT_TESTDELIVERYCOST,
            fails="catches: every price is 10 EUR too high",
        ),
        Wrong(
            WRONG_TESTDELIVERYCOST,
            fails="catches: the basic price is wrong",
            says="no test noticed this bug",
            constant=True,
        ),
        Wrong(
            """
class TestDeliveryCost:
    def test_it(self):
        assert True
""",
            fails="passes on a right version",
            says="no test uses the check's fixture",
        ),
        Wrong(
            {"assert True": "assert False"},
            of=WRONG_TESTDELIVERYCOST,
            fails="passes on a right version",
            says="assert False",
        ),
        Wrong(
            """
class TestDeliveryCost:
    pass
""",
            fails="passes on a right version",
            says="pytest found no tests",
        ),
        Wrong(
            {"async def test_more(self):": "def __init__(self):"},
            of=RIGHT_TESTDELIVERYCOST,
            fails="passes on a right version",
            says="pytest found no tests",
        ),
        Wrong(
            """
def TestDeliveryCost(delivery_cost):
    assert delivery_cost
""",
            fails="passes on a right version",
            says="a class of tests",
        ),
        Wrong(
            {"async def test_more(self):": "@pytest.mark.skip\n    def test_later(self):"},
            of=RIGHT_TESTDELIVERYCOST,
            fails="passes on a right version",
            says="test_later is skipped",
        ),
        Wrong(
            {
                "async def test_more(self):\n        pass": "@pytest.mark.xfail\n    def test_later(self):\n        assert False"
            },
            of=RIGHT_TESTDELIVERYCOST,
            fails="passes on a right version",
            says="test_later is skipped",
        ),
        Wrong(
            {"async def test_more(self):": "def test_more(self, delivery):"},
            of=RIGHT_TESTDELIVERYCOST,
            fails="passes on a right version",
            says="There is no fixture called delivery.",
        ),
        Wrong(
            {
                "async def test_more(self):\n        pass": "def test_more(self):\n        delivery_cost.invoke({})"
            },
            of=RIGHT_TESTDELIVERYCOST,
            fails="passes on a right version",
            says="NameError",
        ),
        Wrong(
            {
                "async def test_more(self):\n        pass": """@pytest.fixture(autouse=True)
    def tidy(self):
        yield
        raise RuntimeError("untidy")"""
            },
            of=RIGHT_TESTDELIVERYCOST,
            fails="passes on a right version",
            says="RuntimeError: untidy",
        ),
        Wrong(
            {
                "async def test_more(self):\n        pass": 'def test_more(self):\n        pytest.exit("enough")'
            },
            of=RIGHT_TESTDELIVERYCOST,
            fails="passes on a right version",
            says="pytest was stopped early",
        ),
        Wrong(WRONG_TESTDELIVERYCOST_2, fails="passes on a right version", says="number of names"),
        Wrong(
            {
                """assert price in amounts_in(delivery_cost.invoke({"weight_kg": kg, "order_eur": eur}))

    async def test_more(self):
        pass""": 'return price in amounts_in(delivery_cost.invoke({"weight_kg": kg, "order_eur": eur}))'
            },
            of=RIGHT_TESTDELIVERYCOST,
            fails="passes on a right version",
            says="should return None",
        ),
        Wrong(
            {
                '@pytest.mark.parametrize("kg, eur, price", [(2, "4.90")])': """@pytest.mark.parametrize(
        "kg, eur, price", [(2, 5, "4.90"), (3.2, 5, "6.70"), (1, 49.99, "4.90"), (9, 50, "0.00")]
    )"""
            },
            of=WRONG_TESTDELIVERYCOST_2,
            fails="passes on a right version",
            says="with its values: '6.70' in ['7.90']",
        ),
        Wrong(
            {
                """assert price in amounts_in(delivery_cost.invoke({"weight_kg": kg, "order_eur": eur}))

    async def test_more(self):
        pass""": 'assert f"costs {price}" in delivery_cost.invoke({"weight_kg": kg, "order_eur": eur})'
            },
            of=RIGHT_TESTDELIVERYCOST,
            fails="passes on another, worded differently",
        ),
        Wrong(
            {
                '@pytest.mark.parametrize("kg, eur, price", [(2, "4.90")])': """@pytest.mark.parametrize(
        "kg, eur, price", [(2, 5, "4.90"), (4, 5, "7.90"), (1, 49.99, "4.90"), (9, 50, "0.00")]
    )"""
            },
            of=WRONG_TESTDELIVERYCOST_2,
            fails="catches: part of a kilogram is not charged",
        ),
        Wrong(
            {
                '@pytest.mark.parametrize("kg, eur, price", [(2, "4.90")])': """@pytest.mark.parametrize(
        "kg, eur, price", [(2, 5, "4.90"), (3.2, 5, "7.90"), (1, 49.99, "4.90"), (9, 80, "0.00")]
    )"""
            },
            of=WRONG_TESTDELIVERYCOST_2,
            fails="catches: an order of exactly 50 EUR pays for delivery",
        ),
        Wrong(
            {
                '@pytest.mark.parametrize("kg, eur, price", [(2, "4.90")])': """@pytest.mark.parametrize(
        "kg, eur, price", [(2, 5, "4.90"), (3.9, 5, "7.90"), (1, 49.99, "4.90"), (9, 50, "0.00")]
    )"""
            },
            of=WRONG_TESTDELIVERYCOST_2,
            fails="catches: the weight is rounded to the nearest kilogram",
        ),
        Wrong(
            {
                '@pytest.mark.parametrize("kg, eur, price", [(2, "4.90")])': """@pytest.mark.parametrize(
        "kg, eur, price", [(2, 5, "4.90"), (3.2, 5, "7.90"), (1, 49.99, "4.90"), (1, 50, "0.00")]
    )"""
            },
            of=WRONG_TESTDELIVERYCOST_2,
            fails="catches: a large order still pays for extra weight",
        ),
    ],
    "TestReservation": [
        Right(RIGHT_TESTRESERVATION),
        Wrong(
            {"def test_invented": "def test_bad"},
            of=RIGHT_TESTRESERVATION,
            fails="catches: a quantity of 0",
            says="Two tests are called `test_bad`",
        ),
        Wrong(
            {"def test_accepts": "def accepts"},
            fails="catches: a quantity of 1",
            says="`accepts` did not run",
        ),
        Wrong(
            {', {"rush": True}': ""},
            fails="catches: an invented argument",
            says="these tests ran: test_accepts (2 rows), test_refuses (3 rows)",
        ),
        Wrong(
            {"self, reserve_mugs, change": "self, change"},
            fails="passes on a right version",
            says="List `reserve_mugs` among the test's arguments",
        ),
        Wrong(
            {"test_good(self, reserve_mugs)": "test_good(reserve_mugs)"},
            of=RIGHT_TESTRESERVATION,
            fails="passes on a right version",
            says="after `self`",
        ),
        Wrong(
            """
class TestReservation:
    def test_it(self, reserve_mugs):
        with pytest.raises(ValidationError):
            reserve_mugs.invoke({})
""",
            fails="catches: a quantity of 0 is accepted",
            constant=True,
        ),
        Wrong(
            {
                'for quantity, pickup in [(0, "shop"), (21, "shop"), (3, "moon")]:': 'for quantity, pickup in [(0, "shop"), (500, "shop")]:'
            },
            of=RIGHT_TESTRESERVATION,
            fails="catches: a quantity of 21 is accepted",
        ),
        Wrong(
            {
                'for quantity, pickup in [(1, "locker"), (20, "shop")]:': 'for quantity, pickup in [(5, "shop")]:'
            },
            of=RIGHT_TESTRESERVATION,
            fails="catches: a quantity of 1 is refused",
        ),
        Wrong(
            {
                """reserve_mugs.args_schema(quantity=quantity, pickup=pickup)

    def test_invented(self, reserve_mugs):
        with pytest.raises(ValidationError, match="colour"):
            reserve_mugs.invoke({"quantity": 2, "pickup": "shop", "colour": "red"})""": "reserve_mugs.args_schema(quantity=quantity, pickup=pickup)"
            },
            of=RIGHT_TESTRESERVATION,
            fails="catches: an invented argument is ignored",
        ),
        Wrong(
            {
                'for quantity, pickup in [(0, "shop"), (21, "shop"), (3, "moon")]:': 'for quantity, pickup in [(20, "shop")]:'
            },
            of=RIGHT_TESTRESERVATION,
            fails="passes on a right version",
            says="DID NOT RAISE",
        ),
        Wrong(
            {
                """for quantity, pickup in [(0, "shop"), (21, "shop"), (3, "moon")]:
            with pytest.raises(ValidationError):""": """for quantity, pickup in [(0, "shop")]:
            with pytest.raises(ValidationError, match="or equal to 1"):"""
            },
            of=RIGHT_TESTRESERVATION,
            fails="passes on another, worded differently",
        ),
        Wrong(
            """
class TestReservation:
    def test_it(self, reserve_mugs):
        reserve_mugs.invoke({"quantity": 20, "pickup": "locker"})
        good = {"quantity": 1, "pickup": "shop"}
        reserve_mugs.invoke(good)
        for change in [{"quantity": 0}, {"quantity": 21}, {"pickup": "moon"}, {"rush": True}]:
            with pytest.raises(Exception):
                reserve_mugs.invoke(good | change)
""",
            fails="catches: a bad pickup gets past the schema, and crashes the body",
        ),
    ],
    "TestToolbox": [
        Right(RIGHT_TESTTOOLBOX),
        Wrong(
            {
                """assert len(seen) == len(APPROVED)
        assert all(spec in seen for spec in APPROVED)""": "assert seen == seen"
            },
            of=RIGHT_TESTTOOLBOX,
            fails="catches: a tool has been added",
            constant=True,
        ),
        Wrong(
            {
                """assert len(seen) == len(APPROVED)
        assert all(spec in seen for spec in APPROVED)""": "assert seen == APPROVED"
            },
            of=RIGHT_TESTTOOLBOX,
            fails="passes on another, in a different order",
            says="any order",
        ),
        Wrong(
            {
                """assert len(seen) == len(APPROVED)
        assert all(spec in seen for spec in APPROVED)""": "assert all(spec in APPROVED for spec in seen)"
            },
            of=RIGHT_TESTTOOLBOX,
            fails="catches: a tool has gone",
        ),
        Wrong(
            {
                """assert len(seen) == len(APPROVED)
        assert all(spec in seen for spec in APPROVED)""": 'assert {s["name"] for s in seen} == {s["name"] for s in APPROVED}'
            },
            of=RIGHT_TESTTOOLBOX,
            fails="catches: a tool's description has changed",
        ),
        Wrong(
            {
                "assert all(spec in seen for spec in APPROVED)": "assert all(spec in APPROVED for spec in seen)"
            },
            of=RIGHT_TESTTOOLBOX,
            fails="catches: a copy of one tool has replaced another",
        ),
        Wrong(
            """
class TestToolbox:
    def test_it(self, toolbox):
        seen = [convert_to_openai_tool(each)["function"] for each in toolbox]

        def parts(specs):
            return {s["name"]: (s["description"], s["parameters"]["properties"]) for s in specs}

        assert parts(seen) == parts(APPROVED)
""",
            fails="catches: an argument is no longer required",
        ),
    ],
    "TestParcelTool": [
        Right(RIGHT_TESTPARCELTOOL),
        Wrong(
            {
                '(request.method, request.url.path) == ("GET", "/parcels/1004")': 'request.url == "/parcels/1004"'
            },
            of=RIGHT_TESTPARCELTOOL,
            fails="passes on a right version",
            says="URL('https://courier.invalid/parcels/1004') == '/parcels/1004'",
        ),
        Wrong(
            """
class TestParcelTool:
    def test_it(self, make_parcel_tool):
        assert track(make_parcel_tool, lambda request: httpx.Response(404))
""",
            fails="catches: the parcel's status is left out",
            constant=True,
        ),
        Wrong(
            {'assert (request.method, request.url.path) == ("GET", "/parcels/1004")': "pass"},
            of=RIGHT_TESTPARCELTOOL,
            fails="catches: the request goes to the wrong path",
        ),
        Wrong(
            {'assert result.status == "error"': 'assert result.text.startswith("Error")'},
            of=RIGHT_TESTPARCELTOOL,
            fails="catches: a 404 is reported as a success",
        ),
        Wrong(
            {
                'return httpx.Response(code, json={"error": "s3cret"})': "return httpx.Response(code, json={})"
            },
            of=RIGHT_TESTPARCELTOOL,
            fails="catches: the body of a 500 reaches the model",
        ),
        Wrong(
            {
                '@pytest.mark.parametrize("code", [404, 500, None])': '@pytest.mark.parametrize("code", [404, 500])'
            },
            of=RIGHT_TESTPARCELTOOL,
            fails="catches: a timeout raises out of the tool",
        ),
        Wrong(
            {'assert result.status == "error"': 'assert code != 500 or "courier" in result.text'},
            of=RIGHT_TESTPARCELTOOL,
            fails="passes on another, worded differently",
        ),
        Wrong(
            {
                'assert (request.method, request.url.path) == ("GET", "/parcels/1004")': 'assert request.method == "GET" and "/parcels/" in request.url.path'
            },
            of=RIGHT_TESTPARCELTOOL,
            fails="catches: the request names another order",
        ),
    ],
    "TestShopLoop": [
        Right(RIGHT_TESTSHOPLOOP),
        Right({"shop:hunter2": "shop:s3cret", '"hunter2" not': '"s3cret" not'}),
        Wrong(
            {'"tool", "tool", "ai"]': '"tool", "ai"]'},
            fails="passes on a right version",
            says="['human', 'ai', 'tool', 'tool', 'ai'] == ['human', 'ai', 'tool', 'ai']",
        ),
        Wrong(
            {"not in history[2].text": "not in history[2]"},
            fails="catches: the exception's text",
            says="not in the message itself",
        ),
        Wrong({'"hunter2" not': '"login refused" not'}, fails="catches: only the password"),
        Wrong(
            {'"hunter2" not': '"login refused for shop:hunter2" not'},
            fails="catches: only the password",
            says="the password alone",
        ),
        Wrong(
            """
class TestShopLoop:
    def test_it(self, ask):
        assert ask(scripted_model("Hello."), [tea_quote], "Hi")[-1].text == "Hello."
""",
            fails="catches: only the first call of a reply gets a result",
            constant=True,
        ),
        Wrong(
            {
                '''assert sum(isinstance(each, AIMessage) for each in history) == 3
        assert history[-1].type == "tool"''': "assert sum(isinstance(each, AIMessage) for each in history) <= 3"
            },
            of=RIGHT_TESTSHOPLOOP,
            fails="catches: the run stops after two requests",
        ),
        Wrong(
            {
                'assert "hunter2" not in history[2].text': "assert history[2].text",
                '''assert sum(isinstance(each, AIMessage) for each in history) == 3
        assert history[-1].type == "tool"''': "assert sum(isinstance(each, AIMessage) for each in history) == 3",
            },
            of=RIGHT_TESTSHOPLOOP,
            fails="catches: the exception's text reaches the model",
        ),
        Wrong(
            {
                'assert "hunter2" not in history[2].text': 'assert history[2].text == "Error: the tool failed."',
                '''assert sum(isinstance(each, AIMessage) for each in history) == 3
        assert history[-1].type == "tool"''': "assert sum(isinstance(each, AIMessage) for each in history) == 3",
            },
            of=RIGHT_TESTSHOPLOOP,
            fails="passes on another, worded differently",
        ),
        Wrong(
            """
@pytest.mark.skip
class TestShopLoop:
    def test_it(self, ask):
        assert False
""",
            fails="passes on a right version",
            says="test_it is skipped",
        ),
        Wrong(
            {
                '''assert sum(isinstance(each, AIMessage) for each in history) == 3
        assert history[-1].type == "tool"''': "assert sum(isinstance(each, AIMessage) for each in history) == 3"
            },
            of=RIGHT_TESTSHOPLOOP,
            fails="catches: the third reply's calls get no results",
        ),
        Wrong(
            {
                'assert [each.status for each in history[2:-1]] == ["error"] * 2': 'assert [each.status for each in history[2:4]] == ["error"] * 2',
                'assert history[-1].text == "Done."': 'assert ask(scripted_model("Done."), [tea_quote], "Hi")[-1].text == "Done."',
            },
            of=RIGHT_TESTSHOPLOOP,
            fails="catches: the model is not asked again after an exception",
        ),
        Wrong(
            {
                '[each.type for each in history] == ["human", "ai", "tool", "tool", "ai"]': "len(history) == 5",
                "history[2:4]}": 'history if result.type == "tool"}',
                'history[-1].text == "Done."': "True",
                'history[-1].text == "Sorry."': "len(history) == 4",
                "history[2].status": 'next(m for m in history if m.type == "tool").status',
            },
            fails="catches: the model's answer is not the last",
            says="which message is last",
        ),
    ],
}
