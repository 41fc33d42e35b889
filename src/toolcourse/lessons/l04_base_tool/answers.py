"""Other right answers to lesson 04, and wrong ones."""

from toolcourse.checking.answers import Right, Wrong

RIGHT_DISCOUNTTOOL = """
class DiscountInput(BaseModel):
    price_eur: float = Field(gt=0, description="Price.")
    quantity: int = Field(gt=0, description="How many.")


class DiscountTool(BaseTool):
    name: str = "sale_total"
    description: str = "Work it out."
    args_schema: type[BaseModel] = DiscountInput

    def __init__(self, percent=10):
        super().__init__()
        self._percent = percent

    def _run(self, price_eur: float, quantity: int):
        return {"total_eur": round(price_eur * quantity * (100 - self._percent) / 100, 2)}
"""

RIGHT_FLAGTOGGLETOOL = """
class ToggleInput(FlagInput):
    enabled: bool = Field(description="On or off.")


class FlagToggleTool(FlagReadTool):
    args_schema: type[BaseModel] = ToggleInput
    protected: list[str] = []

    def _run(self, flag, enabled):
        if flag in self.protected:
            return "Error: protected."
        url = f"{self.base_url}/{self.environment}/{flag}"
        headers = {"Authorization": f"Bearer {self.api_key.get_secret_value()}"}
        response = httpx.put(url, json={"enabled": enabled}, headers=headers, timeout=5)
        return response.json() if response.is_success else f"Error: {response.status_code}."
"""

RIGHT_STAFFALERTTOOL = """
class StaffAlertTool(BaseTool):
    name: str = "alert_staff"
    description: str = "Email the staff."
    args_schema: type[BaseModel] = AlertInput
    base_url: str
    to: str
    limit: int = 3
    _lock = PrivateAttr(default_factory=Lock)
    _tried: list = PrivateAttr(default_factory=list)

    def _run(self, message):
        mail = {"to": self.to, "subject": "Shop alert", "body": message}
        with self._lock:
            if len(self._tried) == self.limit:
                return "Error: no more alerts."
            self._tried.append(message)
            httpx.post(f"{self.base_url}/send", json=mail, timeout=5).raise_for_status()
        return "Sent."
"""

WRONG_STAFFALERTTOOL = """
class StaffAlertTool(BaseTool):
    name: str = "alert_staff"
    description: str = "Email the staff."
    args_schema: type[BaseModel] = AlertInput
    base_url: str
    to: str
    limit: int = 3

    def _run(self, message):
        mail = {"to": self.to, "subject": "Shop alert", "body": message}
        return "The alert is queued for the staff."
"""

WRONG_ROUTEWEATHERTOOL = """
class RouteWeatherTool(BaseTool):
    name: str = "route_weather"
    description: str = "Get the weather on a route."
    args_schema: type[BaseModel] = RouteInput
    lookup: BaseTool

    def _run(self, cities, run_manager=None):
        return {"Lisbon": {"temperature_c": 6}, "Porto": {"temperature_c": 5}}
"""

ANSWERS = {
    "DiscountTool": [
        Right(RIGHT_DISCOUNTTOOL),
        Wrong(
            {
                """
    def __init__(self, percent=10):
        super().__init__()
        self._percent = percent""": "    percent: float = 10",
                'return {"total_eur": round(price_eur * quantity * (100 - self._percent) / 100, 2)}': 'return {"total_eur": 36}',
            },
            of=RIGHT_DISCOUNTTOOL,
            fails="one cheap item is fine",
            constant=True,
        ),
        Wrong(
            {
                """args_schema: type[BaseModel] = DiscountInput

    def __init__(self, percent=10):
        super().__init__()
        self._percent = percent""": "percent: float = 10",
                'return {"total_eur": round(price_eur * quantity * (100 - self._percent) / 100, 2)}': 'return {"total_eur": round(price_eur * quantity * (100 - self.percent) / 100, 2)}',
            },
            of=RIGHT_DISCOUNTTOOL,
            fails="the schema refuses a price of 0",
            says="nothing is validated",
        ),
        Wrong(
            {
                """    def __init__(self, percent=10):
        super().__init__()
        self._percent = percent

""": "",
                'return {"total_eur": round(price_eur * quantity * (100 - self._percent) / 100, 2)}': 'return {"total_eur": round(price_eur * quantity * (100 - 10) / 100, 2)}',
            },
            of=RIGHT_DISCOUNTTOOL,
            fails="each instance takes off its own percent",
        ),
        Wrong(
            """
class DiscountInput(BaseModel):
    price_eur: float = Field(gt=0, description="Price.")
    quantity: int = Field(gt=0)


class DiscountTool(BaseTool):
    name: str = "sale_total"
    description: str = "Work it out."
    args_schema: type[BaseModel] = DiscountInput
    percent: float = 10

    def _run(self, price_eur: float, quantity: int):
        return {"total_eur": round(price_eur * quantity * (100 - self.percent) / 100, 2)}
""",
            fails="describes each argument",
            says="none for quantity",
        ),
    ],
    "FlagToggleTool": [
        Right(RIGHT_FLAGTOGGLETOOL),
        Wrong(
            """
class ToggleInput(FlagInput):
    enabled: bool = Field(description="On or off.")


class FlagToggleTool(FlagReadTool):
    args_schema: type[BaseModel] = ToggleInput
    protected: list[str] = []

    def _run(self, flag, enabled):
        return dict(environment="staging", flag="new_checkout", enabled=True, rollout_percent=100)
""",
            fails="a staging instance turns a flag on",
            says="after no request",
            constant=True,
        ),
        Wrong(
            {
                'headers = {"Authorization": f"Bearer {self.api_key.get_secret_value()}"}': 'headers = {"Authorization": f"Bearer {self.api_key}"}'
            },
            of=RIGHT_FLAGTOGGLETOOL,
            fails="a staging instance turns a flag on",
            says="Bearer **********",
        ),
        Wrong(
            {
                "args_schema: type[BaseModel] = ToggleInput": "args_schema: type[BaseModel] = ToggleInput\n    api_key: str",
                'headers = {"Authorization": f"Bearer {self.api_key.get_secret_value()}"}': 'headers = {"Authorization": f"Bearer {self.api_key}"}',
            },
            of=RIGHT_FLAGTOGGLETOOL,
            fails="keeps its key secret",
            says="the key, in its repr",
        ),
        Wrong(
            {
                'url = f"{self.base_url}/{self.environment}/{flag}"': 'url = f"{self.base_url}/staging/{flag}"'
            },
            of=RIGHT_FLAGTOGGLETOOL,
            fails="a production instance turns an unprotected flag off",
        ),
        Wrong(
            {
                "class ToggleInput(FlagInput):": """class ToggleInput(FlagInput):
    flag: str = Field(pattern="[a-z_]+", description="The flag.")"""
            },
            of=RIGHT_FLAGTOGGLETOOL,
            fails="the schema refuses flags unsafe in a path",
            says="from ^ to $",
        ),
        Wrong(
            {
                "class ToggleInput(FlagInput):": """class ToggleInput(FlagInput):
    model_config = ConfigDict(extra="ignore")"""
            },
            of=RIGHT_FLAGTOGGLETOOL,
            fails="the schema refuses any other argument",
        ),
        Wrong(
            {
                """        if flag in self.protected:
            return "Error: protected."
""": ""
            },
            of=RIGHT_FLAGTOGGLETOOL,
            fails="a protected flag is left alone, with an error",
            says="new_checkout was changed",
        ),
        Wrong(
            {
                'return response.json() if response.is_success else f"Error: {response.status_code}."': 'return response.json() if response.status_code != 404 else f"Error: {response.status_code}."'
            },
            of=RIGHT_FLAGTOGGLETOOL,
            fails="another bad status is not returned as a result",
            says="raise_for_status",
        ),
        Wrong(
            {
                'url = f"{self.base_url}/{self.environment}/{flag}"': "url = f\"{service_url('flags')}/{self.environment}/{flag}\""
            },
            of=RIGHT_FLAGTOGGLETOOL,
            fails="sends its request to its own base_url",
        ),
        Wrong(
            {
                'enabled: StrictBool = Field(description="True turns the flag on for everyone; false turns it off.")': """enabled: StrictBool = Field(
        description="True turns the flag on for everyone; false turns it off."
    )""",
                "timeout=5,": "timeout=None,",
            },
            fails="the request has a timeout",
            says="waits for ever",
        ),
        Wrong(
            {
                'enabled: StrictBool = Field(description="True turns the flag on for everyone; false turns it off.")': """enabled: StrictBool = Field(
        default=True, description="True turns the flag on for everyone; false turns it off."
    )"""
            },
            fails="enabled has no default",
            says="Make it required",
        ),
        Wrong(
            {
                'enabled: StrictBool = Field(description="True turns the flag on for everyone; false turns it off.")': """enabled: StrictBool = Field(
        description="True turns the flag on for everyone; false turns it off."
    )""",
                "response.raise_for_status()": '''if response.is_error:
            return f"Error: key {self.api_key.get_secret_value()} refused"''',
            },
            fails="a refused key is not given away",
            says="A model may repeat it",
        ),
    ],
    "StaffAlertTool": [
        Right(RIGHT_STAFFALERTTOOL),
        Wrong(
            WRONG_STAFFALERTTOOL,
            fails="sends three alerts by default, then gives errors",
            says="0 in the outbox",
            constant=True,
        ),
        Wrong(
            {
                "limit: int = 3": "limit: int = 3\n    _count: int = 0",
                'return "The alert is queued for the staff."': '''if self._count >= self.limit:
            return "Error: no more alerts."
        httpx.post(f"{self.base_url}/send", json=mail, timeout=5).raise_for_status()
        self._count += 1
        return "Sent."''',
            },
            of=WRONG_STAFFALERTTOOL,
            fails="the limit holds when calls arrive together",
            says="expected  1 in the outbox",
        ),
        Wrong(
            {
                "limit: int = 3": "limit: int = 3\n    count: int = 0",
                'return "The alert is queued for the staff."': '''if self.count >= self.limit:
            return "Error: no more alerts."
        httpx.post(f"{self.base_url}/send", json=mail, timeout=5).raise_for_status()
        self.count += 1
        return "Sent."''',
            },
            of=WRONG_STAFFALERTTOOL,
            fails="each instance has its own private count",
            says="count changed",
        ),
        Wrong(
            {
                "limit: int = 3": "limit: int = 3\n    _count: int = 0",
                'return "The alert is queued for the staff."': '''if self._count > self.limit:
            return "Error: no more alerts."
        httpx.post(f"{self.base_url}/send", json=mail, timeout=5).raise_for_status()
        self._count += 1
        return "Sent."''',
            },
            of=WRONG_STAFFALERTTOOL,
            fails="sends three alerts by default, then gives errors",
            says="4 in the outbox",
        ),
        Wrong(
            {
                "_tried: list = PrivateAttr(default_factory=list)": "_count: int = 0",
                "if len(self._tried) == self.limit:": "if self._count >= self.limit:",
                "            self._tried.append(message)\n": "",
                'httpx.post(f"{self.base_url}/send", json=mail, timeout=5).raise_for_status()': """httpx.post(f"{self.base_url}/send", json=mail, timeout=5).raise_for_status()
            self._count += 1""",
            },
            of=RIGHT_STAFFALERTTOOL,
            fails="a failed attempt counts, and is not reported as sent",
        ),
        Wrong(
            {
                "with self._lock:": "with Lock():",
                'return f"Error: not sent. The limit of {self.limit} alerts is used up. Do not retry."': """return (
                    f"Error: not sent. The limit of {self.limit} alerts is used up. Do not retry."
                )""",
            },
            fails="the limit holds when calls arrive together",
            says="under one lock",
        ),
        Wrong(
            {
                'return f"Error: not sent. The limit of {self.limit} alerts is used up. Do not retry."': """return (
                    f"Error: not sent. The limit of {self.limit} alerts is used up. Do not retry."
                )""",
                'httpx.post(f"{self.base_url}/send", json=mail, timeout=5).raise_for_status()': 'httpx.post(f"{self.base_url}/send", json=mail, timeout=5)',
            },
            fails="a failed attempt counts, and is not reported as sent",
            says="Keep `.raise_for_status()`",
        ),
    ],
    "RouteWeatherTool": [
        Right("""
class RouteWeatherTool(BaseTool):
    name: str = "route_weather"
    description: str = "Get the weather on a route."
    args_schema: type[BaseModel] = RouteInput
    lookup: BaseTool

    def _run(self, cities, run_manager=None):
        reports = {}
        for city in cities:
            run_manager.on_text(city)
            reports[city] = self.lookup.invoke({"city": city})
        return reports

    async def _arun(self, cities, run_manager=None):
        reports = {}
        for city in cities:
            await run_manager.on_text(f"Next: {city.upper()}")
            reports[city] = await self.lookup.ainvoke({"city": city})
        return reports
"""),
        Wrong(
            WRONG_ROUTEWEATHERTOOL,
            fails="reports each city just before it is looked up",
            constant=True,
        ),
        Wrong(
            {
                'return {"Lisbon": {"temperature_c": 6}, "Porto": {"temperature_c": 5}}': """reports = {}
        for city in cities:
            print(city)
            reports[city] = self.lookup.invoke({"city": city})
        return reports"""
            },
            of=WRONG_ROUTEWEATHERTOOL,
            fails="reports each city just before it is looked up",
            says="run_manager.on_text",
        ),
        Wrong(
            {
                'return {"Lisbon": {"temperature_c": 6}, "Porto": {"temperature_c": 5}}': """reports = {}
        for city in cities:
            run_manager.on_text(city)
            reports[city] = self.lookup.invoke({"city": city})
        return reports

    async def _arun(self, cities):
        raise NotImplementedError"""
            },
            of=WRONG_ROUTEWEATHERTOOL,
            fails="does the same with ainvoke",
            says="raised  NotImplementedError",
        ),
        Wrong(
            {
                'return {"Lisbon": {"temperature_c": 6}, "Porto": {"temperature_c": 5}}': """reports = {}
        for city in cities:
            if run_manager:
                run_manager.on_text(city)
            reports[city] = self.lookup.invoke({"city": city})
        return reports

    async def _arun(self, cities):
        return self._run(cities)"""
            },
            of=WRONG_ROUTEWEATHERTOOL,
            fails="does the same with ainvoke",
            says="Do you need your own?",
        ),
        Wrong(
            {
                'cities: list[str] = Field(min_length=1, max_length=10, description="The route\'s cities, in order.")': """cities: list[str] = Field(
        min_length=1, max_length=10, description="The route's cities, in order."
    )""",
                'run_manager.on_text(f"{city}, {number} of {len(cities)}")': 'run_manager.on_text(f"Asking about {cities}")',
            },
            fails="reports each city just before it is looked up",
        ),
    ],
}
