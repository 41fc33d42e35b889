"""Shut this process in, on Linux, so that it reaches only the installed code and its own files.

Namespaces decide what exists: a file system with nothing else in it, a network with only its own
loopback, and no other process. Landlock decides what may be written, and forbids new mounts.
It is done from inside the process, because a new program would have to import LangChain again.
"""

import ctypes
import os
import signal
import site
import socket
import struct
import sys
from pathlib import Path

import py_landlock

import toolcourse
from toolcourse.content import ROOT

_SYSTEM = [
    *(f"{top}/{name}" for top in ("", "/usr") for name in ("bin", "sbin", "lib", "lib64")),
    *("/usr/share", "/usr/libexec", "/usr/local/bin", "/usr/local/lib"),
    *(f"/etc/{name}" for name in ("alternatives", "fonts", "ld.so.cache", "localtime")),
    *(f"/etc/{name}" for name in ("ssl/certs", "ssl/cert.pem", "pki/ca-trust", "pki/tls/certs")),
    *(f"/dev/{name}" for name in ("null", "zero", "random", "urandom")),
]
_USER = 1000  # any id but 0, which would get its privileges back in each program that it starts

# From the kernel's headers. They are the same on x86-64 and Arm.
_NEW_MOUNTS, _NEW_IPC, _NEW_USER, _NEW_PIDS, _NEW_NETWORK = (1 << n for n in (17, 27, 28, 29, 30))
_MS_BIND, _MS_REC, _MS_PRIVATE = 1 << 12, 1 << 14, 1 << 18
_SYS_MOUNT_SETATTR, _AT_FDCWD, _AT_RECURSIVE, _MOUNT_ATTR_RDONLY = 442, -100, 0x8000, 1
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_CAPABILITY_VERSION_3 = 0x20080522


def readable_paths() -> list[Path]:
    """The installed code. Never the whole of a clone, which may have a workspace inside."""
    pythons = [
        Path(prefix, name)
        for prefix in (sys.prefix, sys.base_prefix)
        for name in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    packages = [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    course = [Path(toolcourse.__file__).parent, ROOT / "data"]
    named = map(Path, [*_SYSTEM, sys.executable, *site.getsitepackages(), *packages])
    return [path for path in dict.fromkeys([*named, *pythons, *course]) if path.exists()]


def confine(home: Path, disk_mb: int) -> None:
    """Carry on in a confined child process, for which `home`, an empty folder, is writable.

    Raises OSError or LandlockError if this system does not allow it.
    """
    py_landlock.get_abi_version()  # this also finds the C library, while that is possible
    user, group = os.getuid(), os.getgid()
    _call("unshare", _NEW_USER | _NEW_MOUNTS | _NEW_NETWORK | _NEW_PIDS | _NEW_IPC)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{_USER} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{_USER} {group} 1")
    _start_loopback()
    # Only a child enters the new set of processes. When it ends, the kernel ends all the others.
    if child := os.fork():
        os.waitpid(child, 0)
        os._exit(0)
    hold_on_to_family()
    _enter_new_root(home, disk_mb)
    rules = py_landlock.Landlock(strict=False).allow_all_network()  # it has only its own
    rules.allow_read("/").allow_execute("/")
    rules.add_path_rule(home, "/tmp", "/dev", access=~py_landlock.AccessFs(0)).apply()
    _call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


def hold_on_to_family() -> None:
    """End when our parent does, and adopt our orphans, so that they can be found and ended."""
    _call("prctl", _PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    _call("prctl", _PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))


def _start_loopback() -> None:
    import fcntl  # Windows has none

    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def _enter_new_root(home: Path, disk_mb: int) -> None:
    root = home  # what is mounted here is seen by this process alone, and is gone when it ends
    _mount("none", Path("/"), "", _MS_REC | _MS_PRIVATE)
    _mount("tmpfs", root, "tmpfs", 0, f"size={disk_mb}m,nr_inodes=50000")
    for folder in (home, Path("/tmp"), Path("/dev/shm"), Path("/proc"), Path("/etc")):
        _under(root, folder).mkdir(parents=True, exist_ok=True)
    (root / "etc/hosts").write_text("127.0.0.1 localhost\n")
    (root / "etc/passwd").write_text(f"learner:x:{_USER}:{_USER}::{home}:/bin/sh\n")
    (root / "dev/fd").symlink_to("/proc/self/fd")
    for path in readable_paths():
        _show(path, root)
    _mount("proc", root / "proc", "proc", 0)
    os.chroot(root)
    os.chdir(home)


def _show(path: Path, root: Path) -> None:
    """Make a path readable in the new root, with the links that lead to it."""
    link = next((each for each in [*reversed(path.parents), path] if each.is_symlink()), None)
    inside = _under(root, link or path)
    is_there = os.path.lexists(inside)
    inside.parent.mkdir(parents=True, exist_ok=True)
    if link:
        if not is_there:
            inside.symlink_to(link.readlink())
        target = link.parent / link.readlink() / path.relative_to(link)
        return _show(Path(os.path.normpath(target)), root)
    if not is_there:
        inside.mkdir() if path.is_dir() else inside.touch()
    _mount(str(path), inside, "", _MS_BIND | _MS_REC)
    # Landlock alone would let the owner of a file change its permissions.
    change = struct.pack("4Q", _MOUNT_ATTR_RDONLY, 0, 0, 0)
    size = ctypes.c_size_t(len(change))
    _call("syscall", _SYS_MOUNT_SETATTR, _AT_FDCWD, bytes(inside), _AT_RECURSIVE, change, size)


def _under(root: Path, path: Path) -> Path:
    return root / path.relative_to("/")


def _mount(source: str, target: Path, kind: str, flags: int, options: str = "") -> None:
    arguments = map(os.fsencode, (source, str(target), kind))
    _call("mount", *arguments, ctypes.c_ulong(flags), options.encode())


def _call(function: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments) == -1:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}: {os.strerror(number)}")
