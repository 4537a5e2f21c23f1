"""Folders of transformers and timm, through the command and the `export` package."""

import json
import re
import subprocess

import numpy as np
import timm
import torch
import transformers
from export.models import load_model
from export.output import write_module
from export.relay import to_relay
from export.tosa import to_tosa
from export_checks import PADDED, SMALL, TOOLS, ExportCase, as_if_trained, small_bert
from PIL import Image
from precast import PrecastWarning
from precast.exporter.convert import convert
from safetensors.torch import load_file, save_file

EXPORT = TOOLS / "precast-export"


class Checkpoints(ExportCase):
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
        with self.assertWarnsRegex(PrecastWarning, "no precast.range"):
            convert(self.folder)
        transformers.ViTImageProcessor(
            size={"height": 16, "width": 16}, image_mean=[0.5, 0.25, 0.5], image_std=[0.2, 0.25, 1]
        ).save_pretrained(self.folder)
        # -0.5 / 0.2 and 0.75 / 0.25, and a hundredth for rounding.
        self.assertIn("array<f64: -2.510000e+00, 3.010000e+00>", str(convert(self.folder)))

    def test_encoder_decoder_gives_its_encoder(self):
        config = transformers.T5Config(vocab_size=20, d_model=16, d_ff=32, num_layers=1)
        network = as_if_trained(transformers.T5ForConditionalGeneration(config))
        self.assert_exports(network, PADDED, network.encoder(*PADDED).last_hidden_state)

    def test_whisper_gives_its_encoder(self):
        sizes = dict(d_model=16, num_mel_bins=8, max_source_positions=10)
        for half in ("encoder", "decoder"):
            sizes |= {f"{half}_layers": 1, f"{half}_attention_heads": 2, f"{half}_ffn_dim": 32}
        config = transformers.WhisperConfig(**sizes)
        network = as_if_trained(transformers.WhisperForConditionalGeneration(config))
        network.save_pretrained(self.folder)
        features = torch.randn(1, 8, 20)
        for dialect in ("tosa", "linalg"):
            write_module(convert(self.folder, to=dialect), self.exported)
            self.assert_gives(self.exported, [features], network.model.encoder(features)[0])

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
        for write in (to_tosa, to_relay):
            with self.subTest(write.__name__):
                write_module(write(load_model(str(self.folder)).module, (images,)), self.exported)
                self.assert_gives(self.exported, (images,), network(images))

    def test_promise_of_a_timm_model(self):
        network = timm.create_model("test_resnet")
        normal = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}
        config = {"architecture": "test_resnet", "pretrained_cfg": network.pretrained_cfg | normal}
        (self.folder / "config.json").write_text(json.dumps(config))
        save_file(network.state_dict(), self.folder / "model.safetensors")
        # -0.485 / 0.229 is -2.118, and 0.594 / 0.225 is 2.64.
        self.assertEqual(self.export_promises("--to", "relay")[1], [(-2.12, 2.65)])
        noise = np.random.default_rng(0).choice(np.uint8([0, 255]), (20, 20, 3))
        (pixels,) = load_model(str(self.folder)).preprocess([Image.fromarray(noise)])
        self.assertTrue(-2.12 <= pixels.min() < -2.1 and 2.6 < pixels.max() <= 2.65)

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
