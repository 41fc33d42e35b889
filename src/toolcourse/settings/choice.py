"""Which live model the variables name. A key goes only to a provider or address that they name."""

import os
import re
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path

from toolcourse.settings.endpoint import AZURE_VERSION, OLLAMA_CONTEXT, Endpoint
from toolcourse.settings.env_file import SettingsError, Variables
from toolcourse.settings.providers import (
    PROVIDERS,
    issuer_of,
    maker_of,
    ollama_address,
    refuse_bad_name,
    split_name,
)

RECORDED = "recorded"
MODEL, BASE_URL, API_KEY = "TOOLCOURSE_MODEL", "TOOLCOURSE_BASE_URL", "TOOLCOURSE_API_KEY"
_KNOWN = (MODEL, BASE_URL, API_KEY, "TOOLCOURSE_WEB", "TOOLCOURSE_LESSONS")
_CLUES = {"URL|BASE|HOST|ENDPOINT|ADDRESS|SERVER|GATEWAY": BASE_URL, "KEY|TOKEN": API_KEY}


def live_endpoint(start: Path | None = None) -> Endpoint | None:
    """The live model in force for a folder, or None when replies are recorded."""
    if os.environ.get(MODEL, "").strip().lower() == RECORDED:
        return None
    variables = Variables.around(start)
    variables.refuse_unreadable("TOOL.?COURSE")
    _refuse_misspelling(variables, MODEL)
    name = variables.get(MODEL)
    if name.lower() in ("", RECORDED):
        return None
    _refuse_misspelling(variables, BASE_URL)
    if not variables.get(BASE_URL):
        _refuse_misspelling(variables, API_KEY)  # or the provider's usual key would pay instead
        _refuse_guessed_address(name, variables)
    return endpoint_for(name, variables.get(BASE_URL), variables.get(API_KEY), variables)


def endpoint_for(name: str, url: str, key: str, variables: Variables) -> Endpoint:
    """With no `url`, the provider's usual variables give the address, and the key if need be."""
    prefix, model = split_name(name)
    if not url:
        # These keys are for that address alone.
        key = key or variables.get(*PROVIDERS[prefix or "openai"].key_variables)
        url = usual_address(prefix, variables)
    if not url:
        raise SettingsError(
            f"{PROVIDERS[prefix].title} needs your resource's address: set {BASE_URL} in .env, "
            "as in https://my-resource.openai.azure.com"
        )
    if prefix:
        url = re.sub(f"{PROVIDERS[prefix].added_path}$", "", url.rstrip("/"))
    context = variables.get("OLLAMA_CONTEXT_LENGTH") or "0"
    if prefix == "ollama" and not context.isdecimal():
        raise SettingsError("OLLAMA_CONTEXT_LENGTH must be a number of tokens, such as 16384.")
    return Endpoint(
        model,
        url,
        key,
        prefix,
        variables.get("OPENAI_API_VERSION") or AZURE_VERSION,
        (context.isdecimal() and int(context)) or OLLAMA_CONTEXT,
    )


def usual_address(prefix: str, variables: Variables) -> str:
    provider = PROVIDERS[prefix or "openai"]
    address = variables.get(*provider.url_variables)
    return ollama_address(address) if prefix == "ollama" else address or provider.url


def _refuse_guessed_address(name: str, variables: Variables) -> None:
    """Raise unless the provider's usual address is plainly the one that was meant."""
    prefix, model = split_name(name)
    refuse_bad_name(prefix, model)
    provider, key = PROVIDERS[prefix or "openai"], variables.get(API_KEY)
    variables.refuse_unreadable(*provider.url_variables)
    if prefix == "ollama" or (not prefix and variables.get("OPENAI_BASE_URL")):
        return
    if usual_address(prefix, variables).rstrip("/") != provider.url:
        keys = (API_KEY, *provider.key_variables)
        is_saved = variables.get(*keys) and not variables.is_exported(*keys)
        if is_saved and variables.is_exported(*provider.url_variables):
            other = next(filter(variables.get, provider.url_variables))
            raise SettingsError(
                f"{other} is set in your environment, and the key in .env may not be for that "
                f"address, so nothing was sent. In .env, set {BASE_URL} and {API_KEY} together."
            )
        return
    if not prefix and (maker := maker_of(model)) != "openai":
        maker = maker or maker_of(model := model.partition(":")[2] or model)
        example = f"{maker}:{model}" if maker else f"ollama:{PROVIDERS['ollama'].example}"
        raise SettingsError(
            f"{MODEL} does not say where {name!r} runs, so nothing was sent. In .env, put its "
            f"provider first, as in {MODEL}={example}, or give its address in {BASE_URL}. "
            f"The providers are {', '.join(PROVIDERS)}."
        )
    issuer = issuer_of(key)
    if key and not (issuer or prefix or key.startswith("sk-")):
        issuer = "another service"
    if issuer not in (None, provider.title):
        raise SettingsError(
            f"{API_KEY} looks like a key for {issuer}, so it was not sent to {provider.title}. "
            f"In .env, change the key, or give the address that it is for in {BASE_URL}."
        )


def _refuse_misspelling(variables: Variables, wanted: str) -> None:
    """Raise if `wanted` has no value while something that was probably meant for it has one."""
    if variables.get(wanted):
        return
    saved = [name for name, value in variables.saved.items() if value]
    exported = [name for name, value in os.environ.items() if value]
    for names, place in [(saved, variables.path), (exported, "the environment")]:
        for name in names:
            if name not in _KNOWN and _meaning(name.upper(), names is saved) == wanted:
                raise SettingsError(
                    f"{name} in {place} is not a setting of the course, so nothing was sent. "
                    f"Did you mean {wanted}? Rename it, or remove it."
                )


def _meaning(name: str, is_saved: bool) -> str | None:
    """Which setting a stray name stands for. The environment is shared, so it gets less doubt."""
    if is_saved and name in ("BASE_URL", "API_BASE", "API_URL"):
        return BASE_URL
    parts = re.fullmatch(r"(TOOLS?_?[A-Z]+?|[A-Z]+)_(.+)", name)
    if not parts or SequenceMatcher(None, parts[1], "TOOLCOURSE").ratio() < 0.8:
        return None
    if clued := [setting for clue, setting in _CLUES.items() if re.search(clue, parts[2])]:
        return clued[0]
    endings = {known.removeprefix("TOOLCOURSE_"): known for known in _KNOWN}
    if close := get_close_matches(parts[2], endings, n=1):
        return endings[close[0]]
    return BASE_URL if is_saved else None
