"""One model in PyTorch, with its samples, its f32 outputs, its export and the peers' results."""

import json
from dataclasses import asdict
from functools import cached_property
from importlib import import_module
from pathlib import Path

import numpy as np
import torch
from accuracy.cache import EXPORTER_FILES, cached, digest
from precast.exporter.models import TextModel, load_model
from precast.exporter.output import write_module
from precast.exporter.tosa import to_tosa

from . import text
from .cli import MODELS, cache_folder
from .measures import Result

_HERE = Path(__file__).parent


def arguments_for(tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ids and the attention mask of one sample."""
    return tokens[None], np.ones_like(tokens[None])


def run_in_pytorch(module: torch.nn.Module, samples: np.ndarray) -> list[np.ndarray]:
    with torch.no_grad():
        return [module(*map(torch.from_numpy, arguments_for(row))).numpy() for row in samples]


class Subject:
    def __init__(self, name: str) -> None:
        model = load_model(MODELS[name])
        assert isinstance(model, TextModel)
        self.name = name
        self.module = model.module
        self.has_logits = model.module.model.get_output_embeddings() is not None
        self.tuning, self.unseen = text.tuning_and_unseen(model.tokenizer)
        self._folder = cache_folder() / name

    @cached_property
    def expected(self) -> list[np.ndarray]:
        return run_in_pytorch(self.module, self.unseen)

    @cached_property
    def export(self) -> Path:
        def write(path: Path) -> None:
            example = tuple(map(torch.from_numpy, arguments_for(self.unseen[0])))
            write_module(to_tosa(self.module, example, ()), path)

        key = digest(EXPORTER_FILES, text.LENGTH)
        return cached(self._folder, key, "tosa.mlirbc", write)

    def peer(self, name: str, method: str) -> Result:
        """Runs the module `name` of this package, which compresses the model in another tool."""

        def write(path: Path) -> None:
            result = import_module(f".{name}", __package__).run(self, method)
            path.write_text(json.dumps(asdict(result)))

        sources = [_HERE / f"{name}.py", _HERE / "measures.py", _HERE / "requirements.txt"]
        key = digest(sources, self.tuning.tolist(), self.unseen.tolist())
        return Result(**json.loads(cached(self._folder, key, f"{method}.json", write).read_text()))
