"""Runs a command with a terminal as its standard error."""

import os
import pty
import subprocess

CLEAR_LINE = b"\r\033[K"


def shown_on_terminal(*command):
    screen, terminal = pty.openpty()
    subprocess.run(command, stderr=terminal, env={**os.environ, "TERM": "xterm"}, check=True)
    # A prompt marks the end, so that no read waits for more.
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 4096)
    return shown.removesuffix(b"$")
