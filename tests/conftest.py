import os
import sys

import pytest

from toolcourse import cli

SETTINGS = ("TOOLCOURSE_", "OPENAI_", "OLLAMA_", "ANTHROPIC_", "AZURE_", "GOOGLE_", "GEMINI_")


@pytest.fixture
def blank_settings(tmp_path, monkeypatch):
    """An empty working folder, and no model, key or proxy in the environment."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(SETTINGS) or "proxy" in name.lower():
            monkeypatch.delenv(name)


@pytest.fixture
def toolcourse(blank_settings, monkeypatch, capsys):
    """Run the command in this process, for its exit code and all that it said."""

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["toolcourse", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        said, code = "".join(capsys.readouterr()), stop.value.code
        return (1, said + code) if isinstance(code, str) else (code, said)

    return run
