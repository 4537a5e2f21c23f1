"""The body of precast-export, which runs inside tools/model-env."""

import argparse
import sys
import warnings

import transformers

from .._errors import Error
from . import cli
from .models import ImageModel, load_model
from .output import write_module
from .relay import to_relay
from .tosa import to_tosa


def _export(arguments: argparse.Namespace) -> None:
    model = load_model(arguments.model)
    inputs = model.example_inputs(arguments.batch_size, arguments.sequence_length)
    convert = to_relay if arguments.to == "relay" else to_tosa
    ranges = model.input_ranges()
    module = convert(model.module, inputs, ranges)
    write_module(module, arguments.output)
    signature = module.body.operations[0].attributes["function_type"]
    print(f"wrote {arguments.output}: @main{signature}", file=sys.stderr)
    if isinstance(model, ImageModel) and not ranges:
        print(
            "precast-export: warning: the input has no precast.range, since the model has no "
            "preprocessor_config.json that bounds its pixels",
            file=sys.stderr,
        )


def main() -> None:
    arguments = cli.parse_arguments()
    warnings.simplefilter("ignore", FutureWarning)
    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    try:
        _export(arguments)
    except Error as error:
        cli.fail(f"{arguments.model}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
