"""Install the course from the wheels beside this file, with no network, and open it.

    python3 start.py            (on Windows: py start.py)
    python3 start.py doctor     or any other toolcourse command

Your work goes in the folder my-course, beside this file.
"""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
INSTALLED = VENV / "installed-in.txt"  # an environment stops working when its folder is moved


def install() -> None:
    if not (HERE / "wheels").is_dir():
        sys.exit("Unpack the whole zip first, then run start.py from the unpacked folder.")
    supported = (HERE / "pythons.txt").read_text(encoding="utf-8").split()
    if ".".join(map(str, sys.version_info[:2])) not in supported:
        sys.exit("Run this with Python " + " or ".join(supported) + ".")
    print("Installing. This happens only once.", flush=True)
    with zipfile.ZipFile(next(HERE.glob("wheels/uv-*.whl"))) as wheel:
        member = next(n for n in wheel.namelist() if n.endswith(("scripts/uv", "scripts/uv.exe")))
        uv = Path(wheel.extract(member, HERE / ".uv"))
    uv.chmod(0o755)
    offline = [str(uv), "--quiet", "--offline", "--no-config", "--no-cache"]
    wheels = [
        "--no-index",
        "--find-links",
        "wheels",
        "--compile-bytecode",
        "langchain-tools-course",
    ]
    try:
        subprocess.check_call([*offline, "venv", "--clear", "--python", sys.executable, str(VENV)])
        subprocess.check_call([*offline, "pip", "install", "--python", str(PYTHON), *wheels])
    except (OSError, subprocess.CalledProcessError):
        sys.exit("The installation failed. Is this the bundle for your kind of computer?")
    INSTALLED.write_bytes(bytes(HERE))


if __name__ == "__main__":
    os.chdir(HERE)
    if not INSTALLED.exists() or INSTALLED.read_bytes() != bytes(HERE):
        install()
    course = subprocess.Popen([str(PYTHON), "-m", "toolcourse", *(sys.argv[1:] or ["start"])])
    while True:
        try:
            sys.exit(course.wait())
        except KeyboardInterrupt:
            continue  # Jupyter hears Ctrl+C too, and asks before it stops
