"""Rows that time whole commands on trained networks.

A job to f16 is set beside mlir-opt's plain reading and writing, beside other toolkits, and beside
the release. The first use exports the networks.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import release

from .measure import Setup, Word, best_in_turns, pass_time, run, wall_time
from .table import Figure, at_most, faster

PEERS = (sys.executable, "-m", "bench.peers")
BERT = "google-bert/bert-base-uncased"
TO_F16 = "--precast-optimize=precision=f16"


def exported(setup: Setup, source: str, suffix: str = "mlirbc") -> Path:
    """The network's TOSA or ONNX file, which is kept for later runs."""
    path = setup.build / "bench" / f"{source.partition('/')[2]}.{suffix}"
    if not path.exists():
        print(f"bench: exporting {source} to {path.parent}", file=sys.stderr)
        path.parent.mkdir(exist_ok=True)
        run(*PEERS, "export", source, path)
    return path


def _file_to_file(setup: Setup, *command: Word) -> float:
    output = setup.scratch / "output.mlirbc"
    seconds = wall_time(*command, "--emit-bytecode", "-o", output)
    output.unlink()
    return seconds


def _whole_job(name: str, source: str, setup: Setup) -> Iterator[str]:
    model = exported(setup, source)
    job = (setup.precast_opt, model, TO_F16)
    ours = min(_file_to_file(setup, *job) for _ in range(setup.repeats))
    copy = min(_file_to_file(setup, setup.mlir_opt, model) for _ in range(setup.repeats))
    row = (f"{name} to f16, file to file", f"{model.stat().st_size / 1e6:.0f} MB", ours)
    yield at_most(2, *row, Figure("mlir-opt with no pass", copy))
    for peer, label, runs in (
        ("openvino", "OpenVINO", setup.fewer_repeats),
        ("onnxslim", "onnxslim and onnxconverter-common", 1),
    ):
        command = (*PEERS, peer, exported(setup, source, "onnx"))
        outputs = [run(*command, setup.scratch / f"{peer}{i}").stdout for i in range(runs)]
        seconds = min(float(output.split()[-1]) for output in outputs)
        yield faster(1, *row, Figure(label, seconds))


def _beside_release(setup: Setup) -> Iterator[str]:
    tools = (setup.precast_opt, release.release_build(setup.release) / release.OPT)
    model = exported(setup, BERT)
    size = f"{model.stat().st_size / 1e6:.0f} MB"
    timers: dict[str, Callable[[Path], float]] = {
        "file to file": lambda tool: _file_to_file(setup, tool, model, TO_F16),
        "the pass alone": lambda tool: pass_time(tool, model, TO_F16, gone="768x3072xf32>}"),
    }
    for part, timer in timers.items():
        ours, theirs = best_in_turns([partial(timer, tool) for tool in tools], setup.repeats)
        before = Figure(f"the release {release.COMMIT}", theirs)
        yield at_most(1.3, f"precast-optimize on BERT-base, {part}", size, ours, before)


ROWS: dict[str, Callable[[Setup], Iterator[str]]] = {
    "resnet50": partial(_whole_job, "ResNet-50", "timm/resnet50.a1_in1k"),
    "bert": partial(_whole_job, "BERT-base", BERT),
    "release": _beside_release,
}
