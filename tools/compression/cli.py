"""The command line of check-compression."""

import argparse
from pathlib import Path
from typing import NoReturn

from accuracy.command import CheckParser, cache_for, fail_as
from precast import __version__

MODELS = {
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "distilgpt2": "distilbert/distilgpt2",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
}


def fail(message: str) -> NoReturn:
    fail_as("check-compression", message)


def cache_folder() -> Path:
    return cache_for("compression")


def parse_arguments() -> argparse.Namespace:
    parser = CheckParser(
        prog="check-compression",
        description="Compresses pretrained models with Precast, llama.cpp's rules and NNCF, and "
        "prints the table of docs/tuning.md. Exits with 1 if a target is missed.",
        epilog="The first run installs PyTorch, NNCF and IREE (see tools/model-env --help) and "
        f"downloads the models. Exports and other tools' results are kept in {cache_folder()}.",
        models=MODELS,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    arguments = parser.parse_known_models()
    arguments.models = arguments.models or list(MODELS)
    tuner = arguments.build / "bin" / "precast-tune"
    if not tuner.is_file():
        fail(f"there is no {tuner}; run tools/quickstart build, or give --build")
    return arguments
