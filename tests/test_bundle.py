"""The offline bundle. Building one downloads its wheels, so these run only when asked for."""

import os
import platform
import shutil
import subprocess
import sys

import pytest

from toolcourse.instructor.bundle import PLATFORMS, build_bundle

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
downloads = pytest.mark.skipif(
    not os.environ.get("TOOLCOURSE_TEST_BUNDLES"), reason="downloads about 1 GB: set TEST_BUNDLES=1"
)


@downloads
@pytest.mark.parametrize(
    ("name", "needs"), [("windows", "pywinpty"), ("macos", "appnope"), ("macos-intel", "appnope")]
)
def test_other_platforms_resolve_completely(tmp_path, name, needs):
    shutil.unpack_archive(build_bundle(name, [PYTHON], tmp_path), tmp_path)
    assert list(tmp_path.glob(f"*/wheels/{needs}-*.whl"))
    assert not list(tmp_path.glob("*/wheels/*linux*"))


@downloads
@pytest.mark.skipif(sys.platform != "linux", reason="installs the Linux bundle")
def test_the_linux_bundle_installs_and_runs_a_lesson_with_no_index(tmp_path):
    name = "linux-arm" if platform.machine() == "aarch64" else "linux"
    shutil.unpack_archive(build_bundle(name, [PYTHON], tmp_path), tmp_path / "clé USB")
    folder = tmp_path / "clé USB" / f"toolcourse-{name}"
    bare = {"PATH": os.defpath, "HOME": str(tmp_path), "HTTPS_PROXY": "http://127.0.0.1:9"}
    subprocess.run([sys.executable, "-S", folder / "start.py", "init"], env=bare, check=True)
    nbval = [folder / ".venv/bin/python", "-m", "pytest", "--nbval", "--nbval-current-env"]
    lesson = "my-course/solutions/00_start_here.ipynb"
    subprocess.run([*nbval, lesson], cwd=folder, env=bare, check=True)


def test_an_unknown_platform_lists_the_known_ones(toolcourse):
    code, said = toolcourse("bundle", "amiga")
    assert code == 1 and all(name in said for name in PLATFORMS)
