"""The exporter in a user's environment, which may lack some of its packages."""

import contextlib
import subprocess
import sys

import manual
from export_checks import ExportCase

ALL = ("torch", "torch_mlir", "timm", "transformers", "numpy")
ADVICE = "pip install 'precast-mlir[export]'"
COMMAND = "from precast.exporter.__main__ import main; main()"
CONVERT = "from precast.exporter.convert import convert; "


def without(packages, program, *arguments):
    hide = f"import sys; sys.modules.update(dict.fromkeys({packages})); "
    command = [sys.executable, "-c", hide + program, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


class Packages(ExportCase):
    def test_command_line_needs_none(self):
        self.assertIn("--dynamic", without(ALL, COMMAND, "--help").stdout)
        result = without(ALL, COMMAND, "a/b", "--dynamic", "width", "-o", self.exported)
        self.assertRegex(result.stderr, r"\Aprecast-export: error: .*'width' is not batch.*\n\Z")

    def test_the_manual_s_script_for_model_env(self):
        with contextlib.chdir(self.folder):
            names = manual.run("docs/export.md", "model-env")
        self.assert_gives(self.folder / "gpt2.mlirbc", names["inputs"], names["expected"])

    def test_missing_package_is_one_error(self):
        result = without(["timm"], COMMAND, "a/b", "-o", self.exported)
        said = f"precast-export: error: exporting needs timm: {ADVICE}\n"
        self.assertEqual((result.returncode, result.stderr), (1, said))
        self.assertIn(ADVICE, without(ALL, CONVERT + "convert(object())").stderr)

    def test_own_module_needs_only_torch_and_torch_mlir(self):
        others = ("timm", "transformers", "torchvision", "huggingface_hub", "PIL", "safetensors")
        export = "import torch; print(convert(torch.nn.Tanh().eval(), [torch.ones(2)]))"
        self.assertIn("tosa.tanh", without(others, CONVERT + export).stdout)
