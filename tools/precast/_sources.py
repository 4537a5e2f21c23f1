"""Turns whatever a caller gives as a model into bytecode that MLIR 22 reads."""

import os
from pathlib import Path
from typing import Any, TypeAlias

from ._bindings import BYTECODE_MAGIC, is_jax_export, print_generic, reprint_generic
from ._errors import Error
from ._job import Job
from ._model import Model

# The last is an object of another package: an MLIR module, or a result of JAX's export or lower.
Source: TypeAlias = str | bytes | os.PathLike[str] | Model | Any

_TOSA_IDENTIFIER = slice(4, 8)


def exported_of(source: Source) -> Any:
    """The jax.export result behind the source, or None."""
    if isinstance(source, Model):
        return source._exported
    return source if is_jax_export(source) else None


def _is_text(string: str) -> bool:
    return "\n" in string or ("{" in string and not os.path.exists(string))


def _read_start(path: Path) -> bytes:
    try:
        with open(path, "rb") as file:
            start = file.read(32)
    except OSError as error:
        raise Error(error.strerror or str(error), str(path)) from error
    if not start:
        raise Error("it is empty", str(path))
    return start


def _convert(job: Job, file: str, output: str, is_bytecode: bool) -> None:
    """Custom syntax and bytecode belong to one version of MLIR, whose bindings may be installed."""
    try:
        job.run("precast-opt", [file, "-o", output])
    except Error as error:
        # Text that did not reach the parser is no MLIR, or is nested past what a parser survives.
        if not error.place and not is_bytecode:
            raise
        content = (job.folder / file).read_bytes()
        (job.folder / "<generic form>").write_bytes(reprint_generic(content, file, error))
        job.run("precast-opt", ["<generic form>", "-o", output])


def stage(job: Job, source: Source, name: str) -> str:
    """Gives the file that the job's tools should read. Messages call text `<name>`."""
    output = f"{name}.mlirbc"
    if isinstance(source, Model):
        (job.folder / output).symlink_to(source._stored.path)
        return output
    if isinstance(source, str) and _is_text(source):
        source = source.encode()
    if isinstance(source, str | os.PathLike):
        file = str(Path(source).absolute())
        start = _read_start(Path(file))
    else:
        file = f"<{name}>"
        content = source if isinstance(source, bytes | bytearray) else print_generic(source)
        if not content or content.isspace():
            raise Error("it is empty", file)
        (job.folder / file).write_bytes(content)
        start = bytes(content[:32])
    is_bytecode = start.startswith(BYTECODE_MAGIC)
    if is_bytecode and b"MLIR22." in start:
        return file
    if start[_TOSA_IDENTIFIER] == b"TOSA":
        job.run("precast-translate", ["--import-tosa", file, "-o", output])
    else:
        _convert(job, file, output, is_bytecode)
    return output
