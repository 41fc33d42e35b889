"""Loopback stand-ins for the providers, one for each wire format. None is a model.

    with stand_in("anthropic", {"name": "stock", "args": {}}, "We have seven.") as server:
        server.model().bind_tools([stock]).invoke("How many?")  # LangChain's own class
        server.requests[0].body

A reply is what `scripted_model` takes (text, a call, or a list of those), or:

- `Stop(reply, reason)`: "length" and "refusal" become the wire's own word; others go as they are;
- `Failure(status, message)`: an HTTP error in the provider's shape;
- a Flask `Response`, sent as it is;
- a function that takes the `Asked` request and returns any of these.

Each reply is built with the types of the provider's SDK, so one that the SDK would not accept fails
here. A request that breaks the provider's rules for calls and results gets a 400.
"""

from tests.providers.script import Asked, Failure, Stop
from tests.providers.server import KEY, WIRES, StandIn, stand_in

__all__ = ["KEY", "WIRES", "Asked", "Failure", "StandIn", "Stop", "stand_in"]
