"""Spells keywords as the tools' options. The tools check the values."""

import re
from collections.abc import Iterable
from typing import Protocol, TypeAlias

from ._errors import Error


class TypeObject(Protocol):
    @property
    def itemsize(self) -> int: ...


# A name such as "f16", or a type of NumPy, JAX or PyTorch.
DType: TypeAlias = str | type | TypeObject


def type_name(dtype: DType | None) -> str | None:
    if dtype is None:
        return None
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
    return re.sub(r"^float8_e", "f8e", name)


def _quote(value: object) -> str:
    text = str(value)
    quote = "'" if '"' in text else '"'
    if quote in text:
        raise Error(f"an option cannot hold both kinds of quote, as this does: {text}")
    if text.count("{") != text.count("}"):
        raise Error(f"an option cannot hold a brace without its match, as this does: {text}")
    return f"{quote}{text}{quote}"


def _spell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return f"{{{','.join(map(_quote, value))}}}"
    return _quote(_whole(value))


def _whole(value: object) -> object:
    """A size is often written as 1e8."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _given(options: dict[str, object]) -> list[tuple[str, object]]:
    return [(name.replace("_", "-"), value) for name, value in options.items() if value is not None]


def pass_flag(name: str, **options: object) -> str:
    """As in --precast-optimize=precision="f16". Leaves out the options that are None."""
    return f"--{name}=" + " ".join(f"{key}={_spell(value)}" for key, value in _given(options))


def flags(**options: object) -> list[str]:
    """As in --max-kl=0.02. Leaves out the options that are None."""
    return [f"--{key}={_whole(value)}" for key, value in _given(options)]


def as_response_file(word: str) -> str:
    """The text of a file from which MLIR's command line takes one word of any length."""
    return re.sub(r"""[\s\\"']""", r"\\\g<0>", word)
