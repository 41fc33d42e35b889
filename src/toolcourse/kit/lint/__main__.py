"""Run the linter as `python -m kit.lint`, under whatever name the kit has been copied."""

import io
import sys

from .command import main

if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(errors="replace")  # a Windows pipe cannot hold every path
sys.exit(main(sys.argv[1:], f"python -m {__package__}"))
