"""Everything that comes from PyTorch: inputs, f32 outputs, exports and the peers' results.

None of it depends on Precast's passes, so it is kept between runs. PyTorch takes seconds to
import, which a run with a full cache never pays.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from . import CheckError
from .cache import EXPORTER_FILES, LOADER_FILES, cached, digest
from .cases import SENTENCES, SEQUENCE_LENGTH, Case

_HERE = Path(__file__).parent


@dataclass
class Run:
    """What one way of narrowing a model gave."""

    output: np.ndarray
    narrow_share: float  # Of the multiply-adds, from 0 to 1.
    casts: int  # Between float types, of values that are not weights.
    size: float | None = None  # Constant bytes over the export's, for a run that starts from it.


def _scale_mlps(module: Any, factor: int) -> None:
    """The projections have no biases."""
    weights = dict(module.named_parameters())
    ups = [name for name in weights if name.endswith(".up_proj.weight")]
    if not ups:
        raise CheckError("it has no up projection to scale")
    for name in ups:
        weights[name].data *= factor
        weights[name.replace(".up_proj.", ".down_proj.")].data /= factor


class Reference:
    """One model's files in the cache. Each is made when it is first asked for."""

    def __init__(self, case: Case, cache: Path) -> None:
        self.case = case
        self._folder = cache / case.name
        data = case.photos or (SENTENCES, SEQUENCE_LENGTH)
        self._key = digest(LOADER_FILES, case.source, case.mlp_scale, data)

    @cached_property
    def _model(self) -> Any:
        import transformers
        from precast.exporter.models import load_model

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        model = load_model(self.case.source)
        if self.case.mlp_scale != 1:
            _scale_mlps(model.module, self.case.mlp_scale)
        return model

    @cached_property
    def _tensors(self) -> Any:
        if self.case.takes_text:
            return self._model.tokenize(SENTENCES, SEQUENCE_LENGTH)
        import skimage.data
        from PIL import Image

        photos = [Image.fromarray(getattr(skimage.data, name)()) for name in self.case.photos]
        return self._model.preprocess(photos)

    def _cached(self, name: str, sources: Iterable[Path], write: Callable[[Path], None]) -> Path:
        return cached(self._folder, digest(sources, self._key), name, write)

    @cached_property
    def _arrays(self) -> list[np.ndarray]:
        """The inputs, and last PyTorch's output."""

        def write(path: Path) -> None:
            import torch

            with torch.no_grad():
                output = self._model.module(*self._tensors)
            np.savez(path, *(tensor.numpy() for tensor in (*self._tensors, output)))

        with np.load(self._cached("pytorch.npz", [], write)) as arrays:
            return list(arrays.values())

    @property
    def inputs(self) -> list[np.ndarray]:
        return self._arrays[:-1]

    @property
    def expected(self) -> np.ndarray:
        return self._arrays[-1]

    def export(self, dialect: str) -> Path:
        def write(path: Path) -> None:
            from precast.exporter.output import write_module
            from precast.exporter.relay import to_relay
            from precast.exporter.tosa import to_tosa

            convert = to_relay if dialect == "relay" else to_tosa
            model = self._model
            write_module(convert(model.module, self._tensors, model.input_ranges()), path)

        return self._cached(f"{dialect}.mlirbc", EXPORTER_FILES, write)

    def peer(self, name: str, precision: str) -> Run:
        """Runs the module `name` of this package, which narrows the model in another tool."""

        def write(path: Path) -> None:
            from importlib import import_module

            peer = import_module(f".{name}", __package__)
            np.savez(path, *peer.run(self._model.module, self._tensors, precision))

        sources = [_HERE / f"{name}.py", _HERE / "peer-requirements.txt"]
        with np.load(self._cached(f"{name}-{precision}.npz", sources, write)) as arrays:
            output, narrow_share, casts = arrays.values()
        return Run(output, float(narrow_share), int(casts))
