"""What the package raises, and what it warns with."""

import itertools
import os
import sys
import traceback
import warnings

_FOLDER = os.path.dirname(__file__) + os.sep


class Error(Exception):
    """A fault in the model, a sample or an option.

    Attributes:
        cause: What is wrong.
        place: Where, as a file with its line and column, or a layer's name. None if nowhere.
    """

    def __init__(self, cause: str, place: str | None = None) -> None:
        super().__init__(cause, place)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


class PrecastWarning(UserWarning):
    """The work was done, but perhaps less of it, or less well, than was asked for."""


def warn(message: str) -> None:
    """Puts the warning down to the line that called into this package."""
    frames = traceback.walk_stack(sys._getframe())
    own = itertools.takewhile(lambda each: each[0].f_code.co_filename.startswith(_FOLDER), frames)
    warnings.warn(message, PrecastWarning, stacklevel=len(list(own)) + 1)
