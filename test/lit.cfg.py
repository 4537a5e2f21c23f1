"""The lit suite. A test is a .mlir, .test or .py file with RUN lines."""

import os
import platform
import shlex
import shutil
import subprocess
from pathlib import Path

import lit.formats

config.name = "Precast"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".test", ".py"]
config.excludes = ["lit.cfg.py", "Inputs", "helpers", "large"]
config.test_source_root = str(Path(config.source_root, "test"))
config.test_exec_root = str(Path(config.build_root, "test"))

tools = [f"{config.build_root}/bin", config.llvm_tools, str(Path(config.python).parent)]
config.environment["PATH"] = os.pathsep.join([*tools, os.environ["PATH"]])
python_path = [f"{config.test_source_root}/helpers", f"{config.source_root}/tools"]
config.environment["PYTHONPATH"] = os.pathsep.join(python_path)
config.environment["PRECAST_TOOLS"] = f"{config.build_root}/bin"
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

plugin = shlex.quote(f"{config.build_root}/lib/libPrecast.so")
stock_opt = f"mlir-opt --load-dialect-plugin={plugin}"
if config.sanitizers:
    config.available_features.add("sanitizers")
    # libMLIR is not instrumented, so its containers look poisoned to code that is.
    config.environment["ASAN_OPTIONS"] = "allow_user_poisoning=0:allocator_may_return_null=1"
    runtime = subprocess.check_output([config.c_compiler, "-print-file-name=libasan.so"], text=True)
    stock_opt = f"env LD_PRELOAD={runtime.strip()} {stock_opt}"

# Which vector kernels this processor can run, by Linux's account and not by Precast's.
processor = set(Path("/proc/cpuinfo").read_text().split())
if platform.machine() == "x86_64" and {"avx2", "f16c"} <= processor:
    config.available_features.add("avx2-f16c")
if platform.machine() == "aarch64" and "asimd" in processor:
    config.available_features.add("neon")

if shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc"):
    config.available_features.add("qemu-aarch64")

validate = (
    "mlir-opt -o /dev/null --tosa-attach-target='specification_version=1.1.draft level=none "
    "profiles=pro_fp,pro_int extensions=bf16,fp8e4m3,fp8e5m2,controlflow,variable,fft,int4,int16,"
    "int64' --tosa-validate=strict-op-spec-alignment"
)
config.environment["PRECAST_VALIDATE"] = validate
config.substitutions += [
    ("%stock-opt", stock_opt),
    ("%validate", validate),
    ("%python", shlex.quote(config.python)),
    ("%libdir", config.install_libdir),
    ("%llvm-tools", shlex.quote(config.llvm_tools)),
    ("%plugin", plugin),
    ("%root", shlex.quote(config.source_root)),
    ("%build", shlex.quote(config.build_root)),
]
