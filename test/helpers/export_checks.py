"""What the exporter's tests share: small seeded models, and a run in precast-run."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import torch
import transformers
from precast import Error
from precast.exporter.convert import convert
from precast.exporter.output import write_module
from torch.utils._pytree import tree_leaves

TOOLS = Path(__file__).resolve().parents[2] / "tools"
SMALL = dict(hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32)
PADDED = (
    torch.tensor([[5, 9, 3, 17, 2, 8], [7, 4, 11, 0, 0, 0]]),
    torch.tensor([[1, 1, 1, 1, 1, 1], [1, 1, 1, 0, 0, 0]]),
)


def as_if_trained(module):
    """Fresh norms do nothing and fresh biases are zero, which would hide a mix-up among them."""
    for tensor in module.state_dict().values():
        if tensor.is_floating_point() and tensor.dim() == 1:
            tensor.uniform_(0.5, 1.5)
    return module.eval()


def small_bert():
    return as_if_trained(transformers.BertModel(transformers.BertConfig(vocab_size=20, **SMALL)))


def small_cnn():
    """For images of 3 x 8 x 8."""
    nn = torch.nn
    features = (nn.Conv2d(3, 8, 3, 2, 1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2))
    return as_if_trained(nn.Sequential(*features, nn.Flatten(), nn.Linear(32, 5)))


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function
        self.eval()

    def forward(self, *inputs):
        return self.function(*inputs)


def _tensors(nested):
    return [leaf.detach() for leaf in tree_leaves(nested) if leaf is not None]


def _array(tensor):
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy()


class ExportCase(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="modèle à ")))
        self.exported = self.folder / "model.mlirbc"

    def assert_gives(self, path, inputs, expected):
        """Either may be nested. The error is relative to each result's largest value."""
        command = ["precast-run", path]
        for index, tensor in enumerate(_tensors(inputs)):
            np.save(self.folder / f"x{index}.npy", _array(tensor))
            command += ["--input", self.folder / f"x{index}.npy"]
        outputs = {self.folder / f"y{i}.npy": each for i, each in enumerate(_tensors(expected))}
        subprocess.run(command + [f"--output={file}" for file in outputs], check=True)
        for file, tensor in outputs.items():
            result, wanted = np.load(file), _array(tensor)
            if tensor.dtype == torch.bfloat16:
                result = _array(torch.from_numpy(result.view(np.int16)).view(torch.bfloat16))
            share = max(1e-4, 4 * torch.finfo(tensor.dtype).eps)
            np.testing.assert_allclose(result, wanted, 0, share * np.abs(wanted).max(), strict=True)

    def assert_converts(self, module, *samples, dialects=("tosa", "linalg"), **options):
        """Exports with the first sample, and runs all of them."""
        for dialect in dialects:
            with self.subTest(type(module).__name__, to=dialect):
                write_module(convert(module, samples[0], to=dialect, **options), self.exported)
                for inputs in samples:
                    self.assert_gives(self.exported, inputs, module(*inputs))

    def assert_refuses(self, pattern, *arguments, **options):
        with self.subTest(pattern), self.assertRaisesRegex(Error, pattern):
            convert(*arguments, **options)
