"""Exports PyTorch models as torch-mlir's linalg, each beside its inputs and PyTorch's results.

This makes the files of test/Deploy/Inputs again:

    tools/model-env test/helpers/deploy/torch_models.py test/Deploy/Inputs cnn cnn-any-batch block
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import torch
from accuracy.cases import PHOTOS, SENTENCES
from torch import nn
from torch_mlir import fx

from deploy.exports import save_samples

# The shortest cuts the sentences off, and the others pad them.
LENGTHS = (7, 32, 128)


class Cnn(nn.Sequential):
    def __init__(self):
        convolutions = [
            nn.Conv2d(3, 16, 3, padding=1, bias=False),
            nn.Conv2d(16, 16, 3, stride=2, padding=1, groups=16),
            nn.Conv2d(16, 32, 3, padding=1, groups=4, bias=False),
            nn.ConvTranspose2d(32, 16, 2, stride=2),
        ]
        layers = [(conv, nn.BatchNorm2d(conv.out_channels), nn.ReLU()) for conv in convolutions]
        head = (nn.MaxPool2d(2), nn.Flatten(), nn.Linear(16 * 4 * 4, 10))
        super().__init__(*sum(layers, ()), *head)


class Block(nn.Module):
    """As in BERT, with a mask that has zeros for padding.

    The table of positions limits the length, without which no proof bounds the attention's sum.
    """

    TOKENS, WIDTH, HEADS, LONGEST = 128, 32, 2, 32

    def __init__(self):
        super().__init__()
        width = self.WIDTH
        self.tokens = nn.Embedding(self.TOKENS, width)
        self.positions = nn.Embedding(self.LONGEST, width)
        self.register_buffer("position_ids", torch.arange(self.LONGEST)[None])
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.projections = nn.ModuleList(nn.Linear(width, width) for _ in range(3))
        self.out = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, ids, mask):
        x = self.norms[0](self.tokens(ids) + self.positions(self.position_ids[:, : ids.shape[1]]))
        q, k, v = (p(x).unflatten(2, (self.HEADS, -1)).transpose(1, 2) for p in self.projections)
        scores = q @ k.transpose(2, 3) * (self.WIDTH // self.HEADS) ** -0.5
        scores = scores.masked_fill(mask[:, None, None] == 0, torch.finfo(x.dtype).min)
        x = self.norms[1](x + self.out((scores.softmax(-1) @ v).transpose(1, 2).flatten(2)))
        return self.norms[2](x + self.mlp(x))


def seeded(kind):
    """PyTorch starts its norms as the identity, which would hide faults."""
    torch.manual_seed(0)
    model = kind().eval().requires_grad_(False)
    for norm in model.modules():
        if isinstance(norm, nn.BatchNorm2d | nn.LayerNorm):
            norm.weight.uniform_(0.5, 1.5)
            norm.bias.normal_(0, 0.1)
        if isinstance(norm, nn.BatchNorm2d):
            norm.running_var.uniform_(0.1, 0.5)
            norm.running_mean.normal_(0, 0.2)
    return model


def cnn():
    return seeded(Cnn), [(torch.randn(2, 3, 8, 8),)], None


def cnn_any_batch():
    model = seeded(Cnn)
    inputs = [(torch.randn(batch, 3, 8, 8),) for batch in (2, 1, 5)]
    return model, inputs, [{0: torch.export.Dim("batch", max=64)}]


def block():
    model = seeded(Block)
    inputs = [
        (torch.randint(Block.TOKENS, (1, length)), (torch.arange(length)[None] < tokens).long())
        for length, tokens in ((6, 6), (3, 2), (17, 9))
    ]
    return model, inputs, [{1: torch.export.Dim("length", min=2, max=Block.LONGEST)}] * 2


def resnet18():
    import skimage.data
    from PIL import Image
    from precast.exporter.models import load_model

    model = load_model("timm/resnet18.a1_in1k")
    photos = [Image.fromarray(getattr(skimage.data, name)()) for name in PHOTOS]
    return model.module, [model.preprocess([photo]) for photo in photos], None


def minilm():
    from precast.exporter.models import load_model

    model = load_model("sentence-transformers/all-MiniLM-L6-v2")
    # torch-mlir finds only the buffers that are saved with the model.
    for module in model.module.modules():
        module._non_persistent_buffers_set.clear()
    inputs = [model.tokenize([text], length) for length in LENGTHS for text in SENTENCES]
    length = {1: torch.export.Dim("length", min=2, max=512)}
    return model.module, inputs, {"inputs": (length, length)}


MODELS = {
    "cnn": cnn,
    "cnn-any-batch": cnn_any_batch,
    "block": block,
    "resnet18": resnet18,
    "minilm": minilm,
}


def write(path, model, inputs, dynamic_shapes):
    module = fx.export_and_import(
        model, *inputs[0], output_type="linalg-on-tensors", dynamic_shapes=dynamic_shapes
    )
    path.write_text(str(module))
    with torch.no_grad():
        save_samples(path, [[t.numpy() for t in (*row, model(*row))] for row in inputs])


if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    for name in names:
        write(Path(folder, f"{name}.mlir"), *MODELS[name]())
