"""The `.env` that a new workspace starts with."""

ENV_TEMPLATE = """\
# Which model answers in the lessons. With no TOOLCOURSE_MODEL, replies are recorded and free.
# `toolcourse model` offers the choices, tests yours, and fills this in for you.
#
# Or remove the # from these lines, complete them, and run `toolcourse doctor`.
# A hosted model may charge for every request.
#
# The model, as provider:name. The providers are ollama, openai, anthropic, google_genai and
# azure_openai. For any other server, give the name alone.
# TOOLCOURSE_MODEL=
#
# Its address. Needed only for Azure, and for a name with no provider.
# TOOLCOURSE_BASE_URL=
#
# Your key, if it needs one.
# TOOLCOURSE_API_KEY=
"""
