"""The body of check-accuracy, which runs inside tools/model-env."""

import sys
import tempfile
import warnings
from pathlib import Path

from precast import Error
from release import ReleaseError, release_build

from . import CheckError, cli
from .checks import RESNET_HEADER, TRANSFORMER_HEADER, Checker
from .reference import Reference
from .table import print_table
from .toolchain import Toolchain


def main() -> int:
    arguments = cli.parse_arguments()
    warnings.simplefilter("ignore", FutureWarning)
    with tempfile.TemporaryDirectory(prefix="precast-accuracy-") as scratch:
        checker = Checker(
            tools=Toolchain(arguments.build, Path(scratch)),
            find_release=lambda: Toolchain(release_build(arguments.release), Path(scratch)),
            runs_peers=arguments.peers,
        )
        for case, modes in arguments.work:
            try:
                checker.check(Reference(case, cli.cache_folder()), modes)
            except (CheckError, Error, ReleaseError, OSError) as error:
                cli.fail(f"{case.source}: {error}")
            except KeyboardInterrupt:
                return 130
    print_table(RESNET_HEADER, checker.resnet_rows)
    print_table(TRANSFORMER_HEADER, checker.transformer_rows)
    return checker.targets.report()


if __name__ == "__main__":
    sys.exit(main())
