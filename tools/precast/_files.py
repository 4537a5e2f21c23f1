"""Opens an output as Precast's other tools do: it appears whole or not at all."""

import contextlib
import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ._errors import Error

_NEW_FILE_MODE = 0o666
_PRIVATE_MODE = 0o600  # Until it has the mode of the file that it replaces.
_MOST_LINKS = 40
_ACCESS_LIST = "system.posix_acl_access"


def _descriptor_of(path: Path) -> int | None:
    """Follows links one at a time, since resolving them would go on to the descriptor's file."""
    if str(path) == "-":
        return 1
    own = {Path(f"/proc/{name}/fd").resolve() for name in ("self", "thread-self")}
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and Path(os.path.realpath(path.parent)) in own:
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _takes_place_of(file: IO[bytes], target: Path) -> bool:
    """Gives the file the target's owner and mode. False for another user's, unless this is root."""
    if not target.exists():
        return True
    old = target.stat()
    try:
        os.fchown(file.fileno(), old.st_uid, old.st_gid)
    except PermissionError:
        return False
    # The mode alone would give the file's group all that its access list gives to anyone.
    if _ACCESS_LIST in os.listxattr(target):
        os.setxattr(file.fileno(), _ACCESS_LIST, os.getxattr(target, _ACCESS_LIST))
    elif _ACCESS_LIST in os.listxattr(file.fileno()):
        os.removexattr(file.fileno(), _ACCESS_LIST)
    os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
    return True


def _is_replaced(path: Path) -> bool:
    """Anything else is a descriptor, a pipe or a device, and is written directly."""
    try:
        return _descriptor_of(path) is None and stat.S_ISREG(path.stat().st_mode)
    except FileNotFoundError:
        return True


@contextlib.contextmanager
def _file_beside(path: Path) -> Iterator[IO[bytes]]:
    # A rename would replace even a file that is read-only.
    if path.exists():
        path.open("ab").close()
    folder = path.resolve().parent
    name = folder / f".precast-{secrets.token_hex(6)}"
    mode = _PRIVATE_MODE if path.exists() else _NEW_FILE_MODE
    try:
        descriptor = os.open(name, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode)
    except OSError as error:
        cause = f"no file can be made in its folder, {folder}: {error.strerror}"
        raise OSError(error.errno, cause) from error
    os.close(descriptor)
    try:
        with open(name, "wb") as file:
            yield file
    finally:
        name.unlink(missing_ok=True)


@contextlib.contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from error


def check_output(path: Path) -> None:
    """Raises now what `open_output` would, so that no export is made in vain."""
    with _reporting(path):
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        if _is_replaced(path):
            with _file_beside(path):
                pass


@contextlib.contextmanager
def open_output(path: Path) -> Iterator[IO[bytes]]:
    """Any failure is an Error, and leaves the old file."""
    with _reporting(path):
        if _is_replaced(path):
            with _file_beside(path) as file:
                yield file
                file.flush()
                place = os.replace if _takes_place_of(file, path) else shutil.copyfile
                place(file.name, path.resolve())
        else:
            descriptor = _descriptor_of(path)
            with open(path if descriptor is None else os.dup(descriptor), "wb") as file:
                yield file
