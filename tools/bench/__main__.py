"""Measures Precast beside memcpy, stock MLIR and other toolkits, and prints a Markdown table."""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import release
from accuracy.command import add_build_option
from precast import Error, __version__

from . import BenchError, copying, memory, networks, repeats, running, scaling, weights
from .measure import Setup
from .table import HEADER

ROWS: dict[str, Callable[[Setup], Iterator[str]]] = {
    **weights.ROWS,
    **networks.ROWS,
    **running.ROWS,
    **scaling.ROWS,
    **repeats.ROWS,
    **copying.ROWS,
    **memory.ROWS,
}


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench",
        description=__doc__,
        epilog=f"rows: {', '.join(ROWS)}. All of them need 16 GB of memory and 8 GB of disk.",
        allow_abbrev=False,
    )
    parser.add_argument("rows", metavar="ROW", nargs="*", help="what to measure (default: all)")
    add_build_option(parser, "the build to measure, which also holds the inputs")
    parser.add_argument("--release", metavar="DIR", type=Path, help=release.HELP)
    parser.add_argument(
        "--quick", action="store_true", help="fewer runs, no 250M tensors and no 2.2 GB weight"
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    arguments = parser.parse_args()
    for row in arguments.rows:
        if row not in ROWS:
            raise BenchError(f"there is no row '{row}'; the rows are: {', '.join(ROWS)}")
    return arguments


def _llvm_tools(build: Path) -> Path:
    """Those of the MLIR that the build uses."""
    if not (build / "bin/precast-opt").is_file():
        raise BenchError(f"{build} has no bin/precast-opt; run tools/quickstart build")
    found = re.search(r"^MLIR_DIR:\w+=(.*)", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
    if not found:
        raise BenchError(f"{build}/CMakeCache.txt does not set MLIR_DIR")
    return Path(found[1]).parents[2] / "bin"


def _machine() -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory_size = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    return (
        f"{name[1] if name else os.uname().machine}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory_size / 2**30:.0f} GiB."
    )


def _measure(row: str, build: Path, llvm: Path, arguments: argparse.Namespace) -> bool:
    """A row that cannot be measured does not stop the others."""
    try:
        with tempfile.TemporaryDirectory(prefix="bench-", dir=build) as scratch:
            setup = Setup(
                build,
                llvm,
                Path(scratch),
                repeats=2 if arguments.quick else 5,
                quick=arguments.quick,
                release=arguments.release,
            )
            for line in ROWS[row](setup):
                print(line, flush=True)
    except (BenchError, Error, release.ReleaseError, OSError) as error:
        print(f"bench: error: {row}: {error}", file=sys.stderr)
        return False
    return True


def main() -> None:
    try:
        arguments = _parse_arguments()
        build = arguments.build.resolve()
        llvm = _llvm_tools(build)
        print(f"{_machine()}\n\n{HEADER}", flush=True)
        measured = [_measure(row, build, llvm, arguments) for row in arguments.rows or ROWS]
    except (BenchError, OSError) as error:
        sys.exit(f"bench: error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0 if all(measured) else 1)


if __name__ == "__main__":
    main()
