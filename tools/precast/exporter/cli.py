"""The command line of precast-export.

It also checks the paths, so that a mistake shows before an install, a download or an export.
"""

import argparse
import sys
from pathlib import Path
from typing import NoReturn

from .. import __version__
from .._errors import Error
from .._files import check_output
from . import DIALECTS

DEFAULT_SEQUENCE_LENGTH = 128


def fail(message: str) -> NoReturn:
    sys.exit(f"precast-export: error: {message}")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        fail(f"{message} (see --help)")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive integer")
    return int(text)


def _dynamic_axes(text: str) -> tuple[str, ...]:
    names = tuple(text.split(","))
    if not set(names) <= {"batch", "length"}:
        raise argparse.ArgumentTypeError(f"'{text}' is not batch, length or batch,length")
    return names


def _could_be_hub_name(model: str) -> bool:
    """As in "bert-base-uncased" or "timm/resnet18.a1_in1k"."""
    return bool(model) and not model.startswith(("/", ".", "~")) and model.count("/") <= 1


def _check_model(model: str, output: Path) -> None:
    folder = Path(model)
    if folder.is_file():
        fail(f"{model} is a file; give the folder that holds config.json and the weights")
    if not folder.is_dir():
        if not _could_be_hub_name(model):
            fail(f"there is no folder '{model}'")
        return
    if not (folder / "config.json").is_file():
        fail(f"{model} has no config.json, so it is not a transformers or timm model")
    own_files = (file for file in folder.iterdir() if file.suffix not in (".mlir", ".mlirbc"))
    if any(file.resolve() == output.resolve() for file in own_files):
        fail(f"cannot write {output}: it is one of the model's own files")


def parse_arguments() -> argparse.Namespace:
    parser = _Parser(
        prog="precast-export",
        description="Writes a transformers or timm model, with its weights, as MLIR 22. "
        "It needs PyTorch and torch-mlir, which come with pip install 'precast-mlir[export]'. "
        "In a checkout, tools/precast-export installs its own on the first run.",
        epilog="example: precast-export timm/resnet18.a1_in1k -o model.mlirbc",
        allow_abbrev=False,
    )
    parser.add_argument("model", metavar="MODEL", help="a name on huggingface.co, or a folder")
    parser.add_argument(
        "-o",
        dest="output",
        metavar="FILE",
        type=Path,
        required=True,
        help="where to write: bytecode if it ends in .mlirbc, otherwise text",
    )
    parser.add_argument(
        "--to",
        choices=DIALECTS,
        default="tosa",
        help="the dialect (default: tosa); relay is for convolutional networks",
    )
    parser.add_argument(
        "--batch-size", metavar="N", type=_positive, default=1, help="rows a batch (default: 1)"
    )
    parser.add_argument(
        "--sequence-length",
        metavar="N",
        type=_positive,
        help=f"tokens a row, for text models (default: {DEFAULT_SEQUENCE_LENGTH})",
    )
    parser.add_argument(
        "--dynamic",
        metavar="AXES",
        type=_dynamic_axes,
        default=(),
        help="the sizes to leave open: batch, length or batch,length; linalg holds the most",
    )
    parser.add_argument(
        "--pool",
        action="store_true",
        help="give a sentence-transformers model's embeddings, not its last hidden state",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    arguments = parser.parse_args()
    try:
        check_output(arguments.output)
    except Error as error:
        fail(str(error))
    _check_model(arguments.model, arguments.output)
    return arguments
