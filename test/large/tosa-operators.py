#!/usr/bin/env python3
"""Takes Arm's test cases for every operator and type through import and export.

Arm's reference model must give the same bytes for both files. precast-translate must be on PATH.
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "helpers"))

import arm_cases
import arm_tools


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("operators", nargs="*", default=arm_tools.OPERATORS, help="default: all")
    parser.add_argument("--most", type=int, default=6, help="cases for each operator and types")
    arguments = parser.parse_args()
    wanted = {name.upper() for name in arguments.operators}
    with tempfile.TemporaryDirectory() as folder:
        cases = arm_cases.generate(folder, wanted, thorough=True)
        chosen = arm_cases.choose(cases, arguments.most)
        operators, failures = arm_cases.check_each(chosen, arm_cases.check)
    missing = wanted - operators - arm_cases.NOT_GENERATED
    print(f"operators without a case: {sorted(missing) or 'none'}")
    return 1 if failures or missing else 0


if __name__ == "__main__":
    sys.exit(main())
