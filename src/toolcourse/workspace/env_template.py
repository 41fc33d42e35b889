"""The `.env` that a new workspace starts with."""

ENV_TEMPLATE = """\
# Which model answers in the lessons. With no TOOLCOURSE_MODEL, replies are recorded and free.
# `toolcourse model` sets up a free local model and fills this in for you.
#
# For a hosted model, which may cost money, remove the # from these lines and complete them.
# Leave out the address for OpenAI. Then try it with `toolcourse doctor`.
#
# TOOLCOURSE_MODEL=
# TOOLCOURSE_BASE_URL=
# TOOLCOURSE_API_KEY=
"""
