"""Checks that the passes did their work. Each takes a case, and gives a complaint or None."""

import math
import re

LAYER = r"\w+\.\w*(?:matmul|dense|conv)\w*"
ADD = r"\w+\.add[fi]?"
SUBTRACT = r"\w+\.sub(?:tract|f)?"
MULTIPLY = r"\w+\.mul(?:tiply|f|i)?"
POOL = r"\w+\.avg_pool2d"
RESHAPE = r"\w+\.(?:reshape|collapse_shape)"


def first_operands(op, text):
    """The type of the first operand of each op whose name matches."""
    lines = re.findall(rf'= "?{op}\b.*', text)
    return [re.search(r"tensor<(\w+)>|(\w+)$", line).expand(r"\1\2") for line in lines]


def computes_in(element, op=LAYER, dialects=None, shape=""):
    """With a shape, only the ops count whose first operand ends in it."""

    def check(case):
        found = [text for text in first_operands(op, case.after) if shape in text]
        is_met = found and all(text.split("x")[-1] == element for text in found)
        if is_met or (dialects and case.dialect not in dialects):
            return None
        return f"each {op} must take {shape}{element}, but they take {found}"

    return check


def stores(element, count):
    def check(case):
        for sizes in re.findall(rf"dense<.*> : tensor<([\dx]+)x{element}>", case.after):
            if math.prod(map(int, sizes.split("x"))) == count:
                return None
        return f"no constant holds {count} values as {element}"

    return check


def folded(case):
    """No scale is left outside a layer."""
    is_left = first_operands(MULTIPLY, case.after) or "relay.batch_norm" in case.after
    return "a scale is not folded" if is_left else None
