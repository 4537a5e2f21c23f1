"""Files that take long to make, kept under names that change with what they were made from."""

import ast
import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

_TOOLS = Path(__file__).parent.parent
_EXPORTER = _TOOLS / "precast" / "exporter"
_PINS = _TOOLS / "export" / "requirements.txt"
# What a model's own results depend on, and what its export does.
LOADER_FILES = (_PINS, _EXPORTER / "models.py")
EXPORTER_FILES = (_PINS, *sorted(_EXPORTER.glob("*.py")))


def digest(files: Iterable[Path], *facts: object) -> str:
    """Changes with the facts and with what the files say, but not with comments or layout."""
    texts = [
        ast.dump(ast.parse(file.read_bytes())) if file.suffix == ".py" else file.read_text()
        for file in files
    ]
    return hashlib.sha256(repr((texts, facts)).encode()).hexdigest()[:12]


def cached(folder: Path, key: str, name: str, write: Callable[[Path], None]) -> Path:
    """The file key.name, which `write` makes if it is new. Those with other keys are removed."""
    path = folder / f"{key}.{name}"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"partial-{os.getpid()}.{name}")
        write(partial)
        partial.replace(path)
        for stale in set(folder.glob(f"*.{name}")) - {path}:
            stale.unlink()
    return path
