"""Peak memory of whole jobs onto the disk, also with one weight past 2^31 bytes."""

from collections.abc import Iterator
from pathlib import Path

from . import BenchError
from .graphs import write
from .large_models import CHANNELS, convolutions, many_layers, transformer
from .measure import MB, Peak, Setup, peak_memory
from .networks import BERT, TO_F16, exported
from .table import Figure, at_most, control, pass_name

ALLOWED = 512 * MB
FLAGS = (TO_F16, "--precast-compress-weights=to=f16", "--precast-compress-weights=to=f8E4M3FN")


def _peak(setup: Setup, model: Path, *command: str | Path) -> Peak:
    output = setup.scratch / "output.mlirbc"
    peak = peak_memory(*command, model, "--emit-bytecode", "-o", output)
    if output.stat().st_size > model.stat().st_size * 0.51:
        raise BenchError(f"{command[-1]} left weights of {model.name} wide")
    output.unlink()
    return peak


def _rows(setup: Setup, name: str, model: Path, large_tensor: int = 0) -> Iterator[str]:
    size = f"{name}, {model.stat().st_size / 1e9:.1f} GB"
    limit = Figure("the limit", (ALLOWED + 2 * large_tensor) / MB, "MB")
    for flag in FLAGS:
        work = f"peak memory, {pass_name(flag)} to {flag.rpartition('=')[2]}"
        yield at_most(1, work, size, _peak(setup, model, setup.precast_opt, flag).resident, limit)
    plugin = f"--load-pass-plugin={setup.build}/lib/libPrecast.so"
    pipeline = "--pass-pipeline=builtin.module(precast-optimize{precision=f16})"
    peak = _peak(setup, model, setup.mlir_opt, plugin, pipeline)
    whole = Figure("the input", model.stat().st_size / MB, "MB")
    yield control("peak memory in mlir-opt, to f16", size, peak.resident, whole)
    yield control("the same without mapped files", size, peak.anonymous, whole)


def measure(setup: Setup) -> Iterator[str]:
    path = setup.scratch / "large.mlirbc"
    yield from _rows(setup, "BERT-base", exported(setup, BERT))
    yield from _rows(setup, "transformer", write(path, transformer(12)))
    yield from _rows(setup, "convolutions", write(path, convolutions([CHANNELS] * 24)))
    # The page cache then holds it in huge pages, of which a read maps a whole one.
    path.write_bytes(write(path, many_layers(2000)).read_bytes())
    yield from _rows(setup, "2,000 small layers", path)
    if not setup.quick:
        widest = 68_000
        model = write(path, convolutions([CHANNELS] * 24 + [widest]))
        yield from _rows(setup, "with a 2.2 GB weight", model, widest * CHANNELS * 16)


ROWS = {"memory": measure}
