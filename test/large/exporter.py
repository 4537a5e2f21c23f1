"""Exports small seeded models, and compares what precast-run makes of them with PyTorch.

Run it as `tools/model-env test/large/exporter.py`, with build/bin on PATH, and IREE there or in
.venv. It downloads only DistilGPT-2. The tests are in export/, and `-k WORD` picks among them.
"""

import os
import sys
import unittest
from pathlib import Path

import transformers

HERE = Path(__file__).resolve().parent

if __name__ == "__main__":
    sys.path.insert(0, str(HERE.parent / "helpers"))
    os.environ["PATH"] += f"{os.pathsep}{HERE.parents[1]}/.venv/bin"
    os.environ.setdefault("PRECAST_TOOLS", str(HERE.parents[1] / "build/bin"))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    discover = ["discover", "--start-directory", str(HERE / "export"), "--pattern", "*.py"]
    unittest.main(None, argv=[sys.argv[0], *discover, *sys.argv[1:]], warnings="ignore")
