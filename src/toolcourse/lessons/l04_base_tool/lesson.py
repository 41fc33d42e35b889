# %% [markdown] needs="03"
# # Tools as classes: `BaseTool`
#
# The shop's drivers want to know the weather. The weather service has an address and a secret key,
# and a tool needs both. Where do they go?
#
# After this lesson you will be able to:
#
# - call a web service from a tool;
# - write a tool as a class, with settings, secrets and state that the model never sees;
# - make several tools from one class, and say when the decorator is enough.

# %%
from threading import Lock
from typing import Literal

import httpx
from langchain_core.callbacks import BaseCallbackHandler, CallbackManagerForToolRun
from langchain_core.tools import BaseTool, tool
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, SecretStr, StrictBool
from pydantic import PydanticUserError, ValidationError

from toolcourse import check, hint, show
from toolcourse.practice import service_url

# %% [markdown]
# A function gets what it needs through its arguments, so try that first.


# %%
@tool
def first_try(city: str, base_url: str, api_key: str) -> dict:
    """Get the current weather in a city."""
    ...  # the request would go here


try:
    first_try.invoke({"city": "Lisbon"})
except ValidationError as error:
    for problem in error.errors():
        print(problem["loc"], problem["msg"])

# %% [markdown]
# Arguments are the model's to fill. It would have to be told the key, and it would choose where to
# send it. These two are **settings**: you choose them once, when you make the tool. Before we give
# them a home, here is the request that needs them.
#
# ## A web service answers a request with a status and a body
#
# With HTTP, your program sends a **request** to an address, or URL, and gets one **response**. `GET`
# requests read; `PUT` and `POST` requests change something. The `httpx` library sends them, here to
# a practice service on your own computer.
#
# | Part | Is | In `httpx` |
# |---|---|---|
# | **path** | the part of the URL that names a thing, such as `/current` | in the URL |
# | **query parameters** | named values after the path: `?city=Lisbon` | `params=` |
# | **headers** | notes on the request, such as your key | `headers=` |
# | **status** | 200 is success, 401 a bad key, 404 not found, 500 the service's own fault | `.status_code` |
# | **body** | the data, usually JSON | `json=` sends, `.json()` reads |

# %%
for city, key in [("Lisbon", "practice-weather-key"), ("Atlantis", "practice-weather-key"), ("Lisbon", "oops")]:
    response = httpx.get(
        f"{service_url('weather')}/current",
        params={"city": city},
        headers={"Authorization": f"Bearer {key}"},
        timeout=5,
    )
    print(response.status_code, response.json())

# %% [markdown]
# A bad status raises nothing. You must look at it, or call `response.raise_for_status()`, which
# raises unless the request succeeded. The **timeout** is how many seconds to wait on a silent
# service before `httpx` raises an error. Always choose one. This request gets no answer in time.

# %%
try:
    httpx.get(f"{service_url('stocks')}/quote", params={"symbol": "SLOW"}, timeout=0.2)
except httpx.TimeoutException:
    print("Gave up waiting.")

# %% [markdown]
# ## Fields are for you, and arguments are for the model
#
# Every tool is an instance of `BaseTool`, which is built on Pydantic. In a subclass, you declare
# settings as fields and do the work in a method called `_run`. You still call `invoke`, which
# validates the arguments and passes them to `_run`.


# %%
class WeatherInput(BaseModel):
    city: str = Field(description="The city's name alone, such as Lisbon.")


class WeatherTool(BaseTool):
    name: str = "current_weather"
    description: str = "Get the current weather in a city. It gives no forecasts."
    args_schema: type[BaseModel] = WeatherInput

    base_url: str
    api_key: SecretStr

    def _run(self, city: str) -> dict | str:
        headers = {"Authorization": f"Bearer {self.api_key.get_secret_value()}"}
        response = httpx.get(f"{self.base_url}/current", params={"city": city}, headers=headers, timeout=5)
        if response.status_code == 404:
            return f"Error: no city is called {city!r}. Check the spelling, or try a larger city."
        response.raise_for_status()
        return response.json()


# %% [markdown]
# The class is not yet a tool. Make an instance, giving the settings by name. Which of `city`,
# `base_url` and `api_key` will the model see?

# %%
weather = WeatherTool(base_url=service_url("weather"), api_key=SecretStr("practice-weather-key"))

show(weather)
print(weather.invoke({"city": "Lisbon"}))
print(weather.invoke({"city": "Atlantis"}))

# %% [markdown]
# Only `city`. An unknown city is something that the model can mend, so it gets a sentence. Other
# failures still raise; lesson 05 deals with them.
#
# ## `SecretStr` keeps a key out of your output
#
# A tool's `repr`, the text that a notebook or a log shows for it, includes the settings that you
# gave it. Here is a key of each type.


# %%
class TwoKeys(BaseTool):
    plain_key: str
    secret_key: SecretStr

    def _run(self) -> str:
        return f"Bearer {self.secret_key}"


two_keys = TwoKeys(name="demo", description="A demo.", plain_key="abc", secret_key=SecretStr("xyz"))
print(repr(two_keys))
print(two_keys.invoke({}))

# %% [markdown]
# The plain key is now saved in this notebook. The secret one is masked, even in an f-string, so
# call `get_secret_value()` where you build the header. It is a mask, not encryption. Keep a real
# key out of the source too: `SecretStr(os.environ["WEATHER_API_KEY"])` reads it from the environment.
#
# ## Pydantic's rules apply to your class
#
# Every field needs a type hint, even `name`. Nor can you add a setting by assigning to it, as an
# ordinary `__init__` would.

# %%
try:

    class NoHint(BaseTool):
        name = "no_hint"

except PydanticUserError as error:
    print(error.message)

try:
    weather.units = "metric"
except ValueError as error:
    print(error)

# %% [markdown]
# Those mistakes are loud. The next is not. This class has no `args_schema`, but `_run` has a type
# hint. What does it return for `"3"`?


# %%
class DoubleTool(BaseTool):
    name: str = "double"
    description: str = "Double a number of cups."

    def _run(self, cups: int) -> int:
        return cups * 2


print(DoubleTool().args)
DoubleTool().invoke({"cups": "3"})

# %% [markdown]
# The model is told to send an integer, but nothing checks that it did. Unlike `@tool`, a subclass
# with no `args_schema` **validates nothing**. Always give it one.

# %% [markdown] exercise="DiscountTool" level="core" minutes=5
# This class prices an order in a sale, but it cannot even be instantiated. Repair it:
#
# - `DiscountTool(percent=25)` takes 25% off, and `DiscountTool()` takes 10% off;
# - the model sends only `price_eur` and `quantity`, and each has a description;
# - the schema refuses a price of zero or less, and a quantity that is not a whole number from 1 up.
#
# Keep the result as it is. In this lesson you write classes, and the checks make the instances.

# %% [markdown] tags=["hint"]
# There are two faults: `percent` is never declared, and nothing validates the arguments.

# %% [markdown] tags=["hint"]
# Replace `__init__` with a field that has a default. Write a schema class for the two arguments,
# with `gt` and `ge` bounds, and name it in `args_schema`.

# %% [markdown] tags=["hint"]
# Delete `__init__`, and fill in the gaps.
#
# ```python
# class DiscountInput(BaseModel):
#     price_eur: float = Field(gt=0, description="____")
#     quantity: ____
#
# class DiscountTool(BaseTool):
#     args_schema: type[BaseModel] = DiscountInput
#     percent: ____
#     # name, description and _run stay as they are
# ```


# %% tags=["starter"]
class DiscountTool(BaseTool):
    name: str = "sale_total"
    description: str = "Work out the total for several of one product, with the sale discount."

    def __init__(self, percent: float = 10):
        super().__init__()
        self.percent = percent

    def _run(self, price_eur: float, quantity: int) -> dict:
        return {"total_eur": round(price_eur * quantity * (1 - self.percent / 100), 2)}


# %% tags=["solution"]
class DiscountInput(BaseModel):
    price_eur: float = Field(gt=0, description="The usual price of one item, in euros.")
    quantity: int = Field(ge=1, description="How many items.")


class DiscountTool(BaseTool):
    name: str = "sale_total"
    description: str = "Work out the total for several of one product, with the sale discount."
    args_schema: type[BaseModel] = DiscountInput

    percent: float = 10

    def _run(self, price_eur: float, quantity: int) -> dict:
        return {"total_eur": round(price_eur * quantity * (1 - self.percent / 100), 2)}


# %% [markdown] tags=["explanation"]
# One field replaces the whole `__init__`. The usual wrong turn is to put `percent`
# in the schema class, which lets the model, or a persuasive customer, choose the discount.

# %% [markdown]
# ## Validate anything that goes into a path
#
# A **feature flag** is a switch that turns part of a website on or off. The shop keeps one set in
# **staging**, its test site, and one in **production**, the real site. The flag's name goes into
# the URL's path. Where would these three requests go?

# %%
for flag in ["dark_mode", "", "../production/dark_mode"]:
    print(httpx.URL(f"https://flags.example/staging/{flag}").path)

# %% [markdown]
# The second names no flag at all, and the last has left staging. `params=` escapes a value for you,
# but an f-string does not. So give the argument a `pattern`. This one allows only small letters,
# digits and underscores, from the start (`^`) to the end (`$`).


# %%
class FlagInput(BaseModel):
    model_config = ConfigDict(extra="forbid")
    flag: str = Field(pattern=r"^[a-z0-9_]+$", description="The flag's name, such as dark_mode.")


class FlagReadTool(BaseTool):
    name: str = "read_flag"
    description: str = "Say whether a feature flag is on."
    args_schema: type[BaseModel] = FlagInput

    base_url: str
    environment: Literal["staging", "production"]
    api_key: SecretStr

    def _run(self, flag: str) -> dict | str:
        headers = {"Authorization": f"Bearer {self.api_key.get_secret_value()}"}
        response = httpx.get(f"{self.base_url}/{self.environment}/{flag}", headers=headers, timeout=5)
        if response.status_code == 404:
            return f"Error: no flag is called {flag!r}. Ask the user for its exact name."
        response.raise_for_status()
        return response.json()


# %% [markdown]
# ## Each instance needs its own name
#
# One class can now serve both sites, each with its own key. A model asks for a tool by name, and
# your code looks that name up. Which site answers here?

# %%
settings = [
    {"base_url": service_url("flags"), "environment": site, "api_key": SecretStr(f"practice-{site}-key")}
    for site in ["staging", "production"]
]
twins = [FlagReadTool(**fields) for fields in settings]

by_name = {each.name: each for each in twins}
print(list(by_name))
by_name["read_flag"].invoke({"flag": "dark_mode"})

# %% [markdown]
# Production has silently replaced staging. The model cannot see `environment` either, so the name
# and description must tell the two apart. They are fields like any other.

# %%
for fields in settings:
    site = fields["environment"]
    description = f"Say whether a feature flag is on in {site}."
    show(FlagReadTool(name=f"read_{site}_flag", description=description, **fields))

# %% [markdown] exercise="FlagToggleTool" level="core" minutes=8
# Finish a tool that switches flags. Send `PUT` to `BASE_URL/ENVIRONMENT/FLAG` with the key and a
# body such as `json={"enabled": True}`; `httpx.put` is called like `httpx.get`.
#
# - Its fields are `base_url`, `environment`, a secret `api_key`, and `protected`: a list of flags
#   that it must not change, empty by default. The check supplies a name and a description.
# - The model must send a string `flag` and a boolean `enabled`, each with a description. The schema
#   refuses any other argument, and a flag that is unsafe in a path.
# - Return the service's JSON as a dict. For a protected or unknown flag, return a sentence that
#   starts with `Error`. Any other bad status must raise, or give such a sentence.
# - The request has a timeout, and no result or error holds the key.

# %% [markdown] tags=["hint"]
# Start from `FlagInput` and `FlagReadTool`. What is new is one argument, one field, the kind of
# request, and a test that comes before the request.

# %% [markdown] tags=["hint"]
# `class ToggleInput(FlagInput):` inherits `flag` and its rules. Add the fields `api_key: SecretStr`
# and `protected: list[str] = []`.

# %% [markdown] tags=["hint"]
# Fill in the gaps in this body.
#
# ```python
# if flag in ____:
#     return "Error: ____"
# headers = {"Authorization": f"Bearer {____}"}
# url = f"{self.base_url}/{self.environment}/{flag}"
# response = httpx.put(url, json=____, headers=headers, timeout=5)
# # then deal with the status, as FlagReadTool does
# ```


# %% tags=["starter"]
class ToggleInput(BaseModel):
    ...


class FlagToggleTool(BaseTool):
    args_schema: type[BaseModel] = ToggleInput

    base_url: str
    environment: Literal["staging", "production"]

    def _run(self, flag: str, enabled: bool) -> dict | str:
        ...


# %% tags=["solution"]
class ToggleInput(FlagInput):
    enabled: StrictBool = Field(description="True turns the flag on for everyone; false turns it off.")


class FlagToggleTool(BaseTool):
    args_schema: type[BaseModel] = ToggleInput

    base_url: str
    environment: Literal["staging", "production"]
    api_key: SecretStr
    protected: list[str] = []

    def _run(self, flag: str, enabled: bool) -> dict | str:
        if flag in self.protected:
            return f"Error: {flag!r} is protected and was not changed. A person must change it."
        response = httpx.put(
            f"{self.base_url}/{self.environment}/{flag}",
            json={"enabled": enabled},
            headers={"Authorization": f"Bearer {self.api_key.get_secret_value()}"},
            timeout=5,
        )
        if response.status_code == 404:
            return f"Error: no flag is called {flag!r}. Ask the user for its exact name."
        response.raise_for_status()
        return response.json()


# %% [markdown] tags=["explanation"]
# `ToggleInput` inherits the pattern and `extra="forbid"`. The class has no default
# name, so whoever makes an instance must choose one. Pydantic copies the `[]` for each instance. The
# usual wrong turn is to skip the pattern: `./new_checkout` is not in `protected`, yet it reaches
# the same flag.

# %% [markdown]
# ## State goes in a private attribute
#
# **State** is what a tool remembers between calls. Declare it with `PrivateAttr` and a leading
# underscore: it is then no setting, and stays out of the `repr`.
#
# Calls can run in several threads at once, as they do in `batch`, and two could read a counter
# before either has changed it. A **lock** lets one thread at a time into a `with` block.
# `default_factory` makes a new lock for each instance.


# %%
class TicketInput(BaseModel):
    guest: str = Field(description="The guest's name.")


class TicketTool(BaseTool):
    name: str = "take_ticket"
    description: str = "Give a guest the next number in the tea room's queue."
    args_schema: type[BaseModel] = TicketInput

    _last: int = PrivateAttr(default=0)
    _lock: Lock = PrivateAttr(default_factory=Lock)

    def _run(self, guest: str) -> str:
        with self._lock:
            self._last += 1
            return f"Ticket {self._last} is for {guest}."


# %%
tickets = TicketTool()
tickets.batch([{"guest": "a regular"}] * 20)

print(tickets.invoke({"guest": "a latecomer"}))
print(TicketTool().invoke({"guest": "a guest at another instance"}))
print(repr(tickets))

# %% [markdown]
# Every conversation that uses an instance shares its state, and a restart loses it. Anything that
# must last belongs in a database.

# %% [markdown] exercise="StaffAlertTool" level="core" minutes=5
# This tool emails the staff, and a confused model could call it a hundred times. Add a field `limit`,
# 3 by default. Each instance makes at most that many attempts to send, even when calls arrive
# together. A failed attempt counts, and must not be reported as sent. Past the limit, send nothing
# and return a sentence that starts with `Error`. Keep the count private.

# %% [markdown] tags=["hint"]
# The limit is a setting, and the count is state. Should you count before or after sending?

# %% [markdown] tags=["hint"]
# Declare a count and a lock with `PrivateAttr`. Test the count and add to it in one `with
# self._lock:` block, before the request.

# %% [markdown] tags=["hint"]
# Declare `limit`, `_attempts` and `_lock`, then start `_run` with this.
#
# ```python
# with self._lock:
#     if ____ >= self.limit:
#         return "Error: ____"
#     self._attempts += 1
# ```


# %% tags=["starter"]
class AlertInput(BaseModel):
    model_config = ConfigDict(extra="forbid")
    message: str = Field(description="What is wrong, in a sentence or two.")


class StaffAlertTool(BaseTool):
    name: str = "alert_staff"
    description: str = "Email the staff about a problem that needs a person."
    args_schema: type[BaseModel] = AlertInput

    base_url: str
    to: str

    def _run(self, message: str) -> str:
        mail = {"to": self.to, "subject": "Shop alert", "body": message}
        httpx.post(f"{self.base_url}/send", json=mail, timeout=5).raise_for_status()
        return "The alert is queued for the staff."


# %% tags=["solution"]
class AlertInput(BaseModel):
    model_config = ConfigDict(extra="forbid")
    message: str = Field(description="What is wrong, in a sentence or two.")


class StaffAlertTool(BaseTool):
    name: str = "alert_staff"
    description: str = "Email the staff about a problem that needs a person."
    args_schema: type[BaseModel] = AlertInput

    base_url: str
    to: str
    limit: int = 3

    _attempts: int = PrivateAttr(default=0)
    _lock: Lock = PrivateAttr(default_factory=Lock)

    def _run(self, message: str) -> str:
        with self._lock:
            if self._attempts >= self.limit:
                return f"Error: not sent. The limit of {self.limit} alerts is used up. Do not retry."
            self._attempts += 1
        mail = {"to": self.to, "subject": "Shop alert", "body": message}
        httpx.post(f"{self.base_url}/send", json=mail, timeout=5).raise_for_status()
        return "The alert is queued for the staff."


# %% [markdown] tags=["explanation"]
# The test and the count share one lock, and the slow request is outside it. The
# usual wrong turn is to count after sending: while one call waits for the service, the others still
# see room. A failure counts because the mail may have gone before the reply was lost.

# %% [markdown]
# ## `run_manager` reports progress to your application
#
# A **callback handler** is an object whose methods LangChain calls as things happen, for a log or a
# progress display. Give `_run` a parameter called `run_manager`, and LangChain passes in an object
# that reaches the handlers. The model sees neither the parameter nor the reports.


# %%
class ChattyWeatherTool(WeatherTool):
    def _run(self, city: str, run_manager: CallbackManagerForToolRun | None = None) -> dict | str:
        if run_manager:
            run_manager.on_text(f"Asking about {city}")
        return super()._run(city)


class Printer(BaseCallbackHandler):
    def on_text(self, text: str, **kwargs) -> None:
        print("progress:", text)


chatty = ChattyWeatherTool(base_url=weather.base_url, api_key=weather.api_key)
print(list(chatty.args))
chatty.invoke({"city": "Dublin"}, config={"callbacks": [Printer()]})

# %% [markdown]
# ## Leave `_arun` out until you need it
#
# An **async** program, as many web servers are, does other work while it waits. It runs a tool with
# `await ainvoke(...)`, which calls the method `_arun`; lesson 10 explains how. Older tutorials tell
# you to add an `_arun` that only raises. Which of these tools will work: the one without an `_arun`,
# or the one with?


# %%
class StubbedWeatherTool(WeatherTool):
    async def _arun(self, city: str) -> dict | str:
        raise NotImplementedError("async is not supported")


stubbed = StubbedWeatherTool(base_url=weather.base_url, api_key=weather.api_key)
for each in [weather, stubbed]:
    try:
        print(await each.ainvoke({"city": "Porto"}))
    except NotImplementedError as error:
        print("NotImplementedError:", error)

# %% [markdown]
# The inherited `_arun` runs your `_run` in a thread. The stub replaces something that worked.

# %% [markdown] exercise="RouteWeatherTool" level="stretch" minutes=5
# This tool holds another tool as a field, and asks it about each city on a driver's route. The
# drivers' app is async, and wants to show progress. Make the tool work with both `invoke` and
# `ainvoke`. Just before each lookup, report one text that names that city to the callback handlers.
# Keep the arguments and the result as they are.

# %% [markdown] tags=["hint"]
# One of the two changes is a deletion. For the other, you need an ordinary loop.

# %% [markdown] tags=["hint"]
# Remove `_arun`. Give `_run` a `run_manager` parameter, and call its `on_text` in a loop.

# %% [markdown] tags=["hint"]
# Delete `_arun`, and fill in the gaps.
#
# ```python
# def _run(self, cities: list[str], run_manager: ____ = None) -> dict:
#     reports = {}
#     for city in cities:
#         if run_manager:
#             ____
#         reports[city] = ____
#     return reports
# ```


# %% tags=["starter"]
class RouteInput(BaseModel):
    cities: list[str] = Field(min_length=1, max_length=10, description="The route's cities, in order.")


class RouteWeatherTool(BaseTool):
    name: str = "route_weather"
    description: str = "Get the current weather in each city on a delivery route."
    args_schema: type[BaseModel] = RouteInput

    lookup: BaseTool  # try RouteWeatherTool(lookup=weather)

    def _run(self, cities: list[str]) -> dict:
        return {city: self.lookup.invoke({"city": city}) for city in cities}

    async def _arun(self, cities: list[str]) -> dict:
        raise NotImplementedError("route_weather does not support async")


# %% tags=["solution"]
class RouteInput(BaseModel):
    cities: list[str] = Field(min_length=1, max_length=10, description="The route's cities, in order.")


class RouteWeatherTool(BaseTool):
    name: str = "route_weather"
    description: str = "Get the current weather in each city on a delivery route."
    args_schema: type[BaseModel] = RouteInput

    lookup: BaseTool

    def _run(self, cities: list[str], run_manager: CallbackManagerForToolRun | None = None) -> dict:
        reports = {}
        for number, city in enumerate(cities, 1):
            if run_manager:
                run_manager.on_text(f"{city}, {number} of {len(cities)}")
            reports[city] = self.lookup.invoke({"city": city})
        return reports


# %% [markdown] tags=["explanation"]
# Deleting the stub is the whole async repair, and the inherited `_arun` passes
# `run_manager` on. The usual wrong turn is an `_arun` that calls `self._run(cities)`: the reports
# are lost, and the whole app stands still during each request.

# %% [markdown]
# ## Often the decorator is enough
#
# With no settings and no state, use `@tool`. For a setting or two, define the tool inside a function.
# The inner function remembers the outer one's variables, which makes it a **closure**.

# %%
from typing import Annotated


def make_tea_tool(grams_per_cup: float) -> BaseTool:
    @tool
    def tea_to_weigh(cups: Annotated[int, Field(ge=1, description="How many cups.")]) -> dict:
        """Work out how much loose tea to use for a number of cups."""
        return {"tea_grams": round(cups * grams_per_cup, 1)}

    return tea_to_weigh


make_tea_tool(grams_per_cup=2.5).invoke({"cups": 4})

# %% [markdown]
# The model cannot tell a class from a closure. Choose a class when you want settings that are
# validated and can be inspected, state, or methods that several tools share.
#
# ## Key points
#
# - A `BaseTool` subclass has a `name`, a `description`, an `args_schema` and a `_run`. Without the
#   schema, it validates nothing.
# - Settings are fields with type hints, keys are `SecretStr`, and state is a `PrivateAttr` behind a
#   lock. The model sees none of them.
# - Give each request a timeout, look at its status, and validate whatever goes into its path.
# - Each instance needs its own name and description.
# - `run_manager` reports progress. The inherited `_arun` already works.
