#!/bin/sh
# Install the course and JupyterHub where every learner can read them, without the solutions.
set -eu
prefix=$(realpath -m "${1:-/opt/toolcourse}")
python=/usr/bin/python3 # one from pyenv or uv lives in a home folder that learners cannot enter
cd "$(dirname "$0")/.."
umask 022

if ! command -v uv >/dev/null; then
  "$python" -m venv .uv && .uv/bin/pip install -q uv
  PATH="$PWD/.uv/bin:$PATH"
fi
UV_PROJECT_ENVIRONMENT=$prefix uv sync -q --frozen --no-dev --extra classroom --no-editable \
  --python "$python" --link-mode copy --compile-bytecode --reinstall-package langchain-tools-course
rm -r "$prefix"/lib/python3*/site-packages/toolcourse/bundled/solutions
install -D -m 644 -t "$prefix/classroom" classroom/*.py
echo "Installed in $prefix."
