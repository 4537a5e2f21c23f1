"""Exports small seeded models, and compares what precast-run makes of them with PyTorch.

Run it as `tools/model-env test/large/exporter.py`, with precast-run on PATH. It downloads no model.
"""

import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from PIL import Image
from precast import Error
from precast.exporter.models import load_model
from precast.exporter.output import write_module
from precast.exporter.relay import to_relay
from precast.exporter.tosa import to_tosa
from safetensors.torch import load_file, save_file
from torch import nn

EXPORT = Path(__file__).resolve().parents[2] / "tools" / "precast-export"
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


class Exporter(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="modèle à ")))
        self.exported = self.folder / "model.mlirbc"

    def assert_gives(self, path, inputs, expected):
        command = ["precast-run", path, "--output", self.folder / "y.npy"]
        for index, tensor in enumerate(inputs):
            np.save(self.folder / f"x{index}.npy", tensor.numpy())
            command += ["--input", self.folder / f"x{index}.npy"]
        subprocess.run(command, check=True)
        wanted = expected.detach().numpy()
        np.testing.assert_allclose(
            np.load(self.folder / "y.npy"), wanted, 0, 1e-4 * np.abs(wanted).max(), strict=True
        )

    def assert_exports(self, network, inputs, expected):
        network.save_pretrained(self.folder)
        write_module(to_tosa(load_model(str(self.folder)).module, inputs), self.exported)
        self.assert_gives(self.exported, inputs, expected)

    def test_command_writes_text_for_a_padded_batch(self):
        network, text = small_bert(), self.folder / "model.mlir"
        network.save_pretrained(self.folder)
        shape = ["--batch-size", "2", "--sequence-length", "6"]
        subprocess.run([EXPORT, self.folder, *shape, "-o", text], check=True)
        self.assertIn('loc("encoder.layer.0.attention.self.query")', text.read_text())
        self.assert_gives(text, PADDED, network(*PADDED).last_hidden_state)

    def test_causal_model_gives_logits(self):
        config = transformers.GPT2Config(vocab_size=20, n_embd=16, n_layer=1, n_head=2)
        network = as_if_trained(transformers.GPT2LMHeadModel(config))
        self.assert_exports(network, PADDED, network(PADDED[0], attention_mask=PADDED[1]).logits)
        table = network.transformer.wte.weight.detach().numpy()
        stored = self.exported.read_bytes()
        self.assertEqual((stored.count(table.tobytes()), stored.count(table.T.tobytes())), (1, 0))

    def test_rotary_model_with_shared_keys(self):
        config = transformers.LlamaConfig(
            vocab_size=20, num_key_value_heads=1, tie_word_embeddings=True, **SMALL
        )
        network = as_if_trained(transformers.LlamaForCausalLM(config))
        self.assert_exports(network, PADDED, network(PADDED[0], attention_mask=PADDED[1]).logits)

    def export_promises(self, *options):
        """The command's messages, and the promises in its output."""
        text = self.folder / "model.mlir"
        command = [EXPORT, self.folder, *options, "-o", text]
        said = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        found = re.findall(r"precast.range = array<f64: ([^,]+), ([^>]+)>", text.read_text())
        return said, [(float(low), float(high)) for low, high in found]

    def test_promise_follows_the_processor(self):
        config = transformers.ViTConfig(image_size=16, patch_size=8, num_labels=5, **SMALL)
        transformers.ViTForImageClassification(config).save_pretrained(self.folder)
        said, promises = self.export_promises()
        self.assertIn("warning: the input has no precast.range", said)
        self.assertEqual(promises, [])
        transformers.ViTImageProcessor(
            size={"height": 16, "width": 16}, image_mean=[0.5, 0.25, 0.5], image_std=[0.2, 0.25, 1]
        ).save_pretrained(self.folder)
        # -0.5 / 0.2 and 0.75 / 0.25, and a hundredth for rounding.
        self.assertEqual(self.export_promises()[1], [(-2.51, 3.01)])

    def test_encoder_decoder_gives_its_encoder(self):
        config = transformers.T5Config(vocab_size=20, d_model=16, d_ff=32, num_layers=1)
        network = as_if_trained(transformers.T5ForConditionalGeneration(config))
        self.assert_exports(network, PADDED, network.encoder(*PADDED).last_hidden_state)

    def test_image_transformer(self):
        config = transformers.ViTConfig(image_size=16, patch_size=8, num_labels=5, **SMALL)
        network = as_if_trained(transformers.ViTForImageClassification(config))
        images = torch.randn(2, 3, 16, 16)
        self.assert_exports(network, (images,), network(images).logits)

    def test_timm_folder_in_both_dialects(self):
        network = as_if_trained(timm.create_model("test_resnet"))
        config = {"architecture": "test_resnet", "pretrained_cfg": network.pretrained_cfg}
        (self.folder / "config.json").write_text(json.dumps(config))
        save_file(network.state_dict(), self.folder / "model.safetensors")
        images = torch.randn(1, 3, 64, 64)
        for convert in (to_tosa, to_relay):
            with self.subTest(convert.__name__):
                write_module(convert(load_model(str(self.folder)).module, (images,)), self.exported)
                self.assert_gives(self.exported, (images,), network(images))

    def test_promise_of_a_timm_model_in_both_dialects(self):
        network = timm.create_model("test_resnet")
        normal = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}
        config = {"architecture": "test_resnet", "pretrained_cfg": network.pretrained_cfg | normal}
        (self.folder / "config.json").write_text(json.dumps(config))
        save_file(network.state_dict(), self.folder / "model.safetensors")
        for dialect in ("tosa", "relay"):
            # -0.485 / 0.229 is -2.118, and 0.594 / 0.225 is 2.64.
            self.assertEqual(self.export_promises("--to", dialect)[1], [(-2.12, 2.65)])
        noise = np.random.default_rng(0).choice(np.uint8([0, 255]), (20, 20, 3))
        (pixels,) = load_model(str(self.folder)).preprocess([Image.fromarray(noise)])
        self.assertTrue(-2.12 <= pixels.min() < -2.1 and 2.6 < pixels.max() <= 2.65)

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

    def test_missing_weight_is_named_and_the_old_output_stays(self):
        small_bert().save_pretrained(self.folder)
        weights = load_file(self.folder / "model.safetensors")
        del weights["embeddings.LayerNorm.bias"]
        save_file(weights, self.folder / "model.safetensors")
        self.exported.write_text("old")
        command = [EXPORT, self.folder, "-o", self.exported]
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "error: .*embeddings.LayerNorm.bias")
        self.assertEqual(self.exported.read_text(), "old")


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    unittest.main(warnings="ignore")
