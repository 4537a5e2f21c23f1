"""NNCF's int4 in groups of 32, with the tuning samples. The weights run in OpenVINO, in f32.

By NNCF's default the tables and the last layer take 8 bits.
"""

import os

# Without these, both tools report their use to their maker.
os.environ.update(CI="true", NNCF_CI="1")

import nncf
import openvino
import torch

from .measures import Result, measure
from .subject import Subject, arguments_for

_OPTIONS = {"awq": {"awq": True, "scale_estimation": True}}
_EXACT = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": "0"}


def run(subject: Subject, method: str) -> Result:
    example = tuple(map(torch.from_numpy, arguments_for(subject.unseen[0])))
    model = nncf.compress_weights(
        openvino.convert_model(subject.module, example_input=example),
        mode=nncf.CompressWeightsMode.INT4_SYM,
        group_size=32,
        dataset=nncf.Dataset([list(arguments_for(row)) for row in subject.tuning]),
        subset_size=len(subject.tuning),
        **_OPTIONS[method],
    )
    size = sum(op.get_byte_size() for op in model.get_ops() if op.get_type_name() == "Constant")
    compiled = openvino.compile_model(model, "CPU", _EXACT)
    outputs = (compiled(arguments_for(row))[0] for row in subject.unseen)
    return measure(size, outputs, subject.expected)
