# RUN: rm -rf %t && mkdir %t && env TMPDIR=%t %python %s
"""Ctrl-C ends a call that would never end, and leaves no process and no file."""

import os
import signal
import threading
import time
from pathlib import Path

import precast

ENDLESS = """func.func @main() {
  cf.br ^again
^again:
  cf.br ^again
}"""
CHILDREN = Path(f"/proc/self/task/{os.getpid()}/children")


def runners():
    return [pid for pid in CHILDREN.read_text().split() if b"--compare" in command_of(pid)]


def command_of(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return b""


def once_it_runs(send):
    def wait_and_send():
        while not (found := runners()):
            time.sleep(0.02)
        send(int(found[0]))

    threading.Thread(target=wait_and_send, daemon=True).start()


def ending_of_a_call():
    try:
        precast.compare(ENDLESS, ENDLESS)
    except (KeyboardInterrupt, precast.Error) as ending:
        assert not runners()
        assert not list(Path(os.environ["TMPDIR"]).iterdir())
        return ending


signal.signal(signal.SIGINT, signal.default_int_handler)
once_it_runs(lambda _: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT))
assert isinstance(ending_of_a_call(), KeyboardInterrupt)

once_it_runs(lambda tool: os.kill(tool, signal.SIGKILL))
assert "precast-run was ended by SIGKILL" in ending_of_a_call().cause
