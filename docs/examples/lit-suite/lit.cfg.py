"""A regression suite that loads an installed Precast into stock mlir-opt.

    /usr/lib/llvm-22/bin/lit -v . [--param llvm=LLVM_BIN] [--param output=FOLDER]

pkg-config finds the plugin, so set PKG_CONFIG_PATH for a prefix of your own.
"""

import os
import shlex
import subprocess

import lit.formats

config.name = "downstream"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = lit_config.params.get("output")

llvm = lit_config.params.get("llvm", "/usr/lib/llvm-22/bin")
config.environment["PATH"] = os.pathsep.join([llvm, os.environ["PATH"]])

# pkg-config writes its answer as a shell would read it.
answer = subprocess.check_output(["pkg-config", "--variable=plugin", "precast"], text=True)
plugin = shlex.quote(" ".join(shlex.split(answer)))
config.substitutions.append(("%opt", f"mlir-opt --load-dialect-plugin={plugin}"))
