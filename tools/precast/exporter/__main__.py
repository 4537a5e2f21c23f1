"""The body of precast-export: the installed command, and what tools/model-env runs."""

import argparse
import sys
import warnings
from typing import Any

from .._errors import Error, PrecastWarning
from . import CHECKPOINT_PACKAGES, cli, require
from .convert import convert


def _say(kind: str, message: object) -> None:
    print(f"precast-export: {kind}: {message}", file=sys.stderr)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _say("warning", " ".join(str(message).split()))


def _export(arguments: argparse.Namespace) -> None:
    import transformers

    from .models import could_be_pooled, load_model
    from .output import write_module

    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    model = load_model(arguments.model, pool=arguments.pool)
    inputs = model.example_inputs(arguments.batch_size, arguments.sequence_length)
    if "length" in arguments.dynamic:
        model.require_length("--dynamic length")
    ranges = model.input_ranges_or_warn()
    module = convert(
        model.module, inputs, to=arguments.to, dynamic=arguments.dynamic, ranges=ranges
    )
    write_module(module, arguments.output)
    signature = module.body.operations[0].attributes["function_type"]
    print(f"wrote {arguments.output}: @main{signature}", file=sys.stderr)
    if could_be_pooled(model):
        _say("note", "this gives the last hidden state; --pool gives the sentence embeddings")


def main() -> None:
    arguments = cli.parse_arguments()
    try:
        require(CHECKPOINT_PACKAGES)
    except Error as error:
        cli.fail(str(error))
    warnings.simplefilter("ignore", FutureWarning)
    warnings.simplefilter("always", PrecastWarning)
    warnings.showwarning = _show_warning
    try:
        _export(arguments)
    except Error as error:
        cli.fail(f"{arguments.model}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
