"""The providers that `TOOLCOURSE_MODEL` can name before a colon."""

import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv6Address
from urllib.parse import urlsplit

from toolcourse.settings.env_file import SettingsError

OLLAMA_PORT = 11434


@dataclass(frozen=True)
class Provider:
    title: str
    example: str  # of a model's name
    url: str  # its own address, if it has one
    url_variables: tuple[str, ...]
    key_variables: tuple[str, ...]
    names: str = "(?!)"  # how the names of its models start
    added_path: str = "(?!)"  # what its SDK adds to an address, and so must not be there already


PROVIDERS = {
    "ollama": Provider(
        "Ollama",
        # Trained for tool calls, Apache-2.0, small enough for 8 GB of memory, and it answers
        # without a long spell of thinking first, which matters on a laptop with no GPU.
        "qwen3:4b-instruct",
        f"http://127.0.0.1:{OLLAMA_PORT}",
        ("OLLAMA_HOST",),
        (),
        added_path="/(v1|api)",
    ),
    "openai": Provider(
        "OpenAI",
        "gpt-5.4-mini",
        "https://api.openai.com/v1",
        ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
        ("OPENAI_API_KEY",),
        names=r"ft:|(gpt-(?!oss)|chat(gpt)?-|codex-|computer-use|o\d)[^:/]*$",
    ),
    "anthropic": Provider(
        "Anthropic",
        "claude-haiku-4-5",
        "https://api.anthropic.com",
        ("ANTHROPIC_API_URL", "ANTHROPIC_BASE_URL"),
        ("ANTHROPIC_API_KEY",),
        names="claude",
        added_path="/v1(/messages)?",
    ),
    "google_genai": Provider(
        "Google Gemini",
        "gemini-flash-latest",
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_GEMINI_BASE_URL",),
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        names="gemini",
        added_path="/v1(beta)?(/openai)?",
    ),
    "azure_openai": Provider(
        "Azure OpenAI",
        "my-deployment",
        "",
        ("AZURE_OPENAI_ENDPOINT",),
        ("AZURE_OPENAI_API_KEY",),
        added_path="(?<!/)/openai(/.*)?",
    ),
}

# How the keys of some services start. Many gateways' keys start with a plain `sk-`, as OpenAI's do.
_KEY_STARTS = {
    "sk-ant-": "Anthropic",
    "sk-proj-": "OpenAI",
    "sk-svcacct-": "OpenAI",
    "sk-or-": "OpenRouter",
    "AIza": "Google Gemini",
    "gsk_": "Groq",
    "xai-": "xAI",
    "hf_": "Hugging Face",
}


def split_name(name: str) -> tuple[str, str]:
    """The provider, or "", and the model. `mistral:7b` is one name: an Ollama tag."""
    prefix, colon, model = name.partition(":")
    prefix = prefix.strip().lower().replace("-", "_")
    return (prefix, model.strip()) if colon and prefix in PROVIDERS else ("", name)


def refuse_bad_name(prefix: str, model: str) -> None:
    """Errors quote a model's name, so a key that was pasted in its place must stop here."""
    if not model or issuer_of(model) or model.startswith("sk-"):
        prefix = prefix or "openai"
        raise SettingsError(
            f"TOOLCOURSE_MODEL needs a model's name, as in {prefix}:{PROVIDERS[prefix].example}. "
            "A key goes in TOOLCOURSE_API_KEY."
        )


def maker_of(model: str) -> str | None:
    return next((key for key, each in PROVIDERS.items() if re.match(each.names, model)), None)


def issuer_of(key: str) -> str | None:
    return next((title for start, title in _KEY_STARTS.items() if key.startswith(start)), None)


def ollama_address(host: str) -> str:
    """Where to call Ollama, from OLLAMA_HOST, in which every part is optional."""
    scheme, _, place = host.strip().strip("\"'").rpartition("://")
    with suppress(ValueError):
        place = f"[{IPv6Address(place)}]"
    try:
        url = urlsplit(f"//{place}")
        port = url.port or {"": OLLAMA_PORT, "http": 80, "https": 443}[scheme.lower()]
        name = url.hostname or ""
        if name.isdigit():
            raise ValueError("a port with no colon")
    except (ValueError, KeyError):
        raise SettingsError("OLLAMA_HOST cannot be read: write it as 127.0.0.1:11434.") from None
    if name in ("", "0.0.0.0", "::"):  # "listen everywhere", which is not an address to call
        name = "127.0.0.1"
    name = f"[{name}]" if ":" in name else name
    return f"{scheme.lower() or 'http'}://{name}:{port}{url.path.rstrip('/')}"
