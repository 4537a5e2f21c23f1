"""Builds the release that the benchmark and the accuracy check measure against.

Their launchers import this before PyTorch is installed, so it keeps to the standard library.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

COMMIT = "756fb25"
OPT = Path("bin/precast-opt")
PLUGIN = Path("lib/libPrecast.so")
HELP = f"a build folder of the release {COMMIT} (default: build it from git history, once)"

_CHECKOUT = Path(__file__).resolve().parents[1]


class ReleaseError(Exception):
    """The release cannot be built, or is not where it was said to be."""


def _call(*command: str | Path) -> None:
    advice = "give a build folder of it with --release"
    if not shutil.which(command[0]):
        raise ReleaseError(f"building the release {COMMIT} needs {command[0]}; or {advice}")
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = (done.stdout + done.stderr).strip()[-1000:]
        raise ReleaseError(f"cannot build the release {COMMIT}; {advice}. {command[0]}: {cause}")


def _build(folder: Path) -> None:
    print(f"building the release {COMMIT} in {folder}", file=sys.stderr, flush=True)
    source, archive = folder / "source", folder / "source.tar"
    source.mkdir(parents=True, exist_ok=True)
    _call("git", "-C", _CHECKOUT, "archive", f"--output={archive}", COMMIT)
    _call("tar", "-xf", archive, "-C", source)
    archive.unlink()
    _call("cmake", "-S", source, "-B", folder / "build", "-G", "Ninja", "-DPRECAST_BUILD_TESTS=OFF")
    _call("cmake", "--build", folder / "build")


def _missing_file(build: Path) -> Path | None:
    return next((build / file for file in (OPT, PLUGIN) if not (build / file).is_file()), None)


def release_build(given: Path | None) -> Path:
    """The folder that the user gave, or else one in the cache."""
    if given:
        if missing := _missing_file(given):
            raise ReleaseError(f"--release needs a build folder, but there is no {missing}")
        return given.resolve()
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve()
    folder = cache / "precast" / f"release-{COMMIT}"
    if _missing_file(folder / "build"):
        _build(folder)
    return folder / "build"
