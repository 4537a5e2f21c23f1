"""Loads a transformers or timm model as a module of tensors in and one f32 tensor out.

config.json tells the two libraries apart, and for transformers also which head to keep. The result
is an ImageModel or a TextModel, which knows how to make the module's inputs.
"""

import json
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import huggingface_hub
import timm
import torch
import transformers
from PIL import Image
from transformers.models.auto import modeling_auto

from .._errors import Error
from . import summary
from .cli import DEFAULT_SEQUENCE_LENGTH
from .graph import FirstOutput, Tensors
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

    def image_shape(self) -> tuple[int, ...]:
        """Channels, height and width, as preprocessing leaves them."""
        batch = self.preprocess([Image.new("RGB", (256, 256))])[0]
        return tuple(batch.shape[1:])

    def example_inputs(self, batch_size: int = 1, sequence_length: int | None = None) -> Tensors:
        if sequence_length is not None:
            raise Error("--sequence-length is for text models, and this one takes images")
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

    def example_inputs(self, batch_size: int = 1, sequence_length: int | None = None) -> Tensors:
        positions = getattr(self.module.model.config, "max_position_embeddings", None)
        limit = positions if positions and positions > 0 else sys.maxsize
        length = sequence_length or min(DEFAULT_SEQUENCE_LENGTH, limit)
        if length > limit:
            raise Error(f"--sequence-length is {length}, but the model has {limit} positions")
        # Token 5 is past the usual padding ids, from which some models derive positions.
        ids = torch.full((batch_size, length), 5, dtype=torch.int64)
        return ids, torch.ones_like(ids)


def _read_config(source: str) -> dict[str, Any]:
    if Path(source).is_dir():
        path = Path(source, "config.json")
    else:
        try:
            path = Path(huggingface_hub.hf_hub_download(source, "config.json"))
        except Exception as error:
            raise Error(
                f"it is not a folder, and its config.json cannot be downloaded: {summary(error)}"
            ) from error
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise Error(f"config.json is not valid JSON: {error}") from error


def _was_saved_for(task: str, config: Any) -> bool:
    """Whether the checkpoint's class is one that transformers lists for the task."""
    mapping = getattr(modeling_auto, f"MODEL_FOR_{task}_MAPPING_NAMES")
    listed = mapping.get(config.model_type, ())
    classes = {listed} if isinstance(listed, str) else set(listed)
    return not classes.isdisjoint(config.architectures or ())


def _auto_class(config: Any) -> Any:
    """The class that loads the checkpoint with a head of _HEADS, as an encoder, or bare."""
    if config.is_encoder_decoder:
        if config.model_type in modeling_auto.MODEL_FOR_TEXT_ENCODING_MAPPING_NAMES:
            return transformers.AutoModelForTextEncoding
    else:
        for task, auto_class in _HEADS:
            if _was_saved_for(task, config):
                return getattr(transformers, auto_class)
    if config.architectures and config.architectures[0].endswith("EncoderModel"):
        return transformers.AutoModelForTextEncoding
    return transformers.AutoModel


def _load_network(source: str) -> torch.nn.Module:
    config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
    config.use_cache = False
    auto_class = _auto_class(config)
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
    raise Error(f"it takes {network.main_input_name}; only text and image models export")


def _load_timm(source: str) -> Model:
    scheme = "local-dir" if Path(source).is_dir() else "hf-hub"
    network = timm.create_model(f"{scheme}:{source}", pretrained=True, exportable=True)
    return _TimmModel(source, network.float().eval())


def load_model(source: str) -> Model:
    """Loads a folder, or else a name on huggingface.co. Never runs code that came with it."""
    try:
        config = _read_config(source)
        if "architecture" in config:
            return _load_timm(source)
        if "model_type" in config:
            return _load_transformers(source)
    except Error:
        raise
    except Exception as error:  # The loaders share no narrower base class.
        raise Error(f"cannot load it: {summary(error)}") from error
    raise Error("config.json has neither transformers' model_type nor timm's architecture")
