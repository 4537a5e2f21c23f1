"""Turns whatever a caller gives as a model into bytecode that MLIR 22 reads."""

import codecs
import dataclasses
import os
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from ._bindings import BYTECODE_MAGIC, is_jax_export, print_generic, reprint_generic
from ._errors import Error
from ._job import Job
from ._model import Model


class MlirModule(Protocol):
    @property
    def operation(self) -> Any: ...


class JaxExport(Protocol):
    @property
    def mlir_module_serialized(self) -> bytes: ...


class JaxLowered(Protocol):
    def compiler_ir(self, dialect: str, /) -> Any: ...


Source: TypeAlias = str | bytes | os.PathLike[str] | Model | MlirModule | JaxExport | JaxLowered

_TOSA_IDENTIFIER = slice(4, 8)


def exported_of(source: Any) -> Any:
    """The jax.export result behind the source, or None."""
    if isinstance(source, Model):
        return source._exported
    # Its gradient would be that of the model as it was.
    return dataclasses.replace(source, _get_vjp=None) if is_jax_export(source) else None


def _is_text(string: str) -> bool:
    return "\n" in string or ("{" in string and not os.path.exists(string))


def _read(path: Path, size: int = -1) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(size)
    except OSError as error:
        raise Error(error.strerror or str(error), str(path.absolute())) from error


def _as_file(job: Job, source: Source, name: str) -> str:
    """The tools cannot read this process's pipes or descriptors, and so get a copy of those."""
    if isinstance(source, str) and _is_text(source):
        content = source.encode()
    elif isinstance(source, str | os.PathLike):
        if os.path.isfile(file := os.path.realpath(source)):
            return file
        content = _read(Path(source))
    else:
        content = source if isinstance(source, bytes | bytearray) else print_generic(source)
    (job.folder / f"<{name}>").write_bytes(content)
    return f"<{name}>"


def _convert(job: Job, file: str, output: str, is_bytecode: bool) -> None:
    """Custom syntax and bytecode belong to one version of MLIR, whose bindings may be installed."""
    try:
        job.run("precast-opt", [file, "-o", output])
    except Error as error:
        # Text that did not reach the parser is no MLIR, or is nested past what a parser survives.
        if not error.place and not is_bytecode:
            raise
        content = _read(job.folder / file).removeprefix(codecs.BOM_UTF8)
        (job.folder / "<generic form>").write_bytes(reprint_generic(content, file, error))
        job.run("precast-opt", ["<generic form>", "-o", output])


def stage(job: Job, source: Source, name: str) -> str:
    """Gives the file that the job's tools should read. Messages call text `<name>`."""
    output = f"{name}.mlirbc"
    if isinstance(source, Model):
        (job.folder / output).symlink_to(source._stored.path)
        return output
    file = _as_file(job, source, name)
    start = _read(job.folder / file, 32)
    if not start:
        raise Error("it is empty", file)
    is_bytecode = start.startswith(BYTECODE_MAGIC)
    if is_bytecode and b"MLIR22." in start:
        return file
    if start[_TOSA_IDENTIFIER] == b"TOSA":
        job.run("precast-translate", ["--import-tosa", file, "-o", output])
    else:
        _convert(job, file, output, is_bytecode)
    return output
