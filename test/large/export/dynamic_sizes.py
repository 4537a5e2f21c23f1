"""Dynamic batches and lengths. Each export is run at sizes other than its example's."""

import torch
import torchvision
import transformers
from export_checks import ExportCase, Function, as_if_trained, small_cnn
from precast import PrecastWarning
from precast.exporter.convert import convert
from torch import nn

BOTH = ("batch", "length")


def samples(*shapes):
    return [[torch.randn(shape)] for shape in shapes]


class DynamicSizes(ExportCase):
    def test_batch_in_every_dialect(self):
        images = samples((1, 3, 8, 8), (5, 3, 8, 8))
        dialects = ("tosa", "linalg", "relay")
        self.assert_converts(small_cnn(), *images, dialects=dialects, dynamic="batch")

    def test_tosa_repeats_a_class_token_for_each_image(self):
        network = torchvision.models.VisionTransformer(16, 8, 1, 2, 8, 16, num_classes=4)
        for weight in (network.class_token, network.heads.head.weight):
            nn.init.normal_(weight)
        images = samples((1, 3, 16, 16), (4, 3, 16, 16))
        self.assert_converts(network.eval(), *images, dialects=["tosa"], dynamic="batch")

    def test_tosa_repeats_a_first_state_of_zeros(self):
        layer = nn.GRU(4, 3, batch_first=True).eval()
        self.assert_converts(
            layer, *samples((1, 2, 4), (4, 2, 4)), dialects=["tosa"], dynamic="batch"
        )

    def test_batch_and_length_of_an_encoder_layer(self):
        layer = as_if_trained(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True))
        rows = samples((1, 5, 8), (3, 7, 8), (2, 1, 8))
        self.assert_converts(layer, *rows, dialects=["linalg"], dynamic=BOTH)

    def test_batch_and_length_of_a_causal_model(self):
        config = transformers.GPT2Config(
            vocab_size=20, n_embd=16, n_layer=1, n_head=2, n_positions=12, use_cache=False
        )
        network = as_if_trained(transformers.GPT2LMHeadModel(config))
        rows = [[torch.randint(20, shape)] for shape in ((1, 1), (3, 12), (2, 5))]
        self.assert_converts(network, *rows, dialects=["linalg"], dynamic=BOTH)

    def test_views_that_join_and_split_dynamic_axes(self):
        def views(x):
            batch, length, _ = x.shape
            return x.view(-1, 4), x.view(length, -1, 2), x.view(-1, 2).view(batch, 2, -1)

        rows = samples((2, 5, 4), (3, 7, 4), (1, 1, 4))
        self.assert_converts(Function(views), *rows, dialects=["linalg"], dynamic=BOTH)

    def test_axes_of_each_input(self):
        convolution = nn.Conv2d(2, 3, 3, padding=1)
        network = Function(lambda x, bias: convolution(x) + bias)
        shapes = ((1, 2, 5, 5), (2, 2, 7, 4))
        inputs = [[torch.randn(shape), torch.randn(3, 1, 1)] for shape in shapes]
        axes = [{0: "batch", 2: "height", -1: "width"}, None]
        self.assert_converts(network, *inputs, dialects=("tosa", "linalg", "relay"), dynamic=axes)

    def test_what_only_linalg_holds(self):
        cases = [
            (Function(lambda x: x - x.mean(0)), "batch", samples((2, 3), (5, 3))),
            (Function(lambda x: x * x.shape[0]), "batch", samples((2, 3), (5, 3))),
            (nn.Linear(4, 3).eval(), BOTH, samples((1, 5, 4), (3, 2, 4))),
            (nn.Conv2d(1, 1, 3, 2).eval(), [{2: "height"}], samples((1, 1, 8, 3), (1, 1, 11, 3))),
        ]
        for module, dynamic, inputs in cases:
            self.assert_converts(module, *inputs, dialects=["linalg"], dynamic=dynamic)
            for dialect in ("tosa", "relay"):
                self.assert_refuses("linalg may", module, inputs[0], to=dialect, dynamic=dynamic)

    def test_trace_that_holds_only_at_some_sizes_is_refused(self):
        cases = {
            "fixes axis 0 of input 0": lambda x: sum(x[row] for row in range(x.shape[0])),
            "a batch of 1 than": lambda x: x[:, None].squeeze(),
            "a slice past the end": lambda x: x[:3] + 1,
            "a batch of 11 than": lambda x: x * 2 if x.shape[0] > 10 else -x,
            "a batch of 4 than": lambda x: x * 2 if x.shape[0] % 4 == 0 else -x,
        }
        zeros = [torch.zeros(5, 3)]
        for pattern, function in cases.items():
            self.assert_refuses(pattern, Function(function), zeros, to="linalg", dynamic="batch")
        far = Function(lambda x: x * 2 if x.shape[0] > 10000 else -x)
        with self.assertWarnsRegex(PrecastWarning, "from a batch of 10001 on"):
            convert(far, zeros, to="linalg", dynamic="batch")

    def test_bad_requests(self):
        add, x = Function(torch.add), [torch.ones(2), torch.ones(1)]
        self.assert_refuses("dynamic has 'width'", add, x, dynamic="width")
        self.assert_refuses("which no input has", add, x, dynamic="length")
        self.assert_refuses("2 in input 0, but 1 in input 1", add, x, dynamic="batch")
        self.assert_refuses("1 entries for 2 inputs", add, x, dynamic=[{0: "batch"}])
        self.assert_refuses("axis 1 of input 0", add, x, dynamic=[{1: "batch"}, None])
        self.assert_refuses("dynamic is True", add, x, dynamic=True)

    def test_a_way_behind_another_condition(self):
        for condition in (lambda b, n: n > 8 and n % 8 == 0, lambda b, n: b > 5 and n > 8):
            module = Function(lambda x, holds=condition: x * 2 if holds(*x.shape) else x + 1)
            options = {"to": "linalg", "dynamic": ("batch", "length")}
            self.assert_refuses("takes another way", module, [torch.ones(4, 6)], **options)
