#!/usr/bin/env python3
"""Attacks the bounds analysis and `evidence=proved` with many hostile graphs.

precast-opt, precast-run and test-print-bounds must be on PATH. A seed always gives the same graph
and inputs, so a fault can be studied with --print SEED, which shows each value beside its op.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "helpers"))

from attack.batch import make_graph
from attack.proof import attack


def print_graph(graph):
    for line in graph.text.splitlines():
        array = graph.values.get(line.partition(" ")[0])
        print(line if array is None else f"{line}  // [{array.min()}, {array.max()}]")
    for argument in graph.arguments:
        print(f"// {argument.name} = {argument.array.tolist()}")
    print(f"// steps: {', '.join(graph.tags)}")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100000, help="the number of graphs")
    parser.add_argument("--batch", type=int, default=250, help="graphs that share options")
    parser.add_argument("--samples", type=int, default=1, help="precast-run calls for each batch")
    parser.add_argument("--print", type=int, metavar="SEED", help="print one graph and stop")
    options = parser.parse_args()
    if options.print is not None:
        print_graph(make_graph(options.print))
        return 0
    counts, failed = Counter(), set()
    with tempfile.TemporaryDirectory() as folder:
        seeds = range(options.first, options.first + options.count)
        for batch in attack(seeds, options.batch, options.samples, folder):
            counts += batch.counts
            for fault in batch.faults:
                failed.add(fault.seed)
                print(fault, flush=True)
    print(f"{options.count - len(failed)} of {options.count} graphs pass")
    for name, count in sorted(counts.items()):
        print(f"{count:8} {name}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
