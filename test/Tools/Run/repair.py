# RUN: rm -rf %t && %python %s %t %root/docs/running.md
"""The manual's repair of a broken f16 model prints what the manual shows."""

import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
from run_tool import run_tests, save


def test_repair():
    section = Path(sys.argv[2]).read_text().split("## Repairing")[1].split("\n## ")[0]
    Path("broken.mlir").write_text(re.search(r"```mlir\n(.*?)```", section, re.DOTALL)[1])
    x = np.float16([[300, -300, 300, 300]])
    save(x=x)
    steps = re.findall(r"^    \$ (.*)\n((?:    [^$].*\n)*)", section, re.MULTILINE)
    assert len(steps) == 4
    for command, shown in steps:
        done = subprocess.run(shlex.split(command), capture_output=True, text=True, check=True)
        if shown:
            assert done.stdout + done.stderr == textwrap.dedent(shown), done
    printed = np.array(re.findall(r"-?[\d.]+", done.stdout.splitlines()[-1]), float)
    wide = x[0].astype(float)
    assert np.allclose(printed, wide / np.sqrt((wide**2).mean() + 1e-3), 1e-3, 0)


run_tests(globals())
