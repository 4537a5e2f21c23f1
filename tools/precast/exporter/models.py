"""Loads a transformers or timm model as a module of tensors in and one f32 tensor out.

config.json tells the two libraries apart, and for transformers also which head to keep. The result
is an ImageModel, a TextModel or an AudioModel, which knows how to make the module's inputs.
"""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
import transformers
from PIL import Image
from transformers.models.auto import modeling_auto

from .._errors import Error, warn
from . import summary
from .cli import DEFAULT_SEQUENCE_LENGTH
from .examples import Tensors
from .graph import FirstOutput
from .hub import Unreachable, find_file, read_json
from .pooling import MODULES_FILE, Embedder, load_steps
from .promises import Range, Ranges

# The heads that are kept, and give logits. Any other model gives its last hidden state.
_HEADS = (
    ("IMAGE_CLASSIFICATION", "AutoModelForImageClassification"),
    ("SEQUENCE_CLASSIFICATION", "AutoModelForSequenceClassification"),
    ("TOKEN_CLASSIFICATION", "AutoModelForTokenClassification"),
    ("CAUSAL_LM", "AutoModelForCausalLM"),
)
# Another library's preprocessing rounds differently, perhaps to f16. This share covers that.
_ROUNDING_MARGIN = 2**-10


@dataclass
class Model(ABC):
    """A network in inference mode, and the means to make its inputs."""

    source: str
    module: torch.nn.Module

    @abstractmethod
    def example_inputs(self, batch_size: int = 1, sequence_length: int | None = None) -> Tensors:
        """Inputs of the right shapes and types, to trace the module with."""

    def input_ranges(self) -> Ranges:
        """What can be promised of the inputs."""
        return ()

    def input_ranges_or_warn(self) -> Ranges:
        """With a warning if a model of this kind should have a promise, and has none."""
        return self.input_ranges()

    def require_length(self, option: str) -> None:
        """Raises unless the inputs have a length to choose."""
        raise Error(f"{option} is for text models, and this is not one")


class ImageModel(Model):
    """Takes one NCHW tensor."""

    @abstractmethod
    def preprocess(self, images: Sequence[Image.Image]) -> Tensors:
        """Resizes, crops and normalises as the model's makers did."""

    @abstractmethod
    def _pixel_range(self) -> Range | None:
        """The least and the greatest value that preprocessing can give, if that is known."""

    def input_ranges(self) -> Ranges:
        """Rounded outward to hundredths. Zero is inside, since a batch may be padded with it."""
        pixels = self._pixel_range()
        if pixels is None:
            return ()
        low, high = (100 * end * (1 + _ROUNDING_MARGIN) for end in pixels)
        return ((min(math.floor(low), 0) / 100, max(math.ceil(high), 0) / 100),)

    def input_ranges_or_warn(self) -> Ranges:
        ranges = self.input_ranges()
        if not ranges:
            cause = (
                "the input has no precast.range, since the model has no preprocessor_config.json "
                "that bounds its pixels"
            )
            warn(cause)
        return ranges

    def image_shape(self) -> tuple[int, ...]:
        """Channels, height and width, as preprocessing leaves them."""
        batch = self.preprocess([Image.new("RGB", (256, 256))])[0]
        return tuple(batch.shape[1:])

    def example_inputs(self, batch_size: int = 1, sequence_length: int | None = None) -> Tensors:
        if sequence_length is not None:
            self.require_length("--sequence-length")
        return (torch.zeros(batch_size, *self.image_shape()),)


class _TimmModel(ImageModel):
    def image_shape(self) -> tuple[int, ...]:
        return tuple(timm.data.resolve_model_data_config(self.module)["input_size"])

    def preprocess(self, images: Sequence[Image.Image]) -> Tensors:
        transform = timm.data.create_transform(**timm.data.resolve_model_data_config(self.module))
        mode = "L" if self.image_shape()[0] == 1 else "RGB"
        return (torch.stack([transform(image.convert(mode)) for image in images]),)

    def _pixel_range(self) -> Range | None:
        """timm resizes the image's bytes, scales them to 0..1, and normalises each channel."""
        config = timm.data.resolve_model_data_config(self.module)
        channels = zip(config["mean"], config["std"], strict=False)
        ends = [(pixel - mean) / std for mean, std in channels for pixel in (0, 1)]
        return min(ends), max(ends)


class _TransformersImageModel(ImageModel):
    @cached_property
    def processor(self) -> Any:
        return transformers.AutoImageProcessor.from_pretrained(self.source, trust_remote_code=False)

    def image_shape(self) -> tuple[int, ...]:
        try:
            return super().image_shape()
        except (OSError, ValueError) as error:
            # A folder from save_pretrained often has no processor.
            config = self.module.model.config
            size = getattr(config, "image_size", None)
            if size is None:
                raise Error(
                    "cannot tell the image size: config.json has no image_size, and there is no "
                    "usable preprocessor_config.json"
                ) from error
            height, width = (size, size) if isinstance(size, int) else size
            return (getattr(config, "num_channels", 3), height, width)

    def preprocess(self, images: Sequence[Image.Image]) -> Tensors:
        batch = self.processor([image.convert("RGB") for image in images], return_tensors="pt")
        return (batch["pixel_values"],)

    def _pixel_range(self) -> Range | None:
        """Each processor scales in its own way, so it is shown black and white.

        Those are not the ends if it resizes floats, which overshoot at a sharp edge, or if it
        normalises by the image's own statistics. A white square on black finds both out.
        """
        black, white, square = (Image.new("RGB", (97, 97), c) for c in ("black", "white", "black"))
        square.paste("white", (40, 40, 57, 57))
        try:
            ends = self.preprocess([black, white])[0]
            edges = self.preprocess([square])[0]
        except (OSError, ValueError):
            return None
        low, high = float(ends.min()), float(ends.max())
        slack = _ROUNDING_MARGIN / 2 * max(-low, high)
        holds = low - slack <= float(edges.min()) and float(edges.max()) <= high + slack
        return (low, high) if holds else None


class TextModel(Model):
    """Takes input_ids and attention_mask, both i64 and batch x sequence."""

    @cached_property
    def tokenizer(self) -> Any:
        tokenizer = transformers.AutoTokenizer.from_pretrained(self.source, trust_remote_code=False)
        if tokenizer.pad_token is None:
            tokenizer.pad_token = tokenizer.eos_token
        return tokenizer

    def tokenize(self, texts: Sequence[str], sequence_length: int) -> Tensors:
        """One row a text, padded or cut to the length."""
        batch = self.tokenizer(
            list(texts),
            padding="max_length",
            truncation=True,
            max_length=sequence_length,
            return_tensors="pt",
        )
        return batch["input_ids"], batch["attention_mask"]

    def require_length(self, option: str) -> None:
        pass

    def example_inputs(self, batch_size: int = 1, sequence_length: int | None = None) -> Tensors:
        positions = getattr(self.module.model.config, "max_position_embeddings", None)
        limit = positions if positions and positions > 0 else sys.maxsize
        length = sequence_length or min(DEFAULT_SEQUENCE_LENGTH, limit)
        if length > limit:
            raise Error(f"--sequence-length is {length}, but the model has {limit} positions")
        # Token 5 is past the usual padding ids, from which some models derive positions.
        ids = torch.full((batch_size, length), 5, dtype=torch.int64)
        return ids, torch.ones_like(ids)


class AudioModel(Model):
    """Whisper's encoder. Takes a log-mel spectrogram of batch x bins x frames."""

    def preprocess(self, waveforms: Sequence[np.ndarray]) -> Tensors:
        """Each is mono, at the model's sampling rate, and is padded or cut to its duration."""
        extractor = transformers.AutoFeatureExtractor.from_pretrained(
            self.source, trust_remote_code=False
        )
        rate = extractor.sampling_rate
        batch = extractor(list(waveforms), sampling_rate=rate, return_tensors="pt")
        return (batch["input_features"],)

    def example_inputs(self, batch_size: int = 1, sequence_length: int | None = None) -> Tensors:
        if sequence_length is not None:
            self.require_length("--sequence-length")
        config = self.module.model.config
        frames = 2 * config.max_source_positions  # Its second convolution has a stride of 2.
        return (torch.zeros(batch_size, config.num_mel_bins, frames),)


def _was_saved_for(task: str, config: Any) -> bool:
    """Whether the checkpoint's class is one that transformers lists for the task."""
    mapping = getattr(modeling_auto, f"MODEL_FOR_{task}_MAPPING_NAMES")
    listed = mapping.get(config.model_type, ())
    classes = {listed} if isinstance(listed, str) else set(listed)
    return not classes.isdisjoint(config.architectures or ())


def _auto_class(config: Any, keep_head: bool) -> Any:
    """The class that loads the checkpoint with a head of _HEADS, as an encoder, or bare."""
    if config.is_encoder_decoder:
        if config.model_type in modeling_auto.MODEL_FOR_TEXT_ENCODING_MAPPING_NAMES:
            return transformers.AutoModelForTextEncoding
    elif keep_head:
        for task, auto_class in _HEADS:
            if _was_saved_for(task, config):
                return getattr(transformers, auto_class)
    if config.architectures and config.architectures[0].endswith("EncoderModel"):
        return transformers.AutoModelForTextEncoding
    return transformers.AutoModel


def _load_network(source: str, keep_head: bool = True) -> torch.nn.Module:
    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    config.use_cache = False
    auto_class = _auto_class(config, keep_head)
    network, report = auto_class.from_pretrained(
        source,
        config=config,
        dtype=torch.float32,
        attn_implementation="eager",
        trust_remote_code=False,
        output_loading_info=True,
        ignore_mismatched_sizes=True,  # Reported below, by name.
    )
    # transformers fills these with random numbers. A last hidden state does not use the pooler.
    mismatched = [key for key, *_ in report["mismatched_keys"]]
    not_loaded = [*report["missing_keys"], *mismatched]
    invented = {key for key in not_loaded if not key.startswith("pooler.")}
    if invented:
        raise Error(
            f"{len(invented)} weights are missing from the checkpoint or have the wrong shape, "
            f"among them {min(invented)}"
        )
    return network.get_encoder() if network.config.is_encoder_decoder else network


def _load_transformers(source: str) -> Model:
    network = _load_network(source)
    if network.main_input_name == "pixel_values":
        return _TransformersImageModel(source, FirstOutput(network, ["pixel_values"]).eval())
    if network.main_input_name == "input_ids":
        return TextModel(source, FirstOutput(network, ["input_ids", "attention_mask"]).eval())
    if network.config.model_type == "whisper":
        return AudioModel(source, FirstOutput(network, ["input_features"]).eval())
    raise Error(
        f"it takes {network.main_input_name}, and only text models, image models and Whisper load "
        "by name; give precast.export the module and example inputs"
    )


def _load_embedder(source: str) -> Model:
    pooling, head = load_steps(source)
    network = _load_network(source, keep_head=False)
    if network.main_input_name != "input_ids":
        raise Error(f"it takes {network.main_input_name}, and only text models are pooled")
    return TextModel(source, Embedder(network, pooling, head).eval())


def _load_timm(source: str) -> Model:
    scheme = "local-dir" if Path(source).is_dir() else "hf-hub"
    network = timm.create_model(f"{scheme}:{source}", pretrained=True, exportable=True)
    return _TimmModel(source, network.float().eval())


def could_be_pooled(model: Model) -> bool:
    """Whether it is known to be a sentence-transformers model, loaded without its pooling."""
    if not isinstance(model, TextModel) or isinstance(model.module, Embedder):
        return False
    try:
        return find_file(model.source, MODULES_FILE) is not None
    except Unreachable:
        return False


def _lists_modules(source: str, config: dict[str, Any]) -> bool:
    if "vocab_size" not in config or "num_mel_bins" in config:  # It does not take text.
        return False
    try:
        return find_file(source, MODULES_FILE) is not None
    except Unreachable:
        cause = (
            f"{source} is not pooled, since no {MODULES_FILE} could be downloaded; "
            "pass pool=False if it is not a sentence-transformers model"
        )
        warn(cause)
        return False


def load_model(source: str, pool: bool | None = False) -> Model:
    """Loads a folder, or else a name on huggingface.co. Never runs code that came with it.

    With `pool`, it must be a sentence-transformers model, and gives its embeddings. None pools it
    if it is one.
    """
    try:
        if find_file(source, "config.json") is None:
            raise Error("it is neither a folder nor a name on huggingface.co with a config.json")
        config = read_json(source, "config.json")
        if pool and find_file(source, MODULES_FILE) is None:
            raise Error(f"it has no {MODULES_FILE}, so it is not a sentence-transformers model")
        if pool or (pool is None and _lists_modules(source, config)):
            return _load_embedder(source)
        if "architecture" in config:
            return _load_timm(source)
        if "model_type" in config:
            return _load_transformers(source)
    except Error:
        raise
    except Exception as error:  # The loaders share no narrower base class.
        raise Error(f"cannot load it: {summary(error)}") from error
    raise Error("config.json has neither transformers' model_type nor timm's architecture")
