"""The offline bundle. Building one downloads its wheels, so these run only when asked for."""

import os
import platform
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging import tags
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from toolcourse.content import ROOT
from toolcourse.instructor.bundle import MACOS, PLATFORMS, PYTHONS, SOURCE_ONLY, build_bundle

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
SWITCH = "TOOLCOURSE_TEST_BUNDLES"
downloads = pytest.mark.skipif(
    not os.environ.get(SWITCH), reason=f"downloads about 1 GB: set {SWITCH}=1"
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


@pytest.fixture(scope="module")
def locked_tags():
    lock = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))
    return {
        (package["name"], package["version"]): {
            tag
            for wheel in package.get("wheels", [])
            for tag in parse_wheel_filename(wheel["url"].rpartition("/")[2])[3]
        }
        for package in lock["package"]
    }


@pytest.mark.parametrize("name", PLATFORMS)
def test_the_lock_has_a_wheel_of_everything_for_each_python(locked_tags, name):
    system = {"windows": "win32", "macos": "darwin", "linux": "linux"}[name.partition("-")[0]]
    target, platforms = PLATFORMS[name]
    if system == "darwin":
        chip = platforms[0].split("_", 3)[3]
        platforms = list(tags.mac_platforms(tuple(map(int, MACOS.split("."))), chip))
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if "==" in line]
    for python in PYTHONS:
        version, abi = tuple(map(int, python.split("."))), f"cp{python.replace('.', '')}"
        usable = {*tags.cpython_tags(version, [abi], platforms)}
        usable |= {*tags.compatible_tags(version, abi, platforms)}
        machine = {"sys_platform": system, "os_name": "nt" if system == "win32" else "posix"}
        machine |= {"python_version": python, "python_full_version": f"{python}.9"}
        needed = [pin for pin in pins if not pin.marker or pin.marker.evaluate(machine)]
        lacking = [p.name for p in needed if not locked_tags[p.name, str(p.specifier)[2:]] & usable]
        assert lacking == [SOURCE_ONLY], f"{target}, Python {python}"
