# RUN: %python %s
"""Among many keep patterns, each matches the names that Python's fnmatch says it does."""

import random
import re
import subprocess
from fnmatch import fnmatchcase

random.seed(0)


def word(pieces, longest):
    return "".join(random.choices(pieces, k=random.randint(1, longest)))


def matches(pattern, name):
    return fnmatchcase(name, pattern) or name.startswith(pattern + ".")


names = sorted({word("xyz.", 8) for _ in range(60)})
patterns = sorted({word([*"xxyyzz.*?", "[xy]"], 7) for _ in range(600)})
ops = [f'%{i} = math.absf %x : f32 loc("{name}")' for i, name in enumerate(names)]
module = "func.func @f(%x: f32) {\n" + "\n".join(ops) + "\nreturn }"
done = subprocess.run(
    ["precast-opt", f"--precast-mixed-precision=keep={','.join(patterns)}"],
    input=module,
    capture_output=True,
    text=True,
    check=True,
)
unused = set(re.findall(r"keep pattern '(.*)' matches no", done.stderr))
OP_NAMES = "math.absf", "func.func", "func.return"
expected = {
    pattern
    for pattern in patterns
    if not any(matches(pattern, name) for name in names)
    and not any(fnmatchcase(name, pattern) for name in OP_NAMES)
}
assert unused == expected and 100 < len(unused) < len(patterns) - 100, unused ^ expected
