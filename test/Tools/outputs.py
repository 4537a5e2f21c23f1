# RUN: %python %s
"""Descriptors, links, owners and modes, in the C tools and in the exporter's writer."""

import os
import shutil
import stat
import struct
import subprocess
import tempfile
from pathlib import Path

from precast import Error
from precast._files import open_output

MODEL = b"func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }"
PRINTED = subprocess.check_output(["mlir-opt"], input=MODEL)
NOBODY = 65534
IS_ROOT = os.geteuid() == 0


def by_tool(path, descriptor=None):
    """Writes PRINTED, and returns the error message, or None."""
    passed = [] if descriptor is None else [descriptor]
    # From a descriptor, since a user without rights may not reach the build folder.
    command = [f"/proc/self/fd/{TOOL}", "-o", path]
    done = subprocess.run(command, input=MODEL, capture_output=True, pass_fds=[TOOL, *passed])
    assert done.returncode == (1 if done.stderr else 0), done
    return done.stderr.decode() or None


def by_exporter(path, descriptor=None):
    try:
        with open_output(Path(path)) as file:
            file.write(PRINTED)
    except Error as error:
        return str(error)
    return None


def descriptors_append(write, folder):
    log = folder / "log"
    log.write_bytes(b"before\n")
    with log.open("ab") as file:
        (folder / "link").symlink_to(f"/dev/fd/{file.fileno()}")
        prefixes = "/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"
        for path in [folder / "link", *(f"{prefix}/{file.fileno()}" for prefix in prefixes)]:
            assert write(path, file.fileno()) is None
    assert log.read_bytes() == b"before\n" + 4 * PRINTED
    assert "Bad file descriptor" in write("/dev/fd/987")
    with log.open("rb") as file:
        assert "Bad file descriptor" in write(f"/dev/fd/{file.fileno()}", file.fileno())


def links_stay(write, folder):
    (folder / "deep").mkdir()
    (folder / "first").symlink_to("deep/second")
    (folder / "deep/second").symlink_to("../missing")
    assert write(folder / "first") is None
    assert (folder / "first").is_symlink() and (folder / "missing").read_bytes() == PRINTED
    (folder / "loop").symlink_to("loop")
    assert write(folder / "loop") and (folder / "loop").is_symlink()


def modes_and_owners_stay(write, folder):
    os.umask(0o027)
    assert write(folder / "new") is None
    assert stat.S_IMODE((folder / "new").stat().st_mode) == 0o640
    for mode in 0o600, 0o664:
        (folder / "new").chmod(mode)
        if IS_ROOT:
            os.chown(folder / "new", NOBODY, NOBODY)
        before = (folder / "new").stat()
        assert write(folder / "new") is None
        after = (folder / "new").stat()
        assert (after.st_mode, after.st_uid, after.st_gid) == (
            before.st_mode,
            before.st_uid,
            before.st_gid,
        )


def access_lists_stay(write, folder):
    """Linux stores a list as a version, and then a kind, rights and an id for each entry."""
    entries = [(1, 6, -1), (2, 6, NOBODY), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    stored = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    for name in "listed", "plain":
        (folder / name).touch()
    try:
        os.setxattr(folder / "listed", "system.posix_acl_access", stored)
    except OSError:
        return  # This file system has none.
    os.setxattr(folder, "system.posix_acl_default", stored)
    assert write(folder / "listed") is None and write(folder / "plain") is None
    assert os.getxattr(folder / "listed", "system.posix_acl_access") == stored
    assert "system.posix_acl_access" not in os.listxattr(folder / "plain")


def without_rights(write, folder):
    """What only a user other than root meets. As root, the files are another user's too."""
    folder.chmod(0o777)
    locked = folder / "locked"
    locked.mkdir()
    for path, mode in (folder / "shared", 0o666), (folder / "fixed", 0o444), (locked / "x", 0o666):
        path.write_bytes(b"precious" * 100)
        path.chmod(mode)
    locked.chmod(0o555)
    owner = os.geteuid()
    if os.fork() == 0:
        if IS_ROOT:
            os.setgid(NOBODY)
            os.setuid(NOBODY)
        messages = [write(path) for path in (folder / "shared", folder / "fixed", locked / "x")]
        (folder / "messages").write_text("\n".join(str(each).strip() for each in messages))
        (folder / "messages").chmod(0o644)
        os._exit(0)
    os.wait()
    locked.chmod(0o755)
    shared, fixed, in_locked = (folder / "messages").read_text().splitlines()
    assert shared == "None" and (folder / "shared").stat().st_uid == owner
    assert (folder / "shared").read_bytes() == PRINTED
    assert "Permission denied" in fixed and "folder" not in fixed
    assert f"no file can be made in its folder, {locked}: Permission denied" in in_locked
    assert (folder / "fixed").read_bytes() == (locked / "x").read_bytes() == b"precious" * 100


TOOL = os.open(shutil.which("precast-opt"), os.O_RDONLY)
for check in (
    descriptors_append,
    links_stay,
    modes_and_owners_stay,
    access_lists_stay,
    without_rights,
):
    for write in by_tool, by_exporter:
        # lit keeps its own temporary folder private.
        with tempfile.TemporaryDirectory(dir="/tmp") as name:
            check(write, Path(name).resolve())
            assert not list(Path(name).rglob(".precast*"))

HEADER = b"a line that a script has read\n"
with tempfile.TemporaryFile(buffering=0) as redirected:
    redirected.write(HEADER + MODEL)
    for name in "-", "/dev/stdin":
        redirected.seek(len(HEADER))
        assert subprocess.check_output(["precast-opt", name], stdin=redirected) == PRINTED
