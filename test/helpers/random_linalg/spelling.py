"""The attributes of linalg's and tensor's ops, as text and lists."""

import math

from numpy_upstream import DYNAMIC, loops


def segments(*sizes):
    return f"array<i32: {', '.join(map(str, sizes))}>"


def grouping(fine, coarse):
    """The axes of `fine` that make up each axis of `coarse`, or None."""
    groups, axis = [], 0
    for size in coarse:
        groups.append([])
        while axis < len(fine) and (
            not groups[-1] or math.prod(fine[i] for i in groups[-1]) < size
        ):
            groups[-1].append(axis)
            axis += 1
        if not groups[-1] or math.prod(fine[i] for i in groups[-1]) != size:
            return None
    if groups:
        groups[-1] += range(axis, len(fine))
    return groups


def generic_attributes(maps, count, reduced=(), outputs=1):
    """`maps` has the indices of each operand, for `count` loops."""
    texts = ", ".join(f"affine_map<({loops(range(count))}) -> ({indices})>" for indices in maps)
    kinds = ("reduction" if loop in reduced else "parallel" for loop in range(count))
    return {
        "indexing_maps": f"[{texts}]",
        "iterator_types": f"[{', '.join(f'#linalg.iterator_type<{kind}>' for kind in kinds)}]",
        "operandSegmentSizes": segments(len(maps) - outputs, outputs),
    }


def static(sizes):
    return [DYNAMIC if size is None else size for size in sizes]
