"""Short ways to write a call and a tool."""

from langchain_core.tools import StructuredTool


def call(name, args=None, **more):
    return {"name": name, "args": args or {}, **more}


def made(function, name="f", **options):
    return StructuredTool.from_function(function, name=name, description="Do it.", **options)
