"""What the package raises, and what it warns with."""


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
