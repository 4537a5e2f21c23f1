"""The jobs of other toolkits. Each runs as `python -m bench.peers JOB SOURCE TARGET`.

A timed job prints its seconds, which leave out the start of Python and the imports.
"""

import os
import sys
import time
from pathlib import Path


def _export(source: str, target: str) -> None:
    """Writes the network as TOSA, or as ONNX that is no more folded than that."""
    import torch
    from precast.exporter.models import load_model
    from precast.exporter.output import write_module
    from precast.exporter.tosa import to_tosa

    model = load_model(source)
    inputs = model.example_inputs()
    path = Path(target)
    if path.suffix != ".onnx":
        write_module(to_tosa(model.module, inputs, model.input_ranges()), path)
        return
    partial = path.with_suffix(".partial.onnx")
    torch.onnx.export(model.module, inputs, partial, optimize=False, external_data=False)
    partial.replace(path)


def _openvino(source: str, target: str) -> None:
    import openvino
    from openvino._offline_transformations import apply_moc_transformations

    core = openvino.Core()
    start = time.perf_counter()
    model = core.read_model(source)
    apply_moc_transformations(model, cf=True)
    openvino.save_model(model, f"{target}.xml", compress_to_fp16=True)
    print(time.perf_counter() - start)


def _onnxslim(source: str, target: str) -> None:
    import onnx
    import onnxslim
    from onnxconverter_common import float16

    start = time.perf_counter()
    model = onnxslim.slim(onnx.load(source))
    onnx.save(float16.convert_float_to_float16(model, keep_io_types=True), f"{target}.onnx")
    print(time.perf_counter() - start)


_JOBS = {"export": _export, "openvino": _openvino, "onnxslim": _onnxslim}

if __name__ == "__main__":
    # ONNX Runtime and OpenVINO would otherwise report their use to their makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    job = _JOBS[sys.argv[1]]
    job(*sys.argv[2:])
