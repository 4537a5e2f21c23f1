"""Opens an output as Precast's other tools do: it appears whole or not at all."""

import contextlib
import errno
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from . import ExportError

_STANDARD_STREAMS = {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}
_NEW_FILE_MODE = 0o666


def _descriptor_of(path: Path) -> int | None:
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", str(path))
    return int(numbered[1]) if numbered else _STANDARD_STREAMS.get(str(path))


def _takes_place_of(file: IO[bytes], target: Path) -> bool:
    """Gives the file the target's owner and mode. False for another user's, unless this is root."""
    if not target.exists():
        umask = os.umask(0)
        os.umask(umask)
        os.fchmod(file.fileno(), _NEW_FILE_MODE & ~umask)
        return True
    old = target.stat()
    try:
        os.fchown(file.fileno(), old.st_uid, old.st_gid)
    except PermissionError:
        return False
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
    try:
        descriptor, name = tempfile.mkstemp(prefix=".precast-", dir=folder)
    except OSError as error:
        cause = f"no file can be made in its folder, {folder}: {error.strerror}"
        raise OSError(error.errno, cause) from error
    os.close(descriptor)
    try:
        with open(name, "wb") as file:
            yield file
    finally:
        Path(name).unlink(missing_ok=True)


@contextlib.contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ExportError(f"cannot write {path}: {error.strerror}") from error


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
    """Any failure is an ExportError, and leaves the old file."""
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
