"""The command line of check-accuracy."""

import argparse
import shutil
from pathlib import Path
from typing import NoReturn

import release
from precast import __version__

from .cases import CASES, MODES, PROVED
from .command import CheckParser, cache_for, fail_as

MLIR_OPT = "mlir-opt-22"
PLUGIN = release.PLUGIN
RUNNER = Path("bin/precast-run")


def fail(message: str) -> NoReturn:
    fail_as("check-accuracy", message)


def cache_folder() -> Path:
    return cache_for("accuracy")


def parse_arguments() -> argparse.Namespace:
    names = [case.name for case in CASES]
    parser = CheckParser(
        prog="check-accuracy",
        description="Optimises pretrained models in stock mlir-opt, compares them with PyTorch, "
        "and prints the tables of docs/accuracy.md. Exits with 1 if a target is missed.",
        epilog="The first run installs PyTorch and ONNX Runtime (see tools/model-env --help) and "
        f"downloads the models. Exports and other tools' results are kept in {cache_folder()}.",
        models=names,
    )
    parser.add_argument(
        "--only",
        action="append",
        choices=MODES,
        help=f"just the rows of this type, where {PROVED} is f16 with evidence=proved; may repeat",
    )
    parser.add_argument(
        "--no-peers",
        dest="peers",
        action="store_false",
        help="leave out the rows of other ways to narrow a transformer",
    )
    parser.add_argument("--release", metavar="DIR", type=Path, help=release.HELP)
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    arguments = parser.parse_known_models()
    arguments.work = [
        (case, modes)
        for case in CASES
        if case.name in (arguments.models or names)
        if (modes := [mode for mode in case.modes if mode in (arguments.only or MODES)])
    ]
    if not arguments.work:
        fail(f"there are no {' or '.join(arguments.only)} rows for {', '.join(arguments.models)}")
    # Where no row has peers, they need not be installed.
    arguments.peers &= any(
        not case.is_resnet and modes != [PROVED] for case, modes in arguments.work
    )
    for file in (PLUGIN, RUNNER):
        if not (arguments.build / file).is_file():
            fail(
                f"there is no {arguments.build / file}; run tools/quickstart build, or give --build"
            )
    if not shutil.which(MLIR_OPT):
        fail(f"{MLIR_OPT} is not on PATH; run tools/quickstart build")
    return arguments
