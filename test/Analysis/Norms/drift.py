# RUN: %python %s %t %S/linalg.mlir
"""A norm with two means does pass the plain limit, and stays within the one that allows for it."""

import re
import sys
from pathlib import Path

import numpy as np
from retyping import call, run

SIZE = 1e6

cases = Path(sys.argv[2]).read_text()
aliases = cases[: cases.index("func.func")]
function = re.search(r"func.func @two_means.*?\n}\n", cases, re.DOTALL)[0]
text = aliases + function.replace("two_means", "main").replace('loc("x")', "")
text = text.replace("tensor<4x", "tensor<4096x")
finding = call(["test-find-norms", "-"], text)
plain, given = map(float, re.search(r"<= (\S+) .* gives (\S+),", finding).groups())

# The elements of a row are a few units in the last place apart.
random = np.random.default_rng(0)
x = random.uniform(SIZE / 2, SIZE - 1, (4096, 1)) + random.uniform(0, 0.2, (4096, 4))
(y,) = run(text, [x.astype(np.float32)])
longest = np.linalg.norm(y.astype(np.float64), axis=1).max()
assert 1.5 * plain < longest <= given, (plain, longest, given)
