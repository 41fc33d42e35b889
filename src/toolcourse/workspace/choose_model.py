"""`toolcourse model`: ask which model to use, prove that it works, and only then save it."""

import os
import re
from contextlib import suppress

import typer

from toolcourse.errors import CourseError
from toolcourse.settings import RECORDED, Endpoint, SettingsError, live_endpoint, update_env
from toolcourse.settings.choice import API_KEY, BASE_URL, MODEL, endpoint_for, usual_address
from toolcourse.settings.env_file import Variables
from toolcourse.settings.providers import (
    PROVIDERS,
    issuer_of,
    maker_of,
    refuse_bad_name,
    split_name,
)
from toolcourse.workspace.doctor import prove_tool_calling
from toolcourse.workspace.folder import Workspace

MENU = {
    "ollama": "Ollama, on this computer (free, no key)",
    **{key: f"{each.title} (needs a key)" for key, each in PROVIDERS.items() if each.key_variables},
    "": "Another address, such as Groq, OpenRouter, LM Studio or your class's gateway",
    RECORDED: "Recorded replies (free, offline)",
}


def set_up(name: str | None, url: str, workspace: Workspace, ask: bool) -> None:
    prefix, model = _named(name, url) if name else _offer() if ask else ("ollama", "")
    if prefix == RECORDED:
        _save(workspace, {MODEL: RECORDED})
        return
    model = model or PROVIDERS["ollama"].example
    variables = Variables.around(workspace.root)
    exported = os.environ.get(BASE_URL, "").strip()
    if url and exported not in ("", url):
        raise CourseError(f"{BASE_URL} in your environment outranks .env: unset it first.")
    url = url or exported
    if ask and not url and not (prefix and usual_address(prefix, variables)):
        ending = "" if prefix else ", which usually ends in /v1"
        url = typer.prompt(f"Its address{ending}").strip()

    name = f"{prefix}:{model}" if prefix else model
    address = endpoint_for(name, url, "unused", variables).base_url
    key = os.environ.get(API_KEY, "").strip() or _saved_key(workspace, address)
    if ask and prefix != "ollama":
        usual = "" if url else next(filter(variables.get, PROVIDERS[prefix].key_variables), "")
        key = _ask_key(address, key, usual)
    if prefix != "ollama" and not url and issuer_of(key) not in (None, PROVIDERS[prefix].title):
        raise CourseError(f"That looks like a key for {issuer_of(key)}, so it was not sent.")
    endpoint = endpoint_for(name, url, key, variables)
    if prefix == "ollama":
        _prepare_ollama(endpoint, ask)

    print(f"Asking {model} to call a tool, and then to answer. This can take a minute.", flush=True)
    prove_tool_calling(endpoint)
    print("It did.")
    # Saved with its address, unless that is the provider's own, or goes with the provider's key.
    is_usual = prefix and not url and (address == PROVIDERS[prefix].url or endpoint.api_key != key)
    is_exported = key == os.environ.get(API_KEY, "").strip()
    settings = {MODEL: name, BASE_URL: "" if is_usual else address}
    _save(workspace, settings | {API_KEY: "" if is_exported else key})
    print(f"Run a notebook from the top to use it. To go back: toolcourse model {RECORDED}")


def _named(name: str, url: str) -> tuple[str, str]:
    if name.lower() == RECORDED:
        return RECORDED, ""
    prefix, model = split_name(name)
    refuse_bad_name(prefix, model)
    if not (prefix or url) and (maker := maker_of(model)) and not re.search("[:/]", model):
        raise CourseError(
            f"Say where {model} runs: {maker}:{model} for {PROVIDERS[maker].title}, "
            f"or ollama:{model} for this computer."
        )
    return prefix or ("" if url else "ollama"), model


def _offer() -> tuple[str, str]:
    print("Which model should answer in the lessons? A hosted one may charge for every request.")
    choices = dict(enumerate(MENU, start=1))
    for number, prefix in choices.items():
        print(f"  {number}  {MENU[prefix]}")
    while (number := typer.prompt("Your choice", default=1)) not in choices:
        print(f"Type a number from 1 to {len(choices)}.")
    prefix = choices[number]
    if prefix == RECORDED:
        return prefix, ""
    if prefix == "azure_openai":
        model = typer.prompt("Your deployment's name")
    else:
        model = typer.prompt("Its name", default=PROVIDERS[prefix].example if prefix else None)
    return prefix, model.strip().removeprefix(f"{prefix}:")


def _saved_key(workspace: Workspace, address: str) -> str:
    """The key in `.env`, if it is already in use at this address."""
    with suppress(SettingsError):
        current = live_endpoint(workspace.root)
        if current and current.base_url.rstrip("/") == address.rstrip("/"):
            return Variables.around(workspace.root).get(API_KEY)
    return ""


def _ask_key(address: str, known: str, usual_variable: str) -> str:
    otherwise = "the one that you have set" if known else usual_variable or "no key"
    print(f"Your key will be sent only to {address}, and saved in the workspace's .env.")
    question = f"Paste it (nothing will show), or press Enter to use {otherwise}"
    return typer.prompt(question, default="", show_default=False, hide_input=True).strip() or known


def _prepare_ollama(endpoint: Endpoint, ask: bool) -> None:
    from toolcourse.workspace.local_model import make_ready

    def agree(question: str) -> bool:
        if not ask:
            print(question, "Yes.", flush=True)
        return not ask or typer.confirm(question)

    make_ready(endpoint, agree)


def _save(workspace: Workspace, settings: dict[str, str]) -> None:
    if not workspace.exists:
        workspace.lay()
    # A provider shows a key only once, so the one that is replaced stays as a comment.
    update_env(workspace.env, settings, keep=[API_KEY])
    print(f"{workspace.env} now has {MODEL}={settings[MODEL]}.")
    for name, value in settings.items():
        if value and os.environ.get(name, "").strip() not in ("", value):
            print(f"{name} is also set in your environment, which outranks .env: unset it.")
