"""The pooling of sentence-transformers models."""

import json
import subprocess

import torch
from export_checks import PADDED, TOOLS, ExportCase, small_bert
from precast import Error
from precast.exporter.convert import convert
from precast.exporter.models import load_model
from precast.exporter.output import write_module
from safetensors.torch import save_file
from torch.nn.functional import normalize

# Each takes the states of one text's own tokens.
MODES = {
    "cls": lambda states: states[0],
    "max": lambda states: states.amax(0),
    "mean": lambda states: states.mean(0),
    "mean_sqrt_len_tokens": lambda states: states.sum(0) / len(states) ** 0.5,
    "lasttoken": lambda states: states[-1],
}
MEAN = ("Pooling", {"word_embedding_dimension": 16, "pooling_mode_mean_tokens": True})


class Embeddings(ExportCase):
    def setUp(self):
        super().setUp()
        self.network = small_bert()
        self.network.save_pretrained(self.folder)

    def save_steps(self, *steps):
        listed = [{"path": "", "type": "sentence_transformers.models.Transformer"}]
        for index, (kind, config) in enumerate(steps, 1):
            folder = self.folder / f"{index}_{kind}"
            listed.append({"path": folder.name, "type": f"sentence_transformers.models.{kind}"})
            if config is not None:
                folder.mkdir(exist_ok=True)
                (folder / "config.json").write_text(json.dumps(config))
        (self.folder / "modules.json").write_text(json.dumps(listed))

    def pooled(self, inputs, modes):
        texts = zip(self.network(*inputs).last_hidden_state, inputs[1].bool(), strict=True)
        rows = [torch.cat([MODES[mode](states[mask]) for mode in modes]) for states, mask in texts]
        return torch.stack(rows)

    def test_every_mode_with_padding_on_either_side(self):
        modes = list(reversed(MODES))
        self.save_steps(("Pooling", {"pooling_mode": modes}))
        for dialect in ("tosa", "linalg"):
            write_module(convert(self.folder, PADDED, to=dialect), self.exported)
            for inputs in (PADDED, [tensor.flip(1) for tensor in PADDED]):
                self.assert_gives(self.exported, inputs, self.pooled(inputs, modes))

    def test_command_pools_when_asked(self):
        flags = {"pooling_mode_mean_tokens": True, "pooling_mode_cls_token": True}
        dense = {"in_features": 32, "out_features": 5, "bias": True}
        dense["activation_function"] = "torch.nn.modules.activation.Tanh"
        self.save_steps(("Pooling", flags), ("Dense", dense), ("Normalize", None))
        linear = torch.nn.Linear(32, 5)
        save_file(linear.state_dict(prefix="linear."), self.folder / "2_Dense/model.safetensors")
        options = ["--pool", "--to", "linalg", "--dynamic", "batch,length", "-o", self.exported]
        subprocess.run([TOOLS / "precast-export", self.folder, *options], check=True)
        expected = normalize(linear(self.pooled(PADDED, ["cls", "mean"])).tanh())
        self.assert_gives(self.exported, PADDED, expected)

    def test_pooling_lets_the_model_go_narrow(self):
        self.save_steps(MEAN, ("Normalize", None))
        write_module(convert(self.folder, PADDED, to="linalg"), self.exported)
        command = ["precast-opt", "--precast-optimize=precision=f16", self.exported]
        result = subprocess.run(command, check=True, capture_output=True, text=True)
        self.assertNotIn("multiply-adds", result.stderr)
        self.assertRegex(result.stdout, r"linalg.matmul ins\([^)]*xf16>")

    def test_without_pooling_it_gives_the_last_hidden_state(self):
        self.save_steps(MEAN)
        expected = self.network(*PADDED).last_hidden_state
        torch.testing.assert_close(load_model(str(self.folder)).module(*PADDED), expected)
        write_module(convert(self.folder, PADDED, pool=False), self.exported)
        self.assert_gives(self.exported, PADDED, expected)
        shape = ["--batch-size", "2", "--sequence-length", "6"]
        command = [TOOLS / "precast-export", self.folder, *shape, "-o", self.exported]
        said = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        self.assertRegex(said, "note: .*--pool")
        self.assert_gives(self.exported, PADDED, expected)

    def test_nothing_is_skipped(self):
        with self.assertRaisesRegex(Error, "no modules.json"):
            load_model(str(self.folder), pool=True)
        dense = {"in_features": 16, "out_features": 5}
        cases = {
            "LayerNorm": [MEAN, ("LayerNorm", {})],
            "weightedmean": [("Pooling", {"pooling_mode_weightedmean_tokens": True})],
            "include_prompt": [("Pooling", {"include_prompt": False})],
            "use_residual": [MEAN, ("Dense", {**dense, "use_residual": True})],
            "mine.Tanh": [MEAN, ("Dense", {**dense, "activation_function": "mine.Tanh"})],
            "holds no weights": [MEAN, ("Dense", dense)],
        }
        for pattern, steps in cases.items():
            self.save_steps(*steps)
            self.assert_refuses(pattern, self.folder)
