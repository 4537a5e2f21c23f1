"""Builds the wheel, checks what it holds, and uses it as a user would.

    .venv/bin/python test/large/pip-install.py [--quick]

It needs the packages of .ci/requirements.txt, and takes the last commit. A new environment gets the
wheel, JAX, IREE and PyPI's PyTorch, 6 GB in all, and runs the manual's examples in a mount
namespace from which the system's MLIR is hidden. Then the same follows an install from a git URL.

With --quick, as in CI, it takes the working tree, and runs test/Python on the wheel with this
environment's JAX and IREE.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_BYTES = 100_000_000  # PyPI's limit.
TOOLS = ("precast-opt", "precast-run", "precast-tune", "precast-translate", "precast-export")
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")
CLEAN = {
    key: value for key, value in os.environ.items() if not key.startswith(("PRECAST", "PYTHON"))
}
# All in one process, and with the package first and last among the imports.
EXAMPLES = """
import precast, jax, torch_mlir.ir, iree.compiler.ir, manual
manual.run_jax_examples()
manual.run_pytorch_examples()
"""


def run(*command, **options):
    options.setdefault("env", CLEAN)
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def check_advice_without_mlir(source, work):
    hidden = "--config-settings=cmake.define.CMAKE_DISABLE_FIND_PACKAGE_MLIR=ON"
    command = [sys.executable, *PIP, "wheel", "--no-deps", hidden, "-w", work, source]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode and "apt install libmlir-22-dev" in done.stderr, done


def build_wheel(source, work):
    run(sys.executable, *PIP, "wheel", "--no-deps", "-w", work, source)
    (wheel,) = work.glob("precast_mlir-*-py3-none-*.whl")
    assert wheel.stat().st_size < MOST_BYTES
    audit = " ".join(run(sys.executable, "-m", "auditwheel", "show", wheel).split())
    tag = re.search(r'is consistent with the following platform tag: "(manylinux\w+)"', audit)
    assert tag, audit
    print(f"{wheel.name}: {wheel.stat().st_size:,} bytes, fit for {tag[1]}")
    return wheel


def check_installed(packages, commands, environment):
    program = packages / "precast/bin/precast-tools"
    symbols = run("nm", "--dynamic", "--defined-only", "--demangle", program)
    assert not re.search("mlir|llvm|precast", symbols, re.IGNORECASE), symbols
    outside = re.findall(rf"(\S+)\.so\S* => (?!{re.escape(str(packages))})", run("ldd", program))
    assert set(outside) <= {"libc", "libm", "libmvec", "libz", "libgcc_s", "libstdc++"}, outside
    (version,) = (folder.stem.split("-")[1] for folder in packages.glob("precast_mlir-*"))
    for tool in TOOLS:
        assert version in run(commands / tool, "--version", env=environment), tool


def check_quickly(work):
    check_advice_without_mlir(ROOT, work)
    wheel = build_wheel(ROOT, work)
    packages = work / "packages"
    run(sys.executable, *PIP, "install", "--no-deps", "--target", packages, wheel)
    environment = CLEAN | {
        "PATH": f"{packages}/bin:{os.defpath}",
        "PYTHONPATH": f"{packages}:{ROOT}/test/helpers",
    }
    check_installed(packages, packages / "bin", environment)
    for test in sorted((ROOT / "test/Python").glob("*.py")):
        folder = Path(tempfile.mkdtemp(dir=work))
        run(
            sys.executable,
            test,
            cwd=folder,
            env=environment | {"TMPDIR": tempfile.mkdtemp(dir=work)},
        )
        print(f"{test.name}: ok")


def without_system_mlir(*command):
    """Also hides the libraries of which the wheel has copies."""
    names = "MLIR|LLVM|dnnl|lapack|blas|gfortran|OpenCL"
    files = re.findall(rf"^\s*lib\w*(?:{names})\S* .* => (\S+)$", run("/sbin/ldconfig", "-p"), re.M)
    folder = run("llvm-config-22", "--prefix").strip()
    steps = [f"mount --bind /dev/null {shlex.quote(file)}" for file in files]
    steps += [f"mount -t tmpfs none {shlex.quote(folder)}", 'exec "$@"']
    return ("unshare", "--map-root-user", "--mount", "sh", "-ec", "\n".join(steps), "sh", *command)


def check_examples(venv, work):
    (packages,) = venv.glob("lib/python*/site-packages")
    environment = CLEAN | {"PATH": os.defpath, "PYTHONPATH": f"{ROOT}/test/helpers"}
    check_installed(packages, venv / "bin", environment)
    command = without_system_mlir(venv / "bin/python", "-c", EXAMPLES)
    print(run(*command, cwd=tempfile.mkdtemp(dir=work), env=environment), end="")


def check_fully(work):
    # After a package's name, Debian 12's pip takes no URL without a host.
    url = ROOT.as_uri().replace("file://", "git+file://localhost", 1)
    check_advice_without_mlir(url, work)
    wheel = build_wheel(url, work)
    venv = work / "venv"
    run(sys.executable, "-m", "venv", venv)
    pip = (venv / "bin/python", *PIP)
    run(
        *pip,
        "install",
        f"{wheel}[export]",
        "flax",
        "iree-base-compiler",
        "iree-base-runtime",
        "--constraint",
        ROOT / "test/requirements.txt",
    )
    check_examples(venv, work)
    print("the wheel: ok")
    run(*pip, "uninstall", "--yes", "precast-mlir")
    run(*pip, "install", f"precast-mlir[export] @ {url}")
    check_examples(venv, work)
    print("a git URL: ok")


if sys.argv[1:] not in ([], ["--quick"]):
    sys.exit(__doc__)
with tempfile.TemporaryDirectory() as name:
    (check_quickly if sys.argv[1:] else check_fully)(Path(name))
