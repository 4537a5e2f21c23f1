#!/usr/bin/env python3
"""Checks every rewriting pass on many random graphs in TOSA, relay, StableHLO and linalg.

precast-opt and precast-run must be on PATH, and for --peers mlir-opt and mlir-runner. A seed always
gives the same graph, so a fault can be studied with:

    random-graphs.py --print SEED | precast-opt --pass-pipeline='builtin.module(PASS)'
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "helpers"))

from differential import GENERATORS, UNSETTLED, check_graphs, dialect_of, make_graph, module_of
from odd_graphs import check_odd_graphs

ODD_BATCH, ODD_EVERY = 96, 500
# On rare graphs a second run folds or narrows a little more, as docs/passes.md says.
MOST_UNSETTLED = 0.005


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=10000, help="the number of seeds")
    parser.add_argument("--batch", type=int, default=125, help="graphs that share pass options")
    parser.add_argument("--samples", type=int, default=2, help="precast-run calls for each batch")
    parser.add_argument("--dialects", nargs="+", choices=GENERATORS, default=list(GENERATORS))
    parser.add_argument("--peers", action="store_true", help="also run in XLA and stock MLIR")
    parser.add_argument("--print", type=int, metavar="SEED", help="print one graph and stop")
    options = parser.parse_args()
    if options.print is not None:
        print(module_of({options.print: make_graph(options.print)}).text([options.print]))
        return 0
    seeds, counts, failed = range(options.first, options.first + options.count), Counter(), set()
    unsettled = set()
    total = sum(dialect_of(seed) in options.dialects for seed in seeds)
    with tempfile.TemporaryDirectory() as folder:
        for batch in check_graphs(seeds, options.batch, options.samples, folder, options.dialects):
            if options.peers:
                batch.check_with_peers()
            counts += batch.counts
            for fault in batch.faults:
                (unsettled if fault.kind == UNSETTLED else failed).add(fault.seed)
                print(fault, flush=True)
    for start in range(0, len(seeds) - ODD_BATCH + 1, ODD_EVERY):
        counts["batches with encodings, variables, quantised types and cycles"] += 1
        for fault in check_odd_graphs(seeds[start : start + ODD_BATCH]):
            failed.add(fault.seed)
            print(fault, flush=True)
    print(
        f"{total - len(failed)} of {total} graphs are right; a second run changes {len(unsettled)}"
    )
    for name, count in counts.items():
        print(f"{count:8} {name}")
    return bool(failed) or len(unsettled) > MOST_UNSETTLED * total


if __name__ == "__main__":
    sys.exit(main())
