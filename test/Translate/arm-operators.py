# RUN: rm -rf %t && %python %s %t
"""Arm's reference model gives the same outputs for Arm's files and for our copies of them.

This takes each operator in one of its types, and CONST in all. test/large/tosa-operators.py takes
every combination.
"""

import collections
import sys

import arm_cases
import arm_tools

by_operator = collections.defaultdict(list)
for case in arm_cases.generate(sys.argv[1]):
    if "i64" not in case.name:
        by_operator[arm_cases.kind_of(case)[0]].append(case)

operators, types = set(), set()
for turn, (operator, cases) in enumerate(by_operator.items()):
    start = turn % len(cases)
    for case, graph, _ in arm_cases.choose(cases[start:] + cases[:start], 1):
        arm_cases.check(case, graph)
        operators.add(operator)
        types |= {t["type"] for block in arm_cases.blocks_of(graph) for t in block["tensors"]}
        if operator != "CONST":
            break

assert operators == set(arm_tools.OPERATORS) - arm_cases.NOT_GENERATED, operators
assert types == arm_cases.TYPES - {"SHAPE"}, types
