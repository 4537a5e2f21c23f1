#!/usr/bin/env python3
"""Takes four full-size models through Precast into IREE and XLA, and prints the tables of
docs/deploying.md. Exits with 1 if a target is missed.

Run it with .venv/bin/python, which tools/quickstart test sets up. The first run installs PyTorch
(see tools/model-env --help) and downloads two models.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test/helpers"))

from deploy import flax_models  # noqa: E402
from deploy.costs import measure_costs  # noqa: E402
from deploy.exports import Export, load_export  # noqa: E402
from deploy.recipes import blocks, make_checkout, run_commands  # noqa: E402
from deploy.targets import LEAST_COSINE, deploy  # noqa: E402
from deploy.toolchain import StepError, call  # noqa: E402

PLUGIN = "lib/libPrecast.so"


def from_torch(path, **traits):
    script = ROOT / "test/helpers/deploy/torch_models.py"
    requirements = ROOT / "tools/accuracy/requirements.txt"
    call(ROOT / "tools/model-env", "-r", requirements, script, path.parent, path.stem)
    return load_export(path, **traits)


def as_tosa(path, batch):
    """ResNet-18 again. IREE's kernels for it depend on the dialect and on the batch."""
    samples = from_torch(path.with_stem("resnet18")).samples[-batch:]
    call(
        ROOT / "tools/precast-export", "timm/resnet18.a1_in1k", f"--batch-size={batch}", "-o", path
    )
    return Export(path, [[np.concatenate(arrays) for arrays in zip(*samples, strict=True)]])


MODELS = {
    "resnet18": lambda path: from_torch(path, has_batch_norms=True),
    "minilm": lambda path: from_torch(path, is_transformer=True),
    "flax-resnet": lambda path: flax_models.resnet(
        path, (64, 64, 128, 128, 256, 256, 512, 512), classes=1000, size=224, batches=(1,) * 4
    ),
    "flax-gpt": lambda path: flax_models.decoder(
        path, length=64, tokens=8192, width=384, heads=6, layers=6
    ),
}
MODELS_FOR_COSTS = {
    "resnet18-tosa": lambda path: as_tosa(path, batch=1),
    "resnet18-tosa-4": lambda path: as_tosa(path, batch=4),
    **MODELS,
}


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*cells):
    print_row(*cells)
    print(f"{'|---' * len(cells)}|")


def check_targets(stock_opt, names, folder):
    print_header("Model", "Type", "Norm ops", "Narrow", "Bytes", "Cosine in IREE", "In XLA")
    misses = []
    for name in names:
        export = MODELS[name](folder / f"{name}.mlir")
        for precision in LEAST_COSINE:
            outcome = deploy(stock_opt, export, precision, folder)
            norms = "{} to {}".format(*outcome.norm_ops) if outcome.norm_ops else ""
            shares = f"{outcome.narrow_percent:.1f}%", f"{outcome.bytes_left:.1%}"
            cosines = [f"{cosine:.7f}" for cosine in outcome.cosines.values()]
            print_row(name, precision, norms, *shares, *[*cosines, ""][:2])
            misses += [f"{name} in {precision}: {miss}" for miss in outcome.misses()]
    return misses


def check_recipes(build, folder):
    """The page's two recipes that start in PyTorch, from their first step."""
    sample = MODELS["resnet18"](folder / "resnet18.mlir").samples[0]
    cosines = {"TOSA": run_commands("TOSA", make_checkout(folder / "tosa", build), sample, True)}
    checkout = make_checkout(folder / "linalg", build)
    prelude = (
        f"import sys; sys.path.append({str(ROOT / 'test/helpers')!r})\n"
        "from deploy.torch_models import resnet18\n"
        "model, [(x,), *_], _ = resnet18()\n"
    )
    call(ROOT / "tools/model-env", "-c", prelude + blocks("linalg", "python")[0], cwd=checkout)
    cosines["linalg"] = run_commands("linalg", checkout, sample)
    print_header("Recipe", "Cosine in IREE")
    for recipe, cosine in cosines.items():
        print_row(recipe, f"{cosine:.7f}")
    least = LEAST_COSINE["f16"]
    return [f"the recipe for {name}" for name, cosine in cosines.items() if not cosine >= least]


def print_costs(build, names, folder):
    print_header("Model", "Form", ".vmfb", "Time", "Against f32", "Cosine")
    for name in names:
        export = MODELS_FOR_COSTS[name](folder / f"{name}.mlir")
        costs = measure_costs(build / "bin/precast-opt", export, folder)
        for form, cost in costs.items():
            size, time = f"{cost.file_bytes / 1e6:.1f} MB", f"{cost.seconds * 1e3:.0f} ms"
            ratio = f"{cost.seconds / costs['f32'].seconds:.1f}"
            print_row(name, form, size, time, ratio, f"{cost.cosine:.7f}")


def run(arguments, folder):
    """Gives the targets that were missed."""
    build, names = arguments.build.resolve(), arguments.models
    if arguments.recipes:
        return check_recipes(build, folder)
    if arguments.costs:
        print_costs(build, names, folder)
        return []
    stock_opt = ["mlir-opt-22", f"--load-dialect-plugin={build / PLUGIN}"]
    return check_targets(stock_opt, names, folder)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", metavar="MODEL", nargs="*", help=f"any of {', '.join(MODELS)}")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--costs", action="store_true", help="measure sizes and times instead")
    instead.add_argument("--recipes", action="store_true", help="run the page's recipes instead")
    parser.add_argument(
        "--build", metavar="DIR", type=Path, default=ROOT / "build", help="Precast's build folder"
    )
    parser.add_argument(
        "--keep", metavar="DIR", type=Path, help="leave all files in a new folder in this one"
    )
    arguments = parser.parse_args()
    known = MODELS_FOR_COSTS if arguments.costs else MODELS
    arguments.models = arguments.models or list(known)
    for name in arguments.models:
        if name not in known:
            sys.exit(f"error: unknown model '{name}'; the models are: {', '.join(known)}")
    if arguments.keep and not arguments.keep.is_dir():
        sys.exit(f"error: there is no folder {arguments.keep}")
    if not (arguments.build / PLUGIN).is_file():
        sys.exit(f"error: there is no {arguments.build / PLUGIN}; run tools/quickstart build")
    return arguments


def main():
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as temporary:
        folder = tempfile.mkdtemp(prefix="deploy-", dir=arguments.keep or temporary)
        try:
            misses = run(arguments, Path(folder).resolve())
        except StepError as error:
            sys.exit(f"error: {error}")
    for miss in misses:
        print(f"missed: {miss}", file=sys.stderr)
    sys.exit(1 if misses else 0)


if __name__ == "__main__":
    main()
