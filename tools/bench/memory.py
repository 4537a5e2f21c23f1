"""Peak memory on a 6 GB model whose last weight is past 2^31 bytes."""

from collections.abc import Iterator
from pathlib import Path

from . import BenchError
from .graphs import Function, random_weights, write
from .measure import Setup, peak_and_output
from .table import Figure, at_most, pass_name

MB = 10**6
ALLOWANCE = 150 * MB
CHANNELS = 4096


def _model(path: Path, widths: list[int]) -> Path:
    """Every weight is transposed, takes in a batch norm and is narrowed: three new copies."""
    data = random_weights(max(widths) * CHANNELS * 4).reshape(-1, CHANNELS, 2, 2)
    f = Function()
    x = f.argument(1, 2, 2, CHANNELS)
    for width in widths:
        x = f.batch_norm(f.conv2d(x, f.transpose(f.const(data[:width]), 0, 2, 3, 1)), 3)
        x = f.op("tosa.tanh", [x], x.shape)
    return write(path, f.returning(x))


def measure(setup: Setup) -> Iterator[str]:
    widths = [CHANNELS] * 2 if setup.quick else [CHANNELS] * 14 + [34_000]
    model = _model(setup.scratch / "large.mlirbc", widths)
    size = model.stat().st_size

    def row(flag: str, may_hold_input_twice: bool) -> str:
        peak, written = peak_and_output(setup.precast_opt, model, flag, "--emit-bytecode")
        if written > size * 0.51:
            raise BenchError(f"{flag} wrote {written} bytes for {size}, so it left weights wide")
        if may_hold_input_twice:
            bound, allowed = "2 x input", 2 * size
        else:
            bound, allowed = "input + output", size + written
        limit = Figure(f"{bound} + 150 MB =", (allowed + ALLOWANCE) / MB, "MB")
        work = f"peak memory, {pass_name(flag)} to f16"
        return at_most(1, work, f"{size / 1e9:.1f} GB", peak / MB, limit)

    yield row("--precast-convert-precision=from=f32 to=f16", may_hold_input_twice=False)
    yield row("--precast-optimize=precision=f16", may_hold_input_twice=True)


ROWS = {"memory": measure}
