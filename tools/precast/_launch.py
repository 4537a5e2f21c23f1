"""Finds Precast's tools, and is the commands that the wheel puts on PATH."""

import os
import signal
import sys
import sysconfig
from functools import partial
from pathlib import Path
from typing import NoReturn


def program(tool: str) -> Path:
    """What to start, with `tool` as its first word. PRECAST_TOOLS may name a build's bin folder."""
    folder = os.environ.get("PRECAST_TOOLS")
    return (
        Path(folder, tool).absolute()
        if folder
        else Path(__file__).with_name("bin") / "precast-tools"
    )


def environment() -> dict[str, str]:
    """The tools must find iree-opt even if this Python's environment is not activated."""
    folders = [*os.get_exec_path(), sysconfig.get_path("scripts")]
    return {**os.environ, "PATH": os.pathsep.join(folders)}


def _become(tool: str) -> NoReturn:
    # Python ignores this signal, and the tool would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execve(program(tool), [tool, *sys.argv[1:]], environment())
    except OSError as error:
        sys.exit(f"{tool}: error: cannot start {program(tool)}: {error.strerror}")


opt = partial(_become, "precast-opt")
run = partial(_become, "precast-run")
translate = partial(_become, "precast-translate")
tune = partial(_become, "precast-tune")
