name: Tests

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  locked:
    if: github.event_name != 'schedule'
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: ${{ matrix.python }}
      - run: uv sync --locked
      - if: runner.os == 'Linux'
        run: |
          uv run ruff check .
          uv run ruff format --check .
          uv run mypy
          uv run lint-imports
          echo "CHROMIUM=$(command -v google-chrome)" >> "$GITHUB_ENV"
      - run: uv run pytest
      - run: uv run pytest -m slow

  # A failure here means that a lesson's claim may no longer hold. See docs/authoring.md.
  newest-langchain:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.13"
      - run: uv sync --locked
      # Not `uv lock --upgrade`, which would stop at the upper bounds in pyproject.toml.
      - run: >-
          uv pip install --upgrade "langchain[mcp]" langchain-core langchain-openai
          langchain-community langgraph openai pydantic
      - run: uv run --no-sync pytest -m ""
