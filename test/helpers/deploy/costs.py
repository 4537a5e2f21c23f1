"""What each way of shrinking a model does to IREE's file and to its time on one core."""

import time
from dataclasses import dataclass

from .toolchain import KEEP_COMPRESSED, call, compile_in_iree, least_cosine, load_in_iree

_FOLD = "--precast-optimize"
# Precast's flags, and IREE's.
FORMS = {
    "f32": ([_FOLD], []),
    "f16": ([f"{_FOLD}=precision=f16"], []),
    "f16 weights": ([_FOLD, "--precast-compress-weights=to=f16"], [KEEP_COMPRESSED]),
    "fp8 weights": (
        [_FOLD, "--precast-compress-weights=to=f8E4M3FN storage=inline"],
        [KEEP_COMPRESSED],
    ),
}
_ROUNDS = 3


@dataclass
class Cost:
    file_bytes: int
    cosine: float
    seconds: float = float("inf")


def measure_costs(precast_opt, export, folder):
    """The forms take turns, so that other work on the machine slows them alike."""
    costs, functions = {}, {}
    sample = export.samples[-1]
    for form, (flags, iree_flags) in FORMS.items():
        small = folder / f"{export.path.stem}-as-{form.replace(' ', '-')}.mlirbc"
        call(precast_opt, *flags, export.path, "-o", small)
        compiled = compile_in_iree(small, *iree_flags)
        functions[form] = load_in_iree(compiled)
        costs[form] = Cost(compiled.stat().st_size, least_cosine(functions[form], [sample]))
    for _ in range(_ROUNDS):
        for form, function in functions.items():
            start = time.process_time()
            function(*sample[:-1])
            costs[form].seconds = min(costs[form].seconds, time.process_time() - start)
    return costs
