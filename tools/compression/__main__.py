"""The body of check-compression, which runs inside tools/model-env."""

import sys
import tempfile
import warnings
from pathlib import Path

import transformers
from accuracy import CheckError
from accuracy.table import print_table
from precast import Error

from . import cli
from .checks import HEADER, Checker
from .ours import Workshop
from .subject import Subject


def main() -> int:
    arguments = cli.parse_arguments()
    warnings.simplefilter("ignore", FutureWarning)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    checker = Checker()
    for name in arguments.models:
        try:
            with tempfile.TemporaryDirectory(prefix="precast-compression-") as scratch:
                subject = Subject(name)
                checker.check(subject, Workshop(subject, arguments.build, Path(scratch)))
        except (CheckError, Error, OSError) as error:
            cli.fail(f"{cli.MODELS[name]}: {error}")
        except KeyboardInterrupt:
            return 130
    print_table(HEADER, checker.rows)
    for note in checker.notes:
        print(note)
    return checker.targets.report()


if __name__ == "__main__":
    sys.exit(main())
