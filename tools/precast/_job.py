"""Runs the tools in a scratch folder, and reads their journal (tools/common/Journal.h)."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

from ._errors import Error, warn
from ._launch import environment, program

Entry = dict[str, Any]

# The tools' messages name flags, which a caller of this package knows as keywords.
_KEYWORDS = {
    "--axis": "axis",
    "--function": "function",
    "--group": "group",
    "--input": "array",
    "--max-bytes": "max_bytes",
    "--max-channel-error": "max_channel_error",
    "--max-error": "max_error",
    "--max-kl": "max_kl",
    "--precision": "precision",
    "--seed": "seed",
    "--tolerance": "tolerance",
    "precast-run --record-ranges": "samples=",
}
_FLAG = re.compile(rf"(?<!\S)({'|'.join(_KEYWORDS)})(?![\w-])")


class Journal:
    """What one run of a tool said."""

    def __init__(self, output: bytes) -> None:
        self._entries: list[Entry] = [json.loads(line) for line in output.splitlines()]

    def of(self, *kinds: str) -> list[Entry]:
        """The entries of these kinds, in order, and without their kind."""
        chosen = (entry for entry in self._entries if entry["kind"] in kinds)
        return [{key: value for key, value in each.items() if key != "kind"} for each in chosen]

    def messages(self, *kinds: str) -> list[str]:
        return [str(_as_error(entry)) for entry in self.of(*kinds)]

    def first_error(self) -> Error | None:
        """With the notes that follow it. Any later error is most likely its effect."""
        for index, entry in enumerate(self._entries):
            if entry["kind"] == "error":
                notes = (
                    each["message"] for each in self._entries[index:] if each["kind"] == "note"
                )
                error = _as_error(entry)
                return Error("\nnote: ".join([error.cause, *notes]), error.place)
        return None


def _as_error(entry: Entry) -> Error:
    return Error(_FLAG.sub(lambda flag: _KEYWORDS[flag[0]], entry["message"]), entry.get("place"))


class Ending(NamedTuple):
    status: int  # Negative for a signal.
    output: bytes
    said: str  # On the standard error stream.

    def as_error(self, tool: str) -> Error:
        if self.status > 0:
            return Error(self.said or f"{tool} failed")
        name = signal.Signals(-self.status).name
        guess = ", as it is when memory runs out" if name == "SIGKILL" else ""
        return Error(f"{tool} was ended by {name}{guess}\n{self.said}".strip())


class Job:
    """One call of the package. The tools run in its folder, so messages give plain names."""

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory(prefix="precast-")
        self.folder = Path(self._scratch.name).absolute()
        self.variables = {"PRECAST_JOURNAL": "1"}  # Added to the tools' environment.
        self._warned: set[str] = set()
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()

    def run(
        self, tool: str, arguments: Iterable[str | Path], prints_remarks: bool = False
    ) -> Journal:
        """Gives the tool's warnings, and raises its error."""
        ending = self._start_and_wait(tool, arguments)
        if ending.status == -signal.SIGINT:
            raise KeyboardInterrupt
        if ending.status < 0:
            raise ending.as_error(tool)
        journal = Journal(ending.output)
        self._pass_on(journal, prints_remarks)
        if error := journal.first_error():
            raise error
        if ending.status and not journal.of("failure"):
            raise ending.as_error(tool)
        return journal

    def _start_and_wait(self, tool: str, arguments: Iterable[str | Path]) -> Ending:
        try:
            process = subprocess.Popen(
                [tool, *arguments],
                executable=program(tool),
                cwd=self.folder,
                env=environment() | self.variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=None if os.isatty(2) else subprocess.PIPE,  # A terminal shows the progress.
            )
        except OSError as error:
            raise Error(f"cannot start {program(tool)}: {error.strerror}") from error
        with process:
            try:
                output, said = process.communicate()
            finally:
                # After Ctrl-C, the tool must be gone before its folder is.
                process.kill()
                process.wait()
        return Ending(process.returncode, output, (said or b"").decode(errors="replace").strip())

    def _pass_on(self, journal: Journal, prints_remarks: bool) -> None:
        if prints_remarks:
            for message in journal.messages("remark"):
                print(message, file=sys.stderr)
        # A remark that nobody asked for is about work that was left undone.
        for message in journal.messages("warning", *([] if prints_remarks else ["remark"])):
            if message not in self._warned:
                self._warned.add(message)
                warn(message)
