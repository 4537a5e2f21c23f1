# RUN: %python %s
"""Every pass has a folder of labelled cases, and every rewriting pass at least 15 of them.

The passes are those that precast-opt lists, so a new one cannot come without its cases. The folder
of precast-fold-constants is FoldConstants, anywhere below this one.
"""

import re
import subprocess
from pathlib import Path

FEWEST_CASES = 15
# The pipeline only runs other passes, and the summary changes nothing.
FEWEST_CASES_OF = {"optimize": 3, "summary": 3}


def count_cases(name):
    folder = name.title().replace("-", "")
    files = Path(__file__).parent.glob(f"**/{folder}/*.mlir")
    return sum(len(re.findall(r"^// CHECK-LABEL:", file.read_text(), re.M)) for file in files)


usage = subprocess.check_output(["precast-opt", "--help"], text=True)
counts = {name: count_cases(name) for name in re.findall(r"^ +--precast-([\w-]+) +- ", usage, re.M)}
assert counts.keys() > FEWEST_CASES_OF.keys(), f"--help lists only {list(counts)}"
for name, count in counts.items():
    fewest = FEWEST_CASES_OF.get(name, FEWEST_CASES)
    assert count >= fewest, f"precast-{name} has {count} labelled cases, and needs {fewest}"
    print(name, count)
