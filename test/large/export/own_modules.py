"""A user's own module and example inputs."""

import subprocess

import numpy as np
import precast
import torch
import torchvision
from export_checks import PADDED, ExportCase, Function, as_if_trained, small_bert, small_cnn
from precast import Error
from precast.exporter.convert import convert
from precast.exporter.output import write_module
from precast.exporter.relay import to_relay
from precast.exporter.tosa import to_tosa
from torch import nn
from torch.nn.functional import scaled_dot_product_attention as attention

ALL = ("tosa", "linalg", "relay")


class Counting(nn.Linear):
    def __init__(self, counts_in_buffer):
        super().__init__(2, 2)
        self.counts_in_buffer, self.calls, self.seen = counts_in_buffer, 0, []
        self.register_buffer("count", torch.zeros(1))

    def forward(self, x):
        self.calls += 1
        self.seen.append(x.shape)
        if self.counts_in_buffer:
            self.count += 1
        return super().forward(x)


class OwnModules(ExportCase):
    def test_torchvision_blocks(self):
        models = torchvision.models
        blocks = nn.Sequential(
            models.resnet.BasicBlock(16, 16),
            models.mobilenet_v3_small().features[1],
            models.efficientnet_b0().features[2][0],
        )
        self.assert_converts(as_if_trained(blocks), [torch.randn(1, 16, 8, 8)])

    def test_attention(self):
        q, k, v = torch.randn(3, 2, 2, 5, 4)
        mask = torch.rand(5, 5) > 0.5
        mask[0] = False  # A row with nothing to attend to gives zeros.
        both = Function(
            lambda q, k, v, m: (attention(q, k, v, m), attention(q, k, v, None, 0, True))
        )
        self.assert_converts(both, [q, k, v, mask])

    def test_one_tensor_given_twice_is_two_inputs(self):
        x, y = torch.randn(2, 5, 2, 8)
        self.assert_converts(as_if_trained(nn.MultiheadAttention(8, 2)), [x, x, x], [x, y, -y])

    def test_recurrent_layers_with_nested_and_absent_inputs(self):
        x = torch.randn(2, 2, 4)
        self.assert_converts(nn.LSTM(4, 3).eval(), [x, tuple(torch.randn(2, 1, 2, 3))])
        self.assert_converts(nn.GRU(4, 3).eval(), [x, None], dialects=["tosa"])

    def test_results_in_order(self):
        results = Function(lambda a, b: {"z": a - b, "none": None, "a": (a, b * 2)})
        self.assert_converts(results, list(torch.randn(2, 3)), dialects=ALL)
        self.assert_converts(small_bert(), PADDED, dialects=["tosa"])

    def test_numpy_inputs(self):
        layer, x = nn.Conv1d(2, 3, 3, 2, 1).eval(), torch.randn(1, 2, 7)
        write_module(convert(layer, [x.numpy()[:, ::-1]]), self.exported)
        self.assert_gives(self.exported, [x], layer(x))

    def test_types_of_weights(self):
        x = torch.randn(2, 3, 8, 8)
        for dtype in (torch.float16, torch.bfloat16):
            self.assert_converts(small_cnn().to(dtype), [x.to(dtype)])
        self.assert_converts(small_cnn().double(), [x.double()], dialects=["linalg"])
        self.assert_refuses("f64.*linalg may", small_cnn().double(), [x.double()])

    def test_layouts_of_weights(self):
        network = small_cnn().to(memory_format=torch.channels_last)
        network[5].weight = nn.Parameter(torch.randn(32, 5).T)
        x = torch.randn(2, 3, 8, 8).to(memory_format=torch.channels_last).requires_grad_()
        self.assert_converts(network, [x], dialects=ALL)

    def test_module_and_inputs_stay_as_they_were(self):
        x = torch.full([2], -1.0)
        plain, stateful = Counting(False).eval(), Counting(True).eval()
        weight = plain.weight
        convert(plain, [x])
        self.assert_refuses("^count: it changes its own state", stateful, [x])
        self.assert_refuses("changes this input in place", nn.ReLU(True).eval(), [x])
        for module in (plain, stateful):
            self.assertEqual((module.calls, module.seen, module.count.item()), (0, [], 0))
        self.assertTrue(plain.weight is weight and weight.requires_grad)
        self.assertEqual(x.tolist(), [-1, -1])

    def test_linalg_is_named_and_read_everywhere(self):
        network = nn.Sequential(nn.Linear(12, 12), nn.Tanh(), nn.Linear(12, 12)).eval()
        network[2].weight = network[0].weight
        mask, x = torch.rand(12, 12) > 0.5, torch.rand(12, 12)
        network[1] = Function(lambda x: torch.where(mask, x, 0.0)).eval()
        module, text = convert(network, [x], to="linalg", ranges=[(0, 1)]), self.folder / "m.mlir"
        for path in (text, self.exported):
            write_module(module, path)
            self.assert_gives(path, [x], network(x))
            for reader in (["mlir-opt-22"], ["iree-compile", "--compile-to=input"]):
                subprocess.run([*reader, path], check=True, stdout=subprocess.DEVNULL)
        for part in ('loc("2")', "dense_resource<_0.bias>", "precast.range = array<f64: 0.0"):
            self.assertIn(part, text.read_text())
        weight, stored = network[0].weight.detach().numpy(), self.exported.read_bytes()
        self.assertEqual((stored.count(weight.tobytes()), stored.count(weight.T.tobytes())), (1, 0))

    def test_bytes_stay_unsigned(self):
        pixels = torch.tensor([[200, 3], [128, 255]], dtype=torch.uint8)
        module = Function(
            lambda x, y: (x.T / 255, (x > 130).float(), (1 - x).float() * y, y.byte().half())
        )
        inputs = [pixels, pixels.float() - 0.25]
        for dialect in ("tosa", "linalg"):
            write_module(convert(module, inputs, to=dialect), self.exported)
            self.assert_gives(self.exported, [pixels.view(torch.int8), inputs[1]], module(*inputs))
        self.assert_refuses("uint8 of aten.amax", Function(lambda x: x.amax(0)), [pixels])

    def test_tensors_as_samples(self):
        x = torch.tensor([1.5, -4], dtype=torch.bfloat16, requires_grad=True)
        double, same = (
            precast.export(Function(lambda x, k=k: x * k), x, dynamic=None) for k in (2, 1)
        )
        self.assertEqual(precast.compare(double, same, x).differences[0].absolute_error, 4)

    def test_errors(self):
        layer, x = nn.Linear(2, 2).eval(), [torch.ones(2, 2)]
        self.assert_refuses("must be 'tosa'", layer, x, to="onnx")
        self.assert_refuses("not a torch.nn.Module", torch.relu, x)
        self.assert_refuses(
            "past int32.*linalg", Function(lambda i: i + 1), [torch.tensor([2**33])]
        )
        self.assert_refuses("input 0 is of type float", layer, [1.0])
        self.assert_refuses("input 0 holds <U1", layer, [np.array(["a"])])
        self.assert_refuses("cannot run it on 3", layer, [torch.ones(3)])
        self.assert_refuses(r"must be \(low, high\)", layer, x, ranges=[1])
        self.assert_refuses("value of type str", Function(lambda x: (x, "a")), x)
        self.assert_refuses("Python depends on", Function(lambda x: x if x.sum() > 0 else -x), x)
        self.assert_refuses("shape depends on", Function(lambda x: x[x > 0]), x, to="linalg")
        self.assert_refuses("random numbers", Function(torch.rand_like), x)

    def test_op_that_a_dialect_lacks_is_placed(self):
        network = nn.Sequential(nn.ReLU(), Function(torch.linalg.svdvals)).eval()
        for dialect in ("tosa", "relay"):
            with self.assertRaisesRegex(Error, "svd.*linalg may hold it") as raised:
                convert(network, [torch.ones(2, 2)], to=dialect)
            self.assertEqual(raised.exception.place, "1")

    def test_relay_layers(self):
        layers = [
            nn.Conv2d(4, 6, (3, 2), stride=2, padding=(1, 0), groups=2),
            nn.Conv2d(4, 4, 3, dilation=2, groups=4, bias=False),
            nn.ConvTranspose2d(4, 6, 3, stride=2, padding=1, output_padding=1),
            nn.Linear(10, 3),
            nn.BatchNorm2d(4, eps=0.1),
            nn.InstanceNorm2d(4, affine=True),
            nn.GroupNorm(2, 4),
            nn.LayerNorm(10),
            nn.MaxPool2d(3, 2, padding=1, ceil_mode=True),
            nn.AvgPool2d(3, 2, padding=1),
            nn.AvgPool2d(3, 2, padding=1, count_include_pad=False),
            nn.AdaptiveAvgPool2d((4, 2)),
            *(nn.ReLU6(), nn.LeakyReLU(0.2), nn.Hardswish(), nn.Hardsigmoid(), nn.Softmax(1)),
            nn.Sequential(nn.Dropout(), nn.Flatten()),
        ]
        data = 4 * torch.randn(2, 4, 8, 10)
        for layer in layers:
            with self.subTest(str(layer)):
                write_module(to_relay(as_if_trained(layer), (data,)), self.exported)
                self.assert_gives(self.exported, (data,), layer(data))

    def test_op_that_relay_lacks_is_named(self):
        with self.assertRaisesRegex(Error, "tanh"):
            to_relay(nn.Tanh().eval(), (torch.zeros(2),))

    def test_training_mode_is_refused(self):
        with self.assertRaisesRegex(Error, "training mode"):
            to_tosa(nn.BatchNorm1d(2), (torch.zeros(3, 2),))
