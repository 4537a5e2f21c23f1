"""The models that are checked, and what they are given."""

from dataclasses import dataclass

# Photographs that come inside scikit-image's wheel.
PHOTOS = ("chelsea", "coffee", "astronaut", "rocket")

# Of different lengths, so that each row has its own amount of padding.
SENTENCES = (
    "The ferry left at dawn, and by noon the island was only a grey line behind us.",
    "Water boils at a lower temperature on a mountain than at sea level.",
    "Who wrote this, and why?",
    "In 1969, about 600 million people watched two men walk on the Moon.",
)
SEQUENCE_LENGTH = 24

# A type to optimise for, or PROVED: f16 with evidence=proved.
PROVED = "proved"
MODES = ("f32", "f16", "bf16", PROVED)


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    photos: tuple[str, ...] = ()  # A text model has none.
    is_resnet: bool = False
    dialects: tuple[str, ...] = ("tosa",)
    modes: tuple[str, ...] = ("f16", "bf16", PROVED)
    # Each MLP's up projection is multiplied by this, and its down projection divided. A power of
    # two leaves the f32 results as they were, but takes the values between them past f16.
    mlp_scale: int = 1

    @property
    def takes_text(self) -> bool:
        return not self.photos


CASES = (
    Case(
        "resnet18",
        "timm/resnet18.a1_in1k",
        PHOTOS,
        is_resnet=True,
        dialects=("tosa", "relay"),
        modes=MODES,
    ),
    Case("resnet50", "timm/resnet50.a1_in1k", PHOTOS, is_resnet=True, modes=MODES),
    Case("bert", "google-bert/bert-base-uncased"),
    Case("distilgpt2", "distilbert/distilgpt2"),
    Case("vit", "google/vit-base-patch16-224", PHOTOS),
    Case("flan-t5", "google/flan-t5-small"),
    Case("smollm2", "HuggingFaceTB/SmolLM2-135M-Instruct"),
    Case(
        "smollm2-scaled",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        modes=("f16", PROVED),
        mlp_scale=4096,
    ),
)
