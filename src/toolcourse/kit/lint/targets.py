"""Turn what the user names into the files to examine."""

import importlib.util
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

KIT = Path(__file__).resolve().parents[1]
SKIPPED_FOLDER = re.compile(r"\..*|__pycache__|node_modules|site-packages|build|dist|tests?")
SOURCE_FILE = re.compile(r"(?!test_|conftest\.|setup\.|\.|.*_test\.).*\.(py|ipynb)")
MENTIONS_TOOLS = re.compile(
    rb"@[\w.]*tool\b|\btool\(|(Tool|Toolkit)\w*\s*[(.]|class \w+\([^)]*Tool|_tool\(|\.as_tool\b"
    rb"|from lang\w+[\w.]*\.tools\b"
)


@dataclass(frozen=True)
class Target:
    path: Path
    is_imported: bool  # or else only its definitions run: nobody asked for its work to be done


def targets(given: str) -> dict[Path, list[Target]]:
    """Each file or folder that this stands for, with the files to examine there."""
    paths = [Path(given)] if Path(given).exists() else _package(given)
    if not paths:
        raise ValueError(f"There is no file, folder or package `{given}`.")
    return {
        path: [Target(file, False) for file in _files(path)]
        if path.is_dir()
        else [Target(path, path.suffix != ".ipynb")]
        for path in map(Path.resolve, paths)
    }


def _package(name: str) -> list[Path]:
    """Where a package or module is. Only its first name is looked up, so nothing is imported."""
    first, *rest = name.split(".")
    with suppress(ImportError, ValueError):
        if first.isidentifier() and (spec := importlib.util.find_spec(first)):
            if spec.submodule_search_locations is None:
                return [Path(spec.origin)] if spec.origin and spec.has_location and not rest else []
            inside = [Path(folder, *rest) for folder in spec.submodule_search_locations]
            return [p for each in inside for p in (each, each.with_suffix(".py")) if p.exists()]
    return []


def _files(root: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(root):
        inner[:] = sorted(name for name in inner if not _is_skipped(Path(folder, name)))
        for file in (Path(folder, name) for name in sorted(names) if SOURCE_FILE.fullmatch(name)):
            if file.is_file() and MENTIONS_TOOLS.search(file.read_bytes()):
                yield file


def _is_skipped(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()
    return is_environment or folder == KIT or bool(SKIPPED_FOLDER.fullmatch(folder.name))
