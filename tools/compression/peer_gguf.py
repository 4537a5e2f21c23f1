"""llama.cpp's Q8_0 and Q4_0, by the rules in its gguf package. The weights run in PyTorch, in f32.

As in llama.cpp, vectors and tables of positions or token types stay f32. The table of tokens takes
Q8_0, as llama.cpp gives a tied one more bits than the rest.
"""

import copy

import torch
from gguf import GGMLQuantizationType, quants
from transformers.pytorch_utils import Conv1D

from .measures import Result, measure
from .subject import Subject, run_in_pytorch


def _round(rows: torch.Tensor, method: str) -> int:
    """Gives the bytes."""
    kind = GGMLQuantizationType[method]
    blocks = quants.quantize(rows.contiguous().numpy(), kind)
    rows.copy_(torch.from_numpy(quants.dequantize(blocks, kind)))
    return blocks.nbytes


def run(subject: Subject, method: str) -> Result:
    module = copy.deepcopy(subject.module)
    table = module.model.get_input_embeddings().weight
    sizes = {id(table): _round(table.data, "Q8_0")}
    for layer in module.modules():
        if isinstance(layer, torch.nn.Linear | Conv1D) and layer.weight is not table:
            rows = layer.weight.data.T if isinstance(layer, Conv1D) else layer.weight.data
            sizes[id(layer.weight)] = _round(rows, method)
    # An export leaves out the pooler, which the last hidden state does not use.
    used = [value for name, value in module.named_parameters() if ".pooler." not in name]
    size = sum(sizes.get(id(value), value.nbytes) for value in used)
    return measure(size, run_in_pytorch(module, subject.unseen), subject.expected)
