"""What a sentence-transformers model does to its last hidden state, as modules that export.

modules.json lists the steps, each with a folder for its config.json and weights: the transformer,
a pooling, and then any number of Dense and Normalize.
"""

from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import Any

import safetensors.torch
import torch
from torch import nn

from .._errors import Error
from .graph import FirstOutput
from .hub import Unreachable, find_file, read_json

MODULES_FILE = "modules.json"
_EMBEDDING = "sentence_embedding"


def _sum(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return torch.where(mask, states, 0.0).sum(1)


def _count(mask: torch.Tensor) -> torch.Tensor:
    """At least 1, so that a row of padding alone gives zeros in any precision."""
    return torch.where(mask, 1.0, 0.0).sum(1).clamp(min=1)


def _end_token(states: torch.Tensor, mask: torch.Tensor, direction: int) -> torch.Tensor:
    """Padding may be on either side. Positions are integers, which no precision pass rounds."""
    length = mask.shape[1]
    positions = direction * torch.arange(length, dtype=torch.int32)[None, :, None]
    ranks = torch.where(mask, positions, torch.iinfo(torch.int32).min)
    return _sum(states, mask & (ranks == ranks.amax(1, keepdim=True)))


# Each takes states of batch x length x width, and a boolean mask of batch x length x 1.
_MODES: dict[str, Callable[[torch.Tensor, torch.Tensor], torch.Tensor]] = {
    "cls": lambda states, mask: _end_token(states, mask, -1),
    "max": lambda states, mask: torch.where(mask, states, torch.finfo(states.dtype).min).amax(1),
    "mean": lambda states, mask: _sum(states, mask) / _count(mask),
    "mean_sqrt_len_tokens": lambda states, mask: _sum(states, mask) * _count(mask).rsqrt(),
    "lasttoken": lambda states, mask: _end_token(states, mask, 1),
}
# Older files have a flag for each mode. The results are joined in this order.
_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


class Pooling(nn.Module):
    def __init__(self, modes: Sequence[str]) -> None:
        super().__init__()
        self.modes = modes

    def forward(self, states: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        mask = (attention_mask != 0)[:, :, None]
        return torch.cat([_MODES[mode](states, mask) for mode in self.modes], 1)


class Dense(nn.Module):
    def __init__(self, linear: nn.Linear, activation: nn.Module) -> None:
        super().__init__()
        self.linear = linear
        self.activation = activation

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.activation(self.linear(x))


class Normalize(nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        # As F.normalize for any length well over 1e-12, in the form that is known as a norm.
        return x * ((x * x).sum(1, keepdim=True) + 1e-24).rsqrt()


class Embedder(FirstOutput):
    """Gives batch x width embeddings."""

    def __init__(self, model: nn.Module, pooling: Pooling, head: Sequence[nn.Module]) -> None:
        super().__init__(model, ["input_ids", "attention_mask"])
        self.pooling = pooling
        self.head = nn.Sequential(*head)

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.head(self.pooling(super().forward(*inputs), inputs[1]))


def _refusal(cause: str) -> Error:
    return Error(f"cannot pool it: {cause}; without pooling, it gives its last hidden state")


def _check_keys(config: dict[str, Any], file: str, read: Sequence[str], **fixed: Any) -> None:
    """A setting that is not understood would change the embeddings unseen."""
    fixed |= {"module_input_name": _EMBEDDING, "module_output_name": _EMBEDDING}
    for key, value in config.items():
        if key not in read and (key not in fixed or value != fixed[key]):
            raise _refusal(f"{file} sets {key} to {value!r}")


def _load_pooling(source: str, folder: PurePosixPath) -> Pooling:
    file = str(folder / "config.json")
    config = read_json(source, file)
    read = ["pooling_mode", "embedding_dimension", "word_embedding_dimension", *_FLAGS]
    _check_keys(config, file, read, include_prompt=True)
    flagged = [mode for flag, mode in _FLAGS.items() if config.get(flag)]
    given = config.get("pooling_mode") or flagged or "mean"
    modes = [given] if isinstance(given, str) else given
    for mode in modes:
        if mode not in _MODES:
            raise _refusal(f"{file} asks for {mode}, which is none of {', '.join(_MODES)}")
    return Pooling(modes)


def _load_weights(source: str, folder: PurePosixPath) -> dict[str, torch.Tensor]:
    if path := find_file(source, str(folder / "model.safetensors")):
        return safetensors.torch.load_file(path)
    if path := find_file(source, str(folder / "pytorch_model.bin")):
        return torch.load(path, map_location="cpu", weights_only=True)
    raise _refusal(f"{folder} holds no weights")


def _load_dense(source: str, folder: PurePosixPath) -> Dense:
    file = str(folder / "config.json")
    config = read_json(source, file)
    read = ["in_features", "out_features", "bias", "activation_function"]
    _check_keys(config, file, read, use_residual=False)
    name = config.get("activation_function", "torch.nn.Tanh")
    activation = getattr(nn, name.rpartition(".")[2], None)
    if not name.startswith("torch.nn.") or activation is None:
        raise _refusal(f"{file} asks for {name}, which is not in torch.nn")
    linear = nn.Linear(config["in_features"], config["out_features"], config.get("bias", True))
    dense = Dense(linear, activation())
    dense.load_state_dict(_load_weights(source, folder))
    return dense


def _settings(source: str, file: str) -> dict[str, Any]:
    """Of a file that many models lack, and that an offline cache may never have asked for."""
    try:
        return read_json(source, file, {})
    except Unreachable:
        return {}


def _load_normalize(source: str, folder: PurePosixPath) -> Normalize:
    file = str(folder / "config.json")
    _check_keys(_settings(source, file), file, [])
    return Normalize()


def _kind(step: dict[str, Any]) -> str:
    """The library has moved its classes between modules. Any other class keeps its whole name."""
    name = step["type"]
    return name.rpartition(".")[2] if name.startswith("sentence_transformers.") else name


def _check_transformer(source: str, step: dict[str, Any]) -> None:
    if step["path"] not in ("", "."):
        raise _refusal(f"its transformer is in the folder {step['path']}")
    task = _settings(source, "sentence_bert_config.json").get("transformer_task")
    if task not in (None, "feature-extraction"):
        raise _refusal(f"its transformer's task is {task}")
    if _settings(source, "config_sentence_transformers.json").get("truncate_dim"):
        raise _refusal("config_sentence_transformers.json sets truncate_dim")


def load_steps(source: str) -> tuple[Pooling, list[nn.Module]]:
    """The pooling, and what follows it."""
    steps = read_json(source, MODULES_FILE)
    kinds = [_kind(step) for step in steps]
    loaders = {"Dense": _load_dense, "Normalize": _load_normalize}
    if kinds[:2] != ["Transformer", "Pooling"] or not set(kinds[2:]) <= loaders.keys():
        raise _refusal(
            f"{MODULES_FILE} lists {', '.join(kinds)}, and only Transformer and Pooling, followed "
            "by Dense and Normalize, export"
        )
    _check_transformer(source, steps[0])
    head = [loaders[_kind(step)](source, PurePosixPath(step["path"])) for step in steps[2:]]
    return _load_pooling(source, PurePosixPath(steps[1]["path"])), head
