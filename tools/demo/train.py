"""Trains the demo network and writes digits.mlir and digits-input.npy beside this file.

    tools/model-env -r tools/demo/requirements.txt -m demo.train

The data is scikit-learn's copy of "Optical Recognition of Handwritten Digits", by E. Alpaydin
and C. Kaynak (UCI Machine Learning Repository, 1998).
"""

import argparse
from collections import OrderedDict
from pathlib import Path

import numpy as np
import torch
from precast import __version__
from precast.exporter.output import write_module
from precast.exporter.tosa import to_tosa
from sklearn.datasets import load_digits
from torch import nn

SEED = 0
EPOCHS = 30
TRAINING_BATCH = 64
HELD_OUT = 360
DEMO_BATCH = 16


def block(inputs: int, outputs: int) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    return nn.Sequential(OrderedDict(conv=conv, bn=nn.BatchNorm2d(outputs), relu=nn.ReLU()))


def network() -> nn.Module:
    return nn.Sequential(
        OrderedDict(
            block1=block(1, 16),
            block2=block(16, 32),
            pool1=nn.MaxPool2d(2),
            block3=block(32, 64),
            pool2=nn.MaxPool2d(2),
            flatten=nn.Flatten(),
            classifier=nn.Linear(64 * 2 * 2, 10),
        )
    )


def train(model: nn.Module, images: torch.Tensor, labels: torch.Tensor) -> None:
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, EPOCHS)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(images)).split(TRAINING_BATCH):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
            optimizer.step()
        schedule.step()
    model.eval()


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="demo.train", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.parse_args()

    torch.manual_seed(SEED)
    torch.set_num_threads(1)  # The order of the sums depends on the number of threads.
    digits = load_digits()
    images = torch.tensor(digits.images / 16, dtype=torch.float32).unsqueeze(1)
    labels = torch.tensor(digits.target)

    model = network()
    train(model, images[:-HELD_OUT], labels[:-HELD_OUT])
    images, labels = images[-HELD_OUT:], labels[-HELD_OUT:]
    correct = int((model(images).argmax(1) == labels).sum())
    print(f"held-out accuracy: {correct} of {HELD_OUT} ({correct / HELD_OUT:.1%})")
    print(f"labels of digits-input.npy: {labels[:DEMO_BATCH].tolist()}")

    folder = Path(__file__).parent
    write_module(to_tosa(model, (images[:DEMO_BATCH],)), folder / "digits.mlir")
    np.save(folder / "digits-input.npy", images[:DEMO_BATCH].numpy())


if __name__ == "__main__":
    main()
