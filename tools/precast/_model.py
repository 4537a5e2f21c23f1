"""A model that the package made. It is a temporary file, since it may be larger than memory."""

import dataclasses
import math
import os
import re
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any

from ._errors import Error
from ._files import open_output
from ._job import Job

_PACKED_MASK = re.compile(rb'dense<"0x([0-9A-F]*)">(?= : tensor<((?:\d+x)+)i1>)')


def _spell_out_mask(found: re.Match[bytes]) -> bytes:
    """MLIR 22 prints a bit for each value, and later versions a byte. All of them read a list."""
    import numpy as np

    shape = [int(size) for size in found[2].split(b"x")[:-1]]
    packed = np.frombuffer(bytes.fromhex(found[1].decode()), np.uint8)
    bits = np.unpackbits(packed, count=math.prod(shape), bitorder="little")
    return f"dense<{bits.reshape(shape).tolist()}>".encode()


def _remove(folder: str, owner: int) -> None:
    # A forked process shares the file, but does not own it.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


class Stored:
    """Portable bytecode in a file that lasts as long as this object."""

    def __init__(self, content: Path | bytes) -> None:
        """Takes over a file of a job's folder."""
        folder = tempfile.mkdtemp(prefix="precast-")
        weakref.finalize(self, _remove, folder, os.getpid())
        self.path = Path(folder, "model.mlirbc").absolute()
        if isinstance(content, Path):
            content.replace(self.path)
        else:
            self.path.write_bytes(content)

    def __reduce__(self) -> tuple[Any, ...]:
        return Stored, (self.path.read_bytes(),)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An MLIR module. `str` gives its text in generic form, and `bytes` its bytecode.

    The framework that it came from reads both, and so does each function of this package.
    """

    _stored: Stored
    _exported: Any  # The jax.export result that it stands for.

    def __repr__(self) -> str:
        return f"<precast.Model: {self._stored.path.stat().st_size:,} bytes of bytecode>"

    def __bytes__(self) -> bytes:
        return self._stored.path.read_bytes()

    def __str__(self) -> str:
        return self._text().decode()

    def _text(self) -> bytes:
        with Job() as job:
            job.run("precast-opt", [self._stored.path, "--mlir-print-op-generic", "-o", "text"])
            return _PACKED_MASK.sub(_spell_out_mask, (job.folder / "text").read_bytes())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes bytecode to a .mlirbc, Arm's format to a .tosa, and text to any other name.

        A failure leaves the old file as it was.
        """
        if os.fspath(path).endswith(os.sep):
            raise Error("this names a folder, and not a file", os.fspath(path))
        path = Path(path)
        if path.suffix.lower() == ".tosa":
            with Job() as job:
                job.run(
                    "precast-translate", ["--export-tosa", self._stored.path, "-o", path.absolute()]
                )
        elif path.suffix.lower() == ".mlirbc":
            with open(self._stored.path, "rb") as source, open_output(path) as file:
                shutil.copyfileobj(source, file)
        else:
            text = self._text()
            with open_output(path) as file:
                file.write(text)

    def to_jax(self) -> Any:
        """The `jax.export.Exported` that this was made from, with this as its module."""
        if self._exported is None:
            raise Error(
                "only a model that was made from a jax.export result can go back into one, and "
                "only without convert_io and storage='resource'"
            )
        return dataclasses.replace(self._exported, mlir_module_serialized=bytes(self))
