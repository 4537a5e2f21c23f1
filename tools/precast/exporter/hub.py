"""The files of a checkpoint, which is a folder or a name on huggingface.co."""

import json
from http import HTTPStatus
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, RemoteEntryNotFoundError

from .._errors import Error
from . import summary


class Unreachable(Error):
    """A file could not be downloaded, and may or may not exist."""


def _is_known_missing(source: str, name: str, error: Exception) -> bool:
    if not isinstance(error, LocalEntryNotFoundError):
        return isinstance(error, RemoteEntryNotFoundError)
    # A mirror answers with a plain 404. Offline, the cache remembers what the hub answered.
    cause = error.__cause__
    if isinstance(cause, HfHubHTTPError) and cause.response.status_code == HTTPStatus.NOT_FOUND:
        return True
    return huggingface_hub.try_to_load_from_cache(source, name) is huggingface_hub._CACHED_NO_EXIST


def find_file(source: str, name: str) -> Path | None:
    """None if the checkpoint has no such file."""
    if Path(source).is_dir():
        path = Path(source, name)
        return path if path.is_file() else None
    try:
        return Path(huggingface_hub.hf_hub_download(source, name))
    except Exception as error:
        if _is_known_missing(source, name, error):
            return None
        cause = f"it is not a folder, and its {name} cannot be downloaded: {summary(error)}"
        raise Unreachable(cause) from error


def read_json(source: str, name: str, default: Any = None) -> Any:
    """The file may be missing only if there is a default."""
    path = find_file(source, name)
    if path is None:
        if default is None:
            raise Error(f"it has no {name}")
        return default
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise Error(f"{name} is not valid JSON: {error}") from error
