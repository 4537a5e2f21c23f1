"""Runs the code blocks of docs/deploying.md, a section at a time."""

import os
import re
import sys
from pathlib import Path

import numpy as np

from .toolchain import call, least_cosine

ROOT = Path(__file__).resolve().parents[3]


def blocks(heading, language):
    page = (ROOT / "docs/deploying.md").read_text()
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)


def make_checkout(folder, build):
    """A new folder in which the page's paths lead where they do in a checkout."""
    folder.mkdir()
    (folder / "build").symlink_to(build)
    (folder / "tools").symlink_to(ROOT / "tools")
    return folder


def run_commands(heading, folder, sample, has_pytorch=False):
    """Gives the cosine of IREE's result. Without PyTorch, the folder must hold the export."""
    np.save(folder / "x.npy", sample[0])
    script = "".join([*blocks("IREE", "sh"), *blocks(heading, "sh")])
    if not has_pytorch:
        script = re.sub(r"(?m)^tools/precast-export .*", "", script)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    call("bash", "-euc", script, cwd=folder, env=os.environ | {"PATH": path})
    return least_cosine(lambda _: np.load(folder / "y.npy"), [sample])
