"""A live model: its name, its address, and the key that goes there."""

from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from toolcourse.settings.env_file import SettingsError
from toolcourse.settings.providers import PROVIDERS, refuse_bad_name

AZURE_VERSION = "2025-04-01-preview"  # serves both Chat Completions and Responses
OLLAMA_CONTEXT = 8192  # twice Ollama's default on a laptop, and still within 8 GB of memory


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: str
    api_key: str = field(default="", repr=False)
    provider: str = ""  # a key of PROVIDERS, or "" for any OpenAI-compatible server
    azure_version: str = AZURE_VERSION
    ollama_context: int = OLLAMA_CONTEXT

    def __post_init__(self) -> None:
        try:
            url = urlsplit(self.base_url)
            usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            usable = False
        if not usable or "@" in url.netloc or url.query or not self.base_url.isprintable():
            raise SettingsError(
                "Set TOOLCOURSE_BASE_URL in .env to a plain web address, such as "
                "http://127.0.0.1:1234/v1, and put any key in TOOLCOURSE_API_KEY."
            )
        refuse_bad_name(self.provider, self.model)
        hosted = {urlsplit(each.url).hostname: each for each in PROVIDERS.values()}
        if not self.api_key and (owner := hosted.get(url.hostname)) and owner.key_variables:
            raise SettingsError(
                f"A model at {owner.title} needs a key: set TOOLCOURSE_API_KEY in .env, "
                "or run `toolcourse model`, which also offers a local model that needs none."
            )
        # An HTTP library would refuse such a key with an error that quotes it.
        if not all("!" <= character <= "~" for character in self.api_key):
            raise SettingsError(
                "The API key holds a space, a curly quote or another stray character: "
                "paste it into .env again."
            )

    @property
    def name(self) -> str:
        """As `TOOLCOURSE_MODEL` gives it."""
        return f"{self.provider}:{self.model}" if self.provider else self.model

    @property
    def is_local(self) -> bool:
        host = urlsplit(self.base_url).hostname or ""
        try:
            return ip_address(host).is_loopback or ip_address(host).is_unspecified
        except ValueError:
            return host == "localhost"

    def as_variables(self) -> dict[str, str]:
        """The environment in which another process chooses this same model."""
        return {
            "TOOLCOURSE_MODEL": self.name,
            "TOOLCOURSE_BASE_URL": self.base_url,
            "TOOLCOURSE_API_KEY": self.api_key,
            "OPENAI_API_VERSION": self.azure_version,
            "OLLAMA_CONTEXT_LENGTH": str(self.ollama_context),
        }
