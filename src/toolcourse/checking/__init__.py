"""What an exercise module is written with. docs/authoring.md shows them in use."""

from toolcourse.checking.cases import (
    accepts,
    describes_arguments,
    gives,
    is_tool,
    refuses,
    requires,
    says,
    says_error,
    takes,
)
from toolcourse.checking.exercise import Case, Exercise
from toolcourse.checking.probes import (
    ainvoke,
    brief,
    calling,
    contains,
    expect,
    invoke,
    schema,
    send,
    text_of,
)

__all__ = [
    "Case",
    "Exercise",
    "accepts",
    "ainvoke",
    "brief",
    "calling",
    "contains",
    "describes_arguments",
    "expect",
    "gives",
    "invoke",
    "is_tool",
    "refuses",
    "requires",
    "says",
    "says_error",
    "schema",
    "send",
    "takes",
    "text_of",
]
