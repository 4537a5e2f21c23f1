"""The command line of check-compression."""

import argparse
import os
import sys
from pathlib import Path
from typing import NoReturn

from export import VERSION

MODELS = {
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "distilgpt2": "distilbert/distilgpt2",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
}


def fail(message: str) -> NoReturn:
    sys.exit(f"check-compression: error: {message}")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        fail(f"{message} (see --help)")


def cache_folder() -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(cache, "precast", "compression")


def parse_arguments() -> argparse.Namespace:
    parser = _Parser(
        prog="check-compression",
        description="Compresses pretrained models with Precast, llama.cpp's rules and NNCF, and "
        "prints the table of docs/tuning.md. Exits with 1 if a target is missed.",
        epilog="The first run installs PyTorch, NNCF and IREE (see tools/model-env --help) and "
        f"downloads the models. Exports and other tools' results are kept in {cache_folder()}.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "models", metavar="MODEL", nargs="*", help=f"any of {', '.join(MODELS)} (default: all)"
    )
    parser.add_argument(
        "--build",
        metavar="DIR",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "build",
        help="Precast's build folder (default: build, in this checkout)",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    arguments = parser.parse_args()
    for name in arguments.models:
        if name not in MODELS:
            fail(f"unknown model '{name}'; the models are: {', '.join(MODELS)}")
    arguments.models = arguments.models or list(MODELS)
    tuner = arguments.build / "bin" / "precast-tune"
    if not tuner.is_file():
        fail(f"there is no {tuner}; run tools/quickstart build, or give --build")
    return arguments
