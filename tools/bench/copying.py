"""A whole job to f16 beside `cp` of its input, both into a memory file system."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import BenchError
from .graphs import write
from .large_models import CHANNELS, convolutions, transformer
from .measure import Setup, Word, wall_time
from .networks import BERT, TO_F16, exported
from .table import Figure, at_most

MEMORY_FILE_SYSTEM = "/dev/shm"


def _time_and_size(output: Path, *command: Word) -> tuple[float, int]:
    seconds = wall_time(*command, output)
    size = output.stat().st_size
    output.unlink()
    return seconds, size


def _beside_cp(setup: Setup, name: str, model: Path) -> str:
    """The two take turns, so that a busy spell of the machine slows both."""
    commands: list[tuple[Word, ...]] = [
        (setup.precast_opt, model, TO_F16, "--emit-bytecode", "-o"),
        ("cp", model),
    ]
    with tempfile.TemporaryDirectory(prefix="bench-", dir=MEMORY_FILE_SYSTEM) as folder:
        output = Path(folder, "output")
        turns = [
            [_time_and_size(output, *command) for command in commands]
            for _ in range(2 * setup.repeats)
        ]
    (ours, written), (copy, size) = (min(runs) for runs in zip(*turns, strict=True))
    if written > size * 0.51:
        raise BenchError(f"{TO_F16} left weights of {name} wide")
    return at_most(
        1, f"{name} to f16, into memory", f"{size / 1e6:.0f} MB", ours, Figure("cp", copy)
    )


def measure(setup: Setup) -> Iterator[str]:
    path = setup.scratch / "large.mlirbc"
    yield _beside_cp(setup, "BERT-base", exported(setup, BERT))
    yield _beside_cp(setup, "a transformer", write(path, transformer(12)))
    yield _beside_cp(setup, "convolutions with norms", write(path, convolutions([CHANNELS] * 24)))


ROWS = {"copy": measure}
