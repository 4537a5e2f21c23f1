"""What the command lines of the checks on pretrained models share. Only the standard library."""

import argparse
import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import NoReturn


def fail_as(program: str, message: str) -> NoReturn:
    sys.exit(f"{program}: error: {message}")


def cache_for(name: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "precast", name)


def add_build_option(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument(
        "--build",
        metavar="DIR",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "build",
        help=f"{meaning} (default: build, in this checkout)",
    )


class CheckParser(argparse.ArgumentParser):
    """Takes some of the models by name, and a build folder."""

    def __init__(self, prog: str, description: str, epilog: str, models: Collection[str]) -> None:
        super().__init__(prog=prog, description=description, epilog=epilog, allow_abbrev=False)
        self._models = models
        self.add_argument(
            "models", metavar="MODEL", nargs="*", help=f"any of {', '.join(models)} (default: all)"
        )
        add_build_option(self, "Precast's build folder")

    def error(self, message: str) -> NoReturn:
        fail_as(self.prog, f"{message} (see --help)")

    def parse_known_models(self) -> argparse.Namespace:
        arguments = self.parse_args()
        for name in arguments.models:
            if name not in self._models:
                known = ", ".join(self._models)
                fail_as(self.prog, f"unknown model '{name}'; the models are: {known}")
        return arguments
