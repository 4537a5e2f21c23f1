# RUN: %python %s %t %root %build
"""The manual's examples give what it shows, its commands run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

folder, root, build = map(Path, sys.argv[1:])
shutil.rmtree(folder, ignore_errors=True)
folder.mkdir(parents=True)
(folder / "build").symlink_to(build)
shutil.copy(root / "tools/demo/digits.mlir", folder / "model.mlir")
shutil.copy(root / "tools/demo/digits-input.npy", folder / "x.npy")

BLOCK = r"```mlir\n((?:(?!```).)*)```"
EXAMPLE = re.compile(rf"{BLOCK}\s+`(precast-opt [^`]*)` gives:\s+{BLOCK}", re.DOTALL)
examples = commands = 0


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


for page in [root / "README.md", *sorted((root / "docs").glob("*.md"))]:
    text = page.read_text()
    for before, command, after in EXAMPLE.findall(text):
        done = subprocess.run(shlex.split(command), input=before, capture_output=True, text=True)
        assert done.stdout.strip() == after.strip(), (page, command, done.stdout, done.stderr)
        examples += 1
    # Deploy/recipes.py runs that page's commands, each on a model of its dialect.
    scripts = [] if page.name == "deploying.md" else re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    for block in scripts:
        for line in block.replace("\\\n", "").splitlines():
            if line.startswith(("build/bin/", "iree-")):
                subprocess.run(shlex.split(line, comments=True), cwd=folder, check=True)
                commands += 1
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (page, path, anchor)

assert examples >= 4 and commands >= 7
